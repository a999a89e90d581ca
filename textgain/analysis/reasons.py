"""What the tokenizer makes of a query, and why that term is in the vocabulary or out of it."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from textgain._utils import arrays
from textgain._utils.arrays import Ints, Mask
from textgain._utils.wording import counted, listed, option
from textgain.analysis.study import Study
from textgain.counts.phrases import FEWEST_DOCUMENTS
from textgain.scoring.measures import rounded
from textgain.scoring.scores import ranked
from textgain.tokenize import Tokenizer
from textgain.tokenize.phrases import LONGEST_PHRASE, PhraseWord, Role, joined
from textgain.tokenize.subwords import as_subword
from textgain.tokenize.words import has_han
from textgain.trimming.trimmer import words_in


class Reading(NamedTuple):
    """A term that the tokenizer makes of what the user typed."""

    query: str
    term: str
    remark: str = ""
    is_dropped: bool = False  # before any selection, so that the remark is the whole reason

    def reason(self, of_term: str) -> str:
        if self.is_dropped:
            return f"out: {self.remark}"
        return f"{self.remark}; {of_term}" if self.remark else of_term


def readings_of(study: Study, query: str) -> list[Reading]:
    tokenizer = replace(study.tokenizer, strip=(), drop_lines=(), char_ngrams=0, chars_only=False, subwords=False)
    normalized = " ".join(tokenizer.normalize(query).split())
    words = tokenizer.cut(query)

    def dropped(remark: str) -> list[Reading]:
        return [Reading(query, normalized or "?", remark, is_dropped=True)]

    if study.tokenizer.subwords and (subword := as_subword(normalized)):
        return [Reading(query, subword)]
    if normalized and study.knows(normalized):
        # A word can also be another word's stem: government becomes govern, and governmental becomes government.
        stem = " ".join(map(tokenizer.refine, words)) if tokenizer.stem else normalized
        return [_reading(query, term) for term in dict.fromkeys([stem, normalized]) if study.knows(term)]
    if not words:
        return dropped("changed by the tokenizer, which finds no letter, digit or emoji in it")
    if tokenizer.phrases and len(words) > 1:
        return [_phrase_reading(study, query, list(map(tokenizer.phrase_word, words)))]
    if tuple(map(tokenizer.folded, words)) in tokenizer.stop_list.runs:
        return dropped(f"{normalized} is on the stop list")
    for word in words:
        if cause := tokenizer.drop_reason(word):
            return dropped(f"{word} is {cause}")
    # What is one Chinese word by itself can be a run of several in a sentence.
    if tokenizer.phrases and has_han(normalized) and (documents := study.documents_with_run(normalized)):
        return dropped(f"no real phrase, as {_too_weak(documents)}")
    return _word_readings(query, words, tokenizer)


def _reading(query: str, term: str, becomes: str = "") -> Reading:
    return Reading(
        query, term, "" if term == query else f"changed by the tokenizer: {query!r} becomes {becomes or term}"
    )


def _word_readings(query: str, words: list[str], tokenizer: Tokenizer) -> list[Reading]:
    terms = list(map(tokenizer.refine, words))
    terms = [" ".join(terms)] if len(terms) <= tokenizer.ngrams else list(dict.fromkeys(terms))
    hint = f" ({option(ngrams=len(words))} would join them)" if len(terms) > 1 else ""
    return [_reading(query, term, listed(terms) + hint) for term in terms]


def _phrase_reading(study: Study, query: str, words: list[PhraseWord]) -> Reading:
    phrase = joined(" ".join(word.spelling for word in words))
    if study.knows(phrase):
        return _reading(query, phrase)
    flaw = _flaw(words)
    if not flaw or has_han(phrase):  # which a sentence may cut into other words
        documents = study.documents_with_run(phrase)
        flaw = _too_weak(documents) if documents else flaw or "no clause holds these words in a row"
    hint = f" ({option('user_words')} can make it one word)" if has_han(phrase) else ""
    return Reading(query, phrase, f"no real phrase, as {flaw}{hint}", is_dropped=True)


def _flaw(words: list[PhraseWord]) -> str | None:
    """What keeps a run from being a phrase in any corpus."""
    if len(words) > LONGEST_PHRASE:
        return f"it has {len(words)} words, and a phrase has at most {LONGEST_PHRASE}"
    if words[0].role < Role.FIRST:
        return f"none begins with {words[0].spelling}, a function word or a dropped one"
    if words[-1].role < Role.ANYWHERE:
        return f"none ends with {words[-1].spelling}, which leans on other words or is dropped"
    return None


def _too_weak(documents: int) -> str:
    found = f"it is in {counted(documents, 'document')}"
    if documents < FEWEST_DOCUMENTS:
        return f"{found}, and a phrase needs {FEWEST_DOCUMENTS}"
    return f"{found}, but its words are too loosely bound, or nearly always part of a longer phrase"


class Standing(NamedTuple):
    reason: str
    score: float | None = None
    rank: int | None = None
    is_kept: bool = False
    group: int | None = None


class Barrier(NamedTuple):
    """Something that keeps terms out. It has an entry for each of the terms in question."""

    cause: str
    stops: Mask
    is_about_documents: bool = False


class Causes:
    """Why each of some terms that are not kept is out. `rows` are their positions in the counts."""

    def __init__(self, study: Study, rows: Ints) -> None:
        self.study, self.rows = study, rows
        self.ranks = self._ranks()  # among the eligible terms; 0 for none
        self.barriers = list(self._barriers())
        self.first = np.argmax([barrier.stops for barrier in self.barriers], axis=0)

    def standing(self, at: int) -> Standing:
        study, row, rank = self.study, self.rows[at], int(self.ranks[at])
        barrier = self.barriers[self.first[at]]
        reason = f"out: {barrier.cause}"
        if barrier.is_about_documents:
            reason += f", in {counted(int(study.counts.frequencies[row]), 'document')}"
        if rank:
            reason += f", at rank {rank:,} where {len(study.vocabulary):,} are kept"
        return Standing(reason, None if study.scores is None else float(study.scores[row]), rank or None)

    def _ranks(self) -> Ints:
        study, scores = self.study, self.study.scores
        ranks = np.zeros(len(study.counts), int)
        wanted = self.rows[study.eligible[self.rows]]
        if scores is not None and len(wanted):
            rivals = np.flatnonzero(study.eligible & (rounded(scores) >= rounded(scores[wanted]).min()))
            ranks[rivals[ranked(scores[rivals], study.counts.terms, len(rivals), rivals)]] = np.arange(len(rivals)) + 1
        return ranks[self.rows]

    def _barriers(self) -> Iterator[Barrier]:
        """What keeps terms out, in the order in which it applies. The last barrier stops every term."""
        study, trimmer, kept = self.study, self.study.selection.trimmer, len(self.study.vocabulary)
        terms, frequencies = arrays.take(study.counts.terms, self.rows), study.counts.frequencies[self.rows]
        least, most = trimmer.frequency_range(study.counts.documents)
        everything = np.ones(len(self.rows), bool)
        if trimmer.exclude:
            excluded = arrays.strings(trimmer.excluded(study.tokenizer))
            yield Barrier(f"on the {option('exclude')} list", arrays.find(terms, excluded) >= 0)
        yield Barrier(f"too rare for {option('min_df')} {least:,}", frequencies < least, is_about_documents=True)
        yield Barrier(f"too common for {option('max_df')} {most:,}", frequencies > most, is_about_documents=True)
        if trimmer.min_words > 1 and len(terms):
            too_short = words_in(terms, study.tokenizer) < trimmer.min_words
            yield Barrier(f"too few words for {option(min_words=trimmer.min_words)}", too_short)
        if trimmer.fdr is not None:
            cause = f"chance could explain its lean to any class, at {option(fdr=trimmer.fdr)}"
            yield Barrier(cause, ~study.eligible[self.rows])
        if study.scores is None:
            yield Barrier(f"below the cut, as {study.selection.method} chose {kept:,} others first", everything)
            return
        yield Barrier(f"below the cut of {option('min_score')}", ~trimmer.passing(study.scores[self.rows]))
        if trimmer.include:
            yield Barrier(f"its place went to a term on the {option('include')} list", self.ranks <= kept)
        yield Barrier("below the cut", everything)


def standings_of(study: Study, terms: list[str]) -> list[Standing]:
    standings = {term: _kept(study, study.ranks[term]) for term in terms if term in study.ranks}
    others = {
        term: row for term, row in zip(terms, study.rows(terms), strict=True) if row >= 0 and term not in standings
    }
    if others:
        causes = Causes(study, np.array(list(others.values())))
        standings |= {term: causes.standing(at) for at, term in enumerate(others)}
    return [standings.get(term, Standing("out: never seen in the corpus")) for term in terms]


def _kept(study: Study, rank: int) -> Standing:
    vocabulary = study.vocabulary
    score = float(vocabulary.scores[rank - 1])
    reason = f"kept, at rank {rank:,} of {len(vocabulary):,}"
    if vocabulary.groups is None:
        return Standing(reason, score, rank, is_kept=True)
    group = study.groups[vocabulary.groups[rank - 1]]
    reason += f", in group {group['group']} ({group['class']}: {', '.join(group['leading_terms'][:3])})"
    return Standing(reason, score, rank, is_kept=True, group=group["group"])
