"""Files as people publish them: each reads right, or is refused with advice that leads to the right reading."""

import csv
import gzip
import io
import json
import re
import shlex
from collections import Counter

import dask.dataframe
import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from conftest import CASES, refusal, rows_of, run, write_files
from hypothesis import given
from hypothesis import strategies as st

from textgain import InputError, KeywordSelector, Vocabulary, rank_columns, read_corpus
from textgain.corpus import streams

TREC = r"(?P<label>\w+):\S+ (?P<text>.*)"


def pairs(*paths, **options):
    corpus = read_corpus(*paths, **options)
    return list(zip(corpus.labels, corpus.texts, strict=True))


def size_of(summary):
    return tuple(int(n.replace(",", "")) for n in re.match(r"([\d,]+) documents?, (\d+) class", summary).groups())


@pytest.mark.parametrize(
    ("name", "options", "size"),
    [
        ("sms-kaggle.csv", "--encoding latin-1 --text v2 --label v1", (5572, 2)),
        ("sms-kaggle.csv", "--encoding latin-1 --text 2 --label 1 --header", (5572, 2)),
        ("goemotions.tsv", "--text 1 --label 2 --label-separator ,", (5426, 28)),
        ("books.tab", "", (140, 2)),
        ("gnad.csv", """--quote-char "'" """, (1028, 9)),
        ("trec.train", f"--encoding latin-1 --line-pattern '{TREC}'", (5452, 6)),
        ("emotion-text.txt", "--label-file emotion-labels.txt", (3257, 4)),
    ],
)
def test_published_corpora(published, name, options, size):
    assert size_of(run("select", name, *shlex.split(options), cwd=published).stderr) == size


def test_published_texts_equal_those_of_the_csv_module(published):
    with open(published / "sms-kaggle.csv", encoding="latin-1", newline="") as file:
        expected = [tuple(row[:2]) for row in csv.reader(file)][1:]
    assert pairs(published / "sms-kaggle.csv", encoding="latin-1", text="v2", label="v1") == expected
    with open(published / "gnad.csv", encoding="utf-8", newline="") as file:
        expected = list(map(tuple, csv.reader(file, delimiter=";", quotechar="'")))
    assert pairs(published / "gnad.csv", quote_char="'") == expected


def test_the_published_table(published):
    assert run("columns", published / "titanic.csv", "--target", "survived").stderr.startswith("1,309 rows, 10 columns")


VALUE = r"""(?:'[^']*'|"[^"]*"|[^\s,;]+|[,;](?= ))"""
FLAG = r"--(?:no-quotes|quotes|header|no-header|skip-unlabelled)\b"
ADVICE = re.compile(rf"(?:add|give|such as) ((?:(?:{FLAG}|--[a-z-]+ (?!with|and|that){VALUE}) ?)+)")
ROWS = "".join(f"{'ab'[n % 2]},word{n}\n" for n in range(30))
MADE = {
    "utf16.csv": f"label,text\n{ROWS}".encode("utf-16"),
    "western.csv": f"label,text\n{ROWS}a,don’t\n".encode("cp1252"),
    "lists.csv": f'label,text\n{ROWS}"a,b",both\n',
    "commas.ft": "__label__a, __label__b x\n__label__a y\n__label__b z\n",
    "missing.csv": f"label,text\n{ROWS},none\n",
    "title.csv": f"My corpus\n{ROWS}",
    "title-and-names.csv": f"My corpus,\nv1,v2\n{ROWS}",
    "lone-quote.csv": f'label,text\n{ROWS}a,"open\n{ROWS}',
    "single.csv": f"label,text\n{ROWS}a,'x, y'\n",
    "mysql.csv": f"label,text\n{ROWS}a,'it\\'s, y'\n",
    "cases.csv": f"label,text\n{ROWS}A,x\n",
    "first-word.txt": ROWS.replace(",", " "),
    "preamble.csv": f"Report\nTopic,Spam study\n\nlabel,text\n{ROWS}",
    "dump.tsv": f"label,text\n{ROWS}\\N,x\n".replace(",", "\t"),
    "escaped.tsv": f'label,text\n{ROWS}a,"say \\"hi\\"\nnow"\n'.replace(",", "\t"),
    "period.csv": f"label,text\n{ROWS}a.,x\n",
    "named-words.txt": f"label text\n{ROWS}".replace(",", " "),
    "pos.txt": "good, fine\nnice\n\ngreat\n",
    "neg.txt": "bad\npoor, dull\n",
    "up/1": "x",
    "down/deep/1": "y",
}


