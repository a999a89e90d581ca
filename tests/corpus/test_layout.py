"""Which rows and columns are read: the header, `where`, and dotted names."""

import json
import re
import shlex

import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from conftest import CASES, refusal, rows_of, run, write_files

from textgain import DecisionTree, InputError, rank_columns, read_corpus
from textgain.corpus.formats import json_records

FRAME = pd.DataFrame(
    {"text": list("uvwxyz"), "label": list("ababab"), "part": list("ppqqrr"), "stars": [1.0, 1, 1, 2.5, 2.5, None]}
)
WRITERS = {
    "csv": lambda frame, path: frame.to_csv(path, index=False, float_format="%g"),
    "jsonl": lambda frame, path: frame.to_json(path, orient="records", lines=True),
    "json": lambda frame, path: frame.to_json(path, orient="records"),
    "parquet": lambda frame, path: frame.to_parquet(path),
    "arrow": lambda frame, path: pl.from_pandas(frame).write_ipc(path),
    "xlsx": lambda frame, path: frame.to_excel(path, index=False),
}


def written(folder, name, frame=FRAME):
    WRITERS[name](frame, folder / f"c.{name}")
    return folder / f"c.{name}"


def pairs(path, **options):
    corpus = read_corpus(path, **options)
    return list(zip(corpus.labels, corpus.texts, strict=True))


@pytest.mark.parametrize("name", WRITERS)
def test_where_keeps_the_rows_that_meet_every_condition(tmp_path, name):
    path = written(tmp_path, name)
    for where, texts in (
        ({"part": "q"}, "wx"),
        ({"Part": ["p", "r"]}, "uvyz"),
        ({3: "q", "stars": 1.0}, "w"),
        ({"stars": None}, "z"),
        (["part=q", "part=r", "stars=2.5"], "xy"),
    ):
        assert read_corpus(path, where=where).texts == list(texts)


def test_where_counts_what_it_leaves_out_and_lists_the_values():
    path = CASES / "prodigy.jsonl"
    summary = run("select", path, "--where", "answer=accept").stderr
    assert "8 documents, 2 classes" in summary and "4 rows left out by --where" in summary
    assert "no row matches --where answer=yes; answer holds 'accept', 'reject'" in refusal(
        "select", path, "--where", "answer=yes"
    )
    assert "no column 'reply'; give --where" in refusal("select", path, "--where", "reply=accept")
    assert "COLUMN=VALUE" in refusal("select", path, "--where", "answer")


def test_a_row_that_is_left_out_needs_no_label(tmp_path):
    write_files(
        tmp_path, {"c.csv": "text,label,done\nx,,no\ny,a,yes\n", "t.csv": "text,done\nx,no\ny,yes\n", "l": "a\nb"}
    )
    assert pairs(tmp_path / "c.csv", where={"done": "yes"}) == [("a", "y")]
    assert pairs(tmp_path / "t.csv", label_file=tmp_path / "l", where={"done": "yes"}) == [("b", "y")]


def test_where_has_no_effect_on_files_that_are_documents(tmp_path):
    write_files(tmp_path, {"a/1": "x", "b/1": "y"})
    assert "--where had no effect" in run("select", tmp_path, "--where", "a=b").stderr


def test_where_in_tables(tmp_path):
    frame = pd.DataFrame({"x": ["1", "2", "3", "?", "odd", "4"], "part": list("ppppqp"), "y": list("aabbca")})
    expected = list(rank_columns(frame[frame.part == "p"], drop="part"))
    for table in (
        frame,
        pl.from_pandas(frame),
        pa.table(frame),
        frame.to_dict("list"),
        written(tmp_path, "arrow", frame),
    ):
        ranking = rank_columns(table, where={"part": "p"}, drop="part")
        assert list(ranking) == expected
        assert "1 row left out by where" in ranking.notes
    path = written(tmp_path, "csv", frame)
    assert rows_of("columns", path, "--where", "part=p")[0]["type"] == "numeric"
    for table in (frame, path):
        assert rank_columns(table, where={"part": "p"}, skip_footer=2).notes[0].startswith("4 rows")
        with pytest.raises(InputError, match=r"no row matches .* 'p', 'q'"):
            rank_columns(table, where={"part": "r"})


