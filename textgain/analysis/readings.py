"""What the tokenizer makes of a query."""

from dataclasses import replace
from typing import NamedTuple

from textgain._utils.wording import counted, listed, option
from textgain.analysis.study import Study
from textgain.counts.phrases import FEWEST_DOCUMENTS
from textgain.tokenize import Tokenizer
from textgain.tokenize.phrases import LONGEST_PHRASE, PhraseWord, Role, joined
from textgain.tokenize.words import has_han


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
    tokenizer = replace(study.tokenizer, strip=(), drop_lines=(), char_ngrams=0, chars_only=False)
    normalized = " ".join(tokenizer.normalize(query).split())
    words = tokenizer.cut(query)

    def dropped(remark: str) -> list[Reading]:
        return [Reading(query, normalized or "?", remark, is_dropped=True)]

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
