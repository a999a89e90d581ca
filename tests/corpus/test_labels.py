"""A label is spelled by one rule, whatever its format, and a doubt about it is a question."""

import json
import re
from collections import Counter
from decimal import Decimal

import dask.dataframe as dd
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import writers
from conftest import CASES, write_files

from textgain import InputError, count_terms, read_corpus
from textgain.corpus import streams


def labels_of(path, **options):
    return read_corpus(path, **options).labels


def saved(folder, labels):
    return writers.save(folder / "c.csv", ["x"] * len(labels), labels)


def test_a_stored_number_goes_by_its_value(tmp_path):
    assert labels_of(CASES / "number-labels.jsonl") == ["1.1", "1.1", "2.5"]
    values, expected = [3.0, 4.5, 0.1, 1e-7], ["3", "4.5", "0.1", "1e-07"]
    for name in ("parquet", "jsonl", "json", "xlsx"):
        assert labels_of(writers.save(tmp_path / f"c.{name}", list("wxyz"), values)) == expected
    decimals = pa.array(map(Decimal, expected), pa.decimal128(12, 8))
    for column in (pa.array(values, pa.float32()), decimals, pa.array([[value] for value in values])):
        pq.write_table(pa.table({"text": list("wxyz"), "label": column}), tmp_path / "c.parquet")
        assert labels_of(tmp_path / "c.parquet") == expected


@pytest.mark.parametrize("order", [["3", "4.5", "5", "5.0"], ["4.5", "5.0", "3", "5"], ["5", '"3"', "5.0", "4.5"]])
def test_a_number_is_the_same_class_in_every_chunk(tmp_path, monkeypatch, order):
    monkeypatch.setattr(streams, "CHUNK_BYTES", 1000)
    monkeypatch.setattr(streams, "START_BYTES", 1000)
    write_files(tmp_path, {"c.jsonl": "".join(f'{{"text": "x", "label": {label}}}\n' * 300 for label in order)})
    assert Counter(labels_of(tmp_path / "c.jsonl")) == {"3": 300, "4.5": 300, "5": 600}


@pytest.mark.parametrize("name", ["parquet", "jsonl", "json", "xlsx"])
def test_a_truth_value_is_spelled_as_in_json(tmp_path, name):
    assert labels_of(writers.save(tmp_path / f"c.{name}", ["x", "y"], [True, False])) == ["true", "false"]


@pytest.mark.parametrize("mark", "#;/+&:^~@*")
def test_any_mark_between_labels_is_a_question(tmp_path, mark):
    path = write_files(tmp_path, {"c.csv": (CASES / "doccano.csv").read_text().replace("#", mark)}) / "c.csv"
    with pytest.raises(InputError, match=f"line 3: .* add label_separator='{re.escape(mark)}' to split"):
        labels_of(path)
    assert labels_of(path, label_separator=mark)[:3] == ["billing", ("billing", "urgent"), ("billing", "urgent")]


def test_marks_that_belong_to_a_name_are_no_question(tmp_path):
    labels = ["spam", "non-spam", "not_spam", "4", "5", "4.5", "-4", "5+", "Money", "Money (fees, refunds)", "क", "किक"]
    assert labels_of(saved(tmp_path, labels)) == labels


def test_a_separator_inside_brackets_parts_nothing(tmp_path):
    counts = count_terms(read_corpus(CASES / "forms.csv", text=2, label_separator=","))
    assert list(counts.classes) == ["Account", "Delivery", "Money (fees, refunds)", "Other"]
    assert labels_of(saved(tmp_path, [":(,:)"]), label_separator=",") == [(":(", ":)")]


@pytest.mark.parametrize(
    ("name", "options", "line"), [("labelstudio.csv", {}, 2), ("qualtrics.csv", {"text": "Q2", "label": "Q1"}, 3)]
)
def test_a_json_object_is_no_class(name, options, line):
    with pytest.raises(InputError, match=f"line {line}: the label .* is a JSON object"):
        labels_of(CASES / name, **options)


