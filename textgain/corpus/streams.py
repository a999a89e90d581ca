"""A file, gzipped or not, or standard input, as chunks of UTF-8 in bounded memory."""

import codecs
import gzip
import os
import select
import sys
import zlib
from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import dataclass
from functools import cached_property, partial
from typing import BinaryIO, NamedTuple

import numpy as np
import pyarrow as pa

from textgain._utils import arrays, limits
from textgain._utils.arrays import Bytes, Ints
from textgain._utils.errors import InputError
from textgain.corpus.decoding import check_start, codec_name, undecodable, unreadable
from textgain.corpus.options import ReadOptions

STANDARD_INPUT = "-"
CHUNK_BYTES = 2**22
START_BYTES = 2**18  # enough to tell the format and the delimiter
PIPE_WAIT_SECONDS = 0.1
LF, CR = b"\n\r"
# Arrow takes only ASCII as a delimiter. Any other trades places with this character while the file is read.
STAND_IN_DELIMITER = "\x1f"


class Share(NamedTuple):
    """One of the equal parts of a file that workers read side by side."""

    number: int = 0
    of: int = 1
    counts_lines: bool = False  # whether to read the parts before it too, for the true numbers of its lines


WHOLE = Share()


@dataclass(frozen=True)
class Chunk:
    data: bytes
    first_line: int
    is_last: bool

    @property
    def array(self) -> Bytes:
        return np.frombuffer(self.data, np.uint8)

    @cached_property
    def line_ends(self) -> Ints:
        """Where each whole line ends, past its break. Only LF, CRLF and CR are breaks: U+2028 is text."""
        array = self.array
        breaks = array == LF
        if CR in self.data:
            breaks[:-1] |= (array[:-1] == CR) & ~breaks[1:]
        if self.is_last:
            breaks[-1:] = True
        return np.flatnonzero(breaks) + 1

    def line_at(self, offsets: Ints | int) -> Ints:
        return self.first_line + np.searchsorted(self.line_ends, offsets, "right")


