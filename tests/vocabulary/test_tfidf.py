import pytest
from conftest import ENGLISH, refusal, run
from pytest import approx
from scipy import sparse
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.pipeline import make_pipeline

from textgain import KeywordSelector


@pytest.mark.parametrize("k", [15, "all"])
def test_values_equal_those_of_scikit_learn(sample, k):
    ours, theirs = (
        KeywordSelector(k, tfidf=True),
        make_pipeline(KeywordSelector(k, binary=False), TfidfTransformer(sublinear_tf=True)),
    )
    assert ours.fit_transform(*sample).toarray() == approx(theirs.fit_transform(*sample).toarray())
    for new in (["salt, salt and orbit"], ["zebra"], ["", "the oven, the goal"]):
        assert ours.transform(new).toarray() == approx(theirs.transform(new).toarray())


def test_the_command_writes_them(tmp_path, sample):
    vocabulary, matrix = tmp_path / "vocab.json", tmp_path / "matrix.npz"
    run("select", ENGLISH, "-k", 40, "-o", vocabulary)
    run("transform", vocabulary, ENGLISH, "--tfidf", "-o", matrix)
    assert sparse.load_npz(matrix).toarray() == approx(KeywordSelector(40, tfidf=True).fit_transform(*sample).toarray())
    assert "--tfidf is for" in refusal("transform", vocabulary, ENGLISH, "--tfidf", "-o", tmp_path / "out.txt")
