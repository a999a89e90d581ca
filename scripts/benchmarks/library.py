"""The library, on texts in memory"""

import logging
import re
import string
from functools import partial
from pathlib import Path
from typing import Any

import jieba
import numpy as np
import pandas as pd
import rjieba
from icu4py.breakers import WordBreaker
from nltk.stem import SnowballStemmer
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.feature_selection import mutual_info_classif

from benchmarks.harness import SAMPLES, Corpora, Labelled, faster, seconds
from benchmarks.peers import polars_counts, vectorize_and_select
from textgain import KeywordSelector, Tokenizer, information_gain, read_corpus

CYRILLIC = "абцдефгхийклмнопярстувшжыз"
ARABIC = "ابجدهوزحطيكلمنسعفصقرشتثخذض"
TREC_LINE = r"(?P<label>\w+):\S+ (?P<text>.*)"


def run(corpora: Corpora, scratch: Path) -> None:
    """Real corpora at their own size, each beside the same job in scikit-learn."""
    news = corpora.load("20news/test", encoding="latin-1")
    reuters = first_labels(corpora.load("reuters-train.jsonl.gz"))
    short = sentences(reuters)

    for name, data in {"20 Newsgroups": news, "Reuters": reuters, "sentences": short}.items():
        fit_transform(name, data, 12, 20)
    parts = corpora.news, news, reuters, corpora.load("movie_reviews")
    fit_transform(
        "four English corpora in one", [[item for part in parts for item in part[at]] for at in (0, 1)], 12, 20
    )
    fit_transform("20 Newsgroups, as pandas columns", tuple(map(pd.Series, news)), 12, 20)
    fit_transform("Reuters, test half", first_labels(corpora.load("reuters-test.jsonl.gz")), 7, 12)
    fit_transform("every fourth of 20 Newsgroups", (news[0][::4], news[1][::4]), 7, 12)
    fit_transform("every tenth of 20 Newsgroups", (news[0][::10], news[1][::10]), 7, 12)
    fit_transform("Cyrillic", transliterated(news, CYRILLIC + CYRILLIC.upper()))
    fit_transform("Arabic letters", transliterated(reuters, 2 * ARABIC), 5, 8)
    fit_transform("400 classes", (news[0], [f"{label}{row % 20}" for row, label in enumerate(news[1])]))
    fit_transform("bigrams, Reuters", reuters, 12, 20, Tokenizer(ngrams=2), ngram_range=(1, 2))
    other_rules(news, short)
    small_corpora(corpora)
    chinese(corpora)
    dropping_and_stemming(reuters)
    for name, data in {"20 Newsgroups": news, "sentences": short}.items():
        fit_and_transform(name, *data)
    scoring_a_matrix(*news)


def first_labels(corpus: Labelled) -> Labelled:
    return corpus[0], [label if isinstance(label, str) else label[0] for label in corpus[1]]


def transliterated(corpus: Labelled, letters: str) -> Labelled:
    table = str.maketrans(string.ascii_letters, letters)
    return [text.translate(table) for text in corpus[0]], corpus[1]


def other_rules(news: Labelled, short: Labelled) -> None:
    for name, (texts, labels) in {"20 Newsgroups": news, "sentences": short}.items():
        tokens = [re.findall(r"\w+", text.lower()) for text in texts]
        fit_transform(f"lists of tokens, {name}", (tokens, labels), 3, 5, analyzer=lambda tokens: tokens)
    fit_transform('`strip="html,urls"`, 20 Newsgroups', news, 4, 8, Tokenizer(strip="html,urls"))
    for pattern, least in (r"\S+", 5), (r"\b\w\w+\b", 1.5), (r"\w+(?:\.\w+)*(?=\W)", 1.5):
        tokenizer = Tokenizer(token_pattern=pattern)
        fit_transform(f"`{pattern}`, 20 Newsgroups", news, least, None, tokenizer, token_pattern=pattern)


def sentences(corpus: Labelled) -> Labelled:
    pairs = [(part, label) for text, label in zip(*corpus, strict=True) for part in re.split(r"(?<=\.)\s+", text)]
    return [part for part, _ in pairs], [label for _, label in pairs]


