"""Cells to typed columns: numbers, dates or categories, and what is missing. Each distinct cell is read once."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from textgain._utils import arrays
from textgain._utils.arrays import Floats, Ints, Mask, Strings, matches
from textgain._utils.errors import InputError
from textgain._utils.parallel import column_map
from textgain._utils.wording import counted, listed, option
from textgain.corpus.census import check_spellings
from textgain.corpus.labels import fold
from textgain.tables.options import Marker, TableOptions
from textgain.tables.reading import notation
from textgain.tables.reading.notation import DATE_ORDERS, DAY_FIRST, MISSING, MONTH_FIRST, NAMED_UNIT, Markers
from textgain.tables.reading.table import Column, Table, is_identifier

SOME_NUMBERS = 5  # fewer different ones may be names, as in 3G and 4G
FEW_WORDS, FEW_SHARE = 3, 0.1  # among numbers, so few different words, or so small a share of the rows, are strays
# Among so few different numbers, a word with this share of a typical number's rows is one more level of a scale.
FEW_LEVELS, LEVEL_SHARE = 20, 0.25
OPEN_LEVEL = r"^\d+\+$"  # such as 6+, which is rare by its nature
SEAT = r"^\d+[A-Z]$"  # such as 12A, where the letter is no unit
VERSION = r"^\d+(\.(0|[1-9]\d*))?$"
MOST_STRAYS_NAMED = 20


@dataclass(frozen=True)
class Schema:
    """How a table's cells were read, so that a tree can read new rows alike."""

    missing: tuple[Marker, ...] = ()
    label_case: str | None = None
    notations: Mapping[str, str] = field(default_factory=dict)  # of the numbers and dates that were text
    decimal: str | None = None  # as it was given, like `day_first`
    day_first: bool | None = None
    numeric: Collection[str] = ()  # the columns of numbers or dates that the tree splits on


class Readings(NamedTuple):
    """The values of a column's distinct cells, under each notation that fits them all."""

    present: Ints  # the cells that are not missing, among its categories
    values: dict[str, Floats]


