"""Stop lists, term lists and dictionaries as people write them, and words that depend on their language."""

import pytest
from conftest import ENGLISH, rows_of, run, write_files
from hypothesis import given
from hypothesis import strategies as st

from textgain import InputError, KeywordSelector, Tokenizer, count_terms, explain


@pytest.fixture
def listing(tmp_path):
    return lambda content: write_files(tmp_path, {"list.txt": content}) / "list.txt"


@pytest.mark.parametrize(
    "comment", ["# words for the salt project", "the # salt goes here", "the | salt, as Snowball writes", "#salt"]
)
def test_a_comment_is_no_entry(listing, comment):
    assert Tokenizer(stop_words=listing(f"{comment}\nthe\nc#\n"))("the salt words c#") == ["salt", "words"]


def test_an_entry_of_several_words_drops_them_only_together(listing):
    tokenizer = Tokenizer(stop_words=listing("best regards\ne-mail\nMr.\n"), ngrams=2)
    assert tokenizer("best mail, Best Regards x Mr. E-mail e") == ["best", "mail", "x", "e", "best mail"]
    assert (
        "dropped only as a whole: best regards"
        in KeywordSelector(tokenizer=tokenizer).fit(["a", "b"], [0, 1]).vocabulary_.notes[0]
    )


def test_many_words_on_one_line_are_refused(listing):
    with pytest.raises(InputError, match="too long for one entry"):
        Tokenizer(stop_words=listing("a an the of and or to in on at"))


PIECES = st.sampled_from(
    ["a", "B", "c", "-", " ", " ", "経済", "の", "選挙", "完美的", "美的", "ﾎ", "l'a", "l'c", "。"]
)


@given(texts=st.lists(st.lists(PIECES, max_size=12).map("".join), min_size=1, max_size=4), keep_case=st.booleans())
def test_the_engine_equals_the_tokenizer(texts, keep_case):
    options = {
        "stop_words": ["a-b", "b c a", "c c", "の 選挙", "l'"],
        "user_words": ["美的"],
        "stem": "french",
        "ngrams": 2,
    }
    tokenizer = Tokenizer(keep_case=keep_case, **options)
    counts = count_terms(texts, list(range(len(texts))), tokenizer=tokenizer)
    found = counts.cells.toarray().T
    expected = [set(tokenizer(text)) for text in texts]
    assert [
        {term for term, held in zip(counts.terms.to_pylist(), row, strict=True) if held} for row in found
    ] == expected
    assert len(counts) == len(set().union(*expected))


@pytest.mark.parametrize(
    ("command", "name"),
    [("select", "v.csv"), ("select", "v.tsv"), ("select", "v.json"), ("keywords", "k.csv"), ("keywords", "k.json")],
)
def test_what_textgain_wrote_can_be_excluded(tmp_path, command, name):
    written = {row["term"] for row in rows_of(command, ENGLISH, "-k", 3, "-o", tmp_path / name)}
    everything, rest = (
        {row["term"] for row in rows_of("select", ENGLISH, *options)}
        for options in ([], ["--exclude", tmp_path / name])
    )
    assert everything - rest == written


def test_lists_with_commas_and_tables_without_a_header(listing, sample):
    assert not {"salt", "match"} & set(KeywordSelector(exclude=listing("salt, match\n")).fit(*sample).vocabulary_.terms)
    with pytest.raises(InputError, match="a table, not a list"):
        KeywordSelector(exclude=listing("token,count\nsalt,7\nmatch,7\n")).fit(*sample)


@pytest.mark.parametrize(
    "table",
    ['"word","lexicon"\n"the","SMART"\n"you","SMART"\n', "word,count\nthe,2\nyou,4\n", "n\tWords\n1\tthe\n2\tyou\n"],
)
def test_a_table_gives_its_column_of_words(listing, table):
    assert Tokenizer(stop_words=listing(table)).stop_words == ("the", "you")


def test_a_column_that_repeats_shows_a_table(listing):
    with pytest.raises(InputError, match="a table, not a list"):
        Tokenizer(stop_words=listing('"token","lexicon"\n"the","SMART"\n"you","SMART"\n'))
    for content in ("a, b\nc, d\n", "a,\nb,\nc,\nd,\na,\n", "a, b, c\na, d\n"):
        assert Tokenizer(stop_words=listing(content)).stop_words == ("a", "b", "c", "d")


