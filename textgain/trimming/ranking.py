"""The best of some scores, in an order that never depends on how they were given."""

import numpy as np
import pyarrow.compute as pc

from textgain._utils import arrays
from textgain._utils.arrays import Floats, Ints, Strings
from textgain.scoring.measures import rounded


def contenders(scores: Floats, k: int) -> Ints:
    """The positions of the k best scores and of those that may tie with them, found without a sort."""
    if not 0 < k < len(scores):
        return np.arange(len(scores) if k else 0)
    cut = np.partition(scores, -k)[-k]
    return np.flatnonzero(scores >= cut - 1e-10 * abs(cut))


def ranked(scores: Floats, terms: Strings, k: int, rows: Ints | None = None) -> Ints:
    """The positions of the k best scores, best first. Ties go by the term's code points.

    `rows` gives each score's position in `terms`, if the two do not run side by side.
    """
    near = contenders(scores, k)
    near_terms = arrays.take(terms, near if rows is None else rows[near])
    by_term = near[arrays.to_numpy(pc.sort_indices(near_terms))]  # UTF-8 sorts as its code points do
    return by_term[np.argsort(-rounded(scores[by_term]), kind="stable")[:k]]
