"""The library behaves as a scikit-learn library, and keeps its stated limits."""

import enum
import inspect
import pickle
import re
import subprocess
import sys
import threading

import joblib
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from conftest import ENGLISH, ROOT, needs_module, python, refusal, run, write_files

import textgain
from textgain import DecisionTree, InputError, KeywordSelector, Tokenizer, rank_columns
from textgain._utils import limits
from textgain._utils.parallel import thread_count, threads
from textgain._utils.settings import settings_of
from textgain._utils.wording import option
from textgain.cli.wording import worded
from textgain.corpus.options import ReadOptions
from textgain.trimming.selection import SELECTING

WEATHER = ROOT / "corpora/weather.tsv"
CALLS = {
    "class_keywords": lambda data, path, **jobs: textgain.class_keywords(*data, **jobs),
    "count_terms": lambda data, path, **jobs: textgain.count_terms(*data, **jobs),
    "save_counts": lambda data, path, **jobs: textgain.save_counts(*data, path=path / "c", **jobs),
    "evaluate": lambda data, path, **jobs: textgain.evaluate(*data, methods="ig", k=5, **jobs),
    "explain": lambda data, path, **jobs: textgain.explain(*data, terms="salt", **jobs),
    "audit": lambda data, path, **jobs: textgain.audit(*data, **jobs),
    "report": lambda data, path, **jobs: textgain.report(*data, **jobs),
    "rank_columns": lambda data, path, **jobs: rank_columns(WEATHER, **jobs),
    "search_columns": lambda data, path, **jobs: textgain.search_columns(WEATHER, **jobs),
    "export": lambda data, path, **jobs: textgain.export(
        KeywordSelector(n_jobs=1).fit(*data).vocabulary_, *data, path=path / "m.npz", **jobs
    ),
}


@pytest.mark.parametrize("name", CALLS)
@pytest.mark.parametrize("parameter", ["n_jobs", "jobs"])
def test_one_job_starts_no_thread(sample, tmp_path, monkeypatch, name, parameter):
    monkeypatch.setattr("textgain.corpus.batch.BATCH_SIZE", 100)
    monkeypatch.setattr(threading.Thread, "start", lambda _: pytest.fail("a thread was started"))
    CALLS[name](sample, tmp_path, **{parameter: 1})
    assert parameter in inspect.signature(getattr(textgain, name)).parameters
    with pytest.raises(InputError, match="n_jobs must"):
        CALLS[name](sample, tmp_path, **{parameter: 0})


@pytest.mark.parametrize("n_jobs", [-1, -2, -100, 3])
def test_the_number_of_threads_is_joblibs(monkeypatch, n_jobs):
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")  # as a container's limit
    with threads(n_jobs):
        assert thread_count() == joblib.effective_n_jobs(n_jobs)


def test_the_library_names_parameters_and_the_command_options(sample):
    with pytest.raises(InputError, match=r"^min_df must"):
        KeywordSelector(min_df=0).fit(*sample)
    assert "--min-df must" in refusal("select", ENGLISH, "--min-df", 0)


def test_no_message_outside_the_command_spells_an_option():
    for path in (ROOT / "textgain").rglob("*.py"):
        if path.parent.name != "cli" and path.name not in ("wording.py", "settings.py", "cluster.py"):
            lines = [line for line in path.read_text().splitlines() if " --" in line.partition("#")[0] and '"' in line]
            assert [line for line in lines if '"""' not in line] == [], path


@pytest.mark.parametrize(
    "options",
    [
        {"k": [5]},
        {"k": np.array([1, 2])},
        {"min_score": "1"},
        {"tolerance": None},
        {"include": 5},
        {"method": None},
        {"n_jobs": "2"},
    ],
)
def test_bad_values_raise_input_error(sample, options):
    with pytest.raises(InputError):
        KeywordSelector(**options).fit(*sample)


@pytest.mark.parametrize(
    "options", [{"strip": 5}, {"stem": ["english"]}, {"token_pattern": 1}, {"drop_lines": [None]}, {"splitter": 3}]
)
def test_bad_tokenizer_values_raise_input_error(options):
    with pytest.raises(InputError):
        Tokenizer(**options)


