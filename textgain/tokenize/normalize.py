"""One spelling for text that reads the same."""

import re
import unicodedata

import pyarrow.compute as pc
import regex

from textgain._utils.arrays import strings

BEFORE = {"’": "'", "´": "'", "™": " ", "\u200b": " "}
# NFKC takes Thai and Lao "am" apart, and ICU's dictionaries know it only whole.
AFTER = {"\u0e4d\u0e32": "\u0e33", "\u0ecd\u0eb2": "\u0eb3"}
IGNORABLE = regex.compile(r"\p{Default_Ignorable_Code_Point}+")
SURROGATE = re.compile("[\ud800-\udfff]")  # JSON can carry a lone one, and no library takes it


def normalize(text: str, keep_case: bool = False) -> str:
    text = text.replace("\0", "")
    if text.isascii():
        return text if keep_case else text.lower()
    text = _nfkc(IGNORABLE.sub("", SURROGATE.sub("?", _replace(text, BEFORE)), concurrent=False))
    if not keep_case:
        # Folding gives İ a combining dot, and can undo a composition.
        text = _nfkc(text.casefold().replace("i\u0307", "i"))
    return _replace(text, AFTER)


def _replace(text: str, table: dict[str, str]) -> str:
    for old, new in table.items():
        text = text.replace(old, new)
    return text


def _nfkc(text: str) -> str:
    if unicodedata.is_normalized("NFKC", text):
        return text
    # Seven times faster than unicodedata on Chinese, and it releases the GIL. Before pyarrow 26 it did not compose.
    return str(pc.utf8_normalize(strings([text]), "NFKC")[0].as_py())
