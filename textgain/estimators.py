"""The scikit-learn face of the pipeline."""

from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass, replace
from threading import Lock
from typing import Any, Generic, NamedTuple, Self, TypeVar, cast

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags, column_or_1d
from sklearn.utils.validation import check_is_fitted

from textgain import pipeline
from textgain._migration import moved_from, selector_state
from textgain._utils.arrays import Floats
from textgain._utils.errors import InputError, check_choice, check_names, check_whole
from textgain._utils.parallel import threads
from textgain._utils.results import Results
from textgain._utils.settings import Threading, WholeOrAuto, documented, settings_of
from textgain._utils.wording import warn_of
from textgain.corpus.inputs import LabelsLike
from textgain.corpus.labels import ClassName
from textgain.counts.matrix import TermMatrix
from textgain.counts.tally import Tally
from textgain.sources import Source, SourceLike, as_source
from textgain.sources.saved_counts import RunningCounts, check_same
from textgain.tokenize import Tokenizer, TokenizerLike, as_tokenizer
from textgain.tokenize.word_lists import WordList
from textgain.trimming.keywords import USUAL_KEYWORDS
from textgain.trimming.selection import SELECTING, Classifier, Selection
from textgain.trimming.trimmer import DEFAULT, Size
from textgain.vocabulary import Vocabulary
from textgain.vocabulary.vocabulary import Matrix, Values

__getattr__ = moved_from(__name__)

QUANTILES = 10

