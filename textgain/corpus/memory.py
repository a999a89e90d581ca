"""Texts and labels that a program already holds: lists, generators, arrays and data-frame columns."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, islice, repeat
from numbers import Real
from typing import Any

from textgain import limits
from textgain.corpus import batch
from textgain.corpus.batch import Batch, Document, Label, Record, batched, is_indicator_row, sorted_classes
from textgain.errors import InputError
from textgain.parallel import thread_count

STEP = 64  # documents taken at a time: checks on a slice run in C
COLUMN_SLICE = 8192


def memory_batches(texts: Any, labels: Any = None) -> Iterator[Batch]:
    """Cut texts into batches. Without labels the batches are unlabelled."""
    documents = _values(texts, "texts")
    answers = repeat(None) if labels is None else label_values(labels)
    start, limit = 0, _even_size(texts)
    while chunk := _fill(documents, start, limit):
        given = list(islice(answers, len(chunk)))
        if len(given) < len(chunk):
            raise _different_lengths(f"there are more texts than the {start + len(given):,} labels")
        spots = range(start, start + len(chunk))
        yield Batch(chunk, given if labels is None else clean_labels(given, start), "document ", spots)
        start += len(chunk)
    if labels is not None and list(islice(answers, 1)):
        raise _different_lengths(f"there are more labels than the {start:,} texts")


def nltk_batches(reader: Any, labelled: bool) -> Iterator[Batch]:
    if labelled and not hasattr(reader, "categories"):
        raise InputError("this NLTK reader has no categories; use a categorized reader, or give the labels")

    def records() -> Iterator[Record]:
        for row, name in enumerate(reader.fileids()):
            classes = _label(reader.categories(name) or None, row) if labelled else None
            # The raw text of a tagged corpus holds the tags.
            text: Any = list(reader.words(name)) if hasattr(reader, "tagged_words") else reader.raw(name)
            yield name, text, classes[0] if classes and len(classes) == 1 else classes

    return batched(records(), "")


def label_values(labels: Any) -> Iterator[Any]:
    """One item a document. A row of an indicator matrix becomes the tuple of its classes."""
    shape: Any = getattr(labels, "shape", ())
    if len(shape) != 2 or shape[1] == 1:
        return _values(labels, "labels")
    import numpy as np
    from scipy import sparse

    names = list(getattr(labels, "column_names", getattr(labels, "columns", range(shape[1]))))
    values: Any = labels if sparse.issparse(labels) else np.asarray(labels)
    if not np.isin(values.tocsr().data if sparse.issparse(values) else values, (0, 1)).all():
        raise InputError("labels with several columns must be an indicator matrix of 0 and 1")
    rows = sparse.csr_array(values.astype(bool))
    rows.eliminate_zeros()
    return (tuple(names[column] for column in row) for row in rows.tolil().rows)


def clean_labels(labels: list[Any], start: int = 0) -> list[Label]:
    if set(map(type, labels)) <= {str, int, bool} and "" not in labels:
        return labels
    return [_label(label, row) for row, label in enumerate(labels, start)]


def is_missing(value: Any) -> bool:
    # pandas.NA refuses to be compared.
    return (
        value is None or type(value).__name__ in ("NAType", "NaTType") or (isinstance(value, Real) and value != value)
    )


def _label(label: Any, row: int) -> Label:
    if hasattr(label, "tolist"):
        label = label.tolist()
    if isinstance(label, list | tuple | set | frozenset):
        if is_indicator_row(list(label)):
            raise InputError(
                f"document {row} has a row of 0 and 1 as its label; give an indicator matrix as a NumPy array"
            )
        return tuple(sorted_classes(_label(name, row) for name in label))
    if is_missing(label) or label == "":
        raise InputError(f"document {row} has no label; label it or leave it out")
    if isinstance(label, float) and label * 2 % 1:
        raise InputError(f"document {row} has the continuous label {label}; terms are scored against classes")
    return label


def _values(column: Any, name: str) -> Iterator[Any]:
    if isinstance(column, list):
        return iter(column)
    if isinstance(column, str | bytes | Mapping | set) or not (
        isinstance(column, Iterable) or hasattr(column, "__len__")
    ):
        raise InputError(f"{name} must be a list or column with one item a document, not one {type(column).__name__}")
    shape: Any = getattr(column, "shape", ())
    if len(shape) > 1:
        if shape[1:] != (1,):
            raise InputError(f"{name} must be one column, not {shape[1]}; pick one, or join them first")
        column = column.column(0) if hasattr(column, "column") else getattr(column, "iloc", column)[:, 0]
    for method in ("to_pylist", "to_list", "tolist"):
        if hasattr(column, method):
            rows = getattr(column, "iloc", column)
            starts = range(0, len(column), COLUMN_SLICE)
            return chain.from_iterable(getattr(rows[at : at + COLUMN_SLICE], method)() for at in starts)
    return iter(column)


def _even_size(texts: Any) -> int | None:
    """A list's size is known, so every core can get the same number of batches, and larger ones."""
    if type(texts) is not list or len(texts) <= STEP or type(texts[0]) is not str:
        return None
    try:
        total = sum(map(len, texts)) + batch.DOCUMENT_COST * len(texts)
    except TypeError:
        return None
    usual, cores = batch.batch_size(texts[0]), thread_count(None)
    rounds = -(-total // (2 * usual * cores))
    return max(total // (rounds * cores) + 1, usual // 4)


def _fill(documents: Iterator[Any], start: int, limit: int | None) -> list[Document]:
    chunk: list[Document] = []
    size = 0
    while size < (limit or 1) and (step := list(islice(documents, STEP))):
        if set(map(type, step)) != {str}:
            step = [_document(item, row) for row, item in enumerate(step, start + len(chunk))]
        length = sum(map(len, step))
        if length > limits.MAX_DOCUMENT and len(longest := max(step, key=len)) > limits.MAX_DOCUMENT:
            raise limits.too_large(f"document {start + len(chunk) + step.index(longest)}")
        size += length + batch.DOCUMENT_COST * len(step)
        limit = limit or batch.batch_size(step[0])
        chunk += step
    return chunk


def _document(item: Any, row: int) -> Document:
    if isinstance(item, str):
        return str(item)
    if is_missing(item):
        return ""
    if isinstance(item, Iterable) and not isinstance(item, bytes | Mapping):
        tokens = list(item)
        if all(isinstance(token, str) for token in tokens):
            return tokens
    way_out = "decode it first" if isinstance(item, bytes) else "give a string or a list of strings"
    raise InputError(f"document {row} is of type {type(item).__name__}, not text; {way_out}")


def _different_lengths(detail: str) -> InputError:
    return InputError(f"texts and labels differ in length: {detail}")
