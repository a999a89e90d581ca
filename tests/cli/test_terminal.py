import io
import sys
from unittest import mock

import click
import pytest
from conftest import CHINESE, ENGLISH, ROOT, run, write_files
from hypothesis import given
from hypothesis import strategies as st
from wcwidth import wcswidth

from textgain import cli
from textgain._utils.results import wrapped

WATERMELON = ROOT / "corpora/watermelon.csv"
LONG = "顾客对这次配送服务的总体评价" * 4


class Screen(io.StringIO):
    def isatty(self):
        return True


def on_screen(*arguments, width=80, status=0):
    screen = Screen()
    with mock.patch.multiple(sys, stdout=screen, stderr=screen), mock.patch.dict("os.environ", COLUMNS=str(width)):
        assert cli.run(list(map(str, arguments))) == status, screen.getvalue()
    return screen.getvalue().splitlines()


@pytest.fixture
def long_names(tmp_path):
    rows = [f"{'好吃 很快' if at % 2 else '难吃 太慢'} {'x' * 90},{at % 3},{LONG}{at % 2}" for at in range(24)]
    return write_files(tmp_path, {"c.csv": "\n".join([f"text,{LONG}\x1b[2J,label", *rows])}) / "c.csv"


@pytest.mark.parametrize("width", [40, 80])
@pytest.mark.parametrize(
    "words",
    [
        ["columns"],
        ["columns", "--search", "backward"],
        ["columns", "--explain", 2],
        ["select"],
        ["select", "--groups", 2],
        ["explain", "好吃"],
        ["audit"],
        ["evaluate", "-k", 2, "--methods", "ig", "--classifier", "nb"],
    ],
)
def test_everything_fits_but_what_is_to_be_pasted(long_names, words, width):
    lines = on_screen(words[0], long_names, *words[1:], width=width)
    assert [line for line in lines if wcswidth(line) > width and not line.startswith(("  textgain ", "  fix "))] == []
    assert all(map(str.isprintable, lines))


def test_a_narrow_terminal_keeps_the_measure_that_sorts_and_names_what_it_lacks():
    lines = on_screen("columns", WATERMELON, "--sort", "gini-gain")
    assert {"gain", "gini_gain", "cut"} <= set(lines[0].split()) and "0.3806" in lines[1].split()
    assert any("no room for intrinsic_value" in line for line in lines)


def test_a_wide_terminal_and_a_format_get_every_column():
    every = run("columns", WATERMELON).stdout.splitlines()[0].split()
    assert on_screen("columns", WATERMELON, width=140)[0].split() == every
    asked = on_screen("columns", WATERMELON, "--format", "table")
    assert asked[0].split() == every and "0.380592" in asked[1]


def test_a_suggested_command_is_one_line():
    lines = on_screen("evaluate", ENGLISH, "-k", 5, "--methods", "ig", "--classifier", "nb", width=30)
    (command,) = [line for line in lines if "textgain select" in line]
    assert command.endswith(".json")


def test_the_summary_has_a_note_a_line_and_the_sizes_of_the_classes(tmp_path):
    assert run("select", CHINESE, "-k", 20).stderr.splitlines() == [
        "36 documents, 3 classes, 301 terms seen, 20 kept",
        "classes: 体育 (12), 科技 (12), 经济 (12)",
    ]
    write_files(tmp_path, {"c.csv": "text,label\n" + "".join(f"word,c{at}\n" * at for at in range(1, 9))})
    for command in ("select", "columns", "tree"):
        said = run(command, tmp_path / "c.csv").stderr.splitlines()
        assert said[1] == "classes: c8 (8), c7 (7), c6 (6), c5 (5), c4 (4) and 3 more"


@given(st.text("ab1 =+,;好e\u0301"), st.integers(12, 30), st.integers(0, 20))
def test_wrapping_fits_and_loses_only_spaces(text, width, indent):
    lines = wrapped(text * 9, width, indent)
    assert max(map(wcswidth, lines)) <= width
    assert "".join(lines).replace(" ", "") == text.replace(" ", "") * 9


@pytest.mark.parametrize("name", cli.COMMANDS)
def test_help_is_short_and_names_every_option(name, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    short, full = run(name, "--help").stdout, run(name, "--help-all").stdout
    assert len(short.splitlines()) <= 48
    flags = {option.opts[-1] for option in cli.textgain.commands[name].params if isinstance(option, click.Option)}
    assert flags <= set(short.split()) and flags <= set(full.split())
    assert "More options" in short and "More options" not in full


def test_an_error_fits_too_unless_that_would_cut_a_value_to_paste(tmp_path):
    write_files(tmp_path, {"a.csv": "text,label\nx,\n", "b.txt": "yes so good\nno so bad\n"})
    assert max(map(len, on_screen("select", tmp_path / "a.csv", width=40, status=1))) <= 40
    assert len(on_screen("select", tmp_path / "b.txt", width=40, status=1)) == 1
