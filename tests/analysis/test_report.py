import shutil
import subprocess
import sys
from contextlib import contextmanager
from xml.etree import ElementTree

import pytest
from conftest import CHINESE, ENGLISH, needs, run
from matplotlib import font_manager
from playwright.sync_api import sync_playwright

from textgain import InputError, KeywordSelector, plot, report


@contextmanager
def opened(path):
    """The page in real Chromium. It must load nothing else, and log no error."""
    chromium = needs(shutil.which("chromium"), "Chromium")
    with sync_playwright() as driver, driver.chromium.launch(executable_path=chromium) as browser:
        page, trouble = browser.new_page(), []
        page.on("console", lambda message: trouble.append(message.text))
        page.on("pageerror", lambda error: trouble.append(error))
        page.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda request: request.url == path.as_uri() or trouble.append(request.url))
        page.goto(path.as_uri())
        yield page
        assert trouble == []


def column(page, number):
    return page.locator(f"#ranking tbody td:nth-child({number})").all_inner_texts()


def test_search_sort_and_click(tmp_path):
    run("report", ENGLISH, CHINESE, "-k", 80, "-o", tmp_path / "r.html")
    with opened(tmp_path / "r.html") as page:
        assert column(page, 1) == [str(rank) for rank in range(1, 81)]
        page.click("th[data-key=documents] button")
        documents = list(map(int, column(page, 4)))
        assert documents == sorted(documents, reverse=True) != sorted(documents)
        page.fill("#search", "比赛")
        assert column(page, 2) == ["比赛"]
        page.click("#ranking button.term")
        assert "P(t)    = 6 / 72" in page.inner_text("#explanation pre")
        assert page.locator("#explanation mark").first.inner_text() == "比赛"
        page.keyboard.press("Escape")
        assert page.is_hidden("#explanation")
        assert (page.locator("#keywords .card").count(), page.locator("#curve polyline").count()) == (6, 1)
        page.locator("#heat button.term").first.click()
        assert page.is_visible("#explanation")


def test_markup_stays_text(tmp_path):
    label, passage = "</script><img src=x onerror=alert(1)>", "word <script>alert(2)</script><!-- {x}"
    report([passage, passage, "other", "other"], [label, label, "b", "b"], path=tmp_path / "r.html")
    with opened(tmp_path / "r.html") as page:
        page.fill("#search", "word")
        assert column(page, 5) == [label]
        page.click("#ranking button.term")
        assert passage in page.inner_text("#explanation")
        assert page.locator("img").count() == 0


def test_20_newsgroups_fits_in_5_megabytes(real, tmp_path):
    run("report", real / "20news/train", "--encoding", "latin-1", "-o", tmp_path / "r.html")
    assert (tmp_path / "r.html").stat().st_size < 5e6
    with opened(tmp_path / "r.html") as page:
        assert len(column(page, 1)) == 1000
        assert "Gordon Banks" in page.inner_text("#findings")


@pytest.mark.parametrize("name", ["select", "keywords"])
def test_plots(tmp_path, name):
    needs(any("NotoSansCJK" in path for path in font_manager.findSystemFonts()), "the Noto CJK fonts")
    for suffix in ("svg", "png"):
        assert "Warning" not in run(name, CHINESE, "--plot", tmp_path / f"p.{suffix}").stderr
    assert "比赛" in "".join(ElementTree.parse(tmp_path / "p.svg").getroot().itertext())
    assert (tmp_path / "p.png").read_bytes().startswith(b"\x89PNG")


def test_what_cannot_be_drawn_is_refused(tmp_path, sample):
    selector = KeywordSelector().fit(*sample)
    for thing in (None, 3, "text", selector, selector.vocabulary_.table(), ["salt"], []):
        with pytest.raises(InputError, match="draw"):
            plot(thing, tmp_path / "p.svg")
    with pytest.raises(InputError, match="path must be"):
        plot(selector.vocabulary_, None)


def test_matplotlib_is_imported_only_to_draw():
    program = "import sys; from textgain import plot; sys.exit('matplotlib' in sys.modules)"
    subprocess.run([sys.executable, "-c", program], check=True)


def test_a_plot_never_shows_boxes_for_characters(tmp_path):
    vocabulary = KeywordSelector().fit(["𓀀", "x"], ["$a_$", "<b>"]).vocabulary_
    with pytest.raises(InputError, match=r"write \.svg"):
        plot(vocabulary, tmp_path / "p.png")
    plot(vocabulary, tmp_path / "p.svg")
    assert {"𓀀", "$a_$", "<b>"} < set(ElementTree.parse(tmp_path / "p.svg").getroot().itertext())
