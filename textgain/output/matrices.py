"""A document-term matrix as .npz, svmlight or sparse ARFF."""

import json
import pickle
from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, NamedTuple
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
from numpy.typing import ArrayLike, DTypeLike
from scipy import sparse

from textgain._utils import arrays
from textgain._utils.files import PLACES, open_text
from textgain._utils.results import printable
from textgain.corpus.batch import Batch
from textgain.corpus.formats.lines import ESCAPES
from textgain.corpus.labels import Label, classes_of, whole_number
from textgain.output.texts import beside
from textgain.vocabulary.vocabulary import Vocabulary

MatrixBlocks = Iterable[tuple[Batch, sparse.csr_matrix]]


CLASSES = ".classes"  # added to the name of an svmlight file, for the list of its classes
SHORTEST_ROOM, ALL_ROOM = 64, 2**21  # characters for one term, and for all
ARFF_ESCAPES = str.maketrans({"\\": "\\\\"} | {character: escape for escape, character in ESCAPES.items()})


class SpooledRows(NamedTuple):
    """A batch without its texts."""

    places: list[str]
    labels: list[Label]
    matrix: sparse.csr_matrix


class Spool:
    """A matrix on disk, to be read again. Each format states in its head what is known only at the end."""

    def __init__(self, blocks: MatrixBlocks, vocabulary: Vocabulary, file: IO[bytes]) -> None:
        self._file, self._vocabulary = file, vocabulary
        self._block_count = self.documents = self.entries = self.longest_place = 0
        self.labels: dict[Label, None] = {}  # the distinct ones, in order
        self.has_fractions = False
        for batch, matrix in blocks:
            places = batch.places()
            pickle.dump(SpooledRows(places, batch.labels, matrix), file)
            self._block_count += 1
            self.documents += len(places)
            self.entries += matrix.nnz
            self.has_fractions |= matrix.dtype.kind == "f"
            self.longest_place = max(self.longest_place, *map(len, places))
            self.labels |= dict.fromkeys(batch.label_column.values)
        has_lists = any(isinstance(label, tuple) and len(label) != 1 for label in self.labels)
        self.multilabel = vocabulary.counts.multilabel or has_lists

    def classes(self) -> list[str]:
        """The vocabulary's come first, so that a training file and a test file agree."""
        seen = [name for label in self.labels for name in classes_of(label)]
        return list(dict.fromkeys(map(str, [*self._vocabulary.counts.classes, *seen])))

    def __iter__(self) -> Iterator[SpooledRows]:
        self._file.seek(0)
        return (pickle.load(self._file) for _ in range(self._block_count))

    def rows(self, template: str, first_column: int) -> Iterator[tuple[str, Label, list[str]]]:
        """Each document's place, label and entries. The template spells an entry from its column and its value."""
        # Values are often 1, so each column's entry for 1 is spelled only once.
        columns = range(first_column, first_column + len(self._vocabulary.column_names))
        ones = np.array([template.format(column, 1) for column in columns], object)
        for places, labels, matrix in self:
            entries = ones[matrix.indices]
            others = np.flatnonzero(matrix.data != 1)
            columns_of_others = (first_column + matrix.indices[others]).tolist()
            entries[others] = list(map(template.format, columns_of_others, matrix.data[others].tolist()))
            rows = (entries[start:end].tolist() for start, end in pairwise(matrix.indptr.tolist()))
            yield from zip(map(printable, places), labels, rows, strict=True)


