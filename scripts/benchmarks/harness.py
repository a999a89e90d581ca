"""Clocks, inputs and table rows for the benchmarks."""

import gc
import os
import platform
import subprocess
import sys
import time
from collections.abc import Callable
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

from textgain import read_corpus

Job = Callable[[], Any]
Labelled = tuple[list[str], list[Any]]
SAMPLES = Path(__file__).parents[2] / "corpora"
# A child's peak memory starts from its parent's, so a small process stands between.
LAUNCHER = """
import resource, subprocess, sys, time
start = time.perf_counter()
done = subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)
sys.exit(done.stderr if done.returncode else 0)
"""


class Usage(NamedTuple):
    seconds: float
    mebibytes: float


class Corpora:
    def __init__(self, root: Path) -> None:
        self.root = root

    def load(self, name: str, **options: Any) -> Labelled:
        corpus = read_corpus(self.root / name, **options)
        return corpus.texts, corpus.labels

    @cached_property
    def news(self) -> Labelled:
        return self.load("20news/train", encoding="latin-1")

    @cached_property
    def fudan(self) -> Labelled:
        return self.load("fudan/train", encoding="gb18030", errors="replace")

    @cached_property
    def sentences(self) -> Labelled:
        """Each line of the movie reviews as a document: 65,000 short ones."""
        texts, labels = self.load("movie_reviews")
        pairs = [(line, label) for text, label in zip(texts, labels, strict=True) for line in text.splitlines()]
        return [line for line, _ in pairs], [label for _, label in pairs]


def seconds(job: Job, budget: float = 2) -> float:
    """The best of as many runs as fit the budget, and of two at least unless one takes eight seconds."""
    gc.collect()
    times: list[float] = []
    while sum(times) < (8 if len(times) < 2 else budget) and len(times) < 2000:
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
    return min(times)


def process(*arguments: Any, runs: int = 5) -> Usage:
    """The best time and the highest peak memory of a whole Python process."""
    command = [sys.executable, "-c", LAUNCHER, sys.executable, *map(str, arguments)]
    results = [subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout.split() for _ in range(runs)]
    return Usage(min(float(result[0]) for result in results), max(float(result[1]) for result in results))


def textgain(*arguments: Any, runs: int = 5) -> Usage:
    return process("-m", "textgain", *arguments, runs=runs)


def row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def duration(value: float) -> str:
    return f"{value:.3g} s" if value >= 1 else f"{value * 1000:.3g} ms"


def faster(job: str, ours: float, peer: float, least: float | None = None, aim: float | None = None) -> None:
    ratio = peer / ours
    target = "" if least is None else f"≥ {least:,}×" + (f", aim {aim:,}×" if aim else "")
    target += " **short**" if least and ratio < least else ""
    times = max(ratio, 1 / ratio)
    result = "level" if times < 1.05 else f"{times:,.{int(times < 100)}f}× {'faster' if ratio > 1 else 'slower'}"
    row(job, duration(ours), duration(peer), result, target)


def within(job: str, ours: float, peer: float, most: float | None, show: Callable[[float], str] = duration) -> None:
    target = "" if most is None else f"≤ {most:.3g}×" + (" **short**" if ours / peer > most else "")
    row(job, show(ours), show(peer), f"{ours / peer:.2f}× as much", target)


def mebibytes(value: float) -> str:
    return f"{value:,.0f} MiB"


def machine() -> str:
    packages = ", ".join(f"{name} {version(name)}" for name in ("scikit-learn", "numpy", "scipy", "pyarrow", "polars"))
    return f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}, {packages}"
