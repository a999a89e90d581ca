"""The third step of reading: which documents of a corpus count, and whether their labels can be meant as classes."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from itertools import filterfalse
from unicodedata import category, normalize

import numpy as np
import pyarrow.compute as pc

from textgain._utils import arrays, limits
from textgain._utils.errors import InputError
from textgain._utils.wording import counted, listed, option
from textgain.corpus.batch import Batch, fingerprint, strings_of
from textgain.corpus.formats import FORMAT_OPTIONS, idle_notes
from textgain.corpus.labels import KEPT_WHOLE, Label, classes_of, fold, label_of, split_label
from textgain.corpus.layout import Columns, RowFilter
from textgain.corpus.options import ReadOptions

FEWEST_FOR_IDENTIFIER = 20
LIST_MARKS = ",;|，；、"  # which part labels even at the end of a cell, unlike the # of C#
WORD_MARKS = " -_.'’"  # which join the words of one name more often than they part two
AMOUNT = re.compile(r"[-+$€£¥ ]*\d[\d., ]*[$€£¥%]?")
MOST_LEVELS, MOST_WHOLE_NUMBERS = 20, 100  # different numbers that are classes without a doubt


@dataclass
class Census:
    """Keeps the documents that the options ask for, counts the others, and judges the labels once all are in."""

    options: ReadOptions
    labelled: bool = True
    seen: set[bytes] = field(default_factory=set)  # the texts so far, if duplicates are dropped
    counts: Counter[str] = field(default_factory=Counter)
    classes: dict[str, str] = field(default_factory=dict)  # each with the place where it first stands
    other_classes: set[str] = field(default_factory=set)  # some of those that `classes` leaves out
    # From the readers:
    remarks: list[str] = field(default_factory=list)
    columns: Columns | None = None  # of the first file that has any
    has_label_cells: bool = False
    obeyed: set[str] = field(default_factory=set)  # the options that some part took

    def __post_init__(self) -> None:
        self.where = RowFilter(self.options.conditions)

    def admit(self, batch: Batch) -> Batch:
        """Count a batch, and give those of its documents that the options keep."""
        if self.options.label_case == "fold":
            batch = replace(batch, label_column=batch.label_column.map(_folded))
        batch = self._with_labels(batch)
        if self.options.class_names:
            batch = self._of_wanted_classes(batch)
        if self.options.dedupe:
            batch = self._without_duplicates(batch)
        labels, texts = batch.label_column, strings_of(batch.text_column)
        for label, row in zip(labels.values, labels.first_rows(), strict=True):
            if new := list(filterfalse(self.classes.__contains__, classes_of(label))):
                self._meet(dict.fromkeys(new, batch.place(row)))
        self.counts["documents"] += len(batch)
        self.counts["empty"] += int(arrays.is_blank(texts).sum())
        self.counts["several"] += any(isinstance(label, tuple) for label in labels.values)
        if self.options.errors == "replace":
            self.counts["damaged"] += int(arrays.to_numpy(pc.match_substring(texts, "\ufffd")).sum())
        return batch

    def wants(self, name: str) -> bool:
        """Tell whether the option `classes` keeps this class."""
        spelled = fold if self.options.label_case == "fold" else lambda name: normalize("NFC", name)
        if not self.options.class_names or spelled(name) in map(spelled, self.options.class_names):
            return True
        if len(self.other_classes) < 1000:
            self.other_classes.add(name)
        return False

    def add(self, other: "Census") -> None:
        self.counts += other.counts
        self.remarks += other.remarks
        self.other_classes |= other.other_classes
        self.columns = self.columns or other.columns
        self.obeyed |= other.obeyed
        self.has_label_cells |= other.has_label_cells
        self.where.add(other.where)
        self._meet(other.classes)

    def check(self, name: str, needs_every_class: bool = True) -> None:
        """Judge the corpus, once all is in."""
        documents, damaged = self.counts["documents"], self.counts["damaged"]
        self.remarks += self.where.conclude(name)
        if self.has_label_cells and self.options.label_separator is None:
            _check_separators(dict.fromkeys(self.other_classes, name) | self.classes)
        if self.has_label_cells and "\\N" in self.classes and self.options.label_separator not in KEPT_WHOLE:
            place, unescape = self.classes["\\N"], option(escape_char="\\")
            raise InputError(
                f"{place}: the label \\N is how a database writes a missing one; add {unescape} to read it so,"
                f" or {option(label_separator='none')} to keep it as a class"
            )
        found = set(map(fold, self.classes))
        if needs_every_class and (lacking := [own for own in self.options.class_names if fold(own) not in found]):
            known = listed(sorted({*self.classes, *self.other_classes}), 20) or "none"
            raise InputError(
                f"{name}: {option('classes')} names {lacking[0]!r}, which no document has; the classes are {known}"
            )
        if not documents:
            raise InputError("; ".join([f"{name}: there are no documents", *self._losses("document")]))
        if damaged > max(documents / 2, 1):
            raise InputError(
                f"{name}: {damaged:,} of the {documents:,} documents are damaged as {self.options.encoding}, so the"
                f" encoding is wrong; give the {option('encoding')} that they were saved in, such as cp1252, gb18030 or"
                " big5"
            )
        if self.labelled and self.has_label_cells and not self.counts["several"]:
            if not self.options.label_type:
                check_not_amounts(self.classes, name, f"add {option(label_type='classes')}")
            if len(self.classes) >= 0.9 * documents and documents >= FEWEST_FOR_IDENTIFIER:
                raise InputError(
                    f"{name}: {len(self.classes):,} different labels for {documents:,} documents, so the label column"
                    f" looks like an identifier; add {option('label')} with the column of classes"
                )
        if self.options.label_case is None:
            check_spellings(self.classes, self.classes.__getitem__)

    def notes(self) -> list[str]:
        obeyed = self.obeyed | {"label_separator"} if self.has_label_cells else self.obeyed
        idle = idle_notes(self.options, obeyed, among=(*FORMAT_OPTIONS, "text", "label", "label_separator", "where"))
        return [*dict.fromkeys(self.remarks), *self._losses("document" if self.remarks else "file"), *idle]

    def _losses(self, unit: str) -> list[str]:
        phrases = {
            "damaged": counted(self.counts["damaged"], f"damaged {unit}"),
            "unlabelled": counted(self.counts["unlabelled"], "unlabelled row") + " skipped",
            "other classes": counted(self.counts["other classes"], "document") + " of other classes skipped",
            "duplicates": counted(self.counts["duplicates"], "duplicate") + " dropped",
            "empty": counted(self.counts["empty"], "empty document"),
            "left out": f"{self.counts['left out']:,} left out (hidden, beside the class folders, or empty folders)",
        }
        return [phrase for name, phrase in phrases.items() if self.counts[name]]

    def _with_labels(self, batch: Batch) -> Batch:
        if None not in batch.label_column.values or not (self.labelled or self.options.skip_unlabelled):
            return batch
        is_missing = batch.label_column.where(lambda label: label is None)
        if not self.options.skip_unlabelled:
            raise InputError(
                f"{batch.place(int(is_missing.argmax()))}: the label is missing; fill it in, or add"
                f" {option(skip_unlabelled=True)} to leave out such rows"
            )
        return self._kept(batch, ~is_missing, "unlabelled")

    def _of_wanted_classes(self, batch: Batch) -> Batch:
        labels = batch.label_column.map(lambda label: label_of(filter(self.wants, classes_of(label))))
        return self._kept(replace(batch, label_column=labels), labels.where(lambda label: label != ()), "other classes")

    def _without_duplicates(self, batch: Batch) -> Batch:
        is_new = np.ones(len(batch), bool)
        for row, key in enumerate(map(fingerprint, arrays.to_list(strings_of(batch.text_column)))):
            is_new[row] = not key or key not in self.seen
            self.seen.add(key)
        return self._kept(batch, is_new, "duplicates")

    def _kept(self, batch: Batch, is_kept: arrays.Mask, cause: str) -> Batch:
        self.counts[cause] += int(np.count_nonzero(~is_kept))
        return batch.take(np.flatnonzero(is_kept))

    def _meet(self, places: Mapping[str, str]) -> None:
        for name, place in places.items():
            self.classes.setdefault(name, place)
            limits.check_class_limit(len(self.classes), place)


def check_spellings(labels: Iterable[str], place_of: Callable[[str], str]) -> None:
    """Refuse labels that differ only in letter case or the like."""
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


def check_not_amounts(classes: Collection[str], place: str, to_keep_them: str) -> None:
    """Refuse many different numbers, such as prices, unless they are codes: counted from 0 or 1, or all as long."""
    if len(classes) <= MOST_LEVELS or not all(map(AMOUNT.fullmatch, classes)):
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


def _check_separators(places: Mapping[str, str]) -> None:
    """Refuse a class such as `a;b` beside the class `a`, whatever the mark. `places` says where each first stands."""
    marks = [mark for mark in set("".join(places)) if re.match("P[cdo]|S|Z|Cc", category(mark))]  # but no brackets
    for mark in sorted(marks, key=lambda mark: (mark not in LIST_MARKS, mark in WORD_MARKS, mark)):
        for label in (label for label in places if mark in label):
            parts = [part.strip() for part in split_label(label, mark)]
            classes = [part for part in parts if part in places]
            is_between = len(parts) > 1 and (mark in LIST_MARKS or all(parts))
            is_fraction = mark == "." and AMOUNT.fullmatch(label)
            if is_between and not is_fraction and (classes == parts if mark in WORD_MARKS else classes):
                raise InputError(
                    f"{places[label]}: the label {label!r} may be one class or a list, as {classes[0]!r} is a class"
                    f" too; add {option(label_separator=mark)} to split such labels, or"
                    f" {option(label_separator='none')} to keep them as they are"
                )


def _folded(label: Label) -> Label:
    return None if label is None else label_of(map(fold, classes_of(label)))
