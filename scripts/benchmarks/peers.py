"""What people run today. As a script: peers.py FOLDER ENCODING"""

import importlib
import sys
from typing import Any

from sklearn.datasets import load_files
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.feature_selection import SelectKBest, chi2


def vectorize_and_select(texts: Any, labels: Any, **options: Any) -> Any:
    matrix = CountVectorizer(binary=True, **options).fit_transform(texts)
    return SelectKBest(chi2, k=min(1000, matrix.shape[1])).fit_transform(matrix, labels)


def polars_counts(texts: list[str], labels: list[Any]) -> Any:
    import polars as pl

    terms = pl.col("text").str.to_lowercase().str.extract_all(r"\w+").list.unique()
    frame = pl.LazyFrame({"text": texts, "label": labels}).select(terms, "label")
    return frame.explode("text").group_by("text", "label").len().collect()


if __name__ == "__main__":
    files = load_files(sys.argv[1], encoding=sys.argv[2], decode_error="replace")
    chinese = (
        {"tokenizer": importlib.import_module("rjieba").cut, "token_pattern": None} if sys.argv[2] == "gb18030" else {}
    )
    vectorize_and_select(files.data, files.target, **chinese)
