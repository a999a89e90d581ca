"""Which documents are copies of each other, even after a word or two was changed."""

import numpy as np
from scipy import sparse

from textgain._utils import arrays
from textgain._utils.arrays import Csr, Ints
from textgain.counts.matrix import TermMatrix

LEAST_OVERLAP = 0.75  # of the terms that either of two texts holds
LARGEST_FAMILY = 30  # texts. More are a form that is filled in anew each time, and will come again
TRIES, TERMS_A_TRY = 12, 4  # which miss one pair in a hundred at the least overlap, and fewer above it
FEWEST_WORDS = 8  # of a text that nobody writes again by chance
MOST_WATCHED = 2**20  # documents


class CopyCount:
    """Counts the exact copies among the first documents of a stream."""

    def __init__(self) -> None:
        self._documents = 0
        self._fingerprints: list[Ints] = [np.zeros(0, np.uint64)]

    def add(self, matrix: TermMatrix) -> "CopyCount":
        if self._documents < MOST_WATCHED and matrix.lengths is not None:
            self._documents += len(matrix.lengths)
            self._fingerprints.append(matrix.fingerprints()[matrix.lengths >= FEWEST_WORDS])
        return self

    def share(self) -> float:
        """The share of the documents that are extra copies of a long text."""
        fingerprints = np.concatenate(self._fingerprints)
        return (len(fingerprints) - len(np.unique(fingerprints))) / max(self._documents, 1)


def family_keys(matrix: TermMatrix) -> Ints:
    """A number for each document, which it shares with its copies and near copies; 0 for a document with no terms."""
    from scipy.sparse.csgraph import connected_components

    texts, examples, text_ids = np.unique(matrix.fingerprints(), return_index=True, return_inverse=True)
    presence = matrix.presence().tocsr()[examples]
    firsts, seconds = _likely_pairs(presence, arrays.hashes(matrix.terms))
    sizes, shared = np.diff(presence.indptr), (presence[firsts] * presence[seconds]).sum(1)
    are_near = shared >= LEAST_OVERLAP * (sizes[firsts] + sizes[seconds] - shared)
    links = sparse.coo_array((shared[are_near], (firsts[are_near], seconds[are_near])), (len(texts), len(texts)))
    families = connected_components(links, directed=False)[1]
    _, heads, family_sizes = np.unique(families, return_index=True, return_counts=True)
    return np.where(family_sizes[families] <= LARGEST_FAMILY, texts[heads[families]], texts)[text_ids]


def _likely_pairs(presence: Csr, hashes: Ints) -> tuple[Ints, Ints]:
    """Pairs of texts that agree on their first term in each of some random orders of all terms (Broder's MinHash)."""
    filled = np.flatnonzero(np.diff(presence.indptr))

    def first_terms(mark: np.integer) -> Ints:
        places = (hashes * (mark | np.uint64(1)) >> np.uint64(32)).astype(np.uint32)
        return np.minimum.reduceat(arrays.look_up(places, presence.indices), presence.indptr[filled]) * mark

    pairs = []
    for marks in arrays.random_marks(TRIES * TERMS_A_TRY).reshape(TRIES, TERMS_A_TRY):
        signatures = np.sum(list(map(first_terms, marks)), axis=0)
        order = np.argsort(signatures, kind="stable")
        are_equal = np.diff(signatures[order]) == 0
        pairs.append(arrays.paired(filled[order[:-1][are_equal]], filled[order[1:][are_equal]]))
    return arrays.unpaired(np.unique(np.concatenate(pairs)))
