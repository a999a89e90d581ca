"""Each class's own keywords."""

from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from textgain import arrays
from textgain.arrays import Floats, Ints, Mask
from textgain.counts import TermCounts
from textgain.errors import listed
from textgain.results import Results
from textgain.scoring import KEYWORD_SCORES, cell_tables
from textgain.trimming import contenders, ranked

COLUMNS = ("class", "rank", "term", "score", "documents", "in_class")
SMALL_CLASS = 10  # documents


class Keywords(NamedTuple):
    """Flat arrays with an entry a keyword, ordered by class and then by rank."""

    classes: Ints
    ranks: Ints  # from 0
    rows: Ints  # in the counts
    scores: Floats
    in_class: Ints


def best_keywords(counts: TermCounts, allowed: Mask, k: int, method: str = "chi2") -> Keywords:
    """For each class, the k best of the allowed terms that point to it."""
    rows, classes, in_class = counts.cell_terms, counts.cells.indices, counts.cells.data
    # AD > BC, put another way: the term is commoner in the class than in the corpus.
    expected = (counts.frequencies * 1.0).take(rows) * counts.class_sizes.take(classes)
    cells = np.flatnonzero((in_class * float(counts.documents) > expected) & allowed.take(rows))
    scores = KEYWORD_SCORES[method](*cell_tables(counts, cells))
    by_class = np.argsort(classes.take(cells).astype(np.min_scalar_type(len(counts.classes))), kind="stable")
    cells, scores = cells.take(by_class), scores.take(by_class)
    starts = arrays.offsets_of(np.bincount(classes[cells], minlength=len(counts.classes))).tolist()
    near = np.concatenate([at + contenders(scores[at:end], k) for at, end in pairwise(starts)])
    near = near[ranked(scores[near], counts.terms, len(near), rows[cells[near]])]
    near = near[np.argsort(classes[cells[near]], kind="stable")]
    owners = classes[cells[near]]
    ranks = np.arange(len(near)) - np.searchsorted(owners, owners)
    return Keywords(
        *(part[ranks < k] for part in (owners, ranks, rows[cells[near]], scores[near], in_class[cells[near]]))
    )


def small_classes(counts: TermCounts) -> dict[Any, int]:
    sizes = zip(counts.classes, counts.class_sizes.tolist(), strict=True)
    return {name: size for name, size in sorted(sizes, key=lambda pair: pair[1]) if size < SMALL_CLASS}


def small_classes_note(counts: TermCounts) -> list[str]:
    names = listed(f"{name} ({size})" for name, size in small_classes(counts).items())
    return [f"too small for trustworthy keywords: {names}"] if names else []


def keyword_table(counts: TermCounts, keywords: Keywords) -> Results:
    columns = (
        [counts.classes[position] for position in keywords.classes.tolist()],
        (keywords.ranks + 1).tolist(),
        arrays.take(counts.terms, keywords.rows).to_pylist(),
        keywords.scores.tolist(),
        counts.frequencies[keywords.rows].tolist(),
        keywords.in_class.tolist(),
    )
    return Results((dict(zip(COLUMNS, row, strict=True)) for row in zip(*columns, strict=True)), COLUMNS)
