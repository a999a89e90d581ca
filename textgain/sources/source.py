"""What every source of documents or counts can do, and the sources that hold documents."""

from collections.abc import Iterator
from dataclasses import dataclass

from textgain._utils.errors import InputError
from textgain.corpus import Corpus
from textgain.corpus.batch import Batch
from textgain.corpus.inputs import LabelsLike, TextsLike, memory_batches, nltk_batches
from textgain.corpus.layout import Columns
from textgain.corpus.options import ReadOptions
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

    def count(self, tokenizer: Tokenizer, by_fold: bool = False) -> Shards:
        return Tally().count(self.batches(), tokenizer, by_fold).total()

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
        return _relabelled(nltk_batches(self.texts, has_own_labels), self.labels)


@dataclass
class InFiles(Source):
    corpus: Corpus
    labels: LabelsLike | None = None  # in place of its own

    def batches(
        self, labelled: bool = True, after: Source | None = None, columns: Columns | None = None
    ) -> Iterator[Batch]:
        earlier = after.corpus if isinstance(after, InFiles) else None
        return _relabelled(self.corpus.batches(earlier, columns), self.labels)


def _relabelled(batches: Iterator[Batch], labels: LabelsLike | None) -> Iterator[Batch]:
    return batches if labels is None else memory_batches((text for batch in batches for text in batch.texts), labels)
