import json
import random
from collections import Counter

import pytest
from conftest import refusal, rows_of
from hypothesis import given
from hypothesis import strategies as st

from textgain import (
    InputError,
    KeywordGroups,
    KeywordSelector,
    Tokenizer,
    Vocabulary,
    class_keywords,
    export,
    load_counts,
    read_corpus,
    save_counts,
)
from textgain.corpus.batch import as_texts
from textgain.counts.candidates import WORD_MARK
from textgain.counts.matrix import term_matrix
from textgain.tokenize.phrases import joined

PHRASES = Tokenizer(phrases=True)


def reviews():
    draw = random.Random(0)

    def around(words):
        filler = [f"w{draw.randrange(400)}" for _ in range(16)]
        return " ".join([*filler[:8], words, *filler[8:]])

    bad = ["a waste of time and", "it was not good", "the tour de force", "It was not. Fine acting", "很不好吃的"]
    good = ["special effects were", "good", "time", "a股 涨", "好吃"]
    return [around(words) for words in (bad + good) * 12], (["bad"] * 5 + ["good"] * 5) * 12


def phrases_of(texts, labels, **options):
    selector = KeywordSelector("all", min_words=2, tokenizer=Tokenizer(phrases=True, **options))
    return set(selector.fit(texts, labels).vocabulary_)


@pytest.mark.parametrize("stop_words", [(), "english", "chinese", ["of", "the"]])
def test_real_phrases_and_no_others(stop_words):
    found = phrases_of(*reviews(), stop_words=stop_words)
    assert {"waste of time", "not good", "tour de force", "special effects", "fine acting"} <= found
    assert not found & {"de force", "tour de", "not fine", "waste of", "of time", "a waste", "effects were"}
    assert not [phrase for phrase in found if phrase[0] == "w" and phrase[1].isdigit()]
    assert ("a股" in found) == (stop_words != "english")


@pytest.mark.parametrize("mark", [*".,;:!?。，", " - ", "\n\n", " (", " 1,000 ", " #", "\t", " /", " & "])
def test_a_phrase_never_crosses_the_end_of_a_clause(mark):
    assert "not good" not in PHRASES(f"It was not{mark} Good acting")
    assert "not good" in PHRASES("It was not\ngood")


@given(
    st.lists(
        st.lists(
            st.sampled_from([*" \n.,。-", " of ", "not ", " Running ", "a", "1", "股", "不", "好吃", "的", "é "])
        ).map("".join),
        min_size=1,
    ),
    st.sampled_from([{}, {"stem": "english", "stop_words": "english"}, {"keep_case": True}, {"token_pattern": r"\S+"}]),
    st.booleans(),
)
def test_the_engine_equals_the_tokenizer(texts, options, as_tokens):
    tokenizer, documents = Tokenizer(phrases=True, **options), [text.split() for text in texts] if as_tokens else texts
    matrix = term_matrix(as_texts(documents), tokenizer)
    terms = matrix.terms.to_pylist()
    for document, row in zip(documents, matrix.occurrences.toarray(), strict=True):
        counted = {
            term: n for term, n in zip(terms, row, strict=True) if n and term[-1] != WORD_MARK and joined(term) == term
        }
        assert counted == Counter(tokenizer(document))


def test_the_words_stay_as_they_are():
    corpus = reviews()
    plain = set(KeywordSelector("all").fit(*corpus).vocabulary_)
    assert set(KeywordSelector("all", tokenizer=PHRASES).fit(*corpus).vocabulary_) == plain | phrases_of(*corpus)


@pytest.mark.parametrize("method", ["ig", "compact"])
def test_a_saved_vocabulary_finds_the_same_phrases(tmp_path, method):
    texts, labels = reviews()
    selector = KeywordSelector(30, method=method, tokenizer=PHRASES, include=["Waste of time", "w1 w2", "不好吃"])
    matrix = selector.fit_transform(texts, labels)
    selector.vocabulary_.save(tmp_path / "vocab.json")
    assert json.loads((tmp_path / "vocab.json").read_text())["version"] == 2
    loaded = Vocabulary.load(tmp_path / "vocab.json")
    assert (loaded.transform(texts) != matrix).nnz == 0
    assert matrix.sum(0).tolist() == [loaded.counts.frequencies.tolist()]
    for text, held in [("A waste of time!", 1), ("waste. Of time", 0)]:
        assert loaded.transform([text])[0, loaded.terms.index("waste of time")] == held
    assert loaded.transform(["真不好吃", ""])[0, loaded.terms.index("不好吃")] == 1


