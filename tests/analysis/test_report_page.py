"""What a reader does with the report page: follow its command, search, sort, and read it on any screen."""

import json
import shlex
import subprocess
import sys

import pytest
from conftest import PHONE, answer, column, fits_the_screen, run, write_files

from textgain import Tokenizer, audit, explain, read_corpus, report
from textgain.analysis.report import save_report


@pytest.fixture
def page_of(opened, tmp_path):
    def open_report(data, *screen):
        save_report(data, tmp_path / "r.html")
        return opened(tmp_path / "r.html", *screen)

    return open_report


def with_endings(sample, endings):
    """The sample, with a line more in each of the twelve documents about cooking."""
    texts, labels = sample
    rest = iter(endings)
    return [
        f"{text}{next(rest)}" if label == "cooking" else text for text, label in zip(texts, labels, strict=True)
    ], labels


def test_the_pages_command_writes_the_page_without_the_flagged_terms(opened, tmp_path, sample):
    texts, labels = with_endings(sample, ["Zed's $(kitchen)"] * 12)
    files = {f"my corpus/{label}/{at}": text for at, (text, label) in enumerate(zip(texts, labels, strict=True))}
    write_files(tmp_path, files | {"held/cooking/0": texts[0], "own.txt": "salt", "my page-clean.html": "mine"})
    typed = shlex.split("'my corpus' --test held -k 30 --jobs 1 --exclude own.txt --exclude-term oven --within-length")
    run("report", *typed, "-o", "my page.html", cwd=tmp_path)
    with opened(tmp_path / "my page.html") as page:
        assert "zed's boilerplate" in column(page, 2)
        page.click("#advice button")
        page.press("#search", "ControlOrMeta+v")
        command = page.input_value("#search")
    flagged = ["--exclude-term", "kitchen", "--exclude-term", "zed's"]
    assert sorted(shlex.split(command)) == sorted(
        ["textgain", "report", *typed, *flagged, "-o", "my page-clean-2.html"]
    )
    subprocess.run(["bash", "-c", f"{shlex.quote(sys.executable)} -m {command}"], cwd=tmp_path, check=True)
    with opened(tmp_path / "my page-clean-2.html") as page:
        assert len(column(page, 2)) == 30
        assert "alike in length" in page.inner_text("#cautions")
        assert not {"zed's", "kitchen", "salt", "oven"} & set(page.locator("button.term").all_text_contents())
        assert [heading.split()[0] for heading in page.locator("#findings h3").all_inner_texts()] == ["test-overlap"]


def test_a_finding_counts_every_line_behind_it(sample):
    (found,) = audit(*with_endings(sample, ["Zed!", "Zed, zed", "ZED"] * 4))
    assert (found["terms"], found["documents"]) == (["zed"], 12)
    assert "from 3 repeated lines" in found["detail"]


def test_a_signature_is_flagged_though_replies_quote_its_name(sample):
    endings = [f"In article <{at}@host>, Zed writes:\nBut Zed forgets point{at}\nYours, Zed" for at in range(12)]
    assert "zed" in audit(*with_endings(sample, endings)).terms


def test_a_subject_that_people_discuss_is_not_flagged(sample):
    discussed = [f"Zed or death\nzed is a{at}\nzed is b{at}\nzed is c{at}" for at in range(5)]
    assert "zed" not in audit(*with_endings(sample, [*discussed, *["Zed or death"] * 7])).terms


def test_the_variants_of_a_flagged_keyword_are_flagged(sample, monkeypatch):
    monkeypatch.setattr("textgain.analysis.findings.TOP_TERMS", 0)
    findings = audit(*with_endings(sample, ["Zed Kitchens"] * 12), tokenizer=Tokenizer(phrases=True, stem="english"))
    assert set(findings.terms) == {"zed", "kitchen", "zed kitchen"}


def test_the_flags_of_real_corpora(news, real):
    flagged = set(audit(*news).terms)
    assert ({"cramer", "clayton", "optilink"} - flagged, flagged & {"arms", "armenia", "clipper"}) == (set(), set())
    assert "england" not in audit(read_corpus(real / "reuters-train.jsonl.gz")).terms


@pytest.mark.parametrize("settings", [{}, {"ngrams": 2, "stem": "english"}, {"keep_case": True}])
def test_the_search_and_the_address_read_a_word_as_explain_does(page_of, settings):
    data = ["An e-mail to God. C++ doctors", "Doctor, don't! Straße καλός", "other 👍"], ["a", "a", "b"]
    options = {"tokenizer": Tokenizer(**settings), "k": "all"}
    queries = ["e-mail", "God.", "Doctor", "(C++)", "don’t", "Straße?", "καλός", "doctors!", "👍!", '"to God"']
    with page_of(report(*data, **options)) as page:
        for query in queries:
            terms = [row["term"] for row in explain(*data, terms=query, **options)]
            assert "Out" not in answer(page, query)
            assert {shown.split(" (")[0] for shown in column(page, 2)[: len(terms)]} == set(terms)
            page.goto(f"{page.url.split('#')[0]}#term={query.replace('+', '%2B')}")
            found = page.locator("#explanation button.term").all_inner_texts() or [page.inner_text("#term")]
            assert [shown.split(" (")[0] for shown in found] == terms
        assert "never seen" in answer(page, "e-mailbox")


