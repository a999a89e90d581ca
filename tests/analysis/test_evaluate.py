import random
import shlex
from functools import cache

import numpy as np
import pytest
from conftest import ENGLISH, in_terminal, payments, refusal, rows_of, run
from oracles import logistic
from pytest import approx
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.metrics import accuracy_score, f1_score
from sklearn.multiclass import OneVsRestClassifier
from sklearn.naive_bayes import ComplementNB, GaussianNB, MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.svm import LinearSVC

from textgain import InputError, KeywordGroups, KeywordSelector, Tokenizer, Vocabulary, evaluate


@cache
def made_up_corpus(classes, documents, seed=0):
    """Each class favours some of the words, and no word gives a class away."""
    generator = np.random.default_rng(seed)
    tastes = generator.dirichlet(np.full(600, 0.6), classes) + 2 / 600
    labels = generator.integers(classes, size=documents).tolist()
    draws = (generator.choice(600, 30, p=tastes[label] / tastes[label].sum()) for label in labels)
    return [" ".join(f"w{word}" for word in words.tolist()) for words in draws], labels


@pytest.mark.parametrize("classes", [2, 5])
@pytest.mark.parametrize(
    ("classifier", "model", "slack"),
    [
        ("nb", MultinomialNB(), 1e-9),
        ("svm", LinearSVC(), 0.002),
        (None, LinearSVC(), 0.002),
        ("logistic", logistic(C=10), 0.003),
        (ComplementNB(), ComplementNB(), 1e-9),
        (GaussianNB(), make_pipeline(FunctionTransformer(lambda X: X.toarray()), GaussianNB()), 1e-9),
    ],
)
def test_a_test_set_equals_the_scikit_learn_pipeline(classifier, model, slack, classes):
    texts, labels = made_up_corpus(classes, 1600)
    train, test = (texts[:800], labels[:800]), (texts[800:], labels[800:])
    rows = evaluate(
        *train, test=test[0], test_labels=test[1], methods=["ig", "round-robin"], k=[30, 200], classifier=classifier
    )
    assert [row["method"] for row in rows] == ["ig"] * 2 + ["round-robin"] * 2 + ["all-terms", "majority"]
    for row in rows[:5]:
        selector = KeywordSelector(row["k"], method=row["method"].replace("all-terms", "ig"), binary=classifier == "nb")
        weighting = [] if classifier == "nb" else [TfidfTransformer(sublinear_tf=True)]
        guesses = make_pipeline(selector, *weighting, model).fit(*train).predict(test[0])
        assert row["macro_f1"] == approx(f1_score(test[1], guesses, average="macro"), abs=slack)
        assert row["accuracy"] == approx(accuracy_score(test[1], guesses), abs=slack)
        assert row["empty"] == approx(np.mean(selector.transform(test[0]).getnnz(1) == 0))
    assert rows[-1]["accuracy"] == np.mean(np.array(test[1]) == np.bincount(train[1]).argmax())


def test_a_rare_class_is_judged_as_by_linear_svc():
    texts, labels = made_up_corpus(2, 8000)
    labels = [int(n % 100 == 0) for n in range(8000)]
    texts = [
        f"{text} rare{n % 7}" if label else text for n, (text, label) in enumerate(zip(texts, labels, strict=True))
    ]
    train, test = (texts[:4000], labels[:4000]), (texts[4000:], labels[4000:])
    row = evaluate(*train, test=test[0], test_labels=test[1], methods="ig", k=30)[0]
    guesses = make_pipeline(KeywordSelector(30, tfidf=True), LinearSVC()).fit(*train).predict(test[0])
    assert row["macro_f1"] == approx(f1_score(test[1], guesses, average="macro"))
    assert row["macro_f1"] > 0.7


def test_the_model_that_judges_the_groups_is_named(sample):
    said = evaluate(*sample, methods="groups", classifier="nb").notes[0]
    assert "groups judged by logistic regression, terms by naive Bayes" in said


def test_the_groups_row_equals_the_pipeline():
    texts, labels = made_up_corpus(4, 1200)
    result = evaluate(texts[:600], labels[:600], test=texts[600:], test_labels=labels[600:], k=20, n_groups=12)
    model = make_pipeline(KeywordGroups(12), StandardScaler(), logistic(C=0.1)).fit(texts[:600], labels[:600])
    assert result.groups["k"] == 12
    assert result.groups["accuracy"] == approx(model.score(texts[600:], labels[600:]), abs=0.02)
    assert "12 groups give" in result.notes[-2]


