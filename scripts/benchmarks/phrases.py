"""Phrases, beside two passes of gensim's `Phrases` and then vectorizer + chi2"""

import json
import random
import re
from functools import partial
from pathlib import Path

from gensim.models.phrases import ENGLISH_CONNECTOR_WORDS, Phrases
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.feature_selection import SelectKBest, chi2

from benchmarks.harness import Corpora, Labelled, duration, faster, mebibytes, row, seconds, textgain
from textgain import KeywordSelector, Tokenizer


def with_gensim(texts: list[str], labels: list[str]) -> None:
    documents = [re.findall(r"\w+", text.lower()) for text in texts]
    for _ in range(2):
        phrases = Phrases(documents, connector_words=ENGLISH_CONNECTOR_WORDS).freeze()
        documents = [phrases[document] for document in documents]
    SelectKBest(chi2, k=1000).fit_transform(
        CountVectorizer(analyzer=list, binary=True).fit_transform(documents), labels
    )


def write_copies(corpus: Labelled, copies: int, path: Path, shuffled: bool) -> Path:
    """Shuffling each document's words makes nearly every run a new one: the worst case for memory."""
    draw = random.Random(0)
    with path.open("w") as file:
        for copy in range(copies):
            for text, label in zip(*corpus, strict=True):
                words = text.split(" ")
                if shuffled and copy:
                    draw.shuffle(words)
                file.write(json.dumps({"text": " ".join(words), "label": label}) + "\n")
    return path


def run(corpora: Corpora, scratch: Path) -> None:
    selector = KeywordSelector(tokenizer=Tokenizer(phrases=True))
    for name, corpus in {"20 Newsgroups": corpora.news, "one-line documents": corpora.sentences}.items():
        ours, peer = (seconds(partial(job, *corpus)) for job in (selector.fit_transform, with_gensim))
        faster(f"`fit_transform`, {name}", ours, peer, 5, 10)
    for name, copies, shuffled in ("once", 1, False), ("ten times", 10, False), ("ten times, words shuffled", 10, True):
        usage = textgain(
            "keywords", write_copies(corpora.news, copies, scratch / "news.jsonl", shuffled), "--phrases", runs=1
        )
        row(f"`keywords --phrases`, 20 Newsgroups {name}", duration(usage.seconds), "", mebibytes(usage.mebibytes), "")
