import json
import re
import shlex
import subprocess
import sys
from xml.etree import ElementTree

import pytest
from conftest import CHINESE, DESKTOP, ENGLISH, PHONE, answer, column, fits_the_screen, needs, run
from matplotlib import font_manager
from playwright.sync_api import expect

from textgain import InputError, KeywordSelector, Tokenizer, Vocabulary, class_keywords, explain, plot, report

on_both_screens = pytest.mark.parametrize("screen", [DESKTOP, PHONE], ids=["desktop", "phone"])


def test_search_sort_and_click(opened, tmp_path):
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


def test_markup_stays_text(opened, tmp_path):
    label, passage = "</script><img src=x onerror=alert(1)>", "word <script>alert(2)</script><!-- {x}"
    report([passage, passage, "other", "other"], [label, label, "b", "b"], path=tmp_path / "r.html")
    with opened(tmp_path / "r.html") as page:
        page.fill("#search", "word")
        assert column(page, 5) == [label]
        page.click("#ranking button.term")
        assert passage in page.inner_text("#explanation")
        assert page.locator("img").count() == 0


@pytest.fixture(scope="module")
def news_page(real, tmp_path_factory):
    path = tmp_path_factory.mktemp("news") / "r.html"
    run("report", real / "20news/train", "--encoding", "latin-1", "-o", path, cwd=path.parent)
    return path


@on_both_screens
def test_20_newsgroups(opened, news_page, screen):
    assert news_page.stat().st_size < 5e6
    with opened(news_page, screen) as page:
        assert len(column(page, 1)) == 1000
        assert "Gordon Banks" in page.inner_text("#findings")
        assert fits_the_screen(page)
        assert (answer(page, "The"), column(page, 2)[0]) == ("", "the")
        assert re.match(r"teapot — Out: below the cut, at rank [\d,]+ where 1,000 are kept", answer(page, "teapot"))
        assert "Out: never seen" in answer(page, "teapotted")
        card = page.locator("#keywords .card", has_text="sci.med")
        assert card.locator(".flag").count() == 9
        assert page.locator("#heat .flag").count() > 0
        page.fill("#search", "geb")
        assert column(page, 2)[0] == "geb boilerplate"
        page.locator("#ranking button.term").first.click()
        assert "The audit flags it" in page.inner_text("#explanation")
        lines = """cells => cells.map(cell => {
            const range = document.createRange();
            range.selectNodeContents(cell);
            return range.getClientRects().length;
        })"""
        assert set(page.eval_on_selector_all("#explanation td + td", lines)) == {1}
        assert page.eval_on_selector("#explanation .wide", "box => box.scrollWidth <= box.clientWidth")


def test_one_command_removes_every_flagged_term_of_20_newsgroups(opened, real, news_page):
    folder = news_page.parent
    done = run("audit", real / "20news/train", "--encoding", "latin-1", "--format", "json", cwd=folder)
    flagged = {term for row in json.loads(done.stdout) for term in row["terms"]}
    suggested = done.stderr.splitlines()[-1].strip()
    assert re.search(r"--strip headers.* 9\.7% of the text: Subject lines", done.stderr)
    with opened(news_page) as page:
        assert page.inner_text("#advice pre").split()[2:-1] == suggested.split()[2:-1]  # but for report and its page
    subprocess.run(["bash", "-c", f"{shlex.quote(sys.executable)} -m {suggested}"], cwd=folder, check=True)
    kept = Vocabulary.load(folder / "vocab.json").terms
    assert (len(flagged) > 70, len(kept), flagged & set(kept)) == (True, 1000, set())


@on_both_screens
def test_every_class_of_reuters_has_keywords(opened, real, tmp_path, screen):
    run("report", real / "reuters-train.jsonl.gz", "-o", tmp_path / "r.html")
    assert (tmp_path / "r.html").stat().st_size < 5e6
    with opened(tmp_path / "r.html", screen) as page:
        assert page.locator("#keywords .card:has(.bar)").count() == 90
        page.fill("#find-class", "coconut")
        assert page.locator("#keywords .card:visible").count() == 2
        page.fill("#search", "cocoa")
        page.click("#answer button.class")
        assert page.inner_text(":focus h3").startswith("cocoa")
        assert fits_the_screen(page)


