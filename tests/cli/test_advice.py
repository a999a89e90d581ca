"""Every suggested command is safe and works as printed, and nothing that the user gave is ignored in silence."""

import errno
import os
import re
import shlex
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from conftest import CASES, CHINESE, ENGLISH, ROOT, command, refusal, rows_of, run, write_files
from sklearn.naive_bayes import MultinomialNB

import textgain
from textgain import InputError, KeywordSelector, Tokenizer, class_keywords, evaluate
from textgain._utils.files import is_closed_pipe
from textgain.evaluation.classifiers import naive_bayes

WEATHER = ROOT / "corpora/weather.tsv"
SIGNATURES = [
    "It's free; touch RAN; zebra, don't wait",
    'zebra "$(touch RAN)" `touch RAN`, \\ back!',
    "-zebra\t& touch RAN > RAN",
]


def shell(line, folder):
    """Bash reads the line, and the arguments that it would give to textgain run in this process."""
    show_arguments = r"""textgain() { printf '%s\0' "$@"; }"""
    done = subprocess.run(["bash", "-c", f"{show_arguments}\n{line}"], cwd=folder, capture_output=True)
    assert (done.returncode, done.stderr) == (0, b""), line
    *arguments, rest = done.stdout.decode().split("\0")
    assert rest == ""
    output = run(*arguments, cwd=folder).stdout
    assert not (folder / "RAN").exists()
    return output


@pytest.mark.parametrize("signature", SIGNATURES)
@pytest.mark.parametrize("form", ["table", "tsv", "csv", "json"])
def test_every_fix_of_the_audit_works_as_printed(tmp_path, signature, form):
    frame = pd.read_csv(CASES / "signature.csv")
    frame["text"] = [re.sub("\n.*", lambda _: f"\n{signature}", text) for text in frame.text]
    frame.to_csv(tmp_path / "c.csv", index=False)
    fixes = re.findall(r'add (--[^"\t\n]*)', run("audit", "c.csv", "--format", form, cwd=tmp_path).stdout)
    assert fixes
    assert "zebra" in shell("textgain select c.csv", tmp_path)
    for fix in fixes:
        kept = shell(f"textgain select c.csv {fix}", tmp_path)
        assert "zebra" not in kept
        assert "w0" in kept


@pytest.mark.parametrize("signature", SIGNATURES)
@pytest.mark.parametrize("output", [(), ("-o", "found.txt")])
def test_the_audit_ends_with_a_whole_command(tmp_path, signature, output):
    frame = pd.read_csv(CASES / "signature.csv")
    frame["text"] = [re.sub("\n.*", lambda _: f"\n{signature}", text) for text in frame.text]
    frame.to_csv(tmp_path / "my corpus.csv", index=False)
    write_files(tmp_path, {"vocab.json": "mine", "own.txt": "w0"})
    options = "--token-pattern", r"\S+", "--exclude", "own.txt", *output
    shell(run("audit", "my corpus.csv", *options, cwd=tmp_path).stderr.splitlines()[-1], tmp_path)
    assert not {"w0", *signature.lower().split()} & set(textgain.Vocabulary.load(tmp_path / "vocab-2.json").terms)
    assert (tmp_path / "vocab.json").read_text() == "mine"


def test_the_audits_command_carries_the_options_and_names_the_list_just_written(tmp_path):
    options = "--groups 2 --fdr 0.2 --min-words 2 --phrases --stop-words english,chinese"
    frame = pd.read_csv(CASES / "signature.csv")
    frame["text"] = [
        re.sub("\n.*", "\nZebra Crossing", text) + f"\nnews{at}. {label}x {label}y"
        for at, (text, label) in enumerate(zip(frame.text, frame.label, strict=True))
    ]
    frame.to_csv(tmp_path / "c.csv", index=False)
    suggested = run("audit", "c.csv", *options.split(), "-o", "f.txt", cwd=tmp_path).stderr.splitlines()[-1]
    assert sorted(suggested.split()) == sorted(f"textgain select c.csv {options} --exclude f.txt -o vocab.zip".split())
    shell(suggested, tmp_path)
    assert "zebra" not in " ".join(textgain.Vocabulary.load(tmp_path / "vocab.zip").terms)


