"""How to read a corpus or a table."""

import csv
import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from unicodedata import normalize

from textgain._utils.errors import InputError, bad_value
from textgain._utils.files import PathLike
from textgain._utils.settings import COLUMNS, Choice, Flag, Kind, Text, ThreadParameters, Whole, check_settings, setting
from textgain._utils.wording import option
from textgain.corpus.labels import spelling_of

ColumnName = str | int  # a name, or a number from 1
Where = Mapping[str, object] | Mapping[int, object] | str | Sequence[str]

FORMAT_NAMES = ("csv", "tsv", "jsonl", "json", "parquet", "arrow", "xlsx", "arff", "fasttext", "lines")
WHOLE_FILES = "text"  # the `input_format` under which each file of a folder is one document, whatever its name


class RowConditions(Kind):
    """A dict from columns to their values, or what the command takes: strings of the form COLUMN=VALUE."""

    metavar, repeats, type_name = "COLUMN=VALUE", True, "dict"

    def check(self, name: str, value: object) -> None:
        if not isinstance(value, Mapping) and not all(isinstance(own, str) and "=" in own for own in as_list(value)):
            raise bad_value(name, "a column and its value, as COLUMN=VALUE or in a dict", value)


@dataclass(frozen=True, kw_only=True)
class FileOptions:
    """How to read a file, be it a corpus or a table."""

    encoding: str = setting("utf-8", Text("NAME"), "Such as cp1252, gb18030 or big5. It is never guessed.")
    errors: str = setting("strict", Choice(("strict", "replace")), "Stop at damaged bytes, or replace them.")
    where: Where | None = setting(None, RowConditions(), "Only the rows with this value in this column.")
    skip_unlabelled: bool = setting(False, Flag(), "Leave out the rows with no label or target.")
    dedupe: bool = setting(False, Flag(), "Keep only the first of documents, or table rows, that are the same.")
    label_case: str | None = setting(None, Choice(("fold", "keep")), "For labels that differ only in letter case.")
    header: bool | None = setting(None, Flag(), "Whether the first row names the columns.")
    skip_rows: int | None = setting(None, Whole(least=0), "Lines above the table, such as a title.")
    delimiter: str | None = setting(
        None, Text("CHAR|tab"), "What separates cells; by default, it is found in the file."
    )
    quotes: bool | None = setting(None, Flag(), "Whether a quote encloses a cell, or is text.")
    quote_char: str | None = setting(None, Text("CHAR"), "What quotes a cell, if not the double quote.")
    escape_char: str | None = setting(None, Text("CHAR"), "What makes the next character text, such as a backslash.")
    sheet: str | None = setting(None, Text("NAME"), "The sheet of a workbook.")
    input_format: str | None = setting(
        None,
        Choice((*FORMAT_NAMES, WHOLE_FILES)),
        "The format, whatever the file's name; with text, each file of a folder is a document.",
    )


class FileParameters(ThreadParameters, total=False):
    encoding: str
    errors: str
    where: Where | None
    skip_unlabelled: bool
    dedupe: bool
    label_case: str | None
    header: bool | None
    skip_rows: int | None
    delimiter: str | None
    quotes: bool | None
    quote_char: str | None
    escape_char: str | None
    sheet: str | None
    input_format: str | None


@dataclass(frozen=True, kw_only=True)
class DocumentOptions:
    """Where a corpus's texts and labels are."""

    text: ColumnName | Sequence[ColumnName] = setting((), COLUMNS, "A column's name or number; several are joined.")
    label: ColumnName | Sequence[ColumnName] | None = setting(
        None, COLUMNS, "A column's name or number; several each hold class names, or 0 and 1."
    )
    label_from: str | None = setting(None, Choice(("path",)), "Each file or folder that is given is one class.")
    label_file: PathLike | Sequence[PathLike] | None = setting(
        None,
        Text("FILE", repeats=True, types=(str, os.PathLike)),
        "One label a line, beside a file of one text a line.",
    )
    line_pattern: str | None = setting(None, Text("REGEX"), "Matches a whole line, with the groups text and label.")
    label_separator: str | None = setting(None, Text("TEXT|none"), "What separates several labels in one cell.")
    label_type: str | None = setting(None, Choice(("classes",)), "Take each number for a class, however many differ.")
    classes: str | Sequence[str | int] = setting(
        (), replace(COLUMNS, metavar="A,B"), "Only the documents of these classes."
    )


