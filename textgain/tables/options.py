"""How to read a table's columns, and how to grow a tree."""

from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral, Real
from typing import TypeAlias

from numpy.typing import ArrayLike

from textgain._utils import limits
from textgain._utils.settings import COLUMNS, Choice, Number, Text, Whole, check_settings, setting
from textgain.corpus.options import ColumnName, FileParameters, ReadOptions, as_list
from textgain.tables.numbers import STYLES
from textgain.tables.rules import RULES

ColumnNames: TypeAlias = ColumnName | Sequence[ColumnName]
Marker: TypeAlias = str | float  # of a missing cell
TargetLike: TypeAlias = ColumnName | ArrayLike | None  # a column, the values themselves, or None for the last column


class AnyCaseChoice(Choice):
    def parse(self, text: str) -> str:
        return text.lower()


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
    decimal: str | None = setting(None, Choice(STYLES), "The decimal mark, where 1,234 could be either.")
    numeric: str = setting("best", Choice(("best", "mdl")), "Cut numbers at the best threshold, or by MDL.")
    keep_numeric: ColumnNames = setting((), COLUMNS, "Use this column although it looks like a row counter.")


class CellParameters(FileParameters, total=False):
    missing: Marker | Sequence[Marker]
    decimal: str | None


class TableParameters(CellParameters, total=False):
    drop: ColumnNames
    categorical: ColumnNames
    target_type: str | None
    numeric: str
    keep_numeric: ColumnNames


@dataclass(frozen=True, kw_only=True)
class TableOptions(ColumnOptions, ReadOptions):
    """All that reading a table takes."""

    fills_across_columns = True

    @property
    def missing_markers(self) -> tuple[Marker, ...]:
        return tuple(as_list(self.missing))


@dataclass(frozen=True, kw_only=True)
class TreeOptions:
    algorithm: str = setting("c45", AnyCaseChoice(RULES), "The rule that picks each split.")
    max_depth: int | None = setting(None, Whole(0, limits.MAX_DEPTH), "The most splits above a leaf.")
    min_leaf: int = setting(1, Whole(), "The fewest rows in a leaf.")
    alpha: float = setting(
        0.05,
        Number("above 0 and at most 1", lambda alpha: 0 < alpha <= 1),
        "The largest adjusted p-value at which CHAID splits.",
    )

    def __post_init__(self) -> None:
        check_settings(self)
