"""JSON Lines, and one JSON array of objects."""

import json
import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice, tee
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.json

from textgain._utils import arrays
from textgain._utils.arrays import Ints
from textgain._utils.errors import InputError
from textgain.corpus.formats.quoting import without_escaped
from textgain.corpus.sheet import NOT_RECORDS, SAMPLE_ROWS, Block, Cells, Sheet, StoredNumber, block_of, sampled
from textgain.corpus.streams import CR, LF, STANDARD_INPUT, Chunk, Share, Stream

# Numbers keep their spelling, so that the labels 1 and 1.0 are never retyped. NaN is a missing value.
DECODER = json.JSONDecoder(parse_int=str, parse_float=StoredNumber, parse_constant=lambda _: None)
ARROW_TYPES: dict[type, pa.DataType] = {str: pa.large_string(), int: pa.int64(), float: pa.float64(), bool: pa.bool_()}
MOST_OTHER_KEYS = 1000
TYPED_LINES = 200


class Lines(NamedTuple):
    data: memoryview
    offsets: Ints
    first: int

    def texts(self, count: int | None = None) -> list[str]:
        return arrays.to_list(arrays.strings_at(self.data, self.offsets)[:count])


def read(stream: Stream) -> Sheet:
    """People name arrays and JSON Lines either way, so the first character decides."""
    if stream.start.data.lstrip().startswith(b"["):
        return _read_array(stream)
    if re.match(rb"\s*\{[ \t]*[\r\n]", stream.start.data):
        raise _one_object(stream)
    return _read_lines(stream)


def _read_lines(stream: Stream) -> Sheet:
    chunks: Iterator[Lines] = map(Lines._make, stream.line_chunks())
    names: list[str] = []
    head: list[Lines] = []
    for lines in chunks:
        head.append(lines)
        if sum(len(lines.offsets) - 1 for lines in head) >= SAMPLE_ROWS or len(head) > 1:
            break
    sample, _ = sampled(_python_block(lines, stream.name, names, None, SAMPLE_ROWS) for lines in head)
    types = _arrow_types(head[0]) if head else {}
    chunks = chain(iter(head), chunks)

    def read(wanted: Sequence[int] | None, share: Share) -> Iterator[Block]:
        own = chunks if share.of == 1 else map(Lines._make, Stream(stream.path, stream.options, share).line_chunks())
        keys = None if wanted is None else [names[at] for at in wanted]
        schema = pa.schema({key: types[key] for key in keys}) if keys and set(keys) <= set(types) else None
        for lines in own:
            yield (schema and _arrow_block(lines, schema)) or _python_block(lines, stream.name, names, keys)

    is_seekable = stream.path != STANDARD_INPUT and not stream.path.lower().endswith(".gz")
    is_divisible = is_seekable and "\n".encode(stream.options.encoding) == b"\n"
    return Sheet(name=stream.name, unit="line", names=names, sample=sample, read=read, is_divisible=is_divisible)


def _arrow_types(lines: Lines) -> dict[str, pa.DataType]:
    """The keys whose first values are all of one plain type, or all lists of one."""
    records = [
        json.loads(line, parse_int=lambda _: 0) for line in lines.texts(TYPED_LINES) if line.strip("\ufeff \t\r\n")
    ]
    types: dict[str, pa.DataType] = {}
    for key in dict.fromkeys(chain.from_iterable(records)):
        values = [record[key] for record in records if record.get(key) is not None]
        is_list = set(map(type, values)) == {list}
        kinds = set(map(type, chain.from_iterable(values) if is_list else values))
        if len(kinds) == 1 and (kind := ARROW_TYPES.get(kinds.pop())):
            types[key] = pa.list_(kind) if is_list else kind
    return types


def _arrow_block(lines: Lines, schema: pa.Schema) -> Block | None:
    """None where Arrow refuses. It is stricter than JSON, about a column's type above all, and names no line."""
    first_bytes = np.frombuffer(lines.data, np.uint8)[lines.offsets[:-1]]
    filled = np.flatnonzero((first_bytes != LF) & (first_bytes != CR))
    if not len(filled) or (first_bytes[filled] != ord("{")).any():
        return None
    try:
        table = pyarrow.json.read_json(
            pa.BufferReader(pa.py_buffer(lines.data)),
            pyarrow.json.ReadOptions(use_threads=False, block_size=len(lines.data) + 1),
            pyarrow.json.ParseOptions(explicit_schema=schema, unexpected_field_behavior="ignore"),
        )
        table.validate(full=True)  # a lone surrogate
    except pa.ArrowInvalid:
        return None
    if table.num_rows != len(filled):
        return None
    return Block([_spelled(arrays.concatenate(column.chunks)) for column in table.columns], lines.first + filled)