Output = TypeVar("Output", bound=Matrix)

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
class KeywordEstimator(TransformerMixin, BaseEstimator, Generic[Output]):
    """What the two estimators share: choosing a vocabulary."""

    k: Size = DEFAULT
    _: KW_ONLY
    method: str = "ig"
    prior: str = "empirical"
    tokenizer: TokenizerLike = None
    min_df: int | float = 1
    max_df: int | float = 1.0
    min_score: float | None = None
    fdr: float | None = None
    min_words: int = 1
    exclude: WordList = None
    include: WordList = None
    pool: int | None = None
    classifier: Classifier | None = None
    folds: int | None = None
    tolerance: float = 0.01
    n_keywords: int = USUAL_KEYWORDS
    n_jobs: int | None = None

    def fit(self, X: SourceLike, y: LabelsLike | None = None) -> Self:
        """Choose the terms.

        Parameters
        ----------
        X : texts, corpus or counts
            Strings or lists of tokens, in a list or a column; a corpus from `read_corpus`; saved counts from
            `load_counts`; or a Dask DataFrame, Series or Bag.
        y : array-like of shape (n_documents,), default=None
            The labels, unless X holds them. For several labels a document, lists or an indicator matrix.

        Returns
        -------
        self : object
            The fitted estimator.
        """
        with threads(self.n_jobs):
            source = self._source(X, y)
            self.state_: Fitted | Increments = self._fitted_to(source, self._selection(source))[0]
        return self

    def fit_transform(self, X: SourceLike, y: LabelsLike | None = None) -> Output:
        """Choose the terms and transform the texts, in one pass over them.

        Parameters
        ----------
        X, y : texts and labels
            As in `fit`.

        Returns
        -------
        rows : sparse matrix or ndarray of shape (n_documents, n_columns)
            The same as `transform` gives.
        """
        with threads(self.n_jobs):
            source = self._source(X, y)
            self.state_, matrices = self._fitted_to(source, self._selection(source), keep_matrices=True)
            if not matrices:
                return self.transform(X)
            return cast(Output, self.vocabulary_.restrict(matrices, self.vocabulary_.values_for(**self._values())))

    def transform(self, X: SourceLike) -> Output:
        """Turn texts into rows of numbers.

        Parameters
        ----------
        X : texts or corpus
            As in `fit`.

        Returns
        -------
        rows : sparse matrix or ndarray of shape (n_documents, n_columns)
            A CSR matrix of the terms in rank order, or an array of the groups.
        """
        return cast(Output, self.vocabulary_.transform(X, **self._values(), n_jobs=self.n_jobs))

    def partial_fit(self, X: SourceLike, y: LabelsLike | None = None, classes: object = None) -> Self:
        """Add documents to the counts, which are kept.

        Parameters
        ----------
        X, y : texts and labels
            As in `fit`.
        classes : object, default=None
            Not needed, as new classes may come at any time.

        Returns
        -------
        self : object
            The estimator, fitted to all the documents so far.
        """
        if getattr(self, "target_type", None) == "numeric":
            raise InputError("the quantiles of a numeric target need all of it at once; use fit, or give classes")
        source = as_source(X, y)
        selection = self._selection(source)
        selection.check_counts_suffice()
        no_counts = RunningCounts(Tally(), by_fold=selection.n_groups is not None)
        state = getattr(self, "state_", Increments(no_counts, selection))
        if not isinstance(state, Increments):
            raise InputError("partial_fit cannot follow fit, which keeps no counts; use partial_fit from the start")
        check_same(state.selection.tokenizer, selection.tokenizer, ("the earlier calls", "this one"))
        with threads(self.n_jobs):
            state.counts.add(source, selection.tokenizer)
        self.state_ = Increments(state.counts, selection)
        return self

    def get_feature_names_out(self, input_features: object = None) -> np.ndarray:
        """Name the columns, best first.

        Parameters
        ----------
        input_features : object, default=None
            Not used.

        Returns
        -------
        names : ndarray of str, of shape (n_columns,)
            The terms, or the names of the groups.
        """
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
        """Set parameters, the tokenizer's among them.

        Parameters
        ----------
        **params : dict
            By name, such as `k=100` or `tokenizer__ngrams=2`.

        Returns
        -------
        self : object
            The estimator.
        """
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

    def _source(self, X: SourceLike, y: LabelsLike | None) -> Source:
        return as_source(X, y)

    def _values(self) -> dict[str, bool]:
        """The parameters that say what the matrix holds."""
        return {"binary": True, "tfidf": False}

    def _selection(self, source: Source) -> Selection:
        Values.of(**self._values())  # refuses bad ones before the work
        check_whole("n_keywords", self.n_keywords, least=0)
        for name in ("include", "exclude"):
            if isinstance(getattr(self, name), Iterator):
                raise InputError(f"{name} is an iterator, which the first fit would use up; give a list")
        return Selection.of(source.tokenizer(self.tokenizer), self.get_params(deep=False))

    def _fitted(self) -> Fitted:
        if not hasattr(self, "state_"):
            check_is_fitted(self)
        if isinstance(self.state_, Fitted):
            return self.state_
        state = self.state_
        if state.fitted is None:
            with _CHOOSING, threads(self.n_jobs):
                state.fitted = state.fitted or self._fitted_to(state.counts, state.selection)[0]
        return state.fitted

    def _fitted_to(
        self, source: Source, selection: Selection, keep_matrices: bool = False
    ) -> tuple[Fitted, list[TermMatrix]]:
        result = pipeline.select(source, selection, keep_matrices)
        warn_of([*source.notes, *result.vocabulary.notes])
        return Fitted(result.vocabulary, result.keyword_lists(self.n_keywords)), result.matrices


