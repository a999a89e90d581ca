"""Counts to scores, and those to a ranking. Only non-zero cells are visited, so terms × classes is never dense."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from operator import attrgetter
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textgain._utils import arrays
from textgain._utils.arrays import Csr, Floats, Ints, Strings
from textgain._utils.errors import InputError, check_choice
from textgain.corpus.labels import ClassName
from textgain.counts.term_counts import TermCounts
from textgain.scoring.measures import ENTROPY, GINI, NOISE, Impurity, ratio, reduction, rounded, signed_chi_square

PRIORS = ("empirical", "uniform", "balanced")

# A function of the 2×2 table A, B, C, D of a term against one class; see `signed_chi_square`.
TableScore = Callable[[Floats, Floats, Floats, Floats], Floats]


class Contingency(NamedTuple):
    """Documents, for a term against one class."""

    a: Floats  # in the class, with the term
    b: Floats  # elsewhere, with the term
    c: Floats  # in the class, without it
    d: Floats  # elsewhere, without it


@dataclass(frozen=True)
class Entropies:
    """How each term splits the documents. The arrays have one entry a term."""

    h_class: Floats  # H(C)
    p_present: Floats  # P(t)
    h_present: Floats  # H(C|t)
    h_absent: Floats  # H(C|¬t)

    @property
    def p_absent(self) -> Floats:
        """P(¬t)"""
        return 1 - self.p_present

    @property
    def h_conditional(self) -> Floats:
        """H(C|T)"""
        return self.p_present * self.h_present + self.p_absent * self.h_absent

    @property
    def gain(self) -> Floats:
        """IG(T)"""
        return reduction(self.h_class, self.h_conditional)


def class_weights(sizes: np.ndarray, prior: str) -> Floats:
    """The mass of one document of each class."""
    return ratio(1, sizes) if prior == "balanced" else np.ones(np.shape(sizes))


def term_entropies(counts: TermCounts, prior: str = PRIORS[0], impurity: Impurity = ENTROPY) -> Entropies:
    """The parts of the information gain, for every term of single-label counts.

    Parameters
    ----------
    counts : TermCounts
        From `count_terms`.
    prior : {'empirical', 'uniform', 'balanced'}, default='empirical'
        P(C), as in `KeywordSelector`.
    impurity : callable
        The measure in place of H; entropy by default.

    Returns
    -------
    parts : Entropies
        With the arrays `h_class`, `p_present`, `p_absent`, `h_present`, `h_absent`, `h_conditional` and `gain`.
    """
    check_choice("prior", prior, PRIORS)
    if counts.multilabel:
        raise InputError("with several labels a document, each label has entropies of its own; use explain")
    terms, classes = counts.cell_terms, counts.cells.indices.astype(np.intp)  # or each look-up widens them anew
    weights = class_weights(counts.class_sizes, prior)
    class_mass = counts.class_sizes * weights
    cell_mass = counts.cells.data * weights[classes]
    present = np.bincount(terms, cell_mass, len(counts))
    absent = np.maximum(class_mass.sum() - present, 0)
    # Without the term, a class keeps its whole mass, except in the cells where the term occurs.
    whole = impurity.summand(class_mass)
    correction = impurity.summand(class_mass[classes] - cell_mass) - whole[classes]
    return Entropies(
        h_class=impurity(class_mass > 0 if prior == "uniform" else class_mass),
        p_present=present / class_mass.sum(),
        h_present=impurity.of_groups(terms, cell_mass, present),
        h_absent=impurity.from_sum(whole.sum() + np.bincount(terms, correction, len(counts)), absent),
    )


def label_entropies(a: Floats, b: Floats, c: Floats, d: Floats, prior: str, impurity: Impurity = ENTROPY) -> Entropies:
    """The entropies of terms for one label, as a yes/no class of its own."""
    present, absent = np.stack([a, b], -1), np.stack([c, d], -1)
    weights = class_weights(present + absent, prior)
    present, absent = present * weights, absent * weights
    class_mass = present + absent
    return Entropies(
        h_class=impurity(np.ones(2) if prior == "uniform" else class_mass),
        p_present=present.sum(-1) / class_mass.sum(-1),
        h_present=impurity(present),
        h_absent=impurity(absent),
    )


def class_tables(counts: TermCounts) -> Contingency:
    """A, B, C and D, each dense, terms × classes."""
    return _table(counts.cells.toarray(), counts.frequencies[:, None], counts.class_sizes, counts.documents)


def class_probabilities(counts: TermCounts, prior: str = PRIORS[0]) -> tuple[Floats, Floats]:
    """The probability of each class, with and without each term.

    Parameters
    ----------
    counts : TermCounts
        From `count_terms`. Pick the terms first, with `counts.of_terms`.
    prior : {'empirical', 'uniform', 'balanced'}, default='empirical'
        P(C), as in `KeywordSelector`.

    Returns
    -------
    given_present, given_absent : ndarray of shape (n_terms, n_classes)
        P(C|t) and P(C|¬t).
    """
    check_choice("prior", prior, PRIORS)
    weights = class_weights(counts.class_sizes, prior)
    a, b, c, d = class_tables(counts)
    a, c = a * weights, c * weights
    if counts.multilabel:
        rest = class_weights(counts.documents - counts.class_sizes, prior)
        return ratio(a, a + b * rest), ratio(c, c + d * rest)
    return ratio(a, a.sum(1, keepdims=True)), ratio(c, c.sum(1, keepdims=True))


def cell_tables(counts: TermCounts, cells: Ints | slice = slice(None)) -> Contingency:
    """A, B, C and D for the stored cells: each term against each class that it occurs in."""
    frequencies = counts.frequencies.take(counts.cell_terms[cells])
    sizes = counts.class_sizes.take(counts.cells.indices[cells])
    return _table(counts.cells.data[cells], frequencies, sizes, counts.documents)


def distinct_tables(counts: TermCounts, cells: Ints | slice = slice(None)) -> tuple[Contingency, Ints]:
    """The different tables among those of `cell_tables`, and which one each cell has. Most repeat another's."""
    if counts.documents >= 2**31:  # two such counts do not fit one integer
        return cell_tables(counts, cells), np.arange(len(counts.cells.data[cells]))
    frequencies = counts.frequencies.take(counts.cell_terms[cells])
    pairs, pair_ids = arrays.distinct(arrays.paired(counts.cells.data[cells], frequencies))
    tables, kinds = arrays.distinct(arrays.paired(pair_ids, counts.class_sizes.take(counts.cells.indices[cells])))
    pair_of_table, sizes = arrays.unpaired(tables)
    return _table(*arrays.unpaired(pairs[pair_of_table]), sizes, counts.documents), kinds


