import json
import pickle
import random
import re
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from conftest import ENGLISH, needs_module, refusal, rows_of, run
from oracles import logistic
from pytest import approx
from scipy import sparse
from sklearn.base import clone
from sklearn.compose import ColumnTransformer
from sklearn.datasets import load_svmlight_file
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from textgain import InputError, KeywordGroups, Vocabulary, evaluate, explain, export, load_counts, report, save_counts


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
    assert cross_val_score(model(), groups.transform(texts), labels).mean() > 0.45


def test_true_labels_are_learnt():
    fitted = make_pipeline(KeywordGroups(10), model()).fit(*long_tailed())
    assert fitted.score(*long_tailed(seed=1)) > 0.85


def test_order_and_source_change_nothing(tmp_path):
    texts, labels = long_tailed()
    groups = KeywordGroups(8)
    rows = groups.fit_transform(texts, labels)
    backwards = clone(groups)
    assert backwards.fit_transform(texts[::-1], labels[::-1])[::-1] == approx(rows)

    save_counts(texts[:200], labels[:200], path=tmp_path / "one")
    save_counts(texts[200:], labels[200:], path=tmp_path / "two")
    frame = needs_module("dask.dataframe").from_pandas(pd.DataFrame({"text": texts, "label": labels}), npartitions=3)
    others = [
        backwards,
        clone(groups).fit(load_counts(tmp_path / "one", tmp_path / "two")),
        clone(groups).partial_fit(texts[300:], labels[300:]).partial_fit(texts[:300], labels[:300]),
        clone(groups).fit(frame["text"], frame["label"]),
        pickle.loads(pickle.dumps(groups)),
    ]
    for other in others:
        assert other.vocabulary_.table() == groups.vocabulary_.table()
    assert clone(groups).fit_transform(frame["text"], frame["label"]) == approx(rows)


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
    assert (stored["version"], len(stored["groups"])) == (2, 6)
    assert [group[0] for group in stored["groups"]] == [
        next(row["term"] for row in fitted.vocabulary_.table() if row["group"] == number) for number in range(1, 7)
    ]
    assert Vocabulary.load(path).transform(sample[0]) == approx(fitted.transform(sample[0]))
    for damage in ({"groups": stored["groups"][1:]}, {"selection": stored["selection"] | {"exclude": "list.txt"}}):
        path.write_text(json.dumps(stored | damage))
        with pytest.raises(InputError, match="damaged"):
            Vocabulary.load(path)


@pytest.mark.parametrize("k", ["all", 200])
def test_the_command_cross_fits_the_corpus_that_it_was_fitted_on(tmp_path, k):
    (texts, labels), new = long_tailed(), long_tailed(50, seed=1)
    vocabulary, matrix = tmp_path / "groups.json", tmp_path / "matrix.npz"
    run("select", write_csv(tmp_path / "train.csv", texts, labels), "--groups", 7, "-k", k, "-o", vocabulary)
    groups = KeywordGroups(7, k=k)
    rows = groups.fit_transform(texts, labels)

    def transform(*corpus):
        said = run("transform", vocabulary, write_csv(tmp_path / "given.csv", *corpus), "-o", matrix).stderr
        return said, sparse.load_npz(matrix).toarray()

    said, written = transform(texts[::-1], labels[::-1])
    assert "cross-fitted" in said
    assert written[::-1] == approx(rows)
    assert np.load(matrix)["terms"].tolist() == groups.get_feature_names_out().tolist()
    for corpus in (new, new[:1], (new[0][:1], new[1][:1])):
        said, written = transform(*corpus)
        assert "cross-fitted" not in said
        assert written == approx(groups.transform(corpus[0]))
    assert "--label" in refusal("transform", vocabulary, write_csv(tmp_path / "bare.csv", texts), "-o", matrix)


def test_a_part_of_the_training_corpus_is_cross_fitted(tmp_path):
    texts, labels = long_tailed(900)
    labels = random.Random(1).sample(labels, len(labels))
    vocabulary, matrix = tmp_path / "groups.json", tmp_path / "matrix.npz"
    KeywordGroups(8).fit(texts[:800], labels[:800]).vocabulary_.save(vocabulary)
    part = run("transform", vocabulary, write_csv(tmp_path / "part.csv", texts[:500], labels[:500]), "-o", matrix)
    assert "a part of the corpus" in part.stderr
    assert cross_val_score(model(), sparse.load_npz(matrix).toarray(), labels[:500]).mean() < 0.41


@pytest.mark.parametrize("k", ["all", 300])
def test_a_changed_training_corpus_is_refused(tmp_path, k):
    (texts, labels), (new, truth) = long_tailed(), long_tailed(1200, seed=1)
    vocabulary, path = KeywordGroups(8, k=k).fit(texts, labels).vocabulary_, tmp_path / "matrix.npz"
    for changed in [
        (["a1 b2 c3 zebra", *texts[1:]], labels),
        (texts + new[:30], labels + truth[:30]),
        (texts[30:] + new[:30], labels[30:] + truth[:30]),
    ]:
        with pytest.raises(InputError, match="new, changed or repeated"):
            export(vocabulary, *changed, path=path)
    with pytest.raises(InputError, match="labels have changed"):
        export(vocabulary, texts, labels[::-1], path=path)
    assert not path.exists()
    for size in (1, 20, 300, 600, 1200):
        assert export(vocabulary, new[:size], truth[:size], path=path).documents == size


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


def test_training_documents_are_known_without_their_rarest_terms_and_when_repeated(tmp_path):
    texts, labels = long_tailed(2000)
    labels = random.Random(1).sample(labels, len(labels))
    vocabulary, matrix = KeywordGroups(8, min_df=3).fit(texts[:1700], labels[:1700]).vocabulary_, tmp_path / "m.npz"
    export(vocabulary, texts[:300], labels[:300], path=matrix)
    assert cross_val_score(model(), sparse.load_npz(matrix).toarray(), labels[:300]).mean() < 0.42
    assert cross_val_score(model(), vocabulary.transform(texts[:300]), labels[:300]).mean() > 0.6
    with pytest.raises(InputError, match="repeated"):
        export(vocabulary, texts[:1700] * 2, labels[:1700] * 2, path=matrix)
    with pytest.raises(InputError, match="some are new"):
        export(vocabulary, texts[900:1800], labels[900:1800], path=matrix)
    for new in (texts[1700:], labels[1700:]), (texts[1700:1701] * 999, labels[1700:1701] * 999):
        export(vocabulary, *new, path=matrix)
        assert sparse.load_npz(matrix).toarray() == approx(vocabulary.transform(new[0]))


def test_evaluate_judges_the_groups_of_the_terms_that_reach_a_minimum_score():
    texts, labels = long_tailed()
    options = {"n_groups": 6, "min_score": 0.022}
    judged = evaluate(
        texts[:400], labels[:400], test=texts[400:], test_labels=labels[400:], methods="groups", **options
    )
    values = KeywordGroups(**options).fit(texts[:400], labels[:400]).transform(texts[400:])
    assert judged.groups["empty"] == approx(np.mean(~values.any(1))) != 0