@pytest.mark.parametrize(
    ("arguments", "size"),
    [
        ("utf16.csv", (30, 2)),
        ("utf16.csv --encoding latin-1", (30, 2)),
        ("western.csv", (31, 2)),
        ("lists.csv", (31, 2)),
        ("commas.ft", (3, 2)),
        ("missing.csv", (30, 2)),
        ("title.csv", (30, 2)),
        ("title-and-names.csv", (30, 2)),
        ("lone-quote.csv", (61, 2)),
        ("single.csv", (31, 2)),
        ("mysql.csv", (31, 2)),
        ("cases.csv", (31, 2)),
        ("first-word.txt", (30, 2)),
        ("preamble.csv", (30, 2)),
        ("dump.tsv", (30, 2)),
        ("escaped.tsv", (31, 2)),
        ("period.csv", (31, 2)),
        ("named-words.txt", (30, 2)),
        ("pos.txt neg.txt", (5, 2)),
        ("up down", (2, 2)),
        ("cases/backslash.csv", (4, 2)),
        ("cases/one-hot.csv", (4, 2)),
        ("cases/late-wide-row.csv", (6, 2)),
        ("cases/class-label.parquet", (4, 2)),
        ("published/gnad.csv", (1028, 9)),
        ("published/goemotions.tsv --text 1 --label 2", (5426, 28)),
        ("published/trec.train", (5452, 6)),
        ("published/sms-kaggle.csv --text 2 --label 1", (5572, 2)),
    ],
)
def test_following_a_refusals_advice_gives_the_right_counts(tmp_path, request, arguments, size):
    write_files(tmp_path, MADE)
    (tmp_path / "cases").symlink_to(CASES)
    if "published" in arguments:
        (tmp_path / "published").symlink_to(request.getfixturevalue("published"))
    words = arguments.split()
    message = refusal("select", *words, cwd=tmp_path)
    for _ in range(3):
        words += shlex.split(ADVICE.search(message)[1])
        message = run("select", *words, cwd=tmp_path, status=None).stderr
        if not message.startswith("textgain:"):
            break
    assert size_of(message) == size


def test_the_advised_encoding_keeps_the_apostrophe(tmp_path):
    path = write_files(tmp_path, MADE) / "western.csv"
    encoding = ADVICE.search(refusal("select", path))[1].split()[1]
    assert pairs(path, encoding=encoding)[-1] == ("a", "don’t")


def test_an_explicit_option_wins():
    assert len(pairs(CASES / "late-wide-row.csv", text=2, label=1, header=True)) == 6
    assert pairs(CASES / "late-wide-row.csv", text=[2, 3, 4], label=1)[3] == ("spam", "win\na\nprize")
    assert len(pairs(CASES / "late-wide-row.csv", text=2, label=1, header=False)) == 7


def test_a_late_overflow_is_not_cut_off(tmp_path):
    path = write_files(tmp_path, {"c.csv": "label,text,,\n" + "a,x,,\nb,y,,\n" * 5000 + "a,x,y,\n"}) / "c.csv"
    with pytest.raises(InputError, match=r"line 10002: .* text=\[2, 3, 4\]"):
        pairs(path)


@pytest.mark.parametrize("mark", [", ", "\t"])
def test_lines_of_prose_stay_whole(tmp_path, mark):
    lines = (CASES / "prose-lines.txt").read_text().replace(", ", mark)
    path = write_files(tmp_path, {"new.txt": lines}) / "new.txt"
    assert read_corpus(path, labelled=False).texts == lines.splitlines()


