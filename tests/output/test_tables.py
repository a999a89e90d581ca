import datetime

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from conftest import ENGLISH, refusal, run

from textgain import InputError, KeywordGroups, KeywordSelector, export, read_corpus


@pytest.fixture
def groups(sample, tmp_path):
    groups = KeywordGroups(4).fit(*sample)
    groups.vocabulary_.save(tmp_path / "groups.zip")
    return groups


def read(path):
    return pd.read_parquet(path) if path.suffix == ".parquet" else pd.read_csv(path, dtype={"id": str})


@pytest.mark.parametrize("name", ["rows.parquet", "rows.csv"])
@pytest.mark.parametrize("source", ["in.csv", "in.jsonl", "in.parquet"])
def test_kept_columns_stay_with_their_rows(groups, sample, tmp_path, use_small_parts, source, name):
    frame = pd.DataFrame(
        {"id": [f"{n:03}" for n in range(36)], "note": 'a, "b"\nc', "text": sample[0], "label": sample[1]}
    )
    frame.to_csv(tmp_path / "in.csv", index=False)
    frame.to_json(tmp_path / "in.jsonl", orient="records", lines=True)
    frame.to_parquet(tmp_path / "in.parquet")
    use_small_parts()
    options = ["--keep", "id", "--keep", "2", "--keep", "label", "--classes", "space,cooking"]
    run("transform", "groups.zip", source, *options, "-o", name, cwd=tmp_path)
    table, wanted = read(tmp_path / name), frame[frame.label != "football"]
    assert list(table.columns) == ["id", "note", "label", *groups.get_feature_names_out()]
    assert table.iloc[:, :3].to_numpy().tolist() == wanted[["id", "note", "label"]].to_numpy().tolist()
    assert table.iloc[:, 3:].to_numpy() == pytest.approx(groups.transform(wanted.text), rel=1e-12)


def test_parquet_columns_keep_their_types(groups, tmp_path):
    kept = {"id": [2**60, None], "day": [datetime.date(2020, 1, 2), None], "tags": [["a"], []], "price": [1.5, -2]}
    pq.write_table(pa.table({"text": ["salt", "rocket"], **kept}), tmp_path / "in.parquet")
    corpus = read_corpus(tmp_path / "in.parquet", labelled=False)
    export(groups.vocabulary_, corpus, path=tmp_path / "rows.parquet", keep=list(kept))
    assert pq.read_table(tmp_path / "rows.parquet", columns=list(kept)).equals(pa.table(kept))


def test_folders_have_a_label_and_a_place(groups, sample, tmp_path):
    run("transform", "groups.zip", ENGLISH, "--keep", "document", "--keep", "label", "-o", "rows.csv", cwd=tmp_path)
    table = read(tmp_path / "rows.csv")
    assert (table.label.tolist(), table.document[0].endswith("01.txt")) == (sample[1], True)
    assert "no column 'id'" in refusal("transform", "groups.zip", ENGLISH, "--keep", "id", "-o", "t.csv", cwd=tmp_path)
    assert "--keep is for" in refusal(
        "transform", "groups.zip", ENGLISH, "--keep", "label", "-o", "t.npz", cwd=tmp_path
    )


def test_texts_in_memory_take_the_columns_themselves_and_no_cell_is_a_formula(tmp_path):
    vocabulary, path = KeywordSelector().fit(["good", "bad bad"], [1, 0]).vocabulary_, tmp_path / "rows.csv"
    frame = pd.DataFrame({"id": ["=1+1", "-5"]}, index=[7, 3])
    export(vocabulary, ["good", "bad bad"], path=path, keep=frame, binary=False)
    assert read(path).to_dict("list") == {"id": ["'=1+1", "-5"], "bad": [0, 2], "good": [1, 0]}
    for texts, keep, message in (
        (["a"], frame, "2 rows"),
        (["a"] * 3, frame, "2 rows"),
        (["a"], {"bad": [1]}, "rename"),
    ):
        with pytest.raises(InputError, match=message):
            export(vocabulary, texts, path=tmp_path / "other.csv", keep=keep)
    assert not (tmp_path / "other.csv").exists()


@pytest.mark.parametrize("suffix", [".csv", ".parquet"])
def test_a_table_replaces_an_earlier_one_but_never_a_corpus(tmp_path, suffix):
    frame = pd.DataFrame({"id": [1, 2], "text": ["the keeper saved it", "stir the soup"]})
    for name in ("q1", "q2"):
        getattr(frame, f"to_{suffix[1:]}")(tmp_path / f"{name}{suffix}", index=False)
    before = (tmp_path / f"q1{suffix}").read_bytes()
    run("select", ENGLISH, "-k", 5, "-o", "v.json", cwd=tmp_path)
    refused = run("transform", "v.json", "-o", f"q1{suffix}", f"q2{suffix}", cwd=tmp_path, status=None)
    assert "would be lost" in refused.stderr and (tmp_path / f"q1{suffix}").read_bytes() == before
    for _ in range(2):
        run("transform", "v.json", f"q2{suffix}", "--keep", "text", "-o", f"out{suffix}", cwd=tmp_path)


def test_kept_columns_come_as_asked_and_none_is_lost(groups, tmp_path):
    (tmp_path / "in.csv").write_text("text,class,id,id\nsalt,cooking,1,a\n")
    command = ["transform", "groups.zip", "in.csv", "-o", "rows.csv"]
    run(*command, "--keep", "document", "--keep", 4, "--keep", "label", cwd=tmp_path)
    assert list(read(tmp_path / "rows.csv").columns[:3]) == ["document", "id", "label"]
    assert "two columns called 'id'" in refusal(*command, "--keep", 3, "--keep", 4, cwd=tmp_path)


def test_other_labels_leave_a_corpus_its_columns(groups, tmp_path):
    (tmp_path / "in.csv").write_text("text,label,id\nsalt,x,7\n")
    corpus, path = read_corpus(tmp_path / "in.csv"), tmp_path / "rows.csv"
    export(groups.vocabulary_, corpus, ["cooking"], path=path, keep=["id", "document"])
    assert read(path).iloc[0, :2].tolist() == ["7", f"{tmp_path / 'in.csv'}, line 2"]


def test_csv_refuses_a_binary_column(groups, tmp_path):
    with pytest.raises(InputError, match=r"write \.parquet"):
        export(groups.vocabulary_, ["salt"], path=tmp_path / "rows.csv", keep={"image": [b"\xff"]})
