import csv
import math
import random
import tracemalloc
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from conftest import ENGLISH, refusal, rows_of, run
from scipy import stats

from textgain import InputError, Tokenizer, class_keywords, explain, read_corpus, report

PRODUCTS = {"apple": 0.8, "trousers": 0.2, "lamp": 0.5}  # and the share of bad reviews


def reviews(count=900, seed=0):
    """Each names its product, and only `broken` and `lovely` tell the verdict."""
    draw, rows = random.Random(seed), []
    for _ in range(count):
        product = draw.choice(list(PRODUCTS))
        verdict = "bad" if draw.random() < PRODUCTS[product] else "good"
        chances = {
            product: 0.9,
            "broken": 0.4 if verdict == "bad" else 0.05,
            "lovely": 0.1 if verdict == "bad" else 0.5,
        }
        chances |= {f"w{at}": 0.9 / (1 + at / 4) for at in range(30)}
        rows.append((" ".join(word for word, chance in chances.items() if draw.random() < chance), verdict, product))
    return tuple(map(list, zip(*rows, strict=True)))


def tables(texts, labels, strata, term, name):
    """A, B, C and D in each stratum."""
    cells = Counter(
        (stratum, term in text.split(), name in (label if isinstance(label, list) else [label]))
        for text, label, stratum in zip(texts, labels, strata, strict=True)
    )
    return [[cells[own, has, inside] for has in (True, False) for inside in (True, False)] for own in set(strata)]


def mantel_haenszel(tables):
    """The risk ratio with Greenland and Robins's interval, and the Cochran–Mantel–Haenszel statistic."""
    r = s = numerator = excess = variance = 0
    for a, b, c, d in tables:
        n = a + b + c + d
        r, s = r + a * (b + d) / n, s + b * (a + c) / n
        numerator += ((a + c) * (b + d) * (a + b) - a * b * n) / n**2
        excess += a - (a + b) * (a + c) / n
        variance += (a + b) * (c + d) * (a + c) * (b + d) / (n**2 * max(n - 1, 1))
    margin = math.exp(stats.norm.ppf(0.975) * math.sqrt(numerator / (r * s)))
    return r / s, r / s / margin, r / s * margin, excess**2 / variance


def exact_p(tables):
    distribution = np.ones(1)
    for a, b, c, d in tables:
        distribution = np.convolve(distribution, stats.hypergeom.pmf(range(a + b + 1), a + b + c + d, a + c, a + b))
    return distribution[sum(table[0] for table in tables) :].sum()


def test_a_product_is_no_keyword_within_products():
    texts, labels, products = reviews()
    found = {(row["class"], row["term"]) for row in class_keywords(texts, labels, fdr=0.05)}
    assert found >= {("bad", "apple"), ("good", "trousers")}
    net = class_keywords(texts, labels, fdr=0.05, within=products)
    assert [(row["class"], row["term"]) for row in net] == [("bad", "broken"), ("good", "lovely")]


@pytest.mark.parametrize("shape", ["three strata", "many tiny ones", "several labels"])
def test_the_net_evidence_equals_a_plain_calculation(shape, use_small_parts):
    texts, labels, strata = reviews(400)
    if shape == "many tiny ones":
        strata = [f"{product}{at % 30}" for at, product in enumerate(strata)]
    if shape == "several labels":
        labels = [[label] * (at % 7 > 0) + ["late"] * (at % 3 == 0) for at, label in enumerate(labels)]
    rows = class_keywords(texts, labels, k="all", within=strata)
    assert sum(row["share_out"] > 0 for row in rows) > 25
    for row in rows:
        own = tables(texts, labels, strata, row["term"], row["class"])
        assert exact_p(own) <= row["p_value"] * (1 + 1e-9) <= 1
        if row["share_out"]:
            found = [row[name] for name in ("ratio", "ratio_low", "ratio_high", "score")]
            assert found == pytest.approx(mantel_haenszel(own), rel=1e-9)
            assert row["share_in"] / row["share_out"] == pytest.approx(row["ratio"])
    untested = len({word for text in texts for word in text.split()}) * len({row["class"] for row in rows}) - len(rows)
    q_values = stats.false_discovery_control([row["p_value"] for row in rows] + [1] * untested)
    assert [row["q_value"] for row in rows] == pytest.approx(q_values[: len(rows)])
    use_small_parts()
    assert class_keywords(texts, labels, k="all", within=strata) == [pytest.approx(row) for row in rows]


@pytest.mark.parametrize("method", ["chi2", "bns", "odds-ratio"])
def test_one_stratum_gives_the_plain_ranking_and_ratios(sample, method):
    plain, net = (class_keywords(*sample, method=method, within=within) for within in (None, [1] * 36))
    assert any(row["share_out"] == 0 for row in plain)
    for name in ("term", "share_in", "share_out", "ratio", "ratio_low", "ratio_high"):
        assert [row[name] for row in net] == pytest.approx([row[name] for row in plain])


def test_a_term_that_fills_most_of_a_stratum_is_not_taken_for_chance():
    rows = [("guard", "m", 1)] * 195 + [("clerk", "m", 1)] * 5 + [("guard", "f", 1)] * 75 + [("clerk", "f", 1)] * 25
    texts, labels, strata = zip(*rows, *[("clerk", "f", 2), ("clerk", "m", 2)] * 300, strict=True)
    row = next(row for row in class_keywords(texts, labels, within=strata) if row["term"] == "guard")
    assert exact_p(tables(texts, labels, strata, "guard", "m")) <= row["p_value"] < 1e-4


