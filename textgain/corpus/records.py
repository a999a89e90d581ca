"""What every reader gives, to corpora and tables alike: Arrow record batches, and the names of their columns."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import chain
from operator import length_hint
from typing import Literal, cast

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textgain._utils import arrays
from textgain._utils.arrays import Ints, Mask, Strings
from textgain._utils.errors import InputError
from textgain._utils.wording import listed
from textgain.corpus import batch
from textgain.corpus.labels import JSON_ENCODER, spelling_of, spellings_of
from textgain.corpus.options import ColumnName, ReadOptions
from textgain.corpus.streams import Share

SAMPLE_ROWS, SAMPLE_CELLS, SAMPLE_BYTES, FEWEST_SAMPLE_ROWS = 5000, 100_000, 2**22, 200
NOT_RECORDS = (
    'the JSON is valid, but it is one nested object, not a list of records; save one object a document, such as {"text"'
    ': …, "label": …}, in an array or one a line (in pandas: orient="records")'
)

# A name of the first set wins over one of the second.
TEXT_NAMES = (
    {"text", "review", "body", "content", "文本", "正文", "内容", "內容", "评论", "評論", "评论内容", "評論內容"},
    {"texts", "message", "sentence", "document", "comment", "tweet", "句子", "评价", "評價"},
)
LABEL_NAMES = (
    {"label", "labels", "class", "category", "标签", "標籤", "类别", "類別", "分类", "分類"},
    {"classes", "categories", "sentiment", "target", "topic", "topics", "情感", "类型", "類型"},
)
IDENTIFIER_NAME = re.compile(r"^(?i:index)?$|(^|[\W_])(?i:id)$|(?<=[a-z])I[dD]$|[编編序][号號]")

ContentKind = Literal["numeric", "categorical", "date", "text", "nested", "binary", "opaque"]
UNREADABLE = ("binary", "opaque")  # such as images and embeddings, which no guess takes for a text or a label


@dataclass(frozen=True)
class Rows:
    """Some rows of a file. A column that was not asked for, or a cell past the end of a short row, may be null."""

    cells: pa.RecordBatch
    lines: Ints  # for each row, the number of its line or record

    @staticmethod
    def of(columns: Sequence[pa.Array], lines: Ints) -> "Rows":
        return Rows(pa.RecordBatch.from_arrays(list(columns), list(map(str, range(len(columns))))), lines)

    def __len__(self) -> int:
        return len(self.lines)

    @property
    def strings(self) -> list[Strings]:
        """The columns, of a format that holds only strings."""
        return cast(list[Strings], self.cells.columns)

    def column(self, at: int) -> pa.Array:
        """Get a column, which is empty if these rows lack it, as those before a new JSON key do."""
        return self.cells.column(at) if at < self.cells.num_columns else pa.nulls(len(self), pa.large_string())

    def take(self, positions: Ints) -> "Rows":
        if len(positions) == len(self):
            return self
        return Rows(self.cells.take(arrays.to_arrow(positions)), self.lines[positions])

    def are_filled(self, columns: Iterable[int] | None = None) -> Mask:
        """Tell which rows hold anything, in these columns of strings or else in all."""
        are_blank = np.ones(len(self), bool)
        cells = self.cells.columns if columns is None else map(self.column, columns)
        for column in sorted(cells, key=lambda own: own.nbytes):
            if are_blank.any():
                are_blank &= arrays.is_blank(arrays.as_strings(column))
        return ~are_blank

    def filled(self) -> "Rows":
        return self.take(np.flatnonzero(self.are_filled()))


@dataclass
class Field:
    """A column's name, which may be empty, and what the file declares about the column."""

    name: str
    kind: ContentKind | None = None
    role: Literal["label", "ignored"] | None = None
    has_stored_numbers: bool = False  # whose point is surely a decimal point
    is_added: bool = False  # from outside the file, such as a label from its path


@dataclass(frozen=True)
class Records:
    """An open file of rows. `read` is called once, with the columns in use or None for all, and a share of the file."""

    name: str
    unit: str  # what `Rows.lines` count
    fields: list[Field]
    head: list[Rows]  # the first rows, to guess by; `read` gives them too
    read: Callable[[Collection[int] | None, Share], Iterator[Rows]]
    has_header: bool = True  # if not, the names are numbers
    delimiter: str | None = None
    is_divisible: bool = False  # whether `read` takes any share but the whole
    notes: list[str] = field(default_factory=list)

    @staticmethod
    def of(name: str, unit: str, fields: list[Field], batches: Iterator[Rows]) -> "Records":
        """Wrap the batches of a reader that always parses every column."""
        head, batches = head_of(batches)
        return Records(name, unit, fields, head, lambda wanted, share: batches)

    @property
    def names(self) -> list[str]:
        return [own.name for own in self.fields]

    def place(self, line: object = "") -> str:
        return f"{self.name}, {self.unit} {line}"

    def sample(self, at: int) -> list[str]:
        """Spell the first cells of a column."""
        return [cell for rows in self.head for cell in arrays.to_list(self.strings(rows, at))]

    def strings(self, rows: Rows, at: int) -> Strings:
        try:
            return spellings_of(rows.column(at))
        except (pa.ArrowException, ValueError):
            cause = f"column {self.fields[at].name} holds {rows.column(at).type}, not text"
            raise InputError(f"{self.name}: {cause}; choose another") from None

    def changed(self, change: Callable[[Iterator[Rows]], Iterator[Rows]], *added: Field) -> "Records":
        """Pass the rows through a function, which appends a column for each added field."""
        return replace(self, fields=[*self.fields, *added], read=lambda wanted, share: change(self.read(wanted, share)))


