import json
import os
import resource
import shutil
import signal
import subprocess
import time
from pathlib import Path

import nltk
import numpy as np
import pytest
from conftest import ENGLISH, command, in_terminal, needs, needs_module, read_folders, refusal, run, write_files
from scipy import sparse
from sklearn.datasets import load_svmlight_file

from textgain import InputError, KeywordSelector, Tokenizer, export, read_corpus, report
from textgain.corpus import batch

TEXTS = ["class don't 经济 class", "", "a,b {x} 50% back\\slash", "class ?"] * 40
LABELS = ["it's", "new\nline", "../up, {and} 体育", "?"] * 40
SEVERAL = [["x", "y"], [], ["y"], ["x"]] * 40


@pytest.fixture
def vocabulary(monkeypatch):
    monkeypatch.setattr(batch, "BATCH_SIZE", 100)
    return KeywordSelector(tokenizer=Tokenizer(token_pattern=r"\S+")).fit(TEXTS, LABELS).vocabulary_


@pytest.mark.parametrize("binary", [True, False])
def test_npz(vocabulary, tmp_path, binary):
    assert export(vocabulary, TEXTS, LABELS, path=tmp_path / "m.npz", binary=binary) == (160, 40)
    assert (sparse.load_npz(tmp_path / "m.npz") != vocabulary.transform(TEXTS, binary=binary)).nnz == 0
    with np.load(tmp_path / "m.npz") as stored:
        assert (stored["terms"].tolist(), stored["labels"].tolist()) == (vocabulary.terms, LABELS)
        assert stored["documents"][-1] == "document 159"


@pytest.mark.parametrize("labels", [LABELS, SEVERAL, None])
def test_svmlight(vocabulary, tmp_path, labels):
    export(vocabulary, TEXTS, labels, path=(path := tmp_path / "m.svm"), binary=False)
    matrix, numbers = load_svmlight_file(path, multilabel=labels is SEVERAL)
    assert (matrix != vocabulary.transform(TEXTS, binary=False)).nnz == 0
    classes = (tmp_path / "m.svm.classes").read_text().splitlines()
    names = [line.partition("\t")[2].replace("\\n", "\n") for line in classes]
    if labels is None:
        assert set(numbers) == {-1}
    else:
        assert [[names[int(n)] for n in own] if labels is SEVERAL else names[int(own)] for own in numbers] == labels
    assert (tmp_path / "m.svm.documents").read_text().splitlines()[159:] == ["document 159"]


@pytest.mark.parametrize(("known", "given"), [(["1", "0"], ["1.0", "0.0"]), (["1.0", "0.0"], ["1", "0"])])
def test_a_label_that_was_saved_as_a_float_is_the_vocabularys_class(tmp_path, known, given):
    KeywordSelector().fit(["good", "bad"], known).vocabulary_.save(tmp_path / "v.json")
    write_files(tmp_path, {"new.csv": f"text,label\ngood,{given[0]}\nbad,{given[1]}\nfair,7\n"})
    said = run("transform", "v.json", "new.csv", "-o", "m.svm", cwd=tmp_path).stderr
    assert load_svmlight_file(tmp_path / "m.svm")[1].tolist() == [1, 0, 7]
    assert "warning: classes that the vocabulary lacks: 7\n" in said


@pytest.fixture
def svm_file(tmp_path):
    """Its first rows are empty, and no row holds the last term. Each class has a term of its own."""
    texts, labels = ["", "", "", "salt", "moon", "goal salt"] * 30, ["none", "none", "none", "pan", "sky", "ball"] * 30
    vocabulary = KeywordSelector(include=["unseen"]).fit(texts, labels).vocabulary_
    export(vocabulary, texts, labels, path=(path := tmp_path / "m.svm"))
    return str(path), vocabulary.transform(texts).toarray(), np.unique(labels, return_inverse=True)[1]


def test_scikit_learn_reads_the_svm_file(svm_file):
    path, matrix, classes = svm_file
    found, numbers = load_svmlight_file(path)
    assert (found.toarray().tolist(), numbers.tolist()) == (matrix.tolist(), classes.tolist())


@pytest.mark.parametrize("program", ["liblinear", "svm"])
def test_liblinear_and_libsvm_read_the_svm_file(svm_file, tmp_path, program):
    path, _, classes = svm_file
    subprocess.run([needs(shutil.which(f"{program}-train"), program), "-q", path, tmp_path / "model"], check=True)
    subprocess.run([f"{program}-predict", "-q", path, tmp_path / "model", tmp_path / "guesses"], check=True)
    assert np.loadtxt(tmp_path / "guesses").tolist() == classes.tolist()


