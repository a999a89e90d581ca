"""JSON Lines, and one JSON array of objects."""

import json
import re
from collections.abc import Collection, Iterator, Sequence
from itertools import chain, islice
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.json

from textgain._utils import arrays
from textgain._utils.arrays import Ints, Strings
from textgain._utils.errors import InputError
from textgain.corpus.formats.quoting import without_escaped
from textgain.corpus.options import ReadOptions
from textgain.corpus.records import NOT_RECORDS, SAMPLE_ROWS, Field, Records, Rows, column_of, head_of, opened_structs
from textgain.corpus.streams import CR, LF, STANDARD_INPUT, Chunk, Share, Stream

# A whole number stays text, as Python refuses to convert a very long one.
DECODER = json.JSONDecoder(parse_int=str)
ARROW_TYPES: dict[type, pa.DataType] = {str: pa.large_string(), int: pa.int64(), float: pa.float64(), bool: pa.bool_()}
MOST_OTHER_KEYS = 1000
TYPED_LINES = 200
BLANKS = "\ufeff \t\r\n"


class Keys:
    """Makes rows of JSON objects, with a column for each key that it has met."""

    def __init__(self, where: str, options: ReadOptions) -> None:
        self.where, self.options = where, options
        self.fields: list[Field] = []

    def rows(self, values: list[Any], lines: Ints, wanted: Collection[int] | None = None) -> Rows:
        """Fill the wanted columns. For None, fill them all, and add one for each key that is new."""
        if set(map(type, values)) - {dict}:
            line = lines[[type(value) is dict for value in values].index(False)]
            raise InputError(f'{self.where} {line}: expected an object such as {{"text": …, "label": …}}')
        if any("." in name for name in self.options.column_names):
            values = [dict(self._opened(value, "")) for value in values]
        known = {own.name for own in self.fields}
        for line, value in zip(lines.tolist(), values, strict=True) if wanted is None else ():
            if not known.issuperset(value):
                self.fields += [Field(key) for key in value if key not in known]
                known.update(value)
                if len(known) > MOST_OTHER_KEYS + 2 * len(value):
                    raise InputError(f"{self.where} {line}: the records keep bringing new keys; give all the same ones")
        columns: list[pa.Array] = [pa.nulls(len(lines))] * len(self.fields)
        for at, own in enumerate(self.fields):
            if wanted is None or at in wanted:
                columns[at] = column_of(cells := [record.get(own.name) for record in values])
                own.has_stored_numbers |= self.options.is_table and float in map(type, cells)
                own.kind = "nested" if isinstance(columns[at], pa.ExtensionArray) else own.kind
        return Rows.of(columns, lines)

    def _opened(self, value: dict[str, object], prefix: str) -> Iterator[tuple[str, object]]:
        for key, inner in value.items():
            if isinstance(inner, dict | None) and self.options.looks_inside(prefix + key):
                yield from self._opened(inner or {}, f"{prefix}{key}.")
            else:
                yield prefix + key, inner


def read(stream: Stream) -> Records:
    """Read either form. People name arrays and JSON Lines either way, so the first character decides."""
    start = stream.start
    if start.data.lstrip().startswith(b"["):
        return _read_array(stream)
    if re.match(rb"\s*\{[ \t]*[\r\n]", start.data):  # an object that opens on a line of its own
        if start.is_last:
            _decoded(start.data.decode(errors="replace"), stream.name, start.first_line, is_whole=False)
        raise InputError(f"{stream.name}: {NOT_RECORDS}")
    return _read_lines(stream)


def _read_lines(stream: Stream) -> Records:
    keys, chunks = Keys(f"{stream.name}, line", stream.options), stream.lines()
    first_chunks = list(islice(chunks, 2))

    def parsed(lines: Strings, first: int, wanted: Collection[int] | None = None) -> Rows:
        filled = {at: text for at, line in enumerate(arrays.to_list(lines), first) if (text := line.strip(BLANKS))}
        values = [_decoded(text, stream.name, at) for at, text in filled.items()]
        return keys.rows(values, np.fromiter(filled, int), wanted)

    def read(wanted: Collection[int] | None, share: Share) -> Iterator[Rows]:
        names = [own.name if wanted and at in wanted else None for at, own in enumerate(keys.fields)]
        examples = (line.strip(BLANKS) for line in arrays.to_list(first_chunks[0][0][:TYPED_LINES]))
        kind = _arrow_type([json.loads(line, parse_int=lambda _: 0) for line in examples if line], names, "")
        own = chain(first_chunks, chunks) if share.of == 1 else Stream(stream.path, stream.options, share).lines()
        for lines, first in own:
            rows = isinstance(kind, pa.StructType) and _parsed_by_arrow(lines, first, kind, names, stream.options)
            yield rows or parsed(lines, first, wanted)

    head, _ = head_of(parsed(lines[:SAMPLE_ROWS], first) for lines, first in first_chunks)
    is_seekable = stream.path != STANDARD_INPUT and not stream.path.lower().endswith(".gz")
    is_divisible = is_seekable and "\n".encode(stream.options.encoding) == b"\n"
    return Records(stream.name, "line", keys.fields, head if keys.fields else [], read, is_divisible=is_divisible)


