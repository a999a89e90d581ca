"""What is noticed about a corpus while it is read: for the summary, and to refuse labels that cannot be meant."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from unicodedata import normalize

from textgain import limits
from textgain.corpus.batch import Batch, Label, as_text, classes_of, fingerprint
from textgain.corpus.options import ReadOptions
from textgain.errors import InputError, counted

FEWEST_FOR_IDENTIFIER = 20


@dataclass
class Census:
    options: ReadOptions
    counts: Counter[str] = field(default_factory=Counter)
    classes: dict[str, str] = field(default_factory=dict)  # each with the place where it first stands
    seen: set[bytes] = field(default_factory=set)  # the texts so far, if duplicates are dropped
    remarks: list[str] = field(default_factory=list)  # from the readers

    def admit(self, batch: Batch) -> Batch:
        if self.options.dedupe:
            batch = self._without_duplicates(batch)
        if self.options.label_case == "fold":
            folded = {label: _folded(label) for label in set(batch.labels)}
            batch = replace(batch, labels=[folded[label] for label in batch.labels])
        if any(name not in self.classes for label in set(batch.labels) for name in classes_of(label)):
            first = dict(zip(reversed(batch.labels), reversed(batch.spots), strict=True))
            self.meet(
                (name, f"{batch.source}{first[label]}")
                for label in dict.fromkeys(batch.labels)
                for name in classes_of(label)
            )
        texts = batch.texts if set(map(type, batch.texts)) == {str} else list(map(as_text, batch.texts))
        self.counts["documents"] += len(texts)
        self.counts["empty"] += texts.count("") + sum(map(str.isspace, texts))
        self.counts["several"] += tuple in set(map(type, batch.labels))
        if self.options.errors == "replace":
            self.counts["damaged"] += sum("\ufffd" in text for text in texts)
        return batch

    def _without_duplicates(self, batch: Batch) -> Batch:
        kept = []
        for at, text in enumerate(batch.texts):
            if not (key := fingerprint(as_text(text))) or key not in self.seen:
                self.seen.add(key)
                kept.append(at)
        self.counts["duplicates"] += len(batch.texts) - len(kept)
        texts, labels, spots = ([part[at] for at in kept] for part in (batch.texts, batch.labels, batch.spots))
        return Batch(texts, labels, batch.source, spots)

    def add(self, other: "Census") -> None:
        self.counts += other.counts
        self.remarks += other.remarks
        self.meet(other.classes.items())

    def meet(self, classes: Iterable[tuple[str, str]]) -> None:
        for name, place in classes:
            self.classes.setdefault(name, place)
            limits.check_class_limit(len(self.classes), place)

    def check(self, name: str, from_column: bool) -> None:
        """Judge the labels, once all are in."""
        documents = self.counts["documents"]
        if not documents:
            raise InputError(f"{name}: there are no documents{' but duplicates' * bool(self.counts['duplicates'])}")
        if (
            from_column
            and not self.counts["several"]
            and len(self.classes) >= 0.9 * documents >= 0.9 * FEWEST_FOR_IDENTIFIER
        ):
            raise InputError(
                f"{name}: {len(self.classes):,} different labels for {documents:,} documents, so the label column"
                " looks like an identifier; add --label with the column of classes"
            )
        if self.options.label_case is None:
            check_spellings(self.classes, self.classes.__getitem__)

    def notes(self, unit: str) -> list[str]:
        phrases = {
            "damaged": counted(self.counts["damaged"], f"damaged {unit}"),
            "duplicates": counted(self.counts["duplicates"], "duplicate") + " dropped",
            "empty": counted(self.counts["empty"], "empty document"),
            "left out": f"{self.counts['left out']:,} left out (hidden, beside the class folders, or empty folders)",
        }
        return [*dict.fromkeys(self.remarks), *(phrase for name, phrase in phrases.items() if self.counts[name])]


def fold(label: str) -> str:
    return normalize("NFKC", label).casefold()


def check_spellings(labels: Iterable[str], place_of: Callable[[str], str]) -> None:
    spellings: dict[str, str] = {}
    for label in labels:
        if (other := spellings.setdefault(fold(label), label)) != label:
            how = "letter case" if other.casefold() == label.casefold() else "the form of their letters"
            raise InputError(
                f"{place_of(label)}: the labels {label!r} and {other!r} differ only in {how}, which is ambiguous;"
                " add --label-case fold to merge them, or --label-case keep"
            )


def _folded(label: Label) -> Label:
    if isinstance(label, tuple):
        return tuple(sorted(set(map(fold, label))))
    return label and fold(label)
