import itertools
import json
import pickle
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import sklearn
import skops.io
from conftest import ROOT, needs, python, run
from pytest import approx
from scipy import stats
from sklearn.base import clone
from sklearn.datasets import load_diabetes, load_wine
from sklearn.ensemble import VotingClassifier
from sklearn.metrics import r2_score
from sklearn.model_selection import GridSearchCV, KFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from sklearn.utils.estimator_checks import parametrize_with_checks

from textgain import ColumnSelector, DecisionTree, InputError, rank_columns

WEATHER = ROOT / "corpora/weather.tsv"


def nodes(node, depth=0):
    yield depth, node
    for child in node.get("children", []):
        yield from nodes(child, depth + 1)


def test_id3_on_weather():
    root = json.loads(run("tree", WEATHER, "--algorithm", "id3", "--format", "json").stdout)
    assert (root["column"], root["score"], root["counts"]) == (
        "Outlook",
        approx(0.246750, abs=1e-6),
        {"no": 5, "yes": 9},
    )
    below = {child["values"][0]: child.get("column") for child in root["children"]}
    assert below == {"overcast": None, "rain": "Windy", "sunny": "Humidity"}
    assert "├─ Outlook = overcast  [yes: 4]  → yes" in run("tree", WEATHER, "--algorithm", "id3").stdout


def test_cart_on_weather():
    root = DecisionTree("cart").fit(WEATHER).to_dict()
    assert ([child["values"] for child in root["children"]], root["score"]) == (
        [["overcast"], ["rain", "sunny"]],
        approx(0.102041, abs=1e-6),
    )


@pytest.mark.parametrize(
    ("load", "peer"), [(load_wine, DecisionTreeClassifier), (load_diabetes, DecisionTreeRegressor)]
)
@pytest.mark.parametrize(("holes", "min_leaf"), [(0, 1), (0, 15), (0.2, 1)])
def test_every_cart_split_decreases_impurity_as_scikit_learn_does(load, peer, holes, min_leaf):
    X, y = load(return_X_y=True)
    X = X.astype(np.float32).astype(float)
    X[np.random.default_rng(0).random(X.shape) < holes] = np.nan

    def check(node, rows):
        if "children" not in node:
            return 0
        stump = peer(max_depth=1, min_samples_leaf=min_leaf, random_state=0).fit(X[rows], y[rows]).tree_
        decrease = stump.impurity @ (stump.n_node_samples * [1, -1, -1]) / len(rows)
        # Older versions can overlook the split that puts the missing rows alone.
        if holes and sklearn.__version__.startswith(("1.6", "1.7")):
            decrease = max(decrease, node["score"])
        assert (node["rows"], node["score"]) == (len(rows), approx(decrease))
        x, checked = X[rows, int(node["column"][1:])], 1
        for child in node["children"]:
            low, high = child.get("above", np.inf), child.get("up_to")
            inside = (x > (-np.inf if low is None else low)) & (x <= (np.inf if high is None else high))
            checked += check(child, rows[inside | (np.isnan(x) & child["missing"])])
        return checked

    assert check(DecisionTree("cart", max_depth=4, min_leaf=min_leaf).fit(X, y).to_dict(), np.arange(len(y))) >= 3


@pytest.mark.parametrize(("values", "classes"), [(6, 4), (14, 2)])
def test_cart_finds_the_best_two_groups_of_categories(values, classes):
    random = np.random.default_rng(1)
    x, y = random.integers(values, size=300), random.integers(classes, size=300)
    table = pd.crosstab(x, y).to_numpy()
    sides = np.array(list(itertools.product([0, 1], repeat=values)))[1:-1]
    purity = sum((part**2).sum(1) / part.sum(1) for part in (sides @ table, (1 - sides) @ table)) / 300
    root = DecisionTree("cart", max_depth=1).fit({"x": x}, y, categorical="x").to_dict()
    assert root["score"] == approx(purity.max() - ((table.sum(0) / 300) ** 2).sum())


