"""Orange writes each column's type, and then its role, in two rows below the names."""

import re

from textgain.corpus.header import Row
from textgain.corpus.sheet import Sheet

TYPES = {"c": "numeric", "continuous": "numeric", "s": "text", "string": "text", "text": "text"}
TYPE_WORD = re.compile("c|continuous|d|discrete|s|string|text|t|time")
TYPE = re.compile(rf"{TYPE_WORD.pattern}|\S+( \S+)+|")
ROLE = re.compile(r"((c|class|m|meta|i|ignore|w|weight|\S+=\S+)( |$))*")
WORDS = {"continuous", "discrete", "string", "class", "meta"}


def annotation_rows(rows: list[Row]) -> list[Row]:
    """The row of types and, unless it is blank, the row of roles; or nothing, in any other file."""
    if len(rows) < 3 or len(rows[0]) < 2 or not all(TYPE.fullmatch(cell.strip()) for cell in rows[1]):
        return []
    lists_values = all(" " in cell.strip() for cell in rows[1])  # each column's, in place of its type
    if not lists_values and not any(TYPE_WORD.fullmatch(cell.strip()) for cell in rows[1]):
        return []
    has_roles = all(ROLE.fullmatch(cell.strip()) for cell in rows[2])
    if has_roles and WORDS & {*rows[1], *rows[2]}:
        return rows[1:3]
    return rows[1:2] if set(rows[1]) <= {"continuous", "discrete", "string", "time"} else []


def declare(sheet: Sheet, types: Row, roles: Row | None = None) -> None:
    for name, kind in zip(sheet.names, map(str.strip, types), strict=False):
        if kind:
            sheet.types[name] = TYPES.get(kind, "categorical")
    for at, cell in enumerate(roles or ()):
        if {"c", "class"} & set(cell.split()):
            sheet.label = at
        elif {"m", "meta", "i", "ignore", "w", "weight"} & set(cell.split()):
            sheet.ignored.add(at)
    sheet.notes.append("types and roles from Orange's header")
