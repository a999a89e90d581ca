"""`fit` from each format, beside `fit` from memory plus the bare read by the format's library"""

import csv
import gzip
import json
import re
import runpy
from pathlib import Path
from typing import Any

import pyarrow.parquet as pq
from python_calamine import CalamineWorkbook

from benchmarks.harness import Corpora, seconds, within
from textgain import KeywordSelector, read_corpus

WRITERS = runpy.run_path(str(Path(__file__).parents[2] / "tests/writers.py"))


def bare_read(path: Path) -> Any:
    kind = path.name.removesuffix(".gz").rpartition(".")[2]
    if kind == "parquet":
        return pq.read_table(path).to_pydict()
    if kind == "xlsx":
        return CalamineWorkbook.from_path(path).get_sheet_by_index(0, load_merged_cells=False).to_python()
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8", newline="") as file:
        match kind:
            case "csv" | "tsv":
                return list(csv.reader(file, delimiter="," if kind == "csv" else "\t"))
            case "arff":
                return list(csv.reader(file, quotechar="'", escapechar="\\"))
            case "json":
                return json.load(file)
            case "jsonl":
                return list(map(json.loads, file))
        return [line.split(" ", 1) for line in file]


def run(corpora: Corpora, scratch: Path) -> None:
    csv.field_size_limit(2**30)
    for name, (texts, labels) in (("20 Newsgroups", corpora.news), ("one-line documents", corpora.sentences)):
        texts = [re.sub(r"[\0-\x08\x0b-\x1f]", " ", text)[:32000] for text in texts]  # what xlsx can hold
        for suffix in WRITERS["NAMES"][:9]:
            compare(f"{suffix}, {name}", WRITERS["save"](scratch / f"corpus.{suffix}", texts, labels), texts, labels)


def compare(job: str, path: Path, texts: list[str], labels: list[str]) -> None:
    floor = seconds(lambda: KeywordSelector().fit(texts, labels), 1) + seconds(lambda: bare_read(path), 0.5)
    within(job, seconds(lambda: KeywordSelector().fit(read_corpus(path)), 1), floor, 1.5)
