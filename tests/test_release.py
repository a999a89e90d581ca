"""What each release stored still opens, and what its manual showed still runs. They come from the git history."""

import pickle
import subprocess
import sys

import pandas as pd
import pytest
from conftest import CHINESE, ENGLISH, ROOT, needs, read_folders, run
from scipy import sparse
from sklearn.base import clone as clone_estimator
from test_docs import EXAMPLE, clone, shell  # noqa: F401

from textgain import KeywordSelector, Vocabulary, chi_square, information_gain, load_counts

RELEASES = {"0.1.0": "046d0f6", "0.2.0": "970370d"}
TEXTS, LABELS = (
    english + chinese for english, chinese in zip(read_folders(ENGLISH), read_folders(CHINESE), strict=True)
)
TOKENIZERS = {
    "plain": {},
    "english": {"ngrams": 2, "stop_words": "english", "stem": "english", "strip": "html"},
    "chinese": {"char_ngrams": 2, "simplify": True, "user_words": ["A股"], "keep_case": True},
    "pattern": {"token_pattern": r"\w\w+", "drop_numbers": True},
}
STORE = f"""
import pickle, pandas
from pathlib import Path
from scipy import sparse
from textgain import *

texts, labels = pickle.loads(Path("corpus.pickle").read_bytes())
for name, options in {TOKENIZERS!r}.items():
    selector = KeywordSelector(80, tokenizer=Tokenizer(**options), binary=False).fit(texts, labels)
    Path(name + ".pickle").write_bytes(pickle.dumps(selector))
    selector.vocabulary_.save(name + ".json")
    save_counts(texts, labels, path=name + ".counts", tokenizer=selector.tokenizer)
    sparse.save_npz(name + ".npz", selector.transform(texts))
Path("scores.pickle").write_bytes(pickle.dumps((information_gain, chi_square)))
halfway = KeywordSelector(80, binary=False).partial_fit(texts[:40], labels[:40])
Path("waiting.pickle").write_bytes(pickle.dumps(halfway))
halfway.keywords_
Path("looked-at.pickle").write_bytes(pickle.dumps(halfway))

table = pandas.read_csv("corpora/watermelon.csv")
X, y = table.iloc[:, :-1], table.iloc[:, -1]
columns, tree = ColumnSelector(3).fit(X, y), DecisionTree("cart").fit(X, y)
chosen = pandas.DataFrame(columns.transform(X)).to_numpy().tolist()
Path("tables.pickle").write_bytes(pickle.dumps((columns, chosen, tree, tree.to_text())))
Path("prices.csv").write_text("day;price;y\\n2025-01-01;800,5;a\\n2025-01-01;1.200;b\\n2025-01-02;1.300;c\\n")
Path("prices.pickle").write_bytes(pickle.dumps(DecisionTree("id3").fit("prices.csv")))

if "KeywordGroups" in dir():
    groups = KeywordGroups(6, tokenizer=Tokenizer(phrases=True)).fit(texts[::2], labels[::2])
    groups.vocabulary_.save("groups.json")
    halfway = KeywordGroups(6, tokenizer=groups.tokenizer).partial_fit(texts[::4], labels[::4])
    Path("groups.pickle").write_bytes(pickle.dumps((groups, halfway, groups.transform(texts[1::2]))))
"""


@pytest.fixture(scope="module", params=RELEASES)
def release(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("release")
    archive = subprocess.run(["git", "archive", RELEASES[request.param]], cwd=ROOT, capture_output=True)
    needs(archive.returncode == 0, "the git history")
    subprocess.run(["tar", "-x"], input=archive.stdout, cwd=folder, check=True)
    (folder / "corpus.pickle").write_bytes(pickle.dumps((TEXTS, LABELS)))
    check = f"import sys; sys.path.insert(0, ''); import textgain; assert textgain.__version__ == {request.param!r}"
    subprocess.run([sys.executable, "-c", check + STORE], cwd=folder, check=True)
    return folder


@pytest.mark.parametrize("name", TOKENIZERS)
def test_stored_selections_give_the_same_matrix(release, name):
    selector = pickle.loads((release / f"{name}.pickle").read_bytes())
    from_counts = KeywordSelector(80, binary=False).fit(load_counts(release / f"{name}.counts"))
    from_file = Vocabulary.load(release / f"{name}.json")
    for matrix in (selector.transform(TEXTS), from_counts.transform(TEXTS), from_file.transform(TEXTS, binary=False)):
        assert (matrix != sparse.load_npz(release / f"{name}.npz")).nnz == 0
    assert selector.keywords_ == from_counts.keywords_
    stored = selector.vocabulary_.table()
    assert stored == from_file.table()
    assert stored == [
        {key: row[key] for key in stored.columns} for row in selector.fit(TEXTS, LABELS).vocabulary_.table()
    ]


@pytest.mark.parametrize("name", ["waiting", "looked-at"])
def test_a_pickled_partial_fit_goes_on(release, name):
    selector = pickle.loads((release / f"{name}.pickle").read_bytes())
    assert selector.vocabulary_.counts.documents == 40
    matrix = selector.partial_fit(TEXTS[40:], LABELS[40:]).transform(TEXTS)
    assert (matrix != sparse.load_npz(release / "plain.npz")).nnz == 0


@pytest.mark.parametrize("release", ["0.2.0"], indirect=True)
def test_stored_groups_give_the_same_rows_and_say_what_they_cannot_know(release, tmp_path):
    groups, halfway, rows = pickle.loads((release / "groups.pickle").read_bytes())
    halfway.partial_fit(TEXTS[2::4], LABELS[2::4])
    groups.vocabulary_.save(tmp_path / "again.zip")
    for stored in (groups, halfway, Vocabulary.load(release / "groups.json"), Vocabulary.load(tmp_path / "again.zip")):
        with pytest.warns(UserWarning, match="cannot know their training documents"):
            assert stored.transform(TEXTS[1::2]) == pytest.approx(rows)
    assert "cannot know" in run("transform", release / "groups.json", ENGLISH, "-o", tmp_path / "m.npz").stderr


def test_a_pickled_column_selector_and_tree(release):
    columns, chosen, tree, text = pickle.loads((release / "tables.pickle").read_bytes())
    table = pd.read_csv(ROOT / "corpora/watermelon.csv")
    assert pd.DataFrame(columns.transform(table.iloc[:, :-1])).to_numpy().tolist() == chosen
    assert (tree.to_text(), tree.predict(table).tolist()) == (text, table.iloc[:, -1].tolist())
    assert (clone_estimator(columns).k, clone_estimator(tree).algorithm) == (3, "cart")


def test_a_pickled_tree_reads_cells_as_it_did(release):
    tree = pickle.loads((release / "prices.pickle").read_bytes())
    assert tree.predict(release / "prices.csv").tolist() == ["a", "b", "c"]
    if tree.tree_.schema.notations:  # which 0.1.0 did not keep
        assert tree.predict({"day": ["2025-01-01"], "price": ["1.100"]}).tolist() == ["b"]


@pytest.mark.parametrize(
    "page",
    ["README", "README.zh", *(f"docs/{name}" for name in ("commands", "differences", "library", "scale", "tutorial"))],
)
def test_the_examples_of_its_manual_run(release, clone, page):  # noqa: F811
    examples, names = EXAMPLE.findall((release / f"{page}.md").read_text()), {}
    assert examples
    for language, code in examples:
        shell(code) if language == "sh" else exec(code, names)


def test_pickled_score_functions(release):
    assert pickle.loads((release / "scores.pickle").read_bytes()) == (information_gain, chi_square)
