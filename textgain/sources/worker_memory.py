"""Lets a Dask worker reuse freed memory while it counts, which doubles its speed.

Dask sets MALLOC_TRIM_THRESHOLD_ for its workers. glibc then hands every large array back to the system, so each batch
pays page faults for all of its arrays, and `arrays.reuse_freed_memory` has no effect.
"""

import ctypes
import os
import platform
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Lock

M_TRIM_THRESHOLD, M_MMAP_THRESHOLD = -1, -3  # as in malloc.h
USUAL_MMAP_THRESHOLD, LARGEST_MMAP_THRESHOLD = 2**17, 2**25

_lock = Lock()
_running_tasks = 0


@contextmanager
def reusing_freed_memory() -> Iterator[None]:
    """The worker gets its own settings back when the last of our tasks ends."""
    global _running_tasks
    own_threshold = os.environ.get("MALLOC_TRIM_THRESHOLD_", "")
    if not own_threshold.isdecimal() or "MALLOC_MMAP_THRESHOLD_" in os.environ or platform.libc_ver()[0] != "glibc":
        yield
        return
    with _lock:
        _running_tasks += 1
        _set_thresholds(trim=2 * LARGEST_MMAP_THRESHOLD, mmap=LARGEST_MMAP_THRESHOLD)
    try:
        yield
    finally:
        with _lock:
            _running_tasks -= 1
            if not _running_tasks:
                _set_thresholds(trim=int(own_threshold), mmap=USUAL_MMAP_THRESHOLD)


def _set_thresholds(trim: int, mmap: int) -> None:
    libc = ctypes.CDLL(None)
    libc.mallopt(M_TRIM_THRESHOLD, trim)
    libc.mallopt(M_MMAP_THRESHOLD, mmap)
