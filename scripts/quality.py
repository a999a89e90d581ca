"""Macro-F1 on held-out documents, beside scikit-learn with the same tokens.

    python scripts/quality.py CORPORA [PART ...] [--seed N]

The parts are strong, recipes, groups, advice, repeats, leaks, phrases, chance, lengths, compact and fasttext;
all by default.
The seed draws the 30% that is held out of the corpora that come without a test set.
"""

import argparse
import random
import subprocess
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property, partial
from itertools import islice, pairwise
from pathlib import Path

import numpy as np
import pandas as pd
from benchmarks.harness import Corpora, Labelled, row
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.decomposition import TruncatedSVD
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.feature_extraction.text import TfidfTransformer, TfidfVectorizer
from sklearn.feature_selection import RFE, chi2
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from sklearn.model_selection import KFold, cross_val_score, train_test_split
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline, make_union
from sklearn.preprocessing import FunctionTransformer, MultiLabelBinarizer, StandardScaler
from sklearn.svm import LinearSVC

from textgain import KeywordGroups, KeywordSelector, Tokenizer, class_keywords, evaluate, export, read_corpus
from textgain.tokenize.subwords import subwords

SMALL, SHOWN = (25, 50, 100), (25, 50, 100, 200, 1000)
GRID = (10, 18, 25, 35, 50, 71, 100, 141, 200, 283, 400, 1000)
SHUFFLES = 20
CAP = 4  # on the saving
PEER_POOL = 8000  # terms that L1 selection and recursive elimination start from, as `compact` does


@dataclass
class Split:
    name: str
    train: Labelled
    test: Labelled

    def score(self, *steps: BaseEstimator) -> float:
        return f1_score(self.test[1], make_pipeline(*steps).fit(*self.train).predict(self.test[0]), average="macro")

    def with_tfidf(self, selector: KeywordSelector) -> float:
        model = LinearSVC(random_state=0)
        return self.score(
            selector,
            TfidfTransformer(sublinear_tf=True),
            OneVsRestClassifier(model) if np.ndim(self.train[1]) == 2 else model,
        )

    @cached_property
    def all_terms(self) -> float:
        return self.with_tfidf(KeywordSelector("all", binary=False))


def splits(corpora: Corpora, seed: int) -> Iterator[Split]:
    yield Split("20 Newsgroups", corpora.news, corpora.load("20news/test", encoding="latin-1"))
    parts = [corpora.load(f"reuters-{part}.jsonl.gz") for part in ("train", "test")]
    largest = {name for name, _ in Counter(label for label in parts[0][1] if isinstance(label, str)).most_common(24)}
    train, test = ([pair for pair in zip(*part, strict=True) if pair[1] in largest] for part in parts)
    yield Split("Reuters, 24 classes", *(tuple(map(list, zip(*pairs, strict=True))) for pairs in (train, test)))
    yield Split("THUCNews", corpora.load("thucnews-train.tsv"), corpora.load("thucnews-test.tsv"))
    for name, path in (("Movie reviews", "movie_reviews"), ("SMS spam", "sms-spam.tsv"), ("Waimai", "waimai.csv")):
        yield drawn(name, corpora.load(path), seed)


def drawn(name: str, corpus: Labelled, seed: int, fewest: int = 20) -> Split:
    """A corpus with 30% held out, less its classes of too few documents."""
    sizes = Counter(corpus[1])
    texts, labels = zip(*(pair for pair in zip(*corpus, strict=True) if sizes[pair[1]] >= fewest), strict=True)
    a, b, c, d = train_test_split(list(texts), list(labels), test_size=0.3, random_state=seed, stratify=labels)
    return Split(name, (a, c), (b, d))


