"""Texts and labels that a program already holds: lists, generators, arrays and data-frame columns.

Here `Any` is a column of a library that may not be installed, and so is known only by its attributes.
"""

import math
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set, Sized
from dataclasses import replace
from itertools import chain, islice
from typing import Any, cast

import numpy as np
import pyarrow as pa
from scipy import sparse

from textgain._utils import arrays
from textgain._utils.errors import InputError
from textgain._utils.parallel import thread_count
from textgain.corpus import batch
from textgain.corpus.batch import Batch, Document, Texts, as_texts, batched, sizes_of
from textgain.corpus.labels import (
    ClassName,
    Label,
    Labels,
    is_missing,
    label_parts,
    sorted_classes,
    spelling_of,
    spellings_of,
    without_views,
)

# A list, a generator, a NumPy array, or one pandas, Polars, Arrow or Dask column; for labels, also an indicator matrix.
TextsLike = Iterable[object] | Sized
LabelsLike = Iterable[object] | Sized

COLUMN_SLICE = 8192
STRING_TYPES = (pa.string(), pa.large_string(), pa.string_view())
SAMPLE_SIZE = 2048  # texts
SEVERAL = (list, tuple, Set)  # the kinds of label that name several classes


def memory_batches(texts: TextsLike, labels: LabelsLike | None = None) -> Iterator[Batch]:
    """Cut texts into batches. Without labels the batches are unlabelled."""

    def batches(start: int = 0) -> Iterator[Batch]:
        for chunk in _chunks(one_column(texts, "texts")):
            rows = np.arange(start, start + len(chunk))
            yield from Batch(chunk, Labels.repeated(None, len(chunk)), "document ", rows).divided(at_least=2)
            start += len(chunk)

    return relabelled(batches(), labels)


def relabelled(batches: Iterator[Batch], labels: LabelsLike | None) -> Iterator[Batch]:
    """Put these labels, if there are any, in place of the batches' own."""
    if labels is None:
        yield from batches
        return
    next_labels, count = label_reader(labels), 0
    for own in batches:
        count += len(given := next_labels(len(own)))
        if len(given) < len(own):
            raise InputError(f"texts and labels differ in length: there are more texts than the {count:,} labels")
        yield replace(own, label_column=given)
    if next_labels(1):
        raise InputError(f"texts and labels differ in length: there are more labels than the {count:,} texts")


def nltk_batches(reader: Any, labelled: bool) -> Iterator[Batch]:
    if labelled and not hasattr(reader, "categories"):
        raise InputError("this NLTK reader has no categories; use a categorized reader, or give the labels")

    def records() -> Iterator[tuple[str, Document, Label]]:
        for row, name in enumerate(reader.fileids()):
            classes = _label(reader.categories(name) or None, row) if labelled else None
            # The raw text of a tagged corpus holds the tags.
            text: Document = list(reader.words(name)) if hasattr(reader, "tagged_words") else reader.raw(name)
            yield name, text, classes[0] if classes and len(classes) == 1 else classes

    return batched(records(), "")