@on_both_screens
def test_search_under_stems_and_phrases(opened, tmp_path, sample, screen):
    texts = [f"{text}. A waste of money" if label == "cooking" else text for text, label in zip(*sample, strict=True)]
    tokenizer = Tokenizer(stem="english", stop_words="english", phrases=True)
    report(texts, sample[1], path=tmp_path / "r.html", tokenizer=tokenizer, k=40, min_df=2, exclude=["salt"])
    with opened(tmp_path / "r.html", screen) as page:
        assert "counts as telescop" in answer(page, "Telescope")
        assert column(page, 2)[0] == "telescop (telescope)"
        assert "never seen" in answer(page, "telescoping")
        assert column(page, 2)[0] == "telescop (telescope)"
        answer(page, "Waste of money")
        assert column(page, 2)[0].startswith("wast of money (waste of money)")
        for query, reason in {
            "the": "a stop word",
            "salt": "exclude",
            "saturn": "too rare",
            "oven ball": "no real phrase",
        }.items():
            assert reason in answer(page, query)


def test_a_word_finds_its_own_stem_first(opened, tmp_path):
    report(["governmental", "government"], ["a", "b"], path=tmp_path / "r.html", tokenizer=Tokenizer(stem="english"))
    with opened(tmp_path / "r.html") as page:
        for query in ("government", "Government"):
            assert "counts as govern (government)" in answer(page, query)
            assert column(page, 2) == ["govern (government)", "government (governmental)"]


def test_the_search_agrees_with_explain(opened, tmp_path, sample):
    options = {"k": 5, "fdr": 0.3, "min_df": 2, "max_df": 0.9}
    terms = KeywordSelector("all").fit(*sample).vocabulary_.terms[5::9]
    report(*sample, path=tmp_path / "r.html", **options)
    with opened(tmp_path / "r.html") as page:
        for row in explain(*sample, terms=terms, **options):
            assert re.sub(r"^out|, in \d+ documents?$", "", row["reason"]) in answer(page, row["term"])


def test_a_word_that_found_no_room_is_not_called_unseen(opened, tmp_path, sample, monkeypatch):
    monkeypatch.setattr("textgain.analysis.report.MOST_BYTES", 0)
    monkeypatch.setattr("textgain.analysis.report.LEAST_LOOKUP_BYTES", 300)
    report(*sample, path=tmp_path / "r.html", k=5)
    with opened(tmp_path / "r.html") as page:
        assert re.search(r"Not listed: .* or in at most \d+ documents", answer(page, "saturn"))


def test_keywords_show_their_evidence(opened, tmp_path, sample):
    report(*sample, path=tmp_path / "r.html")
    rows = [row for row in class_keywords(*sample) if row["rank"] <= 10]
    with opened(tmp_path / "r.html") as page:
        assert "how much commoner" not in page.inner_text("#caption")
        for row, shown in zip(rows, page.locator(".keyword").all_inner_texts(), strict=True):
            assert f"{row['share_in']:.0%} vs" in shown
            assert ("({:.1f}–" if row["share_out"] else "≥{:.1f}×").format(row["ratio_low"]) in shown
            assert ("chance?" in shown) == (row["q_value"] > 0.05)


@pytest.mark.parametrize(("method", "meaning"), [("chi2", "averaged"), ("compact", "squared error")])
def test_the_panel_says_what_the_score_is(opened, tmp_path, sample, method, meaning):
    score = report(*sample, path=tmp_path / "r.html", method=method, k=10)["ranking"][0]["score"]
    with opened(tmp_path / "r.html") as page:
        page.locator("#ranking button.term").first.click()
        opening, verdict = page.locator("#explanation p").all_inner_texts()[:2]
        assert opening.startswith("It points to")
        assert meaning in verdict
        sums = page.inner_text("#explanation pre")
        if method == "chi2":
            assert float(sums.split()[-1]) == pytest.approx(score, abs=1e-3)
        else:
            assert sums.startswith("For comparison")


