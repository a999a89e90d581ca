"""Documents to a sparse document-term matrix, and that to TF-IDF values."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise, starmap

import numpy as np
import pyarrow.compute as pc
from scipy import sparse

from textgain._utils import arrays
from textgain._utils.arrays import Csc, Csr, Floats, Ints, Mask, Strings, sequences
from textgain.corpus.batch import Texts, as_texts, documents_of
from textgain.counts.candidates import candidate_runs, could_be_phrases, cut_clauses, joined, marked
from textgain.counts.ngrams import find_runs, ngram_occurrences
from textgain.counts.pieces import WordSequence, cut_characters, cut_words
from textgain.counts.term_counts import Membership, TermCounts
from textgain.tokenize import Tokenizer
from textgain.tokenize.stop_words import GAP
from textgain.tokenize.words import HAN


@dataclass
class TermMatrix:
    occurrences: Csc  # documents × terms: how often each term occurs
    terms: Strings
    from_tokens: bool = False
    known_fingerprints: Ints | None = None  # once worked out, they stay as they are when terms are left out

    def presence(self) -> Csc:
        return sequences(self.occurrences.indices, self.occurrences.indptr, self.occurrences.shape[0]).T

    def counts(self, membership: Membership) -> TermCounts:
        return TermCounts.of(self.presence(), self.terms, membership, self.from_tokens)

    def fingerprints(self) -> Ints:
        """A number for each document that follows from its set of terms alone; 0 for a document with none."""
        if self.known_fingerprints is None:
            held = self.occurrences
            presence = sequences(held.indices, held.indptr, held.shape[0], np.uint64).T
            self.known_fingerprints = presence @ arrays.hashes(self.terms)
        return self.known_fingerprints

    def take(self, columns: Ints) -> "TermMatrix":
        return replace(self, occurrences=self.occurrences[:, columns], terms=arrays.take(self.terms, columns))

    def restrict(self, terms: Strings) -> Csc:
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
            arrays.moved_columns(part.occurrences.tocsr(), ids[at:], len(terms))
            for part, at in zip(parts, starts, strict=False)
        ]
        return TermMatrix(sparse.vstack(blocks, format="csr").tocsc(), terms, any(part.from_tokens for part in parts))


def term_matrix(documents: Texts, tokenizer: Tokenizer) -> TermMatrix:
    """The matrix of one batch. Its terms are those that occur in it, in no set order."""
    arrays.reuse_freed_memory()
    documents = _cleaned(documents, tokenizer)
    sequence = _refined_words(documents, tokenizer)
    counted = ~_gaps(sequence.words)
    if tokenizer.char_ngrams:
        counted &= ~np.fromiter(map(tokenizer.among_characters, arrays.to_list(sequence.words)), bool)
    blocks = [_words(sequence, counted), *starmap(TermMatrix, ngram_occurrences(sequence, tokenizer.ngrams))]
    for size in range(1, tokenizer.char_ngrams + 1):
        runs = cut_characters(documents, tokenizer, size)
        if tokenizer.refines:
            runs = _refined(runs, tokenizer.refine_characters)
        blocks.append(_words(runs, ~_gaps(runs.words)))
    from_tokens = isinstance(documents, list)
    if tokenizer.phrases:
        return replace(_with_candidates(blocks[0], documents, tokenizer), from_tokens=from_tokens)
    if len(blocks) == 1:
        return replace(blocks[0], from_tokens=from_tokens)
    matrix = _side_by_side(blocks)
    if pc.any(pc.match_substring(sequence.words, " ")).as_py():
        matrix = _merged(matrix)  # a ready token such as "new york" is the same term as that bigram
    return replace(matrix, from_tokens=from_tokens)


def kept_terms(documents: Texts, tokenizer: Tokenizer, terms: Strings) -> list[list[str]]:
    """Each document's terms that are among the given ones, in the tokenizer's order and with repeats."""
    if tokenizer.longest_term > 1 or tokenizer.char_ngrams:
        wanted = set(arrays.to_list(terms)).__contains__
        return [list(filter(wanted, tokenizer(document))) for document in documents_of(documents)]
    sequence = _refined_words(_cleaned(documents, tokenizer), tokenizer)
    kept = np.flatnonzero((arrays.find(sequence.words, terms) >= 0).take(sequence.ids))
    flat = np.array(arrays.to_list(sequence.words), object)[sequence.ids[kept]].tolist()
    return [flat[start:end] for start, end in pairwise(np.searchsorted(kept, sequence.offsets).tolist())]


def written_words(documents: Texts, tokenizer: Tokenizer) -> WordSequence:
    """The words of some documents, before any is dropped or stemmed."""
    return cut_words(_cleaned(documents, tokenizer), tokenizer)


def written_clauses(documents: Texts, tokenizer: Tokenizer) -> WordSequence:
    return cut_clauses(_cleaned(documents, tokenizer), tokenizer).sequence


def _cleaned(documents: Texts, tokenizer: Tokenizer) -> Texts:
    if tokenizer.strip or tokenizer.drop_lines:
        return as_texts(list(map(tokenizer.clean, documents_of(documents))))
    return documents


def _refined_words(documents: Texts, tokenizer: Tokenizer) -> WordSequence:
    sequence = cut_words(documents, tokenizer)
    if tokenizer.stop_list.runs:
        sequence = _without_stop_runs(sequence, tokenizer)
    return _refined(sequence, tokenizer.refine) if tokenizer.refines else sequence


def _without_stop_runs(sequence: WordSequence, tokenizer: Tokenizer) -> WordSequence:
    folded = _refined(sequence, tokenizer.folded) if tokenizer.keep_case else sequence
    is_dropped = np.zeros(len(sequence.ids), bool)
    for starts, _, size in find_runs(folded, list(tokenizer.stop_list.runs)):
        is_dropped[starts[:, None] + np.arange(size)] = True
    # Words that stood only in such runs must not stay behind as terms of no document.
    used, ids = arrays.distinct(np.where(is_dropped, len(sequence.words), sequence.ids))
    return WordSequence(
        ids, sequence.offsets, arrays.take(arrays.concatenate([sequence.words, arrays.strings([GAP])]), used)
    )


def _refined(sequence: WordSequence, refine: Callable[[str], str]) -> WordSequence:
    words, ids = arrays.encode(arrays.strings(list(map(refine, arrays.to_list(sequence.words)))))
    return WordSequence(ids.take(sequence.ids), sequence.offsets, words)


def _gaps(words: Strings) -> Mask:
    return arrays.byte_lengths(words) == 0


def _words(sequence: WordSequence, counted: Mask) -> TermMatrix:
    occurrences = arrays.with_repeats_summed(arrays.columns_of(sequence.ids, sequence.offsets, len(sequence.words)))
    if counted.all():
        return TermMatrix(occurrences, sequence.words)
    kept = np.flatnonzero(counted)
    return TermMatrix(occurrences[:, kept], arrays.take(sequence.words, kept))


def _with_candidates(words: TermMatrix, documents: Texts, tokenizer: Tokenizer) -> TermMatrix:
    """The matrix of words, with a column for each run that could be a phrase. See counts/candidates.py."""
    runs = _side_by_side(
        [_words(runs, np.ones(len(runs.words), bool)) for runs in candidate_runs(documents, tokenizer)]
    )
    alike = words.take(np.flatnonzero(could_be_phrases(words.terms)))
    if not len(alike.terms) and pc.all(pc.string_is_ascii(runs.terms), min_count=0).as_py():
        return _side_by_side([words, runs])
    chinese = runs.take(np.flatnonzero(arrays.matches(runs.terms, f" [{HAN}]|[{HAN}] ")))
    others = [replace(alike, terms=marked(alike.terms)), replace(chinese, terms=joined(chinese.terms))]
    return _merged(_side_by_side([words, runs, *others]))


def _side_by_side(blocks: Sequence[TermMatrix]) -> TermMatrix:
    occurrences = sparse.hstack([block.occurrences for block in blocks], format="csc")
    return TermMatrix(occurrences, arrays.concatenate([block.terms for block in blocks]))


def _merged(matrix: TermMatrix) -> TermMatrix:
    """Sum the columns that name the same term."""
    terms, ids = arrays.encode(matrix.terms)
    return TermMatrix(arrays.summed_columns(matrix.occurrences.tocsr(), ids, len(terms)), terms)


def inverse_frequencies(frequencies: Ints, documents: int) -> Floats:
    return np.log((1 + documents) / (1.0 + frequencies)) + 1


def tfidf_values(occurrences: Csr, idf: Floats) -> Csr:
    """TF-IDF as in `TfidfTransformer(sublinear_tf=True)`: (1 + ln repeats) · idf, in rows of length 1."""
    values, rows = (
        (1 + np.log(occurrences.data, dtype=float)) * idf[occurrences.indices],
        arrays.rows_of(occurrences.indptr),
    )
    values /= np.sqrt(np.bincount(rows, np.square(values)))[rows]
    return sparse.csr_array((values, occurrences.indices, occurrences.indptr), occurrences.shape)
