"""A table in memory: its columns as arrays that are ready to be split, and where its rows came from."""

from collections import Counter
from collections.abc import Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textgain._utils import arrays
from textgain._utils.arrays import Floats, Ints, Mask
from textgain._utils.errors import InputError
from textgain._utils.files import PathLike
from textgain._utils.wording import counted, option
from textgain.corpus.labels import is_missing
from textgain.corpus.options import ColumnName, as_list
from textgain.corpus.records import column_position, is_identifier_name
from textgain.tables.options import Marker, TableOptions

if TYPE_CHECKING:
    from narwhals import DataFrame
    from narwhals.typing import IntoDataFrame

TableLike: TypeAlias = "PathLike | IntoDataFrame | Mapping[str, Collection] | np.ndarray | Sequence[Sequence]"
Cells: TypeAlias = Any  # one column: a list, or an array or a series of any library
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
        array = array.combine_chunks() if isinstance(array, pa.ChunkedArray) else array
        kind = array.type.value_type if pa.types.is_dictionary(array.type) else array.type
        if pa.types.is_nested(kind) or isinstance(kind, pa.BaseExtensionType):
            raise pa.ArrowNotImplementedError(kind)
        if (pa.types.is_timestamp(array.type) or pa.types.is_date(array.type)) and not categorical:
            microseconds = Column.from_arrow(name, array.cast(pa.timestamp("us"), safe=False).cast(pa.int64()))
            return Column(name, microseconds.values / 1e6, is_date=True)
        if (
            pa.types.is_floating(array.type)
            or pa.types.is_decimal(array.type)
            or (pa.types.is_integer(array.type) and not categorical)
        ):
            return Column(name, array.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False))
        as_text = pa.types.is_temporal(kind) or "binary" in str(kind)
        if as_text or pa.types.is_null(array.type) or array.type == pa.string_view():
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
        """List each category once, in order. A null among them becomes missing."""
        categories = self.categories.drop_null().unique().sort()
        moved = np.full(len(self.categories) + 1, len(categories), np.min_scalar_type(-len(categories) - 2))
        moved[:-1] = arrays.filled(pc.index_in(self.categories, value_set=categories), len(categories))
        return Column(self.name, moved.take(self.values), categories)

    @property
    def numeric(self) -> bool:
        return self.categories is None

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


@dataclass(frozen=True)
class Precedent:
    """How a table's cells were read, so that a tree can read new rows alike."""

    missing: tuple[Marker, ...] = ()
    label_case: str | None = None
    notations: Mapping[str, str] = field(default_factory=dict)  # of the numbers and dates that were text
    decimal: str | None = None  # as it was given, like `day_first`
    day_first: bool | None = None
    # The columns that the tree splits on:
    numeric: Collection[str] = ()
    categorical: Collection[str] = ()


@dataclass
class Table:
    """Columns of equal length, and what the user and the file say about them."""

    name: str
    names: list[str]
    # The columns that the user named:
    categorical: set[int] = field(default_factory=set)
    dropped: set[int] = field(default_factory=set)
    kept_numeric: set[int] = field(default_factory=set)
    columns: list[Column] = field(default_factory=list)
    declared_numeric: set[str] = field(default_factory=set)
    notes: list[str] = field(default_factory=list)
    unit: str = "row"
    row_numbers: Ints | None = None
    target: int | None = None  # where the file declares one
    ignored: set[int] = field(default_factory=set)  # such as a stored index
    skipped_rows: int = 0  # as they had no target
    decimal_marks: dict[str, str] = field(default_factory=dict)  # of the numbers and dates that were text
    stored_numbers: set[str] = field(default_factory=set)  # the columns that a workbook or JSON holds as numbers

    @staticmethod
    def named(name: str, titles: list[str], options: TableOptions, precedent: Precedent | None = None) -> "Table":
        """Make a table with these names, and no columns yet."""
        table = Table(name, unique_names(titles))
        table.categorical = {table.position(wanted, "categorical") for wanted in as_list(options.categorical)}
        if precedent:
            table.categorical = {at for at, own in enumerate(table.names) if own in precedent.categorical}
        table.dropped = {table.position(wanted, "drop") for wanted in as_list(options.drop)}
        table.kept_numeric = {table.position(wanted, "keep_numeric") for wanted in as_list(options.keep_numeric)}
        return table

    @property
    def rows(self) -> int:
        return len(self.columns[0].values) if self.columns else 0

    @property
    def remaining(self) -> list[int]:
        """The columns that neither the user nor the file leaves out."""
        left_out = self.dropped | self.ignored
        return [at for at in range(len(self.columns)) if at not in left_out]

    def position(self, wanted: ColumnName, parameter: str) -> int:
        return column_position(wanted, self.names, option(parameter), self.name)

    def target_position(self, wanted: ColumnName | None) -> int:
        if wanted is not None:
            return self.position(wanted, "target")
        return max(self.remaining, default=0) if self.target is None else self.target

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
        self.row_numbers = rows + 1 if self.row_numbers is None else self.row_numbers[rows]
        self.columns = [column.take(rows) for column in self.columns]

    def place(self, row: int) -> str:
        return f"{self.name}, {self.unit} {row + 1 if self.row_numbers is None else self.row_numbers[row]}"

    def place_of(self, column: Column, category: int) -> str:
        return self.place(int(np.argmax(column.values == category)))


