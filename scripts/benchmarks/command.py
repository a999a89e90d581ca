"""The command, as a whole process, beside a scikit-learn script"""

from pathlib import Path

from benchmarks import peers
from benchmarks.harness import SAMPLES, Corpora, faster, mebibytes, process, textgain, within


def run(corpora: Corpora, scratch: Path) -> None:
    jobs = [
        ("20 Newsgroups", corpora.root / "20news/train", "latin-1", 5, 7),
        ("movie reviews", corpora.root / "movie_reviews", "utf-8", None, None),
        ("Fudan (the peer with rjieba)", corpora.root / "fudan/train", "gb18030", None, None),
        ("the English sample", SAMPLES / "english", "utf-8", 3, 5),
    ]
    for name, folder, encoding, least, aim in jobs:
        ours = textgain("select", folder, "--encoding", encoding, "--errors", "replace", "-o", scratch / "vocab.json")
        peer = process(peers.__file__, folder, encoding, runs=3)
        faster(f"`select`, {name}", ours.seconds, peer.seconds, least, aim)
        within(f"`select`, {name}: peak memory", ours.mebibytes, peer.mebibytes, least and 1, mebibytes)
