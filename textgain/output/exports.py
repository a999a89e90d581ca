"""A corpus under a vocabulary, for any trainer. Every writer streams, and keeps each row traceable."""

import shutil
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from textgain._utils.errors import InputError, check_choice, check_flag
from textgain._utils.files import PathLike, check_output, replacing, suffix_of
from textgain._utils.parallel import thread_map
from textgain._utils.settings import takes
from textgain.corpus.batch import Batch
from textgain.corpus.inputs import LabelsLike
from textgain.output import matrices, texts
from textgain.sources import SourceLike, as_source
from textgain.vocabulary.vocabulary import Vocabulary

STANDARD_OUTPUT = "-"


class Export(NamedTuple):
    # It takes the blocks, the vocabulary and a scratch path. A block is a batch with its matrix, or with its terms.
    write: Callable[[Iterator[tuple[Batch, Any]], Vocabulary, Path], None]
    is_matrix: bool
    beside: tuple[str, ...] = ()  # the suffixes of the other files that it writes


EXPORTS = {
    ".npz": Export(matrices.write_npz, is_matrix=True),
    ".svm": Export(matrices.write_svmlight, is_matrix=True, beside=(texts.PLACES, texts.CLASSES)),
    ".arff": Export(matrices.write_arff, is_matrix=True),
    ".jsonl": Export(texts.write_jsonl, is_matrix=False),
    ".txt": Export(texts.write_fasttext, is_matrix=False, beside=(texts.PLACES,)),
    ".ft": Export(texts.write_fasttext, is_matrix=False, beside=(texts.PLACES,)),
    "": Export(texts.write_folders, is_matrix=False),
}


class Exported(NamedTuple):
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
) -> Exported:
    """Write texts under a vocabulary.

    Parameters
    ----------
    vocabulary : such as a fitted selector's `vocabulary_`.
    texts, labels : as in `KeywordSelector`. Labels may be absent.
    path : its name tells the format. .npz, .svm and .arff hold the matrix; .jsonl, .txt (fastText) and a new folder
        hold the kept terms as text. "-" is standard output, as .txt by default.
    output_format : such as "svm", whatever the name.
    binary : whether a matrix holds presence, or how often each term occurs.
    """
    form, source = export_format(path, output_format, binary), as_source(texts, labels)
    return export_batches(vocabulary, vocabulary.batches(source), path, form, source.files, binary)


def export_format(path: PathLike, output_format: str | None, binary: bool) -> Export:
    check_flag("binary", binary)
    if output_format is not None:
        check_choice("output_format", output_format, [suffix[1:] for suffix in EXPORTS if suffix])
    suffix = f".{output_format}" if output_format else ".txt" if path == STANDARD_OUTPUT else suffix_of(path, EXPORTS)
    if not binary and not EXPORTS[suffix].is_matrix:
        raise InputError("--counts is for .npz, .svm and .arff; text keeps every repeat anyway, so leave it out")
    return EXPORTS[suffix]


def export_batches(
    vocabulary: Vocabulary, batches: Iterable[Batch], path: PathLike, form: Export, inputs: Any, binary: bool
) -> Exported:
    documents = empty = 0

    def work(batch: Batch) -> tuple[Batch, Any]:
        if form.is_matrix:
            return batch, vocabulary.rows(batch.text_column, binary)
        return batch, vocabulary.kept_terms(batch.text_column)

    def blocks() -> Iterator[tuple[Batch, Any]]:
        nonlocal documents, empty
        for batch, block in thread_map(work, batches):
            documents += len(batch)
            empty += int((block.getnnz(1) == 0).sum()) if form.is_matrix else block.count([])
            yield batch, block

    with _to_standard_output() if path == STANDARD_OUTPUT else _to_files(Path(path), form, inputs) as scratch:
        form.write(blocks(), vocabulary, scratch)
    return Exported(documents, empty)


@contextmanager
def _to_files(path: Path, form: Export, inputs: Any) -> Iterator[Path]:
    others = {suffix: texts.beside(path, suffix) for suffix in form.beside}
    for output in (path, *others.values()):
        check_output(output, inputs)
    if form is EXPORTS[""] and path.exists() and (not path.is_dir() or any(path.iterdir())):
        raise InputError(f"{path} exists already; give a new folder, as nothing is deleted")
    if form is not EXPORTS[""] and path.is_dir():
        raise InputError(f"{path} is a folder; give the name of a file")
    with ExitStack() as stack:
        scratch = stack.enter_context(replacing(path))
        yield scratch
        for suffix, other in others.items():
            texts.beside(scratch, suffix).replace(stack.enter_context(replacing(other)))


@contextmanager
def _to_standard_output() -> Iterator[Path]:
    """Through a scratch file, so that a late error leaves no half of the output."""
    with tempfile.TemporaryDirectory(prefix="textgain-") as folder:
        yield (scratch := Path(folder, "output"))
        with scratch.open("rb") as file:
            shutil.copyfileobj(file, sys.stdout.buffer)
        sys.stdout.flush()
