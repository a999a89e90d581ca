"""Entropy and Gini impurity of counts, probabilities or labels."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping
from numbers import Real

import numpy as np

from textgain._utils.arrays import Floats
from textgain._utils.errors import InputError
from textgain.corpus.labels import is_missing
from textgain.scoring.measures import ENTROPY, GINI

Values = Iterable[object]  # a list, a dict of counts, an array, or a pandas, Polars or Arrow column


def entropy(
    values: Values | None = None, /, *, counts: Values | None = None, labels: Values | None = None, base: float = 2
) -> float:
    """The entropy of counts, probabilities or labels.

    Parameters
    ----------
    values : array-like or dict, default=None
        Numbers are counts or probabilities, and strings are counted. Numbers that repeat as labels do are refused.
    counts, labels : array-like, default=None
        In place of `values`, to say which they are.
    base : float, default=2
        Of the logarithm.

    Returns
    -------
    entropy : float
        H(X) = −Σ p·log p.

    Examples
    --------
    >>> round(entropy([80, 20]), 6), entropy([0.5, 0.5]), entropy(["a", "b", "c", "d"]), entropy(labels=[0, 0, 1, 1])
    (0.721928, 1.0, 2.0, 1.0)
    """
    return float(ENTROPY(_distribution(values, counts, labels))) / _bits(base)


def gini(values: Values | None = None, /, *, counts: Values | None = None, labels: Values | None = None) -> float:
    """The Gini impurity of counts, probabilities or labels.

    Parameters
    ----------
    values : array-like or dict, default=None
        Numbers are counts or probabilities, and strings are counted. Numbers that repeat as labels do are refused.
    counts, labels : array-like, default=None
        In place of `values`, to say which they are.

    Returns
    -------
    impurity : float
        1 − Σ p².

    Examples
    --------
    >>> gini([80, 20])
    0.32
    """
    return float(GINI(_distribution(values, counts, labels)))


def conditional_entropy(labels: Values, given: Values | None = None, *, base: float = 2) -> float:
    """The entropy that is left in some labels once another column is known.

    Parameters
    ----------
    labels : array-like
        The labels Y; or, without `given`, a table of counts with a row for each X.
    given : array-like, default=None
        The values X, row by row.
    base : float, default=2
        Of the logarithm.

    Returns
    -------
    entropy : float
        H(Y|X).

    Examples
    --------
    >>> conditional_entropy([1, 2, 3, 4], given=["odd", "even", "odd", "even"]), conditional_entropy([[2, 0], [1, 1]])
    (1.0, 0.5)
    """
    if given is None:
        table = _checked(labels, dimensions=2)
        return float(table.sum(1) @ ENTROPY(table) / table.sum()) / _bits(base)
    ys, xs = _values(labels), _values(given)
    if len(ys) != len(xs):
        raise InputError(f"the labels and the given values differ in length: {len(ys):,} and {len(xs):,}")
    joint = entropy(labels=zip(xs, ys, strict=True), base=base)
    return max(joint - entropy(labels=xs, base=base), 0.0)


def _distribution(either: Values | None, counts: Values | None, labels: Values | None) -> Floats:
    given = [item for item in (either, counts, labels) if item is not None]
    if len(given) != 1:
        raise InputError("give either counts or labels")
    is_table = isinstance(given[0], Mapping) or getattr(given[0], "name", None) in ("count", "proportion")
    values = _values(given[0].values() if isinstance(given[0], Mapping) else given[0])
    is_categorical = "category" in str(getattr(given[0], "dtype", "")).lower()
    if labels is not None or is_categorical or any(isinstance(value, str | bool | np.bool_) for value in values):
        values = list(Counter(values).values())
    elif either is not None and not is_table and _repeat_as_labels(values):
        raise InputError("these numbers may be labels or counts; pass them as labels= or as counts=")
    return _checked(values, dimensions=1)


def _repeat_as_labels(values: list[object]) -> bool:
    """Whether these numbers look more like a column of data than like counts or probabilities."""
    numbers = [float(value) for value in values if isinstance(value, Real)]
    times = Counter(numbers)
    if len(numbers) + values.count(None) < len(values) or len(times) < 2:
        return False
    if set(times) == {0, 1}:
        return times[1] > 1 or len(values) >= 10  # else one certain outcome
    if math.isclose(sum(numbers), 1, abs_tol=0.01) or len(values) < 3 * len(times):
        return False
    # Among counts, which are whole, the large ones seldom repeat.
    return not all(map(float.is_integer, times)) or min(times.values()) > 1 or max(times) <= 2 * len(times)


def _values(column: object) -> list[object]:
    if len(getattr(column, "shape", ())) == 2:  # a row of a table is one value
        return [tuple(_values(row)) for row in np.asarray(column)]
    if not isinstance(column, Iterable):
        raise InputError(f"give a list or a column of values, not {column!r}")
    values = next((getattr(column, name)() for name in ("to_pylist", "tolist") if hasattr(column, name)), column)
    return [None if is_missing(value) else value for value in values]


def _checked(counts: object, dimensions: int) -> Floats:
    try:
        array = np.asarray(counts, float)
    except (TypeError, ValueError):
        array = np.zeros(0)
    if array.ndim != dimensions or not (np.isfinite(array).all() and (array >= 0).all() and array.sum() > 0):
        raise InputError(f"counts must be a {dimensions}-D array of numbers that are not negative, and not all 0")
    return array


def _bits(base: float) -> float:
    if not isinstance(base, int | float) or not base > 0 or base == 1:
        raise InputError(f"the base of a logarithm must be a positive number other than 1; got {base}")
    return math.log2(base)
