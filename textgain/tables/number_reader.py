"""Which columns of text are numbers, and what they are. Each distinct cell is read once."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from textgain._utils import arrays
from textgain._utils.arrays import Ints, Mask, Strings
from textgain._utils.errors import InputError
from textgain._utils.parallel import column_map
from textgain._utils.wording import counted, listed, option
from textgain.tables import numbers
from textgain.tables.columns import Column
from textgain.tables.markers import Markers
from textgain.tables.options import TableOptions
from textgain.tables.precedent import CellReading, Precedent
from textgain.tables.table import Table

NOT_A_NUMBER = r"(?i)^(na|n/a|#n/a|nan|null|none|\\N|-|–|—|\.)$"  # missing too, in a column of numbers
# A column is one of numbers with stray cells if it has some different numbers, and the other cells are few.
SOME_NUMBERS, FEW_CELLS, FEW_SHARE = 5, 3, 0.1
MANY_NUMBERS, FEW_WORDS = 10, 2
# Among so few different numbers, a word with this share of a typical number's rows is one more level of a scale.
FEW_LEVELS, LEVEL_SHARE = 20, 0.25
OPEN_LEVEL = r"^\d+\+$"  # such as 6+, which is rare by its nature
MOST_STRAYS_NAMED = 20


class Spelled(NamedTuple):
    """A column whose cells are all numbers."""

    present: Ints  # among its categories
    cells: Strings  # those, without units
    marks: str  # the decimal marks under which all are numbers: one, or both


@dataclass
class NumberReader:
    table: Table
    options: TableOptions
    markers: Markers
    delimiter: str | None = None  # of a CSV file
    precedent: Precedent | None = None  # where a tree is applied

    def read(self, columns: dict[int, Column]) -> dict[int, Column]:
        """Those that are numbers. One column's decimal mark settles a doubt in another."""
        most_cells = max((len(column.categories) for column in columns.values()), default=0)  # distinct ones
        found = dict(zip(columns, column_map(self._spelled_if_needed, columns.values(), most_cells), strict=True))
        written = [own for at, own in found.items() if own and columns[at].name not in self.table.stored_numbers]
        shown = {spelled.marks for spelled in written if len(spelled.marks) == 1}
        shown_mark = shown.pop() if len(shown) == 1 else None
        return {
            at: self._parsed(columns[at], spelled, self.known_mark(columns[at]) or shown_mark)
            for at, spelled in found.items()
            if spelled and self._is_needed(columns[at])
        }

    def known_mark(self, column: Column) -> str | None:
        """The decimal mark that is given, or else the one that the tree was grown with. Either is only for text."""
        if column.name in self.table.stored_numbers:
            return "."
        earlier = self.precedent.reading if self.precedent else CellReading()
        return self.options.decimal or earlier.column_marks.get(column.name, earlier.decimal)

    def was_numeric(self, column: Column) -> bool:
        return self.precedent is not None and column.name in self.precedent.numeric

    def _is_needed(self, column: Column) -> bool:
        return self.precedent is None or self.was_numeric(column)

    def _spelled_if_needed(self, column: Column) -> Spelled | None:
        """A column that a tree does not split on may show the decimal mark, but its faults do not matter."""
        try:
            return self._spelled(column)
        except InputError:
            if self._is_needed(column):
                raise
            return None

    def _spelled(self, column: Column) -> Spelled | None:
        is_missing = self.markers.among_texts(column.categories, None) | arrays.matches(column.categories, NOT_A_NUMBER)
        present = np.flatnonzero(~is_missing)
        written = arrays.take(column.categories, present)
        if len(written) > SOME_NUMBERS or self.was_numeric(column):  # a few, as in 3G and 4G, are names
            written = numbers.without_shared_unit(written)
        cells, is_declared = numbers.bare(written), column.name in self.table.declared_numeric
        fits = {mark: arrays.matches(cells, style) for mark, style in numbers.STYLES.items()}
        if marks := "".join(mark for mark, fit in fits.items() if fit.all()):
            if not is_declared and (not len(cells) or arrays.matches(cells, numbers.CODE).any()):
                return None
            self._check_units(column, present, written)
            return Spelled(present, cells, marks)
        is_number = max(fits.values(), key=np.sum)
        if is_declared or (fits["."] | fits[","]).all() or _has_few_strays(column, present, is_number):
            raise self._stray_error(column, present[~is_number])
        return None

    def _stray_error(self, column: Column, strays: Ints) -> InputError:
        cells = arrays.to_list(arrays.take(column.categories, strays))
        found, additions = repr(listed(cells[:1])), []
        if len(cells) > 1:
            found += f" and {counted(len(cells) - 1, 'other value')}"
        if len(cells) <= MOST_STRAYS_NAMED:
            kept = self.markers.given
            additions.append(option(missing=[*kept, *cells]))
        return InputError(
            f"{self.table.place_of(column, int(strays[0]))}: column {column.name} holds numbers, but also {found};"
            f" correct {'them' if len(cells) > 1 else 'it'}{self._other_ways_out(column, additions)}"
        )

    def _other_ways_out(self, column: Column, additions: Sequence[str] = ()) -> str:
        if self.precedent is None:  # a grown tree cannot take its numbers as categories
            additions = [*additions, option(categorical=column.name)]
        return f", or add {', or '.join(additions)}" if additions else ""

    def _check_units(self, column: Column, present: Ints, written: Strings) -> None:
        """5% beside 0.05 is the same number or not, and $5 beside €5 is not."""
        units = pc.replace_substring_regex(pc.utf8_normalize(written, "NFKC"), f"[^{numbers.UNITS}]+", "")
        examples = {}
        for unit in set(units.unique().to_pylist()):
            rows = np.flatnonzero((arrays.find(units, arrays.strings([unit])) >= 0) & arrays.matches(written, "[1-9]"))
            if len(rows) and (unit or "%" in units.unique().to_pylist()):
                examples[unit] = int(present[rows[0]])
        if len(examples) > 1:
            first, second = sorted(examples.values())[:2]
            raise InputError(
                f"{self.table.place_of(column, second)}: column {column.name} holds numbers such as"
                f" {column.categories[first]}, but also {column.categories[second]}, in another unit; write all in"
                f" one{self._other_ways_out(column)}"
            )

    def _parsed(self, column: Column, spelled: Spelled, known: str | None) -> Column:
        mark = spelled.marks if len(spelled.marks) == 1 else known
        if mark is None and len(doubtful := np.flatnonzero(self._doubtful(spelled.cells))):
            category = int(spelled.present[doubtful[0]])
            cell = column.categories[category].as_py()
            raise InputError(
                f"{self.table.place_of(column, category)}: {cell} in column {column.name} may hold a decimal"
                f" {'comma' if ',' in cell else 'point'} or a thousands mark;"
                f" add {option(decimal=',')} or {option(decimal='.')}"
            )
        values = np.full(len(column.categories) + 1, np.nan)
        values[spelled.present] = numbers.parse(spelled.cells, mark or ".")
        values[self.markers.among_numbers(values, mark or ".")] = np.nan
        if mark or arrays.matches(spelled.cells, r"\.").any():
            self.table.decimal_marks[column.name] = mark or "."
        return Column(column.name, values.take(column.values))

    def _doubtful(self, cells: Strings) -> Mask:
        """Of cells that are numbers under both marks, those that would be different numbers."""
        has_point = arrays.matches(cells, r"\.")
        has_three_decimals = self.delimiter == "," and has_point.all()  # as a program writes them
        return arrays.matches(cells, ",") | (has_point & (self.delimiter is not None and not has_three_decimals))


def _has_few_strays(column: Column, present: Ints, is_number: Mask) -> bool:
    rows = np.bincount(column.values, minlength=len(column.categories))[present]
    different, strays = int(is_number.sum()), int(rows[~is_number].sum())
    if different < SOME_NUMBERS:
        return False
    others = arrays.take(column.categories, present[~is_number])
    if different <= FEW_LEVELS:
        is_frequent = rows[~is_number] >= max(LEVEL_SHARE * float(np.median(rows[is_number])), 2)
        if (is_frequent | arrays.matches(others, OPEN_LEVEL)).all():
            return False
    are_few_cells = strays <= min(max(FEW_CELLS, FEW_SHARE * rows.sum()), rows.sum() / 3)
    are_like_numbers = arrays.matches(others, r"^[^\pL\d]+[\d.,]+[^\pL\d]*$")  # such as <5: marks, but no letter
    are_few_words = np.count_nonzero(~are_like_numbers) <= FEW_WORDS and different > len(others)
    return bool(are_few_cells or (different >= MANY_NUMBERS and are_few_words))
