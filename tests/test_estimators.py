import itertools
import pickle
import random

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import skops.io
from conftest import CHINESE, python, read_folders, refusal, run
from sklearn.base import clone
from sklearn.compose import ColumnTransformer
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC
from sklearn.utils import estimator_checks

from textgain import InputError, KeywordGroups, KeywordSelector, Tokenizer, count_terms
from textgain.corpus.inputs import memory_batches


def terms(texts, labels, **options):
    return KeywordSelector(**options).fit(texts, labels).get_feature_names_out().tolist()


@pytest.mark.parametrize("binary", [True, False])
@pytest.mark.parametrize("is_large", [False, True])  # one batch and many take different routes
def test_the_matrix_equals_count_vectorizer(sample, use_small_parts, binary, is_large):
    texts, labels = sample
    if is_large:
        use_small_parts()
    assert (len(list(memory_batches(texts))) > 1) == is_large
    tokenizer = Tokenizer(ngrams=2)
    selector = KeywordSelector(k=300, tokenizer=tokenizer, binary=binary)
    fitted = selector.fit_transform(texts, labels)
    peer = CountVectorizer(analyzer=tokenizer, vocabulary=selector.get_feature_names_out(), binary=binary)
    for matrix in (fitted, selector.transform(texts)):
        assert (matrix.format, matrix.dtype, matrix.indices.dtype) == ("csr", np.int64, np.int32)
        assert matrix.has_canonical_format
        assert (matrix != peer.transform(texts)).nnz == 0
    rows = [selector.transform([text]) for text in texts[:3]]
    assert [row.toarray().tolist() for row in rows] == [[row] for row in fitted[:3].toarray().tolist()]
    assert selector.transform([]).shape == (0, 300)
    assert (np.diff(selector.scores_) <= 1e-12).all()


@pytest.mark.parametrize("method", ["ig", "chi2", "chi2-max"])
def test_batches_threads_and_order_change_nothing(sample, use_small_parts, method):
    def fit(texts, labels, jobs):
        selector = KeywordSelector(k=150, method=method, n_jobs=jobs).fit(texts, labels)
        return selector.vocabulary_.table(), selector.keywords_

    texts, labels = (part * 9 for part in sample)
    expected = fit(texts, labels, 1)
    pairs = list(zip(texts, labels, strict=True))
    random.Random(0).shuffle(pairs)
    use_small_parts(batch_size=1000)
    assert fit(*zip(*pairs, strict=True), 3) == expected


def test_a_long_list_may_hold_gaps_and_tokens_between_the_sampled_texts(use_small_parts):
    texts, labels = ["good film", "bad film"] * 2500, ["pos", "neg"] * 2500
    texts[4000], texts[4001], texts[4003] = None, ["bad", "film"], "bad \ud800 film"
    counts = count_terms(texts, labels).of_terms(["good", "bad", "film"])
    assert (counts.documents, counts.frequencies.tolist()) == (5000, [2499, 2500, 4999])
    texts[4999] = b"bad film"
    use_small_parts(batch_size=10_000)
    with pytest.raises(InputError, match="document 4999 is of type bytes"):
        count_terms(np.array(texts, object), labels)


def test_ties_go_by_code_points_whatever_the_classes_are_called():
    texts = ["é b 中", "é b 中", "z a 😀", "z a 😀"]
    assert terms(texts, list("xxyy")) == terms(texts, list("yyxx")) == ["a", "b", "z", "é", "中", "😀"]
    assert terms(texts, list("xxyy"), k=3) == ["a", "b", "z"]


def test_counts_add(sample):
    texts, labels = sample
    total = (count_terms(texts[:15], labels[:15]) + count_terms(texts[15:], labels[15:])).of_terms(
        ["salt", "star", "?"]
    )
    assert (total.documents, total.class_sizes.tolist()) == (36, [12, 12, 12])
    assert total.cells.toarray().tolist() == [[7, 0, 0], [0, 1, 4], [0, 0, 0]]
    assert total.frequencies.tolist() == [7, 5, 0]


