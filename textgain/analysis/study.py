"""A corpus held whole, with its matrix and its vocabulary: what explain, audit and report look into."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property

import numpy as np
import pyarrow as pa

from textgain._utils import arrays
from textgain._utils.arrays import Floats, Ints, Mask
from textgain._utils.results import Results, Row
from textgain._utils.settings import built_from
from textgain.corpus.batch import Batch, strings_of
from textgain.corpus.labels import Label, spellings_of
from textgain.counts.matrix import TermMatrix, term_matrix
from textgain.counts.parts import count_by_part
from textgain.counts.strata import Strata
from textgain.counts.tally import LocalShards
from textgain.keywords import KeywordFinder
from textgain.pipeline import select_from_matrix
from textgain.scoring.scores import TERM_SCORES, score_terms
from textgain.sources import Source
from textgain.sources.source import stratified
from textgain.tokenize import TokenizerLike
from textgain.trimming.keywords import USUAL_KEYWORDS
from textgain.trimming.selection import Selection
from textgain.trimming.variants import Sample


class Study:
    def __init__(self, source: Source, selection: Selection, strata: Strata | None = None) -> None:
        self.strata, self._strata_columns = strata or Strata(), list[Mapping[str, pa.Array]]()
        self.source, self.selection, self.tokenizer = source, selection, selection.tokenizer
        self.texts: list[str] = []
        self.labels: list[Label] = []
        self.places: list[str] = []
        self.data, self._result = select_from_matrix(self._kept(source.batches()), selection)
        self.counts, self.spellings_of = self.data.counts, self._result.totals.spellings_of
        self.vocabulary = self._result.vocabulary

    @staticmethod
    def of(source: Source, tokenizer: TokenizerLike, options: Mapping[str, object]) -> "Study":
        strata = built_from(Strata, options)
        return Study(stratified(source, strata.within), Selection.of(source.tokenizer(tokenizer), options), strata)

    def _kept(self, batches: Iterable[Batch]) -> Iterator[Batch]:
        for batch in batches:
            self.texts += arrays.to_list(strings_of(batch.text_column))
            self.labels += batch.labels
            self.places += batch.places()
            self._strata_columns.append(batch.kept)
            yield batch

    @cached_property
    def cleaned_texts(self) -> list[str]:
        return [self.tokenizer.clean(text) for text in self.texts]

    @cached_property
    def characters(self) -> int:
        return sum(map(len, self.texts))

    @cached_property
    def keywords(self) -> Results:
        return self.keyword_finder.table()

    @cached_property
    def keyword_finder(self) -> KeywordFinder:
        totals, matrix = self._result.totals, self.data.matrix
        if self.strata:
            by_column = zip(*(kept.values() for kept in self._strata_columns), strict=True)
            columns = [arrays.concatenate(list(map(spellings_of, parts))) for parts in by_column]
            by_stratum = count_by_part(matrix, self.data.membership, self.strata.of(matrix, columns))
            totals = totals._replace(by_part=LocalShards([by_stratum]))
        trimmer = self._result.keyword_trimmer(USUAL_KEYWORDS)
        return KeywordFinder(totals, self.tokenizer, trimmer, self.strata, Sample([matrix]))

    @cached_property
    def groups(self) -> list[Row]:
        return [] if self.vocabulary.groups is None else self.vocabulary.group_table()

    @cached_property
    def scores(self) -> Floats | None:
        """Every term's score, if the method scores terms one by one."""
        method = self.selection.method
        return score_terms(self.counts, method, self.selection.prior) if method in TERM_SCORES else None

    @cached_property
    def eligible(self) -> Mask:
        return self.selection.eligible(self.counts)

    @cached_property
    def ranks(self) -> dict[str, int]:
        """The rank of each kept term, from 1."""
        return {term: rank for rank, term in enumerate(self.vocabulary.terms, 1)}

    def rows(self, terms: list[str]) -> Ints:
        """Each term's position in the counts, or −1."""
        return arrays.find(arrays.strings(terms), self.counts.terms)

    def knows(self, term: str) -> bool:
        return term in self.ranks or bool(self.rows([term])[0] >= 0)

    def documents_with_run(self, run: str) -> int:
        """How many hold a run of words that could be a phrase, whether it is a real one or not."""
        (column,) = arrays.find(arrays.strings([run]), self._all_runs.terms)
        return int(self._all_runs.occurrences[:, [column]].count_nonzero()) if column >= 0 else 0

    @cached_property
    def _all_runs(self) -> TermMatrix:
        return term_matrix(arrays.strings(self.texts), self.tokenizer)

    def documents_with(self, row: int) -> Ints:
        matrix = self.data.matrix.occurrences
        return matrix.indices[matrix.indptr[row] : matrix.indptr[row + 1]] if row >= 0 else np.zeros(0, int)