def test_c45_passes_over_a_high_ratio_with_a_low_gain():
    table = {"rare": list("x" + "." * 15), "broad": list("pqrspqrstuvwtuvw"), "y": list("a" * 4 + "b" * 12)}
    assert rank_columns(table, sort="gain_ratio")[0]["column"] == "rare"
    assert DecisionTree("c45", max_depth=1).fit(table).to_dict()["column"] == "broad"


def test_chaid_merges_values_that_do_not_differ_and_adjusts_p():
    shares = {"a": 10, "b": 11, "c": 25, "d": 40, "e": 41}
    x, y = np.repeat(list(shares), 50), np.concatenate([np.arange(50) < share for share in shares.values()])
    root = DecisionTree("chaid").fit({"x": x}, y).to_dict()
    assert [child["values"] for child in root["children"]] == [["a", "b"], ["c"], ["d", "e"]]
    test = stats.chi2_contingency([[21, 79], [25, 25], [81, 19]])
    assert (root["score"], root["p_value"]) == approx(
        (test.statistic, 25 * test.pvalue), rel=1e-9, abs=0
    )  # S(5, 3) = 25
    numbers = DecisionTree("chaid").fit({"x": np.repeat([1.5, 2.5, 3.5, 4.5, 5.5], 50)}, y).to_dict()
    assert numbers["p_value"] == approx(6 * test.pvalue, rel=1e-9, abs=0)  # only neighbours merge
    assert "no split is significant" in run("tree", WEATHER, "--algorithm", "chaid").stderr


def test_chaid_splits_a_numeric_target_by_f():
    y = np.random.default_rng(2).normal(size=90) + np.repeat([0, 0, 3], 30)
    root = DecisionTree("chaid", max_depth=1).fit({"x": np.repeat(list("abc"), 30)}, y).to_dict()
    assert root["score"] == approx(stats.f_oneway(y[:60], y[60:]).statistic)


@pytest.mark.parametrize("algorithm", ["id3", "c45", "cart", "chaid"])
def test_limits_and_predictions(algorithm, real):
    path = real / "tables/vote.arff"
    tree = pickle.loads(pickle.dumps(DecisionTree(algorithm, max_depth=3, min_leaf=5).fit(path)))
    found = list(nodes(tree.to_dict()))
    assert max(depth for depth, _ in found) <= 3
    assert min(node["rows"] for _, node in found) >= 5
    truth = [line.rpartition(",")[2].strip("'") for line in path.read_text().splitlines() if line[:1] in ("'", "?")]
    right = sum(max(node["counts"].values()) for _, node in found if "children" not in node)
    assert (tree.predict(path) == truth).sum() == right > 410


def test_unseen_values_get_the_prediction_of_their_node():
    tree = DecisionTree("id3").fit(WEATHER)
    frame = pd.read_csv(WEATHER, sep="\t")
    assert tree.predict(frame).tolist() == frame["Play?"].tolist()
    new = {"Windy": [True] * 3, "Humidity": ["damp", None, "high"], "Outlook": ["sunny", "sunny", "fog"]}
    assert tree.predict(new).tolist() == ["no", "no", "yes"]
    with pytest.raises(InputError, match="Outlook"):
        tree.predict({"Windy": [True]})


def test_graphviz_draws_users_text_as_text():
    dot = needs(shutil.which("dot"), "Graphviz")
    source = DecisionTree("id3").fit({'a"b': ["<i>\\N", '"]; x'], "y": ["&lt;", "q"]}).to_dot()
    svg = subprocess.run([dot, "-Tsvg"], input=source, capture_output=True, encoding="utf-8", check=True).stdout
    assert svg.count('class="node"') == 3
    assert "a&quot;b = &lt;i&gt;\\N" in svg
    assert "&amp;lt;" in svg


