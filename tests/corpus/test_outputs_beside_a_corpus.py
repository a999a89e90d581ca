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


def test_export_keeps_a_corpus_that_is_quoted_like_its_own_table(tmp_path):
    for name in ("m1.csv", "m2.csv"):
        (tmp_path / name).write_text('"text","label"\n"good",1\n"bad",0\n')
    vocabulary = KeywordSelector().fit(TEXTS, LABELS).vocabulary_
    with pytest.raises(InputError, match="would be lost"):
        export(vocabulary, read_corpus(tmp_path / "m2.csv"), path=tmp_path / "m1.csv")
