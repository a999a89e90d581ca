"""What each path of a corpus holds: documents that are files, or files of rows.

A source needs nothing but itself to be read, so a cluster's workers can each take some.
"""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import PurePath
from urllib.parse import unquote

from textgain._utils.errors import InputError
from textgain._utils.wording import option
from textgain.corpus.batch import Batch
from textgain.corpus.census import Census
from textgain.corpus.document_files import DocumentFiles
from textgain.corpus.documents import read_rows
from textgain.corpus.folders import Folder, is_folder
from textgain.corpus.formats import DECODING, open_sheet
from textgain.corpus.formats.recognition import corpus_format
from textgain.corpus.header import names_columns
from textgain.corpus.label_files import with_label_file
from textgain.corpus.layout import Columns, Layout, find_layout
from textgain.corpus.options import ReadOptions
from textgain.corpus.sheet import Sheet
from textgain.corpus.streams import WHOLE, Share, name_of

HIVE_NULL = "__HIVE_DEFAULT_PARTITION__"


@dataclass(frozen=True)
class RowFile:
    path: str
    options: ReadOptions
    labelled: bool
    earlier: Columns  # to take again, where the file has them
    label: str | None = None  # of every row
    label_file: str | None = None
    constants: dict[str, str] = field(default_factory=dict)  # columns that the file's folders give
    may_be_empty: bool = False
    share: Share = WHOLE

    def open(self) -> Sheet:
        needs_label = self.labelled and not (self.label or self.label_file or self.constants)
        is_header = partial(names_columns, options=self.options, earlier_text=self.earlier.text)
        sheet = open_sheet(self.path, self.options, is_header, partial(corpus_format, needs_label=needs_label))
        if sheet.is_empty:
            return sheet
        if sheet.keeps_blank_lines and (self.label or self.constants):
            sheet = sheet.without_blank_rows()
        for name, value in self.constants.items():
            if name not in sheet.names:
                sheet.add_constant(name, value)
        if self.label:
            sheet.label = sheet.add_constant("path", self.label)
        return with_label_file(sheet, self.label_file, self.options) if self.label_file else sheet

    def layout(self, sheet: Sheet) -> Layout:
        return find_layout(sheet, self.options, self.labelled, self.earlier)

    def batches(self, census: Census) -> Iterator[Batch]:
        sheet = self.open()
        if sheet.is_empty:
            if self.may_be_empty:
                return
            raise InputError(f"{sheet.name}: the file is empty{' below its header' * bool(sheet.names)}: no documents")
        layout = self.layout(sheet)
        census.obeyed.update([*sheet.obeyed, "text", *(DECODING if self.label_file else ())])
        census.has_label_cells |= bool(self.label_file) or any(at not in sheet.added for at in layout.label)
        census.columns = census.columns or (columns_of(sheet, layout) if sheet.has_names else None)
        yield from map(census.admit, read_rows(sheet, layout, self.options, self.share))
        census.remarks += sheet.notes


Source = DocumentFiles | RowFile


def sources_of(paths: Sequence[str], census: Census, earlier: Columns) -> Iterator[Source]:
    options = census.options
    labels = path_labels(paths) if options.label_from else [None] * len(paths)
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
            yield from _part_files(folder.root, parts, file)
        elif label:
            yield DocumentFiles(folder.root, ((name, label) for name in folder.files()))
        else:
            yield DocumentFiles(folder.root, folder.classified_files(census.labelled))
        census.counts["left out"] += folder.left_out


def columns_of(sheet: Sheet, layout: Layout) -> Columns:
    stored = ([sheet.names[at] for at in positions if at not in sheet.added] for positions in layout)
    return Columns(*(tuple(names) if all(names) else () for names in stored))


def path_labels(paths: Sequence[str]) -> list[str]:
    """The shortest names that tell the paths apart: the stem, then with the suffix, then with the folders above."""

    def spellings(path: str) -> list[str]:
        parts = PurePath(name_of(path) if path == "-" else os.path.abspath(path)).parts
        stem = parts[-1] if is_folder(path) else PurePath(parts[-1].removesuffix(".gz")).stem
        return [stem, *("/".join(parts[-count:]) for count in range(1, len(parts) + 1))]

    choices = list(map(spellings, paths))
    times = Counter(name for names in choices for name in set(names))
    return [next((name for name in names if times[name] == 1), names[-1]) for names in choices]


def _part_files(root: str, paths: list[str], model: RowFile) -> Iterator[RowFile]:
    """The first part that holds rows decides how all are read, as a small part shows too little by itself."""
    tops = {path.partition(os.sep)[0] for path in paths if os.sep in path}
    has_class_folders = len(tops) > 1 and not any("=" in top for top in tops)
    is_decided = False
    for path in paths:
        part = replace(model, path=root + path, constants=_folder_columns(path, has_class_folders), may_be_empty=True)
        if not is_decided and not (sheet := part.open()).is_empty:
            model = _reading_alike(model, sheet, part.layout(sheet))
            is_decided = True
        yield part


def _folder_columns(path: str, has_class_folders: bool) -> dict[str, str]:
    """What the folders above a part say of all its rows: Hive's key=value, and the class folder."""
    folders = path.split(os.sep)[:-1]
    pairs = (name.split("=", 1) for name in folders if "=" in name)
    columns = {unquote(key): "" if value == HIVE_NULL else unquote(value) for key, value in pairs}
    if has_class_folders and folders:
        columns["folder"] = folders[0]
    return columns


def _reading_alike(model: RowFile, sheet: Sheet, layout: Layout) -> RowFile:
    """The model, held to the header, the delimiter and the columns that were found in this sheet."""
    header = model.options.header if sheet.has_names else False
    options = replace(model.options, header=header, delimiter=sheet.delimiter or model.options.delimiter)
    text, label = (tuple(sheet.names[at] for at in positions) for positions in layout)
    return replace(model, options=options, earlier=Columns(text, label))
