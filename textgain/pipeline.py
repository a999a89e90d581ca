"""The one way from a source to a vocabulary, and to each class's keywords. It is free of scikit-learn."""

from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from textgain._utils import arrays
from textgain._utils.arrays import Ints, Mask, Strings
from textgain._utils.errors import InputError
from textgain._utils.parallel import thread_map
from textgain._utils.wording import Caution, as_messages, counted, joined, listed, option
from textgain.corpus.batch import Batch
from textgain.corpus.labels import ClassName
from textgain.counts import TermCounts
from textgain.counts.copies import CopyCount
from textgain.counts.dataset import Dataset
from textgain.counts.matrix import TermMatrix
from textgain.counts.parts import Counting, by_class, by_fold, is_by_part, pooled
from textgain.counts.phrases import only_real_phrases
from textgain.counts.spellings import Spellings
from textgain.counts.tally import LocalShards, Shards, Tally
from textgain.counts.term_counts import SLICE_CELLS
from textgain.evaluation.advice import automatic_size
from textgain.scoring.contrasts import Contrast
from textgain.scoring.significance import Discoveries, Tests
from textgain.sources import Source
from textgain.tokenize import Tokenizer
from textgain.trimming import Trimmer
from textgain.trimming.cross_fitting import cross_fit, cross_fit_dataset
from textgain.trimming.groups import FEWEST_GROUPS, find_groups
from textgain.trimming.keywords import Keywords, KeywordTrimmer, best_keywords
from textgain.trimming.methods import Ranking, choose, contending_rows, rank, with_included
from textgain.trimming.selection import Selection, idle_notes
from textgain.vocabulary import Vocabulary


class Totals(NamedTuple):
    """What one pass over a corpus gives."""

    shards: Shards  # the counts of all the terms
    spellings: Spellings
    copies: CopyCount
    by_part: Shards | None = None  # the same by fold, for groups; or by stratum

    def terms_seen(self) -> int:
        return sum(self.shards.run(len))

    def spellings_of(self, terms: list[str]) -> list[str] | None:
        return self.spellings.of(terms, self.shards)


@dataclass
class SelectionResult:
    vocabulary: Vocabulary
    selection: Selection
    totals: Totals
    matrices: list[TermMatrix] = field(default_factory=list)  # of the documents in order, if they were kept

    def keyword_lists(self, k: int) -> dict[ClassName, list[str]]:
        """Each class's k keywords without their evidence, which takes time."""
        lists: dict[ClassName, list[str]] = {name: [] for name in self.vocabulary.counts.classes}
        if k:
            found, contrast = find_keywords(self.totals.shards, self.selection.tokenizer, self.keyword_trimmer(k))
            for position, term in zip(found.classes.tolist(), found.terms(contrast.counts), strict=True):
                lists[contrast.counts.classes[position]].append(term)
        return lists

    def keyword_trimmer(self, k: int) -> KeywordTrimmer:
        """The options for k keywords a class, among the terms that the selection allows."""
        trimmer = self.selection.trimmer
        least = max(KeywordTrimmer.min_df, trimmer.frequency_range(self.vocabulary.counts.documents)[0])
        filters = {name: getattr(trimmer, name) for name in trimmer.filters() if name != "min_score"}  # of other scores
        return replace(KeywordTrimmer(**filters), k=k, min_df=least)


class KeywordRanking(NamedTuple):
    keywords: Keywords
    contrast: Contrast  # of the counts that the keywords point into


def count(
    source: Source,
    tokenizer: Tokenizer,
    trimmer: Trimmer,
    counting: Counting = by_class,
    keep: Callable[[TermMatrix], None] | None = None,
) -> Totals:
    trimmer.check_against(tokenizer)
    spellings, copies = Spellings(tokenizer), CopyCount()
    tests_significance = trimmer.fdr is not None or isinstance(trimmer, KeywordTrimmer)

    def counted_and_noted(matrix: TermMatrix, batch: Batch) -> TermCounts:
        spellings.note(matrix)
        if tests_significance:
            copies.add(matrix)
        return counting(matrix, batch)

    if source.holds_documents:
        shards = Tally().count(spellings.noting(source.batches()), tokenizer, counted_and_noted, keep).total()
    else:
        shards = source.count(tokenizer, counting)
    if tokenizer.phrases:
        shards = only_real_phrases(shards, trimmer.included(tokenizer))
    totals = Totals(shards, spellings, copies)
    if counting is not by_class and all(shards.run(is_by_part)):  # what `partial_fit` counted under 0.2.0 is not
        totals = Totals(shards.mapped(pooled), spellings, copies, shards)
    totals.shards.run(TermCounts.check_classes)
    TermCounts.check_terms(totals.terms_seen())
    return totals


