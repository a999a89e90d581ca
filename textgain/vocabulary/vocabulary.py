"""The kept terms, and the matrix that they make of new text."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from dataclasses import dataclass, field, fields
from enum import Enum, auto
from functools import cached_property
from itertools import filterfalse
from typing import TYPE_CHECKING, Unpack

import numpy as np
from scipy import sparse

from textgain._utils import arrays
from textgain._utils.arrays import Csr, Floats, Ints
from textgain._utils.errors import InputError, check_flag
from textgain._utils.files import PathLike, check_path, suffix_of
from textgain._utils.parallel import thread_map
from textgain._utils.results import TABLE_SUFFIXES, Results, save_table, save_terms
from textgain._utils.settings import ThreadParameters, takes
from textgain._utils.wording import option, warn
from textgain.corpus.batch import Batch, Texts, sizes_of
from textgain.corpus.inputs import LabelsLike
from textgain.corpus.labels import Label
from textgain.corpus.layout import Columns
from textgain.counts import TermCounts
from textgain.counts.matrix import TermMatrix, inverse_frequencies, kept_terms, kinds_of, term_matrix, tfidf_values
from textgain.scoring.scores import pointed_classes
from textgain.sources import SourceLike, as_source
from textgain.tokenize import Tokenizer
from textgain.tokenize.subwords import is_subword
from textgain.tokenize.words import has_han
from textgain.trimming.cross_fitting import CrossFit, GroupColumns
from textgain.trimming.groups import group_table

if TYPE_CHECKING:
    import pandas


SUFFIXES = (".zip", ".txt", *TABLE_SUFFIXES)
SHORT_TEXT = 6000  # characters, below which the tokenizer by itself beats the batch engine's fixed cost
OLD_GROUPS = (
    "these groups are from textgain 0.2.0, and cannot know their training documents: the rows of those give their"
    " labels away; new text is safe, but to train a model, choose the groups again"
)

Features = dict[str, bool]
Matrix = sparse.csr_matrix | Floats


class Values(Enum):
    """What the cells of a matrix hold."""

    PRESENCE = auto()
    COUNTS = auto()
    TFIDF = auto()
    GROUPS = auto()

    @staticmethod
    def of(binary: bool, tfidf: bool, has_groups: bool = False) -> "Values":
        check_flag("binary", binary)
        check_flag("tfidf", tfidf)
        # TF-IDF is made from counts, so a library call may well say both.
        asked = Values.TFIDF if tfidf else Values.PRESENCE if binary else Values.COUNTS
        if has_groups and asked is not Values.PRESENCE:
            raise InputError(f"{asked.option()} is for single terms, and groups have values of their own; leave it out")
        return Values.GROUPS if has_groups else asked

    def option(self) -> str:
        """The option that asks for these values, if they are counts or TF-IDF."""
        return option(tfidf=True) if self is Values.TFIDF else option(binary=False)


@dataclass(eq=False, repr=False)
class Vocabulary:
    """The kept terms, best first, with their scores, their counts and the tokenizer that made them."""

    counts: TermCounts
    scores: Floats
    tokenizer: Tokenizer
    selection: dict[str, object]  # the method and the trimming options, for the record
    terms_seen: int
    notes: list[str] = field(default_factory=list)
    columns: Columns = Columns()  # of the file that it was chosen from, to take again from new files
    groups: Ints | None = None  # if terms share columns: each term's column, from 0
    spellings: list[str] | None = None  # if terms are stems: how each is most often written
    cross_fit: CrossFit | None = None  # if terms share columns: what keeps the labels out of the training rows

    @cached_property
    def terms(self) -> list[str]:
        return arrays.to_list(self.counts.terms)

    @cached_property
    def column_names(self) -> list[str]:
        """The names of the columns that `transform` gives."""
        return self.terms if self.groups is None else [row["name"] for row in self.group_table()]

    def __len__(self) -> int:
        return len(self.counts)

    def __iter__(self) -> Iterator[str]:
        return iter(self.terms)

    def __contains__(self, term: object) -> bool:
        return isinstance(term, str) and self._column_of.get(term, len(self)) < len(self)

    def table(self) -> Results:
        """List the terms.

        Returns
        -------
        table : Results
            A row for each term: its rank, its score, its documents, the class that it points to, and any group.
        """
        columns: dict[str, Sequence[object]] = {
            "rank": range(1, len(self) + 1),
            "term": self.terms,
            "score": self.scores.tolist(),
            "documents": self.counts.frequencies.tolist(),
            "class": pointed_classes(self.counts),
        }
        if self.spellings is not None:
            columns["spelling"] = self.spellings
        if self.groups is not None:
            columns["group"] = (self.groups + 1).tolist()
        return Results.of_columns(columns, self.notes)

    def group_table(self) -> Results:
        """List the groups.

        Returns
        -------
        table : Results
            A row for each group: its number, its class, how many terms it holds, and the leading ones.
        """
        return group_table(self.counts, self._groups, self.notes)

    def to_pandas(self) -> "pandas.DataFrame":
        return self.table().to_pandas()

    @takes()
    def transform(
        self, texts: SourceLike, *, binary: bool = True, tfidf: bool = False, **options: Unpack[ThreadParameters]
    ) -> Matrix:
        """Turn texts into a matrix over the terms, or over their groups.

        Parameters
        ----------
        texts : texts or corpus
            As `X` in `KeywordSelector.fit`.
        binary : bool, default=True
            Whether the matrix holds presence (0 and 1), or how often each term occurs.
        tfidf : bool, default=False
            Whether it holds TF-IDF values instead, from the frequencies in the training corpus.

        Returns
        -------
        rows : sparse matrix or ndarray of shape (n_documents, n_columns)
            A CSR matrix of the terms in rank order, or an array of the groups.
        """
        values = self.values_for(binary, tfidf)
        # Under phrases, the engine's fingerprints cover more than the tokenizer's terms.
        needs_engine = values is Values.GROUPS and self.tokenizer.phrases
        text = texts[0] if type(texts) is list and len(texts) == 1 else None
        if type(text) is str and len(text) < SHORT_TEXT and not needs_engine:
            self._check_text_fits()
            return self._one_row(text, values)
        blocks = thread_map(lambda batch: self.rows(batch.text_column, values), self.batches(texts))
        return self._stacked(blocks, values)

    @takes()
    def featuresets(
        self, texts: SourceLike, labels: LabelsLike | None = None, **options: Unpack[ThreadParameters]
    ) -> list[Features | tuple[Features, Label]]:
        """Turn texts into feature sets for NLTK's classifiers.

        Parameters
        ----------
        texts, labels : texts and labels
            As `X` and `y` in `KeywordSelector.fit`. Labels may be absent.

        Returns
        -------
        sets : list
            {term: True} for each text, paired with its label if it has one.
        """
        sets: list[Features | tuple[Features, Label]] = []
        for batch in self.batches(texts, labels):
            for terms, label in zip(self.kept_terms(batch.text_column), batch.labels, strict=True):
                features = dict.fromkeys(terms, True)
                sets.append(features if label is None else (features, label))
        return sets

    def save(self, path: PathLike) -> None:
        """Write the vocabulary to a file.

        Parameters
        ----------
        path : path-like
            .json or a compact .zip, which `load` reads back; .txt for the terms; or .csv or .tsv for the table.
        """
        from textgain.vocabulary import files

        suffix = suffix_of(path, SUFFIXES)
        if suffix == ".json":
            files.write_json(self, path)
        elif suffix == ".zip":
            files.write_zip(self, path)
        elif suffix == ".txt":
            save_terms(self.terms, path)
        else:
            save_table(self.table(), path)

    @staticmethod
    def load(path: PathLike) -> "Vocabulary":
        """Read a vocabulary from a file. That runs no code and opens no other file.

        Parameters
        ----------
        path : path-like
            A .json or .zip file from `save` or `textgain select`.

        Returns
        -------
        vocabulary : Vocabulary
            As it was saved.
        """
        from textgain.vocabulary import files

        check_path(path)
        return files.read(path)

    def batches(self, texts: SourceLike, labels: LabelsLike | None = None) -> Iterator[Batch]:
        """New documents, read as those were that the terms came from."""
        for batch in as_source(texts, labels).batches(labelled=False, columns=self.columns):
            if not isinstance(batch.text_column, list) and sizes_of(batch.text_column).any():
                self._check_text_fits()
            yield batch

    def values_for(self, binary: bool, tfidf: bool) -> Values:
        if self.groups is not None and self.cross_fit is None:
            warn(OLD_GROUPS)
        return Values.of(binary, tfidf, has_groups=self.groups is not None)

    def rows(self, documents: Texts, values: Values) -> Matrix:
        """The matrix of one batch."""
        return self._rows_of(term_matrix(documents, self.tokenizer), values)

    def restrict(self, matrices: Iterable[TermMatrix], values: Values) -> Matrix:
        """The matrix of documents that have been cut already."""
        return self._stacked(thread_map(lambda matrix: self._rows_of(matrix, values), matrices), values)

    def kept_terms(self, documents: Texts) -> list[list[str]]:
        return kept_terms(documents, self.tokenizer, self.counts.terms)

    def _rows_of(self, matrix: TermMatrix, values: Values) -> Matrix:
        if values is Values.GROUPS:
            return self._group_columns.rows(matrix)
        return self._finished(matrix.restrict(self.counts.terms).tocsr(), values)

    def _one_row(self, text: str, values: Values) -> Matrix:
        column_of, terms = self._column_of, self.tokenizer(text)
        found = [column_of[term] for term in terms if term in column_of]
        columns = sorted(set(found))
        row = copy(self._empty_row)  # SciPy's checks would take longer than all the rest
        row.indices, row.indptr = np.array(columns, np.int32), np.array([0, len(columns)], np.int32)
        row.data = np.ones(len(columns), np.int64)
        if values is Values.PRESENCE:
            return row
        row.data[:] = list(map(Counter(found).__getitem__, columns))
        if values is Values.GROUPS:
            fingerprint = arrays.hashes(arrays.strings(list(set(terms)))).sum(keepdims=True)
            return self._group_columns.values(sparse.csr_array(row), fingerprint)
        return row if values is Values.COUNTS else self._finished(sparse.csr_array(row), values)

    def _finished(self, occurrences: Csr, values: Values) -> Matrix:
        """The terms' values as scikit-learn's vectorizers give them: a CSR matrix of 64 bits, with sorted columns."""
        if values is Values.TFIDF:
            return sparse.csr_matrix(tfidf_values(occurrences, self._idf, self._kinds))
        data = np.ones(occurrences.nnz, np.int64) if values is Values.PRESENCE else occurrences.data.astype(np.int64)
        return sparse.csr_matrix((data, occurrences.indices, occurrences.indptr), shape=occurrences.shape)

    def _stacked(self, blocks: Iterable[Matrix], values: Values) -> Matrix:
        blocks = list(blocks) or [self._one_row("", values)[:0]]
        if len(blocks) == 1:
            return blocks[0]
        if values is Values.GROUPS:
            return np.vstack([np.asarray(block) for block in blocks])
        return sparse.vstack([sparse.csr_matrix(block) for block in blocks], format="csr")

    @property
    def _groups(self) -> Ints:
        if self.groups is None:
            raise InputError(f"this vocabulary has no groups; choose it with {option('n_groups')}")
        return self.groups

    @cached_property
    def _group_columns(self) -> GroupColumns:
        return GroupColumns(self.counts, self._groups, self.cross_fit)

    @cached_property
    def _idf(self) -> Floats:
        return inverse_frequencies(self.counts.frequencies, self.counts.documents)

    @cached_property
    def _kinds(self) -> Ints | None:
        return kinds_of(self.counts.terms) if self.tokenizer.subwords else None

    def _check_text_fits(self) -> None:
        """Refuse uncut text where the terms came from ready tokens that the tokenizer would not make."""
        if self._foreign_word is not None:
            raise InputError(
                f"the terms came from lists of tokens, such as {self._foreign_word!r}, which cutting a text may not"
                " give; give lists of tokens here too, or fit on texts with your function as the tokenizer"
            )

    @cached_property
    def _foreign_word(self) -> str | None:
        tokenizer = self.tokenizer
        is_built_in = not tokenizer.has_own_rule
        for term in filterfalse(is_subword, self.terms) if self.counts.from_tokens else ():
            for word in term.split() if tokenizer.longest_term > 1 else [term]:
                if tokenizer.cut(word) != [word] or (is_built_in and has_han(word)):
                    return word
        return None

    @cached_property
    def _column_of(self) -> dict[str, int]:
        """Each term's column. The terms that only some fold of the groups chose follow the kept ones."""
        others = self.cross_fit.other_terms if self.cross_fit else []
        return {term: column for column, term in enumerate([*self.terms, *others])}

    @cached_property
    def _empty_row(self) -> sparse.csr_matrix:
        return sparse.csr_matrix(np.zeros((1, len(self._column_of)), np.int64))

    def __getstate__(self) -> dict[str, object]:
        return {kept.name: getattr(self, kept.name) for kept in fields(self)} | {"notes": list(map(str, self.notes))}

    def __repr__(self) -> str:
        return repr(self._overview())

    def _repr_html_(self) -> str:
        return self._overview()._repr_html_()

    def _overview(self) -> Results:
        return self.table() if self.groups is None else self.group_table()
