"""Why a term is in the vocabulary or out of it, and what the tokenizer makes of a query."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from textgain._utils import arrays
from textgain._utils.arrays import Floats
from textgain._utils.wording import counted, listed, option
from textgain.analysis.study import Study
from textgain.scoring.measures import rounded


class Reading(NamedTuple):
    """A term that the tokenizer makes of what the user typed."""

    query: str
    term: str
    remark: str = ""
    is_dropped: bool = False  # by the tokenizer, so that the remark is the whole reason

    def reason(self, of_term: str) -> str:
        if self.is_dropped:
            return f"out: {self.remark}"
        return f"{self.remark}; {of_term}" if self.remark else of_term


class Standing(NamedTuple):
    reason: str
    score: float | None = None
    rank: int | None = None
    is_kept: bool = False
    group: int | None = None


def readings_of(study: Study, query: str) -> list[Reading]:
    tokenizer = replace(study.tokenizer, strip=(), drop_lines=(), char_ngrams=0, chars_only=False)
    normalized = " ".join(tokenizer.normalize(query).split())
    words = tokenizer.cut(query)
    changed = f"changed by the tokenizer: {query!r} becomes "

    def dropped(remark: str) -> list[Reading]:
        return [Reading(query, normalized or "?", remark, is_dropped=True)]

    if normalized and study.rows([normalized])[0] >= 0:
        return [Reading(query, normalized, "" if normalized == query else changed + normalized)]
    if not words:
        return dropped("changed by the tokenizer, which finds no letter, digit or emoji in it")
    if tuple(map(tokenizer.folded, words)) in tokenizer.stop_list.runs:
        return dropped(f"{normalized} is on the stop list")
    for word in words:
        if cause := tokenizer.drop_reason(word):
            return dropped(f"{word} is {cause}")
    terms = list(map(tokenizer.refine, words))
    terms = [" ".join(terms)] if len(terms) <= tokenizer.ngrams else list(dict.fromkeys(terms))
    hint = f" ({option(ngrams=len(words))} would join them)" if len(terms) > 1 else ""
    return [Reading(query, term, "" if term == query else changed + listed(terms) + hint) for term in terms]


def standing_of(study: Study, term: str, row: int) -> Standing:
    """`row` is the term's position in the counts, or −1."""
    vocabulary, trimmer, scores = study.vocabulary, study.selection.trimmer, study.scores
    if rank := study.ranks.get(term):
        score = float(vocabulary.scores[rank - 1])
        reason = f"kept, at rank {rank:,} of {len(vocabulary):,}"
        if vocabulary.groups is None:
            return Standing(reason, score, rank, is_kept=True)
        group = study.groups[vocabulary.groups[rank - 1]]
        reason += f", in group {group['group']} ({group['class']}: {', '.join(group['leading_terms'][:3])})"
        return Standing(reason, score, rank, is_kept=True, group=group["group"])
    if row < 0:
        return Standing("out: never seen in the corpus")
    if cause := _why_ineligible(study, term, row):
        return Standing(f"out: {cause}", None if scores is None else float(scores[row]))
    if scores is None:
        return Standing(f"out: below the cut, as {study.selection.method} chose {len(vocabulary):,} others first")
    rank = _rank_among_eligible(study, scores, term, row)
    if not trimmer.passing(scores[[row]])[0]:
        cause = f"below the cut of {option('min_score')}"
    elif trimmer.include and rank <= len(vocabulary):
        cause = f"its place went to a term on the {option('include')} list"
    else:
        cause = "below the cut"
    return Standing(f"out: {cause}, at rank {rank:,} where {len(vocabulary):,} are kept", float(scores[row]), rank)


def _why_ineligible(study: Study, term: str, row: int) -> str | None:
    trimmer, frequency = study.selection.trimmer, int(study.counts.frequencies[row])
    least, most = trimmer.frequency_range(study.counts.documents)
    if term in trimmer.excluded(study.tokenizer):
        return f"on the {option('exclude')} list"
    if frequency < least:
        return f"too rare for {option('min_df')} {least:,}, in {counted(frequency, 'document')}"
    if frequency > most:
        return f"too common for {option('max_df')} {most:,}, in {counted(frequency, 'document')}"
    return None


def _rank_among_eligible(study: Study, scores: Floats, term: str, row: int) -> int:
    """As in the vocabulary, equal scores go by the term."""
    eligible = np.flatnonzero(study.selection.eligible(study.counts))
    others, own = rounded(scores[eligible]), rounded(scores[row])
    tied = arrays.to_list(arrays.take(study.counts.terms, eligible[others == own]))
    return 1 + int((others > own).sum()) + sum(other < term for other in tied)