class Stream:
    """A reader looks at what lies `ahead`, and `takes` the whole rows of it. The rest comes again, with more."""

    def __init__(self, path: str, options: ReadOptions, share: Share = WHOLE) -> None:
        self.path, self.options, self.name = path, options, name_of(path)
        self._is_utf8 = codec_name(options.encoding) == "utf-8" and options.errors == "strict"
        self._is_utf8 &= (options.delimiter or "").isascii()
        self._offset, self._end, self._line = 0, sys.maxsize, 1
        if share.of > 1:
            self._offset, self._end = (_line_start(path, at, share.of) for at in (share.number, share.number + 1))
            self._line += _lines_before(path, self._offset) if share.counts_lines else 0
        self._is_at_start = self._offset == 0
        self._reads = self._raw() if self._is_utf8 else self._transcoded()
        self._chunk = Chunk(b"", self._line, is_last=False)
        self._next: bytes | None = None

    @cached_property
    def start(self) -> Chunk:
        """The first bytes of text, to recognise the file by."""
        if self._is_at_start:
            self._fill(START_BYTES)
            self.take(len(codecs.BOM_UTF8) if self._chunk.data.startswith(codecs.BOM_UTF8) else 0)
            self.skip_lines(self.options.skip_rows or 0)
        chunk = self._fill(START_BYTES)
        return Chunk(chunk.data[:START_BYTES], chunk.first_line, chunk.is_last and len(chunk.data) <= START_BYTES)

    def ahead(self) -> Iterator[Chunk]:
        """What is not yet taken. After a round that takes nothing it doubles, so a long row is scanned few times."""
        _ = self.start
        size = CHUNK_BYTES // 2
        while (chunk := self._fill(size)).data:
            yield chunk
            size = CHUNK_BYTES // 2
            if self._chunk is chunk:
                if len(chunk.data) > limits.MAX_DOCUMENT:
                    raise limits.too_large(f"{self.name}, line {chunk.first_line}")
                size = min(2 * len(chunk.data), limits.MAX_DOCUMENT + 1)

    def take(self, size: int) -> memoryview:
        chunk = self._chunk
        taken = memoryview(chunk.data)[:size]
        if self._is_utf8:
            self._check_utf8(taken)
        if size:
            self._offset += size
            self._chunk = Chunk(chunk.data[size:], int(chunk.line_at(size)), chunk.is_last)
        return taken

    def skip_lines(self, count: int) -> None:
        while count and (chunk := self._fill(len(self._chunk.data) + 1)).data:
            ends = chunk.line_ends[:count]
            self.take(int(ends[-1]) if len(ends) else 0)
            count -= len(ends)

    def line_chunks(self) -> Iterator[tuple[memoryview, Ints, int]]:
        """Whole lines: their bytes, where each starts and the last one ends, and the number of the first."""
        for chunk in self.ahead():
            if len(chunk.line_ends):
                yield self.take(int(chunk.line_ends[-1])), np.append(0, chunk.line_ends), chunk.first_line

    def _fill(self, size: int) -> Chunk:
        """Hold this many bytes at least. One read stays in hand, to tell whether the chunk is the last."""
        chunk = self._chunk
        if len(chunk.data) >= size or chunk.is_last:
            return chunk
        if self._next is None:
            self._next = next(self._reads, b"")
        parts, held = [chunk.data], len(chunk.data)
        while self._next and held < size:
            parts.append(self._next)
            held += len(self._next)
            self._next = next(self._reads, b"")
        self._chunk = Chunk(b"".join(parts), chunk.first_line, is_last=not self._next)
        return self._chunk

    def _check_utf8(self, data: memoryview) -> None:
        try:
            arrays.strings_at(data, np.array([0, len(data)])).validate(full=True)  # with the GIL free
        except pa.ArrowInvalid:
            valid = str(data, "utf-8", "surrogateescape").encode(errors="replace")
            first_bad = np.argmax(np.frombuffer(valid, np.uint8) != np.frombuffer(data, np.uint8))
            raise undecodable(self.name, self._offset + int(first_bad), self.options) from None

    def _transcoded(self) -> Iterator[bytes]:
        decoder = codecs.getincrementaldecoder(self.options.encoding)(self.options.errors)
        delimiter, offset = self.options.delimiter or "", self._offset
        try:
            for data in self._raw():
                offset += len(data)
                text = decoder.decode(data, final=not data)
                if not delimiter.isascii():
                    text = text.translate({ord(delimiter): STAND_IN_DELIMITER, ord(STAND_IN_DELIMITER): delimiter})
                if text:
                    yield text.encode(errors="replace")
        except UnicodeDecodeError as error:
            raise undecodable(self.name, offset - len(error.object) + error.start, self.options) from None
        except UnicodeError:
            raise undecodable(self.name, 0, self.options) from None

    def _raw(self) -> Iterator[bytes]:
        """The file's bytes, and an empty read at their end."""
        offset = self._offset
        try:
            with _open(self.path) as file:
                if offset:
                    file.seek(offset)
                read = file.read if os.path.isfile(self.path) else partial(_read_pipe, file)
                while data := read(min(CHUNK_BYTES, self._end - offset)):
                    if not offset:
                        check_start(data, self.name, self.options)
                    offset += len(data)
                    yield data
            yield b""
        except (EOFError, zlib.error, gzip.BadGzipFile) as error:
            raise InputError(
                f"{self.name}: the gzip data is cut short or damaged after {offset:,} bytes ({error}); fetch it again"
            ) from None
        except OSError as error:
            raise unreadable(self.name, error) from None


def name_of(path: str) -> str:
    return "standard input" if path == STANDARD_INPUT else path


def _open(path: str) -> AbstractContextManager[BinaryIO | gzip.GzipFile]:
    if path == STANDARD_INPUT:
        if sys.stdin is None:
            raise InputError("standard input is closed; give the corpus's path")
        return nullcontext(sys.stdin.buffer)
    return gzip.GzipFile(path) if path.lower().endswith(".gz") else open(path, "rb")


def _read_pipe(pipe: BinaryIO | gzip.GzipFile, size: int) -> bytes:
    """Wait in short spells. An interrupt that comes just before a read would go unseen for as long as it blocks."""
    with suppress(OSError, ValueError):  # not every stream can be waited on, and on Windows no pipe can
        while not select.select([pipe], [], [], PIPE_WAIT_SECONDS)[0]:
            pass
    return pipe.read1(size)  # type: ignore[union-attr]


def _line_start(path: str, numerator: int, denominator: int) -> int:
    """Where the first line starts that lies past this fraction of the file."""
    with open(path, "rb") as file:
        if numerator:
            file.seek(os.path.getsize(path) * numerator // denominator)
            while (line := file.readline(CHUNK_BYTES)) and not line.endswith(b"\n"):
                pass
        return file.tell()


def _lines_before(path: str, offset: int) -> int:
    with open(path, "rb") as file:
        return sum(file.read(min(CHUNK_BYTES, offset - at)).count(LF) for at in range(0, offset, CHUNK_BYTES))
