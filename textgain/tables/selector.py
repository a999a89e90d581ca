"""The scikit-learn face of the column criteria."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

from textgain._utils.arrays import Mask
from textgain._utils.errors import InputError, check_choice, check_whole
from textgain._utils.parallel import threads
from textgain._utils.settings import built_from
from textgain.tables.frames import as_frame, is_pandas
from textgain.tables.options import ColumnNames, ColumnOptions, Marker, TableOptions
from textgain.tables.problem import Problem, read_problem
from textgain.tables.ranking import JointGain, ordered, own_splits, sort_key
from textgain.trimming.search import SEARCHES


class ColumnSelector(SelectorMixin, BaseEstimator):
    """Keep a table's best columns, categorical or numeric. It never keeps an identifier.

    Parameters
    ----------
    k : how many columns to keep at most; None keeps all, or as many as the search finds.
    criterion : a measure of `rank_columns`; gain, or variance_reduction for a numeric target, by default.
    search : "forward", "backward" or "bidirectional", to choose by joint gain and not by rank.
    numeric, categorical, keep_numeric, target_type, missing, decimal, n_jobs : as in `rank_columns`.

    Attributes
    ----------
    scores_ : array of shape (n_features,): each column's own score under the criterion.
    support_ : array of shape (n_features,): whether each column is kept.

    >>> ColumnSelector(k=1).fit([["a", 1], ["a", 9], ["b", 1], ["b", 9]], [0, 1, 0, 1]).get_support().tolist()
    [False, True]
    """

    # For older pickles:
    missing: Marker | Sequence[Marker] | None = None
    decimal: str | None = None
    n_jobs: int | None = None

    def __init__(
        self,
        k: int | None = 10,
        *,
        criterion: str | None = None,
        search: str | None = None,
        numeric: str = ColumnOptions.numeric,
        categorical: ColumnNames | None = None,
        keep_numeric: ColumnNames | None = None,
        target_type: str | None = None,
        missing: Marker | Sequence[Marker] | None = None,
        decimal: str | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.k = k
        self.criterion = criterion
        self.search = search
        self.numeric = numeric
        self.categorical = categorical
        self.keep_numeric = keep_numeric
        self.target_type = target_type
        self.missing = missing
        self.decimal = decimal
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: ArrayLike | None = None) -> Self:
        if y is None:
            raise InputError("ColumnSelector requires y to be passed, but the target y is None")
        if self.search is not None and self.criterion is not None:
            raise InputError("a search goes by joint gain, and has no use for a criterion; give one of them")
        if self.search is not None:
            check_choice("search", self.search, SEARCHES)
        if self.k is not None:
            check_whole("k", self.k)
        if hasattr(X, "columns"):  # a data frame keeps its types
            validate_data(self, X, skip_check_array=True)
        else:
            X = validate_data(self, _as_objects(X), dtype=None, ensure_all_finite=False)
        y = y if hasattr(y, "name") else column_or_1d(y, warn=True)
        with threads(self.n_jobs):
            self._choose(read_problem(X, y, built_from(TableOptions, self.get_params()), can_skip=False))
        return self

    def _choose(self, problem: Problem) -> None:
        measure, splits = sort_key(problem, self.criterion, "criterion"), own_splits(problem)
        if self.search is None:
            kept = ordered(problem, splits, measure)[: len(problem.usable)][: self.k]
        else:
            evaluator = JointGain(problem, splits)
            kept = [evaluator.columns[at] for at in evaluator.search(self.search, self.k)[0]]
        self.scores_ = np.array([split.scores[measure] for split in splits])
        self.support_ = np.isin(np.arange(len(splits)), kept)

    def transform(self, X: Any) -> Any:
        """The chosen columns. A data frame that holds anything but numbers stays a data frame, with its types."""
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


def _is_number_type(dtype: object) -> bool:
    return str(dtype).lower().startswith(("int", "uint", "float"))


def _as_objects(X: object) -> object:
    # NumPy would turn the numbers in rows of mixed types into strings.
    return np.array(X, dtype=object) if isinstance(X, list | tuple) else X
