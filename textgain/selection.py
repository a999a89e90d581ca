"""The pipeline from batches to a vocabulary. The command and the estimators both call it."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, dataclass, field
from functools import partial
from typing import Any

import numpy as np

from textgain import arrays
from textgain.arrays import Floats, Ints, Sparse
from textgain.corpus import as_batches
from textgain.corpus.batch import Batch
from textgain.counts import Membership, TermCounts
from textgain.errors import InputError, check_choice
from textgain.keywords import Keywords, best_keywords, keyword_table
from textgain.matrix import TermMatrix, term_matrix
from textgain.parallel import thread_map
from textgain.results import Results
from textgain.scoring import KEYWORD_SCORES, PRIORS, TERM_SCORES
from textgain.tally import Tally
from textgain.tokenize import Tokenizer, as_tokenizer
from textgain.trimming import Trimmer, ranked
from textgain.vocabulary import Vocabulary, finished

METHODS = (*TERM_SCORES,)
KEYWORD_MIN_DF = 2  # one document is no evidence that a word belongs to a class


@dataclass(frozen=True, kw_only=True)
class Selection:
    """Everything that decides a vocabulary, beside the corpus."""

    method: str = "ig"
    prior: str = "empirical"
    tokenizer: Tokenizer = field(default_factory=Tokenizer)
    trimmer: Trimmer = field(default_factory=Trimmer)

    def __post_init__(self) -> None:
        check_choice("method", self.method, METHODS)
        check_choice("prior", self.prior, PRIORS)
        self.trimmer.included(self.tokenizer)


@dataclass(frozen=True)
class Shards:
    """Counts that are split by term, and the way to run a function on every shard, here or on a cluster."""

    run: Callable[[Callable[[TermCounts], Any]], list[Any]]

    @staticmethod
    def local(shards: Sequence[TermCounts], jobs: int | None) -> "Shards":
        return Shards(lambda work: list(thread_map(work, shards, jobs)))


def count_batch(batch: Batch, tokenizer: Tokenizer) -> tuple[TermCounts, TermMatrix]:
    matrix = term_matrix(batch.texts, tokenizer)
    return TermCounts.of(matrix.presence(), matrix.terms, Membership.of(batch.labels)), matrix


def tally(batches: Iterable[Batch], tokenizer: Tokenizer, jobs: int | None, total: Tally | None = None) -> Tally:
    """Count a stream. Only the counts and a few batches are held."""
    return (total or Tally(jobs)).add(thread_map(lambda batch: count_batch(batch, tokenizer)[0], batches, jobs))


def count_terms(texts: Any, labels: Any = None, *, tokenizer: Any = None, jobs: int | None = None) -> TermCounts:
    """The document counts of every term, from texts and labels or from `read_corpus`."""
    return TermCounts.join(tally(as_batches(texts, labels), as_tokenizer(tokenizer), jobs).shards())


def class_keywords(
    texts: Any,
    labels: Any = None,
    *,
    k: int | float | str = 20,
    method: str = "chi2",
    tokenizer: Any = None,
    jobs: int | None = None,
    **trimming: Any,
) -> Results:
    """Each class's own keywords, as `textgain keywords` prints them. `trimming` is as in KeywordSelector."""
    tokenizer, trimmer = as_tokenizer(tokenizer), Trimmer(k=k, **{"min_df": KEYWORD_MIN_DF, **trimming})
    shards = Shards.local(tally(as_batches(texts, labels), tokenizer, jobs).shards(), jobs)
    return pick_keywords(shards, tokenizer, trimmer, method)[0]


def pick_keywords(
    shards: Shards, tokenizer: Tokenizer, trimmer: Trimmer, method: str = "chi2"
) -> tuple[Results, TermCounts, int]:
    """The keywords, the counts behind them, and the number of terms seen."""
    check_choice("method", method, KEYWORD_SCORES)
    k = _size(shards, tokenizer, trimmer)

    def best(counts: TermCounts) -> Keywords:
        found = best_keywords(counts, trimmer.eligible(counts, tokenizer), k, method)
        return Keywords(*(part[trimmer.passing(found.scores)] for part in found))

    counts, seen = _gather(shards, lambda shard: best(shard).rows)
    return keyword_table(counts, best(counts)), counts, seen