@pytest.mark.filterwarnings("ignore:.*Text file input has been deprecated")
def test_xgboost_reads_the_svm_file(svm_file):
    path, matrix, classes = svm_file
    data = needs_module("xgboost").DMatrix(path + "?format=libsvm&indexing_mode=1")
    assert (data.get_data().toarray().tolist(), data.get_label().tolist()) == (matrix.tolist(), classes.tolist())


def test_lightgbm_reads_the_svm_file(svm_file):
    path, matrix, classes = svm_file
    lightgbm, options = needs_module("lightgbm"), {"objective": "multiclass", "num_class": 4, "verbose": -1}
    data = lightgbm.Dataset(path, params=options, free_raw_data=False)
    model = lightgbm.train(options, data, 20)
    assert (data.get_label().tolist(), data.num_feature()) == (classes.tolist(), 1 + matrix.shape[1])
    assert model.predict(path).argmax(1).tolist() == classes.tolist()


def test_fasttext_reads_the_text_file(tmp_path, sample):
    program = needs(shutil.which("fasttext"), "fastText")
    export(KeywordSelector(30).fit(*sample).vocabulary_, *sample, path=tmp_path / "t.txt")
    train = [program, "supervised", "-input", "t.txt", "-output", "model", "-epoch", "200", "-thread", "1"]
    subprocess.run(train, cwd=tmp_path, check=True, capture_output=True)
    guesses = subprocess.run([program, "predict", "model.bin", "t.txt"], cwd=tmp_path, check=True, capture_output=True)
    assert guesses.stdout.decode().split() == [f"__label__{label}" for label in sample[1]]


def test_transform_as_a_filter(tmp_path, sample):
    KeywordSelector(20).fit(*sample).vocabulary_.save(tmp_path / "v.json")
    arguments = "transform", "v.json", "-", "-o", "-"
    assert run(*arguments, input="Salt, please\nteapot\n", cwd=tmp_path).stdout == "salt\n\n"
    assert run(*arguments, "--output-format", "svm", input="teapot\n", cwd=tmp_path).stdout == "-1 20:0\n"
    assert os.listdir(tmp_path) == ["v.json"]
    assert "--counts is for" in refusal(*arguments, "--counts", cwd=tmp_path)


def test_one_long_term_does_not_widen_all(tmp_path):
    texts = [" ".join(f"w{n}" for n in range(5000)), "x" * 50_000]
    vocabulary = KeywordSelector("all").fit(texts, ["a", "b"]).vocabulary_
    export(vocabulary, texts, path=tmp_path / "m.npz")
    with np.load(tmp_path / "m.npz") as stored:
        assert stored["terms"].nbytes < 10**7
        assert stored["terms"].tolist()[:-1] == vocabulary.terms[:-1]
        assert stored["term_bytes"][stored["term_offsets"][-2] :].tobytes().decode() == texts[1]


def test_svmlight_keeps_numbers_as_labels(tmp_path):
    texts, labels = ["a", "b", "c"], ["-1", "10", "2"]
    export(KeywordSelector().fit(texts, labels).vocabulary_, texts, labels, path=tmp_path / "m.svm")
    assert load_svmlight_file(tmp_path / "m.svm")[1].tolist() == [-1, 10, 2]


READ_WITH_WEKA = """
import java.nio.file.*; import java.util.*;
public class Read {
  static String hex(String text) throws Exception { return HexFormat.of().formatHex(text.getBytes("UTF-8")); }
  public static void main(String[] files) throws Exception {
    for (var file : files) {
      show(new weka.core.Instances(Files.newBufferedReader(Path.of(file))));
      System.out.println();
    }
  }
  static void show(weka.core.Instances data) throws Exception {
    for (int a = 0; a < data.numAttributes(); a++) {
      System.out.print(hex(data.attribute(a).name()));
      for (int i = 0; i < data.numInstances(); i++) {
        var row = data.instance(i);
        var cell = row.isMissing(a) ? "\\0" : row.attribute(a).isNominal() ? row.stringValue(a) : (int) row.value(a);
        System.out.print(" " + hex("" + cell));
      }
      System.out.println();
    }
  }
}
"""


