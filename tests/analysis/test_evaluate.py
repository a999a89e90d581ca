import random
import shlex

import numpy as np
import pytest
from conftest import ENGLISH, refusal, rows_of, run
from pytest import approx
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import accuracy_score, f1_score
from sklearn.multiclass import OneVsRestClassifier
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from textgain import KeywordSelector, Tokenizer, Vocabulary, evaluate, read_corpus


@pytest.mark.parametrize(
    ("name", "model"),
    [("nb", MultinomialNB()), ("svm", LinearSVC(C=0.1, dual=False)), ("logistic", LogisticRegression())],
)
def test_a_test_set_equals_the_scikit_learn_pipeline(real, name, model):
    train, test = (read_corpus(real / f"thucnews-{part}.tsv") for part in ("train", "test"))
    rows = evaluate(train, test=test, methods=["ig", "round-robin"], k=[30, 200], classifier=name)
    assert [row["method"] for row in rows] == ["ig"] * 2 + ["round-robin"] * 2 + ["all-terms", "majority"]
    for row in rows[:4]:
        pipeline = make_pipeline(KeywordSelector(row["k"], method=row["method"]), model).fit(train.texts, train.labels)
        guesses = pipeline.predict(test.texts)
        assert row["macro_f1"] == approx(f1_score(test.labels, guesses, average="macro"))
        assert row["accuracy"] == approx(accuracy_score(test.labels, guesses))
        assert row["empty"] == approx(np.mean(pipeline[0].transform(test).getnnz(1) == 0))
    assert rows[-1]["accuracy"] == 0.1


def test_several_labels_equal_one_classifier_a_label(sample):
    texts, labels = (
        sample[0],
        np.array([[y == "space", y != "cooking", "salt" in x] for x, y in zip(*sample, strict=True)]),
    )
    row = evaluate(texts[::2], labels[::2], test=texts[1::2], test_labels=labels[1::2], methods="ig", k=15)[0]
    model = make_pipeline(KeywordSelector(15), OneVsRestClassifier(MultinomialNB())).fit(texts[::2], labels[::2])
    guesses = model.predict(texts[1::2])
    assert row["macro_f1"] == approx(f1_score(labels[1::2], guesses, average="macro"))
    assert row["accuracy"] == approx(accuracy_score(labels[1::2], guesses))


def test_shuffled_labels_evaluate_to_chance_even_with_every_document_twice(real):
    corpus = read_corpus(real / "movie_reviews")
    labels = random.Random(0).sample(corpus.labels, 2000)
    for row in evaluate(corpus.texts * 2, labels * 2, methods=["ig", "compact"], k=[100, 500]):
        assert row["accuracy"] == approx(0.5, abs=0.04), row


def test_small_classes_are_reported_and_order_changes_nothing(sample):
    texts, labels = [*sample[0], "a lone poem"], [*sample[1], "verse"]
    result = evaluate(texts, labels, k=[5, 20])
    assert "fewer documents than folds" in result.notes[1]
    assert result.notes[1].endswith("verse")
    assert all(row["spread"] > 0 for row in result)
    assert evaluate(texts[::-1], labels[::-1], k=[5, 20], jobs=1) == result


def test_classes_that_cannot_be_learnt_count_in_full():
    texts = [f"{name} {n}" for name in "ab" for n in range(50)] + [f"rare{n}" for n in range(10)]
    labels = ["a"] * 50 + ["b"] * 50 + [f"c{n}" for n in range(10)]
    assert 0.15 < evaluate(texts, labels, method="ig", k=2)[0]["macro_f1"] <= 2 / 12


def test_backward_for_many_sizes_equals_each_alone(sample):
    together = evaluate(*sample, methods="backward", k=[3, 12], pool=30)
    assert together[1] == evaluate(*sample, methods="backward", k=12, pool=30)[0]


def test_the_recommendation_is_a_command_that_runs(tmp_path):
    options = ["-k", "2,30", "--method", "ig,forward", "--stem", "english", "--drop-lines", "a b$", "--keep-case"]
    done = run("evaluate", ENGLISH, *options, "--plot", tmp_path / "curves.svg")
    words = shlex.split(done.stderr.splitlines()[-1])
    run(*words[1:], cwd=tmp_path)
    vocabulary = Vocabulary.load(tmp_path / "vocab.json")
    assert vocabulary.tokenizer == Tokenizer(stem="english", drop_lines="a b$", keep_case=True)
    assert (words[:2], len(vocabulary)) == (["textgain", "select"], 30)
    assert "Macro-F1" in (tmp_path / "curves.svg").read_text()
    assert set(rows_of("evaluate", ENGLISH, "-k", 5)[0]) >= {"method", "k", "macro_f1", "accuracy"}
    assert "method must be" in refusal("evaluate", ENGLISH, "--method", "best")


@pytest.mark.parametrize("tolerance", [0.002, 0.05])
def test_k_auto_is_the_smallest_within_the_tolerance(real, tolerance):
    corpus = read_corpus(real / "sms-spam.tsv")
    rows = evaluate(corpus, methods="ig", k=[10, 20, 50, 100, 200, 500, 1000, 2000, 5000, 10_000])[:-2]
    best = max(row["macro_f1"] for row in rows)
    vocabulary = KeywordSelector("auto", tolerance=tolerance).fit(corpus).vocabulary_
    assert len(vocabulary) == min(row["k"] for row in rows if row["macro_f1"] >= best - tolerance)
    assert f"within {tolerance} of the best" in vocabulary.notes[0]