def test_the_audit_excludes_a_field_name_and_keeps_its_text(tmp_path):
    frame = pd.read_csv(CASES / "signature.csv")
    frame["text"] = [re.sub("\n.*", f"\nZEBRA: remark{n} worth{n}", text) for n, text in enumerate(frame.text)]
    frame.to_csv(tmp_path / "c.csv", index=False)
    (fix,) = (row["fix"] for row in rows_of("audit", "c.csv", cwd=tmp_path) if "zebra" in row["terms"])
    kept = shell(f"textgain select c.csv {fix.removeprefix('add ')}", tmp_path)
    assert "zebra" not in kept
    assert "remark" in kept


@pytest.mark.parametrize("name", ["it's $(touch RAN).csv", "line\nbreak.csv", "-dash.csv"])
def test_the_command_that_evaluate_suggests_works_as_printed(tmp_path, sample, name):
    pd.DataFrame({"my text": sample[0], "label": sample[1]}).to_csv(tmp_path / name, index=False)
    write_files(tmp_path, {"vocab.json": "mine"})
    options = "--text", "my text", "--drop-lines", "'; touch RAN; \t'", "-k", "5,20", "--methods", "ig"
    suggested = run("evaluate", *options, "--", name, cwd=tmp_path).stderr.splitlines()[-1]
    shell(suggested, tmp_path)
    assert textgain.Vocabulary.load(tmp_path / "vocab-2.json").tokenizer.drop_lines == ("'; touch RAN; \t'",)
    assert (tmp_path / "vocab.json").read_text() == "mine"


def test_the_folder_to_use_is_quoted(tmp_path):
    write_files(tmp_path, {f"a b; touch RAN/{part}/{name}/1": name for part in ("train", "test") for name in "xy"})
    shell("textgain select " + refusal("select", "a b; touch RAN", cwd=tmp_path).split("; use ")[1], tmp_path)


@pytest.mark.parametrize(
    "arguments",
    [
        "select CORPUS --char-ngrams 2",
        "keywords CORPUS --simplify",
        "evaluate CORPUS --methods ig -k 5 --pool 10",
        "evaluate CORPUS --test CORPUS -k 5 --folds 3",
        "audit CORPUS --pool 10",
        "explain CORPUS salt --tolerance 0.1",
        "select CORPUS --classifier svm",
        "select CORPUS --method df --prior balanced",
        "select CORPUS --text body",
        "select CORPUS --label-separator ,",
        "select CORPUS --delimiter ;",
        "select TABLE --text 2 --label 6 --header --sheet one",
        "columns TABLE --missing nil",
        "columns TABLE --sheet one",
        "tree TABLE --alpha 0.01",
        "tree TABLE --algorithm cart --numeric mdl",
    ],
)
def test_an_option_without_effect_is_named(arguments):
    words = [{"CORPUS": ENGLISH, "TABLE": WEATHER}.get(word, word) for word in arguments.split()]
    option = [word for word in arguments.split() if word.startswith("--")][-1]
    assert f"{option} had no effect" in run(*words).stderr


def test_an_option_with_effect_is_not():
    assert (
        "no effect"
        not in run("select", CHINESE, "--char-ngrams", 2, "--prior", "balanced", "--encoding", "utf8").stderr
    )


@pytest.mark.parametrize(
    "call",
    [
        lambda data: textgain.class_probabilities(textgain.count_terms(*data), "balnced"),
        lambda data: class_keywords(*data, include=["salt"]),
        lambda data: KeywordSelector(binary="no").fit(*data),
        lambda data: KeywordSelector().fit(*data).vocabulary_.transform(["x"], binary="no"),
        lambda data: textgain.audit(*data, metod="chi2"),
        lambda data: evaluate(*data, test_labels=data[1]),
        lambda data: textgain.read_corpus(ENGLISH, dedupe="no"),
        lambda data: textgain.read_corpus(ENGLISH, colour="red"),
        lambda data: textgain.rank_columns(WEATHER, label="Outlook"),
        lambda data: textgain.ColumnSelector(search="forward", criterion="chi2").fit([[0], [1]], [0, 1]),
    ],
)
def test_a_keyword_argument_is_never_ignored(sample, call):
    with pytest.raises(InputError):
        call(sample)


def test_a_minimum_score_without_k_keeps_all_that_reach_it(sample):
    selector = KeywordSelector(min_score=0, tokenizer=Tokenizer(ngrams=3)).fit(*sample)
    assert len(selector.vocabulary_) == len(rows_of("select", ENGLISH, "--ngrams", 3, "--min-score", 0)) > 1000
    assert len(class_keywords(*sample, min_score=0)) == len(rows_of("keywords", ENGLISH, "--min-score", 0)) > 60


