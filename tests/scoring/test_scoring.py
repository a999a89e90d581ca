import numpy as np
import oracles
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy import sparse
from scipy.stats import entropy
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.feature_selection import SelectKBest

from textgain import (
    InputError,
    InputWarning,
    KeywordSelector,
    Tokenizer,
    chi_square,
    class_keywords,
    count_terms,
    information_gain,
    term_entropies,
)
from textgain.scoring.scores import class_probabilities


def column(bits):
    return np.array([[int(bit)] for bit in bits])


WORKED = ["體育 新聞"] + ["新聞"] * 5 + ["體育 新聞"] * 2, ["economy"] * 6 + ["sport"] * 2


@pytest.mark.parametrize(("prior", "gain"), [("empirical", 0.466917), ("uniform", 0.655639), ("balanced", 0.654858)])
def test_the_worked_gain(prior, gain):
    row = KeywordSelector(prior=prior).fit(*WORKED).vocabulary_.table()[0]
    assert row == {"rank": 1, "term": "體育", "score": approx(gain, abs=1e-6), "documents": 3, "class": "sport"}


def test_the_parts_of_the_worked_gain_are_readable():
    counts = count_terms(*WORKED).of_terms(["體育"])
    parts = term_entropies(counts)
    found = parts.p_present[0], parts.p_absent[0], parts.h_class, parts.h_present[0], parts.h_absent[0]
    assert found == approx((0.375, 0.625, 0.811278, 0.918296, 0), abs=1e-6)
    assert np.vstack(class_probabilities(counts)) == approx(np.array([[1 / 3, 2 / 3], [1, 0]]))
    (row,) = class_keywords(*WORKED)
    assert (row["class"], row["term"], row["score"], row["in_class"]) == ("sport", "體育", approx(4.444444), 2)


def test_the_textbook_case_that_overflows_integers():
    sizes = [49, 27652, 141, 774106]
    present, labels = np.repeat([1, 1, 0, 0], sizes)[:, None], np.repeat([1, 0, 1, 0], sizes)
    assert chi_square(present, labels)[0] == approx(284.286318, abs=1e-6)
    assert information_gain(present, labels)[0] == approx(0.000110535586, abs=1e-12)


def test_small_cases():
    assert chi_square(np.hstack([column("11111100"), column("10000000")]), list("aaaabbbb")) == approx([8 / 3, 8 / 7])
    assert information_gain(column("1100"), list("aabb")).tolist() == [1]


@pytest.mark.parametrize("bits", ["101010", "111111", "000000"])
@pytest.mark.parametrize("score", [information_gain, chi_square])
def test_an_uninformative_term_scores_exactly_zero(bits, score):
    assert score(column(bits), list("aabbcc")).tolist() == [0]


def test_any_matrix_gives_the_same_score_and_is_left_unchanged():
    dense = column("11101000")
    stored_zero = sparse.csr_matrix(np.ones((8, 1)))
    stored_zero.data[:] = dense[:, 0]
    repeated = sparse.csr_matrix((np.ones(5), np.zeros(5, int), [0, 2, 3, 4, 4, 5, 5, 5, 5]))
    forms = [dense, dense > 0, dense * 7, dense * -0.3, sparse.csc_array(dense), sparse.coo_matrix(dense)]
    for matrix in [*forms, stored_zero, repeated]:
        assert information_gain(matrix, list("aaaabbbb")) == approx([0.188722], abs=1e-6)
    assert (stored_zero.nnz, repeated.nnz) == (8, 5)


def test_score_functions_drop_into_select_k_best():
    matrix = np.hstack([column("1010"), column("1100")])
    for score in (information_gain, chi_square):
        assert SelectKBest(score, k=1).fit(matrix, list("aabb")).get_support().tolist() == [False, True]
    with pytest.raises(InputError, match="differ in length"):
        information_gain(matrix, list("aab"))


def test_a_keyword_belongs_only_to_the_class_that_it_points_to():
    assert KeywordSelector().fit(["good", "good", "bad", "bad"], list("aabb")).keywords_ == {
        "a": ["good"],
        "b": ["bad"],
    }


@given(st.lists(st.tuples(st.booleans(), st.sampled_from("abcd")), max_size=30))
def test_scores_equal_the_oracles(pairs):
    present, labels = map(np.array, zip(*pairs, (True, "a"), (False, "b"), strict=True))
    assert information_gain(present[:, None], labels)[0] == approx(oracles.gain(present, labels), abs=1e-12)
    assert chi_square(present[:, None], labels)[0] == approx(oracles.mean_chi2(present, labels), abs=1e-12)
    rates = np.array([present[labels == name].mean() for name in np.unique(labels)])
    joint = np.array([rates, 1 - rates])
    balanced = entropy(joint.sum(0), base=2) + entropy(joint.sum(1), base=2) - entropy(joint.ravel(), base=2)
    assert information_gain(present[:, None], labels, prior="balanced")[0] == approx(balanced, abs=1e-12)


@pytest.mark.parametrize(
    ("method", "oracle"), [("ig", oracles.gain), ("chi2", oracles.mean_chi2), ("chi2-max", oracles.max_chi2)]
)
def test_scores_on_a_real_corpus_equal_the_oracles(news, method, oracle):
    texts, labels = news
    selector = KeywordSelector(k="all", method=method).fit(texts, labels)
    picked = np.r_[:20, 20 : len(selector.scores_) : 2000, -1]
    terms = selector.get_feature_names_out()[picked]
    present = CountVectorizer(analyzer=Tokenizer(), vocabulary=terms).transform(texts).toarray().T > 0
    assert selector.scores_[picked] == approx([oracle(row, labels) for row in present], abs=1e-9, rel=0)


def test_a_matrix_without_zeros_gets_a_warning():
    with pytest.warns(InputWarning, match="rank_columns"):
        assert information_gain([[0.1, 2.0], [0.9, 3.0]], ["a", "b"]).tolist() == [0, 0]
