"""Count files, and running totals, as sources."""

import os
from collections.abc import Sequence
from dataclasses import dataclass

from textgain._utils.errors import InputError
from textgain._utils.files import PathLike, check_path
from textgain._utils.wording import listed
from textgain.corpus import Corpus
from textgain.corpus.layout import Columns
from textgain.corpus.spellings import check_spellings
from textgain.counts import TermCounts
from textgain.counts.tally import Shards, Tally
from textgain.sources import count_files
from textgain.sources.source import InFiles, Source
from textgain.tokenize import Tokenizer, TokenizerLike, as_tokenizer


class SavedCounts(Source):
    """Count files, which stand in for their corpora in `KeywordSelector.fit` and `class_keywords`."""

    holds_documents = False

    def __init__(self, paths: Sequence[PathLike]) -> None:
        for path in paths:
            check_path(path)
        Corpus.check_distinct(paths)
        self.paths = [os.fspath(path) for path in paths]
        self._first, *others = map(count_files.read_header, self.paths)
        for path, other in zip(self.paths[1:], others, strict=True):
            count_files.check_same(self._first.tokenizer, other.tokenizer, (self.paths[0], path))

    def count(self, tokenizer: Tokenizer, by_fold: bool = False) -> Shards:
        return self.tally(by_fold).total()

    def tally(self, by_fold: bool) -> Tally:
        if by_fold:
            raise InputError(
                f"{self.paths[0]}: groups must know their training documents, and a count file holds none; give the"
                " documents themselves, which are streamed, or counted on a cluster"
            )
        return Tally().add(part for path in self.paths for part in count_files.read_counts(path))

    def tokenizer(self, given: TokenizerLike) -> Tokenizer:
        """The files bring their own."""
        if given is not None:
            count_files.check_same(self._first.tokenizer, as_tokenizer(given), (self.paths[0], "the options"))
        return self._first.tokenizer

    @property
    def files(self) -> list[str]:
        return self.paths

    @property
    def columns(self) -> Columns:
        return self._first.columns


class CountsAndCorpus(SavedCounts):
    """Count files, and any documents that are given beside them."""

    def __init__(self, paths: Sequence[PathLike], corpus: Corpus) -> None:
        super().__init__(paths)
        self.documents = InFiles(corpus)

    def count(self, tokenizer: Tokenizer, by_fold: bool = False) -> Shards:
        tally, corpus = self.tally(by_fold), self.documents.corpus
        if corpus.paths:
            tally.count(self.documents.batches(), tokenizer)
        if corpus.options.label_case is None:
            check_spellings(map(str, tally.shards()[0].classes), lambda _: listed(self.files))
        return tally.total()

    @property
    def files(self) -> list[str]:
        return [*self.paths, *self.documents.files]

    @property
    def notes(self) -> list[str]:
        return self.documents.notes


@dataclass
class RunningCounts(Source):
    """What `partial_fit` has been given so far."""

    tally: Tally
    by_fold: bool = False  # settled by the first call
    holds_documents = False

    def add(self, source: Source, tokenizer: Tokenizer) -> None:
        # Counted apart first, so that a bad document leaves the total as it was.
        self.tally.add([TermCounts.join(list(source.count(tokenizer, self.by_fold).each()))])

    def count(self, tokenizer: Tokenizer, by_fold: bool = False) -> Shards:
        return self.tally.total()