def write_npz(blocks: MatrixBlocks, vocabulary: Vocabulary, path: Path) -> None:
    """Write what scipy.sparse.load_npz reads, and more. Each array goes part by part, and is never whole in memory."""
    with TemporaryFile(dir=path.parent) as scratch, ZipFile(path, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        for name, dtype, shape, parts in _npz_arrays(Spool(blocks, vocabulary, scratch), vocabulary.column_names):
            header = {"descr": np.dtype(dtype).str, "fortran_order": False, "shape": shape}
            with archive.open(f"{name}.npy", "w", force_zip64=True) as file:
                np.lib.format.write_array_header_1_0(file, header)
                for part in parts:
                    file.write(np.asarray(part, dtype).tobytes())


def _npz_arrays(
    spool: Spool, names: list[str]
) -> Iterator[tuple[str, DTypeLike, tuple[int, ...], Iterable[ArrayLike]]]:
    """Give each array's name, type, shape and parts."""
    index, value = np.int32 if spool.entries < 2**31 else np.int64, np.float64 if spool.has_fractions else np.int32
    yield "format", "S3", (), [b"csr"]
    yield "shape", np.int64, (2,), [(spool.documents, len(names))]
    yield "data", value, (spool.entries,), (block.matrix.data for block in spool)
    yield "indices", index, (spool.entries,), (block.matrix.indices for block in spool)
    yield "indptr", index, (spool.documents + 1,), _row_offsets(spool)

    terms = _shortened(names)
    term_bytes, term_offsets = arrays.string_parts(arrays.strings(names))
    yield "terms", _fitting(terms), (len(terms),), ([term] for term in terms)
    yield "term_bytes", term_bytes.dtype, term_bytes.shape, [term_bytes]
    yield "term_offsets", term_offsets.dtype, term_offsets.shape, [term_offsets]

    spelled = {label: label_text(label, spool.multilabel) for label in spool.labels}
    labels = ([spelled[label] for label in block.labels] for block in spool)
    yield "labels", _fitting(spelled.values()), (spool.documents,), labels
    yield "documents", f"U{spool.longest_place or 1}", (spool.documents,), (block.places for block in spool)


def _row_offsets(spool: Spool) -> Iterator[ArrayLike]:
    yield [0]
    entries_before = np.int64(0)
    for block in spool:
        yield block.matrix.indptr[1:] + entries_before
        entries_before += block.matrix.nnz


def write_svmlight(blocks: MatrixBlocks, vocabulary: Vocabulary, path: Path) -> None:
    """Write a matrix in the format of svmlight.

    Columns count from 1. Most readers take no comments, so the classes and the places go in files beside it.
    """
    with (
        TemporaryFile(dir=path.parent) as scratch,
        open_text(path) as file,
        open_text(beside(path, PLACES)) as places,
        open_text(beside(path, CLASSES)) as classes,
    ):
        spool = Spool(blocks, vocabulary, scratch)
        numbers = _class_numbers(spool.classes(), vocabulary)
        classes.writelines(f"{number}\t{printable(name)}\n" for name, number in numbers.items())
        unlabelled = "" if spool.multilabel else str(min(0, *numbers.values()) - 1)
        heads = {
            label: ",".join(map(str, sorted(numbers[str(name)] for name in classes_of(label)))) or unlabelled
            for label in spool.labels
        }
        last_column = f"{len(vocabulary.column_names)}:"
        for row, (place, label, entries) in enumerate(spool.rows("{}:{}", first_column=1)):
            # Readers count the columns in the file, and some lose a row that has no entry.
            if not entries or (row == 0 and not entries[-1].startswith(last_column)):
                entries.append(last_column + "0")
            file.write(f"{heads[label]} {' '.join(entries)}\n")
            places.write(place + "\n")


def _class_numbers(names: list[str], vocabulary: Vocabulary) -> dict[str, int]:
    """A number for each class. Classes that are all whole numbers stay, and others are numbered from 0."""
    numbers = {name: number for name in names if (number := whole_number(name)) is not None}
    are_whole = all(str(name) in numbers for name in vocabulary.counts.classes)
    if not are_whole or len(set(numbers.values())) < len(numbers):  # 1 and 1.0 may both be classes
        return {name: number for number, name in enumerate(names)}
    others = [name for name in names if name not in numbers]
    return numbers | {name: number for number, name in enumerate(others, max(numbers.values()) + 1)}


def write_arff(blocks: MatrixBlocks, vocabulary: Vocabulary, path: Path) -> None:
    """Write sparse ARFF. The class comes last; with several labels, each is a 0/1 attribute of its own."""
    with TemporaryFile(dir=path.parent) as scratch, open_text(path) as file:
        spool = Spool(blocks, vocabulary, scratch)
        width, classes, prefix = len(vocabulary.column_names), spool.classes(), "@@class@@"
        while any(name.startswith(prefix) for name in vocabulary.column_names):
            prefix += "@"
        file.write("@relation textgain\n")
        file.writelines(f"@attribute {_quoted(name)} numeric\n" for name in vocabulary.column_names)
        if spool.multilabel:
            file.writelines(f"@attribute {_quoted(prefix + name)} {{0,1}}\n" for name in classes)
        else:
            file.write(f"@attribute {prefix} {{{','.join(map(_quoted, classes))}}}\n")
        columns = {name: column for column, name in enumerate(classes, width)}

        def tail(label: Label) -> list[str]:
            if not spool.multilabel:
                return [f"{width} {'?' if label is None else _quoted(str(classes_of(label)[0]))}"]
            if label is None:
                return [f"{column} ?" for column in columns.values()]
            return [f"{column} 1" for column in sorted(columns[str(name)] for name in classes_of(label))]

        tails = {label: tail(label) for label in spool.labels}
        file.write("@data\n")
        for place, label, entries in spool.rows("{} {}", first_column=0):
            file.write(f"% {place}\n{{{','.join(entries + tails[label])}}}\n")


def label_text(label: Label, multilabel: bool) -> str:
    names = list(map(str, classes_of(label)))
    is_list = (multilabel or len(names) > 1) and label is not None
    return json.dumps(names, ensure_ascii=False) if is_list else "".join(names)


def _shortened(terms: list[str]) -> list[str]:
    """Cut a few very long terms, and end them in their rank. NumPy gives every string the room of the longest."""
    room = max(SHORTEST_ROOM, ALL_ROOM // len(terms))
    return [term if len(term) <= room else f"{term[: room - 12]}…{rank}" for rank, term in enumerate(terms, 1)]


def _fitting(texts: Iterable[str]) -> str:
    return f"U{max([1, *map(len, texts)])}"


def _quoted(text: str) -> str:
    return f"'{text.translate(ARFF_ESCAPES)}'"
