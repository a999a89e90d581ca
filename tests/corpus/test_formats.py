import contextlib
import gzip
import json
from collections import Counter

import pandas as pd
import pytest
import writers
from conftest import CHINESE, ENGLISH, read_folders, refusal, rows_of, run, write_files
from hypothesis import given
from hypothesis import strategies as st

from textgain import InputError, KeywordSelector, read_corpus
from textgain._utils import limits
from textgain.corpus import streams


@pytest.fixture
def read(tmp_path):
    def read(name, content, **options):
        corpus = read_corpus(write_files(tmp_path, {name: content}) / name, **options)
        return list(zip(corpus.labels, corpus.texts, strict=True))

    return read


@pytest.mark.parametrize("name", writers.NAMES)
@pytest.mark.parametrize("folder", [ENGLISH, CHINESE])
def test_every_format_gives_the_same_vocabulary(tmp_path, monkeypatch, name, folder):
    monkeypatch.setattr(streams, "CHUNK_BYTES", 1001)
    path = writers.save(tmp_path / f"c.{name}", *read_folders(folder))
    expected = KeywordSelector().fit(read_corpus(folder)).vocabulary_.table()
    assert KeywordSelector().fit(read_corpus(path)).vocabulary_.table() == expected


@pytest.mark.parametrize("name", ["csv", "tsv", "jsonl", "json", "arff", "ft.txt"])
def test_standard_input(tmp_path, sample, name):
    text = writers.save(tmp_path / f"c.{name}", *sample).read_text()
    assert rows_of("select", "-", input=text) == KeywordSelector().fit(*sample).vocabulary_.table()


def test_several_paths_make_one_corpus(tmp_path, sample):
    path = writers.save(tmp_path / "more.csv", *sample)
    done = run("select", ENGLISH, path)
    assert done.stderr.startswith("72 documents, 3 classes")
    assert "text from column text, label from column label" in done.stderr
    assert "given twice" in refusal("select", path, path)


@pytest.mark.parametrize(
    ("name", "options", "documents", "classes"),
    [
        ("20news/train", {"encoding": "latin-1"}, 11314, 20),
        ("20news/test", {"encoding": "latin-1"}, 7532, 20),
        ("reuters-train.jsonl.gz", {}, 7769, 90),
        ("reuters-test.jsonl.gz", {}, 3019, 90),
        ("movie_reviews", {}, 2000, 2),
        ("sms-spam.tsv", {}, 5574, 2),
        ("fudan/train", {"encoding": "gb18030", "errors": "replace"}, 773, 2),
        ("fudan/test", {"encoding": "gb18030", "errors": "replace"}, 776, 2),
        ("thucnews-train.tsv", {}, 10000, 10),
        ("thucnews-test.tsv", {}, 10000, 10),
        ("waimai.csv", {}, 11987, 2),
    ],
)
def test_the_real_corpora(real, name, options, documents, classes):
    counts = KeywordSelector(k=1).fit(read_corpus(real / name, **options)).vocabulary_.counts
    assert (counts.documents, len(counts.classes)) == (documents, classes)


def test_every_lone_quote_of_a_real_tsv(real):
    corpus = read_corpus(real / "sms-spam.tsv")
    assert Counter(corpus.labels) == {"ham": 4827, "spam": 747}
    lines = (real / "sms-spam.tsv").read_bytes().decode().rstrip("\n").split("\n")
    for line, text in zip(lines, corpus.texts, strict=True):
        assert text.replace('"', "").strip() == line.split("\t")[1].replace('"', "").strip()


CLEAN = [("a", "one, two"), ("b", "three"), ("a", "four; five"), ("b", "six")]


@pytest.mark.parametrize(
    "content",
    [
        'label,text\na,"one, two"\nb,three\na,four; five\nb,six',
        '\ufeffLabel;TEXT\r\na;one, two\r\nb;three\r\na;"four; five"\r\nb;six\r\n',
        'label,text\ra,"one, two"\rb,three\ra,four; five\rb,six\r',
        "text|class\none, two| a \nthree|b\nfour; five|a\nsix|b\n",
        'My corpus\nExported today\n\nlabel,text\na,"one, two"\n\nb,three\n,\na,four; five\n  \nb,six\n\n',
        'My corpus,\n Label , Review \na, "one, two"\nb,three\na,four; five\nb,six\n',
        'label,text,\na,"one, two",\nb,three,\na,four; five,\nb,six,\n',
        'label,text\na,"one, two",\nb,three,\na,four; five,\nb,six,\n',
        'sep=;\nlabel;text\na;one, two\nb;three\na;"four; five"\nb;six\n',
        'label,text\na,"one, two"\nb,three\n\ufeffLabel,Text\na,four; five\nb,six\n',
        ',tone,text\n0,a,"one, two"\n1,b,three\n2,a,four; five\n3,b,six\n',
        "编号\t内容\t类别\n1\tone, two\ta\n2\tthree\tb\n3\tfour; five\ta\n4\tsix\tb\n",
        "one, two\ta\nthree\tb\nfour; five\ta\nsix\tb\n",
    ],
)
@pytest.mark.parametrize("name", ["c.csv", "c.TSV"])
def test_files_as_people_save_them(read, name, content):
    assert read(name, content) == CLEAN


