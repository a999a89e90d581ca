"""One self-contained HTML page about a corpus and its vocabulary."""

import base64
import hashlib
from importlib.resources import files

import numpy as np

from textgain import __version__
from textgain._utils.arrays import Ints
from textgain._utils.files import PathLike, check_output, writing
from textgain._utils.results import Row, readable
from textgain._utils.settings import takes
from textgain._utils.table_files import json_text
from textgain.analysis.audit import audit_study
from textgain.analysis.explain import explain_terms
from textgain.analysis.study import Study
from textgain.corpus.inputs import LabelsLike
from textgain.corpus.labels import ClassName
from textgain.output import explanation
from textgain.sources import Source, SourceLike, as_source
from textgain.tokenize import TokenizerLike
from textgain.trimming.selection import SELECTING

# These keep the page to a few megabytes, whatever the corpus.
MOST_TERMS = 1200
MOST_FLAGGED_TERMS = 200
MOST_CLASSES = 40
MOST_GROUPS = 100
KEYWORDS_EACH = 10
HEAT_TERMS = 40
CLASSES_EXPLAINED = 8
CURVE_POINTS = 300

CELLS_AT_A_TIME = 200_000  # of terms × classes, as each term's explanation lists every class

Keywords = dict[ClassName, list[Row]]


@takes(*SELECTING)
def report(
    texts: SourceLike,
    labels: LabelsLike | None = None,
    *,
    path: PathLike | None = None,
    test: SourceLike | None = None,
    tokenizer: TokenizerLike = None,
    **options: object,
) -> Row:
    """The report's data, also written as a page if a path is given.

    Parameters
    ----------
    texts, labels, tokenizer : as in `KeywordSelector`.
    path : the HTML file to write.
    test : held-out texts, in which the audit looks for copies.
    """
    source, held_out = as_source(texts, labels), None if test is None else as_source(test)
    if path is not None:
        check_output(path, [*source.files, *(held_out.files if held_out else ())])
    data = report_data(Study.of(source, tokenizer, options), held_out)
    if path is not None:
        save_report(data, path)
    return data


def report_data(study: Study, test: Source | None) -> Row:
    counts, vocabulary = study.counts, study.vocabulary
    ranking = vocabulary.table()[:MOST_TERMS]
    largest = np.sort(np.argsort(-counts.class_sizes, kind="stable")[:MOST_CLASSES])
    keywords = _keywords(study, largest)
    groups = study.groups[:MOST_GROUPS]
    findings = audit_study(study, test)
    terms_shown = [
        *(row["term"] for row in ranking),
        *(row["term"] for rows in keywords.values() for row in rows),
        *(term for row in groups for term in row["leading_terms"]),
        *findings.terms[:MOST_FLAGGED_TERMS],
    ]
    return {
        "title": study.source.name,
        "version": __version__,
        "documents": counts.documents,
        "class_count": len(counts.classes),
        "terms_seen": len(counts),
        "terms_kept": len(vocabulary),
        "method": study.selection.method,
        "notes": [*study.source.notes, *vocabulary.notes],
        "classes": [
            {"name": str(name), "documents": int(counts.class_sizes[at]), "keywords": rows}
            for at, (name, rows) in zip(largest, keywords.items(), strict=True)
        ],
        "ranking": ranking,
        "group_count": len(study.groups),
        "groups": groups,
        "heat": _heat_map(study, keywords, largest),
        "curve": _curve(study),
        "findings": list(findings),
        "explanations": _panels(study, list(dict.fromkeys(terms_shown))),
    }


def save_report(data: Row, path: PathLike) -> None:
    page, style, script = (
        files("textgain.output").joinpath(f"report.{part}").read_text("utf-8") for part in ("html", "css", "js")
    )
    # The page's policy lets this one script run, and nothing load. With every < escaped, the data cannot end its tag.
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    with writing(path) as file:
        file.write(page.format(style=style, script=script, digest=digest, data=json_text(data).replace("<", "\\u003c")))


def _keywords(study: Study, classes: Ints) -> Keywords:
    keywords: Keywords = {study.counts.classes[at]: [] for at in classes}
    for row in study.keywords:
        if row["class"] in keywords and row["rank"] <= KEYWORDS_EACH:
            keywords[row["class"]].append({"term": row["term"], "score": row["score"]})
    return keywords


def _heat_map(study: Study, keywords: Keywords, classes: Ints) -> list[Row]:
    """Each class's best words in turn make a diagonal; the top of the ranking would show only the large classes."""
    terms_each = max(HEAT_TERMS // len(keywords), 1)
    terms = list(dict.fromkeys(row["term"] for rows in keywords.values() for row in rows[:terms_each]))
    with_term = study.counts.of_terms(terms).cells.toarray()[:, classes]
    shares = with_term / np.maximum(study.counts.class_sizes[classes], 1)
    return [{"term": term, "shares": row} for term, row in zip(terms, shares.round(4).tolist(), strict=True)]


def _curve(study: Study) -> list[tuple[int, float]]:
    """Ranks spaced evenly on a log scale, with their scores: past the cut too, where the method has them."""
    scores = study.vocabulary.scores
    if study.scores is not None:
        scores = np.sort(study.scores[study.selection.eligible(study.counts)])[::-1]
    ranks = np.unique(np.geomspace(1, max(len(scores), 1), CURVE_POINTS).round().astype(int))
    return [(int(rank), float(scores[rank - 1])) for rank in ranks[: len(scores)]]


def _panels(study: Study, terms: list[str]) -> list[Row]:
    step = max(CELLS_AT_A_TIME // len(study.counts.classes), 1)
    panels: list[Row] = []
    for start in range(0, len(terms), step):
        panels += map(_panel, explain_terms(study, terms[start : start + step], passages=2))
    return panels


def _panel(row: Row) -> Row:
    table = explanation.class_table(row, CLASSES_EXPLAINED)
    return {
        "term": row["term"],
        "verdict": " ".join([f"{row['reason'][0].upper()}{row['reason'][1:]}.", *explanation.verdict(row)]),
        "table": [table.columns, *([readable(value) for value in entry.values()] for entry in table)],
        "more": "".join(table.notes),
        "arithmetic": "\n".join(explanation.arithmetic(row)),
        "passages": row["passages"],
    }
