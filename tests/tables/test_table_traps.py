"""Tables on which the plain arithmetic would mislead."""

import shlex
import shutil
import subprocess

import numpy as np
import pandas as pd
import polars as pl
import pytest
from conftest import CASES, ROOT, needs, refusal, rows_of, run, write_files
from pytest import approx
from scipy import stats

from textgain import ColumnSelector, DecisionTree, InputError, InputWarning, entropy, gini, rank_columns, search_columns


def leaves(node):
    return [leaf for child in node["children"] for leaf in leaves(child)] if "children" in node else [node]


def types(table, *target, **options):
    return {row["column"]: row["type"] for row in rank_columns(table, *target, **options)}


@pytest.mark.parametrize("algorithm", ["id3", "c45", "cart", "chaid"])
def test_a_few_missing_cells_do_not_rule_out_the_best_column(real, algorithm):
    root = DecisionTree(algorithm, min_leaf=20).fit(real / "tables/vote.arff").to_dict()
    assert root["column"] == "physician-fee-freeze"
    assert min(leaf["rows"] for leaf in leaves(root)) >= 20


@pytest.mark.parametrize("numeric", ["best", "mdl"])
@pytest.mark.parametrize("signal", [["a"] * 50 + ["b"] * 48 + ["c", None], [*range(100, 198), None, None]])
def test_rare_values_share_a_branch(signal, numeric):
    table = {"noise": list("xy") * 50, "signal": signal, "y": [0] * 50 + [1] * 50}
    root = DecisionTree(min_leaf=10).fit(table, numeric=numeric).to_dict()
    assert (root["column"], [leaf["counts"] for leaf in leaves(root)]) == ("signal", [{0: 50}, {1: 50}])


def test_columns_with_too_many_values_are_set_apart(published):
    for path, target, best, apart in (
        (published / "titanic.csv", "survived", "sex", {"name", "ticket", "cabin"}),
        (CASES / "many-values.csv", "bought", "channel", {"area"}),
    ):
        ranking, frame = rank_columns(path, target), pd.read_csv(path)
        assert ranking[0]["column"] == search_columns(path, target)[0]["column"] == best
        assert {row["column"] for row in ranking if row["type"] == "identifier"} == apart
        assert {DecisionTree(name, max_depth=1).fit(path, target).to_dict()["column"] for name in ("id3", "cart")} == {
            best
        }
        selector = ColumnSelector(1).fit(frame.drop(columns=target), frame[target])
        assert selector.get_feature_names_out().tolist() == [best]
    assert rank_columns(CASES / "many-values.csv", categorical="date")[0]["column"] == "date"


def test_many_values_stay_where_the_rows_bear_them_out():
    codes = np.random.default_rng(0).integers(200, size=2000)
    table = {"town": [f"t{code}" for code in codes], "noise": [f"n{code}" for code in np.sort(codes)], "y": codes % 2}
    assert types(table) == {"town": "categorical", "noise": "identifier"}


def test_years_ages_and_indexes_are_ranked():
    random = np.random.default_rng(0)
    table = {
        "year": range(1980, 2020),
        "age": range(18, 58),
        "price_index": random.permutation(400)[:40],
        "n": range(40),
    }
    assert types(table, [0] * 20 + [1] * 20) == dict.fromkeys(table, "numeric") | {"n": "identifier"}


@pytest.mark.parametrize("rows", [50, 1000])
@pytest.mark.parametrize(
    "draw",
    [
        lambda random, rows: random.integers(2, size=rows),
        lambda random, rows: np.arange(rows) % 25 == 0,
        lambda random, rows: random.integers(5, size=rows),
        lambda random, rows: random.lognormal(sigma=2, size=rows),
    ],
)
def test_noise_is_seldom_significant_and_a_signal_is(rows, draw):
    random = np.random.default_rng(0)
    target = draw(random, rows)
    table = {f"x{n}": random.normal(size=rows) for n in range(400)}
    p_values = {row["column"]: row["p_value"] for row in rank_columns(table | {"copy": target + 0.5}, target)}
    assert p_values.pop("copy") < 0.05
    assert np.mean(np.array(list(p_values.values())) < 0.05) <= 0.07


def test_a_column_with_one_possible_cut_keeps_the_plain_test():
    x, y = [0] * 20 + [1] * 20, [0] * 14 + [1] * 20 + [0] * 6
    assert rank_columns({"x": x}, y)[0]["p_value"] == approx(stats.chi2_contingency([[14, 6], [6, 14]], False).pvalue)


