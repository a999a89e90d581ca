"""The other commands on 20 Newsgroups, beside `select`"""

from pathlib import Path

from benchmarks.harness import Corpora, textgain, within


def run(corpora: Corpora, scratch: Path) -> None:
    corpus, vocabulary = (corpora.root / "20news/train", "--encoding", "latin-1"), scratch / "vocab.json"
    select = textgain("select", *corpus, "-o", vocabulary).seconds
    within("`keywords`", textgain("keywords", *corpus).seconds, select, None)
    within("`explain`", textgain("explain", *corpus, "hockey", "geb", "teapot").seconds, select, 1.5)
    for suffix in ("npz", "svm", "arff", "jsonl", "txt"):
        ours = textgain("transform", vocabulary, *corpus, "-o", scratch / f"out.{suffix}", runs=3)
        within(f"`transform` to .{suffix}", ours.seconds, select, 1.5)
    within("`audit`", textgain("audit", *corpus, runs=2).seconds, select, 5)
    within("`report`", textgain("report", *corpus, "-o", scratch / "report.html", runs=2).seconds, select, 5)
    within(
        "`report`: size, beside 5 MB",
        (scratch / "report.html").stat().st_size,
        5e6,
        1,
        lambda size: f"{size / 1e6:.1f} MB",
    )
