"""A file, gzipped or not, or standard input, as a stream of text in bounded memory."""

import codecs
import gzip
import io
import sys
import zlib
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from itertools import chain
from typing import Any

from textgain import limits
from textgain.corpus.decoding import undecodable, unreadable
from textgain.corpus.options import ReadOptions
from textgain.errors import InputError

STANDARD_INPUT = "-"
CHUNK_BYTES = 2**18


def name_of(path: str) -> str:
    return "standard input" if path == STANDARD_INPUT else path


def text_chunks(path: str, options: ReadOptions, span: tuple[int, int] = (0, sys.maxsize)) -> Iterator[str]:
    """The text of the file, or of a span of its bytes."""
    decoder = codecs.getincrementaldecoder(options.encoding)(options.errors)
    offset, started = span[0], span[0] > 0
    try:
        with _open(path) as file:
            if offset:
                file.seek(offset)
            while True:
                data = file.read(min(CHUNK_BYTES, span[1] - offset))
                offset += len(data)
                text = decoder.decode(data, final=not data)
                yield text if started else text.removeprefix("\ufeff")
                started = started or bool(text)
                if not data:
                    return
    except UnicodeDecodeError as error:
        raise undecodable(name_of(path), offset - len(error.object) + error.start, options) from None
    except UnicodeError:
        raise undecodable(name_of(path), 0, options) from None
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise InputError(
            f"{path}: the gzip data is cut short or damaged after {offset:,} bytes ({error}); fetch it again"
        ) from None
    except OSError as error:
        raise unreadable(name_of(path), error) from None


def lines_of(chunks: Iterable[str], name: str, first: int = 1) -> Iterator[str]:
    """The lines with their ends. Only CR, LF and CRLF end a line: U+2028 and the like are text."""

    def blocks() -> Iterator[list[str]]:
        unfinished: list[str] = []
        size = done = 0
        for chunk in chunks:
            unfinished.append(chunk)
            size += len(chunk)
            if "\n" in chunk or "\r" in chunk:
                lines = io.StringIO("".join(unfinished), newline="").readlines()
                size = len(lines[0])
                if size <= limits.MAX_DOCUMENT:
                    unfinished = [lines.pop()]  # it may go on in the next chunk
                    size, done = len(unfinished[0]), done + len(lines)
                    yield lines
            if size > limits.MAX_DOCUMENT:
                raise limits.too_large(f"{name}, line {done + first}")
        yield io.StringIO("".join(unfinished), newline="").readlines()

    return chain.from_iterable(blocks())


def _open(path: str) -> Any:
    if path == STANDARD_INPUT:
        return nullcontext(sys.stdin.buffer)
    return (gzip.open if path.lower().endswith(".gz") else open)(path, "rb")
