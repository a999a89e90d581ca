import json
import pickle
import random
import re
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from conftest import ENGLISH, needs_module, payments, rows_of, run
from oracles import logistic
from pytest import approx
from scipy import sparse
from sklearn.base import clone
from sklearn.compose import ColumnTransformer
from sklearn.datasets import load_svmlight_file
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

from textgain import (
    InputError,
    KeywordGroups,
    KeywordSelector,
    Tokenizer,
    Vocabulary,
    evaluate,
    explain,
    export,
    load_counts,
    report,
    save_counts,
)
from textgain._utils.arrays import strings
from textgain.counts.matrix import term_matrix
from textgain.counts.parts import folds_of
from textgain.trimming.groups import ClassWeights, Profiles


def long_tailed(documents=600, seed=0):
    """Three classes with words of their own, and many rare words that say nothing."""
    draw = random.Random(seed)
    labels = [draw.choice("abc") for _ in range(documents)]

    def text(label):
        own = [f"{draw.choice([label, label, *'abc'])}{draw.randrange(40)}" for _ in range(12)]
        return " ".join(own + [f"x{draw.randrange(20_000)}" for _ in range(20)])

    return list(map(text, labels)), labels


def model():
    return make_pipeline(StandardScaler(), logistic(C=0.1))


def write_csv(path, texts, labels=None):
    pd.DataFrame({"text": texts} | ({"label": labels} if labels else {})).to_csv(path, index=False)
    return path


def test_terms_of_one_class_share_a_column_that_is_named_for_it():
    texts, labels = long_tailed()
    groups = KeywordGroups(3, k=120).fit(texts, labels)
    owners = {row["group"]: row["class"] for row in groups.groups_}
    assert sorted(owners.values()) == ["a", "b", "c"]
    assert all(owners[row["group"]] == row["term"][0] for row in groups.vocabulary_.table() if row["term"][0] != "x")
    for name, row in zip(groups.get_feature_names_out(), groups.groups_, strict=True):
        assert name == "_".join([f"g{row['group']}", row["class"], *row["leading_terms"][:3]])


def test_a_column_equals_the_formula_of_the_manual(sample):
    texts, labels = sample[0][3:], sample[1][3:]
    vocabulary = KeywordGroups(5).fit(texts, labels).vocabulary_
    sizes = Counter(labels)
    scale = len(labels) / sum(size**0.5 for size in sizes.values())
    weight = {name: scale * size**-0.5 for name, size in sizes.items()}
    prior = {name: weight[name] * size / len(labels) for name, size in sizes.items()}
    group_of = {row["term"]: row["group"] - 1 for row in vocabulary.table()}

    new, sums = "salt, salt and a rocket in the oven", np.zeros(5)
    for term, repeats in Counter(vocabulary.tokenizer(new)).items():
        holders = [label for text, label in zip(texts, labels, strict=True) if term in vocabulary.tokenizer(text)]
        total = sum(weight[label] for label in holders) + 0.3
        shares = {name: (weight[name] * holders.count(name) + 0.3 * prior[name]) / total for name in sizes}
        strength = sum(share * np.log(share / prior[name]) for name, share in shares.items())
        sums[group_of[term]] += (1 + np.log(repeats)) * strength * len(holders) ** 0.5
    assert vocabulary.transform([new])[0] == approx(np.sqrt(sums))
    assert vocabulary.transform([new, ""]) == approx(np.array([np.sqrt(sums), np.zeros(5)]))


@pytest.mark.parametrize("options", [{}, {"k": 300}, {"min_df": 2}, {"k": 50, "method": "compact"}])
def test_shuffled_labels_cannot_be_learnt_from_the_training_rows(options):
    texts, labels = long_tailed()
    labels = random.Random(1).sample(labels, len(labels))
    groups = KeywordGroups(10, **options)
    assert cross_val_score(model(), groups.fit_transform(texts, labels), labels).mean() == approx(1 / 3, abs=0.07)
    altered = [f"{text} unheard" for text in texts]  # which are new documents, so this shows what was kept out
    assert cross_val_score(model(), groups.transform(altered), labels).mean() > 0.45


