"""Dask's DataFrames, Series and Bags, a partition at a time."""

from collections.abc import Iterator, Mapping
from typing import Any

from textgain.corpus.batch import Batch
from textgain.corpus.layout import named_layout
from textgain.corpus.memory import memory_batches
from textgain.corpus.options import ReadOptions
from textgain.errors import InputError, listed


def is_dask(value: Any) -> bool:
    return hasattr(type(value), "to_delayed")


def partitions(texts: Any, labels: Any) -> list[tuple[Any, Any]]:
    """Each partition's texts and labels, not yet computed."""
    if labels is None:
        return [(part, None) for part in texts.to_delayed()]
    if not is_dask(labels) or labels.npartitions != texts.npartitions:
        raise InputError("Dask texts need Dask labels in the same partitions, such as two columns of one DataFrame")
    return list(zip(texts.to_delayed(), labels.to_delayed(), strict=True))


def partition_batches(texts: Any, labels: Any, labelled: bool) -> Iterator[Batch]:
    """Without labels beside it, a partition holds them itself: in a column, in dicts, or in (text, label) pairs."""
    if labels is not None:
        return memory_batches(texts, labels)
    if hasattr(texts, "columns"):
        text, label = _columns(list(texts.columns), labelled)
        return memory_batches(texts[text], None if label is None else texts[label])
    items = list(texts)
    if items and isinstance(items[0], Mapping):
        text, label = _columns(list(dict.fromkeys(key for item in items for key in item)), labelled)
        return memory_batches([item.get(text) for item in items], label and [item.get(label) for item in items])
    if items and all(isinstance(item, tuple) and len(item) == 2 for item in items):
        return memory_batches(*zip(*items, strict=True))
    if items and labelled:
        raise InputError("the Dask collection holds no labels; give them as y, or give (text, label) pairs")
    return memory_batches(items)


def _columns(names: list[Any], labelled: bool) -> tuple[Any, Any]:
    layout = named_layout(list(map(str, names)), ReadOptions(), "the Dask collection")
    text = layout.text or [0] * (len(names) == 1)
    if not text or (labelled and not layout.label):
        raise InputError(f"cannot tell the text and the label among {listed(names)}; give the two columns as X and y")
    return names[text[0]], names[layout.label[0]] if layout.label else None
