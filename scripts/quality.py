"""How many terms `compact` saves: macro-F1 of LinearSVC(C=0.1) on held-out documents, with the same tokens.

    python scripts/quality.py CORPORA [SEED]

The saving at k is the number of terms that the better of scikit-learn's chi2 and information gain needs to
match `compact`, divided by k: interpolated in log k, and capped at 4. SEED draws the 30% that is held out
of the corpora that come without a test set.
"""

import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from benchmarks.harness import Corpora, Labelled, row
from sklearn.feature_selection import chi2
from sklearn.metrics import f1_score
from sklearn.model_selection import train_test_split
from sklearn.svm import LinearSVC

from textgain import KeywordSelector

SMALL, SHOWN = (25, 50, 100), (25, 50, 100, 200, 1000)
GRID = (10, 18, 25, 35, 50, 71, 100, 141, 200, 283, 400, 1000)
CAP = 4


def splits(corpora: Corpora, seed: int) -> Iterator[tuple[str, Labelled, Labelled]]:
    yield "20 Newsgroups", corpora.news, corpora.load("20news/test", encoding="latin-1")
    parts = [corpora.load(f"reuters-{part}.jsonl.gz") for part in ("train", "test")]
    largest = {name for name, _ in Counter(label for label in parts[0][1] if isinstance(label, str)).most_common(24)}
    train, test = ([pair for pair in zip(*part, strict=True) if pair[1] in largest] for part in parts)
    yield "Reuters, 24 classes", *(tuple(map(list, zip(*pairs, strict=True))) for pairs in (train, test))
    yield "THUCNews", corpora.load("thucnews-train.tsv"), corpora.load("thucnews-test.tsv")
    for name, path in (("Movie reviews", "movie_reviews"), ("SMS spam", "sms-spam.tsv"), ("Waimai", "waimai.csv")):
        texts, labels = corpora.load(path)
        a, b, c, d = train_test_split(texts, labels, test_size=0.3, random_state=seed, stratify=labels)
        yield name, (a, c), (b, d)


def terms_needed(curve: list[float], score: float) -> float:
    best = np.maximum.accumulate(curve)
    if best[-1] < score:
        return np.inf
    at = max(int(np.argmax(best >= score)), 1)
    return np.exp(np.interp(score, best[at - 1 : at + 1], np.log(GRID[at - 1 : at + 1])))


def compare(name: str, train: Labelled, test: Labelled) -> list[float]:
    everything = KeywordSelector(k="all")
    known, unknown = everything.fit_transform(*train).tocsc(), everything.transform(test[0]).tocsc()
    column = {term: at for at, term in enumerate(everything.get_feature_names_out())}

    def score(columns: np.ndarray) -> float:
        guesses = LinearSVC(C=0.1, random_state=0).fit(known[:, columns], train[1]).predict(unknown[:, columns])
        return f1_score(test[1], guesses, average="macro")

    orders = np.argsort(-chi2(known, train[1])[0], kind="stable"), np.arange(known.shape[1])
    peers = [[score(order[:k]) for k in GRID] for order in orders]
    chosen = [column[term] for term in KeywordSelector(k=1000, method="compact").fit(*train).get_feature_names_out()]
    ours = {k: score(np.array(chosen[:k])) for k in SHOWN}
    savings = [min(CAP, min(terms_needed(curve, ours[k]) for curve in peers) / k) for k in SMALL]
    cells = (f"{ours[k]:.3f} / {max(curve[GRID.index(k)] for curve in peers):.3f}" for k in SHOWN)
    row(name, *cells, f"{np.exp(np.mean(np.log(savings))):.2f}")
    return savings


def main(corpora: str, seed: str = "0") -> None:
    row("Macro-F1, compact / better peer", *(f"k = {k:,}" for k in SHOWN), "Saving")
    row("---", *["--:"] * (len(SHOWN) + 1))
    savings = [compare(*split) for split in splits(Corpora(Path(corpora)), int(seed))]
    print(f"\nGeometric mean of the savings: {np.exp(np.mean(np.log(savings))):.2f}")


if __name__ == "__main__":
    main(*sys.argv[1:]) if 1 < len(sys.argv) < 4 else sys.exit(__doc__)
