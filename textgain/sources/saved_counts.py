"""Counts that stand in for their documents: count files, and the running total of `partial_fit`."""

import os
import zipfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from textgain._utils.archives import COUNTS_HEADER, open_archive
from textgain._utils.errors import InputError
from textgain._utils.files import PathLike, check_output, check_path, replacing
from textgain._utils.settings import settings_of
from textgain._utils.wording import listed, option
from textgain.corpus import Corpus
from textgain.corpus.census import check_spellings
from textgain.corpus.layout import Columns
from textgain.counts import saved
from textgain.counts.parts import Counting, by_class, by_fold
from textgain.counts.tally import Shards, Tally
from textgain.counts.term_counts import TermCounts
from textgain.sources.source import Source
from textgain.tokenize import Tokenizer, TokenizerLike, as_tokenizer

FORMAT = saved.Format("textgain-counts", version=3, noun="count file", command="count")


def write_count_file(source: Source, given: TokenizerLike, path: PathLike) -> tuple[TermCounts, int]:
    """Write the shards one at a time. Give the last, which knows the documents and classes, and the number of terms."""
    check_output(path, source.files)
    tokenizer, terms = source.tokenizer(given), 0
    tokenizer.settings()  # refuses, before the work, a tokenizer that cannot be saved
    shards = source.count(tokenizer)
    with replacing(path) as scratch, zipfile.ZipFile(scratch, "w") as archive:
        for number, shard in enumerate(shards.each()):
            if not number:
                saved.write_header(archive, COUNTS_HEADER, FORMAT.header(shard, tokenizer, source.columns))
            saved.write_shard(archive, number, shard)
            terms += len(shard)
        archive.comment = f"{number + 1} shards".encode()
    return shard, terms


def read_header(path: PathLike) -> tuple[Tokenizer, Columns]:
    check_path(path)
    with FORMAT.reading(path), open_archive(path) as archive:
        stored = FORMAT.parse(archive.read(COUNTS_HEADER), path)
        return saved.tokenizer_from(stored), saved.columns_from(stored)


def read_counts(path: PathLike) -> Iterator[TermCounts]:
    """Parts that add up to the file's counts: only the first of them counts the documents."""
    with FORMAT.reading(path), open_archive(path) as archive:
        header = FORMAT.parse(archive.read(COUNTS_HEADER), path)
        for number in range(int(archive.comment.split()[0])):
            shard = saved.read_shard(archive, number, header)
            yield shard.terms_only() if number else shard


def check_same(tokenizer: Tokenizer, other: Tokenizer, places: tuple[str, str]) -> None:
    """Refuse two tokenizers that differ, since counts add only if the same rules made their terms."""
    for name in settings_of(Tokenizer):
        values = getattr(tokenizer, name), getattr(other, name)
        if values[0] != values[1]:
            first, second = (f"{len(value):,} words" if name.endswith("words") else repr(value) for value in values)
            raise InputError(
                f"the tokenizer setting {option(name)} differs: {first} in {places[0]}, {second} in {places[1]};"
                " count again with the same settings"
            )


class SavedCounts(Source):
    """Count files, which stand in for their corpora in `KeywordSelector.fit` and `class_keywords`."""

    holds_documents = False

    def __init__(self, paths: Sequence[PathLike], corpus: Corpus = Source.corpus) -> None:
        self.corpus = corpus  # any documents that are given beside them
        (self._tokenizer, self._columns), *others = map(read_header, paths)
        Corpus.check_distinct(paths)
        self.paths = [os.fspath(path) for path in paths]
        for path, (tokenizer, _) in zip(self.paths[1:], others, strict=True):
            check_same(self._tokenizer, tokenizer, (self.paths[0], path))

    def count(self, tokenizer: Tokenizer, counting: Counting = by_class) -> Shards:
        if counting is not by_class:
            raise InputError(
                f"{self.paths[0]}: groups and strata must know each document, and a count file holds none; give the"
                " documents themselves, which are streamed, or counted on a cluster"
            )
        tally = Tally().add(part for path in self.paths for part in read_counts(path))
        if self.corpus.paths:
            tally.count(self.corpus.batches(), tokenizer)
        # The library takes labels as they are, and has no such option here.
        if self.corpus is not Source.corpus and self.corpus.options.label_case is None:
            check_spellings(map(str, tally.shards()[0].classes), lambda _: listed(self.files))
        return tally.total()

    def tokenizer(self, given: TokenizerLike) -> Tokenizer:
        """The files bring their own."""
        if given is not None:
            check_same(self._tokenizer, as_tokenizer(given), (self.paths[0], "the options"))
        return self._tokenizer

    @property
    def files(self) -> list[str]:
        return [*self.paths, *self.corpus.files]

    @property
    def columns(self) -> Columns:
        return self._columns


@dataclass
class RunningCounts(Source):
    """What `partial_fit` has been given so far."""

    tally: Tally
    by_fold: bool = False  # settled by the first call
    holds_documents = False

    def add(self, source: Source, tokenizer: Tokenizer) -> None:
        # Counted apart first, so that a bad document leaves the total as it was.
        shards = source.count(tokenizer, by_fold if self.by_fold else by_class)
        self.tally.add([TermCounts.join(list(shards.each()))])

    def count(self, tokenizer: Tokenizer, counting: Counting = by_class) -> Shards:
        return self.tally.total()
