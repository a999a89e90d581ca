"""The other commands on 20 Newsgroups, beside `select`; and their library calls, beside `fit`"""

from functools import partial
from pathlib import Path

from benchmarks.harness import Corpora, seconds, textgain, within
from textgain import KeywordSelector, Vocabulary, audit, explain, export, report


def run(corpora: Corpora, scratch: Path) -> None:
    corpus, vocabulary = (corpora.root / "20news/train", "--encoding", "latin-1"), scratch / "vocab.json"
    select = textgain("select", *corpus, "-o", vocabulary).seconds
    within("`keywords`", textgain("keywords", *corpus).seconds, select, None)
    within("`count`", textgain("count", *corpus, "-o", scratch / "counts", runs=3).seconds, select, None)
    within("`select` from that count file", textgain("select", scratch / "counts", runs=3).seconds, select, None)
    within("`evaluate --method ig`", textgain("evaluate", *corpus, "--method", "ig", runs=1).seconds, select, None)
    within("`explain`", textgain("explain", *corpus, "hockey", "geb", "teapot").seconds, select, 1.5)
    for suffix in ("npz", "svm", "arff", "jsonl", "txt"):
        ours = textgain("transform", vocabulary, *corpus, "-o", scratch / f"out.{suffix}", runs=3)
        within(f"`transform` to .{suffix}", ours.seconds, select, 1.5)
    groups = scratch / "groups.zip"
    within(
        "`select --groups 50`", textgain("select", *corpus, "--groups", 50, "-o", groups, runs=3).seconds, select, None
    )
    ours = textgain("transform", groups, *corpus, "-o", scratch / "out.npz", runs=3)
    within("`transform` to cross-fitted groups", ours.seconds, select, None)
    _compact_file(corpus, scratch)
    within("`audit`", textgain("audit", *corpus, runs=2).seconds, select, 5)
    within("`report`", textgain("report", *corpus, "-o", scratch / "report.html", runs=2).seconds, select, 5)
    within("`report`: size, beside 5 MB", (scratch / "report.html").stat().st_size, 5e6, 1, megabytes)

    news, selector = corpora.news, KeywordSelector()
    fit = seconds(lambda: selector.fit(*news), 1)
    for name, call in {
        "partial_fit": lambda: KeywordSelector().partial_fit(*news).vocabulary_,
        "explain": lambda: explain(*news, terms="hockey"),
        "export": lambda: export(selector.vocabulary_, *news, path=scratch / "out.npz"),
        "audit": lambda: audit(*news),
        "report": lambda: report(*news),
    }.items():
        within(f"`{name}()`", seconds(call, 1), fit, None)


def _compact_file(corpus: tuple[object, ...], scratch: Path) -> None:
    files = scratch / "pairs.zip", scratch / "pairs.json"
    for file in files:
        textgain("select", *corpus, "--groups", 50, "--ngrams", 2, "-o", file, runs=1)
    within("Groups of bigrams, .zip beside .json: size", *(file.stat().st_size for file in files), 0.2, megabytes)
    loads = (seconds(partial(Vocabulary.load, file)) for file in files)
    within("Groups of bigrams, .zip beside .json: loading", *loads, 0.1)


def megabytes(size: float) -> str:
    return f"{size / 1e6:.1f} MB"
