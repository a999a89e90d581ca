import pandas as pd
import pytest
from conftest import ROOT, refusal, rows_of, run
from pytest import approx

from textgain import explain_column, rank_columns

WEATHER, WATERMELON = ROOT / "corpora/weather.tsv", ROOT / "corpora/watermelon.csv"


def test_the_worked_values_of_outlook():
    (row,) = rows_of("columns", WEATHER, "--explain", "outlook")
    measures = [row[name] for name in ("entropy", "weighted", "gain", "intrinsic_value", "gain_ratio")]
    assert measures == approx([0.940286, 0.693536, 0.246750, 1.577406, 0.156428], abs=1e-6)
    assert [part["counts"] for part in row["parts"]] == [{"yes": 4}, {"yes": 3, "no": 2}, {"yes": 2, "no": 3}]
    assert [part["entropy"] for part in row["parts"]] == approx([0, 0.970951, 0.970951], abs=1e-6)


def test_the_prose_has_each_sum():
    text = run("columns", WEATHER, "--explain", "Outlook").stdout
    assert text == f"{explain_column(WEATHER, column='Outlook')}\n"
    assert "4/14·0.000000 + 5/14·0.970951 + 5/14·0.970951 = 0.693536" in text
    assert "0.940286 − 0.693536 = 0.246750 bits" in text and "0.246750 / 1.577406 = 0.156428" in text


def test_a_number_is_cut():
    (row,) = explanation = explain_column(WATERMELON, column="密度")
    assert (row["cut"], row["gain"]) == approx((0.3815, 0.262439), abs=1e-6)
    assert "密度 ≤ 0.3815" in str(explanation)


def test_a_numeric_target_has_variances(real):
    (row,) = explanation = explain_column(real / "tables/cpu.with.vendor.arff", column="vendor")
    assert row["variance"] - row["weighted"] == approx(row["variance_reduction"]) == approx(8307.669242)
    assert "23835.169 − 15527.499 = 8307.669" in str(explanation)


@pytest.mark.parametrize("numeric", ["best", "mdl"])
def test_the_sums_give_the_ranking_for_every_kind_of_column(numeric):
    table = pd.read_csv(WATERMELON).assign(same=1.5, day=pd.date_range("2025-01-01", periods=17))
    table.loc[[0, 9], ["密度", "纹理"]] = None
    for ranked in rank_columns(table, "好瓜", numeric=numeric):
        (row,) = explanation = explain_column(table, "好瓜", column=ranked["column"], numeric=numeric)
        assert row["entropy"] - row["weighted"] == approx(ranked["gain"])
        assert (row["cut"], row["gain_ratio"]) == (ranked["cut"], approx(ranked["gain_ratio"]))
        assert sum(part["rows"] for part in row["parts"]) == 17 and "gain / IV" in str(explanation)


def test_a_number_counts_the_columns_that_are_left_out_too():
    names = WEATHER.read_text().splitlines()[0].split("\t")
    assert rows_of("columns", WEATHER, "--drop", 1, "--explain", 3)[0]["column"] == names[2]
    assert explain_column(pd.DataFrame([["a", "b", "c"], ["a", "c", "d"]]), column=1)[0]["column"] == "1"


def test_only_a_ranked_column_is_explained():
    assert "give --explain a number or one of" in refusal("columns", WEATHER, "--explain", "Outlok")
    assert "is the target" in refusal("columns", WEATHER, "--explain", "Play?")
    assert "leave out --search" in refusal("columns", WEATHER, "--explain", "Outlook", "--search", "forward")
