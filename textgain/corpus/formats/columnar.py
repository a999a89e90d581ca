"""Parquet files, and Arrow streams and files. Only the columns that are asked for are read."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from functools import reduce
from operator import getitem
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textgain._utils import arrays
from textgain._utils.errors import InputError
from textgain.corpus import batch
from textgain.corpus.labels import without_views
from textgain.corpus.records import UNREADABLE, ContentKind, Field, Records, Rows, head_of, opened_structs, with_nulls
from textgain.corpus.streams import WHOLE, Share, Stream

FEWEST_ROWS, FIRST_ROWS, MOST_ROWS, TABLE_ROWS = 256, 1024, 2**16, 2**20  # read at a time
UNNAMED_INDEXES = ("__index_level_", "__null_dask_index__")


def read(stream: Stream, is_parquet: bool) -> Records:
    with _opened(stream.path, is_parquet) as reader:
        schema = reader.schema_arrow if is_parquet else reader.schema
    empty = opened_structs(((own.name, pa.nulls(0, own.type)) for own in schema), stream.options)
    kinds = [(name, column.type) for name, column in empty if not name.startswith(UNNAMED_INDEXES)]
    names = [name for name, _ in kinds]
    indexes = _metadata(schema, "pandas", "index_columns") or ()
    features = (_metadata(schema, "huggingface", "info", "features", *name.split(".")) for name in names)
    have_class_codes = ["ClassLabel" in str(feature) for feature in features]
    fields = [Field(name, _kind_of(kind), "ignored" if name in indexes else None) for name, kind in kinds]

    def batches(wanted: Collection[int], count: int, share: Share) -> Iterator[Rows]:
        for first, stored in _stored_batches(stream.path, is_parquet, {names[at] for at in wanted}, count, share):
            found = defaultdict(list)  # a name may be repeated
            for name, column in opened_structs(zip(stored.schema.names, stored.columns, strict=True), stream.options):
                found[name].append(column)
            columns: list[pa.Array] = [pa.nulls(len(stored))] * len(names)
            for at in wanted:
                column = without_views(found[names[at]][names[:at].count(names[at])])
                columns[at] = _without_negatives(column) if have_class_codes[at] else column
            yield Rows.of(columns, first + np.arange(len(stored)))

    def read(wanted: Collection[int] | None, share: Share) -> Iterator[Rows]:
        if wanted is None:
            return batches(range(len(names)), TABLE_ROWS, share)
        wanted = [at for at in wanted if at < len(names)]
        if stream.options.is_table:
            return batches(wanted, TABLE_ROWS, share)
        size = sum(head[0].column(at).nbytes / len(head[0]) for at in wanted) + batch.DOCUMENT_COST
        return batches(wanted, min(max(int(batch.BATCH_SIZE / size), FEWEST_ROWS), MOST_ROWS), share)

    # Images, embeddings and the like are never guessed to be the text or the label, so they are not looked at.
    plain = [at for at, own in enumerate(fields) if own.kind not in UNREADABLE]
    head, _ = head_of(batches(plain or range(len(names)), FIRST_ROWS, WHOLE))
    return Records(stream.name, "row", fields, head, read, is_divisible=is_parquet)


def _stored_batches(
    path: str, is_parquet: bool, names: Collection[str], count: int, share: Share
) -> Iterator[tuple[int, pa.RecordBatch]]:
    """Read batches that hold these columns at least, each with the number of its first row."""
    with _opened(path, is_parquet) as reader:
        number = 1
        if is_parquet:
            first, end = (reader.num_row_groups * at // share.of for at in (share.number, share.number + 1))
            number += sum(reader.metadata.row_group(at).num_rows for at in range(first))
            stored = reader.iter_batches(count, range(first, end), names, use_threads=False) if first < end else ()
        else:
            is_stream = isinstance(reader, pa.RecordBatchReader)
            stored = reader if is_stream else map(reader.get_batch, range(reader.num_record_batches))
        for part in stored:
            yield number, part
            number += len(part)


@contextmanager
def _opened(path: str, is_parquet: bool) -> Iterator[Any]:
    try:
        # An open file, because Arrow would take a path such as s3://… for an address.
        with open(path, "rb") as file:
            if is_parquet:
                from pyarrow import parquet

                yield parquet.ParquetFile(file, pre_buffer=False, buffer_size=2**20)
            else:
                yield pa.ipc.open_file(file) if file.peek(6).startswith(b"ARROW1") else pa.ipc.open_stream(file)
    except (pa.ArrowException, OSError, UnicodeDecodeError, KeyError) as error:
        cause = getattr(error, "strerror", None) or str(error).partition("\n")[0][:120]
        raise InputError(
            f"{path}: cannot read as {'Parquet' if is_parquet else 'Arrow'} ({cause}); check the path, or write the"
            " file again"
        ) from None


def _metadata(schema: pa.Schema, writer: str, *keys: str) -> Any:
    """Look up what a writer has noted in the schema as JSON, or give None."""
    try:
        return reduce(getitem, keys, json.loads((schema.metadata or {})[writer.encode()]))
    except (KeyError, ValueError, TypeError):
        return None


def _without_negatives(codes: pa.Array) -> pa.Array:
    """Make a negative code of a class missing, also in a list."""
    if pa.types.is_signed_integer(codes.type):
        return with_nulls(codes, arrays.filled(codes.cast(pa.int32(), safe=False), 0) < 0)
    if isinstance(codes, pa.ListArray | pa.LargeListArray):
        lists = pa.LargeListArray.from_arrays(pc.cast(codes.offsets, pa.int64()), _without_negatives(codes.values))
        return with_nulls(lists, arrays.to_numpy(codes.is_null()))
    return codes


def _kind_of(kind: pa.DataType) -> ContentKind | None:
    item = getattr(kind, "value_type", kind)
    is_vector = pa.types.is_nested(kind) and pa.types.is_floating(item)
    if "binary" in str(kind):
        return "binary"
    if is_vector or pa.types.is_nested(item) or isinstance(item, pa.BaseExtensionType):
        return "opaque"
    return "numeric" if pa.types.is_floating(kind) else None
