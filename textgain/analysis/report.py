"""One self-contained HTML page about a corpus and its vocabulary."""

import base64
import hashlib
import os
from collections.abc import Iterator
from html import escape
from importlib.resources import files
from typing import Any, Unpack

import numpy as np

from textgain import __version__
from textgain._utils import arrays
from textgain._utils.arrays import Ints, Strings
from textgain._utils.files import PathLike, check_output, writing
from textgain._utils.results import Row, json_text, readable
from textgain._utils.settings import takes
from textgain._utils.wording import Message, Wording
from textgain.analysis.audit import Findings, audit_study
from textgain.analysis.explain import explain_terms
from textgain.analysis.reasons import Causes
from textgain.analysis.study import Study
from textgain.corpus.inputs import LabelsLike
from textgain.corpus.labels import ClassName
from textgain.counts.matrix import written_words
from textgain.counts.strata import Strata
from textgain.output import explanation
from textgain.sources import SourceLike, as_source
from textgain.tokenize import TokenizerLike
from textgain.trimming.keywords import SMALL_CLASS, USUAL_RATE
from textgain.trimming.selection import SELECTING, StudyParameters

# These keep the page to a few megabytes, whatever the corpus.
MOST_BYTES, LEAST_LOOKUP_BYTES = 4_700_000, 500_000
MOST_TERMS = 1200
MOST_FLAGGED_TERMS = 200
MOST_KEYWORDS = 5000  # though every class gets one
MOST_KEYWORD_PANELS = 900
MOST_GROUP_PANELS = 500
KEYWORDS_EACH = 10
HEAT_TERMS, HEAT_CLASSES = 40, 40
CLASSES_EXPLAINED, CLASSES_NAMED = 8, 100
CURVE_POINTS = 300

CELLS_AT_A_TIME = 200_000  # of terms × classes, as each term's explanation lists every class

EVIDENCE = ("term", "score", "share_in", "share_out", "ratio", "ratio_low", "ratio_high", "q_value", "variants")

Keywords = dict[ClassName, list[Row]]


SHARE_FOR_WORDS = 0.3  # of the room, where the tokenizer stems or drops them
BYTES_BESIDE_EACH = 7  # its separator, its documents and its rank


class Report(dict[str, Any]):
    """The report's data. A notebook shows it as the page."""

    def _repr_html_(self) -> str:
        # Without allow-same-origin, the page cannot reach the notebook.
        return (
            '<iframe sandbox="allow-scripts" title="textgain report" style="width: 100%; height: 720px; border: 0"'
            f' srcdoc="{escape(page_of(self))}"></iframe>'
        )


@takes(*SELECTING, Strata)
def report(
    texts: SourceLike,
    labels: LabelsLike | None = None,
    *,
    path: PathLike | None = None,
    test: SourceLike | None = None,
    tokenizer: TokenizerLike = None,
    **options: Unpack[StudyParameters],
) -> Report:
    """Make one page with the ranking, the keywords and the audit.

    Parameters
    ----------
    texts, labels : texts and labels
        As `X` and `y` in `KeywordSelector.fit`.
    path : path-like, default=None
        The HTML file to write.
    test : texts or corpus, default=None
        Held-out documents, in which to look for copies.
    tokenizer : Tokenizer or callable, default=None
        As in `KeywordSelector`.

    Returns
    -------
    report : dict
        The page's data, which a notebook shows as the page.
    """
    source, held_out = as_source(texts, labels), None if test is None else as_source(test)
    if path is not None:
        word_lists = [
            value for value in options.values() if isinstance(value, str | os.PathLike) and os.path.isfile(value)
        ]
        check_output(path, [*source.files, *(held_out.files if held_out else ()), *word_lists])
    study = Study.of(source, tokenizer, options)
    findings = audit_study(study, held_out)
    data = report_data(study, findings, findings.advice)
    if path is not None:
        save_report(data, path)
    return data


