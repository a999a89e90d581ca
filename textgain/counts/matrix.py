"""Documents to a sparse document-term matrix, and that to TF-IDF values."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise, starmap

import numpy as np
import pyarrow.compute as pc
from scipy import sparse

from textgain._utils import arrays
from textgain._utils.arrays import Csc, Csr, Floats, Ints, Strings, sequences
from textgain.corpus.batch import Texts, documents_of
from textgain.counts.candidates import are_subwords, candidate_runs, could_be_phrases, cut_clauses, joined, marked
from textgain.counts.ngrams import as_characters, find_runs, ngram_occurrences
from textgain.counts.pieces import WordSequence, cut_han, cut_words
from textgain.counts.term_counts import Membership, TermCounts
from textgain.tokenize import Tokenizer
from textgain.tokenize.stop_words import GAP
from textgain.tokenize.subwords import EDGE, MARK, SIZES
from textgain.tokenize.words import HAN


@dataclass
class TermMatrix:
    occurrences: Csc  # documents × terms: how often each term occurs
    terms: Strings
    from_tokens: bool = False
    known_fingerprints: Ints | None = None  # once worked out, they stay as they are when terms are left out
    lengths: Ints | None = None  # the words of each document, dropped ones too
    respelled: Mapping[str, int] = field(default_factory=dict)  # as in `WordSequence`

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

    def where(self, is_wanted: Callable[[str], bool]) -> "TermMatrix":
        return self.take(np.flatnonzero(np.fromiter(map(is_wanted, arrays.to_list(self.terms)), bool)))

    def restrict(self, terms: Strings) -> Csc:
        """The occurrences of the given terms, as columns in their order."""
        return self.in_columns(arrays.find(self.terms, terms), len(terms))

    def in_columns(self, targets: Ints, width: int) -> Csc:
        """The occurrences, with each term's in its target column; or left out, for −1."""
        found = np.flatnonzero(targets >= 0)
        found = found[np.argsort(targets[found])]
        picked = self.occurrences[:, found]
        sizes = np.zeros(width, np.int64)
        sizes[targets[found]] = np.diff(picked.indptr)
        offsets = arrays.offsets_of(sizes).astype(picked.indptr.dtype)
        return sparse.csc_array((picked.data, picked.indices, offsets), shape=(picked.shape[0], width))

    @staticmethod
    def stack(parts: Sequence["TermMatrix"]) -> "TermMatrix":
        """Put the documents of several matrices one under the other."""
        terms, ids = arrays.encode(arrays.concatenate([part.terms for part in parts]))
        starts = arrays.offsets_of([len(part.terms) for part in parts])
        blocks = [
            arrays.moved_columns(part.occurrences.tocsr(), ids[at:], len(terms))
            for part, at in zip(parts, starts, strict=False)
        ]
        occurrences, from_tokens = sparse.vstack(blocks, format="csr").tocsc(), any(part.from_tokens for part in parts)
        lengths = np.concatenate([part.lengths for part in parts if part.lengths is not None])
        respelled = Counter[str]()
        for part in parts:
            respelled.update(part.respelled)
        return TermMatrix(occurrences, terms, from_tokens, lengths=lengths, respelled=respelled)


def term_matrix(documents: Texts, tokenizer: Tokenizer) -> TermMatrix:
    """The matrix of one batch. Its terms are those that occur in it, in no set order."""
    arrays.reuse_freed_memory()
    documents = _cleaned(documents, tokenizer)
    written = cut_words(documents, tokenizer)
    sequence = _refined_words(written, tokenizer)
    words = _words(sequence)
    blocks = [words, *starmap(TermMatrix, ngram_occurrences(sequence, tokenizer.ngrams))]
    if tokenizer.char_ngrams:
        blocks[0] = words.where(lambda word: not tokenizer.among_characters(word))
        runs = _character_runs(_words(cut_han(documents, tokenizer)), range(1, tokenizer.char_ngrams + 1))
        blocks.append(runs.where(lambda run: not tokenizer.drop_reason(run)) if tokenizer.refines else runs)
    matrix = _with_candidates(words, documents, tokenizer) if tokenizer.phrases else _side_by_side(blocks)
    if tokenizer.ngrams > 1 and pc.any(pc.match_substring(sequence.words, " ")).as_py():
        matrix = _merged(matrix)  # a ready token such as "new york" is the same term as that bigram
    if tokenizer.subwords:
        matrix = _side_by_side([matrix, _subwords(words)])
    return replace(
        matrix, from_tokens=isinstance(documents, list), lengths=np.diff(written.offsets), respelled=written.respelled
    )


