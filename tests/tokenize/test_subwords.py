from collections import Counter

import numpy as np
import pandas as pd
import pytest
from conftest import CHINESE, ENGLISH, needs_module, read_folders, rows_of, run
from pytest import approx
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer

from textgain import KeywordGroups, KeywordSelector, Tokenizer, Vocabulary, count_terms, explain, load_counts

SUBWORDS = Tokenizer(subwords=True)


@pytest.mark.parametrize(
    ("word", "expected"),
    [
        ("cats", "ca… …cat… …ats… …ts cat… …cats… …ats cats… …cats"),
        ("of", "of… …of"),
        ("a", ""),
        ("영화", "영… …영화… …화 영화… …영화"),
        ("体育", "…体… …育… 体… …体育… …育"),
    ],
)
def test_the_sizes_suit_the_script(word, expected):
    assert SUBWORDS(word) == [word, *expected.split()]


def test_they_are_scikit_learns_runs_inside_words(sample):
    def spelled(run):
        return ("" if run[0] == " " else "…") + run.strip() + ("" if run[-1] == " " else "…")

    runs_of = CountVectorizer(analyzer="char_wb", ngram_range=(3, 5)).build_analyzer()
    documents = Counter(
        term for text in sample[0] for term in set(map(spelled, runs_of(" ".join(Tokenizer()(text))))) if "…" in term
    )
    counts = count_terms(*sample, tokenizer=SUBWORDS)
    found = dict(zip(counts.terms.to_pylist(), counts.frequencies.tolist(), strict=True))
    assert {term: count for term, count in found.items() if "…" in term} == documents


def test_a_subword_is_never_taken_for_a_word():
    tokenizer = Tokenizer(subwords=True, token_pattern=r"\S+")
    counts = count_terms(["cat… …cat…", "cats"], ["a", "b"], tokenizer=tokenizer).of_terms(["cats", "cats…", "cat..."])
    assert counts.cells.toarray().tolist() == [[0, 1], [0, 1], [1, 0]]
    texts, labels = ["cat", "cats", "dog"], ["a", "a", "b"]
    vocabulary = KeywordSelector("all", tokenizer=SUBWORDS, exclude=["…cat…"]).fit(texts, labels).vocabulary_
    assert ("cat" in vocabulary, "cat…" in vocabulary, "…cat…" in vocabulary) == (True, True, False)


def test_they_leave_the_phrases_as_they_are():
    texts, labels = (
        one * 3 + other * 3 for one, other in zip(read_folders(ENGLISH), read_folders(CHINESE), strict=True)
    )
    alone, beside = (
        KeywordSelector("all", tokenizer=Tokenizer(phrases=True, subwords=subwords))
        .fit(texts, labels)
        .vocabulary_.terms
        for subwords in (False, True)
    )
    assert [term for term in beside if "…" not in term] == alone
    assert "…比…" in beside


def test_files_and_dask_keep_them(tmp_path, sample):
    expected = KeywordSelector(300, tokenizer=SUBWORDS).fit(*sample)
    run("count", ENGLISH, "--subwords", "-o", tmp_path / "counts")
    frame = needs_module("dask.dataframe").from_pandas(pd.DataFrame(dict(zip("ab", sample, strict=True))), 3)
    for other in (
        KeywordSelector(300).fit(load_counts(tmp_path / "counts")),
        KeywordSelector(300, tokenizer=SUBWORDS).fit(frame["a"], frame["b"]),
    ):
        assert other.vocabulary_.table() == expected.vocabulary_.table()
    for name in ("v.json", "v.zip"):
        run("select", tmp_path / "counts", "-k", 300, "-o", tmp_path / name)
        assert (Vocabulary.load(tmp_path / name).transform(sample[0]) != expected.transform(sample[0])).nnz == 0


def test_each_kind_of_term_gets_an_equal_part_of_a_rows_length(sample):
    selector = KeywordSelector("all", tokenizer=Tokenizer(ngrams=2, subwords=True), binary=False)
    counts, terms = selector.fit_transform(*sample), selector.vocabulary_.terms
    kinds = np.array([2 if "…" in term else int(" " in term) for term in terms])
    blocks = [TfidfTransformer(sublinear_tf=True).fit_transform(counts[:, kinds == kind]) for kind in range(3)]
    values = selector.set_params(tfidf=True).transform(sample[0])[:, np.argsort(kinds, kind="stable")]
    assert values.toarray() == approx(sparse.hstack(blocks).toarray() / 3**0.5)


@pytest.mark.parametrize("query", ["…ocke…", "...OCKE..."])
def test_explain_shows_the_words_that_hold_one(sample, query):
    (row,) = explain(*sample, terms=query, tokenizer=SUBWORDS)
    assert (row["term"], row["documents"]) == ("…ocke…", sum("ocke" in text for text in sample[0]))
    assert {passage["match"].lower().removesuffix("s") for passage in row["passages"]} == {"rocket"}


def test_groups_are_named_by_words_and_know_new_forms(sample):
    groups = KeywordGroups(120, tokenizer=SUBWORDS).fit(*sample)
    owners = {row["group"] for row in groups.vocabulary_.table() if "…" not in row["term"]}
    assert len(owners) < len(groups.groups_)  # some hold only subwords
    assert not any("…" in term for row in groups.groups_ for term in row["leading_terms"])
    assert groups.groups_[groups.transform(["rocketry"]).argmax()]["class"] == "space"
    assert {row["group"] for row in rows_of("select", ENGLISH, "--subwords", "--groups", "auto")} == set(range(1, 51))


def test_a_listed_subword_may_be_typed_with_full_stops(sample):
    selector = KeywordSelector(3, tokenizer=Tokenizer(subwords=True), include=["...all"]).fit(*sample)
    assert "…all" in selector.vocabulary_


def test_an_excluded_word_is_said_to_keep_its_subwords():
    assert "--stop-words" in run("select", ENGLISH, "--subwords", "--exclude-term", "match").stderr
    assert "--stop-words" not in run("select", ENGLISH, "--subwords", "--exclude-term", "...atch").stderr
