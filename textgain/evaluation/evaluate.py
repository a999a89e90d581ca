"""Accuracy against the size of the vocabulary, method by method."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple, Unpack

import numpy as np

from textgain._utils.errors import InputError, check_choice, check_whole
from textgain._utils.results import Results
from textgain._utils.settings import changed_settings, takes
from textgain._utils.wording import Message, as_messages, counted, joined, listed, no_effect, option
from textgain.corpus.batch import Batch
from textgain.corpus.inputs import LabelsLike
from textgain.corpus.labels import ClassName, classes_of, speller
from textgain.corpus.options import as_list
from textgain.counts.dataset import Dataset
from textgain.counts.tally import LocalShards
from textgain.evaluation import advice
from textgain.evaluation.classifiers import described, described_for_groups
from textgain.evaluation.folds import held_out, make_folds
from textgain.evaluation.validation import ALL_TERMS, EVERY_TERM, GROUPS, MAJORITY, Plan, Verdict, validate
from textgain.sources import Source, SourceLike, as_source
from textgain.tokenize import Tokenizer, TokenizerLike
from textgain.trimming.selection import METHODS, SELECTING, EvaluationParameters, Selection, idle_notes

DEFAULT_METHODS = ("ig", "chi2", "round-robin", GROUPS)


class Evaluation(Results):
    """A row for each method and size, then one for the groups, then the two baselines.

    Attributes
    ----------
    recommended : dict
        The row to go with.
    options : dict
        The parameters that make its vocabulary.
    curves, baselines : list of dict
        The rows of single terms; and those of all terms and of the majority.
    groups : dict or None
        The row of the groups.
    """

    def __init__(self, verdicts: list[Verdict], selection: Selection, remarks: list[str], on_tfidf: bool) -> None:
        super().__init__((verdict.row() for verdict in verdicts), list(verdicts[0].row()))
        rows = {id(verdict): row for verdict, row in zip(verdicts, self, strict=True)}
        special = {verdict.method: verdict for verdict in verdicts if verdict.method not in METHODS}
        curves = [verdict for verdict in verdicts if verdict.method in METHODS]
        all_terms, groups = special[ALL_TERMS], special.get(GROUPS)
        if groups and not groups.k:  # no term passed the filters
            groups = None
        candidates = [verdict for verdict in curves if verdict.k] or [groups or all_terms]
        best = advice.recommend(candidates, all_terms, selection.tolerance)

        self.curves = [rows[id(verdict)] for verdict in curves]
        self.groups = rows[id(groups)] if groups else None
        self.baselines = [rows[id(all_terms)], rows[id(special[MAJORITY])]]
        self.recommended, self.remarks, self._selection = rows[id(best)], as_messages(remarks), selection
        self.advice = Message(_advice(best, all_terms, selection, on_tfidf))
        self.groups_advice = _as_groups(groups, all_terms) if groups and groups is not best else ""
        self.notes = [*self.remarks, *filter(None, [self.groups_advice, self.advice])]

    @property
    def choice(self) -> dict[str, object]:
        """What the evaluation has decided."""
        method, k = self.recommended["method"], self.recommended["k"]
        if method == GROUPS:
            return {"n_groups": k}
        return {"method": Selection.method if method == ALL_TERMS else method, "k": k}

    @property
    def lifted_filters(self) -> list[str]:
        """The filters that the advice drops. It does so only where they leave no term."""
        return self._selection.trimmer.filters() if self.recommended["method"] == ALL_TERMS else []

    @property
    def options(self) -> dict[str, object]:
        selection, trimmer = self._selection, self._selection.trimmer
        given = {name: getattr(trimmer, name) for name in trimmer.filters() if name not in self.lifted_filters}
        given |= {name: getattr(selection, name) for name in changed_settings(selection) if name in ("prior", "pool")}
        if trimmer.include:
            given["include"] = trimmer.include
        if selection.tokenizer != Tokenizer():
            given["tokenizer"] = selection.tokenizer
        return given | self.choice


class Grid(NamedTuple):
    methods: list[str] | None  # None for the usual ones
    sizes: list[int] | None

    @staticmethod
    def of(methods: str | Sequence[str] | None, k: int | Sequence[int] | None) -> "Grid":
        names = None if methods is None else as_list(methods)
        sizes = None if k is None else as_list(k)
        if [] in (names, sizes):
            raise InputError("give at least one method and one k")
        for name in names or ():
            check_choice("method", name, [*METHODS, GROUPS])
        for size in sizes or ():
            check_whole("k", size)
        return Grid(names and list(dict.fromkeys(map(str, names))), sizes and sorted(set(map(int, sizes))))

    def plan(self, selection: Selection, classes: int) -> Plan:
        methods = self.methods or DEFAULT_METHODS
        plan = {name: self.sizes or advice.usual_sizes(name) for name in methods if name != GROUPS}
        groups_are_quick = self.methods is None and classes <= advice.MOST_CLASSES
        has_groups = groups_are_quick or GROUPS in (self.methods or ()) or selection.n_groups is not None
        others = [GROUPS, ALL_TERMS, MAJORITY] if has_groups else [ALL_TERMS, MAJORITY]
        return plan | {name: [EVERY_TERM] for name in others}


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
    **options: Unpack[EvaluationParameters],
) -> Evaluation:
    """Measure macro-F1 and accuracy for each method and each k, and recommend one.

    Parameters
    ----------
    texts, labels : texts and labels
        As `X` and `y` in `KeywordSelector.fit`.
    test, test_labels : texts and labels, default=None
        Held-out documents, which then judge in place of cross-validation.
    methods, method : str or list of str, default=None
        Those to compare, and "groups". By default ig, chi2, round-robin and groups.
    k : int or list of int, default=None
        The sizes to try. By default 10, 20, 50 and so on, to all terms.
    tokenizer : Tokenizer or callable, default=None
        As in `KeywordSelector`.

    Returns
    -------
    evaluation : Results
        A row for each method and size. Its `options` are the parameters of the `recommended` row.

    Examples
    --------
    >>> from textgain import read_corpus
    >>> evaluate(read_corpus("corpora/english"), methods=["ig"], k=[2, 30]).recommended["k"]
    30
    """
    if test is None and test_labels is not None:
        raise InputError("test_labels needs the texts that they belong to, as test")
    if method is not None and methods is not None:
        raise InputError("method is another name for methods; give one of them")
    source, tested = as_source(texts, labels), None if test is None else as_source(test, test_labels)
    selection = Selection.of(source.tokenizer(tokenizer), options)
    return evaluate_sources(source, tested, selection, Grid.of(methods if method is None else method, k))


def evaluate_sources(source: Source, test: Source | None, selection: Selection, grid: Grid) -> Evaluation:
    learning = 0

    def both() -> Iterator[Batch]:
        nonlocal learning
        classes: set[ClassName] = set()
        for batch in source.batches():
            learning += len(batch)
            classes.update(name for label in batch.label_column.values for name in classes_of(label))
            yield batch
        for batch in test.batches(after=source) if test else ():
            yield replace(batch, label_column=batch.label_column.map(speller(classes)))

    data = Dataset.of(both(), selection.tokenizer, selection.included)
    training = data if test is None else data.take(np.arange(learning))
    training.counts.check_classes()
    training.counts.check_terms(int(np.count_nonzero(training.counts.frequencies)))
    if test is None:
        folds = make_folds(data, selection.folds)
    else:
        folds = held_out(data, learning)
        idle = no_effect(["folds"] * (selection.folds is not None), "the test documents judge")
        folds = folds._replace(notes=[*_unseen_classes(data, training), *folds.notes, *idle])
    classes = len(training.counts.classes)
    judge, plan = advice.judge_of(selection, training.counts), grid.plan(selection, classes)
    sizes = f"{counted(learning, 'document')}, {counted(classes, 'class')}"
    judges = f"judged by {described(judge.classifier)}"
    if GROUPS in plan:
        judges = f"groups judged by {described_for_groups(judge.classifier)}, terms by {described(judge.classifier)}"
    remarks = [
        f"{sizes}, {folds.description}, {judges}",
        *folds.notes,
        *judge.notes,
        *no_effect(["k"] if grid.sizes and grid.methods == [GROUPS] else [], "the groups are made of all terms"),
        *selection.notes([name for name in plan if name in METHODS] or [selection.method]),
        *idle_notes(LocalShards([data.counts]), data.counts, selection.tokenizer, selection.trimmer),
    ]
    verdicts = validate(data, folds, selection, judge.classifier, plan)
    return Evaluation(verdicts, selection, remarks, on_tfidf=judge.classifier != "nb")


def _unseen_classes(data: Dataset, training: Dataset) -> list[str]:
    tested = data.take(np.arange(len(training), len(data)))
    unseen = [name for name in tested.membership.classes if name not in set(training.membership.classes)]
    if len(unseen) == len(tested.membership.classes):
        raise InputError(
            f"the test documents ({listed(unseen, 3)}) share no class with the training documents"
            f" ({listed(training.membership.classes, 3)}); check their labels"
        )
    return [f"only in the test documents, and so never guessed: {listed(unseen)}"] if unseen else []


def _advice(best: Verdict, all_terms: Verdict, selection: Selection, on_tfidf: bool) -> str:
    if best.method == GROUPS:
        parts = [f"recommended: {_as_groups(best, all_terms)}"]
    else:
        parts = [f"recommended: {best.method} with {counted(best.k, 'term')}, {advice.cost_of(best, all_terms)}"]
        parts += [f"make the matrix with {option(tfidf=True)}"] if on_tfidf else []
    return joined([*parts, *advice.doubts_about(best, all_terms, selection)])


def _as_groups(groups: Verdict, all_terms: Verdict) -> str:
    return f"{counted(groups.k, 'group')} give {advice.cost_of(groups, all_terms)}"
