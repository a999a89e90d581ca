"""Each class's own keywords, and the table of the evidence for them."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from textgain._utils import arrays
from textgain._utils.arrays import Floats, Ints, Mask
from textgain._utils.results import ROWS_SHOWN, Results, Row
from textgain._utils.settings import Amount, Choice, setting, settings_of
from textgain._utils.wording import counted, listed, option
from textgain.corpus.labels import ClassName
from textgain.counts import TermCounts
from textgain.scoring.scores import KEYWORD_SCORES, cell_tables, contenders, ranked
from textgain.scoring.significance import Discoveries, cell_p_values, share_ratios
from textgain.trimming.trimmer import DEFAULT, FilterParameters, Size, SizeKind, Trimmer

SMALL_CLASS = 10  # documents
USUAL_KEYWORDS = 20


USUAL_RATE = 0.05  # of false discoveries
FEWEST_SHOWN = 3  # for each class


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


class KeywordParameters(FilterParameters, total=False):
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

    def where(self, is_kept: Mask) -> "Keywords":
        return Keywords._make(column[is_kept] for column in self)


def best_keywords(
    counts: TermCounts, allowed: Mask, k: int, method: str = "chi2", largest_p: float | None = None
) -> Keywords:
    """For each class, the k best of the allowed terms that point to it."""
    cells = pointing_cells(counts, allowed, largest_p)
    scores = KEYWORD_SCORES[method](*cell_tables(counts, cells))
    classes, rows = counts.cells.indices[cells], counts.cell_terms[cells]

    starts = arrays.offsets_of(np.bincount(classes, minlength=len(counts.classes))).tolist()
    near = np.concatenate([start + contenders(scores[start:end], k) for start, end in pairwise(starts)])
    by_score = near[ranked(scores[near], counts.terms, len(near), rows[near])]
    order = by_score[np.argsort(classes[by_score], kind="stable")]

    owners = classes[order]
    ranks = np.arange(len(order)) - np.searchsorted(owners, owners)
    return Keywords(owners, ranks, rows[order], scores[order], cells[order]).where(ranks < k)


def pointing_cells(counts: TermCounts, allowed: Mask, largest_p: float | None = None) -> Ints:
    """The stored cells where AD > BC, which is where a term is commoner than in the corpus; class by class."""
    rows, classes = counts.cell_terms, counts.cells.indices
    expected = counts.frequencies.astype(float).take(rows) * counts.class_sizes.take(classes)
    cells = np.flatnonzero((counts.cells.data * float(counts.documents) > expected) & allowed.take(rows))
    if largest_p is not None:
        cells = cells[cell_p_values(counts, cells) <= largest_p]
    narrow_classes = classes.take(cells).astype(np.min_scalar_type(len(counts.classes)))  # which sort by radix
    return cells.take(np.argsort(narrow_classes, kind="stable"))


def small_classes(counts: TermCounts) -> dict[ClassName, int]:
    order = np.argsort(counts.class_sizes, kind="stable")
    return {counts.classes[at]: int(counts.class_sizes[at]) for at in order if counts.class_sizes[at] < SMALL_CLASS}


def small_classes_note(counts: TermCounts) -> list[str]:
    names = listed(f"{name} ({size})" for name, size in small_classes(counts).items())
    return [f"too small for trustworthy keywords: {names}"] if names else []


class KeywordTable(Results):
    """A table of keywords. People are shown the head of every class, in the few columns that they read."""

    def for_people(self) -> Results:
        each = max(2 * ROWS_SHOWN // max(len({row["class"] for row in self}), 1), FEWEST_SHOWN)
        names = ["class", "rank", "term", *["spelling"] * ("spelling" in self.columns)]
        rows = [{name: row[name] for name in names} | _evidence(row) for row in self if row["rank"] <= each]
        return Results(rows, [*names, "in class", "elsewhere", "ratio (95%)", "q"], self.notes)

    def __repr__(self) -> str:
        return self.for_people().as_text(None, len(self))

    def _repr_html_(self) -> str:
        return self.for_people().as_html(None, len(self))


def keyword_table(
    counts: TermCounts, keywords: Keywords, discoveries: Discoveries, spellings: list[str] | None
) -> KeywordTable:
    """The keywords with their evidence. `spellings` has one for each keyword."""
    in_class, documents = counts.cells.data[keywords.cells], counts.frequencies[keywords.rows]
    sizes = counts.class_sizes[keywords.classes]
    ratios = share_ratios(in_class, sizes, documents - in_class, counts.documents - sizes)
    p_values = cell_p_values(counts, keywords.cells)
    columns: dict[str, Sequence[object]] = {
        "class": [counts.classes[position] for position in keywords.classes.tolist()],
        "rank": (keywords.ranks + 1).tolist(),
        "term": keywords.terms(counts),
        "score": keywords.scores.tolist(),
        "documents": documents.tolist(),
        "in_class": in_class.tolist(),
        "share_in": (in_class / sizes).tolist(),
        "share_out": ((documents - in_class) / (counts.documents - sizes)).tolist(),
        "ratio": ratios.ratio.tolist(),
        "ratio_low": ratios.low.tolist(),
        "ratio_high": ratios.high.tolist(),
        "p_value": p_values.tolist(),
        "q_value": discoveries.q_of(p_values).tolist(),
    }
    if spellings is not None:
        columns["spelling"] = spellings
    return KeywordTable(Results.of_columns(columns), list(columns))


def chance_note(table: Results, trimmer: KeywordTrimmer) -> list[str]:
    if not table and trimmer.fdr is not None:
        return [f"chance could explain every term's lean, at {option(fdr=trimmer.fdr)}"]
    if not table:
        if trimmer.min_words > 1:
            return [f"no term of {trimmer.min_words} words or more points to a class; lower {option('min_words')}"]
        return ["no term points to a class" + ("" if trimmer.min_df == 1 else f"; try {option(min_df=1)}")]
    rate = trimmer.fdr or USUAL_RATE
    doubtful = sum(row["q_value"] > rate for row in table)
    note = f"chance could explain {doubtful:,} of the {counted(len(table), 'keyword')} (those with q above {rate})"
    return [f"{note}, which {option(fdr=rate)} leaves out" if doubtful else note]


def _evidence(row: Row) -> Row:
    ratio, low, high = (f"{row[name]:,.{int(row[name] < 10)}f}" for name in ("ratio", "ratio_low", "ratio_high"))
    return {
        "in class": f"{row['share_in']:8.1%}",
        "elsewhere": f"{row['share_out']:9.2%}",
        "ratio (95%)": f"{ratio} ({low}–{high})",
        "q": "<0.001" if row["q_value"] < 0.001 else f"{row['q_value']:6.3f}",
    }
