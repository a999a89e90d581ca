"""Document counts for each term and class. Every per-term score is a function of these alone."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from textgain._utils import arrays, limits
from textgain._utils.arrays import Csc, Csr, Ints, Strings, sequences
from textgain._utils.errors import InputError
from textgain.corpus.census import check_not_amounts
from textgain.corpus.labels import ClassName, Labels, classes_of, sorted_classes

SLICE_CELLS = 2**19


class PartClass(NamedTuple):
    """A class within one fold or stratum, which stands for a class in counts by part. See counts/parts.py."""

    part: int
    spelling: str  # by which these sort, as names of different types do not
    is_first: bool  # whether this is the first class of its documents. Over those, each document counts once
    name: ClassName  # None for the documents without a class


class Roll(NamedTuple):
    """Some documents, each as two numbers that tell equal ones."""

    fingerprints: Ints
    labels: Ints


@dataclass(frozen=True)
class Membership:
    """Which documents belong to which classes."""

    matrix: Csr  # documents × classes, of 0 and 1
    classes: list[ClassName]

    @staticmethod
    def of(labels: Labels) -> "Membership":
        groups = list(map(classes_of, labels.values))
        classes = sorted_classes(name for group in groups for name in group)
        limits.check_class_limit(len(classes))
        column = {name: position for position, name in enumerate(classes)}
        columns = np.array([column[name] for group in groups for name in group], np.int32)
        by_group = sequences(columns, arrays.offsets_of(arrays.lengths_of(groups)), len(classes))
        return Membership(by_group[labels.codes], classes)

    def over(self, classes: Sequence[ClassName]) -> Csr:
        """The matrix with a column for each of these classes, which include its own. A file may spell 1 as "1"."""
        column = {str(name): position for position, name in enumerate(classes)}
        moved = np.array([column[str(name)] for name in self.classes], np.int32)
        return sequences(moved[self.matrix.indices], self.matrix.indptr, len(classes))

    @property
    def multilabel(self) -> bool:
        return bool((np.diff(self.matrix.indptr) != 1).any())


@dataclass(frozen=True, eq=False)
class TermCounts:
    """How many documents of each class hold each term. Two of them add.

    Attributes
    ----------
    terms : Arrow array of strings
        In no set order.
    classes : list
        The class labels, sorted.
    cells : CSR array of shape (n_terms, n_classes)
        The documents of the class that hold the term.
    frequencies : ndarray of shape (n_terms,)
        The documents that hold the term.
    class_sizes : ndarray of shape (n_classes,)
        The documents of the class.
    documents : int
        The number of documents.
    multilabel, from_tokens : bool
        Whether some document has other than one class; and whether some came as ready tokens.
    rolls : tuple
        The documents' fingerprints, if they were counted by fold for groups.
    """

    terms: Strings
    classes: list[ClassName]
    cells: Csr
    frequencies: Ints
    class_sizes: Ints
    documents: int
    multilabel: bool
    from_tokens: bool = False
    rolls: tuple[Roll, ...] = ()

    @staticmethod
    def of(presence: Csc | Csr, terms: Strings, membership: Membership, from_tokens: bool = False) -> "TermCounts":
        """Count a documents × terms matrix of 0 and 1."""
        multilabel, width = membership.multilabel, len(membership.classes)
        if multilabel or not isinstance(presence, sparse.csc_array):
            cells = (membership.matrix.T.tocsr() @ presence.tocsr()).T.tocsr()
        elif len(terms) * width <= 4 * presence.nnz:
            cells = _summed(arrays.moved_columns(presence.T, membership.matrix.indices, width))
        else:
            cells = arrays.summed_columns(presence.T, membership.matrix.indices, width).tocsr()
        frequencies = _row_sums(presence.T if multilabel else cells)
        sizes = np.bincount(membership.matrix.indices, minlength=len(membership.classes))
        return TermCounts(
            terms, membership.classes, cells, frequencies, sizes, presence.shape[0], multilabel, from_tokens
        )

    @staticmethod
    def stack(parts: Sequence["TermCounts"]) -> "TermCounts":
        """Add the documents of several counts, and list their terms end to end. `merged` joins the repeats."""
        if len(parts) == 1:
            return parts[0]
        classes = parts[0].classes
        if any(part.classes != classes for part in parts):
            classes = sorted_classes(name for part in parts for name in part.classes)
        limits.check_class_limit(len({item.name if isinstance(item, PartClass) else item for item in classes}))
        column = {name: position for position, name in enumerate(classes)}
        documents = sum(part.documents for part in parts)
        sizes, columns = np.zeros(len(classes), np.int64), []
        for part in parts:
            if part.classes == classes:
                sizes += part.class_sizes
                columns.append(part.cells.indices)
            else:
                moved = np.array([column[name] for name in part.classes], np.int32)
                sizes[moved] += part.class_sizes
                columns.append(moved[part.cells.indices])
        # No count exceeds the number of documents, so 32 bits are exact below that, in half the memory.
        whole = np.int32 if documents < 2**31 else np.int64
        offsets = arrays.offsets_of(np.concatenate([np.diff(part.cells.indptr) for part in parts]))
        cells = sequences(np.concatenate(columns), offsets, len(classes))
        cells.data = np.concatenate([part.cells.data for part in parts], dtype=whole)
        frequencies: Ints = np.concatenate([part.frequencies for part in parts], dtype=whole)
        terms = arrays.concatenate([part.terms for part in parts])
        multilabel, from_tokens = any(part.multilabel for part in parts), any(part.from_tokens for part in parts)
        rolls = tuple(roll for part in parts for roll in part.rolls)
        return TermCounts(terms, classes, cells, frequencies, sizes, documents, multilabel, from_tokens, rolls)

    @staticmethod
    def join(shards: Sequence["TermCounts"]) -> "TermCounts":
        """Put together counts of different terms in the same documents."""
        return TermCounts.stack([shards[0], *(shard.terms_only() for shard in shards[1:])])

    def terms_only(self) -> "TermCounts":
        """These counts without their documents, to add to counts that hold those documents already."""
        return replace(self, documents=0, class_sizes=0 * self.class_sizes, rolls=())

    def merged(self) -> "TermCounts":
        """Sum the rows that name the same term."""
        terms, ids = arrays.encode(self.terms)
        if len(terms) == len(self.terms):
            return self
        cells = arrays.summed_columns(self.cells.T.tocsr(), ids, len(terms)).T
        return replace(self, terms=terms, cells=cells, frequencies=arrays.one_hot(ids, len(terms)).T @ self.frequencies)

    def __add__(self, other: "TermCounts") -> "TermCounts":
        return TermCounts.stack([self, other]).merged()

    def __len__(self) -> int:
        return len(self.terms)

    def take(self, rows: Ints) -> "TermCounts":
        """The counts of the terms at these positions."""
        terms = arrays.take(self.terms, rows)
        return replace(self, terms=terms, cells=self.cells[rows], frequencies=self.frequencies[rows])

    def slices(self) -> Iterator["TermCounts"]:
        """Runs of terms with few enough cells that scoring them takes little memory."""
        count = self.cells.nnz // SLICE_CELLS + 1
        cuts = np.searchsorted(self.cells.indptr, np.arange(1, count) * self.cells.nnz // count)
        bounds = sorted({0, *cuts.tolist(), len(self)})
        if len(bounds) <= 2:
            return iter([self])
        return (self.take(np.arange(start, end)) for start, end in pairwise(bounds))

    def of_terms(self, terms: Sequence[str]) -> "TermCounts":
        """The counts of these terms, in their order; zero for a term that never occurs."""
        if isinstance(terms, str):
            raise InputError(f"of_terms takes a list of terms, such as {[terms]!r}")
        wanted = arrays.strings(terms)
        cells = sequences(np.zeros(0, np.int32), np.zeros(len(terms) + 1, np.int32), len(self.classes))
        zeros = replace(self, terms=wanted, cells=cells, frequencies=np.zeros(len(terms), np.int32))
        found = self.take(np.flatnonzero(arrays.find(self.terms, wanted) >= 0))
        both = TermCounts.join([zeros, found]).merged()
        return both.take(arrays.find(wanted, both.terms))

    @cached_property
    def cell_terms(self) -> Ints:
        """For each stored cell, the position of its term."""
        return np.repeat(np.arange(len(self)), np.diff(self.cells.indptr))

    @property
    def has_contrast(self) -> bool:
        """Whether some class holds some of the documents, but not all."""
        return bool(((self.class_sizes > 0) & (self.class_sizes < self.documents)).any())

    def __getstate__(self) -> dict[str, object]:
        """The terms go as NumPy arrays, since skops and MLflow cannot store Arrow's."""
        return {item.name: getattr(self, item.name) for item in fields(self)} | {
            "terms": arrays.string_parts(self.terms)
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        terms = state["terms"]  # an Arrow array up to 0.2.0
        vars(self).update(state, terms=arrays.strings_at(*terms) if isinstance(terms, tuple) else terms)

    def check_classes(self) -> None:
        if not self.documents:
            raise InputError("there are no documents")
        if len(set(map(str, self.classes))) < len(self.classes):
            raise InputError("some labels come both as numbers and as text, such as 1 and '1'; give them all as text")
        if not self.multilabel and not any(isinstance(name, str) for name in self.classes):
            ways_out = 'use KeywordGroups(target_type="numeric"), or give them as strings'
            check_not_amounts(list(map(str, self.classes)), "the labels", ways_out)
        if not self.has_contrast:
            found = f"only one class ({self.classes[0]})" if len(self.classes) == 1 else "the same classes"
            raise InputError(f"all the documents have {found}; telling classes apart takes at least two")

    @staticmethod
    def check_terms(seen: int) -> None:
        if not seen:
            raise InputError("the documents hold no terms; check the text and the tokenizer's options")


def _summed(cells: Csr) -> Csr:
    """Add up the entries that share a cell. With few classes a dense table is faster than a sparse product."""
    width = cells.shape[1]
    dense = cells.toarray().ravel()
    filled = np.flatnonzero(dense > 0)
    rows = filled // width
    summed = sequences(filled - rows * width, arrays.offsets_of(np.bincount(rows, minlength=cells.shape[0])), width)
    summed.data = dense[filled]
    return summed


def _row_sums(matrix: Csr | Csc) -> Ints:
    return matrix @ np.ones(matrix.shape[1], matrix.dtype)
