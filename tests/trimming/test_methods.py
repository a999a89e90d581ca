import itertools
import random

import numpy as np
import oracles
import pytest
from conftest import ENGLISH, refusal, rows_of, run
from pytest import approx
from scipy import stats
from sklearn.metrics import f1_score, mutual_info_score
from sklearn.svm import LinearSVC

from textgain import KeywordSelector, Tokenizer, class_keywords, read_corpus
from textgain.trimming.selection import METHODS


def bns(present, member):
    return np.subtract(*stats.norm.ppf(np.clip([present[member].mean(), present[~member].mean()], 0.0005, 0.9995)))


def odds(present, member):
    return np.log2(stats.fisher_exact(2 * oracles.table(present, member) + 1).statistic)


def gini_gain(present, labels):
    def gini(part):
        return 1 - sum(np.mean(part == name) ** 2 for name in set(part))

    return gini(labels) - sum(side.mean() * gini(labels[side]) for side in (present, ~present))


def largest(score):
    return lambda present, labels: max(score(present, labels == name) for name in set(labels[present]))


@pytest.mark.parametrize(
    ("method", "oracle"),
    [
        ("gain-ratio", lambda p, y: oracles.gain(p, y) / stats.entropy([p.sum(), (~p).sum()], base=2)),
        ("gini", gini_gain),
        ("bns", largest(bns)),
        ("odds-ratio", largest(odds)),
        ("df", lambda p, y: p.sum()),
    ],
)
def test_each_score_equals_an_independent_calculation(sample, method, oracle):
    texts, labels = sample[0][4:], np.array(sample[1][4:])
    selector = KeywordSelector(method=method, min_df=2)
    columns = selector.fit_transform(texts, labels).toarray().T > 0
    assert selector.scores_ == approx([oracle(present, labels) for present in columns], abs=1e-12)


@pytest.mark.parametrize(("method", "oracle"), [("bns", bns), ("odds-ratio", odds), ("chi2", oracles.signed_chi2)])
def test_keywords_by_each_score_with_a_direction(sample, method, oracle):
    texts, labels = sample
    rows = class_keywords(texts, labels, k=5, method=method)
    assert len(rows) == 15
    for row in rows:
        present = np.array([row["term"] in Tokenizer()(text) for text in texts])
        assert row["score"] == approx(oracle(present, np.array(labels) == row["class"]))
    assert "chi2, bns, odds-ratio" in refusal("keywords", ENGLISH, "--method", "ig")


def test_round_robin():
    texts = ["ab a1 a2 all", "ab a1 all", "ab all", "ab all", "c1 c2 all", "c1 all", "c1 all", "c1 all"]
    selector = KeywordSelector(method="round-robin").fit(texts, list("aabbcccc"))
    assert selector.vocabulary_.terms == ["c1", "a1", "ab", "c2", "a2", "all"]
    assert KeywordSelector(method="round-robin").fit(texts, list("zzyyxxxx")).vocabulary_.terms[:2] == ["c1", "a1"]


@pytest.mark.parametrize("method", METHODS)
def test_no_method_depends_on_order_batches_or_threads(sample, use_small_parts, method):
    pairs = list(zip(*sample, strict=True)) * 3
    expected = KeywordSelector(k=25, method=method, n_jobs=1).fit(*zip(*pairs, strict=True)).vocabulary_
    random.Random(1).shuffle(pairs)
    use_small_parts(batch_size=1000)
    selector = KeywordSelector(k=25, method=method, n_jobs=3)
    matrix = selector.fit_transform(*zip(*pairs, strict=True))
    assert (selector.vocabulary_.terms, selector.scores_) == (expected.terms, approx(expected.scores))
    assert (matrix != expected.transform([text for text, _ in pairs])).nnz == 0


