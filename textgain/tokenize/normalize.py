"""One spelling for text that reads the same, and one stem for the forms of a word. No stemmer needs downloaded data."""

import re
import unicodedata
from collections.abc import Callable
from functools import cache, lru_cache

import pyarrow.compute as pc
import regex

from textgain._utils.arrays import strings
from textgain._utils.errors import check_choice

BEFORE = {"’": "'", "´": "'", "™": " ", "\u200b": " "}
# NFKC takes Thai and Lao "am" apart, and ICU's dictionaries know it only whole.
AFTER = {"\u0e4d\u0e32": "\u0e33", "\u0ecd\u0eb2": "\u0eb3"}
IGNORABLE = regex.compile(r"\p{Default_Ignorable_Code_Point}+")
ACCENT = re.compile("[\u0300-\u036f]")
LONG_TEXT = 200  # characters, from which Arrow is worth its call
SURROGATE = re.compile("[\ud800-\udfff]")  # JSON can carry a lone one, and no library takes it


# Articles and pronouns that lose their vowel and lean on the next word, as in l'orage. Snowball leaves them on.
ELISIONS = {
    "french": re.compile(r"^(?:(?:[cdjlmnst]|(?:jus|lors|puis|quoi)?qu)')+", re.IGNORECASE),
    "italian": re.compile(r"^(?:[cdlmstv]|un|gl|(?:a|da|de|ne|su|co|que)ll|(?:a|da|de|ne|su)gl|quest)'", re.IGNORECASE),
}


def normalize(text: str, keep_case: bool = False) -> str:
    text = text.replace("\0", "")
    if text.isascii():
        return text if keep_case else text.lower()
    text = _nfkc(IGNORABLE.sub("", SURROGATE.sub("?", _replace(text, BEFORE)), concurrent=False))
    if not keep_case:
        text = text.casefold()
        if ACCENT.search(text):  # folding gives İ a combining dot, and can undo a composition
            text = _nfkc(text.replace("i\u0307", "i"))
    return _replace(text, AFTER)


def _replace(text: str, table: dict[str, str]) -> str:
    for old, new in table.items():
        text = text.replace(old, new)
    return text


def _nfkc(text: str) -> str:
    # Python may know fewer characters than Arrow. Those that it lacks are not printable, and on the others both agree.
    if len(text) < LONG_TEXT and text.isprintable():
        return unicodedata.normalize("NFKC", text)
    # Seven times faster than unicodedata on Chinese, and it releases the GIL. Before pyarrow 26 it did not compose.
    return str(pc.utf8_normalize(strings([text]), "NFKC")[0].as_py())


@cache
def respelled_letter() -> str:
    """A pattern for the letters that normalising changes beyond their case or width, such as ß, ς and ㅋ."""
    letters = [letter for letter in map(chr, [*range(0xDF, 0x3200), *range(0xFB00, 0xFB18)]) if letter.isalpha()]
    pairs = zip(letters, normalize("\n".join(letters)).split("\n"), strict=True)
    return f"[{''.join(letter for letter, folded in pairs if folded != letter.lower() and letter != 'İ')}]"


def without_elision(word: str, language: str | None) -> str:
    return (ELISIONS[language].sub("", word) or word) if language in ELISIONS else word


@cache
def stemmer(language: str) -> Callable[[str], str]:
    from nltk.stem import LancasterStemmer, SnowballStemmer

    check_choice("stem", language, sorted([*SnowballStemmer.languages, "lancaster"]))
    stem = (LancasterStemmer() if language == "lancaster" else SnowballStemmer(language)).stem
    stem("warming")  # Lancaster builds its rules on first use, which threads must not race to do

    @lru_cache(2**18)
    def cached(word: str) -> str:
        # Arabic's stemmer keeps state between calls, so each word gets a stemmer of its own.
        return (SnowballStemmer(language).stem if language == "arabic" else stem)(word) or word

    return cached
