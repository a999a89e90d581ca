import csv
import itertools
import json
import math

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from conftest import ROOT, refusal, rows_of, run, write_files
from pytest import approx
from scipy import stats
from sklearn.metrics import mutual_info_score
from sklearn.utils.estimator_checks import parametrize_with_checks

from textgain import (
    ColumnSelector,
    DecisionTree,
    InputError,
    conditional_entropy,
    entropy,
    gini,
    rank_columns,
    search_columns,
)
from textgain.scoring.measures import chi_square_log_p, f_log_p
from textgain.tables.ranking import grouping, splits, thresholds

WEATHER, WATERMELON = ROOT / "corpora/weather.tsv", ROOT / "corpora/watermelon.csv"


def by_name(*arguments, **options):
    return {row["column"]: row for row in rank_columns(*arguments, **options)}


def test_entropy_and_gini():
    assert [entropy([1] * n) for n in (2, 4, 16)] == [1, 2, 4]
    assert (entropy([80, 20]), entropy([0.8, 0.2]), entropy("aaaab")) == approx([0.721928] * 3, abs=1e-6)
    assert entropy([100, 0]) == 0
    assert entropy([1, 1], base=math.e) == approx(math.log(2))
    die = range(1, 7)
    assert entropy(labels=die) == approx(2.584963)
    assert conditional_entropy(die, [face % 2 for face in die]) == approx(1.584963)
    assert (1 - gini([80, 20]), 0.3 * (1 - gini([2400, 600]))) == approx((0.68, 0.204))
    play = pd.read_csv(WEATHER, sep="\t")["Play?"]
    assert (entropy(play), gini(play)) == approx((0.940286, 0.459184), abs=1e-6)
    assert entropy(pd.read_csv(WATERMELON)["好瓜"]) == approx(0.997503)
    for bad in ([], [0, 0], [-1, 2], [1, np.nan]):
        with pytest.raises(InputError):
            entropy(bad)


def test_the_weather_table():
    expected = {
        "day of month": (0.940286, 3.807355, 0.246966, 0.459184, 14.0),
        "Outlook": (0.246750, 1.577406, 0.156428, 0.116327, 3.546667),
        "Humidity": (0.151836, 1.0, 0.151836, 0.091837, 2.8),
        "Windy": (0.048127, 0.985228, 0.048849, 0.030612, 0.933333),
        "Temperature": (0.029223, 1.556657, 0.018773, 0.018707, 0.570370),
    }
    rows = rows_of("columns", WEATHER, "--categorical", "day of month")
    assert [row["column"] for row in rows] == list(expected)
    for row in rows:
        found = [row[name] for name in ("gain", "intrinsic_value", "gain_ratio", "gini_gain", "chi2")]
        assert found == approx(expected[row["column"]], abs=1e-6)
    assert rows[1]["p_value"] == approx(stats.chi2.sf(3.546667, 2))


def test_an_identifier_is_listed_apart_and_never_picked():
    rows = rank_columns(WEATHER, sort="gain-ratio")
    assert (rows[-1]["column"], rows[-1]["type"], rows[-1]["picked_by"]) == ("day of month", "identifier", [])
    assert [row["picked_by"] for row in rows[:2]] == [["ID3", "C4.5", "CART"], []]
    random = np.random.default_rng(0)
    table = {
        "name": [f"n{min(row, 95)}" for row in range(100)],
        "shuffled": [*random.permutation(99), None],
        "user_id": random.integers(10**9, size=100),
        "price": random.integers(10**9, size=100),
        "weight": random.random(100),
        "y": [0, 1] * 50,
    }
    assert {row["column"] for row in rank_columns(table) if row["type"] == "numeric"} == {"price", "weight"}


def test_numbers_that_only_look_like_a_counter():
    table = {"hours": range(1, 11), "age": [23, 21, 25, 22, 24, 20, 29, 26, 28, 27], "y": [0] * 5 + [1] * 5}
    assert [row["type"] for row in rank_columns(table)] == ["numeric", "identifier"]
    assert by_name(table, keep_numeric="hours")["hours"]["cut"] == 5.5


