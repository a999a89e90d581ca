"""What groups keep about the documents that they were fitted on, so that no row gives its own label away.

A rare term's group tells the labels of the few documents that hold it. A model would learn to trust that, and new
text would not repay it. So a training document, known by its fingerprint, gets the terms, groups and weights that the
other folds give. Any other document gets those of all the counts.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc
from scipy import sparse

from textgain._utils import arrays
from textgain._utils.arrays import Csr, Floats, Ints, Strings
from textgain._utils.parallel import thread_map
from textgain.counts import TermCounts
from textgain.counts.dataset import Dataset
from textgain.counts.matrix import TermMatrix
from textgain.counts.parts import FOLDS, count_by_fold, folds_of, in_fold, pooled
from textgain.counts.tally import LocalShards, Shards
from textgain.counts.term_counts import Roll
from textgain.scoring.measures import ratio
from textgain.trimming.groups import ClassWeights, Profiles, group_centres, kind_weights, placed
from textgain.trimming.methods import choose, with_included
from textgain.trimming.selection import Selection

FEW_COPIES = 10
FEWEST_TEXTS = 10  # of a class, to tell how often it was copied


class Placement(NamedTuple):
    """Some terms, each with its group and with what it adds to that group's column."""

    terms: Ints  # positions in a list of terms
    groups: Ints
    weights: Floats


@dataclass
class CrossFit:
    fingerprints: Ints  # of the documents that are cross-fitted, in rising order
    other_terms: list[str]  # that some fold chose. They count on from the vocabulary's own terms
    placements: list[Placement]  # for each fold


class TermIndex:
    """Finds terms by their hashes. Groups hold every term, and Arrow would build a table of them for each batch."""

    def __init__(self, terms: Strings) -> None:
        hashes = arrays.hashes(terms)
        self._order = np.argsort(hashes)
        self._hashes = hashes[self._order]

    def find(self, terms: Strings) -> Ints:
        """Each term's position, or −1."""
        hashes, positions = arrays.hashes(terms), np.empty(len(terms), np.intp)
        rising = np.argsort(hashes)  # in which order a search stays in the processor's cache
        positions[rising] = np.minimum(np.searchsorted(self._hashes, hashes[rising]), len(self._hashes) - 1)
        return np.where(self._hashes[positions] == hashes, self._order[positions], -1)


class GroupColumns:
    """Turns documents into their rows. A row depends on its own document alone."""

    def __init__(self, kept: TermCounts, groups: Ints, cross_fit: CrossFit | None) -> None:
        cross_fit = cross_fit or CrossFit(np.zeros(0, np.uint64), [], [])
        self.terms = arrays.concatenate([kept.terms, arrays.strings(cross_fit.other_terms)])
        self._known = cross_fit.fingerprints
        self._index = TermIndex(self.terms)
        weights = Profiles.of(kept).term_weights() * kind_weights(kept.terms)
        for_new_text = Placement(np.arange(len(kept)), groups, weights)
        shape = len(self.terms), int(groups.max()) + 1
        blocks = [
            sparse.csr_array((part.weights, (part.terms.astype(np.int32), part.groups.astype(np.int32))), shape)
            for part in (for_new_text, *cross_fit.placements)
        ]
        self._weights = sparse.vstack(blocks, format="csr")  # terms × groups, for new text and then for each fold

    def rows(self, matrix: TermMatrix) -> Floats:
        occurrences = matrix.in_columns(self._index.find(matrix.terms), len(self.terms))
        return self.values(occurrences.tocsr(), matrix.fingerprints())

    def values(self, occurrences: Csr, fingerprints: Ints) -> Floats:
        """Documents × groups: the root of Σ (1 + ln repeats) · weight. The occurrences are those of `terms`."""
        is_known = np.searchsorted(self._known, fingerprints, "right") > np.searchsorted(self._known, fingerprints)
        blocks = np.where(is_known, 1 + folds_of(fingerprints), 0).astype(self._weights.indptr.dtype)
        columns = occurrences.indices + np.repeat(blocks * len(self.terms), np.diff(occurrences.indptr))
        shape = len(fingerprints), self._weights.shape[0]
        damped = sparse.csr_array((1 + np.log(occurrences.data), columns, occurrences.indptr), shape)
        return np.sqrt((damped @ self._weights).toarray())


