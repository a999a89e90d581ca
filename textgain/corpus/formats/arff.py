"""Weka's ARFF, dense or sparse."""

import re
from collections.abc import Iterator

from textgain.corpus.options import ReadOptions
from textgain.corpus.sheet import Cells, Row, Sheet
from textgain.corpus.streams import lines_of
from textgain.errors import InputError, counted

QUOTED = r"""'[^'\\]*+(?:\\.[^'\\]*+)*+'|"[^"\\]*+(?:\\.[^"\\]*+)*+\""""
TOKEN = re.compile(rf"{QUOTED}|%.*|[{{}}]|[^\s,{{}}%]+")
ESCAPES = {"\\n": "\n", "\\r": "\r", "\\t": "\t", "\\'": "'", '\\"': '"', "\\%": "%", "\\u001E": "\x1e"}
TYPES = {"numeric": "numeric", "real": "numeric", "integer": "numeric", "string": "text", "date": "categorical"}


def read(name: str, chunks: Iterator[str], options: ReadOptions) -> Sheet:
    numbered = ((number, _tokens(line)) for number, line in enumerate(lines_of(chunks, name), 1))
    lines = ((number, tokens) for number, tokens in numbered if tokens)
    types: dict[str, str] = {}
    zeros: list[str | None] = []  # what a sparse row means by leaving an attribute out
    for number, tokens in lines:
        keyword, place = tokens[0].lower(), f"{name}, line {number}"
        if keyword == "@data" and types:
            return Sheet(name, "line", _rows(name, lines, zeros), list(types), types)
        if keyword == "@attribute" and len(tokens) > 2:
            attribute = _value(tokens[1], place) or "?"
            kind = "categorical" if tokens[2] == "{" and len(tokens) > 3 else TYPES.get(tokens[2].lower())
            if kind is None or attribute in types:
                raise InputError(f"{place}: each attribute needs its own name, and a numeric, nominal or string type")
            types[attribute] = kind
            zeros.append(_value(tokens[3], place) if tokens[2] == "{" else "0" if kind == "numeric" else None)
        elif keyword != "@relation":
            raise InputError(f"{place}: expected @relation, @attribute or @data; start a comment with %")
    raise InputError(f"{name}: there is no @data line, so the table is empty")


def _rows(name: str, lines: Iterator[tuple[int, list[str]]], zeros: list[str | None]) -> Iterator[Row]:
    for number, tokens in lines:
        place = f"{name}, line {number}"
        if tokens[0] == "{":
            yield number, _sparse(tokens, zeros, place)
        elif len(tokens) == len(zeros):
            yield number, [_value(token, place) for token in tokens]
        else:
            raise InputError(
                f"{place}: {counted(len(tokens), 'value')} for {len(zeros)} attributes; quote values that hold"
                " a blank or a comma, and write ? for a missing one"
            )


def _sparse(tokens: list[str], zeros: list[str | None], place: str) -> Cells:
    cells, columns = list(zeros), tokens[1:-1:2]
    known = all(column.isdecimal() and len(column) < 10 and int(column) < len(zeros) for column in columns)
    if tokens[-1] != "}" or len(tokens) % 2 or not known:
        raise InputError(f"{place}: a sparse row must read {{index value, …}}, with indexes below {len(zeros)}")
    for column, token in zip(columns, tokens[2:-1:2], strict=True):
        cells[int(column)] = _value(token, place)
    return cells


def _tokens(line: str) -> list[str]:
    tokens = TOKEN.findall(line)
    return tokens[:-1] if tokens and tokens[-1][0] == "%" else tokens


def _value(token: str, place: str) -> str | None:
    if token[0] not in "'\"":
        return None if token == "?" else token
    if len(token) < 2 or token[-1] != token[0]:
        raise InputError(f"{place}: a quote is not closed; write a line break inside a value as \\n")
    if "\\" not in token:
        return token[1:-1]
    return "\\".join(map(_unescaped, token[1:-1].split("\\\\")))


def _unescaped(text: str) -> str:
    for escape, character in ESCAPES.items():
        text = text.replace(escape, character)
    return text
