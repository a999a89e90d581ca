"""Adds up a stream of counts, in memory that follows the vocabulary and not the corpus."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Protocol, TypeVar

import numpy as np

from textgain._utils import arrays
from textgain._utils.errors import InputError
from textgain._utils.parallel import thread_map
from textgain.corpus.batch import Batch
from textgain.counts.matrix import TermMatrix, term_matrix
from textgain.counts.parts import Counting, by_class
from textgain.counts.term_counts import TermCounts
from textgain.tokenize import Tokenizer

WAITING_CELLS = 2**20  # how much may wait before it is merged
UNSHARDED_TERMS = 2**18
SHARD_TERMS = 2**16  # about as many as merge within the processor's cache
MOST_SHARDS = 16

Result = TypeVar("Result")


class Shards(Protocol):
    """Counts that are split by term, here or on a cluster. Each shard covers every document."""

    def __len__(self) -> int: ...

    def run(self, work: Callable[[TermCounts], Result]) -> list[Result]:
        """A function on every shard, where the shard is."""

    def each(self) -> Iterable[TermCounts]:
        """The shards themselves, fetched one at a time."""

    def mapped(self, work: Callable[[TermCounts], TermCounts]) -> "Shards":
        """New shards, which stay where these are."""


@dataclass
class LocalShards:
    shards: Sequence[TermCounts]

    def __len__(self) -> int:
        return len(self.shards)

    def run(self, work: Callable[[TermCounts], Result]) -> list[Result]:
        return list(thread_map(work, self.shards))

    def each(self) -> Iterable[TermCounts]:
        return self.shards

    def mapped(self, work: Callable[[TermCounts], TermCounts]) -> Shards:
        return LocalShards(self.run(work))


class Tally:
    """A running total, split by term into shards. Small shards merge in cache, in parallel, in little memory.

    Each step changes it in one assignment, so that an interrupt loses no counts.
    """

    def __init__(self) -> None:
        self._waiting: list[TermCounts] = []
        self._waiting_cells = 0
        self._shards: list[list[TermCounts]] = []  # each as parts that are yet to be merged

    @property
    def empty(self) -> bool:
        return not self._waiting and not self._shards

    def count(
        self,
        batches: Iterable[Batch],
        tokenizer: Tokenizer,
        counting: Counting = by_class,
        keep: Callable[[TermMatrix], None] | None = None,
    ) -> "Tally":
        """Add a stream. Only the counts and a few batches are held, unless `keep` takes their matrices."""

        def work(batch: Batch) -> tuple[TermCounts, TermMatrix | None]:
            matrix = term_matrix(batch.text_column, tokenizer)
            return counting(matrix, batch), matrix if keep else None

        for counts, matrix in thread_map(work, batches):
            self.add([counts])
            if keep and matrix:
                keep(matrix)
        return self

    def add(self, parts: Iterable[TermCounts]) -> "Tally":
        for part in parts:
            self._waiting.append(part)
            self._waiting_cells += max(len(part), part.cells.nnz, 100)
            if self._waiting_cells >= WAITING_CELLS:
                self._merge_waiting()
        return self

    def shards(self) -> list[TermCounts]:
        if self.empty:
            raise InputError("there are no documents")
        waiting_terms = sum(map(len, self._waiting))
        if not self._shards and (len(self._waiting) == 1 or waiting_terms <= UNSHARDED_TERMS):
            if len(self._waiting) > 1:
                _merge(self._waiting)
            return self._waiting[:]
        if self._waiting:
            self._deal_waiting(shards=min(waiting_terms // SHARD_TERMS + 1, MOST_SHARDS))
        list(thread_map(_merge, self._shards))
        return [parts[0] for parts in self._shards]

    def total(self) -> Shards:
        return LocalShards(self.shards())

    def _merge_waiting(self) -> None:
        """Merge the waiting counts, or deal them into shards.

        Dealing costs more than merging, so it starts only once the vocabulary has outgrown the cache.
        """
        if not self._shards and 2 * len(self._waiting[-1]) <= UNSHARDED_TERMS:
            _merge(self._waiting)
            self._waiting_cells = 0
            if _bulk(self._waiting[0]) <= UNSHARDED_TERMS:
                return
        self._deal_waiting(shards=MOST_SHARDS)
        list(thread_map(_merge_if_due, self._shards))

    def _deal_waiting(self, shards: int) -> None:
        """Deal the waiting counts into so many shards, or into those that there are already."""
        new = TermCounts.stack(self._waiting)
        old = self._shards or [[] for _ in range(shards)]
        dealt = thread_map(new.take, shard_rows(new, len(old)))
        grown = [[*parts, part] for parts, part in zip(old, dealt, strict=True)]
        self._shards, self._waiting, self._waiting_cells = grown, [], 0


def _bulk(counts: TermCounts) -> int:
    """The size of some counts, in terms. With many classes, a term's cells weigh more than the term."""
    return max(len(counts), counts.cells.nnz // 4)


def _merge_if_due(parts: list[TermCounts]) -> None:
    """Merge a shard's parts once the new ones rival the old, which keeps the total work linear."""
    if 2 * sum(map(_bulk, parts[1:])) >= max(_bulk(parts[0]), SHARD_TERMS):
        _merge(parts)


def _merge(parts: list[TermCounts]) -> None:
    """Merge a shard's parts in place, so that they are freed before the next shard merges."""
    parts[:] = [TermCounts.stack(parts).merged()]


def shard_rows(counts: TermCounts, shards: int) -> list[arrays.Ints]:
    """The rows of each shard, by a hash of the term that is the same on every machine."""
    data, offsets = arrays.string_parts(counts.terms)
    first_bytes, last_bytes = data.take(offsets[:-1]), data.take(offsets[1:] - 1)
    hashes = (np.diff(offsets).astype(np.uint16) * 37 + first_bytes) * 37 + last_bytes
    homes = hashes - hashes // shards * shards  # NumPy vectorises // and not %
    sizes = np.bincount(homes, minlength=shards)
    return np.split(np.argsort(homes, kind="stable"), np.cumsum(sizes)[:-1])