@pytest.mark.parametrize(
    ("options", "kept"),
    [
        ({"k": 99}, "x y rare all half"),
        ({"k": 0.4}, "x y"),
        ({"min_score": 0.3}, "x y rare"),
        ({"min_score": 1}, "x y"),
        ({"min_df": 2}, "x y all half"),
        ({"min_df": 0.75}, "all"),
        ({"max_df": 0.5}, "x y rare half"),
        ({"max_df": 1}, "rare"),
    ],
)
def test_trimming(options, kept):
    assert terms(["x all half rare", "x all", "y all half", "y all"], list("aabb"), **options) == kept.split()


@pytest.mark.parametrize(
    "wrap",
    [
        tuple,
        iter,
        np.array,
        lambda x: np.array(x, dtype=object)[:, None],
        lambda x: pd.Series(x, index=range(len(x), 0, -1)),
        lambda x: pd.Series(x, dtype="category"),
        lambda x: pd.DataFrame({"name": x}),
        pl.Series,
        lambda x: pl.DataFrame({"name": x}),
        pa.array,
        lambda x: pa.chunked_array([x[:5], x[5:]]),
        lambda x: pa.table({"name": x}),
    ],
)
def test_containers(sample, wrap):
    texts, labels = sample
    expected = KeywordSelector().fit_transform(texts, labels)
    assert (KeywordSelector().fit_transform(wrap(texts), wrap(labels)) != expected).nnz == 0


def test_a_missing_text_is_an_empty_document():
    selector = KeywordSelector().fit(["x", None, np.nan, pd.NA], list("abbb"))
    assert (selector.vocabulary_.terms, selector.vocabulary_.counts.documents) == (["x"], 4)


@pytest.mark.parametrize(
    ("texts", "labels", "options", "message"),
    [
        (["a", "b"], ["x", "x"], {}, "only one class"),
        (["", "..."], ["x", "y"], {}, "no terms"),
        ([], [], {}, "no documents"),
        (["a", "b"], ["x"], {}, "differ in length"),
        (["a", "b"], ["x", "y", "z"], {}, "differ in length"),
        ("ab", ["x", "y"], {}, "not one str"),
        (pd.DataFrame({"a": ["a", "b"], "b": ["c", "d"]}), ["x", "y"], {}, "one column"),
        (["a", "b"], ["x", None], {}, "document 1 has no label"),
        (["a", "b"], [0.31, 0.77], {}, "continuous"),
        (["a", b"b"], ["x", "y"], {}, "document 1 .* decode"),
        (["a", "b"], [1, "1"], {}, "both as numbers and as text"),
        (["a", "b"], [[1, 0, 1], [0, 1, 0]], {}, "indicator matrix"),
        ({"a", "b"}, ["x", "y"], {}, "not one set"),
        (["a", "b"], ["x", "y"], {"tokenizer": str.lower}, "returned a string"),
        (["a", "b"], None, {}, "requires y"),
        (["a", "b"], ["x", "y"], {"k": 0}, "k must"),
        (["a", "b"], ["x", "y"], {"k": 1.5}, "k must"),
        (["a", "b"], ["x", "y"], {"min_df": 2}, "min_df"),
        (["a", "b"], ["x", "y"], {"method": "best"}, "method must"),
    ],
)
def test_bad_input(texts, labels, options, message):
    with pytest.raises(InputError, match=message):
        KeywordSelector(**options).fit(texts, labels)


def test_in_a_column_transformer_and_a_grid_search(sample):
    texts, labels = sample
    frame = pd.DataFrame({"text": texts, "number": 1.0})
    for column in ("text", ["text"]):
        columns = ColumnTransformer([("words", KeywordSelector(k=5), column)], remainder="passthrough").fit(
            frame, labels
        )
        assert columns.get_feature_names_out()[:5].tolist() == [f"words__{term}" for term in terms(texts, labels, k=5)]
    grid = {"keywordselector__k": [1, 30], "keywordselector__tokenizer__ngrams": [1, 2]}
    search = GridSearchCV(make_pipeline(KeywordSelector(), LinearSVC()), grid, cv=3).fit(texts, labels)
    assert search.best_params_["keywordselector__k"] == 30
    assert search.predict(["the keeper saved the match for his team"]) == ["football"]


