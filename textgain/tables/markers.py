"""Which cells mean missing. A marker that is a number goes by its value, so -999 is also -999.0."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textgain._utils import arrays
from textgain._utils.arrays import Floats, Mask, Strings
from textgain._utils.wording import listed, no_effect
from textgain.tables import numbers
from textgain.tables.columns import Column
from textgain.tables.options import Marker

MISSING = ("", "?")


@dataclass
class Markers:
    given: Sequence[Marker]
    usual: Sequence[str] = MISSING
    found: set[Marker] = field(default_factory=set)  # those of the given that some cell has matched

    def among_texts(self, cells: Strings, mark: str | None) -> Mask:
        """With no decimal mark, a cell such as 1.000 matches only a marker that is spelled the same."""
        is_missing = arrays.find(cells, arrays.strings(self.usual)) >= 0
        for marker in self.given:
            if isinstance(marker, str):
                is_missing |= self._noted(marker, arrays.find(cells, arrays.strings([marker])) >= 0)
        if any(not np.isnan(_value(marker, mark)) for marker in self.given):
            is_missing |= self.among_numbers(numbers.values_of(cells, mark), mark)
        return is_missing

    def among_numbers(self, values: Floats, mark: str | None, precision: type = float) -> Mask:
        """`precision` is the type in which the values were stored: a float32 cannot hold −99.9 itself."""
        is_missing = np.zeros(len(values), bool)
        for marker in self.given:
            with np.errstate(over="ignore"):
                stored = float(precision(_value(marker, mark)))
            is_missing |= self._noted(marker, values == stored)
        return is_missing

    def applied(self, column: Column, mark: str, precision: type = float) -> Column:
        """The column, of any type, with the marked cells missing."""
        if column.numeric:
            is_missing = self.among_numbers(column.values, mark, precision)
            return replace(column, values=np.where(is_missing, np.nan, column.values)) if is_missing.any() else column
        cells = column.categories
        if pa.types.is_integer(cells.type) or pa.types.is_floating(cells.type):
            values = arrays.to_numpy(cells.cast(pa.float64(), safe=False))
            is_missing = self.among_numbers(values, mark, precision)
        else:
            is_missing = self.among_texts(cells.cast(pa.large_string()), mark)
        if cells.type == pa.large_string():
            cells = pc.utf8_normalize(cells, "NFC")
        is_null = arrays.to_arrow(is_missing.view(np.uint8)).cast(pa.bool_())
        return replace(column, categories=pc.if_else(is_null, pa.nulls(len(cells), cells.type), cells)).tidied()

    def idle_notes(self) -> list[str]:
        unused = [marker for marker in self.given if marker not in self.found]
        return no_effect(["missing"], f"no cell is {listed(unused)}") if unused else []

    def _noted(self, marker: Marker, matches: Mask) -> Mask:
        if matches.any():
            self.found.add(marker)
        return matches


def _value(marker: Marker, mark: str | None) -> float:
    """NaN for a marker that is no number."""
    return float(numbers.values_of(arrays.strings([marker]), mark)[0] if isinstance(marker, str) else marker)
