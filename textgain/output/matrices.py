"""A document-term matrix as .npz, svmlight or sparse ARFF.

Each format states in its head what is known only at the end, so the rows first go to a spool beside it.
"""

import json
import pickle
import re
import tempfile
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from textgain._utils import arrays
from textgain._utils.arrays import Sparse
from textgain._utils.files import open_text
from textgain._utils.results import printable
from textgain.corpus.batch import Batch
from textgain.corpus.formats.arff import ESCAPES
from textgain.corpus.labels import Label, classes_of
from textgain.output.texts import CLASSES, PLACES, beside
from textgain.vocabulary.vocabulary import Vocabulary

Blocks = Iterable[tuple[Batch, Sparse]]
WHOLE_NUMBER = re.compile(r"0|-?[1-9][0-9]{0,8}")
SHORTEST_ROOM, ALL_ROOM = 64, 2**21  # characters for one term, and for all
ARFF_ESCAPES = str.maketrans({"\\": "\\\\"} | {character: escape for escape, character in ESCAPES.items()})


class Spool:
    """The blocks without their texts, on disk, to be read again."""

    def __init__(self, file: Any, blocks: Blocks, vocabulary: Vocabulary) -> None:
        self.file, self.blocks, self.documents, self.entries = file, 0, 0, 0
        self.multilabel, self.longest_place = vocabulary.counts.multilabel, 1
        self.labels: dict[Label, None] = {}
        for batch, matrix in blocks:
            places = batch.places()
            pickle.dump((places, list(batch.label_column), matrix), file)
            self.labels |= dict.fromkeys(batch.label_column.values)
            self.longest_place = max(self.longest_place, *map(len, places))
            self.blocks, self.documents, self.entries = (
                self.blocks + 1,
                self.documents + len(places),
                self.entries + matrix.nnz,
            )
        self.multilabel |= any(isinstance(label, tuple) and len(label) != 1 for label in self.labels)
        # The vocabulary's classes come first, so that a training file and a test file agree.
        names = [*vocabulary.counts.classes, *(name for label in self.labels for name in classes_of(label))]
        self.classes = list(dict.fromkeys(map(str, names)))

    def __iter__(self) -> Iterator[tuple[list[str], list[Label], Sparse]]:
        self.file.seek(0)
        return (pickle.load(self.file) for _ in range(self.blocks))

    def rows(self, form: str, first: int) -> Iterator[tuple[str, Label, list[str]]]:
        """Each document's place, label and entries. `form` spells an entry from its column and its value."""
        ones = None
        for places, labels, matrix in self:
            if ones is None:
                ones = np.array([form.format(first + column, 1) for column in range(matrix.shape[1])], object)
            entries = ones[matrix.indices]
            for at in np.flatnonzero(matrix.data != 1).tolist():
                entries[at] = form.format(first + matrix.indices[at], matrix.data[at])
            rows = (entries[start:end].tolist() for start, end in pairwise(matrix.indptr.tolist()))
            yield from zip(map(printable, places), labels, rows, strict=True)


@contextmanager
def spooled(blocks: Blocks, vocabulary: Vocabulary, beside: Path) -> Iterator[Spool]:
    with tempfile.TemporaryFile(dir=beside.parent) as file:
        yield Spool(file, blocks, vocabulary)


def write_npz(blocks: Blocks, vocabulary: Vocabulary, path: Path) -> None:
    """What scipy.sparse.load_npz reads, and the terms, the labels and the documents."""
    with (
        spooled(blocks, vocabulary, path) as spool,
        zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
    ):

        def write(name: str, dtype: Any, shape: tuple[int, ...], parts: Iterable[Any]) -> None:
            with archive.open(f"{name}.npy", "w", force_zip64=True) as file:
                np.lib.format.write_array_header_1_0(
                    file, {"descr": np.dtype(dtype).str, "fortran_order": False, "shape": shape}
                )
                for part in parts:
                    file.write(np.asarray(part, dtype).tobytes())

        def offsets() -> Iterator[Any]:
            yield [done := 0]
            for _, _, matrix in spool:
                yield matrix.indptr[1:] + np.int64(done)
                done += matrix.nnz

        spelled = {label: _label_text(label, spool.multilabel) for label in spool.labels}
        index = np.int32 if spool.entries < 2**31 else np.int64
        write("format", "S3", (), [b"csr"])
        write("shape", np.int64, (2,), [(spool.documents, len(vocabulary))])
        write("data", np.int32, (spool.entries,), (matrix.data for _, _, matrix in spool))
        write("indices", index, (spool.entries,), (matrix.indices for _, _, matrix in spool))
        write("indptr", index, (spool.documents + 1,), offsets())
        terms = _shortened(vocabulary.terms)
        write("terms", _fitting(terms), (len(terms),), ([term] for term in terms))
        for name, array in zip(
            ("term_bytes", "term_offsets"), arrays.string_parts(vocabulary.counts.terms), strict=True
        ):
            write(name, array.dtype, array.shape, [array])
        write(
            "labels",
            _fitting(spelled.values()),
            (spool.documents,),
            ([spelled[label] for label in own] for _, own, _ in spool),
        )
        write("documents", f"U{spool.longest_place}", (spool.documents,), (places for places, _, _ in spool))


