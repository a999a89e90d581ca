"""Limits of size, well above real use. docs/formats.md states them."""

from textgain._utils.errors import InputError

MAX_DOCUMENT = 64 * 2**20  # bytes of a file in a folder, or of a row after decompression
MAX_WORKBOOK = 2 * 2**30  # bytes of an xlsx file once unpacked
MAX_EMPTY_CELLS = 5_000_000  # of a worksheet, beyond one for each byte that it takes unpacked
MAX_COLUMNS = 100_000
MAX_NGRAM = 8
MAX_CLASSES = 100_000
MAX_GROUPS = 2000
MAX_MODEL_CELLS = 200_000_000  # documents × classes, for the method compact
MAX_TABLE_CLASSES = 1000
MAX_TABLE_CELLS = 50_000_000  # values of one column × classes
MAX_DEPTH = 250  # of a tree: JSON readers refuse much deeper nesting


def too_large(place: str) -> InputError:
    return InputError(f"{place}: one document may hold at most {MAX_DOCUMENT >> 20} MiB; split it or remove it")


def check_class_limit(classes: int, place: str = "the labels") -> None:
    if classes > MAX_CLASSES:
        raise InputError(f"{place}: more than {MAX_CLASSES:,} classes; check that the labels are not identifiers")
