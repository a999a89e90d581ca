"""Terms with a like P(C|t) share a column. docs/method.md gives the formulas.

The groups are those of k-means under the Kullback–Leibler divergence, which loses the least information about the
class (Dhillon, Mallela and Kumar, 2003). Everything here follows from counts alone.
"""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from textgain._utils import arrays, limits
from textgain._utils.arrays import Csr, Floats, Ints, Mask, Strings
from textgain._utils.errors import InputError
from textgain._utils.results import Results
from textgain._utils.wording import option
from textgain.counts import TermCounts
from textgain.counts.candidates import are_subwords
from textgain.scoring.measures import rounded
from textgain.scoring.scores import best_columns, ranked
from textgain.tokenize.subwords import MARK

SHRINKAGE = 0.3  # documents, dealt by P(C), that every term is taken to be in beside its own
BALANCE = 0.5  # a document weighs as its class's size to the minus this: small classes count for more
SUBWORD_WEIGHT = 0.25  # a word brings many subwords, which all say much the same
FEWEST_GROUPS, GROUPS_A_CLASS, MOST_GROUPS = 50, 5, 1000  # where their number is left open
TERMS_A_GROUP = 4  # on average, at least: a column of fewer is mostly zeros, which trees cannot split
ROUNDS = 5
BLOCK_CELLS = 2**20  # terms × groups that are compared at a time


LEADING_TERMS, TERMS_IN_NAME = 8, 3
LONGEST_PART = 30  # characters of a class or a term in a name
TABLE_COLUMNS = ("group", "class", "terms", "leading_terms")


@dataclass(frozen=True)
class ClassWeights:
    """What a document of each class weighs.

    With several labels a document, one more class stands for the documents that have none.
    """

    of_document: Floats
    prior: Floats  # P(C) under those weights
    multilabel: bool

    @staticmethod
    def of(counts: TermCounts) -> "ClassWeights":
        sizes = np.maximum(counts.class_sizes, 1).astype(float)
        weights = sizes**-BALANCE
        if counts.multilabel:
            sizes = np.append(sizes, max(counts.documents - sizes.sum(), 1))
            weights = np.append(weights, weights.min())
        masses = weights * sizes
        return ClassWeights(weights * sizes.sum() / masses.sum(), masses / masses.sum(), counts.multilabel)


