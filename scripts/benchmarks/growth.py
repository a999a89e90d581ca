"""Inputs of awkward shapes, at their usual size and at ten times it, as a whole process"""

import json
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from benchmarks.files import passages
from benchmarks.harness import Corpora, duration, mebibytes, row, textgain


def run(corpora: Corpora, scratch: Path) -> None:
    path, vocabulary = scratch / "corpus.jsonl", scratch / "vocab.json"
    short = passages(corpora.news[0] + corpora.load("movie_reviews")[0], 100_000).rows()
    for scale in (1, 10):
        write(path, [*random_documents(1000 * scale, 10**5 * scale, 2, 1), ("x" * 50_000, ["c0"])])
        textgain("select", path, "-k", "all", "-o", vocabulary, runs=1)
        measure("One 50 KB term among all, to .npz", path, "transform", vocabulary, path, "-o", scratch / "m.npz")
        write(path, random_documents(50_000 * scale, 50_000, 5000, 1, length=18))
        measure("5,000 classes, `evaluate`", path, "evaluate", path)
        measure("5,000 classes, `-k auto`", path, "select", path, "-k", "auto")
        write(path, random_documents(7000 * scale, 20_000, 1000, 100))
        measure("100 labels a document, `select`", path, "select", path)
        write(path, [(text[:100], [label]) for text, label in short[: 10_000 * scale]])
        measure("Short documents, `--method backward -k 100`", path, "select", path, "--method", "backward", "-k", 100)


def measure(job: str, path: Path, *arguments: object) -> None:
    usage = textgain(*arguments, runs=1)
    row(f"{job}, {path.stat().st_size / 1e6:.1f} MB", duration(usage.seconds), "", mebibytes(usage.mebibytes), "")


def random_documents(
    count: int, words: int, classes: int, labels: int, length: int = 100
) -> Iterable[tuple[str, list[str]]]:
    random = np.random.default_rng(0)
    for _ in range(count):
        text = " ".join(map("w{:x}".format, random.integers(words, size=length).tolist()))
        yield text, [f"c{number}" for number in random.choice(classes, labels, replace=False)]


def write(path: Path, documents: Iterable[tuple[str, list[str]]]) -> None:
    with path.open("w") as file:
        file.writelines(json.dumps({"text": text, "label": labels}) + "\n" for text, labels in documents)
