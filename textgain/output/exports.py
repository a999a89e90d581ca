"""A corpus under a vocabulary, for any trainer. Every writer streams, and keeps each row traceable."""

import shutil
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple

from scipy import sparse

from textgain._utils.errors import InputError, check_choice, check_flag
from textgain._utils.files import PathLike, check_output, replacing, suffix_of
from textgain._utils.parallel import thread_map
from textgain._utils.settings import takes
from textgain._utils.wording import IS_COMMAND, option
from textgain.corpus.batch import Batch
from textgain.corpus.inputs import LabelsLike
from textgain.output import matrices, texts
from textgain.output.spool import MatrixBlocks
from textgain.sources import SourceLike, as_source
from textgain.vocabulary.vocabulary import Vocabulary

STANDARD_OUTPUT = "-"


class MatrixFormat(NamedTuple):
    write: Callable[[MatrixBlocks, Vocabulary, Path], None]
    beside: tuple[str, ...] = ()  # the suffixes of the other files that it writes


class TextFormat(NamedTuple):
    write: Callable[[texts.TermBlocks, Vocabulary, Path], None]
    beside: tuple[str, ...] = ()


Format = MatrixFormat | TextFormat

FOLDERS = TextFormat(texts.write_folders)
EXPORTS: dict[str, Format] = {
    ".npz": MatrixFormat(matrices.write_npz),
    ".svm": MatrixFormat(matrices.write_svmlight, beside=(texts.PLACES, texts.CLASSES)),
    ".arff": MatrixFormat(matrices.write_arff),
    ".jsonl": TextFormat(texts.write_jsonl),
    ".txt": TextFormat(texts.write_fasttext, beside=(texts.PLACES,)),
    ".ft": TextFormat(texts.write_fasttext, beside=(texts.PLACES,)),
    "": FOLDERS,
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
    form, source = _format_of(path, output_format, binary), as_source(texts, labels)
    blocks = _Blocks(vocabulary, vocabulary.batches(source))
    with _to_standard_output() if path == STANDARD_OUTPUT else _to_files(Path(path), form, source.files) as scratch:
        if isinstance(form, MatrixFormat):
            form.write(blocks.matrices(binary), vocabulary, scratch)
        else:
            form.write(blocks.terms(), vocabulary, scratch)
    return Exported(blocks.documents, blocks.empty)


def _format_of(path: PathLike, output_format: str | None, binary: bool) -> Format:
    check_flag("binary", binary)
    if output_format is not None:
        check_choice("output_format", output_format, [suffix[1:] for suffix in EXPORTS if suffix])
        form = EXPORTS[f".{output_format}"]
    else:
        form = EXPORTS[".txt" if path == STANDARD_OUTPUT else suffix_of(path, EXPORTS)]
    if not binary and isinstance(form, TextFormat):
        given = option("counts") if IS_COMMAND.get() else option(binary=False)
        raise InputError(f"{given} is for .npz, .svm and .arff; text keeps every repeat anyway, so leave it out")
    return form


class _Blocks:
    """Each batch with its matrix or with its terms. The documents are counted as they pass."""

    def __init__(self, vocabulary: Vocabulary, batches: Iterable[Batch]) -> None:
        self.vocabulary, self.batches = vocabulary, batches
        self.documents = self.empty = 0

    def matrices(self, binary: bool) -> MatrixBlocks:
        def with_matrix(batch: Batch) -> tuple[Batch, sparse.csr_matrix]:
            return batch, self.vocabulary.rows(batch.text_column, binary)

        for batch, matrix in thread_map(with_matrix, self.batches):
            self.documents += len(batch)
            self.empty += int((matrix.getnnz(1) == 0).sum())
            yield batch, matrix

    def terms(self) -> texts.TermBlocks:
        def with_terms(batch: Batch) -> tuple[Batch, list[list[str]]]:
            return batch, self.vocabulary.kept_terms(batch.text_column)

        for batch, terms in thread_map(with_terms, self.batches):
            self.documents += len(batch)
            self.empty += terms.count([])
            yield batch, terms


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
def _to_standard_output() -> Iterator[Path]:
    """Through a scratch file, so that a late error leaves no half of the output."""
    with tempfile.TemporaryDirectory(prefix="textgain-") as folder:
        yield (scratch := Path(folder, "output"))
        with scratch.open("rb") as file:
            shutil.copyfileobj(file, sys.stdout.buffer)
        sys.stdout.flush()