def test_a_term_beyond_the_ranking_has_its_group_and_a_group_its_terms(page_of, sample, monkeypatch):
    everything = report(*sample, n_groups=2)["ranking"]
    monkeypatch.setattr("textgain.analysis.report.MOST_TERMS", 5)
    last = everything[-1]
    members = [row["term"] for row in everything if row["group"] == last["group"]]
    with page_of(report(*sample, n_groups=2)) as page:
        assert f"in group {last['group']}." in answer(page, last["term"])
        page.click("#answer button.group")
        page.reload()
        while page.is_visible("#explanation .more"):
            page.click("#explanation .more")
        assert page.locator("#explanation button.term").all_inner_texts() == members
        page.keyboard.press("Escape")
        page.locator("#groups button.group").first.click()
        assert page.inner_text("#term").startswith("Group 1.")


@pytest.fixture(scope="module")
def plain(sample):
    return report(*sample, k=200)


def test_the_rows_of_a_search_follow_the_heading(page_of, plain):
    with page_of(plain) as page:
        page.fill("#search", "the")
        assert page.locator("[aria-sort$=ending]").count() == 0
        page.fill("#search", "o")
        for key, number, descending in [("rank", 1, False), ("rank", 1, True), ("documents", 4, True)]:
            page.click(f"th[data-key={key}] button")
            values = list(map(int, column(page, number)))
            assert values == sorted(values, reverse=descending)


def test_the_keyboard_reaches_the_audit_in_a_few_steps(page_of, plain):
    with page_of(plain) as page:
        for key in ["Tab"] * 4 + ["Enter"]:
            page.keyboard.press(key)
        assert page.inner_text(":focus") == "Audit"
        assert 0 < page.locator("#audit").bounding_box()["y"] < page.viewport_size["height"]


def test_a_card_warns_of_a_small_class_and_shows_bounds_and_variants(page_of, sample):
    data = report([*sample[0], "the salt of a lone word"], [*sample[1], "lone"])
    first = data["classes"][0]["keywords"][0]
    first |= {"share_out": 0, "ratio_low": 26.2, "variants": ["<b>sea</b> salt", "salt and"]}
    with page_of(data) as page:
        assert page.locator(".card:has-text('Too small') h3").all_inner_texts() == ["lone\n1 document"]
        shown = page.locator(".keyword").first.inner_text()
        assert ("≥26×" in shown, "–" in shown, "<b>sea</b> salt · salt and" in shown) == (True, False, True)


def test_a_terms_classes_are_those_that_hold_it(page_of):
    texts = [*["word"] * 10, "word", *["other"] * 20, "other"]
    with page_of(report(texts, [*"abcdefghij", *["large"] * 21, "without"])) as page:
        page.goto(f"{page.url}#term=word")
        assert page.locator("#explanation td:first-child").all_inner_texts() == list("abcdefgh")
        assert "Also in i (1 of 1), j (1 of 1), large (1 of 21)." in page.inner_text("#explanation")


def test_panels_give_way_when_the_page_is_full(sample, plain, monkeypatch):
    most = len(json.dumps(plain, ensure_ascii=False).encode()) // 2
    monkeypatch.setattr("textgain.analysis.report.MOST_BYTES", most)
    monkeypatch.setattr("textgain.analysis.report.LEAST_LOOKUP_BYTES", 20_000)
    assert most / 2 < len(json.dumps(report(*sample, k=200), ensure_ascii=False).encode()) < most


def test_a_phone_shows_every_column(page_of, sample):
    with page_of(report(sample[0], [f"comp.os.windows.{label}" for label in sample[1]], n_groups=3), PHONE) as page:
        assert fits_the_screen(page)
        assert page.eval_on_selector("#listing .scroll", "box => box.scrollWidth <= box.clientWidth")
        assert page.locator("#ranking th:visible").count() == 6


def test_a_dark_screen_and_whole_white_paper(page_of, plain):
    def brightness():
        return int(page.evaluate("getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0]"))

    with page_of(plain) as page:
        page.emulate_media(color_scheme="dark")
        assert brightness() < 50
        page.fill("#search", "oven")
        page.evaluate("findClass('cooking')")
        assert page.locator("#keywords .card:visible").count() == 1
        page.emulate_media(media="print")
        assert brightness() == 255
        assert page.locator("#listing tbody tr:visible").count() == 200
        assert page.locator("#keywords .card:visible").count() == 3
