"""The scikit-learn face of the trees."""

import inspect
import os
from collections.abc import Callable, Mapping
from functools import wraps
from typing import Any, Self, TypeVar, Unpack

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.exceptions import NotFittedError
from sklearn.metrics import accuracy_score, r2_score
from sklearn.utils import ClassifierTags, RegressorTags, Tags
from sklearn.utils.metaestimators import available_if

from textgain._utils.arrays import Floats
from textgain._utils.errors import InputError, bad_value
from textgain._utils.settings import built_from, takes
from textgain.corpus.options import FileOptions
from textgain.tables import drawing
from textgain.tables.frames import TableLike, named_columns
from textgain.tables.grower import grow
from textgain.tables.nodes import Node, Tree
from textgain.tables.options import (
    CellParameters,
    ColumnOptions,
    TableOptions,
    TableParameters,
    TargetLike,
    TreeOptions,
)
from textgain.tables.problem import read_problem

__all__ = ["DecisionTree", "Node"]  # older pickles look for Node here


Result = TypeVar("Result")


def also_table_and_target(method: Callable[..., Result]) -> Callable[..., Result]:
    """Let X and y go by the names that `rank_columns` has for them."""

    @wraps(method)
    def renamed(*arguments: object, **options: object) -> Result:
        for other, name in (("table", "X"), ("target", "y")):
            if other in options and name in inspect.signature(method).parameters:
                if name in options:
                    raise InputError(f"{other} is another name for {name}; give one of them")
                options[name] = options.pop(other)
        return method(*arguments, **options)

    return renamed


class NotGrownError(InputError, NotFittedError):
    """What both this package's callers and scikit-learn's expect."""


class DecisionTree(BaseEstimator):
    """A decision tree, or a regression tree if the target is numeric.

    Parameters
    ----------
    algorithm : "id3", "c45", "cart" or "chaid".
    max_depth, min_leaf : the most splits above a leaf, and the fewest rows in one.
    alpha : CHAID splits only where the adjusted p-value is at most this.
    target_type : "classes" or "numeric"; by default, by the target's values. Give "numeric" to cross-validate
        whole numbers such as prices, or scikit-learn tries to stratify the folds by them.

    Attributes
    ----------
    classes_ : array of shape (n_classes,), in order. A regression tree has none.
    feature_names_in_ : array of shape (n_features_in_,). A tree that was grown on columns without names has none.
    n_features_in_ : the number of columns beside the target.
    notes_ : what `textgain tree` says about the table and the options.
    tree_ : the nodes.

    >>> tree = DecisionTree("id3").fit("corpora/weather.tsv")
    >>> tree.predict({"Outlook": ["sunny", "fog"], "Humidity": ["high"] * 2, "Windy": ["true"] * 2}).tolist()
    ['no', 'yes']
    """

    target_type: str | None = None  # for older pickles

    def __init__(
        self,
        algorithm: str = TreeOptions.algorithm,
        *,
        max_depth: int | None = TreeOptions.max_depth,
        min_leaf: int = TreeOptions.min_leaf,
        alpha: float = TreeOptions.alpha,
        target_type: str | None = None,
    ) -> None:
        self.algorithm = algorithm
        self.max_depth = max_depth
        self.min_leaf = min_leaf
        self.alpha = alpha
        self.target_type = target_type

    @also_table_and_target
    @takes(ColumnOptions, FileOptions)
    def fit(self, X: TableLike, y: TargetLike = None, **options: Unpack[TableParameters]) -> Self:
        """Grow the tree.

        Parameters
        ----------
        X, y : the table and the target, as in `rank_columns`. Every method also takes them as `table` and `target`.
        """
        growth = built_from(TreeOptions, self.get_params())
        reading = built_from(TableOptions, {"target_type": self.target_type, **options})
        self.tree_ = grow(read_problem(X, y, reading), growth)
        self._has_names = _names_its_columns(X)
        return self

    @also_table_and_target
    @takes(ColumnOptions, FileOptions)
    def predict(self, X: TableLike, **options: Unpack[CellParameters]) -> np.ndarray:
        """A prediction a row. A value that a node has not seen gets that node's own prediction.

        Cells are read as in `fit`, unless `missing`, `decimal` or `label_case` is given anew.

        Parameters
        ----------
        X : as in `rank_columns`, with at least the columns that the tree splits on.
        """
        tree = self._grown()
        reached = tree.nodes_reached(X, options)
        return np.array([node.summary["prediction"] for node in tree.nodes])[reached]

    @available_if(lambda self: not self._is_regression())
    @also_table_and_target
    @takes(ColumnOptions, FileOptions)
    def predict_proba(self, X: TableLike, **options: Unpack[CellParameters]) -> Floats:
        """Rows × `classes_`: the shares of the classes in the node that each row reaches.

        Parameters
        ----------
        X : as in `predict`.
        """
        tree = self._grown()
        nodes, positions = np.unique(tree.nodes_reached(X, options), return_inverse=True)
        shares = np.array([tree.class_shares(at) for at in nodes])
        return shares.reshape(-1, len(tree.class_names))[positions]

    @also_table_and_target
    @takes(ColumnOptions, FileOptions)
    def score(self, X: TableLike, y: ArrayLike, **options: Unpack[CellParameters]) -> float:
        """The accuracy, or R² for a regression tree.

        Parameters
        ----------
        X : as in `predict`.
        y : the true value of each row.
        """
        if isinstance(y, str | int):
            raise bad_value("y", "the true value of each row, not a column's name or number", y)
        metric = r2_score if self._is_regression() else accuracy_score
        return float(metric(y, self.predict(X, **options)))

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
        """The tree as nested JSON values."""
        return self._grown().described()

    def to_text(self) -> str:
        return drawing.as_text(self.to_dict())

    def to_dot(self) -> str:
        """The tree in Graphviz's language."""
        return drawing.as_dot(self.to_dict())

    def __repr__(self, N_CHAR_MAX: int = 700) -> str:
        return self.to_text() if hasattr(self, "tree_") else super().__repr__(N_CHAR_MAX)

    def __setstate__(self, state: dict[str, Any]) -> None:
        # An older pickle holds the tree's parts among the parameters.
        parts = {name: state.pop(name) for name in ("nodes", "columns", "measure", "notes") if name in state}
        if parts.get("nodes"):
            state["tree_"] = Tree(algorithm=state["algorithm"], **parts)
            state["_has_names"] = any(
                column.name not in (f"x{at}", str(at)) for at, column in enumerate(parts["columns"])
            )
        super().__setstate__(state)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = tags.input_tags.categorical = True
        if self._is_regression():
            tags.estimator_type, tags.regressor_tags = "regressor", RegressorTags()
        else:
            tags.estimator_type, tags.classifier_tags = "classifier", ClassifierTags()
        return tags

    def _is_regression(self) -> bool:
        return not self.tree_.class_names if hasattr(self, "tree_") else self.target_type == "numeric"

    def _grown(self) -> Tree:
        if not hasattr(self, "tree_"):
            raise NotGrownError("the tree is not grown yet; call fit first")
        return self.tree_


def _names_its_columns(table: TableLike) -> bool:
    if isinstance(table, str | os.PathLike):
        return True
    has_titles = isinstance(table, Mapping) or hasattr(table, "columns")
    return has_titles and all(isinstance(title, str) for title, _ in named_columns(table))
