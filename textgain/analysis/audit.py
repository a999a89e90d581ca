"""What could make a vocabulary, or its evaluation, untrustworthy. The audit flags, and never deletes."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple, Unpack

import numpy as np

from textgain._utils import arrays
from textgain._utils.results import Results
from textgain._utils.settings import takes
from textgain._utils.wording import counted, listed, option, option_of
from textgain.analysis.boilerplate import boilerplate_findings
from textgain.analysis.findings import (
    COLUMNS,
    Cleaning,
    Finding,
    Fix,
    Remedy,
    TopTerms,
    finding,
    share_of_terms,
)
from textgain.analysis.passages import PassageFinder
from textgain.analysis.study import Study
from textgain.corpus.batch import Batch, fingerprint, strings_of
from textgain.corpus.inputs import LabelsLike
from textgain.corpus.labels import classes_of
from textgain.sources import Source, SourceLike, as_source
from textgain.tokenize import TokenizerLike
from textgain.trimming.keywords import SMALL_CLASS, small_classes
from textgain.trimming.selection import SELECTING, SelectionParameters

LENGTH_RATIO = 2
SUGGESTED_MIN_DF, SUGGESTED_MAX_DF = 3, 0.3
DEDUPING = "add " + option_of("read_corpus", dedupe=True)

Copies = dict[bytes, list[int]]  # the documents that have each text


# For each value of `strip`: a pattern that finds the documents concerned, and what it removes.
MARKUP = {"html": (r"<[a-zA-Z/!]|&#?\w+;", "HTML tags or entities"), "urls": (r"://|www\.", "addresses")}


class ClassLength(NamedTuple):
    median: float  # of the different terms in a document
    documents: int
    name: str


class Findings(Results):
    """A row a finding, with its evidence and the option that would fix it."""

    remedy: Remedy | None = None

    @property
    def terms(self) -> list[str]:
        """Every flagged term: a list to give as `exclude`."""
        return list(dict.fromkeys(term for row in self for term in row["terms"]))

    @property
    def advice(self) -> list[str]:
        """Lines that end with the one parameter that removes every flagged term."""
        return [*self.remedy.advice, f"exclude={self.remedy.exclude!r}"] if self.remedy else []

    def _remarks(self, rows: int | None, total: int) -> list[str]:
        return [*super()._remarks(rows, total), *self.advice]


@takes(*SELECTING)
def audit(
    texts: SourceLike,
    labels: LabelsLike | None = None,
    *,
    test: SourceLike | None = None,
    tokenizer: TokenizerLike = None,
    **options: Unpack[SelectionParameters],
) -> Findings:
    """Look for boilerplate, markup, duplicates, leaks into the test documents, tiny classes and unequal lengths.

    Parameters
    ----------
    texts, labels : texts and labels
        As `X` and `y` in `KeywordSelector.fit`.
    test : texts or corpus, default=None
        Held-out documents, in which to look for copies.
    tokenizer : Tokenizer or callable, default=None
        As in `KeywordSelector`.

    Returns
    -------
    findings : Results
        A row for each finding, with its fix. Its `terms` are the flagged terms, to give as `exclude`.

    Examples
    --------
    >>> [row["kind"] for row in audit(["same", "same", "other"], ["a", "b", "b"])]
    ['duplicate', 'label-conflict', 'tiny-class']
    """
    study = Study.of(as_source(texts, labels), tokenizer, options)
    return audit_study(study, None if test is None else as_source(test))


def audit_study(study: Study, test: Source | None = None) -> Findings:
    test_batches = test.batches(labelled=False, after=study.source) if test else ()
    copies: Copies = {}
    for at, text in enumerate(study.texts):
        if key := fingerprint(text):
            copies.setdefault(key, []).append(at)
    originals = np.zeros(len(study.texts), bool)
    originals[[group[0] for group in copies.values()]] = True
    top, found = TopTerms(study), list[Finding]()
    if top.terms:
        found += [*markup_findings(top), *boilerplate_findings(top, originals)]
    found += [
        *_duplicates(study, copies),
        *_overlap(study, copies, test_batches),
        *_tiny_classes(study),
        *_lengths(study),
    ]
    findings = Findings((row for row, _ in found), COLUMNS, study.vocabulary.notes)
    findings.remedy = Remedy.of(study, findings.terms, (fix for _, fix in found))
    return findings


def _duplicates(study: Study, copies: Copies) -> Iterator[Finding]:
    repeated = [group for group in copies.values() if len(group) > 1]
    if not repeated:
        return
    share = sum(len(study.texts[at]) for group in repeated for at in group[1:]) / study.characters
    yield _copies_finding(study, "duplicate", repeated, "more than once", Fix(DEDUPING, share))
    conflicts = [group for group in repeated if len({classes_of(study.labels[at]) for at in group}) > 1]
    if conflicts:
        fix = Fix(f"correct the labels; {option(dedupe=True)} keeps the first", share)
        yield _copies_finding(study, "label-conflict", conflicts, "under different labels", fix)


def _copies_finding(study: Study, kind: str, groups: list[list[int]], how: str, fix: Fix) -> Finding:
    largest = max(groups, key=len)
    extra = sum(len(group) - 1 for group in groups)
    places = [f"{study.places[at]} ({listed(classes_of(study.labels[at]))})" for at in _unlike(study, largest)]
    return finding(
        kind,
        documents=extra,
        example=study.texts[largest[0]],
        place="; ".join(places),
        detail=f"{counted(len(groups), 'text')} found {how}, making {counted(extra, 'extra document')}",
        fix=fix,
    )


def _unlike(study: Study, group: list[int]) -> list[int]:
    """Two documents of a group, with different labels if it has them."""
    first = group[0]
    return [first, next((at for at in group if study.labels[at] != study.labels[first]), group[1])]


def _overlap(study: Study, copies: Copies, test: Iterable[Batch]) -> Iterator[Finding]:
    leaks: list[tuple[str, int]] = []  # a test document's place, and the training document that it copies
    documents = characters = 0
    for batch in test:
        texts = arrays.to_list(strings_of(batch.text_column))
        documents += len(texts)
        characters += sum(map(len, texts))
        for place, key in zip(batch.places(), map(fingerprint, texts), strict=True):
            if key in copies:
                leaks.append((place, copies[key][0]))
    if not leaks:
        return
    place, original = leaks[0]
    share = sum(len(study.texts[at]) for _, at in leaks) / characters
    yield finding(
        "test-overlap",
        documents=len(leaks),
        example=study.texts[original],
        place=f"{place} = {study.places[original]}",
        detail=f"{len(leaks):,} of the {documents:,} test documents copy a training document, which flatters any score",
        fix=Fix(DEDUPING, share, of_what="the test text as such copies"),
    )


def _tiny_classes(study: Study) -> Iterator[Finding]:
    small = small_classes(study.counts)
    if not small:
        return
    advice = f"add documents or merge classes; {option(min_df=SUGGESTED_MIN_DF)} helps"
    yield finding(
        "tiny-class",
        documents=sum(any(name in small for name in classes_of(label)) for label in study.labels),
        example=listed((f"{name} ({size})" for name, size in small.items()), 20),
        detail=f"{counted(len(small), 'class')} of under {SMALL_CLASS} documents, whose keywords are mostly chance",
        fix=Fix(advice, share_of_terms(study, study.counts.frequencies < SUGGESTED_MIN_DF)),
    )


def _lengths(study: Study) -> Iterator[Finding]:
    lengths = sorted(_class_lengths(study))
    if not lengths:
        return
    short, long = lengths[0], lengths[-1]
    if long.median < LENGTH_RATIO * max(short.median, 1):
        return
    too_common = study.counts.frequencies > SUGGESTED_MAX_DF * study.counts.documents
    yield finding(
        "length",
        documents=short.documents + long.documents,
        example=f"a median of {long.median:g} different terms in {long.name}, and of {short.median:g} in {short.name}",
        detail="longer documents hold more of every word, so common words point to their class; a stop list helps too",
        fix=Fix(f"add {option(max_df=SUGGESTED_MAX_DF)}", share_of_terms(study, too_common)),
    )


def _class_lengths(study: Study) -> Iterator[ClassLength]:
    different_terms = np.bincount(study.data.presence.indices, minlength=len(study.texts))
    members = study.data.membership.matrix.tocsc()
    for name, documents in zip(study.counts.classes, np.split(members.indices, members.indptr[1:-1]), strict=True):
        if len(documents) >= SMALL_CLASS:
            yield ClassLength(float(np.median(different_terms[documents])), len(documents), str(name))


def markup_findings(top: TopTerms) -> Iterator[Finding]:
    """Find the top terms that owe their place to HTML or to addresses."""
    study = top.study
    texts = arrays.strings(study.texts)
    for name, (sign, description) in MARKUP.items():
        if name in study.tokenizer.strip:
            continue
        stripping = Cleaning(strip=(name,))
        rewritten = stripping.applied(study, np.flatnonzero(arrays.matches(texts, sign)).tolist())
        lost = top.lost_in(rewritten)
        flagged = np.flatnonzero(top.mostly(lost))
        if not len(flagged):
            continue
        terms = top.named(flagged)
        if study.counts.from_tokens:  # which are never cleaned
            fix = top.exclusion(flagged.tolist())
        else:
            # Mail addresses go too, and the sign does not find them.
            others = [at for at, text in enumerate(study.texts) if "@" in text and at not in rewritten]
            fix = stripping.fix(study, rewritten | stripping.applied(study, others if name == "urls" else ()))
        first = int(lost[:, flagged[:1]].nonzero()[0].min())
        yield finding(
            "markup",
            terms=terms,
            documents=int(np.count_nonzero(lost[:, flagged].sum(1))),
            example="".join(PassageFinder(study.tokenizer).find(terms[0], study.texts[first])),
            place=study.places[first],
            detail=f"these top terms come mostly from {description}",
            fix=fix,
        )
