"""Numbers as people write them: 1,5 and 1.234,5 and 12% and −3."""

import re

import numpy as np
import pyarrow.compute as pc

from textgain._utils import arrays
from textgain._utils.arrays import Floats, Ints, Strings, matches

UNITS = "%$€£¥元"
AFFIX = r"^([+-]?)[$€£¥] ?| ?[%$€£元]$"
GROUPING = r"[ '’]"
# Keyed by the decimal mark. The other mark, or a blank, may group thousands.
STYLES = {
    mark: rf"(?i)^[+-]?(inf|infinity|((\d+|[1-9]\d{{0,2}}(([{other}]|{GROUPING})\d{{3}})+)([{mark}]\d*)?"
    rf"|[{mark}]\d+)(e[+-]?\d+)?)$"
    for mark, other in (".,", ",.")
}
CODE = r"^0\d+$"  # such as 007 or a postal code
ACCOUNTING_NEGATIVE = r"^\(([$€£¥]?\d[\d.,]*[.,]\d+)\)$"  # (3.50), but not the (3) of a list or a footnote
NAMED_UNIT = re.compile(r"\d( ?°?[^\W\d_]+(/[^\W\d_]+)?)$")  # such as kg, °C, km/h or 公斤


def bare(cells: Strings) -> Strings:
    """With a plain minus sign, and without a currency or a percent sign."""
    cells = pc.replace_substring(pc.utf8_normalize(cells, "NFKC"), "−", "-")
    if arrays.to_numpy(pc.starts_with(cells, "(")).any():
        cells = pc.replace_substring_regex(cells, ACCOUNTING_NEGATIVE, r"-\1")
    return pc.replace_substring_regex(cells, AFFIX, r"\1")


def without_shared_unit(cells: Strings) -> Strings:
    """The numbers alone, if every cell is a number and one same word, as in 72.4 kg. Otherwise the cells."""
    found = NAMED_UNIT.search(cells[0].as_py()) if len(cells) else None
    if found is None:
        return cells
    unit = found[1].strip()
    if not arrays.to_numpy(pc.ends_with(cells, unit)).all():
        return cells
    amounts = pc.utf8_rtrim_whitespace(pc.utf8_slice_codeunits(cells, 0, -len(unit)))
    return amounts if are_all(bare(amounts)) else cells


def parse(cells: Strings, mark: str) -> Floats:
    digits = pc.replace_substring_regex(cells, rf"{GROUPING}|\+|[{'.' if mark == ',' else ','}]", "")
    return arrays.to_numpy(pc.replace_substring(digits, ",", ".").cast("float64")).view(np.float64)


def values_of(cells: Strings, mark: str | None) -> Floats:
    """NaN for a word or a code. `mark` settles a cell such as 1.000, which is NaN too without one."""
    values, is_code = {}, matches(cells, CODE)
    for own, style in STYLES.items():
        values[own] = np.full(len(cells), np.nan)
        if len(fitting := np.flatnonzero(matches(cells, style) & ~is_code)):
            values[own][fitting] = parse(arrays.take(cells, fitting), own)
    is_doubtful = (values["."] < values[","]) | (values["."] > values[","])
    return np.where(is_doubtful, values[mark] if mark else np.nan, np.fmax(values["."], values[","]))


def are_all(cells: Strings) -> bool:
    """Whether each is a number under some decimal mark, as it stands."""
    return bool(matches(cells, "|".join(STYLES.values())).all())


def is_number(cell: str) -> bool:
    return are_all(bare(arrays.strings([cell.strip()])))


def whole(values: Floats | Ints) -> bool:
    return bool(np.isfinite(values).all() and (values == np.floor(values)).all())
