import doctest
import importlib
import os
import pkgutil
import re
import shlex
import subprocess
import sys
from pathlib import Path

import click
import pytest
from conftest import ROOT, run

import textgain
from textgain.cli import textgain as commands

PAGES = [*sorted(ROOT.glob("README*.md")), *sorted(ROOT.glob("docs/*.md"))]
EXAMPLE = re.compile(r"^```(sh|python)\n(.*?)^```", re.MULTILINE | re.DOTALL)


@pytest.fixture
def clone(tmp_path, monkeypatch):
    (tmp_path / "corpora").symlink_to(ROOT / "corpora")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")


def shell(script):
    """Plain `textgain` lines run in this process. Anything that needs a shell gets one."""
    for line in filter(None, script.replace("\\\n", " ").splitlines()):
        if line.startswith("textgain ") and not re.search(r"[|<>*$&;]", line.partition(" #")[0]):
            run(*shlex.split(line, comments=True)[1:])
        else:
            done = subprocess.run(["bash", "-euc", line], capture_output=True, encoding="utf-8")
            assert done.returncode == 0, line + done.stderr


@pytest.mark.parametrize(
    "page", [page for page in PAGES if EXAMPLE.search(page.read_text())], ids=lambda page: page.name
)
def test_the_examples_run(clone, page):
    names = {}
    for language, code in EXAMPLE.findall(page.read_text()):
        shell(code) if language == "sh" else exec(code, names)


def test_the_examples_in_docstrings_run(clone):
    names = [
        module.name for module in pkgutil.walk_packages(textgain.__path__, "textgain.") if "__main__" not in module.name
    ]
    results = [doctest.testmod(importlib.import_module(name)) for name in names]
    assert sum(result.attempted for result in results) > 15
    assert sum(result.failed for result in results) == 0


def test_links_lead_somewhere():
    for page in PAGES:
        for target, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text()):
            target = target or page.name
            assert (page.parent / target).exists(), (page, target)
            if anchor:
                headings = re.findall(r"^#+ (.*)", (page.parent / target).read_text(), re.MULTILINE)
                assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings], (
                    page,
                    anchor,
                )


def test_every_option_and_public_name_is_in_the_reference():
    options = [
        option
        for command in commands.commands.values()
        for option in command.params
        if isinstance(option, click.Option)
    ]
    written = set(re.findall(r"-[-\w]+", (ROOT / "docs/commands.md").read_text()))
    assert {name for option in options for name in option.opts} - written == set()
    library = (ROOT / "docs/library.md").read_text()
    assert [name for name in textgain.__all__ if f"`{name}" not in library or not getattr(textgain, name).__doc__] == []
