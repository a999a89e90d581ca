import os
import subprocess
import sys

import pytest
from conftest import CHINESE, ENGLISH, command, read_screen, refusal, rows_of, run, write_files
from wcwidth import wcswidth

from textgain import KeywordSelector, Tokenizer, Vocabulary, __version__


def test_select_equals_the_library(sample, tmp_path):
    options = ["-k", "5%", "--method", "chi2", "--ngrams", 2, "--stop-words", "english", "--min-df", 2]
    tokenizer = Tokenizer(ngrams=2, stop_words="english")
    expected = KeywordSelector(0.05, method="chi2", tokenizer=tokenizer, min_df=2).fit(*sample).vocabulary_.table()
    assert rows_of("select", ENGLISH, *options, "-o", tmp_path / "v.json") == expected
    assert Vocabulary.load(tmp_path / "v.json").table() == expected


def test_a_pipe_gets_every_row_and_a_terminal_the_top():
    done = run("select", ENGLISH, "-k", 100)
    assert done.stdout.startswith("rank\tterm\tscore\tdocuments\tclass\n")
    assert len(done.stdout.splitlines()) == 101
    assert done.stderr.startswith("36 documents, 3 classes, ")
    assert "terms seen, 100 kept" in done.stderr
    ours, theirs = os.openpty()
    with subprocess.Popen(command("select", ENGLISH, "-k", 100), stdout=theirs, stderr=theirs):
        os.close(theirs)
        assert "60 more rows; add --format table" in read_screen(ours)


def test_chinese_tables_align():
    lines = run("keywords", CHINESE, "--format", "table").stdout.splitlines()
    assert len({wcswidth(line) for line in lines}) == 1
    assert lines[1].split()[:3] == ["体育", "1", "比赛"]


def test_a_closed_pipe_is_quiet():
    with subprocess.Popen(command("select", ENGLISH), stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert process.stderr.read() == b""


def imported(*arguments):
    done = subprocess.run(
        [sys.executable, "-X", "importtime", *command(*arguments)[1:]], capture_output=True, text=True
    )
    assert done.returncode == 0
    return {line.rpartition("|")[2].strip().split(".")[0] for line in done.stderr.splitlines()}


def test_start_up_imports_only_what_the_job_needs():
    assert run("--version").stdout == f"textgain {__version__}\n"
    assert not imported("--help") & {"numpy", "scipy", "pyarrow"}
    modules = imported("select", ENGLISH, "--ngrams", 2, "--stop-words", "english")
    assert "numpy" in modules
    assert not modules & {"sklearn", "nltk", "pandas", "rjieba", "icu4py", "matplotlib"}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["empty"], "no class folders"),
        (["single"], "only one class"),
        (["missing"], "missing"),
        ([ENGLISH, "-k", "0"], "k must"),
        ([ENGLISH, "-k", "-3"], "k must"),
        ([ENGLISH, "--encoding", "rot13"], "unknown encoding"),
        ([ENGLISH, "--min-score", "5"], "--min-score"),
        ([ENGLISH, "--jobs", "0"], "jobs must"),
    ],
)
def test_bad_input_gets_one_line_and_leaves_the_output(tmp_path, arguments, message):
    write_files(tmp_path, {"single/a/1": "x", "single/a/2": "y", "v.json": "old"})
    (tmp_path / "empty").mkdir()
    assert message in refusal("select", *arguments, "-o", "v.json", cwd=tmp_path)
    assert (tmp_path / "v.json").read_text() == "old"


def test_a_mistyped_option_gets_one_line():
    assert "--ngrams" in refusal("select", ENGLISH, "--ngram", "2", status=2)


def test_output_never_lands_on_an_input(tmp_path):
    write_files(tmp_path, {"c/a/1.txt": "x", "c/b/1.txt": "y", "stop.txt": "z"})
    for output in ("c/a/1.txt", "c/a/new.txt", "stop.txt", "none/v.json", "v.docx"):
        assert output in refusal("select", "c", "--stop-words", "stop.txt", "-o", output, cwd=tmp_path)
    table = write_files(tmp_path, {"t.csv": "label,text\na,x\nb,y\n"}) / "t.csv"
    with table.open() as redirected:
        assert "is an input" in refusal("select", "-", "-o", table, stdin=redirected)
    os.mkfifo(tmp_path / "pipe")
    assert "a device or a pipe" in refusal("count", table, "-o", tmp_path / "pipe")
    run("select", ".", "-o", "v.json", cwd=tmp_path / "c")
    assert (tmp_path / "c/a/1.txt").read_text() + (tmp_path / "stop.txt").read_text() == "xz"


def test_real_corpora(real):
    assert rows_of("select", real / "20news/train", "--encoding", "latin-1", "-k", 1)[0]["term"] == "windows"
    done = run("keywords", real / "fudan/train", "--encoding", "gb18030", "--errors", "replace")
    assert done.stderr.startswith("773 documents, 2 classes")
    assert "14 damaged" in done.stderr


@pytest.mark.parametrize(
    ("name", "suffix", "options"),
    [("select", "csv", []), ("count", "csv", []), ("select", "txt", ["--label-from", "path"])],
)
def test_a_corpus_is_not_replaced_when_the_outputs_name_is_forgotten(tmp_path, name, suffix, options):
    months = {f"m{n}.{suffix}": f"text,label\na good film {n},a\na bad film {n},b\n" for n in range(3)}
    if suffix == "txt":
        months = {name: text.removeprefix("text,label\n").replace(",", ". ") for name, text in months.items()}
    write_files(tmp_path, months)
    assert "would be lost" in refusal(name, *options, "-o", *months, cwd=tmp_path)
    assert (tmp_path / f"m0.{suffix}").read_text() == months[f"m0.{suffix}"]
    for _ in range(2):  # an earlier output is replaced
        run(name, *options, "-o", f"out.{suffix}", *months, cwd=tmp_path)
