"""The table that commands print and library calls return: as text, HTML, TSV, CSV or JSON."""

import csv
import json
import re
from bisect import bisect_right
from collections.abc import Iterable, Mapping, Sequence
from html import escape
from itertools import zip_longest
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO

from textgain._utils.files import PathLike, writing
from textgain._utils.wording import as_messages

if TYPE_CHECKING:
    import pandas

Row = dict[str, Any]
ROWS_SHOWN = 40
NARROWEST_TEXT = 12  # of a column whose cells are wrapped
# Where a line may end, best first.
BREAKS = [re.compile(mark) for mark in (r"(?<=[\d)]) = ", r" \+ ", "(?<=[;,]) ", " ", "(?<=[._/-])")]
TABLE_SUFFIXES = (".json", ".csv", ".tsv")
FORMULA_STARTS = ("=", "+", "-", "@")
SIGNED_NUMBER = re.compile(r"[+-]\d+(\.\d+)?")
STRING_OR_INFINITY = re.compile(r'("(?:[^"\\]|\\.)*+")|Infinity')
# JSON leaves these as they are, and some terminals obey them.
UNSAFE_IN_JSON = re.compile("[\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


class Results(list[Row]):
    """A list of rows, each a dict. It shows as a table in a terminal or a notebook.

    `columns` names the keys in order, and `notes` holds the remarks that go with the table.
    """

    def __init__(self, rows: Iterable[Row], columns: Sequence[str], notes: Iterable[str] = ()) -> None:
        super().__init__(rows)
        self.columns = list(columns)
        self.notes = as_messages(notes)

    @staticmethod
    def of_columns(columns: Mapping[str, Sequence[object]], notes: Iterable[str] = ()) -> "Results":
        rows = (dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True))
        return Results(rows, list(columns), notes)

    def to_pandas(self) -> "pandas.DataFrame":
        """The rows as a DataFrame. Needs pandas."""
        import pandas

        return pandas.DataFrame(list(self), columns=self.columns)

    def to_text(self, rows: int | None = None) -> str:
        """The first rows as aligned text: wide characters take two cells, and numbers stand right."""
        shown = self[:rows]
        aligned = []
        for name in self.columns:
            numeric = any(isinstance(row[name], int | float) for row in shown)
            cells = [printable(cell) for cell in [name, *(readable(row[name]) for row in shown)]]
            widths = [width_of(cell) for cell in cells]
            widest = max(widths)
            gaps = [" " * (widest - width) for width in widths]
            aligned.append([gap + cell if numeric else cell + gap for cell, gap in zip(cells, gaps, strict=True)])
        return "\n".join("  ".join(line).rstrip() for line in zip(*aligned, strict=True))

    def as_text(self, rows: int | None, total: int) -> str:
        """The first rows, how many of a total are left out, and the notes."""
        return "\n".join([self.to_text(rows), *map(printable, self._remarks(rows, total))])

    def as_html(self, rows: int | None, total: int) -> str:
        head = "".join(f"<th>{escape(name)}</th>" for name in self.columns)
        body = "".join(
            "<tr>" + "".join(f"<td>{escape(readable(row[name]))}</td>" for name in self.columns) + "</tr>"
            for row in self[:rows]
        )
        remarks = "".join(f"<p>{escape(remark)}</p>" for remark in self._remarks(rows, total))
        return f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>{remarks}"

    def _remarks(self, rows: int | None, total: int) -> list[str]:
        hidden = total - len(self[:rows])
        return ([f"… {hidden:,} more rows"] if hidden else []) + self.notes

    def __repr__(self) -> str:
        return self.as_text(ROWS_SHOWN, len(self))

    def _repr_html_(self) -> str:
        return self.as_html(ROWS_SHOWN, len(self))


class Brief(float):
    """A number that people see with fewer digits."""

    def __str__(self) -> str:
        if 0 < abs(self) < 1e-3 or abs(self) >= 1e12:
            return f"{self:.1e}"
        return f"{self:.4f}" if abs(self) < 10 else f"{self:.3f}"


