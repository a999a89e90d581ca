"""Numbers as people write them: 1,5 and 1.234,5 and 12% and −3."""

import numpy as np
import pyarrow.compute as pc

from textgain._utils import arrays
from textgain._utils.arrays import Floats, Strings, matches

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


def bare(cells: Strings) -> Strings:
    return pc.replace_substring_regex(pc.replace_substring(pc.utf8_normalize(cells, "NFKC"), "−", "-"), AFFIX, r"\1")


def parse(cells: Strings, mark: str) -> Floats:
    digits = pc.replace_substring_regex(cells, rf"{GROUPING}|\+|[{'.' if mark == ',' else ','}]", "")
    return arrays.to_numpy(pc.replace_substring(digits, ",", ".").cast("float64"))


def are_all(cells: Strings) -> bool:
    """Whether each is a number under some decimal mark, as it stands."""
    return bool(matches(cells, "|".join(STYLES.values())).all())


def is_number(cell: str) -> bool:
    return are_all(bare(arrays.strings([cell.strip()])))


def whole(values: Floats) -> bool:
    return bool(np.isfinite(values).all() and (values == np.floor(values)).all())
