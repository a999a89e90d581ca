"""Methods and evaluation, on 20 Newsgroups"""

from functools import partial
from pathlib import Path

from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.feature_selection import SelectKBest, chi2
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline

from benchmarks.harness import Corpora, faster, seconds, within
from benchmarks.peers import vectorize_and_select
from textgain import KeywordGroups, KeywordSelector, evaluate

SIZES = [100, 500, 2000]


def run(corpora: Corpora, scratch: Path) -> None:
    news = corpora.news
    peer = seconds(lambda: vectorize_and_select(*news))
    for method in ("round-robin", "compact", "forward", "backward", "bidirectional"):
        ours = seconds(lambda: KeywordSelector(method=method).fit(*news))  # noqa: B023
        within(f"`{method}`, k = 1,000, beside vectorizer + chi2", ours, peer, 3 if method == "compact" else None)
    within("`evaluate` with its defaults, beside vectorizer + chi2", seconds(lambda: evaluate(*news)), peer, 15)
    within('`k="auto"`, beside vectorizer + chi2', seconds(lambda: KeywordSelector("auto").fit(*news)), peer, None)
    svd = make_pipeline(TfidfVectorizer(sublinear_tf=True), TruncatedSVD(50))
    for name, corpus in {"20 Newsgroups": news, "one-line documents": corpora.sentences}.items():
        ours, theirs = (seconds(partial(step.fit_transform, *corpus)) for step in (KeywordGroups(), svd))
        faster(f"`KeywordGroups.fit_transform`, {name}, beside TF-IDF and `TruncatedSVD(50)`", ours, theirs, 3, 6)
    pipeline = make_pipeline(CountVectorizer(binary=True), SelectKBest(chi2), MultinomialNB())
    search = GridSearchCV(pipeline, {"selectkbest__k": SIZES}, scoring="f1_macro", refit=False, n_jobs=-1)
    ours = seconds(lambda: evaluate(*news, methods="chi2", k=SIZES, classifier="nb", folds=5))
    faster(
        "`evaluate`, 3 sizes × 5 folds, beside GridSearchCV on every core", ours, seconds(lambda: search.fit(*news)), 5
    )