def _arrow_type(values: Sequence[object], names: Sequence[str | None], prefix: str) -> pa.DataType | None:
    """Find the one Arrow type of some values, if they have one. Of an object, only the named fields count."""
    kinds = set(map(type, values)) - {type(None)}
    if kinds == {list}:
        item = _arrow_type([item for value in values if isinstance(value, list) for item in value], (), prefix)
        return pa.list_(item) if item is not None else None
    if kinds == {dict}:
        objects = [value for value in values if isinstance(value, dict)]
        members = {
            key: _arrow_type([own.get(key) for own in objects], names, f"{prefix}{key}.")
            for key in dict.fromkeys(chain.from_iterable(objects))
            if any(f"{name}.".startswith(f"{prefix}{key}.") for name in filter(None, names))
        }
        typed = {key: kind for key, kind in members.items() if kind is not None}
        return pa.struct(typed) if typed and len(typed) == len(members) else None
    return pa.float64() if kinds == {int, float} else ARROW_TYPES[kinds.pop()] if len(kinds) == 1 else None


def _parsed_by_arrow(
    lines: Strings, first: int, kind: pa.StructType, names: list[str | None], options: ReadOptions
) -> Rows | None:
    """Parse the named columns, unless Arrow refuses. It is stricter than JSON about types, and names no line."""
    data, offsets = arrays.string_parts(lines)
    first_bytes = data[offsets[:-1]]
    filled = np.flatnonzero((first_bytes != LF) & (first_bytes != CR))
    if not len(filled) or (first_bytes[filled] != ord("{")).any():
        return None
    try:
        table = pyarrow.json.read_json(
            pa.BufferReader(pa.py_buffer(data.data)),
            pyarrow.json.ReadOptions(use_threads=False, block_size=len(data) + 1),
            pyarrow.json.ParseOptions(explicit_schema=pa.schema(list(kind)), unexpected_field_behavior="ignore"),
        )
        table.validate(full=True)  # a lone surrogate
    except pa.ArrowInvalid:
        return None
    stored = (arrays.concatenate(column.chunks) for column in table.columns)
    columns = dict(opened_structs(zip(table.column_names, stored, strict=True), options))
    if table.num_rows != len(filled) or not set(names) <= {None, *columns}:
        return None
    floats = (column for column in columns.values() if column.type == pa.float64())
    if any((pc.max(pc.abs(column)).as_py() or 0) >= 2**53 for column in floats):  # two whole numbers may have merged
        return None
    return Rows.of([pa.nulls(len(filled)) if name is None else columns[name] for name in names], first + filled)


def _read_array(stream: Stream) -> Records:
    keys, parts = Keys(f"{stream.name}, record", stream.options), _array_parts(stream)
    first_parts = list(islice(parts, 2))

    def read(wanted: Collection[int] | None, share: Share) -> Iterator[Rows]:
        return (keys.rows(values, numbers, wanted) for values, numbers in chain(first_parts, parts))

    head, _ = head_of(keys.rows(values[:SAMPLE_ROWS], numbers[:SAMPLE_ROWS]) for values, numbers in first_parts)
    return Records(stream.name, "record", keys.fields, head if keys.fields else [], read)


def _array_parts(stream: Stream) -> Iterator[tuple[list[object], Ints]]:
    """Parse an array's items a chunk at a time, with their numbers. Each chunk but the first starts with a comma."""
    done = 0
    for chunk in stream.ahead():
        if end := len(chunk.data) if chunk.is_last else _last_comma_between_records(chunk):
            text = ("[0" if done else "") + str(stream.take(end), "utf-8") + ("" if chunk.is_last else "]")
            values = _decoded(text, stream.name, chunk.first_line)[1 if done else 0 :]
            yield values, np.arange(len(values)) + done + 1
            done += len(values)


def _last_comma_between_records(chunk: Chunk) -> int:
    data = without_escaped(chunk.array, "\\")
    is_opening, is_closing = (data | 0x20 == ord(bracket) for bracket in "{}")  # and [ ], which differ by that bit
    marks = np.flatnonzero(is_opening | is_closing | (data == ord(",")))
    marks = marks[np.searchsorted(np.flatnonzero(data == ord('"')), marks) % 2 == 0]  # outside the strings
    depths = np.cumsum(is_opening[marks].astype(int) - is_closing[marks]) + chunk.data.startswith(b",")
    commas = marks[(depths == 1) & (data[marks] == ord(","))]
    return int(commas[-1]) if len(commas) else 0


def _decoded(text: str, name: str, first_line: int, is_whole: bool = True) -> Any:
    """Parse JSON that starts on this line of a file. Unless it `is_whole`, more may follow the first value."""
    try:
        return DECODER.decode(text) if is_whole else DECODER.raw_decode(text.strip())
    except (json.JSONDecodeError, RecursionError) as error:
        line, cause = first_line + getattr(error, "lineno", 1) - 1, getattr(error, "msg", "too deep")
        raise InputError(
            f"{name}, line {line}: broken JSON ({cause}); the file must hold one object a line, or one array of objects"
        ) from None
