"""Each class's keywords as a table: one row for one finding, with the evidence for it and what to beware of."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Unpack

import numpy as np

from textgain import pipeline
from textgain._utils import arrays as arrays
from textgain._utils.arrays import Ints
from textgain._utils.errors import InputError
from textgain._utils.results import ROWS_SHOWN as ROWS_SHOWN
from textgain._utils.results import Results, Row
from textgain._utils.settings import built_from, takes
from textgain._utils.wording import Caution, counted, option
from textgain._utils.wording import listed as listed
from textgain.corpus.inputs import LabelsLike
from textgain.counts import TermCounts
from textgain.counts.parts import by_class
from textgain.counts.strata import Strata
from textgain.keywords.cautions import language_note, length_note, strata_note
from textgain.keywords.table import KeywordTable
from textgain.pipeline import KeywordRanking, Totals
from textgain.scoring.contrasts import Contrast, NetContrast
from textgain.scoring.measures import ratio as ratio
from textgain.scoring.measures import rounded
from textgain.scoring.significance import Discoveries
from textgain.sources import Source, SourceLike, as_source
from textgain.sources.source import stratified
from textgain.tokenize import Tokenizer, TokenizerLike
from textgain.tokenize.normalize import normalize as normalize
from textgain.tokenize.stop_words import BUILT_IN as BUILT_IN
from textgain.tokenize.stop_words import KNOWN_TO_PHRASES as KNOWN_TO_PHRASES
from textgain.trimming.keywords import SMALL_CLASS as SMALL_CLASS
from textgain.trimming.keywords import USUAL_RATE, KeywordParameters, KeywordTrimmer
from textgain.trimming.selection import idle_notes
from textgain.trimming.variants import Sample, folded

FEWEST_CANDIDATES = 100  # for each class, of which the findings are made


@takes(KeywordTrimmer, Strata)
def class_keywords(
    texts: SourceLike,
    labels: LabelsLike | None = None,
    *,
    tokenizer: TokenizerLike = None,
    **options: Unpack[KeywordParameters],
) -> Results:
    """Find each class's own keywords, as `textgain keywords` prints them.

    Parameters
    ----------
    texts, labels : texts and labels
        As `X` and `y` in `KeywordSelector.fit`. With texts in memory, `within` is a value for each document.
    tokenizer : Tokenizer or callable, default=None
        As in `KeywordSelector`.

    Returns
    -------
    keywords : Results
        A row for each keyword, with its class, its score and the evidence for it.

    Examples
    --------
    >>> rows = class_keywords(["good film", "good book", "bad film", "bad book"], ["pos", "pos", "neg", "neg"])
    >>> [(row["class"], row["term"]) for row in rows]
    [('neg', 'bad'), ('pos', 'good')]
    """
    strata = built_from(Strata, options)
    source = stratified(as_source(texts, labels), strata.within)
    return KeywordFinder.of(source, source.tokenizer(tokenizer), built_from(KeywordTrimmer, options), strata).table()


@dataclass
class KeywordFinder:
    totals: Totals
    tokenizer: Tokenizer
    trimmer: KeywordTrimmer
    strata: Strata
    sample: Sample

    @staticmethod
    def of(source: Source, tokenizer: Tokenizer, trimmer: KeywordTrimmer, strata: Strata) -> "KeywordFinder":
        sample, counting = Sample(), strata.count if strata else by_class
        totals = pipeline.count(source, tokenizer, trimmer, counting, sample.add if tokenizer.phrases else None)
        return KeywordFinder(totals, tokenizer, trimmer, strata, sample)

    def __post_init__(self) -> None:
        self.shards = self.totals.by_part or self.totals.shards
        no_terms = self.shards.run(lambda shard: shard.take(np.zeros(0, int)))[0]
        self._contrast = Contrast.of(no_terms)
        self.counts = self._contrast.counts  # which know the documents and the classes
        self._is_confounded = isinstance(self._contrast, NetContrast) and not self._contrast.compared_documents
        if self._is_confounded and not self.strata.within_length:
            raise InputError(
                f"no value of {option('within')} has documents of two classes, so there is nothing to compare; give a"
                f" column that is not the {option('label')}, and whose values recur"
            )

    @cached_property
    def discoveries(self) -> Discoveries:
        return pipeline.discoveries_in(self.shards, self.tokenizer, self.trimmer)

    def table(self) -> KeywordTable:
        (keywords, contrast), variants = self._findings() if self.tokenizer.phrases else (self._ranking(), None)
        counts, terms = contrast.counts, keywords.terms(contrast.counts)
        columns: dict[str, Sequence[object]] = {
            "class": [counts.classes[position] for position in keywords.classes.tolist()],
            "rank": (keywords.ranks + 1).tolist(),
            "term": terms,
            "score": keywords.scores.tolist(),
            "documents": counts.frequencies[keywords.rows].tolist(),
            "in_class": counts.cells.data[keywords.cells].tolist(),
            **self._evidence(contrast, keywords.cells),
        }
        if (spellings := self.totals.spellings_of(terms)) is not None:
            columns["spelling"] = spellings
        if variants is not None:
            others = [term for own in variants for term in own]
            written = dict(zip(others, self.totals.spellings_of(others) or others, strict=True))
            columns["variants"] = [[written[term] for term in own] for own in variants]
        rows = Results.of_columns(columns)
        idle = idle_notes(self.totals.shards, counts, self.tokenizer, self.trimmer)
        return KeywordTable(rows, list(columns), [*self._chance_note(rows), *self.cautions, *idle])

    def evidence_for(self, terms: list[str]) -> list[Row]:
        """For each term, the class that it points to most, if any, and the evidence for that."""
        found = TermCounts.join(self.shards.run(lambda shard: shard.of_terms(terms))).merged().of_terms(terms)
        contrast = Contrast.of(found)
        counts, is_tested = contrast.counts, self.trimmer.eligible(found, self.tokenizer)
        cells = np.arange(counts.cells.nnz)
        plain, net = (rounded(own.scores(cells, "chi2")) for own in (Contrast(counts), contrast))
        cells = np.lexsort((-counts.cells.indices, plain, net))  # so that a term's best class is written last
        cells = cells[(plain[cells] > 0) | (net[cells] > 0)]
        rows: list[Row] = [{} for _ in terms]
        for cell, evidence in zip(cells, Results.of_columns(self._evidence(contrast, cells)), strict=True):
            term, owner = counts.cell_terms[cell], counts.classes[counts.cells.indices[cell]]
            if evidence["ratio"]:
                rows[term] = {"class": owner, **evidence, "q_value": evidence["q_value"] if is_tested[term] else None}
        return rows

    @cached_property
    def cautions(self) -> list[str]:
        """What may make the keywords other than the user means."""
        shards = self.totals.shards
        return [
            *strata_note(self._contrast, self.strata),
            *self.totals.copies.notes(),
            *(() if self.strata.within_length else length_note(shards, self.counts)),
            *(language_note(shards, self.tokenizer) if self.tokenizer.phrases else ()),
        ]

    def _evidence(self, contrast: Contrast, cells: Ints) -> dict[str, Sequence[object]]:
        columns = contrast.evidence(cells)
        columns["q_value"] = self.discoveries.q_of(columns["p_value"])
        return {name: values.tolist() for name, values in columns.items()}

    def _ranking(self, k: int | None = None) -> KeywordRanking:
        trimmer = self.trimmer if k is None else replace(self.trimmer, k=k)
        return pipeline.find_keywords(self.shards, self.tokenizer, trimmer, self.discoveries)

    def _findings(self) -> tuple[KeywordRanking, list[list[str]]]:
        """Each class's k best findings, and their variants. More keywords are tried until they give as many."""
        k = pipeline.size_of(self.shards, self.trimmer, partial(self.trimmer.eligible, tokenizer=self.tokenizer))
        candidates = max(5 * k, FEWEST_CANDIDATES)
        while True:
            keywords, contrast = self._ranking(candidates)
            findings, variants = folded(keywords, contrast.counts, self.tokenizer, self.sample, k)
            may_have_more = keywords.classes[keywords.ranks == candidates - 1]
            if np.isin(may_have_more, findings.classes[findings.ranks == k - 1]).all():
                return KeywordRanking(findings, contrast), variants
            candidates *= 4

    def _chance_note(self, table: Results) -> list[str]:
        trimmer = self.trimmer
        if self._is_confounded:
            return [Caution("no two documents of different classes are alike, so length could explain every term")]
        if not table and trimmer.fdr is not None:
            return [f"chance could explain every term's lean, at {option(fdr=trimmer.fdr)}"]
        if not table:
            if trimmer.min_words > 1:
                return [f"no term of {trimmer.min_words} words or more points to a class; lower {option('min_words')}"]
            return ["no term points to a class" + ("" if trimmer.min_df == 1 else f"; try {option(min_df=1)}")]
        rate = trimmer.fdr or USUAL_RATE
        doubtful = sum(row["q_value"] > rate for row in table)
        note = f"chance could explain {doubtful:,} of the {counted(len(table), 'keyword')} (those with q above {rate})"
        return [f"{note}, which {option(fdr=rate)} leaves out" if doubtful else note]