@pytest.mark.parametrize("content", ["id,text\n1,x y\n2,z\n", "a\tx y\nb\tz\na\tv\nb\tw\n"])
def test_a_table_under_another_name_is_still_a_table(tmp_path, content):
    assert read_corpus(write_files(tmp_path, {"new": content}) / "new", labelled=False).texts[:2] == ["x y", "z"]


def test_a_lone_column_name_is_a_doubt(tmp_path):
    path = write_files(tmp_path, {"new.txt": "text\nx\ny\n"}) / "new.txt"
    with pytest.raises(InputError, match=r"input_format='csv' .* input_format='lines'"):
        pairs(path, labelled=False)
    assert [len(pairs(path, labelled=False, input_format=name)) for name in ("csv", "lines")] == [2, 3]


def test_a_blank_row_of_one_column_is_an_empty_text(tmp_path):
    expected = ["oven bread", "", "orbit moon", "salt"]
    assert read_corpus(CASES / "blank-row.csv", labelled=False).texts == expected
    pd.DataFrame({"text": expected}).to_excel(tmp_path / "c.xlsx", index=False)
    assert read_corpus(tmp_path / "c.xlsx", labelled=False).texts == expected


def test_columns_of_0_and_1():
    corpus = read_corpus(CASES / "one-hot.csv", label=["late", "cold"])
    assert corpus.labels == [("cold", "late"), (), "late", "cold"]
    with pytest.raises(InputError, match="line 2: column text holds 'late and cold'"):
        pairs(CASES / "one-hot.csv", text="late", label=["text", "cold"])


@pytest.mark.parametrize("keep", ["none", ""])
def test_labels_with_a_separator_can_stay_whole(tmp_path, keep):
    assert pairs(write_files(tmp_path, MADE) / "lists.csv", label_separator=keep)[-1] == ("a,b", "both")


def test_names_that_only_look_like_lists(tmp_path):
    labels = ["C", "C#", "C++", "Sci/Tech", "Paris, France", "Lyon, France", "very good", "good"]
    pd.DataFrame({"text": "x", "label": labels}).to_csv(tmp_path / "c.csv")
    assert read_corpus(tmp_path / "c.csv").labels == labels


def test_lists_of_numbers_as_pandas_writes_them(tmp_path):
    pd.DataFrame({"text": "x", "label": [[4, 27], [4]]}).to_csv(tmp_path / "c.csv")
    assert read_corpus(tmp_path / "c.csv").labels == [("27", "4"), "4"]


def test_an_escape_character():
    assert read_corpus(CASES / "backslash.csv", escape_char="\\").texts[::2] == [
        'the "best" pan, truly',
        'a "flat" lid',
    ]


@pytest.mark.parametrize("indent", [None, 2])
def test_json_that_is_no_list_of_records(tmp_path, indent):
    write_files(tmp_path, {"c.json": json.dumps(json.loads((CASES / "nested.json").read_text()), indent=indent)})
    assert re.search("is valid, but .* not a list of records; save", refusal("select", tmp_path / "c.json"))


def test_a_stored_index_is_no_target(tmp_path):
    frame = pd.read_parquet(CASES / "named-index.parquet").reset_index(drop=True)
    dask.dataframe.from_pandas(frame, npartitions=1).to_parquet(tmp_path)
    for path in (CASES / "named-index.parquet", tmp_path / "part.0.parquet"):
        ranking = rank_columns(path)
        assert "target sold" in ranking.notes[0]
        assert [(row["column"], row["gain"]) for row in ranking] == [("size", 1)]


def test_an_unused_binary_column_is_not_read(tmp_path):
    table = pa.table({"words": ["w", "x", "y", "z"], "image": [b"\xff\xd8"] * 4, "kind": list("abab")})
    pq.write_table(table, path := tmp_path / "c.parquet")
    assert pairs(path) == list(zip("abab", "wxyz", strict=True))
    assert "left out as binary: image" in rank_columns(path).notes
    with pytest.raises(InputError, match="column image holds binary, not text"):
        pairs(path, text="image", label="kind")


