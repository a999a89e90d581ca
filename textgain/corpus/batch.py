"""The unit that every reader yields and every later stage takes."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from hashlib import blake2b
from itertools import islice, pairwise
from typing import TypeVar, cast

import numpy as np
import pyarrow as pa

from textgain._utils import arrays, limits
from textgain._utils.arrays import Ints, Strings
from textgain.corpus.labels import Label, Labels

Document = str | Sequence[str]  # text, or ready tokens
Texts = Strings | list[Document]  # one Arrow array; a list only where some document is ready tokens

Item = TypeVar("Item")

BATCH_SIZE = 2**22  # bytes: large enough that most words repeat, small enough to share among cores
SLICE_LENGTH = 64  # items that are checked and measured at a time, which then runs in C
DOCUMENT_COST = 16  # counted for each document, so that empty ones also fill a batch


@dataclass(frozen=True)
class Batch:
    """Some documents, as columns."""

    text_column: Texts
    label_column: Labels
    source: str  # with a spot, it names a document: "news/" and "sport/1.txt", or "sms.tsv, line " and 12
    spots: np.ndarray
    kept: Mapping[str, pa.Array] = field(default_factory=dict)  # other columns of the file, to carry into an export

    def __len__(self) -> int:
        return len(self.text_column)

    @property
    def texts(self) -> list[Document]:
        """The texts as Python strings, which the engine never needs."""
        return documents_of(self.text_column)

    @property
    def labels(self) -> list[Label]:
        return list(self.label_column)

    def place(self, row: int) -> str:
        return f"{self.source}{self.spots[row]}"

    def places(self) -> list[str]:
        return [f"{self.source}{spot}" for spot in self.spots.tolist()]

    def take(self, rows: Ints) -> "Batch":
        if len(rows) == len(self):
            return self
        texts = self.text_column
        texts = [texts[row] for row in rows] if isinstance(texts, list) else arrays.take(texts, rows)
        kept = {name: column.take(arrays.to_arrow(rows)) for name, column in self.kept.items()}
        return Batch(texts, self.label_column.take(rows), self.source, self.spots[rows], kept)

    def divided(self, at_least: int = 1) -> Iterator["Batch"]:
        """Cut into equal batches of about `at_least` times the usual size, and refuse a document past the limit."""
        sizes = sizes_of(self.text_column)
        if not len(sizes):
            return
        if sizes.max() > limits.MAX_DOCUMENT:
            raise limits.too_large(self.place(int(sizes.argmax())))
        for rows in even_runs(sizes + DOCUMENT_COST, at_least * BATCH_SIZE):
            kept = {name: column[rows] for name, column in self.kept.items()}
            yield Batch(self.text_column[rows], self.label_column.take(rows), self.source, self.spots[rows], kept)


def as_texts(documents: list[Document]) -> Texts:
    try:
        return arrays.strings(cast(list[str], documents))
    except TypeError:  # some document is a list of tokens
        return documents


def documents_of(texts: Texts) -> list[Document]:
    return texts if isinstance(texts, list) else list(arrays.to_list(texts))


def strings_of(texts: Texts) -> Strings:
    """Give texts as one Arrow array, with ready tokens joined by blanks."""
    return arrays.strings(list(map(as_text, texts))) if isinstance(texts, list) else texts


def sizes_of(texts: Texts) -> Ints:
    return arrays.lengths_of(texts) if isinstance(texts, list) else arrays.byte_lengths(texts)


def even_runs(sizes: Ints, usual: int) -> list[slice]:
    """Cut some items into runs that are as equal as may be, and of about the usual size."""
    ends = np.cumsum(sizes)
    count = max(round(ends[-1] / usual), 1)
    cuts = np.searchsorted(ends, np.arange(1, count) * ends[-1] / count)
    return [slice(start, end) for start, end in pairwise(sorted({0, *cuts.tolist(), len(sizes)}))]


def slices(items: Iterable[Item], length: int) -> Iterator[list[Item]]:
    items = iter(items)
    while some := list(islice(items, length)):
        yield some


def runs_by_size(parts: Iterable[list[Item]], size_of: Callable[[list[Item]], int]) -> Iterator[list[Item]]:
    """Join short lists into runs. A run ends once it has the size of a batch."""
    run: list[Item] = []
    size = 0
    for part in parts:
        run += part
        size += size_of(part)
        if size >= BATCH_SIZE:
            yield run
            run, size = [], 0
    if run:
        yield run


def batched(records: Iterable[tuple[str, Document, Label]], source: str) -> Iterator[Batch]:
    """Gather documents that come one at a time, each as its name, its text and its label."""

    def size_of(alone: list[tuple[str, Document, Label]]) -> int:
        [(_, document, _)] = alone
        return len(document) + DOCUMENT_COST

    # Singly, as any file may be large.
    for run in runs_by_size(([record] for record in records), size_of):
        names, documents, labels = zip(*run, strict=True)
        yield from Batch(as_texts(list(documents)), Labels.of(labels), source, np.array(names, object)).divided()


def as_text(document: Document) -> str:
    return document if isinstance(document, str) else " ".join(document)


def fingerprint(text: str) -> bytes:
    """Hash a text. A blank one gives nothing, as those are no copies of each other."""
    return blake2b(text.encode(errors="surrogatepass"), digest_size=16).digest() if text.strip() else b""