def test_unusual_data_frames():
    y = list("abab")
    frame = pd.DataFrame({"big": [2**60, 2**60 + 1] * 2, "day": pd.to_datetime(["2020-01-01", "2020-01-02"] * 2)})
    frame["bin"], frame["sparse"] = pd.cut([1, 9, 1, 9], 2), pd.arrays.SparseArray([0, 1.5, 0, 1.5])
    assert [row["gain"] for row in rank_columns(frame, pd.DataFrame(y), categorical="big")] == [1] * 4
    assert json.dumps(DecisionTree().fit(frame[["bin", "day"]]).to_dict())
    assert rank_columns(pd.DataFrame({1: y, 2: y, 0: y}), 2)[1]["column"] == "0"
    twins = pd.DataFrame([[0, 0], [0, 1], [1, 0], [1, 1]], columns=["x", "x"])
    assert DecisionTree().fit(twins, y).predict(twins).tolist() == y
    assert entropy(pd.Series([0, 1, 1, 0], dtype="category")) == conditional_entropy(y, twins.iloc[:, :1]) == 1


def test_the_watermelon_table():
    rows = by_name(WATERMELON)
    gains = {"纹理": 0.380592, "脐部": 0.289159, "根蒂": 0.142675, "敲声": 0.140781, "色泽": 0.108125, "触感": 0.006046}
    gains |= {"含糖率": 0.349294, "密度": 0.262439}
    assert {name: rows[name]["gain"] for name in gains} == approx(gains, abs=1e-6)
    assert (rows["含糖率"]["cut"], rows["密度"]["cut"], rows["编号"]["type"]) == (0.126, 0.3815, "identifier")


def test_a_numeric_target(real):
    done = run("columns", real / "tables/cpu.with.vendor.arff")
    assert "target class, read as a number" in done.stderr
    vendor = by_name(real / "tables/cpu.with.vendor.arff")["vendor"]
    assert (vendor["variance_reduction"], vendor["f"]) == approx((8307.669242, 3.302423), abs=1e-6)
    assert vendor["p_value"] == approx(stats.f.sf(3.302423, 29, 179), rel=1e-4)


def test_every_score_of_weka(real):
    expected = list(csv.DictReader((real / "tables/weka-scores.tsv").read_text().splitlines(), delimiter="\t"))
    assert len(expected) == 28
    for line in expected:
        row = by_name(real / "tables" / line["table"], numeric="mdl")[line["column"]]
        for name in ("gain", "gain_ratio", "chi2"):
            assert row[name] == approx(float(line[name]), abs=1e-6), line


@pytest.mark.parametrize("seed", range(5))
def test_the_best_threshold_with_missing_values_equals_brute_force(seed):
    random = np.random.default_rng(seed)
    x, y = random.normal(size=60).round(1), random.integers(4, size=60)
    x[random.random(60) < 0.2] = np.nan
    best = max(mutual_info_score(y, np.where(np.isnan(x), 2, x > cut)) for cut in x[~np.isnan(x)]) / math.log(2)
    (row,) = rank_columns({"x": x}, y)
    assert (row["gain"], row["missing"]) == (approx(best), np.isnan(x).sum())
    test = stats.chi2_contingency(pd.crosstab(np.where(np.isnan(x), 2, x > row["cut"]), y))
    assert row["chi2"] == approx(test.statistic)
    assert row["p_value"] > test.pvalue  # which takes the cut as given


@pytest.mark.parametrize("seed", range(12))
def test_the_shortcut_for_long_columns_finds_the_same_splits(seed, monkeypatch):
    random = np.random.default_rng(seed)
    y = random.integers(2 + seed % 4, size=3000)
    table = {f"x{n}": (random.normal(size=3000) + y * n / 9).round(n % 3 * 2) for n in range(5)}
    table["x4"][random.random(3000) < 0.1] = np.nan
    table["empty"] = np.full(3000, np.nan)

    def results():
        trees = [DecisionTree(name, max_depth=2, min_leaf=1 + seed * 20) for name in ("id3", "cart", "chaid")]
        return rank_columns(table, y), [tree.fit(table, y).to_dict() for tree in trees]

    expected = results()
    monkeypatch.setattr(thresholds, "MANY_ROWS", 0)
    monkeypatch.setattr(thresholds, "BLOCK", 16)
    assert results() == expected


