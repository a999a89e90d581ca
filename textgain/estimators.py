"""The scikit-learn face of the pipeline."""

import sys
from collections.abc import Iterator
from dataclasses import dataclass, replace
from threading import Lock
from typing import Any, NamedTuple, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from textgain import pipeline
from textgain._utils.arrays import Floats
from textgain._utils.errors import InputError, check_names
from textgain._utils.parallel import threads
from textgain._utils.results import Results
from textgain._utils.settings import (
    Flag,
    Kind,
    Threading,
    Whole,
    check_settings,
    setting,
    settings_of,
    with_default,
    with_parameter_docs,
)
from textgain.corpus.inputs import LabelsLike
from textgain.corpus.labels import ClassName
from textgain.counts import tally
from textgain.scoring.matrices import chi_square, information_gain
from textgain.sources import Source, SourceLike, as_source
from textgain.sources.count_files import check_same
from textgain.sources.saved_counts import RunningCounts
from textgain.tokenize import Tokenizer, TokenizerLike, as_tokenizer
from textgain.trimming import selection
from textgain.trimming.keywords import USUAL_KEYWORDS
from textgain.trimming.selection import USUAL_GROUPS, GroupOptions, JudgingOptions, MethodOptions, Selection
from textgain.trimming.trimmer import Size, TrimOptions
from textgain.vocabulary import Vocabulary
from textgain.vocabulary.vocabulary import Matrix

# A selector that 0.1.0 pickled after partial_fit names these modules, and this one before them.
sys.modules.update({"textgain.tally": tally, "textgain.methods": selection})
# A pipeline that 0.1.0 pickled looks for its score function here.
__all__ = ["KeywordGroups", "KeywordSelector", "chi_square", "information_gain"]

_CHOOSING = Lock()  # a server's threads may all be the first to ask for the terms after `partial_fit`


class Fitted(NamedTuple):
    vocabulary: Vocabulary
    keywords: dict[ClassName, list[str]]


@dataclass
class Increments:
    """What `partial_fit` keeps. The terms are chosen only when asked for, so that many calls stay cheap."""

    counts: RunningCounts
    selection: Selection
    fitted: Fitted | None = None

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"fitted": None}  # so that what is stored does not depend on whether it was used


@dataclass(eq=False, repr=False)
class KeywordEstimator(Threading, JudgingOptions, MethodOptions, TrimOptions, TransformerMixin, BaseEstimator):
    """What the two estimators share: choosing a vocabulary."""

    tokenizer: TokenizerLike = setting(
        None, Kind(), "A `Tokenizer`, a function from text to words, or NLTK's tokenizer."
    )
    n_keywords: int = setting(USUAL_KEYWORDS, Whole(least=0), "How many keywords to remember for each class.")

    def fit(self, X: SourceLike, y: LabelsLike | None = None) -> Self:
        """Choose the terms. X is texts or token lists with their labels y, or a corpus from `read_corpus`.

        X may also be saved counts from `load_counts`, or a Dask DataFrame, Series or Bag.
        """
        with threads(self.n_jobs):
            source = as_source(X, y)
            self.state_: Fitted | Increments = self._with_keywords(pipeline.select(source, self._selection(source)))
        return self

    def fit_transform(self, X: SourceLike, y: LabelsLike | None = None) -> Matrix:
        """The same as `fit` and then `transform`, in one pass over the texts."""
        with threads(self.n_jobs):
            source = as_source(X, y)
            selected = pipeline.select(source, self._selection(source), keep_matrices=True)
            self.state_ = self._with_keywords(selected)
            if not selected.matrices:
                return self.transform(X)
            return self.vocabulary_.restrict(selected.matrices, self.vocabulary_.values_for(**self._values()))

    def transform(self, X: SourceLike) -> Matrix:
        """A row for each document: a CSR matrix of the terms in rank order, or an array of the groups."""
        return self.vocabulary_.transform(X, **self._values(), n_jobs=self.n_jobs)

    def partial_fit(self, X: SourceLike, y: LabelsLike | None = None, classes: object = None) -> Self:
        """Add documents to the counts, which are kept. New classes may come at any time, so `classes` is not needed."""
        source = as_source(X, y)
        chosen = self._selection(source)
        chosen.check_counts_suffice()
        no_counts = RunningCounts(tally.Tally(), by_fold=chosen.n_groups is not None)
        state = getattr(self, "state_", Increments(no_counts, chosen))
        if not isinstance(state, Increments):
            raise InputError("partial_fit cannot follow fit, which keeps no counts; use partial_fit from the start")
        check_same(state.selection.tokenizer, chosen.tokenizer, ("the earlier calls", "this one"))
        with threads(self.n_jobs):
            state.counts.add(source, chosen.tokenizer)
        self.state_ = Increments(state.counts, chosen)
        return self

    def get_feature_names_out(self, input_features: object = None) -> np.ndarray:
        """The names of the columns, best first."""
        return np.array(self.vocabulary_.column_names, dtype=object)

    @property
    def vocabulary_(self) -> Vocabulary:
        return self._fitted().vocabulary

    @property
    def keywords_(self) -> dict[ClassName, list[str]]:
        return self._fitted().keywords

    @property
    def scores_(self) -> Floats:
        return self.vocabulary_.scores

    @property
    def classes_(self) -> np.ndarray:
        classes = self.vocabulary_.counts.classes
        is_plain = set(map(type, classes)) in ({str}, {int}, {float}, {bool})
        return np.array(classes) if is_plain else np.fromiter(classes, object, len(classes))

    def set_params(self, **params: Any) -> Self:
        """Also takes the tokenizer's settings, as in `tokenizer__ngrams=2`, for a grid search."""
        nested = [name for name in params if name.startswith("tokenizer__")]
        changes = {name.removeprefix("tokenizer__"): params.pop(name) for name in nested}
        check_names(changes, settings_of(Tokenizer))
        super().set_params(**params)
        if changes:
            self.tokenizer = replace(as_tokenizer(self.tokenizer), **changes)
        return self

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        tags.target_tags.required = True
        tags.transformer_tags.preserves_dtype = []
        return tags

    def _values(self) -> dict[str, bool]:
        """What the matrix holds."""
        return {"binary": True, "tfidf": False}

    def _selection(self, source: Source) -> Selection:
        check_settings(self)
        for name in ("include", "exclude"):
            if isinstance(getattr(self, name), Iterator):
                raise InputError(f"{name} is an iterator, which the first fit would use up; give a list")
        return Selection.of(source.tokenizer(self.tokenizer), vars(self))

    def _fitted(self) -> Fitted:
        if not hasattr(self, "state_"):
            check_is_fitted(self)
        if isinstance(self.state_, Fitted):
            return self.state_
        state = self.state_
        if state.fitted is None:
            with _CHOOSING, threads(self.n_jobs):
                state.fitted = state.fitted or self._with_keywords(pipeline.select(state.counts, state.selection))
        return state.fitted

    def _with_keywords(self, selected: pipeline.Selected) -> Fitted:
        return Fitted(selected.vocabulary, selected.keyword_lists(self.n_keywords))


