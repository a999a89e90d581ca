"""Saved counts: a zip archive of one JSON header and, for each shard, plain NumPy arrays."""

import zipfile
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from textgain import arrays, saved
from textgain.corpus.formats import COUNTS_HEADER
from textgain.corpus.layout import Columns
from textgain.counts import TermCounts
from textgain.errors import InputError
from textgain.files import PathLike, replacing
from textgain.tokenize import Tokenizer

FORMAT = saved.Format("textgain-counts", version=1, noun="count file", command="count")
ARRAYS = ("term_bytes", "term_offsets", "frequencies", "cell_counts", "cell_classes", "cell_offsets")


def write_counts(
    shards: Iterable[TermCounts], tokenizer: Tokenizer, columns: Columns, path: PathLike
) -> tuple[TermCounts, int]:
    """Write the shards one at a time. Returns the last of them, and the number of terms."""
    terms = 0
    with replacing(path) as scratch, zipfile.ZipFile(scratch, "w") as archive:
        for number, shard in enumerate(shards):
            if not number:
                archive.writestr(
                    COUNTS_HEADER,
                    saved.to_json(FORMAT.header(shard, tokenizer, columns)).encode(errors="backslashreplace"),
                )
            cells, terms = shard.cells, terms + len(shard)
            values = (*arrays.string_parts(shard.terms), shard.frequencies, cells.data, cells.indices, cells.indptr)
            for name, array in zip(ARRAYS, values, strict=True):
                with archive.open(f"{number}/{name}.npy", "w", force_zip64=True) as file:
                    np.save(file, array, allow_pickle=False)
        archive.comment = f"{number + 1} shards".encode()
    return shard, terms


def read_settings(path: PathLike) -> tuple[Tokenizer, Columns]:
    with FORMAT.reading(path), zipfile.ZipFile(path) as archive:
        header = FORMAT.parse(archive.read(COUNTS_HEADER), path)
        return saved.tokenizer_from(header), saved.columns_from(header)


def read_counts(path: PathLike) -> Iterator[TermCounts]:
    """Parts that add up to the file's counts: only the first of them counts the documents."""
    with FORMAT.reading(path), zipfile.ZipFile(path) as archive:
        header = FORMAT.parse(archive.read(COUNTS_HEADER), path)
        for number in range(int(archive.comment.split()[0])):
            data, offsets, frequencies, *cells = (_array(archive, f"{number}/{name}.npy") for name in ARRAYS)
            terms = arrays.strings_at(data, offsets.astype(np.int64))
            terms.validate(full=True)
            shard = saved.counts_from(header, terms, frequencies, tuple(cells))
            yield shard.terms_only() if number else shard


def check_same(tokenizer: Tokenizer, other: Tokenizer, names: tuple[Any, Any]) -> None:
    """Counts add only if the same rules made their terms."""
    ours, theirs = tokenizer.__getstate__(), other.__getstate__()
    for setting in ours:
        if ours[setting] != theirs[setting]:
            first, second = (
                f"{len(v):,} words" if setting.endswith("words") else repr(v) for v in (ours[setting], theirs[setting])
            )
            raise InputError(
                f"the tokenizer setting {setting} (--{setting.replace('_', '-')}) differs: {first} in {names[0]},"
                f" {second} in {names[1]}; count again with the same settings"
            )


def _array(archive: zipfile.ZipFile, name: str) -> Any:
    with archive.open(name) as file:
        array = np.lib.format.read_array(file, allow_pickle=False)
    if array.ndim != 1 or array.dtype.kind not in "iu":
        raise ValueError(f"{name} is not a list of whole numbers")
    return array