NESTED = pd.DataFrame(
    {
        "id": range(4),
        "data": [{"body": {"en": text, "size": 1}, "kind": kind} for text, kind in zip("wxy", "aba", strict=True)]
        + [None],
    }
)


@pytest.mark.parametrize("name", ["jsonl", "json", "parquet", "arrow"])
def test_dotted_names(tmp_path, name):
    path, named = written(tmp_path, name, NESTED), {"text": "data.body.en", "label": "data.kind"}
    assert pairs(path, **named, skip_unlabelled=True) == [("a", "w"), ("b", "x"), ("a", "y")]
    assert pairs(path, **named, where={"data.kind": "b"}) == [("b", "x")]
    with pytest.raises(InputError, match=r"no column 'data.knd'; .* data.kind"):
        pairs(path, text="data.body.en", label="data.knd")
    with pytest.raises(InputError, match="1: the text is a nested value"):
        pairs(path, text="data.body", label="data.kind")
    with pytest.raises(InputError, match="1: the label is a nested value, with the fields en, size"):
        pairs(path, text="data.kind", label="data.body")


def test_arrow_parses_nested_fields(tmp_path, monkeypatch):
    parse, parsed = json_records._parsed_by_arrow, []
    monkeypatch.setattr(json_records, "_parsed_by_arrow", lambda *given: parsed.append(parse(*given)) or parsed[-1])
    pairs(written(tmp_path, "jsonl", NESTED[:3]), text="data.body.en", label="data.kind")
    assert list(map(len, parsed)) == [3]


def test_flags_inside_an_object_and_a_key_with_a_dot(tmp_path):
    labels = read_corpus(CASES / "spacy-cats.jsonl", label=["cats.billing", "cats.shipping", "cats.login"]).labels
    assert labels == ["cats.billing"] * 4 + ["cats.shipping"] * 4 + ["cats.login"] * 4
    path = write_files(tmp_path, {"c.jsonl": '{"a.b": "x", "a": {"c": "p"}}\n' * 2}) / "c.jsonl"
    assert pairs(path, text="a.b", label="a.c") == [("p", "x")] * 2


def test_dotted_names_are_remembered(tmp_path):
    path = written(tmp_path, "jsonl", NESTED[:3])
    run("select", path, "--text", "data.body.en", "--label", "data.kind", "-o", tmp_path / "v.json")
    run("transform", tmp_path / "v.json", path, "-o", tmp_path / "out.jsonl")
    first = json.loads((tmp_path / "out.jsonl").read_text().splitlines()[0])
    assert (first["text"], first["label"]) == ("w", "a")
    write_files(tmp_path, {"t.jsonl": '{"m": {"x": 1, "y": "a"}}\n{"m": {"x": 2, "y": "b"}}\n' * 3})
    assert DecisionTree().fit(tmp_path / "t.jsonl", "m.y").predict(tmp_path / "t.jsonl").tolist() == list("ab") * 3


@pytest.mark.parametrize("header", [None, True])
def test_a_label_may_be_called_an_id(header):
    assert pairs(CASES / "label-id.csv", header=header)[3:5] == [("0", "fine value"), ("1", "broke fast")]


def test_the_advice_on_a_note_above_a_table_works():
    [advice] = re.findall(r"--[a-z-]+ \d+", refusal("columns", CASES / "note-line.test"))
    assert run("columns", CASES / "note-line.test", *shlex.split(advice)).stderr.startswith("6 rows, 2 columns")


@pytest.mark.parametrize(
    ("first", "rows"), [("words,stars", 4), ("first one,1", 5), ("first one,1.5", 5), ("0,1", None), ("label,1", None)]
)
def test_corpora_and_tables_find_the_same_header(tmp_path, first, rows):
    path = write_files(tmp_path, {"c.csv": f"{first}\nw w,1\nx x,2\ny y,1\nz z,2\n"}) / "c.csv"
    if rows:
        assert len(pairs(path, text=1, label=2)) == rows
        assert rank_columns(path, categorical=1).notes[0].startswith(f"{rows} rows")
    for read in () if rows else (pairs, rank_columns):
        with pytest.raises(InputError, match="header=True or header=False"):
            read(path)


