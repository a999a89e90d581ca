"""The scikit-learn face of the column criteria."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

from textgain._utils.arrays import Mask
from textgain._utils.errors import InputError, check_whole
from textgain.tables.problem import pose
from textgain.tables.ranking import JointGain, ordered, own_splits, sort_key


class ColumnSelector(SelectorMixin, BaseEstimator):
    """Keep a table's best columns, categorical or numeric. It never keeps an identifier.

    Parameters
    ----------
    k : how many columns to keep at most; None keeps all, or as many as the search finds.
    criterion : a measure of `rank_columns`; gain, or variance_reduction for a numeric target, by default.
    search : "forward", "backward" or "bidirectional", to choose by joint gain and not by rank.
    numeric, categorical, keep_numeric, target_type : as in `rank_columns`.

    Attributes
    ----------
    scores_ : array of shape (n_features,): each column's own score under the criterion.
    support_ : array of shape (n_features,): whether each column is kept.

    >>> ColumnSelector(k=1).fit([["a", 1], ["a", 9], ["b", 1], ["b", 9]], [0, 1, 0, 1]).get_support().tolist()
    [False, True]
    """

    def __init__(
        self,
        k: int | None = 10,
        *,
        criterion: str | None = None,
        search: str | None = None,
        numeric: str = "best",
        categorical: Any = None,
        keep_numeric: Any = None,
        target_type: str | None = None,
    ) -> None:
        self.k = k
        self.criterion = criterion
        self.search = search
        self.numeric = numeric
        self.categorical = categorical
        self.keep_numeric = keep_numeric
        self.target_type = target_type

    def fit(self, X: Any, y: Any = None) -> Self:
        if y is None:
            raise InputError("ColumnSelector requires y to be passed, but the target y is None")
        if self.search is not None and self.criterion is not None:
            raise InputError("a search goes by joint gain, and has no use for a criterion; give one of them")
        if self.k is not None:
            check_whole("k", self.k)
        if hasattr(X, "columns"):  # a data frame keeps its types
            validate_data(self, X, skip_check_array=True)
        else:
            X = validate_data(self, _as_objects(X), dtype=None, ensure_all_finite=False)
        y = y if hasattr(y, "name") else column_or_1d(y, warn=True)
        problem = pose(
            X,
            y,
            numeric=self.numeric,
            categorical=self.categorical,
            keep_numeric=self.keep_numeric,
            target_type=self.target_type,
        )
        measure, splits = sort_key(problem, self.criterion), own_splits(problem)
        if self.search is None:
            kept = ordered(problem, splits, measure)[: len(problem.usable)][: self.k]
        else:
            evaluator = JointGain(problem, splits)
            kept = [evaluator.columns[at] for at in evaluator.search(self.search, self.k)[0]]
        self.scores_ = np.array([split.scores[measure] for split in splits])
        self.support_ = np.isin(np.arange(len(splits)), kept)
        return self

    def transform(self, X: Any) -> Any:
        """The chosen columns. A data frame that holds anything but numbers stays a data frame, with its types."""
        if not hasattr(X, "columns") or all(map(_is_number_type, getattr(X, "dtypes", [None]))):
            return super().transform(X)
        validate_data(self, X, reset=False, skip_check_array=True)
        kept = self.get_support(indices=True).tolist()
        return X.iloc[:, kept] if hasattr(X, "iloc") else X.select(kept) if hasattr(X, "column_names") else X[:, kept]

    def _get_support_mask(self) -> Mask:
        check_is_fitted(self)
        return self.support_

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = tags.input_tags.categorical = True
        tags.target_tags.required = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


def _is_number_type(dtype: Any) -> bool:
    return str(dtype).lower().startswith(("int", "uint", "float"))


def _as_objects(X: Any) -> Any:
    # NumPy would turn the numbers in rows of mixed types into strings.
    return np.array(X, dtype=object) if isinstance(X, list | tuple) else X