@pytest.mark.parametrize("target_type", ["classes", "numeric"])
@pytest.mark.parametrize("min_leaf", [1, 4])
def test_columns_and_nodes_split_together_as_they_do_alone(target_type, min_leaf, monkeypatch):
    random = np.random.default_rng(min_leaf)
    y = random.integers(3, size=120)
    table = {f"x{n}": (random.normal(size=120) + y).round(n) for n in range(3)}
    table["x1"][random.random(120) < 0.2] = np.nan
    table |= {f"k{n}": np.char.add("v", (random.integers(n, size=120) + y).astype(str)) for n in (2, 6, 14)}

    def results():
        trees = [DecisionTree(name, min_leaf=min_leaf) for name in splits.RULES]
        drawn = [tree.fit(table, y, target_type=target_type).to_text() for tree in trees]
        return str(rank_columns(table, y, target_type=target_type)), drawn

    expected = results()
    for module in (grouping, splits):
        monkeypatch.setattr(module, "BATCH", 1)
    assert results() == expected


def test_logs_of_p_values_join_smoothly_where_they_underflow():
    assert chi_square_log_p(5000, 2) == approx(-2500)  # exactly exp(−x/2)
    assert chi_square_log_p(5000, 1) == approx(math.log(2) + stats.norm.logsf(5000**0.5))
    assert f_log_p(5000, 2, 1000) == approx(-500 * math.log(11))  # exactly (1 + 2f/d)^(−d/2)


def test_a_constant_column_scores_zero():
    for target in (list("aabbab"), [0.5, 1, 2, 3, 4, 9]):
        for row in rank_columns({"text": ["k"] * 6, "number": [1.5] * 6, "empty": [None] * 6}, target):
            scores = {value for name, value in row.items() if isinstance(value, float) and name != "p_value"}
            assert (scores, row["p_value"], row["picked_by"]) == ({0}, 1, [])


@pytest.mark.parametrize("load", [pd.read_csv, pl.read_csv, lambda path: pa.table(pl.read_csv(path))])
def test_data_frames(load):
    assert rank_columns(load(WATERMELON), "好瓜") == rank_columns(WATERMELON)


def test_every_format_and_decimal_commas(tmp_path):
    frame = pd.read_csv(WATERMELON)
    frame.to_csv(tmp_path / "t.csv", sep=";", decimal=",", index=False)
    (tmp_path / "t.csv").write_text("\ufeffMelons;;\n\n" + (tmp_path / "t.csv").read_text())
    frame.to_excel(tmp_path / "t.xlsx", index=False)
    frame.to_parquet(tmp_path / "t.parquet")
    frame.to_json(tmp_path / "t.json", orient="records")
    for path in tmp_path.iterdir():
        assert rank_columns(path) == rank_columns(WATERMELON), path


def test_declared_types_win_and_options_override(tmp_path):
    rows = "1,1,1\n2,5,2\n3,9,1\n2,7,2\n"
    head = "@relation r\n@attribute a {1,2,3}\n@attribute b real\n@attribute c numeric\n@data\n"
    write_files(tmp_path, {"t.arff": head + rows, "t.csv": "a,b,c\n" + rows, "bare.csv": "0.5,x\n0.7,x\n0.9,y\n"})
    assert by_name(tmp_path / "t.arff")["a"]["type"] == "categorical"
    assert by_name(tmp_path / "t.arff")["a"]["f"] == math.inf
    assert rows_of("columns", tmp_path / "t.arff")[0]["f"] == math.inf
    assert by_name(tmp_path / "t.csv", categorical="a")["a"]["gain"] == 1
    assert "f" in by_name(tmp_path / "t.csv", target_type="numeric")["a"]
    assert by_name(tmp_path / "bare.csv")["1"]["cut"] == 0.8