def kept_terms(documents: Texts, tokenizer: Tokenizer, terms: Strings) -> list[list[str]]:
    """Each document's terms that are among the given ones, in the tokenizer's order and with repeats."""
    if tokenizer.longest_term > 1 or tokenizer.char_ngrams or tokenizer.subwords:
        wanted = set(arrays.to_list(terms)).__contains__
        return [list(filter(wanted, tokenizer(document))) for document in documents_of(documents)]
    sequence = _refined_words(written_words(documents, tokenizer), tokenizer)
    kept = np.flatnonzero((arrays.find(sequence.words, terms) >= 0).take(sequence.ids))
    flat = np.array(arrays.to_list(sequence.words), object)[sequence.ids[kept]].tolist()
    return [flat[start:end] for start, end in pairwise(np.searchsorted(kept, sequence.offsets).tolist())]


def written_words(documents: Texts, tokenizer: Tokenizer) -> WordSequence:
    """The words of some documents, before any is dropped or stemmed."""
    return cut_words(_cleaned(documents, tokenizer), tokenizer)


def written_clauses(documents: Texts, tokenizer: Tokenizer) -> WordSequence:
    return cut_clauses(_cleaned(documents, tokenizer), tokenizer).sequence


def _cleaned(documents: Texts, tokenizer: Tokenizer) -> Texts:
    if isinstance(documents, list):
        return list(map(tokenizer.clean, documents)) if tokenizer.cleaners else documents
    for cleaner in tokenizer.cleaners:
        documents = cleaner.of_texts(documents)
    return documents


def _refined_words(sequence: WordSequence, tokenizer: Tokenizer) -> WordSequence:
    if tokenizer.stop_list.runs:
        sequence = _without_stop_runs(sequence, tokenizer)
    return sequence.mapped(tokenizer.refine) if tokenizer.refines else sequence


def _without_stop_runs(sequence: WordSequence, tokenizer: Tokenizer) -> WordSequence:
    folded = sequence.mapped(tokenizer.folded) if tokenizer.keep_case else sequence
    is_dropped = np.zeros(len(sequence.ids), bool)
    for starts, _, size in find_runs(folded, list(tokenizer.stop_list.runs)):
        is_dropped[starts[:, None] + np.arange(size)] = True
    # Words that stood only in such runs must not stay behind as terms of no document.
    used, ids = arrays.distinct(np.where(is_dropped, len(sequence.words), sequence.ids))
    return WordSequence(
        ids, sequence.offsets, arrays.take(arrays.concatenate([sequence.words, arrays.strings([GAP])]), used)
    )


def _words(sequence: WordSequence) -> TermMatrix:
    """The matrix of a sequence's words, without its gaps."""
    occurrences = arrays.with_repeats_summed(arrays.columns_of(sequence.ids, sequence.offsets, len(sequence.words)))
    matrix, is_word = TermMatrix(occurrences, sequence.words), arrays.byte_lengths(sequence.words) > 0
    return matrix if is_word.all() else matrix.take(np.flatnonzero(is_word))


def _character_runs(words: TermMatrix, sizes: range) -> TermMatrix:
    """Documents × runs of characters. Each distinct word is cut once, and one product does the rest."""
    characters = as_characters(words.terms)
    by_size = [_words(characters), *starmap(TermMatrix, ngram_occurrences(characters, sizes[-1], separator=""))]
    of_words = _side_by_side(by_size[sizes[0] - 1 :])
    return TermMatrix(words.occurrences @ of_words.occurrences, of_words.terms)


