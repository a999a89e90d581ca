"""Labels whose spelling leaves a doubt about which classes are meant."""

from collections.abc import Callable, Iterable, Mapping
from unicodedata import normalize

from textgain._utils.errors import InputError
from textgain._utils.wording import option

LIST_MARKS = ",;|，；、"  # one known class beside these is enough for a doubt
WORD_MARKS = "/+#& "  # these also stand in names, such as Sci/Tech and C++, so every part must be a class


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
