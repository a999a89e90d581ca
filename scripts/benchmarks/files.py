"""`select` on a million documents of about 240 bytes, as a whole process, beside a Polars script"""

import gzip
import random
import re
import shutil
import subprocess
import sys
from itertools import cycle, islice
from pathlib import Path

import polars as pl
import pyarrow.parquet as pq

from benchmarks.harness import Corpora, duration, faster, mebibytes, process, row, textgain, within

POLARS = r"""
import sys, polars as pl
scan = {"csv": pl.scan_csv, "jsonl": pl.scan_ndjson, "parquet": pl.scan_parquet}[sys.argv[1].rpartition(".")[2]]
terms = pl.col("text").str.to_lowercase().str.extract_all(r"\w+").list.unique()
scan(sys.argv[1]).select(terms, "label").explode("text").group_by("text", "label").len().collect()
"""
SAMPLES_A_SECOND = 200


def passages(texts: list[str], count: int) -> pl.DataFrame:
    """Passages of the texts in four classes, shuffled, and repeated up to the count."""
    rows = [
        (passage, f"class {number % 4}")
        for number, text in enumerate(texts)
        for passage in re.findall(r".{200,250}(?= )", " ".join(text.split()))
    ]
    random.Random(0).shuffle(rows)
    return pl.DataFrame(list(islice(cycle(rows), count)), schema=["text", "label"], orient="row")


def run(corpora: Corpora, scratch: Path) -> None:
    news = [text for part in ("train", "test") for text in corpora.load(f"reuters-{part}.jsonl.gz")[0]]
    others = corpora.news[0] + corpora.load("20news/test", encoding="latin-1")[0] + corpora.load("movie_reviews")[0]
    for name, texts in (("News", news), ("Mixed", news + others)):
        frame = passages(texts, 10**6)
        frame.write_csv(scratch / "c.csv")
        frame.write_ndjson(scratch / "c.jsonl")
        pq.write_table(frame.to_arrow(), scratch / "c.parquet", row_group_size=100_000)
        for suffix in ("csv", "jsonl", "parquet"):
            compare(f"{name}, {suffix}", scratch / f"c.{suffix}", scratch)
    frame.write_csv(scratch / "c.tsv", separator="\t")
    with (scratch / "c.csv").open("rb") as plain, gzip.open(scratch / "c.csv.gz", "wb", 1) as packed:
        shutil.copyfileobj(plain, packed)
    for suffix in ("tsv", "csv.gz"):
        usage = textgain("select", scratch / f"c.{suffix}", runs=3)
        row(f"Mixed, {suffix}", duration(usage.seconds), "", mebibytes(usage.mebibytes), "")


def compare(job: str, path: Path, scratch: Path) -> None:
    ours, peer = textgain("select", path, runs=3), process("-c", POLARS, path, runs=3)
    faster(job, ours.seconds, peer.seconds, 1.5, 2)
    within(f"{job}: peak memory", ours.mebibytes, peer.mebibytes, None, mebibytes)
    held, whole = (sampled_seconds(path, scratch, flag) for flag in ("--gil", "--idle"))
    within(f"{job}, `--jobs 1`: time with the GIL held, beside all of it, imports aside", held, whole, 0.2)


def sampled_seconds(path: Path, scratch: Path, flag: str) -> float:
    profile, spy = scratch / "profile.txt", Path(sys.executable).with_name("py-spy")
    job = [sys.executable, "-m", "textgain", "select", path, "--jobs", "1"]
    record = [
        spy,
        "record",
        flag,
        "--nonblocking",
        "--rate",
        str(SAMPLES_A_SECOND),
        "--format",
        "raw",
        "-o",
        profile,
        "--",
        *job,
    ]
    subprocess.run(record, capture_output=True, check=False)  # py-spy may miss its child's exit, and say so
    stacks = (line.rpartition(" ") for line in profile.read_text(errors="replace").splitlines())
    return (
        sum(int(samples) for stack, _, samples in stacks if samples.isdigit() and "importlib" not in stack)
        / SAMPLES_A_SECOND
    )
