"""Counts that are kept by fold, so that those of any one fold can be left out later.

A document's fold follows from its fingerprint, so it is known as the document passes, on any machine and in any order.
Counting by pairs of fold and class gives `TermCounts` that add and merge like any others.
"""

from dataclasses import replace
from typing import cast

import numpy as np

from textgain._utils import arrays
from textgain._utils.arrays import Ints
from textgain.corpus.labels import ClassName, sorted_classes
from textgain.counts.matrix import TermMatrix
from textgain.counts.term_counts import FoldClass, Membership, Roll, TermCounts

FOLDS = 10


def folds_of(fingerprints: Ints) -> Ints:
    return (fingerprints % np.uint64(FOLDS)).astype(np.int32)


def count_by_fold(matrix: TermMatrix, membership: Membership) -> TermCounts:
    fingerprints = matrix.fingerprints()
    labels, names = membership.matrix, [*membership.classes, None]
    unlabelled = labels.indptr[:-1][np.diff(labels.indptr) == 0]
    classes = np.insert(labels.indices, unlabelled, len(names) - 1)
    offsets = arrays.offsets_of(np.maximum(np.diff(labels.indptr), 1))
    is_first = np.zeros(len(classes), bool)
    is_first[offsets[:-1]] = True

    shape = FOLDS, len(names), 2
    keys = np.ravel_multi_index((folds_of(fingerprints)[arrays.rows_of(offsets)], classes, is_first), shape)
    used, columns = arrays.renumbered(keys)
    parts = zip(*(part.tolist() for part in np.unravel_index(used, shape)), strict=True)
    by_fold: list[ClassName] = [FoldClass(fold, repr(names[at]), bool(first), names[at]) for fold, at, first in parts]
    counts = matrix.counts(Membership(arrays.sequences(columns, offsets, len(used)), by_fold))
    label_marks = labels.astype(np.uint64) @ arrays.hashes(arrays.strings(list(map(repr, membership.classes))))
    return replace(counts, rolls=(Roll(fingerprints, label_marks),))


def is_by_fold(counts: TermCounts) -> bool:
    return any(isinstance(name, FoldClass) for name in counts.classes[:1])


def in_fold(counts: TermCounts, fold: int, classes: list[ClassName]) -> TermCounts:
    """The plain counts of one fold."""
    own = slice(*np.searchsorted([column.fold for column in _fold_classes(counts)], [fold, fold + 1]))
    part = replace(counts, classes=counts.classes[own], cells=counts.cells[:, own], class_sizes=counts.class_sizes[own])
    return pooled(part, classes=classes)


def pooled(counts: TermCounts, without: int | None = None, classes: list[ClassName] | None = None) -> TermCounts:
    """The plain counts of all the folds, or all but one. The classes are by default those that are left."""
    columns = _fold_classes(counts)
    is_used = np.array([column.fold != without for column in columns], bool)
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


def _fold_classes(counts: TermCounts) -> list[FoldClass]:
    return cast(list[FoldClass], counts.classes)
