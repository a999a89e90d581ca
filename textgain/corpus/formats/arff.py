"""Weka's ARFF, dense or sparse. SciPy's reader takes no strings, so it is parsed here."""

import re
from collections.abc import Iterator

from textgain._utils.errors import InputError
from textgain._utils.wording import counted
from textgain.corpus.formats.lines import numbered_lines
from textgain.corpus.sheet import Sheet, blocks_of
from textgain.corpus.streams import Stream

# The first form jumps from quote to quote, which is fast. The second takes over where a \\ stands before one.
QUOTED = "|".join(rf"{q}(?:[^{q}]*+(?<=\\)(?<!\\\\){q})*+[^{q}]*+(?<!\\){q}|{q}(?:[^{q}\\]++|\\.)*+{q}" for q in "'\"")
TOKEN = re.compile(rf"{QUOTED}|%.*|[{{}}]|[^\s,{{}}%]+")
ESCAPES = {"\\n": "\n", "\\'": "'", "\\t": "\t", "\\r": "\r", '\\"': '"', "\\%": "%", "\\u001E": "\x1e"}
TYPES = {"numeric": "numeric", "real": "numeric", "integer": "numeric", "string": "text", "date": "categorical"}

Row = list[str | None]


def read(stream: Stream) -> Sheet:
    name, lines = stream.name, numbered_lines(stream)
    types: dict[str, str] = {}
    zeros: Row = []  # what a sparse row means by leaving an attribute out
    for number, line in lines:
        tokens = _tokens(line)
        keyword = tokens[0].lower() if tokens else "@relation"
        if keyword == "@data" and types:
            sheet = Sheet.of_blocks(name, "line", list(types), blocks_of(_rows(name, lines, zeros)))
            sheet.types, sheet.has_exact_cells = types, True
            return sheet
        try:
            if keyword == "@attribute" and len(tokens) > 2:
                attribute = _value(tokens[1]) or "?"
                kind = "categorical" if tokens[2] == "{" and len(tokens) > 3 else TYPES.get(tokens[2].lower())
                if kind is None or attribute in types:
                    raise ValueError("each attribute needs its own name, and a numeric, nominal or string type")
                types[attribute] = kind
                zeros.append(_value(tokens[3]) if tokens[2] == "{" else "0" if kind == "numeric" else None)
            elif keyword != "@relation":
                raise ValueError("expected @relation, @attribute or @data; start a comment with %")
        except ValueError as error:
            raise InputError(f"{name}, line {number}: {error}") from None
    raise InputError(f"{name}: there is no @data line, so the table is empty")


def _rows(name: str, lines: Iterator[tuple[int, str]], zeros: Row) -> Iterator[tuple[int, Row]]:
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


def _sparse(tokens: list[str], zeros: Row) -> Row:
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