def select(shards: Shards, selection: Selection) -> Vocabulary:
    """Rank by a method that needs only counts. Each shard sends its best terms, and those are ranked again."""
    k = _size(shards, selection.tokenizer, selection.trimmer)
    included = arrays.strings(selection.trimmer.included(selection.tokenizer))

    def shortlist(shard: TermCounts) -> Ints:
        rows, _ = rank(shard, selection, k)
        return np.append(rows, np.flatnonzero(arrays.find(shard.terms, included) >= 0)) if len(included) else rows

    counts, seen = _gather(shards, shortlist)
    return vocabulary_of(counts, *rank(counts, selection, k), k, selection, seen)


def select_and_transform(
    batches: Iterable[Batch], selection: Selection, binary: bool, jobs: int | None
) -> tuple[Vocabulary, Shards, Sparse]:
    """Select, and keep each batch's matrix on the way, so that the text is cut once."""
    total, matrices = Tally(jobs), []
    for counts, matrix in thread_map(partial(count_batch, tokenizer=selection.tokenizer), batches, jobs):
        total.add([counts])
        matrices.append(matrix)
    shards = Shards.local(total.shards(), jobs)
    vocabulary = select(shards, selection)
    blocks = thread_map(lambda matrix: finished(matrix.restrict(vocabulary.counts.terms), binary), matrices, jobs)
    return vocabulary, shards, vocabulary.stack(blocks)


def rank(counts: TermCounts, selection: Selection, k: int) -> tuple[Ints, Floats]:
    """The rows of the k best terms that the trimmer allows, and their scores."""
    scores = TERM_SCORES[selection.method](counts, selection.prior)
    rows = np.flatnonzero(selection.trimmer.eligible(counts, selection.tokenizer) & selection.trimmer.passing(scores))
    rows = rows[ranked(scores[rows], counts.terms, k, rows)]
    return rows, scores[rows]


def vocabulary_of(
    counts: TermCounts, rows: Ints, scores: Floats, k: int, selection: Selection, seen: int
) -> Vocabulary:
    """Keep these rows. Included terms that are not among them take the last places."""
    kept = counts.take(rows)
    if included := selection.trimmer.included(selection.tokenizer):
        forced = arrays.find(kept.terms, arrays.strings(included)) >= 0
        stay = np.flatnonzero(forced | (np.cumsum(~forced) <= k - len(included)))
        extra = counts.of_terms(sorted(set(included) - set(kept.terms.to_pylist())))
        own = TERM_SCORES.get(selection.method, TERM_SCORES["ig"])(extra, selection.prior)
        order = ranked(own, extra.terms, len(extra))
        kept, scores = (
            TermCounts.join([kept.take(stay), extra.take(order)]),
            np.append(scores[stay], own[order]),
        )
    if not len(kept):
        raise InputError(f"none of the {seen:,} terms is left; loosen --min-df, --max-df, --min-score or --exclude")
    record = {"method": selection.method, "prior": selection.prior, **asdict(selection.trimmer)}
    return Vocabulary(kept, scores, selection.tokenizer, record, seen)


def _size(shards: Shards, tokenizer: Tokenizer, trimmer: Trimmer) -> int:
    if isinstance(trimmer.k, int):
        return trimmer.k
    return trimmer.size(sum(shards.run(lambda shard: int(trimmer.eligible(shard, tokenizer).sum()))))


def _gather(shards: Shards, shortlist: Callable[[TermCounts], Ints]) -> tuple[TermCounts, int]:
    def work(shard: TermCounts) -> tuple[TermCounts, int]:
        shard.check_classes()
        return shard.take(np.unique(shortlist(shard))), len(shard)

    parts, sizes = zip(*shards.run(work), strict=True)
    if not sum(sizes):
        raise InputError("the documents hold no terms; check the text and the tokenizer's options")
    return TermCounts.join(parts), sum(sizes)
