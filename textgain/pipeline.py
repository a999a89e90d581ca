"""The one way from a source to a vocabulary, and to each class's keywords. It is free of scikit-learn."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from typing import NamedTuple

import numpy as np

from textgain._utils import arrays
from textgain._utils.arrays import Ints
from textgain._utils.errors import InputError
from textgain._utils.results import Results
from textgain._utils.settings import built_from, takes
from textgain._utils.wording import counted, listed, option
from textgain.corpus.inputs import LabelsLike
from textgain.counts import TermCounts
from textgain.counts.dataset import Dataset
from textgain.counts.matrix import TermMatrix
from textgain.counts.tally import LocalShards, Shards
from textgain.sources import Source, SourceLike, as_source
from textgain.tokenize import Tokenizer, TokenizerLike
from textgain.tokenize.words import HAN
from textgain.trimming import Trimmer
from textgain.trimming.advice import automatic_size
from textgain.trimming.groups import find_groups
from textgain.trimming.keywords import Keywords, KeywordTrimmer, best_keywords, keyword_table
from textgain.trimming.methods import Choice, choose, rank, shortlist, with_included
from textgain.trimming.selection import Selection
from textgain.vocabulary import Vocabulary


@dataclass
class Selected:
    vocabulary: Vocabulary
    selection: Selection
    shards: Shards  # the counts of all the terms
    matrices: list[TermMatrix] = field(default_factory=list)  # of the documents in order, if they were kept

    def keywords(self, k: int) -> Results:
        """Each class's k keywords, among the terms that the selection allows."""
        own = self.selection.trimmer
        least = max(KeywordTrimmer.min_df, own.frequency_range(self.vocabulary.counts.documents)[0])
        trimmer = KeywordTrimmer(k=k, min_df=least, max_df=own.max_df, exclude=own.exclude)
        return pick_keywords(self.shards, self.selection.tokenizer, trimmer).table


class Picked(NamedTuple):
    table: Results
    counts: TermCounts  # of the keywords
    terms_seen: int


class Gathered(NamedTuple):
    counts: TermCounts
    terms_seen: int


def select(source: Source, selection: Selection, keep_matrices: bool = False) -> Selected:
    """Choose the terms, streaming if the method allows."""
    if not source.holds_documents:
        selection.check_counts_suffice()
    if selection.needs_matrix:
        selected = select_from_matrix(Dataset.of(source.batches(), selection.tokenizer), selection)
    else:
        matrices: list[TermMatrix] = []
        shards = source.count(selection.tokenizer, matrices if keep_matrices else None)
        # Each shard sends its best terms, and those are ranked again.
        k = _size(shards, selection.tokenizer, selection.trimmer)
        gathered = _gather(shards, lambda shard: shortlist(shard, selection, k))
        vocabulary = _vocabulary(gathered, rank(gathered.counts, selection, k), k, selection, shards)
        selected = Selected(vocabulary, selection, shards, matrices)
    selected.vocabulary.columns = source.columns
    return selected


def select_from_matrix(data: Dataset, selection: Selection) -> Selected:
    counts, shards = data.counts, LocalShards([data.counts])
    counts.check_classes()
    counts.check_terms(len(counts))
    k, notes = _size(shards, selection.tokenizer, selection.trimmer), list[str]()
    if selection.trimmer.k == "auto":
        k, notes = automatic_size(data, selection)
    choice = choose(data, selection, k)
    choice = choice._replace(notes=(*notes, *choice.notes))
    vocabulary = _vocabulary(Gathered(counts, len(counts)), choice, k, selection, shards)
    return Selected(vocabulary, selection, shards, [data.matrix])


