"""The tokenizer's settings, and the order of its steps."""

import string
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property, partial
from typing import Any, Protocol, overload

import regex

from textgain._utils import limits
from textgain._utils.errors import InputError, check_choice
from textgain._utils.settings import (
    WORD_LIST,
    Flag,
    Function,
    Text,
    Whole,
    check_settings,
    documented,
    setting,
)
from textgain._utils.wording import listed, no_effect, option
from textgain.corpus.batch import as_text
from textgain.corpus.options import as_list
from textgain.tokenize import cleaning, phrases, segmenters, words
from textgain.tokenize.normalize import normalize, stemmer, without_elision
from textgain.tokenize.phrases import PhraseWord, Role
from textgain.tokenize.stop_words import BUILT_IN, CLITICS, GAP, StopList
from textgain.tokenize.subwords import character_runs, subwords
from textgain.tokenize.word_lists import WordList, read_stop_words, read_user_words


@documented()
@dataclass(frozen=True, kw_only=True, repr=False)
class Tokenizer:
    """Turns a document into terms. By default nothing is dropped.

    Parameters
    ----------
    {parameters}

    Examples
    --------
    >>> Tokenizer(ngrams=2)("Don't panic")
    ["don't", 'panic', "don't panic"]
    """

    ngrams: int = setting(1, Whole(1, limits.MAX_NGRAM), "Terms of one to N words.")
    phrases: bool = setting(False, Flag(), "Also take real phrases of up to four words, such as waste of time.")
    subwords: bool = setting(False, Flag(), "Also take runs of characters inside the words, such as un… and …ness.")
    stop_words: WordList = setting(
        (), replace(WORD_LIST, metavar="NAME|FILE"), f"Words to drop: a list, or any of {', '.join(BUILT_IN)}."
    )
    stem: str | None = setting(None, Text("LANGUAGE"), "A language of NLTK's Snowball stemmer, porter or lancaster.")
    strip: str | Sequence[str] = setting(
        (), Text("LIST", repeats=True), f"What to remove first: any of {', '.join(cleaning.STRIPPERS)}."
    )
    drop_lines: str | Sequence[str] = setting(
        (), Text("REGEX", repeats=True), "Remove the lines that hold a match first."
    )
    keep_case: bool = setting(False, Flag(), "Do not fold letter case.")
    drop_numbers: bool = setting(False, Flag(), "Drop words made of digits alone.")
    min_length: int = setting(1, Whole(), "Drop words of fewer characters.")
    user_words: WordList = setting((), WORD_LIST, "A list of words for the dictionary, such as A股.")
    simplify: bool = setting(False, Flag(), "Merge Traditional Chinese into Simplified.")
    char_ngrams: int = setting(0, Whole(0, limits.MAX_NGRAM), "Also take runs of one to N Chinese characters.")
    chars_only: bool = setting(False, Flag(), "Take those runs instead of Chinese words.")
    token_pattern: str | None = setting(
        None, Text("REGEX"), r"What one word is, in the case-folded text; \S+ suits text that is segmented already."
    )
    splitter: Callable[[str], Iterable[str]] | None = setting(
        None, Function(), "A function from normalised text to words, in place of the built-in rule."
    )

    def __post_init__(self) -> None:
        check_settings(self)
        strip = ",".join(as_list(self.strip)).replace(",", " ").split()
        for name in strip:
            check_choice("strip", name, cleaning.STRIPPERS)
        # Lists are spelled out and ordered, so that equal settings compare equal and need no file later.
        store = partial(object.__setattr__, self)
        store("stop_words", read_stop_words(self.stop_words))
        store("user_words", read_user_words(self.user_words))
        store("strip", tuple(name for name in cleaning.STRIPPERS if name in strip))
        store("drop_lines", tuple(as_list(self.drop_lines)))
        if self.chars_only and not self.char_ngrams:
            raise InputError(f"{option('chars_only')} needs {option('char_ngrams')} N")
        if self.phrases and (self.ngrams > 1 or self.char_ngrams):
            other = option("char_ngrams" if self.char_ngrams else "ngrams")
            raise InputError(f"{other} takes every run, and {option('phrases')} only the real phrases; give one")
        if sum(map(bool, (self.token_pattern, self.splitter, self.user_words))) > 1:
            raise InputError("a token pattern, a splitter and user words each decide what a word is; give one")
        # Build these now, so that a bad setting fails before any text is read.
        _ = self.cleaners, self._pattern, self.stem and stemmer(self.stem)

    def __call__(self, document: str | Sequence[str]) -> list[str]:
        """Cut one document into terms.

        Parameters
        ----------
        document : str or list of str
            A text, or ready tokens.

        Returns
        -------
        terms : list of str
            The words, and then the n-grams, the subwords and what could be phrases.
        """
        document = self.clean(document)
        found = self.cut(document)
        if self.stop_list.runs:
            found = self.stop_list.without_runs(found, self.folded)
        if self.refines:
            found = list(map(self.refine, found))
        terms = [word for word in found if word and not (self.char_ngrams and self.among_characters(word))]
        for size in range(2, self.ngrams + 1):
            grams = zip(*(found[start:] for start in range(size)), strict=False)
            terms += [" ".join(gram) for gram in grams if GAP not in gram]
        for size in range(1, self.char_ngrams + 1):
            stretches = self.space_han(as_text(document)).split()
            terms += (
                run for stretch in stretches for run in character_runs(stretch, size) if not self.drop_reason(run)
            )
        if self.subwords:
            terms += (subword for word in filter(None, found) for subword in subwords(word))
        for clause in phrases.clauses(document, self.has_own_rule) if self.phrases else ():
            terms += phrases.candidates(list(map(self.phrase_word, self.cut(clause))))
        return terms

    @property
    def longest_term(self) -> int:
        """The most words that a term can have."""
        return phrases.LONGEST_PHRASE if self.phrases else self.ngrams

    @property
    def has_own_rule(self) -> bool:
        """Whether the user says what a word is."""
        return bool(self.token_pattern or self.splitter)

    @property
    def has_usual_words(self) -> bool:
        return not (self.has_own_rule or self.user_words or self.simplify)

    @cached_property
    def cuts_in_pieces(self) -> bool:
        """Whether a text's words are those of its stretches between blanks, so that each distinct one is cut once."""
        return not self.splitter and (not self.token_pattern or words.stays_between_blanks(self.token_pattern))

    def phrase_word(self, word: str) -> PhraseWord:
        """A word's spelling and role in a phrase. A function word stays as it is, with stop words or without."""
        folded, term = self.folded(word), self.refine(word) if self.refines else word
        if term == GAP or folded in BUILT_IN["chinese"]:
            return PhraseWord(word, Role.INSIDE)
        if folded in BUILT_IN["english"] or folded in CLITICS:
            return PhraseWord(word, Role.AMONG_CHINESE)
        return PhraseWord(term, Role.FIRST if self.stop_list.may_only_lead(folded) else Role.ANYWHERE)

    @overload
    def clean(self, document: str) -> str: ...
    @overload
    def clean(self, document: Sequence[str]) -> Sequence[str]: ...
    def clean(self, document: Sequence[str]) -> Sequence[str]:
        """A text without what `strip` and `drop_lines` remove. Ready tokens stay as they are."""
        if not isinstance(document, str):
            return document
        for cleaner in self.cleaners:
            document = cleaner.of_text(document)
        return document

    def normalize(self, text: str) -> str:
        text = normalize(text, self.keep_case)
        return segmenters.simplify(text) if self.simplify else text

    def cut(self, document: str | Sequence[str]) -> list[str]:
        """The words of a cleaned document, before any is dropped or stemmed."""
        if not isinstance(document, str):
            found: Iterable[str] = map(self.normalize, document)
        elif self.splitter:
            found = _checked_words(self.splitter(self.normalize(document)))
        elif self._pattern:
            found = _matches(self._pattern, self.normalize(document))
        else:
            return self.space_words(words.with_japanese_marked(document)).split()
        return list(filter(None, map(str.strip, found)))

    def space_words(self, text: str) -> str:
        """The words with spaces between them, and every line break kept. Only for a rule that `cuts_in_pieces`."""
        if self._pattern:
            found = _matches(self._pattern, self.normalize(text))
            return " ".join([word if word == "\n" else word.strip() for word in found])
        return (self._dictionary or words).space_words(self.normalize(text))

    def space_han(self, text: str) -> str:
        return words.space_han(self.normalize(text))

    def folded(self, word: str) -> str:
        """A word as the stop list holds it, whatever `keep_case` says."""
        return normalize(word) if self.keep_case else word

    def drop_reason(self, word: str) -> str | None:
        if self.stop_list.holds(self.folded(word)):
            return "a stop word"
        if len(word) < self.min_length:
            return f"shorter than {option('min_length')}"
        if self.drop_numbers and word.isdecimal():
            return "a number"
        return None

    def refine(self, word: str) -> str:
        """The word's term, or a gap."""
        if self.drop_reason(word) or (self.chars_only and words.is_han(word)):
            return GAP
        if "'" in word:
            word = without_elision(self.stop_list.without_elisions(word, self.folded), self.stem)
            if self.drop_reason(word):
                return GAP
        return stemmer(self.stem)(word) if self.stem else word

    def among_characters(self, word: str) -> bool:
        """Whether the character n-grams hold this word already, so that it must not count twice."""
        return len(word) <= self.char_ngrams and words.is_han(word)

    @cached_property
    def refines(self) -> bool:
        """Whether `refine` can change a word. The engine skips it otherwise, so a new rule there belongs here too."""
        return bool(self.stop_words or self.stem or self.drop_numbers or self.min_length > 1 or self.chars_only)

    @cached_property
    def ascii_in_words(self) -> str:
        """The ASCII characters, beside letters and digits, at which text must not be cut in advance."""
        if self.token_pattern:
            return "".join(character for character in map(chr, range(128)) if character not in string.whitespace)
        return words.ASCII_IN_WORDS + "".join(self._dictionary.words if self._dictionary else ())

    def settings(self) -> dict[str, Any]:
        """The settings as JSON values, for a saved file."""
        if self.splitter:
            raise InputError(
                "cannot save: the tokenizer rests on a Python function, and a saved file holds no code;"
                " use token_pattern, or pickle the selector"
            )
        left_out = [name for name in ("splitter", "phrases", "subwords") if not getattr(self, name)]  # as in version 1
        return {name: value for name, value in self.__getstate__().items() if name not in left_out}

    def notes(self, has_chinese: bool, from_tokens: bool) -> list[str]:
        """What the user gave that works otherwise than it may seem, or not at all, on such a corpus."""
        notes = []
        if runs := [entry for entry in read_stop_words(self.stop_words) if " " in entry]:
            notes.append(f"stop entries of several words, dropped only as a whole: {listed(runs, 3)}")
        if self.stop_list.idle:
            notes.append(
                f"stop entries that can never match, as # is no part of a word: {listed(self.stop_list.idle, 3)}"
            )
        idle = [] if has_chinese else [name for name in ("char_ngrams", "simplify") if getattr(self, name)]
        notes += no_effect(idle, "the text has no Chinese")
        for_text = ("strip", "drop_lines", "user_words", "token_pattern", "splitter")
        idle = [name for name in for_text if from_tokens and getattr(self, name)]
        return notes + no_effect(idle, "ready tokens are not cleaned or cut again")

    def __getstate__(self) -> dict[str, object]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def __repr__(self) -> str:
        changed = [field.name for field in fields(self) if getattr(self, field.name) != field.default]
        return f"Tokenizer({', '.join(f'{name}={getattr(self, name)!r}' for name in changed)})"

    @cached_property
    def stop_list(self) -> StopList:
        return StopList.of(read_stop_words(self.stop_words), lambda word: normalize(self.normalize(word)), self.cut)

    @cached_property
    def _dictionary(self) -> words.UserDictionary | None:
        entries = {part for word in read_user_words(self.user_words) for part in self.normalize(word).split()}
        return words.UserDictionary(entries) if entries else None

    @cached_property
    def _pattern(self) -> regex.Pattern[str] | None:
        # The text is folded before it is cut, so [A-Z] must still match it.
        flags = 0 if self.keep_case else regex.IGNORECASE
        if not self.token_pattern:
            return None
        pattern = cleaning.user_pattern(self.token_pattern, "token_pattern", flags)
        return regex.compile(f"\n|{self.token_pattern}", flags) if self.cuts_in_pieces else pattern

    @cached_property
    def cleaners(self) -> list[cleaning.Cleaner]:
        patterns = [cleaning.user_pattern(pattern, "drop_lines") for pattern in self.drop_lines]
        droppers = [cleaning.Cleaner(partial(cleaning.drop_lines, pattern=pattern)) for pattern in patterns]
        return [*(cleaning.STRIPPERS[name] for name in self.strip), *droppers]


