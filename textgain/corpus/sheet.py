"""Rows of cells: what every file format yields, to corpora and tables alike."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, takewhile
from typing import Any

from textgain.errors import InputError, counted, listed

Cells = Sequence[Any]  # each a string or None; JSON and Parquet also give lists
Row = tuple[int, Cells]  # with its line, row or record number

SAMPLE_ROWS = 5000
SAMPLE_SIZE = 2**22
MOST_TITLE_ROWS = 10
LONGEST_TITLE = 40


@dataclass
class Sheet:
    name: str
    unit: str  # what the row numbers count
    rows: Iterator[Row]
    names: list[str] | None = None  # None where only the rows can show whether there is a header
    types: dict[str, str] = field(default_factory=dict)  # as declared: numeric, categorical or text
    notes: list[str] = field(default_factory=list)
    format: str | None = None

    def place(self, number: Any = "") -> str:
        return f"{self.name}, {self.unit} {number}"

    def sample(self) -> list[Row]:
        """The first rows. They stay in `rows`."""
        head, size = [], 0
        for row in self.rows:
            head.append(row)
            size += sum(len(cell) for cell in row[1] if isinstance(cell, str))
            if len(head) >= SAMPLE_ROWS or (size >= SAMPLE_SIZE and len(head) > MOST_TITLE_ROWS):
                break
        self.rows = chain(head, self.rows)
        return head

    def settle(self, is_header: Callable[[list[Cells]], bool]) -> bool:
        """Find the header below any title rows, name the columns, and hold every row to their number.

        `is_header` judges the first of some rows. Returns whether there is a header.
        """
        rows = [cells for _, cells in self.sample()]
        width = Counter(map(len, reversed(rows))).most_common(1)[0][0]
        widest = min(max(map(filled, rows)), width) if width > 1 else 1
        # A title fills few cells. The first row that fills more is the header, or the first of the data.
        titles = len(
            list(takewhile(lambda cells: 2 * filled(cells) <= widest and filled(cells[1:]) != width - 1, rows))
        )
        header = None
        if titles <= MOST_TITLE_ROWS and is_header(rows[titles:]):
            header = titles
        if header is not None:
            for _ in range(header + 1):
                next(self.rows)
            self.notes += [f"{counted(header, 'row')} above the header passed over"] if header else []
            width, rows = len(rows[header]), rows[header:]
        # A trailing delimiter makes a last column that is always empty.
        needed = width
        while needed > 1 and not any(cell.strip() for cells in rows for cell in cells[needed - 1 : needed]):
            needed -= 1
        self.names = [str(at + 1) if header is None else rows[0][at].strip() for at in range(needed)]
        self.rows = self._checked(self.rows, needed, None if header is None else rows[0][:needed])
        return header is not None

    def _checked(self, rows: Iterator[Row], width: int, header: Cells | None) -> Iterator[Row]:
        repeats, titles = 0, list(map(name_key, header)) if header and width > 1 else None
        for row in rows:
            number, cells = row
            if len(cells) != width:
                if not filled(cells):
                    continue
                if len(cells) < width or filled(cells[width:]):
                    raise InputError(
                        f"{self.place(number)}: {counted(len(cells), 'cell')} where the table has {width};"
                        " remove the line if it is a title or a note, quote cells that hold the delimiter,"
                        " or add --delimiter"
                    )
                row = number, cells[:width]
            if (
                titles
                and len(cells[width - 1]) < LONGEST_TITLE
                and name_key(cells[width - 1]) == titles[-1]
                and list(map(name_key, row[1])) == titles
            ):
                repeats += 1
            else:
                yield row
        self.notes += [f"{counted(repeats, 'repeat')} of the header passed over"] if repeats else []


def name_key(cell: str) -> str:
    """Joined files leave a byte-order mark before a repeated header."""
    return cell.strip(' \t\ufeff"').casefold()


def filled(cells: Cells) -> int:
    return sum(1 for cell in cells if cell.strip())


def column_position(wanted: str | int, names: Sequence[str], option: str, place: str) -> int:
    """The column that the user means by a 1-based number, or by a name in any letter case."""
    text = str(wanted).strip()
    if text.isascii() and text.isdigit() and len(text) < 10 and 1 <= int(text) <= len(names):
        return int(text) - 1
    matches = [at for at, name in enumerate(names) if name == text]
    matches = matches or [at for at, name in enumerate(names) if name.strip().casefold() == text.casefold()]
    if len(matches) != 1:
        problem = "several columns are called" if matches else "there is no column"
        raise InputError(f"{place}: {problem} {text!r}; give {option} a number or one of: {listed(names, 20)}")
    return matches[0]
