"""JSON Lines, and one JSON array of objects."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from textgain import limits
from textgain.corpus.options import ReadOptions
from textgain.corpus.sheet import Row, Sheet
from textgain.corpus.streams import lines_of
from textgain.errors import InputError

# Numbers keep their spelling, so that the labels 1 and 1.0 are never retyped. NaN is a missing value.
DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: None)
BLANK = re.compile(r"\s*")
MOST_OTHER_KEYS = 1000
LONGEST_TOKEN = 12  # an error this near the end of the text so far may be a token that is cut in two


def read_lines(
    name: str, chunks: Iterator[str], options: ReadOptions, names: Sequence[str] = (), first: int = 1
) -> Sheet:
    """A part of a file starts from the `names` of the whole, and from its own `first` line number."""

    def records() -> Iterator[tuple[int, Any]]:
        for number, line in enumerate(lines_of(chunks, name, first), first):
            if line := line.strip():
                try:
                    record, end = DECODER.raw_decode(line)
                    if end < len(line):
                        raise json.JSONDecodeError("Extra data", line, end)
                except (json.JSONDecodeError, RecursionError) as error:
                    raise _broken(f"{name}, line {number}", error) from None
                yield number, record

    return _sheet(name, "line", records(), list(names))


def read_array(name: str, chunks: Iterator[str], options: ReadOptions) -> Sheet:
    return _sheet(name, "record", enumerate(_Array(name, chunks).items(), 1), [])


class _Array:
    """Reads an array one item at a time, so that the file is never held whole."""

    def __init__(self, name: str, chunks: Iterator[str]) -> None:
        self.name, self.chunks = name, chunks
        self.text, self.at, self.lines_before = "", 0, 0
        self.untried = False

    def items(self) -> Iterator[Any]:
        self._expect("[")
        if self._peek() == "]":
            self.at += 1
        else:
            yield self._value()
            while self._expect(",]") == ",":
                yield from self._whole_objects() or [self._value()]
        if self._peek():
            raise _broken(self._place(self.at), "there is more after the array")

    def _whole_objects(self) -> list[Any]:
        """The objects in hand, parsed in one call. It is tried once a read, as the cut may fall inside one."""
        if self.untried:
            self.untried, end = False, self.text.rfind("},", self.at) + 1
            with suppress(json.JSONDecodeError, RecursionError):
                if objects := DECODER.decode(f"[{self.text[self.at : end]}]"):
                    self.at = end
                    return list(objects)
        return []

    def _value(self) -> Any:
        self._peek()
        while True:
            try:
                value, self.at = DECODER.raw_decode(self.text, self.at)
                return value
            except RecursionError as error:
                raise _broken(self._place(self.at), error) from None
            except json.JSONDecodeError as error:
                place = self._place(error.pos)
                cut = error.msg.startswith("Unterminated") or error.pos >= len(self.text) - LONGEST_TOKEN
                if cut and len(self.text) - self.at > limits.MAX_DOCUMENT:
                    raise limits.too_large(place) from None
                if not (cut and self._read_more()):
                    raise _broken(place, error.msg) from None

    def _peek(self) -> str:
        while True:
            self.at = BLANK.match(self.text, self.at).end()  # type: ignore[union-attr]
            if self.at < len(self.text) or not self._read_more():
                return self.text[self.at : self.at + 1]

    def _expect(self, marks: str) -> str:
        mark = self._peek()
        if not mark or mark not in marks:
            raise _broken(self._place(self.at), f"expected {' or '.join(marks)}")
        self.at += 1
        return mark

    def _read_more(self) -> bool:
        """Double the text in hand, so that a long item is parsed only a few times."""
        rest = self.text[self.at :]
        parts, size = [rest], 0
        for chunk in self.chunks:
            parts.append(chunk)
            size += len(chunk)
            if size > min(len(rest), limits.MAX_DOCUMENT - len(rest)):
                break
        self.lines_before += self.text.count("\n", 0, self.at)
        self.text, self.at, self.untried = "".join(parts), 0, True
        return size > 0

    def _place(self, at: int) -> str:
        return f"{self.name}, line {self.lines_before + self.text.count(chr(10), 0, at) + 1}"


def _sheet(name: str, unit: str, records: Iterator[tuple[int, Any]], names: list[str]) -> Sheet:
    """The names grow as new keys appear, so an early row can be shorter than they are."""

    def rows() -> Iterator[Row]:
        known = set(names)
        for number, record in records:
            if type(record) is not dict:
                raise InputError(f'{name}, {unit} {number}: expected an object such as {{"text": …, "label": …}}')
            if not known.issuperset(record):
                names.extend(key for key in record if key not in known)
                known.update(record)
                if len(names) > MOST_OTHER_KEYS + 2 * len(record):
                    raise InputError(
                        f"{name}, {unit} {number}: the records keep bringing new keys; give them the same ones"
                    )
            yield number, list(map(record.get, names))

    sheet = Sheet(name, unit, rows(), names)
    for _, cells in sheet.sample():
        cells += [None] * (len(names) - len(cells))  # type: ignore[operator]
    return sheet


def _broken(place: str, cause: Any) -> InputError:
    if isinstance(cause, json.JSONDecodeError):
        cause = f"{cause.msg}, at column {cause.colno}"
    return InputError(f"{place}: broken JSON ({cause}); the file must hold one object a line, or one array of objects")
