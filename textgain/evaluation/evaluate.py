"""Accuracy against the size of the vocabulary, method by method."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple, Unpack

import numpy as np

from textgain._utils.errors import InputError, check_choice, check_whole
from textgain._utils.results import Results
from textgain._utils.settings import changed_settings, takes
from textgain._utils.wording import Message, as_messages, counted, joined, listed, no_effect, option, option_of
from textgain.corpus.batch import Batch
from textgain.corpus.inputs import LabelsLike
from textgain.corpus.labels import ClassName, classes_of, speller
from textgain.corpus.options import as_list
from textgain.counts import TermCounts
from textgain.counts.dataset import Dataset
from textgain.counts.tally import LocalShards
from textgain.evaluation import advice
from textgain.evaluation.classifiers import described, described_for_groups
from textgain.evaluation.folds import Folds, held_out, make_folds
from textgain.evaluation.validation import ALL_TERMS, EVERY_TERM, GROUPS, MAJORITY, Plan, Verdict, validate
from textgain.sources import Source, SourceLike, as_source
from textgain.tokenize import Tokenizer, TokenizerLike
from textgain.trimming.selection import METHODS, SELECTING, Classifier, EvaluationParameters, Selection, idle_notes

DEFAULT_METHODS = ("ig", "chi2", "round-robin", GROUPS)
FEW_TERMS = 2000  # past which the methods keep much the same terms, so that by default only the first goes on
LARGE_CORPUS = 100_000  # documents × classes, past which those others try only every third size
ENRICHING = {"ngrams": 2, "subwords": True}
# Pairs and subwords make a matrix some ten times larger.
MOST_ENTRIES_TO_ENRICH = 2_500_000  # in the matrix of words
MOST_ENRICHED_WORK = 200_000_000  # entries × models, to judge single terms for one figure


class Evaluation(Results):
    """A row for each method and size, then one for the groups, then the two baselines.

    Attributes
    ----------
    recommended : dict
        The row to go with.
    options, groups_options : dict
        The parameters that make its vocabulary; and those of `KeywordGroups` for the row `groups`.
    curves, baselines : list of dict
        The rows of single terms; and those of all terms and of the majority.
    groups : dict or None
        The best row of groups.
    """

    def __init__(self, verdicts: list[Verdict], selection: Selection, remarks: list[str]) -> None:
        super().__init__((verdict.row() for verdict in verdicts), list(verdicts[0].row()))
        rows = {id(verdict): row for verdict, row in zip(verdicts, self, strict=True)}
        *others, all_terms, majority = verdicts
        curves = [verdict for verdict in others if verdict.method in METHODS]
        groups = _best_groups([verdict for verdict in others if verdict.method == GROUPS and verdict.k], selection)
        best = _recommended([verdict for verdict in curves if verdict.k] or [groups or all_terms], all_terms, selection)

        self.curves = [rows[id(verdict)] for verdict in curves]
        self.groups = rows[id(groups)] if groups else None
        self.baselines = [rows[id(all_terms)], rows[id(majority)]]
        self.recommended, self.remarks, self._selection = rows[id(best)], as_messages(remarks), selection
        self.choice, self.groups_choice = _choice(best), _choice(groups) if groups else {}
        self.advice = Message(_advice(best, all_terms, selection))
        self.groups_advice = _as_groups(groups, all_terms) if groups and groups is not best else ""
        self.notes = [*self.remarks, *filter(None, [self.groups_advice, self.advice])]

    def for_people(self) -> Results:
        """The rows to decide by: each method's best, the recommended one, and the baselines."""
        by_score = sorted(self, key=lambda row: (row["macro_f1"], -row["k"]))
        best = {row["method"]: row for row in by_score}
        rows = [row for row in self if row is best[row["method"]] or row is self.recommended]
        return Results(rows, [name for name in self.columns if name not in ("spread", "model", "accuracy_unseen")])

    @property
    def lifted_filters(self) -> list[str]:
        """The filters that the advice drops. It does so only where they leave no term."""
        return self._selection.trimmer.filters() if self.recommended["method"] == ALL_TERMS else []

    @property
    def options(self) -> dict[str, object]:
        return self._options(self.choice)

    @property
    def groups_options(self) -> dict[str, object]:
        return self._options(self.groups_choice)

    def _options(self, choice: dict[str, object]) -> dict[str, object]:
        selection, trimmer = self._selection, self._selection.trimmer
        given = {name: getattr(trimmer, name) for name in trimmer.filters() if name not in self.lifted_filters}
        given |= {name: getattr(selection, name) for name in changed_settings(selection) if name in ("prior", "pool")}
        if trimmer.include:
            given["include"] = trimmer.include
        tokenizer = _enriched(selection.tokenizer) if "subwords" in choice else selection.tokenizer
        if tokenizer != Tokenizer():
            given["tokenizer"] = tokenizer
        return given | {name: value for name, value in choice.items() if name not in ENRICHING}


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

    def plan(self, selection: Selection, training: TermCounts) -> Plan:
        methods = self.methods or DEFAULT_METHODS
        plan = {name: self.sizes or advice.usual_sizes(name) for name in methods if name != GROUPS}
        if not (self.methods or self.sizes):
            # The later methods earn their time on uneven classes, whose small ones they serve.
            is_large = training.documents * len(training.classes) > LARGE_CORPUS and not _is_uneven(training)
            sizes = [size for size in advice.SIZES if size <= FEW_TERMS]
            plan |= dict.fromkeys(list(plan)[1:], sizes[1::3] if is_large else sizes)
        groups_are_quick = self.methods is None and len(training.classes) <= advice.MOST_CLASSES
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

    tokenizer = selection.tokenizer
    has_only_words = tokenizer.longest_term == 1 and not (tokenizer.subwords or tokenizer.char_ngrams)
    may_enrich = grid == Grid(None, None) and has_only_words
    batches = list(both()) if may_enrich else both()
    data = Dataset.of(batches, tokenizer, selection.included)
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
    judge, plan = advice.judge_of(selection, training.counts), grid.plan(selection, training.counts)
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
    classifier = judge.classifier
    if selection.classifier is None and classifier == "svm" and _is_uneven(training.counts):
        remarks.append("the classes are uneven, so the SVM weighs them where that does better")
        verdicts, classifier = _with_balanced(verdicts, data, folds, selection, plan), "balanced"
    if may_enrich and GROUPS in plan:
        *others, all_terms, majority = verdicts
        enriched, notes = _enriched_verdicts(batches, data, folds, selection, classifier)
        verdicts, remarks = [*others, *enriched, all_terms, majority], [*remarks, *notes]
    return Evaluation(verdicts, selection, remarks)


