"""The kept terms, and the matrix that they make of new text."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from scipy import sparse

from textgain._utils import arrays
from textgain._utils.arrays import Csc, Floats
from textgain._utils.errors import InputError, check_flag
from textgain._utils.files import PathLike, suffix_of
from textgain._utils.parallel import thread_map
from textgain._utils.results import Results
from textgain._utils.settings import takes
from textgain._utils.table_files import TABLE_SUFFIXES, save_table, save_terms
from textgain.corpus.batch import Batch, Texts, sizes_of
from textgain.corpus.inputs import LabelsLike
from textgain.corpus.labels import Label
from textgain.corpus.layout import Columns
from textgain.counts import TermCounts
from textgain.counts.matrix import TermMatrix, kept_terms, term_matrix
from textgain.scoring.scores import pointed_classes
from textgain.sources import SourceLike, as_source
from textgain.tokenize import Tokenizer
from textgain.tokenize.words import has_han

if TYPE_CHECKING:
    import pandas

SUFFIXES = (".txt", *TABLE_SUFFIXES)
SHORT_TEXT = 6000  # characters, below which the tokenizer by itself beats the batch engine's fixed cost

Features = dict[str, bool]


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

    @cached_property
    def terms(self) -> list[str]:
        return arrays.to_list(self.counts.terms)

    def __len__(self) -> int:
        return len(self.counts)

    def __iter__(self) -> Iterator[str]:
        return iter(self.terms)

    def __contains__(self, term: object) -> bool:
        return term in self._column_of

    def table(self) -> Results:
        """A row a term: its rank, its score, its documents and the class that it points to."""
        columns: dict[str, Sequence[object]] = {
            "rank": range(1, len(self) + 1),
            "term": self.terms,
            "score": self.scores.tolist(),
            "documents": self.counts.frequencies.tolist(),
            "class": pointed_classes(self.counts),
        }
        return Results.of_columns(columns, self.notes)

    def to_pandas(self) -> "pandas.DataFrame":
        return self.table().to_pandas()

    @takes()
    def transform(self, texts: SourceLike, *, binary: bool = True) -> sparse.csr_matrix:
        """A SciPy CSR matrix, documents × terms in rank order: 0 and 1, or counts if not `binary`."""
        check_flag("binary", binary)
        if type(texts) is list and len(texts) == 1 and type(texts[0]) is str and len(texts[0]) < SHORT_TEXT:
            self._check_text_fits()
            return self._one_row(texts[0], binary)
        return self._stacked(thread_map(lambda batch: self.rows(batch.text_column, binary), self.batches(texts)))

    def featuresets(
        self, texts: SourceLike, labels: LabelsLike | None = None
    ) -> list[Features | tuple[Features, Label]]:
        """For NLTK's classifiers: {term: True} for each text, paired with its label if it has one."""
        sets: list[Features | tuple[Features, Label]] = []
        for batch in self.batches(texts, labels):
            for terms, label in zip(self.kept_terms(batch.text_column), batch.labels, strict=True):
                features = dict.fromkeys(terms, True)
                sets.append(features if label is None else (features, label))
        return sets

    def save(self, path: PathLike) -> None:
        """Write .json, which `load` reads back; or the terms as .txt; or the table as .csv or .tsv."""
        from textgain.vocabulary.json_file import write_vocabulary

        suffix = suffix_of(path, SUFFIXES)
        if suffix == ".json":
            write_vocabulary(self, path)
        elif suffix == ".txt":
            save_terms(self.terms, path)
        else:
            save_table(self.table(), path)

    @staticmethod
    def load(path: PathLike) -> "Vocabulary":
        """Read a .json vocabulary. Loading runs no code and opens no other file."""
        from textgain.vocabulary.json_file import read_vocabulary

        return read_vocabulary(path)

    def batches(self, texts: SourceLike, labels: LabelsLike | None = None) -> Iterator[Batch]:
        """New documents, read as those were that the terms came from."""
        for batch in as_source(texts, labels).batches(labelled=False, columns=self.columns):
            if not isinstance(batch.text_column, list) and sizes_of(batch.text_column).any():
                self._check_text_fits()
            yield batch

    def rows(self, documents: Texts, binary: bool) -> sparse.csr_matrix:
        """The matrix of one batch."""
        return _finished(term_matrix(documents, self.tokenizer).restrict(self.counts.terms), binary)

    def restrict(self, matrices: Iterable[TermMatrix], binary: bool) -> sparse.csr_matrix:
        """The matrix of documents that have been cut already."""
        return self._stacked(thread_map(lambda own: _finished(own.restrict(self.counts.terms), binary), matrices))

    def kept_terms(self, documents: Texts) -> list[list[str]]:
        return kept_terms(documents, self.tokenizer, self.counts.terms)

    def _one_row(self, text: str, binary: bool) -> sparse.csr_matrix:
        column_of = self._column_of
        found = [column_of[term] for term in self.tokenizer(text) if term in column_of]
        columns = sorted(set(found))
        row = copy(self._empty_row)  # SciPy's checks would take longer than all the rest
        row.indices, row.indptr = np.array(columns, np.int32), np.array([0, len(columns)], np.int32)
        row.data = np.ones(len(columns), np.int64)
        if not binary:
            row.data[:] = list(map(Counter(found).__getitem__, columns))
        return row

    def _stacked(self, blocks: Iterable[sparse.csr_matrix]) -> sparse.csr_matrix:
        blocks = list(blocks) or [self._empty_row[:0]]
        return blocks[0] if len(blocks) == 1 else sparse.vstack(blocks, format="csr")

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
        is_built_in = not (tokenizer.splitter or tokenizer.token_pattern)
        for term in self.terms if self.counts.from_tokens else ():
            for word in term.split() if tokenizer.ngrams > 1 else [term]:
                if tokenizer.cut(word) != [word] or (is_built_in and has_han(word)):
                    return word
        return None

    @cached_property
    def _column_of(self) -> dict[str, int]:
        return {term: column for column, term in enumerate(self.terms)}

    @cached_property
    def _empty_row(self) -> sparse.csr_matrix:
        return sparse.csr_matrix(np.zeros((1, len(self)), np.int64))

    def __getstate__(self) -> dict[str, object]:
        return {kept.name: getattr(self, kept.name) for kept in fields(self)}

    def __repr__(self) -> str:
        return repr(self.table())

    def _repr_html_(self) -> str:
        return self.table()._repr_html_()


def _finished(occurrences: Csc, binary: bool) -> sparse.csr_matrix:
    """The form that scikit-learn's vectorizers give: a CSR matrix of int64 with sorted columns."""
    ordered = occurrences.tocsr()
    values = np.ones(ordered.nnz, np.int64) if binary else ordered.data.astype(np.int64)
    return sparse.csr_matrix((values, ordered.indices, ordered.indptr), shape=ordered.shape)