def write_svmlight(blocks: Blocks, vocabulary: Vocabulary, path: Path) -> None:
    """Columns count from 1. Most readers take no comments, so the classes and the places go in files beside it."""
    with (
        spooled(blocks, vocabulary, path) as spool,
        open_text(path) as file,
        open_text(beside(path, PLACES)) as places,
        open_text(beside(path, CLASSES)) as classes,
    ):
        numbers = _class_numbers(spool.classes, vocabulary)
        classes.writelines(f"{number}\t{printable(name)}\n" for name, number in numbers.items())
        unlabelled = "" if spool.multilabel else str(min(0, *numbers.values()) - 1)
        heads = {
            label: ",".join(map(str, sorted(numbers[str(name)] for name in classes_of(label)))) or unlabelled
            for label in spool.labels
        }
        last_column = f"{len(vocabulary)}:"
        for row, (place, label, entries) in enumerate(spool.rows("{}:{}", first=1)):
            # Readers count the columns in the file, and some lose a row that has no entry.
            if not entries or (row == 0 and not entries[-1].startswith(last_column)):
                entries.append(last_column + "0")
            file.write(f"{heads[label]} {' '.join(entries)}\n")
            places.write(place + "\n")


def _class_numbers(names: list[str], vocabulary: Vocabulary) -> dict[str, int]:
    """Classes that are all whole numbers stay. Others are numbered from 0."""
    if not all(WHOLE_NUMBER.fullmatch(str(name)) for name in vocabulary.counts.classes):
        return {name: number for number, name in enumerate(names)}
    numbers = {name: int(name) for name in names if WHOLE_NUMBER.fullmatch(name)}
    others = [name for name in names if name not in numbers]
    return numbers | {name: number for number, name in enumerate(others, max(numbers.values()) + 1)}


def write_arff(blocks: Blocks, vocabulary: Vocabulary, path: Path) -> None:
    """The class comes last. With several labels, each is a 0/1 attribute of its own."""
    with spooled(blocks, vocabulary, path) as spool, open_text(path) as file:
        width, prefix = len(vocabulary), "@@class@@"
        while any(term.startswith(prefix) for term in vocabulary.terms):
            prefix += "@"
        file.write("@relation textgain\n")
        file.writelines(f"@attribute {_quoted(term)} numeric\n" for term in vocabulary.terms)
        if spool.multilabel:
            file.writelines(f"@attribute {_quoted(prefix + name)} {{0,1}}\n" for name in spool.classes)
        else:
            file.write(f"@attribute {prefix} {{{','.join(map(_quoted, spool.classes))}}}\n")
        columns = {name: column for column, name in enumerate(spool.classes, width)}

        def tail(label: Label) -> list[str]:
            if not spool.multilabel:
                return [f"{width} {'?' if label is None else _quoted(str(classes_of(label)[0]))}"]
            if label is None:
                return [f"{column} ?" for column in columns.values()]
            return [f"{column} 1" for column in sorted(columns[str(name)] for name in classes_of(label))]

        tails = {label: tail(label) for label in spool.labels}
        file.write("@data\n")
        for place, label, entries in spool.rows("{} {}", first=0):
            file.write(f"% {place}\n{{{','.join(entries + tails[label])}}}\n")


def _label_text(label: Label, multilabel: bool) -> str:
    names = list(map(str, classes_of(label)))
    return json.dumps(names, ensure_ascii=False) if multilabel and label is not None else "".join(names)


def _shortened(terms: list[str]) -> list[str]:
    """NumPy gives every string the room of the longest, so a few very long terms are cut, and end in their rank."""
    room = max(SHORTEST_ROOM, ALL_ROOM // len(terms))
    return [term if len(term) <= room else f"{term[: room - 12]}…{rank}" for rank, term in enumerate(terms, 1)]


def _fitting(texts: Iterable[str]) -> str:
    return f"U{max([1, *map(len, texts)])}"


def _quoted(text: str) -> str:
    return f"'{text.translate(ARFF_ESCAPES)}'"