def test_a_class_may_be_called_review(read):
    assert len(read("c.csv", "review,one\nnews,two\nreview,three\nnews,four\n")) == 4


def test_labels_are_never_retyped(read, tmp_path):
    labels = ["null", "NA", "001", "01", "1"]
    for name in ("csv", "jsonl", "parquet", "xlsx", "arff"):
        assert read_corpus(writers.save(tmp_path / f"c.{name}", list("vwxyz"), labels)).labels == labels
    lines = [f'{{"text": "x", "label": {label}}}' for label in ("1", "1.0", "true", '"1"')]
    assert [label for label, _ in read("c.jsonl", "\n".join(lines))] == ["1", "1", "true", "1"]
    pd.DataFrame({"text": ["x", 7], "label": [1, 2]}).to_excel(tmp_path / "n.xlsx", index=False, startrow=2, startcol=1)
    assert (read_corpus(tmp_path / "n.xlsx").labels, read_corpus(tmp_path / "n.xlsx").texts) == (["1", "2"], ["x", "7"])


def test_quotes_in_tsv(read):
    lone = 'label\ttext\na\t"so good\nb\tbad\nc\tfine 5" disk\n'
    assert read("c.tsv", lone) == [("a", '"so good'), ("b", "bad"), ("c", 'fine 5" disk')]
    assert read("c.tsv", 'label\ttext\na\t"two\n""lines"""\nb\t"x" y\n') == [("a", 'two\n"lines"'), ("b", '"x" y')]
    doubtful = 'label\ttext\na\t"so good\nb\tbad\nc\tfine 5"\n'
    with pytest.raises(InputError, match=r"line 2: .* quotes=True .* quotes=False"):
        read("c.tsv", doubtful)
    assert [len(read("c.tsv", doubtful, quotes=quotes)) for quotes in (True, False)] == [1, 3]


def test_a_quoted_letter_in_csv_is_one_cell(read):
    assert read("c.csv", 'label,text\na,x\na,"Dear all\nthanks, bye"\n')[1] == ("a", "Dear all\nthanks, bye")


def test_large_and_odd_cells(read):
    assert read("c.csv", f"label,text\na,{'word ' * 10**6}\nb,x\n")[0][1] == "word " * 10**6
    records = [{"text": "word " * 10**6, "label": "a"}, {"text": "x\u2028y", "label": "b"}]
    expected = [(record["label"], record["text"]) for record in records]
    assert read("c.json", json.dumps(records, ensure_ascii=False)) == expected
    assert read("c.jsonl", "\n".join(json.dumps(record, ensure_ascii=False) for record in records)) == expected


def test_an_empty_text_is_an_empty_document(tmp_path):
    lines = ['"text": "x"', '"text": null', '"text": NaN', '"id": 1', '"text": " "']
    write_files(tmp_path, {"c.jsonl": "\n".join(f'{{{line}, "label": {n % 2}}}' for n, line in enumerate(lines))})
    done = run("select", tmp_path / "c.jsonl")
    assert "5 documents, 2 classes, 1 term seen" in done.stderr
    assert "4 empty documents" in done.stderr


def test_options_choose_and_join_columns(read):
    content = "id,head,rest,kind\n1,x,y,a|b\n2,z,,b\n"
    expected = [(("a", "b"), "x\ny"), ("b", "z\n")]
    assert read("c.csv", content, text=["Head", "rest"], label=4, label_separator="|") == expected
    assert read("c.csv", "v1,v2\na,x\na,y\nb,z\nb,w\n", header=True)[0] == ("a", "x")
    assert read("c.csv", "label,text\nSpam,x\nspam,y\n", label_case="fold") == [("spam", "x"), ("spam", "y")]
    assert read("c.txt", "__label__a x __label__b y\n\n__label__a\n") == [(("a", "b"), "x  y"), ("a", "")]


