"""An output with the suffix of the corpus replaces an earlier output, and never a file of that corpus."""

import pytest
import writers
from conftest import refusal, run

from textgain import InputError, KeywordSelector, export, read_corpus

TEXTS, LABELS = ['a "good" film, and\na long one', "the film was bad to the end"] * 5, ["好", "bad"] * 5


@pytest.mark.parametrize(
    ("command", "suffix"),
    [
        *((command, suffix) for command in ("select", "keywords", "audit") for suffix in ("csv", "tsv", "json")),
        *(("transform v.zip", suffix) for suffix in ("csv", "parquet", "jsonl", "arff", "txt")),
        ("transform v.zip --keep text --tfidf", "csv"),
        ("select --ngrams 5", "txt"),
        ("audit", "txt"),
        ("count", "csv.gz"),
    ],
)
def test_only_an_earlier_output_is_replaced(tmp_path, command, suffix):
    first, second = (writers.save(tmp_path / f"m{n}.{suffix}", TEXTS, LABELS) for n in (1, 2))
    KeywordSelector().fit(TEXTS, LABELS).vocabulary_.save(tmp_path / "v.zip")
    assert "would be lost" in refusal(*command.split(), "-o", first, second, cwd=tmp_path)
    for _ in range(2):
        run(*command.split(), "-o", f"out.{suffix}", second, cwd=tmp_path)


@pytest.mark.parametrize(
    ("suffix", "content"),
    [("csv", '"text","label"\n"good",1\n"bad",0\n'), ("jsonl", '{"document": "good", "label": 1}\n')],
)
def test_export_keeps_a_corpus_that_starts_like_its_own_output(tmp_path, suffix, content):
    for name in ("m1", "m2"):
        (tmp_path / f"{name}.{suffix}").write_text(content)
    vocabulary = KeywordSelector().fit(TEXTS, LABELS).vocabulary_
    with pytest.raises(InputError, match="would be lost"):
        export(vocabulary, read_corpus(tmp_path / f"m2.{suffix}"), path=tmp_path / f"m1.{suffix}")