def select(source: Source, selection: Selection, keep_matrices: bool = False) -> SelectionResult:
    """Choose the terms, streaming if the method allows."""
    if not source.holds_documents:
        selection.check_counts_suffice()
    if selection.needs_matrix:
        data, selected = select_from_matrix(source.batches(), selection)
        selected.matrices, vocabulary = [data.matrix], selected.vocabulary
        if vocabulary.groups is not None:
            vocabulary.cross_fit = cross_fit_dataset(data, vocabulary.counts, vocabulary.groups, selection)
    else:
        matrices: list[TermMatrix] = []
        counting = by_class if selection.n_groups is None else by_fold
        keep = matrices.append if keep_matrices else None
        totals = count(source, selection.tokenizer, selection.trimmer, counting, keep)
        selected = SelectionResult(_from_shards(totals, selection), selection, totals, matrices)
    selected.vocabulary.columns = source.columns
    return selected


def _from_shards(totals: Totals, selection: Selection) -> Vocabulary:
    shortlist, ranking, k = _rank_shards(totals.shards, selection)
    vocabulary, folds = _vocabulary(shortlist, ranking, k, selection, totals), totals.by_part
    if folds is None or vocabulary.groups is None:
        return vocabulary

    def chosen_without(fold: int) -> Strings:
        others = folds.mapped(partial(pooled, without=fold))
        if not all(others.run(attrgetter("has_contrast"))):
            return arrays.strings([])
        shortlist, ranking, k = _rank_shards(others, selection, len(vocabulary))
        return with_included(shortlist, ranking, selection, k)[0].terms

    vocabulary.cross_fit = cross_fit(folds, vocabulary.counts, vocabulary.groups, selection, chosen_without)
    return vocabulary


def _rank_shards(shards: Shards, selection: Selection, k: int | None = None) -> tuple[TermCounts, Ranking, int]:
    """Each shard sends its best terms, and those are ranked again."""
    tokenizer, trimmer = selection.tokenizer, selection.trimmer
    if trimmer.fdr is not None:
        selection = replace(selection, largest_p=discoveries_in(shards, tokenizer, trimmer).largest_p(trimmer.fdr))
    size = k or size_of(shards, trimmer, selection.eligible)
    shortlist = _shortlist(shards, lambda shard: contending_rows(shard, selection, size))
    return shortlist, rank(shortlist, selection, size), size


def select_from_matrix(batches: Iterable[Batch], selection: Selection) -> tuple[Dataset, SelectionResult]:
    """Hold the documents as one matrix, and choose the terms from that."""
    spellings = Spellings(selection.tokenizer)
    data = Dataset.of(spellings.noting(batches), selection.tokenizer, selection.included)
    spellings.note(data.matrix)
    counts = data.counts
    totals = Totals(LocalShards([counts]), spellings, CopyCount())
    totals.copies.add(data.matrix)
    counts.check_classes()
    counts.check_terms(len(counts))
    k, notes = size_of(totals.shards, selection.trimmer, selection.eligible), list[str]()
    if selection.trimmer.k == "auto":
        k, notes = automatic_size(data, selection)
    ranking = choose(data, selection, k)
    ranking = ranking._replace(notes=(*notes, *ranking.notes))
    vocabulary = _vocabulary(counts, ranking, k, selection, totals)
    return data, SelectionResult(vocabulary, selection, totals)


