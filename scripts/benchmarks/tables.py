"""Table columns: ten categorical and ten numeric, against three classes"""

from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.feature_selection import mutual_info_classif
from sklearn.tree import DecisionTreeClassifier

from benchmarks.harness import Corpora, faster, process, seconds, textgain, within
from textgain import DecisionTree, rank_columns

SCRIPT = """
import sys, pandas, sklearn.feature_selection as peer
frame = pandas.read_csv(sys.argv[1])
codes = frame.filter(like="kind").apply(lambda column: column.factorize()[0])
peer.mutual_info_classif(codes, frame["class"], discrete_features=True)
"""
TREE_SCRIPT = """
import sys, pandas, sklearn.tree as peer
frame = pandas.read_csv(sys.argv[1])
classes = frame.pop("class")
codes = frame.filter(like="kind").apply(lambda column: column.factorize()[0])
tree = peer.DecisionTreeClassifier(criterion="entropy").fit(frame.assign(**codes), classes)
print(peer.export_text(tree, max_depth=tree.get_depth(), show_weights=True))
"""


def table(rows: int) -> pd.DataFrame:
    random = np.random.default_rng(0)
    classes = random.integers(3, size=rows)
    frame = {}
    for at, values in enumerate([2, 3, 4, 5, 8, 12, 20, 30, 50, 100]):
        codes = (random.integers(values, size=rows) + classes * (random.random(rows) < at / 20)) % values
        frame[f"kind{at}"] = pd.Categorical.from_codes(codes, [f"v{code}" for code in range(values)])
        frame[f"number{at}"] = (random.normal(size=rows) + classes * at / 10).round(at)
    return pd.DataFrame(frame | {"class": classes})


def run(corpora: Corpora, scratch: Path) -> None:
    times = {}
    for rows in (1000, 250_000, 1_000_000):
        frame = table(rows)
        codes = frame.filter(like="kind").apply(lambda column: column.factorize()[0]).to_numpy()
        times[rows] = seconds(lambda: rank_columns(frame))  # noqa: B023
        peer = seconds(lambda: mutual_info_classif(codes, frame["class"], discrete_features=True))  # noqa: B023
        faster(f"`rank_columns`, {rows:,} rows, beside gain on ten", times[rows], peer, 5 if rows == 10**6 else 1)
        if rows == 1000:
            both = np.column_stack([codes, frame.filter(like="number")])
            peer = seconds(lambda: mutual_info_classif(both, frame["class"], discrete_features=np.arange(10)))  # noqa: B023
            faster("`rank_columns`, 1,000 rows, beside gain on all twenty", times[rows], peer)
    within("1,000,000 rows beside 4 × the time of 250,000", times[10**6], 4 * times[250_000], 1.25)

    frame = table(100_000)
    frame.to_csv(path := scratch / "table.csv", index=False)
    faster(
        "`columns`, a CSV of 100,000 rows",
        textgain("columns", path, runs=2).seconds,
        process("-c", SCRIPT, path, runs=2).seconds,
    )
    faster(
        "`tree` with its defaults, a CSV of 100,000 rows",
        textgain("tree", path, runs=2).seconds,
        process("-c", TREE_SCRIPT, path, runs=2).seconds,
    )
    numbers, classes = frame.filter(like="number"), frame["class"]
    ours = seconds(lambda: DecisionTree("cart", max_depth=6).fit(numbers, classes))
    peer = seconds(lambda: DecisionTreeClassifier(max_depth=6).fit(numbers, classes))
    faster("CART of depth 6, 100,000 rows", ours, peer, 1, 2)
