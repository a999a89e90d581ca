"""Bytes to text, and what to say when that fails."""

import codecs

from textgain.corpus.options import ReadOptions
from textgain.errors import InputError


def undecodable(place: str, offset: int, options: ReadOptions) -> InputError:
    if codecs.lookup(options.encoding).name.startswith("utf-8"):
        way_out = (
            "add the encoding it was saved in, such as --encoding latin-1, --encoding gb18030 or"
            " --encoding utf-16, or add --errors replace"
        )
    else:
        way_out = "add --errors replace to read past damaged bytes, or give another --encoding"
    return InputError(f"{place}: not valid {options.encoding} at byte offset {offset}; {way_out}")


def unreadable(place: str, error: OSError) -> InputError:
    return InputError(f"{place}: cannot read ({error.strerror or error}); check the path and its permissions")


def decode(data: bytes, place: str, options: ReadOptions) -> str:
    try:
        return data.decode(options.encoding, options.errors).removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        raise undecodable(place, error.start, options) from None