@pytest.mark.parametrize(
    ("entries", "keep_case", "expected"),
    [
        ("c est qu il l", False, ["l'orage", "aujourd'hui"]),
        ("c' est qu’ il l' d'", False, ["orage", "aujourd'hui"]),
        ("c' est qu' il l' d'", True, ["Orage", "aujourd'hui"]),
    ],
)
def test_stop_words_beside_an_apostrophe(entries, keep_case, expected):
    text, tokenizer = "C'est qu’il L'Orage aujourd'hui", Tokenizer(stop_words=entries.split(), keep_case=keep_case)
    assert tokenizer(text) == expected
    assert set(count_terms([text, text], [0, 1], tokenizer=tokenizer).terms.to_pylist()) == set(expected)


def test_the_english_list_drops_only_the_contractions_that_it_names():
    assert Tokenizer(stop_words="english")("it's don't can't you'all") == ["don't", "can't", "you'all"]


def test_entries_that_can_never_match_are_named(listing):
    assert (
        "can never be a term (add --ngrams, or list their words apart): olive oil"
        in run("keywords", ENGLISH, "--exclude", listing("olive oil\n")).stderr
    )
    assert "included, but in no document: zebra" in run("select", ENGLISH, "--include", listing("zebra\n")).stderr
    assert "can never match" in run("select", ENGLISH, "--stop-words", listing("#tag\n")).stderr
    with pytest.raises(InputError, match="'iPhone 15' holds a space"):
        Tokenizer(user_words=listing("iPhone 15\n"))


@pytest.mark.filterwarnings("ignore")  # jieba warns on import, and leaves its dictionary open
def test_a_chinese_user_word_acts_as_in_jieba():
    import jieba

    oracle = jieba.Tokenizer()
    oracle.add_word("美的")
    for text in ("这是一本完美的书", "美的空调"):
        assert Tokenizer(user_words=["美的"])(text) == oracle.lcut(text)
    assert "美的" not in Tokenizer(user_words=["美的"])("这是一本完美的书")
    assert Tokenizer(user_words=["雲原生"])("我們用雲原生技術")[2] == "雲原生"
    assert "云原生" not in Tokenizer()("我们用云原生技术")


def test_the_han_of_a_japanese_document_is_japanese():
    texts = ["経済 の選挙は", "我们喜欢奈雪の茶，北京大学的学生也喜欢"]
    assert Tokenizer()(texts[0]) == ["経済", "の", "選挙", "は"]
    assert {"経済", "北京大学"} <= set(count_terms(texts, ["ja", "zh"]).terms.to_pylist())


@pytest.mark.parametrize(
    ("language", "text"), [("french", "l'orage d’orage orage qu'orages"), ("italian", "l'acqua dell'acqua acqua")]
)
def test_an_elided_article_is_no_part_of_the_stem(language, text):
    assert len(set(Tokenizer(stem=language)(text))) == 1


def test_the_segmenters_cut_as_saved_vocabularies_expect():
    """A dependency that changes one of these would change the matrices of old vocabularies."""
    assert Tokenizer(simplify=True)("這個軟體壞了，坏人很坏") == ["这个", "软体", "坏", "了", "坏人", "很坏"]
    assert Tokenizer()("他来到了网易杭研大厦") == ["他", "来到", "了", "网易", "杭研", "大厦"]
    assert Tokenizer()("今日は良い天気です") == ["今日", "は", "良い", "天気", "です"]
    assert Tokenizer()("ภาษาไทยง่าย") == ["ภาษา", "ไทย", "ง่าย"]


def test_a_configuration_in_the_working_folder_has_no_effect(tmp_path):
    write_files(tmp_path, {"t2s.json": "junk", "c.csv": "label,text\na,經濟\nb,體育\n"})
    assert {row["term"] for row in rows_of("select", "c.csv", "--simplify", cwd=tmp_path)} == {"经济", "体育"}


def test_explain_names_the_included_term_as_the_cause(sample):
    third = KeywordSelector(3).fit(*sample).vocabulary_.terms[2]
    (row,) = explain(*sample, terms=third, k=3, include=["a"])
    assert "its place went to a term on the include list" in row["reason"]


def test_repeated_lists_add_up(tmp_path):
    write_files(tmp_path, {"a.txt": "salt", "b.txt": "oven", "c.txt": "goal"})
    lists = "--exclude a.txt --exclude b.txt --stop-words english --stop-words c.txt"
    everything = {row["term"] for row in rows_of("select", ENGLISH, "-k", "all")}
    kept = {row["term"] for row in rows_of("select", ENGLISH, "-k", "all", *lists.split(), cwd=tmp_path)}
    assert {"salt", "oven", "goal", "the"} <= everything - kept
