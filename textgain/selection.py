"""The pipeline from batches to a vocabulary. The command and the estimators both call it."""

from collections.abc import Callable, Iterable
from dataclasses import asdict, replace
from typing import Any

import numpy as np

from textgain import arrays
from textgain.arrays import Ints
from textgain.corpus.batch import Batch
from textgain.counting import count, tokenizer_for
from textgain.counts import TermCounts
from textgain.dataset import Dataset
from textgain.errors import InputError, check_choice, check_names, listed
from textgain.keywords import Keywords, best_keywords, keyword_table
from textgain.matrix import TermMatrix
from textgain.methods import Choice, Selection, choose, rank, shortlist, with_included
from textgain.results import Results
from textgain.scoring import KEYWORD_SCORES
from textgain.tally import Shards, Tally
from textgain.tokenize import Tokenizer
from textgain.tokenize.words import HAN
from textgain.trimming import Trimmer
from textgain.validation import automatic_size
from textgain.vocabulary import Vocabulary

KEYWORD_MIN_DF = 2  # one document is no evidence that a word belongs to a class


def class_keywords(
    texts: Any,
    labels: Any = None,
    *,
    k: int | float | str = "default",
    method: str = "chi2",
    tokenizer: Any = None,
    jobs: int | None = None,
    **trimming: Any,
) -> Results:
    """Each class's own keywords, as `textgain keywords` prints them.

    `k` is 20 a class by default. `trimming` is min_score, min_df, max_df and exclude, as in KeywordSelector.
    """
    check_names(trimming, ("min_score", "min_df", "max_df", "exclude"))
    tokenizer = tokenizer_for(texts, tokenizer)
    trimmer = Trimmer(k=k, usual_k=20, **{"min_df": KEYWORD_MIN_DF, **trimming})
    return pick_keywords(count(texts, labels, tokenizer, jobs), tokenizer, trimmer, method)[0]


def pick_keywords(
    shards: Shards, tokenizer: Tokenizer, trimmer: Trimmer, method: str = "chi2"
) -> tuple[Results, TermCounts, int]:
    """The keywords, the counts behind them, and the number of terms seen."""
    check_choice("method", method, KEYWORD_SCORES)
    if trimmer.k == "auto":
        raise InputError("-k auto sizes a vocabulary; for keywords, give a number")
    k = _size(shards, tokenizer, trimmer)

    def best(counts: TermCounts) -> Keywords:
        found = best_keywords(counts, trimmer.eligible(counts, tokenizer), k, method)
        return Keywords(*(part[trimmer.passing(found.scores)] for part in found))

    counts, seen = _gather(shards, lambda shard: best(shard).rows)
    table = keyword_table(counts, best(counts))
    table.notes = idle_notes(shards, counts, tokenizer, trimmer)
    return table, counts, seen


def idle_notes(shards: Shards, counts: TermCounts, tokenizer: Tokenizer, trimmer: Trimmer) -> list[str]:
    """About what the user gave in vain."""
    is_for_chinese = tokenizer.char_ngrams or tokenizer.simplify
    has_chinese = bool(is_for_chinese) and any(shards.run(lambda shard: arrays.matches(shard.terms, f"[{HAN}]").any()))
    return [*tokenizer.notes(has_chinese, counts.from_tokens), *trimmer.notes(tokenizer)]


def keywords_beside(vocabulary: Vocabulary, shards: Shards, selection: Selection, k: int) -> Results:
    """Each class's k keywords, among the terms that a selection's trimmer allows."""
    least = max(KEYWORD_MIN_DF, selection.trimmer.frequency_range(vocabulary.counts.documents)[0])
    trimmer = replace(selection.trimmer, k=k, min_df=least, min_score=None)
    return pick_keywords(shards, selection.tokenizer, trimmer)[0]


def select(shards: Shards, selection: Selection) -> Vocabulary:
    """Rank by a method that needs only counts. Each shard sends its best terms, and those are ranked again."""
    k = _size(shards, selection.tokenizer, selection.trimmer)
    counts, seen = _gather(shards, lambda shard: shortlist(shard, selection, k))
    return _vocabulary(counts, rank(counts, selection, k), k, selection, seen, shards)


def select_from_matrix(data: Dataset, selection: Selection, jobs: int | None) -> Vocabulary:
    """Choose by any method."""
    counts, notes = data.counts, list[str]()
    counts.check_classes()
    counts.check_terms(len(counts))
    k = selection.trimmer.size(int(selection.eligible(counts).sum()))
    if selection.trimmer.k == "auto":
        k, notes = automatic_size(data, selection, jobs)
    choice = choose(data, selection, k)
    choice = choice._replace(notes=(*notes, *choice.notes))
    return _vocabulary(counts, choice, k, selection, len(counts), Shards.local([counts], jobs))


def fit(
    batches: Iterable[Batch], selection: Selection, jobs: int | None, matrices: list[TermMatrix] | None = None
) -> tuple[Vocabulary, Shards]:
    """Select, streaming if the method allows. Given a list, also put the documents' matrices in it."""
    if selection.matrix_option:
        data = Dataset.of(batches, selection.tokenizer, jobs)
        if matrices is not None:
            matrices.append(data.matrix)
        return select_from_matrix(data, selection, jobs), Shards.local([data.counts], jobs)
    shards = Tally(jobs).count(batches, selection.tokenizer, matrices).total()
    return select(shards, selection), shards


def _vocabulary(
    counts: TermCounts, choice: Choice, k: int, selection: Selection, seen: int, shards: Shards
) -> Vocabulary:
    kept, scores = with_included(counts, choice, selection, k)
    if not len(kept):
        way_out = "try --method ig" if choice.notes else "loosen --min-df, --max-df, --min-score or --exclude"
        raise InputError("; ".join([f"none of the {seen:,} terms is left", *choice.notes, way_out]))
    record = {"method": selection.method, "prior": selection.prior, **asdict(selection.trimmer)}
    notes = [*choice.notes, *selection.notes(), *idle_notes(shards, counts, selection.tokenizer, selection.trimmer)]
    if unseen := arrays.take(kept.terms, np.flatnonzero(kept.frequencies == 0)).to_pylist():
        notes.append(f"included, but in no document: {listed(unseen)}")
    return Vocabulary(kept, scores, selection.tokenizer, record, seen, notes)


def _size(shards: Shards, tokenizer: Tokenizer, trimmer: Trimmer) -> int:
    if isinstance(trimmer.k, int):
        return trimmer.k
    return trimmer.size(sum(shards.run(lambda shard: int(trimmer.eligible(shard, tokenizer).sum()))))


def _gather(shards: Shards, rows: Callable[[TermCounts], Ints]) -> tuple[TermCounts, int]:
    def work(shard: TermCounts) -> tuple[TermCounts, int]:
        shard.check_classes()
        return TermCounts.join([part.take(np.unique(rows(part))) for part in shard.slices()]), len(shard)

    parts, sizes = zip(*shards.run(work), strict=True)
    TermCounts.check_terms(sum(sizes))
    return TermCounts.join(parts), sum(sizes)
