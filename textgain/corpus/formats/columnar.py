"""Parquet and Arrow files. Only the columns that are asked for are read."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from io import BufferedReader
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textgain._utils import arrays
from textgain._utils.errors import InputError
from textgain.corpus import batch
from textgain.corpus.sheet import SAMPLE_ROWS, Block, Cells, Sheet, sampled
from textgain.corpus.streams import WHOLE, Share, Stream

FIRST_ROWS, MOST_ROWS = 256, 2**16  # read at a time
UNNAMED_INDEXES = ("__index_level_", "__null_dask_index__")


class ColumnFile:
    """A Parquet file, or an Arrow stream or file such as Hugging Face and Feather write."""

    def __init__(self, path: str, is_parquet: bool) -> None:
        self.path, self.is_parquet = path, is_parquet
        with self._opened() as reader:
            self.schema: pa.Schema = reader.schema_arrow if is_parquet else reader.schema
        self.names = [name for name in self.schema.names if not name.startswith(UNNAMED_INDEXES)]
        self.indexes = [name for name in self._metadata("pandas").get("index_columns", ()) if name in self.names]
        features = self._metadata("huggingface").get("info", {}).get("features", {})
        self.class_labels = [name for name in self.names if "ClassLabel" in str(features.get(name))]

    def batches(self, names: list[str], rows: int, share: Share = WHOLE) -> Iterator[tuple[int, list[pa.Array]]]:
        """Some columns, a few rows at a time, with the number of the first row."""
        with self._opened() as reader:
            number = 1
            if self.is_parquet:
                first, end = (reader.num_row_groups * at // share.of for at in (share.number, share.number + 1))
                number += sum(reader.metadata.row_group(at).num_rows for at in range(first))
                stored = reader.iter_batches(rows, range(first, end), names, use_threads=False) if first < end else ()
            else:
                is_stream = isinstance(reader, pa.RecordBatchReader)
                stored = reader if is_stream else map(reader.get_batch, range(reader.num_record_batches))
            for part in stored:
                yield number, [self._column(part, name) for name in names]
                number += len(part)

    def cells(self, column: pa.Array, name: str) -> Cells:
        if not pa.types.is_nested(column.type):
            try:
                return arrays.as_strings(column)
            except pa.ArrowException:
                raise InputError(f"{self.path}: column {name} holds {column.type}, not text; choose another") from None
        is_flat_list = hasattr(column.type, "value_type") and not pa.types.is_nested(column.type.value_type)
        return column.cast(pa.large_list(pa.large_string())) if is_flat_list else column.to_pylist()

    def _column(self, part: pa.RecordBatch, name: str) -> pa.Array:
        column = part.column(name)
        if name in self.class_labels and pa.types.is_signed_integer(column.type):  # Hugging Face's −1 means none
            is_missing = pc.less(column, arrays.to_arrow(np.zeros(1, np.int8))[0])
            return pc.if_else(is_missing, pa.nulls(len(column), column.type), column)
        return column

    def _metadata(self, writer: str) -> dict[str, Any]:
        try:
            return dict(json.loads((self.schema.metadata or {})[writer.encode()]))
        except (KeyError, ValueError, TypeError):
            return {}

    @contextmanager
    def _opened(self) -> Iterator[Any]:
        try:
            # An open file, because Arrow would take a path such as s3://… for an address.
            with open(self.path, "rb") as file:
                yield self._reader(file)
        except (pa.ArrowException, OSError, UnicodeDecodeError, KeyError) as error:
            cause = getattr(error, "strerror", None) or str(error).partition("\n")[0][:120]
            raise InputError(
                f"{self.path}: cannot read as {'Parquet' if self.is_parquet else 'Arrow'} ({cause}); check the path,"
                " or write the file again"
            ) from None

    def _reader(self, file: BufferedReader) -> Any:
        if self.is_parquet:
            from pyarrow import parquet

            return parquet.ParquetFile(file, pre_buffer=False, buffer_size=2**20)
        is_file = file.read(6) == b"ARROW1"
        file.seek(0)
        return pa.ipc.open_file(file) if is_file else pa.ipc.open_stream(file)


def read(stream: Stream, is_parquet: bool) -> Sheet:
    file = ColumnFile(stream.path, is_parquet)

    def blocks(names: list[str], rows: int, share: Share = WHOLE) -> Iterator[Block]:
        for first, columns in file.batches(names, rows, share):
            yield Block(list(map(file.cells, columns, names)), first + np.arange(len(columns[0])))

    def read(wanted: Sequence[int] | None, share: Share) -> Iterator[Block]:
        wanted = range(len(file.names)) if wanted is None else wanted
        size = sum(len(cell or "") + batch.DOCUMENT_COST for at in wanted for cell in sample[at])
        rows = min(max(batch.BATCH_SIZE * len(sample[0]) // size, FIRST_ROWS), MOST_ROWS)
        return blocks([file.names[at] for at in wanted], rows, share)

    # Images, embeddings and the like are never guessed to be the text or the label, so they are not sampled.
    plain = [name for name in file.names if _is_plain(file.schema.field(name).type)]
    sampled_columns = sampled(blocks(plain, min(SAMPLE_ROWS, 4 * FIRST_ROWS)))[0] if plain else []
    first_cells = dict(zip(plain, sampled_columns, strict=False))
    rows = len(sampled_columns[0]) if sampled_columns else int(not plain)
    sample = [first_cells.get(name, [""] * rows) for name in file.names]
    ignored = {at for at, name in enumerate(file.names) if name in file.indexes or name not in plain}
    return Sheet(
        name=stream.name,
        unit="row",
        names=list(file.names),
        sample=sample,
        read=read,
        is_divisible=is_parquet,
        ignored=ignored,
    )


def _is_plain(kind: pa.DataType) -> bool:
    if hasattr(kind, "value_type"):
        return _is_plain(kind.value_type) and not pa.types.is_floating(kind.value_type)
    return not pa.types.is_nested(kind) and "binary" not in str(kind) and not isinstance(kind, pa.BaseExtensionType)
