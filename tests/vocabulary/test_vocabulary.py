import csv
import json

import pytest
from conftest import ENGLISH, ROOT, python, run

from textgain import InputError, KeywordGroups, KeywordSelector, Tokenizer, Vocabulary, count_terms, load_counts


@pytest.fixture
def saved(sample, tmp_path):
    KeywordSelector(k=10).fit(*sample).vocabulary_.save(tmp_path / "v.json")
    return tmp_path / "v.json"


def test_settings_travel_to_another_process(sample, tmp_path):
    (tmp_path / "stop").write_text("the\n")
    tokenizer = Tokenizer(ngrams=2, keep_case=True, stop_words=tmp_path / "stop")
    selector = KeywordSelector(k=200, tokenizer=tokenizer).fit(*sample)
    selector.vocabulary_.save(path := tmp_path / "v.json")
    (tmp_path / "stop").unlink()
    code = f"import textgain; print(textgain.Vocabulary.load('{path}').transform({sample[0]!r}).toarray().tolist())"
    assert python(code).strip() == str(selector.transform(sample[0]).toarray().tolist())
    assert Vocabulary.load(path).table() == selector.vocabulary_.table()


def test_null_and_nan_survive_every_format(tmp_path):
    vocabulary = KeywordSelector().fit(["null", "nan"], [1, 2]).vocabulary_
    for suffix in ("json", "txt", "csv", "TSV"):
        vocabulary.save(tmp_path / f"v.{suffix}")
    assert Vocabulary.load(tmp_path / "v.json").table() == vocabulary.table()
    assert (tmp_path / "v.txt").read_text() == "nan\nnull\n"
    for name, delimiter in (("v.csv", ","), ("v.TSV", "\t")):
        rows = csv.DictReader((tmp_path / name).read_text().splitlines(), delimiter=delimiter)
        assert [(row["term"], row["score"], row["class"]) for row in rows] == [
            ("nan", "1.0", "2"),
            ("null", "1.0", "1"),
        ]


@pytest.mark.parametrize(
    "damage",
    [
        lambda stored: stored.pop("terms"),
        lambda stored: stored.pop("format"),
        lambda stored: stored.update(terms=[]),
        lambda stored: stored.update(classes=["one"]),
        lambda stored: stored["terms"].append(stored["terms"][0]),
        lambda stored: stored["terms"][0].update(term=7),
        lambda stored: stored["terms"][0].update(score=None),
        lambda stored: stored["terms"][0].update(counts=[[99, 1]]),
        lambda stored: stored["terms"][0].update(counts=[[0, 999]]),
        lambda stored: stored["tokenizer"].update(ngrams="two"),
        lambda stored: stored["tokenizer"].update(stop_words="README.md"),
        lambda stored: stored["tokenizer"].pop("keep_case"),
    ],
)
def test_a_damaged_file_gets_one_line(saved, damage):
    stored = json.loads(saved.read_text())
    damage(stored)
    saved.write_text(json.dumps(stored))
    with pytest.raises(InputError, match=r"^[^\n]*v\.json: damaged[^\n]*$"):
        Vocabulary.load(saved)


def test_a_newer_cut_or_missing_file(saved):
    text = saved.read_text()
    for content, message in [
        (text.replace('"version": 1', '"version": 9'), "upgrade"),
        (text[:500], "damaged"),
    ]:
        saved.write_text(content)
        with pytest.raises(InputError, match=message):
            Vocabulary.load(saved)
    with pytest.raises(InputError, match="cannot read"):
        Vocabulary.load(saved.with_name("none.json"))


def test_files_of_every_released_version_open_whole(sample):
    tokenizer = Tokenizer(ngrams=2, stem="english", strip="html")
    expected = KeywordSelector(6, tokenizer=tokenizer).fit(*sample).vocabulary_
    vocabulary = Vocabulary.load(ROOT / "tests/saved/vocabulary-1.json")
    assert (vocabulary.terms, vocabulary.tokenizer) == (expected.terms, tokenizer)
    assert vocabulary.scores == pytest.approx(expected.scores)
    assert (vocabulary.counts.cells != expected.counts.cells).nnz == 0
    counts = count_terms(load_counts(ROOT / "tests/saved/counts-1.counts")).of_terms(["red", "red wine", "白酒"])
    assert (counts.classes, counts.cells.toarray().tolist()) == (["a", "b"], [[2, 0], [1, 0], [0, 1]])


def test_the_compact_file_holds_all_that_json_does(sample, tmp_path):
    run("select", ENGLISH, "--stem", "english", "--ngrams", 2, "-k", 80, "-o", tmp_path / "v.zip")
    run("select", ENGLISH, "--stem", "english", "--ngrams", 2, "-k", 80, "-o", tmp_path / "v.json")
    Vocabulary.load(tmp_path / "v.zip").save(tmp_path / "again.json")
    assert (tmp_path / "again.json").read_text() == (tmp_path / "v.json").read_text()
    assert "36 documents × 80 terms" in run("transform", tmp_path / "v.zip", ENGLISH, "-o", tmp_path / "m.npz").stderr
    from_zip, from_json = (KeywordSelector(exclude=tmp_path / name).fit(*sample) for name in ("v.zip", "v.json"))
    assert from_zip.vocabulary_.terms == from_json.vocabulary_.terms != KeywordSelector().fit(*sample).vocabulary_.terms


def test_a_damaged_compact_file_gets_one_line_or_is_whole(sample, tmp_path):
    groups = KeywordGroups(4).fit(*sample)
    groups.vocabulary_.save(path := tmp_path / "v.zip")
    whole, refused = path.read_bytes(), 0
    for at in range(0, len(whole), 97):
        path.write_bytes(whole[:at] + bytes([whole[at] ^ 0x55]) + whole[at + 1 :])
        try:
            rows = Vocabulary.load(path).transform(sample[0])
        except InputError:
            refused += 1
        else:
            assert (rows == groups.transform(sample[0])).all()
    assert refused > 100