def _subwords(words: TermMatrix) -> TermMatrix:
    """Documents × subwords, as tokenize/subwords.py spells them."""
    edge, mark, nothing = map(arrays.string, (EDGE, MARK, ""))
    words = replace(words, terms=pc.binary_join_element_wise(edge, words.terms, edge, nothing))
    scripts = np.argmax([arrays.matches(words.terms, script) for script in SIZES], axis=0)
    blocks = [
        _character_runs(words.take(np.flatnonzero(scripts == script)), sizes)
        for script, sizes in enumerate(SIZES.values())
    ]
    runs = _side_by_side(blocks)
    terms = pc.binary_join_element_wise(mark, runs.terms, mark, nothing)
    terms = pc.replace_substring(pc.replace_substring(terms, MARK + EDGE, ""), EDGE + MARK, "")
    subwords = replace(runs, terms=terms).take(np.flatnonzero(are_subwords(terms)))
    may_repeat = sum(bool(len(block.terms)) for block in blocks) > 1  # as words of two scripts can share a subword
    return _merged(subwords) if may_repeat and len(pc.unique(subwords.terms)) < len(subwords.terms) else subwords


def _with_candidates(words: TermMatrix, documents: Texts, tokenizer: Tokenizer) -> TermMatrix:
    """The matrix of words, with a column for each run that could be a phrase. See counts/candidates.py."""
    runs = _side_by_side([_words(runs) for runs in candidate_runs(documents, tokenizer)])
    alike = words.take(np.flatnonzero(could_be_phrases(words.terms)))
    if not len(alike.terms) and pc.all(pc.string_is_ascii(runs.terms), min_count=0).as_py():
        return _side_by_side([words, runs])
    chinese = runs.take(np.flatnonzero(arrays.matches(runs.terms, f" [{HAN}]|[{HAN}] ")))
    others = [replace(alike, terms=marked(alike.terms)), replace(chinese, terms=joined(chinese.terms))]
    return _merged(_side_by_side([words, runs, *others]))


def _side_by_side(blocks: Sequence[TermMatrix]) -> TermMatrix:
    if len(blocks := [block for block in blocks if len(block.terms)] or blocks[:1]) == 1:
        return blocks[0]
    occurrences = sparse.hstack([block.occurrences for block in blocks], format="csc")
    return TermMatrix(occurrences, arrays.concatenate([block.terms for block in blocks]))


def _merged(matrix: TermMatrix) -> TermMatrix:
    """Sum the columns that name the same term."""
    terms, ids = arrays.encode(matrix.terms)
    return TermMatrix(arrays.summed_columns(matrix.occurrences.tocsr(), ids, len(terms)), terms)


def inverse_frequencies(frequencies: Ints, documents: int) -> Floats:
    return np.log((1 + documents) / (1.0 + frequencies)) + 1


def kinds_of(terms: Strings) -> Ints:
    """For each term: 0 for a word, 1 for several words, and 2 for a subword."""
    return np.where(are_subwords(terms), 2, arrays.to_numpy(pc.match_substring(terms, " "))).astype(np.int8)


def tfidf_values(occurrences: Csr, idf: Floats, kinds: Ints | None = None) -> Csr:
    """TF-IDF as in `TfidfTransformer(sublinear_tf=True)`: (1 + ln repeats) · idf, in rows of length 1.

    With `kinds`, each kind of term gets an equal part of that length, or the many subwords would drown the words.
    """
    values = (1 + np.log(occurrences.data, dtype=float)) * idf[occurrences.indices]
    parts, part_count = arrays.rows_of(occurrences.indptr), 1
    if kinds is not None:
        parts, part_count = 3 * parts + kinds[occurrences.indices], len(np.unique(kinds))
    values /= np.sqrt(part_count * np.bincount(parts, np.square(values)))[parts]
    return sparse.csr_array((values, occurrences.indices, occurrences.indptr), occurrences.shape)
