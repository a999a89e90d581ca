"""What the audit reports."""

from collections.abc import Iterable
from typing import NamedTuple

from textgain._utils.results import Row
from textgain._utils.wording import Message

COLUMNS = ("kind", "terms", "documents", "example", "place", "detail", "fix")
LONGEST_EXAMPLE = 240


class Fix(NamedTuple):
    advice: str
    share: float  # of the text, which following the advice removes
    of_what: str = "the corpus's text"
    remark: str = ""
    strip: str = ""  # the value of that setting, if the advice gives one

    @property
    def amount(self) -> str:
        return "under 0.1%" if 0 < self.share < 0.001 else f"{self.share:.1%}"

    def cost(self) -> str:
        return f"the fix removes {self.amount} of {self.of_what}{self.remark}"


class Finding(NamedTuple):
    row: Row
    fix: Fix


def finding(
    kind: str, *, documents: int, example: str, detail: str, fix: Fix, place: str = "", terms: Iterable[str] = ()
) -> Finding:
    row = {
        "kind": kind,
        "terms": list(terms),
        "documents": documents,
        "example": _one_short_line(example),
        "place": place,
        "detail": f"{detail}; {fix.cost()}",
        "fix": Message(fix.advice),
    }
    return Finding(row, fix)


def _one_short_line(text: str) -> str:
    line = " ".join(text[: 4 * LONGEST_EXAMPLE].split())
    return line if len(line) <= LONGEST_EXAMPLE else line[: LONGEST_EXAMPLE - 1] + "…"
