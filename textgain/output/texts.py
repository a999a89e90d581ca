"""The trimmed corpus itself: each document's kept terms, in order, with an n-gram's words joined by _."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePath

from textgain._utils.errors import InputError
from textgain._utils.files import open_text
from textgain._utils.results import printable
from textgain.corpus.batch import Batch
from textgain.corpus.formats.lines import PREFIX
from textgain.corpus.labels import Label, classes_of
from textgain.counts.saved import to_json
from textgain.vocabulary.vocabulary import Vocabulary

TermBlocks = Iterable[tuple[Batch, list[list[str]]]]
PLACES, CLASSES = ".documents", ".classes"  # files for what a format has no room for
UNSAFE_IN_NAMES = re.compile(r'^\.|[\0-\x1f/\\:*?"<>|%\ud800-\udfff]')


def write_jsonl(blocks: TermBlocks, vocabulary: Vocabulary, path: Path) -> None:
    with open_text(path) as file:
        for batch, position, label, text in _documents(blocks, vocabulary):
            labelled = {} if label is None else {"label": label}
            file.write(to_json({"document": f"{batch.source}{position}", **labelled, "text": text}) + "\n")


def write_fasttext(blocks: TermBlocks, vocabulary: Vocabulary, path: Path) -> None:
    """The format has no room for a document's name, so the names go line by line into a second file."""
    spellings: dict[str, str] = {}
    with open_text(path) as file, open_text(beside(path, PLACES)) as places:
        for batch, position, label, text in _documents(blocks, vocabulary):
            words = {name: PREFIX + "_".join(name.split()) for name in map(str, classes_of(label))}
            for name, word in words.items():
                if spellings.setdefault(word, name) != name:
                    raise InputError(
                        f"fastText cannot tell the labels {name!r} and {spellings[word]!r} apart; write .jsonl"
                    )
            # A term must not pass for a label.
            file.write(" ".join([*words.values(), text.replace(PREFIX, PREFIX[1:])]) + "\n")
            places.write(printable(f"{batch.source}{position}") + "\n")


def beside(path: Path, suffix: str) -> Path:
    return path.with_name(path.name + suffix)


def write_folders(blocks: TermBlocks, vocabulary: Vocabulary, path: Path) -> None:
    """A file keeps its path. A row of a table becomes a file named after its place, in its class's folder."""
    path.mkdir()
    for batch, position, label, text in _documents(blocks, vocabulary):
        place = f"{batch.source}{position}"
        if len(classes_of(label)) > 1:
            raise InputError(f"{place} has several labels, and a file has one folder; write .jsonl or .txt")
        if isinstance(position, str) and batch.source.endswith(os.sep):
            target = path / position
        else:
            folder = path.joinpath(*(_file_name(str(name)) for name in classes_of(label)))
            target = folder / f"{_file_name(PurePath(place).name)}.txt"
        if target.exists():
            raise InputError(f"{place}: another document has the same name in the mirror; write one corpus at a time")
        target.parent.mkdir(parents=True, exist_ok=True)
        with open_text(target) as file:
            file.write(text + "\n")


def _documents(blocks: TermBlocks, vocabulary: Vocabulary) -> Iterator[tuple[Batch, object, Label, str]]:
    joined = {term: "_".join(term.split()) for term in vocabulary.terms if len(term.split()) > 1}
    for batch, rows in blocks:
        for position, label, terms in zip(batch.spots.tolist(), batch.label_column, rows, strict=True):
            yield batch, position, label, " ".join(map(joined.get, terms, terms) if joined else terms)


def _file_name(text: str) -> str:
    return UNSAFE_IN_NAMES.sub(lambda found: f"%{ord(found[0]):02X}", text)
