import re
import shlex

import numpy as np
import oracles
import pytest
from conftest import ENGLISH, in_terminal, rows_of, run, write_files
from pytest import approx

from textgain import KeywordSelector, Tokenizer, audit, class_keywords, evaluate, explain, read_corpus


def test_the_worked_case_can_be_followed_by_hand():
    result = explain(
        ["體育 新聞"] + ["新聞"] * 5 + ["今天的體育，新聞"] * 2, ["economy"] * 6 + ["sport"] * 2, terms="體育"
    )
    text = str(result)
    for line in (
        "P(t)    = 3 / 8 = 0.375000",
        "= 0.811278",
        "= 0.918296",
        "= 0.466917 bits",
        "8·(2·5 − 1·0)² / (3·5·2·6) = 4.444444",
    ):
        assert line in text
    assert "document 6 (sport)\n    今天的«體育»，新聞" in text
    assert [entry["p_given_present"] for entry in result[0]["classes"]] == approx([2 / 3, 1 / 3])


def test_ranks_and_gains_agree_with_the_full_ranking(sample):
    everything = KeywordSelector("all").fit(*sample).vocabulary_.table()[::17]
    rows = explain(*sample, terms=[row["term"] for row in everything], k=20)
    assert [(row["rank"], row["score"]) for row in rows] == [(row["rank"], row["score"]) for row in everything]
    for row in rows:
        assert row["kept"] == (row["rank"] <= 20)
        assert row["gain"] == approx(oracles.gain([row["term"] in Tokenizer()(text) for text in sample[0]], sample[1]))
        assert row["passages"][0]["match"].lower() == row["term"]


@pytest.mark.parametrize(
    ("query", "options", "reason"),
    [
        ("the", {"k": 5}, "below the cut"),
        ("saturn", {"min_df": 2}, "too rare"),
        ("the", {"max_df": 0.5}, "too common"),
        ("The", {"tokenizer": Tokenizer(stop_words="english")}, "a stop word"),
        (
            "Telescopes",
            {"tokenizer": Tokenizer(stem="english")},
            "changed by the tokenizer: 'Telescopes' becomes telescop",
        ),
        ("...", {}, "changed by the tokenizer"),
        ("teapot", {}, "never seen"),
        ("salt", {"exclude": ["salt"]}, "on the exclude list"),
        ("the", {"method": "compact", "k": 5}, "compact chose 5 others"),
        ("the", {"fdr": 0.3}, "chance could explain its lean to any class, at fdr=0.3"),
        ("oven", {"min_words": 2, "tokenizer": Tokenizer(ngrams=2)}, "too few words for min_words=2"),
    ],
)
def test_reasons(sample, query, options, reason):
    assert reason in str(explain(*sample, terms=query, **options))


def test_several_labels_and_passages_that_are_spelled_otherwise():
    texts, labels = ["my Ponies, ran", "ＰＯＮＹ ran", "cat"], [["a", "b"], ["a"], ["b"]]
    (row,) = explain(texts, labels, terms="pony ran", tokenizer=Tokenizer(stem="english", ngrams=2))
    assert [passage["match"] for passage in row["passages"]] == ["Ponies, ran", "ＰＯＮＹ ran"]
    assert (
        row["gain"] == approx(row["score"]) == np.mean([oracles.gain([1, 1, 0], own) for own in ([1, 1, 0], [1, 0, 1])])
    )


def test_a_word_that_is_also_the_stem_of_another():
    rows = explain(["government", "governmental"], ["a", "b"], terms="government", tokenizer=Tokenizer(stem="english"))
    assert [row["term"] for row in rows] == ["govern", "government"]


def with_fillers(texts):
    fillers = [" ".join(f"w{n}x{at}" for at in range(20)) for n in range(40)]
    return [*texts, *fillers], ["a"] * len(texts) + ["b"] * len(fillers)


@pytest.mark.parametrize("stem", [None, "english"])
@pytest.mark.parametrize("stop_words", [(), "english,chinese"])
@pytest.mark.parametrize(
    ("query", "text", "match"),
    [
        ("Waste of time", "Honestly, a Waste  of\ntime.", "Waste of time"),
        ("very funny stories", "Oh, very funny stories!", "very funny stories"),
        ("不好吃", "米饭，不好吃。", "不好吃"),
        ("不 好吃", "米饭，不好吃。", "不好吃"),
        ("b股", "今天，Ｂ股，上涨", "Ｂ股"),
        ("H股", "今天，H 股，上涨", "H 股"),
    ],
)
def test_a_phrase_is_found_and_marked(query, text, match, stem, stop_words):
    tokenizer = Tokenizer(phrases=True, stem=stem, stop_words=stop_words)
    (row,) = explain(*with_fillers([text] * 6), terms=query, tokenizer=tokenizer)
    assert (row["kept"], row["documents"], row["passages"][0]["match"]) == (True, 6, match)


