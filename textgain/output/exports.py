"""A corpus under a vocabulary, for any trainer. Every writer streams, and keeps each row traceable."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any, NamedTuple

from textgain.corpus import Corpus, as_batches
from textgain.corpus.batch import Batch
from textgain.errors import InputError
from textgain.files import PathLike, check_output, replacing, suffix_of
from textgain.matrix import kept_terms
from textgain.output import matrices, texts
from textgain.parallel import thread_map
from textgain.vocabulary import Vocabulary

# Each takes the blocks, the vocabulary and a scratch path. A block is a batch with its matrix, or with its terms.
Writer = Callable[[Iterator[tuple[Batch, Any]], Vocabulary, Path], None]
MATRIX_WRITERS: dict[str, Writer] = {
    ".npz": matrices.write_npz,
    ".svm": matrices.write_svmlight,
    ".arff": matrices.write_arff,
}
TEXT_WRITERS: dict[str, Writer] = {
    ".jsonl": texts.write_jsonl,
    ".txt": texts.write_fasttext,
    ".ft": texts.write_fasttext,
    "": texts.write_folders,
}
SUFFIXES = (*MATRIX_WRITERS, *TEXT_WRITERS)


class Exported(NamedTuple):
    documents: int
    empty: int  # the documents that hold no term of the vocabulary


def export(
    vocabulary: Vocabulary, texts: Any, labels: Any = None, *, path: PathLike, binary: bool = True, jobs: Any = None
) -> Exported:
    """Write texts under a vocabulary, in the format that the path's name tells. Labels may be absent.

    .npz, .svm and .arff hold the matrix. .jsonl, .txt (fastText) and a new folder hold the kept terms as text.
    """
    inputs = texts.files if isinstance(texts, Corpus) else []
    return export_batches(
        vocabulary, as_batches(texts, labels, labelled=False, columns=vocabulary.columns), path, inputs, binary, jobs
    )


def export_batches(
    vocabulary: Vocabulary, batches: Iterable[Batch], path: PathLike, inputs: Any, binary: bool, jobs: Any
) -> Exported:
    suffix = suffix_of(path, SUFFIXES)
    writer, documents, empty = {**MATRIX_WRITERS, **TEXT_WRITERS}[suffix], 0, 0
    outputs = [Path(path), *([texts.places_path(Path(path))] if writer is texts.write_fasttext else [])]
    for output in outputs:
        check_output(output, inputs)
    if not suffix and outputs[0].exists() and (not outputs[0].is_dir() or any(outputs[0].iterdir())):
        raise InputError(f"{path} exists already; give a new folder, as nothing is deleted")

    def work(batch: Batch) -> tuple[Batch, Any]:
        if suffix in MATRIX_WRITERS:
            return batch, vocabulary.rows(batch.text_column, binary)
        return batch, kept_terms(batch.text_column, vocabulary.tokenizer, vocabulary.counts.terms)

    def blocks() -> Iterator[tuple[Batch, Any]]:
        nonlocal documents, empty
        for batch, block in thread_map(work, batches, jobs):
            documents += len(batch)
            empty += int((block.getnnz(1) == 0).sum()) if suffix in MATRIX_WRITERS else block.count([])
            yield batch, block

    with ExitStack() as stack:
        scratch, *others = [stack.enter_context(replacing(output)) for output in outputs]
        writer(blocks(), vocabulary, scratch)
        for other in others:
            texts.places_path(scratch).replace(other)
    return Exported(documents, empty)
