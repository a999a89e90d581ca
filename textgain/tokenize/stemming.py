"""NLTK's stemmers. None of them needs downloaded data."""

import re
from collections.abc import Callable
from functools import cache, lru_cache

from textgain._utils.errors import check_choice

# Articles and pronouns that lose their vowel and lean on the next word, as in l'orage. Snowball leaves them on.
ELISIONS = {
    "french": re.compile(r"^(?:(?:[cdjlmnst]|(?:jus|lors|puis|quoi)?qu)')+", re.IGNORECASE),
    "italian": re.compile(r"^(?:[cdlmstv]|un|gl|(?:a|da|de|ne|su|co|que)ll|(?:a|da|de|ne|su)gl|quest)'", re.IGNORECASE),
}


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