def cross_fit(
    by_fold: Shards, kept: TermCounts, groups: Ints, selection: Selection, chosen_without: Callable[[int], Strings]
) -> CrossFit:
    """Place each fold's terms, from counts by fold. `chosen_without` gives the terms chosen if a fold is left out."""
    # The choice of terms has seen the labels too, unless it takes them all.
    chosen = None if selection.takes_every_term else list(thread_map(chosen_without, range(FOLDS)))
    centres, class_weights, classes = group_centres(kept, groups), ClassWeights.of(kept), kept.classes

    def place(shard: TermCounts, total: TermCounts, fold: int) -> Placement:
        held_out = in_fold(shard, fold, classes)
        rows = np.flatnonzero((held_out.frequencies > 0) & (held_out.frequencies < total.frequencies))
        others = replace(
            total,
            terms=arrays.take(total.terms, rows),
            cells=total.cells[rows] - held_out.cells[rows],
            frequencies=(total.frequencies - held_out.frequencies)[rows],
            class_sizes=total.class_sizes - held_out.class_sizes,
            documents=total.documents - held_out.documents,
        )
        if chosen is None:
            is_taken = selection.eligible(others) | selection.is_included(others)
        else:
            is_taken = arrays.find(others.terms, chosen[fold]) >= 0
        nearest, weights = placed(others, centres, class_weights)
        return Placement(rows[is_taken], nearest[is_taken], weights[is_taken])

    def place_all(shard: TermCounts) -> tuple[Strings, list[Placement]]:
        shard = shard.take(np.flatnonzero(shard.frequencies > 1))  # no other fold knows a term of one document
        placements = list(thread_map(partial(place, shard, pooled(shard, classes=classes)), range(FOLDS)))
        scales = kind_weights(shard.terms)
        return shard.terms, [part._replace(weights=part.weights * scales[part.terms]) for part in placements]

    shard_terms, shard_placements = zip(*by_fold.run(place_all), strict=True)
    starts = arrays.offsets_of(arrays.lengths_of(shard_terms))[:-1]
    placements = [_joined(parts, starts) for parts in zip(*shard_placements, strict=True)]
    other_terms, positions = _positions(arrays.concatenate(shard_terms), placements, kept.terms)
    placements = [_renumbered(part, positions) for part in placements]
    rolls = by_fold.run(lambda shard: shard.rolls)[0]
    return CrossFit(texts_to_cross_fit(rolls), other_terms, placements)


def cross_fit_dataset(data: Dataset, kept: TermCounts, groups: Ints, selection: Selection) -> CrossFit:
    """Place each fold's terms, from a corpus held as one matrix, which serves any method."""

    def chosen_without(fold: int) -> Strings:
        others = data.take(np.flatnonzero(folds_of(data.matrix.fingerprints()) != fold))
        if not others.counts.has_contrast:
            return arrays.strings([])
        return with_included(others.counts, choose(others, selection, len(kept)), selection, len(kept))[0].terms

    by_fold = LocalShards([count_by_fold(data.matrix, data.membership)])
    return cross_fit(by_fold, kept, groups, selection, chosen_without)


def _joined(parts: Sequence[Placement], starts: Ints) -> Placement:
    """Join the shards' placements, whose terms start at these places in one list."""
    moved = [part._replace(terms=start + part.terms) for part, start in zip(parts, starts, strict=True)]
    return Placement(*map(np.concatenate, zip(*moved, strict=True)))


def _positions(terms: Strings, placements: list[Placement], kept: Strings) -> tuple[list[str], Ints]:
    """The placed terms that are not kept, in order; and each term's position among the kept ones and then those."""
    positions = np.full(len(terms), -1)
    among_terms = arrays.find(kept, terms)  # which builds a table of the terms, as they are the fewer
    positions[among_terms[among_terms >= 0]] = np.flatnonzero(among_terms >= 0)
    placed_rows = np.concatenate([part.terms for part in placements])
    others = np.unique(placed_rows[positions[placed_rows] < 0])
    others = others[arrays.to_numpy(pc.sort_indices(arrays.take(terms, others)))]
    positions[others] = len(kept) + np.arange(len(others))
    return arrays.to_list(arrays.take(terms, others)), positions


def _renumbered(placement: Placement, positions: Ints) -> Placement:
    terms = positions[placement.terms]
    order = np.argsort(terms)
    return Placement(terms[order], placement.groups[order], placement.weights[order])


def texts_to_cross_fit(rolls: Sequence[Roll]) -> Ints:
    """The fingerprints of the training texts that get cross-fitted rows, in rising order.

    A fold holds out every copy of a text. For a text that recurs by nature, such as a job title or a shop's name, that
    hides just what a model should learn: that the text tells its class. Such a text gets the row of all the counts, as
    it will when it comes again. But copies that oversampling made never come again, and a model that saw only their
    rows would be lost on new text. So it must see enough cross-fitted rows in every class.
    """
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
    text_labels = by_label.indices[by_label.indptr[:-1]]
    oversampling = _usual_copies(copies, text_labels) / np.median(copies)
    has_few_copies = copies <= FEW_COPIES * np.maximum(oversampling, 1)
    repeats_by_nature = 2 * copies[has_few_copies].sum() <= copies.sum()
    has_texts_to_spare = np.bincount(text_labels).max() >= FEWEST_TEXTS  # with fewer, the other folds know too little
    if has_texts_to_spare and not repeats_by_nature:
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
