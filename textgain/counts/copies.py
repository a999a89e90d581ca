"""Which documents are copies of each other, even after a word or two was changed."""

import numpy as np
from scipy import sparse

from textgain._utils import arrays
from textgain._utils.arrays import Csr, Floats, Ints
from textgain._utils.wording import Caution, option_of
from textgain.counts.matrix import TermMatrix

LEAST_OVERLAP = 0.5  # of the terms that either of two texts holds, where a rare term weighs more
LARGEST_FAMILY = 100  # texts. More are a chain of short texts that are alike by nature
DRAWS = 64  # of a term from each text
FEWEST_WORDS = 8  # of a text that nobody writes again by chance
TELLING_SHARE = 0.01  # of the documents
MOST_WATCHED = 2**20  # documents


class CopyCount:
    """Counts the exact copies among the first documents of a stream, on any thread."""

    def __init__(self) -> None:
        self._sizes: list[int] = []
        self._fingerprints: list[Ints] = [np.zeros(0, np.uint64)]

    def add(self, matrix: TermMatrix) -> None:
        if sum(self._sizes) < MOST_WATCHED and matrix.lengths is not None:
            self._sizes.append(len(matrix.lengths))
            self._fingerprints.append(matrix.fingerprints()[matrix.lengths >= FEWEST_WORDS])

    def notes(self) -> list[str]:
        """A caution, if long texts repeat so often that the tests of significance mislead."""
        fingerprints = np.concatenate(self._fingerprints)
        share = (len(fingerprints) - len(np.unique(fingerprints))) / max(sum(self._sizes), 1)
        note = (
            f"{share:.0%} of the documents have the same words as another, so chance explains more than q says; remove"
            f" any that are copies (for those with the very same text, add {option_of('read_corpus', dedupe=True)})"
        )
        return [Caution(note)] if share >= TELLING_SHARE else []


def family_keys(matrix: TermMatrix) -> Ints:
    """A number for each document, which it shares with its copies and near copies; 0 for a document with no terms."""
    from scipy.sparse.csgraph import connected_components

    texts, examples, text_ids = np.unique(matrix.fingerprints(), return_index=True, return_inverse=True)
    presence = matrix.presence().tocsr()[examples]
    filled = np.flatnonzero(np.diff(presence.indptr))
    firsts, seconds = _near_pairs(_draws(presence[filled], arrays.hashes(matrix.terms)))
    links = sparse.coo_array((np.ones(len(firsts)), (filled[firsts], filled[seconds])), (len(texts), len(texts)))
    families = connected_components(links, directed=False)[1]
    _, heads, family_sizes = np.unique(families, return_index=True, return_counts=True)
    return np.where(family_sizes[families] <= LARGEST_FAMILY, texts[heads[families]], texts)[text_ids]


def _draws(presence: Csr, hashes: Ints) -> Floats:
    """Texts × draws. Two texts draw the same term about as often as their terms overlap: this is MinHash, with weights.

    In each draw every term gets a random time, which is shorter for a rare term, and a text draws its earliest.
    """
    frequencies = np.bincount(presence.indices, minlength=len(hashes))
    rarities = np.log((presence.shape[0] + 2) / (frequencies + 1))
    draws = np.empty((presence.shape[0], DRAWS), np.float32)
    for at, mark in enumerate(arrays.random_marks(DRAWS) | np.uint64(1)):
        times = (-np.log(hashes * mark / 2**64) / rarities).astype(np.float32)
        draws[:, at] = np.minimum.reduceat(arrays.look_up(times, presence.indices), presence.indptr[:-1])
    return draws


def _near_pairs(draws: Floats) -> tuple[Ints, Ints]:
    """Pairs of texts that overlap enough. Only those are compared that agree in some two neighbouring draws."""
    pairs = []
    for two_draws in draws.view(np.uint64).T:
        order = np.argsort(two_draws, kind="stable")
        agreeing = np.flatnonzero(np.diff(two_draws[order]) == 0)
        firsts, seconds = order[agreeing], order[agreeing + 1]
        are_near = (draws[firsts] == draws[seconds]).mean(1) >= LEAST_OVERLAP
        pairs.append(arrays.paired(firsts[are_near], seconds[are_near]))
    return arrays.unpaired(np.concatenate(pairs))