def test_a_spark_folder():
    assert Counter(read_corpus(CASES / "parts").labels) == {"garden": 3, "kitchen": 3}


FRAME = pd.DataFrame({"text": [f"text {n}; more" for n in range(6)], "label": ["a: b"] * 3 + ["d"] * 3})


def write_arrow_parts(folder):
    write_files(folder, {"dataset_info.json": "{}", "state.json": "{}", "README.md": "About"})
    for number in range(2):
        table = pa.Table.from_pandas(FRAME[3 * number : 3 * number + 3])
        with pa.ipc.new_stream(folder / f"data-0000{number}-of-00002.arrow", table.schema) as writer:
            writer.write(table)


@pytest.mark.parametrize(
    "write",
    [
        lambda folder: dask.dataframe.from_pandas(FRAME, npartitions=3).to_parquet(folder, write_metadata_file=True),
        lambda folder: dask.dataframe.from_pandas(FRAME, npartitions=3).to_parquet(folder, partition_on="label"),
        lambda folder: dask.dataframe.from_pandas(FRAME, npartitions=3).to_csv(folder),
        lambda folder: dask.dataframe.from_pandas(FRAME, npartitions=3).to_json(folder),
        lambda folder: pl.from_pandas(FRAME).write_parquet(folder, partition_by="label"),
        write_arrow_parts,
        lambda folder: write_files(
            folder,
            {
                "_SUCCESS": "",
                "part-00000-c000.csv": "",
                "part-00001-c000.csv.gz": gzip.compress(FRAME[:5].to_csv(header=False, index=False).encode()),
                "part-00002-c000.csv": FRAME[5:].to_csv(header=False, index=False),
            },
        ),
    ],
)
def test_a_folder_of_parts_is_one_corpus(tmp_path, write):
    write(tmp_path / "parts")
    assert sorted(pairs(tmp_path / "parts")) == sorted(zip(FRAME.label, FRAME.text, strict=True))


def test_parts_keep_their_order(tmp_path):
    frame = pd.DataFrame({"text": [f"t{n}" for n in range(24)], "label": list("ab") * 12})
    dask.dataframe.from_pandas(frame, npartitions=12).to_parquet(tmp_path)
    assert read_corpus(tmp_path).texts == frame.text.tolist()


def test_what_databases_and_r_write(tmp_path):
    write_files(tmp_path, {"d.tsv": "label\ttext\na\tx\\ny\\\\n\nb\t\\N\n", "r.csv": "label,text\n1,a,x\n2,b,y\n"})
    assert pairs(tmp_path / "d.tsv", escape_char="\\") == [("a", "x\ny\\n"), ("b", "")]
    assert pairs(tmp_path / "r.csv") == [("a", "x"), ("b", "y")]


def test_joined_files_with_their_columns_in_another_order(tmp_path):
    with pytest.raises(InputError, match="line 32: the header comes again in another order"):
        pairs(write_files(tmp_path, {"c.csv": f"label,text\n{ROWS}text,label\nx,a\n"}) / "c.csv")


def test_parts_in_class_folders_and_of_two_splits(tmp_path):
    write_files(tmp_path, {"c/a/part-00000": "x\ny\n", "c/b/part-00000": "z\n"})
    assert pairs(tmp_path / "c") == [("a", "x"), ("a", "y"), ("b", "z")]
    assert pairs(tmp_path / "c", input_format="text") == [("a", "x\ny\n"), ("b", "z\n")]
    write_files(tmp_path, {f"hub/data/{split}-00000-of-00001.csv": "label,text\na,x\n" for split in ("test", "train")})
    assert refusal("select", "hub", cwd=tmp_path).endswith("such as hub/data/train*\n")


