"""Documents to a sparse document-term matrix."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
import pyarrow.compute as pc
from scipy import sparse

from textgain import arrays
from textgain.arrays import Ints, Mask, Sparse, Strings, sequences
from textgain.corpus.batch import Texts, as_texts, documents_of
from textgain.pieces import Pieces, cut_characters, cut_words
from textgain.tokenize import Tokenizer


@dataclass
class TermMatrix:
    occurrences: Sparse  # CSC, documents × terms: how often each term occurs
    terms: Strings

    def presence(self) -> Sparse:
        return sequences(self.occurrences.indices, self.occurrences.indptr, self.occurrences.shape[0]).T

    def restrict(self, terms: Strings) -> Sparse:
        """The occurrences of the given terms, as columns in their order."""
        targets = arrays.find(self.terms, terms)
        found = np.flatnonzero(targets >= 0)
        found = found[np.argsort(targets[found])]
        picked = self.occurrences[:, found]
        sizes = np.zeros(len(terms), np.int64)
        sizes[targets[found]] = np.diff(picked.indptr)
        offsets = arrays.offsets_of(sizes).astype(picked.indptr.dtype)
        return sparse.csc_array((picked.data, picked.indices, offsets), shape=(picked.shape[0], len(terms)))

    @staticmethod
    def stack(parts: Sequence["TermMatrix"]) -> "TermMatrix":
        """Put the documents of several matrices one under the other."""
        terms, ids = arrays.encode(arrays.concatenate([part.terms for part in parts]))
        starts = arrays.offsets_of([len(part.terms) for part in parts])
        blocks = [
            _renumbered(part.occurrences.tocsr(), ids[at:], len(terms)) for part, at in zip(parts, starts, strict=False)
        ]
        return TermMatrix(sparse.vstack(blocks, format="csr").tocsc(), terms)


def term_matrix(documents: Texts, tokenizer: Tokenizer) -> TermMatrix:
    """The matrix of one batch. Its terms are those that occur in it, in no set order."""
    documents = _cleaned(documents, tokenizer)
    pieces = _refined_words(documents, tokenizer)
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
    occurrences = sparse.hstack([block.occurrences for block in blocks], format="csc")
    terms = arrays.concatenate([block.terms for block in blocks])
    if pc.any(pc.match_substring(pieces.words, " ")).as_py():
        # A ready token such as "new york" is the same term as that bigram.
        terms, ids = arrays.encode(terms)
        occurrences = (occurrences @ sequences(ids, np.arange(len(ids) + 1), len(terms))).tocsc()
    return TermMatrix(occurrences, terms)


def kept_terms(documents: Texts, tokenizer: Tokenizer, terms: Strings) -> list[list[str]]:
    """Each document's terms that are among the given ones, in the tokenizer's order and with repeats."""
    if tokenizer.ngrams > 1 or tokenizer.char_ngrams:
        wanted = set(terms.to_pylist()).__contains__
        return [list(filter(wanted, tokenizer(document))) for document in documents_of(documents)]
    pieces = _refined_words(_cleaned(documents, tokenizer), tokenizer)
    in_order = pieces.spelling[pieces.ids]
    kept = np.flatnonzero((arrays.find(pieces.words, terms) >= 0).take(in_order.indices))
    flat = np.array(pieces.words.to_pylist(), object)[in_order.indices[kept]].tolist()
    return [flat[start:end] for start, end in pairwise(np.searchsorted(kept, in_order.indptr[pieces.offsets]).tolist())]


def _cleaned(documents: Texts, tokenizer: Tokenizer) -> Texts:
    if tokenizer.strip or tokenizer.drop_lines:
        return as_texts(list(map(tokenizer.clean, documents_of(documents))))
    return documents


def _refined_words(documents: Texts, tokenizer: Tokenizer) -> Pieces:
    pieces = cut_words(documents, tokenizer)
    return _refined(pieces, tokenizer.refine) if tokenizer.refines else pieces


def _refined(pieces: Pieces, refine: Callable[[str], str]) -> Pieces:
    words, ids = arrays.encode(arrays.strings(list(map(refine, pieces.words.to_pylist()))))
    return replace(pieces, spelling=_renumbered(pieces.spelling, ids, len(words)), words=words)


def _gaps(words: Strings) -> Mask:
    return np.diff(arrays.string_parts(words)[1]) == 0


def _words(pieces: Pieces, counted: Mask) -> TermMatrix:
    """Nearly every piece is one word, which takes one look-up. Only the others are spelled out."""
    spelling, width = pieces.spelling, len(pieces.words)
    first_words = np.append(spelling.indices, np.int32(0))[spelling.indptr[:-1]]
    ids = np.where(np.diff(spelling.indptr) == 1, first_words, width).take(pieces.ids)
    documents = arrays.rows_of(pieces.offsets)
    others = np.flatnonzero(ids == width)
    spelled = spelling[pieces.ids[others]]
    ids = np.concatenate([ids, spelled.indices])
    documents = np.concatenate([documents, np.repeat(documents[others], np.diff(spelled.indptr))])
    occurrences = _tabulate(documents, ids, (len(pieces.offsets) - 1, width))
    if counted.all():
        return TermMatrix(occurrences, pieces.words)
    kept = np.flatnonzero(counted)
    return TermMatrix(occurrences[:, kept], arrays.take(pieces.words, kept))


def _ngrams(pieces: Pieces, longest: int) -> Iterator[TermMatrix]:
    """Each n-gram is an integer key: the id of its first n − 1 words, and the id of its last word."""
    if longest == 1:
        return
    in_order = pieces.spelling[pieces.ids]
    ids, offsets = in_order.indices, in_order.indptr[pieces.offsets]
    continues = np.append(~_gaps(pieces.words).take(ids), False)  # whether a word may extend an n-gram
    ends = np.flatnonzero(continues)
    continues[offsets] = False
    documents, space = arrays.rows_of(offsets), arrays.strings([" "])[0]
    terms, term_ids = pieces.words, ids[ends]
    for _ in range(longest - 1):
        extended = np.flatnonzero(continues.take(ends + 1))
        ends = ends[extended] + 1
        keys, term_ids = arrays.distinct(term_ids[extended].astype(np.int64) << 32 | ids[ends])
        heads, tails = arrays.take(terms, keys >> 32), arrays.take(pieces.words, keys & 0xFFFFFFFF)
        terms = pc.binary_join_element_wise(heads, tails, space)
        yield TermMatrix(_tabulate(documents[ends], term_ids, (len(offsets) - 1, len(terms))), terms)


def _tabulate(documents: Ints, terms: Ints, shape: tuple[int, int]) -> Sparse:
    """Count (document, term) pairs by one vectorised sort. The term one past the last is passed over."""
    bits = shape[0].bit_length()
    keys: Ints = terms.astype(np.int32 if (shape[1] + 1) << bits <= 2**31 else np.int64)
    keys <<= bits
    keys |= documents
    keys.sort()
    keys = keys[: keys.searchsorted(keys.dtype.type(shape[1] << bits))]
    bounds = _run_bounds(keys)
    keys = keys.take(bounds[:-1])
    rows = (keys & (2**bits - 1)).astype(np.int32, copy=False)
    offsets = _run_bounds(keys >> bits).astype(np.int32)  # every term occurs, so no column is empty
    return sparse.csc_array((np.diff(bounds).astype(np.int32), rows, offsets), shape=shape)


def _run_bounds(values: Ints) -> Ints:
    changes = np.ones(len(values) + 1, bool)
    np.not_equal(values[1:], values[:-1], out=changes[1:-1])
    return np.flatnonzero(changes)


def _renumbered(matrix: Sparse, columns: Ints, width: int) -> Sparse:
    return sparse.csr_array((matrix.data, columns[matrix.indices], matrix.indptr), shape=(matrix.shape[0], width))
