"""The first step of reading: a reader for each format, and how to tell a file's format."""

import os
import re
from collections.abc import Callable, Collection
from functools import partial
from pathlib import PurePath
from typing import NamedTuple

from textgain._utils.archives import COUNTS_HEADER, VOCABULARY_HEADER, has_header
from textgain._utils.errors import InputError
from textgain._utils.wording import no_effect, option
from textgain.corpus.formats import columnar, delimited, excel, json_records, lines
from textgain.corpus.header import MOST_TITLE_ROWS
from textgain.corpus.options import WHOLE_FILES, ReadOptions
from textgain.corpus.records import TEXT_NAMES, Records, has_usual_names, is_usual_name
from textgain.corpus.streams import STANDARD_INPUT, Stream


class FileFormat(NamedTuple):
    read: Callable[[Stream], Records]
    suffixes: tuple[str, ...]
    options: tuple[str, ...]  # those of FORMAT_OPTIONS that it obeys

    @property
    def is_binary(self) -> bool:
        return "encoding" not in self.options

    @property
    def is_typed(self) -> bool:
        """Whether its columns have types, and nothing about its layout is left to choose."""
        return not self.options


DECODING = ("encoding", "errors")
ON_LINES = (*DECODING, "skip_rows")
DELIMITED = (*ON_LINES, "header", "delimiter", "quotes", "quote_char", "escape_char")
FORMAT_OPTIONS = (*DELIMITED, "sheet")

FORMATS = {
    "csv": FileFormat(partial(delimited.read, usual=","), (".csv",), DELIMITED),
    "tsv": FileFormat(partial(delimited.read, usual="\t"), (".tsv", ".tab"), DELIMITED),
    "jsonl": FileFormat(json_records.read, (".jsonl", ".ndjson"), ON_LINES),
    "json": FileFormat(json_records.read, (".json",), ON_LINES),
    "parquet": FileFormat(partial(columnar.read, is_parquet=True), (".parquet", ".pq"), ()),
    "arrow": FileFormat(partial(columnar.read, is_parquet=False), (".arrow", ".feather"), ()),
    "xlsx": FileFormat(excel.read, (".xlsx", ".xlsm"), ("skip_rows", "header", "sheet")),
    "arff": FileFormat(lines.read_arff, (".arff",), ON_LINES),
    "fasttext": FileFormat(lines.read_fasttext, (".fasttext", ".ft"), ON_LINES),
    "lines": FileFormat(lines.read_plain, (".lines",), (*ON_LINES, "header")),
}
FORMAT_OF_SUFFIX = {suffix: name for name, form in FORMATS.items() for suffix in form.suffixes}
ARCHIVES = (".zip", ".tar", ".tgz", ".bz2", ".xz", ".7z", ".rar", ".zst")
REGULAR_SHARE = 0.75  # of the rows of a table, which have one same number of cells
LONGEST_NAME = 2  # words


def open_records(path: str, options: ReadOptions, needs_label: bool = False) -> tuple[Records, FileFormat]:
    """Open a file of rows with the reader of its format."""
    declared, stream = _declared_format(path, options), Stream(path, options)
    if declared and FORMATS[declared].is_binary and path == STANDARD_INPUT:
        raise InputError(f"{declared} cannot be read from a pipe; give the file's path")
    if options.line_pattern:
        return lines.read_by_pattern(stream), FORMATS["lines"]
    form = FORMATS[declared or _apparent_format(stream, needs_label)]
    return form.read(stream), form


def idle_notes(options: ReadOptions, obeyed: Collection[str], among: Collection[str] = FORMAT_OPTIONS) -> list[str]:
    """Make the note on options that were given for a kind of file that is not there."""
    usual = ReadOptions()
    idle = [name for name in among if name not in obeyed and getattr(options, name) != getattr(usual, name)]
    return no_effect(idle, "there is no such thing to choose in this kind of input")


def data_suffix(path: str) -> str:
    """Find a file's suffix, below any .gz."""
    return PurePath(path.lower().removesuffix(".gz")).suffix


def _declared_format(path: str, options: ReadOptions) -> str | None:
    """Find the format that the options or the file's name declare."""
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


def _apparent_format(stream: Stream, needs_label: bool) -> str:
    """Tell a format by the file's start. The reader of TSV finds any delimiter, so it stands for every table."""
    options, start = stream.options, stream.start.data.lstrip()
    if any(mark is not None for mark in (options.delimiter, options.quote_char, options.escape_char, options.quotes)):
        return "tsv"
    if re.match(rb'\[\s*[{\]]|\{\s*"', start):
        return "json"
    if re.match(rb"[^\r\n]*" + lines.PREFIX.encode(), start):
        return "fasttext"
    if re.match(rb"(?i)(?:\s|%[^\r\n]*+)*+@relation\s", start):
        return "arff"
    is_asked_for = options.is_table or options.text_columns or options.label_columns or options.where
    return "tsv" if is_asked_for or _is_table(stream, needs_label) else "lines"


def _is_table(stream: Stream, needs_label: bool) -> bool:
    """Look for a header or a column of labels. Without either, a line is one text: that reading loses nothing."""
    options = stream.options
    texts = re.findall(r"[^\r\n]+", stream.start.data.decode(errors="replace"))[: delimited.SAMPLE_ROWS] or [""]
    delimiter, regular_share = delimited.find_delimiter(stream, "\t")
    rows = [line.split(delimiter) for line in texts]
    is_regular = regular_share >= REGULAR_SHARE
    has_header = any(len(row) > 1 and _names_a_text(row) for row in rows[: MOST_TITLE_ROWS + 1])
    if has_header and (is_regular or needs_label):
        return True
    if options.header is None and _names_a_text(re.split(r"[\t;|,]", texts[0])):
        raise InputError(
            f"{stream.name}, line 1: {texts[0]!r} may be a header or a document; add {option(input_format='csv')} if"
            f" this is a table, or {option(input_format='lines')} if each line is one text"
        )
    if not is_regular or options.label_from or options.label_files:
        return False
    # A label is at one end of its line and recurs. Prose also repeats "Yes, …", but has a blank after the comma.
    cut = [row for row in rows if len(row) > 1]
    has_labels = any(2 * len({row[at] for row in cut}) <= len(cut) for at in (0, 1, -1))
    is_prose = delimiter != "\t" and all(row[1].startswith(" ") and row[-1].startswith(" ") for row in cut)
    return (has_labels or not is_prose) if needs_label else (has_labels and not is_prose)


def _names_a_text(cells: list[str]) -> bool:
    """Tell whether one cell is a usual name for the text, and the others are usual names too, or at least no prose."""
    is_prose = any(len(cell.split()) > LONGEST_NAME or cell.startswith(" ") for cell in cells)
    return any(is_usual_name(cell, *TEXT_NAMES) for cell in cells) and (not is_prose or has_usual_names(cells))
