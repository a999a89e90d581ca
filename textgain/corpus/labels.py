"""Labels as a column. They repeat, so each distinct one is read and checked once."""

import re
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textgain._utils import arrays
from textgain._utils.arrays import Ints, Mask
from textgain._utils.errors import InputError
from textgain._utils.wording import listed, option

ClassName = Hashable  # a string from a file; in the library, whatever the user's labels are
Label = Any  # one class, or a tuple of classes; None for unlabelled text


@dataclass(frozen=True, eq=False)
class Labels:
    """A dictionary-encoded column: document i has the label `values[codes[i]]`. Every value is used."""

    codes: Ints
    values: list[Label]

    @staticmethod
    def of(labels: Sequence[Label]) -> "Labels":
        positions = {label: position for position, label in enumerate(dict.fromkeys(labels))}
        return Labels(np.fromiter(map(positions.__getitem__, labels), np.int32, len(labels)), list(positions))

    @staticmethod
    def of_arrow(column: pa.Array) -> "Labels":
        """The values as they are stored: a list stays a list, and a null is None."""
        if isinstance(column, pa.DictionaryArray):
            column = column.dictionary.cast(_without_views(column.type.value_type)).take(column.indices)
        if isinstance(column, pa.RunEndEncodedArray):
            column = pc.run_end_decode(column)
        keys = column
        if hasattr(column.type, "value_type"):  # Arrow cannot hash lists
            lists, mark = column.cast(pa.large_list(pa.large_string())), arrays.string("\x1f")
            lengths = pc.list_value_length(lists).cast(pa.large_string())  # which tell [] from [""]
            keys = pc.binary_join_element_wise(lengths, pc.binary_join(lists, mark), mark)
        encoded = keys.dictionary_encode(null_encoding="encode")
        codes = arrays.to_numpy(encoded.indices)
        examples = np.empty(len(encoded.dictionary), np.intp)
        examples[codes] = np.arange(len(codes))
        return Labels(codes, [column[row].as_py() for row in examples.tolist()])

    @staticmethod
    def repeated(label: Label, times: int) -> "Labels":
        return Labels(np.zeros(times, np.int32), [label])

    @staticmethod
    def concatenate(parts: Sequence["Labels"]) -> "Labels":
        merged = Labels.of([value for part in parts for value in part.values])
        starts = arrays.offsets_of([len(part.values) for part in parts])
        codes = [merged.codes[start + part.codes] for part, start in zip(parts, starts, strict=False)]
        return Labels(np.concatenate(codes), merged.values)

    def __len__(self) -> int:
        return len(self.codes)

    def __iter__(self) -> Iterator[Label]:
        return map(self.values.__getitem__, self.codes.tolist())

    def take(self, rows: Ints | slice) -> "Labels":
        used, codes = arrays.distinct(self.codes[rows])
        return Labels(codes, [self.values[code] for code in used.tolist()])

    def map(self, change: Callable[[Label], Label]) -> "Labels":
        return Labels(self.codes, list(map(change, self.values)))

    def cleaned(self, clean: Callable[[Any, int], Label]) -> "Labels":
        """As `map`, where `clean` also gets the first row with the value, to name in an error."""
        return Labels(self.codes, list(map(clean, self.values, self.first_rows())))

    def where(self, test: Callable[[Label], bool]) -> Mask:
        return np.array(list(map(test, self.values)), bool)[self.codes]

    def first_rows(self) -> list[int]:
        """For each value, the first row that has it."""
        rows = np.empty(len(self.values), np.intp)
        rows[self.codes[::-1]] = np.arange(len(self))[::-1]
        return rows.tolist()


def classes_of(label: Label) -> tuple[Any, ...]:
    return label if isinstance(label, tuple) else () if label is None else (label,)


def label_of(classes: Iterable[Any]) -> Label:
    """The reverse of `classes_of`: one class stands alone, and any other number of them as a sorted tuple."""
    ordered = sorted_classes(classes)
    return ordered[0] if len(ordered) == 1 else tuple(ordered)


def label_parts(label: object, place: str, is_cell: bool) -> list[object]:
    """What a label lists, or else the label alone, with None for what is missing.

    `is_cell` tells a cell of a file from a value in memory, as the way out of an error differs.
    """
    parts = label if isinstance(label, list) else [label]
    nested = (list, dict, tuple) if is_cell else (list, dict)  # in memory, a tuple may be a class
    if any(isinstance(part, nested) for part in parts):
        other_column = f", or give another {option('label')}" if is_cell else ""
        raise InputError(f"{place}: the label is a nested value; use a string or a list{other_column}")
    if _is_indicator_row(parts):
        way_out = "give an indicator matrix as a NumPy array"
        if is_cell:
            way_out = "list the names of the document's classes instead"
        raise InputError(f"{place}: the label is a row of 0 and 1; {way_out}")
    return [None if is_missing(part) or part == "" else part for part in parts]


def whole_number(name: ClassName) -> int | None:
    """The number that a class spells, as 3 and 3.0 do. A code such as 007 spells none."""
    found = re.fullmatch(r"(0|-?[1-9][0-9]{0,8})(\.0+)?", str(name))
    return int(found[1]) if found else None


def speller(classes: Collection[ClassName]) -> Callable[[Label], Label]:
    """A function that spells a label as these classes are spelled, so that a training file and a test file agree."""
    by_text = {str(name): name for name in classes}
    by_number: dict[int | None, ClassName] = {whole_number(name): name for name in classes}
    by_number.pop(None, None)

    def spelled(label: Label) -> Label:
        names = [by_text.get(str(name), by_number.get(whole_number(name), name)) for name in classes_of(label)]
        return tuple(dict.fromkeys(names)) if isinstance(label, tuple) else next(iter(names), None)

    return spelled


def is_missing(value: object) -> bool:
    # pandas.NA refuses to be compared.
    return (
        value is None or type(value).__name__ in ("NAType", "NaTType") or (isinstance(value, Real) and value != value)
    )


def _is_indicator_row(label: Sequence[object]) -> bool:
    """A list of classes names none twice, so [1, 0, 1] must mean something else."""
    spellings = set(map(str, label))
    return len(label) > len(spellings) and spellings <= {"0", "1", "0.0", "1.0", "True", "False"}


def sorted_classes(classes: Iterable[Any]) -> list[Any]:
    """Sums run over classes in this order, so that rounding cannot depend on the order of documents."""
    distinct = set(classes)
    try:
        return sorted(distinct, key=lambda name: (isinstance(name, str), name))
    except TypeError:
        raise InputError(f"labels such as {listed(map(repr, distinct), 2)} have no order; give them as text") from None


def _without_views(kind: pa.DataType) -> pa.DataType:
    # Polars hands over string views, which Arrow's `take` lacks.
    return pa.large_string() if kind == pa.string_view() else kind
