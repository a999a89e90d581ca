"""Formats of one row a line: plain, fastText's, under the user's pattern, and Weka's ARFF."""

import re
from collections.abc import Iterator

import numpy as np
import pyarrow.compute as pc

from textgain._utils import arrays
from textgain._utils.errors import InputError
from textgain._utils.wording import counted, listed, option
from textgain.corpus.options import compiled_pattern
from textgain.corpus.records import ContentKind, Field, Records, Rows, batches_of, has_usual_names
from textgain.corpus.streams import Stream

PREFIX = "__label__"
LABEL = re.compile(rf"(?<!\S){PREFIX}(\S*)")

# The first form jumps from quote to quote, which is fast. The second takes over where a \\ stands before one.
QUOTED = "|".join(rf"{q}(?:[^{q}]*+(?<=\\)(?<!\\\\){q})*+[^{q}]*+(?<!\\){q}|{q}(?:[^{q}\\]++|\\.)*+{q}" for q in "'\"")
TOKEN = re.compile(rf"{QUOTED}|%.*|[{{}}]|[^\s,{{}}%]+")
ESCAPES = {"\\n": "\n", "\\'": "'", "\\t": "\t", "\\r": "\r", '\\"': '"', "\\%": "%", "\\u001E": "\x1e"}
ARFF_TYPES: dict[str, ContentKind] = {
    "numeric": "numeric",
    "real": "numeric",
    "integer": "numeric",
    "string": "text",
    "date": "date",
}

ArffRow = list[str | None]


def read_plain(stream: Stream) -> Records:
    return Records.of(stream.name, "line", [Field("text")], line_batches(_below_header(stream)))


def read_fasttext(stream: Stream) -> Records:
    def rows() -> Iterator[tuple[int, tuple[str | list[str], str]]]:
        for number, line in numbered_lines(stream):
            words = line.split(None, 1)
            if len(words) == 2 and words[0].startswith(PREFIX) and PREFIX not in words[1]:
                yield number, (words[0].removeprefix(PREFIX), words[1])
            elif words:
                parts = LABEL.split(line)
                yield number, (parts[1::2] or "", "".join(parts[::2]).strip())

    return Records.of(stream.name, "line", [Field("label"), Field("text")], batches_of(rows()))


def read_by_pattern(stream: Stream) -> Records:
    pattern = compiled_pattern(stream.options.line_pattern or "")

    def rows() -> Iterator[tuple[int, list[str | None]]]:
        for number, line in numbered_lines(_below_header(stream)):
            found = pattern.fullmatch(line)
            if found and number == 1 and stream.options.header is None and has_usual_names(found.groups("")):
                continue  # a header
            if found:
                yield number, list(found.groupdict().values())
            elif line.strip():
                raise InputError(
                    f"{stream.name}, line {number}: {option('line_pattern')} does not match the whole of"
                    f" {listed([line])!r}; correct the pattern or the line"
                )

    return Records.of(stream.name, "line", list(map(Field, pattern.groupindex)), batches_of(rows()))


def read_arff(stream: Stream) -> Records:
    """Read dense or sparse ARFF. SciPy's reader takes no strings, so it is parsed here."""
    name, lines = stream.name, numbered_lines(stream)
    fields: dict[str, Field] = {}
    zeros: ArffRow = []  # what a sparse row means by leaving an attribute out
    for number, line in lines:
        tokens = _tokens(line)
        keyword = tokens[0].lower() if tokens else "@relation"
        if keyword == "@data" and fields:
            return Records.of(name, "line", list(fields.values()), batches_of(_arff_rows(name, lines, zeros)))
        try:
            if keyword == "@attribute" and len(tokens) > 2:
                attribute = _value(tokens[1]) or "?"
                kind: ContentKind | None = (
                    "categorical" if tokens[2] == "{" and len(tokens) > 3 else ARFF_TYPES.get(tokens[2].lower())
                )
                if kind is None or attribute in fields:
                    raise ValueError("each attribute needs its own name, and a numeric, nominal or string type")
                fields[attribute] = Field(attribute, kind)
                zeros.append(_value(tokens[3]) if tokens[2] == "{" else "0" if kind == "numeric" else None)
            elif keyword != "@relation":
                raise ValueError("expected @relation, @attribute or @data; start a comment with %")
        except ValueError as error:
            raise InputError(f"{name}, line {number}: {error}") from None
    raise InputError(f"{name}: there is no @data line, so the table is empty")


def line_batches(stream: Stream) -> Iterator[Rows]:
    """Read the lines, without their breaks, as one column."""
    for lines, first in stream.lines():
        yield Rows.of([pc.ascii_rtrim(lines, "\r\n")], first + np.arange(len(lines)))


def numbered_lines(stream: Stream) -> Iterator[tuple[int, str]]:
    for rows in line_batches(stream):
        yield from enumerate(arrays.to_list(rows.strings[0]), int(rows.lines[0]))


def _below_header(stream: Stream) -> Stream:
    if stream.options.header and stream.start.data:
        stream.skip_lines(1)
    return stream


def _arff_rows(name: str, lines: Iterator[tuple[int, str]], zeros: ArffRow) -> Iterator[tuple[int, ArffRow]]:
    for number, line in lines:
        tokens = _tokens(line)
        try:
            if len(tokens) > 3 and (tokens[-3], tokens[-1]) == ("{", "}"):
                raise ValueError(
                    f"the row has the weight {{{tokens[-2]}}}, and every row counts once here; remove the weights"
                )
            if len(tokens) == len(zeros) and tokens[0] != "{":
                yield number, list(map(_value, tokens))
            elif tokens:
                yield number, _sparse(tokens, zeros)
        except ValueError as error:
            raise InputError(f"{name}, line {number}: {error}") from None


def _sparse(tokens: list[str], zeros: ArffRow) -> ArffRow:
    if tokens[0] != "{":
        raise ValueError(
            f"{counted(len(tokens), 'value')} for {len(zeros)} attributes; quote values that hold a blank or a"
            " comma, write a line break in one as \\n, and write ? for a missing one"
        )
    cells, columns = list(zeros), tokens[1:-1:2]
    if tokens[-1] != "}" or len(tokens) % 2 or not all(at.isdecimal() and int(at) < len(zeros) for at in columns):
        raise ValueError(f"a sparse row must read {{index value, …}}, with indexes below {len(zeros)}")
    for column, token in zip(columns, tokens[2:-1:2], strict=True):
        cells[int(column)] = _value(token)
    return cells


def _tokens(line: str) -> list[str]:
    tokens = TOKEN.findall(line)
    return tokens[:-1] if tokens and tokens[-1][0] == "%" else tokens


def _value(token: str) -> str | None:
    if token[0] not in "'\"":
        return None if token == "?" else token
    if len(token) < 2 or token[-1] != token[0]:
        raise ValueError("a quote is not closed; write a line break inside a value as \\n")
    return "\\".join(map(_unescaped, token[1:-1].split("\\\\"))) if "\\" in token else token[1:-1]


def _unescaped(text: str) -> str:
    for escape, character in ESCAPES.items():
        if "\\" not in text:
            break
        text = text.replace(escape, character)
    return text
