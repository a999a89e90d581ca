"""The arithmetic behind a term's score, and why the term is in or out."""

from collections.abc import Iterable, Sequence
from typing import Unpack

import numpy as np

from textgain._utils.errors import bad_value
from textgain._utils.results import Results, Row
from textgain._utils.settings import takes
from textgain._utils.wording import Message
from textgain.analysis.passages import PassageFinder
from textgain.analysis.reasons import readings_of, standings_of
from textgain.analysis.study import Study
from textgain.corpus.inputs import LabelsLike
from textgain.corpus.labels import ClassName, classes_of
from textgain.corpus.options import as_list
from textgain.counts import TermCounts
from textgain.counts.strata import Strata
from textgain.output.explanation import explanation_text
from textgain.scoring.measures import rounded, signed_chi_square
from textgain.scoring.scores import class_probabilities, class_tables, label_entropies, pointed_classes, term_entropies
from textgain.sources import SourceLike, as_source
from textgain.tokenize import TokenizerLike
from textgain.trimming.selection import SELECTING, StudyParameters

COLUMNS = ("query", "term", "kept", "reason", "rank", "score", "cut_score", "documents", "class", "gain")
EVIDENCE = ("share_in", "share_out", "ratio", "ratio_low", "ratio_high", "p_value", "q_value")
PARTS = ("p_present", "p_absent", "h_class", "h_present", "h_absent", "h_conditional", "gain")


class Explanations(Results):
    """A row a term. Beside its columns, a row holds the parts of the gain, its `classes` and its `passages`."""

    def __str__(self) -> str:
        return "\n\n\n".join(map(explanation_text, self))


@takes(*SELECTING, Strata)
def explain(
    texts: SourceLike,
    labels: LabelsLike | None = None,
    *,
    terms: str | Sequence[str],
    tokenizer: TokenizerLike = None,
    **options: Unpack[StudyParameters],
) -> Explanations:
    """Explain terms under the selection that the other parameters describe.

    Parameters
    ----------
    texts, labels : texts and labels
        As `X` and `y` in `KeywordSelector.fit`.
    terms : str or list of str
        As you would type them.
    tokenizer : Tokenizer or callable, default=None
        As in `KeywordSelector`.

    Returns
    -------
    explanations : Results
        A row for each term. Print it to read it as prose.

    Examples
    --------
    >>> (row,) = explain(["good film", "good book", "bad film", "bad book"], list("aabb"), terms="film", k=2)
    >>> row["kept"], row["rank"], row["p_present"], row["gain"]
    (False, 4, 0.5, 0.0)
    """
    queries = as_list(terms)
    if terms is None or not all(isinstance(query, str) for query in queries):
        raise bad_value("terms", "a string, or a list of them", terms)
    return explain_queries(Study.of(as_source(texts, labels), tokenizer, options), queries)


def explain_queries(study: Study, queries: Iterable[str]) -> Explanations:
    readings = [reading for query in queries for reading in readings_of(study, query)]
    rows = explain_terms(study, [reading.term for reading in readings], passages=3)
    for row, reading in zip(rows, readings, strict=True):
        row["query"] = reading.query
        row["reason"] = Message(reading.reason(row["reason"]))
    columns = [*COLUMNS, *["group"] * bool(study.groups), "ratio", "ratio_low", "ratio_high", "q_value"]
    each_once = dict.fromkeys([*study.vocabulary.notes, *study.keyword_finder.cautions])
    return Explanations(rows, columns, list(each_once))


def explain_terms(study: Study, terms: list[str], passages: int) -> list[Row]:
    counts = study.counts.of_terms(terms)
    evidence = Evidence(counts, study.selection.prior)
    finder = PassageFinder(study.tokenizer)
    positions, pointed = study.rows(terms).tolist(), pointed_classes(counts)
    as_keywords = study.keyword_finder.evidence_for(terms)
    pointed = [own.get("class", name) for own, name in zip(as_keywords, pointed, strict=True)]
    rows = []
    for at, (term, standing) in enumerate(zip(terms, standings_of(study, terms), strict=True)):
        documents = _example_documents(study, positions[at], pointed[at], passages)
        row = {
            "query": term,
            "term": term,
            "kept": standing.is_kept,
            "reason": standing.reason,
            "rank": standing.rank,
            "group": standing.group,
            "score": standing.score,
            "method": study.selection.method,
            "prior": study.selection.prior,
            "cut_score": float(study.vocabulary.scores[-1]),
            "cut_rank": len(study.vocabulary),
            "documents": int(counts.frequencies[at]),
            "all_documents": counts.documents,
            "class": pointed[at],
            **{name: as_keywords[at].get(name) for name in EVIDENCE},
            "alike_in": str(study.strata),
            **evidence.parts_of_gain(at),
            "multilabel": counts.multilabel,
            "classes": evidence.class_rows(at),
            "passages": [_passage(study, finder, term, document) for document in documents],
        }
        rows.append(row)
    return rows


class Evidence:
    """The numbers behind some terms' scores. With several labels, each label has parts of the gain of its own."""

    def __init__(self, counts: TermCounts, prior: str) -> None:
        self.counts = counts
        tables = class_tables(counts)
        self.with_term = tables[0].astype(int)
        self.chi2 = signed_chi_square(*tables)
        self.given_present, self.given_absent = class_probabilities(counts, prior)
        self.class_order = np.argsort(-rounded(self.chi2), axis=1, kind="stable")
        split = label_entropies(*tables, prior) if counts.multilabel else term_entropies(counts, prior)
        self.parts = {name: np.broadcast_to(getattr(split, name), split.h_present.shape) for name in PARTS}

    def parts_of_gain(self, term: int) -> dict[str, float]:
        """A term's probabilities and entropies. With several labels, those of its first label, and the mean gain."""
        if not self.counts.multilabel:
            return {name: float(values[term]) for name, values in self.parts.items()}
        first_label = self.class_order[term, 0]
        parts = {name: float(values[term, first_label]) for name, values in self.parts.items()}
        return parts | {"gain": float(self.parts["gain"][term].mean())}

    def class_rows(self, term: int) -> list[Row]:
        """A term's figures for each class, starting with the class that it points to most."""
        order = self.class_order[term]
        columns = {
            "class": [self.counts.classes[at] for at in order],
            "documents": self.counts.class_sizes[order].tolist(),
            "with_term": self.with_term[term, order].tolist(),
            "p_given_present": self.given_present[term, order].tolist(),
            "p_given_absent": self.given_absent[term, order].tolist(),
            "chi2": self.chi2[term, order].tolist(),
        }
        if self.counts.multilabel:
            columns["gain"] = self.parts["gain"][term, order].tolist()
        return list(Results.of_columns(columns))


def _example_documents(study: Study, row: int, pointed: ClassName, count: int) -> list[int]:
    """A few documents with a term, spread over the class that it points to, and from others if that has too few."""
    documents = study.documents_with(row).tolist()
    is_in_class = {label: pointed in classes_of(label) for label in set(map(study.labels.__getitem__, documents))}
    in_class = [at for at in documents if is_in_class[study.labels[at]]]
    if len(in_class) >= count:
        return in_class[:: len(in_class) // count][:count]
    others = [at for at in documents if at not in in_class]
    return [*in_class, *others][:count]


def _passage(study: Study, finder: PassageFinder, term: str, document: int) -> Row:
    before, match, after = finder.find(term, study.texts[document])
    classes = list(classes_of(study.labels[document]))
    return {"place": study.places[document], "classes": classes, "before": before, "match": match, "after": after}