def test_a_user_word_is_found_among_phrases():
    tokenizer = Tokenizer(phrases=True, stem="english", stop_words="english", user_words=["A股"])
    (row,) = explain(*with_fillers(["今天，Ａ股，上涨"] * 6), terms="a股", tokenizer=tokenizer)
    assert (row["kept"], row["passages"][0]["match"]) == (True, "Ａ股")


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("w0x1 w0x2", "it is in 1 document, and a phrase needs 3"),
        ("waste of", "none ends with of"),
        ("the waste", "none begins with the"),
        ("time waste", "no clause holds these words"),
        ("one two three four five", "it has 5 words"),
        ("utter waste", "it is in 6 documents, but"),
        ("米饭太硬", "it is in 1 document"),
    ],
)
def test_a_run_that_is_no_phrase_says_so(query, cause):
    data = with_fillers(["the utter waste of time"] * 6 + ["米饭太硬"])
    (row,) = explain(*data, terms=query, tokenizer=Tokenizer(phrases=True, stop_words="english"))
    assert row["reason"].startswith(f"out: no real phrase, as {cause}")


def test_the_command_names_files():
    assert "cooking/01.txt (cooking)\n    Heat the «oven» before" in run("explain", ENGLISH, "oven", "corpora").stdout
    assert rows_of("explain", ENGLISH, "oven")[0]["documents"] == 5


def kinds(findings):
    return {row["kind"]: row for row in reversed(findings)}


def test_a_signature_is_flagged_and_its_fix_works(tmp_path, sample):
    signed = [
        f"{text}\n> Chef Zed | (est. 1999)" if label == "cooking" else f"{text}\nbye {n}"
        for n, (text, label) in enumerate(zip(*sample, strict=True))
    ]
    write_files(
        tmp_path, {f"c/{label}/{n}": text for n, (text, label) in enumerate(zip(signed, sample[1], strict=True))}
    )
    (found,) = rows_of("audit", "c", "-o", "flagged.txt", cwd=tmp_path)
    assert (found["kind"], set(found["terms"]), found["documents"]) == (
        "boilerplate",
        {"chef", "zed", "est", "1999"},
        12,
    )
    for fix in (shlex.split(found["fix"])[1:], ["--exclude", "flagged.txt"]):
        assert rows_of("audit", "c", *fix, cwd=tmp_path) == []
    assert "Nothing to flag" in in_terminal("audit", ENGLISH)


def finding_of(term, findings):
    return next(row for row in findings if term in row["terms"])


def with_cooking_as(template, sample):
    texts, labels = sample
    return [
        template.format(text=text, n=n, parity=n % 2) if label == "cooking" else text
        for n, (text, label) in enumerate(zip(texts, labels, strict=True))
    ], labels


@pytest.mark.parametrize(
    ("template", "fix"),
    [
        ("{text}\nZed", "add drop_lines=["),
        ("From: zed@host{parity}\nSubject: s{n}\n\n{text}\nZed", "add strip='headers', drop_lines=["),
        ("From: Zed\nSubject: s{n}\n\n{text}", "add strip='headers' to"),
        ("From: zed@host\nSubject: s{n}\n\n{text}\nZed writes:", "add exclude=["),
        ("{text}\nZED: remark{n} of some{n} worth{n}", "add exclude=['zed']"),
    ],
)
def test_a_fix_is_tried_before_it_is_suggested(sample, template, fix):
    found = finding_of("zed", audit(*with_cooking_as(template, sample)))
    assert found["fix"].startswith(fix)
    assert "% of the corpus's text" in found["detail"]
    assert ("Subject line" in found["detail"]) == ("headers" in fix)


def test_the_library_names_the_parameter_that_removes_every_flagged_term(sample):
    data, tokenizer = with_cooking_as("{text}\nChef Zed of Paris", sample), Tokenizer(phrases=True, stem="english")
    findings = audit(*data, tokenizer=tokenizer, exclude=["salt"], include=["chef"])
    assert "chef zed of pari" in findings.terms
    assert str(findings).endswith(findings.advice[-1])
    assert "--" not in str(findings)
    selector = eval(f"KeywordSelector(tokenizer=tokenizer, include=['chef'], {findings.advice[-1]})")
    assert set(selector.fit(*data).vocabulary_.terms) & {*findings.terms, "salt"} == {"chef"}


def test_a_phrase_that_spans_repeated_lines_is_flagged(sample):
    data = with_cooking_as("{text}\nChef\nZed", sample)
    assert "chef zed" in audit(*data, tokenizer=Tokenizer(phrases=True)).terms


