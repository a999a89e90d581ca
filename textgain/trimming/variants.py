"""One row for one finding: which keywords only say a better one again."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy import sparse

from textgain._utils import arrays
from textgain._utils.arrays import Csc, Strings
from textgain.counts import TermCounts
from textgain.counts.matrix import TermMatrix
from textgain.tokenize import Tokenizer
from textgain.tokenize.phrases import Role
from textgain.tokenize.words import HAN, compiled, has_han
from textgain.trimming.keywords import Keywords

MOSTLY = 0.5  # of a keyword's documents
MOST_ENTRIES = 2**23  # of the sample's matrices


class Sample:
    """Which documents hold which terms. Past a size, it keeps every second document, then every fourth, and so on."""

    def __init__(self, matrices: Sequence[TermMatrix] = ()) -> None:
        self._matrices, self._step = list(matrices), 1

    def add(self, matrix: TermMatrix) -> None:
        self._matrices.append(matrix if self._step == 1 else _thinned(matrix, self._step))
        if sum(held.occurrences.nnz for held in self._matrices) > MOST_ENTRIES:
            self._matrices, self._step = [_thinned(held, 2) for held in self._matrices], 2 * self._step

    def documents_with(self, terms: Strings) -> list[frozenset[int]]:
        blocks = [sparse.csc_array((0, len(terms))), *(matrix.restrict(terms) for matrix in self._matrices)]
        held: Csc = sparse.vstack(blocks, format="csc")
        return [frozenset(documents.tolist()) for documents in np.split(held.indices, held.indptr[1:-1])]


def _thinned(matrix: TermMatrix, step: int) -> TermMatrix:
    thin = TermMatrix(matrix.occurrences[::step], matrix.terms)
    return thin.take(np.flatnonzero(np.diff(thin.occurrences.indptr)))


class Keyword(NamedTuple):
    term: str
    words: frozenset[str]  # but no function words
    frequency: int
    documents: frozenset[int]  # of the sample

    def is_fuller_than(self, other: "Keyword") -> bool:
        is_alike = self.frequency == other.frequency and self.documents == other.documents
        return is_alike and self.words >= other.words and _holds(self.term, other.term)

    def is_mostly_in(self, other: "Keyword") -> bool:
        if self.documents:
            return len(self.documents & other.documents) > MOSTLY * len(self.documents)
        # Counts alone show this much: a term stands wherever a longer one holds it.
        is_nested = _holds(self.term, other.term) or _holds(other.term, self.term)
        return is_nested and other.frequency > MOSTLY * self.frequency


def _holds(longer: str, part: str) -> bool:
    return part in longer if has_han(part) else f" {part} " in f" {longer} "


def folded(
    keywords: Keywords, counts: TermCounts, tokenizer: Tokenizer, sample: Sample, k: int
) -> tuple[Keywords, list[list[str]]]:
    """The first k findings of each class, and the variants of each."""
    terms, (rows, ids) = keywords.terms(counts), arrays.distinct(keywords.rows)
    documents = sample.documents_with(arrays.take(counts.terms, rows))
    words, frequencies = _content_words(terms, tokenizer), counts.frequencies[keywords.rows].tolist()
    described = list(map(Keyword, terms, words, frequencies, map(documents.__getitem__, ids.tolist())))
    places, ranks, variants = list[int](), list[int](), list[list[str]]()
    for start, end in pairwise([*np.flatnonzero(keywords.ranks == 0).tolist(), len(terms)]):
        findings = _findings(described[start:end], k)
        places += [start + at for at in findings]
        ranks += range(len(findings))
        variants += [[terms[start + at] for at in others] for others in findings.values()]
    return keywords.where(np.array(places, np.intp))._replace(ranks=np.array(ranks, np.intp)), variants


def _content_words(terms: list[str], tokenizer: Tokenizer) -> list[frozenset[str]]:
    """The words by which terms can overlap. A Chinese phrase hides where its words meet, so a character counts."""
    plain = replace(tokenizer, stem=None)  # as the terms are stems already
    words = list(map(compiled(f"[{HAN}]|[^ {HAN}]+").findall, terms))
    telling = {word for word in set().union(*words) if plain.phrase_word(word).role == Role.ANYWHERE}
    return [frozenset(telling.intersection(own) or own) for own in words]


def _findings(keywords: Sequence[Keyword], k: int) -> dict[int, list[int]]:
    """The first k findings among a class's keywords, which come best first: for each its position, and its variants'.

    A variant's documents are mostly those of the finding, and it shares a word with it. The windows of one long
    sentence may share a word only with each other, so a variant in much the same documents passes on its words.
    """
    with_word = defaultdict(list)
    for at, keyword in enumerate(keywords):
        for word in keyword.words:
            with_word[word].append(at)
    findings: dict[int, list[int]] = {}
    taken: set[int] = set()
    for at, finding in enumerate(keywords):
        if at in taken:
            continue
        if len(findings) == k:
            return {first: [other for other in others if other < at] for first, others in findings.items()}
        # Of terms in the very same documents, the longest says most: crossing guard, and not crossing.
        rivals = [other for other in with_word[min(finding.words)] if other not in taken]
        equals = [other for other in rivals if keywords[other].is_fuller_than(finding)]
        head = max(equals, key=lambda other: len(keywords[other].term), default=at)
        taken.add(head)
        finding = keywords[head]
        variants, waiting, tried = [], set(finding.words), set[str]()
        while waiting:
            tried.add(word := waiting.pop())
            for other in with_word[word]:
                if other not in taken and keywords[other].is_mostly_in(finding):
                    taken.add(other)
                    variants.append(other)
                    if finding.is_mostly_in(keywords[other]):
                        waiting |= keywords[other].words - tried
        findings[head] = sorted(variants)
    return findings
