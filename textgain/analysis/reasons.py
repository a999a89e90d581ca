"""Why a term is in the vocabulary or out of it."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from textgain._utils import arrays
from textgain._utils.arrays import Ints, Mask
from textgain._utils.wording import counted, option
from textgain.analysis.study import Study
from textgain.scoring.measures import rounded
from textgain.trimming.ranking import ranked
from textgain.trimming.trimmer import words_in


class Standing(NamedTuple):
    reason: str
    score: float | None = None
    rank: int | None = None
    is_kept: bool = False
    group: int | None = None


class Barrier(NamedTuple):
    """Something that keeps terms out. It has an entry for each of the terms in question."""

    cause: str
    stops: Mask
    is_about_documents: bool = False


class Causes:
    """Why each of some terms that are not kept is out. `rows` are their positions in the counts."""

    def __init__(self, study: Study, rows: Ints) -> None:
        self.study, self.rows = study, rows
        self.ranks = self._ranks()  # among the eligible terms; 0 for none
        self.barriers = list(self._barriers())
        self.first = np.argmax([barrier.stops for barrier in self.barriers], axis=0)

    def standing(self, at: int) -> Standing:
        study, row, rank = self.study, self.rows[at], int(self.ranks[at])
        barrier = self.barriers[self.first[at]]
        reason = f"out: {barrier.cause}"
        if barrier.is_about_documents:
            reason += f", in {counted(int(study.counts.frequencies[row]), 'document')}"
        if rank:
            reason += f", at rank {rank:,} where {len(study.vocabulary):,} are kept"
        return Standing(reason, None if study.scores is None else float(study.scores[row]), rank or None)

    def _ranks(self) -> Ints:
        study, scores = self.study, self.study.scores
        ranks = np.zeros(len(study.counts), int)
        wanted = self.rows[study.eligible[self.rows]]
        if scores is not None and len(wanted):
            rivals = np.flatnonzero(study.eligible & (rounded(scores) >= rounded(scores[wanted]).min()))
            ranks[rivals[ranked(scores[rivals], study.counts.terms, len(rivals), rivals)]] = np.arange(len(rivals)) + 1
        return ranks[self.rows]

    def _barriers(self) -> Iterator[Barrier]:
        """In the order in which they apply. The last stops every term."""
        study, trimmer, kept = self.study, self.study.selection.trimmer, len(self.study.vocabulary)
        terms, frequencies = arrays.take(study.counts.terms, self.rows), study.counts.frequencies[self.rows]
        least, most = trimmer.frequency_range(study.counts.documents)
        everything = np.ones(len(self.rows), bool)
        if trimmer.exclude:
            excluded = arrays.strings(trimmer.excluded(study.tokenizer))
            yield Barrier(f"on the {option('exclude')} list", arrays.find(terms, excluded) >= 0)
        yield Barrier(f"too rare for {option('min_df')} {least:,}", frequencies < least, is_about_documents=True)
        yield Barrier(f"too common for {option('max_df')} {most:,}", frequencies > most, is_about_documents=True)
        if trimmer.min_words > 1 and len(terms):
            too_short = words_in(terms, study.tokenizer) < trimmer.min_words
            yield Barrier(f"too few words for {option(min_words=trimmer.min_words)}", too_short)
        if trimmer.fdr is not None:
            cause = f"chance could explain its lean to any class, at {option(fdr=trimmer.fdr)}"
            yield Barrier(cause, ~study.eligible[self.rows])
        if study.scores is None:
            yield Barrier(f"below the cut, as {study.selection.method} chose {kept:,} others first", everything)
            return
        yield Barrier(f"below the cut of {option('min_score')}", ~trimmer.passing(study.scores[self.rows]))
        if trimmer.include:
            yield Barrier(f"its place went to a term on the {option('include')} list", self.ranks <= kept)
        yield Barrier("below the cut", everything)


def standings_of(study: Study, terms: list[str]) -> list[Standing]:
    standings = {term: _kept(study, study.ranks[term]) for term in terms if term in study.ranks}
    others = {
        term: row for term, row in zip(terms, study.rows(terms), strict=True) if row >= 0 and term not in standings
    }
    if others:
        causes = Causes(study, np.array(list(others.values())))
        standings |= {term: causes.standing(at) for at, term in enumerate(others)}
    return [standings.get(term, Standing("out: never seen in the corpus")) for term in terms]


def _kept(study: Study, rank: int) -> Standing:
    vocabulary = study.vocabulary
    score = float(vocabulary.scores[rank - 1])
    reason = f"kept, at rank {rank:,} of {len(vocabulary):,}"
    if vocabulary.groups is None:
        return Standing(reason, score, rank, is_kept=True)
    group = study.groups[vocabulary.groups[rank - 1]]
    reason += f", in group {group['group']} ({group['class']}: {', '.join(group['leading_terms'][:3])})"
    return Standing(reason, score, rank, is_kept=True, group=group["group"])
