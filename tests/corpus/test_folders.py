import pytest
from conftest import write_files

from textgain import InputError, read_corpus
from textgain._utils import limits


def documents(path, **options):
    return [pair for b in read_corpus(path, **options).batches() for pair in zip(b.labels, b.texts, strict=True)]


def test_clutter_is_left_out_and_counted(tmp_path):
    clutter = [
        ".DS_Store",
        "README",
        "a/._x",
        "a/Thumbs.db",
        "__MACOSX/a/1",
        ".git/HEAD",
        "b/.ipynb_checkpoints/1",
    ]
    write_files(tmp_path, {"a/1": "\ufeffone", "a/deep/er/2": "two", "b/3": ""} | dict.fromkeys(clutter, b"\xff"))
    assert documents(tmp_path) == [("a", "one"), ("a", "two"), ("b", "")]
    corpus = read_corpus(tmp_path)
    list(corpus.batches())
    assert any(note.startswith("7 ") and "left out" in note for note in corpus.notes)


@pytest.mark.parametrize(
    ("parts", "best"),
    [
        (["test", "train"], "train"),
        (["x-test", "x-train"], "x-train"),
        (["fold1", "fold2"], "fold1"),
        (["all"], "all"),
    ],
)
def test_a_path_one_level_too_high_names_the_folder_to_use(tmp_path, parts, best):
    write_files(tmp_path, {f"{part}/{name}/1": "x" for part in parts for name in "ab"})
    with pytest.raises(InputError, match=f"too high.*use {tmp_path / best}$"):
        documents(tmp_path)


@pytest.mark.parametrize("classes", [["pos", "neg"], ["train", "bus"], ["0", "1"]])
def test_classes_may_hold_folders_of_their_own(tmp_path, classes):
    write_files(tmp_path, {f"{name}/{year}/1": "x" for name in classes for year in (2020, 2021)})
    assert sorted({label for label, _ in documents(tmp_path)}) == sorted(classes)


def test_bytes_that_are_not_utf8(tmp_path):
    write_files(tmp_path, {"a/1": b"\xef\xbb\xbfcaf\xe9 au lait"})
    with pytest.raises(InputError, match=r"a/1: not valid utf-8 at byte offset 6; .*encoding=.*errors='replace'"):
        documents(tmp_path)
    assert documents(tmp_path, errors="replace") == [("a", "caf\ufffd au lait")]


@pytest.mark.parametrize(("target", "message"), [("..", "loops"), ("link", "cannot read"), ("gone", "cannot read")])
def test_bad_links(tmp_path, target, message):
    write_files(tmp_path, {"a/1": "x", "b/1": "y"})
    (tmp_path / "a/link").symlink_to(target)
    with pytest.raises(InputError, match=f"a/link: .*{message}"):
        documents(tmp_path)


def test_a_file_past_the_limit(tmp_path):
    with (write_files(tmp_path, {"a/1": ""}) / "a/1").open("wb") as file:
        file.truncate(limits.MAX_DOCUMENT + 1)
    with pytest.raises(InputError, match=r"a/1: .* at most 64 MiB"):
        documents(tmp_path)