def repeating_splits(corpora: Corpora, seed: int) -> Iterator[Split]:
    for column in ("division", "employee_position_title"):
        employees = corpora.load("published/employees.csv", text=column, label="department")
        yield drawn(f"Departments, from `{column}`", employees, seed)

    generator, popularity = np.random.default_rng(seed), np.arange(1, 801) ** -0.9
    kinds, shops = generator.integers(8, size=800), generator.choice(800, 12_000, p=popularity / popularity.sum())
    yield drawn("Card payments", ([f"card payment shop{shop}" for shop in shops], kinds[shops].tolist()), seed)

    labels = corpora.root / "published/emotion-labels.txt"
    tweets = drawn("", corpora.load("published/emotion-text.txt", label_file=labels), seed)
    yield oversampled("Tweets, all classes but one twice", tweets, lambda label: 1 if label == "0" else 2)
    yield oversampled("Tweets, one class 20 times", tweets, lambda label: 20 if label == "2" else 1)


def oversampled(name: str, split: Split, copies: Callable[[str], int]) -> Split:
    pairs = [pair for pair in zip(*split.train, strict=True) for _ in range(copies(pair[1]))]
    return Split(name, ([text for text, _ in pairs], [label for _, label in pairs]), split.test)


def more_splits(corpora: Corpora, seed: int) -> Iterator[Split]:
    """The six corpora of `splits`, six more, and last the Korean reviews."""
    yield from splits(corpora, seed)
    published = Corpora(corpora.root / "published")
    for name, label in (("TREC, 6 classes", r"(?P<label>\w+):\S+"), ("TREC, 50 classes", r"(?P<label>\S+)")):
        questions = published.load("trec.train", encoding="latin-1", line_pattern=label + " (?P<text>.*)")
        yield drawn(name, questions, seed, fewest=2)
    yield drawn("Emotion", published.load("emotion-text.txt", label_file=published.root / "emotion-labels.txt"), seed)
    yield drawn("10kGNAD", published.load("gnad.csv", quote_char="'"), seed)
    yield Split("Banking77", published.load("banking77-train.csv"), published.load("banking77-test.csv"))
    thai = read_corpus(sorted(published.root.glob("wisesight-*.txt")), label_from="path")
    yield drawn("Wisesight", (thai.texts, thai.labels), seed)
    yield drawn("Korean reviews", published.load("nsmc-sample.csv"), seed)


def all_reuters(corpora: Corpora) -> Split:
    parts = [corpora.load(f"reuters-{part}.jsonl.gz") for part in ("train", "test")]
    train, test = ([[label] if isinstance(label, str) else label for label in labels] for _, labels in parts)
    binarizer = MultiLabelBinarizer().fit(train)
    return Split(
        "Reuters, all labels", (parts[0][0], binarizer.transform(train)), (parts[1][0], binarizer.transform(test))
    )


def dense_model() -> list[BaseEstimator]:
    return [StandardScaler(), LogisticRegression(C=0.1, max_iter=1000)]


def boosted_trees() -> BaseEstimator:
    return HistGradientBoostingClassifier(l2_regularization=1, random_state=0)


def heading(*names: str) -> None:
    print()
    row(*names)
    row("---", *["--:"] * (len(names) - 1))


class Margins(TransformerMixin, BaseEstimator):
    """A peer of the groups: the strong model's score for each class, cross-fitted on the training rows."""

    def fit_transform(self, X: sparse.spmatrix, y: list[str]) -> np.ndarray:
        self.model_ = strong_svm().fit(X, y)
        margins = np.full((len(y), len(self.model_.classes_)), -1.0)
        for learn, judge in KFold(4, shuffle=True, random_state=0).split(X):
            model = strong_svm().fit(X[learn], np.array(y)[learn])
            columns = np.searchsorted(self.model_.classes_, model.classes_)
            margins[np.ix_(judge, columns)] = self._margins(model, X[judge])
        return margins

    def fit(self, X: sparse.spmatrix, y: list[str]) -> "Margins":
        self.fit_transform(X, y)
        return self

    def transform(self, X: sparse.spmatrix) -> np.ndarray:
        return self._margins(self.model_, X)

    @staticmethod
    def _margins(model: LinearSVC, X: sparse.spmatrix) -> np.ndarray:
        margins = model.decision_function(X)
        return margins if margins.ndim == 2 else np.column_stack([-margins, margins])