def fitted(table: Results, width: int | None, spare: Sequence[str] = ()) -> Results:
    """A table that is no wider than a terminal, if there is one.

    Numbers lose digits. Then, while it is too wide, the `spare` columns go in their order, the widest texts are
    wrapped onto rows of their own, and the last columns go.
    """
    if width is None:
        return table
    rows = [{name: Brief(cell) if isinstance(cell, float) else cell for name, cell in row.items()} for row in table]
    widths = {
        name: max(width_of(printable(readable(cell))) for cell in [name, *(row[name] for row in rows)])
        for name in table.columns
    }
    texts = [name for name in widths if any(isinstance(row[name], str | list) for row in rows)]

    def excess() -> int:
        return sum(widths.values()) + 2 * (len(widths) - 1) - width

    for name in spare:
        if excess() > 0:
            widths.pop(name, None)
    while excess() > 0 and len(widths) > 1:
        roomy = [name for name in widths if name in texts and widths[name] > max(NARROWEST_TEXT, width_of(name))]
        if roomy:
            widest = max(roomy, key=widths.__getitem__)
            widths[widest] = min(widths[widest] - 1, width)
        else:
            widths.popitem()

    def lines(cell: object, most: int) -> Sequence[object]:  # not shortened, which could make two names alike
        return wrapped(printable(readable(cell)), most) if isinstance(cell, str | list) else [cell]

    spread = (zip_longest(*(lines(row[name], most) for name, most in widths.items())) for row in rows)
    return Results((dict(zip(widths, line, strict=True)) for row in spread for line in row), list(widths))


def wrapped(text: str, width: int, indent: int = 0) -> list[str]:
    """Break a printable line at the best of the BREAKS in its second half; or else anywhere, as in Chinese."""
    lines, indent = [], min(indent, width // 2)
    while width_of(near := text[: 8 * width]) > width:  # no line holds more, even with many combining marks
        fits = bisect_right(range(1, len(near)), width, key=lambda end: width_of(text[:end]))
        places = range(fits, max(fits // 2, indent), -1)
        end = next((at for mark in BREAKS for at in places if mark.match(near, at)), max(fits, indent + 1))
        lines.append(text[:end].rstrip())
        text = " " * indent + text[end:].lstrip()
    return [*lines, text]


def width_of(text: str) -> int:
    """The cells that printable text takes in a terminal, where a wide character takes two."""
    if text.isascii():  # which spares a slow import
        return len(text)
    from wcwidth import wcswidth

    return wcswidth(text)


def readable(value: object) -> str:
    """A cell for people: rounded, where files and pipes get every digit."""
    if isinstance(value, float) and not isinstance(value, Brief):
        if 0 < abs(value) < 1e-4 or abs(value) >= 1e12:
            return f"{value:.2e}"
        return f"{value:.6f}" if abs(value) < 10 else f"{value:.3f}"
    if isinstance(value, list):
        return ", ".join(map(readable, value))
    return "" if value is None else str(value)


def printable(text: str) -> str:
    """Spell out control characters, so that users' text cannot steer a terminal or break a line."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() or c in "\xa0\u3000" else c.encode("unicode_escape").decode() for c in text)


def write_table(table: Results, file: TextIO, form: str) -> None:
    if form == "json":
        file.write("[\n" + ",\n".join(map(json_text, table)) + "\n]\n")
        return
    writer = csv.writer(file, delimiter="\t" if form == "tsv" else ",", lineterminator="\n")
    writer.writerow(table.columns)
    writer.writerows([_cell(row[name], form) for name in table.columns] for row in table)


def json_text(value: object, indent: int | None = None) -> str:
    text = json.dumps(value, ensure_ascii=False, default=str, indent=indent)
    if "Infinity" in text:  # not JSON, but a number too large for a float reads back as the same thing
        text = STRING_OR_INFINITY.sub(lambda found: found[1] or "1e999", text)
    return UNSAFE_IN_JSON.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def save_table(table: Results, path: PathLike) -> None:
    form = Path(path).suffix.lower()[1:]
    # Without a byte-order mark, Excel garbles the Chinese in a CSV file.
    needs_mark = form == "csv" and not all(str(cell).isascii() for row in table for cell in row.values())
    with writing(path, "utf-8-sig" if needs_mark else "utf-8") as file:
        write_table(table, file, form)


def save_terms(terms: Iterable[str], path: PathLike) -> None:
    with writing(path) as file:
        file.writelines(printable(term) + "\n" for term in terms)


def _cell(value: object, form: str) -> object:
    if isinstance(value, list):
        value = ", ".join(map(str, value))
    if not isinstance(value, str):
        return value
    text = printable(value)
    # A spreadsheet would run such a cell as a formula. TSV also feeds scripts, which want the label -1 as it is.
    if text.lstrip().startswith(FORMULA_STARTS) and not (form == "tsv" and SIGNED_NUMBER.fullmatch(text)):
        return "'" + text
    return text
