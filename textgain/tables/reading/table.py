"""A table in memory: its columns as arrays that are ready to be split, and where its rows came from."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textgain._utils import arrays
from textgain._utils.arrays import Floats, Ints, Mask
from textgain._utils.wording import counted, option
from textgain.corpus.labels import without_views
from textgain.corpus.options import ColumnName, as_list
from textgain.corpus.records import Field, column_position, is_identifier_name
from textgain.tables.options import TableOptions

Values: TypeAlias = np.ndarray  # Floats in a numeric column, and Ints in a categorical one

NEARLY_ALL = 0.9
FEWEST_ROWS = 5  # below this, any column looks like an identifier
SHUFFLED_ROWS = 30
LONGEST_RUN = 400  # of years or ages, one a row


@dataclass(frozen=True)
class Column:
    """A named column of numbers or of categories.

    Numbers have NaN for missing. Categories are codes into sorted `categories`, with the code past them for missing.
    """

    name: str
    values: Values
    categories: Any = None  # an Arrow array, or None for a numeric column
    is_date: bool = False  # whether the numbers are seconds since 1970

    @staticmethod
    def from_arrow(name: str, array: pa.Array | pa.ChunkedArray, categorical: bool = False) -> "Column":
        """Take numbers and dates as numeric, and every other type as categorical."""
        array = without_views(array.combine_chunks() if isinstance(array, pa.ChunkedArray) else array)
        kind = array.type.value_type if pa.types.is_dictionary(array.type) else array.type
        if pa.types.is_nested(kind) or isinstance(kind, pa.BaseExtensionType):
            raise pa.ArrowNotImplementedError(kind)
        if (pa.types.is_timestamp(array.type) or pa.types.is_date(array.type)) and not categorical:
            microseconds = Column.from_arrow(name, array.cast(pa.timestamp("us"), safe=False).cast(pa.int64()))
            return Column(name, microseconds.values / 1e6, is_date=True)
        has_fractions = pa.types.is_floating(array.type) or pa.types.is_decimal(array.type)
        if has_fractions or (pa.types.is_integer(array.type) and not categorical):
            return Column(name, array.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False))
        if pa.types.is_temporal(kind) or "binary" in str(kind) or pa.types.is_null(array.type):
            array = array.cast(pa.large_string())
        encoded = array.dictionary_encode()
        codes = arrays.filled(encoded.indices.cast(pa.int32()), len(encoded.dictionary))
        return Column(name, codes, encoded.dictionary).tidied()

    def tidied(self) -> "Column":
        """List each category once, in order. A null among them becomes missing."""
        categories = self.categories.drop_null().unique().sort()
        moved = np.full(len(self.categories) + 1, len(categories), np.min_scalar_type(-len(categories) - 2))
        moved[:-1] = arrays.filled(pc.index_in(self.categories, value_set=categories), len(categories))
        return Column(self.name, moved.take(self.values), categories)

    @property
    def numeric(self) -> bool:
        return self.categories is None

    @property
    def is_text(self) -> bool:
        return not self.numeric and self.categories.type in (pa.string(), pa.large_string())

    @property
    def kind(self) -> str:
        return "date" if self.is_date else "numeric" if self.numeric else "categorical"

    @property
    def missing(self) -> Mask:
        return np.isnan(self.values) if self.numeric else self.values == len(self.categories)

    def __getstate__(self) -> dict[str, object]:
        """Give the categories as Python's values, since skops and MLflow cannot store Arrow's."""
        return vars(self) | ({} if self.numeric else {"categories": self.categories.to_pylist()})

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        if isinstance(values := self.categories, list):
            are_texts = all(isinstance(value, str) for value in values)
            vars(self)["categories"] = arrays.strings(values) if are_texts else pa.array(values)

    def take(self, rows: Ints) -> "Column":
        return replace(self, values=self.values.take(rows))

    def without_unused_categories(self) -> "Column":
        """Drop the categories that no row has, from a column with no missing cell."""
        used, codes = arrays.renumbered(self.values)
        return Column(self.name, codes, arrays.take(self.categories, used))

    def as_categories(self) -> "Column":
        if not self.numeric:
            return self
        found, codes = arrays.distinct(self.values + 0.0)  # adding 0 makes −0 the same as 0
        distinct, moved = np.unique(found, return_inverse=True)
        distinct, values = distinct[~np.isnan(distinct)], moved.astype(np.int32).take(codes)
        if self.is_date:
            return Column(self.name, values, arrays.strings(iso_dates(distinct)))
        exact = whole(distinct) and np.abs(distinct).max(initial=0) < 2**63
        return Column(self.name, values, arrays.to_arrow(distinct.astype(np.int64) if exact else distinct))


@dataclass
class Table:
    """Columns of equal length, and what the user and the file say about them."""

    name: str
    fields: list[Field]  # what the file declares about each column, under a name that no other has
    row_numbers: Ints
    # The columns that the user named:
    categorical: set[int] = field(default_factory=set)
    dropped: set[int] = field(default_factory=set)
    kept_numeric: set[int] = field(default_factory=set)
    columns: list[Column] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    unit: str = "row"
    is_text: bool = False  # whether its cells come without types, unlike a data frame's or Parquet's
    has_exact_cells: bool = True  # whether the format marks what is missing, and spells each value one way
    delimiter: str | None = None  # of a CSV file
    precisions: dict[int, type] = field(default_factory=dict)  # of the numbers that were stored in few bits
    skipped_rows: int = 0  # as they had no target

    @staticmethod
    def of_fields(
        name: str, fields: list[Field], row_numbers: Ints, options: TableOptions, categorical: Collection[str]
    ) -> "Table":
        """Make a table that has no cells yet. The names in `categorical` need not be there, unlike the options'."""
        seen = Counter[str]()
        table = Table(name, [], row_numbers)
        for own in fields:
            seen[own.name] += 1
            table.fields.append(own if seen[own.name] == 1 else replace(own, name=f"{own.name} ({seen[own.name]})"))
        table.categorical = {table.position(wanted, "categorical") for wanted in as_list(options.categorical)}
        table.categorical |= {at for at, own in enumerate(table.names) if own in categorical}
        table.dropped = {table.position(wanted, "drop") for wanted in as_list(options.drop)}
        table.kept_numeric = {table.position(wanted, "keep_numeric") for wanted in as_list(options.keep_numeric)}
        return table

    @property
    def names(self) -> list[str]:
        return [own.name for own in self.fields]

    @property
    def rows(self) -> int:
        return len(self.row_numbers)

    @property
    def remaining(self) -> list[int]:
        """The columns that neither the user nor the file leaves out."""
        return [at for at, own in enumerate(self.fields) if at not in self.dropped and own.role != "ignored"]

    def position(self, wanted: ColumnName, parameter: str) -> int:
        return column_position(wanted, self.names, option(parameter), self.name)

    def target_position(self, wanted: ColumnName | None) -> int:
        if wanted is not None:
            return self.position(wanted, "target")
        return max([at for at, own in enumerate(self.fields) if own.role == "label"] or self.remaining, default=0)

    def skip(self, is_skipped: Mask) -> None:
        self.skipped_rows += int(is_skipped.sum())
        self.keep(np.flatnonzero(~is_skipped))

    def drop_duplicates(self) -> None:
        if compared := [self.columns[at] for at in self.remaining]:
            codes = np.column_stack([column.as_categories().values for column in compared])
            kept = np.sort(np.unique(codes, axis=0, return_index=True)[1])
            self.notes.append(counted(len(codes) - len(kept), "duplicate row") + " dropped")
            self.keep(kept)

    def keep(self, rows: Ints) -> None:
        self.row_numbers = self.row_numbers[rows]
        self.columns = [column.take(rows) for column in self.columns]

    def place(self, row: int) -> str:
        return f"{self.name}, {self.unit} {self.row_numbers[row]}"

    def place_of(self, column: Column, category: int) -> str:
        return self.place(int(np.argmax(column.values == category)))


