"""Scores to the kept terms."""

import math
from dataclasses import InitVar, dataclass
from fractions import Fraction
from numbers import Real
from typing import Any

import numpy as np
import pyarrow.compute as pc

from textgain import arrays
from textgain.arrays import Floats, Ints, Mask, Strings
from textgain.counts import TermCounts
from textgain.errors import InputError, check_whole, listed
from textgain.measures import rounded
from textgain.tokenize import Tokenizer
from textgain.tokenize.word_lists import WordList, read_list
from textgain.tokenize.words import has_han, is_han


@dataclass(frozen=True, kw_only=True)
class Trimmer:
    """Which terms may be kept, and how many. A whole number is a count, and a float is a share."""

    k: int | float | str | None = "default"
    min_score: float | None = None
    min_df: int | float = 1
    max_df: int | float = 1.0
    include: WordList = ()
    exclude: WordList = ()
    usual_k: InitVar[int] = 1000

    def __post_init__(self, usual_k: int) -> None:
        if self.k == "default":  # whoever gives a minimum score and no k wants every term that reaches it
            object.__setattr__(self, "k", usual_k if self.min_score is None else "all")
        if self.k not in (None, "all", "auto"):
            _check_amount("k", self.k)
        _check_amount("min_df", self.min_df)
        _check_amount("max_df", self.max_df)
        if self.min_score is not None and not (isinstance(self.min_score, Real) and math.isfinite(self.min_score)):
            raise InputError(f"min_score must be a number; got {self.min_score!r}")
        for name in ("include", "exclude"):
            object.__setattr__(self, name, read_list(getattr(self, name), f"--{name}"))

    def included(self, tokenizer: Tokenizer, counts: TermCounts | None = None) -> list[str]:
        """An entry that is a term of the counts as it stands is not stemmed again: it may be a stem already."""
        entries = list(read_list(self.include, "--include"))
        if not entries:
            return []
        known = (
            np.zeros(len(entries), bool) if counts is None else arrays.find(arrays.strings(entries), counts.terms) >= 0
        )
        terms = {
            entry if as_is else spelling(entry, tokenizer) for entry, as_is in zip(entries, known, strict=True)
        } - {""}
        if both := terms & set(self.excluded(tokenizer)):
            raise InputError(f"{min(both)!r} is both included and excluded; take it off one list")
        if counts is None and not (tokenizer.token_pattern or tokenizer.splitter):
            for entry in entries:
                if not _can_be_term(entry, tokenizer):
                    raise InputError(
                        f"--include: {entry!r} is cut into {len(tokenizer.cut(entry))} words, so it never occurs;"
                        " add --ngrams or --user-words"
                    )
        return sorted(terms)

    def excluded(self, tokenizer: Tokenizer) -> list[str]:
        # A list that textgain wrote holds stems, and stemming a stem can change it.
        return sorted({*spellings(self.exclude, tokenizer), *read_list(self.exclude, "--exclude")})

    def notes(self, tokenizer: Tokenizer) -> list[str]:
        """About the listed entries that can be no term."""
        entries = read_list(self.exclude, "--exclude")
        idle = [] if tokenizer.splitter else [entry for entry in entries if not _can_be_term(entry, tokenizer)]
        way_out = "add --ngrams, or list their words apart"
        return [f"--exclude entries that can never be a term ({way_out}): {listed(idle, 3)}"] if idle else []

    def frequency_range(self, documents: int) -> tuple[int, int]:
        return math.ceil(_amount(self.min_df, documents)), math.floor(_amount(self.max_df, documents))

    def eligible(self, counts: TermCounts, tokenizer: Tokenizer) -> Mask:
        least, most = self.frequency_range(counts.documents)
        allowed = (counts.frequencies >= least) & (counts.frequencies <= min(most, counts.documents))
        if self.exclude:
            allowed &= arrays.find(counts.terms, arrays.strings(self.excluded(tokenizer))) < 0
        return allowed

    def size(self, terms: int) -> int:
        """How many to keep of this many terms."""
        return terms if self.k in (None, "all", "auto") else math.ceil(_amount(self.k, terms))

    def passing(self, scores: Floats) -> Mask:
        return np.ones(len(scores), bool) if self.min_score is None else rounded(scores) >= self.min_score


def contenders(scores: Floats, k: int) -> Ints:
    """The positions of the k best scores and of those that may tie with them, found without a sort."""
    if not 0 < k < len(scores):
        return np.arange(len(scores) if k else 0)
    cut = np.partition(scores, -k)[-k]
    return np.flatnonzero(scores >= cut - 1e-10 * abs(cut))


def ranked(scores: Floats, terms: Strings, k: int, rows: Ints | None = None) -> Ints:
    """The positions of the k best scores, best first. Ties go by the term's code points.

    `rows` gives each score's position in `terms`, if the two do not run side by side.
    """
    near = contenders(scores, k)
    # UTF-8 sorts as its code points do.
    near = near[arrays.to_numpy(pc.sort_indices(arrays.take(terms, near if rows is None else rows[near])))]
    return near[np.argsort(-rounded(scores[near]), kind="stable")[:k]]


def spellings(entries: WordList, tokenizer: Tokenizer) -> list[str]:
    """Listed terms as the tokenizer spells them: `Running` names the term `run` under stemming."""
    return sorted({spelling(entry, tokenizer) for entry in read_list(entries, "a term list")} - {""})


def spelling(entry: str, tokenizer: Tokenizer) -> str:
    parts = tokenizer.normalize(entry).split()
    # Chinese is left as it is typed, since a word by itself can be cut otherwise than in a sentence.
    if len(cut := tokenizer.cut(entry)) == 1 or not (has_han(entry) or tokenizer.splitter):
        parts = cut
    return " ".join(tokenizer.refine(part) or part for part in parts)


def _can_be_term(entry: str, tokenizer: Tokenizer) -> bool:
    # Chinese by itself can be cut otherwise than in a sentence, so there only the blanks count.
    words = entry.split() if is_han("".join(entry.split())) else tokenizer.cut(entry)
    return 0 < len(words) <= tokenizer.ngrams


def _check_amount(name: str, value: Any) -> None:
    if not isinstance(value, float | np.floating):
        check_whole(name, value)
    elif not 0 < value <= 1:
        raise InputError(f"{name} must be a whole number of at least 1, or a share above 0 and up to 1.0; got {value}")


def _amount(value: Any, total: int) -> Fraction:
    # Through its decimal form, 0.07 of 100 is 7 and not 7.000000000000001.
    return Fraction(str(value)) * total if isinstance(value, float | np.floating) else Fraction(int(value))
