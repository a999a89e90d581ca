"""Which documents of a corpus count, and what is noticed about them on the way."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from unicodedata import normalize

import numpy as np
import pyarrow.compute as pc

from textgain._utils import arrays, limits
from textgain._utils.errors import InputError
from textgain._utils.wording import counted, listed, option
from textgain.corpus.batch import Batch, fingerprint, strings_of
from textgain.corpus.formats import FORMAT_OPTIONS, idle_notes
from textgain.corpus.labels import Label, classes_of, label_of
from textgain.corpus.layout import Columns
from textgain.corpus.options import ReadOptions
from textgain.corpus.spellings import check_not_amounts, check_separators, check_spellings, fold

FEWEST_FOR_IDENTIFIER = 20


@dataclass
class Census:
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
    obeyed: set[str] = field(default_factory=set)  # the options that some source took

    def admit(self, batch: Batch) -> Batch:
        """The documents of the batch that the options keep."""
        if self.options.label_case == "fold":
            batch = replace(batch, label_column=batch.label_column.map(_folded))
        batch = self._with_labels(batch)
        if self.options.class_names:
            batch = self._of_wanted_classes(batch)
        if self.options.dedupe:
            batch = self._without_duplicates(batch)
        labels, texts = batch.label_column, strings_of(batch.text_column)
        if any(name not in self.classes for label in labels.values for name in classes_of(label)):
            firsts = zip(labels.values, labels.first_rows(), strict=True)
            self._meet((name, batch.place(row)) for label, row in firsts for name in classes_of(label))
        self.counts["documents"] += len(batch)
        self.counts["empty"] += int(arrays.is_blank(texts).sum())
        self.counts["several"] += any(isinstance(label, tuple) for label in labels.values)
        if self.options.errors == "replace":
            self.counts["damaged"] += int(arrays.to_numpy(pc.match_substring(texts, "\ufffd")).sum())
        return batch

    def wants(self, name: str) -> bool:
        """Whether `classes` keeps this class."""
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
        self._meet(other.classes.items())

    def check(self, name: str, needs_every_class: bool = True) -> None:
        """Judge the corpus, once all is in."""
        documents, damaged = self.counts["documents"], self.counts["damaged"]
        if self.has_label_cells and self.options.label_separator is None:
            check_separators(dict.fromkeys(self.other_classes, name) | self.classes)
        if self.has_label_cells and "\\N" in self.classes and not self.options.keeps_labels_whole:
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
        if self.labelled and self.has_label_cells and not (self.counts["several"] or self.options.label_type):
            check_not_amounts(self.classes, name, f"add {option(label_type='classes')}")
        are_unique = len(self.classes) >= 0.9 * documents and documents >= FEWEST_FOR_IDENTIFIER
        if self.labelled and self.has_label_cells and are_unique and not self.counts["several"]:
            raise InputError(
                f"{name}: {len(self.classes):,} different labels for {documents:,} documents, so the label column looks"
                f" like an identifier; add {option('label')} with the column of classes"
            )
        if self.options.label_case is None:
            check_spellings(self.classes, self.classes.__getitem__)

    def notes(self) -> list[str]:
        obeyed = set(self.obeyed)
        if self.has_label_cells or (self.remarks and self.options.label):
            obeyed |= {"label", "label_separator"}
        idle = idle_notes(self.options, obeyed, among=(*FORMAT_OPTIONS, "text", "label", "label_separator"))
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

    def _meet(self, classes: Iterable[tuple[str, str]]) -> None:
        for name, place in classes:
            self.classes.setdefault(name, place)
            limits.check_class_limit(len(self.classes), place)


def _folded(label: Label) -> Label:
    return None if label is None else label_of(map(fold, classes_of(label)))
