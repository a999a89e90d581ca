"""Han characters are Chinese, except in a Japanese document.

The rule for a word sees only a piece of a document, and takes a run of Han for Japanese if kana touch it. So in a
Japanese document, a mark that counts as kana is first put after every other run.
"""

import re

from textgain.tokenize.words import HAN, JAPANESE_MARK, KANA, compiled

SYLLABLE = "[\u3041-\u3096\u30a1-\u30fa\uff66-\uff9d]"
LEAST_SHARE = 0.2  # of kana among Han and kana. Chinese borrows the odd の, and Japanese headlines have few kana


def marked(text: str) -> str:
    if text.isascii() or not (syllables := len(re.findall(SYLLABLE, text))):
        return text
    han = sum(map(len, compiled(f"[{HAN}]+").findall(text)))
    if syllables < LEAST_SHARE * (syllables + han):
        return text
    return compiled(f"[{HAN}]++(?![{KANA}])").sub(rf"\g<0>{JAPANESE_MARK}", text)
