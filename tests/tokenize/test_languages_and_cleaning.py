import csv
import io
import time

import pytest
from conftest import ENGLISH, in_terminal, rows_of, run, write_files
from nltk.tokenize import TreebankWordTokenizer

from textgain import InputError, KeywordSelector, Tokenizer, Vocabulary


@pytest.mark.parametrize(
    ("options", "text", "terms"),
    [
        ({}, "ພາສາລາວ", "ພາສາ ລາວ"),
        ({}, "ខ្ញុំស្រលាញ់អ្នក", "ខ្ញុំ ស្រលាញ់ អ្នក"),
        ({}, "ကျောင်းသွားမယ်", "ကျောင်း သွား မယ်"),
        ({}, "𠮷は東京のﾎﾃﾙ、北京大学", "𠮷 は 東京 の ホテル 北京 大学"),
        ({"user_words": ["A股", "云原生 3 n", "Wi-Fi"]}, "Ａ股和NBA股，云原生wi-fi", "a股 和 nba 股 云原生 wi-fi"),
        ({"simplify": True}, "經濟和经济", "经济 和 经济"),
        ({"char_ngrams": 2}, "计算机，经济ok", "计算机 ok 计 算 机 经 济 计算 算机 经济"),
        ({"char_ngrams": 1, "chars_only": True}, "经济ok", "ok 经 济"),
        ({"token_pattern": r"\S+"}, "北京大学生 E-mail", "北京大学生 e-mail"),
        ({"token_pattern": r"(#|@)?[A-Z]+"}, "#Tag @me", "#tag @me"),
        ({"strip": "html"}, "<p class='x'>a<br/>b &amp; &lt;IBM> 1<2</p><script>c<d</script><!-- e -->", "a b ibm 1 2"),
        ({"strip": "headers"}, "From: me\nSubject: a\n b\n\nNote: body", "note body"),
        ({"strip": "headers"}, "Verdict: good\n\nreally", "verdict good really"),
        ({"strip": "headers"}, "【 文献号 】1\n【出处】日报\n【 正 文 】\n经济", "经济"),
        ({"strip": "headers"}, "Pros: cheap\nCons: loud\n", "pros cheap cons loud"),
        ({"strip": "headers"}, "From bob Mon\nTo: a\nCc: b\n\nbody", "body"),
        ({"strip": "headers"}, "【外观】漂亮\n【屏幕】好\n【电池】差", "外观 漂亮 屏幕 好 电池 差"),
        ({"strip": "html,urls"}, "<td nowrap>awww.so <less than that, and> ok", "awww so less than that and ok"),
        ({}, "人々", "人々"),
        ({"strip": "quotes"}, "Someone writes:\n> old\n | older\nnew", "new"),
        ({"strip": "urls"}, "see https://example.org/a?b=1，好 www.example.org me@example.org", "see 好"),
        ({"drop_lines": ["^--", "(?i)sent from"]}, "a\r\n-- b\r\nSent from c\r\nd", "a d"),
    ],
)
def test_terms(options, text, terms):
    assert Tokenizer(**options)(text) == terms.split()


def test_ready_tokens_share_the_later_steps():
    documents = [["New York", "the", "Cats"], ["new", "york"], ["dogs"]] * 400
    selector = KeywordSelector(tokenizer=Tokenizer(ngrams=2, stop_words="english", stem="english"))
    matrix = selector.fit_transform(documents, list("aab") * 400)
    counts = dict(zip(selector.get_feature_names_out(), matrix.sum(0).A1, strict=True))
    assert counts == {"new york": 800, "cat": 400, "new": 400, "york": 400, "dog": 400}
    assert (selector.transform(documents[:3]) != matrix[:3]).nnz == 0


@pytest.mark.parametrize("tokenizer", [TreebankWordTokenizer(), TreebankWordTokenizer().tokenize])
def test_a_callable_works_but_cannot_be_saved(tokenizer, tmp_path):
    selector = KeywordSelector(tokenizer=tokenizer).fit(["Don't", "do"], ["a", "b"])
    assert selector.vocabulary_.terms == ["n't", "do"]
    with pytest.raises(InputError, match="rests on a Python function"):
        selector.vocabulary_.save(tmp_path / "v.json")
    assert not list(tmp_path.iterdir())


def test_include_and_exclude(sample):
    def terms(**options):
        return KeywordSelector(k=4, tokenizer=Tokenizer(stem="english"), **options).fit(*sample).vocabulary_.terms

    plain = terms()
    assert terms(exclude=[plain[0].upper()])[:3] == plain[1:]
    assert terms(include=["Telescopes", "unseen", plain[3]]) == [plain[0], plain[3], "telescop", "unseen"]
    stems = KeywordSelector(tokenizer=Tokenizer(stem="english"), include=["pleas"]).fit(["please", "no"], ["a", "b"])
    assert stems.vocabulary_.terms == ["no", "pleas"]
    with pytest.raises(InputError, match="cut into 2 words"):
        terms(include=["e-mail"])
    with pytest.raises(InputError, match="both included and excluded"):
        terms(include=["a"], exclude=["A"])


def test_every_setting_travels_with_the_vocabulary(tmp_path):
    write_files(tmp_path, {"words": "A股\n", "in": "a股\n经济\n", "out": "match\n"})
    options = ["--user-words", "words", "--include", "in", "--exclude", "out", "--simplify", "--char-ngrams", 1]
    options += ["--strip", "html,urls", "--drop-lines", "^#", "-k", 5]
    terms = [row["term"] for row in rows_of("select", ENGLISH, *options, "-o", "v.json", cwd=tmp_path)]
    (tmp_path / "words").unlink()
    vocabulary = Vocabulary.load(tmp_path / "v.json")
    assert (vocabulary.selection["exclude"], terms[3:]) == (["match"], ["a股", "经济"])
    assert "match" not in terms
    assert vocabulary.transform(["A股經濟", "# A股", "<a title='A股'>"]).sum(1).A1.tolist() == [2, 0, 0]


def test_users_text_stays_text(tmp_path):
    rows = ["=1+1\t=cmd", "+x\t@at", "-y\t-1", "\x1b[2J[red]\t\x1b]0;t\x07\x9b"]
    path = write_files(tmp_path, {"c.tsv": "label\ttext\n" + "\n".join(rows)}) / "c.tsv"
    options = ["select", path, "--token-pattern", r"\S+", "--keep-case"]
    run(*options, "-o", tmp_path / "v.csv")
    for text in ((tmp_path / "v.csv").read_text("utf-8-sig"), run(*options, "--format", "csv").stdout):
        cells = {row[name] for row in csv.DictReader(io.StringIO(text)) for name in ("term", "class")}
        assert {"'=1+1", "'=cmd", "'+x", "'@at", "'-y", "'-1"} < cells
    for extra in ([], ["--format", "json"], ["--format", "tsv"]):
        shown = in_terminal(*options, *extra)
        assert "[2J[red]" in shown
        assert not set(shown) & set("\x1b\x07\x9b")


@pytest.mark.parametrize(("strip", "repeated"), [("quotes", "wrote: "), ("quotes", " "), ("urls", "a"), ("urls", "a@")])
def test_one_long_line_is_cleaned_in_linear_time(strip, repeated):
    line, start = f"x{repeated * 200_000}!", time.process_time()
    assert Tokenizer(strip=strip).clean(line) == line
    assert time.process_time() - start < 2