def test_a_point_may_group_thousands(tmp_path):
    assert "1.200 in column Preis may hold a decimal point or a thousands mark" in refusal(
        "tree", CASES / "thousands.csv"
    )
    assert rows_of("columns", CASES / "thousands.csv", "--decimal", ",")[0]["cut"] == 1075
    write_files(tmp_path, {"plain.csv": "x,y\n1.200,a\n2.400,b\n", "shown.csv": "x;z;y\n450;0,5;a\n1.200;0,7;b\n"})
    assert [rank_columns(tmp_path / name)[0]["cut"] for name in ("plain.csv", "shown.csv")] == [1.8, 825]


CLASSES = ["a"] * 6 + ["b"] * 6


@pytest.mark.parametrize("strays", [["<5"], ["(3)"], ["<5", "<3", ">90"], ["5%"]])
@pytest.mark.parametrize("in_memory", [False, True])
def test_stray_cells_among_numbers_are_named(tmp_path, strays, in_memory):
    frame = pd.DataFrame({"x": [*strays, *(n / 100 for n in range(len(strays), 12))], "y": CLASSES})
    frame.to_csv(tmp_path / "t.csv", index=False)
    with pytest.raises(InputError, match="column x holds numbers"):
        rank_columns(frame if in_memory else tmp_path / "t.csv")


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_a_question_mark_in_a_data_frame_is_missing(frame):
    table = frame({"x": ["?", *map(str, range(21, 32))], "y": CLASSES})
    assert [(row["type"], row["cut"], row["missing"]) for row in rank_columns(table)] == [("numeric", 25.5, 1)]
    assert DecisionTree().fit(table).predict(frame({"x": ["22", "30"]})).tolist() == ["a", "b"]


def test_the_advice_about_a_stray_cell_works(tmp_path):
    cells = ["it's `n/a`", *range(21, 32)]
    pd.DataFrame({"my x": cells, "y": CLASSES}).to_csv(path := tmp_path / "t.csv", index=False)
    for advice, kind in zip(
        refusal("columns", path).split(" add ")[1].split(", or "), ("numeric", "categorical"), strict=True
    ):
        assert rows_of("columns", path, *shlex.split(advice))[0]["type"] == kind
    assert "--drop leaves no column" in refusal("columns", path, "--drop", "my x")


def test_whole_numbers_that_are_classes():
    random = np.random.default_rng(0)
    table = {"x": random.normal(size=520)}
    for name, values, kind in (
        ("label", random.poisson(50, 520), "classes"),
        ("y", np.arange(520) % 26, "classes"),
        ("rings", random.poisson(15, 520), "a number"),
    ):
        assert kind in rank_columns(table | {name: values}).notes[0]


def test_numbers_that_may_be_labels_or_counts():
    survived = pd.Series([1] * 500 + [0] * 809)
    for measure, value in ((entropy, 0.959), (gini, 0.472)):
        with pytest.raises(InputError, match="labels="):
            measure(survived)
        assert round(measure(labels=survived), 3) == round(measure(survived.value_counts()), 3) == value
    assert (round(entropy([9, 5]), 3), entropy([1] * 16), entropy(counts=[1, 1, 0, 0])) == (0.940, 4, 1)


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.from_pandas])
def test_the_selector_keeps_types(frame):
    days = pd.to_datetime(["2020-01-01", "2021-01-01"] * 2)
    for columns in ({"a": pd.Categorical(list("xyxy")), "b": [True, False] * 2}, {"a": days, "b": [0.5, 1.5] * 2}):
        table = frame(pd.DataFrame(columns | {"noise": [0.0] * 4}))
        assert ColumnSelector(2).fit_transform(table, [0, 1] * 2).equals(table[["a", "b"]])


def test_a_split_on_many_values_is_short_for_people_and_whole_in_json():
    codes = np.arange(1500).repeat(3)
    tree = DecisionTree("cart").fit(
        {"code": [f"category number {code}" for code in codes], "y": codes % 2}, categorical="code"
    )
    assert max(map(len, tree.to_text().splitlines())) < 300
    assert [len(child["values"]) for child in tree.to_dict()["children"]] == [750, 750]
    subprocess.run(
        [needs(shutil.which("dot"), "Graphviz")], input=tree.to_dot().encode(), capture_output=True, check=True
    )


