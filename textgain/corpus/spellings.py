"""Labels whose spelling leaves a doubt about which classes are meant."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping
from unicodedata import normalize

from textgain._utils.errors import InputError
from textgain._utils.wording import option

LIST_MARKS = ",;|，；、"  # one known class beside these is enough for a doubt
WORD_MARKS = "/+#& "  # these also stand in names, such as Sci/Tech and C++, so every part must be a class
NUMBER = re.compile(r"[-+$€£¥ ]*\d[\d., ]*[$€£¥%]?")
MOST_LEVELS, MOST_WHOLE_NUMBERS = 20, 100  # different numbers that are classes without a doubt


def fold(label: str) -> str:
    """Without letter case, full-width forms, or the period that ends a sentence."""
    folded = normalize("NFKC", label).casefold()
    return folded.rstrip(".。") or folded


def check_spellings(labels: Iterable[str], place_of: Callable[[str], str]) -> None:
    spellings: dict[str, str] = {}
    for label in labels:
        if (other := spellings.setdefault(fold(label), label)) != label:
            how = (
                "letter case" if other.casefold() == label.casefold() else "the form of their letters or a final period"
            )
            raise InputError(
                f"{place_of(label)}: the labels {label!r} and {other!r} differ only in {how}, which is ambiguous; add"
                f" {option(label_case='fold')} to merge them, or {option(label_case='keep')}"
            )


def check_separators(places: Mapping[str, str]) -> None:
    """Refuse a class such as `a,b` beside the class `a`. `places` holds each class with where it first stands."""
    for mark in LIST_MARKS + WORD_MARKS:
        for label, place in places.items():
            are_classes = [part.strip() in places for part in label.split(mark)] if mark in label else [False]
            if any(are_classes) if mark in LIST_MARKS else all(are_classes):
                part = label.split(mark)[are_classes.index(True)].strip()
                raise InputError(
                    f"{place}: the label {label!r} may be one class or a list, as {part!r} is a class too; add"
                    f" {option(label_separator=mark)} to split such labels, or {option(label_separator='none')} to keep"
                    " them as they are"
                )


def check_not_amounts(classes: Collection[str], place: str, to_keep_them: str) -> None:
    """Refuse many different numbers, such as prices, unless they are codes: counted from 0 or 1, or all as long."""
    if len(classes) <= MOST_LEVELS or not all(map(NUMBER.fullmatch, classes)):
        return
    digits = [name.removesuffix(".0").removeprefix("-") for name in classes]
    if all(map(str.isdecimal, digits)):
        numbers = list(map(float, digits))
        are_counted = min(numbers) <= 1 and max(numbers) < 1.25 * len(numbers)
        if len(classes) <= MOST_WHOLE_NUMBERS or are_counted or len(set(map(len, digits))) == 1:
            return
    raise InputError(
        f"{place}: {len(classes):,} different numbers look like amounts, not classes; put them in a few bands first,"
        f" as pandas.qcut(amounts, 5, labels=False) does, or {to_keep_them} if each is a class"
    )
