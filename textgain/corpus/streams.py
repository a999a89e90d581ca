"""A file, gzipped or not, or standard input, as chunks of UTF-8 in bounded memory. The encoding is never guessed."""

import codecs
import gzip
import os
import select
import sys
import zlib
from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import dataclass
from functools import cache, cached_property, partial
from typing import BinaryIO, NamedTuple

import numpy as np
import pyarrow as pa

from textgain._utils import arrays, limits
from textgain._utils.arrays import Bytes, Ints, Strings
from textgain._utils.errors import InputError
from textgain._utils.wording import option
from textgain.corpus.options import ReadOptions

STANDARD_INPUT = "-"
CHUNK_BYTES = 2**22
SMALL_CHUNKS = 6  # after which they double
START_BYTES = 2**18  # enough to tell the format and the delimiter
PIPE_WAIT_SECONDS = 0.1
LF, CR = b"\n\r"
# Arrow takes only ASCII as a delimiter. Any other trades places with this character while the file is read.
STAND_IN_DELIMITER = "\x1f"

BYTE_ORDER_MARKS = {  # UTF-32's starts with UTF-16's, so it comes first
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    codecs.BOM_UTF8: "utf-8",
}
SIGNATURES = {
    b"%PDF-": "a PDF file",
    b"PK\x03\x04": "a zip archive or an Office document",
    b"\xd0\xcf\x11\xe0": "an old Office document",
    b"{\\rtf": "an RTF document",
    b"\xff\xd8\xff": "a JPEG image",
    b"\x89PNG": "a PNG image",
    b"GIF87a": "a GIF image",
    b"GIF89a": "a GIF image",
    b"\x1f\x8b\x08": "gzip data",
    b"PAR1\x15": "a Parquet file",
}
TELLING_STARTS = (*BYTE_ORDER_MARKS, *SIGNATURES)
NUL_SAMPLE, MOST_NULS = 512, 16


class Share(NamedTuple):
    """One of the equal parts of a file that workers read side by side."""

    number: int = 0
    of: int = 1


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
        """Find where each whole line ends, past its break. Only LF, CRLF and CR are breaks: U+2028 is text."""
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
        self._is_utf8 = _codec_name(options.encoding) == "utf-8" and options.errors == "strict"
        self._is_utf8 &= (options.delimiter or "").isascii()
        self._offset, self._end = 0, sys.maxsize
        if share.of > 1:
            self._offset, self._end = (_line_start(path, at, share.of) for at in (share.number, share.number + 1))
        self._is_at_start = self._offset == 0
        self._reads = self._raw() if self._is_utf8 else self._transcoded()
        self._chunk = self.latest = Chunk(b"", 1, is_last=False)  # the latter was last seen `ahead`
        self._next: bytes | None = None

    @cached_property
    def start(self) -> Chunk:
        """Look at the first bytes of text, to recognise the file by."""
        if self._is_at_start:
            self._fill(START_BYTES)
            self.take(len(codecs.BOM_UTF8) if self._chunk.data.startswith(codecs.BOM_UTF8) else 0)
            self.skip_lines(self.options.skip_rows or 0)
        chunk = self._fill(START_BYTES)
        return Chunk(chunk.data[:START_BYTES], chunk.first_line, chunk.is_last and len(chunk.data) <= START_BYTES)

    def ahead(self) -> Iterator[Chunk]:
        """Show what is not yet taken. After a round that takes nothing it doubles, to spare scans of a long row."""
        _ = self.start
        size = CHUNK_BYTES // 2
        while (chunk := self._fill(size)).data:
            self.latest = chunk
            yield chunk
            # In a larger batch more words repeat, but a small file must still give every core some batches.
            size = CHUNK_BYTES // 2 if self._offset < SMALL_CHUNKS * CHUNK_BYTES else 3 * CHUNK_BYTES // 2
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

    def lines(self) -> Iterator[tuple[Strings, int]]:
        """Take whole lines, with their breaks, a chunk at a time. Each chunk comes with its first line's number."""
        for chunk in self.ahead():
            if len(ends := chunk.line_ends):
                yield arrays.strings_at(self.take(int(ends[-1])), np.append(0, ends)), chunk.first_line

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
            _decode(data, self.name, self._offset, self.options)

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
            raise _undecodable(self.name, offset - len(error.object) + error.start, self.options) from None
        except UnicodeError:
            raise _undecodable(self.name, 0, self.options) from None

    def _raw(self) -> Iterator[bytes]:
        """Yield the file's bytes, and an empty read at their end."""
        offset = self._offset
        try:
            with _open(self.path) as file:
                if offset:
                    file.seek(offset)
                read = file.read if os.path.isfile(self.path) else partial(_read_pipe, file)
                while data := read(min(CHUNK_BYTES, self._end - offset)):
                    if not offset:
                        _check_start(data, self.name, self.options)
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


