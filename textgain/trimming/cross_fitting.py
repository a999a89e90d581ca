"""What groups keep about the documents that they were fitted on, so that no row gives its own label away.

A rare term's group tells the labels of the few documents that hold it. A model would learn to trust that, and new
text would not repay it. So a training document, known by its fingerprint, gets the terms, groups and weights that the
other folds give. Any other document gets those of all the counts.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse

from textgain._utils import arrays
from textgain._utils.arrays import Csr, Floats, Ints, Strings
from textgain._utils.parallel import thread_map
from textgain.counts import TermCounts
from textgain.counts.dataset import Dataset
from textgain.counts.folds import FOLDS, count_by_fold, fold_frequencies, folds_of, pooled
from textgain.counts.tally import LocalShards, Shards
from textgain.trimming.groups import ClassWeights, Profiles, group_centres
from textgain.trimming.methods import choose, with_included
from textgain.trimming.repeats import texts_to_cross_fit
from textgain.trimming.selection import Selection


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


class GroupColumns:
    """Turns documents into their rows. A row depends on its own document alone."""

    def __init__(self, kept: TermCounts, groups: Ints, cross_fit: CrossFit | None) -> None:
        cross_fit = cross_fit or CrossFit(np.zeros(0, np.uint64), [], [])
        self.terms = arrays.concatenate([kept.terms, arrays.strings(cross_fit.other_terms)])
        self._known = cross_fit.fingerprints
        for_new_text = Placement(np.arange(len(kept)), groups, Profiles.of_counts(kept).term_weights())
        shape = len(self.terms), int(groups.max()) + 1
        blocks = [
            sparse.csr_array((own.weights, (own.terms.astype(np.int32), own.groups.astype(np.int32))), shape)
            for own in (for_new_text, *cross_fit.placements)
        ]
        self._weights = sparse.vstack(blocks, format="csr")  # terms × groups, for new text and then for each fold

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
    """From counts by fold. `chosen_without` gives the terms that the selection takes if a fold is left out."""
    # The choice of terms has seen the labels too, unless it takes them all.
    chosen = None if selection.takes_every_term else list(thread_map(chosen_without, range(FOLDS)))
    centres, class_weights, classes = group_centres(kept, groups), ClassWeights.of(kept), kept.classes

    def place(shard: TermCounts, fold: int) -> Placement:
        held_out = fold_frequencies(shard, fold)
        rows = np.flatnonzero((held_out > 0) & (held_out < shard.frequencies))
        others = pooled(shard.take(rows), without=fold, classes=classes)
        if chosen is None:
            is_taken = selection.eligible(others) | selection.is_included(others)
        else:
            is_taken = arrays.find(others.terms, chosen[fold]) >= 0
        profiles = Profiles.of(others.cells[is_taken], others.frequencies[is_taken], class_weights)
        return Placement(rows[is_taken], profiles.nearest(centres), profiles.term_weights())

    def place_all(shard: TermCounts) -> tuple[Strings, list[Placement]]:
        placements = list(thread_map(lambda fold: place(shard, fold), range(FOLDS)))
        used = np.flatnonzero(np.bincount(np.concatenate([own.terms for own in placements])))
        among_used = [own._replace(terms=np.searchsorted(used, own.terms)) for own in placements]
        return arrays.take(shard.terms, used), among_used

    shard_terms, shard_placements = zip(*by_fold.run(place_all), strict=True)
    other_terms, positions = _positions(arrays.concatenate(shard_terms), kept.terms)
    starts = arrays.offsets_of(arrays.lengths_of(shard_terms))[:-1]
    placements = [
        _joined([own._replace(terms=positions[start + own.terms]) for own, start in zip(parts, starts, strict=True)])
        for parts in zip(*shard_placements, strict=True)
    ]
    rolls = by_fold.run(lambda shard: shard.rolls)[0]
    return CrossFit(texts_to_cross_fit(rolls), other_terms, placements)


def cross_fit_dataset(data: Dataset, kept: TermCounts, groups: Ints, selection: Selection) -> CrossFit:
    """The same from the matrix, which serves any method."""

    def chosen_without(fold: int) -> Strings:
        others = data.take(np.flatnonzero(folds_of(data.matrix.fingerprints()) != fold))
        if not others.counts.has_contrast:
            return arrays.strings([])
        return with_included(others.counts, choose(others, selection, len(kept)), selection, len(kept))[0].terms

    by_fold = LocalShards([count_by_fold(data.matrix, data.membership)])
    return cross_fit(by_fold, kept, groups, selection, chosen_without)


def _positions(terms: Strings, kept: Strings) -> tuple[list[str], Ints]:
    """The terms that are not kept, in order; and each term's position among the kept ones and then those."""
    positions = arrays.find(terms, kept).copy()
    others = arrays.take(terms, np.flatnonzero(positions < 0))
    in_order = sorted(arrays.to_list(others))
    positions[positions < 0] = len(kept) + arrays.find(others, arrays.strings(in_order))
    return in_order, positions


def _joined(parts: list[Placement]) -> Placement:
    terms, groups, weights = map(np.concatenate, zip(*parts, strict=True))
    order = np.argsort(terms)
    return Placement(terms[order], groups[order], weights[order])
