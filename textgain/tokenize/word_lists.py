"""Lists of words that the user gives as a file or as a collection."""

import csv
import json
import os
import re
from collections.abc import Iterable
from pathlib import Path

from textgain._utils import arrays, limits
from textgain._utils.archives import DAMAGE, VOCABULARY_HEADER, has_header, open_archive, read_strings
from textgain._utils.errors import InputError
from textgain._utils.settings import SeveralLists
from textgain._utils.wording import listed, option
from textgain.tokenize.stop_words import BUILT_IN
from textgain.tokenize.words import has_han

WordList = str | os.PathLike[str] | Iterable[str] | None

# From a # or Snowball's | to the end of the line. A # inside a word, as in c#, or before a lone one, is none.
COMMENT = re.compile(r"(^|\s)[#|]+\s.*|^\s*#\S+\s+\S.*|^\s*##.*|\s\|$")
SEPARATOR = re.compile(r"(?<=[^\s,;，；、])\s*(?:[;，；、\t]|(?<!\d),|,(?!\d))")  # but not the comma of 1,000
TERM_KEYS = ("term", "terms", "word", "words")  # the names of a table's column of words; the first wins


def read_list(given: WordList, setting: str) -> tuple[str, ...]:
    """The distinct entries, sorted. A string is the path of a UTF-8 file: a list, or a table that textgain wrote."""
    if isinstance(given, SeveralLists):
        given = [entry for one in given for entry in read_list(one, setting)]
    if isinstance(given, str | os.PathLike) and has_header(given, VOCABULARY_HEADER):
        given = _vocabulary_terms(given)
    if isinstance(given, str | os.PathLike):
        text = _read(given, setting)
        given = _table_terms(text, os.fspath(given), setting) or _entries(text, os.fspath(given))
    entries = [] if given is None else list(given)
    if not all(isinstance(entry, str) for entry in entries):
        raise InputError(f"{option(setting)} takes a file or a list of strings")
    return tuple(sorted({entry.strip() for entry in entries} - {""}))


def read_stop_words(given: WordList) -> tuple[str, ...]:
    if isinstance(given, SeveralLists):
        given = [word for one in given for word in read_stop_words(one)]
    if isinstance(given, str) and set(names := given.lower().split(",")) <= BUILT_IN.keys():
        return read_list([word for name in names for word in BUILT_IN[name]], "stop_words")
    return read_list(given, "stop_words")


def read_user_words(given: WordList) -> tuple[str, ...]:
    if isinstance(given, SeveralLists):
        given = [word for one in given for word in read_user_words(one)]
    if isinstance(given, str | os.PathLike):
        given = _lines(_read(given, "user_words"))
    words = []
    for entry in read_list(given, "user_words"):
        # jieba's dictionaries add a frequency, a tag or both. Without Chinese, one alone may be part of a name.
        found = re.fullmatch(r"(?P<word>\S+)(?P<frequency>\s+\d+)?(?P<tag>\s+[a-z]{1,4})?", entry)
        if not found or (bool(found["frequency"]) != bool(found["tag"]) and not has_han(found["word"])):
            raise InputError(
                f"{option('user_words')}: {entry!r} holds a space, and a word cannot; give the word alone, or use"
                f" {option('ngrams')} to make terms of several words"
            )
        words.append(found["word"])
    return read_list(words, "user_words")


def _read(path: str | os.PathLike[str], setting: str) -> str:
    try:
        return Path(path).read_text("utf-8-sig")
    except OSError as error:
        raise InputError(f"{path}: cannot read ({error.strerror}); {option(setting)} takes a file of words") from None
    except UnicodeDecodeError as error:
        raise InputError(f"{path}: not valid UTF-8 at byte offset {error.start}; save it as UTF-8") from None


def _vocabulary_terms(path: str | os.PathLike[str]) -> list[str]:
    try:
        with open_archive(path) as archive:
            return arrays.to_list(read_strings(archive, "0/term"))
    except DAMAGE:
        raise InputError(f"{path}: this vocabulary is damaged; write it again with `textgain select`") from None


def _lines(text: str) -> list[str]:
    return [line for line in (COMMENT.sub("", line).strip() for line in text.splitlines()) if line]


def _entries(text: str, path: str) -> list[str]:
    """The entries of a plain list: one a line, or several with commas between them."""
    rows = [SEPARATOR.split(line) for line in _lines(text)]
    if _is_table(rows):
        raise InputError(f"{path} is a table, not a list; call its column of words term, or keep only that column")
    entries = [re.sub(r"""^(["'])(.+)\1$""", r"\2", entry.strip()) for row in rows for entry in row]
    if long_one := next((entry for entry in entries if len(entry.split()) > limits.MAX_NGRAM), None):
        raise InputError(
            f"{path}: {listed([long_one])!r} is too long for one entry; put each on its own line, or commas between"
        )
    return entries


def _is_table(rows: list[list[str]]) -> bool:
    """Whether the lines end in numbers, or make columns of which one repeats a value, as a list would not."""
    if len(rows) < 2 or any(len(row) < 2 for row in rows[1:]):
        return False
    if all(re.fullmatch(r"\s*-?[\d.]+", row[-1]) for row in rows[1:]):
        return True
    if len(set(map(len, rows))) > 1:
        return False
    columns = [list(filter(None, map(str.strip, cells))) for cells in zip(*rows, strict=True)]
    filled = list(filter(None, columns))  # a comma after each word makes no second column
    return len(filled) > 1 and any(len(set(cells)) < len(cells) for cells in filled)


def _table_terms(text: str, path: str, setting: str) -> list[str] | None:
    """The column of terms in JSON, CSV or TSV, such as a saved vocabulary. None for any other text."""
    if re.match(r'\s*(\{\s*"|\[\s*[{"])', text):
        try:
            return _json_terms(json.loads(text))
        except (ValueError, TypeError, RecursionError):
            raise InputError(f"{path}: this JSON holds no terms; {option(setting)} takes one a line") from None
    lines = text.splitlines()
    for delimiter in ",\t;":
        header = [name.strip('" ').lower() for name in lines[0].split(delimiter)] if lines else []
        key = next((key for key in TERM_KEYS if key in header), None)
        if key and len(header) > 1 and len(lines) > 1 and lines[1].count(delimiter) >= len(header) - 1:
            at = header.index(key)
            cells = [row[at] for row in csv.reader(lines[1:], delimiter=delimiter) if len(row) > at]
            terms = [term for cell in cells for term in cell.split(", ")] if key in ("terms", "words") else cells
            return [re.sub(r"^'(?=[=+@-])", "", term) for term in terms]  # which kept a spreadsheet from running it
    return None


def _json_terms(value: object) -> list[str]:
    if isinstance(value, str):
        return [value]
    if isinstance(value, list):
        return [term for item in value for term in _json_terms(item)]
    if isinstance(value, dict) and (key := next((key for key in TERM_KEYS if key in value), None)):
        return _json_terms(value[key])
    raise TypeError(value)
