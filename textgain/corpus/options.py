"""How to read a corpus or a table."""

import csv
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass

from textgain.errors import InputError, check_choice, check_flag, check_whole
from textgain.files import PathLike

ColumnName = str | int  # a name, or a number from 1


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """Each field is the command-line option of the same name; docs/formats.md explains them."""

    encoding: str = "utf-8"
    errors: str = "strict"
    input_format: str | None = None
    delimiter: str | None = None
    quotes: bool | None = None
    quote_char: str | None = None
    escape_char: str | None = None
    header: bool | None = None
    skip_rows: int | None = None
    sheet: str | None = None
    line_pattern: str | None = None
    text: ColumnName | Sequence[ColumnName] = ()
    label: ColumnName | Sequence[ColumnName] | None = None
    label_from: str | None = None
    label_file: PathLike | Sequence[PathLike] | None = None
    label_separator: str | None = None
    label_case: str | None = None
    skip_unlabelled: bool = False
    classes: str | Sequence[str | int] = ()
    dedupe: bool = False

    def __post_init__(self) -> None:
        check_choice("errors", self.errors, ("strict", "replace"))
        for flag in ("dedupe", "skip_unlabelled", "header", "quotes"):
            check_flag(flag, getattr(self, flag) or False)
        if self.label_case is not None:
            check_choice("label_case", self.label_case, ("fold", "keep"))
        if self.label_from is not None:
            check_choice("label_from", self.label_from, ("path",))
        if self.skip_rows is not None:
            check_whole("skip_rows", self.skip_rows, least=0)
        if self.delimiter in ("tab", "\\t"):
            object.__setattr__(self, "delimiter", "\t")
        try:
            "a".encode(self.encoding)
        except (LookupError, ValueError):
            raise InputError(f"unknown encoding {self.encoding!r}; try utf-8, cp1252, gb18030 or big5") from None
        self._check_marks()
        self._check_label_sources()

    @property
    def text_columns(self) -> list[ColumnName]:
        return _as_list(self.text)

    @property
    def label_columns(self) -> list[ColumnName]:
        return _as_list(self.label)

    @property
    def label_files(self) -> list[str]:
        return list(map(os.fspath, _as_list(self.label_file)))

    @property
    def class_names(self) -> list[str]:
        if isinstance(self.classes, str):  # as a line of CSV, so that a quoted name may hold a comma
            return [name.strip() for name in next(csv.reader([self.classes], skipinitialspace=True))]
        return list(map(str, _as_list(self.classes)))

    @property
    def keeps_labels_whole(self) -> bool:
        return self.label_separator in ("", "none")

    def split_label(self, cell: str) -> list[str]:
        return [cell] if self.keeps_labels_whole or not self.label_separator else cell.split(self.label_separator)

    def _check_marks(self) -> None:
        quote = '"' if self.quote_char is None else self.quote_char
        for option, mark in (("--quote-char", quote), ("--escape-char", self.escape_char)):
            if mark is not None and not re.fullmatch(r"[!-~]", mark):
                raise InputError(f"{option} takes one ASCII character; got {mark!r}")
        if self.quote_char is not None and self.quotes is False:
            raise InputError("--quote-char and --no-quotes contradict each other; give one")
        delimiter = self.delimiter
        if delimiter is not None and (len(delimiter) != 1 or delimiter in ("\0", "\r", "\n", quote, self.escape_char)):
            raise InputError(f"--delimiter takes one character that is no quote, or the word tab; got {delimiter!r}")

    def _check_label_sources(self) -> None:
        has_label_group = self.line_pattern is not None and "label" in compiled_pattern(self.line_pattern).groupindex
        sources = {
            "--label": self.label_columns,
            "--label-from": self.label_from,
            "--label-file": self.label_files,
            "the label group of --line-pattern": has_label_group,
        }
        given = [name for name, value in sources.items() if value]
        if len(given) > 1:
            raise InputError(f"{given[0]} and {given[1]} each say where the labels are; give one")


def compiled_pattern(line_pattern: str) -> re.Pattern[str]:
    try:
        pattern = re.compile(line_pattern)
    except re.error as error:
        raise InputError(f"--line-pattern: {line_pattern!r} is not a valid regular expression ({error})") from None
    if "text" not in pattern.groupindex:
        raise InputError(r"--line-pattern needs a group named text, as in '(?P<label>\S+) (?P<text>.*)'")
    return pattern


def _as_list(given: object) -> list:
    if given is None:
        return []
    return list(given) if hasattr(given, "__iter__") and not isinstance(given, str) else [given]
