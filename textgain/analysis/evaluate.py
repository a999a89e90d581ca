"""Accuracy against the size of the vocabulary, method by method."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from textgain._utils.errors import InputError, check_choice, check_whole
from textgain._utils.results import Results, Row
from textgain._utils.settings import takes
from textgain._utils.wording import counted, listed, no_effect
from textgain.corpus.batch import Batch
from textgain.corpus.inputs import LabelsLike
from textgain.counts.dataset import Dataset
from textgain.counts.tally import LocalShards
from textgain.pipeline import idle_notes
from textgain.sources import Source, SourceLike, as_source
from textgain.tokenize import TokenizerLike
from textgain.trimming.selection import METHODS, SELECTING, Selection
from textgain.trimming.validation import ALL_TERMS, MAJORITY, SIZES, chance_note, make_folds, smallest_good, validate

DEFAULT_METHODS = ("ig", "chi2", "round-robin", "compact")
USUAL_MODEL_CELLS = 10_000_000  # documents × classes
DEFAULT_SIZES = SIZES[:-1]
COLUMNS = ("method", "k", "macro_f1", "accuracy", "spread", "empty")


class Evaluation(Results):
    """A row for each method and size, then the two baselines. `recommended` is the row to go with."""

    def __init__(self, rows: list[Row], recommended: Row, remarks: list[str], advice: str) -> None:
        super().__init__(rows, COLUMNS, [*remarks, advice])
        self.recommended, self.remarks, self.advice = recommended, remarks, advice

    @property
    def options(self) -> dict[str, object]:
        """The parameters that make the recommended vocabulary."""
        method = self.recommended["method"]
        return {"method": Selection.method if method == ALL_TERMS else method, "k": self.recommended["k"]}


class Grid(NamedTuple):
    methods: list[str] | None  # None for the usual ones
    sizes: list[int]

    @staticmethod
    def of(methods: str | Sequence[str] | None, k: int | Sequence[int] | None) -> "Grid":
        names = None if methods is None else list(dict.fromkeys(np.ravel(methods).tolist()))
        sizes = np.ravel(np.array(DEFAULT_SIZES if k is None else k, object)).tolist()
        if names == [] or not sizes:
            raise InputError("give at least one method and one k")
        for name in names or ():
            check_choice("method", name, METHODS)
        for size in sizes:
            check_whole("k", size)
        return Grid(names, sorted(set(sizes)))


@takes(*SELECTING)
def evaluate(
    texts: SourceLike,
    labels: LabelsLike | None = None,
    *,
    test: SourceLike | None = None,
    test_labels: LabelsLike | None = None,
    methods: str | Sequence[str] | None = None,
    method: str | None = None,
    k: int | Sequence[int] | None = None,
    tokenizer: TokenizerLike = None,
    **options: object,
) -> Evaluation:
    """Macro-F1 and accuracy for each method and each k, on `test` or by cross-validation.

    >>> from textgain import read_corpus
    >>> evaluate(read_corpus("corpora/english"), methods=["ig"], k=[2, 30]).recommended["k"]
    30
    """
    if test is None and test_labels is not None:
        raise InputError("test_labels needs the texts that they belong to, as test")
    source, held_out = as_source(texts, labels), None if test is None else as_source(test, test_labels)
    selection = Selection.of(source.tokenizer(tokenizer), options)
    return evaluate_sources(source, held_out, selection, Grid.of(method or methods, k))


def evaluate_sources(source: Source, test: Source | None, selection: Selection, grid: Grid) -> Evaluation:
    learning, methods = 0, list(grid.methods or DEFAULT_METHODS)

    def both() -> Iterator[Batch]:
        nonlocal learning
        for batch in source.batches():
            learning += len(batch)
            yield batch
        yield from test.batches(after=source) if test else ()

    data = Dataset.of(both(), selection.tokenizer)
    training = data if test is None else data.take(np.arange(learning))
    training.counts.check_classes()
    training.counts.check_terms(int(np.count_nonzero(training.counts.frequencies)))
    if test is None:
        folds, notes = make_folds(data, selection.folds)
        judged = f"{selection.folds}-fold cross-validation"
    else:
        folds, notes = [(np.arange(learning), np.arange(learning, len(data)))], _test_notes(data, training)
        notes += no_effect(["folds"] * (selection.folds != Selection.folds), "the test documents judge")
        judged = counted(len(data) - learning, "test document")
    if grid.methods is None and learning * len(training.counts.classes) > USUAL_MODEL_CELLS:
        methods.remove("compact")
        notes.append("compact is left out, as it takes gigabytes with so many documents and classes; name it to try it")
    notes += selection.notes(methods)
    notes += idle_notes(LocalShards([data.counts]), data.counts, selection.tokenizer, selection.trimmer)
    rows = validate(data, folds, selection, [*methods, ALL_TERMS, MAJORITY], grid.sizes)
    classes = counted(len(training.counts.classes), "class")
    summary = f"{counted(learning, 'document')}, {classes}, {judged}, classifier {selection.classifier}"
    recommended = smallest_good([row for row in rows[:-2] if row["k"]] or rows[-2:-1], selection.tolerance)
    advice = _advice(recommended, rows[-2], selection.tolerance)
    for row in rows:
        del row["beats_chance"]
    return Evaluation(rows, recommended, [summary, *notes], advice)


def _test_notes(data: Dataset, training: Dataset) -> list[str]:
    tested = data.take(np.arange(len(training), len(data)))
    unseen = [name for name in tested.membership.classes if name not in set(training.membership.classes)]
    if len(unseen) == len(tested.membership.classes):
        raise InputError("the test documents share no class with the training documents; check their labels")
    keys = data.fingerprints()
    copies = int(np.count_nonzero(np.isin(keys[len(training) :], keys[: len(training)]) & (keys[len(training) :] != 0)))
    notes = [f"only in the test documents, and so never guessed: {listed(unseen)}"] if unseen else []
    return notes + (
        [f"{counted(copies, 'test document')} with the very terms of a training document; see --dedupe"]
        if copies
        else []
    )


def _advice(row: Row, everything: Row, tolerance: float) -> str:
    advice = (
        f"recommended: {row['method']} with {counted(row['k'], 'term')}, macro-F1 {row['macro_f1']:.3f}, the fewest"
        f" within {tolerance} of the best selection; all {everything['k']:,} terms give {everything['macro_f1']:.3f}"
    )
    return "; ".join([advice, *chance_note(row)])
