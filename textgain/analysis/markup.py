"""Top terms that owe their place to HTML or to addresses."""

from collections.abc import Iterator

import numpy as np

from textgain._utils import arrays
from textgain.analysis import fixes
from textgain.analysis.findings import Finding, finding
from textgain.analysis.passages import PassageFinder
from textgain.analysis.top_terms import TopTerms

# For each value of `strip`: a pattern that finds the documents concerned, and what it removes.
MARKUP = {"html": (r"<[a-zA-Z/!]|&#?\w+;", "HTML tags or entities"), "urls": (r"://|www\.", "addresses")}


def markup_findings(top: TopTerms) -> Iterator[Finding]:
    study = top.study
    texts = arrays.strings(study.texts)
    for name, (sign, description) in MARKUP.items():
        if name in study.tokenizer.strip:
            continue
        stripping = fixes.Cleaning(strip=(name,))
        rewritten = stripping.applied(study, np.flatnonzero(arrays.matches(texts, sign)).tolist())
        lost = top.lost_in(rewritten)
        flagged = np.flatnonzero(top.mostly(lost))
        if not len(flagged):
            continue
        terms = top.named(flagged)
        if study.counts.from_tokens:  # which are never cleaned
            fix = fixes.exclusion(study, terms)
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
