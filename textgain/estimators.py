"""The scikit-learn face of the term selector: thin wrappers around `selection`."""

from dataclasses import replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pyarrow as pa
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags, check_array
from sklearn.utils.validation import check_is_fitted

from textgain.arrays import Floats, Sparse, sequences
from textgain.corpus import as_batches
from textgain.corpus.memory import label_reader
from textgain.count_files import check_same
from textgain.counting import columns_read, count, has_only_counts, tokenizer_for
from textgain.counts import Membership, TermCounts
from textgain.errors import InputError, check_choice, check_flag, check_whole
from textgain.matrix import TermMatrix
from textgain.methods import Selection
from textgain.parallel import thread_map
from textgain.scoring import PRIORS, score_terms
from textgain.selection import fit, keywords_beside, select
from textgain.tally import Shards, Tally
from textgain.tokenize import as_tokenizer
from textgain.tokenize.word_lists import WordList
from textgain.vocabulary import Vocabulary, finished


class KeywordSelector(TransformerMixin, BaseEstimator):
    """Keep the terms that tell the classes apart, and turn texts into a sparse matrix over them.

    Parameters
    ----------
    k : how many terms to keep: a count, a share such as 0.1, "all", or "auto" to cross-validate.
        By default 1,000; or, with `min_score`, all that reach it.
    method : "ig" (information gain, in bits), "chi2", "chi2-max", "gain-ratio", "gini", "bns", "odds-ratio",
        "df", "round-robin", "forward", "backward", "bidirectional" or "compact".
    prior : P(C), which is "empirical", "uniform" or "balanced".
    tokenizer : a `Tokenizer`, a function from text to words, or an NLTK tokenizer.
    min_score : keep no term that scores less.
    min_df, max_df : keep only terms in at least, and at most, this count or share of the documents.
    include, exclude : terms to keep always, and never: a collection, or a file with one a line.
    pool : how many of the top terms by information gain the searches and "compact" choose from.
    classifier, folds, tolerance : k="auto" takes the smallest k whose macro-F1, with "nb", "logistic" or
        "svm" over this many folds, is within the tolerance of the best.
    binary : whether the matrix holds presence (0 and 1), or how often each term occurs.
    n_keywords : how many keywords to remember for each class.
    n_jobs : threads to use; None means every core.

    Attributes
    ----------
    vocabulary_ : the `Vocabulary`, which saves to a file.
    scores_ : array of shape (n_terms,), in the order of `get_feature_names_out()`: best first.
    classes_ : array of shape (n_classes,), sorted.
    keywords_ : dict from each class to its own keywords by chi-square, best first.

    >>> selector = KeywordSelector(k=2).fit(["good film", "good book", "bad film", "bad book"], [1, 1, 0, 0])
    >>> selector.get_feature_names_out().tolist(), selector.scores_.tolist(), selector.keywords_
    (['bad', 'good'], [1.0, 1.0], {0: ['bad'], 1: ['good']})
    """

    def __init__(
        self,
        k: int | float | str | None = "default",
        *,
        method: str = "ig",
        prior: str = "empirical",
        tokenizer: Any = None,
        min_score: float | None = None,
        min_df: int | float = 1,
        max_df: int | float = 1.0,
        include: WordList = None,
        exclude: WordList = None,
        pool: int | None = None,
        classifier: str = "nb",
        folds: int = 5,
        tolerance: float = 0.01,
        binary: bool = True,
        n_keywords: int = 20,
        n_jobs: int | None = None,
    ) -> None:
        self.k = k
        self.method = method
        self.prior = prior
        self.tokenizer = tokenizer
        self.min_score = min_score
        self.min_df = min_df
        self.max_df = max_df
        self.include = include
        self.exclude = exclude
        self.pool = pool
        self.classifier = classifier
        self.folds = folds
        self.tolerance = tolerance
        self.binary = binary
        self.n_keywords = n_keywords
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any = None) -> Self:
        """Choose the terms. X is texts or token lists with their labels y, or a corpus from `read_corpus`.

        X may also be saved counts from `load_counts`, or a Dask DataFrame, Series or Bag.
        """
        self._fit(X, y)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> Sparse:
        """As `fit` and then `transform`, in one pass over the texts."""
        matrices: list[TermMatrix] = []
        self._fit(X, y, matrices)
        if not matrices:  # the counting was done elsewhere
            return self.transform(X)
        terms = self.vocabulary_.counts.terms
        blocks = thread_map(lambda matrix: finished(matrix.restrict(terms), self.binary), matrices, self.n_jobs)
        return self.vocabulary_.stack(blocks)

    def partial_fit(self, X: Any, y: Any = None, classes: Any = None) -> Self:
        """Add documents to the counts, which are kept. New classes may come at any time, so `classes` is not needed."""
        selection = self._selection(X)
        selection.check_counts_suffice()
        if "vocabulary_" in vars(self) and "_increments" not in vars(self):
            raise InputError(
                "partial_fit cannot follow fit, which keeps no counts; use partial_fit from the first batch on"
            )
        tally, earlier = vars(self).get("_increments", (Tally(self.n_jobs), selection))
        check_same(earlier.tokenizer, selection.tokenizer, ("the earlier calls", "this one"))
        # Counted apart first, so that a bad document leaves the total as it was.
        new = TermCounts.join(list(count(X, y, selection.tokenizer, self.n_jobs).each()))
        self._increments: tuple[Tally, Selection] = tally.add([new]), selection
        for stale in ("vocabulary_", "keywords_"):
            self.__dict__.pop(stale, None)
        return self

    def transform(self, X: Any) -> Sparse:
        """A CSR matrix of shape (n_documents, n_terms), with the columns in rank order."""
        return self.vocabulary_.transform(X, binary=self.binary, jobs=self.n_jobs)

    def get_feature_names_out(self, input_features: Any = None) -> Any:
        """The terms, best first."""
        return np.array(self.vocabulary_.terms, dtype=object)

    # `fit` sets these two. After `partial_fit` they are worked out on first use, so that many calls stay cheap.
    @cached_property
    def vocabulary_(self) -> Vocabulary:
        return select(*self._so_far())

    @cached_property
    def keywords_(self) -> dict[Any, list[str]]:
        return self._keywords(self.vocabulary_, *self._so_far())

    @property
    def scores_(self) -> Floats:
        return self.vocabulary_.scores

    @property
    def classes_(self) -> Any:
        classes = self.vocabulary_.counts.classes
        return np.array(classes, dtype=None if len(set(map(type, classes))) == 1 else object)

    def set_params(self, **params: Any) -> Self:
        """Also takes the tokenizer's settings, as in `tokenizer__ngrams=2`, for a grid search."""
        nested = [name for name in params if name.startswith("tokenizer__")]
        settings = {name.removeprefix("tokenizer__"): params.pop(name) for name in nested}
        super().set_params(**params)
        if settings:
            self.tokenizer = replace(as_tokenizer(self.tokenizer), **settings)
        return self

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        tags.target_tags.required = True
        tags.transformer_tags.preserves_dtype = []
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return "vocabulary_" in vars(self) or "_increments" in vars(self)

    def _selection(self, source: Any) -> Selection:
        check_whole("n_keywords", self.n_keywords, least=0)
        check_flag("binary", self.binary)
        options = self.get_params(deep=False) | {"tokenizer": tokenizer_for(source, self.tokenizer)}
        return Selection.of(
            **{name: value for name, value in options.items() if name not in ("binary", "n_keywords", "n_jobs")}
        )

    def _fit(self, X: Any, y: Any, matrices: list[TermMatrix] | None = None) -> None:
        selection = self._selection(X)
        if has_only_counts(X):
            selection.check_counts_suffice()
            shards = count(X, y, selection.tokenizer, self.n_jobs)
            vocabulary = select(shards, selection)
        else:
            vocabulary, shards = fit(as_batches(X, y), selection, self.n_jobs, matrices)
        vocabulary.columns = columns_read(X)
        self.vocabulary_, self.keywords_ = vocabulary, self._keywords(vocabulary, shards, selection)
        self.__dict__.pop("_increments", None)

    def _keywords(self, vocabulary: Vocabulary, shards: Shards, selection: Selection) -> dict[Any, list[str]]:
        keywords: dict[Any, list[str]] = {name: [] for name in vocabulary.counts.classes}
        for row in keywords_beside(vocabulary, shards, selection, self.n_keywords) if self.n_keywords else ():
            keywords[row["class"]].append(row["term"])
        return keywords

    def _so_far(self) -> tuple[Shards, Selection]:
        check_is_fitted(self)
        tally, selection = self._increments
        return tally.total(), selection