def test_the_sizes_go_on_to_all_terms_and_the_advice_says_what_it_costs():
    result = evaluate(*made_up_corpus(5, 600), methods="ig")
    all_terms = result.baselines[0]
    assert [row["k"] for row in result.curves if row["method"] == "ig"] == [10, 20, 50, 100, 200, 500, 600]
    assert result.curves[6]["macro_f1"] == all_terms["macro_f1"]
    assert result.recommended["macro_f1"] >= all_terms["macro_f1"] - 0.01
    cut_short = evaluate(*made_up_corpus(5, 600), methods="ig", k=10)
    assert f"below the {all_terms['macro_f1']:.3f} of all 600 terms" in cut_short.notes[-1]
    assert "try more terms" in cut_short.notes[-1]


def test_the_advice_allows_for_the_filters_and_the_included_terms():
    corpus = made_up_corpus(5, 600)
    assert "may come from max_df" in evaluate(*corpus, methods="ig", max_df=15).notes[-1]
    assert evaluate(*corpus, methods="ig", k=50, include=["w1", "zebra"]).options["k"] == 50


def test_a_large_corpus_is_judged_on_some_folds_unless_they_are_named():
    corpus = made_up_corpus(2, 7000)
    assert "3 of 5 folds" in evaluate(*corpus, methods="ig", k=10).notes[0]
    assert "5-fold" in evaluate(*corpus, methods="ig", k=10, folds=5).notes[0]


def test_many_classes_are_judged_by_naive_bayes():
    texts, labels = [f"c{n % 501} w{n}" for n in range(2505)], [n % 501 for n in range(2505)]
    result = evaluate(texts, labels, k=501)
    assert "naive Bayes" in result.notes[0]
    assert (result.groups, result.recommended["accuracy"]) == (None, 1)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"methods": "ig", "classifier": "logistic"}, "too many classes"),
        ({"methods": "ig", "classifier": GaussianNB()}, "too many for a dense one"),
        ({"methods": "groups", "n_groups": 2000}, "groups are too many"),
    ],
)
def test_models_past_the_limit_are_refused(sample, monkeypatch, options, message):
    is_dense = isinstance(options.get("classifier"), GaussianNB)
    monkeypatch.setattr("textgain._utils.limits.MAX_MODEL_CELLS", 5000 if is_dense else 1000)
    with pytest.raises(InputError, match=message):
        evaluate(*sample, **options)


@pytest.mark.parametrize("classifier", ["forest", LinearSVC, StandardScaler(), 3])
def test_what_is_no_classifier_is_refused(sample, classifier):
    with pytest.raises(InputError, match="classifier"):
        evaluate(*sample, classifier=classifier)


@pytest.mark.parametrize(("name", "one"), [("nb", MultinomialNB()), ("svm", LinearSVC())])
def test_several_labels_equal_one_classifier_a_label(sample, name, one):
    texts, labels = (
        sample[0],
        np.array([[y == "space", y != "cooking", "salt" in x] for x, y in zip(*sample, strict=True)]),
    )
    row = evaluate(
        texts[::2], labels[::2], test=texts[1::2], test_labels=labels[1::2], methods="ig", k=15, classifier=name
    )[0]
    model = make_pipeline(KeywordSelector(15, tfidf=name == "svm"), OneVsRestClassifier(one)).fit(
        texts[::2], labels[::2]
    )
    guesses = model.predict(texts[1::2])
    assert row["macro_f1"] == approx(f1_score(labels[1::2], guesses, average="macro"))
    assert row["accuracy"] == approx(accuracy_score(labels[1::2], guesses))


def test_shuffled_labels_evaluate_to_chance_even_with_every_document_twice():
    texts, labels = made_up_corpus(2, 2000)
    labels = random.Random(0).sample(labels, 2000)
    result = evaluate(texts * 2, labels * 2, methods=["ig", "compact", "groups"], k=[50, 200], folds=3)
    for row in result:
        assert row["accuracy_unseen"] == approx(0.5, abs=0.04), row
    assert "hardly above" in result.notes[-1]


def with_two_words_changed(texts, seed):
    draw = random.Random(seed)
    return [" ".join([*text.split()[2:], f"new{draw.randrange(5000)}", f"w{draw.randrange(5000)}"]) for text in texts]


