"""How people write numbers, dates and missing values: 1.234,5 and 12% and 31/01/2025 and -999.

A notation settles what a cell alone cannot: the decimal mark of a number, or the order of day and month in a date.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textgain._utils import arrays
from textgain._utils.arrays import Floats, Mask, Strings, matches
from textgain._utils.wording import listed, no_effect
from textgain.corpus.records import with_nulls
from textgain.tables.options import Marker
from textgain.tables.reading.table import Column

MISSING = ("", "?")
NOT_A_NUMBER = r"(?i)^(na|n/a|#n/a|nan|nat|null|none|\\N|-|–|—|\.)$"  # missing too, among numbers or dates

SIGN_UNIT = r"^([+-]?)[$€£¥] ?| ?[%$€£元]$"
NAMED_UNIT = r"(\d) ?°?\pL+(/\pL+)?$"  # such as kg, °C, km/h or 公斤
GROUPING = r"[ '’]"
# Keyed by the decimal mark. The other mark, or a blank, may group thousands.
NUMBER = {
    mark: rf"(?i)^[+-]?(inf|infinity|((\d+|[1-9]\d{{0,2}}(([{other}]|{GROUPING})\d{{3}})+)([{mark}]\d*)?"
    rf"|[{mark}]\d+)(e[+-]?\d+)?)$"
    for mark, other in (".,", ",.")
}
CODE = r"^0\d+$"  # such as 007 or a postal code
ACCOUNTING_NEGATIVE = r"^\(([$€£¥]?\d[\d.,]*[.,]\d+)\)$"  # (3.50), but not the (3) of a list or a footnote

DAY_FIRST, MONTH_FIRST = DATE_ORDERS = "dmy", "mdy"
# Only with slashes, since 1.2.10 is a version. The years 40 to 69 could be of either century.
SHORT_YEARS = {"19": r"^(\d\d?/\d\d?/)([7-9]\d)\b", "20": r"^(\d\d?/\d\d?/)([0-3]\d)\b"}
DATE = (
    r"^(?:(?P<year>\d{4})[-/.年](?P<month>\d\d?)[-/.月](?P<day>\d\d?)日?"
    r"|(?P<first>\d\d?)[-/.](?P<second>\d\d?)[-/.](?P<last>\d{4}))"
    r"(?:[T ](?P<hours>[01]?\d|2[0-3]):(?P<minutes>[0-5]\d)(?::(?P<seconds>[0-5]\d(?:\.\d+)?))? ?(?P<half>[AP]M)?"
    r"(?:Z|UTC|(?P<zone_sign>[+-])(?P<zone_hours>\d\d):?(?P<zone_minutes>\d\d)?)?)?$"
)


def amounts(cells: Strings) -> Strings:
    """Strip currency and percent signs, and spell each minus plainly."""
    cells = pc.replace_substring(pc.utf8_normalize(cells, "NFKC"), "−", "-")
    if arrays.to_numpy(pc.starts_with(cells, "(")).any():
        cells = pc.replace_substring_regex(cells, ACCOUNTING_NEGATIVE, r"-\1")
    return pc.replace_substring_regex(cells, SIGN_UNIT, r"\1")


def units(cells: Strings) -> Strings:
    """Keep only each number's unit, which may be empty."""
    return pc.replace_substring_regex(pc.utf8_normalize(cells, "NFKC"), r"(\d[eE][+-]?\d|[\d .,'’()+−-])+", "")


def are_numbers(cells: Strings) -> bool:
    """Tell whether each cell, as it stands, is a number under some decimal mark."""
    return bool(matches(cells, "|".join(NUMBER.values())).all())


def parse_numbers(cells: Strings, mark: str) -> Floats:
    digits = pc.replace_substring_regex(cells, rf"{GROUPING}|\+|[{'.' if mark == ',' else ','}]", "")
    return arrays.to_numpy(pc.replace_substring(digits, ",", ".").cast("float64")).view(np.float64)