def random_corpus(seed, multilabel):
    rng = np.random.default_rng(seed)
    matrix = rng.random((60, 9)) < 0.4
    labels = rng.random((60, 3)) < 0.4 if multilabel else rng.integers(3, size=60)
    texts = [" ".join(f"t{at}" for at in np.flatnonzero(row)) for row in matrix]

    def joint(terms):
        parts = [str(row) for row in matrix[:, [int(term[1:]) for term in terms]].tolist()]
        return np.mean([mutual_info_score(own, parts) for own in np.reshape(labels, (60, -1)).T]) / np.log(2)

    return texts, labels, joint


@pytest.mark.parametrize(("seed", "multilabel"), list(itertools.product(range(3), [False, True])))
def test_the_searches_equal_brute_force(seed, multilabel):
    texts, labels, joint = random_corpus(seed, multilabel)
    everything = {f"t{at}" for at in range(9)}
    forward = KeywordSelector(k=5, method="forward").fit(texts, labels).vocabulary_
    for count in range(1, 6):
        best = max(joint([*forward.terms[: count - 1], term]) for term in everything)
        assert (joint(forward.terms[:count]), forward.scores[:count].sum()) == approx((best, best))
    larger, smaller = (set(KeywordSelector(k, method="backward").fit(texts, labels).vocabulary_.terms) for k in (4, 3))
    assert smaller < larger
    assert joint(smaller) == approx(max(joint(larger - {term}) for term in larger))
    both = KeywordSelector(method="bidirectional").fit(texts, labels).vocabulary_
    assert (len(both), both.scores.sum()) == (5, approx(joint(both.terms)))


@pytest.mark.parametrize("multilabel", [False, True])
def test_a_search_starts_from_the_gain_under_its_prior(multilabel):
    texts, labels, _ = random_corpus(0, multilabel)
    first = [KeywordSelector(1, method=name, prior="balanced").fit(texts, labels).scores_ for name in ("ig", "forward")]
    assert first[0] == approx(first[1])


@pytest.mark.parametrize("method", ["forward", "backward", "bidirectional"])
def test_a_search_says_that_it_stopped_early(method):
    done = run("select", ENGLISH, "--method", method)
    assert "the search stopped at" in done.stderr
    assert len(done.stdout.splitlines()) < 20


@pytest.mark.parametrize("labels", [list("aaaabbcd") * 9, ([["a", "x"]] * 4 + [["b"]] * 2 + [["c"], []]) * 9])
def test_compact_spends_nothing_on_synonyms(labels):
    texts = (["big large huge"] * 4 + ["bee"] * 2 + ["cat", "dog"]) * 9
    assert set(KeywordSelector(k=3).fit(texts, labels).vocabulary_.terms) == {"big", "large", "huge"}
    terms = KeywordSelector(method="compact").fit(texts, labels).vocabulary_.terms
    assert (set(terms[:4]), terms[4:]) == ({"big", "bee", "cat", "dog"}, ["huge", "large"])


def test_compact_with_a_minimum_score(sample):
    everything = KeywordSelector("all", method="compact").fit(*sample).vocabulary_.table()
    expected = [row["term"] for row in everything if row["score"] >= 0.01]
    assert 3 < len(expected) < 50
    assert KeywordSelector("all", method="compact", min_score=0.01).fit(*sample).vocabulary_.terms == expected


def test_compact_beats_information_gain_with_two_thirds_of_the_terms(news, real):
    test = read_corpus(real / "20news/test", encoding="latin-1")

    def score(selector):
        model = LinearSVC(C=0.1).fit(selector.fit_transform(*news), news[1])
        return f1_score(test.labels, model.predict(selector.transform(test)), average="macro")

    assert score(KeywordSelector(k=100, method="compact")) > score(KeywordSelector(k=150)) + 0.02


def test_compact_on_several_labels(real):
    rows = rows_of("select", real / "reuters-train.jsonl.gz", "--method", "compact", "-k", 100)
    assert len({row["class"] for row in rows}) > 45
