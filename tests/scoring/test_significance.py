import random

import numpy as np
import pytest
from conftest import ENGLISH, in_terminal, needs_module, refusal, rows_of, run
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy.stats import false_discovery_control, fisher_exact, hypergeom
from scipy.stats.contingency import relative_risk
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.feature_selection import SelectFdr

from textgain import (
    InputError,
    KeywordSelector,
    Tokenizer,
    class_keywords,
    count_terms,
    fisher_test,
    load_counts,
    read_corpus,
    save_counts,
)
from textgain.scoring.significance import fisher_p_values

cell = st.integers(0, 30) | st.integers(0, 3000)


@given(cell, cell, cell, cell)
def test_p_values_equal_those_of_scipy(a, b, c, d):
    expected = fisher_exact([[a + 1, b], [c, d]], alternative="greater").pvalue
    assert fisher_p_values(*np.array([[a + 1], [b], [c], [d]], float))[0] == approx(expected, rel=1e-9, abs=1e-250)


def test_a_million_documents_lose_no_digits():
    table = np.array([[100_900], [99_100], [399_100], [400_900]], float)
    assert fisher_p_values(*table)[0] == approx(hypergeom.sf(100_899, 10**6, 500_000, 200_000), rel=1e-9)


def all_q_values(texts, labels):
    """By (term, class), from SciPy alone."""
    counts = count_terms(texts, labels)
    counts = counts.take(np.flatnonzero(counts.frequencies >= 2))
    cells = counts.cells.toarray()
    p_values = hypergeom.sf(cells - 1, counts.documents, counts.class_sizes, counts.frequencies[:, None])
    q_values = false_discovery_control(p_values.ravel().clip(0, 1))
    return dict(
        zip(((term, name) for term in counts.terms.to_pylist() for name in counts.classes), q_values, strict=True)
    )


@pytest.mark.parametrize("several", [False, True])
def test_the_evidence_of_every_keyword(sample, several):
    texts, labels = sample
    labels = [[label, "salty"] if several and "salt" in text else [label] for text, label in zip(*sample, strict=True)]
    rows, q_values = class_keywords(texts, labels, k="all"), all_q_values(texts, labels)
    assert rows.columns[6:] == ["share_in", "share_out", "ratio", "ratio_low", "ratio_high", "p_value", "q_value"]
    for row in rows:
        size = sum(row["class"] in own for own in labels)
        a, b = row["in_class"], row["documents"] - row["in_class"]
        assert (row["share_in"], row["share_out"]) == approx((a / size, b / (36 - size)))
        assert row["p_value"] == approx(fisher_exact([[a, b], [size - a, 36 - size - b]], "greater").pvalue, rel=1e-9)
        assert row["q_value"] == approx(q_values[row["term"], row["class"]], rel=1e-9)
        assert row["ratio_low"] <= row["ratio"] <= row["ratio_high"] < np.inf
        if b:
            risk = relative_risk(a, size, b, 36 - size)
            assert (row["ratio"], row["ratio_low"], row["ratio_high"]) == approx(
                (risk.relative_risk, *risk.confidence_interval())
            )


def test_q_values_of_a_real_corpus_in_shards(real):
    corpus = read_corpus(real / "thucnews-train.tsv")
    q_values = all_q_values(corpus.texts, corpus.labels)
    rows = class_keywords(corpus, k="all")
    assert [row["q_value"] for row in rows] == approx([q_values[row["term"], row["class"]] for row in rows], rel=1e-9)


@pytest.mark.parametrize("method", ["ig", "round-robin", "compact"])
def test_fdr_cuts_keywords_and_vocabularies_alike(sample, method):
    passing = {pair for pair, q in all_q_values(*sample).items() if q <= 0.05}
    assert {(row["term"], row["class"]) for row in class_keywords(*sample, k="all", fdr=0.05)} == passing
    selector = KeywordSelector("all", fdr=0.05, min_df=2, method=method).fit(*sample)
    assert set(selector.vocabulary_) == {term for term, _ in passing}


def test_shuffled_labels_give_no_keywords(sample):
    runs = [class_keywords(sample[0], random.Random(seed).sample(sample[1], 36), fdr=0.05) for seed in range(20)]
    assert sum(map(bool, runs)) <= 2
    labels = random.Random(0).sample(sample[1], 36)
    uncut = class_keywords(sample[0], labels, k=3)
    assert "chance could explain 9 of the 9 keywords" in uncut.notes[0]
    with pytest.raises(InputError, match="fdr"):
        KeywordSelector(fdr=0.05).fit(sample[0], labels)


def test_count_files_shards_and_dask_give_the_same(sample, tmp_path, use_small_parts):
    options = {"fdr": 0.2, "tokenizer": Tokenizer(phrases=True)}
    expected, vocabulary = class_keywords(*sample, **options), KeywordSelector(**options).fit(*sample).vocabulary_
    use_small_parts()
    save_counts(*sample, path=tmp_path / "counts", tokenizer=options["tokenizer"], n_jobs=3)
    bag = needs_module("dask.bag").from_sequence(list(zip(*sample, strict=True)), npartitions=3)
    with needs_module("dask").config.set(scheduler="threads"):
        for source in (load_counts(tmp_path / "counts"), bag):
            assert class_keywords(source, n_jobs=3, **options) == expected
            assert KeywordSelector(n_jobs=3, **options).fit(source).vocabulary_.terms == vocabulary.terms


def test_select_fdr_takes_the_score_function(sample):
    vectorizer = CountVectorizer(min_df=4)
    matrix = vectorizer.fit_transform(sample[0])
    chosen = SelectFdr(fisher_test).fit(matrix, sample[1])
    kept = set(vectorizer.get_feature_names_out()[chosen.get_support()])
    assert ("salt" in kept, "the" in kept) == (True, False)
    assert chosen.pvalues_[vectorizer.vocabulary_["salt"]] == approx(
        3 * fisher_exact([[7, 0], [5, 24]], "greater").pvalue
    )


def test_people_see_few_columns_and_every_class():
    screen = in_terminal("keywords", ENGLISH, "-k", 2)
    assert screen.split("\n")[0].split()[:4] == ["rank", "term", "in", "class"]
    assert "p_value" not in screen
    assert "p_value" in rows_of("keywords", ENGLISH)[0]
    assert "chance could explain" in run("keywords", ENGLISH).stderr
    assert "--fdr" in refusal("keywords", ENGLISH, "--fdr", 5)
    many = class_keywords([f"w{n % 60} v{n % 60}" for n in range(180)], [f"c{n % 60}" for n in range(180)])
    assert all(f"<td>c{n}</td>" in many._repr_html_() for n in range(60))
