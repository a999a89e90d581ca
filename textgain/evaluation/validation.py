"""How well a classifier does on a selection's terms. Selection never sees the documents that judge it."""

import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc
from scipy import sparse

from textgain._utils import arrays
from textgain._utils.arrays import Csr, Ints
from textgain._utils.parallel import thread_count, thread_map
from textgain._utils.results import Row
from textgain.corpus.batch import slices
from textgain.counts.dataset import Dataset
from textgain.counts.matrix import kinds_of
from textgain.evaluation.classifiers import guess_from_groups, guess_from_terms, model_to_train
from textgain.evaluation.folds import Fold, Folds
from textgain.scoring.measures import ratio
from textgain.trimming.cross_fitting import GroupColumns, cross_fit_dataset
from textgain.trimming.groups import find_groups
from textgain.trimming.methods import choose, chosen_rows
from textgain.trimming.selection import METHODS, Classifier, Selection

CHANCE_DEVIATIONS = 3  # enough to allow for taking the best of many sizes


GROUPS, ALL_TERMS, MAJORITY = "groups", "all-terms", "majority"
EVERY_TERM = 2**31  # a size that no vocabulary reaches

Plan = dict[str, Sequence[int]]  # the sizes to try for each method


@dataclass
class Guesses:
    """Documents × classes, of 0 and 1."""

    guessed: Csr
    true: Csr

    @staticmethod
    def pooled(parts: list["Guesses"]) -> "Guesses":
        """Join the guesses of the folds, so that a class that most folds lack still counts in full."""
        guessed = sparse.vstack([part.guessed for part in parts], format="csr")
        return Guesses(guessed, sparse.vstack([part.true for part in parts], format="csr"))

    @cached_property
    def macro_f1(self) -> float:
        """The mean F1 of the classes that are true or guessed somewhere."""
        f1 = ratio(2 * self._hits, self._claims)[self._claims > 0]
        return float(f1.mean()) if len(f1) else 1.0

    def accuracy(self) -> float:
        """The share of the documents with every label right."""
        return float(np.mean(np.diff((self.guessed - self.true).indptr) == 0))

    def error_of_difference(self, other: "Guesses") -> float:
        """About one standard error of the gap in macro-F1 to other guesses for the same documents."""
        differing = _by_class(self.guessed - other.guessed)
        claims = np.maximum(self._claims, other._claims)
        variance = 2 * ratio(differing, np.square(claims)).sum()  # twice, as two classes change together
        return float(np.sqrt(variance) / max(np.count_nonzero(claims), 1))

    def beat_chance(self) -> bool:
        """Whether far more guesses are right than if the same guesses were dealt out blindly."""
        documents = self.true.shape[0]
        guessed, true = _by_class(self.guessed) / documents, _by_class(self.true) / documents
        expected = documents * guessed * true
        variance = 2 * (expected * (1 - guessed) * (1 - true)).sum()  # twice, as two classes are right together
        return bool(self._hits.sum() - expected.sum() > CHANCE_DEVIATIONS * np.sqrt(variance))

    @cached_property
    def _hits(self) -> Ints:
        return _by_class(self.guessed * self.true)

    @cached_property
    def _claims(self) -> Ints:
        return _by_class(self.guessed) + _by_class(self.true)


def _by_class(matrix: Csr) -> Ints:
    return np.bincount(matrix.indices, minlength=matrix.shape[1])


class Outcome(NamedTuple):
    """How one selection did in one fold."""

    guesses: Guesses
    empty: int  # documents that hold no kept term
    columns: int
    has_every_term: bool = False  # of those that the selection allows


@dataclass
class Verdict:
    """How one method did at one size, over all the folds."""

    method: str
    k: int
    outcomes: list[Outcome]
    classifier: Classifier
    is_enriched: bool = False  # whether pairs and subwords were added to the user's terms
    unseen: "Verdict | None" = None  # where copies matter: the same on texts that were never seen

    def __post_init__(self) -> None:
        self.guesses = Guesses.pooled([outcome.guesses for outcome in self.outcomes])
        self.macro_f1 = self.guesses.macro_f1

    @property
    def empty(self) -> float:
        """The share of the judged documents that hold no kept term."""
        return sum(outcome.empty for outcome in self.outcomes) / self.guesses.true.shape[0]

    @property
    def model(self) -> str:
        return model_to_train(self.classifier, on_groups=self.method == GROUPS)

    def row(self) -> Row:
        by_fold = [outcome.guesses.macro_f1 for outcome in self.outcomes]
        row = {
            "method": self.method + "+pairs+subwords" * self.is_enriched,
            "k": self.k,
            "macro_f1": self.macro_f1,
            "accuracy": self.guesses.accuracy(),
            "spread": float(np.std(by_fold, ddof=1)) if len(by_fold) > 1 else None,
            "empty": self.empty,
        }
        if self.unseen:
            row |= {"macro_f1_unseen": self.unseen.macro_f1, "accuracy_unseen": self.unseen.guesses.accuracy()}
        return row | {"model": "" if self.method == MAJORITY else self.model}