def _is_uneven(counts: TermCounts) -> bool:
    return counts.multilabel or counts.class_sizes.max() > 1.8 * counts.class_sizes.min()


def _with_balanced(
    verdicts: list[Verdict], data: Dataset, folds: Folds, selection: Selection, plan: Plan
) -> list[Verdict]:
    """Each verdict, or that of the SVM with balanced classes where that is better. Only the first method tries it."""
    first = {method: sizes for method, sizes in list(plan.items())[:1] if method in METHODS}
    plan = {**first, ALL_TERMS: plan[ALL_TERMS]}
    balanced = {(other.method, other.k): other for other in validate(data, folds, selection, "balanced", plan)}
    return [
        max(verdict, balanced.get((verdict.method, verdict.k), verdict), key=advice.mean_macro_f1)
        for verdict in verdicts
    ]


def _enriched(tokenizer: Tokenizer) -> Tokenizer:
    return replace(tokenizer, ngrams=2, subwords=True)


def _enriched_verdicts(
    batches: Iterable[Batch], words: Dataset, folds: Folds, selection: Selection, classifier: Classifier
) -> tuple[list[Verdict], list[str]]:
    """Verdicts on pairs and subwords, as far as that is quick; and a note about the rest."""
    way_out = f"to try them, add {option_of('the Tokenizer', **ENRICHING)}"
    if words.matrix.occurrences.nnz > MOST_ENTRIES_TO_ENRICH:
        return [], [f"pairs and subwords would take long on so much text; {way_out}"]
    selection = replace(selection, tokenizer=_enriched(selection.tokenizer))
    data, classes = Dataset.of(batches, selection.tokenizer, selection.included), len(words.counts.classes)
    models = (1 if classes == 2 else classes) * len(folds.folds)
    is_quick = data.matrix.occurrences.nnz * models <= MOST_ENRICHED_WORK
    plan: Plan = {"ig": [EVERY_TERM], GROUPS: [EVERY_TERM]} if is_quick else {GROUPS: [EVERY_TERM]}
    verdicts = [replace(verdict, is_enriched=True) for verdict in validate(data, folds, selection, classifier, plan)]
    return verdicts, [] if is_quick else [f"as single terms, pairs and subwords would take long here; {way_out}"]


def _best_groups(verdicts: list[Verdict], selection: Selection) -> Verdict | None:
    """Those of words come first. Pairs and subwords cost time, so they must pay."""
    if len(verdicts) > 1 and advice.pays(verdicts[1], verdicts[0], selection.tolerance):
        return verdicts[1]
    return verdicts[0] if verdicts else None


def _recommended(candidates: list[Verdict], all_terms: Verdict, selection: Selection) -> Verdict:
    words = [verdict for verdict in candidates if not verdict.is_enriched] or candidates
    fullest = candidates[-1]
    if fullest.is_enriched and advice.pays(fullest, all_terms, selection.tolerance):
        return advice.recommend(candidates, fullest, selection.tolerance)
    return advice.recommend(words, all_terms, selection.tolerance)


def _choice(verdict: Verdict) -> dict[str, object]:
    """The options, as the command takes them, that give a verdict's vocabulary."""
    method = Selection.method if verdict.method == ALL_TERMS else verdict.method
    choice: dict[str, object] = {"n_groups": verdict.k} if method == GROUPS else {"method": method, "k": verdict.k}
    return {**choice, **ENRICHING} if verdict.is_enriched else choice


def _unseen_classes(data: Dataset, training: Dataset) -> list[str]:
    tested = data.take(np.arange(len(training), len(data)))
    unseen = [name for name in tested.membership.classes if name not in set(training.membership.classes)]
    if len(unseen) == len(tested.membership.classes):
        raise InputError(
            f"the test documents ({listed(unseen, 3)}) share no class with the training documents"
            f" ({listed(training.membership.classes, 3)}); check their labels"
        )
    return [f"only in the test documents, and so never guessed: {listed(unseen)}"] if unseen else []


def _advice(best: Verdict, all_terms: Verdict, selection: Selection) -> str:
    if best.method == GROUPS:
        parts = [f"recommended: {_as_groups(best, all_terms)}"]
    else:
        terms = counted(best.k, "term") + ", pairs and subwords among them" * best.is_enriched
        matrix = "" if best.classifier == "nb" else f"make the matrix with {option(tfidf=True)}, and "
        parts = [
            f"recommended: {best.method} with {terms}, {advice.cost_of(best, all_terms)}",
            f"{matrix}train {best.model}",
        ]
    return joined([*parts, *advice.doubts_about(best, all_terms, selection)])


def _as_groups(groups: Verdict, all_terms: Verdict) -> str:
    columns = counted(groups.k, "group") + " of words, pairs and subwords" * groups.is_enriched
    return f"{columns} give {advice.cost_of(groups, all_terms)}; train {groups.model}"
