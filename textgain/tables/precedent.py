"""How a tree's table was read, so that new rows are read alike."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from textgain.tables.options import Marker


@dataclass(frozen=True)
class CellReading:
    """What the cells meant. A file's layout and encoding are its own, and no part of this."""

    missing: tuple[Marker, ...] = ()
    label_case: str | None = None
    decimal: str | None = None  # as it was given
    column_marks: Mapping[str, str] = field(default_factory=dict)  # the decimal mark that each was read with


@dataclass(frozen=True)
class Precedent:
    """The names of the columns that a tree splits on, and how they were read."""

    numeric: Collection[str]
    categorical: Collection[str]
    reading: CellReading