def test_true_labels_are_learnt():
    fitted = make_pipeline(KeywordGroups(10), model()).fit(*long_tailed())
    assert fitted.score(*long_tailed(seed=1)) > 0.85


@pytest.mark.parametrize("k", ["all", 200])
def test_order_and_source_change_nothing(use_small_parts, k):
    texts, labels = (own + repeated[:300] for own, repeated in zip(long_tailed(), payments(), strict=True))
    groups = KeywordGroups(8, k=k)
    rows = groups.fit_transform(texts, labels)
    backwards = clone(groups)
    assert backwards.fit_transform(texts[::-1], labels[::-1])[::-1] == approx(rows)

    frame = needs_module("dask.dataframe").from_pandas(pd.DataFrame({"text": texts, "label": labels}), npartitions=3)
    others = [
        backwards,
        clone(groups).partial_fit(texts[300:], labels[300:]).partial_fit(texts[:300], labels[:300]),
        clone(groups).fit(frame["text"], frame["label"]),
        pickle.loads(pickle.dumps(groups)),
    ]
    for other in others:
        assert other.vocabulary_.table() == groups.vocabulary_.table()
        assert other.transform(texts) == approx(rows)
    assert clone(groups).fit_transform(frame["text"], frame["label"]) == approx(rows)
    use_small_parts(batch_size=10_000)
    assert clone(groups).fit_transform(texts, labels) == approx(rows)


def test_count_files_give_no_groups(tmp_path, sample):
    save_counts(*sample, path=tmp_path / "counts")
    with pytest.raises(InputError, match="give the documents themselves"):
        KeywordGroups().fit(load_counts(tmp_path / "counts"))


@pytest.mark.parametrize("k", ["all", 100])
def test_several_labels(k):
    def indicators(labels):
        return np.array([[label == "a", label in "ab"] for label in labels], int)

    (texts, labels), (new, truth) = long_tailed(), long_tailed(seed=1)
    groups = KeywordGroups(8, k=k)
    rows = groups.fit_transform(texts, indicators(labels))
    for column in range(2):
        fitted = model().fit(rows, indicators(labels)[:, column])
        assert fitted.score(groups.transform(new), indicators(truth)[:, column]) > 0.85


def test_a_text_column_joins_a_table():
    texts, labels = long_tailed(90)
    frame = pd.DataFrame({"text": texts, "stars": range(90)}, index=range(100, 190))
    joiner = ColumnTransformer([("words", KeywordGroups(4), "text")], remainder="passthrough")
    table = joiner.set_output(transform="pandas").fit_transform(frame, labels)
    assert (table.shape, list(table.index)) == ((90, 5), list(frame.index))
    assert list(joiner.transform(frame[:2]).columns) == list(table.columns)
    assert table.columns[0].startswith("words__g1_")


def test_few_terms_give_fewer_groups_and_say_so():
    groups = KeywordGroups().fit(["good film", "bad film"], ['a [1], "x"', "b"])
    assert groups.transform([]).shape == (0, 3)
    assert "only 3 groups" in groups.vocabulary_.notes[-1]
    assert not set("".join(groups.get_feature_names_out())) & set('[]", ')


@pytest.mark.parametrize("n_groups", [0, 2.5, "ten", 2001, None])
def test_a_bad_number_of_groups_is_refused(sample, n_groups):
    with pytest.raises(InputError, match="n_groups"):
        KeywordGroups(n_groups).fit(*sample)


