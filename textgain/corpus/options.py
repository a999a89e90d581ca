"""How to read a corpus or a table."""

from dataclasses import dataclass

from textgain.errors import InputError, check_choice


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """Each field is the command-line option of the same name; docs/formats.md explains them."""

    encoding: str = "utf-8"
    errors: str = "strict"

    def __post_init__(self) -> None:
        check_choice("errors", self.errors, ("strict", "replace"))
        try:
            "a".encode(self.encoding)
        except (LookupError, ValueError):
            raise InputError(f"unknown encoding {self.encoding!r}; try utf-8, latin-1, gb18030 or big5") from None
