import pickle
import unicodedata
from collections import Counter
from unittest import mock

import pytest
import regex
from hypothesis import given
from hypothesis import strategies as st

from textgain import InputError, Tokenizer
from textgain.corpus.batch import as_texts
from textgain.counts.matrix import term_matrix
from textgain.tokenize import words


def batch_terms(documents, tokenizer):
    matrix = term_matrix(as_texts(documents), tokenizer)
    terms, rows = matrix.terms.to_pylist(), matrix.occurrences.toarray()
    assert len(set(terms)) == len(terms)
    return [Counter({term: n for term, n in zip(terms, row, strict=True) if n}) for row in rows]


@pytest.mark.parametrize(
    ("text", "terms"),
    [
        ("don't don’t 'quoted'", "don't don't quoted"),
        ("résumé re\u0301sume\u0301 “CAFÉ”", "résumé résumé café"),
        ("İZMİR izmir I\u0307zmir", "izmir izmir izmir"),
        ("Straße STRASSE", "strasse strasse"),
        ("किताब पानी", "किताब पानी"),
        ("C++ and C# or R", "c++ and c# or r"),
        ("c++11 a#b 1++ A+++", "c 11 a b 1 a"),
        ("great👍 👍🏽 🇫🇷 ©", "great 👍 👍🏽 🇫🇷"),
        ("这 菜 很 差", "这 菜 很 差"),
        ("ＧＰＵ２０２４很贵", "gpu2024 很 贵"),
        ("我爱café", "我 爱 café"),
        ("用c++和java", "用 c++ 和 java"),
        ("經濟，體育。", "經濟 體育"),
        ("no\xa0break zero\u200bwidth", "no break zero width"),
        ("\ufeffin\ufeffside n\0ul so\xadft", "inside nul soft"),
        ("e-mail 3.14 snake_case Brand™new", "e mail 3 14 snake case brand new"),
        ("lone\ud800surrogate", "lone surrogate"),
        ("私は学生です", "私 は 学生 です"),
        ("ฉันดื่มน้ำทุกวัน", "ฉัน ดื่ม น้ำ ทุก วัน"),
        ("", ""),
    ],
)
def test_what_a_term_is(text, terms):
    assert Tokenizer()(text) == terms.split()
    assert batch_terms([text], Tokenizer()) == [Counter(terms.split())]


def test_traditional_is_cut_as_simplified_and_keeps_its_script():
    terms = Tokenizer()("這個軟體的價格實在太貴了")
    assert {"價格", "實在"} <= set(terms)
    assert "".join(terms) == "這個軟體的價格實在太貴了"


@pytest.mark.parametrize(
    ("options", "text", "terms"),
    [
        ({"stop_words": "english", "stem": "english"}, "this was cheap because", ["cheap"]),
        ({"stop_words": "english"}, "it is not good, don't", ["not", "good", "don't"]),
        ({"stop_words": ["the"], "ngrams": 2}, "not the best", ["not", "best"]),
        ({"stop_words": ["THE"], "keep_case": True}, "The US and us", ["US", "and", "us"]),
        ({"ngrams": 3}, "a b c", ["a", "b", "c", "a b", "b c", "a b c"]),
        ({"stem": "porter"}, "Running ponies", ["run", "poni"]),
        ({"drop_numbers": True}, "win 100 x2", ["win", "x2"]),
        ({"min_length": 3}, "an old 猫", ["old"]),
    ],
)
def test_options(options, text, terms):
    tokenizer = Tokenizer(**options)
    assert tokenizer(text) == terms
    assert pickle.loads(pickle.dumps(tokenizer))(text) == terms


def test_a_stop_file_as_people_save_it(tmp_path):
    (tmp_path / "stop.txt").write_bytes("\ufeffthe\r\n\r\n A, of \r\n的\r\n".encode())
    assert Tokenizer(stop_words=tmp_path / "stop.txt")("the end of a day 我的") == ["end", "day", "我"]


@pytest.mark.parametrize(
    "options",
    [{"ngrams": 0}, {"ngrams": 9}, {"stem": "klingon"}, {"stop_words": "missing.txt"}, {"min_length": 1.5}],
)
def test_bad_settings_fail_at_once(options):
    with pytest.raises(InputError):
        Tokenizer(**options)


FRAGMENTS = [*"aIZ9'’+#<=\0\v\n\r\t -.,，。éİß\u0301\u0307\u0338\u200b\ufeff™👍🏽\ud800Σ股的はー"]
FRAGMENTS += ["the ", "abcdefgh", "abcdefghi", "经济", "價格", "น้ำ", "c++", "𠮷", "wi-fi", "A股", "영화", "…"]
FRAGMENTS += [
    "、",
    "（",
    "ที่สุด",
    "\u0e48\u0e38",
    "\u0e4d\u0e32",
    "«",
    "ㅋ",
    "\x1c",
    "\x85",
    "a@b.c",
    "www.",
    "+d@",
    " wrote:",
    "<b>",
]
TEXTS = st.lists(
    st.lists(st.sampled_from(FRAGMENTS) | st.characters(), max_size=25).map("".join), min_size=1, max_size=5
)
OPTIONS = [
    {},
    {"keep_case": True, "ngrams": 2},
    {"ngrams": 3, "stop_words": ["the", "的"], "stem": "english", "drop_numbers": True},
    {"char_ngrams": 2, "ngrams": 2, "simplify": True},
    {"char_ngrams": 3, "chars_only": True, "min_length": 2},
    {"user_words": ["A股", "wi-fi", "的经济"]},
    {"token_pattern": r"[^,]+", "ngrams": 2},
    {"token_pattern": r"\S+", "ngrams": 2},
    {"token_pattern": r"(?u)\b(\w)[^\W\d]*|[+#]?", "keep_case": True},
    {"strip": "urls,quotes,html"},
    {"subwords": True, "ngrams": 2, "stop_words": ["the"]},
    {"subwords": True, "token_pattern": r"[^,]+", "char_ngrams": 1},
]


