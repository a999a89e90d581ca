"""Adds up a stream of counts, in memory that follows the vocabulary and not the corpus."""

from collections.abc import Iterable

import numpy as np

from textgain import arrays
from textgain.counts import TermCounts
from textgain.errors import InputError
from textgain.parallel import thread_count, thread_map

WAITING_CELLS = 2**20  # how much may wait before it is dealt to the shards
SHARD_TERMS = 2**15
MOST_SHARDS = 32


class Tally:
    """A running total, split by term into shards. Small shards merge in cache, in parallel, in little memory."""

    def __init__(self, jobs: int | None = None) -> None:
        self.jobs = jobs
        self._waiting: list[TermCounts] = []
        self._waiting_cells = 0
        self._shards: list[list[TermCounts]] = []  # each: its merged counts, then parts not yet merged

    def add(self, parts: Iterable[TermCounts]) -> "Tally":
        for part in parts:
            self._waiting.append(part)
            self._waiting_cells += max(len(part), part.cells.nnz)
            if self._waiting_cells >= WAITING_CELLS:
                self._deal(finish=False)
        return self

    def shards(self) -> list[TermCounts]:
        """The total so far. Each shard covers every document, and each term is in one shard."""
        if not self._waiting and not self._shards:
            raise InputError("there are no documents")
        self._deal(finish=True)
        return [parts[0] for parts in self._shards]

    def _deal(self, finish: bool) -> None:
        new = TermCounts.stack(self._waiting) if self._waiting else None
        self._waiting, self._waiting_cells = [], 0
        if new is not None:
            if not self._shards:
                count = min(1 + len(new) // SHARD_TERMS, thread_count(self.jobs)) if finish else MOST_SHARDS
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

        list(thread_map(update, range(len(self._shards)), self.jobs))


def shard_rows(counts: TermCounts, shards: int) -> list[arrays.Ints]:
    """The rows of each shard, by a hash of the term that is the same on every machine."""
    data, offsets = arrays.string_parts(counts.terms)
    mixed = np.diff(offsets).astype(np.uint16)
    for at in (offsets[:-1], offsets[1:] - 1):  # the first byte and the last
        mixed = mixed * np.uint16(37) + data.take(at)
    homes = mixed - mixed // shards * shards  # NumPy vectorises // and not %
    if shards <= 4:
        return [np.flatnonzero(homes == shard) for shard in range(shards)]
    return np.split(np.argsort(homes, kind="stable"), np.cumsum(np.bincount(homes, minlength=shards))[:-1])
