"""The Dask map: workers count their own parts, and each merges and scores only its share of the terms."""

import logging
import math
import os
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from textgain._utils.errors import InputError
from textgain._utils.parallel import threads
from textgain._utils.wording import for_shell
from textgain.corpus import Corpus
from textgain.corpus.batch import Batch
from textgain.corpus.census import Census
from textgain.corpus.files import DocumentFiles, Part, RowFile, parts_of
from textgain.corpus.layout import Columns
from textgain.corpus.options import ReadOptions
from textgain.corpus.partitions import partition_batches, partitions
from textgain.corpus.streams import STANDARD_INPUT, Share
from textgain.counts.parts import Counting, by_class
from textgain.counts.tally import Shards, Tally, shard_rows
from textgain.counts.term_counts import TermCounts
from textgain.sources.source import InFiles, InMemory, Source
from textgain.sources.worker_memory import reusing_freed_memory
from textgain.tokenize import Tokenizer

try:
    import dask
    import distributed
    from dask.delayed import Delayed
except ImportError:
    raise InputError('a cluster needs Dask; in the textgain folder, run: pip install ".[dask]"') from None

CONNECT_SECONDS, WORKER_SECONDS = 5, 20
# On loopback, as whoever can reach a scheduler or a worker can run any code on it.
START_SCHEDULER = "dask scheduler --host 127.0.0.1 --dashboard-address 127.0.0.1:8787"
MERGE_WIDTH = 32  # one wide merge is several times faster than many in pairs
PARTS_A_THREAD = 3
SMALLEST_PART, LARGEST_PART = 2**22, 2**30  # bytes
FEWEST_FILES, MOST_FILES = 500, 100_000

Result = TypeVar("Result")


@contextmanager
def connected(address: str) -> Iterator[None]:
    """Send Dask's work to this scheduler, and turn its failures into one line."""
    logging.disable()  # Dask and asyncio log each failure, and each cancelled task, with a traceback
    try:
        client = distributed.Client(address, timeout=CONNECT_SECONDS)
    except (OSError, ValueError):
        raise InputError(
            f"cannot reach a Dask scheduler at {address}; check the address, or start one with `{START_SCHEDULER}`"
        ) from None
    with client:
        deadline = time.monotonic() + WORKER_SECONDS
        while not client.nthreads():  # `wait_for_workers` raises another error in each version of Dask
            if time.monotonic() > deadline:
                raise _no_workers(client, "has no workers")
            time.sleep(0.1)
        try:
            yield
        except (CancelledError, OSError, ImportError, RuntimeError, distributed.KilledWorker) as error:
            if isinstance(error, BrokenPipeError):
                raise
            cause = str(error).strip().partition("\n")[0][:160] or type(error).__name__
            raise InputError(
                f"the cluster at {address} failed ({cause}); check that it runs, with enough memory, and with the same"
                " textgain on every machine"
            ) from None


class OnCluster(InFiles):
    """A corpus whose files, row groups or ranges of lines the workers read for themselves."""

    holds_documents = False

    def count(self, tokenizer: Tokenizer, counting: Counting = by_class) -> Shards:
        options = self.corpus.options
        if options.dedupe:
            raise InputError("--dedupe compares all the documents, which no one worker holds; leave out --scheduler")
        census, workers = Census(options), _threads()
        parts, width = split_corpus(self.corpus, census, PARTS_A_THREAD * workers), _shard_count(workers)
        count = dask.delayed(_count_part, nout=width + 1)
        results = [
            tuple(count(_whole(part), _whole(options), _whole(tokenizer), _whole(counting), width)) for part in parts
        ]
        part_censuses = dask.delayed([part_census for part_census, *_ in results])
        part_censuses, *shards = dask.persist(part_censuses, *_merged([shards for _, *shards in results]))
        for other in _computed([part_censuses])[0]:
            census.add(other)
        self.corpus.conclude(census)
        return RemoteShards(shards)


class DaskCollection(InMemory):
    """A Dask DataFrame, Series or Bag. It is counted on the current Dask client, if there is one."""

    holds_documents = False

    def batches(
        self, labelled: bool = True, after: Source | None = None, columns: Columns | None = None
    ) -> Iterator[Batch]:
        for partition in partitions(self.texts, self.labels):
            yield from partition_batches(partition.compute(), labelled)

    def count(self, tokenizer: Tokenizer, counting: Counting = by_class) -> Shards:
        width = _shard_count(_threads())
        count = dask.delayed(_count_partition, nout=width)
        results = [
            tuple(count(part, _whole(tokenizer), _whole(counting), width))
            for part in partitions(self.texts, self.labels)
        ]
        return RemoteShards(dask.persist(*_merged(results)))


