"""Everything that decides a vocabulary, beside the corpus."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Protocol, Self, runtime_checkable

import numpy as np

from textgain._utils import arrays, limits
from textgain._utils.arrays import Csr, Floats, Ints, Mask
from textgain._utils.errors import InputError, bad_value
from textgain._utils.settings import (
    Choice,
    Number,
    Whole,
    WholeOrAuto,
    built_from,
    changed_settings,
    check_settings,
    setting,
)
from textgain._utils.wording import no_effect, option
from textgain.counts import TermCounts
from textgain.counts.strata import StrataParameters
from textgain.counts.tally import Shards
from textgain.scoring.contrasts import Contrast
from textgain.scoring.scores import PRIORS, TERM_SCORES
from textgain.scoring.significance import Discoveries
from textgain.tokenize import Tokenizer
from textgain.tokenize.word_lists import WordList
from textgain.tokenize.words import HAN
from textgain.trimming.search import SEARCHES
from textgain.trimming.trimmer import DEFAULT, FilterParameters, Size, Trimmer, TrimOptions

CLASSIFIERS = {
    "svm": "a linear SVM on TF-IDF",
    "balanced": "a linear SVM with balanced classes on TF-IDF",
    "logistic": "logistic regression on TF-IDF",
    "nb": "naive Bayes",
}
COUNT_METHODS = (*TERM_SCORES, "round-robin")
METHODS = (*COUNT_METHODS, *SEARCHES, "compact")


@runtime_checkable
class Model(Protocol):
    """A scikit-learn classifier."""

    def fit(self, X: Csr | Floats, y: Ints) -> Self: ...
    def predict(self, X: Csr | Floats) -> Ints: ...
    def get_params(self) -> dict[str, object]: ...


Classifier = str | Model


class ClassifierKind(Choice):
    def check(self, name: str, value: object) -> None:
        if isinstance(value, str):
            super().check(name, value)
        elif not isinstance(value, Model) or isinstance(value, type):
            raise bad_value(name, f"{', '.join(self.names)} or a scikit-learn classifier, such as LinearSVC()", value)


@dataclass(eq=False, repr=False)
class MethodOptions:
    method: str = setting("ig", Choice(METHODS), "How terms are scored or searched for; ig is information gain.")
    prior: str = setting("empirical", Choice(PRIORS), "P(C). Try balanced for skewed classes.")
    pool: int | None = setting(None, Whole(), "How many top terms by information gain a search chooses from.")


@dataclass(eq=False, repr=False)
class JudgingOptions:
    classifier: Classifier | None = setting(
        None, ClassifierKind(CLASSIFIERS), "What judges the terms: by default svm, a linear SVM on TF-IDF values."
    )
    folds: int | None = setting(
        None, Whole(2, 100), "Folds of cross-validation: by default 5, of which a large corpus needs only some."
    )
    tolerance: float = setting(
        0.01,
        Number("a difference of macro-F1, from 0 to below 1", lambda x: 0 <= x < 1),
        "Macro-F1 to give up for fewer terms.",
    )


@dataclass(eq=False, repr=False)
class GroupOptions:
    n_groups: int | str | None = setting(
        None,
        WholeOrAuto(1, limits.MAX_GROUPS),
        "Let terms with a like P(C|t) share a column: N of them, or auto for five a class and 50 at least. All terms"
        " take part, unless k is given.",
    )


SELECTING = (TrimOptions, MethodOptions, GroupOptions, JudgingOptions)


class EvaluationParameters(FilterParameters, total=False):
    include: WordList
    prior: str
    pool: int | None
    n_groups: int | str | None
    classifier: Classifier | None
    folds: int | None
    tolerance: float


class SelectionParameters(EvaluationParameters, total=False):
    k: Size
    method: str


class StudyParameters(SelectionParameters, StrataParameters):
    pass


@dataclass(kw_only=True)
class Selection(JudgingOptions, GroupOptions, MethodOptions):
    tokenizer: Tokenizer = field(default_factory=Tokenizer)
    trimmer: Trimmer = field(default_factory=Trimmer)
    largest_p: float | None = None  # that `fdr` lets pass, where it was worked out over several shards

    def __post_init__(self) -> None:
        check_settings(self)
        self.trimmer.check_against(self.tokenizer)

    @staticmethod
    def of(tokenizer: Tokenizer, options: Mapping[str, object]) -> "Selection":
        """Build a selection from the flat options that the command and the library take."""
        if options.get("n_groups") is not None and options.get("k", DEFAULT) == DEFAULT:
            options = {**options, "k": "all"}
        return built_from(Selection, options, tokenizer=tokenizer, trimmer=built_from(Trimmer, options))

    @property
    def needs_matrix(self) -> bool:
        return self.method not in COUNT_METHODS or self.trimmer.k == "auto"

    @property
    def takes_every_term(self) -> bool:
        """Whether it keeps all that pass the filters, and these know nothing of the labels."""
        has_cut = self.trimmer.k not in ("all", None) or self.trimmer.min_score is not None
        return self.method in COUNT_METHODS and not has_cut and self.trimmer.fdr is None

    def check_counts_suffice(self) -> None:
        if self.needs_matrix:
            cause = option(k="auto") if self.method in COUNT_METHODS else option(method=self.method)
            raise InputError(
                f"{cause} needs the document-term matrix, which count files, partial_fit and a cluster do not hold;"
                f" give the corpus on one machine, or a fixed k with {', '.join(COUNT_METHODS)}"
            )

    def eligible(self, counts: TermCounts) -> Mask:
        """Which terms may be kept. Unless `largest_p` is known, these must be the counts of all the terms."""
        allowed = self.trimmer.eligible(counts, self.tokenizer)
        if self.trimmer.fdr is None:
            return allowed
        largest_p = self.largest_p
        if largest_p is None:
            largest_p = Discoveries.of([Contrast(counts).tests(allowed)]).largest_p(self.trimmer.fdr)
        cells = Contrast(counts).pointing(allowed, largest_p)
        return np.bincount(counts.cell_terms[cells], minlength=len(counts)) > 0

    def is_included(self, counts: TermCounts) -> Mask:
        """The terms that are kept whatever the filters say, if they occur."""
        if not self.trimmer.include:
            return np.zeros(len(counts), bool)
        included = arrays.strings(self.trimmer.included(self.tokenizer, counts))
        return (arrays.find(counts.terms, included) >= 0) & (counts.frequencies > 0)

    @property
    def included(self) -> list[str]:
        return self.trimmer.included(self.tokenizer)

    def notes(self, compared: Collection[str] = ()) -> list[str]:
        """Notes about the options that the method does not use; or that none of some compared methods do."""
        methods, changed, notes = compared or [self.method], changed_settings(self), []
        if set(methods) <= set(COUNT_METHODS):
            if "pool" in changed:
                notes += no_effect(["pool"], "it is for the searches and compact")
            if "prior" in changed and not any(TERM_SCORES[name].uses_prior for name in methods if name in TERM_SCORES):
                notes += no_effect(["prior"], f"the score of {', '.join(methods)} has no P(C)")
        if not compared and self.trimmer.k != "auto":
            idle = [name for name in changed if hasattr(JudgingOptions, name)]
            notes += no_effect(idle, f"nothing is judged without {option(k='auto')}")
        return notes


def idle_notes(shards: Shards, counts: TermCounts, tokenizer: Tokenizer, trimmer: Trimmer) -> list[str]:
    """Notes about the options that the user gave in vain."""
    has_chinese = False
    if tokenizer.char_ngrams or tokenizer.simplify:
        has_chinese = any(shards.run(lambda shard: arrays.matches(shard.terms, f"[{HAN}]").any()))
    return [*tokenizer.notes(has_chinese, counts.from_tokens), *trimmer.notes(tokenizer)]
