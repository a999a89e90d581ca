"""Any source to counts: texts, a corpus, saved counts, or a Dask collection."""

from typing import Unpack

from textgain._utils.errors import InputError
from textgain._utils.files import PathLike, check_output
from textgain._utils.settings import ThreadParameters, takes
from textgain.corpus import Corpus
from textgain.corpus.frames import is_dask
from textgain.corpus.inputs import LabelsLike, TextsLike
from textgain.counts import TermCounts
from textgain.sources import count_files
from textgain.sources.saved_counts import SavedCounts
from textgain.sources.source import InFiles, InMemory, NltkReader, Source
from textgain.tokenize import TokenizerLike

SourceLike = TextsLike | Corpus | Source


def as_source(texts: SourceLike, labels: LabelsLike | None = None) -> Source:
    """The one place that asks what kind of thing the user gave."""
    if isinstance(texts, Source):
        if labels is not None:
            raise InputError("saved counts hold their own classes; give no labels with them")
        return texts
    if isinstance(texts, Corpus):
        return InFiles(texts, labels)
    if is_dask(texts):
        from textgain.sources.cluster import DaskCollection

        return DaskCollection(texts, labels)
    is_nltk = hasattr(type(texts), "fileids") or type(texts).__name__ == "LazyCorpusLoader"
    return NltkReader(texts, labels) if is_nltk else InMemory(texts, labels)


def load_counts(*paths: PathLike) -> SavedCounts:
    """Open files from `save_counts` or `textgain count`, which must share their tokenizer settings."""
    if not paths:
        raise InputError("give the path of at least one count file")
    return SavedCounts(paths)


@takes()
def save_counts(
    texts: SourceLike,
    labels: LabelsLike | None = None,
    *,
    path: PathLike,
    tokenizer: TokenizerLike = None,
    **options: Unpack[ThreadParameters],
) -> None:
    """Count a corpus once, to select from it later, alone or with other counts.

    Parameters
    ----------
    texts, labels, tokenizer : as in `KeywordSelector`.
    path : the count file to write.
    """
    write_count_file(as_source(texts, labels), tokenizer, path)


def write_count_file(source: Source, given: TokenizerLike, path: PathLike) -> count_files.Written:
    check_output(path, source.files)
    tokenizer = source.tokenizer(given)
    tokenizer.settings()  # refuses, before the work, a tokenizer that cannot be saved
    shards = source.count(tokenizer)
    return count_files.write_counts(shards.each(), count_files.Header(tokenizer, source.columns), path)


@takes()
def count_terms(
    texts: SourceLike,
    labels: LabelsLike | None = None,
    *,
    tokenizer: TokenizerLike = None,
    **options: Unpack[ThreadParameters],
) -> TermCounts:
    """How many documents of each class hold each term.

    Parameters
    ----------
    texts, labels, tokenizer : as in `KeywordSelector`.
    """
    source = as_source(texts, labels)
    return TermCounts.join(list(source.count(source.tokenizer(tokenizer)).each()))
