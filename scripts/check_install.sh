#!/usr/bin/env bash
# Installs textgain with no extras, from a wheel and from a git URL, and runs the main job outside the checkout.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cp -r "$checkout/corpora" "$scratch"
cd "$scratch"

python3 -m venv builder
builder/bin/pip wheel --quiet --no-deps --wheel-dir dist "$checkout"
for source in "$scratch"/dist/*.whl "git+file://$checkout"; do
    python3 -m venv --clear fresh
    fresh/bin/pip install --quiet "$source"
    fresh/bin/textgain select corpora/english -k 20 -o vocab.json
    fresh/bin/textgain report corpora/chinese -o report.html
    fresh/bin/python - <<'PYTHON'
from importlib.resources import files

from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from textgain import KeywordSelector, Vocabulary, read_corpus

corpus = read_corpus("corpora/english")
model = make_pipeline(KeywordSelector(k=20), LinearSVC()).fit(corpus.texts, corpus.labels)
assert model[0].vocabulary_.terms == Vocabulary.load("vocab.json").terms
assert model.predict(["a planet in orbit"]) == ["space"]
assert files("textgain").joinpath("py.typed").is_file()
PYTHON
done
