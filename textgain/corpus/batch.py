"""The unit that every reader yields and every later stage takes."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from hashlib import blake2b
from typing import Any

Document = str | Sequence[str]  # text, or ready tokens
Label = Any  # one class, or a tuple of classes; None for unlabelled text
Record = tuple[Any, str, Label]  # spot, text, label

BATCH_SIZE = 2**21  # characters: large enough that most words repeat, small enough to share among cores
DOCUMENT_COST = 16  # counted for each document, so that empty ones also fill a batch


@dataclass
class Batch:
    texts: Sequence[Any]
    labels: Sequence[Label]
    source: str  # with a spot, it names a document: "news/" and "sport/1.txt", or "sms.tsv:" and 12
    spots: Sequence[Any]

    def places(self) -> list[str]:
        return [f"{self.source}{spot}" for spot in self.spots]


def batch_size(first: Document) -> int:
    """Chinese costs ten times as much a character, so its batches must be smaller to keep every core busy."""
    start = as_text(first[:60])
    return BATCH_SIZE // 10 if len(start.encode(errors="replace")) > 2 * len(start) else BATCH_SIZE


def batched(records: Iterable[Record], source: str) -> Iterator[Batch]:
    spots, texts, labels, size = [], [], [], 0
    for spot, text, label in records:
        if not size:
            limit = batch_size(text)
        spots.append(spot)
        texts.append(text)
        labels.append(label)
        size += len(text) + DOCUMENT_COST
        if size >= limit:
            yield Batch(texts, labels, source, spots)
            spots, texts, labels, size = [], [], [], 0
    if texts:
        yield Batch(texts, labels, source, spots)


def as_text(document: Document) -> str:
    return document if isinstance(document, str) else " ".join(document)


def fingerprint(text: str) -> bytes:
    """A short stand-in for a text; nothing for a blank one, as those are no copies of each other."""
    return blake2b(text.encode(errors="surrogatepass"), digest_size=16).digest() if text.strip() else b""


def classes_of(label: Label) -> tuple[Any, ...]:
    return label if isinstance(label, tuple) else () if label is None else (label,)


def is_indicator_row(label: Sequence[Any]) -> bool:
    """A list of classes names none twice, so [1, 0, 1] must mean something else."""
    return len(label) > len(set(map(str, label))) and set(map(str, label)) <= {"0", "1", "0.0", "1.0", "True", "False"}


def sorted_classes(classes: Iterable[Any]) -> list[Any]:
    """Sums run over classes in this order, so that rounding cannot depend on the order of documents."""
    return sorted(set(classes), key=lambda name: (isinstance(name, str), name))