@pytest.mark.parametrize(
    ("cells", "cut"),
    [(["1.234,5", "999", "NA"], 1116.75), (["$1,000.50", "−$0.50", ""], 500), (["12 %", "1e+1%", "?"], 11)],
)
def test_numbers_as_people_write_them(tmp_path, cells, cut):
    write_files(tmp_path, {"t.tsv": "x\ty\n" + "".join(f"{cell}\t{y}\n" for cell, y in zip(cells, "abb", strict=True))})
    (row,) = rank_columns(tmp_path / "t.tsv")
    assert (row["cut"], row["missing"]) == (cut, 1)


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("a,b\nx,p\ny,q\n", ["--target", "c"], "no column 'c'; give --target a number or one of: a, b"),
        ("a,b\nx,p\ny,p\n", [], "only one class"),
        ("a,b\n", [], "empty"),
        ("", [], "empty"),
        ("a,b\nx,p\ny,\n", [], "line 3: the target b is missing"),
        ("a;b\n1,234;p\n950;q\n", [], "line 2: 1,234 in column a may hold a decimal comma"),
        ("a,b\n" + "".join(f"{n}.5,p\n" for n in range(12)) + "unknown,q\n", [], "line 14: column a holds numbers"),
        ("a,b\nSun,p\nsun,q\n", [], "differ only in letter case"),
        ("1,2\n5,0\n6,1\n", [], "--header or --no-header"),
    ],
)
def test_bad_tables(tmp_path, content, options, message):
    assert message in refusal("columns", write_files(tmp_path, {"t.csv": content}) / "t.csv", *options)


def test_the_searches_on_weather():
    forward = rows_of("columns", WEATHER, "--search", "forward")
    assert [step["column"] for step in forward] == ["Outlook", "Humidity", "Windy"]
    assert [step["gain"] for step in forward] == approx([0.246750, 0.600651, 0.940286], abs=1e-6)
    backward = search_columns(WEATHER, direction="backward")
    assert (backward[-1]["column"], backward[-1]["gain"]) == ("Temperature", approx(0.940286))
    assert search_columns(WEATHER, direction="backward", k=2)[-1]["gain"] == approx(0.600651)
    both = search_columns(WEATHER, direction="bidirectional")
    steps = [("add", "Outlook"), ("drop", "Temperature"), ("add", "Humidity"), ("drop", "Windy")]
    assert [(step["action"], step["column"]) for step in both] == steps
    other = pd.read_csv(WEATHER, sep="\t").drop(columns="Humidity")
    assert search_columns(other)[-1]["gain"] == approx(0.940286)


def test_only_a_backward_search_sees_exclusive_or():
    table = pd.DataFrame(itertools.product("ab", repeat=3), columns=["p", "q", "noise"])
    assert search_columns(table, table.p == table.q)[-1]["subset"] == []
    assert search_columns(table, table.p == table.q, direction="backward")[-1]["subset"] == ["p", "q"]


def test_the_selector_keeps_names():
    frame = pd.read_csv(WEATHER, sep="\t")
    X, y = frame.iloc[:, :-1], frame["Play?"]
    assert ColumnSelector(2).set_output(transform="pandas").fit_transform(X, y).equals(X[["Outlook", "Humidity"]])
    assert ColumnSelector(search="backward").fit(X, y).get_feature_names_out().tolist() == [
        "Outlook",
        "Humidity",
        "Windy",
    ]
    assert ColumnSelector(criterion="chi2").fit(X, y).scores_[1] == approx(3.546667)


@parametrize_with_checks([ColumnSelector(), ColumnSelector(2, search="backward")])
def test_the_estimator_checks(estimator, check, monkeypatch):
    monkeypatch.setenv("SCIPY_ARRAY_API", "1")  # or else one check skips itself
    check(estimator)
