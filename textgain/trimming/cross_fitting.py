"""The group columns of the very documents that the groups were fitted on.

A rare term's group gives away the labels of the few documents that hold it. A model would learn to trust that, and
new text would not repay it. So each fold's documents get the terms, groups and weights that the other folds give.
"""

from dataclasses import replace

import numpy as np

from textgain._utils import arrays
from textgain._utils.arrays import Csr, Floats, Ints
from textgain._utils.parallel import thread_map
from textgain.counts import TermCounts
from textgain.counts.dataset import Dataset
from textgain.counts.matrix import TermMatrix
from textgain.trimming.groups import ClassWeights, Profiles, group_centres, group_values
from textgain.trimming.methods import choose, chosen_rows
from textgain.trimming.selection import Selection

FOLDS = 10


def cross_fitted(data: Dataset, kept: TermCounts, groups: Ints, selection: Selection) -> Floats:
    """Documents × groups. `kept` holds the terms that the selection chose, in these groups.

    The data holds all the documents that `kept` counts, or some of them.
    """
    if len(data) == kept.documents:
        counts = data.counts
        has_cut = selection.trimmer.min_score is not None or selection.trimmer.fdr is not None
        is_choosy = has_cut or len(kept) < int((selection.eligible(counts) | selection.is_included(counts)).sum())
    else:  # the other documents are not at hand, so the terms cannot be chosen again
        counts, is_choosy = kept, False
        data = Dataset(TermMatrix(data.matrix.restrict(kept.terms), kept.terms), data.membership)
    centres, weights = group_centres(kept, groups), ClassWeights.of(kept)
    occurrences, labels = data.matrix.occurrences.tocsr(), data.membership.over(kept.classes)
    # By a document's terms, so that copies share a fold and the order of the documents does not matter.
    folds = (data.fingerprints() >> np.uint64(32)) % np.uint64(FOLDS)
    values = np.zeros((len(data), len(centres)))

    def fill(fold: int) -> None:
        rows = np.flatnonzero(folds == fold)
        own, terms = _without_empty_columns(occurrences[rows])
        presence = arrays.sequences(own.indices, own.indptr, len(terms))
        others = replace(
            counts,
            documents=counts.documents - len(rows),
            terms=arrays.take(counts.terms, terms),
            cells=counts.cells[terms] - (labels[rows].T.tocsr() @ presence).T.tocsr(),
            frequencies=counts.frequencies[terms] - np.bincount(own.indices, minlength=len(terms)),
        )
        if is_choosy:  # the choice of terms has seen the labels too
            is_kept = np.isin(terms, _chosen(data.take(np.flatnonzero(folds != fold)), selection, len(kept)))
        else:
            is_kept = selection.trimmer.eligible(others, selection.tokenizer) | selection.is_included(others)
        profiles = Profiles.of(others.cells, others.frequencies, weights)
        values[rows] = group_values(own, profiles.nearest(centres), profiles.term_weights() * is_kept, len(centres))

    list(thread_map(fill, np.unique(folds).tolist()))
    return values


def _chosen(data: Dataset, selection: Selection, k: int) -> Ints:
    if len(data.membership.classes) < 2:
        return np.zeros(0, int)
    return chosen_rows(data, choose(data, selection, k), selection, k)


def _without_empty_columns(matrix: Csr) -> tuple[Csr, Ints]:
    used, columns = arrays.renumbered(matrix.indices)
    narrow = arrays.sequences(columns, matrix.indptr, len(used))
    narrow.data = matrix.data
    return narrow, used
