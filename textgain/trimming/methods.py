"""Every method: from counts, and for some from the matrix too, to the chosen terms in order."""

from collections.abc import Iterator
from itertools import pairwise, starmap
from typing import NamedTuple

import numpy as np

from textgain._utils import arrays
from textgain._utils.arrays import Floats, Ints, Mask
from textgain._utils.wording import counted
from textgain.counts import TermCounts
from textgain.counts.dataset import Dataset
from textgain.scoring.contrasts import Contrast
from textgain.scoring.scores import TERM_SCORES, ranked, score_terms
from textgain.trimming.compact import compact
from textgain.trimming.keywords import best_keywords
from textgain.trimming.search import TermGain, search
from textgain.trimming.selection import COUNT_METHODS, Selection

SEARCH_POOL, COMPACT_POOL = 2000, 8000  # the least; a large k widens them

Queue = Iterator[tuple[int, float]]  # a class's keywords, best first: each one's row and score


class Ranking(NamedTuple):
    rows: Ints  # in the counts
    scores: Floats
    notes: tuple[str, ...] = ()


def choose(data: Dataset, selection: Selection, k: int) -> Ranking:
    """The k terms of any method. Except under `backward`, a smaller k gives the first of the same terms."""
    if selection.method in COUNT_METHODS:
        return rank(data.counts, selection, k)
    least_pool = COMPACT_POOL if selection.method == "compact" else SEARCH_POOL
    gains = score_terms(data.counts, "ig", selection.prior)
    pool = _best(data.counts, gains, selection.eligible(data.counts), selection.pool or max(least_pool, 2 * k))
    if selection.method == "compact":
        found = Ranking(*compact(data.presence[:, pool], data.membership.matrix, k, selection.trimmer.min_score))
    else:
        found = _search(TermGain(data.presence[:, pool], data.membership, selection.prior), gains[pool], selection, k)
    passing = selection.trimmer.passing(found.scores)
    return Ranking(pool[found.rows[passing]], found.scores[passing], found.notes)


def rank(counts: TermCounts, selection: Selection, k: int) -> Ranking:
    """The k terms of a method that needs only counts."""
    if selection.method == "round-robin":
        return _round_robin(counts, selection, k)
    scores = score_terms(counts, selection.method, selection.prior)
    rows = _best(counts, scores, selection.eligible(counts) & selection.trimmer.passing(scores), k)
    return Ranking(rows, scores[rows])


def contending_rows(shard: TermCounts, selection: Selection, k: int) -> Ints:
    """The rows of one shard that could be chosen when all the shards are ranked together."""
    if k >= len(shard):
        return np.arange(len(shard))
    rows = [rank(shard, selection, k).rows]
    if selection.method == "round-robin":
        rows.append(best_keywords(Contrast(shard), selection.eligible(shard), k).rows)
    if included := selection.trimmer.included(selection.tokenizer, shard):
        rows.append(np.flatnonzero(arrays.find(shard.terms, arrays.strings(included)) >= 0))
    return np.concatenate(rows)


def with_included(counts: TermCounts, ranking: Ranking, selection: Selection, k: int) -> tuple[TermCounts, Floats]:
    """The counts and scores of the first k chosen terms. Included terms not among them take the last places."""
    kept, scores = counts.take(ranking.rows[:k]), ranking.scores[:k]
    if not (included := selection.trimmer.included(selection.tokenizer, counts)):
        return kept, scores
    is_included = arrays.find(kept.terms, arrays.strings(included)) >= 0
    has_room = np.cumsum(~is_included) <= k - len(included)
    staying = np.flatnonzero(is_included | has_room)
    added = counts.of_terms(sorted(set(included) - set(arrays.to_list(kept.terms))))
    added_scores: Floats = np.zeros(len(added))  # a search gave these no gain, as they never entered it
    if selection.method in TERM_SCORES:
        added_scores = score_terms(added, selection.method, selection.prior)
    order = ranked(added_scores, added.terms, len(added))
    return TermCounts.join([kept.take(staying), added.take(order)]), np.append(scores[staying], added_scores[order])


def chosen_rows(data: Dataset, ranking: Ranking, selection: Selection, k: int) -> Ints:
    """The positions in the data of the first k terms, with the included ones."""
    if not selection.trimmer.include:
        return ranking.rows[:k]
    rows = arrays.find(with_included(data.counts, ranking, selection, k)[0].terms, data.counts.terms)
    return rows[rows >= 0]


def _best(counts: TermCounts, scores: Floats, allowed: Mask, k: int) -> Ints:
    rows = np.flatnonzero(allowed)
    return rows[ranked(scores[rows], counts.terms, k, rows)]


def _search(pool: TermGain, own_gains: Floats, selection: Selection, k: int) -> Ranking:
    features, steps = search(pool, selection.method, k)
    chosen = np.array(features, int)
    scores = (
        own_gains[chosen] if selection.method == "backward" else np.array([step.change for step in steps if step.added])
    )
    if len(chosen) >= min(k, pool.size):
        return Ranking(chosen, scores)
    have_met = selection.method == "bidirectional" and len(steps) == pool.size
    cause = "the two sets met" if have_met else f"no other of the {pool.size:,} candidates adds gain"
    return Ranking(chosen, scores, (f"the search stopped at {counted(len(chosen), 'term')}, as {cause}",))


def _round_robin(counts: TermCounts, selection: Selection, k: int) -> Ranking:
    """Each class in turn adds its best keyword not yet taken. Terms that point to no class come last."""
    allowed = selection.eligible(counts)
    queues = _keyword_queues(counts, selection, allowed, k)
    taken: dict[int, float] = {}
    while queues and len(taken) < k:
        turns, queues = queues, []
        for queue in turns:
            row, score = next((keyword for keyword in queue if keyword[0] not in taken), (-1, 0.0))
            if row >= 0 and len(taken) < k:
                taken[row] = score
                queues.append(queue)
    if len(taken) < k and selection.trimmer.passing(np.zeros(1)).all():
        allowed[list(taken)] = False
        taken |= dict.fromkeys(_best(counts, np.zeros(len(counts)), allowed, k - len(taken)).tolist(), 0.0)
    return Ranking(np.array(list(taken), int), np.array(list(taken.values())))


def _keyword_queues(counts: TermCounts, selection: Selection, allowed: Mask, k: int) -> list[Queue]:
    """The largest class goes first, and its name never decides: a small k leaves the last classes without a term."""
    found = best_keywords(Contrast(counts), allowed, k)
    found = found.where(selection.trimmer.passing(found.scores))
    terms, bounds = found.terms(counts), np.searchsorted(found.classes, np.arange(len(counts.classes) + 1))
    spans = list(starmap(slice, pairwise(bounds)))
    turns = sorted(range(len(spans)), key=lambda at: (-counts.class_sizes[at], terms[spans[at]]))
    return [zip(found.rows[spans[at]].tolist(), found.scores[spans[at]].tolist(), strict=True) for at in turns]
