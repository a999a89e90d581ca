"""A table of results as TSV, CSV or JSON."""

import csv
import json
import re
from collections.abc import Iterable
from pathlib import Path
from typing import TextIO

from textgain._utils.files import PathLike, writing
from textgain._utils.results import Results, printable

TABLE_SUFFIXES = (".json", ".csv", ".tsv")
FORMULA_STARTS = ("=", "+", "-", "@")
SIGNED_NUMBER = re.compile(r"[+-]\d+(\.\d+)?")
STRING_OR_INFINITY = re.compile(r'("(?:[^"\\]|\\.)*+")|Infinity')
# JSON leaves these as they are, and some terminals obey them.
UNSAFE_IN_JSON = re.compile("[\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def write_table(table: Results, file: TextIO, form: str) -> None:
    if form == "json":
        file.write("[\n" + ",\n".join(map(json_text, table)) + "\n]\n")
        return
    writer = csv.writer(file, delimiter="\t" if form == "tsv" else ",", lineterminator="\n")
    writer.writerow(table.columns)
    writer.writerows([_cell(row[name], form) for name in table.columns] for row in table)


def json_text(value: object, indent: int | None = None) -> str:
    text = json.dumps(value, ensure_ascii=False, default=str, indent=indent)
    if "Infinity" in text:  # not JSON, but a number too large for a float reads back as the same thing
        text = STRING_OR_INFINITY.sub(lambda found: found[1] or "1e999", text)
    return UNSAFE_IN_JSON.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def save_table(table: Results, path: PathLike) -> None:
    form = Path(path).suffix.lower()[1:]
    # Without a byte-order mark, Excel garbles the Chinese in a CSV file.
    needs_mark = form == "csv" and not all(str(cell).isascii() for row in table for cell in row.values())
    with writing(path, "utf-8-sig" if needs_mark else "utf-8") as file:
        write_table(table, file, form)


def save_terms(terms: Iterable[str], path: PathLike) -> None:
    with writing(path) as file:
        file.writelines(printable(term) + "\n" for term in terms)


def _cell(value: object, form: str) -> object:
    if isinstance(value, list):
        value = ", ".join(map(str, value))
    if not isinstance(value, str):
        return value
    text = printable(value)
    # A spreadsheet would run such a cell as a formula. TSV also feeds scripts, which want the label -1 as it is.
    if text.lstrip().startswith(FORMULA_STARTS) and not (form == "tsv" and SIGNED_NUMBER.fullmatch(text)):
        return "'" + text
    return text
