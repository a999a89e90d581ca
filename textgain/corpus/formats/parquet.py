"""Parquet, a few thousand rows at a time."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import repeat
from typing import Any

from textgain import limits
from textgain.corpus.layout import named_layout
from textgain.corpus.options import ReadOptions
from textgain.corpus.sheet import Row, Sheet
from textgain.errors import InputError

BATCH_ROWS = 2048


@contextmanager
def opened(path: str) -> Iterator[Any]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        # An open file, because Arrow would take a path such as s3://… for an address.
        with open(path, "rb") as file:
            yield pq.ParquetFile(file, pre_buffer=False, buffer_size=2**20)
    except (pa.ArrowException, OSError, UnicodeDecodeError) as error:
        cause = getattr(error, "strerror", None) or str(error).partition("\n")[0][:120]
        raise InputError(f"{path}: cannot read as Parquet ({cause}); check the path, or write the file again") from None


def column_names(file: Any) -> list[str]:
    return [name for name in file.schema_arrow.names if not name.startswith("__index_level_")]


def group_ranges(path: str, size: int) -> list[range]:
    """Runs of row groups, each of about this many bytes."""
    with opened(path) as file:
        groups = file.num_row_groups
    step = max(groups * size // os.path.getsize(path), 1)
    return [range(at, min(at + step, groups)) for at in range(0, groups, step)]


def read(path: str, options: ReadOptions, groups: range | None = None) -> Sheet:
    with opened(path) as file:
        names = column_names(file)
    layout = named_layout(names, options, path)
    wanted = [names[at] for at in (*layout.text, layout.label)] if layout.text and layout.label is not None else names

    def rows() -> Iterator[Row]:
        with opened(path) as file:
            number = 1 + sum(file.metadata.row_group(at).num_rows for at in range(groups.start if groups else 0))
            for batch in file.iter_batches(BATCH_ROWS, groups, columns=wanted, use_threads=False):
                columns = {name: _cells(batch.column(name), path, number) for name in wanted}
                yield from enumerate(zip(*(columns.get(name, repeat(None)) for name in names), strict=False), number)
                number += len(batch)

    return Sheet(path, "row", rows(), names)


def _cells(column: Any, path: str, first_row: int) -> list[Any]:
    import pyarrow as pa
    import pyarrow.compute as pc

    text = pa.large_string()
    if pa.types.is_nested(column.type):
        is_list = hasattr(column.type, "value_type") and not pa.types.is_nested(column.type.value_type)
        return list((column.cast(pa.large_list(text)) if is_list else column).to_pylist())
    cells = column.cast(text)
    if cells.nbytes > limits.MAX_DOCUMENT:
        lengths = pc.utf8_length(cells).fill_null(0).to_pylist()
        if max(lengths) > limits.MAX_DOCUMENT:
            raise limits.too_large(f"{path}, row {first_row + lengths.index(max(lengths))}")
    values = cells.to_pylist()
    return [None if value == "nan" else value for value in values] if pa.types.is_floating(column.type) else values
