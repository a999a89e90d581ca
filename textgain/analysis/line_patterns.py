"""Patterns for `drop_lines` that can be pasted: no shell, TSV, CSV or JSON reads or changes any of their marks."""

import regex

DISTINCTIVE = 20  # a line of this many letters is safe to match anywhere
WORD = regex.compile(r"[\pL\pM\pN]+")
BETWEEN_WORDS = regex.compile(r"[^\pL\pM\pN]+")
HARMLESS = (" ", "@", "-", "/", ":", ": ")


def line_pattern(line: str) -> str:
    """It matches the line, also where it is quoted or follows a field's name. It holds the line's words as they are."""
    body = BETWEEN_WORDS.sub(_inert, line)
    if sum(map(str.isalnum, line)) >= DISTINCTIVE:
        return body
    if line.endswith(("】", "：")):
        return "^[[:space:]]*" + regex.sub(r"[^\pL\pM\pN【】：]", ".", line)
    return f"(^|[>|:：】])[[:space:]]*{body}[[:space:]]*($|[>|:])"


def _inert(found: regex.Match[str]) -> str:
    marks = found[0]
    if marks in HARMLESS and found.start():  # at the start, a dash would pass for an option
        return marks
    if len(marks) <= 2 and "\r" not in marks:
        return "".join(mark if mark == " " else "." for mark in marks)
    return "[^[:alnum:]]+"
