"""The one way from a source to a vocabulary, and to each class's keywords. It is free of scikit-learn."""

from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from operator import attrgetter
from typing import NamedTuple, Unpack

import numpy as np

from textgain._utils import arrays
from textgain._utils.arrays import Ints, Mask, Strings
from textgain._utils.errors import InputError
from textgain._utils.results import Results
from textgain._utils.settings import built_from, takes
from textgain._utils.wording import Caution, as_messages, counted, listed, option
from textgain.corpus.batch import Batch
from textgain.corpus.inputs import LabelsLike
from textgain.corpus.labels import ClassName
from textgain.counts import TermCounts
from textgain.counts.dataset import Dataset
from textgain.counts.folds import is_by_fold, pooled
from textgain.counts.matrix import TermMatrix
from textgain.counts.phrases import only_real_phrases
from textgain.counts.tally import LocalShards, Shards, Tally
from textgain.counts.term_counts import SLICE_CELLS
from textgain.scoring.significance import Discoveries, Tests, tests_of
from textgain.sources import Source, SourceLike, as_source
from textgain.sources.spellings import Spellings
from textgain.tokenize import Tokenizer, TokenizerLike
from textgain.tokenize.words import HAN
from textgain.trimming import Trimmer
from textgain.trimming.advice import automatic_size
from textgain.trimming.cross_fitting import cross_fit, cross_fit_dataset
from textgain.trimming.groups import find_groups
from textgain.trimming.keyword_table import KeywordTable, chance_note, keyword_table
from textgain.trimming.keywords import KeywordParameters, Keywords, KeywordTrimmer, best_keywords
from textgain.trimming.methods import Choice, choose, rank, shortlist, with_included
from textgain.trimming.selection import Selection
from textgain.vocabulary import Vocabulary


class Counted(NamedTuple):
    shards: Shards  # the counts of all the terms
    spellings: Spellings
    by_fold: Shards | None = None  # the same, for groups


@dataclass
class Selected:
    vocabulary: Vocabulary
    selection: Selection
    counted: Counted
    matrices: list[TermMatrix] = field(default_factory=list)  # of the documents in order, if they were kept

    def keywords(self, k: int) -> Results:
        """Each class's k keywords with their evidence, among the terms that the selection allows."""
        return pick_keywords(self.counted, self.selection.tokenizer, self._keyword_trimmer(k)).table

    def keyword_lists(self, k: int) -> dict[ClassName, list[str]]:
        """The same without the evidence, which takes time."""
        lists: dict[ClassName, list[str]] = {name: [] for name in self.vocabulary.counts.classes}
        if k:
            found = _find_keywords(self.counted.shards, self.selection.tokenizer, self._keyword_trimmer(k))
            for owner, term in zip(found.keywords.classes.tolist(), found.terms(), strict=True):
                lists[found.counts.classes[owner]].append(term)
        return lists

    def _keyword_trimmer(self, k: int) -> KeywordTrimmer:
        own = self.selection.trimmer
        least = max(KeywordTrimmer.min_df, own.frequency_range(self.vocabulary.counts.documents)[0])
        return KeywordTrimmer(
            k=k, min_df=least, max_df=own.max_df, fdr=own.fdr, min_words=own.min_words, exclude=own.exclude
        )


class Held(NamedTuple):
    """A corpus as one matrix."""

    data: Dataset
    spellings: Spellings

    @staticmethod
    def of(batches: Iterable[Batch], selection: Selection) -> "Held":
        spellings = Spellings(selection.tokenizer)
        return Held(Dataset.of(spellings.noting(batches), selection.tokenizer, selection.included), spellings)


class Picked(NamedTuple):
    table: KeywordTable
    counts: TermCounts  # of the keywords, among other terms
    terms_seen: int


class Found(NamedTuple):
    keywords: Keywords
    counts: TermCounts  # of the keywords, among other terms
    terms_seen: int

    def terms(self) -> list[str]:
        """One for each keyword."""
        return arrays.to_list(arrays.take(self.counts.terms, self.keywords.rows))


class Gathered(NamedTuple):
    counts: TermCounts
    terms_seen: int


