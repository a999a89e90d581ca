"""Entropy, Gini impurity and chi-square: the arithmetic, once, for terms and columns alike."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from textgain._utils.arrays import Floats, Ints

SIGNIFICANT_DIGITS = 12
NOISE = 1e-13  # a difference of impurities below this is rounding error


def ratio(numerator: Any, denominator: Any) -> Floats:
    """A quotient, or 0 where the denominator is 0."""
    return np.divide(numerator, np.where(np.equal(denominator, 0), np.inf, denominator))


def xlogx(x: Any) -> Floats:
    """x·log₂ x, with 0·log 0 = 0."""
    return x * np.log2(np.maximum(x, 1e-300))


@dataclass(frozen=True)
class Impurity:
    """A measure of how mixed some class counts are, written as a sum over the classes.

    An empty class adds nothing to the sum, so sparse counts never need to be made dense.
    """

    summand: Callable[[Any], Floats]
    total: Callable[[Any, Any], Floats]  # the impurity times the count n, from the sum and n

    def from_sum(self, summed: Any, n: Any) -> Floats:
        return np.maximum(ratio(self.total(summed, n), n), 0)

    def __call__(self, counts: Any) -> Floats:
        """The impurity of counts along the last axis."""
        counts = np.asarray(counts, float)
        return self.from_sum(self.summand(counts).sum(-1), counts.sum(-1))

    def of_groups(self, groups: Ints, counts: Any, totals: Any) -> Floats:
        """The impurity of each group, from the non-zero counts and the group that each belongs to."""
        return self.from_sum(np.bincount(groups, self.summand(counts), len(totals)), totals)


# With p = count / n:  H = −Σ p·log p = (n·log n − Σ count·log count) / n,  and Gini = 1 − Σ p².
ENTROPY = Impurity(xlogx, lambda summed, n: xlogx(n) - summed)
GINI = Impurity(lambda count: np.square(count, dtype=float), lambda summed, n: n - summed / np.maximum(n, 1e-300))


def reduction(before: Any, after: Any) -> Floats:
    """before − after: a gain, which is never negative and is exactly 0 where nothing is gained."""
    gain = np.subtract(before, after)
    return np.where(gain > NOISE, gain, 0.0)


def signed_chi_square(a: Any, b: Any, c: Any, d: Any) -> Floats:
    """χ² of a 2×2 table, positive where AD > BC. Floats, because (AD − BC)² overflows integers.

    A: class, present.  B: rest, present.  C: class, absent.  D: rest, absent.
    """
    a, b, c, d = (np.asarray(count, float) for count in (a, b, c, d))
    n, difference = a + b + c + d, a * d - b * c
    return ratio(n * difference * np.abs(difference), (a + b) * (c + d) * ((a + c) * (b + d)))


def pearson(observed: Any, row_totals: Any, column_totals: Any) -> float:
    """χ² of any table, from its non-zero cells and their margins. An empty cell adds its expected count."""
    n = observed.sum()
    expected = row_totals * column_totals / n
    return float((np.square(observed - expected) / expected).sum() + max(n - expected.sum(), 0))


def f_statistic(between: Any, total: Any, groups: Any, rows: Any) -> Floats:
    """One-way ANOVA F, from sums of squares. It is infinite where the groups explain everything."""
    f = ratio(between * (rows - groups), (total - between) * (groups - 1))
    return np.where((between > 0) & (rows > groups) & (total - between <= NOISE * total), np.inf, np.maximum(f, 0))


# On large tables p-values underflow to 0 and tie. Their logs do not: the tail's leading terms take over.
def chi_square_log_p(chi2: Any, freedom: Any) -> Floats:
    from scipy import special

    a, x = np.maximum(freedom, 1) / 2, np.divide(chi2, 2)
    with np.errstate(all="ignore"):
        tail = (a - 1) * np.log(x) - x - special.gammaln(a) - np.log1p((1 - a) / x)
        p = special.gammaincc(a, x)
        return np.where(p > 1e-300, np.log(p), tail)


def f_log_p(f: Any, between: Any, within: Any) -> Floats:
    from scipy import special

    a, b = np.maximum(within, 1) / 2, np.maximum(between, 1) / 2
    z = np.maximum(a / (a + b * f), 1e-300)
    with np.errstate(all="ignore"):
        tail = a * np.log(z) + b * np.log1p(-z) - np.log(a) - special.betaln(a, b) - np.log1p(-z * (a + b) / (a + 1))
        p = special.betainc(a, b, z)
        return np.where(p > 1e-300, np.log(p), tail)


def first_least(values: Floats) -> int:
    """The position of the first value that is the least, but for rounding noise."""
    least = values.min()
    return int(np.argmax(values <= least + 1e-12 * max(abs(least), abs(values[0]) if np.isfinite(values[0]) else 0)))


def rounded(scores: Any) -> Floats:
    """Scores to 12 significant digits, so that rounding noise cannot decide a tie."""
    magnitude = np.floor(np.log10(np.maximum(np.abs(scores), 1e-200)))
    scale = 10.0 ** (SIGNIFICANT_DIGITS - 1 - magnitude)
    return np.round(scores * scale) / scale
