"""`ColumnSelector` and `DecisionTree`: the scikit-learn face of the ranking and of the trees."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from functools import wraps
from typing import Any, ParamSpec, Self, TypeVar, Unpack

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import issparse
from sklearn.base import BaseEstimator
from sklearn.exceptions import NotFittedError
from sklearn.feature_selection import SelectorMixin
from sklearn.metrics import accuracy_score, r2_score
from sklearn.utils import ClassifierTags, RegressorTags, Tags
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_array, check_is_fitted, column_or_1d, validate_data

from textgain import _migration
from textgain._utils.arrays import Floats, Ints, Mask
from textgain._utils.errors import InputError, bad_value, check_choice, check_whole
from textgain._utils.parallel import threads
from textgain._utils.settings import Threading, built_from, documented, takes
from textgain._utils.wording import option, warn_of
from textgain.corpus.options import FileOptions
from textgain.tables.options import (
    CellParameters,
    ColumnNames,
    ColumnOptions,
    Marker,
    TableOptions,
    TableParameters,
    TargetLike,
)
from textgain.tables.ranking import JointGain, ordered, ranked_splits, sort_key
from textgain.tables.reading import TrainingTable, may_be_classes, read_training_table
from textgain.tables.reading.sources import TableLike, as_frame, is_pandas, named_columns
from textgain.tables.reading.targets import Quantity
from textgain.tables.trees import Tree, TreeOptions, drawing, grow
from textgain.trimming.search import SEARCHES

Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")


@documented(ColumnOptions, Threading)
@dataclass(eq=False, repr=False)
class ColumnSelector(SelectorMixin, BaseEstimator):
    """Keep a table's best columns, be they categories, numbers or dates.

    It keeps no column that is set apart as an identifier, and warns of those.

    Parameters
    ----------
    k : int or None, default=10
        The most columns to keep. None keeps all, or as many as the search finds.
    criterion : str, default=None
        A measure of `rank_columns`. By default "gain", or "variance_reduction" for a numeric target.
    search : {"forward", "backward", "bidirectional"}, default=None
        Choose by joint gain, and not by rank.
    {parameters}

    Attributes
    ----------
    scores_ : ndarray of shape (n_features_in_,)
        Each column's own score under the criterion.
    support_ : ndarray of shape (n_features_in_,)
        Whether each column is kept.

    Examples
    --------
    >>> ColumnSelector(k=1).fit([["a", 1], ["a", 9], ["b", 1], ["b", 9]], [0, 1, 0, 1]).get_support().tolist()
    [False, True]
    """

    k: int | None = 10
    _: KW_ONLY
    criterion: str | None = None
    search: str | None = None
    numeric: str = ColumnOptions.numeric
    categorical: ColumnNames | None = None
    keep_numeric: ColumnNames | None = None
    target_type: str | None = None
    missing: Marker | Sequence[Marker] | None = None
    decimal: str | None = None
    day_first: bool | None = None
    n_jobs: int | None = None

    def fit(self, X: TableLike, y: ArrayLike | None = None) -> Self:
        """Score the columns, and choose among them.

        Parameters
        ----------
        X : data frame or array-like of shape (n_samples, n_features)
            The columns to choose from.
        y : array-like of shape (n_samples,)
            Each row's class or number.

        Returns
        -------
        self : ColumnSelector
            The fitted selector.
        """
        if y is None:
            raise InputError("ColumnSelector requires y to be passed, but the target y is None")
        if self.search is not None and self.criterion is not None:
            raise InputError("a search goes by joint gain, and has no use for a criterion; give one of them")
        if self.search is not None:
            check_choice("search", self.search, SEARCHES)
        if self.k is not None:
            check_whole("k", self.k)
        X = X if hasattr(X, "columns") else _checked_array(X, fewest_rows=2)
        validate_data(self, X, skip_check_array=True)
        y = y if hasattr(y, "name") else column_or_1d(y, warn=True)
        with threads(self.n_jobs):
            dataset = read_training_table(X, y, built_from(TableOptions, self.get_params()), can_skip=False)
            self._choose(dataset)
        warn_of(dataset.notes)
        return self

    def _choose(self, dataset: TrainingTable) -> None:
        measure, splits = sort_key(dataset, self.criterion, "criterion"), ranked_splits(dataset)
        if self.search is None:
            kept = ordered(dataset, splits, measure)[: len(dataset.usable)][: self.k]
        else:
            evaluator = JointGain(dataset, splits)
            kept = [evaluator.columns[at] for at in evaluator.search(self.search, self.k)[0]]
        self.scores_ = np.array([split.scores[measure] for split in splits])
        self.support_ = np.isin(np.arange(len(splits)), kept)

    def transform(self, X: Any) -> Any:
        """Keep the chosen columns.

        Parameters
        ----------
        X : data frame or array-like of shape (n_samples, n_features)
            A table with the columns of `fit`.

        Returns
        -------
        data frame or ndarray of shape (n_samples, n_kept)
            A data frame that holds anything but numbers stays a data frame, with its types.
        """
        if not hasattr(X, "columns") or all(map(_is_number_type, getattr(X, "dtypes", [None]))):
            return super().transform(X)
        validate_data(self, X, reset=False, skip_check_array=True)
        kept = self.get_support(indices=True).tolist()
        return X.iloc[:, kept] if is_pandas(X) else as_frame(X)[:, kept].to_native()

    def _get_support_mask(self) -> Mask:
        check_is_fitted(self)
        return self.support_

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = tags.input_tags.categorical = True
        tags.target_tags.required = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


def also_table_and_target(method: Callable[Parameters, Result]) -> Callable[Parameters, Result]:
    """Let X and y go by the names that `rank_columns` has for them."""

    @wraps(method)
    def renamed(*arguments: Parameters.args, **options: Parameters.kwargs) -> Result:
        for other, name in (("table", "X"), ("target", "y")):
            if other in options and name in method.__annotations__:
                if name in options:
                    raise InputError(f"{other} is another name for {name}; give one of them")
                options[name] = options.pop(other)
        return method(*arguments, **options)

    return renamed


def for_classes_only(method: Callable[Parameters, Result]) -> Callable[Parameters, Result]:
    """Hide a method from a regression tree. `available_if` alone would hide its signature from type checkers."""
    return available_if(lambda tree: not tree._is_regression())(method)


class NotGrownError(InputError, NotFittedError):
    """The error for a tree that is not grown, which both this package's callers and scikit-learn's catch."""


@documented(TreeOptions, ColumnOptions)
@dataclass(eq=False, repr=False)
class DecisionTree(BaseEstimator):
    """A decision tree, or a regression tree if the target is numeric.

    Until it is grown, scikit-learn takes it for a classifier, unless `target_type` is "numeric".

    Parameters
    ----------
    {parameters}

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The classes, in order. A regression tree has none.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        The names of the columns, if they had any.
    n_features_in_ : int
        The number of columns beside the target.
    notes_ : list of str
        What `textgain tree` says about the table and the options.
    tree_ : Tree
        The grown tree, with its `nodes`.

    Examples
    --------
    >>> tree = DecisionTree("id3").fit("corpora/weather.tsv")
    >>> tree.predict({"Outlook": ["sunny", "fog"], "Humidity": ["high"] * 2, "Windy": ["true"] * 2}).tolist()
    ['no', 'yes']
    """

    algorithm: str = TreeOptions.algorithm
    _: KW_ONLY
    max_depth: int | None = TreeOptions.max_depth
    min_leaf: int = TreeOptions.min_leaf
    alpha: float = TreeOptions.alpha
    target_type: str | None = None

    @also_table_and_target
    @takes(ColumnOptions, FileOptions)
    def fit(self, X: TableLike, y: TargetLike = None, **options: Unpack[TableParameters]) -> Self:
        """Grow the tree.

        Parameters
        ----------
        X : path, data frame, dict of columns or 2-D array
            The table. Every method also takes X and y as `table` and `target`.
        y : str, int or array-like, default=None
            A column's name or 1-based number, or the values themselves. By default, the last column.

        Returns
        -------
        self : DecisionTree
            The grown tree.
        """
        growth = built_from(TreeOptions, self.get_params())
        reading = built_from(TableOptions, {"target_type": self.target_type, **options})
        X = _checked_array(X, fewest_rows=2) if _is_array(X) else X
        y = column_or_1d(y, warn=True) if isinstance(y, np.ndarray) and y.shape[1:] == (1,) else y
        dataset = read_training_table(X, y, reading)
        # scikit-learn gives y as values, and has taken the tree for a classifier. Its folds must not differ in kind.
        is_guess = reading.target_type is None and y is not None and not np.isscalar(y)
        if is_guess and isinstance(dataset.target, Quantity) and may_be_classes(dataset.target):
            ways_out = f"{option(target_type='classes')} or {option(target_type='numeric')}"
            raise InputError(f"the whole numbers in y may be classes or amounts; give DecisionTree {ways_out}")
        self.tree_, notes = grow(dataset, growth)
        warn_of(notes)
        self._has_names = _names_its_columns(X)
        return self

    @also_table_and_target
    @takes(ColumnOptions, FileOptions)
    def predict(self, X: TableLike, **options: Unpack[CellParameters]) -> np.ndarray:
        """Predict a class or a number for each row.

        Cells are read as in `fit`, unless `missing`, `decimal`, `day_first` or `label_case` is given anew.

        Parameters
        ----------
        X : path, data frame, dict of columns or 2-D array
            A table with at least the columns that the tree splits on.

        Returns
        -------
        ndarray of shape (n_samples,)
            The prediction of each row's leaf, or else of the node that has not seen the row's value.
        """
        return np.array([node.summary["prediction"] for node in self._grown().nodes])[self._reached(X, options)]

    @for_classes_only
    @also_table_and_target
    @takes(ColumnOptions, FileOptions)
    def predict_proba(self, X: TableLike, **options: Unpack[CellParameters]) -> Floats:
        """Predict the probability of each class for each row.

        Parameters
        ----------
        X : path, data frame, dict of columns or 2-D array
            A table with at least the columns that the tree splits on.

        Returns
        -------
        ndarray of shape (n_samples, n_classes)
            The shares of `classes_` in the node that each row reaches.
        """
        tree = self._grown()
        nodes, positions = np.unique(self._reached(X, options), return_inverse=True)
        shares = np.array([tree.class_shares(at) for at in nodes])
        return shares.reshape(-1, len(tree.class_names))[positions]

    @also_table_and_target
    @takes(ColumnOptions, FileOptions)
    def score(
        self, X: TableLike, y: ArrayLike, sample_weight: ArrayLike | None = None, **options: Unpack[CellParameters]
    ) -> float:
        """Measure how well the tree predicts.

        Parameters
        ----------
        X : path, data frame, dict of columns or 2-D array
            A table with at least the columns that the tree splits on.
        y : array-like of shape (n_samples,)
            The true value of each row.
        sample_weight : array-like of shape (n_samples,), default=None
            The weight of each row.

        Returns
        -------
        float
            The accuracy, or R² for a regression tree.
        """
        if isinstance(y, str | int):
            raise bad_value("y", "the true value of each row, not a column's name or number", y)
        metric = r2_score if self._is_regression() else accuracy_score
        return float(metric(y, self.predict(X, **options), sample_weight=sample_weight))

    @property
    def classes_(self) -> np.ndarray:
        if self._is_regression():
            raise AttributeError("a regression tree has no classes_")
        return np.array(self._grown().class_names)

    @property
    def feature_names_in_(self) -> np.ndarray:
        names = [column.name for column in self._grown().columns]
        if not self._has_names:
            raise AttributeError("the tree was grown on columns without names, and has no feature_names_in_")
        return np.array(names, dtype=object)

    @property
    def n_features_in_(self) -> int:
        return len(self._grown().columns)

    @property
    def notes_(self) -> list[str]:
        return self._grown().notes

    def to_dict(self) -> drawing.Described:
        """Describe the tree as nested JSON values, with its exact cuts."""
        return self._grown().described()

    def to_text(self) -> str:
        """Draw the tree as indented text."""
        return drawing.as_text(self.to_dict())

    def to_dot(self) -> str:
        """Draw the tree in Graphviz's language."""
        return drawing.as_dot(self.to_dict())

    def __repr__(self, N_CHAR_MAX: int = 700) -> str:
        return self.to_text() if hasattr(self, "tree_") else super().__repr__(N_CHAR_MAX)

    def __setstate__(self, state: dict[str, object]) -> None:
        super().__setstate__(_migration.tree_state(state))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = tags.input_tags.categorical = True
        # Left to guess, the tree takes any target, where a classifier would refuse a continuous one.
        tags.no_validation = self.target_type is None
        if self._is_regression():
            tags.estimator_type, tags.regressor_tags = "regressor", RegressorTags()
        else:
            tags.estimator_type, tags.classifier_tags = "classifier", ClassifierTags()
        return tags

    def _reached(self, X: TableLike, options: Mapping[str, object]) -> Ints:
        X, expected = _checked_array(X, fewest_rows=0) if _is_array(X) else X, self.n_features_in_
        if isinstance(X, np.ndarray) and X.shape[1] != expected:
            raise InputError(f"X has {X.shape[1]} features, but DecisionTree is expecting {expected} features as input")
        return self.tree_.nodes_reached(X, options)

    def _is_regression(self) -> bool:
        return not self.tree_.class_names if hasattr(self, "tree_") else self.target_type == "numeric"

    def _grown(self) -> Tree:
        if not hasattr(self, "tree_"):
            raise NotGrownError("the tree is not grown yet; call fit first")
        return self.tree_


def _is_array(table: object) -> bool:
    return issparse(table) or not (isinstance(table, str | os.PathLike | Mapping) or hasattr(table, "columns"))


def _checked_array(table: object, fewest_rows: int) -> np.ndarray:
    # NumPy would turn the numbers in rows of mixed types into strings.
    array = np.array(table, dtype=object) if isinstance(table, list | tuple) else table
    try:
        return check_array(array, dtype=None, ensure_all_finite=False, ensure_min_samples=fewest_rows)
    except (TypeError, ValueError) as error:
        cause = str(error).splitlines()[-1 if "Reshape your data" in str(error) else 0]
        raise InputError(f"a table must be a path, a data frame, a dict of columns or a 2-D array. {cause}") from None


def _names_its_columns(table: TableLike) -> bool:
    if isinstance(table, str | os.PathLike):
        return True
    return not _is_array(table) and all(isinstance(title, str) for title, _ in named_columns(table))


def _is_number_type(dtype: object) -> bool:
    return str(dtype).lower().startswith(("int", "uint", "float"))
