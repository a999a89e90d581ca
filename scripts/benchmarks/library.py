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
from nltk.stem import SnowballStemmer
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.feature_selection import mutual_info_classif

from benchmarks.harness import SAMPLES, Corpora, Labelled, faster, seconds
from benchmarks.peers import polars_counts, vectorize_and_select
from textgain import KeywordSelector, Tokenizer, information_gain

CYRILLIC = "абцдефгхийклмнопярстувшжыз"
TREC_LINE = r"(?P<label>\w+):\S+ (?P<text>.*)"


def run(corpora: Corpora, scratch: Path) -> None:
    """The engine was profiled on the training halves, the movie reviews and the SMS, so none of those is here."""
    news = corpora.load("20news/test", encoding="latin-1")
    texts, labels = corpora.load("reuters-train.jsonl.gz")
    reuters = texts, [label if isinstance(label, str) else label[0] for label in labels]
    short = sentences(reuters)
    table = str.maketrans(string.ascii_letters, CYRILLIC + CYRILLIC.upper())
    cyrillic = [text.translate(table) for text in news[0]], news[1]

    for name, data in {"20 Newsgroups": news, "Reuters": reuters, "sentences": short, "Cyrillic": cyrillic}.items():
        fit_transform(name, data, 12, 20)
        fit_transform(f"{name}, as pandas columns", tuple(map(pd.Series, data)), 12, 20)
    fit_transform("400 classes", (news[0], [f"{label}{row % 20}" for row, label in enumerate(news[1])]))
    for name, data in {"20 Newsgroups": news, "Reuters": reuters}.items():
        fit_transform(f"bigrams, {name}", data, 12, 20, Tokenizer(ngrams=2), ngram_range=(1, 2))
    small_corpora(corpora)
    chinese(corpora)
    dropping_and_stemming(reuters)
    for name, data in {"20 Newsgroups": news, "sentences": short}.items():
        fit_and_transform(name, *data)
    scoring_a_matrix(*news)


def sentences(corpus: Labelled) -> Labelled:
    pairs = [(part, label) for text, label in zip(*corpus, strict=True) for part in re.split(r"(?<=\.)\s+", text)]
    return [part for part, _ in pairs], [label for _, label in pairs]


def small_corpora(corpora: Corpora) -> None:
    tweets = corpora.load("published/emotion-text.txt", label_file=corpora.root / "published/emotion-labels.txt")
    fit_transform("1,028 German articles", corpora.load("published/gnad.csv", quote_char="'"))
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
    fit_transform("Fudan, beside jieba", fudan, tokenizer=jieba.lcut, token_pattern=None)
    for name, data in {
        "Fudan": fudan,
        "Chinese headlines": corpora.load("thucnews-test.tsv"),
        "take-away reviews": corpora.load("waimai.csv"),
    }.items():
        fit_transform(f"{name}, beside rjieba", data, 1.8, 3, tokenizer=rjieba.cut, token_pattern=None)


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
    faster(f"`fit_transform`, {name}", ours, seconds(lambda: vectorize_and_select(*data, **peer)), least, aim)


def fit_and_transform(name: str, texts: list[str], labels: list[Any]) -> None:
    selector = KeywordSelector()
    ours = seconds(lambda: selector.fit(texts, labels))
    faster(f"`fit`, {name}, beside Polars", ours, seconds(lambda: polars_counts(texts, labels)), 1.5, 2)
    peer = CountVectorizer(binary=True, vocabulary=selector.get_feature_names_out())
    for part, which, targets in ((texts, name, (10, 20)), ([texts[7][:150]], f"one short text of {name}", (1, 2))):
        times = (seconds(partial(model.transform, part)) for model in (selector, peer))
        faster(f"`transform`, {which}", *times, *targets)