def test_the_file_holds_plain_lists(tmp_path, sample):
    path = tmp_path / "groups.json"
    run("select", ENGLISH, "--groups", 6, "-o", path)
    stored, fitted = json.loads(path.read_text()), KeywordGroups(6).fit(*sample)
    assert (stored["version"], len(stored["groups"])) == (3, 6)
    assert [group[0] for group in stored["groups"]] == [
        next(row["term"] for row in fitted.vocabulary_.table() if row["group"] == number) for number in range(1, 7)
    ]
    assert Vocabulary.load(path).transform(sample[0]) == approx(fitted.transform(sample[0]))
    for damage in [
        {"groups": stored["groups"][1:]},
        {"fingerprints": stored["fingerprints"][::-1]},
        {"folds": stored["folds"][1:]},
        {"folds": [{"terms": [10**6], "groups": [0], "weights": [1]}] * 10},
        {"folds": [{"terms": [0], "groups": [0], "weights": [-1]}] * 10},
    ]:
        path.write_text(json.dumps(stored | damage))
        with pytest.raises(InputError, match="damaged"):
            Vocabulary.load(path)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"k": 200},
        {"min_df": 2, "exclude": ["a1"]},
        {"fdr": 0.5, "include": ["zebra", "b2"]},
        {"k": 12, "method": "compact", "pool": 300, "tokenizer": Tokenizer(phrases=True)},
        {"k": 300, "method": "round-robin", "tokenizer": Tokenizer(ngrams=2)},
        {"tokenizer": Tokenizer(phrases=True)},
    ],
)
def test_a_row_depends_on_its_document_alone(tmp_path, options):
    (texts, labels), (new, _) = long_tailed(300), long_tailed(50, seed=1)
    texts[:2] = "这家店不好吃 a1 b2", ""
    groups = KeywordGroups(7, **options)
    rows = groups.fit_transform(texts, labels)
    assert np.array_equal(clone(groups).fit(texts, labels).transform(texts), rows)
    assert np.array_equal(np.vstack([groups.transform([text]) for text in texts[:20]]), rows[:20])
    expected = np.vstack([groups.transform(new), rows[::-5], rows[:3]])
    for name in ("groups.json", "groups.zip"):
        groups.vocabulary_.save(tmp_path / name)
        assert np.array_equal(Vocabulary.load(tmp_path / name).transform(new + texts[::-5] + texts[:3]), expected)


@pytest.mark.parametrize("k", ["all", 150])
def test_a_training_row_is_made_of_the_other_folds_alone(k):
    """Each group's sum is split anew, but their total follows from the terms and weights of the other nine folds."""
    texts, labels = long_tailed()
    groups = KeywordGroups(5, k=k)
    rows = groups.fit_transform(texts, labels)
    is_held_out = folds_of(term_matrix(strings(texts), Tokenizer()).fingerprints()) == 3
    others = [text for text, out in zip(texts, is_held_out, strict=True) if not out], np.array(labels)[~is_held_out]
    counts = KeywordSelector(k).fit(*others).vocabulary_.counts
    weights = Profiles.of(counts, ClassWeights.of(groups.vocabulary_.counts)).term_weights()
    weight_of = dict(zip(counts.terms.to_pylist(), weights, strict=True))
    for at in np.flatnonzero(is_held_out):
        parts = [(1 + np.log(n)) * weight_of.get(term, 0) for term, n in Counter(texts[at].split()).items()]
        assert np.square(rows[at]).sum() == approx(sum(parts))


def test_a_fingerprint_never_changes():
    """Vocabulary files hold them. This follows docs/formats.md."""

    def scrambled(x):
        x = (x ^ x >> 30) * 0xBF58476D1CE4E5B9 % 2**64
        x = (x ^ x >> 27) * 0x94D049BB133111EB % 2**64
        return x ^ x >> 31

    def hashed(term):
        chunks = [term.encode()[at : at + 8].rjust(8, b"\0") for at in range(0, len(term.encode()), 8)]
        parts = [scrambled((scrambled(int.from_bytes(own, "little")) + at) % 2**64) for at, own in enumerate(chunks)]
        return scrambled(sum(parts) % 2**64)

    texts = ["a b a", "exactly8 pneumonoultramicroscopic 体育", ""]
    expected = [sum(map(hashed, set(text.split()))) % 2**64 for text in texts]
    assert term_matrix(strings(texts), Tokenizer()).fingerprints().tolist() == expected


