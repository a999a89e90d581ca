"""What a person reads: one row for one finding, in the texts' own words."""

import random
import re

import pytest
from conftest import CASES, CHINESE, in_terminal, needs, rows_of, run
from matplotlib import font_manager

from textgain import KeywordSelector, Tokenizer, class_keywords, explain, load_counts, plot, read_corpus, save_counts

PHRASES = Tokenizer(phrases=True)
TOLD = "told radio four's morning news programme"
POLITICS = ["prime minister", "general election", "civil service", "tax cuts", "foreign secretary"]


def articles():
    draw, texts = random.Random(0), []
    for at in range(400):
        clauses = [" ".join(f"w{draw.randrange(3000)}" for _ in range(20))]
        if at < 200:
            clauses += [TOLD] * (at % 2) + [phrase for phrase in POLITICS if draw.random() < 0.2]
            clauses += ["tax returns"] * (draw.random() < 0.1)
        texts.append(". ".join(clauses))
    return texts, ["politics"] * 200 + ["other"] * 200


def test_the_windows_of_one_sentence_are_one_row_and_others_fill_the_list():
    rows = class_keywords(*articles(), tokenizer=PHRASES, min_words=2, k=7)
    first, *others = (row for row in rows if row["class"] == "politics")
    windows = [" ".join(TOLD.split()[start : start + 4]) for start in range(3)]
    assert sorted([first["term"], *first["variants"]]) == sorted(windows)
    # Two phrases that only share a word, such as tax, are two findings.
    assert {row["term"] for row in others} == {*POLITICS, "tax returns"}
    assert [(row["rank"], row["variants"]) for row in others] == [(rank, []) for rank in range(2, 8)]
    assert set(windows) <= set(KeywordSelector(tokenizer=PHRASES, min_words=2).fit(*articles()).vocabulary_.terms)


def test_phrases_in_the_same_documents_stay_apart_unless_they_share_a_word():
    texts, labels = articles()
    texts = [text.replace("civil service", "civil service. red tape") for text in texts]
    assert {"civil service", "red tape"} <= {
        row["term"] for row in class_keywords(texts, labels, tokenizer=PHRASES, min_words=2)
    }


def test_a_large_corpus_is_folded_by_a_sample_of_its_documents(monkeypatch, use_small_parts):
    expected = class_keywords(*articles(), tokenizer=PHRASES, min_words=2)
    use_small_parts()
    monkeypatch.setattr("textgain.corpus.batch.BATCH_SIZE", 5000)
    monkeypatch.setattr("textgain.trimming.variants.MOST_ENTRIES", 12_000)
    texts, labels = zip(*random.Random(0).sample(list(zip(*articles(), strict=True)), 400), strict=True)
    assert class_keywords(texts, labels, tokenizer=PHRASES, min_words=2) == expected


def test_count_files_fold_the_terms_that_hold_each_other(tmp_path):
    save_counts(*articles(), path=tmp_path / "counts", tokenizer=PHRASES)
    rows = class_keywords(load_counts(tmp_path / "counts"), k=30)
    assert {row["term"]: row["variants"] for row in rows}["prime minister"] == ["minister", "prime"]


@pytest.mark.parametrize(
    ("name", "spellings"),
    [
        ("german", {"strasse": "straße", "sosse": "soße"}),
        ("greek", {"καλόσ": "καλός"}),
        ("korean", {"ᄏ큐ᅲ": "ㅋㅋㅠㅠ"}),
    ],
)
def test_terms_are_shown_as_the_texts_spell_them(name, spellings):
    path = CASES / f"{name}.csv"
    for command in ("keywords", "select"):
        assert {row["term"]: row["spelling"] for row in rows_of(command, path)}.items() >= spellings.items()
    shown = repr(class_keywords(read_corpus(path)))
    assert all(spelling in shown and term not in shown for term, spelling in spellings.items())


def test_the_commoner_spelling_wins_in_stems_and_phrases_too():
    texts, labels = ["dass die große Straße"] * 5 + ["daß Straßen", "ja", "ja"], [0] * 6 + [1] * 2
    for tokenizer, expected in ((Tokenizer(ngrams=2), "große straße"), (Tokenizer(stem="german"), "straße")):
        spellings = {row["spelling"] for row in class_keywords(texts, labels, tokenizer=tokenizer)}
        assert {"dass", expected} <= spellings
    assert "spelling" not in class_keywords(["café", "café", "Éa", "Éa"], [0, 0, 1, 1]).columns