def test_parts_add_up_before_the_phrases_are_decided(tmp_path):
    texts, labels = reviews()
    for part in range(12):  # each holds every phrase only once
        rows = slice(10 * part, 10 * part + 10)
        save_counts(texts[rows], labels[rows], path=tmp_path / str(part), tokenizer=PHRASES)
    together = class_keywords(load_counts(*sorted(tmp_path.iterdir())), min_words=2)
    assert together == class_keywords(texts, labels, tokenizer=PHRASES, min_words=2)
    assert "waste of time" in [row["term"] for row in together]


def test_groups_of_phrases_are_cross_fitted_on_export(tmp_path):
    from scipy import sparse

    groups = KeywordGroups(4, tokenizer=PHRASES)
    rows = groups.fit_transform(*reviews())
    export(groups.vocabulary_, *reviews(), path=tmp_path / "rows.npz")
    assert sparse.load_npz(tmp_path / "rows.npz").toarray() == pytest.approx(rows)


def test_options_that_cannot_work_are_refused(sample):
    with pytest.raises(InputError, match="give one"):
        Tokenizer(phrases=True, ngrams=2)
    with pytest.raises(InputError, match="can be no phrase"):
        KeywordSelector(tokenizer=PHRASES, include=["the film"]).fit(*sample)
    assert "--phrases" in refusal("keywords", "corpora/english", "--min-words", 2)
    assert all(" " in row["term"] for row in rows_of("keywords", "corpora/english", "--min-words", 2, "--ngrams", 2))


def test_a_spelling_never_crosses_the_end_of_a_clause():
    texts, labels = reviews()
    corpus = texts + ["running shoes"] * 5 + ["running. shoe"] * 9, labels + ["bad"] * 14
    rows = class_keywords(*corpus, tokenizer=Tokenizer(phrases=True, stem="english"), min_words=2)
    assert {row["term"]: row["spelling"] for row in rows}["run shoe"] == "running shoes"


def test_the_chinese_stop_list_has_both_scripts_and_keeps_negations():
    tokenizer = Tokenizer(stop_words="chinese")
    assert tokenizer("我们的菜不好吃，因为没有盐了") == tokenizer("菜不好吃 没有盐")
    assert tokenizer("我們 這個 因為 沒有 不") == ["沒有", "不"]
    assert Tokenizer(stop_words="english,chinese")("the 的 don't") == ["don't"]


def test_a_stem_comes_with_its_commonest_spelling(tmp_path):
    corpus = ["Movies", "movie", "a movie", "the Running", "running runs"], list("aaabb")
    stemming = Tokenizer(stem="english")
    assert {row["term"]: row["spelling"] for row in class_keywords(*corpus, tokenizer=stemming)} == {
        "movi": "movie",
        "run": "running",
    }
    KeywordSelector(2, tokenizer=stemming).fit(*corpus).vocabulary_.save(tmp_path / "vocab.json")
    assert [row["spelling"] for row in Vocabulary.load(tmp_path / "vocab.json").table()] == ["movie", "running"]


@pytest.mark.parametrize("options", [{"phrases": True}, {"ngrams": 2}])
def test_a_phrase_of_stems_is_spelled_as_the_texts_spell_it(options):
    texts, labels = reviews()
    texts = [
        f"{text}. Saving grace" if n % 10 == 0 else f"{text}. Save" if n % 3 == 0 else text
        for n, text in enumerate(texts)
    ]
    rows = class_keywords(texts, labels, tokenizer=Tokenizer(stem="english", **options), k="all", min_words=2)
    assert {row["term"]: row["spelling"] for row in rows}["save grace"] == "saving grace"


@pytest.mark.parametrize(
    ("corpus", "wanted", "unwanted"),
    [
        ("movie_reviews", {"waste of time", "special effects", "tour de force"}, {"de force"}),
        ("waimai.csv", {"不好吃"}, {"包装很"}),
        ("thucnews-train.tsv", {"a股"}, set()),
    ],
)
def test_real_corpora(real, corpus, wanted, unwanted):
    assert phrases_of(read_corpus(real / corpus), None) & (wanted | unwanted) == wanted


def test_the_spellings_of_a_phrase_add_up_over_the_batches(monkeypatch):
    monkeypatch.setattr("textgain.corpus.batch.BATCH_SIZE", 1)
    texts = ["saves graces", "saving grace", "saved graces", "saving grace", "other", "other"]
    rows = class_keywords(texts, list("aaaabb"), tokenizer=Tokenizer(stem="english", ngrams=2), min_words=2)
    assert [row["spelling"] for row in rows] == ["saving grace"]