def validate(data: Dataset, folds: Folds, selection: Selection, classifier: Classifier, plan: Plan) -> list[Verdict]:
    """A verdict for each method and size. GROUPS, ALL_TERMS and MAJORITY count as methods, with one size."""
    import sklearn.svm  # noqa: F401 -- loads the BLAS that is limited below
    from threadpoolctl import threadpool_limits

    # Over several folds every document is learned from, and the vocabulary will be made from them all.
    whole = data if len(folds.folds) > 1 else data.take(folds.folds[0].learn)
    alphabetical = np.argsort(arrays.to_numpy(pc.sort_indices(data.matrix.terms)))

    def tasks() -> Iterator[tuple[Trial, str]]:
        # A fold for each thread at a time, so that the long task of one does not leave the others waiting.
        for some in slices((*folds.folds, *folds.unseen), thread_count()):
            trials = [Trial(data, fold, whole, selection, classifier, alphabetical) for fold in some]
            yield from ((trial, method) for method in plan for trial in trials)

    def run(task: tuple[Trial, str]) -> tuple[str, list[Outcome]]:
        trial, method = task
        return method, trial.outcomes(method, plan[method])

    by_method: dict[str, list[list[Outcome]]] = {method: [] for method in plan}
    # The folds run on threads already, and BLAS's own would only spin against them.
    with warnings.catch_warnings(), threadpool_limits(1, "blas"):
        warnings.filterwarnings("ignore", "The number of unique classes")  # scikit-learn's doubt, about a small fold
        for method, outcomes in thread_map(run, tasks()):
            by_method[method].append(outcomes)

    verdicts: dict[tuple[str, int], Verdict] = {}  # past its last term, a method gives the same terms again
    eligible = int(np.count_nonzero(selection.eligible(whole.counts)))
    included = arrays.strings(selection.trimmer.included(selection.tokenizer, data.counts))
    absent = int(np.count_nonzero(arrays.find(included, data.matrix.terms) < 0))  # they count towards k all the same
    for method, by_fold in by_method.items():
        for outcomes in map(list, zip(*by_fold, strict=True)):
            of_size, of_unseen = outcomes[: len(folds.folds)], outcomes[len(folds.folds) :]
            k = max(outcome.columns for outcome in of_size)
            if method == ALL_TERMS:
                k = int(np.count_nonzero(whole.counts.frequencies))
            elif all(outcome.has_every_term for outcome in of_size):
                k = max(k, eligible)
            k += absent if method in METHODS else 0
            if (method, k) not in verdicts:
                unseen = Verdict(method, k, of_unseen, classifier) if of_unseen else None
                verdicts[method, k] = Verdict(method, k, of_size, classifier, unseen=unseen)
    return list(verdicts.values())


class Trial:
    """One fold: choose on the documents to learn from, train on them, and guess the others."""

    def __init__(
        self, data: Dataset, fold: Fold, whole: Dataset, selection: Selection, classifier: Classifier, order: Ints
    ) -> None:
        self.selection, self.classifier, self.order = selection, classifier, order
        self.training, self.judged = data.take(fold.learn), data.take(fold.judge)
        self.labels, self.true = data.membership.matrix[fold.learn], data.membership.matrix[fold.judge]
        self.all_labels = whole.membership.over(data.membership.classes)
        self.multilabel = data.membership.multilabel
        self.eligible = selection.eligible(self.training.counts) | selection.is_included(self.training.counts)
        self._tried: dict[bytes, Outcome] = {}

    def outcomes(self, method: str, sizes: Sequence[int]) -> list[Outcome]:
        if method == ALL_TERMS:
            return [self._of_terms(np.flatnonzero(self.training.counts.frequencies))]
        if method == MAJORITY or len(self.training.counts.classes) < 2 or not self.eligible.any():
            return [self._of_terms(np.zeros(0, int))] * len(sizes)
        if method == GROUPS:
            return [self._of_groups()]
        selection = replace(self.selection, method=method)
        longest = None if method == "backward" else choose(self.training, selection, max(sizes))
        rankings = [longest or choose(self.training, selection, k) for k in sizes]
        return [
            self._of_terms(chosen_rows(self.training, ranking, selection, k))
            for ranking, k in zip(rankings, sizes, strict=True)
        ]

    def _of_terms(self, columns: Ints) -> Outcome:
        columns = columns[np.argsort(self.order[columns])]  # so that the same terms give the same sums
        if (key := columns.astype(np.int64).tobytes()) not in self._tried:
            known, unknown = (part.matrix.occurrences[:, columns].tocsr() for part in (self.training, self.judged))
            # With no terms, every fold guesses the same class: the largest of all that are learned from.
            labels = self.labels if len(columns) else self.all_labels
            terms = self.training.matrix.terms
            kinds = kinds_of(arrays.take(terms, columns)) if self.selection.tokenizer.subwords else None
            guessed = guess_from_terms(self.classifier, known, labels, unknown, self.multilabel, kinds)
            empty = int(np.count_nonzero(np.diff(unknown.indptr) == 0))
            has_every_term = len(columns) >= max(int(self.eligible.sum()), 1)
            self._tried[key] = Outcome(Guesses(guessed, self.true), empty, len(columns), has_every_term)
        return self._tried[key]

    def _of_groups(self) -> Outcome:
        selection = replace(self.selection, trimmer=replace(self.selection.trimmer, k="all"))
        rows: Ints = np.flatnonzero(self.eligible)
        if selection.trimmer.min_score is not None:
            rows = chosen_rows(self.training, choose(self.training, selection, len(rows)), selection, len(rows))
        if not len(rows):
            return self._of_terms(rows)
        kept = self.training.counts.take(rows)
        groups = find_groups(kept, selection.n_groups or "auto")
        columns = GroupColumns(kept, groups, cross_fit_dataset(self.training, kept, groups, selection))
        known, unknown = columns.rows(self.training.matrix), columns.rows(self.judged.matrix)
        guessed = guess_from_groups(self.classifier, known, self.labels, unknown, self.multilabel)
        return Outcome(Guesses(guessed, self.true), int(np.count_nonzero(~unknown.any(1))), known.shape[1])