def small_corpora(corpora: Corpora) -> None:
    tweets = corpora.load("published/emotion-text.txt", label_file=corpora.root / "published/emotion-labels.txt")
    fit_transform("1,028 German articles", corpora.load("published/gnad.csv", quote_char="'"))
    fit_transform("10,000 Korean reviews", corpora.load("published/nsmc-sample.csv"), 3, 8)
    thai = read_corpus(sorted(corpora.root.glob("published/wisesight-*.txt")), label_from="path")
    with_icu = {"tokenizer": lambda text: list(WordBreaker(text, "th")), "token_pattern": None}
    fit_transform("Thai messages, beside ICU", (thai.texts, thai.labels), 1.8, 3, **with_icu)
    fit_transform("5,452 questions", corpora.load("published/trec.train", encoding="latin-1", line_pattern=TREC_LINE))
    fit_transform("3,257 tweets", tweets)
    tiny = Corpora(SAMPLES).load("english")
    fit_transform("36 short documents", tiny)
    peer = seconds(lambda: vectorize_and_select(*tiny))
    faster("`fit`, 36 short documents", seconds(lambda: KeywordSelector().fit(*tiny)), peer, 1, 2)


def chinese(corpora: Corpora) -> None:
    jieba.setLogLevel(logging.ERROR)
    jieba.initialize()
    fudan = corpora.load("fudan/test", encoding="gb18030", errors="replace")
    reviews = corpora.load("waimai.csv")
    fit_transform("take-away reviews, beside jieba", reviews, tokenizer=jieba.lcut, token_pattern=None)
    for name, data in {
        "Fudan": fudan,
        "Chinese headlines": corpora.load("thucnews-test.tsv"),
        "take-away reviews": reviews,
    }.items():
        fit_transform(f"{name}, beside rjieba", data, 2, 3, tokenizer=rjieba.cut, token_pattern=None)


def dropping_and_stemming(reuters: Labelled) -> None:
    fit_transform("stop words, Reuters", reuters, None, None, Tokenizer(stop_words="english"), stop_words="english")
    stem, words = SnowballStemmer("english").stem, CountVectorizer().build_analyzer()
    stemmed = {"analyzer": lambda text: [stem(word) for word in words(text)]}
    fit_transform("stemming, Reuters", reuters, 8, None, Tokenizer(stem="english"), **stemmed)


def scoring_a_matrix(texts: list[str], labels: list[Any]) -> None:
    matrix, classes = CountVectorizer(binary=True).fit_transform(texts), np.unique(labels, return_inverse=True)[1]
    # The peer loops over the columns for minutes, so it is timed on every 50th and scaled.
    peer = 50 * seconds(lambda: mutual_info_classif(matrix[:, ::50], classes))
    faster("`information_gain(X, y)`", seconds(lambda: information_gain(matrix, classes)), peer, 1000, 5000)


def fit_transform(name: str, data: Any, least: Any = None, aim: Any = None, cut: Any = None, **peer: Any) -> None:
    ours = seconds(lambda: KeywordSelector(tokenizer=cut).fit_transform(*data))
    size = sum(len("".join(text).encode()) for text in data[0]) / 1e6
    faster(
        f"`fit_transform`, {name}, {size:.1f} MB",
        ours,
        seconds(lambda: vectorize_and_select(*data, **peer)),
        least,
        aim,
    )


def fit_and_transform(name: str, texts: list[str], labels: list[Any]) -> None:
    selector = KeywordSelector()
    ours = seconds(lambda: selector.fit(texts, labels))
    faster(f"`fit`, {name}, beside Polars", ours, seconds(lambda: polars_counts(texts, labels)), 1.5, 2)
    peer = CountVectorizer(binary=True, vocabulary=selector.get_feature_names_out())
    for part, which, targets in ((texts, name, (10, 20)), ([texts[7][:150]], f"one short text of {name}", (1, 2))):
        times = (seconds(partial(model.transform, part)) for model in (selector, peer))
        faster(f"`transform`, {which}", *times, *targets)