@documented(*SELECTING, Threading)
@dataclass(eq=False, repr=False)
class KeywordSelector(KeywordEstimator[sparse.csr_matrix]):
    """Keep the terms that tell the classes apart, and turn texts into a sparse matrix over them.

    Parameters
    ----------
    {parameters}
    tokenizer : Tokenizer or callable, default=None
        A `Tokenizer`, a function from text to words, or one of NLTK's tokenizers.
    n_keywords : int, default=20
        How many keywords to remember for each class.
    binary : bool, default=True
        Whether the matrix holds presence (0 and 1), or how often each term occurs.
    tfidf : bool, default=False
        Whether it holds TF-IDF values instead, which linear models do best on.

    Attributes
    ----------
    vocabulary_ : Vocabulary
        The kept terms, which save to a file.
    scores_ : ndarray of shape (n_terms,)
        The terms' scores, best first.
    classes_ : ndarray of shape (n_classes,)
        The classes, sorted.
    keywords_ : dict
        Each class's own keywords by chi-square, best first.

    Examples
    --------
    >>> selector = KeywordSelector(k=2).fit(["good film", "good book", "bad film", "bad book"], [1, 1, 0, 0])
    >>> selector.get_feature_names_out().tolist(), selector.scores_.tolist(), selector.keywords_
    (['bad', 'good'], [1.0, 1.0], {0: ['bad'], 1: ['good']})
    """

    _: KW_ONLY
    binary: bool = True
    tfidf: bool = False

    def _values(self) -> dict[str, bool]:
        return {"binary": self.binary, "tfidf": self.tfidf}

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(selector_state(state))


@documented(*SELECTING, Threading)
@dataclass(eq=False, repr=False)
class KeywordGroups(KeywordEstimator[Floats]):
    """Turn texts into a few dense columns, each shared by the terms that have a like P(C|t).

    It knows the documents that it was fitted on, and cross-fits their rows whenever they come. So no row gives its
    own label away, and `fit(X, y).transform(X)` equals `fit_transform(X, y)`.

    Parameters
    ----------
    {parameters}
    target_type : {'classes', 'numeric'}, default='classes'
        With 'numeric', y holds amounts such as prices, and its ten quantiles are the classes.
    tokenizer, n_keywords : object
        As in `KeywordSelector`.

    Attributes
    ----------
    groups_ : Results
        A row for each column: its class, its number of terms, the leading ones, and its name.
    vocabulary_, scores_, classes_, keywords_ : object
        As in `KeywordSelector`.

    Examples
    --------
    >>> groups = KeywordGroups(2).fit(["good film", "good fine film", "bad book", "bad dull book"], list("aabb"))
    >>> sorted(name[3:] for name in groups.get_feature_names_out())
    ['a_film_good_fine', 'b_bad_book_dull']
    """

    n_groups: int | str = "auto"
    _: KW_ONLY
    k: Size = "all"
    target_type: str = "classes"

    @property
    def groups_(self) -> Results:
        return self.vocabulary_.group_table()

    def _selection(self, source: Source) -> Selection:
        WholeOrAuto().check("n_groups", self.n_groups)  # None would mean single terms
        return super()._selection(source)

    def _source(self, X: SourceLike, y: LabelsLike | None) -> Source:
        check_choice("target_type", self.target_type, ("classes", "numeric"))
        return as_source(X, quantile_classes(y) if self.target_type == "numeric" else y)


def quantile_classes(y: object) -> list[str]:
    """Put amounts in bands that are as equally full as their ties allow, each named by where it ends."""
    if y is None or hasattr(y, "to_delayed"):
        raise InputError("a numeric target must be given as y, in a list, an array or a column in memory")
    try:
        amounts = column_or_1d(np.asarray(y, float))
    except (TypeError, ValueError):
        raise InputError("with target_type='numeric', y must be one column of numbers") from None
    if len(missing := np.flatnonzero(~np.isfinite(amounts))):
        raise InputError(f"document {missing[0]} has no number as its target; give it one or leave it out")
    ends = np.unique(np.quantile(amounts, np.arange(1, QUANTILES + 1) / QUANTILES, method="inverted_cdf"))
    if len(ends) == 1 and len(lower := amounts[amounts < ends[0]]):  # nearly all are the largest
        ends = np.array([lower.max(), ends[0]])
    names = [f"q{number:02} to {end:g}" for number, end in enumerate(ends, 1)]
    return [names[band] for band in np.searchsorted(ends, amounts)]
