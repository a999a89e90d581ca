"""Dates are ordered, wherever they come from."""

import datetime
import json
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from conftest import CASES, refusal, rows_of, run

from textgain import ColumnSelector, DecisionTree, InputError, InputWarning, rank_columns

DAYS = pd.date_range("2025-01-03", periods=20, freq="4D")  # the tenth is 8 February
Y = ["early"] * 10 + ["late"] * 10
SWAPPABLE = ["01/02/2025", "02/02/2025", "03/02/2025", "01/03/2025", "02/03/2025", "03/03/2025"]


def written(tmp_path, name="t.csv", **columns):
    pd.DataFrame(columns).to_csv(tmp_path / name, index=False)
    return tmp_path / name


def best(table, *target, **options):
    row = rank_columns(table, *target, **options)[0]
    return row["type"], row["gain"], row["cut"]


def test_a_tree_cuts_at_the_date_that_decides():
    frame = pd.read_csv(CASES / "dates.csv")
    root = json.loads(run("tree", CASES / "dates.csv", "--format", "json").stdout)
    before, after = root["children"]
    assert (root["column"], len(before["counts"]), len(after["counts"])) == ("signup", 1, 1)
    assert (frame.signup <= before["up_to"]).sum() == before["rows"]
    assert f"signup ≤ {before['up_to']}  " in run("tree", CASES / "dates.csv").stdout


@pytest.mark.parametrize(
    "form",
    [
        "%Y-%m-%d",
        "%Y/%m/%d",
        "%Y年%m月%d日",
        "%d.%m.%Y",
        "%d/%m/%Y",
        "%m/%d/%y",
        "%d-%m-%Y %H:%M",
        "%Y-%m-%dT%H:%M:%SZ",
    ],
)
def test_dates_in_text(tmp_path, form):
    cells = [day.strftime(form) for day in DAYS]
    assert best(written(tmp_path, day=cells, y=Y)) == best({"day": cells}, Y) == ("date", 1, "2025-02-10")


def test_a_tree_of_any_source_predicts_on_any_other(tmp_path):
    frame = pd.DataFrame({"day": DAYS, "y": Y})
    frame.to_excel(tmp_path / "t.xlsx", index=False)
    frame.to_parquet(tmp_path / "t.parquet")
    frame.to_json(tmp_path / "t.jsonl", orient="records", lines=True, date_format="iso")
    sources = [
        *tmp_path.iterdir(),
        frame,
        frame.assign(day=DAYS.tz_localize("UTC").tz_convert("Asia/Tokyo")),
        pl.DataFrame({"day": list(DAYS.date), "y": Y}),
        pa.table(frame),
        {"day": list(DAYS.date), "y": Y},
        {"day": DAYS.to_numpy().astype("datetime64[D]"), "y": Y},
    ]
    for source in sources:
        assert best(source) == ("date", 1, "2025-02-10")
        tree = pickle.loads(pickle.dumps(DecisionTree().fit(source)))
        assert [tree.predict(other).tolist() for other in sources] == [Y] * len(sources)
    assert tree.predict({"day": ["1999-12-31", "2025-02-10", "2025-02-11"]}).tolist() == ["early", "early", "late"]
    with pytest.raises(InputError, match="must hold dates"):
        tree.predict({"day": [1, 2]})


@pytest.mark.parametrize(
    ("early", "late", "cut"),
    [
        ("2025-01-01", "2025-01-02", "2025-01-01"),
        ("2025-01-01 11:00 AM", "2025-01-01 1:00 PM", "2025-01-01T12:00"),
        ("2025-01-01T12:00+02:00", "2025-01-01T06:00:30-0500", "2025-01-01T10:30"),
        ("1900-01-01 00:00:00.25", "1900-01-01 00:00:00.75", "1900-01-01T00:00:00.500"),
        ("12/31/99", "1/2/00", "2000-01-01"),
    ],
)
def test_times_and_zones(tmp_path, early, late, cut):
    assert best(written(tmp_path, day=[early, late], y=["a", "b"]), header=True) == ("date", 1, cut)