def report_data(study: Study, findings: Findings, advice: list[str], word: Wording = Message) -> Report:
    """Gather what the page shows. The last line of `advice` is what removes the flagged terms."""
    counts, vocabulary = study.counts, study.vocabulary
    ranking = vocabulary.table()[:MOST_TERMS]
    largest = np.sort(np.argsort(-counts.class_sizes, kind="stable")[:HEAT_CLASSES])
    keywords = _keywords(study)
    heat = _heat_map(study, keywords, largest)
    leading = [term for row in study.groups for term in row["leading_terms"]]
    best_first = sorted((rank, row["term"]) for rows in keywords.values() for rank, row in enumerate(rows))
    # Those that matter most come first, in case the page has no room for all their panels.
    terms_explained = [
        *findings.terms[:MOST_FLAGGED_TERMS],
        *(row["term"] for row in [*heat, *ranking]),
        *(term for _, term in best_first[:MOST_KEYWORD_PANELS]),
        *leading[:MOST_GROUP_PANELS],
    ]
    terms_shown = list(dict.fromkeys([*terms_explained, *(term for _, term in best_first), *leading, *findings.terms]))
    spellings = zip(terms_shown, study.spellings_of(terms_shown) or terms_shown, strict=True)
    data: Row = {
        "title": study.source.name,
        "version": __version__,
        "documents": counts.documents,
        "terms_seen": len(counts),
        "terms_kept": len(vocabulary),
        "method": study.selection.method,
        "notes": list(map(word, [*study.source.notes, *vocabulary.notes])),
        "classes": [
            {"name": str(name), "documents": size, "keywords": rows}
            for size, (name, rows) in zip(counts.class_sizes.tolist(), keywords.items(), strict=True)
        ],
        "ranking": ranking,
        "cautions": list(map(word, study.keyword_finder.cautions)),
        "small_class": SMALL_CLASS,
        "groups": study.groups,
        "heat": heat,
        "heat_classes": [str(counts.classes[at]) for at in largest],
        "chance_rate": study.selection.trimmer.fdr or USUAL_RATE,
        "spellings": [(term, spelling) for term, spelling in spellings if spelling != term],
        "advice": advice,
        "curve": _curve(study),
        "findings": [row | {"fix": word(row["fix"])} for row in findings],
    }
    room = MOST_BYTES - LEAST_LOOKUP_BYTES - len(json_text(data).encode())
    data["explanations"] = []
    for panel in _panels(study, list(dict.fromkeys(terms_explained)), word):
        room -= len(json_text(panel).encode())
        if room < 0:
            break
        data["explanations"].append(panel)
    return Report(data, lookup=lookup_data(study, LEAST_LOOKUP_BYTES + max(room, 0), word))


def save_report(data: Row, path: PathLike) -> None:
    with writing(path) as file:
        file.write(page_of(data))


def page_of(data: Row) -> str:
    page, style, script = (
        files("textgain.output").joinpath(f"report.{part}").read_text("utf-8") for part in ("html", "css", "js")
    )
    # The page's policy lets this one script run, and nothing load. With every < escaped, the data cannot end its tag.
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    return page.format(style=style, script=script, digest=digest, data=json_text(data).replace("<", "\\u003c"))


