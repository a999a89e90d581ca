"""Documents to a sparse document-term matrix."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from textgain import arrays
from textgain.arrays import Ints, Mask, Sparse, Strings
from textgain.pieces import Pieces, cut_characters, cut_words, sequences
from textgain.tokenize import Tokenizer


@dataclass
class TermMatrix:
    occurrences: Sparse  # documents × terms: how often each term occurs
    terms: Strings

    def presence(self) -> Sparse:
        return sequences(self.occurrences.indices, self.occurrences.indptr, len(self.terms))

    def restrict(self, terms: Strings) -> Sparse:
        """The occurrences of the given terms, as columns in their order."""
        return self.occurrences @ _moves(arrays.find(self.terms, terms), len(terms))

    @staticmethod
    def stack(parts: Sequence["TermMatrix"]) -> "TermMatrix":
        """Put the documents of several matrices one under the other."""
        terms, columns = unite([part.terms for part in parts])
        blocks = [_renumbered(part.occurrences, new, len(terms)) for part, new in zip(parts, columns, strict=True)]
        return TermMatrix(sparse.vstack(blocks, format="csr"), terms)


def unite(term_lists: Sequence[Strings]) -> tuple[Strings, list[Ints]]:
    """The distinct terms of several lists, and each list's positions among them."""
    terms, ids = arrays.encode(pa.concat_arrays(term_lists))
    return terms, np.split(ids, np.cumsum([len(part) for part in term_lists[:-1]], dtype=int))


def term_matrix(documents: Sequence[Any], tokenizer: Tokenizer, only: Strings = None) -> TermMatrix:
    """The matrix of one batch, over `only` these terms, or else over those that occur, in no set order."""
    if tokenizer.strip or tokenizer.drop_lines:
        documents = [tokenizer.clean(document) for document in documents]
    pieces = cut_words(documents, tokenizer)
    if tokenizer.refines:
        pieces = _refined(pieces, tokenizer.refine)
    if only is not None and tokenizer.ngrams == 1 and not tokenizer.char_ngrams:
        return TermMatrix(pieces.documents @ TermMatrix(pieces.spelling, pieces.words).restrict(only), only)
    matrix = _all_terms(documents, pieces, tokenizer)
    return matrix if only is None else TermMatrix(matrix.restrict(only), only)


def _all_terms(documents: Sequence[Any], pieces: Pieces, tokenizer: Tokenizer) -> TermMatrix:
    counted = ~_gaps(pieces.words)
    if tokenizer.char_ngrams:
        counted &= ~np.fromiter(map(tokenizer.among_characters, pieces.words.to_pylist()), bool)
    blocks = [_words(pieces, counted), *_ngrams(pieces, tokenizer.ngrams)]
    for size in range(1, tokenizer.char_ngrams + 1):
        runs = cut_characters(documents, tokenizer, size)
        if tokenizer.refines:
            runs = _refined(runs, tokenizer.refine_characters)
        blocks.append(_words(runs, ~_gaps(runs.words)))
    if len(blocks) == 1:
        return blocks[0]
    occurrences = sparse.hstack([block.occurrences for block in blocks], format="csr")
    terms = pa.concat_arrays([block.terms for block in blocks])
    if pc.any(pc.match_substring(pieces.words, " ")).as_py():
        # A ready token such as "new york" is the same term as that bigram.
        terms, ids = arrays.encode(terms)
        occurrences = occurrences @ _moves(ids, len(terms))
    return TermMatrix(occurrences, terms)


def _refined(pieces: Pieces, refine: Callable[[str], str]) -> Pieces:
    words, ids = arrays.encode(arrays.strings(list(map(refine, pieces.words.to_pylist()))))
    return Pieces(pieces.documents, _renumbered(pieces.spelling, ids, len(words)), words)


def _gaps(words: Strings) -> Mask:
    return np.diff(arrays.string_parts(words)[1]) == 0


def _words(pieces: Pieces, counted: Mask) -> TermMatrix:
    if counted.all():
        return TermMatrix(pieces.documents @ pieces.spelling, pieces.words)
    kept = np.flatnonzero(counted)
    return TermMatrix(pieces.documents @ pieces.spelling[:, kept], arrays.take(pieces.words, kept))


def _ngrams(pieces: Pieces, longest: int) -> Iterator[TermMatrix]:
    """Each n-gram is an integer key: the id of its first n − 1 words, and the id of its last word."""
    if longest == 1:
        return
    in_order = pieces.spelling[pieces.documents.indices]
    ids, offsets = in_order.indices, in_order.indptr[pieces.documents.indptr]
    continues = np.append(~_gaps(pieces.words)[ids], False)  # whether a word may extend the n-gram before it
    ends = np.flatnonzero(continues)
    continues[offsets] = False
    terms, term_ids, space = pieces.words, ids[ends], arrays.strings([" "])[0]
    for _ in range(longest - 1):
        extended = np.flatnonzero(continues[ends + 1])
        ends = ends[extended] + 1
        keys, term_ids = arrays.encode(arrays.to_arrow(term_ids[extended].astype(np.int64) << 32 | ids[ends]))
        keys = arrays.to_numpy(keys)
        terms = pc.binary_join_element_wise(
            arrays.take(terms, keys >> 32), arrays.take(pieces.words, keys & 0xFFFFFFFF), space
        )
        repeats = sequences(term_ids, np.searchsorted(ends, offsets), len(terms))
        yield TermMatrix(repeats @ _moves(np.arange(len(terms)), len(terms)), terms)


def _moves(columns: Ints, width: int) -> Sparse:
    """Multiplying by this moves column i to columns[i], or drops it for −1, and sums what meets."""
    kept = columns >= 0
    return sequences(columns[kept], arrays.offsets_of(kept), width)


def _renumbered(matrix: Sparse, columns: Ints, width: int) -> Sparse:
    return sparse.csr_array((matrix.data, columns[matrix.indices], matrix.indptr), shape=(matrix.shape[0], width))