def test_a_merged_cell_fills_its_range(tmp_path):
    best = rows_of("columns", CASES / "merged.xlsx")[0]
    assert (best["gain"], best["missing"]) == (1, 0)
    book = openpyxl.Workbook()
    for row in (["A title"], ["label", "text"], ["a", "x"], [None, "y"], ["b", "z"]):
        book.active.append(row)
    book.active.merge_cells("A1:B1")
    book.active.merge_cells("A3:A4")
    book.save(tmp_path / "c.xlsx")
    assert pairs(tmp_path / "c.xlsx") == [("a", "x"), ("a", "y"), ("b", "z")]


def test_a_far_cell_is_refused_before_the_sheet_is_loaded(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD3000"] = "text", " "
    book.save(tmp_path / "c.xlsx")
    assert "row 3,000 and column 16,384" in refusal("select", tmp_path / "c.xlsx")


@pytest.mark.parametrize("row", ["'good film',a,{2}", "{0 'good film'}, {2}"])
def test_arff_weights(tmp_path, row):
    write_files(tmp_path, {"c.arff": f"@attribute t string\n@attribute c {{a}}\n@data\n{row}\n"})
    assert "line 4: the row has the weight {2}" in refusal("select", tmp_path / "c.arff")


@pytest.mark.parametrize("encoding", ["utf-8", "latin-1", "utf-16"])
@pytest.mark.parametrize("start", [b"%PDF-1.4\n0000000000 65535 f", b"PK\x03\x04", b"\xff\xd8\xff\xe0"])
def test_files_that_are_not_text(tmp_path, encoding, start):
    write_files(tmp_path, {"a/scan": start, "b/1": "x"})
    with pytest.raises(InputError, match=r"a/scan is .*, not text"):
        pairs(tmp_path, encoding=encoding, errors="replace")


def test_a_wrong_encoding_is_not_replaced_away(tmp_path):
    write_files(tmp_path, {"c.csv": "label,text\na,足球比赛\nb,股票市场\nb,ok\n".encode("gb18030")})
    assert "2 of the 3 documents are damaged" in refusal("select", tmp_path / "c.csv", "--errors", "replace")


@pytest.mark.parametrize("through_counts", [False, True])
def test_transform_takes_the_columns_that_select_took(tmp_path, through_counts):
    write_files(
        tmp_path, {"c.csv": "subject,body,label\nsalt,pan,a\nmoon,sky,b\n", "new.csv": "Body,Subject\nsky,salt\n"}
    )
    source = ["c.csv", "--text", "subject", "--text", "body"]
    if through_counts:
        run("count", *source, "-o", "c.counts", cwd=tmp_path)
    run("select", *(["c.counts"] if through_counts else source), "-o", "v.json", cwd=tmp_path)
    for options, expected in (([], "salt sky"), (["--text", "body"], "sky")):
        run("transform", "v.json", "new.csv", *options, "-o", "out.jsonl", cwd=tmp_path)
        assert json.loads((tmp_path / "out.jsonl").read_text())["text"] == expected
    selector = KeywordSelector().fit(read_corpus(tmp_path / "c.csv", text=["subject", "body"]))
    for vocabulary in (selector.vocabulary_, Vocabulary.load(tmp_path / "v.json")):
        assert vocabulary.transform(read_corpus(tmp_path / "new.csv", labelled=False)).nnz == 2


@pytest.mark.parametrize(
    ("names", "classes"),
    [
        (["pos.txt", "neg.txt.gz"], ["pos", "neg"]),
        (["rt.pos", "rt.neg"], ["rt.pos", "rt.neg"]),
        (["may/log.txt", "june/log.txt"], ["may/log.txt", "june/log.txt"]),
    ],
)
def test_a_class_a_path(tmp_path, names, classes):
    content = b"Yes, it is\n\nYes, so\n"
    write_files(tmp_path, {name: gzip.compress(content) if name.endswith(".gz") else content for name in names})
    expected = [(name, text) for name in classes for text in ("Yes, it is", "Yes, so")]
    assert pairs([tmp_path / name for name in names], label_from="path") == expected


def test_last_month_against_this_month(tmp_path):
    write_files(tmp_path, {"may.csv": "id,text,label\n1,x,a\n2,,b\n", "june.jsonl": '{"text": "z"}'})
    found = pairs(tmp_path / "may.csv", tmp_path / "june.jsonl", label_from="path")
    assert found == [("may", "x"), ("may", ""), ("june", "z")]


def test_a_label_file(tmp_path):
    write_files(tmp_path, {"t": "x, y\n\nz\n\n", "l": "a\r\nb\r\na\r\n", "short": "a\nb\n", "long": "a\nb\na\nb\na\n"})
    assert pairs(tmp_path / "t", label_file=tmp_path / "l") == [("a", "x, y"), ("b", ""), ("a", "z")]
    for name, count in (("short", 2), ("long", 5)):
        with pytest.raises(InputError, match=f"holds 3 texts, but .* holds {count} labels"):
            pairs(tmp_path / "t", label_file=tmp_path / name)
    assert "l is an input" in refusal("count", "t", "--label-file", "l", "-o", "l", cwd=tmp_path)
    write_files(tmp_path, {"t2": "x\nz\n"})
    both = ["t", "--label-file", "l", "--test", "t2", "--label-file", "short"]
    assert "2 test documents" in run("evaluate", *both, "--methods", "ig", cwd=tmp_path).stderr


def test_a_line_that_the_pattern_does_not_match(tmp_path):
    path = write_files(tmp_path, {"c": "体育:x 比赛\n\nno label here\n"}) / "c"
    with pytest.raises(InputError, match="line 3: line_pattern does not match"):
        pairs(path, line_pattern=TREC)


def test_skipping_unlabelled_rows(tmp_path):
    path = write_files(tmp_path, {"c.csv": "text,label\nx,a\ny,\nz,b\nw, \n"}) / "c.csv"
    assert "2 unlabelled rows skipped" in run("select", path, "--skip-unlabelled").stderr
    assert "2 rows without a target skipped" in run("columns", path, "--skip-unlabelled").stderr
    assert "--skip-unlabelled" in refusal("columns", path)


def test_only_some_classes(tmp_path):
    write_files(
        tmp_path, {"c.csv": 'text,label\nx,a\ny,b|c\nz,c\nw,"d, e"\n', "f/a/1": "x", "f/b/1": "y", "f/c/1": b"\xff"}
    )
    found = pairs(tmp_path / "c.csv", label_separator="|", classes='b, "d, e"')
    assert found == [("b", "y"), ("d, e", "w")]
    assert "1 document of other classes skipped" in run("select", tmp_path / "f", "--classes", "a,b").stderr
    assert "'z', which no document has; the classes are a, b, c" in refusal(
        "select", tmp_path / "f", "--classes", "a,z"
    )


CELL = st.text("ab ,;\t\"'\\\n\r。", max_size=8)


@given(
    texts=st.lists(CELL, min_size=1, max_size=12),
    delimiter=st.sampled_from(",;\t。"),
    quote=st.sampled_from("\"'"),
    escape=st.sampled_from([None, "\\"]),
    chunk=st.integers(2, 40),
)
def test_any_dialect_reads_back_in_chunks_of_any_size(tmp_path, monkeypatch, texts, delimiter, quote, escape, chunk):
    monkeypatch.setattr(streams, "CHUNK_BYTES", chunk)
    monkeypatch.setattr(streams, "START_BYTES", chunk)
    file, lines = io.StringIO(), []
    writer = csv.writer(file, delimiter=delimiter, quotechar=quote, escapechar=escape, doublequote=not escape)
    for row in [("label", "text"), *(("p", text) for text in texts)]:
        lines.append(len(re.findall("\r\n|\r|\n", file.getvalue())) + 1)
        writer.writerow(row)
    path = write_files(tmp_path, {"c.csv": file.getvalue()}) / "c.csv"
    batches = list(read_corpus(path, delimiter=delimiter, quote_char=quote, escape_char=escape).batches())
    assert [text for batch in batches for text in batch.texts] == texts
    assert [line for batch in batches for line in batch.spots] == lines[1:]


@pytest.mark.parametrize("odd", ['"label": 1', '"label": ["1"]', '"label": "1", "text": "\\ud800 x"'])
def test_a_late_line_that_arrow_refuses(tmp_path, monkeypatch, odd):
    monkeypatch.setattr(streams, "CHUNK_BYTES", 1000)
    usual = '{"text": "x", "label": "1"}\n' * 12000
    path = write_files(tmp_path, {"c.jsonl": f'{usual}\n{{"text": "x", {odd}}}\n{usual}'}) / "c.jsonl"
    batches = list(read_corpus(path).batches())
    assert Counter(label for batch in batches for label in batch.labels) == {"1": 24001}
    assert batches[-1].spots[-1] == 24002


@pytest.mark.parametrize(
    "column",
    [
        pa.array,
        pl.Series,
        lambda values: pl.Series(values).cast(pl.Categorical),
        lambda values: pd.Series(values, dtype="string[pyarrow]"),
        lambda values: pd.Series(values, dtype="category"),
        lambda values: pa.chunked_array([values[:7], values[7:]]),
    ],
)
def test_columns_in_memory(sample, column):
    expected = KeywordSelector().fit(*sample).vocabulary_.table()
    assert KeywordSelector().fit(*map(column, sample)).vocabulary_.table() == expected


def workbook(path, rows, merges=()):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for cells in merges:
        book.active.merge_cells(cells)
    book.save(path)
    return path


@pytest.mark.parametrize(
    ("rows", "merges"),
    [
        ([["text", None, "label"], ["x", None, "a"], ["y", None, "b"]], ["A1:B1", "A2:B2", "A3:B3"]),
        (
            [["text", "Author", None, "label"], [None, "name", "age"], ["x", "n", 3, "a"], ["y", "m", 4, "b"]],
            ["A1:A2", "B1:C1", "D1:D2"],
        ),
    ],
    ids=["wide cells", "a header of two rows"],
)
def test_merged_cells_add_no_row_and_no_column(tmp_path, rows, merges):
    assert pairs(workbook(tmp_path / "c.xlsx", rows, merges)) == [("a", "x"), ("b", "y")]


def test_a_cell_merged_across_columns_fills_them_only_in_a_table(tmp_path):
    rows = [["text", "label", "y"], ["x", "a", "p"], ["same", None, "q"], ["z", "a", "p"], ["x", "same", "q"]]
    path = workbook(tmp_path / "c.xlsx", rows, ["A3:B3"])
    assert "row 3: the label is missing" in refusal("select", path)
    best = rows_of("columns", path)[0]
    assert (best["column"], best["gain"], best["missing"]) == ("label", 1, 0)


def test_a_class_may_be_named_like_what_stands_beside_parts(tmp_path):
    classes = ["_other", "billing", "license"]
    files = {f"{name}/a.csv": f"text\n{name}\n" for name in classes}
    write_files(tmp_path, files | {"_SUCCESS": "", "LICENSE": "free", "_temporary/0/a.csv": "text\nhalf\n"})
    assert pairs(tmp_path) == [(name, name) for name in classes]


def test_a_dash_is_standard_input_even_beside_a_folder_of_that_name(tmp_path):
    write_files(tmp_path, {"-/a/1.txt": "stale", "-/b/1.txt": "old"})
    piped = {"input": "text,label\nfresh,a\nnew,b\nfresh,a\nnew,b\n", "cwd": tmp_path}
    assert [row["term"] for row in rows_of("select", "-", **piped)] == ["fresh", "new"]
    assert rows_of("columns", "-", **piped)[0]["gain"] == 1


@pytest.mark.parametrize("content", ["text\ntime\nmoney\nbad\n", "text,label\nvery good film,\nclass,\nbad,neg\n"])
def test_texts_are_not_taken_for_oranges_header(tmp_path, content):
    write_files(tmp_path, {"c.csv": content})
    texts = [line.split(",")[0] for line in content.splitlines()[1:]]
    assert read_corpus(tmp_path / "c.csv", labelled=False).texts == texts