def head_of(batches: Iterator[Rows], part: Callable[[Rows], Rows] | None = None) -> tuple[list[Rows], Iterator[Rows]]:
    """Look at the first rows, or at a `part` of each batch, and keep all the batches still to come."""
    seen: list[Rows] = []
    head: list[Rows] = []
    count = size = 0
    for rows in batches:
        seen.append(rows)
        wanted = max(min(SAMPLE_ROWS, SAMPLE_CELLS // max(rows.cells.num_columns, 1)), FEWEST_SAMPLE_ROWS)
        rows, room = part(rows) if part else rows, max(wanted - count, 0)
        head += [Rows(rows.cells.slice(0, room), rows.lines[:room])] if len(rows) else []
        count, size = count + len(rows), size + rows.cells.nbytes
        if count >= wanted or (size >= SAMPLE_BYTES and count >= FEWEST_SAMPLE_ROWS // 10):
            break
    return head, chain(iter(seen), batches)


def batches_of(rows: Iterable[tuple[int, Sequence[object]]]) -> Iterator[Rows]:
    """Gather rows that are parsed one at a time, each with its line's number.

    Rows become columns a few at a time, as many small lists would keep Python's garbage collector busy.
    """
    slices = batch.slices(rows, batch.SLICE_LENGTH)
    for first in slices:
        lines: list[int] = []
        columns: list[list[object]] = [[] for _ in first[0][1]]
        room = batch.BATCH_SIZE
        for some in chain([first], slices):
            some_lines, some_rows = zip(*some, strict=True)
            lines += some_lines
            for column, cells in zip(columns, zip(*some_rows, strict=True), strict=True):
                column += cells
            room -= len(some) * sum(length_hint(cell) + batch.DOCUMENT_COST for cell in some_rows[-1])  # judged by one
            if room <= 0:
                break
        yield Rows.of(list(map(column_of, columns)), np.array(lines))


def column_of(values: Sequence[object]) -> pa.Array:
    """Make a column of Python values: their spellings, or JSON if some are nested, as those may be of any shape."""
    with suppress(TypeError):  # most often they are all strings
        return arrays.strings(cast(list[str], values))
    if set(map(type, values)) & {list, dict}:
        cells = arrays.strings(list(map(JSON_ENCODER.encode, values)))
        return pa.ExtensionArray.from_storage(pa.json_(pa.large_string()), cells)
    return arrays.strings([value if type(value) is str else spelling_of(value) for value in values])


def with_nulls(column: pa.Array, are_null: Mask) -> pa.Array:
    if not are_null.any():
        return column
    return pc.if_else(arrays.to_arrow(are_null.view(np.uint8)).cast(pa.bool_()), pa.nulls(1, column.type)[0], column)


def opened_structs(named: Iterable[tuple[str, pa.Array]], options: ReadOptions) -> Iterator[tuple[str, pa.Array]]:
    """Put the fields of a struct in its place, as `a.b` and `a.c`, where an option names one of them."""
    for name, column in named:
        if isinstance(column, pa.StructArray) and options.looks_inside(name):
            names = [f"{name}.{own.name}" for own in column.type]
            yield from opened_structs(zip(names, column.flatten(), strict=True), options)
        else:
            yield name, column


def column_position(wanted: ColumnName, names: Sequence[str], given_as: str, place: str) -> int:
    """Find the column that the user means by a number from 1, or by a name in any letter case.

    `given_as` is the option as the user writes it, from `wording.option`.
    """
    text = str(wanted).strip()
    if text.isascii() and text.isdigit() and len(text) < 10 and 1 <= int(text) <= len(names):
        return int(text) - 1
    matches = [at for at, name in enumerate(names) if name == text]
    matches = matches or [at for at, name in enumerate(names) if name_key(name) == name_key(text)]
    if len(matches) > 1:
        numbers = listed(at + 1 for at in matches)
        raise InputError(
            f"{place}: several columns are called {text!r}; give {given_as} one of their numbers: {numbers}"
        )
    if not matches:
        choices = listed(filter(None, names), 20)
        raise InputError(f"{place}: there is no column {text!r}; give {given_as} a number or one of: {choices}")
    return matches[0]


def name_key(cell: str) -> str:
    """Reduce a name to the form in which names are compared. Joined files leave byte-order marks in their midst."""
    return cell.strip().strip(' \ufeff"').casefold()


def is_usual_name(name: str, *tiers: set[str]) -> bool:
    return any(name_key(name) in tier for tier in tiers)


def has_usual_names(cells: Sequence[str]) -> bool:
    """Tell whether some cells name both a text and a label, which no row of data does."""
    return all(any(is_usual_name(cell, *tiers) for cell in cells) for tiers in (TEXT_NAMES, LABEL_NAMES))


def is_identifier_name(name: str) -> bool:
    """Tell whether a column is named like an identifier, as `user_id` is. `label_id` identifies a class instead."""
    return bool(IDENTIFIER_NAME.search(name)) and not is_usual_name(IDENTIFIER_NAME.sub("", name), *LABEL_NAMES)
