"""Each class's own keywords."""

import numpy as np

from textgain import arrays
from textgain.arrays import Floats, Ints, Mask
from textgain.counts import TermCounts
from textgain.results import Results
from textgain.scoring import KEYWORD_SCORES, cell_scores
from textgain.trimming import Trimmer, ranked

COLUMNS = ("class", "rank", "term", "score", "documents", "in_class")


def best_cells(counts: TermCounts, allowed: Mask, k: int, method: str = "chi2") -> list[tuple[Ints, Floats, Ints]]:
    """For each class, the k best terms that point to it: their rows, their scores and their counts in it."""
    rows = np.flatnonzero(allowed)
    subset = counts if allowed.all() else counts.take(rows)
    signed = cell_scores(subset)
    scores = signed if method == "chi2" else cell_scores(subset, KEYWORD_SCORES[method])
    pointing = np.flatnonzero(signed > 0)
    classes = subset.cells.indices[pointing].astype(np.min_scalar_type(len(counts.classes)))
    ends = np.cumsum(np.bincount(classes, minlength=len(counts.classes)))
    best = []
    for cells in np.split(pointing[np.argsort(classes, kind="stable")], ends[:-1]):
        if len(cells):
            cells = cells[ranked(scores[cells], subset.terms, k, subset.cell_terms[cells])]
        best.append((rows[subset.cell_terms[cells]], scores[cells], subset.cells.data[cells]))
    return best


def keyword_table(counts: TermCounts, allowed: Mask, k: int, method: str, trimmer: Trimmer) -> Results:
    table = Results([], COLUMNS)
    for name, (rows, scores, in_class) in zip(counts.classes, best_cells(counts, allowed, k, method), strict=True):
        terms = arrays.take(counts.terms, rows).to_pylist()
        values = zip(terms, scores.tolist(), counts.frequencies[rows].tolist(), in_class.tolist(), strict=True)
        for rank, (row, passes) in enumerate(zip(values, trimmer.passing(scores), strict=True), 1):
            if passes:
                table.append(dict(zip(COLUMNS, (name, rank, *row), strict=True)))
    return table
