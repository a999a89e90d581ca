"""Named columns, in blocks of rows: what every file format yields, to corpora and tables alike."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, zip_longest
from typing import Any, NamedTuple, TypeAlias, cast

import numpy as np
import pyarrow as pa

from textgain._utils import arrays
from textgain._utils.arrays import Ints, Strings
from textgain.corpus import batch
from textgain.corpus.streams import WHOLE, Share

Cell: TypeAlias = str | list[str] | None  # of a format that is parsed a row at a time
# Arrow strings, where a missing cell is empty. Some formats give more: Arrow lists, or nested Python values.
Cells: TypeAlias = pa.Array | list[Any]

SAMPLE_ROWS, SAMPLE_CELLS, SAMPLE_BYTES, FEWEST_SAMPLE_ROWS = 5000, 100_000, 2**22, 200
NOT_RECORDS = (
    'the JSON is valid, but it is one nested object, not a list of records; save one object a document, such as {"text"'
    ': …, "label": …}, in an array or one a line (in pandas: orient="records")'
)


class StoredNumber(str):
    """The spelling of a fraction that the file holds as a number. Its point is surely a decimal point."""

    __slots__ = ()


class Block(NamedTuple):
    columns: Sequence[Cells]
    numbers: Ints  # of each row: its line, or its place among the records
    with_stored_numbers: frozenset[int] = frozenset()  # the columns that had any

    @property
    def strings(self) -> Sequence[Strings]:
        """The columns, of a format that holds only strings."""
        return cast(Sequence[Strings], self.columns)

    def take(self, rows: Ints) -> "Block":
        """For columns of strings."""
        if len(rows) == len(self.numbers):
            return self
        return self._replace(columns=[arrays.take(column, rows) for column in self.strings], numbers=self.numbers[rows])


# Yields the rows of one share of the file, with the columns at these positions, or with all of them for None.
Reader = Callable[[Sequence[int] | None, Share], Iterator[Block]]


@dataclass(kw_only=True)
class Sheet:
    name: str
    unit: str  # what the row numbers count
    names: list[str]  # of the columns; empty for one that has no name
    sample: list[list[Any]]  # each column's first cells
    read: Reader
    has_names: bool = True  # if not, the columns are numbered
    delimiter: str | None = None
    obeyed: tuple[str, ...] = ()  # the options that its format takes
    is_divisible: bool = False  # whether `read` takes any share but the whole
    keeps_blank_lines: bool = False  # where a line is one text, a blank one is an empty text
    # What the file declares about its columns:
    types: dict[str, str] = field(default_factory=dict)  # numeric, categorical or text
    has_exact_cells: bool = False  # the format marks missing cells itself, and lists how each value is spelled
    label: int | None = None
    ignored: set[int] = field(default_factory=set)  # such as a data frame's index
    added: set[int] = field(default_factory=set)  # by `add_column`
    notes: list[str] = field(default_factory=list)

    @staticmethod
    def of_blocks(name: str, unit: str, names: list[str], blocks: Iterator[Block]) -> "Sheet":
        """From blocks that hold every column, and can be read once."""
        sample, blocks = sampled(blocks)

        def read(wanted: Sequence[int] | None, share: Share) -> Iterator[Block]:
            for block in blocks:
                yield block if wanted is None else Block([block.columns[at] for at in wanted], block.numbers)

        return Sheet(name=name, unit=unit, names=names, sample=sample, read=read)

    @property
    def is_empty(self) -> bool:
        return not self.sample or not self.sample[0]

    def blocks(self, wanted: Sequence[int] | None = None, share: Share = WHOLE) -> Iterator[Block]:
        return self.read(wanted, share)

    def place(self, number: object = "") -> str:
        return f"{self.name}, {self.unit} {number}"

    def add_column(self, name: str, cells_beside: Callable[[Block], Strings], example: str) -> int:
        """Add cells that the file does not hold, such as a label from its path. Returns their position."""
        position, read_stored = len(self.names), self.read

        def read(wanted: Sequence[int] | None, share: Share) -> Iterator[Block]:
            wanted = range(position + 1) if wanted is None else wanted
            stored = [at for at in wanted if at != position]
            for block in read_stored(stored, share):
                columns = dict(zip(stored, block.columns, strict=True)) | {position: cells_beside(block)}
                yield Block([columns[at] for at in wanted], block.numbers)

        self.names = [*self.names, name]
        self.sample = [*self.sample, [example] * len(self.sample[0])]
        self.added.add(position)
        self.read = read
        return position

    def add_constant(self, name: str, value: str) -> int:
        cell = cast(pa.LargeStringScalar, arrays.string(value))
        return self.add_column(name, lambda block: pa.repeat(cell, len(block.numbers)), value)

    def without_blank_rows(self) -> "Sheet":
        """For columns of strings."""

        def read(wanted: Sequence[int] | None, share: Share) -> Iterator[Block]:
            return (block.take(filled_rows(block)) for block in self.read(wanted, share))

        return replace(self, read=read, keeps_blank_lines=False)


def filled_rows(block: Block) -> Ints:
    blank = np.ones(len(block.numbers), bool)
    for column in sorted(block.strings, key=lambda cells: cells.nbytes):
        if blank.any():
            blank &= arrays.is_blank(column)
    return np.flatnonzero(~blank)


def sampled(blocks: Iterator[Block]) -> tuple[list[list[Any]], Iterator[Block]]:
    """Each column's first cells, and all the blocks still."""
    head: list[Block] = []
    sample: list[list[Any]] = []
    rows = size = 0
    for block in blocks:
        head.append(block)
        wanted = max(min(SAMPLE_ROWS, SAMPLE_CELLS // max(len(block.columns), 1)), FEWEST_SAMPLE_ROWS)
        count = max(min(wanted - rows, len(block.numbers)), 0)
        sample += [[""] * rows for _ in block.columns[len(sample) :]]
        for cells, column in zip_longest(sample, block.columns, fillvalue=[""] * count):
            cells += column[:count] if isinstance(column, list) else column[:count].to_pylist()
        rows += count
        size += sum(getattr(column, "nbytes", 0) for column in block.columns)
        if rows >= wanted or (size >= SAMPLE_BYTES and rows >= FEWEST_SAMPLE_ROWS // 10):
            break
    return sample, chain(_emptied(head), blocks)


def _emptied(head: list[Block]) -> Iterator[Block]:
    """So that the first blocks do not stay in memory to the end."""
    while head:
        yield head.pop(0)


def blocks_of(rows: Iterable[tuple[int, Sequence[Cell]]]) -> Iterator[Block]:
    """For the formats that are parsed a row at a time. Each row comes with its number.

    Rows become columns a few at a time, as many small lists would keep Python's garbage collector busy.
    """
    slices = batch.slices(rows, batch.SLICE_LENGTH)
    for first in slices:
        numbers: list[int] = []
        columns: list[list[Cell]] = [[] for _ in first[0][1]]
        room = batch.BATCH_SIZE
        for some in chain([first], slices):
            some_numbers, some_rows = zip(*some, strict=True)
            numbers += some_numbers
            for column, cells in zip(columns, zip(*some_rows, strict=True), strict=True):
                column += cells
            room -= len(some) * sum(len(cell or "") + batch.DOCUMENT_COST for cell in some_rows[-1])  # judged by one
            if room <= 0:
                break
        yield block_of(columns, np.array(numbers))


def block_of(columns: Sequence[Sequence[Any]], numbers: Ints) -> Block:
    """From columns of Python values."""
    kinds = [set(map(type, values)) for values in columns]
    with_stored_numbers = frozenset(at for at, own in enumerate(kinds) if StoredNumber in own)
    return Block(list(map(_cells_of, columns, kinds)), numbers, with_stored_numbers)


def _cells_of(values: Sequence[Any], kinds: set[type]) -> Cells:
    """None is an empty cell, and true and false are spelled as in JSON."""
    if not kinds <= {str, StoredNumber}:
        values = ["" if value is None else str(value).lower() if type(value) is bool else value for value in values]
    return list(values) if kinds & {list, dict} else arrays.strings(values)
