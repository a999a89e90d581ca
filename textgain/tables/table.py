"""A table in memory, and the options for reading one."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from typing import Any

import numpy as np

from textgain._utils.arrays import Ints
from textgain._utils.errors import check_choice, check_names
from textgain._utils.wording import counted
from textgain.corpus.names import column_position
from textgain.corpus.options import ReadOptions
from textgain.tables import numbers
from textgain.tables.columns import Column

FOR_TEXT_ONLY = ("text", "label", "label_from", "label_file", "label_separator", "line_pattern", "classes")


@dataclass(frozen=True, kw_only=True)
class TableOptions(ReadOptions):
    categorical: str | int | Sequence[str | int] = ()
    keep_numeric: str | int | Sequence[str | int] = ()
    drop: str | int | Sequence[str | int] = ()
    missing: str | Sequence[str] = ()
    decimal: str | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.decimal is not None:
            check_choice("decimal", self.decimal, numbers.STYLES)
        for name in ("categorical", "keep_numeric", "drop", "missing"):
            given = getattr(self, name)
            object.__setattr__(self, name, (given,) if isinstance(given, str | int) else tuple(given or ()))

    @staticmethod
    def of(**options: Any) -> "TableOptions":
        check_names(options, [option.name for option in fields(TableOptions) if option.name not in FOR_TEXT_ONLY])
        return TableOptions(**options)


@dataclass
class Table:
    name: str
    names: list[str]
    # The columns that the user named:
    categorical: set[int]
    dropped: set[int]
    columns: list[Column] = field(default_factory=list)
    declared_numeric: set[str] = field(default_factory=set)
    notes: list[str] = field(default_factory=list)
    unit: str = "row"
    row_numbers: Ints | None = None
    target: int | None = None  # where the file declares one
    ignored: set[int] = field(default_factory=set)  # such as a stored index

    @staticmethod
    def named(name: str, titles: list[str], options: TableOptions) -> "Table":
        """With no columns yet."""
        names = unique_names(titles)
        categorical, dropped = (
            {column_position(wanted, names, option, name) for wanted in given}  # type: ignore[union-attr]
            for given, option in ((options.categorical, "--categorical"), (options.drop, "--drop"))
        )
        return Table(name, names, categorical, dropped)

    def drop_duplicates(self) -> None:
        if compared := [column for at, column in enumerate(self.columns) if at not in self.dropped | self.ignored]:
            codes = np.column_stack([column.as_categories().values for column in compared])
            kept = np.sort(np.unique(codes, axis=0, return_index=True)[1])
            self.notes.append(counted(len(codes) - len(kept), "duplicate row") + " dropped")
            self.keep(kept)

    def keep(self, rows: Ints) -> None:
        self.row_numbers = rows + 1 if self.row_numbers is None else self.row_numbers[rows]
        self.columns = [column.take(rows) for column in self.columns]

    def place(self, row: int) -> str:
        return f"{self.name}, {self.unit} {row + 1 if self.row_numbers is None else self.row_numbers[row]}"

    def place_of(self, column: Column, category: int) -> str:
        return self.place(int(np.argmax(column.values == category)))


def unique_names(names: list[str]) -> list[str]:
    seen = Counter[str]()
    unique = []
    for name in names:
        seen[name] += 1
        unique.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return unique
