"""An ordered map on threads. The heavy kernels release the GIL, so threads use every core."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from itertools import chain, islice
from numbers import Integral
from typing import TypeVar

from textgain._utils.errors import bad_value

Item = TypeVar("Item")
Result = TypeVar("Result")

THREADED_ROWS = 30_000  # with fewer in a column, threads spend more on passing the GIL than they save

_N_JOBS = ContextVar("n_jobs", default=-1)


@contextmanager
def threads(n_jobs: int | None) -> Iterator[None]:
    """Use so many threads within. As in joblib, −1 is every core and −2 all but one. None changes nothing."""
    if n_jobs is not None and (not isinstance(n_jobs, Integral) or isinstance(n_jobs, bool) or n_jobs == 0):
        raise bad_value("n_jobs", "a whole number other than 0", n_jobs)
    token = _N_JOBS.set(_N_JOBS.get() if n_jobs is None else int(n_jobs))
    try:
        yield
    finally:
        _N_JOBS.reset(token)


def thread_count() -> int:
    if (n_jobs := _N_JOBS.get()) > 0:
        return n_jobs
    from joblib import cpu_count  # which knows a container's limit. A small job never comes here, and saves the import

    return max(cpu_count() + 1 + n_jobs, 1)


def thread_map(work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """Yield work(item) in order, reading only a few items ahead, so that a stream stays a stream."""
    items = iter(items)
    first = list(islice(items, 2))
    count = thread_count() if len(first) > 1 else 1
    items = chain(iter(first), items)
    del first  # or the first two would stay in memory to the end
    if count == 1:
        yield from map(work, items)
        return

    def work_alone(item: Item) -> Result:
        with threads(1):
            return work(item)

    pool = ThreadPoolExecutor(count)
    running: deque[Future[Result]] = deque()
    try:
        for item in items:
            running.append(pool.submit(copy_context().run, work_alone, item))
            if len(running) > 2 * count:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def column_map(work: Callable[[Item], Result], columns: Iterable[Item], rows: int) -> list[Result]:
    """The work on each column of a table with so many rows."""
    return list(thread_map(work, columns) if rows >= THREADED_ROWS else map(work, columns))