@pytest.mark.parametrize("screen", [{"width": 1280, "height": 400}, PHONE], ids=["desktop", "phone"])
def test_keyboard_address_and_back(opened, tmp_path, sample, screen):
    first, second = (row["term"] for row in report(*sample, path=tmp_path / "r.html")["ranking"][:2])
    with opened(tmp_path / "r.html", screen) as page:
        buttons = page.locator("#ranking button.term")
        buttons.first.press("Enter")
        page.keyboard.press("Tab")
        assert page.inner_text(":focus").startswith("Close")
        page.keyboard.press("Enter")
        assert (page.inner_text(":focus"), "#" in page.url) == (first, False)
        page.keyboard.press("Enter")
        page.eval_on_selector("#explanation", "panel => panel.scrollTop = 200")
        buttons.nth(1).press("Enter")
        assert page.eval_on_selector("#explanation", "panel => panel.scrollTop") == 0
        assert page.url.endswith(f"#term={second}")
        page.reload()
        assert page.inner_text("#term") == second
        page.go_back()
        expect(page.locator("#term")).to_have_text(first)
        page.go_back()
        expect(page.locator("#explanation")).to_be_hidden()
        page.evaluate("location.hash = 'term=<img src=x>'")
        expect(page.locator("#term")).to_have_text("<img src=x>")


def test_print_has_the_whole_ranking_and_the_bars(opened, tmp_path, sample):
    report(*sample, path=tmp_path / "r.html", k=200)
    with opened(tmp_path / "r.html") as page:
        page.emulate_media(media="print")
        assert page.eval_on_selector(".scroll", "box => box.scrollHeight <= box.clientHeight")
        assert page.eval_on_selector(".bar", "bar => getComputedStyle(bar).printColorAdjust") == "exact"
        assert page.is_visible("#curve")


@on_both_screens
def test_a_full_width_number_is_marked_alone(opened, tmp_path, screen):
    report(["本刊于１９９５年第３期发表此文", "其他"], ["a", "b"], path=tmp_path / "r.html")
    with opened(tmp_path / "r.html", screen) as page:
        page.fill("#search", "１９９５")
        page.click("#ranking button.term")
        assert page.inner_text("#explanation mark") == "１９９５"


def test_a_notebook_shows_the_report_in_a_sandbox(opened, tmp_path):
    label = '"></iframe><img src=x onerror=alert(1)>&amp;'
    data = report(["word", "word", "other"], [label, label, "b"])
    assert isinstance(data, dict)
    (tmp_path / "cell.html").write_text(f'<meta charset="utf-8">{data._repr_html_()}', "utf-8")
    with opened(tmp_path / "cell.html") as page:
        assert page.get_attribute("iframe", "sandbox") == "allow-scripts"
        frame = page.frame_locator("iframe")
        frame.locator("#keywords button.term").first.click()
        assert label in frame.locator("#explanation").inner_text()
        assert page.locator("img").count() == frame.locator("img").count() == 0


def test_a_notebook_shows_a_plot(sample):
    chart = plot(class_keywords(*sample, tokenizer=Tokenizer(stem="english")))
    assert "telescope (telescop)" in "".join(ElementTree.fromstring(chart._repr_svg_()).itertext())
    assert chart._repr_png_().startswith(b"\x89PNG")
    assert plot(KeywordSelector().fit(["𓀀", "x"], ["a", "b"]).vocabulary_)._repr_png_() is None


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
        plot(selector.vocabulary_, 3)


def test_matplotlib_is_imported_only_to_draw():
    program = "import sys; from textgain import plot; sys.exit('matplotlib' in sys.modules)"
    subprocess.run([sys.executable, "-c", program], check=True)


def test_a_plot_never_shows_boxes_for_characters(tmp_path):
    vocabulary = KeywordSelector().fit(["𓀀", "x"], ["$a_$", "<b>"]).vocabulary_
    with pytest.raises(InputError, match=r"write \.svg"):
        plot(vocabulary, tmp_path / "p.png")
    plot(vocabulary, tmp_path / "p.svg")
    assert {"𓀀", "$a_$", "<b>"} < set(ElementTree.parse(tmp_path / "p.svg").getroot().itertext())
