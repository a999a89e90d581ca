"""A table in memory."""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from textgain._utils.arrays import Ints, Mask
from textgain._utils.wording import counted, option
from textgain.corpus.names import column_position
from textgain.corpus.options import ColumnName, as_list
from textgain.tables.columns import Column
from textgain.tables.options import TableOptions
from textgain.tables.precedent import Precedent


@dataclass
class Table:
    name: str
    names: list[str]
    # The columns that the user named:
    categorical: set[int] = field(default_factory=set)
    dropped: set[int] = field(default_factory=set)
    columns: list[Column] = field(default_factory=list)
    declared_numeric: set[str] = field(default_factory=set)
    notes: list[str] = field(default_factory=list)
    unit: str = "row"
    row_numbers: Ints | None = None
    target: int | None = None  # where the file declares one
    ignored: set[int] = field(default_factory=set)  # such as a stored index
    skipped_rows: int = 0  # as they had no target
    decimal_marks: dict[str, str] = field(default_factory=dict)  # of the columns of numbers that were text
    stored_numbers: set[str] = field(default_factory=set)  # the columns that a workbook or JSON holds as numbers

    @staticmethod
    def named(name: str, titles: list[str], options: TableOptions, precedent: Precedent | None = None) -> "Table":
        """With no columns yet."""
        table = Table(name, unique_names(titles))
        table.categorical = {table.position(wanted, "categorical") for wanted in as_list(options.categorical)}
        if precedent:
            table.categorical = {at for at, own in enumerate(table.names) if own in precedent.categorical}
        table.dropped = {table.position(wanted, "drop") for wanted in as_list(options.drop)}
        return table

    @property
    def rows(self) -> int:
        return len(self.columns[0].values) if self.columns else 0

    @property
    def remaining(self) -> list[int]:
        """The columns that neither the user nor the file leaves out."""
        left_out = self.dropped | self.ignored
        return [at for at in range(len(self.columns)) if at not in left_out]

    def position(self, wanted: ColumnName, parameter: str) -> int:
        return column_position(wanted, self.names, option(parameter), self.name)

    def target_position(self, wanted: ColumnName | None) -> int:
        if wanted is not None:
            return self.position(wanted, "target")
        return max(self.remaining, default=0) if self.target is None else self.target

    def skip(self, is_skipped: Mask) -> None:
        self.skipped_rows += int(is_skipped.sum())
        self.keep(np.flatnonzero(~is_skipped))

    def drop_duplicates(self) -> None:
        if compared := [self.columns[at] for at in self.remaining]:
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