def three_vectorizers() -> BaseEstimator:
    """TF-IDF on words, on pairs and on runs of characters, from textgain's words, so that every script is cut well."""
    words, runs_of = cache(Tokenizer()), cache(lambda word: list(subwords(word)))
    analyzers = (
        words,
        lambda text: list(map(" ".join, pairwise(words(text)))),
        lambda text: [run for word in words(text) for run in runs_of(word)],
    )
    return make_union(*(TfidfVectorizer(analyzer=analyzer, sublinear_tf=True) for analyzer in analyzers))


def strong_svm() -> LinearSVC:
    return LinearSVC(C=0.3, class_weight="balanced", tol=0.05, random_state=0)  # which is many times quicker


def table_of_twelve(corpora: Corpora, seed: int, scores: Callable[[Split], list[float]]) -> None:
    table = []
    for split in more_splits(corpora, seed):
        table.append(scores(split))
        row(split.name, *(f"{score:.3f}" for score in table[-1]))
        if len(table) == 12:
            row("Mean of the twelve", *(f"{score:.3f}" for score in np.mean(table, 0)))


def strong(corpora: Corpora, seed: int) -> None:
    """Few columns beside the strongest linear model, and beside two other ways to few columns. Needs skrub."""
    from skrub import StringEncoder

    def scores(split: Split) -> list[float]:
        vectorizers = three_vectorizers()
        known, unknown = vectorizers.fit_transform(split.train[0]), vectorizers.transform(split.test[0])
        as_matrix = Split(split.name, (known, split.train[1]), (unknown, split.test[1]))
        enriched = KeywordGroups(tokenizer=Tokenizer(ngrams=2, subwords=True))
        with_groups = split.score(enriched, *dense_model())
        encoder = StringEncoder(n_components=len(enriched.groups_), random_state=0)
        return [
            as_matrix.score(strong_svm()),
            with_groups,
            split.score(KeywordGroups(), *dense_model()),
            as_matrix.score(Margins(), *dense_model()),
            split.score(FunctionTransformer(partial(pd.Series, name="text")), encoder, *dense_model()),
        ]

    heading("Macro-F1", "Strong", "Groups with pairs and subwords", "Groups of words", "SVM scores", "StringEncoder")
    table_of_twelve(corpora, seed, scores)


def recipes(corpora: Corpora, seed: int) -> None:
    heading("Macro-F1", "Recommended")
    table_of_twelve(corpora, seed, lambda split: [recommended(split)])


def recommended(split: Split) -> float:
    """What `evaluate` recommends from the training documents, under the model that it names."""
    result = evaluate(*split.train)
    model = LinearSVC(class_weight="balanced" if "balanced" in result.recommended["model"] else None)
    return split.score(KeywordSelector(**result.options, tfidf=True), model)


def groups(corpora: Corpora, seed: int) -> None:
    heading("Macro-F1", "All terms", "50 groups", "50 groups, boosted trees", "TruncatedSVD(50)")
    table = []
    for split in splits(corpora, seed):
        tfidf = KeywordSelector("all", binary=False), TfidfTransformer(sublinear_tf=True)
        scores = [
            split.all_terms,
            split.score(KeywordGroups(50), *dense_model()),
            split.score(KeywordGroups(50), boosted_trees()),
            split.score(*tfidf, TruncatedSVD(50, random_state=0), *dense_model()),
        ]
        row(split.name, *(f"{score:.3f}" for score in scores))
        table.append(scores)
    row("Mean", *(f"{score:.3f}" for score in np.mean(table, 0)))


def advice(corpora: Corpora, seed: int) -> None:
    heading("Macro-F1 (terms)", "All terms", "`-k auto`")
    for split in [*splits(corpora, seed), all_reuters(corpora)]:
        row(split.name, f"{split.all_terms:.3f}", with_k_auto(split))


def with_k_auto(split: Split) -> str:
    selector = KeywordSelector("auto", binary=False)
    return f"{split.with_tfidf(selector):.3f} ({len(selector.vocabulary_):,})"


def repeats(corpora: Corpora, seed: int) -> None:
    heading("Macro-F1 (terms)", "All terms", "Groups, boosted trees", "Recommended", "`-k auto`")
    for split in repeating_splits(corpora, seed):
        with_groups = split.score(KeywordGroups(), boosted_trees())
        row(split.name, f"{split.all_terms:.3f}", f"{with_groups:.3f}", f"{recommended(split):.3f}", with_k_auto(split))


