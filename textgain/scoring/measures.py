"""Entropy, Gini impurity and chi-square: the arithmetic, once, for terms and columns alike."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from textgain._utils.arrays import Floats, Ints, Mask

Numbers: TypeAlias = np.ndarray | np.integer | np.floating | float  # of any shape that broadcasts

SIGNIFICANT_DIGITS = 12
NOISE = 1e-13  # a difference of impurities below this is rounding error


def ratio(numerator: Numbers, denominator: Numbers) -> Floats:
    """A quotient, or 0 where the denominator is 0."""
    return np.divide(numerator, np.where(np.equal(denominator, 0), np.inf, denominator))


def row_sums(values: np.ndarray) -> Floats:
    """The sums along the last axis. Where that is short, as classes are, `sum` takes several times as long."""
    return np.einsum("...i->...", values)


def xlogx(x: Numbers) -> Floats:
    """x·log₂ x, with 0·log 0 = 0."""
    return x * np.log2(np.maximum(x, 1e-300))


@dataclass(frozen=True)
class Impurity:
    """A measure of how mixed some class counts are, written as a sum over the classes.

    An empty class adds nothing to the sum, so sparse counts never need to be made dense.
    """

    summand: Callable[[Numbers], Floats]
    total: Callable[[Numbers, Numbers], Floats]  # the impurity times the count n, from the sum and n

    def from_sum(self, summed: Numbers, n: Numbers) -> Floats:
        return np.maximum(ratio(self.total(summed, n), n), 0)

    def __call__(self, counts: np.ndarray) -> Floats:
        """The impurity of counts along the last axis."""
        counts = np.asarray(counts, float)
        return self.from_sum(row_sums(self.summand(counts)), row_sums(counts))

    def of_groups(self, groups: Ints, counts: Numbers, totals: np.ndarray) -> Floats:
        """The impurity of each group, from the non-zero counts and the group that each belongs to."""
        return self.from_sum(np.bincount(groups, self.summand(counts), len(totals)), totals)


# With p = count / n:  H = −Σ p·log p = (n·log n − Σ count·log count) / n,  and Gini = 1 − Σ p².
ENTROPY = Impurity(xlogx, lambda summed, n: xlogx(n) - summed)
GINI = Impurity(lambda count: np.square(count, dtype=float), lambda summed, n: n - summed / np.maximum(n, 1e-300))


def reduction(before: Numbers, after: Numbers) -> Floats:
    """before − after: a gain, which is never negative and is exactly 0 where nothing is gained."""
    gain = np.subtract(before, after)
    return np.where(gain > NOISE, gain, 0.0)


def signed_chi_square(a: Numbers, b: Numbers, c: Numbers, d: Numbers) -> Floats:
    """χ² of a 2×2 table, positive where AD > BC. Floats, because (AD − BC)² overflows integers.

    A: class, present.  B: rest, present.  C: class, absent.  D: rest, absent.
    """
    a, b, c, d = (np.asarray(count, float) for count in (a, b, c, d))
    n, difference = a + b + c + d, a * d - b * c
    return ratio(n * difference * np.abs(difference), (a + b) * (c + d) * ((a + c) * (b + d)))


def pearson(observed: np.ndarray, row_totals: Numbers, column_totals: Numbers, tables: Ints) -> Floats:
    """χ² of some tables, from their non-zero cells, the margins and each cell's table.

    An empty cell adds its expected count.
    """
    n = np.bincount(tables, observed)
    expected = row_totals * column_totals / n[tables]
    empty = np.maximum(n - np.bincount(tables, expected), 0)
    return np.bincount(tables, np.square(observed - expected) / expected) + empty


def f_statistic(between: Numbers, total: Numbers, groups: Numbers, rows: Numbers) -> Floats:
    """One-way ANOVA F, from sums of squares. It is infinite where the groups explain everything."""
    f = ratio(between * (rows - groups), (total - between) * (groups - 1))
    return np.where((between > 0) & (rows > groups) & (total - between <= NOISE * total), np.inf, np.maximum(f, 0))


# On large tables p-values underflow to 0 and tie. Their logs do not: the tail's leading terms take over.
def chi_square_log_p(chi2: Numbers, freedom: Numbers) -> Floats:
    from scipy import special

    a, x = np.maximum(freedom, 1) / 2, np.divide(chi2, 2)
    if ((p := special.gammaincc(a, x)) > 1e-300).all():
        return np.log(p)
    with np.errstate(all="ignore"):
        tail = (a - 1) * np.log(x) - x - special.gammaln(a) - np.log1p((1 - a) / x)
        return np.where(p > 1e-300, np.log(p), tail)


def f_log_p(f: Numbers, between: Numbers, within: Numbers) -> Floats:
    from scipy import special

    a, b = np.maximum(within, 1) / 2, np.maximum(between, 1) / 2
    z = np.maximum(a / (a + b * f), 1e-300)
    if ((p := special.betainc(a, b, z)) > 1e-300).all():
        return np.log(p)
    with np.errstate(all="ignore"):
        tail = a * np.log(z) + b * np.log1p(-z) - np.log(a) - special.betaln(a, b) - np.log1p(-z * (a + b) / (a + 1))
        return np.where(p > 1e-300, np.log(p), tail)


def first_least(values: Floats, among: Mask | None = None) -> Ints:
    """The position along the last axis of the first value that is the least, but for rounding noise."""
    first = values[..., :1]
    if among is not None:
        first = np.take_along_axis(values, among.argmax(-1, keepdims=True), -1)
        values = np.where(among, values, np.inf)
    least = values.min(-1, keepdims=True)
    noise = 1e-12 * np.maximum(np.abs(least), np.where(np.isfinite(first), np.abs(first), 0))
    return (values <= least + noise).argmax(-1)


def rounded(scores: Numbers) -> Floats:
    """Scores to 12 significant digits, so that rounding noise cannot decide a tie."""
    magnitude = np.floor(np.log10(np.maximum(np.abs(scores), 1e-200)))
    scale = 10.0 ** (SIGNIFICANT_DIGITS - 1 - magnitude)
    return np.round(scores * scale) / scale
