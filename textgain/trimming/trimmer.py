"""Which terms may be kept, and how many."""

import math
from dataclasses import dataclass, replace
from fractions import Fraction
from numbers import Integral

import numpy as np
import pyarrow.compute as pc

from textgain._utils import arrays
from textgain._utils.arrays import Floats, Ints, Mask, Strings
from textgain._utils.errors import InputError
from textgain._utils.settings import (
    WORD_LIST,
    Amount,
    Number,
    ThreadParameters,
    Whole,
    changed_settings,
    check_settings,
    setting,
)
from textgain._utils.wording import counted, listed, option
from textgain.counts import TermCounts
from textgain.counts.pieces import cut_words
from textgain.scoring.measures import rounded
from textgain.tokenize import Tokenizer
from textgain.tokenize.phrases import joined
from textgain.tokenize.subwords import as_subword
from textgain.tokenize.word_lists import WordList, read_list
from textgain.tokenize.words import HAN, has_han, is_han

Size = int | float | str | None
DEFAULT = "default"
USUAL_SIZE = 1000


class SizeKind(Amount):
    def check(self, name: str, value: object) -> None:
        if value is not None and not (isinstance(value, str) and value == DEFAULT):  # None is "all"
            super().check(name, value)


@dataclass(eq=False, repr=False)
class TrimOptions:
    k: Size = setting(
        DEFAULT,
        SizeKind(("all", "auto")),
        f"How many terms to keep: a count, a share, all, or auto to cross-validate. {USUAL_SIZE:,} by default; or,"
        " with a minimum score, all that reach it.",
        positional=True,
    )
    min_df: int | float = setting(1, Amount(), "The fewest documents, as a count or a share, that a term must be in.")
    max_df: int | float = setting(1.0, Amount(), "The most documents that a term may be in.")
    min_score: float | None = setting(None, Number(), "Keep no term that scores less.")
    fdr: float | None = setting(
        None,
        Number("a rate above 0 and below 1, such as 0.05", lambda rate: 0 < rate < 1),
        "Keep only terms that point to some class at this false-discovery rate, such as 0.05.",
    )
    min_words: int = setting(1, Whole(), "Keep only terms of at least N words.")
    exclude: WordList = setting(None, WORD_LIST, "A list of terms never to keep.")
    include: WordList = setting(None, WORD_LIST, "A list of terms always to keep.")


class FilterParameters(ThreadParameters, total=False):
    """The options that keep terms out. Keywords and the advice follow every one that is listed here."""

    min_df: int | float
    max_df: int | float
    min_score: float | None
    fdr: float | None
    min_words: int
    exclude: WordList


