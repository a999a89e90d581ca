"""What every source of documents or counts can do, and the sources that hold documents."""

from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass, replace
from typing import Any

from textgain._utils.arrays import Strings
from textgain._utils.errors import InputError
from textgain._utils.wording import option
from textgain.corpus import Corpus
from textgain.corpus.batch import Batch
from textgain.corpus.inputs import (
    LabelsLike,
    TextsLike,
    memory_batches,
    nltk_batches,
    one_column,
    relabelled,
    spelled_values,
)
from textgain.corpus.layout import Columns
from textgain.corpus.options import ReadOptions
from textgain.counts.parts import Counting, by_class
from textgain.counts.strata import Within
from textgain.counts.tally import Shards, Tally
from textgain.tokenize import Tokenizer, TokenizerLike, as_tokenizer


class Source:
    corpus = Corpus([], ReadOptions())  # the files of documents that it reads: none, unless a subclass has some
    holds_documents = True  # on this machine, so that their matrix can be built

    def batches(
        self, labelled: bool = True, after: "Source | None" = None, columns: Columns | None = None
    ) -> Iterator[Batch]:
        """The documents. `after` and `columns` are as in `Corpus.batches`."""
        raise InputError("these are counts, not documents; only selecting terms or keywords takes them")

    def count(self, tokenizer: Tokenizer, counting: Counting = by_class) -> Shards:
        return Tally().count(self.batches(), tokenizer, counting).total()

    def tokenizer(self, given: TokenizerLike) -> Tokenizer:
        return as_tokenizer(given)

    @property
    def files(self) -> list[str]:
        """The paths that are read, which no output may replace."""
        return self.corpus.files

    @property
    def notes(self) -> list[str]:
        """What was noticed while it was read."""
        return self.corpus.notes

    @property
    def columns(self) -> Columns:
        """The columns that the texts and the labels were read from."""
        return self.corpus.columns

    @property
    def name(self) -> str:
        return self.corpus.name or "Corpus"


@dataclass
class InMemory(Source):
    texts: TextsLike
    labels: LabelsLike | None

    def batches(
        self, labelled: bool = True, after: Source | None = None, columns: Columns | None = None
    ) -> Iterator[Batch]:
        if labelled and self.labels is None:
            raise InputError("selection requires y to be passed, but the target y is None; give one label a text")
        return memory_batches(self.texts, self.labels)


class NltkReader(InMemory):
    def batches(
        self, labelled: bool = True, after: Source | None = None, columns: Columns | None = None
    ) -> Iterator[Batch]:
        has_own_labels = self.labels is None and (labelled or hasattr(self.texts, "categories"))
        return relabelled(nltk_batches(self.texts, has_own_labels), self.labels)


@dataclass
class InFiles(Source):
    corpus: Corpus
    labels: LabelsLike | None = None  # in place of its own

    def batches(
        self, labelled: bool = True, after: Source | None = None, columns: Columns | None = None
    ) -> Iterator[Batch]:
        earlier = after.corpus if isinstance(after, InFiles) else None
        return relabelled(self.corpus.batches(earlier, columns), self.labels)

    def with_options(self, **changes: Any) -> "InFiles":
        corpus = copy(self.corpus)
        corpus.options = replace(corpus.options, **changes)
        return replace(self, corpus=corpus)


@dataclass
class WithValues(Source):
    """Another source's documents, each with a value of the user's as its kept column."""

    source: Source
    values: Strings

    def __post_init__(self) -> None:
        self.corpus = self.source.corpus

    def batches(
        self, labelled: bool = True, after: Source | None = None, columns: Columns | None = None
    ) -> Iterator[Batch]:
        start = 0
        for batch in self.source.batches(labelled, after, columns):
            if len(values := self.values[start : start + len(batch)]) == len(batch):
                yield replace(batch, kept={"within": values})
            start += len(batch)
        if start != len(self.values):
            raise InputError(
                f"{option('within')} has {len(self.values):,} values for {start:,} documents; give one each"
            )


def stratified(source: Source, within: Within) -> Source:
    """Make `within` the kept column of a source's batches: a column of its files, or a value for each document."""
    if isinstance(within, str | int) and isinstance(source, InFiles):
        return source.with_options(within=(within,))
    if within is None or isinstance(within, str | int):
        return source
    return WithValues(source, spelled_values(one_column(within, "within")))
