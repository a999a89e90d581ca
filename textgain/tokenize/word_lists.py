"""Lists of words that the user gives as a file or as a collection, and the built-in stop list."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from textgain.errors import InputError

WordList = str | os.PathLike[str] | Iterable[str] | None

# Function words only. Negations carry meaning, so they are not here.
ENGLISH = """
a about above after again all also am an and any are as at be because been before being below between both
but by can could did do does doing down during each for from had has have having he he'd he'll he's her here
hers herself him himself his how i i'd i'll i'm i've if in into is it it's its itself me might must my myself
of off on once onto or other our ours ourselves out over own shall she she'd she'll she's should so some such
than that that's the their theirs them themselves then there there's these they they'd they'll they're
they've this those through to under until up upon us was we we'd we'll we're we've were what what's when where
whether which while who whom whose why will with would you you'd you'll you're you've your yours yourself
yourselves
"""


def read_list(given: WordList, option: str) -> tuple[str, ...]:
    """The distinct entries, sorted. A string is the path of a UTF-8 file with one entry a line."""
    if isinstance(given, str | os.PathLike):
        try:
            given = Path(given).read_text("utf-8-sig").splitlines()
        except OSError as error:
            raise InputError(f"{given}: cannot read ({error.strerror}); {option} takes a file of words") from None
        except UnicodeDecodeError as error:
            raise InputError(f"{given}: not valid UTF-8 at byte offset {error.start}; save it as UTF-8") from None
    entries = [] if given is None else list(given)
    if not all(isinstance(entry, str) for entry in entries):
        raise InputError(f"{option} takes a file or a list of strings")
    return tuple(sorted({entry.strip() for entry in entries} - {""}))


def read_stop_words(given: WordList) -> tuple[str, ...]:
    if isinstance(given, str) and given.lower() == "english":
        return read_list(ENGLISH.split(), "--stop-words")
    entries = read_list(given, "--stop-words")
    if isinstance(given, str | os.PathLike):  # people also save several words to a line
        return read_list((word for line in entries for word in re.split(r"(?<=\w)[,;]|\s", line)), "--stop-words")
    return entries


def read_user_words(given: WordList) -> tuple[str, ...]:
    words = []
    for entry in read_list(given, "--user-words"):
        # jieba's dictionaries add a frequency and a tag to the word.
        match = re.fullmatch(r"(\S+)(\s+\d+)?(\s+[a-z]{1,4})?", entry)
        if not match or (match[3] and not match[2] and entry.isascii()):
            raise InputError(f"--user-words: {entry!r} holds a space; give one word a line, or use --ngrams")
        words.append(match[1])
    return read_list(words, "--user-words")