def test_a_classifier_in_scikit_learn():
    X, y = load_wine(return_X_y=True, as_frame=True)
    y = y.map({0: "c", 1: "a", 2: "b"})
    assert cross_val_score(DecisionTree("cart"), X, y, cv=3).mean() > 0.8
    assert cross_val_score(DecisionTree("cart"), X, y == "a", cv=3, scoring="roc_auc").mean() > 0.8
    tree = GridSearchCV(DecisionTree("cart"), {"max_depth": [0, 2]}, cv=3).fit(X, y).best_estimator_
    shares = tree.predict_proba(X, n_jobs=1)
    assert (tree.max_depth, tree.classes_.tolist(), shares.sum(1)) == (2, ["a", "b", "c"], approx(1))
    assert (tree.classes_[shares.argmax(1)] == tree.predict(X)).all()
    assert not hasattr(clone(tree), "classes_")


def test_a_regressor_in_scikit_learn():
    X, y = load_diabetes(return_X_y=True)
    assert cross_val_score(DecisionTree("cart", max_depth=2), X, np.log(y), cv=3).mean() > 0.2
    search = GridSearchCV(DecisionTree("cart", target_type="numeric"), {"max_depth": [0, 2]}, cv=3).fit(X, y)
    tree = search.best_estimator_
    assert tree.score(X, y) == r2_score(y, tree.predict(X)) > 0.3
    assert not hasattr(tree, "predict_proba")
    assert not hasattr(tree, "classes_")


@pytest.mark.parametrize("bad", [{"algorithm": "c5"}, {"alpha": "small"}, {"min_leaf": 0}, {"max_depth": 1.5}])
def test_parameters_are_checked_in_fit(bad):
    tree = DecisionTree(**bad)
    with pytest.raises(InputError, match=next(iter(bad))):
        tree.fit(WEATHER)


def test_the_state_of_an_older_pickle_loads():
    grown = DecisionTree("id3").fit(WEATHER).tree_
    tree = DecisionTree.__new__(DecisionTree)
    tree.__setstate__({"max_depth": None, "min_leaf": 1, "alpha": 0.05, **vars(grown)})
    assert (tree.to_dict(), clone(tree).algorithm) == (grown.described(), "id3")
    assert pickle.loads(b"ctextgain.tables.tree\nNode\n.") is type(grown.nodes[0])


def test_the_command_does_not_import_scikit_learn():
    command = [sys.executable, "-X", "importtime", "-m", "textgain", "tree", WEATHER]
    assert "sklearn" not in subprocess.run(command, capture_output=True, encoding="utf-8", check=True).stderr


def test_a_fitted_tree_survives_skops(tmp_path):
    table = pd.DataFrame(
        {"sky": list("abcabcab"), "windy": [True, False] * 4, "code": pd.Categorical([1, 1, 2, 2] * 2)}
    )
    table["name"], table["day"] = list("stuvwxyz"), [f"{day}/01/2025" for day in range(11, 19)]
    tree = DecisionTree("id3").fit(table, list("xyyxxyxy"))
    skops.io.dump([tree, table.to_dict("list")], path := tmp_path / "tree.skops")
    said = python(
        f"import skops.io as io; path = {str(path)!r}\n"
        "tree, table = io.load(path, trusted=io.get_untrusted_types(file=path))\n"
        "print(''.join(tree.predict(table)), tree.to_text())"
    )
    assert said.strip() == f"{''.join(tree.predict(table))} {tree.to_text()}".strip()


@parametrize_with_checks(
    [DecisionTree(), DecisionTree(target_type="classes"), DecisionTree(target_type="numeric", max_depth=3)]
)
def test_the_estimator_checks(estimator, check, monkeypatch):
    monkeypatch.setenv("SCIPY_ARRAY_API", "1")  # or else one check skips itself
    check(estimator)


