"""How well a classifier does on a selection's terms. Selection never sees the documents that judge it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from textgain._utils import arrays
from textgain._utils.arrays import Csr, Ints
from textgain._utils.errors import InputError
from textgain._utils.parallel import thread_map
from textgain._utils.results import Row
from textgain._utils.wording import listed, option
from textgain.counts.dataset import Dataset
from textgain.scoring.measures import ratio
from textgain.trimming.classifiers import predict
from textgain.trimming.methods import choose, with_included
from textgain.trimming.selection import COUNT_METHODS, Selection

SIZES = (10, 20, 50, 100, 200, 500, 1000, 2000, 5000)
CHANCE_DEVIATIONS = 3  # enough to allow for taking the best of many sizes
ALL_TERMS, MAJORITY = "all-terms", "majority"

Fold = tuple[Ints, Ints]  # the documents to learn from, and those to judge by


class Outcome(NamedTuple):
    """Counts for one fold. They add over the folds, so that a class that most folds lack still counts in full."""

    hits: Ints  # for each class, the right guesses
    guessed: Ints  # for each class, all its guesses
    true: Ints  # for each class, its documents
    documents: int
    right: int  # documents with every label right
    empty: int  # documents that hold no kept term
    terms: int


def make_folds(data: Dataset, count: int) -> tuple[list[Fold], list[str]]:
    """Deal the documents out class by class. Those with the same terms stay together, so that none leaks."""
    labels, keys = data.membership.matrix, data.fingerprints()
    sizes = data.counts.class_sizes
    rarest_first = np.argsort(np.argsort(sizes, kind="stable"))
    strata = (labels * (len(sizes) - rarest_first)).max(1).toarray().ravel()
    keys = np.where(keys == 0, np.arange(len(keys), dtype=np.uint64), keys)  # empty documents can leak nothing
    groups, members = np.unique(keys, return_inverse=True)
    if len(groups) < count:
        raise InputError(
            f"{len(groups)} different documents are too few for {count} folds; lower {option('folds')} or add text"
        )
    group_strata = np.zeros(len(groups), int)
    np.maximum.at(group_strata, members, strata)
    homes = (np.argsort(np.argsort(group_strata, kind="stable")) % count)[members]
    order = np.lexsort((strata, keys))
    small = [name for name, size in zip(data.membership.classes, sizes, strict=True) if size < count]
    notes = [f"with fewer documents than folds, and so hard to learn: {listed(small)}"] if small else []
    return [(order[homes[order] != fold], order[homes[order] == fold]) for fold in range(count)], notes


def validate(
    data: Dataset, folds: Sequence[Fold], selection: Selection, methods: Sequence[str], sizes: Sequence[int]
) -> list[Row]:
    """A row for each method and size, over all the folds. ALL_TERMS and MAJORITY count as methods."""
    presence, labels, multilabel = (
        data.presence.tocsr().astype(float),
        data.membership.matrix,
        data.membership.multilabel,
    )

    def tasks() -> Iterator[tuple[str, Fold, Dataset, list[Csr]]]:
        for fold in folds:
            training, matrices = data.take(fold[0]), [presence[part].tocsc() for part in fold]
            yield from ((method, fold, training, matrices) for method in methods)

    def run(task: tuple[str, Fold, Dataset, list[Csr]]) -> list[tuple[str, int, Outcome]]:
        method, (learn, judge), training, matrices = task
        outcomes: dict[bytes, Outcome] = {}  # past its last term, a method gives the same terms again
        found = []
        for k, columns in _columns(training, selection, method, sizes):
            if (key := columns.tobytes()) not in outcomes:
                known, unknown = (matrix[:, columns].tocsr() for matrix in matrices)
                # With no terms, every fold guesses the same class: the largest of all that are learned from.
                taught = learn if len(columns) or len(folds) == 1 else slice(None)
                guesses = predict(selection.classifier, known, labels[taught], unknown, multilabel)
                outcomes[key] = _grade(guesses, labels[judge], unknown)
            found.append((method, k, outcomes[key]))
        return found

    gathered: dict[tuple[str, int], list[Outcome]] = {}
    for found in thread_map(run, tasks()):
        for method, k, outcome in found:
            gathered.setdefault((method, k), []).append(outcome)
    rows: dict[tuple[str, int], Row] = {}
    for (method, _), outcomes in gathered.items():
        total = Outcome._make(map(sum, zip(*outcomes, strict=True)))
        terms = max(outcome.terms for outcome in outcomes)
        row = {"method": method, "k": terms, "macro_f1": _macro_f1(total), "accuracy": total.right / total.documents}
        spread = float(np.std(list(map(_macro_f1, outcomes)), ddof=1)) if len(folds) > 1 else None
        rows.setdefault(
            (method, terms),
            row | {"spread": spread, "empty": total.empty / total.documents, "beats_chance": _beats_chance(total)},
        )
    return list(rows.values())


def smallest_good(rows: Sequence[Row], tolerance: float) -> Row:
    """The row with the fewest terms among those within the tolerance of the best macro-F1."""
    best = max(row["macro_f1"] for row in rows)
    good = [row for row in rows if row["macro_f1"] >= best - tolerance - 1e-12]
    return min(good, key=lambda row: (row["k"], -row["macro_f1"]))


def chance_note(row: Row) -> list[str]:
    return [] if row["beats_chance"] else ["nothing beats chance: its accuracy is hardly above that of blind guessing"]


def automatic_size(data: Dataset, selection: Selection) -> tuple[int, list[str]]:
    folds, notes = make_folds(data, selection.folds)
    sizes = [*SIZES]
    if selection.method in COUNT_METHODS:  # a search through more terms would take minutes
        sizes += [10_000, 20_000, 50_000, len(data.counts)]
    rows = validate(data, folds, selection, [selection.method], sorted(sizes))
    row, best = smallest_good(rows, selection.tolerance), smallest_good(rows, 0)
    reason = (
        f"-k auto chose {row['k']:,}: macro-F1 {row['macro_f1']:.3f} in {len(folds)} folds with {selection.classifier},"
        f" within {selection.tolerance} of the best, {best['macro_f1']:.3f} at {best['k']:,}"
    )
    return max(row["k"], 1), [reason, *chance_note(row), *notes]


def _columns(training: Dataset, selection: Selection, method: str, sizes: Sequence[int]) -> Iterator[tuple[int, Ints]]:
    counts = training.counts
    if method in (ALL_TERMS, MAJORITY) or len(counts.classes) < 2:
        nothing = np.zeros(0, int)
        columns = np.flatnonzero(counts.frequencies) if method == ALL_TERMS else nothing
        yield from ((k, columns) for k in ([0] if method in (ALL_TERMS, MAJORITY) else sizes))
        return
    selection = replace(selection, method=method)
    longest = None if method == "backward" else choose(training, selection, max(sizes))
    for k in sizes:
        choice = longest or choose(training, selection, k)
        if selection.trimmer.include:
            columns = arrays.find(with_included(counts, choice, selection, k)[0].terms, counts.terms)
            yield k, columns[columns >= 0]
        else:
            yield k, choice.rows[:k]


def _grade(guesses: Csr, truth: Csr, judged: Csr) -> Outcome:
    right, empty = int(np.sum(abs(guesses - truth).sum(1) == 0)), int(np.sum(np.diff(judged.indptr) == 0))
    return Outcome(
        (guesses * truth).sum(0), guesses.sum(0), truth.sum(0), truth.shape[0], right, empty, judged.shape[1]
    )


def _macro_f1(outcome: Outcome) -> float:
    """Over the classes that are true or guessed somewhere."""
    claims = outcome.guessed + outcome.true
    f1 = ratio(2 * outcome.hits, claims)[claims > 0]
    return float(f1.mean()) if len(f1) else 1.0


def _beats_chance(outcome: Outcome) -> bool:
    """Whether far more guesses are right than if the same guesses were dealt out blindly."""
    guessed, true = outcome.guessed / outcome.documents, outcome.true / outcome.documents
    expected = outcome.documents * guessed * true
    variance = 2 * (expected * (1 - guessed) * (1 - true)).sum()  # twice, as two classes are right together
    return bool(outcome.hits.sum() - expected.sum() > CHANCE_DEVIATIONS * np.sqrt(variance))