def test_day_and_month_that_could_be_swapped(tmp_path):
    path = written(tmp_path, day=SWAPPABLE, y=list("aaabbb"))
    said = refusal("columns", path)
    assert "line 2: 01/02/2025 in column day" in said and "add --day-first or --no-day-first" in said
    assert rows_of("columns", path, "--day-first")[0]["cut"] == "2025-02-16"
    assert rows_of("columns", path, "--no-day-first")[0]["gain"] < 1
    assert ColumnSelector(day_first=True).fit(pd.DataFrame({"day": SWAPPABLE}), list("aaabbb")).scores_ == [1]
    assert best(written(tmp_path, day=SWAPPABLE, other=["31/01/2025"] * 6, y=list("aaabbb")))[2] == "2025-02-16"


def test_a_tree_remembers_the_order_of_day_and_month(tmp_path):
    tree = DecisionTree().fit(written(tmp_path, day=DAYS.strftime("%d/%m/%Y"), y=Y))
    assert [tree.predict({"day": ["01/03/2025"]}, day_first=told)[0] for told in (None, False)] == ["late", "early"]


@pytest.mark.parametrize("stray", ["soon", "2025-02-30", "0000-00-00"])
def test_a_stray_among_dates_is_named(tmp_path, stray):
    path = written(tmp_path, day=[*DAYS.strftime("%Y-%m-%d")[:-2], "", stray], y=Y)
    assert f"line 21: column day holds dates, but also '{stray}'" in refusal("columns", path)
    assert [(row["type"], row["missing"]) for row in rank_columns(path, missing=stray)] == [("date", 2)]


def test_a_date_as_a_marker_a_category_or_the_target():
    frame = pd.DataFrame({"day": [datetime.datetime(1970, 1, 1), pd.NaT, *DAYS[2:]]})
    assert [rank_columns(frame, Y, missing=marker)[0]["missing"] for marker in (0, "1970-01-01")] == [1, 2]
    assert best(frame, Y, categorical="day")[0] == "categorical"
    tree = DecisionTree().fit({"x": [1, 2] * 3, "day": np.tile(DAYS[:2], 3)})
    assert tree.classes_.tolist() == ["2025-01-03", "2025-01-07"]


@pytest.mark.parametrize("cells", [["1.2.10", "1.2.11"], ["20-45-77", "30-11-22"], ["555-12-3456", "555-13-3456"]])
def test_versions_and_codes_are_no_dates(tmp_path, cells):
    assert best(written(tmp_path, x=cells * 5, y=["a", "b"] * 5))[0] == "categorical"


def test_years_that_could_be_of_either_century_are_not_put_in_order():
    born = [f"1/31/{year}" for year in range(50, 90)]
    assert rank_columns({"born": born}, ["old"] * 20 + ["young"] * 20)[0]["cut"] is None


@pytest.mark.parametrize(
    ("name", "head"),
    [
        ("t.arff", '@relation r\n@attribute day date "yyyy-MM-dd"\n@attribute y {a,b}\n@data\n'),
        ("t.tab", "day,y\ntime,discrete\n,class\n"),
    ],
)
def test_declared_dates_are_ordered(tmp_path, name, head):
    (path := tmp_path / name).write_text(head + "".join(f"2025-01-{n},{'ab'[n > 19]}\n" for n in range(10, 30)))
    assert DecisionTree().fit(path).predict({"day": ["2024-12-31", "2025-02-01"]}).tolist() == ["a", "b"]


def test_a_warning_names_the_line_that_called():
    with pytest.warns(InputWarning, match="had no effect") as caught:
        DecisionTree().fit({"x": [1, 2, 3, 4], "y": list("aabb")}, missing="none such")
    assert caught[0].filename == __file__