def read_text(path: str, options: ReadOptions) -> str:
    """Read a whole file that is one document."""
    # A file object would double the time that a folder of short files takes.
    try:
        descriptor = os.open(path, os.O_RDONLY | getattr(os, "O_BINARY", 0))
        try:
            data = os.read(descriptor, 2**16)
            while more := os.read(descriptor, max(len(data), 1)):
                data += more
                if len(data) > limits.MAX_DOCUMENT:
                    raise limits.too_large(path)
        finally:
            os.close(descriptor)
    except OSError as error:
        raise unreadable(path, error) from None
    _check_start(data, path, options)
    return _decode(data, path, 0, options).removeprefix("\ufeff")


def unreadable(place: str, error: OSError) -> InputError:
    return InputError(f"{place}: cannot read ({error.strerror or error}); check the path and its permissions")


def _check_start(data: bytes, place: str, options: ReadOptions) -> None:
    """Refuse a file whose first bytes show that it is no text, or that it is in another encoding."""
    codec = _codec_name(options.encoding)
    if data.startswith(TELLING_STARTS):
        start = next(filter(data.startswith, TELLING_STARTS))
        if start in SIGNATURES:
            way_out = "give the file's path" if place == "standard input" else "convert it to text, or remove it"
            raise InputError(f"{place} is {SIGNATURES[start]}, not text; {way_out}")
        if not codec.startswith(marked := BYTE_ORDER_MARKS[start]):
            raise InputError(f"{place} starts with the byte-order mark of {marked}; give {option(encoding=marked)}")
    if not codec.startswith(("utf-16", "utf-32")) and data[:NUL_SAMPLE].rstrip(b"\0").count(0) > MOST_NULS:
        raise InputError(
            f"{place} is not text, as it is full of NUL bytes; remove it, or add {option(encoding='utf-16-le')} if that"
            " is how it was saved"
        )


@cache
def _codec_name(encoding: str) -> str:
    return codecs.lookup(encoding).name.removesuffix("-sig")


def _undecodable(place: str, offset: int, options: ReadOptions) -> InputError:
    if _codec_name(options.encoding) == "utf-8":
        way_out = (
            f"add the encoding it was saved in, such as {option(encoding='cp1252')} for Western text or"
            f" {option(encoding='gb18030')} for Chinese, or add {option(errors='replace')} if a few bytes are damaged"
        )
    else:
        way_out = f"add {option(errors='replace')} to read past damaged bytes, or give another {option('encoding')}"
    return InputError(f"{place}: not valid {options.encoding} at byte offset {offset}; {way_out}")


def _decode(data: bytes | memoryview, place: str, offset: int, options: ReadOptions) -> str:
    try:
        return str(data, options.encoding, options.errors)
    except UnicodeDecodeError as error:
        raise _undecodable(place, offset + error.start, options) from None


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
    """Find where the first line starts that lies past this fraction of the file."""
    with open(path, "rb") as file:
        if numerator:
            file.seek(os.path.getsize(path) * numerator // denominator)
            while (line := file.readline(CHUNK_BYTES)) and not line.endswith(b"\n"):
                pass
        return file.tell()
