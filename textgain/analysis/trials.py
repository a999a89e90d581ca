"""Fixes for repeated lines, tried on the documents before they are suggested."""

from collections.abc import Collection, Iterable
from functools import cached_property

import numpy as np

from textgain._utils import arrays
from textgain._utils.arrays import Ints
from textgain.analysis.findings import Fix
from textgain.analysis.fixes import Cleaning, exclusion
from textgain.analysis.line_patterns import WORD, line_pattern
from textgain.analysis.top_terms import TopTerms

CURED = 0.75  # of its class's documents that a term must leave; with half of them it often stays a top term
OTHER_TEXT = 0.25  # of what a pattern drops, the most that may be foreign to the repeated lines
SAMPLE = 60  # documents on which a term is tried: enough to tell that share from a half
SEARCHED_START = 200  # characters of a line; Arrow refuses a huge pattern
HEADERS = Cleaning(strip=("headers",))


class Trials:
    def __init__(self, top: TopTerms) -> None:
        self.top, self.study = top, top.study
        self.texts = arrays.strings(self.study.cleaned_texts)
        self._lots = arrays.random_marks(len(self.texts))

    @cached_property
    def without_headers(self) -> dict[int, str]:
        return HEADERS.applied(self.study, range(len(self.texts)))

    def cured(self, terms: list[int], rewritten: dict[int, str]) -> list[int]:
        """Those of some top terms that leave their class, once some documents get these texts."""
        if self.study.counts.from_tokens:  # which are never cleaned
            return []
        samples = {term: self._sample(term) for term in terms}
        tried = np.unique(np.concatenate(list(samples.values()))).tolist()
        lost = self.top.lost_in({at: rewritten[at] for at in tried if at in rewritten})
        return [term for term, sample in samples.items() if lost[:, [term]][sample].sum() > CURED * len(sample)]

    def _sample(self, term: int) -> Ints:
        """Of the term's support. All terms draw by the same lots, so that they share documents."""
        documents = self.top.support[:, [term]].nonzero()[0]
        return documents[np.argsort(self._lots[documents])[:SAMPLE]]

    def fix_for_lines(self, lines: Collection[str], terms: list[int]) -> Fix:
        """The first that works: dropping the lines, dropping the headers too, or excluding the terms."""
        patterns = tuple(map(line_pattern, lines))
        dropping = Cleaning(drop_lines=patterns)
        rewritten = dropping.applied(self.study, self._documents_with(lines))
        if self._drops_little_else(lines, rewritten):
            if self.cured(terms, rewritten) == terms:
                return dropping.fix(self.study, rewritten)
            both = Cleaning(HEADERS.strip, patterns)
            rewritten = self.without_headers | both.applied(self.study, rewritten)
            if self.cured(terms, rewritten) == terms:
                return both.fix(self.study, rewritten)
        return exclusion(self.study, self.top.named(terms))

    def _documents_with(self, lines: Iterable[str]) -> list[int]:
        """All in which the lines' patterns could match. One quick search spares the rest a slow one."""
        words_in_order = (".+".join(WORD.findall(line[:SEARCHED_START])) for line in lines)
        return np.flatnonzero(arrays.matches(self.texts, "|".join(words_in_order))).tolist()

    def _drops_little_else(self, lines: Iterable[str], rewritten: dict[int, str]) -> bool:
        """A field's name, for one, repeats, but its pattern takes the differing text after it too."""
        own_words = {word for line in lines for word in WORD.findall(line)}
        dropped: list[str] = []
        for at, text in rewritten.items():
            for line in set(self.study.cleaned_texts[at].splitlines()) - set(text.splitlines()):
                dropped += WORD.findall(line)
        foreign = [word for word in dropped if word not in own_words]
        return sum(map(len, foreign)) <= OTHER_TEXT * sum(map(len, dropped))
