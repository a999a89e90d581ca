"""Saved counts: a zip archive of one JSON header and, for each shard, plain NumPy arrays."""

import zipfile
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from textgain._utils.archives import COUNTS_HEADER
from textgain._utils.errors import InputError
from textgain._utils.files import PathLike, replacing
from textgain._utils.settings import settings_of
from textgain._utils.wording import option
from textgain.corpus.layout import Columns
from textgain.counts import saved
from textgain.counts.term_counts import TermCounts
from textgain.tokenize import Tokenizer

FORMAT = saved.Format("textgain-counts", version=2, noun="count file", command="count")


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
                saved.write_header(archive, COUNTS_HEADER, FORMAT.header(shard, header.tokenizer, header.columns))
            saved.write_shard(archive, number, shard)
            terms += len(shard)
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
            shard = saved.read_shard(archive, number, header)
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
