"""The library, on texts in memory"""

import logging
import string
from pathlib import Path
from typing import Any

import jieba
import numpy as np
import rjieba
from nltk.stem import SnowballStemmer
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.feature_selection import mutual_info_classif

from benchmarks.harness import SAMPLES, Corpora, Labelled, faster, seconds
from benchmarks.peers import polars_counts, vectorize_and_select
from textgain import KeywordSelector, Tokenizer, information_gain

CYRILLIC = "абцдефгхийклмнопярстувшжыз"


def run(corpora: Corpora, scratch: Path) -> None:
    texts, labels = news = corpora.news
    table = str.maketrans(string.ascii_letters, CYRILLIC + CYRILLIC.upper())
    inputs = {
        "20 Newsgroups": news,
        "movie reviews": corpora.load("movie_reviews"),
        "one-line documents": corpora.sentences,
        "400 classes": (texts, [f"{label}{row % 20}" for row, label in enumerate(labels)]),
        "Cyrillic": ([text.translate(table) for text in texts], labels),
    }
    for name, data in inputs.items():
        fit_transform(name, data, 12, 20)
    fit_transform("bigrams", news, 12, 20, Tokenizer(ngrams=2), ngram_range=(1, 2))
    fit_transform("SMS spam", corpora.load("sms-spam.tsv"))
    fit_transform("36 short documents", Corpora(SAMPLES).load("english"))
    for name in ("20 Newsgroups", "one-line documents", "Cyrillic"):
        fit_and_transform(name, *inputs[name])

    jieba.setLogLevel(logging.ERROR)
    jieba.initialize()
    fit_transform("Fudan, beside jieba", corpora.fudan, 8, 20, tokenizer=jieba.lcut, token_pattern=None)
    fit_transform("Fudan, beside rjieba", corpora.fudan, 1.5, 3, tokenizer=rjieba.cut, token_pattern=None)

    headlines = corpora.load("thucnews-train.tsv")
    fit_transform("Chinese headlines, beside rjieba", headlines, 1.5, 3, tokenizer=rjieba.cut, token_pattern=None)

    stem = SnowballStemmer("english").stem
    words = CountVectorizer().build_analyzer()
    stemmed = {"analyzer": lambda text: [stem(word) for word in words(text)]}
    fit_transform("stemming, movie reviews", inputs["movie reviews"], 8, None, Tokenizer(stem="english"), **stemmed)

    matrix, classes = CountVectorizer(binary=True).fit_transform(texts), np.unique(labels, return_inverse=True)[1]
    # The peer loops over the columns for minutes, so it is timed on every 50th and scaled.
    peer = 50 * seconds(lambda: mutual_info_classif(matrix[:, ::50], classes))
    faster("`information_gain(X, y)`", seconds(lambda: information_gain(matrix, classes)), peer, 1000, 5000)


def fit_transform(name: str, data: Labelled, least: Any = None, aim: Any = None, cut: Any = None, **peer: Any) -> None:
    ours = seconds(lambda: KeywordSelector(tokenizer=cut).fit_transform(*data))
    faster(f"`fit_transform`, {name}", ours, seconds(lambda: vectorize_and_select(*data, **peer)), least, aim)


def fit_and_transform(name: str, texts: list[str], labels: list[Any]) -> None:
    selector = KeywordSelector()
    ours = seconds(lambda: selector.fit(texts, labels))
    faster(f"`fit`, {name}, beside Polars", ours, seconds(lambda: polars_counts(texts, labels)), 1.5, 2)
    peer = CountVectorizer(binary=True, vocabulary=selector.get_feature_names_out())
    for part, which, targets in ((texts, name, (10, 20)), ([texts[7][:150]], f"one short text of {name}", (1, 2))):
        times = (seconds(lambda: model.transform(part)) for model in (selector, peer))  # noqa: B023
        faster(f"`transform`, {which}", *times, *targets)
