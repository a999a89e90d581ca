"""What could make a vocabulary, or its evaluation, untrustworthy. The audit flags, and never deletes."""

from collections.abc import Iterable, Iterator

import numpy as np

from textgain._utils.results import Results, Row
from textgain._utils.settings import takes
from textgain._utils.wording import counted, listed
from textgain.analysis.boilerplate import TopTerms, boilerplate_findings, markup_findings
from textgain.analysis.findings import COLUMNS, finding
from textgain.analysis.study import Study
from textgain.corpus.batch import Batch, fingerprint, strings_of
from textgain.corpus.inputs import LabelsLike
from textgain.corpus.labels import classes_of
from textgain.sources import Source, SourceLike, as_source
from textgain.tokenize import TokenizerLike
from textgain.trimming.keywords import SMALL_CLASS, small_classes
from textgain.trimming.selection import SELECTING

LENGTH_RATIO = 2

Copies = dict[bytes, list[int]]  # the documents that have each text


class Findings(Results):
    """A row a finding, with its evidence and the option that would fix it."""

    @property
    def terms(self) -> list[str]:
        """Every flagged term: a list to give as `exclude`."""
        return list(dict.fromkeys(term for row in self for term in row["terms"]))


@takes(*SELECTING)
def audit(
    texts: SourceLike,
    labels: LabelsLike | None = None,
    *,
    test: SourceLike | None = None,
    tokenizer: TokenizerLike = None,
    **options: object,
) -> Findings:
    """Look for boilerplate, markup, duplicates, leaks into the test documents, tiny classes and unequal lengths.

    Parameters
    ----------
    texts, labels, tokenizer : as in `KeywordSelector`.
    test : held-out texts, in which to look for copies.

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
    top, rows = TopTerms(study), list[Row]()
    if top.terms:
        rows += [*markup_findings(top), *boilerplate_findings(top, originals)]
    rows += [
        *_duplicates(study, copies),
        *_overlap(study, copies, test_batches),
        *_tiny_classes(study),
        *_lengths(study),
    ]
    return Findings(rows, COLUMNS, study.vocabulary.notes)


def _duplicates(study: Study, copies: Copies) -> Iterator[Row]:
    repeated = [group for group in copies.values() if len(group) > 1]
    conflicts = [group for group in repeated if len({classes_of(study.labels[at]) for at in group}) > 1]
    for kind, groups, cause, fix in (
        ("duplicate", repeated, "more than once", "--dedupe"),
        ("label-conflict", conflicts, "under different labels", "correct the labels; --dedupe keeps the first"),
    ):
        if groups:
            group, extra = max(groups, key=len), sum(map(len, groups)) - len(groups)
            places = "; ".join(
                f"{study.places[at]} ({listed(classes_of(study.labels[at]))})" for at in _unlike(study, group)
            )
            detail = f"{counted(len(groups), 'text')} found {cause}, making {counted(extra, 'extra document')}"
            yield finding(kind, extra, study.texts[group[0]], places, detail, fix)


def _unlike(study: Study, group: list[int]) -> list[int]:
    """Two of a group, with different labels if it has them."""
    return [group[0], next((at for at in group if study.labels[at] != study.labels[group[0]]), group[1])]


def _overlap(study: Study, copies: Copies, test: Iterable[Batch]) -> Iterator[Row]:
    found, total = [], 0
    for batch in test:
        total += len(batch)
        keys = map(fingerprint, strings_of(batch.text_column).to_pylist())
        found += [(place, copies[key][0]) for place, key in zip(batch.places(), keys, strict=True) if key in copies]
    if found:
        place, at = found[0]
        detail = f"{len(found):,} of the {total:,} test documents copy a training document, which flatters any score"
        yield finding("test-overlap", len(found), study.texts[at], f"{place} = {study.places[at]}", detail, "--dedupe")


def _tiny_classes(study: Study) -> Iterator[Row]:
    if small := small_classes(study.counts):
        example = listed((f"{name} ({size})" for name, size in small.items()), 20)
        detail = f"{counted(len(small), 'class')} of under {SMALL_CLASS} documents, whose keywords are mostly chance"
        documents = sum(any(name in small for name in classes_of(label)) for label in study.labels)
        yield finding("tiny-class", documents, example, "", detail, "add documents or merge classes; --min-df 3 helps")


def _lengths(study: Study) -> Iterator[Row]:
    lengths = np.bincount(study.data.presence.indices, minlength=len(study.texts))
    members = study.data.membership.matrix.tocsc()
    groups = zip(study.counts.classes, np.split(members.indices, members.indptr[1:-1]), strict=True)
    medians = sorted(
        (float(np.median(lengths[own])), len(own), str(name)) for name, own in groups if len(own) >= SMALL_CLASS
    )
    if medians and medians[-1][0] >= LENGTH_RATIO * max(medians[0][0], 1):
        (short, few, shortest), (long, many, longest) = medians[0], medians[-1]
        example = f"a median of {long:g} different terms in {longest}, and of {short:g} in {shortest}"
        detail = "longer documents hold more of every word, so common words point to their class; a stop list helps too"
        yield finding("length", few + many, example, "", detail, "--max-df 30%")