def test_last_in_a_pipeline_with_metadata_routing():
    X, y = load_wine(return_X_y=True, as_frame=True)
    pipeline = make_pipeline(ColumnSelector(4), DecisionTree("cart", max_depth=1))
    expected = cross_val_score(pipeline, X, y, cv=3)
    with sklearn.config_context(enable_metadata_routing=True):
        assert cross_val_score(pipeline, X, y, cv=3, error_score="raise") == approx(expected)
        pipeline[-1].set_score_request(sample_weight=True)
        is_right = pipeline.fit(X, y).predict(X) == y
        assert pipeline.score(X, y) < pipeline.score(X, y, sample_weight=is_right) == 1


def test_whole_numbers_in_doubt_need_a_target_type():
    y = np.append(np.arange(200) % 20 * 5, 999)  # 21 numbers, of which one fold sees 20
    X = y[:, None] + 0.5
    with pytest.raises(InputError, match="target_type='classes' or target_type='numeric'"):
        cross_val_score(DecisionTree(), X, y, cv=KFold(3), error_score="raise")
    y = np.repeat(np.arange(25), [400] + [2] * 24)
    X = y[:, None] + 0.5
    with pytest.raises(InputError, match="target_type"):
        VotingClassifier([("tree", DecisionTree())]).fit(X, y)
    assert VotingClassifier([("tree", DecisionTree(target_type="classes"))]).fit(X, y).score(X, y) == 1


def test_a_target_whose_kind_is_plain_needs_no_target_type():
    table = {"x": list("abababab")}
    assert DecisionTree().fit(table, pd.Categorical([0.5, 1.5] * 4)).classes_.tolist() == [0.5, 1.5]
    assert not hasattr(DecisionTree().fit(table, [10, 20, 35, 40, 41, 55, 60, 60]), "classes_")


def test_true_is_true_in_every_format(tmp_path):
    frame = pd.DataFrame({"paid": [True, False] * 4, "y": ["a", "b"] * 4})
    frame.to_excel(tmp_path / "t.xlsx", index=False)
    frame.to_json(tmp_path / "t.json", orient="records")
    frame.assign(paid=["TRUE", "FALSE"] * 4).to_csv(tmp_path / "t.csv", index=False)
    for grown_on, applied_to in itertools.product([frame, *tmp_path.iterdir()], repeat=2):
        assert DecisionTree().fit(grown_on).predict(applied_to).tolist() == frame.y.tolist()


@pytest.mark.parametrize(
    "table", [WEATHER, ROOT / "corpora/watermelon.csv", {"p": list("aabb"), "q": list("abab"), "y": list("xyyx")}]
)
def test_the_ranking_names_the_first_split_of_each_tree(table):
    picks = {title: row["column"] for row in rank_columns(table) for title in row["picked_by"]}
    for algorithm, title in {"id3": "ID3", "c45": "C4.5", "cart": "CART", "chaid": "CHAID"}.items():
        assert DecisionTree(algorithm).fit(table).to_dict().get("column") == picks.get(title)


@pytest.mark.parametrize(
    ("low", "high", "shown"),
    [
        (-0.00422151393810765, -0.0033008380745015, "-0.00376"),
        (1.9, 3, "2.45"),
        (20, 30, "25"),
        (1234.1, 1391.7, "1310"),
    ],
)
def test_a_cut_is_shown_with_as_few_digits_as_keep_it(low, high, shown):
    tree = DecisionTree().fit({"x": [low, high]}, ["a", "b"])
    assert f"x ≤ {shown}  " in tree.to_text() and f'"x > {shown}"' in tree.to_dot()
    assert tree.to_dict()["children"][0]["up_to"] == approx((low + high) / 2)


def test_a_regression_names_its_measure():
    root = DecisionTree().fit({"x": list("aabb")}, [0.5, 0.5, 4.5, 4.5]).to_dict()
    assert (root["measure"], root["score"]) == ("variance_reduction_ratio", 4)