def find_keywords(
    shards: Shards, tokenizer: Tokenizer, trimmer: KeywordTrimmer, discoveries: Discoveries | None = None
) -> KeywordRanking:
    k, largest_p = size_of(shards, trimmer, lambda shard: trimmer.eligible(shard, tokenizer)), None
    if trimmer.fdr is not None:
        largest_p = (discoveries or discoveries_in(shards, tokenizer, trimmer)).largest_p(trimmer.fdr)

    def best(contrast: Contrast) -> Keywords:
        found = best_keywords(contrast, trimmer.eligible(contrast.counts, tokenizer), k, trimmer.method, largest_p)
        return found.where(trimmer.passing(found.scores))

    contrast = Contrast.of(_shortlist(shards, lambda shard: best(Contrast.of(shard)).rows))
    return KeywordRanking(best(contrast), contrast)


def discoveries_in(shards: Shards, tokenizer: Tokenizer, trimmer: Trimmer) -> Discoveries:
    def tests(shard: TermCounts) -> list[Tests]:
        return list(thread_map(lambda part: Contrast.of(part).tests(trimmer.eligible(part, tokenizer)), shard.slices()))

    return Discoveries.of([part for parts in shards.run(tests) for part in parts])


def _vocabulary(shortlist: TermCounts, ranking: Ranking, k: int, selection: Selection, totals: Totals) -> Vocabulary:
    shards, terms_seen = totals.shards, totals.terms_seen()
    if selection.trimmer.k in ("all", None):  # so that an included term takes no other's place
        k += len(selection.included)
    kept, scores = with_included(shortlist, ranking, selection, k)
    if not len(kept):
        filters = ", ".join(map(option, selection.trimmer.filters()))
        way_out = f"try {option(method='ig')}" if ranking.notes else f"loosen {filters}"
        if selection.trimmer.fdr is not None:
            way_out = f"chance may explain them all; {way_out}"
        raise InputError(joined([f"none of the {terms_seen:,} terms is left", *ranking.notes, way_out]))
    notes = [*ranking.notes, *selection.notes(), *idle_notes(shards, kept, selection.tokenizer, selection.trimmer)]
    if selection.trimmer.fdr is not None:
        notes += totals.copies.notes()
    if unseen := arrays.to_list(arrays.take(kept.terms, np.flatnonzero(kept.frequencies == 0))):
        notes.append(Caution(f"included, but in no document: {listed(unseen)}"))
    record = {"method": selection.method, "prior": selection.prior, **asdict(selection.trimmer)}
    vocabulary = Vocabulary(kept, scores, selection.tokenizer, record, terms_seen, as_messages(notes))
    if totals.spellings and (selection.n_groups is None or selection.tokenizer.stem):  # groups hold too many terms
        vocabulary.spellings = totals.spellings_of(vocabulary.terms)
    if selection.n_groups is not None:
        vocabulary.groups = find_groups(kept, selection.n_groups)
        record |= {"pool": selection.pool, "n_groups": selection.n_groups}
        wanted = FEWEST_GROUPS if isinstance(selection.n_groups, str) else selection.n_groups
        if (found := int(vocabulary.groups.max()) + 1) < wanted:
            vocabulary.notes.append(f"only {counted(found, 'group')}, as no more terms differ in their counts")
    return vocabulary


def size_of(shards: Shards, trimmer: Trimmer, eligible: Callable[[TermCounts], Mask]) -> int:
    if isinstance(trimmer.k, int):
        return trimmer.k
    return trimmer.size(sum(shards.run(lambda shard: int(eligible(shard).sum()))))


def _shortlist(shards: Shards, wanted_rows: Callable[[TermCounts], Ints]) -> TermCounts:
    """Counts that hold the wanted terms, among few enough others to rank at once."""
    is_only_shard = len(shards) == 1

    def wanted(part: TermCounts) -> TermCounts:
        return part.take(np.flatnonzero(np.bincount(wanted_rows(part))))

    def from_shard(shard: TermCounts) -> TermCounts:
        if is_only_shard and shard.cells.nnz <= SLICE_CELLS:
            return shard
        return TermCounts.join(list(thread_map(wanted, shard.slices())))

    return TermCounts.join(shards.run(from_shard))