def _keywords(study: Study) -> Keywords:
    keywords: Keywords = {name: [] for name in study.counts.classes}
    each = min(max(MOST_KEYWORDS // len(keywords), 1), KEYWORDS_EACH)
    for row in study.keywords:
        if row["rank"] <= each:
            keywords[row["class"]].append({name: row[name] for name in EVIDENCE if name in row})
    return keywords


def _heat_map(study: Study, keywords: Keywords, classes: Ints) -> list[Row]:
    """Each class's best words in turn make a diagonal; the top of the ranking would show only the large classes."""
    terms_each = max(HEAT_TERMS // len(classes), 1)
    terms = list(
        dict.fromkeys(row["term"] for at in classes for row in keywords[study.counts.classes[at]][:terms_each])
    )
    with_term = study.counts.of_terms(terms).cells.toarray()[:, classes]
    shares = with_term / np.maximum(study.counts.class_sizes[classes], 1)
    return [{"term": term, "shares": row} for term, row in zip(terms, shares.round(4).tolist(), strict=True)]


def _curve(study: Study) -> list[tuple[int, float]]:
    """Ranks spaced evenly on a log scale, with their scores: past the cut too, where the method has them."""
    scores = study.vocabulary.scores
    if study.scores is not None:
        scores = np.sort(study.scores[study.eligible])[::-1]
    ranks = np.unique(np.geomspace(1, max(len(scores), 1), CURVE_POINTS).round().astype(int))
    return [(int(rank), float(scores[rank - 1])) for rank in ranks[: len(scores)]]


def _panels(study: Study, terms: list[str], word: Wording) -> Iterator[Row]:
    step = max(CELLS_AT_A_TIME // len(study.counts.classes), 1)
    positions = {name: at for at, name in enumerate(study.counts.classes)}
    for start in range(0, len(terms), step):
        for row in explain_terms(study, terms[start : start + step], passages=2):
            yield _panel(row, word(row["reason"]), positions)


def _panel(row: Row, reason: str, positions: dict[ClassName, int]) -> Row:
    """Of the classes that hold the term, the first few get a row of the table, and the others only their count."""
    holders = [entry for entry in row["classes"] if entry["with_term"]] or row["classes"][:1]
    table = explanation.class_table(row | {"classes": holders}, CLASSES_EXPLAINED)
    others = sorted(holders[CLASSES_EXPLAINED:], key=lambda entry: -entry["with_term"])
    return {
        "term": row["term"],
        "lean": explanation.lean(row),
        "verdict": " ".join([f"{reason[0].upper()}{reason[1:]}.", *explanation.verdict(row)]),
        "table": [table.columns, *([readable(value) for value in entry.values()] for entry in table)],
        "others": " ".join(f"{positions[entry['class']]}:{entry['with_term']}" for entry in others[:CLASSES_NAMED]),
        "unnamed": len(others[CLASSES_NAMED:]),
        "arithmetic": "\n".join(explanation.arithmetic(row)),
        "passages": row["passages"],
    }


def lookup_data(study: Study, room: int, word: Wording) -> Row:
    """What the search box knows beyond the ranking: the commonest terms and words that fit in `room` bytes.

    Lists are joined into strings, which take less.
    """
    room_for_words = int(SHARE_FOR_WORDS * room) if study.tokenizer.refines else 0
    stems, dropped = _changed_words(study, room_for_words) if room_for_words else ({}, {})
    rows, left_out = _commonest(study.counts.terms, study.counts.frequencies, room - room_for_words)
    return {
        "blocks": list(_blocks(study, rows, word)),
        "unlisted_documents": int(study.counts.frequencies[left_out].max(initial=0)),
        "words": "\t".join(stems),
        "stems": "\t".join(stems.values()),
        "dropped": {word(cause): "\t".join(words) for cause, words in dropped.items()},
        "longest_term": study.tokenizer.longest_term,
        "phrases": study.tokenizer.phrases,
        "keep_case": study.tokenizer.keep_case,
        "has_own_rule": study.tokenizer.has_own_rule,
    }


def _commonest(words: Strings, frequencies: Ints, room: int) -> tuple[Ints, Ints]:
    """The positions of those that fit, and of the rest."""
    order = np.argsort(-frequencies, kind="stable")
    order = order[~arrays.matches(words, "\t")[order]]
    sizes = arrays.byte_lengths(words)[order] + BYTES_BESIDE_EACH
    fitting = int(np.searchsorted(np.cumsum(sizes), room))
    return order[:fitting], order[fitting:]


def _blocks(study: Study, rows: Ints, word: Wording) -> Iterator[Row]:
    """The terms, by their reason. The kept ones of each group make a block."""
    places = arrays.find(arrays.take(study.counts.terms, rows), study.vocabulary.counts.terms)
    kept, ranks = rows[places >= 0], places[places >= 0] + 1
    groups = np.zeros_like(ranks) if study.vocabulary.groups is None else study.vocabulary.groups[ranks - 1] + 1
    for group in np.unique(groups).tolist():
        yield _block(study, "kept", kept[groups == group], ranks[groups == group]) | {"group": group}
    causes = Causes(study, rows[places < 0])
    for at in np.unique(causes.first):
        is_stopped, reason = causes.first == at, word(f"out: {causes.barriers[at].cause}")
        yield _block(study, reason, causes.rows[is_stopped], causes.ranks[is_stopped])


def _block(study: Study, reason: str, rows: Ints, ranks: Ints) -> Row:
    order = np.argsort(ranks, kind="stable")
    return {
        "reason": reason,
        "terms": "\t".join(arrays.to_list(arrays.take(study.counts.terms, rows[order]))),
        "documents": " ".join(map(str, study.counts.frequencies[rows[order]].tolist())),
        "rank_steps": " ".join(map(str, np.diff(ranks[order], prepend=0).tolist())),
    }


def _changed_words(study: Study, room: int) -> tuple[dict[str, str], dict[str, list[str]]]:
    """The stem of each word that differs from it, and the dropped words by their cause."""
    tokenizer = study.tokenizer
    written = written_words(arrays.strings(study.texts), tokenizer)
    order = np.argsort(-np.bincount(written.ids, minlength=len(written.words)), kind="stable")
    stems: dict[str, str] = {}
    dropped: dict[str, list[str]] = {}
    for word in arrays.to_list(arrays.take(written.words, order)):
        term = tokenizer.refine(word)
        if term == word or "\t" in word:
            continue
        room -= len(f"{word}\t\t{term}\t\t".encode())
        if room < 0:
            break
        if term:
            stems[word] = term
        else:
            dropped.setdefault(tokenizer.drop_reason(word) or "dropped by the tokenizer", []).append(word)
    return stems, dropped
