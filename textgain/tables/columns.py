"""A table's columns, as arrays that are ready to be split."""

from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textgain._utils import arrays
from textgain._utils.arrays import Ints, Mask
from textgain.tables.numbers import whole

Values: TypeAlias = np.ndarray  # Floats in a numeric column, and Ints in a categorical one


@dataclass(frozen=True)
class Column:
    """Numbers, with NaN for missing; or codes into sorted `categories`, with the code past them for missing."""

    name: str
    values: Values
    categories: Any = None  # an Arrow array, or None for a numeric column

    @staticmethod
    def from_arrow(name: str, array: pa.Array | pa.ChunkedArray, categorical: bool = False) -> "Column":
        """Numbers are numeric, and every other type is categorical."""
        array = array.combine_chunks() if isinstance(array, pa.ChunkedArray) else array
        kind = array.type.value_type if pa.types.is_dictionary(array.type) else array.type
        if pa.types.is_nested(kind) or isinstance(kind, pa.BaseExtensionType):
            raise pa.ArrowNotImplementedError(kind)
        if (
            pa.types.is_floating(array.type)
            or pa.types.is_decimal(array.type)
            or (pa.types.is_integer(array.type) and not categorical)
        ):
            return Column(name, array.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False))
        as_text = pa.types.is_temporal(kind) or "binary" in str(kind)
        return Column.of_categories(name, array.cast(pa.large_string()) if as_text else array)

    @staticmethod
    def of_categories(name: str, array: pa.Array) -> "Column":
        if pa.types.is_null(array.type) or array.type == pa.string_view():
            array = array.cast(pa.large_string())
        encoded = array.dictionary_encode()
        dictionary = encoded.dictionary
        dictionary = dictionary.cast(pa.large_string()) if dictionary.type == pa.string_view() else dictionary
        indices = encoded.indices
        codes = (
            arrays.filled(indices.cast(pa.int32()), len(dictionary)) if indices.null_count else arrays.to_numpy(indices)
        )
        return Column(name, codes, dictionary).tidied()

    def tidied(self) -> "Column":
        """With each category once, in order; a null among them is missing."""
        categories = self.categories.drop_null().unique().sort()
        moved = np.full(len(self.categories) + 1, len(categories), np.min_scalar_type(-len(categories) - 2))
        moved[:-1] = arrays.filled(pc.index_in(self.categories, value_set=categories), len(categories))
        return Column(self.name, moved.take(self.values), categories)

    @property
    def numeric(self) -> bool:
        return self.categories is None

    @property
    def missing(self) -> Mask:
        return np.isnan(self.values) if self.numeric else self.values == len(self.categories)

    def __getstate__(self) -> dict[str, object]:
        """The categories go as Python's values, since skops and MLflow cannot store Arrow's."""
        return vars(self) | ({} if self.numeric else {"categories": self.categories.to_pylist()})

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        if isinstance(values := self.categories, list):  # an Arrow array up to 0.2.0
            are_texts = all(isinstance(value, str) for value in values)
            vars(self)["categories"] = arrays.strings(values) if are_texts else pa.array(values)

    def take(self, rows: Ints) -> "Column":
        return replace(self, values=self.values.take(rows))

    def without_unused_categories(self) -> "Column":
        """For a column with no missing cell."""
        used, codes = arrays.renumbered(self.values)
        return Column(self.name, codes, arrays.take(self.categories, used))

    def as_categories(self) -> "Column":
        if not self.numeric:
            return self
        found, codes = arrays.distinct(self.values + 0.0)  # adding 0 makes −0 the same as 0
        distinct, moved = np.unique(found, return_inverse=True)
        distinct, values = distinct[~np.isnan(distinct)], moved.astype(np.int32).take(codes)
        exact = whole(distinct) and np.abs(distinct).max(initial=0) < 2**63
        return Column(self.name, values, arrays.to_arrow(distinct.astype(np.int64) if exact else distinct))