def leaks(corpora: Corpora, seed: int) -> None:
    """What a classifier can learn about shuffled labels from the training matrix."""
    heading("Accuracy, shuffled labels", "Largest class", "All terms in groups", "1,000 terms in groups")
    for split in [*splits(corpora, seed), *islice(repeating_splits(corpora, seed), 3)]:
        texts, labels = split.train[0], np.random.default_rng(seed).permutation(split.train[1])
        matrices = (KeywordGroups(k=k).fit(texts, labels).transform(texts) for k in ("all", 1000))
        scores = [cross_val_score(make_pipeline(*dense_model()), matrix, labels).mean() for matrix in matrices]
        row(split.name, *(f"{score:.3f}" for score in [max(Counter(labels).values()) / len(labels), *scores]))


def phrases(corpora: Corpora, seed: int) -> None:
    heading("Macro-F1", *(f"{name}, k = {k:,}" for k in (100, 1000) for name in ("Words", "With phrases")))
    for split in splits(corpora, seed):
        tokenizers = Tokenizer(), Tokenizer(phrases=True)
        selectors = [KeywordSelector(k, tokenizer=own, binary=False) for k in (100, 1000) for own in tokenizers]
        row(split.name, *(f"{split.with_tfidf(selector):.3f}" for selector in selectors))


def chance(corpora: Corpora, seed: int) -> None:
    heading("Keywords at `--fdr 0.05`", "True labels", f"Shuffles with any, of {SHUFFLES}")
    for split in splits(corpora, seed):
        (texts, labels), generator = split.train, np.random.default_rng(seed)
        found = [bool(class_keywords(texts, generator.permutation(labels), fdr=0.05)) for _ in range(SHUFFLES)]
        row(split.name, f"{len(class_keywords(texts, labels, k='all', fdr=0.05)):,}", str(sum(found)))