def test_shuffled_labels_evaluate_to_chance_with_near_copies():
    draw = random.Random(0)
    texts = [" ".join(f"w{draw.randrange(5000)}" for _ in range(15)) for _ in range(1500)]
    labels, options = draw.choices("ab", k=1500), {"methods": "ig", "k": 5000}
    near = with_two_words_changed(texts, 1)

    many = evaluate(texts + near + with_two_words_changed(texts, 2), labels * 3, **options)
    assert many.baselines[0]["accuracy"] > 0.8 and many.baselines[0]["accuracy_unseen"] == approx(0.5, abs=0.04)
    assert "only the texts that it has seen" in many.notes[-1]

    tested = evaluate(texts[:750], labels[:750], test=near, test_labels=labels, **options).baselines[0]
    assert tested["accuracy"] > 0.7 and tested["accuracy_unseen"] == approx(0.5, abs=0.05)
    all_near = evaluate(texts, labels, test=near, test_labels=labels, **options)
    assert any("nearly the terms of a training document" in note for note in all_near.notes)


def test_texts_that_fill_in_one_form_are_no_copies():
    form = " ".join(f"field{at}" for at in range(30))
    texts = [f"{form} {'yes' if at % 2 else 'no'} number{at}" for at in range(200)]
    row = evaluate(texts, [at % 2 for at in range(200)], methods="ig", k=2).recommended
    assert row["accuracy"] == 1 and "accuracy_unseen" not in row


def test_shuffled_labels_evaluate_to_chance_where_texts_repeat():
    texts, _ = payments()
    result = evaluate(texts, random.Random(7).choices("ab", k=len(texts)), methods=["ig", "groups"], k=[50, 200])
    assert all(row["accuracy"] == approx(0.5, abs=0.04) for row in result)
    assert "nothing beats chance" in result.notes[-1]


def test_texts_that_repeat_are_judged_as_they_come_and_as_never_seen():
    (texts, labels), (new, truth) = payments(), payments(seed=1)
    result = evaluate(texts, labels, methods=["ig", "groups"])
    assert result.recommended["macro_f1"] > 0.95 and result.groups["macro_f1"] > 0.85
    assert result.recommended["accuracy_unseen"] < 0.5
    assert "only the texts that it has seen" in result.notes[-1]
    for options in (result.options, {"k": "auto"}):
        model = make_pipeline(KeywordSelector(**options, tfidf=True), LinearSVC()).fit(texts, labels)
        assert model.score(new, truth) > 0.95

    tested = evaluate(texts, labels, test=new, test_labels=truth, methods="ig").baselines[0]
    guesses = make_pipeline(KeywordSelector("all", tfidf=True), LinearSVC()).fit(texts, labels).predict(new)
    is_right = dict(zip(new, guesses == truth, strict=True))
    assert tested["accuracy"] == approx(np.mean(guesses == truth))
    assert tested["accuracy_unseen"] == approx(np.mean([is_right[text] for text in set(new) - set(texts)]))


def test_the_advice_is_safe_on_new_texts_when_a_few_copies_fill_the_corpus():
    texts, labels = made_up_corpus(3, 600)
    result = evaluate(texts + ["yes", "no", "maybe"] * 9000, labels + [0, 1, 2] * 9000, methods="ig", tolerance=0.03)
    all_terms = result.baselines[0]
    assert result.curves[0]["macro_f1"] > all_terms["macro_f1"] - 0.03
    assert result.recommended["k"] > result.curves[0]["k"]
    assert result.recommended["macro_f1_unseen"] >= all_terms["macro_f1_unseen"] - 0.03


def test_test_labels_that_were_saved_as_floats_are_the_same_classes():
    texts, labels = made_up_corpus(2, 200)
    train = texts[:100], list(map(str, labels[:100]))
    as_floats, as_whole = ([form.format(label) for label in labels[100:]] for form in ("{}.0", "{}"))
    results = [evaluate(*train, test=texts[100:], test_labels=own, k=20) for own in (as_floats, as_whole)]
    assert results[0] == results[1]


def test_without_copies_there_is_one_figure(sample):
    assert evaluate(*sample, k=5).columns == ["method", "k", "macro_f1", "accuracy", "spread", "empty", "model"]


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


def test_k_auto_is_what_evaluate_recommends_and_shrinks_with_the_tolerance():
    corpus, sizes = made_up_corpus(3, 1500), []
    for tolerance in (0.002, 0.1):
        result = evaluate(*corpus, methods="ig", tolerance=tolerance)
        vocabulary = KeywordSelector("auto", tolerance=tolerance).fit(*corpus).vocabulary_
        assert len(vocabulary) == result.recommended["k"]
        assert result.recommended["macro_f1"] >= result.baselines[0]["macro_f1"] - tolerance
        assert "of all 600 terms" in vocabulary.notes[0]
        sizes.append(len(vocabulary))
    assert sizes[0] > sizes[1]


