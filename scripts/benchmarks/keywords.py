"""Keywords within strata, beside plain `keywords`; and folded phrases, beside `select --phrases`"""

from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.harness import Corpora, mebibytes, seconds, textgain, within
from textgain import KeywordSelector, Tokenizer, class_keywords


def run(corpora: Corpora, scratch: Path) -> None:
    for name, (texts, labels) in {
        "20 Newsgroups": corpora.news,
        "one-line documents": corpora.sentences,
        "take-away reviews": corpora.load("waimai.csv"),
    }.items():
        many = np.random.default_rng(0).integers(10_000, size=len(texts))
        frame = pd.DataFrame({"text": texts, "label": labels, "few": many % 10, "many": many})
        frame.to_parquet(path := scratch / "corpus.parquet")
        keywords = partial(textgain, "keywords", path, runs=3)
        plain, with_many = keywords(), keywords("--within", "many")
        within(f"`--within`, 10 strata, {name}", keywords("--within", "few").seconds, plain.seconds, 1.5)
        within(f"`--within-length`, {name}", keywords("--within-length").seconds, plain.seconds, 1.5)
        within(f"`--within`, up to 10,000 strata, {name}", with_many.seconds, plain.seconds, None)
        within("The same: peak memory", with_many.mebibytes, plain.mebibytes, None, mebibytes)
        within(
            f"`--phrases`, {name}",
            keywords("--phrases").seconds,
            textgain("select", path, "--phrases", runs=3).seconds,
            1.5,
        )

        call, tokenizer = partial(class_keywords, texts, labels), Tokenizer(phrases=True)
        within(f"`within=`, 10 strata, {name}", seconds(partial(call, within=frame["few"]), 1), seconds(call, 1), 1.5)
        unfolded = seconds(partial(KeywordSelector(tokenizer=tokenizer).fit, texts, labels), 1)
        within(f"`class_keywords` of phrases, {name}", seconds(partial(call, tokenizer=tokenizer), 1), unfolded, 1.5)
