"""What every saved file holds: its format and version, the tokenizer's settings and the classes."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any
from zipfile import ZipFile

import numpy as np
from scipy import sparse

from textgain._utils import arrays
from textgain._utils.archives import DAMAGE, read_array, read_strings, write_arrays
from textgain._utils.arrays import Ints, Strings
from textgain._utils.errors import InputError
from textgain._utils.files import PathLike
from textgain.corpus.layout import Columns
from textgain.corpus.streams import unreadable
from textgain.counts.term_counts import TermCounts
from textgain.tokenize import Tokenizer

to_json = json.JSONEncoder(ensure_ascii=False, default=lambda x: x.item() if hasattr(x, "item") else str(x)).encode

Json = dict[str, Any]  # as it is stored; `Format.reading` turns a value of the wrong type into one line


@dataclass(frozen=True)
class Format:
    name: str
    version: int
    noun: str
    command: str  # that writes it

    def header(self, counts: TermCounts, tokenizer: Tokenizer, columns: Columns, least_version: int = 1) -> Json:
        """The head of a file. It gets the lowest version that can hold it, so that an older textgain opens it too."""
        return {
            "format": self.name,
            "version": max(least_version, 3 if tokenizer.subwords else 2 if tokenizer.phrases else 1),
            "tokenizer": tokenizer.settings(),
            "columns": columns._asdict(),
            "documents": counts.documents,
            "multilabel": counts.multilabel,
            "from_tokens": counts.from_tokens,
            "classes": counts.classes,
            "class_sizes": counts.class_sizes.tolist(),
        }

    def parse(self, text: bytes, path: PathLike) -> Json:
        stored = json.loads(text)
        if not isinstance(stored, dict) or stored.get("format") != self.name:
            raise ValueError(f'it lacks "format": "{self.name}"')
        if stored["version"] not in range(1, self.version + 1):
            raise InputError(
                f"{path}: format version {stored['version']!r} is unknown to this textgain, which reads up to"
                f" version {self.version}; upgrade textgain"
            )
        return stored

    @contextmanager
    def reading(self, path: PathLike) -> Iterator[None]:
        """Turn whatever a damaged file raises into one line."""
        try:
            yield
        except InputError:
            raise
        except (*DAMAGE, TypeError, AttributeError, OverflowError, RecursionError) as error:
            if isinstance(error, OSError) and error.errno:
                raise unreadable(str(path), error) from None
            detail = f"it lacks {error}" if isinstance(error, KeyError) else str(error)[:100]
            raise InputError(
                f"{path}: damaged, or not a textgain {self.noun} ({detail}); write it again with"
                f" `textgain {self.command}`"
            ) from None


def tokenizer_from(stored: Json) -> Tokenizer:
    settings = stored["tokenizer"]
    # A string in place of a list would name a file to open.
    if "splitter" in settings or not all(isinstance(settings[name], list) for name in ("stop_words", "user_words")):
        raise ValueError("its tokenizer settings are not plain values")
    # Every file holds these, as a setting that a later version adds is left out while it has its default.
    if missing := [name for name in Tokenizer().settings() if name not in settings]:
        raise KeyError(missing[0])
    try:
        return Tokenizer(**settings)
    except InputError as error:
        raise ValueError(error) from None


def columns_from(stored: Json) -> Columns:
    """The columns that a header names, if it has that key."""
    return Columns(**{role: tuple(map(str, names)) for role, names in stored.get("columns", {}).items()})


def counts_from(stored: Json, terms: Strings, frequencies: Ints, cells: tuple[Ints, Ints, Ints]) -> TermCounts:
    classes, sizes, documents = (
        stored["classes"],
        np.array(stored["class_sizes"], np.int64),
        int(stored["documents"]),
    )
    matrix = sparse.csr_array(cells, shape=(len(terms), len(classes)))
    matrix.check_format(full_check=True)
    fits = len(set(classes)) == len(classes) == len(sizes) and frequencies.shape == (len(terms),)
    bounded: list[tuple[Ints, Ints | int]] = [
        (matrix.data, sizes[matrix.indices]),
        (frequencies, documents),
        (sizes, documents),
    ]
    if not fits or not all(((count >= 0) & (count <= most)).all() for count, most in bounded):
        raise ValueError("its counts do not add up")
    if (arrays.byte_lengths(terms) == 0).any():
        raise ValueError("it holds an empty term")
    return TermCounts(
        terms,
        classes,
        matrix,
        frequencies,
        sizes,
        documents,
        bool(stored["multilabel"]),
        bool(stored.get("from_tokens")),
    )


def write_header(archive: ZipFile, name: str, header: Json) -> None:
    archive.writestr(name, to_json(header).encode(errors="backslashreplace"))


def write_shard(archive: ZipFile, number: int, counts: TermCounts) -> None:
    cells = {
        "cell_counts": counts.cells.data,
        "cell_classes": counts.cells.indices,
        "cell_offsets": counts.cells.indptr,
    }
    write_arrays(archive, str(number), {"term": counts.terms, "frequencies": counts.frequencies, **cells})


def read_shard(archive: ZipFile, number: int, header: Json) -> TermCounts:
    names = "frequencies", "cell_counts", "cell_classes", "cell_offsets"
    frequencies, in_class, classes, offsets = (read_array(archive, f"{number}/{name}") for name in names)
    return counts_from(header, read_strings(archive, f"{number}/term"), frequencies, (in_class, classes, offsets))