def _matches(pattern: regex.Pattern[str], text: str) -> list[str]:
    if pattern.groups:  # of which `findall` would give only the groups
        return [match[0] for match in pattern.finditer(text, concurrent=False)]
    return pattern.findall(text, concurrent=False)


def _checked_words(found: object) -> list[str]:
    if isinstance(found, str) or not isinstance(found, Iterable):
        kind = "a string" if isinstance(found, str) else listed([repr(found)])
        raise InputError(f"the tokenizer function returned {kind}; it must return a list of words")
    items = list(found)
    for given in set(map(type, items)):
        if not issubclass(given, str):
            raise InputError(f"the tokenizer function returned a {given.__name__} for a word; each must be a string")
    return items


class NltkTokenizer(Protocol):
    def tokenize(self, text: str, /) -> Iterable[str]: ...


TokenizerLike = Tokenizer | Callable[[str], Iterable[str]] | NltkTokenizer | None


def as_tokenizer(given: TokenizerLike) -> Tokenizer:
    """Accept a Tokenizer, a function, or an object with a `tokenize` method as NLTK's have."""
    if isinstance(given, Tokenizer):
        return given
    if given is None:
        return Tokenizer()
    splitter = getattr(given, "tokenize", given)
    if not callable(splitter) or (isinstance(given, type) and hasattr(given, "tokenize")):
        raise InputError(f"tokenizer must be a Tokenizer or a function from text to words; got {given!r}")
    return Tokenizer(splitter=splitter)
