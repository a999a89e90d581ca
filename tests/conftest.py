import contextlib
import gc
import importlib.util
import io
import json
import os
import random
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from unittest import mock

import pytest
from hypothesis import HealthCheck, settings

from textgain import cli

ROOT = Path(__file__).parent.parent
ENGLISH, CHINESE = ROOT / "corpora/english", ROOT / "corpora/chinese"
CASES = ROOT / "tests/cases"
END_OF_SCREEN = b"<end of screen>"
DESKTOP, PHONE = {"width": 1280, "height": 900}, {"width": 390, "height": 760}
PATIENCE = 5, 6  # seconds that a command waits for a scheduler, and for a worker

# A shell starts a background job with Ctrl-C ignored, and the commands under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)

# Each core has a test process already, and idle BLAS and OpenMP threads spin. NumPy reads this when it is imported.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.setdefault("OMP_NUM_THREADS", "1")
gc.set_threshold(200_000)  # as the command does

# Other processes then import the same installed copy, which is compiled already, and not the working folder's.
if not Path(cli.__file__).is_relative_to(ROOT / "textgain"):
    os.environ["PYTHONSAFEPATH"] = "1"

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=100,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def pytest_collection_finish():
    gc.freeze()  # the modules and the tests stay to the end, so no collection need visit them


def needs(available, what):
    """Skip without an outside resource, except in CI, where nothing may be skipped."""
    if not available:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")
    return available


def needs_module(name):
    needs(importlib.util.find_spec(name), name)
    return importlib.import_module(name)


@pytest.fixture(scope="session")
def real():
    return Path(needs(os.environ.get("TEXTGAIN_CORPORA"), "the real corpora, in $TEXTGAIN_CORPORA"))


@pytest.fixture(scope="session")
def published(real):
    return needs((real / "published").is_dir(), "the published data sets, in $TEXTGAIN_CORPORA/published") and (
        real / "published"
    )


def read_folders(path, encoding="utf-8"):
    files = sorted(Path(path).glob("*/*"))
    return [file.read_bytes().decode(encoding, "replace") for file in files], [file.parent.name for file in files]


@pytest.fixture(scope="session")
def sample():
    return read_folders(ENGLISH)


@pytest.fixture(scope="session")
def news(real):
    return read_folders(real / "20news/train", "latin-1")


def payments(seed=0):
    """Short texts that repeat: a few shops are common and most are rare. Only the shop tells the class."""
    shops = random.Random(seed).choices(range(300), [rank**-0.9 for rank in range(1, 301)], k=3000)
    return [f"card payment shop{shop}" for shop in shops], [random.Random(shop).choice("abcd") for shop in shops]


@pytest.fixture
def use_small_parts(monkeypatch):
    """Once it is called, a small corpus goes the way of a large one: in many batches, merges and shards."""

    def shrink(batch_size=100):
        monkeypatch.setattr("textgain.corpus.batch.BATCH_SIZE", batch_size)
        for name, size in {"WAITING_CELLS": 500, "UNSHARDED_TERMS": 150, "SHARD_TERMS": 50}.items():
            monkeypatch.setattr(f"textgain.counts.tally.{name}", size)

    return shrink


def write_files(root, files):
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return root


def command(*arguments, patience=PATIENCE):
    """A command line for a process of its own, which soon gives up on a cluster that does not answer."""
    start = ["-m", "textgain"]
    if "--scheduler" in arguments:
        seconds = f"cluster.CONNECT_SECONDS, cluster.WORKER_SECONDS = {patience}"
        start = ["-c", f"from textgain.sources import cluster; {seconds}; from textgain.cli import main; main()"]
    return [sys.executable, *start, *map(str, arguments)]


def run(*arguments, status=0, patience=PATIENCE, **options):
    """A command line, in this process, unless the options or a cluster need one of its own."""
    if set(options) <= {"cwd", "input"} and "--scheduler" not in arguments:
        done = in_this_process(arguments, **options)
    else:
        done = subprocess.run(command(*arguments, patience=patience), capture_output=True, encoding="utf-8", **options)
    assert status in (None, done.returncode), done.stderr
    return done


def in_this_process(arguments, cwd=".", input=""):
    stdin = io.TextIOWrapper(io.BytesIO(input.encode()))
    stdout, stderr = (io.TextIOWrapper(io.BytesIO(), "utf-8", "backslashreplace") for _ in range(2))
    with contextlib.chdir(cwd), mock.patch.multiple(sys, stdin=stdin, stdout=stdout, stderr=stderr):
        status = cli.run(list(map(str, arguments)))
    for stream in (stdout, stderr):
        stream.seek(0)
    return subprocess.CompletedProcess(arguments, status, stdout.read(), stderr.read())


def rows_of(*arguments, **options):
    return json.loads(run(*arguments, "--format", "json", **options).stdout)


def refusal(*arguments, status=1, **options):
    """The one line that a failing command prints."""
    done = run(*arguments, status=status, **options)
    assert done.stdout == ""
    assert len(done.stderr.splitlines()) == 1, done.stderr
    return done.stderr


def in_terminal(*arguments):
    """What a command shows when both of its outputs are a terminal."""
    ours, theirs = os.openpty()
    with ThreadPoolExecutor(1) as pool:
        shown = pool.submit(read_screen, ours)
        with open(theirs, "w", encoding="utf-8") as screen, mock.patch.multiple(sys, stdout=screen, stderr=screen):
            try:
                cli.run(list(map(str, arguments)))
            finally:  # a process that the command started may keep the terminal open
                screen.write(END_OF_SCREEN.decode())
    return shown.result()


def read_screen(descriptor):
    shown = b""
    with open(descriptor, "rb", 0) as screen, contextlib.suppress(OSError):  # how Linux ends a terminal's output
        while not shown.endswith(END_OF_SCREEN) and (more := screen.read(65536)):
            shown += more
    return shown.removesuffix(END_OF_SCREEN).decode().replace("\r\n", "\n")


def python(code):
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def opened():
    """Opens a page in real Chromium. It must load nothing else, and log no error."""

    from playwright.sync_api import sync_playwright

    @contextlib.contextmanager
    def open_page(path, screen=DESKTOP):
        with window.new_page() as page:
            page.set_viewport_size(screen)
            address, trouble = path.as_uri(), []
            page.on("console", lambda message: trouble.append(message.text))
            page.on("pageerror", lambda error: trouble.append(error))
            page.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.dismiss()))
            page.on("request", lambda request: request.url.split("#")[0] == address or trouble.append(request.url))
            page.goto(address)
            yield page
            assert trouble == []

    chromium = needs(shutil.which("chromium"), "Chromium")
    with sync_playwright() as driver, driver.chromium.launch(executable_path=chromium) as browser:
        window = browser.new_context()
        window.new_page()  # an empty tab keeps the window open
        yield open_page


def column(page, number):
    return page.locator(f"#ranking tbody td:nth-child({number})").all_inner_texts()


def answer(page, query):
    page.fill("#search", query)
    return page.inner_text("#answer")


def fits_the_screen(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")
