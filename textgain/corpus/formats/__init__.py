"""One reader a format. Each turns a file into a Sheet."""

import os
import re
from collections.abc import Callable, Iterator
from itertools import chain
from pathlib import PurePath

from textgain.corpus.formats import arff, delimited, excel, fasttext, json_records, parquet
from textgain.corpus.layout import TEXT_NAMES
from textgain.corpus.options import FORMATS, ReadOptions
from textgain.corpus.sheet import Sheet, name_key
from textgain.corpus.streams import STANDARD_INPUT, name_of, text_chunks
from textgain.errors import InputError

# Readers of text take the file's name, its chunks of text and the options.
TEXT_READERS: dict[str, Callable[[str, Iterator[str], ReadOptions], Sheet]] = {
    "csv": delimited.read_csv,
    "tsv": delimited.read_tsv,
    "json": json_records.read_array,
    "jsonl": json_records.read_lines,
    "arff": arff.read,
    "fasttext": fasttext.read,
    "lines": fasttext.read_plain,
}
BINARY_READERS: dict[str, Callable[[str, ReadOptions], Sheet]] = {"parquet": parquet.read, "xlsx": excel.read}
ALIASES = {"ndjson": "jsonl", "tab": "tsv", "pq": "parquet", "xlsm": "xlsx", "ft": "fasttext"}
COUNTS_HEADER = "textgain-counts.json"
ARCHIVES = (".zip", ".tar", ".tgz", ".bz2", ".xz", ".7z", ".rar", ".zst")


def is_count_file(path: str) -> bool:
    """By its content, whatever its name: a zip archive names its first member at byte 30."""
    if not os.path.isfile(path) or not os.access(path, os.R_OK):
        return False
    with open(path, "rb") as file:
        return file.read(30 + len(COUNTS_HEADER))[30:] == COUNTS_HEADER.encode()


def format_of(path: str, options: ReadOptions) -> str | None:
    """The format that the options or the file's name declare."""
    if is_count_file(path):
        raise InputError(f"{path} holds counts, not documents; only select, keywords and count take it")
    suffix = PurePath(path.lower().removesuffix(".gz")).suffix
    if suffix in (*ARCHIVES, ".xls") and os.path.exists(path):
        raise InputError(f"{path}: {'save it as .xlsx' if suffix == '.xls' else 'this is an archive; unpack it'} first")
    declared = options.input_format or ALIASES.get(suffix[1:], suffix[1:])
    return declared if declared in FORMATS else None


def open_sheet(path: str, options: ReadOptions, maybe_plain: bool = False) -> Sheet:
    """With `maybe_plain`, a file of no declared format may be lines of prose, commas and all."""
    declared = format_of(path, options)
    if declared in BINARY_READERS:
        if path == STANDARD_INPUT:
            raise InputError(f"{declared} cannot be read from a pipe; give the file's path")
        sheet = BINARY_READERS[declared](path, options)
    else:
        chunks, start = text_chunks(path, options), ""
        while not start.strip() and len(start) < 2**20 and (more := next(chunks, None)) is not None:
            start += more
        if declared in (None, "json", "jsonl"):
            declared = _recognise(start, declared, options)
            cells = set(map(name_key, re.split("[,;|]", start.lstrip().partition("\n")[0].strip())))
            if (
                maybe_plain
                and declared == "csv"
                and not (options.text or options.delimiter or cells & set().union(*TEXT_NAMES))
            ):
                declared = "lines"
        sheet = TEXT_READERS[declared or "tsv"](name_of(path), chain([start], chunks), options)
    sheet.format = declared
    if not sheet.sample():
        raise InputError(f"{sheet.name}: the file is empty: there are no documents or rows in it")
    return sheet


def _recognise(start: str, declared: str | None, options: ReadOptions) -> str:
    """The format that the first characters show. People name JSON arrays and JSON Lines either way."""
    if re.match(r"\s*\[\s*[{\]]", start):
        return "json"
    if declared or re.match(r'\s*\{\s*"', start):
        return "jsonl"
    if fasttext.PREFIX in start.lstrip().partition("\n")[0]:
        return "fasttext"
    if re.match(r"(?i)(?:\s|%[^\r\n]*+)*+@relation\s", start):
        return "arff"
    # Plain text must be very regular before its commas count as delimiters.
    delimiter = options.delimiter or delimited.find_delimiter(start, "\t", least=0.75)
    if delimiter == "\t" and "\t" not in start:
        return "lines"
    return "tsv" if delimiter == "\t" else "csv"