def count(
    source: Source,
    tokenizer: Tokenizer,
    trimmer: Trimmer,
    by_fold: bool = False,
    matrices: list[TermMatrix] | None = None,
) -> Counted:
    trimmer.check_against(tokenizer)
    spellings = Spellings(tokenizer)
    if source.holds_documents:
        shards = Tally().count(spellings.noting(source.batches()), tokenizer, by_fold, matrices).total()
    else:
        shards = source.count(tokenizer, by_fold)
    if tokenizer.phrases:
        shards = only_real_phrases(shards, trimmer.included(tokenizer))
    if by_fold and all(shards.run(is_by_fold)):  # what `partial_fit` counted under 0.2.0 is not
        return Counted(shards.mapped(pooled), spellings, shards)
    return Counted(shards, spellings)


def select(source: Source, selection: Selection, keep_matrices: bool = False) -> Selected:
    """Choose the terms, streaming if the method allows."""
    if not source.holds_documents:
        selection.check_counts_suffice()
    if selection.needs_matrix:
        held = Held.of(source.batches(), selection)
        selected = select_from_matrix(held, selection)
        selected.matrices, vocabulary = [held.data.matrix], selected.vocabulary
        if vocabulary.groups is not None:
            vocabulary.cross_fit = cross_fit_dataset(held.data, vocabulary.counts, vocabulary.groups, selection)
    else:
        matrices: list[TermMatrix] = []
        by_fold = selection.n_groups is not None
        everything = count(source, selection.tokenizer, selection.trimmer, by_fold, matrices if keep_matrices else None)
        selected = Selected(_from_shards(everything, selection), selection, everything, matrices)
    selected.vocabulary.columns = source.columns
    return selected


def _from_shards(everything: Counted, selection: Selection) -> Vocabulary:
    gathered, choice, k = _rank_shards(everything.shards, selection)
    vocabulary, by_fold = _vocabulary(gathered, choice, k, selection, everything), everything.by_fold
    if by_fold is None or vocabulary.groups is None:
        return vocabulary

    def chosen_without(fold: int) -> Strings:
        others = by_fold.mapped(partial(pooled, without=fold))
        if not all(others.run(attrgetter("has_contrast"))):
            return arrays.strings([])
        gathered, choice, k = _rank_shards(others, selection, len(vocabulary))
        return with_included(gathered.counts, choice, selection, k)[0].terms

    vocabulary.cross_fit = cross_fit(by_fold, vocabulary.counts, vocabulary.groups, selection, chosen_without)
    return vocabulary


def _rank_shards(shards: Shards, selection: Selection, k: int | None = None) -> tuple[Gathered, Choice, int]:
    """Each shard sends its best terms, and those are ranked again."""
    tokenizer, trimmer = selection.tokenizer, selection.trimmer
    if trimmer.fdr is not None:
        selection = replace(selection, largest_p=_discoveries(shards, tokenizer, trimmer).largest_p(trimmer.fdr))
    size = k or _size(shards, trimmer, selection.eligible)
    gathered = _gather(shards, lambda shard: shortlist(shard, selection, size))
    return gathered, rank(gathered.counts, selection, size), size


def select_from_matrix(held: Held, selection: Selection) -> Selected:
    data, counts = held.data, held.data.counts
    everything = Counted(LocalShards([counts]), held.spellings)
    counts.check_classes()
    counts.check_terms(len(counts))
    k, notes = _size(everything.shards, selection.trimmer, selection.eligible), list[str]()
    if selection.trimmer.k == "auto":
        k, notes = automatic_size(data, selection)
    choice = choose(data, selection, k)
    choice = choice._replace(notes=(*notes, *choice.notes))
    vocabulary = _vocabulary(Gathered(counts, len(counts)), choice, k, selection, everything)
    return Selected(vocabulary, selection, everything)