def test_a_clone_keeps_the_settings_and_forgets_the_fit(sample):
    selector = KeywordSelector(k=5, tokenizer=Tokenizer(ngrams=2)).fit(*sample)
    assert clone(selector).get_params() == selector.get_params()
    with pytest.raises(NotFittedError):
        clone(selector).transform(["a"])


@pytest.mark.parametrize(
    "check",
    [
        "check_estimator_cloneable",
        "check_estimator_repr",
        "check_estimator_tags_renamed",
        "check_valid_tag_types",
        "check_mixin_order",
        "check_no_attributes_set_in_init",
        "check_do_not_raise_errors_in_init_or_set_params",
        "check_parameters_default_constructible",
        "check_get_params_invariance",
        "check_set_params",
        "check_transformers_unfitted",
    ],
)
def test_the_scikit_learn_checks_that_need_no_numeric_input(check):
    for kind in (KeywordSelector, KeywordGroups):
        getattr(estimator_checks, check)(kind.__name__, kind())


def test_a_chinese_selector_gives_the_same_matrix_in_another_process(tmp_path):
    texts, labels = read_folders(CHINESE)
    selector = KeywordSelector(k=50).fit(texts, labels)
    (tmp_path / "s").write_bytes(pickle.dumps((selector, texts)))
    code = f"import pickle; s, t = pickle.load(open('{tmp_path}/s', 'rb')); print(s.transform(t).toarray().tolist())"
    assert python(code).strip() == str(selector.transform(texts).toarray().tolist())
    assert selector.keywords_["体育"][:2] == ["比赛", "球队"]


def test_a_real_pipeline_classifies_well_and_pickles_small(news, real):
    model = make_pipeline(KeywordSelector(k=1000), LinearSVC(C=0.1)).fit(*news)
    assert model.score(*read_folders(real / "20news/test", "latin-1")) > 0.68
    assert len(pickle.dumps(model[0])) < 200_000


def test_fitted_estimators_survive_skops(sample, tmp_path):
    """MLflow stores models so. Another process loads them, as a fault here is a crash."""
    totals = {}
    for kind, fit in itertools.product([KeywordSelector, KeywordGroups], ["fit", "partial_fit"]):
        estimator = getattr(kind(k=200, tokenizer=Tokenizer(stop_words="english", ngrams=2)), fit)(*sample)
        path = str(tmp_path / f"{kind.__name__}.{fit}.skops")
        totals[path] = estimator.transform(sample[0]).sum()
        skops.io.dump([estimator, sample[0]], path)
    said = python(
        "import skops.io as io\n"
        f"for path in {list(totals)!r}:\n"
        "    estimator, texts = io.load(path, trusted=io.get_untrusted_types(file=path))\n"
        "    print(estimator.transform(texts).sum())"
    )
    assert dict(zip(totals, map(float, said.split()), strict=True)) == totals


@pytest.mark.parametrize("cents", [0, 0.99])
def test_prices_are_refused_as_labels(tmp_path, cents):
    prices = np.random.default_rng(0).lognormal(4, 0.8, 3000).round() + cents
    texts = [f"wine number {n % 50}" for n in range(3000)]
    with pytest.raises(InputError, match="qcut"):
        KeywordGroups().fit(texts, prices if cents else prices.astype(int))
    pd.DataFrame({"text": texts, "price": prices}).to_csv(path := tmp_path / "wine.csv", index=False)
    assert "--label-type classes" in refusal("select", path, "--label", "price")
    assert f"{len(set(prices))} classes" in run("select", path, "--label", "price", "--label-type", "classes").stderr
    assert len(KeywordSelector().fit(texts, pd.qcut(prices, 5, labels=False)).classes_) == 5


@pytest.mark.parametrize("codes", [range(300), range(1000, 9000, 25), np.arange(1, 11) / 2])
def test_codes_and_ratings_are_classes(codes):
    labels = list(codes) * 2
    assert len(KeywordSelector().fit([f"w{label}" for label in labels], labels).classes_) == len(codes)
