"""One reader a format. Each turns a file into a Sheet, or into a Grid whose header is still to be found."""

import os
from collections.abc import Callable, Collection
from functools import partial
from pathlib import PurePath
from typing import NamedTuple

from textgain._utils.archives import COUNTS_HEADER, VOCABULARY_HEADER, has_header
from textgain._utils.errors import InputError
from textgain._utils.wording import no_effect, option
from textgain.corpus.formats import arff, columnar, delimited, excel, json_records, lines
from textgain.corpus.grid import Grid, to_sheet
from textgain.corpus.header import HeaderTest
from textgain.corpus.options import ReadOptions
from textgain.corpus.sheet import Sheet
from textgain.corpus.streams import STANDARD_INPUT, Stream


class Format(NamedTuple):
    read: Callable[[Stream], Sheet | Grid]
    suffixes: tuple[str, ...]
    options: tuple[str, ...]  # those of FORMAT_OPTIONS that it obeys

    @property
    def is_binary(self) -> bool:
        return "encoding" not in self.options


DECODING = ("encoding", "errors")
ON_LINES = (*DECODING, "skip_rows")
DELIMITED = (*ON_LINES, "header", "delimiter", "quotes", "quote_char", "escape_char")
FORMAT_OPTIONS = (*DELIMITED, "sheet")

FORMATS = {
    "csv": Format(partial(delimited.read, usual=","), (".csv",), DELIMITED),
    "tsv": Format(partial(delimited.read, usual="\t"), (".tsv", ".tab"), DELIMITED),
    "jsonl": Format(json_records.read, (".jsonl", ".ndjson"), ON_LINES),
    "json": Format(json_records.read, (".json",), ON_LINES),
    "parquet": Format(partial(columnar.read, is_parquet=True), (".parquet", ".pq"), ()),
    "arrow": Format(partial(columnar.read, is_parquet=False), (".arrow", ".feather"), ()),
    "xlsx": Format(excel.read, (".xlsx", ".xlsm"), ("skip_rows", "header", "sheet")),
    "arff": Format(arff.read, (".arff",), ON_LINES),
    "fasttext": Format(lines.read_fasttext, (".fasttext", ".ft"), ON_LINES),
    "lines": Format(lines.read_plain, (".lines",), (*ON_LINES, "header")),
}
FORMAT_OF_SUFFIX = {suffix: name for name, form in FORMATS.items() for suffix in form.suffixes}
WHOLE_FILES = "text"  # the `input_format` under which each file of a folder is one document, whatever its name
ARCHIVES = (".zip", ".tar", ".tgz", ".bz2", ".xz", ".7z", ".rar", ".zst")


def data_suffix(path: str) -> str:
    """The suffix, below any .gz."""
    return PurePath(path.lower().removesuffix(".gz")).suffix


def format_of(path: str, options: ReadOptions) -> str | None:
    """The format that the options or the file's name declare."""
    if has_header(path, COUNTS_HEADER):
        raise InputError(f"{path} holds counts, not documents; only select, keywords and count take it")
    if has_header(path, VOCABULARY_HEADER):
        raise InputError(f"{path} is a vocabulary, not documents; give it to transform, before the corpus")
    if options.input_format is not None:
        if options.input_format == WHOLE_FILES:
            raise InputError(
                f"{path}: {option(input_format=WHOLE_FILES)} is for folders; the format of a file must be one of"
                f" {', '.join(FORMATS)}"
            )
        return options.input_format
    suffix = data_suffix(path)
    if suffix in (*ARCHIVES, ".xls") and os.path.exists(path):
        raise InputError(f"{path}: {'save it as .xlsx' if suffix == '.xls' else 'this is an archive; unpack it'} first")
    return FORMAT_OF_SUFFIX.get(suffix)


def open_sheet(path: str, options: ReadOptions, is_header: HeaderTest, unnamed: Callable[[Stream], str]) -> Sheet:
    """`unnamed` tells the format where neither the options nor the name do."""
    declared, stream = format_of(path, options), Stream(path, options)
    if declared and FORMATS[declared].is_binary and path == STANDARD_INPUT:
        raise InputError(f"{declared} cannot be read from a pipe; give the file's path")
    form = FORMATS["lines" if options.line_pattern else declared or unnamed(stream)]
    found = lines.read_by_pattern(stream) if options.line_pattern else form.read(stream)
    sheet = to_sheet(found, options, is_header) if isinstance(found, Grid) else found
    sheet.obeyed = form.options
    return sheet


def idle_notes(options: ReadOptions, obeyed: Collection[str], among: Collection[str] = FORMAT_OPTIONS) -> list[str]:
    """About the options that were given for a kind of file that is not there."""
    usual = ReadOptions()
    idle = [name for name in among if name not in obeyed and getattr(options, name) != getattr(usual, name)]
    return no_effect(idle, "there is no such thing to choose in this kind of input")
