"""What the audit examines and reports: the top terms, its findings, and its fixes with the text that each costs."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy import sparse

from textgain._utils.arrays import Csc, Csr, Ints, Mask
from textgain._utils.results import Row
from textgain._utils.wording import Message, as_messages, counted, listed, option, option_of
from textgain.analysis.study import Study
from textgain.tokenize.word_lists import read_list

COLUMNS = ("kind", "terms", "documents", "example", "place", "detail", "fix")
LONGEST_EXAMPLE = 240


TOP_TERMS = 200


HEADERS_COST = "Subject lines go too, and on 20 Newsgroups that costs about 4 points of accuracy"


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


class TopTerms:
    """The best of the vocabulary and each class's keywords. Here a term's number is its position in `terms`."""

    def __init__(self, study: Study) -> None:
        self.study = study
        owners = {row["term"]: row["class"] for row in study.vocabulary.table()[:TOP_TERMS]}
        for row in study.keywords:
            # A variant takes the place of a keyword that is excluded. It is spelled as in the texts.
            variants = (max(study.tokenizer(text), key=len, default=text) for text in row.get("variants", ()))
            owners |= {term: row["class"] for term in (row["term"], *variants) if term not in owners}
        rows = dict(zip(owners, study.rows(list(owners)), strict=True))
        self.terms: list[str] = [term for term, owner in owners.items() if owner is not None and rows[term] >= 0]
        self._rows = np.array([rows[term] for term in self.terms], int)
        position = {name: at for at, name in enumerate(study.counts.classes)}
        in_class = study.data.membership.matrix.tocsc()[:, [position[owners[term]] for term in self.terms]]
        # Documents × terms: those of the term's own class that hold it, and so make it a top term.
        self.support: Csc = (study.data.presence[:, self._rows] * in_class).tocsc()
        self._vocabulary = replace(
            study.vocabulary,
            groups=None,
            counts=replace(study.counts.of_terms(self.terms), from_tokens=False),
            tokenizer=replace(study.tokenizer, strip=(), drop_lines=()),
        )

    def named(self, numbers: Ints | Sequence[int]) -> list[str]:
        return [self.terms[number] for number in numbers]

    def exclusion(self, numbers: list[int]) -> Fix:
        """The fix that always works."""
        return Fix(f"add {option(exclude=self.named(numbers))}", share_of_terms(self.study, self._rows[numbers]))

    def found_in(self, texts: list[str]) -> Csr:
        """Texts × terms, for texts that are cleaned already."""
        return sparse.csr_array(self._vocabulary.transform(texts))

    def lost_in(self, rewritten: dict[int, str]) -> Csr:
        """Documents × terms: the support that is lost if some documents get these cleaned texts."""
        documents = np.array(list(rewritten), int)
        before = self.support.tocsr()[documents]
        lost = (before - before * self.found_in(list(rewritten.values()))).tocoo()
        return sparse.csr_array((lost.data, (documents[lost.row], lost.col)), shape=self.support.shape)

    def mostly(self, lost: "Csr | Csc") -> Mask:
        """The terms that would lose most of their support with these presences."""
        return 2 * (self.support * lost).sum(0) > self.support.sum(0)


@dataclass(frozen=True)
class Cleaning:
    """Settings to add to the user's tokenizer."""

    strip: tuple[str, ...] = ()
    drop_lines: tuple[str, ...] = ()

    def applied(self, study: Study, documents: Iterable[int]) -> dict[int, str]:
        """The new cleaned text of each of these documents that changes."""
        given = study.tokenizer
        tokenizer = replace(given, strip=(*given.strip, *self.strip), drop_lines=(*given.drop_lines, *self.drop_lines))
        texts = {at: tokenizer.clean(study.texts[at]) for at in documents}
        return {at: text for at, text in texts.items() if text != study.cleaned_texts[at]}

    def fix(self, study: Study, rewritten: dict[int, str]) -> Fix:
        """The advice to add these settings. `rewritten` is what they make of the corpus."""
        settings: dict[str, object] = {}
        if self.strip:
            settings["strip"] = ",".join(self.strip)
        if self.drop_lines:
            settings["drop_lines"] = list(self.drop_lines)
        removed = sum(len(study.cleaned_texts[at]) - len(text) for at, text in rewritten.items())
        remark = " (all the headers go, with any Subject line)" if "headers" in self.strip else ""
        advice = "add " + option_of("the Tokenizer", **settings)
        return Fix(advice, removed / study.characters, remark=remark, strip=",".join(self.strip))


@dataclass(frozen=True)
class Remedy:
    """One change that removes every flagged term, and no other text."""

    terms: list[str]
    exclude: list[str]  # those, after the entries that the user excludes already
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
        return Remedy(terms, [*read_list(trimmer.exclude, "exclude"), *terms], as_messages(advice))


def _broader_fixes(fixes: Iterable[Fix]) -> list[str]:
    """A sentence about each value of `strip`, by the fix that takes least, as that one does nothing else."""
    least = {fix.strip: fix for fix in sorted(fixes, key=lambda fix: -fix.share) if fix.strip}
    return [
        f"A broader fix, {option(strip=strip)}, also stops other terms from the same place,"
        f" but takes {fix.amount} of the text{f': {HEADERS_COST}' if strip == 'headers' else ''}."
        for strip, fix in least.items()
    ]


def share_of_terms(study: Study, rows: Ints | Mask) -> float:
    """How much of the text some terms make up, by their occurrences."""
    occurrences = study.data.matrix.occurrences
    return float(occurrences[:, rows].data.sum() / occurrences.data.sum())
