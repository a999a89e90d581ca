"""Which training texts get cross-fitted rows, when some of them come more than once.

A fold holds out every copy of a text. For a text that recurs by nature, such as a job title or a shop's name, that
hides just what a model should learn: that the text tells its class. Such a text gets the row of all the counts, as it
will when it comes again. But copies that oversampling made never come again, and a model that saw only their rows
would be lost on new text. So it must see enough cross-fitted rows in every class. docs/method.md gives the rule.
"""

from collections.abc import Sequence

import numpy as np

from textgain._utils import arrays
from textgain._utils.arrays import Ints
from textgain.counts.folds import FOLDS
from textgain.counts.term_counts import Roll
from textgain.scoring.measures import ratio

FEW_COPIES = 10
FEWEST_TEXTS = 10  # of a class, to tell how often it was copied


def texts_to_cross_fit(rolls: Sequence[Roll]) -> Ints:
    """Their fingerprints, in rising order."""
    fingerprints, labels = (np.concatenate(column) for column in zip(*rolls, strict=True))
    has_terms = fingerprints != 0
    texts, text_ids, copies = np.unique(fingerprints[has_terms], return_inverse=True, return_counts=True)
    if copies.max(initial=1) == 1:
        return texts
    label_ids = np.unique(labels[has_terms], return_inverse=True)[1]
    by_label = arrays.one_hot(text_ids, len(texts)).T.tocsr() @ arrays.one_hot(label_ids, label_ids.max() + 1)
    by_label.sort_indices()

    agreement = _agreement(by_label.astype(float), copies)
    tells_its_class = (copies > 1) & (copies * agreement >= 1 - agreement)
    oversampling = _usual_copies(copies, by_label.indices[by_label.indptr[:-1]]) / np.median(copies)
    has_few_copies = copies <= FEW_COPIES * np.maximum(oversampling, 1)
    if 2 * copies[has_few_copies].sum() > copies.sum():  # or else this corpus repeats itself by nature
        is_drawn = texts // np.uint64(FOLDS) % np.uint64(2) == 0
        is_rarest = copies == copies.min()  # where the whole corpus was given twice, two copies are as one
        tells_its_class &= ~(has_few_copies & is_drawn) & ~is_rarest
    return texts[~tells_its_class]


def _agreement(by_label: arrays.Csr, copies: Ints) -> float:
    """How far two copies of a text share their label: 1 if they always do, and 0 if only by chance."""
    repeated = copies[copies > 1]
    agreeing_pairs = by_label.power(2).sum(1)[copies > 1] - repeated
    observed = (agreeing_pairs / (repeated - 1)).sum() / repeated.sum()
    by_chance = np.square(by_label.sum(0) / copies.sum()).sum()
    return float(ratio(observed - by_chance, 1 - by_chance))


def _usual_copies(copies: Ints, labels: Ints) -> Ints:
    """For each text, the median copies of the texts of its class."""
    sizes = np.bincount(labels)
    in_order = copies[np.lexsort((copies, labels))]
    medians = in_order.take(arrays.offsets_of(sizes)[:-1] + sizes // 2, mode="clip")
    return np.where(sizes >= FEWEST_TEXTS, medians, 1)[labels]
