"""Labels: how a cell spells one, and a column that holds each distinct one once."""

import json
import math
import re
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import repeat
from numbers import Real
from typing import Any, cast
from unicodedata import normalize

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textgain._utils import arrays
from textgain._utils.arrays import Ints, Mask, Strings
from textgain._utils.errors import InputError
from textgain._utils.wording import listed, option

ClassName = Hashable  # a string from a file; in the library, whatever the user's labels are
Label = Any  # one class, or a tuple of classes; None for unlabelled text

JSON_ENCODER = json.JSONEncoder(ensure_ascii=False, default=str)
KEPT_WHOLE = ("", "none")  # as the separator, these keep a cell as one class
ITEM = r"""'[^'\\]*'|"[^"\\]*"|-?\d++"""
WRITTEN_LIST = re.compile(rf"""(?:\[|[({{](?=['"]))\s*(?:(?:{ITEM}),?\s*)*[\])}}]""")  # as Python or JSON writes one
WRITTEN_OBJECT = re.compile(r"""(?:\[\s*)?\{\s*(?:"[^"]*"|'[^']*')\s*:""")
BRACKETED = r"[(\[（]\w[^()\[\]（）]*[)\]）]"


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
        """Encode a column with its values as they are stored: a list stays a list, and a null is None."""
        column = _decoded(without_views(column))
        encoded = _hashable(column).dictionary_encode(null_encoding="encode")
        codes = arrays.to_numpy(encoded.indices)
        examples = np.empty(len(encoded.dictionary), np.intp)
        examples[codes] = np.arange(len(codes))
        return Labels(codes, python_values(column.take(arrays.to_arrow(examples))))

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

    def cleaned(self, clean: Callable[[Label, int], Label]) -> "Labels":
        """Change each value by a function that also gets the first row with that value, to name in an error."""
        return Labels(self.codes, list(map(clean, self.values, self.first_rows())))

    def joined(self, other: "Labels") -> "Labels":
        """Give each row the classes of both columns, or no label if either has none."""
        pairs, codes = arrays.distinct(arrays.paired(self.codes, other.codes))
        both = [(self.values[own], other.values[more]) for own, more in zip(*arrays.unpaired(pairs), strict=True)]
        return Labels(codes, [None if None in (a, b) else label_of(classes_of(a) + classes_of(b)) for a, b in both])

    def where(self, test: Callable[[Label], bool]) -> Mask:
        return np.array(list(map(test, self.values)), bool)[self.codes]

    def first_rows(self) -> list[int]:
        """Find the first row that has each value."""
        rows = np.empty(len(self.values), np.intp)
        rows[self.codes[::-1]] = np.arange(len(self))[::-1]
        return rows.tolist()


def classes_of(label: Label) -> tuple[Any, ...]:
    return label if isinstance(label, tuple) else () if label is None else (label,)


def label_of(classes: Iterable[Any]) -> Label:
    """Make a label of some classes: one class stands alone, and any other number of them as a sorted tuple."""
    ordered = sorted_classes(classes)
    return ordered[0] if len(ordered) == 1 else tuple(ordered)


def sorted_classes(classes: Iterable[Any]) -> list[Any]:
    """Put classes in the order in which sums run, so that rounding cannot depend on the order of documents."""
    distinct = set(classes)
    try:
        texts = {name for name in distinct if isinstance(name, str)}
        return sorted(distinct - texts) + sorted(texts)
    except TypeError:
        raise InputError(f"labels such as {listed(map(repr, distinct), 2)} have no order; give them as text") from None


def is_missing(value: object) -> bool:
    # pandas.NA refuses to be compared.
    return (
        value is None or type(value).__name__ in ("NAType", "NaTType") or (isinstance(value, Real) and value != value)
    )


def spelling_of(value: object) -> str:
    """Spell a stored value as text, alike for every format.

    A number goes by its value, as most formats keep nothing else: 5.0 is `5`. Whatever is missing is empty.
    """
    if isinstance(value, float):
        return str(int(value)) if value.is_integer() else str(value) if math.isfinite(value) else ""
    if isinstance(value, bool | list | dict):
        return JSON_ENCODER.encode(value)
    return value.decode(errors="replace") if isinstance(value, bytes) else "" if value is None else str(value)


def spellings_of(column: pa.Array) -> Strings:
    """Spell every cell of an Arrow column as `spelling_of` does."""
    column = _decoded(column)
    if is_nested(column):
        return arrays.strings(list(map(spelling_of, python_values(column))))
    texts = arrays.as_strings(column)
    if not (pa.types.is_floating(column.type) or pa.types.is_decimal(column.type)):
        return texts
    distinct, codes = arrays.encode(texts)  # by way of text, so that the 0.1 of a float32 stays 0.1
    numbers = [text if text.isdigit() else float(text or "nan") for text in arrays.to_list(distinct)]
    return arrays.take(arrays.strings(list(map(spelling_of, numbers))), codes)