def information_gain(X: Any, y: Any, *, prior: str = "empirical") -> Floats:
    """The information gain of each column, in bits: a score function for SelectKBest.

    X is any dense or sparse matrix of shape (n_documents, n_terms), where non-zero means present.

    >>> information_gain([[3, 1], [1, 0], [0, 1], [0, 0]], ["a", "a", "b", "b"]).tolist()
    [1.0, 0.0]
    """
    return _score_columns(X, y, "ig", prior)


def chi_square(X: Any, y: Any, *, prior: str = "empirical") -> Floats:
    """The 2×2 chi-square of each column, averaged over the classes by P(C). X is as in `information_gain`.

    >>> chi_square([[3, 1], [1, 0], [0, 1], [0, 0]], ["a", "a", "b", "b"]).tolist()
    [4.0, 0.0]
    """
    return _score_columns(X, y, "chi2", prior)


def _score_columns(X: Any, y: Any, method: str, prior: str) -> Floats:
    check_choice("prior", prior, PRIORS)
    matrix = sparse.csr_array(check_array(X, accept_sparse="csr"))
    labels = label_reader(y)(2**62)
    if len(labels) != matrix.shape[0]:
        raise InputError(f"X and y differ in length: {matrix.shape[0]:,} rows and {len(labels):,} labels")
    if not matrix.has_canonical_format:
        matrix = matrix @ sparse.eye_array(matrix.shape[1], dtype=matrix.dtype, format="csr")  # sums repeats
    presence = sequences(matrix.indices, matrix.indptr, matrix.shape[1])
    presence.data[matrix.data == 0] = 0
    counts = TermCounts.of(presence, pa.nulls(matrix.shape[1]), Membership.of(labels))
    counts.check_classes()
    return score_terms(counts, method, prior)
