"""Dask's DataFrames, Series and Bags, a partition at a time."""

from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from textgain._utils.errors import InputError
from textgain._utils.wording import listed
from textgain.corpus.batch import Batch
from textgain.corpus.inputs import LabelsLike, TextsLike, is_dask, memory_batches
from textgain.corpus.labels import Label, label_of, unwritten
from textgain.corpus.layout import named_layout
from textgain.corpus.options import ReadOptions

TEXT = "text"


@dataclass
class LabelledPartition:
    texts: TextsLike
    labels: LabelsLike


def partitions(texts: Any, labels: Any) -> list[Any]:
    """List the partitions, each with its labels if there are any, and not yet computed.

    Two columns are joined first. Apart, each would be shuffled on its own, and the texts would meet other labels.
    """
    texts, labels = _as_lists(texts), _as_lists(labels)
    if labels is None:
        return list(texts.to_delayed())
    if not is_dask(labels) or labels.npartitions != texts.npartitions or _is_frame(labels) != _is_frame(texts):
        raise InputError("Dask texts need Dask labels in the same partitions, such as two columns of one DataFrame")
    if not _is_frame(texts):  # bags or arrays, whose order is fixed
        from dask import delayed

        return list(map(delayed(LabelledPartition), texts.to_delayed(), labels.to_delayed()))
    if texts.ndim > 1 and len(texts.columns) != 1:
        raise InputError(f"texts must be one column, not {len(texts.columns)}; pick one, or join them first")
    frame = (texts[texts.columns[0]] if texts.ndim > 1 else texts).to_frame(TEXT)
    names = list(labels.columns) if labels.ndim > 1 else ["label"]
    columns = {f"label {name}": labels[name] if labels.ndim > 1 else labels for name in names}
    return [part.pipe(_unjoined, names) for part in frame.assign(**columns).to_delayed()]


def _as_lists(collection: Any) -> Any:
    """Make a Bag's partitions lists. Python 3.14 cannot send an iterator between workers, and Dask then hangs."""
    return collection.map_partitions(list) if hasattr(type(collection), "pluck") else collection


def _is_frame(collection: object) -> bool:
    return hasattr(collection, "divisions")


def _unjoined(frame: Any, names: list[Hashable]) -> "LabelledPartition":
    return LabelledPartition(frame[TEXT], frame.iloc[:, 1:].set_axis(names, axis=1))


def partition_batches(texts: Any, labelled: bool) -> Iterator[Batch]:
    """Cut a computed partition into batches. Dask writes out a list as text, so such a label is read back."""

    def read_back(label: Label) -> Label:
        return label_of(classes) if isinstance(label, str) and isinstance(classes := unwritten(label), list) else label

    return (replace(batch, label_column=batch.label_column.map(read_back)) for batch in _batches(texts, labelled))


def _batches(texts: Any, labelled: bool) -> Iterator[Batch]:
    """Find a partition's labels: beside it, in a column, in dicts, or in (text, label) pairs."""
    if isinstance(texts, LabelledPartition):
        return memory_batches(texts.texts, texts.labels)
    if hasattr(texts, "columns"):
        text, label = _columns(list(texts.columns), labelled)
        return memory_batches(texts[text], None if label is None else texts[label])
    items = list(texts)
    if items and isinstance(items[0], Mapping):
        text, label = _columns(list(dict.fromkeys(key for item in items for key in item)), labelled)
        labels = None if label is None else [item.get(label) for item in items]
        return memory_batches([item.get(text) for item in items], labels)
    if any(isinstance(item, tuple) for item in items):
        if not all(isinstance(item, tuple) and len(item) == 2 for item in items):
            raise InputError("a tuple in a Dask Bag is a (text, label) pair; give ready tokens as a list")
        return memory_batches(*zip(*items, strict=True))
    if items and labelled:
        raise InputError("the Dask collection holds no labels; give them as y, or give (text, label) pairs")
    return memory_batches(items)


def _columns(names: list[Hashable], labelled: bool) -> tuple[Hashable, Hashable | None]:
    layout = named_layout(list(map(str, names)), ReadOptions(), "the Dask collection")
    text = layout.text or ([0] if len(names) == 1 else [])
    if not text or (labelled and not layout.label):
        raise InputError(f"cannot tell the text and the label among {listed(names)}; give the two columns as X and y")
    return names[text[0]], names[layout.label[0]] if layout.label else None
