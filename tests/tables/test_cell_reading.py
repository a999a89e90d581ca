"""A cell means the same in a file, in a data frame, and when a tree is applied."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from conftest import refusal, rows_of
from pytest import approx
from sklearn.model_selection import cross_val_score

from textgain import ColumnSelector, DecisionTree, InputError, rank_columns, search_columns

AGES = [*range(20, 32), *[np.nan] * 6]
Y = ["a"] * 6 + ["b"] * 12
CLEAN = pd.DataFrame({"age": AGES})
MARKED = CLEAN.fillna(-999)
WORDED = CLEAN.map(lambda age: "unk" if np.isnan(age) else str(age))
GRADED = pd.DataFrame({"grade": ["x"] * 6 + ["y"] * 6 + ["unk"] * 6})
PRICES = ["800", "900", "950", "1.100", "1.200", "1.300", *(f"3.{n}00" for n in range(6))]
LEVELS = ["low"] * 6 + ["high"] * 6


def written(tmp_path, table, name="t.csv", **columns):
    pd.DataFrame(table).assign(**columns).to_csv(tmp_path / name, index=False, sep=";")
    return tmp_path / name


@pytest.mark.parametrize("marker", [-999, -999.0, "-999", "-999.0", [np.int64(-999)], np.array([-999.0])])
def test_a_marker_that_is_a_number_matches_by_value(tmp_path, marker):
    MARKED.to_parquet(tmp_path / "t.parquet")
    whole = MARKED.astype(int)
    files = [tmp_path / "t.parquet", written(tmp_path, MARKED, z=0), written(tmp_path, whole, "whole.csv", z=0)]
    for table in (MARKED, whole, MARKED.to_numpy(), pl.from_pandas(whole), pa.table(MARKED), *files):
        for options in ({}, {"categorical": 1}):
            ranking = rank_columns(table, Y, missing=marker, **options)
            assert max(row["missing"] for row in ranking) == 6
            assert "no effect" not in str(ranking.notes)
    assert ColumnSelector(missing=marker).fit(MARKED, Y).scores_ == approx(ColumnSelector().fit(CLEAN, Y).scores_)
    assert DecisionTree().fit(MARKED, Y, missing=marker).to_dict() == DecisionTree().fit(CLEAN, Y).to_dict()
    assert MARKED.age.min() == -999


def test_markers_in_columns_of_every_type(tmp_path):
    for table, marker in (
        (CLEAN.fillna(-99.9).astype("float32"), -99.9),
        (pa.table(CLEAN.fillna(-99.9).astype("float32")), "-99.9"),
        (MARKED.astype("category"), -999),
        (MARKED.astype(str), -999),
        (WORDED.astype("category"), "unk"),
        (MARKED.map(lambda age: f"{age} kg"), -999),
    ):
        assert rank_columns(table, Y, missing=marker)[0]["missing"] == 6
    assert rows_of("columns", written(tmp_path, MARKED, y=Y), "--missing", "-999")[0]["missing"] == 6
    others = {"flag": [True, False], "code": ["007", "008"], "day": pd.to_datetime(["2020", "2021"]), "no": [None] * 2}
    assert "missing had no effect: no cell is 7, 1" in rank_columns(others, ["a", "b"], missing=[7, 1]).notes


def test_a_marker_goes_by_the_decimal_mark():
    counts = [rank_columns({"p": PRICES}, LEVELS, decimal=",", missing=own)[0]["missing"] for own in (1100, 1.1)]
    assert counts == [1, 0]


@pytest.mark.parametrize(("table", "marker"), [(MARKED, -999), (WORDED, "unk"), (GRADED, "unk")])
def test_a_tree_remembers_what_is_missing(tmp_path, table, marker):
    for source in (table, written(tmp_path, table, z=0)):
        tree = pickle.loads(pickle.dumps(DecisionTree("cart").fit(source, Y, missing=marker)))
        assert tree.predict(source).tolist() == tree.classes_[tree.predict_proba(source).argmax(1)].tolist() == Y
        assert tree.score(source, Y) == 1


def test_a_tree_can_be_told_otherwise():
    assert DecisionTree("cart").fit(MARKED, Y, missing=-999).predict(MARKED, missing=())[-1] == "a"
    tree = DecisionTree().fit({"p": PRICES}, LEVELS, decimal=",")
    assert [tree.predict({"p": ["3.500"]}, decimal=mark)[0] for mark in (None, ".")] == ["high", "low"]


def test_cross_validation_with_a_marker():
    worded, clean, tree = pd.concat([WORDED] * 2), pd.concat([CLEAN] * 2), DecisionTree("cart")
    scores = cross_val_score(tree, worded, Y * 2, cv=3, params={"missing": "unk"}, error_score="raise")
    assert scores == approx(cross_val_score(tree, clean, Y * 2, cv=3))


@pytest.mark.parametrize(("first", "options"), [("800", {"decimal": ","}), ("800,5", {})])
def test_a_tree_remembers_the_decimal_mark(tmp_path, first, options):
    tree = DecisionTree().fit(written(tmp_path, {"p": [first, *PRICES[1:]]}, y=LEVELS), **options)
    new = {"p": ["3.500"]}
    for table in (new, written(tmp_path, new, "two.csv", z="x"), written(tmp_path, new, "one.csv")):
        assert tree.predict(table).tolist() == ["high"]
    (tmp_path / "real.jsonl").write_text('{"p": 3.501}\n', encoding="utf-8")
    assert tree.predict(tmp_path / "real.jsonl").tolist() == ["low"]


def test_a_tree_remembers_to_fold_case(tmp_path):
    table = {"x": ["Red", "red", "RED", "Blue", "blue", "blue", "blue"]}
    classes, path = ["a"] * 3 + ["b"] * 4, written(tmp_path, table, y=list("aaabbbb"))
    tree = DecisionTree().fit(path, "y", label_case="fold")
    assert tree.predict(path).tolist() == tree.predict(table).tolist() == classes


@pytest.mark.parametrize("cells", [PRICES, ["3,5"] * 6 + ["4,5"] * 6])
def test_a_decimal_mark_makes_strings_numbers_as_in_a_file(tmp_path, cells):
    expected = list(rank_columns(written(tmp_path, {"p": cells}, y=LEVELS), decimal=","))
    assert expected[0]["type"] == "numeric"
    for frame in (pd.DataFrame, pl.DataFrame):
        assert list(rank_columns(frame({"p": cells}), LEVELS, decimal=",")) == expected


def test_predicting_gives_advice_that_it_takes():
    with pytest.raises(InputError, match="lacks the column 'sex'"):
        DecisionTree().fit({"sex": list("mf") * 3}, [0, 1] * 3).predict({"age": [1]})
    tree, stray = DecisionTree().fit(WORDED, Y, missing="unk"), WORDED.replace("31.0", "old")
    with pytest.raises(InputError, match=r"add missing=\['unk', 'old'\]$"):
        tree.predict(stray)
    assert tree.predict(stray, missing=["unk", "old"]).tolist() == Y
    with pytest.raises(InputError, match=r"write all in one$"):
        tree.predict({"age": ["$5", "€5"]})


def test_predicting_minds_only_the_columns_that_are_split_on():
    table = CLEAN.assign(other=WORDED.age.replace("31.0", "old"))
    assert DecisionTree().fit(table, Y, drop="other").predict(table).tolist() == Y
    numbered = pd.DataFrame({0: [0] * 6, 1: [1, 2] * 3})
    assert DecisionTree().fit(numbered, list("ab") * 3, categorical=2).score(numbered, list("ab") * 3) == 1


def test_errors_name_the_parameters_of_the_call(tmp_path):
    for call, message in (
        (lambda: ColumnSelector().fit(MARKED, CLEAN.age), "fill it in, or leave out such rows$"),
        (lambda: ColumnSelector(criterion="best").fit(CLEAN, Y), "^criterion must be one of gain"),
        (lambda: ColumnSelector(search="up").fit(CLEAN, Y), "^search must be"),
        (lambda: search_columns(CLEAN, Y, direction="up"), "^direction must be"),
        (lambda: rank_columns(CLEAN, Y, sort="best"), "^sort must be"),
        (lambda: rank_columns(CLEAN, Y, decimal=";"), r"one of '\.', ','; got ';'"),
        (lambda: rank_columns({"y": Y}), "give one beside the target$"),
        (lambda: DecisionTree().fit(CLEAN, Y, colour=1), "the parameters are X, y, "),
        (lambda: DecisionTree().fit(X=CLEAN, table=CLEAN), "another name for X"),
    ):
        with pytest.raises(InputError, match=message):
            call()
    assert "--sort must be" in refusal("columns", written(tmp_path, CLEAN, y=Y), "--sort", "best")


def test_the_names_that_scikit_learn_expects():
    for tree in (DecisionTree().fit(X=CLEAN, y=Y), DecisionTree().fit(table=CLEAN, target=Y)):
        assert tree.feature_names_in_.tolist() == ["age"]
        assert tree.predict(X=CLEAN).tolist() == tree.predict(table=CLEAN).tolist() == Y
        assert tree.score(X=CLEAN, y=Y) == tree.score(table=CLEAN, target=Y) == 1
    for unnamed in (DecisionTree(), tree.fit(CLEAN.to_numpy(), Y)):
        assert not hasattr(unnamed, "feature_names_in_")


def test_a_tree_routes_a_file_and_its_data_frame_alike(tmp_path):
    (path := tmp_path / "t.csv").write_text("work,y\n" + " Private,a\n State,b\n?,c\n State,b\n" * 3)
    frame = pd.read_csv(path)
    for grown_on, applied_to in ((path, frame), (frame, path)):
        assert DecisionTree().fit(grown_on).predict(applied_to).tolist() == frame["y"].tolist()


@pytest.mark.parametrize("decimal", [None, ","])
@pytest.mark.parametrize("name", ["t.xlsx", "t.jsonl"])
def test_a_stored_number_keeps_its_point_beside_text_with_commas(tmp_path, name, decimal):
    weights = pd.Series([1.125, 2, 3.375, 4] * 3, dtype=object)
    frame = pd.DataFrame({"weight": weights, "size": ["1,5", "2,5", "3,5"] * 4, "y": list("aabb") * 3})
    if name == "t.xlsx":
        frame.to_excel(tmp_path / name, index=False)
    else:
        frame.to_json(tmp_path / name, orient="records", lines=True)
    assert [row["cut"] for row in rank_columns(tmp_path / name, decimal=decimal)] == [2.6875, 2]


def test_a_missing_cell_makes_no_header_and_a_value_that_recurs_no_data(tmp_path):
    (path := tmp_path / "t.csv").write_text("5.1,NA,a\n4.9,3.0,a\n6.6,2.1,b\n6.0,2.6,b\n")
    assert [(row["column"], row["missing"]) for row in rank_columns(path)] == [("1", 0), ("2", 1)]
    path.write_text("Smoker,Sex,Ill\n" + "Smoker,m,yes\nNon-smoker,f,no\nSmoker,f,yes\nNon-smoker,m,no\n" * 3)
    with pytest.raises(InputError, match="header=True"):
        rank_columns(path)
    assert rank_columns(path, header=True)[0]["gain"] == 1


def test_letter_case_is_folded_in_any_table(tmp_path):
    frame = pd.DataFrame({"colour": ["Red", "red", "Blue", "blue"] * 3, "y": ["Yes", "yes", "No", "no"] * 3})
    frame.to_parquet(tmp_path / "t.parquet")
    for table in (frame, tmp_path / "t.parquet"):
        assert (rank_columns(table)[0]["gain"], rank_columns(table, label_case="fold")[0]["gain"]) == (2, 1)


def test_a_skipped_footer_has_no_say_in_the_types(tmp_path):
    rows = "floor,y\n" + "1,a\n2,a\n3,b\n" * 4
    (clean := tmp_path / "clean.csv").write_text(rows)
    (footed := tmp_path / "footed.csv").write_text(rows + "Source: a survey,\n3,?\n")
    found = rank_columns(footed, skip_unlabelled=True)
    assert found == rank_columns(clean) and "2 rows without a target skipped" in found.notes


def test_a_line_with_an_author_and_a_date_is_no_header(tmp_path):
    (path := tmp_path / "t.csv").write_text("Prepared by us,,,May\na,b,c,y\n" + "1,2,3,p\n4,5,6,q\n" * 4)
    with pytest.raises(InputError, match="skip_rows=1 if the table starts below"):
        rank_columns(path)
    assert [row["column"] for row in rank_columns(path, skip_rows=1)] == ["a", "b", "c"]