def test_real_weka_reads_the_arff(vocabulary, tmp_path):
    jar = Path("/usr/share/java/weka.jar")
    needs(jar.exists(), "Debian's weka")
    files = {"one.arff": LABELS, "several.arff": SEVERAL, "none.arff": None}
    for name, labels in files.items():
        export(vocabulary, TEXTS, labels, path=tmp_path / name, binary=False)
    write_files(tmp_path, {"Read.java": READ_WITH_WEKA})
    java = ["java", "-XX:TieredStopAtLevel=1", "-cp", jar, "Read.java", *files]
    shown = subprocess.run(java, cwd=tmp_path, capture_output=True, text=True, check=True).stdout
    for labels, lines in zip(files.values(), shown.strip().split("\n\n"), strict=True):
        columns = [[bytes.fromhex(cell).decode() for cell in line.split()] for line in lines.splitlines()]
        terms, classes = columns[: len(vocabulary)], columns[len(vocabulary) :]
        assert [column[0] for column in terms] == vocabulary.terms
        assert (vocabulary.transform(TEXTS, binary=False) == np.array([column[1:] for column in terms], int).T).all()
        if labels is SEVERAL:
            assert [[own[0][-1] for own in classes if own[row] == "1"] for row in range(1, 161)] == labels
        else:
            assert classes[0][1:] == (labels or ["\0"] * 160)


@pytest.mark.parametrize("name", ["t.jsonl", "t.txt", "mirror"])
@pytest.mark.parametrize("options", [[], ["--ngrams", 2]])
def test_the_trimmed_corpus_reads_back(tmp_path, sample, name, options):
    run("select", ENGLISH, "-k", 60, *options, "-o", tmp_path / "v.json")
    assert "36 documents × 60 terms" in run("transform", tmp_path / "v.json", ENGLISH, "-o", tmp_path / name).stderr
    kept = {row["term"] for row in json.loads((tmp_path / "v.json").read_text())["terms"]}
    tokenizer, trimmed = Tokenizer(ngrams=2 if options else 1), read_corpus(tmp_path / name)
    assert trimmed.labels == sample[1]
    expected = [[term.replace(" ", "_") for term in tokenizer(text) if term in kept] for text in sample[0]]
    assert [text.split() for text in trimmed.texts] == expected
    if name == "mirror":
        assert (tmp_path / "mirror/space/12.txt").exists()
        assert "exists already" in refusal("transform", tmp_path / "v.json", ENGLISH, "-o", tmp_path / name)
    else:
        assert (
            "space/12.txt" in (tmp_path / ("t.txt.documents" if name == "t.txt" else name)).read_text().splitlines()[-1]
        )


def test_a_label_cannot_lead_out_of_the_mirror(vocabulary, tmp_path):
    export(vocabulary, TEXTS, LABELS, path=tmp_path / "mirror")
    assert len(list(tmp_path.glob("mirror/*/*.txt"))) == len(list(tmp_path.rglob("*.txt"))) == 160


@pytest.mark.parametrize(
    "files",
    [{"new.txt": "salt\nteapot\n"}, {"new.csv": "id,text\n1,salt\n2,teapot\n"}, {"new/a": "salt", "new/b": "teapot"}],
)
def test_unlabelled_text(tmp_path, sample, files):
    KeywordSelector(20).fit(*sample).vocabulary_.save(write_files(tmp_path, files) / "v.json")
    done = run("transform", "v.json", next(iter(files)).partition("/")[0], "-o", "out.jsonl", cwd=tmp_path)
    assert "1 came out empty" in done.stderr
    assert [json.loads(line)["text"] for line in (tmp_path / "out.jsonl").read_text().splitlines()] == ["salt", ""]


def test_an_unlabelled_document_is_never_overwritten(tmp_path, sample):
    write_files(tmp_path, {"inbox/a.txt": "salt", "inbox/License to cook.txt": "oven", "inbox/old/c.txt": "goal"})
    KeywordSelector(20).fit(*sample).vocabulary_.save(tmp_path / "v.json")
    assert "among the documents" in refusal("transform", "v.json", "inbox", "-o", "inbox/a.txt", cwd=tmp_path)
    assert run("transform", "v.json", "inbox", "-o", "m.npz", cwd=tmp_path).stderr.startswith("3 documents")


