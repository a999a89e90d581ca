"""Which columns of text hold numbers or dates, and what those are. Each distinct cell is read once."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from textgain._utils import arrays
from textgain._utils.arrays import Floats, Ints, Mask, Strings, matches
from textgain._utils.errors import InputError
from textgain._utils.parallel import column_map
from textgain._utils.wording import counted, listed, option
from textgain.tables import notation
from textgain.tables.notation import DATE_ORDERS, DAY_FIRST, MONTH_FIRST, NAMED_UNIT, Markers
from textgain.tables.options import TableOptions
from textgain.tables.table import Column, Precedent, Table

SOME_NUMBERS = 5  # fewer different ones may be names, as in 3G and 4G
FEW_WORDS, FEW_SHARE = 3, 0.1  # among numbers, so few different words, or so small a share of the rows, are strays
# Among so few different numbers, a word with this share of a typical number's rows is one more level of a scale.
FEW_LEVELS, LEVEL_SHARE = 20, 0.25
OPEN_LEVEL = r"^\d+\+$"  # such as 6+, which is rare by its nature
SEAT = r"^\d+[A-Z]$"  # such as 12A, where the letter is no unit
VERSION = r"^\d+(\.(0|[1-9]\d*))?$"
MOST_STRAYS_NAMED = 20


class Readings(NamedTuple):
    """The values of a column's distinct cells, under each notation that fits them all."""

    present: Ints  # the cells that are not missing, among its categories
    values: dict[str, Floats]


