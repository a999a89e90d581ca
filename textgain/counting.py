"""Any source to counts: texts, a corpus, saved counts, or a Dask collection."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from textgain import count_files
from textgain.corpus import Corpus, as_batches
from textgain.corpus.frames import is_dask
from textgain.corpus.layout import Columns
from textgain.counts import TermCounts
from textgain.errors import InputError
from textgain.files import PathLike, check_output
from textgain.tally import Shards, Tally
from textgain.tokenize import Tokenizer, as_tokenizer


@dataclass(frozen=True)
class SavedCounts:
    """Count files, which stand in for their corpora in `KeywordSelector.fit` and `class_keywords`."""

    paths: Sequence[PathLike]
    tokenizer: Tokenizer
    columns: Columns

    def add_to(self, tally: Tally) -> Tally:
        return tally.add(part for path in self.paths for part in count_files.read_counts(path))


def load_counts(*paths: PathLike) -> SavedCounts:
    """Open files from `save_counts` or `textgain count`, which must share their tokenizer settings."""
    Corpus.check_distinct(paths)
    (first, columns), *others = map(count_files.read_settings, paths)
    for path, (other, _) in zip(paths[1:], others, strict=True):
        count_files.check_same(first, other, (paths[0], path))
    return SavedCounts(paths, first, columns)


def save_counts(
    texts: Any, labels: Any = None, *, path: PathLike, tokenizer: Any = None, jobs: int | None = None
) -> None:
    """Count a corpus once, to select from it later, alone or with other counts."""
    check_output(path, texts.files if isinstance(texts, Corpus) else getattr(texts, "paths", ()))
    tokenizer = tokenizer_for(texts, tokenizer)
    tokenizer.settings()  # refuses, before the work, a tokenizer that cannot be saved
    shards = count(texts, labels, tokenizer, jobs)
    count_files.write_counts(shards.each(), tokenizer, columns_read(texts), path)


def count_terms(texts: Any, labels: Any = None, *, tokenizer: Any = None, jobs: int | None = None) -> TermCounts:
    """The document counts of every term."""
    return TermCounts.join(list(count(texts, labels, tokenizer_for(texts, tokenizer), jobs).each()))


def columns_read(source: Any) -> Columns:
    """The columns of the files that a source came from, once it has been read."""
    return source.columns if isinstance(source, Corpus | SavedCounts) else Columns()


def has_only_counts(source: Any) -> bool:
    """Whether no one machine can build the source's document-term matrix."""
    return isinstance(source, SavedCounts) or is_dask(source)


def tokenizer_for(source: Any, given: Any) -> Tokenizer:
    """Saved counts bring their own tokenizer."""
    if not isinstance(source, SavedCounts):
        return as_tokenizer(given)
    if given is not None:
        count_files.check_same(source.tokenizer, as_tokenizer(given), (source.paths[0], "the options"))
    return source.tokenizer


def count(source: Any, labels: Any, tokenizer: Tokenizer, jobs: int | None) -> Shards:
    if is_dask(source):
        from textgain.cluster import count_collection

        return count_collection(source, labels, tokenizer)
    if isinstance(source, SavedCounts):
        if labels is not None:
            raise InputError("saved counts hold their own classes; give no labels with them")
        return source.add_to(Tally(jobs)).total()
    return Tally(jobs).count(as_batches(source, labels), tokenizer).total()