def unique_names(names: list[str]) -> list[str]:
    seen = Counter[str]()
    unique = []
    for name in names:
        seen[name] += 1
        unique.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return unique


def named_columns(data: object) -> list[tuple[Hashable, Cells]]:
    if isinstance(data, Mapping) or is_pandas(data):  # narwhals would refuse the repeated names that pandas allows
        return list(data.items())  # type: ignore[attr-defined]
    if hasattr(data, "columns"):
        return [(series.name, series.to_native()) for series in as_frame(data).iter_columns()]
    grid = data if isinstance(data, np.ndarray) else np.array(data, dtype=object)
    if grid.ndim != 2:
        raise InputError("a table must be a path, a data frame, a dict of columns or a 2-D array")
    return [(f"x{at}", values) for at, values in enumerate(grid.T)]


def is_pandas(data: object) -> bool:
    return hasattr(data, "iloc") and hasattr(data, "columns")


def as_frame(data: Any) -> "DataFrame":
    import narwhals  # here, since the commands read only files

    native = pa.table(data) if isinstance(data, pa.RecordBatch) else data
    frame = narwhals.from_native(native, eager_only=True, pass_through=True)
    if not isinstance(frame, narwhals.DataFrame):
        raise InputError(f"a {type(data).__name__} is no table in memory; give a pandas, Polars or Arrow table")
    return frame


def column_of(name: str, values: Cells, categorical: bool = False) -> Column:
    if hasattr(values, "sparse"):
        values = values.sparse.to_dense()
    dtype = getattr(values, "dtype", None)
    if isinstance(dtype, np.dtype) and dtype.kind in ("f" if categorical else "fiu"):
        column = Column(name, np.asarray(values, float))
    else:
        try:
            array = values.to_arrow() if hasattr(values, "to_arrow") else values
            array = array if isinstance(array, pa.Array | pa.ChunkedArray) else pa.array(array, from_pandas=True)
            column = Column.from_arrow(name, array, categorical)
        except (pa.ArrowException, OverflowError):  # mixed, nested or unusual values go by their spelling
            cells = values.to_pylist() if hasattr(values, "to_pylist") else values
            column = Column.from_arrow(name, pa.array([None if is_missing(cell) else str(cell) for cell in cells]))
    return column.as_categories() if categorical else column


def precision_of(values: Cells) -> type:
    """Find the type that a number was rounded to when it was stored in this column."""
    kind = _type_name(values)
    if "float16" in kind or "halffloat" in kind:
        return np.float16
    return np.float32 if "float32" in kind or kind in ("float", "float[pyarrow]") else float


def is_categorical(values: Cells) -> bool:
    return _type_name(values).startswith(("categor", "dictionary", "enum"))


def _type_name(values: Cells) -> str:
    return str(getattr(values, "dtype", getattr(values, "type", ""))).lower()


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