@pytest.mark.parametrize("options", [["-k", 1000], ["--exclude-term", "a1"], ["--phrases"], ["--min-df", 2]])
def test_the_command_keeps_shuffled_labels_out_of_any_part(tmp_path, options):
    texts, labels = long_tailed(2000)
    labels = random.Random(1).sample(labels, len(labels))
    vocabulary, matrix = tmp_path / "groups.zip", tmp_path / "matrix.npz"
    train = write_csv(tmp_path / "train.csv", texts[:1500], labels[:1500])
    run("select", train, "--groups", 20, *options, "-o", vocabulary)

    def transform(*corpus):
        run("transform", vocabulary, write_csv(tmp_path / "given.csv", *corpus), "-o", matrix)
        return sparse.load_npz(matrix).toarray()

    mixed = transform(texts[1000:], labels[1000:])
    assert np.array_equal(transform(texts[1000:1500]), mixed[:500])
    assert cross_val_score(model(), mixed[:500], labels[1000:1500]).mean() < 0.41


def test_next_months_file_gives_a_matrix(tmp_path):
    def month(seed):
        texts, labels = long_tailed(300, seed)
        return [f"Report for cust{n}: {text}" for n, text in enumerate(texts)], labels

    groups = KeywordGroups(5).fit(*month(0))
    export(groups.vocabulary_, *month(1), path=tmp_path / "rows.npz")
    assert np.array_equal(sparse.load_npz(tmp_path / "rows.npz").toarray(), groups.transform(month(1)[0]))


@pytest.mark.parametrize("k", ["all", 200])
def test_short_texts_that_repeat_tell_their_class(k):
    fitted = make_pipeline(KeywordGroups(12, k=k), DecisionTreeClassifier(random_state=0)).fit(*payments())
    assert fitted.score(*payments(seed=1)) > 0.9


def test_a_few_texts_that_all_come_often_tell_their_class():
    texts, labels = [f"title{n}" for n in range(60)] * 20, [n % 3 for n in range(60)] * 20
    assert make_pipeline(KeywordGroups(6), model()).fit(texts, labels).score(texts, labels) == 1


@pytest.mark.parametrize("titles", [2, 10])
def test_a_handful_of_texts_that_repeat_tell_their_class(titles):
    texts, labels = [f"title{n}" for n in range(titles)] * 10, [n % 2 for n in range(titles)] * 10
    assert make_pipeline(KeywordGroups(2), model()).fit(texts, labels).score(texts, labels) == 1


def test_copies_with_random_labels_give_nothing_away():
    texts, labels = payments()[0], random.Random(7).choices("ab", k=3000)
    rows = KeywordGroups(10).fit_transform(texts, labels)
    assert cross_val_score(model(), rows, labels).mean() == approx(0.5, abs=0.03)


def test_oversampling_does_little_harm():
    def score(texts, labels):
        trees = HistGradientBoostingClassifier(max_iter=30, random_state=0)
        return make_pipeline(KeywordGroups(10), trees).fit(texts, labels).score(*long_tailed(seed=1))

    texts, labels = long_tailed()
    plain = score(texts, labels)
    for copies in ({"a": 2, "b": 2, "c": 2}, {"a": 1, "b": 2, "c": 2}, {"a": 1, "b": 1, "c": 30}):
        oversampled = [pair for pair in zip(texts, labels, strict=True) for _ in range(copies[pair[1]])]
        assert score(*map(list, zip(*oversampled, strict=True))) > plain - 0.06, copies