def pointed_classes(counts: TermCounts) -> list[ClassName | None]:
    """For each term, the class with its largest signed χ², or None if it points to none."""
    signed = rounded(signed_chi_square(*cell_tables(counts)))
    best = np.where(_largest(counts.cells, signed) > 0, best_columns(counts.cells, signed), -1)
    return [None if at < 0 else counts.classes[at] for at in best.tolist()]


def best_columns(cells: Csr, scores: Floats) -> Ints:
    """For each row, the column of its best cell. SciPy's `argmax` would go through the rows in Python."""
    rows, best = arrays.rows_of(cells.indptr), np.zeros(cells.shape[0], int)
    last_first = np.flatnonzero(scores == _largest(cells, scores)[rows])[::-1]  # so that the first of equals wins
    best[rows[last_first]] = cells.indices[last_first]
    return best


def _table(in_class: np.ndarray, frequency: Ints, class_size: Ints, documents: int) -> Contingency:
    a = np.asarray(in_class, float)
    b, c = frequency - a, class_size - a
    return Contingency(a, b, c, documents - a - b - c)


def _largest(cells: Csr, scores: Floats) -> Floats:
    """Each row's largest cell score; 0 for a row with no cell."""
    largest, filled = np.zeros(cells.shape[0]), np.diff(cells.indptr) > 0
    largest[filled] = np.maximum.reduceat(scores, cells.indptr[:-1][filled])
    return largest


def _sum_over_classes(counts: TermCounts, score: TableScore) -> Floats:
    """Σ score(t, C) over all classes.

    An empty cell's score depends only on the term's frequency and the class's size. So sum as if every
    cell were empty, once for each distinct frequency, and then correct the stored cells.
    """

    def if_empty(frequency: np.ndarray, size: np.ndarray) -> Floats:
        a, b, c, d = _table(np.zeros(len(frequency)), frequency, size, counts.documents)
        return np.where(d >= 0, score(a, b, c, np.maximum(d, 0)), 0)

    frequencies, position = np.unique(counts.frequencies, return_inverse=True)
    total = np.zeros(len(frequencies))
    for size, repeats in zip(*np.unique(counts.class_sizes, return_counts=True), strict=True):
        total += repeats * if_empty(frequencies, size)
    (a, b, c, d), kinds = distinct_tables(counts)
    empty = total[position] - np.bincount(counts.cell_terms, if_empty(a + b, a + c)[kinds], len(counts))
    empty[empty <= NOISE * total[position]] = 0
    return empty + np.bincount(counts.cell_terms, score(a, b, c, d)[kinds], len(counts))


