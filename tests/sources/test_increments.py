import gc
import pickle
import weakref
import zipfile
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier
from unittest.mock import patch

import numpy as np
import pytest
import writers
from conftest import CHINESE, ENGLISH, refusal, rows_of, run
from pytest import approx

from textgain import (
    InputError,
    KeywordSelector,
    TermCounts,
    Tokenizer,
    count_terms,
    load_counts,
    read_corpus,
    save_counts,
)
from textgain.corpus import batch
from textgain.scoring.scores import TERM_SCORES


def test_fit_holds_only_a_few_batches(monkeypatch):
    class Token(str):
        pass

    monkeypatch.setattr(batch, "BATCH_SIZE", 1000)  # some 64 documents
    alive, most = [], 0

    def documents():
        nonlocal most
        for number in range(6400):
            alive.append(weakref.ref(token := Token(f"word{number % 2}")))
            if number % 640 == 0:
                gc.collect()
                most = max(most, sum(reference() is not None for reference in alive))
            yield [token]

    assert KeywordSelector(n_jobs=2).fit(documents(), ["a", "b"] * 3200).scores_.tolist() == [1, 1]
    assert 0 < most < 800


@pytest.mark.parametrize("method", ["ig", "round-robin"])
def test_partial_fit_equals_fit_with_classes_that_come_late(sample, method):
    expected, selector = KeywordSelector(50, method=method).fit(*sample), KeywordSelector(50, method=method)
    for start in range(0, 36, 6):
        selector.partial_fit(*(part[start : start + 6] for part in sample))
        if start == 12:
            assert selector.classes_.tolist() == ["cooking", "football"]
            selector = pickle.loads(pickle.dumps(selector))
            with pytest.raises(InputError, match="no label"):
                selector.partial_fit(["salt", "pepper"], ["space", None])
    assert (selector.vocabulary_.table(), selector.keywords_) == (expected.vocabulary_.table(), expected.keywords_)


def test_what_partial_fit_refuses(sample):
    with pytest.raises(InputError, match="cannot follow fit"):
        KeywordSelector().partial_fit(*sample).fit(*sample).partial_fit(*sample)
    with pytest.raises(InputError, match="compact' needs the document-term matrix"):
        KeywordSelector(method="compact").partial_fit(*sample)
    with pytest.raises(InputError, match="setting ngrams"):
        KeywordSelector().partial_fit(*sample).set_params(tokenizer__ngrams=2).partial_fit(*sample)


def test_shards_counted_apart_equal_the_whole(sample, tmp_path):
    for name, part in (("a", slice(10)), ("b", slice(10, None))):
        writers.save(tmp_path / f"{name}.csv", sample[0][part], sample[1][part])
        run("count", f"{name}.csv", "--ngrams", 2, "-o", f"{name}.counts", cwd=tmp_path)
    for name in ("select", "keywords"):
        expected = rows_of(name, ENGLISH, "--ngrams", 2, "-k", 30)
        assert rows_of(name, "a.counts", "b.counts", "-k", 30, cwd=tmp_path) == expected
    assert rows_of("keywords", "a.counts", "b.csv", "--ngrams", 2, "-k", 30, cwd=tmp_path) == expected


def test_a_file_of_many_shards_in_the_library(tmp_path, use_small_parts):
    expected = KeywordSelector(tokenizer=Tokenizer(char_ngrams=1)).fit(read_corpus(CHINESE)).vocabulary_
    use_small_parts()
    save_counts(read_corpus(CHINESE), path=tmp_path / "c", tokenizer=Tokenizer(char_ngrams=1))
    with zipfile.ZipFile(tmp_path / "c") as archive:
        assert int(archive.comment.split()[0]) > 1
    found = KeywordSelector().fit(load_counts(tmp_path / "c")).vocabulary_
    assert (found.table(), found.tokenizer) == (expected.table(), expected.tokenizer)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["select", "a", "stemmed"], "setting --stem differs: None in a, 'english' in stemmed"),
        (["select", "a", "--keep-case"], "--keep-case"),
        (["select", "a", "--method", "compact"], "--method compact needs the document-term matrix"),
        (["select", "a", "-k", "auto"], "-k auto needs"),
        (["select", "a", "--dedupe"], "--dedupe"),
        (["select", "a", "a"], "given twice"),
        (["audit", "a"], "holds counts, not documents"),
        (["select", "cut"], "cut: damaged"),
        (["select", "flipped"], "flipped: damaged"),
        (["select", "pickled"], "pickled: damaged"),
    ],
)
def test_what_count_files_refuse(tmp_path, sample, arguments, message):
    save_counts(*sample, path=tmp_path / "a")
    save_counts(*sample, path=tmp_path / "stemmed", tokenizer=Tokenizer(stem="english"))
    data = (tmp_path / "a").read_bytes()
    (tmp_path / "cut").write_bytes(data[:-100])
    (tmp_path / "flipped").write_bytes(data.replace(b"salt", b"malt"))
    with zipfile.ZipFile(tmp_path / "a") as source, zipfile.ZipFile(tmp_path / "pickled", "w") as target:
        target.comment = source.comment
        for name in source.namelist():
            with target.open(name, "w") as file:
                np.save(file, np.array([print])) if "frequencies" in name else file.write(source.read(name))
    assert message in refusal(*arguments, cwd=tmp_path)


def test_counts_past_32_bits_stay_exact(sample):
    small = large = count_terms(*sample)
    for _ in range(33):
        large = large + large
    terms = small.terms.to_pylist()
    assert large.of_terms(terms).cells.toarray().tolist() == (small.cells.toarray().astype(object) * 2**33).tolist()
    assert TERM_SCORES["ig"].of(large, "empirical") == approx(TERM_SCORES["ig"].of(small, "empirical"), abs=1e-12)
    assert TERM_SCORES["chi2"].of(large, "empirical") == approx(TERM_SCORES["chi2"].of(small, "empirical") * 2**33)


def in_increments(sample):
    selector = KeywordSelector(30, n_jobs=2)
    for start in range(0, 36, 6):
        selector.partial_fit(*(part[start : start + 6] for part in sample))
    return selector


@pytest.mark.parametrize("step", ["stack", "take", "merged"])
def test_an_interrupted_query_loses_no_counts(sample, monkeypatch, step):
    expected, selector = KeywordSelector(30).fit(*sample).vocabulary_.table(), in_increments(sample)
    monkeypatch.setattr("textgain.counts.tally.UNSHARDED_TERMS", 150)
    monkeypatch.setattr("textgain.counts.tally.SHARD_TERMS", 50)
    with patch.object(TermCounts, step, side_effect=KeyboardInterrupt), pytest.raises(KeyboardInterrupt):
        selector.get_feature_names_out()
    assert selector.vocabulary_.table() == expected


def test_threads_that_ask_at_once_get_one_vocabulary(sample):
    selector, start = in_increments(sample), Barrier(4)

    def ask(_):
        start.wait()
        return selector.vocabulary_

    with ThreadPoolExecutor(4) as pool:
        first, *others = pool.map(ask, range(4))
    assert first.counts.documents == 36 and all(other is first for other in others)
