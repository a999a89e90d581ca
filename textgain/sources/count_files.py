"""Saved counts: a zip archive of one JSON header and, for each shard, plain NumPy arrays."""

import zipfile
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from textgain._utils import arrays
from textgain._utils.arrays import Ints
from textgain._utils.errors import InputError
from textgain._utils.files import PathLike, replacing
from textgain._utils.settings import settings_of
from textgain._utils.wording import option
from textgain.corpus.formats import COUNTS_HEADER
from textgain.corpus.layout import Columns
from textgain.counts import saved
from textgain.counts.term_counts import TermCounts
from textgain.tokenize import Tokenizer

FORMAT = saved.Format("textgain-counts", version=2, noun="count file", command="count")
ARRAYS = ("term_bytes", "term_offsets", "frequencies", "cell_counts", "cell_classes", "cell_offsets")


class Header(NamedTuple):
    tokenizer: Tokenizer
    columns: Columns


class Written(NamedTuple):
    last_shard: TermCounts  # which knows the documents and the classes, as each does
    terms: int


def write_counts(shards: Iterable[TermCounts], header: Header, path: PathLike) -> Written:
    """Write the shards one at a time."""
    terms = 0
    with replacing(path) as scratch, zipfile.ZipFile(scratch, "w") as archive:
        for number, shard in enumerate(shards):
            if not number:
                text = saved.to_json(FORMAT.header(shard, header.tokenizer, header.columns))
                archive.writestr(COUNTS_HEADER, text.encode(errors="backslashreplace"))
            cells, terms = shard.cells, terms + len(shard)
            values: list[Ints] = [*arrays.string_parts(shard.terms), shard.frequencies]
            values += [cells.data, cells.indices, cells.indptr]
            for name, array in zip(ARRAYS, values, strict=True):
                with archive.open(f"{number}/{name}.npy", "w", force_zip64=True) as file:
                    np.save(file, array, allow_pickle=False)
        archive.comment = f"{number + 1} shards".encode()
    return Written(shard, terms)


def read_header(path: PathLike) -> Header:
    with FORMAT.reading(path), zipfile.ZipFile(path) as archive:
        stored = FORMAT.parse(archive.read(COUNTS_HEADER), path)
        return Header(saved.tokenizer_from(stored), saved.columns_from(stored))


def read_counts(path: PathLike) -> Iterator[TermCounts]:
    """Parts that add up to the file's counts: only the first of them counts the documents."""
    with FORMAT.reading(path), zipfile.ZipFile(path) as archive:
        header = FORMAT.parse(archive.read(COUNTS_HEADER), path)
        for number in range(int(archive.comment.split()[0])):
            data, offsets, frequencies, in_class, classes, starts = (
                _array(archive, f"{number}/{name}.npy") for name in ARRAYS
            )
            terms = arrays.strings_at(data.view(np.uint8), offsets.astype(np.int64))
            terms.validate(full=True)
            shard = saved.counts_from(header, terms, frequencies, (in_class, classes, starts))
            yield shard.terms_only() if number else shard


def check_same(tokenizer: Tokenizer, other: Tokenizer, places: tuple[str, str]) -> None:
    """Counts add only if the same rules made their terms."""
    for name in settings_of(Tokenizer):
        values = getattr(tokenizer, name), getattr(other, name)
        if values[0] != values[1]:
            first, second = (f"{len(value):,} words" if name.endswith("words") else repr(value) for value in values)
            raise InputError(
                f"the tokenizer setting {option(name)} differs: {first} in {places[0]}, {second} in {places[1]};"
                " count again with the same settings"
            )


def _array(archive: zipfile.ZipFile, name: str) -> Ints:
    with archive.open(name) as file:
        array = np.lib.format.read_array(file, allow_pickle=False)
    if array.ndim != 1 or array.dtype.kind not in "iu":
        raise ValueError(f"{name} is not a list of whole numbers")
    return array