def test_text_after_lists_of_tokens(tmp_path):
    selector = KeywordSelector().fit([["new york", "x"], ["la", "x"]], ["a", "b"])
    selector.vocabulary_.save(tmp_path / "v.json")
    for vocabulary in (selector.vocabulary_, textgain.Vocabulary.load(tmp_path / "v.json")):
        for texts in (["new york"], ["new york", "la"]):
            with pytest.raises(InputError, match="lists of tokens, such as 'new york'"):
                vocabulary.transform(texts)
    assert KeywordSelector().fit([["good"], ["bad"]], ["a", "b"]).transform(["Good!"]).nnz == 1


@pytest.mark.parametrize("link", ["c/a/link.txt", "c/linked"])
def test_output_never_lands_on_a_linked_document(tmp_path, link):
    write_files(tmp_path, {"c/a/1.txt": "x", "c/b/1.txt": "y", "elsewhere/2.txt": "z"})
    (tmp_path / link).symlink_to(tmp_path / ("elsewhere/2.txt" if link.endswith(".txt") else "elsewhere"))
    assert "through the link" in refusal("select", "c", "-o", "elsewhere/2.txt", cwd=tmp_path)
    assert (tmp_path / "elsewhere/2.txt").read_text() == "z"


def test_a_dash_never_names_a_file(tmp_path):
    assert run("select", ENGLISH, "-o", "-", cwd=tmp_path).stdout.startswith("rank\t")
    assert "cannot go to standard output" in refusal("count", ENGLISH, "-o", "-", cwd=tmp_path)
    assert os.listdir(tmp_path) == []


@pytest.mark.parametrize(("source", "closing"), [("-", "<&-"), (ENGLISH, ">&-")])
def test_a_closed_stream_gets_one_line(source, closing):
    done = subprocess.run(
        ["bash", "-c", f"{shlex.join(command('select', source))} {closing}"], capture_output=True, text=True
    )
    assert done.returncode == 1
    assert re.fullmatch("textgain: standard .*put is closed; .*\n", done.stderr)


def test_what_windows_does_otherwise(tmp_path, sample, monkeypatch):
    def replace(source, target, real=os.replace):
        if os.path.isdir(target):
            raise PermissionError(errno.EACCES, "Access is denied")
        real(source, target)

    vocabulary = KeywordSelector().fit(*sample).vocabulary_
    assert not is_closed_pipe(OSError(errno.EINVAL, "Invalid argument"))
    monkeypatch.setattr(os, "replace", replace)
    assert textgain.export(vocabulary, *sample, path=tmp_path).documents == len(list(tmp_path.glob("*/*"))) == 36
    monkeypatch.setattr(sys, "platform", "win32")
    assert is_closed_pipe(OSError(errno.EINVAL, "Invalid argument"))


def test_the_majority_baseline_guesses_one_class(real):
    result = evaluate(textgain.read_corpus(real / "movie_reviews"), methods="ig", k=10)
    assert (round(result[-1]["macro_f1"], 3), result[-1]["accuracy"]) == (0.333, 0.5)


def test_k_auto_says_when_nothing_beats_chance(sample):
    texts, labels = sample
    for own, is_chance in ((labels, False), (np.random.default_rng(0).permutation(labels), True)):
        notes = KeywordSelector("auto").fit(texts, own).vocabulary_.notes
        assert ("nothing beats chance" in " ".join(notes)) is is_chance


def test_naive_bayes_equals_scikit_learns(sample):
    from scipy import sparse

    matrix = sparse.csr_array(KeywordSelector(15).fit_transform(*sample)).astype(float)
    answers = np.random.default_rng(0).choice([0, 2, 5], 36, p=[0.5, 0.3, 0.2])
    assert (
        naive_bayes(matrix, answers, matrix).tolist() == MultinomialNB().fit(matrix, answers).predict(matrix).tolist()
    )


@pytest.mark.parametrize("method", ["ig", "chi2", "round-robin"])
def test_scoring_in_slices_changes_nothing(sample, monkeypatch, method):
    whole = KeywordSelector(30, method=method).fit(*sample)
    monkeypatch.setattr("textgain.counts.term_counts.SLICE_CELLS", 17)
    sliced = KeywordSelector(30, method=method).fit(*sample)
    assert (sliced.vocabulary_.table(), sliced.keywords_) == (whole.vocabulary_.table(), whole.keywords_)
