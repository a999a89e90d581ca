"""Chinese and Japanese characters, found by their three bytes of UTF-8. That leaves the GIL free, unlike decoding."""

import re
from functools import cache

import numpy as np

from textgain._utils import arrays
from textgain._utils.arrays import Bytes, Ints, Mask, Strings
from textgain.counts.splitting import SPACE
from textgain.tokenize.words import KANA_SYLLABLE

# The first bytes of: dashes and quotes; Chinese marks and kana; Han, from U+4000 to U+9FFF; and the full-width forms.
QUOTES_LEAD, KANA_LEAD, HAN_LEADS, FULL_WIDTH_LEAD = 0xE2, 0xE3, range(0xE4, 0xEA), 0xEF
MARKS = "[，。、！？：；（）《》【】“”—…\u3000]"  # which are never inside a word
FULL_WIDTH_ASCII = "[！-～]"


def rows_with_kana(texts: Strings) -> Ints:
    data, offsets = arrays.string_parts(texts)
    data, offsets = data[offsets[0] :], offsets - offsets[0]
    if data.max(initial=0) < KANA_LEAD:
        return offsets[:0]
    starts = np.flatnonzero((data == KANA_LEAD) | (data == FULL_WIDTH_LEAD))
    return np.unique(np.searchsorted(offsets, starts[_are(KANA_SYLLABLE, data, starts)], "right") - 1)


def with_han_apart(data: Bytes, offsets: Ints) -> tuple[Bytes, Ints]:
    """Put spaces for Chinese marks, and between Han and ASCII, so that most pieces are plain Han or have none."""
    if data.max(initial=0) < HAN_LEADS.start:
        return data, offsets
    is_han = (data >= HAN_LEADS.start) & (data < HAN_LEADS.stop)
    if np.count_nonzero(is_han) < len(data) / 100:  # too little to repay the passes
        return data, offsets
    data = data.copy()
    starts = np.flatnonzero((data == QUOTES_LEAD) | (data == KANA_LEAD) | (data == FULL_WIDTH_LEAD))
    marks, full_width = starts[_are(MARKS, data, starts)], starts[_are(FULL_WIDTH_ASCII, data, starts)]
    data[marks] = data[marks + 1] = data[marks + 2] = SPACE

    is_narrow = (data < 128) & (data != SPACE)
    is_narrow[full_width] = is_narrow[full_width + 2] = data[full_width] != SPACE
    is_border = np.zeros(len(data), bool)
    is_border[1:] = is_narrow[:-1] & is_han[1:]
    is_border[3:] |= is_han[:-3] & is_narrow[3:]
    borders = np.flatnonzero(is_border)
    return np.insert(data, borders, SPACE), offsets + np.searchsorted(borders, offsets)


def _are(pattern: str, data: Bytes, starts: Ints) -> Mask:
    """Tell which of the characters that start at these positions match."""
    first, second, third = (data.take(starts + at).astype(np.int32) for at in range(3))
    return _matching(pattern).take((first & 0x0F) << 12 | (second & 0x3F) << 6 | third & 0x3F)


@cache
def _matching(pattern: str) -> Mask:
    characters = np.arange(2**16, dtype="<u4").tobytes().decode("utf-32-le", "replace")
    return np.bincount(list(map(ord, re.findall(pattern, characters))), minlength=2**16) > 0