def test_exports_that_hold_a_matrix_take_groups(tmp_path, sample):
    groups = KeywordGroups(4)
    rows = groups.fit_transform(*sample)
    for suffix in ("svm", "arff"):
        export(groups.vocabulary_, *sample, path=tmp_path / f"out.{suffix}")
    assert load_svmlight_file(tmp_path / "out.svm")[0].toarray() == approx(rows)
    arff = (tmp_path / "out.arff").read_text()
    assert re.findall(r"@attribute '(.*)' numeric", arff) == groups.get_feature_names_out().tolist()
    assert list(map(float, re.findall(r"[{,][0-3] ([0-9.e-]+)", arff))) == approx(rows[rows > 0])
    for options in ({"path": tmp_path / "out.jsonl"}, {"path": tmp_path / "out.npz", "tfidf": True}):
        with pytest.raises(InputError, match="groups"):
            export(groups.vocabulary_, *sample, **options)


def test_people_see_the_groups(sample):
    group = next(row["group"] for row in rows_of("select", ENGLISH, "--groups", 3) if row["term"] == "oven")
    (row,) = explain(*sample, terms="oven", n_groups=3)
    assert (row["group"], f"in group {group} (cooking: " in row["reason"]) == (group, True)
    assert "leading_terms" in run("select", ENGLISH, "--groups", 3, "--format", "table").stdout
    assert {row["class"] for row in report(*sample, n_groups=3)["groups"]} == set(sample[1])


def test_included_terms_and_shares_hold_in_every_fold(tmp_path):
    texts = [f"good u{n} film" for n in range(20)] + [f"bad v{n} film" for n in range(20)]
    labels = ["a"] * 20 + ["b"] * 20
    assert KeywordGroups(2, include=["good"], max_df=0.3).fit_transform(texts, labels)[:20].max(1).min() > 1
    assert np.median(KeywordGroups(2, min_df=0.44).fit_transform(texts, labels).max(1)) > 1
    assert evaluate(texts, labels, include=["good"], min_df=0.9, max_df=0.95).groups["accuracy"] == 1
    assert evaluate(texts, labels, fdr=1e-15).options == {"method": "ig", "k": 43}

    groups = KeywordGroups(2, include=["zebra"])
    rows = groups.fit_transform(texts, labels)
    assert len(groups.vocabulary_) == 44
    export(groups.vocabulary_, texts, labels, path=tmp_path / "rows.npz")
    assert sparse.load_npz(tmp_path / "rows.npz").toarray() == approx(rows)


def test_evaluate_judges_the_groups_of_the_terms_that_reach_a_minimum_score():
    texts, labels = long_tailed()
    options = {"n_groups": 6, "min_score": 0.022}
    judged = evaluate(
        texts[:400], labels[:400], test=texts[400:], test_labels=labels[400:], methods="groups", **options
    )
    values = KeywordGroups(**options).fit(texts[:400], labels[:400]).transform(texts[400:])
    assert judged.groups["empty"] == approx(np.mean(~values.any(1))) != 0


@pytest.mark.parametrize(("classes", "expected"), [(3, 50), (30, 150)])
def test_the_number_of_groups_follows_the_classes(classes, expected):
    assert len(KeywordGroups().fit(long_tailed()[0], [n % classes for n in range(600)]).groups_) == expected


def test_a_numeric_target_is_taken_by_its_quantiles():
    def wines(seed):
        draw = np.random.default_rng(seed)
        grades = draw.integers(40, size=1500)
        return [f"wine grade{grade} lot{draw.integers(999)}" for grade in grades], 5 + grades * 2 + draw.random(1500)

    fitted = make_pipeline(KeywordGroups(target_type="numeric"), HistGradientBoostingRegressor()).fit(*wines(0))
    assert fitted.score(*wines(1)) > 0.95
    assert fitted[0].vocabulary_.counts.class_sizes.tolist() == [150] * 10
    for amounts in ([0] * 95 + [1, 2, 3, 4, 5], [1, 2, 3, 4, 5] + [9] * 95):
        assert len(KeywordGroups(target_type="numeric").fit(wines(0)[0][:100], amounts).classes_) == 2
    for amounts, message in (([1, np.nan], "document 1 has no number"), (["low", "high"], "column of numbers")):
        with pytest.raises(InputError, match=message):
            KeywordGroups(target_type="numeric").fit(["a", "b"], amounts)