def label_of_cell(cell: object, separator: str | None, place: str) -> Label:
    """Read the label in a file's cell: a text, a number, a truth value, or a list, be it stored or written out."""
    if isinstance(cell, str) and separator not in KEPT_WHOLE:
        if WRITTEN_OBJECT.match(cell):
            raise InputError(
                f"{place}: the label {listed([cell])} is a JSON object, not a class; write the class's name or a list"
                " of names in its place, or remove the row if it is no document"
            )
        cell = unwritten(cell)
    if isinstance(cell, dict) and cell:
        raise InputError(
            f"{place}: the label is a nested value, with the fields {listed(cell)}; give {option('label')} the"
            " column's name, a dot and a field's name"
        )
    parts = label_parts(cell, place, "list the names of the document's classes instead")
    classes = set[str]().union(*map(_classes_in, parts, repeat(separator)))
    return label_of(classes) if classes or cell == [] else None


@lru_cache(2**16, typed=True)  # lists of labels differ, but their items recur
def _classes_in(part: object, separator: str | None) -> set[str]:
    return {normalize("NFC", name).strip() for name in split_label(spelling_of(part), separator)} - {""}


def label_parts(label: object, place: str, instead_of_flags: str) -> list[object]:
    """List what a label holds. Refuse one that is no class or list of classes."""
    parts = label if isinstance(label, list) else [label]
    if any(issubclass(kind, list | dict) for kind in set(map(type, parts))):
        raise InputError(f"{place}: the label is a nested value; use a string or a list of strings")
    are_flags = all(spelling_of(part) in ("0", "1", "true", "false") for part in parts)
    if are_flags and len(parts) > len(set(map(spelling_of, parts))):  # a list names no class twice
        raise InputError(f"{place}: the label is a row of 0 and 1; {instead_of_flags}")
    return parts


def unwritten(cell: str) -> str | list[str]:
    """Read back a list that was written out, as `['a', 'b']`. Any other text stays as it is."""
    if not WRITTEN_LIST.fullmatch(cell):
        return cell
    return [name[1:-1] if name[0] in "'\"" else name for name in re.findall(ITEM, cell)]


def split_label(cell: str, separator: str | None) -> list[str]:
    """Cut a cell at each separator that stands outside brackets: `Money (fees, refunds), Other` has two parts."""
    if separator is None or separator in KEPT_WHOLE or separator not in cell:
        return [cell]
    marks = re.finditer(f"({re.escape(separator)})|{BRACKETED}", cell)
    edges = [0, *(edge for mark in marks if mark[1] for edge in mark.span()), len(cell)]
    return [cell[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]


def fold(label: str) -> str:
    """Strip a label of letter case, full-width forms, and the period that ends a sentence."""
    folded = normalize("NFKC", label).casefold()
    return folded.rstrip(".。") or folded


def whole_number(name: ClassName) -> int | None:
    """Find the number that a class spells, as 3 and 3.0 do. A code such as 007 spells none."""
    found = re.fullmatch(r"(0|-?[1-9][0-9]{0,8})(\.0+)?", str(name))
    return int(found[1]) if found else None


def speller(classes: Collection[ClassName]) -> Callable[[Label], Label]:
    """Make a function that spells a label as these classes are spelled, so that training and test files agree."""
    by_text = {str(name): name for name in classes}
    by_number: dict[int | None, ClassName] = {whole_number(name): name for name in classes}
    by_number.pop(None, None)

    def spelled(label: Label) -> Label:
        names = [by_text.get(str(name), by_number.get(whole_number(name), name)) for name in classes_of(label)]
        return tuple(dict.fromkeys(names)) if isinstance(label, tuple) else next(iter(names), None)

    return spelled


def is_nested(column: pa.Array) -> bool:
    return pa.types.is_nested(column.type) or isinstance(column.type, pa.JsonType)


def python_values(column: pa.Array) -> list[Any]:
    if isinstance(column.type, pa.JsonType):
        return json.loads(f"[{','.join(cell or 'null' for cell in column.to_pylist())}]")
    return column.to_pylist(maps_as_pydicts="lossy")


def without_views(column: pa.Array) -> pa.Array:
    """Replace string views and run-end encoding, which most of Arrow's functions lack."""

    def plain(kind: pa.DataType) -> pa.DataType:
        if "string_view" not in str(kind):
            return kind
        if isinstance(kind, pa.DictionaryType):
            return pa.dictionary(pa.int32(), pa.large_string())
        if isinstance(kind, pa.StructType):
            return pa.struct([(own.name, plain(own.type)) for own in kind])
        return pa.large_list(plain(kind.value_type)) if hasattr(kind, "value_type") else pa.large_string()

    column = pc.run_end_decode(column) if isinstance(column, pa.RunEndEncodedArray) else column
    return column.cast(plain(column.type))


def _decoded(column: pa.Array) -> pa.Array:
    return column.dictionary_decode() if isinstance(column, pa.DictionaryArray) else column


def _hashable(column: pa.Array) -> pa.Array:
    """Stand in for a column by one whose equal cells Arrow can find, as it cannot hash nested values."""
    if isinstance(column, pa.ExtensionArray):
        return column.storage
    if (
        not hasattr(column.type, "value_type")
        or pa.types.is_nested(column.type.value_type)
        or "binary" in str(column.type)
    ):
        return spellings_of(column) if is_nested(column) else column
    lists, mark = cast(pa.LargeListArray, column.cast(pa.large_list(column.type.value_type))), arrays.string("\x1f")
    items = pa.LargeListArray.from_arrays(lists.offsets, arrays.as_strings(lists.values))
    lengths = pc.list_value_length(lists).cast(pa.large_string())  # which tell [] from [""], and both from a null
    return pc.binary_join_element_wise(lengths, pc.binary_join(items, mark), mark)