def test_labels_that_depend_on_length_alone_give_a_note_and_no_net_keyword():
    draw = random.Random(0)
    lengths = [int(draw.lognormvariate(3, 0.7)) + 1 for _ in range(1500)]
    texts = [" ".join(f"w{int(draw.paretovariate(0.5))}" for _ in range(length)) for length in lengths]
    labels = ["long" if draw.random() < 1 / (1 + (20 / length) ** 3) else "short" for length in lengths]
    plain, net = (class_keywords(texts, labels, fdr=0.05, within_length=within) for within in (False, True))
    assert len(plain) >= 20 and "documents of long are longer" in plain.notes[1]
    assert net == [] and "longer" not in str(net.notes)
    assert "longer" not in str(class_keywords(texts, draw.sample(labels, len(labels))).notes)
    assert "length could explain" in class_keywords(["a", "a b c d e"] * 5, [0, 1] * 5, within_length=True).notes[0]


@pytest.fixture
def table(tmp_path):
    texts, labels, products = reviews(400)
    with open(path := tmp_path / "reviews.csv", "w", newline="") as file:
        typed = [product + " " * (at % 2) for at, product in enumerate(products)]
        csv.writer(file).writerows([("said", "verdict", "product"), *zip(texts, labels, typed, strict=True)])
    return path


def test_every_interface_gives_the_same_net_evidence(table):
    texts, labels, products = reviews(400)
    expected = class_keywords(texts, labels, within=pd.Series(products, dtype="category"), within_length=True)
    assert rows_of("keywords", table, "--within", "product", "--within-length") == expected
    assert class_keywords(read_corpus(table), within="product", within_length=True) == expected
    first = expected[0]
    evidence = {name: first[name] for name in ("class", "ratio", "ratio_low", "ratio_high", "q_value")}
    (typed,) = rows_of("explain", table, first["term"], "--header", "--within", "3", "--within-length")
    (called,) = explain(texts, labels, terms=first["term"], within=products, within_length=True)
    for row in (typed, called):
        assert {name: row[name] for name in evidence} == pytest.approx(evidence)
    card = report(texts, labels, within=products, within_length=True)["classes"][0]["keywords"][0]
    assert (card["term"], card["ratio"]) == (first["term"], pytest.approx(first["ratio"]))


def test_several_columns_make_strata_together(tmp_path):
    texts, labels, products = reviews(300)
    frame = pd.DataFrame({"text": texts, "label": labels, "product": products, "shop": [1, 2, None] * 100})
    frame.to_parquet(path := tmp_path / "reviews.parquet")
    expected = class_keywords(texts, labels, within=frame["product"] + frame["shop"].map(repr))
    found = rows_of("keywords", path, "--within", "product", "--within", "shop")
    assert found == [pytest.approx(row) for row in expected]


def test_explain_says_the_ratio_and_q_that_keywords_gives(sample):
    row = next(row for row in class_keywords(*sample) if row["share_out"] and row["term"] == "and")
    said = " ".join(run("explain", ENGLISH, "and", "salt").stdout.split())
    assert f"cooking is {row['ratio']:.1f} ({row['ratio_low']:.1f}–" in said and f"q is {row['q_value']:.3f}" in said
    assert "is ≥" in said


def test_strata_that_cannot_be_had_are_refused(table, tmp_path):
    assert "--within" in refusal("keywords", table, "--header", "--within", "shop")
    assert "these documents have none" in refusal("keywords", ENGLISH, "--within", "shop")
    named = "--text", "said", "--label", "verdict"
    assert "nothing to compare" in refusal("keywords", table, *named, "--within", "verdict")
    run("count", ENGLISH, "-o", counts := tmp_path / "saved.counts")
    assert "count file" in refusal("keywords", counts, "--within-length")
    for within, cause in (("product", "names a column"), ([1], "1 values for 2"), ([1, 2, 3], "3 values for 2")):
        with pytest.raises(InputError, match=cause):
            class_keywords(["a", "b"], [0, 1], within=within)


def test_shuffled_reviews_of_like_length_have_no_net_keywords(real):
    corpus, generator = read_corpus(real / "waimai.csv"), np.random.default_rng(0)
    lengths, labels = [len(terms) for terms in map(Tokenizer(), corpus.texts)], np.array(corpus.labels)
    for block in np.array_split(np.lexsort((generator.random(len(labels)), lengths)), len(labels) // 20):
        labels[block] = labels[generator.permutation(block)]
    assert len(class_keywords(corpus.texts, labels, k="all", fdr=0.05)) > 100
    assert class_keywords(corpus.texts, labels, fdr=0.05, within_length=True) == []


def test_explain_shows_that_a_product_only_seems_to_lean():
    texts, labels, products = reviews()
    named = [f"{text} the{product}" for text, product in zip(texts, products, strict=True)]
    (plain,), (net,) = (explain(named, labels, terms="theapple", within=within) for within in (None, products))
    assert plain["ratio"] > 3 and plain["q_value"] < 1e-9
    assert (net["class"], net["ratio"], net["q_value"]) == ("bad", pytest.approx(1), 1)


def test_memory_does_not_grow_with_terms_times_classes_times_strata():
    draw = np.random.default_rng(0)
    texts = [" ".join(f"w{word}" for word in words) for words in draw.integers(100, size=(6000, 20))]
    labels, shops = list(map(str, draw.integers(100, size=6000))), draw.integers(1000, size=6000)
    tracemalloc.start()
    try:
        assert len(class_keywords(texts, labels, within=shops, k="all")) > 4000
        assert tracemalloc.get_traced_memory()[1] < 100e6
    finally:
        tracemalloc.stop()
