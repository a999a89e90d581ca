"""A corpus under a vocabulary, for any trainer. Every writer streams, and keeps each row traceable."""

import shutil
import sys
import tempfile
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal, NamedTuple, Unpack, cast

import pyarrow as pa
from scipy import sparse

from textgain._utils import arrays
from textgain._utils.errors import InputError, check_choice
from textgain._utils.files import PLACES, PathLike, check_output, replacing, suffix_of
from textgain._utils.parallel import thread_map
from textgain._utils.results import printable
from textgain._utils.settings import COLUMNS, ThreadParameters, takes
from textgain._utils.wording import listed, option, warn
from textgain.corpus.batch import Batch
from textgain.corpus.inputs import LabelsLike
from textgain.corpus.labels import ClassName, classes_of, speller
from textgain.corpus.layout import OWN_COLUMNS
from textgain.corpus.options import ColumnName, as_list
from textgain.corpus.records import name_key
from textgain.output import matrices, tables, texts
from textgain.output.matrices import MatrixBlocks, label_text
from textgain.sources import Source, SourceLike, as_source
from textgain.sources.source import InFiles
from textgain.vocabulary.vocabulary import Values, Vocabulary

STANDARD_OUTPUT = "-"

Kept = ColumnName | Collection[ColumnName]  # a data frame is a collection of its names too


class Format(NamedTuple):
    write: Callable[[Any, Vocabulary, Path], None]  # takes blocks of terms for a text, and else those of a matrix
    holds: Literal["matrix", "table", "text"]  # a table is a matrix with room for other columns
    beside: tuple[str, ...] = ()  # the suffixes of the other files that it writes


FOLDERS = Format(texts.write_folders, "text")
EXPORTS = {
    ".npz": Format(matrices.write_npz, "matrix"),
    ".svm": Format(matrices.write_svmlight, "matrix", beside=(PLACES, matrices.CLASSES)),
    ".arff": Format(matrices.write_arff, "matrix"),
    ".parquet": Format(tables.write_parquet, "table"),
    ".csv": Format(tables.write_csv, "table"),
    ".jsonl": Format(texts.write_jsonl, "text"),
    ".txt": Format(texts.write_fasttext, "text", beside=(PLACES,)),
    ".ft": Format(texts.write_fasttext, "text", beside=(PLACES,)),
    "": FOLDERS,
}


class ExportSummary(NamedTuple):
    documents: int
    empty: int  # the documents that hold no term of the vocabulary


@takes()
def export(
    vocabulary: Vocabulary,
    texts: SourceLike,
    labels: LabelsLike | None = None,
    *,
    path: PathLike,
    output_format: str | None = None,
    binary: bool = True,
    tfidf: bool = False,
    keep: Kept = (),
    **options: Unpack[ThreadParameters],
) -> ExportSummary:
    """Write texts under a vocabulary, for any trainer.

    Parameters
    ----------
    vocabulary : Vocabulary
        Such as a fitted selector's `vocabulary_`.
    texts, labels : texts and labels
        As `X` and `y` in `KeywordSelector.fit`. Labels may be absent.
    path : path-like
        Its name tells the format. .npz, .svm and .arff hold the matrix, and .parquet and .csv hold it as a table.
        .jsonl, .txt (fastText) and a new folder hold the kept terms as text.
        "-" is standard output, as .txt by default.
    output_format : str, default=None
        Such as "svm", whatever the name.
    binary, tfidf : bool
        What a matrix holds, as in `Vocabulary.transform`.
    keep : str, list of str or data frame, default=()
        Columns of the corpus to carry into a table; "label" and "document" are always there. For texts in memory, a
        data frame or a dict of the columns themselves.

    Returns
    -------
    documents, empty : int
        How many documents were written, and how many of them hold no term of the vocabulary.
    """
    if not isinstance(vocabulary, Vocabulary):
        raise InputError(
            f"vocabulary is a {type(vocabulary).__name__}; give a Vocabulary, such as selector.vocabulary_"
        )
    exporter = Exporter(vocabulary, as_source(texts, labels), vocabulary.values_for(binary, tfidf), keep)
    write_export(exporter, path, output_format)
    return ExportSummary(exporter.documents, exporter.empty)


def write_export(
    exporter: "Exporter", path: PathLike, output_format: str | None, other_inputs: Sequence[str] = ()
) -> None:
    form, inputs = _format_of(path, output_format, exporter.values), [*exporter.source.files, *other_inputs]
    if exporter.keeps_columns and form.holds != "table":
        raise InputError(f"{option('keep')} is for tables; write .parquet or .csv")
    with _to_standard_output(form) if path == STANDARD_OUTPUT else _to_files(Path(path), form, inputs) as scratch:
        form.write(exporter.terms() if form.holds == "text" else exporter.matrices(), exporter.vocabulary, scratch)


def _format_of(path: PathLike, output_format: str | None, values: Values) -> Format:
    if output_format is not None:
        check_choice("output_format", output_format, [suffix[1:] for suffix in EXPORTS if suffix])
        form = EXPORTS[f".{output_format}"]
    else:
        form = EXPORTS[".txt" if path == STANDARD_OUTPUT else suffix_of(path, EXPORTS)]
    if form.holds == "text" and values is Values.GROUPS:
        raise InputError(
            "groups are columns of numbers, which text cannot hold; write .parquet, .csv, .npz, .svm or .arff"
        )
    if form.holds == "text" and values is not Values.PRESENCE:
        raise InputError(
            f"{values.option()} is for matrices and tables; text keeps every repeat anyway, so leave it out"
        )
    return form


