"""A matrix as a table, in Parquet or CSV, with other columns of the input beside it."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from textgain._utils import arrays, limits
from textgain._utils.errors import InputError
from textgain._utils.files import WRITER_MARK
from textgain._utils.wording import option
from textgain.corpus.labels import spellings_of
from textgain.output.matrices import MatrixBlocks
from textgain.vocabulary import Vocabulary

CELLS_AT_A_TIME = 2**22


def write_parquet(blocks: MatrixBlocks, vocabulary: Vocabulary, path: Path) -> None:
    from pyarrow import parquet

    first = next(tables := _tables(blocks, vocabulary))
    with path.open("wb") as file, parquet.ParquetWriter(file, first.schema.with_metadata(WRITER_MARK)) as writer:
        for table in chain([first], tables):
            writer.write_table(table)


def write_csv(blocks: MatrixBlocks, vocabulary: Vocabulary, path: Path) -> None:
    from pyarrow import csv

    with path.open("wb") as file:
        for number, table in enumerate(_tables(blocks, vocabulary)):
            others = table.num_columns - len(vocabulary.column_names)
            try:
                kept = [_inert(spellings_of(column.combine_chunks())) for column in table.columns[:others]]
            except pa.ArrowException:
                raise InputError(f"{option('keep')}: a column holds no text or numbers; write .parquet") from None
            names = arrays.to_list(_inert(arrays.strings(table.column_names)))
            safe = pa.table([*kept, *table.columns[others:]], names=names)
            csv.write_csv(safe, file, csv.WriteOptions(include_header=not number))


def _tables(blocks: MatrixBlocks, vocabulary: Vocabulary) -> Iterator[pa.Table]:
    """The kept columns and the matrix, a few million cells at a time."""
    names, kept_schema = vocabulary.column_names, None
    if len(names) > limits.MAX_COLUMNS:
        raise InputError(f"a table may have {limits.MAX_COLUMNS:,} columns; write .npz, or use {option('n_groups')}")
    step = CELLS_AT_A_TIME // len(names)
    for batch, matrix in blocks:
        schema = {name: column.type for name, column in batch.kept.items()}
        if (kept_schema := schema if kept_schema is None else kept_schema) != schema:
            raise InputError(f"{batch.place(0)}: the kept columns have other names or types here; give this file apart")
        if shared := set(schema).intersection(names):
            raise InputError(f"{min(shared)!r} is both a kept column and a term; rename the column")
        for start in range(0, len(batch), step):
            rows = slice(start, start + step)
            values = map(arrays.to_arrow, matrix[rows].toarray(order="F").T)
            yield pa.table([*(column[rows] for column in batch.kept.values()), *values], names=[*schema, *names])
    if kept_schema is None:
        raise InputError("there are no documents")


def _inert(cells: arrays.Strings) -> arrays.Strings:
    """Put ' before each cell that a spreadsheet would run as a formula. A number is none."""
    is_number = pc.match_substring_regex(cells, r"^[+-][\d.,]+([eE][+-]?\d+)?$")
    return pc.if_else(is_number, cells, pc.replace_substring_regex(cells, r"^\s*[=+@-]", r"'\0"))
