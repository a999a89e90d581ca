"""Every --method: from counts, and for some from the matrix too, to the chosen terms in order."""

from collections.abc import Collection
from dataclasses import dataclass, field, fields
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from textgain import arrays
from textgain.arrays import Floats, Ints, Mask
from textgain.counts import TermCounts
from textgain.dataset import Dataset
from textgain.errors import InputError, check_choice, check_names, check_whole, counted, no_effect
from textgain.keywords import best_keywords
from textgain.scoring import PRIORS, TERM_SCORES, USE_PRIOR, score_terms
from textgain.search.compact import compact
from textgain.search.subset import SEARCHES, search
from textgain.search.terms import TermGain
from textgain.tokenize import Tokenizer, as_tokenizer
from textgain.trimming import Trimmer, ranked

COUNT_METHODS = (*TERM_SCORES, "round-robin")
METHODS = (*COUNT_METHODS, *SEARCHES, "compact")
CLASSIFIERS = ("nb", "logistic", "svm")
SEARCH_POOL, COMPACT_POOL = 2000, 8000  # the least; a large k widens them


@dataclass(frozen=True, kw_only=True)
class Selection:
    """Everything that decides a vocabulary, beside the corpus."""

    method: str = "ig"
    prior: str = "empirical"
    tokenizer: Tokenizer = field(default_factory=Tokenizer)
    trimmer: Trimmer = field(default_factory=Trimmer)
    pool: int | None = None  # how many of the top terms by information gain a search may choose from
    # For cross-validation:
    classifier: str = "nb"
    folds: int = 5
    tolerance: float = 0.01

    def __post_init__(self) -> None:
        check_choice("method", self.method, METHODS)
        check_choice("prior", self.prior, PRIORS)
        check_choice("classifier", self.classifier, CLASSIFIERS)
        check_whole("folds", self.folds, 2, 100)
        if self.pool is not None:
            check_whole("pool", self.pool)
        if not 0 <= self.tolerance < 1:
            raise InputError(f"tolerance is a difference of macro-F1, from 0 to below 1; got {self.tolerance}")
        self.trimmer.included(self.tokenizer)

    @staticmethod
    def of(tokenizer: Any = None, **options: Any) -> "Selection":
        """From the flat options that the library's functions take."""
        trimming = {option.name: options.pop(option.name) for option in fields(Trimmer) if option.name in options}
        check_names(options, [option.name for kind in (Selection, Trimmer) for option in fields(kind)])
        return Selection(tokenizer=as_tokenizer(tokenizer), trimmer=Trimmer(**trimming), **options)

    @property
    def matrix_option(self) -> str | None:
        """The option that needs the document-term matrix, or None if the counts suffice."""
        if self.method not in COUNT_METHODS:
            return f"--method {self.method}"
        return "-k auto" if self.trimmer.k == "auto" else None

    def notes(self, methods: Collection[str] = ()) -> list[str]:
        """About the options that these methods, or its own, do not use."""
        changed = {option.name for option in fields(self) if getattr(self, option.name) != option.default}
        searches = [method for method in methods or [self.method] if method not in COUNT_METHODS]
        notes = no_effect(["pool"] * ("pool" in changed and not searches), "it is for the searches and compact")
        if "prior" in changed and not searches and not set(methods or [self.method]) & set(USE_PRIOR):
            notes += no_effect(["prior"], f"the score of {', '.join(methods) or self.method} has no P(C)")
        if not methods and self.trimmer.k != "auto":
            notes += no_effect(
                sorted(changed & {"classifier", "folds", "tolerance"}), "nothing is judged without -k auto"
            )
        return notes

    def check_counts_suffice(self) -> None:
        if self.matrix_option:
            raise InputError(
                f"{self.matrix_option} needs the document-term matrix, which count files, partial_fit and a cluster"
                f" do not hold; give the corpus on one machine, or a fixed k with {', '.join(COUNT_METHODS)}"
            )

    def eligible(self, counts: TermCounts) -> Mask:
        return self.trimmer.eligible(counts, self.tokenizer)


class Choice(NamedTuple):
    rows: Ints  # in the counts
    scores: Floats
    notes: tuple[str, ...] = ()


# For each size of pool, the terms in the order that a backward search dropped them. A larger k drops the first few.
Drops = dict[int, list[int]]


