"""Each class's own keywords, from counts."""

from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from textgain._utils import arrays
from textgain._utils.arrays import Floats, Ints, Mask
from textgain._utils.settings import Amount, Choice, setting, settings_of
from textgain._utils.wording import listed
from textgain.corpus.labels import ClassName
from textgain.counts import TermCounts
from textgain.counts.strata import StrataParameters
from textgain.scoring.contrasts import Contrast
from textgain.scoring.scores import KEYWORD_SCORES, contenders, ranked
from textgain.trimming.trimmer import DEFAULT, FilterParameters, Size, SizeKind, Trimmer

SMALL_CLASS = 10  # documents
USUAL_KEYWORDS = 20
USUAL_RATE = 0.05  # of false discoveries


@dataclass
class KeywordTrimmer(Trimmer):
    k: Size = setting(
        DEFAULT,
        SizeKind(("all",)),
        f"Keywords for each class. {USUAL_KEYWORDS} by default; or, with a minimum score, all that reach it.",
    )
    # One document is no evidence that a word belongs to a class.
    min_df: int | float = setting(2, Amount(), settings_of(Trimmer)["min_df"].help)
    method: str = setting("chi2", Choice(KEYWORD_SCORES), "How keywords are scored.")

    usual_size = USUAL_KEYWORDS


class KeywordParameters(FilterParameters, StrataParameters, total=False):
    k: Size
    method: str


class Keywords(NamedTuple):
    """Flat arrays with an entry a keyword, ordered by class and then by rank."""

    classes: Ints
    ranks: Ints  # from 0
    rows: Ints  # in the counts
    scores: Floats
    cells: Ints  # among those that the counts store

    def terms(self, counts: TermCounts) -> list[str]:
        return arrays.to_list(arrays.take(counts.terms, self.rows))

    def where(self, is_kept: Mask | Ints) -> "Keywords":
        return Keywords._make(column[is_kept] for column in self)


def best_keywords(
    contrast: Contrast, allowed: Mask, k: int, method: str = "chi2", largest_p: float | None = None
) -> Keywords:
    """For each class, the k best of the allowed terms that point to it."""
    counts, cells = contrast.counts, contrast.pointing(allowed, largest_p)
    narrow_classes = counts.cells.indices.take(cells).astype(np.min_scalar_type(len(counts.classes)))
    cells = cells.take(np.argsort(narrow_classes, kind="stable"))  # which sort by radix
    scores = contrast.scores(cells, method)
    classes, rows = counts.cells.indices[cells], counts.cell_terms[cells]

    starts = arrays.offsets_of(np.bincount(classes, minlength=len(counts.classes))).tolist()
    near = np.concatenate([start + contenders(scores[start:end], k) for start, end in pairwise(starts)])
    by_score = near[ranked(scores[near], counts.terms, len(near), rows[near])]
    order = by_score[np.argsort(classes[by_score], kind="stable")]

    owners = classes[order]
    ranks = np.arange(len(order)) - np.searchsorted(owners, owners)
    return Keywords(owners, ranks, rows[order], scores[order], cells[order]).where(ranks < k)


def small_classes(counts: TermCounts) -> dict[ClassName, int]:
    order = np.argsort(counts.class_sizes, kind="stable")
    return {counts.classes[at]: int(counts.class_sizes[at]) for at in order if counts.class_sizes[at] < SMALL_CLASS}


def small_classes_note(counts: TermCounts) -> list[str]:
    names = listed(f"{name} ({size})" for name, size in small_classes(counts).items())
    return [f"too small for trustworthy keywords: {names}"] if names else []