class CellParser:
    """Gives a table's columns their types, and refuses the cells that leave a doubt.

    A tree that is applied to the table gives the schema that it was grown with.
    """

    def __init__(self, table: Table, options: TableOptions, schema: Schema | None = None) -> None:
        self.table, self.options, self.schema = table, options, schema
        self.markers = Markers(options.missing_markers, [""] if table.is_text and table.has_exact_cells else MISSING)
        self.notations: dict[str, str] = {}

    def parse(self) -> Schema:
        """Type the table's columns in place, and tell how they were read."""
        table, options = self.table, self.options
        texts = {at: _trimmed(column) for at, column in enumerate(table.columns) if self._may_be_numbers(at)}
        most_cells = max((len(column.categories) for column in texts.values()), default=0)  # distinct ones
        found = dict(zip(texts, column_map(self._readings_if_any, texts.items(), most_cells), strict=True))
        # One column's notation settles a doubt in another.
        written = [own for at, own in found.items() if own and not table.fields[at].has_stored_numbers]
        shown = {next(iter(readings.values)) for readings in written if len(readings.values) == 1}
        for at, column in enumerate(table.columns):
            readings = found.get(at) if self._is_needed(column) else None
            table.columns[at] = self._parsed(at, texts[at], readings, shown) if readings else self._cleaned(at, column)
        table.notes += self.markers.idle_notes()
        return Schema(options.missing_markers, options.label_case, self.notations, options.decimal, options.day_first)

    def _may_be_numbers(self, at: int) -> bool:
        table, column = self.table, self.table.columns[at]
        is_ruled_out = at in table.categorical | table.dropped or table.fields[at].kind in ("categorical", "text")
        if is_ruled_out or not column.is_text:
            return False
        if table.is_text or self.options.decimal or self._was_numeric(column):
            return True
        # A data frame's strings were meant as strings, unless a unit or a cell such as ? made strings of them all.
        return len(column.categories) > SOME_NUMBERS and not notation.are_numbers(_trimmed(column).categories)

    def _cleaned(self, at: int, column: Column) -> Column:
        """Mark the missing cells of a column that keeps its type, and settle its letter case."""
        table, label_case = self.table, self.options.label_case
        if table.is_text or self.markers.given:
            # Among a data frame's categories ? is one more, and a tree may have been grown on those.
            usual = () if not table.is_text else [""] if self.schema else self.markers.usual
            markers, precision = replace(self.markers, usual=usual), table.precisions.get(at, float)
            column = markers.applied(_trimmed(column), self._known_mark(at) or ".", precision)
        is_checked = label_case is None and not table.has_exact_cells and at not in table.dropped
        if not (is_checked or label_case == "fold") or not column.is_text or is_identifier(column):
            return column
        cells = column.categories.to_pylist()
        if is_checked:
            check_spellings(cells, lambda cell: f"{table.place_of(column, cells.index(cell))}, column {column.name}")
            return column
        return replace(column, categories=arrays.strings(list(map(fold, cells)))).tidied()

    def _known_mark(self, at: int) -> str | None:
        """Find the decimal mark that is given, or else the one that the tree was grown with."""
        own, earlier = self.table.fields[at], self.schema or Schema()
        if own.has_stored_numbers:
            return "."
        return self.options.decimal or earlier.notations.get(own.name, earlier.decimal)

    def _known_order(self, column: Column) -> str | None:
        orders, earlier = {True: DAY_FIRST, False: MONTH_FIRST, None: None}, self.schema or Schema()
        return orders[self.options.day_first] or earlier.notations.get(column.name, orders[earlier.day_first])

    def _was_numeric(self, column: Column) -> bool:
        return self.schema is not None and column.name in self.schema.numeric

    def _is_needed(self, column: Column) -> bool:
        return self.schema is None or self._was_numeric(column)

    def _readings_if_any(self, item: tuple[int, Column]) -> Readings | None:
        at, column = item
        is_missing = self.markers.among_texts(column.categories, None)
        present = np.flatnonzero(~is_missing & ~matches(column.categories, notation.NOT_A_NUMBER))
        try:
            numbers = {} if self.table.fields[at].kind == "date" else self._numbers(at, column, present)
            values = numbers or self._dates(column, present)
        except InputError:
            if self._is_needed(column):
                raise
            return None  # a column that a tree does not split on may show the notation, but its faults do not matter
        return Readings(present, values) if values else None

    def _numbers(self, at: int, column: Column, present: Ints) -> dict[str, Floats]:
        is_declared = self.table.fields[at].kind == "numeric"
        cells = written = arrays.take(column.categories, present)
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
        if len(cells) <= SOME_NUMBERS and not self._was_numeric(column):
            return False
        # Arrow takes a millisecond to compile a pattern with letters, which the first cell spares most columns.
        if not (len(cells) and cells[0].as_py()[-1:].isalpha() and matches(cells, r"^\PL*" + NAMED_UNIT).all()):
            return False
        are_many = len(cells) > FEW_LEVELS and not matches(cells, SEAT).all()
        return are_many or self._was_numeric(column) or len(notation.units(cells).unique()) == 1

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
        are_dates, own = set(choices) <= set(DATE_ORDERS), self.table.fields[at]
        known = self._known_order(column) if are_dates else self._known_mark(at)
        chosen = known if known in choices else self._notation(column, readings, shown & set(choices))
        are_surely_numbers = own.kind == "numeric" or own.has_stored_numbers or at in self.table.kept_numeric
        if chosen == "." and self.schema is None and not are_surely_numbers:
            self._check_not_versions(column, present)
        values = np.full(len(column.categories) + 1, np.nan)
        values[present] = choices[chosen or next(iter(choices))]
        values[self.markers.among_numbers(values, chosen or next(iter(choices)))] = np.nan
        if chosen:
            self.notations[column.name] = chosen
        return Column(column.name, values.take(column.values), is_date=are_dates)

    def _notation(self, column: Column, readings: Readings, shown: set[str]) -> str | None:
        """Choose among the notations that fit. None says that all give the same values."""
        present, choices = readings
        for candidates in (choices, shown):
            if len(candidates) == 1:
                return next(iter(candidates))
        doubtful = present[np.not_equal(*choices.values())]
        if not len(doubtful):
            return None
        cells = arrays.take(column.categories, doubtful)
        if DAY_FIRST in choices:
            doubt = f"may start with the day or the month; add {option(day_first=True)} or {option(day_first=False)}"
        else:
            # Only in a CSV file may a point group thousands, and a program writes three decimals in every cell.
            delimiter = self.table.delimiter
            is_from_program = delimiter is None or (delimiter == "," and len(doubtful) == len(present))
            if is_from_program and not matches(cells, ",").any():
                return "."
            mark = "comma" if "," in cells[0].as_py() else "point"
            doubt = f"may hold a decimal {mark} or a thousands mark; add {option(decimal=',')} or {option(decimal='.')}"
        raise InputError(f"{self.table.place_of(column, doubtful[0])}: {cells[0]} in column {column.name} {doubt}")

    def _check_not_versions(self, column: Column, present: Ints) -> None:
        """Refuse 3.1 beside 3.10, which would merge. A cell such as 3.05 shows that they are plain numbers."""
        if not all(matches(arrays.take(column.categories, part), VERSION).all() for part in (present[:100], present)):
            return
        cells = arrays.take(column.categories, present)
        shorter = pc.utf8_rtrim(cells, "0")
        is_twin = matches(cells, r"\.\d+0$") & (arrays.find(shorter, cells) >= 0)
        if is_twin.any():
            at = int(is_twin.argmax())
            held = f"{shorter[at]} and {cells[at]}, which are one number but two versions; write them alike"
            raise self._refusal(column, present[at], held, option(keep_numeric=column.name))

    def _refusal(self, column: Column, category: int, held: str, *additions: str) -> InputError:
        if self.schema is None:  # a grown tree cannot take its numbers as categories
            additions = (*additions, option(categorical=column.name))
        ways_out = f", or add {', or '.join(additions)}" if additions else ""
        return InputError(f"{self.table.place_of(column, category)}: column {column.name} holds {held}{ways_out}")


def _trimmed(column: Column) -> Column:
    if not column.is_text:
        return column
    return replace(column, categories=pc.utf8_trim_whitespace(column.categories.cast("large_string")))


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