@given(texts=TEXTS)
def test_the_batch_engine_equals_the_tokenizer(texts):
    for options in OPTIONS:
        tokenizer = Tokenizer(**options)
        assert batch_terms(texts, tokenizer) == [Counter(tokenizer(text)) for text in texts], options


@given(texts=TEXTS, keep_case=st.booleans())
def test_the_engine_equals_the_tokenizer_on_ready_tokens_and_on_plain_words_beyond_ascii(texts, keep_case):
    tokenizer, lists = Tokenizer(keep_case=keep_case, ngrams=2), [text.split("-") for text in texts] + [[]]
    with mock.patch("textgain.counts.pieces.FEW_PIECES", 0):
        for documents in (texts, lists, [*lists, *texts]):
            assert batch_terms(documents, tokenizer) == [Counter(tokenizer(document)) for document in documents]


AROUND_HAN = ["经济", "價格", "的", *"aZ9'’+#Ａ１＇＋，（“”—…\u3000·のｶｚ\u0301\u200b\ufe0f\u4dc0\uf900⼈𠮷é \n"]


@given(texts=st.lists(st.lists(st.sampled_from(AROUND_HAN), max_size=40).map("".join), min_size=1, max_size=8))
def test_the_engine_equals_the_tokenizer_whatever_stands_beside_han(texts):
    with mock.patch("textgain.counts.pieces.FEW_PIECES", 0):
        for tokenizer in (Tokenizer(ngrams=2), Tokenizer(char_ngrams=2, keep_case=True)):
            assert batch_terms(texts, tokenizer) == [Counter(tokenizer(text)) for text in texts]


@pytest.mark.parametrize(
    "pattern",
    [
        *(r"\S+", r"(?u)\b\w\w+\b", r"[a-z]{2,}|#\d+", r"[^\s,]+", r"\p{L}+(?:'\p{L}+)?", r"[\u4e00-\u9fff]"),
        *(
            r"\w+ \w+",
            r"\w+\s\w+",
            r"^\w+",
            r"\w+$",
            r".{3}",
            r"[^,]+",
            r"\w+(?=\W\w)",
            r"[\x00-z]+",
            r"\D+",
            r"(?:on){e<=1}",
        ),
    ],
)
def test_a_token_pattern_finds_what_it_finds_in_the_whole_text(pattern):
    texts = ["it's no 1, or #12 on\nthe list", "经济 on\tand o n"]
    expected = [Counter(filter(None, map(str.strip, regex.findall(pattern, text)))) for text in texts]
    assert batch_terms(texts, Tokenizer(token_pattern=pattern)) == expected


def test_a_short_text_is_normalised_like_a_long_one_even_with_new_characters():
    letters = list(map(chr, [*range(0x1CCD6, 0x1CCFA), *range(0x1E030, 0x1E06E)]))  # of Unicode 15 and 16
    normalize = Tokenizer().normalize
    assert list(map(normalize, letters)) * 3 == normalize(" ".join(letters * 3)).split()


def test_folding_leaves_text_normalised():
    for mark in ("", "\u0301", "\u030c", "\u0307\u0301"):
        text = Tokenizer().normalize(" ".join(chr(code) + mark for code in range(0x3400)))
        assert unicodedata.is_normalized("NFKC", text.replace("\u0e33", "").replace("\u0eb3", ""))


@pytest.mark.parametrize("keep_case", [False, True])
def test_the_batch_engine_equals_the_tokenizer_on_every_letter_of_two_bytes(keep_case):
    tokenizer, characters = Tokenizer(keep_case=keep_case), list(map(chr, range(0x800)))
    texts = [
        " ".join(f"{a}{b} Я{a}" for a, b in zip(characters, characters[shift:], strict=False)) for shift in (1, 500)
    ]
    assert batch_terms(texts, tokenizer) == [Counter(tokenizer(text)) for text in texts]


def test_the_ranges_of_scripts_without_spaces_miss_no_letter():
    everything = Tokenizer().normalize(" ".join(map(chr, range(0x110000))))
    scripts = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
    letters = "".join(words.compiled(rf"[[{scripts}]&&\p{{L}}]").findall(everything))
    assert [letter for letter in words.compiled(words.UNSPACED).sub("", letters) if letter < "\U00010000"] == []


@pytest.mark.parametrize(("corpus", "encoding"), [("20news/train", "latin-1"), ("fudan/train", "gb18030")])
def test_the_batch_engine_equals_the_tokenizer_on_real_text(real, corpus, encoding):
    files = sorted((real / corpus).glob("*/*"))[::25]
    texts = [file.read_bytes().decode(encoding, "replace") for file in files]
    assert batch_terms(texts, Tokenizer()) == [Counter(Tokenizer()(text)) for text in texts]


def test_nul_at_the_edge_of_a_piece_is_dropped():
    texts = ["\0é é\0 \0 a\0b «\0 \0经"]
    assert batch_terms(texts, Tokenizer()) == [{"é": 2, "ab": 1, "经": 1}]
