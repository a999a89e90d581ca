"""What the first release stored still opens, and what its manual showed still runs. It comes from the git history."""

import pickle
import subprocess
import sys

import pandas as pd
import pytest
from conftest import CHINESE, ENGLISH, ROOT, needs, read_folders
from scipy import sparse
from test_docs import EXAMPLE, clone, shell  # noqa: F401

from textgain import KeywordSelector, Vocabulary, chi_square, information_gain, load_counts

RELEASE = "046d0f6"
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
Path("tables.pickle").write_bytes(pickle.dumps((columns, columns.transform(X).tolist(), tree, tree.to_text())))
"""


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    folder = tmp_path_factory.mktemp("release")
    archive = subprocess.run(["git", "archive", RELEASE], cwd=ROOT, capture_output=True)
    needs(archive.returncode == 0, "the git history")
    subprocess.run(["tar", "-x"], input=archive.stdout, cwd=folder, check=True)
    (folder / "corpus.pickle").write_bytes(pickle.dumps((TEXTS, LABELS)))
    check = "import textgain; assert textgain.__version__ == '0.1.0'"  # the working folder comes first on the path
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


def test_a_pickled_column_selector_and_tree(release):
    columns, chosen, tree, text = pickle.loads((release / "tables.pickle").read_bytes())
    table = pd.read_csv(ROOT / "corpora/watermelon.csv")
    assert pd.DataFrame(columns.transform(table.iloc[:, :-1])).to_numpy().tolist() == chosen
    assert (tree.to_text(), tree.predict(table).tolist()) == (text, table.iloc[:, -1].tolist())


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