def is_identifier(column: Column) -> bool:
    """Tell whether nearly every row has a category of its own, or the numbers count the rows."""
    rows = len(column.values)
    if rows < FEWEST_ROWS or column.is_date:
        return False
    if column.numeric:
        return _counts_the_rows(column)
    # A data frame can list categories that no row has.
    return len(column.categories) >= NEARLY_ALL * rows and count_distinct(column.values) >= NEARLY_ALL * rows


def _counts_the_rows(column: Column) -> bool:
    if not whole(np.nan_to_num(column.values[:100], posinf=0)):  # spares most columns a full pass
        return False
    rows, numbers = len(column.values), column.values[np.isfinite(column.values)]
    if len(numbers) < NEARLY_ALL * rows or not whole(numbers):
        return False
    span = np.ptp(numbers) + 1
    is_run = NEARLY_ALL * (span - 1) < rows <= span / NEARLY_ALL
    is_in_order = (np.diff(numbers) >= 0).mean() >= 0.8
    # Years and ages also come as runs, but not from 0 or 1, nor by the hundreds.
    counts_rows = is_run and (numbers.min() in (0, 1) or rows > LONGEST_RUN) and (is_in_order or rows >= SHUFFLED_ROWS)
    is_named = is_identifier_name(column.name)
    return bool(counts_rows or is_named) and count_distinct(numbers) >= (1 + NEARLY_ALL) / 2 * len(numbers)


def count_distinct(values: Values) -> int:
    return 1 + int(np.count_nonzero(np.diff(np.sort(values))))


def whole(values: Floats | Ints) -> bool:
    return bool(np.isfinite(values).all() and (values == np.floor(values)).all())


def iso_dates(seconds: Floats) -> list[str]:
    """Spell seconds since 1970 as dates, with a time only where it is not midnight."""
    return np.datetime_as_string(np.round(seconds * 1e6).astype(np.int64).astype("datetime64[us]"), "auto").tolist()