def _split_score(read: Callable[[Entropies], Floats], impurity: Impurity, counts: TermCounts, prior: str) -> Floats:
    if not counts.multilabel:
        return read(term_entropies(counts, prior, impurity))
    total = _sum_over_classes(counts, lambda a, b, c, d: read(label_entropies(a, b, c, d, prior, impurity)))
    return total / len(counts.classes)


def _mean_chi_square(counts: TermCounts, prior: str) -> Floats:
    def weighted(a: Floats, b: Floats, c: Floats, d: Floats) -> Floats:
        p_class = (a + c) / counts.documents if prior == "empirical" else 1 / len(counts.classes)
        return p_class * np.abs(signed_chi_square(a, b, c, d))

    return _sum_over_classes(counts, weighted)


def _gain_ratio(counts: TermCounts, prior: str) -> Floats:
    def read(split: Entropies) -> Floats:
        return ratio(split.gain, ENTROPY(np.stack([split.p_present, np.maximum(split.p_absent, 0)], -1)))

    # The constant that the uniform prior adds would, once divided, put the rarest terms first.
    return _split_score(read, ENTROPY, counts, "empirical" if prior == "uniform" else prior)


def bi_normal_separation(a: Floats, b: Floats, c: Floats, d: Floats) -> Floats:
    from scipy.special import ndtri

    in_class, in_rest = np.clip([ratio(a, a + c), ratio(b, b + d)], 0.0005, 0.9995)
    return np.where(b + d > 0, ndtri(in_class) - ndtri(in_rest), 0)


def log_odds_ratio(a: Floats, b: Floats, c: Floats, d: Floats) -> Floats:
    return np.log2((a + 0.5) * (d + 0.5) / ((b + 0.5) * (c + 0.5)))


# The scores that have a direction, and so can pick a class's own keywords.
KEYWORD_SCORES: dict[str, TableScore] = {
    "chi2": signed_chi_square,
    "bns": bi_normal_separation,
    "odds-ratio": log_odds_ratio,
}


class TermScore(NamedTuple):
    of: Callable[[TermCounts, str], Floats]  # the counts and the prior
    uses_prior: bool = True


def _best_class(score: TableScore) -> TermScore:
    """The largest score over the classes that a term occurs in."""
    return TermScore(lambda counts, _: _largest(counts.cells, score(*cell_tables(counts))), uses_prior=False)


TERM_SCORES = {
    "ig": TermScore(partial(_split_score, attrgetter("gain"), ENTROPY)),
    "chi2": TermScore(_mean_chi_square),
    "chi2-max": _best_class(lambda a, b, c, d: np.maximum(signed_chi_square(a, b, c, d), 0)),
    "gain-ratio": TermScore(_gain_ratio),
    "gini": TermScore(partial(_split_score, attrgetter("gain"), GINI)),
    "bns": _best_class(bi_normal_separation),
    "odds-ratio": _best_class(log_odds_ratio),
    "df": TermScore(lambda counts, _: counts.frequencies.astype(float), uses_prior=False),
}


def score_terms(counts: TermCounts, method: str, prior: str) -> Floats:
    return np.concatenate([TERM_SCORES[method].of(part, prior) for part in counts.slices()])


def contenders(scores: Floats, k: int) -> Ints:
    """The positions of the k best scores and of those that may tie with them, found without a sort."""
    if not 0 < k < len(scores):
        return np.arange(len(scores) if k else 0)
    cut = np.partition(scores, -k)[-k]
    return np.flatnonzero(scores >= cut - 1e-10 * abs(cut))


def ranked(scores: Floats, terms: Strings, k: int, rows: Ints | None = None) -> Ints:
    """The positions of the k best scores, best first. Ties go by the term's code points.

    `rows` gives each score's position in `terms`, if the two do not run side by side.
    """
    near = contenders(scores, k)
    near_terms = arrays.take(terms, near if rows is None else rows[near])
    keys = pa.RecordBatch.from_arrays([arrays.to_arrow(-rounded(scores[near])), near_terms], ["score", "term"])
    order = pc.sort_indices(keys, [("score", "ascending"), ("term", "ascending")])  # UTF-8 sorts as its code points do
    return near[arrays.to_numpy(order)[:k]]
