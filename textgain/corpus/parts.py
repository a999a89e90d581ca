"""A corpus cut into parts that other machines can read for themselves."""

import os
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import pairwise

from textgain import limits
from textgain.corpus import Corpus
from textgain.corpus.batch import Batch
from textgain.corpus.census import Census
from textgain.corpus.documents import read_rows
from textgain.corpus.folders import File, Folder, read_files
from textgain.corpus.formats import json_records, open_sheet, parquet
from textgain.corpus.layout import Layout, find_layout
from textgain.corpus.options import ReadOptions
from textgain.corpus.streams import STANDARD_INPUT, text_chunks
from textgain.errors import InputError

Part = Callable[[Census], Iterator[Batch]]

SMALLEST_PART, LARGEST_PART = 2**22, 2**30  # bytes
FEWEST_FILES, MOST_FILES = 500, 100_000


def split_corpus(corpus: Corpus, census: Census, wanted: int) -> list[Part]:
    """About so many parts. The columns are chosen here, once, so that every part reads the same ones."""
    if STANDARD_INPUT in corpus.paths:
        raise InputError("workers cannot read standard input; give files that they can reach")
    total = sum(os.path.getsize(path) for path in corpus.paths if os.path.isfile(path))
    size, options = min(max(total // wanted + 1, SMALLEST_PART), LARGEST_PART), corpus.options
    parts: list[Part] = []
    for path in map(os.path.abspath, corpus.paths):
        if os.path.isdir(path):
            files = list((folder := Folder(path)).files())
            census.counts["left out"] += folder.left_out
            step = min(max(len(files) // wanted + 1, FEWEST_FILES), MOST_FILES)
            parts += [partial(_files, folder.root, files[at : at + step]) for at in range(0, len(files), step)]
        elif not os.path.isfile(path) or os.path.getsize(path) <= size:
            parts.append(partial(_whole, path))
        else:
            sheet = open_sheet(path, options)
            layout = find_layout(sheet, options, labelled=True)
            census.remarks += sheet.notes
            if sheet.format == "parquet":
                parts += [partial(_row_groups, path, layout, groups) for groups in parquet.group_ranges(path, size)]
            elif (
                sheet.format == "jsonl" and not path.lower().endswith(".gz") and "\n".encode(options.encoding) == b"\n"
            ):
                parts += [partial(_lines, path, sheet.names or [], layout, span) for span in _line_spans(path, size)]
            else:
                parts.append(partial(_whole, path))
    return parts


def _files(root: str, files: list[File], census: Census) -> Iterator[Batch]:
    return read_files(root, files, census.options)


def _whole(path: str, census: Census) -> Iterator[Batch]:
    return Corpus([path], census.options).read(path, census)


def _row_groups(path: str, layout: Layout, groups: range, census: Census) -> Iterator[Batch]:
    return read_rows(parquet.read(path, census.options, groups), layout, census.options, labelled=True)


def _lines(path: str, names: list[str], layout: Layout, span: tuple[int, int], census: Census) -> Iterator[Batch]:
    def read(options: ReadOptions, first_line: int) -> Iterator[Batch]:
        sheet = json_records.read_lines(path, text_chunks(path, options, span), options, names, first_line)
        return read_rows(sheet, layout, options, labelled=True)

    try:
        for batch in read(census.options, 1):
            yield replace(batch, source=f"{path}, counting from byte {span[0]}, line ")
    except InputError:
        # The lines before this part are worth counting only to name the bad one, which then fails again.
        before = sum(chunk.count("\n") for chunk in text_chunks(path, ReadOptions(encoding="latin-1"), (0, span[0])))
        for _ in read(census.options, before + 1):
            pass
        raise


def _line_spans(path: str, size: int) -> Iterator[tuple[int, int]]:
    starts, end = [0], os.path.getsize(path)
    with open(path, "rb") as file:
        while file.seek(starts[-1] + size) < end and file.readline(limits.MAX_DOCUMENT).endswith(b"\n"):
            starts.append(file.tell())
    return pairwise([*starts, end])
