"""What a matrix's cells hold."""

from enum import Enum, auto

from textgain._utils.errors import InputError, check_flag
from textgain._utils.wording import option


class Values(Enum):
    PRESENCE = auto()
    COUNTS = auto()
    TFIDF = auto()
    GROUPS = auto()

    @staticmethod
    def of(binary: bool, tfidf: bool, has_groups: bool = False) -> "Values":
        check_flag("binary", binary)
        check_flag("tfidf", tfidf)
        # TF-IDF is made from counts, so a library call may well say both.
        asked = Values.TFIDF if tfidf else Values.PRESENCE if binary else Values.COUNTS
        if has_groups and asked is not Values.PRESENCE:
            raise InputError(f"{asked.option()} is for single terms, and groups have values of their own; leave it out")
        return Values.GROUPS if has_groups else asked

    def option(self) -> str:
        """The option that asks for these values, if they are counts or TF-IDF."""
        return option(tfidf=True) if self is Values.TFIDF else option(binary=False)
