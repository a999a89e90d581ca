"""Counts that are kept apart for parts of a corpus: folds, to leave one out; or strata, to compare like with like.

A document's part follows from the document alone, so it is known as it passes, on any machine and in any order.
Counting by pairs of part and class gives `TermCounts` that add and merge like any others.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import cast

import numpy as np

from textgain._utils import arrays
from textgain._utils.arrays import Ints
from textgain.corpus.batch import Batch
from textgain.corpus.labels import ClassName, sorted_classes
from textgain.counts.matrix import TermMatrix
from textgain.counts.term_counts import Membership, PartClass, Roll, TermCounts

FOLDS = 10

Counting = Callable[[TermMatrix, Batch], TermCounts]


def by_class(matrix: TermMatrix, batch: Batch) -> TermCounts:
    return matrix.counts(Membership.of(batch.label_column))


def by_fold(matrix: TermMatrix, batch: Batch) -> TermCounts:
    return count_by_fold(matrix, Membership.of(batch.label_column))


def folds_of(fingerprints: Ints) -> Ints:
    return (fingerprints % np.uint64(FOLDS)).astype(np.int32)


def count_by_fold(matrix: TermMatrix, membership: Membership) -> TermCounts:
    counts = count_by_part(matrix, membership, folds_of(matrix.fingerprints()))
    class_marks = arrays.hashes(arrays.strings(list(map(repr, membership.classes))))
    return replace(counts, rolls=(Roll(matrix.fingerprints(), membership.matrix.astype(np.uint64) @ class_marks),))


def count_by_part(matrix: TermMatrix, membership: Membership, parts: Ints) -> TermCounts:
    """Count by pairs of part and class. `parts` has a number for each document."""
    labels, names = membership.matrix, [*membership.classes, None]
    unlabelled = labels.indptr[:-1][np.diff(labels.indptr) == 0]
    classes = np.insert(labels.indices, unlabelled, len(names) - 1)
    offsets = arrays.offsets_of(np.maximum(np.diff(labels.indptr), 1))
    is_first = np.zeros(len(classes), bool)
    is_first[offsets[:-1]] = True

    distinct_parts, part_ids = np.unique(parts, return_inverse=True)
    shape = len(distinct_parts), len(names), 2
    keys = np.ravel_multi_index((part_ids[arrays.rows_of(offsets)], classes, is_first), shape)
    used, columns = np.unique(keys, return_inverse=True)
    used_parts, used_classes, firsts = np.unravel_index(used, shape)
    triples = zip(distinct_parts[used_parts].tolist(), used_classes.tolist(), firsts.tolist(), strict=True)
    pairs: list[ClassName] = [PartClass(part, repr(names[at]), bool(first), names[at]) for part, at, first in triples]
    return matrix.counts(Membership(arrays.sequences(columns, offsets, len(used)), pairs))


def is_by_part(counts: TermCounts) -> bool:
    return any(isinstance(name, PartClass) for name in counts.classes[:1])


def part_classes(counts: TermCounts) -> list[PartClass]:
    return cast(list[PartClass], counts.classes)


def in_fold(counts: TermCounts, fold: int, classes: list[ClassName]) -> TermCounts:
    """The plain counts of one fold."""
    own = slice(*np.searchsorted([column.part for column in part_classes(counts)], [fold, fold + 1]))
    part = replace(counts, classes=counts.classes[own], cells=counts.cells[:, own], class_sizes=counts.class_sizes[own])
    return pooled(part, classes=classes)


def pooled(counts: TermCounts, without: int | None = None, classes: list[ClassName] | None = None) -> TermCounts:
    """The plain counts of all the parts, or all but one. The classes are by default those that are left."""
    columns = part_classes(counts)
    is_used = np.array([column.part != without for column in columns], bool)
    is_class = is_used & np.array([column.name is not None for column in columns], bool)
    is_first = is_used & np.array([column.is_first for column in columns], bool)
    names = [column.name for column, wanted in zip(columns, is_class, strict=True) if wanted]
    classes = classes or sorted_classes(names)
    position = {name: at for at, name in enumerate(classes)}
    targets = np.array([position[name] for name in names], np.int32)
    into_classes = arrays.sequences(targets, arrays.offsets_of(is_class), len(classes))
    cells = counts.cells @ into_classes
    cells.sort_indices()
    return TermCounts(
        terms=counts.terms,
        classes=classes,
        cells=cells,
        frequencies=counts.cells @ is_first.astype(np.int32),
        class_sizes=counts.class_sizes @ into_classes,
        documents=int(counts.class_sizes[is_first].sum()),
        multilabel=bool((is_class != is_first).any()),
        from_tokens=counts.from_tokens,
    )
