"""Pairs and subwords"""

import json
from functools import partial
from pathlib import Path

from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_union

from benchmarks.harness import Corpora, duration, faster, mebibytes, row, seconds, textgain
from benchmarks.peers import vectorize_and_select
from textgain import KeywordGroups, KeywordSelector, Tokenizer

CHARACTERS = {"analyzer": "char_wb", "ngram_range": (3, 5)}


def run(corpora: Corpora, scratch: Path) -> None:
    kinds = {}, {"ngram_range": (2, 2)}, CHARACTERS
    vectorizers = make_union(*(TfidfVectorizer(sublinear_tf=True, **kind) for kind in kinds))
    groups = KeywordGroups(tokenizer=Tokenizer(ngrams=2, subwords=True))
    selector = KeywordSelector(tokenizer=Tokenizer(subwords=True))
    for name, corpus in {
        "20 Newsgroups": corpora.news,
        "movie reviews": corpora.load("movie_reviews"),
        "Banking77": corpora.load("published/banking77-train.csv"),
        "SMS spam": corpora.load("sms-spam.tsv"),
    }.items():
        ours, peer = (seconds(partial(step.fit_transform, *corpus)) for step in (groups, vectorizers))
        faster(f"Groups of words, pairs and subwords, {name}, beside three vectorizers", ours, peer, 5, 10)
        ours = seconds(partial(selector.fit_transform, *corpus))
        peer = seconds(partial(vectorize_and_select, *corpus, **CHARACTERS))
        faster(f"`fit_transform` with subwords, {name}, beside `char_wb` and chi2", ours, peer, 15, 30)

    for copies in (1, 10):
        texts, labels = corpora.news
        # A word of its own keeps each copy from being taken for the same text.
        rows = [
            {"text": f"{text} copy{n}", "label": label}
            for n in range(copies)
            for text, label in zip(texts, labels, strict=True)
        ]
        (path := scratch / "news.jsonl").write_text("\n".join(map(json.dumps, rows)))
        for name, arguments in {
            "select": (path, "--groups", "auto", "--ngrams", 2, "--subwords", "-o", scratch / "groups.zip"),
            "transform": (scratch / "groups.zip", path, "-o", scratch / "rows.parquet"),
        }.items():
            usage = textgain(name, *arguments, runs=1)
            row(
                f"`{name}` of those groups, 20 Newsgroups × {copies}",
                duration(usage.seconds),
                "",
                mebibytes(usage.mebibytes),
            )
