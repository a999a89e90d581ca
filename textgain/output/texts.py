"""The trimmed corpus itself: each document's kept terms, in order, with an n-gram's words joined by _."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePath

from textgain._utils.errors import InputError
from textgain._utils.files import PLACES, open_text
from textgain._utils.results import printable
from textgain.corpus.batch import Batch
from textgain.corpus.formats.lines import PREFIX
from textgain.corpus.labels import Label, classes_of, fold
from textgain.counts.saved import to_json
from textgain.vocabulary.vocabulary import Vocabulary

TermBlocks = Iterable[tuple[Batch, list[list[str]]]]
UNSAFE_IN_NAMES = re.compile(r'^\.|[\0-\x1f/\\:*?"<>|%\ud800-\udfff]')


def write_jsonl(blocks: TermBlocks, vocabulary: Vocabulary, path: Path) -> None:
    with open_text(path) as file:
        for place, _, label, text in _documents(blocks, vocabulary):
            labelled = {} if label is None else {"label": label}
            file.write(to_json({"document": place, **labelled, "text": text}) + "\n")


def write_fasttext(blocks: TermBlocks, vocabulary: Vocabulary, path: Path) -> None:
    """Write fastText's lines. They have no room for a document's name, so the names go into a second file."""
    spellings: dict[str, str] = {}
    with open_text(path) as file, open_text(beside(path, PLACES)) as places:
        for place, _, label, text in _documents(blocks, vocabulary):
            words = {name: PREFIX + "_".join(name.split()) for name in map(str, classes_of(label))}
            for name, word in words.items():
                if spellings.setdefault(word, name) != name:
                    raise InputError(
                        f"fastText cannot tell the labels {name!r} and {spellings[word]!r} apart; write .jsonl"
                    )
            if PREFIX in text:  # a term must not pass for a label
                text = re.sub("_+label__", "_label__", text)
            file.write(" ".join([*words.values(), text]) + "\n")
            places.write(printable(place) + "\n")


def beside(path: Path, suffix: str) -> Path:
    return path.with_name(path.name + suffix)


def write_folders(blocks: TermBlocks, vocabulary: Vocabulary, path: Path) -> None:
    """Write a file for each document, in a folder for each class.

    In its class's folder, a file keeps its path, and a row of a table becomes a file named after its place.
    """
    path.mkdir()
    for place, own_path, label, text in _documents(blocks, vocabulary):
        if len(classes_of(label)) > 1:
            raise InputError(f"{place} has several labels, and a file has one folder; write .jsonl or .txt")
        folder = path.joinpath(*(_file_name(str(name)) for name in classes_of(label)))
        if own_path is None:
            target = folder / f"{_file_name(PurePath(place).name)}.txt"
        else:
            is_in_class_folder = fold(PurePath(own_path).parts[0].strip()) == fold(str(label).strip())
            target = (path if is_in_class_folder else folder) / own_path
        if target.exists():
            raise InputError(f"{place}: another document has the same name in the mirror; write one corpus at a time")
        target.parent.mkdir(parents=True, exist_ok=True)
        with open_text(target) as file:
            file.write(text + "\n")


def _documents(blocks: TermBlocks, vocabulary: Vocabulary) -> Iterator[tuple[str, str | None, Label, str]]:
    """Give each document's place, its path below the corpus's folder if it is a file, its label and its text."""
    joined = {term: "_".join(term.split()) for term in vocabulary.terms if len(term.split()) > 1}
    for batch, rows in blocks:
        paths = batch.spots.tolist() if batch.source.endswith(os.sep) else [None] * len(batch)
        if joined:
            rows = [[joined.get(term, term) for term in terms] for terms in rows]
        yield from zip(batch.places(), paths, batch.label_column, map(" ".join, rows), strict=True)


def _file_name(text: str) -> str:
    return UNSAFE_IN_NAMES.sub(lambda found: f"%{ord(found[0]):02X}", text)