class Exporter:
    """Each batch with its matrix or with its terms. The documents are counted as they pass."""

    def __init__(self, vocabulary: Vocabulary, source: Source, values: Values, keep: Kept = ()) -> None:
        is_frame = isinstance(keep, Mapping) or hasattr(keep, "columns")
        self._frame = _as_table(keep) if is_frame else None
        self._names = () if is_frame else tuple(as_list(keep))
        COLUMNS.check("keep", self._names)
        if self._names and isinstance(source, InFiles):
            source = source.with_options(keep=self._names)
        self.vocabulary, self.source, self.values = vocabulary, source, values
        self.keeps_columns = is_frame or bool(self._names)
        self.documents = self.empty = 0

    def matrices(self) -> MatrixBlocks:
        def with_matrix(batch: Batch) -> tuple[Batch, sparse.csr_matrix]:
            return batch, sparse.csr_matrix(self.vocabulary.rows(batch.text_column, self.values))

        for batch, matrix in thread_map(with_matrix, self._batches()):
            self.empty += int((matrix.getnnz(1) == 0).sum())
            yield batch, matrix

    def terms(self) -> texts.TermBlocks:
        def with_terms(batch: Batch) -> tuple[Batch, list[list[str]]]:
            return batch, self.vocabulary.kept_terms(batch.text_column)

        for batch, terms in thread_map(with_terms, self._batches()):
            self.empty += terms.count([])
            yield batch, terms

    def _batches(self) -> Iterator[Batch]:
        """The batches, with each class as the vocabulary spells it."""
        classes, seen = self.vocabulary.counts.classes, set[ClassName]()
        spelled = speller(classes)
        for batch in self.vocabulary.batches(self.source):
            labels = batch.label_column.map(spelled)
            seen.update(name for label in labels.values for name in classes_of(label))
            batch = replace(batch, label_column=labels)
            yield replace(batch, kept=self._kept(batch))
            self.documents += len(batch)
        if self._frame is not None and len(self._frame) > self.documents:
            raise InputError(f"{option('keep')} has {len(self._frame):,} rows for {self.documents:,} texts")
        if lacking := seen.difference(classes):
            warn(f"classes that the vocabulary lacks: {listed(sorted(map(str, lacking)))}")

    def _kept(self, batch: Batch) -> dict[str, pa.Array]:
        """The columns to carry across, for the next batch."""
        if self._frame is not None:
            if len(rows := self._frame.slice(self.documents, len(batch))) < len(batch):
                raise InputError(f"{option('keep')} has {len(self._frame):,} rows, and there are more texts")
            return {name: column.combine_chunks() for name, column in zip(rows.column_names, rows.columns, strict=True)}
        kept, stored = dict[str, pa.Array](), iter(batch.kept.items())  # in the order of their names
        for name in self._names:
            if name in OWN_COLUMNS and name not in map(name_key, batch.kept):
                labels = (label_text(label, self.vocabulary.counts.multilabel) for label in batch.labels)
                kept[str(name)] = arrays.strings(list(labels) if name == "label" else batch.places())
            elif batch.kept:
                kept.update([next(stored)])
            else:
                raise InputError(f"{option('keep')}: these documents have no column {name!r}, only label and document")
        return kept


def _as_table(frame: object) -> pa.Table:
    try:
        if hasattr(frame, "reset_index"):  # pandas, whose index is no column
            frame = frame.reset_index(drop=True)
        return pa.table(cast(dict[str, pa.Array], frame))
    except (pa.ArrowException, TypeError, ValueError) as error:
        raise InputError(f"{option('keep')}: cannot take these columns ({error}); give each one type") from None


@contextmanager
def _to_files(path: Path, form: Format, inputs: list[str]) -> Iterator[Path]:
    others = {suffix: texts.beside(path, suffix) for suffix in form.beside}
    for output in (path, *others.values()):
        check_output(output, inputs)
    if form is FOLDERS and path.exists() and (not path.is_dir() or any(path.iterdir())):
        raise InputError(f"{path} exists already; give a new folder, as nothing is deleted")
    if form is not FOLDERS and path.is_dir():
        raise InputError(f"{path} is a folder; give the name of a file")
    with ExitStack() as stack:
        scratch = stack.enter_context(replacing(path))
        yield scratch
        for suffix, other in others.items():
            texts.beside(scratch, suffix).replace(stack.enter_context(replacing(other)))


@contextmanager
def _to_standard_output(form: Format) -> Iterator[Path]:
    """Write to a scratch file and then print that, so that a late error leaves no half of the output."""
    is_read_by_people = sys.stdout.isatty() or not hasattr(sys.stdout, "buffer")  # the latter in a notebook
    if is_read_by_people and form in (EXPORTS[".npz"], EXPORTS[".parquet"]):
        raise InputError(
            "this format is binary, so it cannot be shown; redirect the output, or give the name of a file"
        )
    with tempfile.TemporaryDirectory(prefix="textgain-") as folder:
        yield (scratch := Path(folder, "output"))
        with scratch.open("rb") as file:
            if is_read_by_people:
                sys.stdout.writelines(printable(line.decode().removesuffix("\n")) + "\n" for line in file)
            else:
                shutil.copyfileobj(file, sys.stdout.buffer)
        sys.stdout.flush()
