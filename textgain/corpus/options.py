"""How to read a corpus or a table."""

from collections.abc import Sequence
from dataclasses import dataclass

from textgain.errors import InputError, check_choice

FORMATS = ("csv", "tsv", "jsonl", "json", "parquet", "xlsx", "arff", "fasttext", "lines")


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """Each field is the command-line option of the same name; docs/formats.md explains them."""

    encoding: str = "utf-8"
    errors: str = "strict"
    input_format: str | None = None
    delimiter: str | None = None
    quotes: bool | None = None
    header: bool | None = None
    sheet: str | None = None
    text: str | int | Sequence[str | int] = ()
    label: str | int | None = None
    label_separator: str | None = None
    label_case: str | None = None
    dedupe: bool = False

    def __post_init__(self) -> None:
        check_choice("errors", self.errors, ("strict", "replace"))
        if self.input_format is not None:
            check_choice("input_format", self.input_format, FORMATS)
        if self.label_case is not None:
            check_choice("label_case", self.label_case, ("fold", "keep"))
        if self.delimiter in ("tab", "\\t"):
            object.__setattr__(self, "delimiter", "\t")
        if self.delimiter is not None and (len(self.delimiter) != 1 or self.delimiter in '"\r\n'):
            raise InputError(f"--delimiter takes one character, or the word tab; got {self.delimiter!r}")
        try:
            "a".encode(self.encoding)
        except (LookupError, ValueError):
            raise InputError(f"unknown encoding {self.encoding!r}; try utf-8, latin-1, gb18030 or big5") from None

    @property
    def text_columns(self) -> list[str | int]:
        return [self.text] if isinstance(self.text, str | int) else list(self.text)