@dataclass
class NumberReader:
    """Turns a table's columns of text into numbers and dates, and refuses those that leave a doubt."""

    table: Table
    options: TableOptions
    markers: Markers
    delimiter: str | None = None  # of a CSV file
    precedent: Precedent | None = None  # where a tree is applied

    def read(self, columns: dict[int, Column]) -> dict[int, Column]:
        """Parse those that are numbers or dates. One column's notation settles a doubt in another."""
        most_cells = max((len(column.categories) for column in columns.values()), default=0)  # distinct ones
        found = dict(zip(columns, column_map(self._readings_if_any, columns.values(), most_cells), strict=True))
        written = [own for at, own in found.items() if own and columns[at].name not in self.table.stored_numbers]
        shown = {next(iter(readings.values)) for readings in written if len(readings.values) == 1}
        return {
            at: self._parsed(at, columns[at], readings, shown)
            for at, readings in found.items()
            if readings and self._is_needed(columns[at])
        }

    def known_mark(self, column: Column) -> str | None:
        """Find the decimal mark that is given, or else the one that the tree was grown with."""
        if column.name in self.table.stored_numbers:
            return "."
        earlier = self.precedent or Precedent()
        return self.options.decimal or earlier.notations.get(column.name, earlier.decimal)

    def _known_order(self, column: Column) -> str | None:
        orders, earlier = {True: DAY_FIRST, False: MONTH_FIRST, None: None}, self.precedent or Precedent()
        return orders[self.options.day_first] or earlier.notations.get(column.name, orders[earlier.day_first])

    def was_numeric(self, column: Column) -> bool:
        return self.precedent is not None and column.name in self.precedent.numeric

    def _is_needed(self, column: Column) -> bool:
        return self.precedent is None or self.was_numeric(column)

    def _readings_if_any(self, column: Column) -> Readings | None:
        is_missing = self.markers.among_texts(column.categories, None)
        present = np.flatnonzero(~is_missing & ~matches(column.categories, notation.NOT_A_NUMBER))
        try:
            values = self._numbers(column, present) or self._dates(column, present)
        except InputError:
            if self._is_needed(column):
                raise
            return None  # a column that a tree does not split on may show the notation, but its faults do not matter
        return Readings(present, values) if values else None

    def _numbers(self, column: Column, present: Ints) -> dict[str, Floats]:
        cells = written = arrays.take(column.categories, present)
        is_declared = column.name in self.table.declared_numeric
        if self._have_named_units(column, written):
            cells = pc.replace_substring_regex(written, NAMED_UNIT, r"\1")
        cells = notation.amounts(cells)
        fits = {mark: matches(cells, pattern) for mark, pattern in notation.NUMBER.items()}
        marks = self._fitting(column, present, fits, is_declared)
        if not marks or (not is_declared and (not len(cells) or matches(cells, notation.CODE).any())):
            return {}
        self._check_units(column, present, written)
        if len(marks) == 1 or matches(cells, "[.,]").any():
            return {mark: notation.parse_numbers(cells, mark) for mark in marks}
        return dict.fromkeys(marks, notation.parse_numbers(cells, "."))

    def _dates(self, column: Column, present: Ints) -> dict[str, Floats]:
        cells = arrays.take(column.categories, present)
        if not matches(cells[: 2 * MOST_STRAYS_NAMED], r"^\d+[-/.年]\d+[-/.月]\d").any():  # spares words a full pass
            return {}
        values = notation.parse_dates(cells)
        fits = {order: ~np.isnan(seconds) for order, seconds in values.items()}
        return {order: values[order] for order in self._fitting(column, present, fits, is_declared=False)}

    def _fitting(self, column: Column, present: Ints, fits: dict[str, Mask], is_declared: bool) -> list[str]:
        """List the notations that fit every cell. If one nearly does, refuse the cells that it leaves."""
        if whole_fits := [name for name, fit in fits.items() if fit.all()]:
            return whole_fits
        best, mixes_notations = max(fits.values(), key=np.sum), np.logical_or(*fits.values()).all()
        if not (is_declared or mixes_notations or _has_few_strays(column, present, best)):
            return []
        strays = present[~best]
        cells = arrays.to_list(arrays.take(column.categories, strays))
        others = f" and {counted(len(cells) - 1, 'other value')}; correct them" if cells[1:] else "; correct it"
        as_missing = [option(missing=[*self.markers.given, *cells])] if len(cells) <= MOST_STRAYS_NAMED else []
        held = f"{'dates' if DAY_FIRST in fits else 'numbers'}, but also {listed(cells[:1])!r}{others}"
        raise self._refusal(column, strays[0], held, *as_missing)

    def _have_named_units(self, column: Column, cells: Strings) -> bool:
        """Tell whether each cell ends in a unit. Some different cells must bear out one unit, and many several."""
        if len(cells) <= SOME_NUMBERS and not self.was_numeric(column):
            return False
        # Arrow takes a millisecond to compile a pattern with letters, which the first cell spares most columns.
        if not (len(cells) and cells[0].as_py()[-1:].isalpha() and matches(cells, r"^\PL*" + NAMED_UNIT).all()):
            return False
        are_many = len(cells) > FEW_LEVELS and not matches(cells, SEAT).all()
        return are_many or self.was_numeric(column) or len(notation.units(cells).unique()) == 1

    def _check_units(self, column: Column, present: Ints, written: Strings) -> None:
        """Refuse 5 kg beside 5 g, and $5 beside €5. A bare number is in doubt only beside a percentage."""
        names, codes = arrays.encode(notation.units(written))
        if len(names) == 1:
            return
        is_telling = matches(written, "[1-9]")  # 0 is the same in any unit
        if "%" not in names.to_pylist():
            is_telling &= ~arrays.is_blank(names)[codes]
        firsts = np.sort(present[is_telling][np.unique(codes[is_telling], return_index=True)[1]])
        if len(firsts) > 1:
            one, other = arrays.to_list(arrays.take(column.categories, firsts[:2]))
            held = f"numbers such as {one}, but also {other}, in another unit; write all in one"
            raise self._refusal(column, firsts[1], held)

    def _parsed(self, at: int, column: Column, readings: Readings, shown: set[str]) -> Column:
        present, choices = readings
        chosen = self._notation(column, readings, shown & set(choices))
        parsed = choices[chosen] if chosen else next(iter(choices.values()))
        if chosen == "." and self.precedent is None and at not in self.table.kept_numeric:
            self._check_not_versions(column, present, parsed)
        values = np.full(len(column.categories) + 1, np.nan)
        values[present] = parsed
        values[self.markers.among_numbers(values, chosen or next(iter(choices)))] = np.nan
        if chosen:
            self.table.decimal_marks[column.name] = chosen
        return Column(column.name, values.take(column.values), is_date=DAY_FIRST in choices or MONTH_FIRST in choices)

    def _notation(self, column: Column, readings: Readings, shown: set[str]) -> str | None:
        """Choose among the notations that fit. None says that all give the same values."""
        present, choices = readings
        if len(choices) == 1:
            return next(iter(choices))
        are_dates = tuple(choices) == DATE_ORDERS
        if (known := self._known_order(column) if are_dates else self.known_mark(column)) in choices:
            return known
        if len(shown) == 1:
            return shown.pop()
        doubtful = present[np.not_equal(*choices.values())]
        if not len(doubtful):
            return None
        cells = arrays.take(column.categories, doubtful)
        if are_dates:
            doubt = f"may start with the day or the month; add {option(day_first=True)} or {option(day_first=False)}"
        else:
            # Only in a CSV file may a point group thousands, and a program writes three decimals in every cell.
            is_from_program = self.delimiter is None or (self.delimiter == "," and len(doubtful) == len(present))
            if is_from_program and not matches(cells, ",").any():
                return "."
            mark = "comma" if "," in cells[0].as_py() else "point"
            doubt = f"may hold a decimal {mark} or a thousands mark; add {option(decimal=',')} or {option(decimal='.')}"
        raise InputError(f"{self.table.place_of(column, doubtful[0])}: {cells[0]} in column {column.name} {doubt}")

    def _check_not_versions(self, column: Column, present: Ints, values: Floats) -> None:
        """Refuse 3.1 beside 3.10, which would merge. A cell such as 3.05 shows that they are plain numbers."""
        ordered = np.sort(values)
        twins = ordered[1:][(ordered[1:] == ordered[:-1]) & (ordered[1:] != np.floor(ordered[1:]))]
        if not len(twins) or column.name in self.table.declared_numeric | self.table.stored_numbers:
            return
        if matches(arrays.take(column.categories, present), VERSION).all():
            pair = present[values == twins[0]][:2]
            held = " and ".join(arrays.to_list(arrays.take(column.categories, pair)))
            held += ", which are one number but two versions; write them alike"
            raise self._refusal(column, pair[1], held, option(keep_numeric=column.name))

    def _refusal(self, column: Column, category: int, held: str, *additions: str) -> InputError:
        if self.precedent is None:  # a grown tree cannot take its numbers as categories
            additions = (*additions, option(categorical=column.name))
        ways_out = f", or add {', or '.join(additions)}" if additions else ""
        return InputError(f"{self.table.place_of(column, category)}: column {column.name} holds {held}{ways_out}")


def _has_few_strays(column: Column, present: Ints, is_number: Mask) -> bool:
    different = int(is_number.sum())
    if different < SOME_NUMBERS:
        return False
    rows = np.bincount(column.values, minlength=len(column.categories))[present]
    others = arrays.take(column.categories, present[~is_number])
    is_frequent = rows[~is_number] >= max(LEVEL_SHARE * float(np.median(rows[is_number])), 2)
    if different <= FEW_LEVELS and (is_frequent | matches(others, OPEN_LEVEL)).all():
        return False
    words = np.count_nonzero(~matches(others, r"^[^\pL\d]+[\d.,]+[^\pL\d]*$"))  # which <5 is not
    return bool(rows[~is_number].sum() <= FEW_SHARE * rows.sum() or (words <= FEW_WORDS and different > len(others)))