def test_a_vocabulary_is_a_collection_of_terms(sample):
    vocabulary = KeywordSelector(3).fit(*sample).vocabulary_
    assert ("salt" in vocabulary, "teapot" in vocabulary, list(vocabulary)) == (True, False, vocabulary.terms)


def test_importing_changes_nothing():
    python(
        """
import csv, gc, logging, os, signal, warnings
import click, joblib, nltk, pyarrow.compute, regex, scipy.sparse, sklearn.feature_selection
def state():
    return csv.field_size_limit(), gc.get_threshold(), dict(os.environ), list(warnings.filters), \\
        logging.root.manager.disable, signal.getsignal(signal.SIGTERM)
before = state()
from textgain import *
import textgain.cli.vocabularies
assert state() == before
"""
    )


def test_help_groups_the_options():
    lines = run("select", "--help-all").stdout.splitlines()
    headings = [line for line in lines if line.endswith(":") and line[0] != " "]
    assert headings[:4] == ["Options:", "Selecting:", "Reading:", "Tokenizing:"]


def workbook(path):
    pd.DataFrame({"text": ["x", "y"], "label": ["a", "b"]}).to_excel(path / "c.xlsx", index=False)
    return textgain.read_corpus(path / "c.xlsx").texts


SMALL = {"x": list("abcabcabc"), "y": list("pqrpqrpqr")}
STAIRS = {"x": np.arange(20) + 0.5, "y": [0, 1] * 10}


@pytest.mark.parametrize(
    ("limit", "value", "job"),
    [
        ("MAX_DOCUMENT", 5, lambda _: textgain.count_terms(["a long text", "b"], [0, 1])),
        ("MAX_WORKBOOK", 100, workbook),
        ("MAX_EMPTY_CELLS", -(10**6), workbook),
        ("MAX_COLUMNS", 2, lambda path: rank_columns(write_files(path, {"t.csv": "a,b,c\n1,2,x\n2,3,y\n"}) / "t.csv")),
        ("MAX_CLASSES", 2, lambda _: textgain.count_terms(list("abc"), list("abc"))),
        ("MAX_MODEL_CELLS", 8, lambda _: KeywordSelector(method="compact").fit(list("abc"), list("abc"))),
        ("MAX_TABLE_CLASSES", 2, lambda _: rank_columns(SMALL)),
        ("MAX_TABLE_CELLS", 8, lambda _: rank_columns(SMALL)),
        ("MAX_DEPTH", 5, lambda _: DecisionTree("cart").fit(STAIRS)),
    ],
)
def test_each_limit_is_kept(tmp_path, monkeypatch, limit, value, job):
    job(tmp_path)
    monkeypatch.setattr(limits, limit, value)
    with pytest.raises(InputError):
        job(tmp_path)


TEXTS, CLASSES = ["good film", "good book", "bad film", "bad book"], [1, 1, 0, 0]
Mood = enum.Enum("Mood", "GOOD BAD")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: KeywordSelector().fit(frozenset(TEXTS), CLASSES), "not one frozenset"),
        (lambda: KeywordSelector().fit(np.array("good film", object), CLASSES), "not one ndarray"),
        (lambda: KeywordSelector().fit(TEXTS, [*Mood, *Mood]), "have no order"),
        (lambda: KeywordSelector().fit(TEXTS, pa.array([["a"], [""], [], ["b"]])), "document 1 has no label"),
        (lambda: KeywordSelector(exclude=iter(["bad"])).fit(TEXTS, CLASSES), "is an iterator"),
        (lambda: KeywordSelector(tokenizer=lambda text: None).fit(TEXTS, CLASSES), "returned None"),
        (lambda: KeywordSelector(tokenizer=lambda text: [(text, "NN")]).fit(TEXTS, CLASSES), "returned a tuple"),
        (lambda: textgain.count_terms(TEXTS, CLASSES).of_terms("good"), "a list of terms"),
        (lambda: textgain.load_counts(["a", "b"]), "the name of a file"),
        (lambda: textgain.explain(TEXTS, CLASSES, terms=[1]), "terms must be"),
        (lambda: textgain.export(KeywordSelector(), TEXTS, path="m.npz"), "give a Vocabulary"),
        (lambda: textgain.report(TEXTS, CLASSES, path=3), "the name of a file"),
    ],
)
def test_a_value_that_is_nearly_right_is_refused(call, message):
    with pytest.raises(InputError, match=message):
        call()