def test_the_options_make_the_vocabulary_that_was_judged(sample):
    given = {"tokenizer": Tokenizer(ngrams=2), "exclude": ["salt"], "prior": "balanced", "min_df": 2}
    made = KeywordSelector(**evaluate(*sample, methods={"ig"}, k=[15], **given).options).fit(*sample)
    assert made.vocabulary_.table() == KeywordSelector(15, **given).fit(*sample).vocabulary_.table()


def test_all_terms_are_recommended_without_the_filter_that_leaves_none():
    command = run("evaluate", ENGLISH, "--methods", "ig", "-k", 5, "--min-score", 0.9).stderr.splitlines()[-1]
    assert "-k 324" in command and "--min-score" not in command


def test_no_parameter_of_the_grid_is_ignored(sample):
    assert any("k had no effect" in note for note in evaluate(*sample, methods="groups", k=5).notes)
    with pytest.raises(InputError, match="give one of them"):
        evaluate(*sample, methods="ig", method="chi2")


def inflected(seed):
    """Only a word's stem tells the class, and nearly every word has an ending of its own."""
    draw = random.Random(seed)
    labels = draw.choices("abc", k=300)
    return [f"the {label * 2}stem{draw.randrange(3000)} is here" for label in labels], labels


def test_pairs_and_subwords_are_recommended_where_they_pay(tmp_path):
    result = evaluate(*inflected(0))
    assert (result.recommended["method"], result.groups["method"]) == ("ig+pairs+subwords", "groups+pairs+subwords")
    assert "train LinearSVC()" in result.notes[-1]
    for steps in (
        [KeywordSelector(**result.options, tfidf=True), LinearSVC()],
        [KeywordGroups(**result.groups_options), StandardScaler(), logistic(C=0.1)],
    ):
        assert make_pipeline(*steps).fit(*inflected(0)).score(*inflected(1)) == 1
    rows = "".join(f"{text},{label}\n" for text, label in zip(*inflected(0), strict=True))
    (tmp_path / "c.csv").write_text("text,label\n" + rows)
    suggested = shlex.split(run("evaluate", "c.csv", cwd=tmp_path).stderr.splitlines()[-1])
    run(*suggested[1:], cwd=tmp_path)
    assert (
        Vocabulary.load(tmp_path / "vocab.json").terms
        == KeywordSelector(**result.options).fit(*inflected(0)).vocabulary_.terms
    )


def test_words_are_recommended_where_they_suffice():
    result = evaluate([f"{label} w{n}" for n, label in enumerate("abc" * 50)], list("abc" * 50))
    assert any("subwords" in row["method"] for row in result)
    assert "tokenizer" not in {**result.options, **result.groups_options}


def test_balancing_the_classes_does_not_beat_the_baseline():
    texts, labels = made_up_corpus(8, 4000)
    kept = [at for at, label in enumerate(labels) if label == 0 or at % 15 == 0 or at >= 3000]
    train, test = (
        [[part[at] for at in kept if (at < 3000) == is_early] for part in (texts, labels)] for is_early in (True, False)
    )
    baseline = evaluate(*train, test=test[0], test_labels=test[1], methods="ig", k=100).baselines[0]
    plain, balanced = (
        f1_score(
            test[1],
            make_pipeline(KeywordSelector("all", tfidf=True), model).fit(*train).predict(test[0]),
            average="macro",
        )
        for model in (LinearSVC(), LinearSVC(class_weight="balanced"))
    )
    assert balanced > plain + 0.02
    assert (baseline["macro_f1"], baseline["model"]) == (
        approx(balanced, abs=0.003),
        'LinearSVC(class_weight="balanced")',
    )


def test_the_advice_says_when_many_documents_come_out_empty():
    texts = ["good"] * 40 + [f"other{n}" for n in range(60)]
    assert "60% of the documents hold no kept term" in evaluate(texts, [1] * 40 + [0] * 60, methods="ig", k=1).notes[-1]


def test_a_terminal_shows_the_advice_first_and_a_short_table():
    shown = in_terminal("evaluate", ENGLISH)
    assert shown.index("recommended:") < shown.index("macro_f1")
    assert len(shown[shown.index("macro_f1") :].splitlines()) <= 12