@dataclass(frozen=True)
class Profiles:
    """Each term's P(C|t), shrunk towards P(C): it is `seen` + `unseen` · P(C), so that it stays sparse."""

    seen: Csr  # terms × classes
    unseen: Floats
    masses: Floats  # each term's documents, weighted
    frequencies: Ints
    prior: Floats

    @staticmethod
    def of(counts: TermCounts, weights: ClassWeights | None = None) -> "Profiles":
        cells, frequencies, weights = counts.cells, counts.frequencies, weights or ClassWeights.of(counts)
        if weights.multilabel:
            unlabelled = sparse.csr_array(np.maximum(frequencies - cells.sum(1), 0)[:, None])
            cells = sparse.hstack([cells, unlabelled], format="csr")
        weighted, rows = cells.data * weights.of_document[cells.indices], arrays.rows_of(cells.indptr)
        masses = np.bincount(rows, weighted, len(frequencies)).astype(float)
        totals = masses + SHRINKAGE
        seen = sparse.csr_array((weighted / totals[rows], cells.indices, cells.indptr), cells.shape)
        return Profiles(seen, SHRINKAGE / totals, masses, frequencies, weights.prior)

    def __len__(self) -> int:
        return len(self.masses)

    def evidence(self) -> Csr:
        """P(C|t) · log(P(C|t) / P(C)), for the classes that each term occurs in."""
        priors = self.prior[self.seen.indices]
        shares = self.seen.data + self.unseen[arrays.rows_of(self.seen.indptr)] * priors
        return sparse.csr_array(
            (shares * np.log(shares / priors), self.seen.indices, self.seen.indptr), self.seen.shape
        )

    @cached_property
    def strengths(self) -> Floats:
        """How far P(C|t) lies from P(C): the Kullback–Leibler divergence."""
        rows = arrays.rows_of(self.seen.indptr)
        other_classes = 1 - np.bincount(rows, self.prior[self.seen.indices], len(self))
        return np.maximum(self.evidence().sum(1) + other_classes * self.unseen * np.log(self.unseen), 0)

    def term_weights(self) -> Floats:
        """What a term adds to its column: more if it is telling, and if many documents have shown that."""
        return self.strengths * np.sqrt(self.frequencies)

    def centres(self, groups: Ints, count: int, masses: Floats) -> Floats:
        """Groups × classes: the mean P(C|t) of each group's terms. A group with none gets P(C)."""
        members = arrays.one_hot(groups, count).T * masses
        sums = (members @ self.seen).toarray() + np.outer(members @ self.unseen + 1e-9, self.prior)
        return sums / sums.sum(1, keepdims=True)

    def nearest(self, centres: Floats) -> Ints:
        """For each term, the centre from which its P(C|t) diverges least."""
        logs = np.log(centres).T
        logs = np.vstack([logs, self.prior @ logs]).astype(np.float32)  # which halves the time
        shares = sparse.hstack([self.seen, sparse.csr_array(self.unseen[:, None])], format="csr", dtype=np.float32)
        groups, step = np.empty(len(self), np.int32), max(BLOCK_CELLS // len(centres), 1)
        for start in range(0, len(self), step):
            groups[start : start + step] = (shares[start : start + step] @ logs).argmax(1)
        return groups


def find_groups(counts: TermCounts, wanted: int | str) -> Ints:
    """Each term's group, from 0. There are fewer groups only if fewer terms differ in their counts."""
    by_size = min(GROUPS_A_CLASS * len(counts.classes), len(counts) // TERMS_A_GROUP)
    as_needed = min(max(by_size, FEWEST_GROUPS), MOST_GROUPS)
    most_possible = limits.MAX_MODEL_CELLS // 4 // len(counts.classes)
    count = min(as_needed, most_possible) if isinstance(wanted, str) else wanted
    if count > most_possible:
        raise InputError(
            f"{count:,} groups are too many for {len(counts.classes):,} classes; lower {option('n_groups')}"
        )
    # Terms with the same counts go together, in an order that follows from those counts alone.
    _, examples, kinds, repeats = np.unique(
        _count_keys(counts), return_index=True, return_inverse=True, return_counts=True
    )
    profiles = Profiles.of(counts.take(examples))
    masses, count = profiles.masses * repeats, min(count, len(examples))

    groups = _first_groups(profiles, masses, count)
    for _ in range(ROUNDS):
        centres = profiles.centres(np.maximum(groups, 0), count, masses * (groups >= 0))
        groups = _with_none_empty(profiles.nearest(centres), count, masses * profiles.strengths)
    return _in_order_of_evidence(groups, profiles, count)[kinds]


def placed(counts: TermCounts, centres: Floats, weights: ClassWeights) -> tuple[Ints, Floats]:
    """Each term's nearest centre, and its weight. Most terms have the very counts of another, and share its result."""
    keys, kinds = arrays.distinct(_count_keys(counts))
    examples = np.empty(len(keys), np.intp)
    examples[kinds] = np.arange(len(kinds))
    profiles = Profiles.of(counts.take(examples), weights)
    return profiles.nearest(centres)[kinds], profiles.term_weights()[kinds]


def _count_keys(counts: TermCounts) -> Ints:
    """For each term, a number that follows from its counts alone."""
    marks = arrays.random_marks(len(counts.classes) + 1)
    return counts.cells.astype(np.uint64) @ marks[1:] + counts.frequencies.astype(np.uint64) * marks[0]


def kind_weights(terms: Strings) -> Floats:
    """By how much each term's weight is multiplied."""
    return np.where(are_subwords(terms), SUBWORD_WEIGHT, 1)


def group_centres(counts: TermCounts, groups: Ints) -> Floats:
    profiles = Profiles.of(counts)
    return profiles.centres(groups, int(groups.max()) + 1, profiles.masses)


def group_classes(counts: TermCounts, groups: Ints) -> Ints:
    """For each group, the position of the class that it is most evidence for; −1 for having no label."""
    centres = group_centres(counts, groups)
    best = rounded(centres * np.log(centres / ClassWeights.of(counts).prior)).argmax(1)
    return np.where(best < len(counts.classes), best, -1)


def _first_groups(profiles: Profiles, masses: Floats, count: int) -> Ints:
    """Each class gets some groups, and its terms fill them in bands of strength. −1 where a class gets none."""
    strengths, evidence = profiles.strengths, profiles.evidence()
    owners = best_columns(evidence, evidence.data)
    needs = np.sqrt(np.bincount(owners, masses * strengths, len(profiles.prior)))
    bands = np.zeros(len(needs), int)
    bands[np.argsort(-needs, kind="stable")[:count]] = 1
    for _ in range(count - bands.sum()):
        bands[np.argmax(needs / (bands + 0.5))] += 1

    groups, first_group = np.full(len(profiles), -1), arrays.offsets_of(bands)
    for owner in np.flatnonzero(bands):
        members = np.flatnonzero(owners == owner)
        members = members[np.argsort(strengths[members], kind="stable")]
        running = np.cumsum(masses[members] * np.sqrt(strengths[members]))
        band = running / (running.max(initial=0) + 1e-12) * bands[owner]
        groups[members] = first_group[owner] + np.minimum(band.astype(int), bands[owner] - 1)
    return groups


def _with_none_empty(groups: Ints, count: int, worth: Floats) -> Ints:
    """An empty group takes the most valuable term that does not lead a group already."""
    empty = np.flatnonzero(np.bincount(groups, minlength=count) == 0)
    if len(empty):
        order = np.argsort(-worth, kind="stable")
        leaders = np.unique(groups[order], return_index=True)[1]
        groups[np.delete(order, leaders)[: len(empty)]] = empty
    return groups


def _in_order_of_evidence(groups: Ints, profiles: Profiles, count: int) -> Ints:
    """Renumber the groups, so that the one with the most telling term comes first."""
    best = np.zeros(count)
    np.maximum.at(best, groups, profiles.strengths * profiles.frequencies)
    return np.argsort(np.argsort(-rounded(best), kind="stable"))[groups]


def group_table(counts: TermCounts, groups: Ints, notes: list[str]) -> Results:
    """A row for each group: its class, its leading terms, and the `name` of its column."""
    evidence = Profiles.of(counts).strengths * counts.frequencies
    owners = group_classes(counts, groups).tolist()
    is_subword, rows = are_subwords(counts.terms), []
    for group, owner in enumerate(owners):
        members = np.flatnonzero(groups == group)
        leading = _leading_words(counts, members, evidence, is_subword)
        name = None if owner < 0 else counts.classes[owner]
        parts = [f"g{group + 1:0{len(str(len(owners)))}}", "none" if name is None else name, *leading[:TERMS_IN_NAME]]
        column = "_".join(_plain(str(part)) for part in parts)
        rows.append(
            {"group": group + 1, "class": name, "terms": len(members), "leading_terms": leading, "name": column}
        )
    return Results(rows, TABLE_COLUMNS, notes)


def _leading_words(counts: TermCounts, members: Ints, evidence: Floats, is_subword: Mask) -> list[str]:
    """A group's most telling words and pairs. If it has only subwords, the commonest words that hold those."""

    def best(rows: Ints, scores: Floats | Ints, count: int) -> list[str]:
        return arrays.to_list(arrays.take(counts.terms, rows[ranked(scores[rows] * 1.0, counts.terms, count, rows)]))

    if leading := best(members[~is_subword[members]], evidence, LEADING_TERMS):
        return leading
    for subword in best(members, evidence, TERMS_IN_NAME):
        pattern = "^" + re.escape(subword).replace(MARK, r"\S*") + "$"
        holders = np.flatnonzero(arrays.matches(counts.terms, pattern) & ~is_subword)
        leading += best(holders, counts.frequencies, 1) or [subword]
    return list(dict.fromkeys(leading))


def _plain(part: str) -> str:
    """A part of a column's name, without the ASCII marks that LightGBM and XGBoost refuse."""
    return re.sub(r"[^\w.\-\xa1-\U0010ffff]+", "-", part)[:LONGEST_PART]
