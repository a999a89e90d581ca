"""Accuracy against the size of the vocabulary, method by method."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from textgain.corpus import as_batches
from textgain.corpus.batch import Batch
from textgain.dataset import Dataset
from textgain.errors import InputError, check_whole, counted, listed, no_effect
from textgain.methods import Selection
from textgain.results import Results, Row
from textgain.selection import idle_notes
from textgain.tally import Shards
from textgain.validation import ALL_TERMS, MAJORITY, SIZES, chance_note, make_folds, smallest_good, validate

DEFAULT_METHODS = ("ig", "chi2", "round-robin", "compact")
USUAL_MODEL_CELLS = 10_000_000  # documents × classes
DEFAULT_SIZES = SIZES[:-1]
COLUMNS = ("method", "k", "macro_f1", "accuracy", "spread", "empty")


class Evaluation(Results):
    """A row for each method and size, then the two baselines. `recommended` is the row to go with."""

    recommended: Row


def evaluate(
    texts: Any,
    labels: Any = None,
    *,
    test: Any = None,
    test_labels: Any = None,
    methods: str | Sequence[str] | None = None,
    k: int | Sequence[int] = DEFAULT_SIZES,
    jobs: int | None = None,
    **options: Any,
) -> Evaluation:
    """Macro-F1 and accuracy for each method and each k, on `test` or by cross-validation.

    `options` are classifier ("nb", "logistic" or "svm"), folds, tolerance, and those of KeywordSelector.

    >>> from textgain import read_corpus
    >>> evaluate(read_corpus("corpora/english"), methods=["ig"], k=[2, 30]).recommended["k"]
    30
    """
    methods = options.pop("method", methods)
    if test is None and test_labels is not None:
        raise InputError("test_labels needs the texts that they belong to, as test")
    held_out = None if test is None else as_batches(test, test_labels, after=texts)
    return evaluate_batches(as_batches(texts, labels), held_out, Selection.of(**options), methods, k, jobs)


def evaluate_batches(
    batches: Iterable[Batch], test: Iterable[Batch] | None, selection: Selection, methods: Any, k: Any, jobs: int | None
) -> Evaluation:
    is_usual = methods is None
    methods = DEFAULT_METHODS if is_usual else methods
    methods, sizes = (
        list(dict.fromkeys([methods] if isinstance(methods, str) else methods)),
        np.ravel(np.array(k, object)).tolist(),
    )
    if not methods or not sizes:
        raise InputError("give at least one method and one k")
    for method in methods:
        replace(selection, method=method)
    for size in sizes:
        check_whole("k", size)
    learning = 0

    def both() -> Iterator[Batch]:
        nonlocal learning
        for batch in batches:
            learning += len(batch)
            yield batch
        yield from test or ()

    data = Dataset.of(both(), selection.tokenizer, jobs)
    training = data if test is None else data.take(np.arange(learning))
    training.counts.check_classes()
    training.counts.check_terms(int(np.count_nonzero(training.counts.frequencies)))
    if test is None:
        folds, notes = make_folds(data, selection.folds)
        judged = f"{selection.folds}-fold cross-validation"
    else:
        folds, notes = [(np.arange(learning), np.arange(learning, len(data)))], _test_notes(data, training)
        judged = counted(len(data) - learning, "test document")
    if is_usual and learning * len(training.counts.classes) > USUAL_MODEL_CELLS:
        methods.remove("compact")
        notes.append("compact is left out, as it takes gigabytes with so many documents and classes; name it to try it")
    notes += [
        *selection.notes(methods),
        *no_effect(["folds"] * (test is not None and selection.folds != Selection.folds), "--test judges"),
    ]
    notes += idle_notes(Shards.local([data.counts], jobs), data.counts, selection.tokenizer, selection.trimmer)
    rows = validate(data, folds, selection, [*methods, ALL_TERMS, MAJORITY], sorted(set(sizes)), jobs)
    classes = counted(len(training.counts.classes), "class")
    result = Evaluation(
        rows,
        COLUMNS,
        [f"{counted(learning, 'document')}, {classes}, {judged}, classifier {selection.classifier}", *notes],
    )
    result.recommended = smallest_good([row for row in rows[:-2] if row["k"]] or rows[-2:-1], selection.tolerance)
    result.notes.append(_advice(result.recommended, rows[-2], selection.tolerance))
    for row in rows:
        del row["beats_chance"]
    return result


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
