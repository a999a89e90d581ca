"""Adds up a stream of counts, in memory that follows the vocabulary and not the corpus."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from textgain._utils import arrays
from textgain._utils.errors import InputError
from textgain._utils.parallel import thread_count, thread_map
from textgain.corpus.batch import Batch
from textgain.counts.matrix import TermMatrix, term_matrix
from textgain.counts.term_counts import Membership, TermCounts
from textgain.tokenize import Tokenizer

WAITING_CELLS = 2**20  # how much may wait before it is dealt to the shards
UNSHARDED_TERMS = 2**18
SHARD_TERMS = 2**15
MOST_SHARDS = 32


@dataclass(frozen=True)
class Shards:
    """Counts that are split by term, here or on a cluster. Each shard covers every document."""

    run: Callable[[Callable[[TermCounts], Any]], list[Any]]  # a function on every shard, where the shard is
    each: Callable[[], Iterable[TermCounts]]  # the shards themselves, fetched one at a time

    @staticmethod
    def local(shards: Sequence[TermCounts]) -> "Shards":
        return Shards(lambda work: list(thread_map(work, shards)), lambda: shards)


class Tally:
    """A running total, split by term into shards. Small shards merge in cache, in parallel, in little memory."""

    def __init__(self) -> None:
        self._waiting: list[TermCounts] = []
        self._waiting_cells = 0
        self._shards: list[list[TermCounts]] = []  # each: its merged counts, then parts not yet merged

    @property
    def empty(self) -> bool:
        return not self._waiting and not self._shards

    def count(
        self, batches: Iterable[Batch], tokenizer: Tokenizer, matrices: list[TermMatrix] | None = None
    ) -> "Tally":
        """Add a stream. Only the counts and a few batches are held, unless `matrices` collects theirs."""

        def work(batch: Batch) -> tuple[TermCounts, TermMatrix | None]:
            matrix = term_matrix(batch.text_column, tokenizer)
            counts = TermCounts.of(
                matrix.presence(), matrix.terms, Membership.of(batch.label_column), matrix.from_tokens
            )
            return counts, None if matrices is None else matrix

        for counts, matrix in thread_map(work, batches):
            self.add([counts])
            if matrices is not None and matrix is not None:
                matrices.append(matrix)
        return self

    def add(self, parts: Iterable[TermCounts]) -> "Tally":
        for part in parts:
            self._waiting.append(part)
            self._waiting_cells += max(len(part), part.cells.nnz, 100)
            if self._waiting_cells >= WAITING_CELLS:
                self._merge_waiting()
        return self

    def _merge_waiting(self) -> None:
        """Dealing costs more than merging, so it starts only once the vocabulary has outgrown the cache."""
        if not self._shards:
            self._waiting, self._waiting_cells = [TermCounts.stack(self._waiting).merged()], 0
        if self._shards or max(len(self._waiting[0]), self._waiting[0].cells.nnz // 4) > UNSHARDED_TERMS:
            self._deal(finish=False)

    def shards(self) -> list[TermCounts]:
        if self.empty:
            raise InputError("there are no documents")
        self._deal(finish=True)
        return [parts[0] for parts in self._shards]

    def total(self) -> Shards:
        return Shards.local(self.shards())

    def _deal(self, finish: bool) -> None:
        new = TermCounts.stack(self._waiting) if self._waiting else None
        self._waiting, self._waiting_cells = [], 0
        if new is not None:
            if not self._shards:
                count = (
                    MOST_SHARDS
                    if not finish
                    else min(1 + len(new) // SHARD_TERMS, thread_count())
                    if len(new) >= SHARD_TERMS
                    else 1
                )
                self._shards = [[] for _ in range(count)]
            members = shard_rows(new, len(self._shards))

        def update(shard: int) -> None:
            parts = self._shards[shard]
            first = not parts
            if new is not None:
                parts.append(new.take(members[shard]))
            # Merging only once the new parts rival the old keeps the total work linear.
            if first or (len(parts) > 1 and (finish or 2 * sum(map(len, parts[1:])) >= len(parts[0]))):
                parts[:] = [TermCounts.stack(parts).merged()]

        list(thread_map(update, range(len(self._shards))))


def shard_rows(counts: TermCounts, shards: int) -> list[arrays.Ints]:
    """The rows of each shard, by a hash of the term that is the same on every machine."""
    data, offsets = arrays.string_parts(counts.terms)
    mixed = np.diff(offsets).astype(np.uint16)
    for at in (offsets[:-1], offsets[1:] - 1):  # the first byte and the last
        mixed = mixed * np.uint16(37) + data.take(at)
    homes = mixed - mixed // shards * shards  # NumPy vectorises // and not %
    return np.split(np.argsort(homes, kind="stable"), np.cumsum(np.bincount(homes, minlength=shards))[:-1])
