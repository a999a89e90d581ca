"""Texts and labels that a program already holds: lists, generators, arrays and data-frame columns."""

import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from itertools import chain, islice
from numbers import Real
from typing import Any

import numpy as np
import pyarrow as pa

from textgain._utils import arrays
from textgain._utils.errors import InputError
from textgain._utils.parallel import thread_count
from textgain.corpus import batch
from textgain.corpus.batch import Batch, Document, Texts, as_texts, batched, documents_of, sizes_of
from textgain.corpus.labels import Label, Labels, is_indicator_row, sorted_classes

STEP = 64  # documents taken at a time: checks on a slice run in C
COLUMN_SLICE = 8192
STRING_TYPES = (pa.string(), pa.large_string(), pa.string_view())


def memory_batches(texts: Any, labels: Any = None) -> Iterator[Batch]:
    """Cut texts into batches. Without labels the batches are unlabelled."""
    texts, start = _one_column(texts, "texts"), 0
    column = _as_arrow(texts)
    chunks = _column_chunks(column) if column is not None and column.type in STRING_TYPES else _list_chunks(texts)
    next_labels = partial(Labels.repeated, None) if labels is None else label_reader(labels)
    for chunk in chunks:
        given = next_labels(len(chunk))
        if len(given) < len(chunk):
            raise _different_lengths(f"there are more texts than the {start + len(given):,} labels")
        yield from Batch(chunk, given, "document ", np.arange(start, start + len(chunk))).divided(at_least=2)
        start += len(chunk)
    if labels is not None and next_labels(1):
        raise _different_lengths(f"there are more labels than the {start:,} texts")


def nltk_batches(reader: Any, labelled: bool) -> Iterator[Batch]:
    if labelled and not hasattr(reader, "categories"):
        raise InputError("this NLTK reader has no categories; use a categorized reader, or give the labels")

    def records() -> Iterator[tuple[str, Document, Label]]:
        for row, name in enumerate(reader.fileids()):
            classes = _label(reader.categories(name) or None, row) if labelled else None
            # The raw text of a tagged corpus holds the tags.
            text: Any = list(reader.words(name)) if hasattr(reader, "tagged_words") else reader.raw(name)
            yield name, text, classes[0] if classes and len(classes) == 1 else classes

    return batched(records(), "")


def all_labels(labels: Any) -> Labels:
    return label_reader(labels)(sys.maxsize // 2)


def label_reader(labels: Any) -> Callable[[int], Labels]:
    """A function that gives the next so many labels, checked; or fewer, at their end."""
    shape: tuple[int, ...] = getattr(labels, "shape", ())
    is_matrix = len(shape) == 2 and shape[1] != 1
    labels = _indicator_rows(labels) if is_matrix else _one_column(labels, "labels")
    column = _as_arrow(labels)
    values, done = _values(labels), 0

    def read(count: int) -> Labels:
        nonlocal done
        if column is not None:
            stored = Labels.of_arrow(column[done : done + count].combine_chunks())
        else:
            stored = _distinct(list(islice(values, count)), done)
        start, done = done, done + len(stored)
        return stored.cleaned(lambda label, row: _label(label, start + row))

    return read


def _distinct(labels: list[Any], start: int) -> Labels:
    try:
        return Labels.of(labels)
    except TypeError:  # lists, sets or arrays of classes, which have no hash
        return Labels.of([_label(label, row) for row, label in enumerate(labels, start)])


def _indicator_rows(labels: Any) -> list[tuple[Any, ...]]:
    """A row of an indicator matrix becomes the tuple of its classes."""
    from scipy import sparse

    names = list(getattr(labels, "column_names", getattr(labels, "columns", range(labels.shape[1]))))
    values: Any = labels if sparse.issparse(labels) else np.asarray(labels)
    if not np.isin(values.tocsr().data if sparse.issparse(values) else values, (0, 1)).all():
        raise InputError("labels with several columns must be an indicator matrix of 0 and 1")
    rows = sparse.csr_array(values.astype(bool))
    rows.eliminate_zeros()
    return [tuple(names[column] for column in row) for row in rows.tolil().rows]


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


def _one_column(column: Any, name: str) -> Any:
    is_collection = isinstance(column, Iterable) or hasattr(column, "__len__")
    if isinstance(column, str | bytes | Mapping | set) or not is_collection:
        raise InputError(f"{name} must be a list or column with one item a document, not one {type(column).__name__}")
    shape: Any = getattr(column, "shape", ())
    if len(shape) < 2:
        return column
    if shape[1:] != (1,):
        raise InputError(f"{name} must be one column, not {shape[1]}; pick one, or join them first")
    return column.column(0) if hasattr(column, "column") else getattr(column, "iloc", column)[:, 0]


def _as_arrow(column: Any) -> pa.ChunkedArray | None:
    """An Arrow, Polars or pandas column of plain values, or of lists of them. None where it holds Python objects."""
    if isinstance(column, pa.Array):
        column = pa.chunked_array([column])
    if not hasattr(column, "__arrow_c_stream__") or str(getattr(column, "dtype", "")).lower() == "object":
        return None
    try:
        column = pa.chunked_array(column)
    except (pa.ArrowException, TypeError):  # such as categories of mixed types
        return None
    kind = getattr(column.type, "value_type", column.type)
    is_plain = kind in (*STRING_TYPES, pa.bool_(), pa.float32(), pa.float64()) or pa.types.is_integer(kind)
    return column if is_plain else None


def _values(column: Any) -> Iterator[Any]:
    for method in ("to_pylist", "to_list", "tolist"):
        if hasattr(column, method):
            rows = getattr(column, "iloc", column)
            starts = range(0, len(column), COLUMN_SLICE)
            return chain.from_iterable(getattr(rows[at : at + COLUMN_SLICE], method)() for at in starts)
    return iter(column)


def _column_chunks(column: pa.ChunkedArray) -> Iterator[Texts]:
    def texts(start: int, count: int) -> Texts:
        return arrays.as_strings(column[start : start + count].cast(pa.large_string()).combine_chunks())

    if len(column):
        first = texts(0, COLUMN_SLICE // 8)
        total = int((sizes_of(first).mean() + batch.DOCUMENT_COST) * len(column))
        rows = len(column) * _even_size(total, documents_of(first[:1])[0]) // total + 1
        yield from (texts(start, rows) for start in range(0, len(column), rows))


def _list_chunks(texts: Any) -> Iterator[Texts]:
    limit = None
    if type(texts) is list and len(texts) > STEP and set(map(type, texts)) == {str}:
        limit = _even_size(sum(map(len, texts)) + batch.DOCUMENT_COST * len(texts), texts[0])
    documents, start = _values(texts), 0
    while chunk := _fill(documents, start, limit):
        yield as_texts(chunk)
        start += len(chunk)


def _even_size(total: int, first: Document) -> int:
    """Where the whole size is known, every core can get the same number of batches, and larger ones."""
    usual, cores = batch.batch_size(first), thread_count()
    rounds = -(-total // (2 * usual * cores))
    return max(total // (rounds * cores) + 1, usual // 4)


def _fill(documents: Iterator[Any], start: int, limit: int | None) -> list[Document]:
    chunk: list[Document] = []
    size = 0
    while size < (limit or 1) and (step := list(islice(documents, STEP))):
        if set(map(type, step)) != {str}:
            step = [_document(item, row) for row, item in enumerate(step, start + len(chunk))]
        size += sum(map(len, step)) + batch.DOCUMENT_COST * len(step)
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
