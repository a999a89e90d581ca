import nltk
import numpy as np
import oracles
import pandas as pd
import pytest
from conftest import ENGLISH, run, write_files
from nltk.corpus.reader import CategorizedPlaintextCorpusReader, CategorizedTaggedCorpusReader
from pytest import approx
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.preprocessing import MultiLabelBinarizer

from textgain import KeywordSelector, Tokenizer, information_gain, read_corpus

TEXTS = ["oil gas", "oil", "wheat oil", "wheat corn", "corn", "nothing"]
LABELS = [["energy"], ["energy"], ["energy", "farm"], ["farm"], ["farm"], []]
INDICATOR = MultiLabelBinarizer().fit_transform(LABELS)


@pytest.mark.parametrize(
    "labels",
    [LABELS, map(set, LABELS), INDICATOR, sparse.csr_matrix(INDICATOR), pd.DataFrame(INDICATOR, columns=["e", "f"])],
)
def test_the_score_is_the_mean_of_the_labels_gains(labels):
    selector = KeywordSelector().fit(TEXTS, labels)
    for term, score in zip(selector.get_feature_names_out(), selector.scores_, strict=True):
        assert score == approx(np.mean([oracles.gain([term in text for text in TEXTS], own) for own in INDICATOR.T]))
    assert list(selector.keywords_.values()) == [["oil"], ["corn", "wheat"]]


@pytest.mark.parametrize("prior", ["uniform", "balanced"])
def test_the_prior_applies_within_each_label(prior):
    random = np.random.default_rng(0)
    matrix, labels = random.random((40, 8)) < np.linspace(0, 1, 8), random.random((40, 3)) < [0.1, 0.3, 0.6]
    each = [information_gain(matrix, own, prior=prior) for own in labels.T]
    assert information_gain(matrix, labels, prior=prior) == approx(np.mean(each, axis=0))


def test_reuters_equals_the_oracle(real):
    corpus = read_corpus(real / "reuters-train.jsonl.gz")
    selector = KeywordSelector(k="all").fit(corpus)
    picked = [0, 1, 50, 5000, -1]
    present = CountVectorizer(analyzer=Tokenizer(), vocabulary=selector.get_feature_names_out()[picked])
    indicator = MultiLabelBinarizer().fit_transform([[y] if isinstance(y, str) else y for y in corpus.labels])
    rows = present.transform(corpus.texts).toarray().T
    expected = [np.mean([oracles.gain(row, own) for own in indicator.T]) for row in rows]
    assert selector.scores_[picked] == approx(expected, abs=1e-9, rel=0)
    assert "too small for trustworthy keywords" in run("keywords", real / "reuters-train.jsonl.gz").stderr


def test_an_nltk_reader(sample, monkeypatch):
    monkeypatch.setattr(nltk.data, "path", [str(ENGLISH)])
    reader = CategorizedPlaintextCorpusReader(str(ENGLISH), r".*\.txt", cat_pattern=r"(\w+)/")
    assert KeywordSelector().fit(reader).vocabulary_.table() == KeywordSelector().fit(*sample).vocabulary_.table()


def test_the_tags_of_a_tagged_reader_are_no_terms(tmp_path, monkeypatch):
    monkeypatch.setattr(nltk.data, "path", [str(write_files(tmp_path, {"a/1": "Dog/nn", "b/1": "runs/vbz"}))])
    reader = CategorizedTaggedCorpusReader(str(tmp_path), r"./1", cat_pattern=r"(\w+)/")
    assert KeywordSelector().fit(reader).vocabulary_.terms == ["dog", "runs"]