def test_drop():
    weather = ROOT / "corpora/weather.tsv"
    assert [row["column"] for row in rows_of("columns", weather, "--drop", "outlook", "--drop", 1)] == [
        "Humidity",
        "Windy",
        "Temperature",
    ]
    assert "split on Humidity" in run("tree", weather, "--drop", "Outlook").stdout.splitlines()[0]
    assert "names the target" in refusal("tree", weather, "--drop", "Play?", "--target", "Play?")
    assert "no column 'Outlok'" in refusal("tree", weather, "--drop", "Outlok")


def written(tmp_path, cells):
    pd.DataFrame({"x": cells, "y": np.arange(len(cells)) * 2 // len(cells)}).to_csv(tmp_path / "t.csv", index=False)
    return tmp_path / "t.csv"


@pytest.mark.parametrize("unit", [" kg", "kg", " km/h", "°C", "公斤"])
def test_numbers_with_one_unit_are_numbers(tmp_path, unit):
    cells = [f"{n}.5{unit}" for n in range(60, 72)]
    for table in (written(tmp_path, cells), {"x": cells, "y": CLASSES}):
        assert rank_columns(table)[0]["cut"] == 66
    tree = DecisionTree().fit(tmp_path / "t.csv")
    assert tree.predict({"x": cells[-1:]}).tolist() == [1]
    assert tree.predict(written(tmp_path, [cells[0], cells[-1]]), header=True).tolist() == [0, 1]


@pytest.mark.parametrize("cells", [["3G", "4G", "5G"], ["1 kg", "2 kg", "3 kg", "4 kg", "5 kg", "6 lb"]])
def test_a_few_names_and_mixed_units_are_categories(tmp_path, cells):
    assert types(written(tmp_path, cells * 4)) == {"x": "categorical"}


def test_the_note_on_columns_set_apart_names_the_option_that_fits():
    notes = rank_columns({"name": list("abcdefghijkl"), "id": range(12), "y": CLASSES}).notes
    assert notes[2].endswith("unless categorical names them: name")
    assert notes[3].endswith("unless keep_numeric names them: id")


@pytest.mark.parametrize("cells", [["K", *range(1, 13)] * 20, [*range(1, 6)] * 50 + ["6+"] * 3])
def test_a_level_of_a_scale_is_no_stray(tmp_path, cells):
    assert types(written(tmp_path, cells)) == {"x": "categorical"}


def test_the_advice_names_every_stray(tmp_path):
    path = written(tmp_path, [*range(5, 17)] * 20 + ["<5", "<5", ">90", "(3)"])
    advice = refusal("columns", path).split(" add ")[1].split(", or ")[0]
    assert [(row["type"], row["missing"]) for row in rows_of("columns", path, *shlex.split(advice))] == [("numeric", 4)]


def test_accounting_negatives_are_numbers(tmp_path):
    assert rank_columns(written(tmp_path, ["(1,200.50)", "(3.50)", "1.50", "20.00"]))[0]["cut"] == -1


@pytest.mark.parametrize(
    ("values", "rows", "kind"), [(11, 286, "categorical"), (12, 300, "categorical"), (12, 30, "identifier")]
)
def test_a_small_set_of_values_is_not_too_many(values, rows, kind):
    table = {"x": [f"v{row % values}" for row in range(rows)], "y": np.arange(rows) * 2 // rows}
    assert types(table) == {"x": kind}


def test_the_selector_reads_cells_as_told():
    table = pd.DataFrame({"x": ["nil", *(f"1,{n}00" for n in range(9)), "2,000", "2,100"]})
    assert ColumnSelector(missing="nil", decimal=",", n_jobs=1).fit(table, CLASSES).scores_ == approx([1])
    with pytest.raises(InputError, match=r"missing=\['nil'\], or categorical='x'"):
        ColumnSelector().fit(table, CLASSES)


@pytest.mark.parametrize("call", [rank_columns, search_columns, DecisionTree().fit])
def test_options_are_checked(call):
    table = {"x": list("pq") * 6, "y": CLASSES}
    call(table, n_jobs=1)
    for bad in (
        {"n_jobs": 0},
        {"drop": 1.5},
        {"missing": [None]},
        {"decimal": ";"},
        {"target": 1.5},
        {"colour": "red"},
    ):
        with pytest.raises(InputError):
            call(table, **bad)


def test_a_row_of_totals_is_named_and_can_be_left_out(tmp_path):
    path = CASES / "total-row.xlsx"
    said = refusal("columns", path)
    assert "row 62: this looks like a row of totals" in said and "add --skip-footer 1, or --skip-footer 0" in said
    frame = pd.read_excel(path, engine="openpyxl")
    frame.to_parquet(tmp_path / "t.parquet")
    expected = rank_columns(frame[:-1])
    assert {row["column"]: row["p_value"] for row in expected}["面积"] > 0.05
    assert rows_of("columns", path, "--skip-footer", 1) == expected
    assert rank_columns(frame, skip_footer=1) == rank_columns(tmp_path / "t.parquet", skip_footer=1) == expected
    assert rank_columns(path, skip_footer=0).notes[0].startswith("61 rows")
    assert "the table is empty" in refusal("columns", path, "--skip-footer", 99)
    with pytest.warns(InputWarning, match="row 61: this looks like a row of totals"):
        ColumnSelector().fit(frame.iloc[:, :-1], frame.iloc[:, -1])


def test_a_footer_has_no_say_in_the_types(tmp_path):
    rows = "year,sales,y\n" + "".join(f"{2000 + n},{n % 5 + 3},{y}\n" for n, y in enumerate(CLASSES))
    write_files(tmp_path, {"clean.csv": rows, "footed.csv": rows + "Total,57,\nMean,4.75,\n"})
    assert rank_columns(tmp_path / "footed.csv", skip_footer=2) == rank_columns(tmp_path / "clean.csv")
    assert "add --skip-footer 2," in refusal("columns", tmp_path / "footed.csv", "--drop", "year")


@pytest.mark.parametrize("values", [2 ** np.arange(30), [1, -1, 2, -2, 1, 1], [0, 0, 0, 0, 7, 7]])
def test_a_sum_by_chance_is_no_total(values):
    assert types({"x": values, "y": np.arange(len(values)) % 2}) == {"x": "numeric"}


def test_versions_do_not_merge(tmp_path):
    path = CASES / "versions.csv"
    said = refusal("columns", path)
    assert "line 3: column version holds 3.1 and 3.10" in said
    assert "--keep-numeric version, or --categorical version" in said
    leaves_by_version = DecisionTree("id3").fit(path, categorical="version").to_dict()["children"]
    assert [leaf["values"] for leaf in leaves_by_version] == [["3.1"], ["3.10"], ["3.11"], ["3.9"]]
    assert types(path, keep_numeric="version") == {"version": "numeric"}
    for numbers in (["5", "5.0", "6", "7"], ["3.1", "3.10", "3.05", "4"], ["3.1", " 3.1", "3.2", "30"]):
        assert types(written(tmp_path, numbers * 2)) == {"x": "numeric"}


def test_many_amounts_in_mixed_units_are_named(tmp_path):
    path = CASES / "mixed-units.csv"
    assert "line 3: column weight holds numbers such as 12.5 kg, but also 551 g" in refusal("columns", path)
    assert types(path, categorical="weight") == {"weight": "categorical"}
    seats = [f"{row}{letter}" for row in range(1, 9) for letter in "ABC"]
    assert types(written(tmp_path, np.repeat(seats, 9))) == {"x": "categorical"}


def test_a_number_means_the_same_column_in_every_option():
    frame = pd.DataFrame({0: [5, 6] * 6, 1: [7, 8] * 6, 2: range(12), 3: CLASSES})
    assert types(frame, 3, drop=[1], categorical=0, keep_numeric=2) == {"0": "categorical", "2": "numeric"}


@pytest.mark.parametrize("estimator", [ColumnSelector(1), DecisionTree()])
def test_an_estimator_warns_of_the_columns_that_it_sets_apart(estimator):
    table = pd.DataFrame({"hours": range(12), "noise": [0, 1] * 6})
    with pytest.warns(InputWarning, match="unless keep_numeric names them: hours"):
        estimator.fit(table, CLASSES)


def test_a_json_key_that_comes_late_is_a_column(tmp_path):
    (tmp_path / "a.jsonl").write_text('{"a": "x", "y": "p"}\n' * 6000 + '{"a": "x", "y": "q", "late": "t"}\n')
    assert [row["column"] for row in rank_columns(tmp_path / "a.jsonl", "y")] == ["late", "a"]


def test_where_takes_a_frames_number_as_its_name():
    frame = pd.DataFrame({0: list("abab"), 1: list("uuuv"), 2: list("pqpq")})
    assert rank_columns(frame, 2, where={1: "u"}).notes[0].startswith("3 rows")
