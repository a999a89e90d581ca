"""The audit's advice, and how much text each piece of it costs."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from textgain._utils.arrays import Ints, Mask
from textgain._utils.wording import as_messages, counted, listed, option, option_of
from textgain.analysis.findings import Fix
from textgain.analysis.study import Study
from textgain.tokenize.word_lists import read_list

HEADERS_COST = "Subject lines go too, and on 20 Newsgroups that costs about 4 points of accuracy"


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
        advice = "add " + option_of("the Tokenizer", **settings)
        return Fix(advice, removed / study.characters, remark=remark, strip=",".join(self.strip))


def exclusion(study: Study, terms: list[str]) -> Fix:
    """The fix that always works."""
    return Fix(f"add {option(exclude=terms)}", share_of_terms(study, study.rows(terms)))


@dataclass(frozen=True)
class Remedy:
    """One change that removes every flagged term, and no other text."""

    exclude: list[str]  # with the entries that the user excludes already
    advice: list[str]  # sentences, of which the last leads to the change

    @staticmethod
    def of(study: Study, flagged: list[str], fixes: Iterable[Fix]) -> "Remedy | None":
        trimmer = study.selection.trimmer
        included = set(trimmer.included(study.tokenizer, study.counts))
        terms = [term for term in flagged if term not in included]
        if not terms:
            return None
        advice = _broader_fixes(fixes)
        if staying := [term for term in flagged if term in included]:
            advice.append(f"These stay, as they are on the {option('include')} list: {listed(staying)}.")
        amount = Fix("", share_of_terms(study, study.rows(terms))).amount
        advice.append(f"To remove the {counted(len(terms), 'flagged term')} ({amount} of the text):")
        return Remedy([*read_list(trimmer.exclude, "exclude"), *terms], as_messages(advice))


def _broader_fixes(fixes: Iterable[Fix]) -> list[str]:
    """Of the fixes that strip the same thing, the one that takes least does nothing else."""
    least = {fix.strip: fix for fix in sorted(fixes, key=lambda fix: -fix.share) if fix.strip}
    return [
        f"A broader fix, {option(strip=strip)}, also stops other terms from the same place,"
        f" but takes {fix.amount} of the text{f': {HEADERS_COST}' if strip == 'headers' else ''}."
        for strip, fix in least.items()
    ]


def share_of_terms(study: Study, rows: Ints | Mask) -> float:
    """How much of the text some terms make up, by their occurrences."""
    occurrences = study.data.matrix.occurrences.sum(0)
    return float(np.sum(occurrences[rows]) / np.sum(occurrences))
