"""A table in memory, and the options for reading one."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from textgain.arrays import Ints
from textgain.corpus.names import column_position
from textgain.corpus.options import ReadOptions
from textgain.errors import check_choice, counted
from textgain.tables import numbers
from textgain.tables.columns import Column


@dataclass(frozen=True, kw_only=True)
class TableOptions(ReadOptions):
    categorical: str | int | Sequence[str | int] = ()
    keep_numeric: str | int | Sequence[str | int] = ()
    missing: str | Sequence[str] = ()
    decimal: str | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.decimal is not None:
            check_choice("decimal", self.decimal, numbers.STYLES)
        for name in ("categorical", "keep_numeric", "missing"):
            given = getattr(self, name)
            object.__setattr__(self, name, (given,) if isinstance(given, str | int) else tuple(given or ()))


@dataclass
class Table:
    name: str
    columns: list[Column]
    categorical: set[int]  # the columns that the user named
    declared_numeric: set[str] = field(default_factory=set)
    notes: list[str] = field(default_factory=list)
    unit: str = "row"
    row_numbers: Ints | None = None
    target: int | None = None  # where the file declares one
    ignored: set[int] = field(default_factory=set)  # such as a stored index

    def drop_duplicates(self) -> None:
        if self.columns:
            codes = np.column_stack([column.as_categories().values for column in self.columns])
            kept = np.sort(np.unique(codes, axis=0, return_index=True)[1])
            self.notes.append(counted(len(codes) - len(kept), "duplicate row") + " dropped")
            self.keep(kept)

    def keep(self, rows: Ints) -> None:
        self.row_numbers = rows + 1 if self.row_numbers is None else self.row_numbers[rows]
        self.columns = [column.take(rows) for column in self.columns]

    def place(self, row: int) -> str:
        return f"{self.name}, {self.unit} {row + 1 if self.row_numbers is None else self.row_numbers[row]}"


def unique_names(names: list[str]) -> list[str]:
    seen = Counter[str]()
    unique = []
    for name in names:
        seen[name] += 1
        unique.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return unique


def named_categorical(names: list[str], options: TableOptions, place: str) -> set[int]:
    wanted: Any = options.categorical
    return {column_position(name, names, "--categorical", place) for name in wanted}