def lengths(corpora: Corpora, seed: int) -> None:
    """Labels are shuffled among each 20 documents of like length, so that they still go with length, and no more."""
    heading(
        "Keywords at `--fdr 0.05`",
        "Shuffled, median",
        f"Shuffles with any under `--within-length`, of {SHUFFLES}",
        "True labels, under it",
    )
    for split in splits(corpora, seed):
        (texts, labels), generator = split.train, np.random.default_rng(seed)
        words, plain, net = [len(terms) for terms in map(Tokenizer(), texts)], [], []
        for _ in range(SHUFFLES):
            shuffled = np.array(labels)
            for block in np.array_split(np.lexsort((generator.random(len(texts)), words)), len(texts) // 20):
                shuffled[block] = shuffled[generator.permutation(block)]
            plain.append(len(class_keywords(texts, shuffled, k="all", fdr=0.05)))
            net.append(bool(class_keywords(texts, shuffled, fdr=0.05, within_length=True)))
        true = class_keywords(texts, labels, k="all", fdr=0.05, within_length=True)
        row(split.name, f"{np.median(plain):,.0f}", str(sum(net)), f"{len(true):,}")


def compact(corpora: Corpora, seed: int) -> None:
    """Under LinearSVC(C=0.1) on presence.

    The saving at k is the number of terms that the better of scikit-learn's chi2 and information gain needs to
    match `compact`, divided by k: interpolated in log k, and capped.
    """
    heading("compact / filter / L1 / RFE", *(f"k = {k:,}" for k in SHOWN), "Saving")
    savings = [compare(split) for split in splits(corpora, seed)]
    print(f"\nGeometric mean of the savings: {np.exp(np.mean(np.log(savings))):.2f}")


def compare(split: Split) -> list[float]:
    everything, labels = KeywordSelector(k="all"), split.train[1]
    known, unknown = everything.fit_transform(*split.train).tocsc(), everything.transform(split.test[0]).tocsc()
    column = {term: at for at, term in enumerate(everything.get_feature_names_out())}
    model = LinearSVC(C=0.1, random_state=0)

    def score(columns: np.ndarray) -> float:
        return f1_score(
            split.test[1], model.fit(known[:, columns], labels).predict(unknown[:, columns]), average="macro"
        )

    def by_l1(k: int) -> np.ndarray:
        """The largest weights of the sparsest L1 model that has k terms."""
        for C in np.geomspace(0.001, 1, 13):
            if C not in l1_weights:
                sparse_model = LinearSVC(penalty="l1", C=C, dual=False, random_state=0)
                l1_weights[C] = abs(sparse_model.fit(known[:, :PEER_POOL], labels).coef_).sum(0)
            if np.count_nonzero(l1_weights[C]) >= k:
                break
        return np.argsort(-l1_weights[C], kind="stable")[:k]

    l1_weights: dict[float, np.ndarray] = {}
    left, eliminated = np.arange(min(PEER_POOL, known.shape[1])), {}
    for k in (4000, 2000, *reversed(SHOWN)):
        left = left[RFE(model, n_features_to_select=min(k, len(left)), step=0.1).fit(known[:, left], labels).support_]
        eliminated[k] = score(left)

    orders = np.argsort(-chi2(known, labels)[0], kind="stable"), np.arange(known.shape[1])
    filters = [[score(order[:k]) for k in GRID] for order in orders]
    chosen = [column[term] for term in KeywordSelector(1000, method="compact").fit(*split.train).vocabulary_]
    ours = {k: score(np.array(chosen[:k])) for k in SHOWN}
    savings = [min(CAP, min(terms_needed(curve, ours[k]) for curve in filters) / k) for k in SMALL]
    cells = []
    for k in SHOWN:
        scores = ours[k], max(curve[GRID.index(k)] for curve in filters), score(by_l1(k)), eliminated[k]
        cells.append(" / ".join(f"{value:.3f}"[1:] for value in scores))
    row(split.name, *cells, f"{np.exp(np.mean(np.log(savings))):.2f}")
    return savings


def terms_needed(curve: list[float], score: float) -> float:
    best = np.maximum.accumulate(curve)
    if best[-1] < score:
        return np.inf
    at = max(int(np.argmax(best >= score)), 1)
    return np.exp(np.interp(score, best[at - 1 : at + 1], np.log(GRID[at - 1 : at + 1])))


def fasttext(corpora: Corpora, seed: int) -> None:
    """What it costs to skip `transform`, or the shuffle. Needs the fasttext program."""
    news = next(splits(corpora, seed))
    vocabulary = KeywordSelector(5000).fit(*news.train).vocabulary_
    with tempfile.TemporaryDirectory() as scratch:

        def exported(corpus: Labelled) -> list[str]:
            export(vocabulary, *corpus, path=Path(scratch, "export.txt"))
            return Path(scratch, "export.txt").read_text().splitlines()

        def run(command: str, lines: list[str]) -> str:
            Path(scratch, "lines.txt").write_text("\n".join(lines) + "\n")
            return subprocess.run(command.split(), cwd=scratch, check=True, capture_output=True, text=True).stdout

        train, test = exported(news.train), exported(news.test)
        raw_test = [f"__label__{label} {' '.join(text.split())}" for text, label in zip(*news.test, strict=True)]
        heading("Accuracy of fastText", "Test text through `transform`", "Raw test text")
        shuffled = random.Random(seed).sample(train, len(train))
        for name, lines in {"Training lines shuffled": shuffled, "Class by class": train}.items():
            run("fasttext supervised -input lines.txt -output model -epoch 25 -lr 1 -thread 1", lines)
            reports = [run("fasttext test model.bin lines.txt", own).split() for own in (test, raw_test)]
            row(name, *(f"{float(words[words.index('P@1') + 1]):.2f}" for words in reports))


PARTS: dict[str, Callable[[Corpora, int], None]] = {
    part.__name__: part
    for part in (strong, recipes, groups, advice, repeats, leaks, phrases, chance, lengths, compact, fasttext)
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("parts", nargs="*", default=list(PARTS))
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    for name in given.parts:
        PARTS[name](Corpora(given.corpora), given.seed)