@takes(KeywordTrimmer, without=["include"])
def class_keywords(
    texts: SourceLike, labels: LabelsLike | None = None, *, tokenizer: TokenizerLike = None, **options: object
) -> Results:
    """Each class's own keywords, as `textgain keywords` prints them.

    Parameters
    ----------
    texts, labels, tokenizer : as in `KeywordSelector`.

    >>> rows = class_keywords(["good film", "good book", "bad film", "bad book"], ["pos", "pos", "neg", "neg"])
    >>> [(row["class"], row["term"]) for row in rows]
    [('neg', 'bad'), ('pos', 'good')]
    """
    source, trimmer = as_source(texts, labels), built_from(KeywordTrimmer, options)
    tokenizer = source.tokenizer(tokenizer)
    return pick_keywords(source.count(tokenizer), tokenizer, trimmer).table


def pick_keywords(shards: Shards, tokenizer: Tokenizer, trimmer: KeywordTrimmer) -> Picked:
    k = _size(shards, tokenizer, trimmer)

    def best(counts: TermCounts) -> Keywords:
        found = best_keywords(counts, trimmer.eligible(counts, tokenizer), k, trimmer.method)
        return found.where(trimmer.passing(found.scores))

    counts, terms_seen = _gather(shards, lambda shard: best(shard).rows)
    table = keyword_table(counts, best(counts))
    table.notes = idle_notes(shards, counts, tokenizer, trimmer)
    return Picked(table, counts, terms_seen)


def idle_notes(shards: Shards, counts: TermCounts, tokenizer: Tokenizer, trimmer: Trimmer) -> list[str]:
    """About what the user gave in vain."""
    has_chinese = False
    if tokenizer.char_ngrams or tokenizer.simplify:
        has_chinese = any(shards.run(lambda shard: arrays.matches(shard.terms, f"[{HAN}]").any()))
    return [*tokenizer.notes(has_chinese, counts.from_tokens), *trimmer.notes(tokenizer)]


def _vocabulary(gathered: Gathered, choice: Choice, k: int, selection: Selection, shards: Shards) -> Vocabulary:
    kept, scores = with_included(gathered.counts, choice, selection, k)
    if not len(kept):
        filters = ", ".join(map(option, ("min_df", "max_df", "min_score", "exclude")))
        way_out = f"try {option(method='ig')}" if choice.notes else f"loosen one of {filters}"
        raise InputError("; ".join([f"none of the {gathered.terms_seen:,} terms is left", *choice.notes, way_out]))
    notes = [*choice.notes, *selection.notes(), *idle_notes(shards, kept, selection.tokenizer, selection.trimmer)]
    if unseen := arrays.to_list(arrays.take(kept.terms, np.flatnonzero(kept.frequencies == 0))):
        notes.append(f"included, but in no document: {listed(unseen)}")
    record = {"method": selection.method, "prior": selection.prior, **asdict(selection.trimmer)}
    vocabulary = Vocabulary(kept, scores, selection.tokenizer, record, gathered.terms_seen, notes)
    if selection.n_groups is not None:
        vocabulary.groups = find_groups(kept, selection.n_groups)
        record |= {"pool": selection.pool, "n_groups": selection.n_groups}
        if (found := int(vocabulary.groups.max()) + 1) < selection.n_groups:
            notes.append(f"only {counted(found, 'group')}, as no more terms differ in their counts")
    return vocabulary


def _size(shards: Shards, tokenizer: Tokenizer, trimmer: Trimmer) -> int:
    if isinstance(trimmer.k, int):
        return trimmer.k
    return trimmer.size(sum(shards.run(lambda shard: int(trimmer.eligible(shard, tokenizer).sum()))))


def _gather(shards: Shards, wanted_rows: Callable[[TermCounts], Ints]) -> Gathered:
    def from_shard(shard: TermCounts) -> Gathered:
        shard.check_classes()
        parts = [part.take(np.unique(wanted_rows(part))) for part in shard.slices()]
        return Gathered(TermCounts.join(parts), len(shard))

    parts = shards.run(from_shard)
    terms_seen = sum(part.terms_seen for part in parts)
    TermCounts.check_terms(terms_seen)
    return Gathered(TermCounts.join([part.counts for part in parts]), terms_seen)
