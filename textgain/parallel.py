"""An ordered map on threads. The heavy kernels release the GIL, so threads use every core."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain, islice
from typing import TypeVar

from textgain.errors import check_whole

Item = TypeVar("Item")
Result = TypeVar("Result")


def thread_count(jobs: int | None) -> int:
    """None means every core; so does -1, as in scikit-learn."""
    if jobs is None or jobs == -1:
        return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    check_whole("jobs", jobs)
    return jobs


def thread_map(work: Callable[[Item], Result], items: Iterable[Item], jobs: int | None) -> Iterator[Result]:
    """Yield work(item) in order, reading only a few items ahead, so that a stream stays a stream."""
    threads = thread_count(jobs)
    items = iter(items)
    first = list(islice(items, 2))
    alone, items = threads == 1 or len(first) < 2, chain(iter(first), items)
    del first  # or the first two would stay in memory to the end
    if alone:
        yield from map(work, items)
        return
    pool = ThreadPoolExecutor(threads)
    running: deque[Future[Result]] = deque()
    try:
        for item in items:
            running.append(pool.submit(work, item))
            if len(running) > 2 * threads:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