def parse_dates(cells: Strings) -> dict[str, Floats]:
    """Read dates under each order of day and month, as seconds since 1970 in UTC. Any other cell is NaN."""
    for century, short_year in SHORT_YEARS.items():
        cells = pc.replace_substring_regex(cells, short_year, rf"\1{century}\2")
    found = pc.extract_regex(cells, DATE)

    def text(name: str) -> Strings:
        return pc.coalesce(pc.struct_field(found, name), arrays.string(""))

    def number(name: str) -> Floats:
        return arrays.to_numpy(pc.utf8_lpad(text(name), 1, "0").cast("float64"))

    hours, half = number("hours"), arrays.find(text("half"), arrays.strings(["AM", "PM"]))
    hours = np.where(half < 0, hours, hours % 12 + 12 * half)
    zone = (60 * number("zone_hours") + number("zone_minutes")) * np.where(matches(text("zone_sign"), "-"), -1, 1)
    time = 3600 * hours + 60 * (number("minutes") - zone) + number("seconds")
    # A part that a cell lacks is 0, so a sum picks the one that it has.
    year, month, day = number("year") + number("last"), number("month"), number("day")
    first, second = number("first"), number("second")
    return {
        DAY_FIRST: _midnights(year, month + second, day + first) + time,
        MONTH_FIRST: _midnights(year, month + first, day + second) + time,
    }


def _midnights(year: Floats, month: Floats, day: Floats) -> Floats:
    months = (12 * (year - 1970) + month - 1).astype(np.int64).astype("datetime64[M]")
    days = months + (day - 1).astype(np.int64).astype("timedelta64[D]")
    exists = (month >= 1) & (month <= 12) & (days.astype(months.dtype) == months)
    return np.where(exists, days.astype("datetime64[s]").astype(np.int64), np.nan)


def values_of(cells: Strings, notation: str | None) -> Floats:
    """Read numbers or dates. A word or a code is NaN, and so is a cell such as 1.000 without a notation."""
    if notation in DATE_ORDERS:
        return parse_dates(cells)[notation]
    values = {mark: np.full(len(cells), np.nan) for mark in NUMBER}
    for mark, pattern in NUMBER.items():
        fitting = np.flatnonzero(matches(cells, pattern) & ~matches(cells, CODE))
        values[mark][fitting] = parse_numbers(arrays.take(cells, fitting), mark)
    is_doubtful = (values["."] < values[","]) | (values["."] > values[","])
    return np.where(is_doubtful, values[notation] if notation else np.nan, np.fmax(values["."], values[","]))


@dataclass
class Markers:
    """The cells that mean missing. A number or a date goes by its value, so -999 is also -999.0."""

    given: Sequence[Marker]
    usual: Sequence[str] = MISSING
    found: set[Marker] = field(default_factory=set)  # those of the given that some cell has matched

    def among_texts(self, cells: Strings, mark: str | None) -> Mask:
        """Find the marked cells. With no decimal mark, 1.000 matches only a marker that is spelled the same."""
        is_missing = arrays.find(cells, arrays.strings(self.usual)) >= 0
        for marker in self.given:
            if isinstance(marker, str):
                is_missing |= self._noted(marker, arrays.find(cells, arrays.strings([marker])) >= 0)
        if any(not np.isnan(_value(marker, mark)) for marker in self.given):
            is_missing |= self.among_numbers(values_of(cells, mark), mark)
        return is_missing

    def among_numbers(self, values: Floats, notation: str | None, precision: type = float) -> Mask:
        """Find the marked values. `precision` is the type that stored them: a float32 cannot hold −99.9 itself."""
        is_missing = np.zeros(len(values), bool)
        for marker in self.given:
            with np.errstate(over="ignore"):
                stored = float(precision(_value(marker, notation)))
            is_missing |= self._noted(marker, values == stored)
        return is_missing

    def applied(self, column: Column, mark: str, precision: type = float) -> Column:
        """Make the marked cells of a column of any type missing."""
        if column.numeric:
            is_missing = self.among_numbers(column.values, DAY_FIRST if column.is_date else mark, precision)
            return replace(column, values=np.where(is_missing, np.nan, column.values)) if is_missing.any() else column
        cells = column.categories
        if pa.types.is_integer(cells.type) or pa.types.is_floating(cells.type):
            values = arrays.to_numpy(cells.cast(pa.float64(), safe=False))
            is_missing = self.among_numbers(values, mark, precision)
        else:
            is_missing = self.among_texts(cells.cast(pa.large_string()), mark)
        if cells.type == pa.large_string():
            cells = pc.utf8_normalize(cells, "NFC")
        return replace(column, categories=with_nulls(cells, is_missing)).tidied()

    def idle_notes(self) -> list[str]:
        unused = [marker for marker in self.given if marker not in self.found]
        return no_effect(["missing"], f"no cell is {listed(unused)}") if unused else []

    def _noted(self, marker: Marker, is_marked: Mask) -> Mask:
        if is_marked.any():
            self.found.add(marker)
        return is_marked


def _value(marker: Marker, notation: str | None) -> float:
    if isinstance(marker, str):
        return float(values_of(arrays.strings([marker]), notation)[0])
    return np.nan if notation in DATE_ORDERS else float(marker)
