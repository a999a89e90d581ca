"""The arithmetic behind a term's score, and why the term is in or out."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from textgain._utils import arrays
from textgain._utils.results import Results, Row
from textgain._utils.settings import takes
from textgain._utils.wording import counted, listed
from textgain.analysis.passages import PassageFinder
from textgain.analysis.study import Study
from textgain.corpus.inputs import LabelsLike
from textgain.corpus.labels import classes_of
from textgain.output.explanation import explanation_text
from textgain.scoring.measures import rounded, signed_chi_square
from textgain.scoring.scores import class_probabilities, class_tables, label_entropies, pointed_classes, term_entropies
from textgain.sources import SourceLike, as_source
from textgain.tokenize import TokenizerLike
from textgain.trimming.selection import SELECTING

COLUMNS = ("query", "term", "kept", "reason", "rank", "score", "cut_score", "documents", "class", "gain")
PARTS = ("p_present", "p_absent", "h_class", "h_present", "h_absent", "h_conditional", "gain")


class Explanations(Results):
    """A row a term. Beside its columns, a row holds the parts of the gain, its `classes` and its `passages`."""

    def __str__(self) -> str:
        return "\n\n\n".join(map(explanation_text, self))


@takes(*SELECTING)
def explain(
    texts: SourceLike,
    labels: LabelsLike | None = None,
    *,
    terms: str | Sequence[str],
    tokenizer: TokenizerLike = None,
    **options: object,
) -> Explanations:
    """Explain terms under the selection that the other parameters describe. Print the result to read it.

    Parameters
    ----------
    texts, labels, tokenizer : as in `KeywordSelector`.
    terms : one term or several, as you would type them.

    >>> (row,) = explain(["good film", "good book", "bad film", "bad book"], list("aabb"), terms="film", k=2)
    >>> row["kept"], row["rank"], row["p_present"], row["gain"]
    (False, 4, 0.5, 0.0)
    """
    study = Study.of(as_source(texts, labels), tokenizer, options)
    return explain_queries(study, [terms] if isinstance(terms, str) else terms)


def explain_queries(study: Study, queries: Iterable[str]) -> Explanations:
    readings = [(query, *reading) for query in queries for reading in _readings(study, query)]
    rows = explain_terms(study, [term for _, term, _ in readings], passages=3)
    for row, (query, _, reason) in zip(rows, readings, strict=True):
        dropped = reason.startswith("out")
        row |= {"query": query, "reason": reason if dropped else "; ".join(filter(None, [reason, row["reason"]]))}
    return Explanations(rows, COLUMNS, study.vocabulary.notes)


def explain_terms(study: Study, terms: list[str], passages: int) -> list[Row]:
    counts, prior, vocabulary = study.counts.of_terms(terms), study.selection.prior, study.vocabulary
    tables = class_tables(counts)
    chi2, (given_present, given_absent) = signed_chi_square(*tables), class_probabilities(counts, prior)
    split = label_entropies(*tables, prior) if counts.multilabel else term_entropies(counts, prior)
    parts = {name: np.broadcast_to(getattr(split, name), split.h_present.shape) for name in PARTS}
    ranks = {term: rank for rank, term in enumerate(vocabulary.terms, 1)}
    finder, rows = PassageFinder(study.tokenizer), []
    for at, (term, row, pointed) in enumerate(
        zip(terms, study.rows(terms).tolist(), pointed_classes(counts), strict=True)
    ):
        frequency, rank = int(counts.frequencies[at]), ranks.get(term)
        score: float | None
        if rank:
            score, reason = float(vocabulary.scores[rank - 1]), f"kept, at rank {rank:,} of {len(vocabulary):,}"
        else:
            score, rank, reason = _why_out(study, term, row, frequency)
        order = np.argsort(-rounded(chi2[at]), kind="stable")
        columns = (counts.class_sizes, tables[0][at].astype(int), given_present[at], given_absent[at], chi2[at])
        names = ("documents", "with_term", "p_given_present", "p_given_absent", "chi2")
        classes = [
            {"class": counts.classes[own], **dict(zip(names, values, strict=True))}
            for own, *values in zip(order, *(column[order].tolist() for column in columns), strict=True)
        ]
        if counts.multilabel:  # each label has its own parts; the row shows those of the first, and the mean gain
            for own, entry in zip(order, classes, strict=True):
                entry["gain"] = float(parts["gain"][at, own])
        own_parts = {
            name: float(values[at, order[0]] if counts.multilabel else values[at]) for name, values in parts.items()
        }
        rows.append(
            {"query": term, "term": term, "kept": term in ranks, "reason": reason, "rank": rank, "score": score}
            | {"method": study.selection.method, "prior": prior, "cut_score": float(vocabulary.scores[-1])}
            | {"cut_rank": len(vocabulary), "documents": frequency, "all_documents": counts.documents, "class": pointed}
            | own_parts
            | {"gain": float(parts["gain"][at].mean()), "multilabel": counts.multilabel, "classes": classes}
            | {"passages": _passages(study, finder, term, row, pointed, passages)}
        )
    return rows


def _readings(study: Study, query: str) -> list[tuple[str, str]]:
    """The terms that the tokenizer makes of what the user typed, each with a remark if it differs."""
    tokenizer = replace(study.tokenizer, strip=(), drop_lines=(), char_ngrams=0, chars_only=False)
    same = " ".join(tokenizer.normalize(query).split())
    words = tokenizer.cut(query)
    changed = f"changed by the tokenizer: {query!r} becomes "
    if same and study.rows([same])[0] >= 0:
        return [(same, "" if same == query else changed + same)]
    if not words:
        return [(same or "?", "out: changed by the tokenizer, which finds no letter, digit or emoji in it")]
    if tuple(map(tokenizer.folded, words)) in tokenizer.stop_list.runs:
        return [(same, f"out: {same} is on the stop list")]
    for word in words:
        if cause := tokenizer.drop_reason(word):
            return [(same, f"out: {word} is {cause}")]
    terms = list(map(tokenizer.refine, words))
    terms = [" ".join(terms)] if len(terms) <= tokenizer.ngrams else list(dict.fromkeys(terms))
    hint = f" (--ngrams {len(words)} would join them)" if len(terms) > 1 else ""
    return [(term, "" if term == query else changed + listed(terms) + hint) for term in terms]


def _why_out(study: Study, term: str, row: int, frequency: int) -> tuple[float | None, int | None, str]:
    """The score, the rank and the reason of a term that is not kept."""
    trimmer, scores = study.selection.trimmer, study.scores
    if row < 0:
        return None, None, "out: never seen in the corpus"
    score, (least, most) = (
        None if scores is None else float(scores[row]),
        trimmer.frequency_range(study.counts.documents),
    )
    if term in trimmer.excluded(study.tokenizer):
        return score, None, "out: on the --exclude list"
    if not least <= frequency <= most:
        cause = f"too rare for --min-df {least:,}" if frequency < least else f"too common for --max-df {most:,}"
        return score, None, f"out: {cause}, in {counted(frequency, 'document')}"
    if scores is None:
        return (
            None,
            None,
            f"out: below the cut, as {study.selection.method} chose {len(study.vocabulary):,} others first",
        )
    others = np.flatnonzero(study.selection.eligible(study.counts))
    values, own = rounded(scores[others]), rounded(scores[row])
    tied = arrays.take(study.counts.terms, others[values == own]).to_pylist()
    rank = 1 + int((values > own).sum()) + sum(other < term for other in tied)
    cause = "below the cut" if trimmer.passing(scores[[row]])[0] else "below the cut of --min-score"
    if cause == "below the cut" and trimmer.include and rank <= len(study.vocabulary):
        cause = "its place went to a term on the --include list"
    return score, rank, f"out: {cause}, at rank {rank:,} where {len(study.vocabulary):,} are kept"


def _passages(study: Study, finder: PassageFinder, term: str, row: int, pointed: Any, count: int) -> list[Row]:
    """From documents spread over the class that the term points to."""
    documents = study.documents_with(row).tolist()
    own = [at for at in documents if pointed in classes_of(study.labels[at])]
    documents = own if len(own) >= count else own + [at for at in documents if at not in own][: count - len(own)]
    passages = []
    for at in documents[:: max(len(documents) // count, 1)][:count]:
        found = dict(zip(("before", "match", "after"), finder.find(term, study.texts[at]), strict=True))
        passages.append({"place": study.places[at], "classes": list(classes_of(study.labels[at])), **found})
    return passages