def test_the_share_that_a_fix_removes(sample):
    texts, labels = with_cooking_as("{text}\nZed", ([text.strip() for text in sample[0]], sample[1]))
    share = 12 * len("\nZed") / sum(map(len, texts))
    assert f"the fix removes {share:.1%} of" in finding_of("zed", audit(texts, labels))["detail"]


def test_ready_tokens_are_never_told_to_strip(sample):
    texts, labels = with_cooking_as("{text} <zed>x</zed>", sample)
    tokens = [[*text.split(), "<", "zed", ">", "&zed;"] if "zed" in text else text.split() for text in texts]
    assert not any("strip" in row["fix"] for row in audit(tokens, labels))


def test_duplicates_leaks_and_lengths(tmp_path):
    rows = [f"a,word{n}" for n in range(10)] + [f"b,many more words {n}" for n in range(10)] + ["b,word0", "c,", "c,"]
    write_files(
        tmp_path, {"train.csv": "\n".join(["label,text", *rows]), "test.csv": "label,text\na,word1\nb,new words"}
    )
    found = kinds(rows_of("audit", "train.csv", "--test", "test.csv", cwd=tmp_path))
    expected = {"duplicate": 1, "label-conflict": 1, "test-overlap": 1, "tiny-class": 2, "length": 21}
    assert {kind: row["documents"] for kind, row in found.items()} == expected
    assert found["label-conflict"]["place"] == "train.csv, line 2 (a); train.csv, line 22 (b)"
    assert set(kinds(rows_of("audit", "train.csv", "--test", "test.csv", "--dedupe", cwd=tmp_path))) == {
        "tiny-class",
        "length",
    }
    assert run("select", "train.csv", "--dedupe", cwd=tmp_path).stderr.startswith("22 documents")
    assert "2 duplicate rows dropped" in run("columns", "-", "--dedupe", input="p,q\nx,a\nx,a\ny,b\ny,b\n").stderr
    train, test = (read_corpus(tmp_path / name, dedupe=True) for name in ("train.csv", "test.csv"))
    assert "1 test document," in evaluate(train, test=test, k=2).notes[0]


def test_20_newsgroups(news):
    findings = audit(*news)
    signature = next(row for row in findings if "n3jxp" in row["terms"])
    assert (signature["kind"], {"geb", "chastity", "shameful"} < set(signature["terms"])) == ("boilerplate", True)
    assert not {"hockey", "encryption", "windows", "god", "space"} & set(findings.terms)


def test_the_fixes_for_20_newsgroups_take_their_terms_out(news):
    findings, pointed = audit(*news), {row["term"]: row["class"] for row in class_keywords(*news)}
    assert {"keith", "benedikt", "kou", "serdar", "sandvik", "geb", "nntp", "consent"} <= set(findings.terms)
    for row in findings:
        if settings := re.fullmatch("add (.*) to the Tokenizer", row["fix"]):
            before, after = Tokenizer(), eval(f"Tokenizer({settings[1]})")
            for term in set(row["terms"]) & set(pointed):
                texts = [text for text, label in zip(*news, strict=True) if label == pointed[term]]
                holding = [text for text in texts if term in text.lower() and term in before(text)]
                assert sum(term in after(text) for text in holding) < 0.4 * len(holding), term
        elif row["terms"]:
            assert row["fix"] == f"add exclude={row['terms']}"


def test_fudan(real):
    train, test = (
        read_corpus(real / "fudan" / part, encoding="gb18030", errors="replace") for part in ("train", "test")
    )
    findings = audit(train, test=test)
    found = kinds(findings)
    assert set(KeywordSelector(11).fit(train).vocabulary_.terms) <= set(findings.terms)
    assert found["boilerplate"]["fix"] == "add strip='headers' to the Tokenizer"
    assert found["test-overlap"]["documents"] == 296
    stripped = KeywordSelector(50, tokenizer=Tokenizer(strip="headers")).fit(train).vocabulary_.terms
    assert not {"文献号", "原刊", "期号"} & set(stripped)


def test_reuters_and_waimai(real):
    findings = audit(read_corpus(real / "reuters-train.jsonl.gz"))
    assert kinds(findings)["markup"]["terms"] == ["lt"]
    assert finding_of("note", findings)["fix"] == "add exclude=['note']"
    assert kinds(audit(read_corpus(real / "waimai.csv")))["label-conflict"]["documents"] == 7


def test_results_show_in_a_notebook_and_convert():
    vocabulary = KeywordSelector().fit(["x", "y"], ["<b>", "c"]).vocabulary_
    assert "<td>&lt;b&gt;</td>" in vocabulary._repr_html_()
    assert vocabulary.to_pandas()["class"].tolist() == ["<b>", "c"]
