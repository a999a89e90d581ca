"""What to say about bytes that are not text in the given encoding. The encoding is never guessed."""

import codecs
from functools import cache

from textgain._utils.errors import InputError
from textgain._utils.wording import option
from textgain.corpus.options import ReadOptions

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
START_BYTES, MOST_NULS = 512, 16


def check_start(data: bytes, place: str, options: ReadOptions) -> None:
    """Refuse a file whose first bytes show that it is no text, or that it is in another encoding."""
    codec = codec_name(options.encoding)
    if data.startswith(TELLING_STARTS):
        start = next(filter(data.startswith, TELLING_STARTS))
        if start in SIGNATURES:
            way_out = "give the file's path" if place == "standard input" else "convert it to text, or remove it"
            raise InputError(f"{place} is {SIGNATURES[start]}, not text; {way_out}")
        if not codec.startswith(marked := BYTE_ORDER_MARKS[start]):
            raise InputError(f"{place} starts with the byte-order mark of {marked}; give {option(encoding=marked)}")
    if not codec.startswith(("utf-16", "utf-32")) and data[:START_BYTES].rstrip(b"\0").count(0) > MOST_NULS:
        raise InputError(
            f"{place} is not text, as it is full of NUL bytes; remove it, or add {option(encoding='utf-16-le')} if that"
            " is how it was saved"
        )


@cache
def codec_name(encoding: str) -> str:
    return codecs.lookup(encoding).name.removesuffix("-sig")


def undecodable(place: str, offset: int, options: ReadOptions) -> InputError:
    if codec_name(options.encoding) == "utf-8":
        way_out = (
            f"add the encoding it was saved in, such as {option(encoding='cp1252')} for Western text or"
            f" {option(encoding='gb18030')} for Chinese, or add {option(errors='replace')} if a few bytes are damaged"
        )
    else:
        way_out = f"add {option(errors='replace')} to read past damaged bytes, or give another {option('encoding')}"
    return InputError(f"{place}: not valid {options.encoding} at byte offset {offset}; {way_out}")


def unreadable(place: str, error: OSError) -> InputError:
    return InputError(f"{place}: cannot read ({error.strerror or error}); check the path and its permissions")


def decode(data: bytes, place: str, options: ReadOptions) -> str:
    check_start(data, place, options)
    try:
        return data.decode(options.encoding, options.errors).removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        raise undecodable(place, error.start, options) from None