@takes(KeywordTrimmer)
def class_keywords(
    texts: SourceLike,
    labels: LabelsLike | None = None,
    *,
    tokenizer: TokenizerLike = None,
    **options: Unpack[KeywordParameters],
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
    return pick_keywords(count(source, tokenizer, trimmer), tokenizer, trimmer).table


def pick_keywords(everything: Counted, tokenizer: Tokenizer, trimmer: KeywordTrimmer) -> Picked:
    shards = everything.shards
    discoveries = _discoveries(shards, tokenizer, trimmer)
    found = _find_keywords(shards, tokenizer, trimmer, discoveries)
    table = keyword_table(found.counts, found.keywords, discoveries, everything.spellings.of(found.terms()))
    table.notes = as_messages([*chance_note(table, trimmer), *idle_notes(shards, found.counts, tokenizer, trimmer)])
    return Picked(table, found.counts, found.terms_seen)


def _find_keywords(
    shards: Shards, tokenizer: Tokenizer, trimmer: KeywordTrimmer, discoveries: Discoveries | None = None
) -> Found:
    k, largest_p = _size(shards, trimmer, lambda shard: trimmer.eligible(shard, tokenizer)), None
    if trimmer.fdr is not None:
        largest_p = (discoveries or _discoveries(shards, tokenizer, trimmer)).largest_p(trimmer.fdr)

    def best(counts: TermCounts) -> Keywords:
        found = best_keywords(counts, trimmer.eligible(counts, tokenizer), k, trimmer.method, largest_p)
        return found.where(trimmer.passing(found.scores))

    counts, terms_seen = _gather(shards, lambda shard: best(shard).rows)
    return Found(best(counts), counts, terms_seen)


def _discoveries(shards: Shards, tokenizer: Tokenizer, trimmer: Trimmer) -> Discoveries:
    def tests(shard: TermCounts) -> list[Tests]:
        shard.check_classes()
        return [tests_of(part, trimmer.eligible(part, tokenizer)) for part in shard.slices()]

    return Discoveries.of([part for parts in shards.run(tests) for part in parts])


def idle_notes(shards: Shards, counts: TermCounts, tokenizer: Tokenizer, trimmer: Trimmer) -> list[str]:
    """About what the user gave in vain."""
    has_chinese = False
    if tokenizer.char_ngrams or tokenizer.simplify:
        has_chinese = any(shards.run(lambda shard: arrays.matches(shard.terms, f"[{HAN}]").any()))
    return [*tokenizer.notes(has_chinese, counts.from_tokens), *trimmer.notes(tokenizer)]


def _vocabulary(gathered: Gathered, choice: Choice, k: int, selection: Selection, everything: Counted) -> Vocabulary:
    shards = everything.shards
    if selection.trimmer.k in ("all", None):  # so that an included term takes no other's place
        k += len(selection.included)
    kept, scores = with_included(gathered.counts, choice, selection, k)
    if not len(kept):
        filters = ", ".join(map(option, selection.trimmer.filters()))
        way_out = f"try {option(method='ig')}" if choice.notes else f"loosen {filters}"
        if selection.trimmer.fdr is not None:
            way_out = f"chance may explain them all; {way_out}"
        raise InputError("; ".join([f"none of the {gathered.terms_seen:,} terms is left", *choice.notes, way_out]))
    notes = [*choice.notes, *selection.notes(), *idle_notes(shards, kept, selection.tokenizer, selection.trimmer)]
    if unseen := arrays.to_list(arrays.take(kept.terms, np.flatnonzero(kept.frequencies == 0))):
        notes.append(Caution(f"included, but in no document: {listed(unseen)}"))
    record = {"method": selection.method, "prior": selection.prior, **asdict(selection.trimmer)}
    vocabulary = Vocabulary(kept, scores, selection.tokenizer, record, gathered.terms_seen, as_messages(notes))
    vocabulary.spellings = everything.spellings.of(vocabulary.terms) if selection.tokenizer.stem else None
    if selection.n_groups is not None:
        vocabulary.groups = find_groups(kept, selection.n_groups)
        record |= {"pool": selection.pool, "n_groups": selection.n_groups}
        if (found := int(vocabulary.groups.max()) + 1) < selection.n_groups:
            vocabulary.notes.append(f"only {counted(found, 'group')}, as no more terms differ in their counts")
    return vocabulary


def _size(shards: Shards, trimmer: Trimmer, eligible: Callable[[TermCounts], Mask]) -> int:
    if isinstance(trimmer.k, int):
        return trimmer.k
    return trimmer.size(sum(shards.run(lambda shard: int(eligible(shard).sum()))))


def _gather(shards: Shards, wanted_rows: Callable[[TermCounts], Ints]) -> Gathered:
    """Counts that include the wanted rows of every shard, and are few enough to rank at once."""
    is_only_shard = len(shards) == 1

    def from_shard(shard: TermCounts) -> Gathered:
        shard.check_classes()
        if is_only_shard and shard.cells.nnz <= SLICE_CELLS:
            return Gathered(shard, len(shard))
        parts = [part.take(np.flatnonzero(np.bincount(wanted_rows(part)))) for part in shard.slices()]
        return Gathered(TermCounts.join(parts), len(shard))

    parts = shards.run(from_shard)
    terms_seen = sum(part.terms_seen for part in parts)
    TermCounts.check_terms(terms_seen)
    return Gathered(TermCounts.join([part.counts for part in parts]), terms_seen)