@with_parameter_docs
@dataclass(eq=False, repr=False)
class KeywordSelector(KeywordEstimator):
    """Keep the terms that tell the classes apart, and turn texts into a sparse matrix over them.

    Parameters
    ----------
    {parameters}

    Attributes
    ----------
    vocabulary_ : the `Vocabulary`, which saves to a file.
    scores_ : array of shape (n_terms,), in the order of `get_feature_names_out()`: best first.
    classes_ : array of shape (n_classes,), sorted.
    keywords_ : dict from each class to its own keywords by chi-square, best first.
    state_ : all that was fitted, from which the attributes above are read.

    >>> selector = KeywordSelector(k=2).fit(["good film", "good book", "bad film", "bad book"], [1, 1, 0, 0])
    >>> selector.get_feature_names_out().tolist(), selector.scores_.tolist(), selector.keywords_
    (['bad', 'good'], [1.0, 1.0], {0: ['bad'], 1: ['good']})
    """

    binary: bool = setting(True, Flag(), "Whether the matrix holds presence (0 and 1), or how often each term occurs.")
    tfidf: bool = setting(False, Flag(), "Whether it holds TF-IDF values instead, which linear models do best on.")

    def _values(self) -> dict[str, bool]:
        return {"binary": self.binary, "tfidf": self.tfidf}

    def __setstate__(self, state: dict[str, Any]) -> None:
        """0.1.0 kept what was fitted in attributes of its own."""
        vocabulary, keywords = state.pop("vocabulary_", None), state.pop("keywords_", None)
        if "_increments" in state:
            counts, chosen = state.pop("_increments")
            state["state_"] = Increments(RunningCounts(counts), chosen)
        elif vocabulary is not None:
            state["state_"] = Fitted(vocabulary, keywords)
        super().__setstate__(state)


@with_parameter_docs
@dataclass(eq=False, repr=False)
class KeywordGroups(KeywordEstimator):
    """Turn texts into a few dense columns, each shared by the terms that have a like P(C|t).

    It knows the documents that it was fitted on, and cross-fits their rows whenever they come. So no row gives its
    own label away, and `fit(X, y).transform(X)` equals `fit_transform(X, y)`.

    Parameters
    ----------
    {parameters}

    Attributes
    ----------
    groups_ : a row for each column: its class, its number of terms, the leading ones, and its name.
    vocabulary_, scores_, classes_, keywords_, state_ : as in `KeywordSelector`.

    >>> groups = KeywordGroups(2).fit(["good film", "good fine film", "bad book", "bad dull book"], list("aabb"))
    >>> sorted(name[3:] for name in groups.get_feature_names_out())
    ['a_film_good_fine', 'b_bad_book_dull']
    """

    k: Size = with_default(TrimOptions, "k", "all", "How many terms take part: a count, a share, all, or auto.")
    n_groups: int = with_default(GroupOptions, "n_groups", USUAL_GROUPS, "How many columns.", positional=True)

    @property
    def groups_(self) -> Results:
        return self.vocabulary_.group_table()
