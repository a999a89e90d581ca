"""Large corpora"""

import json
from pathlib import Path

import numpy as np
from distributed import LocalCluster

from benchmarks.harness import Corpora, duration, faster, mebibytes, process, row, textgain, within
from textgain import Vocabulary

PEER = """
import json, sys
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.feature_selection import SelectKBest, chi2
def column(name):
    return (json.loads(line)[name] for line in open(sys.argv[1]))
matrix = CountVectorizer(binary=True, ngram_range=(1, 2)).fit_transform(column("text"))
SelectKBest(chi2, k=1000).fit(matrix, list(column("label")))
"""


def run(corpora: Corpora, scratch: Path) -> None:
    copies(corpora, scratch)
    growing_vocabulary(scratch)
    many_classes(scratch)


def copies(corpora: Corpora, scratch: Path) -> None:
    path, output = scratch / "corpus.jsonl", scratch / "vocab.json"
    once = "".join(
        json.dumps({"text": text, "label": label}) + "\n" for text, label in zip(*corpora.news, strict=True)
    ).encode()
    usage, vocabularies = {}, {}
    for count in (100, 4, 40):
        with path.open("wb") as file:
            file.writelines([once] * count)
        usage[count] = textgain("select", path, "-o", output, runs=1 if count == 100 else 2)
        vocabularies[count] = Vocabulary.load(output)
    within("40 copies of 20 Newsgroups beside 4: time", usage[40].seconds, usage[4].seconds, 11)
    within("40 copies beside 4: peak memory", usage[40].mebibytes, usage[4].mebibytes, 1.3, mebibytes)
    within("40 copies: peak memory, beside 400 MiB", usage[40].mebibytes, 400, 1, mebibytes)
    large, small = vocabularies[100], vocabularies[4]
    exact = large.terms == small.terms and (large.counts.cells != 25 * small.counts.cells).nnz == 0
    row(
        f"100 copies, {100 * len(once) / 2**30:.1f} GiB: the counts are 25 × those of 4",
        duration(usage[100].seconds),
        "",
        "exact" if exact else "**wrong**",
        "exact",
    )

    times = []
    for workers in (2, 1):
        with LocalCluster(
            n_workers=workers, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
        ) as cluster:
            times.append(textgain("select", path, "--scheduler", cluster.scheduler_address, runs=2).seconds)
    faster(f"40 copies, {path.stat().st_size / 1e6:.0f} MB: two Dask workers beside one", *times, 1.6)


def write_random(path: Path, documents: int, words: int, classes: int) -> None:
    """Documents of 100 words each, drawn evenly from a vocabulary."""
    random = np.random.default_rng(0)
    with path.open("w") as file:
        for number in range(documents):
            text = " ".join(map("w{:x}".format, random.integers(words, size=100).tolist()))
            file.write(f'{{"text": "{text}", "label": "c{number % classes}"}}\n')


def growing_vocabulary(scratch: Path) -> None:
    path, output, usage, terms = scratch / "corpus.jsonl", scratch / "vocab.json", [], []
    for documents in (25_500, 102_000):
        write_random(path, documents, 2**32, 2)
        usage.append(textgain("select", path, "--ngrams", 2, "-o", output, runs=1))
        terms.append(Vocabulary.load(output).terms_seen)
    sizes = f"{terms[1] / 1e6:.1f} million terms and bigrams"
    per_term = [own.seconds / seen * 1e6 for own, seen in zip(usage, terms, strict=True)]
    within(f"{sizes} beside {terms[0] / 1e6:.1f}: time a million", per_term[1], per_term[0], 1.5)
    peer = process("-c", PEER, path, runs=1)
    each = (own.mebibytes * 2**20 / terms[1] for own in (usage[1], peer))
    within(f"{sizes}: peak memory a term", *each, 1 / 3, lambda size: f"{size:.0f} bytes")
    faster(f"{sizes}: time", usage[1].seconds, peer.seconds)


def many_classes(scratch: Path) -> None:
    write_random(path := scratch / "corpus.jsonl", 150_000, 10**6, 2000)
    for arguments in (["select"], ["select", "--method", "chi2"], ["keywords"]):
        usage = textgain(*arguments, path, runs=1)
        job = f"2,000 classes × 1,000,000 terms, `{' '.join(arguments)}` ({duration(usage.seconds)}), beside 2 GiB"
        within(job, usage.mebibytes, 2048, 1, mebibytes)
