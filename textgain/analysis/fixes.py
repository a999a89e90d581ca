"""The audit's advice, as this user would write it, and how much text each piece of it costs."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from textgain._utils.arrays import Ints, Mask
from textgain._utils.wording import IS_COMMAND, option
from textgain.analysis.findings import Fix
from textgain.analysis.study import Study

FLAGGED_FILE = "flagged.txt"


@dataclass(frozen=True)
class Cleaning:
    """Settings to add to the user's tokenizer."""

    strip: tuple[str, ...] = ()
    drop_lines: tuple[str, ...] = ()

    def applied(self, study: Study, documents: Iterable[int]) -> dict[int, str]:
        """The new cleaned text of each of these documents that changes."""
        own = study.tokenizer
        tokenizer = replace(own, strip=(*own.strip, *self.strip), drop_lines=(*own.drop_lines, *self.drop_lines))
        texts = {at: tokenizer.clean(study.texts[at]) for at in documents}
        return {at: text for at, text in texts.items() if text != study.cleaned_texts[at]}

    def fix(self, study: Study, rewritten: dict[int, str]) -> Fix:
        """`rewritten` is what these settings make of the corpus."""
        settings: dict[str, object] = {}
        if self.strip:
            settings["strip"] = ",".join(self.strip)
        if self.drop_lines:
            settings["drop_lines"] = list(self.drop_lines)
        removed = sum(len(study.cleaned_texts[at]) - len(text) for at, text in rewritten.items())
        remark = " (all the headers go, with any Subject line)" if "headers" in self.strip else ""
        return Fix(adding(option(**settings), to="the Tokenizer"), removed / study.characters, remark=remark)


def adding(options: str, to: str) -> str:
    """The command takes every option itself. In the library, some belong to another call."""
    return f"add {options}" if IS_COMMAND.get() else f"add {options} to {to}"


def exclusion(study: Study, terms: list[str]) -> Fix:
    """The fix that always works."""
    if IS_COMMAND.get():
        advice = f"write the terms with audit -o {FLAGGED_FILE} and add {option(exclude=FLAGGED_FILE)}"
    else:
        advice = f"add {option(exclude=terms)}"
    return Fix(advice, share_of_terms(study, study.rows(terms)))


def share_of_terms(study: Study, rows: Ints | Mask) -> float:
    """How much of the text some terms make up, by their occurrences."""
    occurrences = study.data.matrix.occurrences.sum(0)
    return float(np.sum(occurrences[rows]) / np.sum(occurrences))
