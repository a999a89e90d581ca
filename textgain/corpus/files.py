"""The parts of a corpus: files of rows, and files that are each one document.

A part needs nothing but itself to be read, so a cluster's workers can each take some.
"""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import PurePath
from typing import cast

import numpy as np
import pyarrow as pa

from textgain._utils import arrays
from textgain._utils.errors import InputError
from textgain._utils.wording import counted, option
from textgain.corpus.batch import Batch, batched
from textgain.corpus.census import Census
from textgain.corpus.folders import PART_NAME, Folder, folder_columns, is_folder
from textgain.corpus.formats import DECODING, FileFormat, open_records
from textgain.corpus.formats.lines import line_batches
from textgain.corpus.layout import Columns, Layout, documents, find_layout, flag_columns
from textgain.corpus.options import WHOLE_FILES, ReadOptions
from textgain.corpus.records import Field, Records, Rows
from textgain.corpus.streams import WHOLE, Share, Stream, name_of, read_text


@dataclass(frozen=True)
class DocumentFiles:
    """Files that are each one document."""

    root: str
    files: Iterable[tuple[str, str | None]]  # each one's path below the root, and its class

    def batches(self, census: Census) -> Iterator[Batch]:
        census.obeyed.update(DECODING)
        return map(census.admit, batched(self._documents(census), self.root))

    def _documents(self, census: Census) -> Iterator[tuple[str, str, str | None]]:
        for path, label in self.files:
            if label is not None and not census.wants(label):
                census.counts["other classes"] += 1
            elif PART_NAME.match(os.path.basename(path)) and census.options.input_format != WHOLE_FILES:
                raise InputError(
                    f"{self.root}{path} is named like a part of a table, but lies among other files; remove those, or"
                    f" add {option(input_format=WHOLE_FILES)} if each file is one document"
                )
            else:
                yield path, read_text(self.root + path, census.options), label


@dataclass(frozen=True)
class RowFile:
    """A file of rows, or a share of one, with what its path or another file says about them."""

    path: str
    options: ReadOptions
    labelled: bool
    earlier: Columns  # to take again, where the file has them
    label: str | None = None  # of every row
    label_file: str | None = None
    constants: dict[str, str] = field(default_factory=dict)  # columns that the file's folders give
    may_be_empty: bool = False
    share: Share = WHOLE

    def open(self) -> tuple[Records, FileFormat]:
        # A plain label's name could be a class in the first row, and so shows no header.
        known = (*self.earlier.text, *(name for name in self.earlier.label if "." in name))
        needs_label = self.labelled and not (self.label or self.label_file or self.constants)
        records, form = open_records(self.path, replace(self.options, known_columns=known), needs_label)
        has_blank_texts = len(records.fields) == 1 and "header" in form.options  # a line is one text, even if blank
        if self.label_file:
            with_labels = partial(_with_label_file, self, has_blank_texts)
            return records.changed(with_labels, Field("label file", role="label", is_added=True)), form
        if has_blank_texts and (self.label or self.constants):
            records = records.changed(partial(map, Rows.filled))
        added = [(Field(name, is_added=True), own) for name, own in self.constants.items() if name not in records.names]
        added += [(Field("path", role="label", is_added=True), self.label)] if self.label else []
        for column, value in added:
            records = records.changed(partial(_with_constant, value), column)
        return records, form

    def batches(self, census: Census) -> Iterator[Batch]:
        """Take the three steps: read the rows, pick their columns, and check their labels."""
        options, share, (records, form) = self.options, self.share, self.open()
        if not records.head:
            if self.may_be_empty:
                return
            raise InputError(f"{records.name}: the file is empty, or holds only a header: no documents")
        layout = find_layout(records, options, self.labelled, self.earlier)
        with_names = set(layout.label) - set(flag_columns(records, layout, options))
        census.has_label_cells |= bool(self.label_file) or any(not records.fields[at].is_added for at in with_names)
        census.obeyed.update([*form.options, "text", "label", "where", *(DECODING if self.label_file else ())])
        census.columns = census.columns or (_columns_of(records, layout) if records.has_header else None)
        yield from map(census.admit, documents(records, layout, options, census.where, share))
        census.remarks += records.notes


Part = DocumentFiles | RowFile


