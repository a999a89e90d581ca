"""The options that say what a table's rows, columns and cells mean."""

from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral, Real
from typing import TypeAlias

from numpy.typing import ArrayLike

from textgain._utils.settings import COLUMNS, Choice, Flag, Text, Whole, setting
from textgain.corpus.options import ColumnName, FileParameters, ReadOptions, as_list

ColumnNames: TypeAlias = ColumnName | Sequence[ColumnName]
Marker: TypeAlias = str | float  # of a missing cell
TargetLike: TypeAlias = ColumnName | ArrayLike | None  # a column, the values themselves, or None for the last column


@dataclass(frozen=True, kw_only=True)
class ColumnOptions:
    """What a table's columns mean."""

    drop: ColumnNames = setting((), COLUMNS, "Leave this column out.")
    categorical: ColumnNames = setting((), COLUMNS, "Take this column's values as categories.")
    missing: Marker | Sequence[Marker] = setting(
        (),
        Text("TEXT", repeats=True, types=(str, Integral, Real)),
        "A cell that means missing, beside ? and an empty one.",
    )
    target_type: str | None = setting(
        None, Choice(("classes", "numeric")), "How to read the target; by default, by its values."
    )
    decimal: str | None = setting(None, Choice((".", ",")), "The decimal mark, where 1,234 could be either.")
    day_first: bool | None = setting(None, Flag(), "Whether 01/02/2025 is in February, where that is in doubt.")
    numeric: str = setting("best", Choice(("best", "mdl")), "Cut numbers at the best threshold, or by MDL.")
    keep_numeric: ColumnNames = setting((), COLUMNS, "Take this column as numbers, not as a row counter or versions.")
    skip_footer: int | None = setting(None, Whole(least=0), "Rows to leave out at the end, such as totals.")


class CellParameters(FileParameters, total=False):
    missing: Marker | Sequence[Marker]
    decimal: str | None
    day_first: bool | None


class TableParameters(CellParameters, total=False):
    drop: ColumnNames
    categorical: ColumnNames
    target_type: str | None
    numeric: str
    keep_numeric: ColumnNames
    skip_footer: int | None


@dataclass(frozen=True, kw_only=True)
class TableOptions(ColumnOptions, ReadOptions):
    """Every option for reading a table."""

    @property
    def missing_markers(self) -> tuple[Marker, ...]:
        return tuple(as_list(self.missing))