def _spelled(column: pa.Array) -> Cells:
    if pa.types.is_list(column.type):
        return column.cast(pa.large_list(pa.large_string()))
    if pa.types.is_floating(column.type):  # Arrow would spell 5.0 as 5
        encoded = column.dictionary_encode(null_encoding="encode")
        spellings = ["" if value is None or value != value else repr(value) for value in encoded.dictionary.to_pylist()]
        return arrays.strings(spellings).take(encoded.indices)
    return arrays.as_strings(column)


def _python_block(lines: Lines, name: str, names: list[str], keys: list[str] | None, count: int | None = None) -> Block:
    numbers, records = [], []
    for number, line in enumerate(lines.texts(count), lines.first):
        if line := line.strip("\ufeff \t\r\n"):
            try:
                records.append(DECODER.decode(line))
            except (json.JSONDecodeError, RecursionError) as error:
                raise _broken(name, number, error) from None
            numbers.append(number)
    return _block(records, np.array(numbers, int), f"{name}, line", names, keys)


def _read_array(stream: Stream) -> Sheet:
    names: list[str] = []
    for_sample, for_reading = tee(_array_parts(stream))

    def blocks(parts: Iterator[tuple[list[object], Ints]], keys: list[str] | None) -> Iterator[Block]:
        return (_block(records, numbers, f"{stream.name}, record", names, keys) for records, numbers in parts)

    def read(wanted: Sequence[int] | None, share: Share) -> Iterator[Block]:
        return blocks(for_reading, None if wanted is None else [names[at] for at in wanted])

    sample, _ = sampled(blocks(islice(for_sample, 2), None))
    return Sheet(name=stream.name, unit="record", names=names, sample=sample, read=read)


def _array_parts(stream: Stream) -> Iterator[tuple[list[object], Ints]]:
    """The records and their numbers, a chunk at a time. Each chunk but the first starts with a comma."""
    done = 0
    for chunk in stream.ahead():
        end = len(chunk.data) if chunk.is_last else _last_comma_between_records(chunk)
        if end:
            text = str(stream.take(end), "utf-8")
            try:
                records = DECODER.decode(("[0" if done else "") + text + ("" if chunk.is_last else "]"))
            except (json.JSONDecodeError, RecursionError) as error:
                raise _broken(stream.name, chunk.first_line, error) from None
            records = records[1:] if done else records
            yield records, np.arange(len(records)) + done + 1
            done += len(records)


def _last_comma_between_records(chunk: Chunk) -> int:
    data = without_escaped(chunk.array, "\\")
    is_opening, is_closing = (data | 0x20 == ord(bracket) for bracket in "{}")  # and [ ], which differ by that bit
    marks = np.flatnonzero(is_opening | is_closing | (data == ord(",")))
    marks = marks[np.searchsorted(np.flatnonzero(data == ord('"')), marks) % 2 == 0]  # outside the strings
    depths = np.cumsum(is_opening[marks].astype(int) - is_closing[marks]) + chunk.data.startswith(b",")
    commas = marks[(depths == 1) & (data[marks] == ord(","))]
    return int(commas[-1]) if len(commas) else 0


def _block(records: list[Any], numbers: Ints, where: str, names: list[str], keys: list[str] | None) -> Block:
    """Without `keys` it holds every column, and `names` grows by the keys that are new."""
    known = set(names)
    for number, record in zip(numbers.tolist(), records, strict=True):
        if type(record) is not dict:
            raise InputError(f'{where} {number}: expected an object such as {{"text": …, "label": …}}')
        if keys is None and not known.issuperset(record):
            names.extend(key for key in record if key not in known)
            known.update(record)
            if len(names) > MOST_OTHER_KEYS + 2 * len(record):
                raise InputError(f"{where} {number}: the records keep bringing new keys; give them the same ones")
    return block_of([[record.get(key) for record in records] for key in keys or names], numbers)


def _one_object(stream: Stream) -> InputError:
    """For a file that opens an object on a line of its own, and so is not JSON Lines."""
    start = stream.start
    try:
        if start.is_last:
            DECODER.raw_decode(start.data.decode(errors="replace").strip())
    except (json.JSONDecodeError, RecursionError) as error:
        return _broken(stream.name, start.first_line, error)
    return InputError(f"{stream.name}: {NOT_RECORDS}")


def _broken(name: str, first_line: int, error: json.JSONDecodeError | RecursionError) -> InputError:
    line, cause = first_line, "too deep"
    if isinstance(error, json.JSONDecodeError):
        line, cause = first_line + error.lineno - 1, error.msg
    return InputError(
        f"{name}, line {line}: broken JSON ({cause}); the file must hold one object a line, or one array of objects"
    )