def parts_of(paths: Sequence[str], census: Census, earlier: Columns) -> Iterator[Part]:
    options = census.options
    labels = _path_labels(paths) if options.label_from else [None] * len(paths)
    label_files: Sequence[str | None] = options.label_files or [None for _ in paths]
    if len(label_files) != len(paths) or (options.label_files and any(map(is_folder, paths))):
        raise InputError(
            f"give one {option('label_file')} for each file of texts, in the same order; a folder takes none"
        )
    for path, label, label_file in zip(paths, labels, label_files, strict=True):
        file = RowFile(path, options, census.labelled, earlier, label, label_file)
        if not is_folder(path):
            yield file
            continue
        folder = Folder(path)
        if parts := folder.part_files(options):
            yield from _read_alike(folder.root, parts, file)
        elif label:
            yield DocumentFiles(folder.root, ((name, label) for name in folder.files()))
        else:
            yield DocumentFiles(folder.root, folder.classified_files(census.labelled))
        census.counts["left out"] += folder.left_out


def _read_alike(root: str, paths: list[str], model: RowFile) -> Iterator[RowFile]:
    """Let the first part that holds rows decide the header, the delimiter and the columns, as a small one cannot."""
    is_decided = False
    for path, constants in zip(paths, folder_columns(paths), strict=True):
        part = replace(model, path=root + path, constants=constants, may_be_empty=True)
        if not is_decided and (records := part.open()[0]).head:
            options, is_decided = model.options, True
            layout = find_layout(records, options, model.labelled, model.earlier)
            header, delimiter = records.has_header and options.header, records.delimiter or options.delimiter
            earlier = Columns(*(tuple(records.names[at] for at in positions) for positions in layout))
            model = replace(model, options=replace(options, header=header, delimiter=delimiter), earlier=earlier)
        yield part


def _columns_of(records: Records, layout: Layout) -> Columns:
    """Name a layout's columns, where they are the file's own and their names tell them apart."""
    clear = {name for name, times in Counter(records.names).items() if name and times == 1}
    stored = (tuple(records.fields[at].name for at in own if not records.fields[at].is_added) for own in layout)
    return Columns(*(names if clear.issuperset(names) else () for names in stored))


def _path_labels(paths: Sequence[str]) -> list[str]:
    """Find the shortest names that tell paths apart: the stem, then with the suffix, then with the folders above."""

    def spellings(path: str) -> list[str]:
        parts = PurePath(name_of(path) if path == "-" else os.path.abspath(path)).parts
        stem = parts[-1] if is_folder(path) else PurePath(parts[-1].removesuffix(".gz")).stem
        return [stem, *("/".join(parts[-count:]) for count in range(1, len(parts) + 1))]

    choices = list(map(spellings, paths))
    times = Counter(name for names in choices for name in set(names))
    return [next((name for name in names if times[name] == 1), names[-1]) for names in choices]


def _with_constant(value: str, batches: Iterator[Rows]) -> Iterator[Rows]:
    cell = cast(pa.LargeStringScalar, arrays.string(value))
    return (Rows.of([*rows.cells.columns, pa.repeat(cell, len(rows))], rows.lines) for rows in batches)


def _with_label_file(file: RowFile, has_blank_texts: bool, batches: Iterator[Rows]) -> Iterator[Rows]:
    """Append a file's lines as a column. Blank lines at the end of either file, or in both, are no documents."""
    stream = Stream(file.label_file or "", ReadOptions(encoding=file.options.encoding, errors=file.options.errors))
    labels = arrays.concatenate([arrays.strings([]), *(rows.strings[0] for rows in line_batches(stream))])
    labels = labels[: int(np.flatnonzero(~arrays.is_blank(labels)).max(initial=-1)) + 1]
    row_count = text_count = 0  # the latter goes up to the last row that holds a text
    for rows in batches:
        with_text = np.flatnonzero(rows.are_filled()) if has_blank_texts else np.arange(len(rows))
        text_count = int((row_count + with_text + 1).max(initial=text_count))
        if text_count <= len(labels):  # past the labels, the texts are only counted
            own = labels[row_count : row_count + len(rows)]
            own = arrays.concatenate([own, arrays.strings([""] * (len(rows) - len(own)))])
            labelled = Rows.of([*rows.cells.columns, own], rows.lines)
            yield labelled.filled() if has_blank_texts else labelled
        row_count += len(rows)
    if not text_count <= len(labels) <= row_count:
        raise InputError(
            f"{name_of(file.path)} holds {counted(text_count, 'text')}, but {stream.name} holds"
            f" {counted(len(labels), 'label')}; {option('label_file')} needs one line for each text, and no header"
        )
