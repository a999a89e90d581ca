"""The command, as a whole process, beside a scikit-learn script"""

from pathlib import Path

from benchmarks import peers
from benchmarks.harness import SAMPLES, Corpora, faster, mebibytes, process, textgain, within


def run(corpora: Corpora, scratch: Path) -> None:
    jobs = [
        ("20 Newsgroups", corpora.root / "20news/train", 5, 7),
        ("movie reviews", corpora.root / "movie_reviews", None, None),
        ("the English sample", SAMPLES / "english", 3, 5),
    ]
    for name, folder, least, aim in jobs:
        ours = textgain("select", folder, "--encoding", "latin-1", "-o", scratch / "vocab.json")
        peer = process(peers.__file__, folder, "latin-1")
        faster(f"`select`, {name}", ours.seconds, peer.seconds, least, aim)
        within(f"`select`, {name}: peak memory", ours.mebibytes, peer.mebibytes, 1, mebibytes)