def test_unusual_containers_and_classes_are_taken_as_they_are():
    names = list(enum.Enum("Name", {"A": "a", "B": "b"}, type=str))
    selector = KeywordSelector(2).fit(np.array(TEXTS)[:, None].view(np.matrix), [names[at] for at in CLASSES])
    assert (selector.classes_.tolist(), selector.vocabulary_.terms) == (names, ["bad", "good"])
    labels = pa.RunEndEncodedArray.from_arrays([2, 4], ["pos", "neg"])
    assert KeywordSelector().fit(TEXTS, labels).keywords_ == {"neg": ["bad"], "pos": ["good"]}


def test_a_type_checker_sees_the_signatures(tmp_path):
    needs_module("mypy")
    good = [
        "corpus = t.read_corpus('a.csv', encoding='cp1252', text=['a', 'b'])",
        "t.evaluate(corpus, k=[5], min_df=2, n_jobs=1).recommended",
        "t.KeywordSelector(5, tfidf=True).fit(corpus).transform(corpus).nnz",
        "t.KeywordGroups(5, k=100).fit_transform(corpus).reshape(-1)",
        "t.DecisionTree('cart').fit('a.csv', drop='id').predict('b.csv', missing='?')",
    ]
    bad = [
        "t.read_corpus(3)",
        "t.read_corpus('a.csv', encodng='utf-8')",
        "t.class_keywords(corpus, min_df='two')",
        "t.audit(corpus, ngrams=2)",
        "t.rank_columns('a.csv', dorp='id')",
        "t.DecisionTree().fit('a.csv', dorp='id')",
        "t.KeywordSelector(tfidf='yes')",
    ]
    write_files(tmp_path, {"use.py": "\n".join(["import textgain as t", *good, *bad])})
    checker = [sys.executable, "-m", "mypy", "--follow-imports=silent", tmp_path / "use.py"]
    said = subprocess.run(checker, cwd=ROOT, capture_output=True, text=True).stdout
    lines = {int(number) for number in re.findall(r"use\.py:(\d+): error", said)}
    assert lines == set(range(len(good) + 2, len(good) + len(bad) + 2)), said


@pytest.mark.parametrize(
    ("function", "owners"),
    [
        ("read_corpus", [ReadOptions]),
        ("explain", SELECTING),
        ("evaluate", SELECTING),
        ("KeywordSelector", SELECTING[:2]),
    ],
)
def test_every_setting_is_a_parameter_with_its_default(function, owners):
    parameters = inspect.signature(getattr(textgain, function)).parameters
    for setting in (setting for owner in owners for setting in settings_of(owner).values()):
        assert parameters[setting.name].default in (setting.default, None)


def test_a_function_that_returns_something_says_what():
    functions = [value for name in textgain.__all__ if inspect.isfunction(value := getattr(textgain, name))]
    returning = [function for function in functions if function.__annotations__["return"] is not None]
    assert len(returning) > 15
    assert [function.__name__ for function in returning if "\nReturns\n-------" not in inspect.getdoc(function)] == []


def test_an_estimator_warns_of_what_a_summary_would_say(sample):
    with pytest.warns(textgain.InputWarning, match="^pool had no effect"):
        KeywordSelector(pool=10).fit(*sample)
    with pytest.warns(textgain.InputWarning, match="in no document: zebra"):
        KeywordSelector(include=["zebra"]).fit(*sample)
    with pytest.warns(textgain.InputWarning, match="nothing beats chance"):
        KeywordSelector("auto").fit(sample[0], ["a", "b"] * 18)


def test_a_message_keeps_its_options_on_the_way_from_a_worker():
    error = pickle.loads(pickle.dumps(InputError(f"add {option(header=False, text=['a b', 2])} or {option('k')}")))
    assert str(error) == "add header=False, text=['a b', 2] or k"
    assert worded(error.message) == "add --no-header --text 'a b' --text 2 or -k"