def all_labels(labels: LabelsLike) -> Labels:
    return label_reader(labels)(sys.maxsize // 2)


def label_reader(labels: LabelsLike) -> Callable[[int], Labels]:
    """Make a function that gives the next so many labels, checked; or fewer, at their end."""
    shape: tuple[int, ...] = getattr(labels, "shape", ())
    is_matrix = len(shape) == 2 and shape[1] != 1
    labels = _indicator_rows(labels) if is_matrix else one_column(labels, "labels")
    column = as_arrow(labels)
    values, done = values_of(labels), 0

    def read(count: int) -> Labels:
        nonlocal done
        if column is not None:
            stored = Labels.of_arrow(column[done : done + count].combine_chunks())
        else:
            stored = _distinct(list(islice(values, count)), done)
        start, done = done, done + len(stored)
        return stored.cleaned(lambda label, row: _label(label, start + row))

    return read


def is_dask(value: object) -> bool:
    return hasattr(type(value), "to_delayed")


def one_column(column: Any, name: str) -> Any:
    is_collection = isinstance(column, Iterable) or hasattr(column, "__len__")
    if (
        isinstance(column, str | bytes | Mapping | set | frozenset)
        or not is_collection
        or getattr(column, "ndim", 1) == 0
    ):
        raise InputError(f"{name} must be a list or column with one item a document, not one {type(column).__name__}")
    shape: tuple[int, ...] = getattr(column, "shape", ())
    if len(shape) < 2:
        return column
    if shape[1:] != (1,):
        raise InputError(f"{name} must be one column, not {shape[1]}; pick one, or join them first")
    if isinstance(column, pa.Table | pa.RecordBatch):
        return column.column(0)
    if hasattr(column, "toarray"):  # a sparse matrix
        column = column.toarray()
    if isinstance(column, np.matrix):  # whose columns have two dimensions
        column = np.asarray(column)
    return getattr(column, "iloc", column)[:, 0]


def as_arrow(column: Any) -> pa.ChunkedArray | None:
    """View an Arrow, Polars or pandas column of plain values or lists as Arrow's. None if it holds Python objects."""
    if isinstance(column, pa.Array):
        column = pa.chunked_array([column])
    if not hasattr(column, "__arrow_c_stream__") or str(getattr(column, "dtype", "")).lower() == "object":
        return None
    try:
        column = pa.chunked_array(column)
    except (pa.ArrowException, TypeError, OSError):  # such as categories of mixed types, or those of an old Polars
        return None
    kind = getattr(column.type, "value_type", column.type)
    is_plain = kind in (*STRING_TYPES, pa.bool_(), pa.float32(), pa.float64()) or pa.types.is_integer(kind)
    return column if is_plain else None


def values_of(column: Any) -> Iterator[Any]:
    for method in ("to_pylist", "to_list", "tolist"):
        if hasattr(column, method):
            rows = getattr(column, "iloc", column)
            starts = range(0, len(column), COLUMN_SLICE)
            return chain.from_iterable(getattr(rows[at : at + COLUMN_SLICE], method)() for at in starts)
    return iter(column)


def spelled_values(values: Any) -> arrays.Strings:
    """Spell the values of any library's column, as those of a file are spelled."""
    if (column := as_arrow(values)) is not None:
        return spellings_of(without_views(column.combine_chunks()))
    return arrays.strings(["" if is_missing(cell) else spelling_of(cell) for cell in values_of(values)])


def _distinct(labels: list[object], start: int) -> Labels:
    try:
        return Labels.of(labels)
    except TypeError:  # lists, sets or arrays of classes, which have no hash
        return Labels.of([_label(label, row) for row, label in enumerate(labels, start)])


def _indicator_rows(labels: Any) -> list[tuple[ClassName, ...]]:
    """Turn each row of an indicator matrix into the tuple of its classes."""
    names = list(getattr(labels, "column_names", getattr(labels, "columns", range(labels.shape[1]))))
    is_sparse = hasattr(labels, "tocsr")
    values = labels.tocsr() if is_sparse else np.asarray(labels)
    cells = np.asarray(values.data) if is_sparse else values
    if (cells.dtype == object and any(map(is_missing, cells.flat))) or not np.isin(cells, (0, 1)).all():
        raise InputError("labels with several columns must be an indicator matrix of 0 and 1")
    rows = sparse.csr_array(values.astype(bool))
    rows.eliminate_zeros()
    return [tuple(names[column] for column in row) for row in rows.tolil().rows]


def _label(label: Any, row: int) -> Label:
    """Check a label. Unlike a cell of a file, it keeps its type, and a list of one class stays a tuple."""
    if hasattr(label, "tolist"):
        label = label.tolist()
    if is_several := isinstance(label, SEVERAL):
        label = [name if type(name) is str else _label(name, row) for name in label]
    names = label_parts(label, f"document {row}", "give an indicator matrix as a NumPy array")
    if any(is_missing(name) or name == "" for name in names):
        raise InputError(f"document {row} has no label; label it or leave it out")
    if isinstance(label, float) and not (2 * label).is_integer():  # half steps are ratings, such as 3.5 stars
        raise InputError(
            f"document {row} has the continuous label {label}; put the labels in a few bands first, as"
            ' pandas.qcut(amounts, 5, labels=False) does, or use KeywordGroups(target_type="numeric")'
        )
    return tuple(sorted_classes(names)) if is_several else label


def _chunks(texts: TextsLike) -> Iterator[Texts]:
    column = as_arrow(texts)
    if column is not None and column.type in STRING_TYPES:
        return _column_chunks(column)
    if str(getattr(texts, "dtype", "")) == "object" and hasattr(texts, "tolist"):  # they are Python strings already
        texts = texts.tolist()
    if isinstance(texts, list) and texts and isinstance(texts[0], str):
        return _list_chunks(texts)
    return map(as_texts, batch.runs_by_size(_checked_slices(texts), _size_of))


def _column_chunks(column: pa.ChunkedArray) -> Iterator[Texts]:
    def texts(start: int, count: int) -> Texts:
        return arrays.as_strings(column[start : start + count].cast(pa.large_string()).combine_chunks())

    if len(column):
        first = texts(0, COLUMN_SLICE // 8)
        total = int((sizes_of(first).mean() + batch.DOCUMENT_COST) * len(column))
        rows = len(column) * _even_size(total) // total + 1
        yield from (texts(start, rows) for start in range(0, len(column), rows))


def _list_chunks(texts: list[object]) -> Iterator[Texts]:
    """Cut by the sizes of a sample, as a pass over many short texts takes about as long as encoding them."""
    step = len(texts) // SAMPLE_SIZE + 1
    sizes = step * np.fromiter(map(sys.getsizeof, texts[::step]), np.int64)
    for run in batch.even_runs(sizes, _even_size(int(sizes.sum()))):
        start, items = step * run.start, texts[step * run.start : step * run.stop]
        try:
            yield arrays.strings(cast(list[str], items))
        except TypeError:
            yield as_texts([_document(item, row) for row, item in enumerate(items, start)])


def _size_of(documents: Sequence[Document]) -> int:
    return sum(map(len, documents)) + batch.DOCUMENT_COST * len(documents)


def _even_size(total: int) -> int:
    """Choose a size of batch that gives every core the same number of them, where the whole size is known."""
    usual = batch.BATCH_SIZE
    if total <= usual // 2:  # in a small batch most words are new, so a second one repeats the work of the first
        return usual
    cores = thread_count()
    rounds = math.ceil(total / (2 * usual * cores))
    return max(total // (rounds * cores) + 1, usual // 4)


def _checked_slices(texts: TextsLike) -> Iterator[list[Document]]:
    start = 0
    for items in batch.slices(values_of(texts), batch.SLICE_LENGTH):
        is_clean = set(map(type, items)) == {str} or _are_token_lists(items)
        yield items if is_clean else [_document(item, row) for row, item in enumerate(items, start)]
        start += len(items)


def _are_token_lists(items: list) -> bool:
    try:
        return set(map(type, items)) == {list} and bool(list(map("".join, items)))  # which takes only strings
    except TypeError:
        return False


def _document(item: object, row: int) -> Document:
    if isinstance(item, str):
        return str(item)
    if is_missing(item):
        return ""
    is_sequence = isinstance(item, Iterable) and not isinstance(item, bytes | Mapping)
    if is_sequence and _are_token_lists([tokens := list(cast(Iterable[str], item))]):
        return tokens
    way_out = "decode it first" if isinstance(item, bytes) else "give a string or a list of strings"
    raise InputError(f"document {row} is of type {type(item).__name__}, not text; {way_out}")