@dataclass
class Trimmer(TrimOptions):
    """The options, checked, with the lists read and the default size worked out."""

    usual_size = USUAL_SIZE

    def __post_init__(self) -> None:
        check_settings(self)
        if self.k == DEFAULT:
            self.k = self.usual_size if self.min_score is None else "all"
        self.include, self.exclude = read_list(self.include, "include"), read_list(self.exclude, "exclude")

    def check_against(self, tokenizer: Tokenizer) -> None:
        if self.min_words > tokenizer.longest_term:
            longer = (
                ""
                if tokenizer.longest_term > 1
                else f", or cut the text with {option('phrases')} or {option('ngrams')}"
            )
            raise InputError(
                f"no term has more than {counted(tokenizer.longest_term, 'word')}; lower {option('min_words')}{longer}"
            )
        self.included(tokenizer)
        for entry in () if tokenizer.has_own_rule else read_list(self.include, "include"):
            if tokenizer.phrases and not _can_be_term(entry, tokenizer):
                raise InputError(
                    f"{option('include')}: {entry!r} can be no phrase, as a phrase has up to four words and no function"
                    f" word at its ends; shorten it, or use {option('ngrams')}"
                )
            if not _can_be_term(entry, tokenizer):
                raise InputError(
                    f"{option('include')}: {entry!r} is cut into {len(tokenizer.cut(entry))} words, so it never"
                    f" occurs; add {option('ngrams')} or {option('user_words')}"
                )

    def included(self, tokenizer: Tokenizer, counts: TermCounts | None = None) -> list[str]:
        """The included terms. An entry that is a term of the counts as it stands may be a stem, so it stays."""
        entries = read_list(self.include, "include")
        is_term = np.zeros(len(entries), bool)
        if entries and counts is not None:
            is_term = arrays.find(arrays.strings(entries), counts.terms) >= 0
        terms = {entry if as_is else _spelled(entry, tokenizer) for entry, as_is in zip(entries, is_term, strict=True)}
        terms.discard("")
        if terms and (both := terms & set(self.excluded(tokenizer))):
            raise InputError(f"{min(both)!r} is both included and excluded; take it off one list")
        return sorted(terms)

    def excluded(self, tokenizer: Tokenizer) -> list[str]:
        """The excluded terms, also as they are typed: a list may hold stems, and stemming a stem can change it."""
        entries = read_list(self.exclude, "exclude")
        return sorted({*entries, *(_spelled(entry, tokenizer) for entry in entries)} - {""})

    def notes(self, tokenizer: Tokenizer) -> list[str]:
        """Notes about the listed entries that can be no term."""
        entries = () if tokenizer.splitter else read_list(self.exclude, "exclude")
        idle = [entry for entry in entries if not _can_be_term(entry, tokenizer)]
        way_out = f"add {option('ngrams')}, or list their words apart"
        notes = [f"{option('exclude')} entries that can never be a term ({way_out}): {listed(idle, 3)}"] if idle else []
        if tokenizer.subwords and not all(map(as_subword, entries)):
            notes.append(f"an excluded word keeps its subwords; to drop those too, list it in {option('stop_words')}")
        return notes

    def filters(self) -> list[str]:
        """The names of the filters that the user set."""
        changed = [name for name in changed_settings(self) if getattr(self, name) != ()]
        return [name for name in changed if name in FilterParameters.__annotations__]

    def frequency_range(self, documents: int) -> tuple[int, int]:
        return math.ceil(_of_total(self.min_df, documents)), math.floor(_of_total(self.max_df, documents))

    def eligible(self, counts: TermCounts, tokenizer: Tokenizer) -> Mask:
        least, most = self.frequency_range(counts.documents)
        allowed = (counts.frequencies >= least) & (counts.frequencies <= min(most, counts.documents))
        if self.exclude:
            allowed &= arrays.find(counts.terms, arrays.strings(self.excluded(tokenizer))) < 0
        if self.min_words > 1:
            allowed &= words_in(counts.terms, tokenizer) >= self.min_words
        return allowed

    def size(self, terms: int) -> int:
        """How many to keep of this many eligible terms."""
        return terms if self.k is None or isinstance(self.k, str) else math.ceil(_of_total(self.k, terms))

    def passing(self, scores: Floats) -> Mask:
        return np.ones(len(scores), bool) if self.min_score is None else rounded(scores) >= self.min_score


def words_in(terms: Strings, tokenizer: Tokenizer) -> Ints:
    """How many words each term has. A Chinese phrase has no spaces to count, so it is cut again."""
    sizes = arrays.to_numpy(pc.count_substring(terms, " ")) + 1
    if tokenizer.phrases and len(chinese := np.flatnonzero(arrays.matches(terms, f"[{HAN}]"))):
        built_in = replace(tokenizer, token_pattern=None, splitter=None)
        sizes[chinese] = np.diff(cut_words(arrays.take(terms, chinese), built_in).offsets)
    return sizes


def _spelled(entry: str, tokenizer: Tokenizer) -> str:
    """A listed term as the tokenizer spells it: `Running` names the term `run` under stemming."""
    if tokenizer.subwords and (subword := as_subword(entry)):
        return subword
    words = tokenizer.cut(entry)
    # Chinese is left as it is typed, since a word by itself can be cut otherwise than in a sentence.
    if len(words) != 1 and (has_han(entry) or tokenizer.splitter):
        words = tokenizer.normalize(entry).split()
    if tokenizer.phrases and len(words) > 1:
        return joined(" ".join(tokenizer.phrase_word(word).spelling for word in words))
    return " ".join(tokenizer.refine(word) or word for word in words)


def _can_be_term(entry: str, tokenizer: Tokenizer) -> bool:
    if tokenizer.subwords and as_subword(entry):
        return True
    words = entry.split() if is_han("".join(entry.split())) else tokenizer.cut(entry)
    if tokenizer.phrases and len(words) > 1 and not has_han(entry):
        return _spelled(entry, tokenizer) in tokenizer(words)
    return 0 < len(words) <= tokenizer.longest_term


def _of_total(amount: int | float, total: int) -> Fraction:
    # Through its decimal form, 0.07 of 100 is 7 and not 7.000000000000001.
    return Fraction(int(amount)) if isinstance(amount, Integral) else Fraction(str(amount)) * total