def test_what_pandas_writes_for_lists_and_empty_cells(read):
    assert read("c.csv", pd.DataFrame({"text": ["x"], "label": [["it's", "b"]]}).to_csv()) == [(("b", "it's"), "x")]
    content = pd.DataFrame({"text": ["x", None, "y", ""]}).to_csv(index=False)
    assert [text for _, text in read("c.csv", content, labelled=False)] == ["x", "", "y", ""]
    assert read("c.txt", "Yes, it is\nNo, not\n", labelled=False) == [(None, "Yes, it is"), (None, "No, not")]


def test_sparse_arff_and_comments(read):
    head = "% note\n@RELATION r\n@ATTRIBUTE 'the text' STRING\n@attribute c { no , yes }\n@DATA\n"
    assert read("c.arff", head + "{0 '5% off'}\n{0 x, 1 yes} % why\n?,no\n") == [
        ("no", "5% off"),
        ("yes", "x"),
        ("no", ""),
    ]


ROWS = "".join(f"{'ab'[n % 2]},word{n}\n" for n in range(30))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("c.csv", "label,text\na,x\n,y\n", "line 3: the label is missing"),
        ("c.jsonl", '{"text": "x", "label": "a"}\n{"text": "y"}', "line 2: the label is missing"),
        ("c.txt", "__label__a x\nno label\n", "line 2: the label is missing"),
        ("c.csv", f"label,text\n{ROWS}a,x,y\n", "line 32: 3 cells"),
        ("c.csv", f"label,text\n{ROWS}a\n", "line 32: 1 cell "),
        ("c.csv", f"A title\n{ROWS}", "line 1: .* a title .* skip_rows=1"),
        ("c.csv", f'label,text\na,"open\n{ROWS}', "line 2: a quote"),
        ("c.csv", 'label,text\nb,x\na,y\na,"open\nb,z\na,5"\n', "line 4: .*quotes=False"),
        ("c.csv", f"v1,v2\n{ROWS}", r"1 \(v1\), 2 \(v2\); add header=True or header=False"),
        ("c.csv", "p,q,r\n1,2,3\n", "add text and label"),
        ("c.csv", "text,body,label\nx,y,a\n", r"1 \(text\), 2 \(body\) could each be the text.*add text"),
        ("c.csv", "id,text\n1,x\n2,y\n", "id, text; add label"),
        ("c.csv", f"text,label\n{ROWS}", "looks like an identifier"),
        ("c.csv", "label,text\nSpam,x\nspam,y\n", "line 3: .*'spam' and 'Spam' differ only in letter case"),
        ("c.csv", "label,text\n", "no documents"),
        ("c.csv", "", "empty"),
        ("c.csv", b"label,text\na,caf\xe9\n", "byte offset 16; .*encoding="),
        ("c.csv.gz", gzip.compress(ROWS.encode(), mtime=0)[:-9], "cut short"),
        ("c.csv.gz", ROWS, "gzip"),
        ("c.jsonl", '{"text": "x", "label": "a"}\n{"text": \n', "line 2: broken JSON"),
        ("c.json", '[{"text": "x", "label": "a"},\n{"text": x}]', "line 2: broken JSON"),
        ("c.json", '[{"text": "x", "label": "a"}', "broken JSON"),
        ("c.json", '{"text": {"0": "x"}, "label": {"0": "a"}}', "nested"),
        ("c.jsonl", "[" * 10**5, "broken JSON"),
        ("c.arff", "@attribute t string\n@attribute c {a}\n@data\ntwo words,a\n", "line 4: 3 values"),
        ("c.parquet", "not parquet", "cannot read as Parquet"),
        ("c.xlsx", "not a workbook", "cannot read as xlsx"),
        ("c.zip", "PK", "unpack"),
        ("c.csv", 'label,text\na,"open\nb,5"\na,x\nb,y\n', "line 2: .*quotes=False"),
        ("c.csv", 'label,text\na,x\nb,y\na,"open\nb,ugh, bad\nb,5"\n', "line 4: .*quotes=False"),
        ("c.csv", "id,text\n1,x\n1,y\n2,z\n2,w\n", "add label"),
        ("c.csv", "number,label\n1,a\n2,b\n", "add text"),
        ("c.csv", "0,1\n" + ROWS.replace("a,", "0,"), "add header=True or header=False"),
        ("c.jsonl", '{"text": "x", "labels": [1, 0, 1]}', "a row of 0 and 1"),
        ("c.json", '{"text": ["x", "y"], "label": ["a", "b"]}', "one nested object"),
        ("c.jsonl", "".join(f'{{"text": "x", "label": "a", "k{n}": 1}}\n' for n in range(2000)), "new keys"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_bad_files_get_one_line_with_the_place(read, name, content, message):
    with pytest.raises(InputError, match=f"{name}.*{message}") as caught:
        read(name, content)
    assert "\n" not in str(caught.value)


def test_a_workbook_with_two_sheets_asks_which(tmp_path):
    with pd.ExcelWriter(tmp_path / "c.xlsx") as book:
        for name in ("train", "test"):
            pd.DataFrame({"text": [name], "label": ["a"]}).to_excel(book, sheet_name=name, index=False)
    assert "--sheet with one of: train, test" in refusal("select", tmp_path / "c.xlsx")
    assert read_corpus(tmp_path / "c.xlsx", sheet="test").texts == ["test"]


@pytest.mark.parametrize(
    ("name", "start"), [("csv", "label,text\na,"), ("jsonl", '{"text": "'), ("json", '[{"text": "')]
)
def test_a_document_past_the_limit_after_decompression(read, name, start):
    bomb = gzip.compress(start.encode()) + gzip.compress(b"a" * 2**20) * 5000
    with pytest.raises(InputError, match="at most 64 MiB"):
        read(f"c.{name}.gz", bomb)


def test_classes_past_the_limit(read):
    with pytest.raises(InputError, match="line 100002: more than 100,000 classes"):
        read("c.csv", "label,text\n" + "".join(f"{n},x\n" for n in range(limits.MAX_CLASSES + 5)))


PARTS = [
    *",;\t\"'\n\r {}[]:\\%?|ab1",
    "text",
    "label",
    '"text"',
    '"label"',
    "__label__",
    "@data\n",
    "@attribute ",
    " string",
]
STARTS = [
    "",
    "label,text\n",
    "text\tlabel\n",
    '[{"text": "x", "label": ',
    "@attribute t string\n@attribute c {a}\n@data\n",
]
NOISE = st.lists(st.sampled_from(PARTS) | st.characters(codec="utf-8"), max_size=30).map("".join)


@given(start=st.sampled_from(STARTS), noise=NOISE, labelled=st.booleans())
def test_arbitrary_text_gives_a_result_or_an_input_error(read, start, noise, labelled):
    for name in ("csv", "tsv", "json", "jsonl", "arff", "fasttext", "txt", "parquet", "xlsx", "csv.gz"):
        with contextlib.suppress(InputError):
            assert read(f"c.{name}", start + noise, labelled=labelled), name


@given(texts=st.lists(NOISE, min_size=2, max_size=4))
def test_any_text_comes_back_as_it_was_written(tmp_path, texts):
    labels = ["p", "q", "p", "q"][: len(texts)]
    for name in ("csv", "tsv", "json", "jsonl", "arff"):
        corpus = read_corpus(writers.save(tmp_path / f"c.{name}", texts, labels), quotes=True)
        assert corpus.labels == labels, name
        assert [text.lstrip(" ") for text in corpus.texts] == [text.lstrip(" ") for text in texts], name


def test_a_cell_that_holds_a_table_is_one_cell_among_others_of_several_lines(tmp_path):
    letters = "".join(f'"Dear reader\nthis is letter {n}\nthe end",{"ab"[n % 2]}\n' for n in range(5))
    (path := tmp_path / "c.csv").write_text(f'text,label\n{letters}"Smith,OF\nJones,OF\nBrown,OF\nGreen",a\n')
    assert read_corpus(path).texts[5] == "Smith,OF\nJones,OF\nBrown,OF\nGreen"


@pytest.mark.parametrize("rows_between", [0, 400_000])
def test_the_first_cell_of_several_lines_settles_the_quotes_wherever_chunks_fall(read, rows_between):
    letter, table = 'a,"Dear reader\nthe end"\n', 'a,"so good\nb,bad\na,5"\n'
    between = "a,a plain row\nb,another row\n" * (1 + rows_between // 2)
    assert len(read("c.csv", f"label,text\n{letter}{between}{table}")) == rows_between + 4
    with pytest.raises(InputError, match="line 2: a quoted cell runs to line 4"):
        read("c.csv", f"label,text\n{table}{between}{letter * 3}")