def test_several_columns_of_class_names(tmp_path):
    assert labels_of(CASES / "jira.csv", text=1, label=[3, 4])[:2] == ["billing", ("billing", "urgent")]
    write_files(tmp_path, {"c.csv": "text,p,q,r,late\nw,a,b,,1\nx,,b,,0\ny,a,a,,0\nz,,,,1\n"})
    path = tmp_path / "c.csv"
    assert labels_of(path, label=["p", "q", "r"], skip_unlabelled=True) == [("a", "b"), "b", "a"]
    assert labels_of(path, label=["p", "late"]) == [("a", "late"), (), "a", "late"]
    with pytest.raises(InputError, match="line 5: the label is missing"):
        labels_of(path, label=["p", "q"])


def test_numbers_in_several_columns_are_flags_unless_told(tmp_path):
    path = write_files(tmp_path, {"c.csv": "text,p,q\nx,1,0\ny,7,\n"}) / "c.csv"
    with pytest.raises(InputError, match=r"line 3: column p holds '7', .* label_type='classes'"):
        labels_of(path, label=["p", "q"])
    assert labels_of(path, label=["p", "q"], label_type="classes") == [("0", "1"), "7"]


def test_lists_that_dask_has_made_strings(tmp_path):
    frame = pd.DataFrame({"text": ["a b", "b c", "c d", "d a"], "label": [["p", "x"], ["p"], ["x"], ["p", "x"]]})
    frame.to_json(tmp_path / "c.jsonl", orient="records", lines=True)
    for collection in (dd.from_pandas(frame, npartitions=2), dd.read_json(tmp_path / "c.jsonl")):
        for counts in (count_terms(collection), count_terms(collection.text, collection.label)):
            assert (list(counts.classes), list(counts.class_sizes)) == (["p", "x"], [3, 3])


def test_categories_from_polars(tmp_path):
    frame = pl.DataFrame({"text": ["x", "y"], "label": ["a", "b"], "tags": [["p"], ["p", "q"]], "other": ["m", "n"]})
    frame.cast({"label": pl.Categorical, "other": pl.Categorical}).write_ipc(path := tmp_path / "c.arrow")
    assert labels_of(path) == ["a", "b"]
    assert labels_of(path, label="tags", where={"other": "n"}) == [("p", "q")]


def test_a_negative_code_in_a_list_is_missing(tmp_path):
    features = {"label": {"feature": {"names": ["a", "b"], "_type": "ClassLabel"}, "_type": "Sequence"}}
    table = pa.table({"text": list("vwxyz"), "label": [[0, -1], [1, -1], [-1], None, [0, 1]]})
    metadata = {"huggingface": json.dumps({"info": {"features": features}})}
    pq.write_table(table.replace_schema_metadata(metadata), tmp_path / "c.parquet")
    assert labels_of(tmp_path / "c.parquet", labelled=False) == ["0", "1", None, None, ("0", "1")]


def test_lists_of_bytes_are_classes_and_a_map_is_none(tmp_path):
    scores = pa.array([[("a", 1)], [("b", 0)]], pa.map_(pa.string(), pa.int8()))
    pq.write_table(pa.table({"text": ["x", "y"], "tags": [[b"a"], [b"a", b"b"]], "scores": scores}), tmp_path / "c.pq")
    assert labels_of(tmp_path / "c.pq", label="tags") == ["a", ("a", "b")]
    with pytest.raises(InputError, match="row 1: the label is a nested value"):
        labels_of(tmp_path / "c.pq", label="scores")


def test_long_whole_numbers_stay_apart_beside_a_fraction(tmp_path):
    labels = [str(2**53), str(2**53 + 1), "1.5"]
    (tmp_path / "a.jsonl").write_text("".join(f'{{"text": "a", "label": {label}}}\n' for label in labels))
    assert read_corpus(tmp_path / "a.jsonl").labels == labels


def test_options_pick_rows_as_python_spells_them(tmp_path):
    (tmp_path / "a.csv").write_text("text,label,n,ok\na,x,1.0,True\nb,y,1,true\nc,z,2,False\n")
    for options in ({"where": {"n": 1.0}}, {"where": {"ok": True}}, {"classes": "x\ny"}):
        assert read_corpus(tmp_path / "a.csv", **options).labels == ["x", "y"]
