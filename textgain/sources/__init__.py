"""Any source to counts: texts, a corpus, saved counts, or a Dask collection."""

from typing import Unpack

from textgain._utils.errors import InputError
from textgain._utils.files import PathLike
from textgain._utils.settings import ThreadParameters, takes
from textgain.corpus import Corpus
from textgain.corpus.inputs import LabelsLike, TextsLike, is_dask
from textgain.counts import TermCounts
from textgain.sources.saved_counts import SavedCounts, write_count_file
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
    """Open count files, which stand in for their corpora.

    Parameters
    ----------
    *paths : path-like
        Files from `save_counts` or `textgain count`. They must share their tokenizer settings.

    Returns
    -------
    counts : SavedCounts
        To give to `KeywordSelector.fit` or `class_keywords` in place of texts and labels.
    """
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
    texts, labels : texts and labels
        As `X` and `y` in `KeywordSelector.fit`.
    path : path-like
        The count file to write.
    tokenizer : Tokenizer or callable, default=None
        As in `KeywordSelector`.
    """
    write_count_file(as_source(texts, labels), tokenizer, path)


@takes()
def count_terms(
    texts: SourceLike,
    labels: LabelsLike | None = None,
    *,
    tokenizer: TokenizerLike = None,
    **options: Unpack[ThreadParameters],
) -> TermCounts:
    """Count the documents of each class that hold each term.

    Parameters
    ----------
    texts, labels : texts and labels
        As `X` and `y` in `KeywordSelector.fit`.
    tokenizer : Tokenizer or callable, default=None
        As in `KeywordSelector`.

    Returns
    -------
    counts : TermCounts
        The counts of every term.
    """
    source = as_source(texts, labels)
    return TermCounts.join(list(source.count(source.tokenizer(tokenizer)).each()))