def test_nltk_trains_on_the_feature_sets(sample):
    vocabulary = KeywordSelector(40).fit(*sample).vocabulary_
    classifier = nltk.NaiveBayesClassifier.train(vocabulary.featuresets(*sample))
    assert classifier.classify_many(vocabulary.featuresets(["a planet in orbit", "salt and butter"])) == [
        "space",
        "cooking",
    ]


@pytest.mark.parametrize("name", ["m.npz", "m.svm", "m.arff", "m.jsonl", "m.txt", "r.html", "v.json", "p.svg"])
def test_a_full_disk_leaves_the_old_file_whole(tmp_path, sample, name):
    KeywordSelector().fit(*sample).vocabulary_.save(vocabulary := tmp_path / "vocab.json")
    folder = write_files(tmp_path / "out", {name: "old"})
    arguments = {
        "m": ["transform", vocabulary, ENGLISH, "-o"],
        "r": ["report", ENGLISH, "-o"],
        "v": ["select", ENGLISH, "-o"],
    }
    arguments["p"] = ["select", ENGLISH, "--plot"]
    run(*arguments[name[0]], tmp_path / name)  # it works with room, and any caches are then written
    usual = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, usual[1]))
    try:
        said = refusal(*arguments[name[0]], folder / name)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)
    assert "cannot write" in said
    assert {path.name: path.read_text() for path in folder.iterdir()} == {name: "old"}


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_leaves_the_old_file_whole(tmp_path, sample, stop):
    KeywordSelector().fit(*sample).vocabulary_.save(tmp_path / "v.json")
    folder = write_files(tmp_path / "out", {"t.jsonl": "old"})
    arguments = command("transform", tmp_path / "v.json", "-", "-o", folder / "t.jsonl")
    with subprocess.Popen(arguments, stdin=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        while len(os.listdir(folder)) < 2 and process.poll() is None:
            time.sleep(0.01)
        process.stdin.write((b"salt and pepper".ljust(999) + b"\n") * 32_000)  # several batches
        process.stdin.flush()
        process.send_signal(stop)
        assert (process.wait(30), process.stderr.read().strip()) == (130, b"textgain: interrupted")
    assert {path.name: path.read_text() for path in folder.iterdir()} == {"t.jsonl": "old"}


def test_an_interrupt_is_a_failure_even_if_nobody_reads_the_message(tmp_path, sample):
    KeywordSelector().fit(*sample).vocabulary_.save(tmp_path / "v.json")
    arguments = command("transform", tmp_path / "v.json", "-", "-o", tmp_path / "t.jsonl")
    with subprocess.Popen(arguments, stdin=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdin.write(b"salt and pepper\n" * 10**5)  # more than a pipe holds, so the command is reading
        process.stdin.flush()
        process.stderr.close()
        process.send_signal(signal.SIGTERM)
        assert process.wait(30) == 130


def test_a_folder_gets_class_folders_where_the_labels_came_from_the_paths(tmp_path):
    write_files(tmp_path, {"pos/1.txt": "good", "neg/1.txt": "bad"})
    corpus = read_corpus(tmp_path / "pos", tmp_path / "neg", label_from="path")
    export(KeywordSelector().fit(corpus).vocabulary_, corpus, path=tmp_path / "out")
    assert read_folders(tmp_path / "out") == (["bad\n", "good\n"], ["neg", "pos"])


def test_no_term_becomes_a_label_or_reaches_a_terminal_raw(tmp_path):
    write_files(tmp_path, {"c.csv": "text,label\ngood ___label__spam,ham\n\x1b[2Jbad,spam\n"})
    run("select", tmp_path / "c.csv", "--token-pattern", r"\S+", "-o", tmp_path / "v.json")
    shown = in_terminal("transform", tmp_path / "v.json", tmp_path / "c.csv", "-o", "-")
    assert shown.startswith("__label__ham good _label__spam\n__label__spam ") and "\x1b" not in shown


def test_a_word_list_or_a_vocabulary_is_never_written_over(tmp_path, sample):
    stop = write_files(tmp_path, {"stop.txt": "salt"}) / "stop.txt"
    with pytest.raises(InputError, match="is an input"):
        report(*sample, path=stop, exclude=stop)
    KeywordSelector().fit(*sample).vocabulary_.save(tmp_path / "v.json")
    (tmp_path / "v.json").rename(tmp_path / "o.txt.documents")
    assert "is an input" in refusal("transform", "o.txt.documents", ENGLISH, "-o", "o.txt", cwd=tmp_path)