def choose(data: Dataset, selection: Selection, k: int, drops: Drops | None = None) -> Choice:
    """The k terms of any method. Except under `backward`, a smaller k gives the first of the same terms."""
    if selection.method in COUNT_METHODS:
        return rank(data.counts, selection, k)
    least = COMPACT_POOL if selection.method == "compact" else SEARCH_POOL
    gains = score_terms(data.counts, "ig", selection.prior)
    pool = _best(data.counts, gains, selection.eligible(data.counts), selection.pool or max(least, 2 * k))
    presence, notes = data.presence[:, pool], []
    if selection.method == "compact":
        chosen, scores = compact(presence, data.membership.matrix, k, selection.trimmer.min_score)
    elif drops and 0 < len(pool) - k <= len(drops.get(len(pool), ())):
        chosen = np.delete(np.arange(len(pool)), drops[len(pool)][: len(pool) - k])
        scores = gains[pool[chosen]]
    else:
        features, steps = search(TermGain(presence, data.membership, selection.prior), selection.method, k)
        if drops is not None and selection.method == "backward":
            drops.setdefault(len(pool), [step.feature for step in steps])
        chosen, entered = np.array(features, int), [step.change for step in steps if step.added]
        scores = gains[pool[chosen]] if selection.method == "backward" else np.array(entered)
        if len(chosen) < min(k, len(pool)):
            met = selection.method == "bidirectional" and len(steps) == len(pool)
            cause = "the two sets met" if met else f"no other of the {len(pool):,} candidates adds gain"
            notes.append(f"the search stopped at {counted(len(chosen), 'term')}, as {cause}")
    passing = selection.trimmer.passing(scores)
    return Choice(pool[chosen[passing]], scores[passing], tuple(notes))


def rank(counts: TermCounts, selection: Selection, k: int) -> Choice:
    """The k terms of a method that needs only counts."""
    if selection.method == "round-robin":
        return _round_robin(counts, selection, k)
    scores = score_terms(counts, selection.method, selection.prior)
    rows = _best(counts, scores, selection.eligible(counts) & selection.trimmer.passing(scores), k)
    return Choice(rows, scores[rows])


def shortlist(shard: TermCounts, selection: Selection, k: int) -> Ints:
    """The rows of one shard that could be chosen when all the shards are ranked together."""
    rows = [rank(shard, selection, k).rows]
    if selection.method == "round-robin":
        rows.append(best_keywords(shard, selection.eligible(shard), k).rows)
    if included := selection.trimmer.included(selection.tokenizer, shard):
        rows.append(np.flatnonzero(arrays.find(shard.terms, arrays.strings(included)) >= 0))
    return np.concatenate(rows)


def with_included(counts: TermCounts, choice: Choice, selection: Selection, k: int) -> tuple[TermCounts, Floats]:
    """The counts and scores of the first k chosen terms. Included terms not among them take the last places."""
    kept, scores = counts.take(choice.rows[:k]), choice.scores[:k]
    if not (included := selection.trimmer.included(selection.tokenizer, counts)):
        return kept, scores
    forced = arrays.find(kept.terms, arrays.strings(included)) >= 0
    stay = np.flatnonzero(forced | (np.cumsum(~forced) <= k - len(included)))
    extra = counts.of_terms(sorted(set(included) - set(kept.terms.to_pylist())))
    # A search gave these no gain, as they never entered it.
    own = (
        TERM_SCORES[selection.method](extra, selection.prior)
        if selection.method in TERM_SCORES
        else np.zeros(len(extra))
    )
    order = ranked(own, extra.terms, len(extra))
    return TermCounts.join([kept.take(stay), extra.take(order)]), np.append(scores[stay], own[order])


def _best(counts: TermCounts, scores: Floats, allowed: Mask, k: int) -> Ints:
    rows = np.flatnonzero(allowed)
    return rows[ranked(scores[rows], counts.terms, k, rows)]


def _round_robin(counts: TermCounts, selection: Selection, k: int) -> Choice:
    """Each class in turn adds its best keyword not yet taken. Terms that point to no class come last."""
    allowed = selection.eligible(counts)
    found = best_keywords(counts, allowed, k)
    passing = selection.trimmer.passing(found.scores)
    pairs = list(zip(found.rows[passing].tolist(), found.scores[passing].tolist(), strict=True))
    starts = np.searchsorted(found.classes[passing], np.arange(len(counts.classes) + 1))
    # The largest class goes first, and a name never decides: a small k leaves the last classes without a term.
    terms = arrays.take(counts.terms, found.rows[passing]).to_pylist()
    spans = sorted(
        zip((-counts.class_sizes).tolist(), pairwise(starts), strict=True),
        key=lambda own: (own[0], terms[slice(*own[1])]),
    )
    queues = [iter(pairs[start:end]) for _, (start, end) in spans]
    taken: dict[int, float] = {}
    while queues and len(taken) < k:
        turns, queues = queues, []
        for queue in turns:
            if len(taken) < k and (pair := next((pair for pair in queue if pair[0] not in taken), None)):
                taken[pair[0]] = pair[1]
                queues.append(queue)
    if len(taken) < k and selection.trimmer.passing(np.zeros(1))[0]:
        allowed[list(taken)] = False
        taken |= dict.fromkeys(_best(counts, np.zeros(len(counts)), allowed, k - len(taken)).tolist(), 0.0)
    return Choice(np.array(list(taken), int), np.array(list(taken.values())))