def test_a_usual_name_above_prose_is_no_title(tmp_path):
    path = write_files(tmp_path, {"c.csv": "text\nYes, please\nNo, thanks\n"}) / "c.csv"
    with pytest.raises(InputError, match=r"line 2: 2 cells where the table has 1; .* input_format='lines'"):
        pairs(path, labelled=False)


def test_a_cell_of_two_lines():
    assert pairs(CASES / "two-line-cell.csv")[2:] == [("ham", "Hi Bob,\nthanks, see you"), ("spam", "Free")]


@pytest.mark.parametrize("short", ["a", "a\t"])
def test_two_stray_quotes_swallow_no_rows(tmp_path, short):
    rows = [f"{'ab'[n % 2]}\tword{n}" for n in range(200)]
    rows[99], rows[104], rows[149] = 'a\t"so good', short, 'b\ta disk of 5"'
    path = write_files(tmp_path, {"c.tsv": "\n".join(["label\ttext", *rows])}) / "c.tsv"
    with pytest.raises(InputError, match=r"line 101: a quoted cell runs to line 151.* quotes=False"):
        pairs(path)


def test_odd_columns_of_parquet_and_arrow(tmp_path):
    columns = [pa.array(list(cells)) for cells in ("xy", "ab", "mm", "no")]
    twice = pa.Table.from_arrays(columns, ["text", "label", "other", "other"])
    pq.write_table(twice, path := tmp_path / "c.parquet")
    assert pairs(path) == [("a", "x"), ("b", "y")]
    assert pairs(path, label=4) == [("n", "x"), ("o", "y")]
    assert [row["column"] for row in rank_columns(path, "label", drop="text")] == ["other (2)", "other"]
    plain = twice.select([0, 1])
    pq.write_table(plain.replace_schema_metadata({"huggingface": '{"info": {"features": null}}'}), path)
    assert pairs(path) == [("a", "x"), ("b", "y")]
    runs = plain.append_column("run", pa.RunEndEncodedArray.from_arrays([2], ["r"]))
    with pa.ipc.new_file(path := tmp_path / "c.arrow", runs.schema) as writer:
        writer.write(runs)
    assert pairs(path) == pairs(path, where={"run": "r"}) == [("a", "x"), ("b", "y")]


def test_a_table_with_a_log_of_changes_is_refused(tmp_path):
    write_files(tmp_path, {"part-00000.csv": "text,label\nold,a\n", "part-00001.csv": "text,label\nnew,a\n"})
    write_files(tmp_path, {"_change_data/part-00000.csv": "text,label\nnew,a\n", "_notes/why.txt": "a note"})
    assert pairs(tmp_path) == [("a", "old"), ("a", "new")]
    write_files(tmp_path, {"_delta_log/00000000000000000001.json": '{"remove": {"path": "part-00000.csv"}}'})
    with pytest.raises(InputError, match="_delta_log is a log of changes"):
        pairs(tmp_path)


def test_partitions_that_are_named_like_splits(tmp_path):
    write_files(tmp_path, {f"c/label={name}/part-00000.csv": f"text\n{name}\n" for name in ("dev", "test")})
    assert pairs(tmp_path / "c") == [("dev", "dev"), ("test", "test")]
    write_files(tmp_path, {f"s/split={name}/part-00000.csv": f"text,label\n{name},a\n" for name in ("train", "test")})
    assert pairs(tmp_path / "s", where={"split": "train"}) == [("a", "train")]
    with pytest.raises(InputError, match="different splits"):
        pairs(tmp_path / "s")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, r"the columns 2 \(label\), 3 \(label\) could each be the label"),
        ({"label": "label"}, "several columns are called 'label'; give label one of their numbers: 2, 3"),
        ({"label": 3, "where": {3: "a"}}, "a list matches only as a whole, but classes picks"),
    ],
)
def test_repeated_names_and_lists_get_advice_that_works(tmp_path, options, message):
    path = write_files(tmp_path, {"c.csv": "text,label,label\nx,p,['a']\ny,q,['b']\n"}) / "c.csv"
    with pytest.raises(InputError, match=message):
        pairs(path, **options)