@pytest.mark.parametrize(
    ("language", "text", "kept"),
    [
        ("german", "Das ist nicht gut, und es gab außer dem keine Soße", "nicht gut gab keine sosse"),
        ("french", "C'est l'hôtel qui n'est pas propre et sans eau", "hôtel n'est pas propre sans eau"),
        ("spanish", "La comida no es buena y sin sal", "comida no buena sin sal"),
        ("portuguese", "A comida não é boa e sem sal", "comida não boa sem sal"),
        ("italian", "Il cibo dell'albergo non è mai buono", "cibo albergo non mai buono"),
        ("dutch", "Het eten is niet goed en er is geen zout", "eten niet goed geen zout"),
        ("russian", "Это не то, что я хотел, и без соли", "не хотел без соли"),
        ("english,french", "I can't and d'accord", "can't accord"),
    ],
)
def test_the_stop_lists_keep_negations(language, text, kept):
    assert Tokenizer(stop_words=language)(text) == kept.split()


def test_a_negation_starts_a_phrase_and_ends_none():
    terms = Tokenizer(stop_words="german", phrases=True)("Essen nicht gut")
    assert "nicht gut" in terms and "essen nicht" not in terms
    assert "original sin" in PHRASES("original sin")


def test_german_phrases_get_a_hint_and_then_end_in_no_function_word(published, sample):
    arguments = "keywords", published / "gnad.csv", "--quote-char", "'", "--phrases", "--min-words", "2"
    assert "--stop-words german" in run(*arguments).stderr
    done = run(*arguments, "--stop-words", "german")
    assert "champions league" in done.stdout and "look" not in done.stderr
    assert not re.search(r"\t(der|die|das|und|in|von|mit) | (der|die|das|und|in|von|mit)\t", done.stdout)
    korean = class_keywords(read_corpus(published / "nsmc-sample.csv"), tokenizer=PHRASES)
    assert "look" not in str([*korean.notes, *class_keywords(*sample, tokenizer=PHRASES).notes])


def test_a_keyword_that_is_nowhere_else_shows_a_bound(sample):
    rows = class_keywords(*sample, k=3)
    salt = next(row for row in rows if row["term"] == "salt")
    assert salt["share_out"] == 0 and re.search(rf"salt .* ≥{salt['ratio_low']:.1f} ", repr(rows))


def test_the_plot_shows_every_keyword_with_its_ratio(tmp_path):
    rows = class_keywords(*articles(), k=30)
    plot(rows, tmp_path / "keywords.svg")
    drawn = (tmp_path / "keywords.svg").read_text()
    assert len(rows) == 60 and all(f">{row['term']}<" in drawn.replace("&#x27;", "'") for row in rows)
    assert "95% interval" in drawn and "at least" in drawn and "Score" not in drawn


def test_fonts_that_came_after_matplotlibs_cache_are_found(tmp_path, monkeypatch):
    needs(any("NotoSansCJK" in path for path in font_manager.findSystemFonts()), "the Noto CJK fonts")
    stale = [font for font in font_manager.fontManager.ttflist if font.name.startswith("DejaVu")]
    monkeypatch.setattr(font_manager.fontManager, "ttflist", stale)
    run("keywords", CHINESE, "-k", "2", "--plot", tmp_path / "keywords.png")
    assert (tmp_path / "keywords.png").read_bytes().startswith(b"\x89PNG")


def test_a_terminal_shows_each_class_above_its_keywords(tmp_path):
    names = {"politics": "a class with a very long name indeed", "other": "other"}
    rows = [f"{text},{names[label]}" for text, label in zip(*articles(), strict=True)]
    (path := tmp_path / "news.csv").write_text("\n".join(["text,label", *rows]))
    lines = in_terminal("keywords", path, "--phrases", "--min-words", "2").splitlines()
    assert max(map(len, lines)) <= 80 and lines[2] == names["politics"]
    assert re.fullmatch(r" +1 +four's morning .* 50.0% +0.00% +≥\d+ +<0.001", lines[3]) and "also" in "".join(
        lines[3:6]
    )


def test_copies_of_long_texts_get_a_caution_whose_option_mends_it(tmp_path):
    texts, _ = articles()
    labels = random.Random(1).choices("ab", k=len(texts))
    rows = [f"{label}\t{text}\n" for label, text in zip(labels, texts, strict=True)]
    (tmp_path / "copied.tsv").write_text("".join(["label\ttext\n", *rows * 4]))

    copied = class_keywords(read_corpus(tmp_path / "copied.tsv"), fdr=0.05)
    assert copied and any("75% of the documents" in note and "dedupe" in note for note in copied.notes)
    deduped = class_keywords(read_corpus(tmp_path / "copied.tsv", dedupe=True), fdr=0.05)
    short = class_keywords(["thank you", "not good"] * 50, ["a", "b"] * 50)
    assert not deduped and not any("same words" in note for note in deduped.notes + short.notes)
    assert "same words" in run("select", tmp_path / "copied.tsv", "--fdr", 0.05).stderr
    assert run("explain", tmp_path / "copied.tsv", "tax", "--fdr", 0.05).stderr.count("same words") == 1
    explained = explain(read_corpus(tmp_path / "copied.tsv"), terms="tax", fdr=0.05)
    assert sum("same words" in note for note in explained.notes) == 1
