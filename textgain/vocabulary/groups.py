"""A vocabulary's groups as people see them: each one's class, its leading terms and its column's name."""

import re

import numpy as np

from textgain._utils import arrays
from textgain._utils.arrays import Ints
from textgain._utils.results import Results
from textgain.counts import TermCounts
from textgain.trimming.groups import Profiles, group_classes
from textgain.trimming.ranking import ranked

LEADING_TERMS, TERMS_IN_NAME = 8, 3
LONGEST_PART = 30  # characters of a class or a term in a name
COLUMNS = ("group", "class", "terms", "leading_terms")


def group_table(counts: TermCounts, groups: Ints, notes: list[str]) -> Results:
    """Beside its columns, a row holds the `name` of the group's column."""
    evidence = Profiles.of_counts(counts).strengths * counts.frequencies
    owners = group_classes(counts, groups).tolist()
    rows = []
    for group, owner in enumerate(owners):
        members = np.flatnonzero(groups == group)
        best = members[ranked(evidence[members], counts.terms, LEADING_TERMS, members)]
        leading = arrays.to_list(arrays.take(counts.terms, best))
        name = None if owner < 0 else counts.classes[owner]
        parts = [f"g{group + 1:0{len(str(len(owners)))}}", "none" if name is None else name, *leading[:TERMS_IN_NAME]]
        column = "_".join(_plain(str(part)) for part in parts)
        rows.append(
            {"group": group + 1, "class": name, "terms": len(members), "leading_terms": leading, "name": column}
        )
    return Results(rows, COLUMNS, notes)


def _plain(part: str) -> str:
    """LightGBM and XGBoost refuse some ASCII marks in a column's name."""
    return re.sub(r"[^\w.\-\xa1-\U0010ffff]+", "-", part)[:LONGEST_PART]
