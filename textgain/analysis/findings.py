"""What the audit reports."""

from collections.abc import Iterable
from typing import Any

from textgain._utils.results import Row

COLUMNS = ("kind", "terms", "documents", "example", "place", "detail", "fix")
LONGEST_EXAMPLE = 240


def finding(
    kind: str, documents: Any, example: str, place: str, detail: str, fix: str, terms: Iterable[str] = ()
) -> Row:
    example = " ".join(example[: 4 * LONGEST_EXAMPLE].split())
    example = example if len(example) <= LONGEST_EXAMPLE else example[: LONGEST_EXAMPLE - 1] + "…"
    fix = f"add {fix}" if fix.startswith("--") else fix
    return dict(zip(COLUMNS, (kind, list(terms), int(documents), example, place, detail, fix), strict=True))