def split_corpus(corpus: Corpus, census: Census, wanted: int) -> list[Part]:
    """About so many parts: runs of a folder's files, shares of a Parquet or JSON Lines file, or other files whole."""
    if STANDARD_INPUT in corpus.paths:
        raise InputError("workers cannot read standard input; give files that they can reach")
    total = sum(os.path.getsize(path) for path in corpus.paths if os.path.isfile(path))
    size = min(max(total // wanted + 1, SMALLEST_PART), LARGEST_PART)
    parts: list[Part] = []
    for source in parts_of(list(map(os.path.abspath, corpus.paths)), census, Columns()):
        if isinstance(source, DocumentFiles):
            files = list(source.files)
            step = min(max(len(files) // wanted + 1, FEWEST_FILES), MOST_FILES)
            parts += [replace(source, files=files[at : at + step]) for at in range(0, len(files), step)]
        else:
            source = replace(source, label_file=source.label_file and os.path.abspath(source.label_file))
            count = os.path.getsize(source.path) // size + 1 if os.path.isfile(source.path) else 1
            count = count if count > 1 and not source.label_file and source.open()[0].is_divisible else 1
            parts += [replace(source, share=Share(number, count)) for number in range(count)]
    return parts


def _count_part(
    part: Part, options: ReadOptions, tokenizer: Tokenizer, counting: Counting, width: int
) -> list[Census | TermCounts | None]:
    """The part's census, and then its counts for each shard."""
    census = Census(options)
    try:
        return [census, *_counts_by_shard(filter(len, part.batches(census)), tokenizer, counting, width)]
    except InputError:
        if isinstance(part, RowFile) and part.share.number:
            # Only a pass from the file's start can number the bad line, which then fails again.
            for _ in replace(part, share=Share()).batches(Census(options)):
                pass
        raise


def _count_partition(
    partition: object, tokenizer: Tokenizer, counting: Counting, width: int
) -> list[TermCounts | None]:
    return _counts_by_shard(partition_batches(partition, labelled=True), tokenizer, counting, width)


def _counts_by_shard(
    batches: Iterable[Batch], tokenizer: Tokenizer, counting: Counting, width: int
) -> list[TermCounts | None]:
    with threads(1), reusing_freed_memory():  # Dask has threads of its own
        tally = Tally().count(batches, tokenizer, counting)
        if tally.empty:
            return [None] * width
        counts = TermCounts.join(tally.shards())
    first, *others = (counts.take(rows) for rows in shard_rows(counts, width))
    return [first, *(replace(shard, rolls=()) for shard in others)]


def _merge(*parts: TermCounts | None) -> TermCounts | None:
    counted = [part for part in parts if part is not None]
    return TermCounts.stack(counted).merged() if counted else None


def _merged(results: Sequence[Sequence[Delayed]]) -> list[Delayed]:
    """For each shard, the sum over all the parts."""
    if not results:
        raise InputError("there are no documents")
    shards = []
    for parts in map(list, zip(*results, strict=True)):
        while len(parts) > 1:
            parts = [dask.delayed(_merge)(*parts[at : at + MERGE_WIDTH]) for at in range(0, len(parts), MERGE_WIDTH)]
        shards += parts
    return shards


@dataclass
class RemoteShards:
    shards: Sequence[Delayed]

    def __len__(self) -> int:
        return len(self.shards)

    def run(self, work: Callable[[TermCounts], Result]) -> list[Result]:
        return _computed([dask.delayed(_run_on)(shard, _whole(work)) for shard in self.shards])

    def each(self) -> Iterator[TermCounts]:
        return (_run_on(_computed([shard])[0], lambda counts: counts) for shard in self.shards)

    def mapped(self, work: Callable[[TermCounts], TermCounts]) -> Shards:
        return RemoteShards(dask.persist(*(dask.delayed(_run_on)(shard, _whole(work)) for shard in self.shards)))


def _run_on(shard: TermCounts | None, work: Callable[[TermCounts], Result]) -> Result:
    if shard is None:
        raise InputError("there are no documents")
    return work(shard)


def _computed(tasks: list[Delayed]) -> list[Any]:
    """As `dask.compute`, which would wait for ever once the last worker has died."""
    if not (held := distributed.futures_of(tasks)):
        return list(dask.compute(*tasks))
    client = held[0].client
    futures = client.compute(tasks)
    # A cluster that this program made may still be waiting for its first workers.
    last_seen = math.inf if client.cluster and not client.nthreads() else time.monotonic()
    while not all(future.done() for future in futures):
        with suppress(TimeoutError):
            distributed.wait(futures, timeout=1)
        if client.nthreads():
            last_seen = time.monotonic()
        elif time.monotonic() - last_seen > WORKER_SECONDS:
            raise _no_workers(client, "lost its last worker, perhaps for lack of memory")
    return list(client.gather(futures))


def _no_workers(client: "distributed.Client", cause: str) -> InputError:
    command = f"dask worker {for_shell(client.scheduler.address)} --host 127.0.0.1 --dashboard-address 127.0.0.1:0"
    return InputError(f"the Dask scheduler {cause}; on its machine, start one with `{command}`")


def _whole(value: object) -> Delayed:
    """As an argument that Dask does not take apart and build again."""
    return dask.delayed(_first)(dask.delayed([value], traverse=False))


def _first(values: list[Result]) -> Result:
    return values[0]


def _threads() -> int:
    try:
        return max(sum(distributed.default_client().nthreads().values()), 1)
    except ValueError:  # no client: Dask runs on this machine's threads
        return int(dask.system.CPU_COUNT)


def _shard_count(threads: int) -> int:
    return min(2 * threads, 256)
