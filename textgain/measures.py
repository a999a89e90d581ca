"""Entropy, Gini impurity and chi-square: the arithmetic, once, for terms and columns alike."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from textgain.arrays import Floats, Ints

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
    from_sum: Callable[[Any, Any], Floats]  # of the sum, and the total count

    def __call__(self, counts: Any) -> Floats:
        """The impurity of counts along the last axis."""
        counts = np.asarray(counts, float)
        return self.from_sum(self.summand(counts).sum(-1), counts.sum(-1))

    def of_groups(self, groups: Ints, counts: Any, totals: Any) -> Floats:
        """The impurity of each group, from the non-zero counts and the group that each belongs to."""
        return self.from_sum(np.bincount(groups, self.summand(counts), len(totals)), totals)


# With p = count / n:  H = −Σ p·log p = (n·log n − Σ count·log count) / n,  and Gini = 1 − Σ p².
ENTROPY = Impurity(xlogx, lambda summed, n: np.maximum(ratio(xlogx(n) - summed, n), 0))
GINI = Impurity(lambda count: np.square(count, dtype=float), lambda summed, n: ratio(n * 1.0 * n - summed, n * 1.0 * n))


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


def rounded(scores: Any) -> Floats:
    """Scores to 12 significant digits, so that rounding noise cannot decide a tie."""
    magnitude = np.floor(np.log10(np.maximum(np.abs(scores), 1e-200)))
    scale = 10.0 ** (SIGNIFICANT_DIGITS - 1 - magnitude)
    return np.round(scores * scale) / scale