class ReadParameters(FileParameters, total=False):
    text: ColumnName | Sequence[ColumnName]
    label: ColumnName | Sequence[ColumnName] | None
    label_from: str | None
    label_file: PathLike | Sequence[PathLike] | None
    line_pattern: str | None
    label_separator: str | None
    label_type: str | None
    classes: str | Sequence[str | int]


@dataclass(frozen=True, kw_only=True)
class ReadOptions(FileOptions, DocumentOptions):
    """All that reading takes. The fields here come from the program, and are no options."""

    is_table: bool = False
    known_columns: tuple[str, ...] = ()  # such as a table's target, or those that a vocabulary remembers
    keep: tuple[ColumnName, ...] = ()  # the columns that an export carries across
    within: tuple[ColumnName, ...] = ()  # those that say which documents are alike

    def __post_init__(self) -> None:
        check_settings(self)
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
        return as_list(self.text)

    @property
    def label_columns(self) -> list[ColumnName]:
        return as_list(self.label)

    @property
    def label_files(self) -> list[str]:
        return list(map(os.fspath, as_list(self.label_file)))

    @property
    def class_names(self) -> list[str]:
        if isinstance(self.classes, str):  # as a line of CSV, so that a quoted name may hold a comma
            return [name.strip() for name in chain(*csv.reader(self.classes.splitlines(), skipinitialspace=True))]
        return list(map(str, as_list(self.classes)))

    @property
    def conditions(self) -> dict[str, list[str]]:
        """Spell out `where`: for each column, the values of which a row must have one."""
        pairs = (
            self.where.items()
            if isinstance(self.where, Mapping)
            else (own.split("=", 1) for own in as_list(self.where))
        )
        conditions: dict[str, list[str]] = {}
        for column, given in pairs:
            values = as_list(given.tolist() if hasattr(given, "tolist") else given) or [None]
            # A CSV file that Python wrote has True and 1.0, where a stored value is spelled true and 1.
            texts = {*map(spelling_of, values), *(str(own) for own in values if isinstance(own, bool | float))}
            conditions.setdefault(str(column), []).extend(normalize("NFC", text.strip()) for text in sorted(texts))
        return conditions

    @cached_property
    def column_names(self) -> list[str]:
        """List every column that is asked for, by which a header shows."""
        asked = self.text_columns, self.label_columns, self.conditions, self.known_columns, self.keep, self.within
        return [str(name) for names in asked for name in names]

    def looks_inside(self, column: str) -> bool:
        """Tell whether a dotted name asks for a field of this column."""
        return any(name.casefold().startswith(f"{column.casefold()}.") for name in self.column_names)

    def _check_marks(self) -> None:
        quote = '"' if self.quote_char is None else self.quote_char
        for name, mark in (("quote_char", quote), ("escape_char", self.escape_char)):
            if mark is not None and not re.fullmatch(r"[!-~]", mark):
                raise InputError(f"{option(name)} takes one ASCII character; got {mark!r}")
        if self.quote_char is not None and self.quotes is False:
            raise InputError(f"{option('quote_char')} and {option(quotes=False)} contradict each other; give one")
        delimiter = self.delimiter
        if delimiter is not None and (len(delimiter) != 1 or delimiter in ("\0", "\r", "\n", quote, self.escape_char)):
            raise InputError(
                f"{option('delimiter')} takes one character that is no quote, or the word tab; got {delimiter!r}"
            )

    def _check_label_sources(self) -> None:
        has_label_group = self.line_pattern is not None and "label" in compiled_pattern(self.line_pattern).groupindex
        sources = {
            option("label"): self.label_columns,
            option("label_from"): self.label_from,
            option("label_file"): self.label_files,
            f"the label group of {option('line_pattern')}": has_label_group,
        }
        given = [name for name, value in sources.items() if value]
        if len(given) > 1:
            raise InputError(f"{given[0]} and {given[1]} each say where the labels are; give one")


def compiled_pattern(line_pattern: str) -> re.Pattern[str]:
    try:
        pattern = re.compile(line_pattern)
    except re.error as error:
        raise InputError(
            f"{option('line_pattern')}: {line_pattern!r} is not a valid regular expression ({error})"
        ) from None
    if "text" not in pattern.groupindex:
        example = r"'(?P<label>\S+) (?P<text>.*)'"
        raise InputError(f"{option('line_pattern')} needs a group named text, as in {example}")
    return pattern


def as_list(given: object) -> list:
    """List the values of an option that takes one or several."""
    if given is None:
        return []
    return list(given) if hasattr(given, "__iter__") and not isinstance(given, str) else [given]
