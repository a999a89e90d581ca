"""Top terms that owe their place to repeated lines, not to what the documents say."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from textgain._utils import arrays
from textgain._utils.arrays import Csc, Csr, Mask, Strings
from textgain._utils.wording import counted
from textgain.analysis.findings import Finding, Fix, finding
from textgain.analysis.fixes import exclusion
from textgain.analysis.top_terms import TopTerms
from textgain.analysis.trials import HEADERS, Trials
from textgain.tokenize.cleaning import strip_headers
from textgain.tokenize.words import has_han

SAME_DOCUMENTS = 0.7  # lines whose documents overlap this much are one block, such as a signature
MOST_LINES = 4
LEAST_REPEATS, LEAST_REPEATS_IF_SMALL, SMALL_CORPUS = 5, 3, 500
# A field's name repeats even where its value does not, so it counts as a line of its own.
FIELD_NAME = r"(?m)^([ \t　]*(?:【[^【】\n]{1,20}】|[\pL][\pL\d-]{1,30}(?:: |：)))"
LINE_EDGES = " \t\r\u3000>|:"


class Blamed(NamedTuple):
    """A top term, and the repeated line that brings it to the most documents of its class."""

    term: int
    line: str
    documents: set[int]  # that hold the line


@dataclass
class Block:
    """Repeated lines that come together, such as a signature; or all those of the headers."""

    in_header: bool
    members: list[Blamed] = field(default_factory=list)

    @property
    def terms(self) -> list[int]:
        return [member.term for member in self.members]

    @property
    def lines(self) -> list[str]:
        return list(dict.fromkeys(member.line for member in self.members))

    @property
    def documents(self) -> set[int]:
        return set[int]().union(*(member.documents for member in self.members))

    def takes(self, documents: set[int], in_header: bool) -> bool:
        if in_header or self.in_header:
            return in_header and self.in_header
        own = self.documents
        return len(own & documents) >= SAME_DOCUMENTS * max(len(own), len(documents))


def boilerplate_findings(top: TopTerms, originals: Mask) -> Iterator[Finding]:
    """`originals` marks the first copy of each text: a duplicate document makes no line a repeated one."""
    trials = Trials(top)
    blocks = _blocks(top, _blamed_terms(top, trials.texts, originals))
    for block in sorted(blocks, key=lambda block: -len(block.members)):
        if block.in_header:
            yield from _header_findings(top, block, trials)
        else:
            yield _finding(top, block, trials.fix_for_lines(block.lines, block.terms))


def _blamed_terms(top: TopTerms, texts: Strings, originals: Mask) -> Iterator[Blamed]:
    """The terms that, in most documents of their class, stand only in repeated lines."""
    lines, holders = _lines(texts)
    is_repeated = _is_repeated(holders, originals)
    if not is_repeated.any():
        return
    repeated, others = np.flatnonzero(is_repeated), np.flatnonzero(~is_repeated)
    line_terms, by_line = top.found_in(lines), holders.tocsc()
    repeated_holders, repeated_terms = by_line[:, repeated], line_terms[repeated]

    # Documents × terms.
    in_repeated = (repeated_holders @ repeated_terms > 0).astype(int)
    in_others = by_line[:, others] @ line_terms[others] > 0
    flagged = np.flatnonzero(top.mostly(in_repeated - in_repeated * in_others))
    worst_lines: dict[int, int] = {}  # each term's, among the repeated ones
    if len(flagged):
        # Repeated lines × flagged terms: to how many documents of its class the line brings the term.
        brought = (repeated_holders.T @ top.support[:, flagged]) * repeated_terms[:, flagged]
        worst_lines |= zip(flagged.tolist(), brought.tocsc().argmax(0).ravel().tolist(), strict=True)
    if top.study.tokenizer.longest_term > 1:
        across_lines = top.support - top.support * (in_repeated + in_others > 0)
        worst_lines |= _lines_run_into(top, across_lines.tocsc(), repeated_holders, [lines[at] for at in repeated])
    for term, line in sorted(worst_lines.items()):
        yield Blamed(term, lines[repeated[line]], set(repeated_holders[:, [line]].indices.tolist()))


def _lines_run_into(top: TopTerms, across_lines: Csc, holders: Csc, lines: list[str]) -> Iterator[tuple[int, int]]:
    """For each term that mostly spans a line break, a repeated line that comes with it and holds one of its words."""
    for term in np.flatnonzero(top.mostly(across_lines)).tolist():
        together = holders.T @ across_lines[:, [term]].toarray().ravel()
        companions = np.flatnonzero(2 * together > top.support[:, [term]].sum())
        for line in companions[np.argsort(-together[companions], kind="stable")].tolist():
            if any(_is_part(word, top.terms[term]) for word in top.study.tokenizer(lines[line])):
                yield term, line
                break


def _is_part(word: str, term: str) -> bool:
    return word in term if has_han(term) else word in term.split(" ")


def _lines(texts: Strings) -> tuple[list[str], Csr]:
    """The distinct lines that hold a letter, without their quotation marks; and documents × lines."""
    split = pc.split_pattern(pc.replace_substring_regex(texts, FIELD_NAME, "\\1\n"), "\n")
    lines, ids = arrays.encode(pc.utf8_trim(split.flatten(), LINE_EDGES))
    worded = np.flatnonzero(arrays.matches(lines, r"[\pL\pN]"))
    holders = arrays.sequences(ids.copy(), arrays.to_numpy(split.offsets).copy(), len(lines))[:, worded]
    holders.sum_duplicates()
    holders.data[:] = 1
    return arrays.to_list(arrays.take(lines, worded)), holders


def _is_repeated(holders: Csr, originals: Mask) -> Mask:
    # A document of one line says that line; it does not carry it along.
    has_several_lines = np.diff(holders.indptr) > 1
    repeats = holders.T @ (originals & has_several_lines)
    return repeats >= (LEAST_REPEATS if len(originals) >= SMALL_CORPUS else LEAST_REPEATS_IF_SMALL)


def _blocks(top: TopTerms, blamed_terms: Iterator[Blamed]) -> list[Block]:
    blocks: list[Block] = []
    for blamed in blamed_terms:
        in_header = blamed.line not in strip_headers(top.study.cleaned_texts[min(blamed.documents)])
        block = next((block for block in blocks if block.takes(blamed.documents, in_header)), None)
        if block is None:
            block = Block(in_header)
            blocks.append(block)
        block.members.append(blamed)
    return blocks


def _header_findings(top: TopTerms, block: Block, trials: Trials) -> Iterator[Finding]:
    """The terms that go with the headers; then those that would stay, as a name does that replies quote."""
    cured = trials.cured(block.terms, trials.without_headers)
    going = Block(in_header=True, members=[member for member in block.members if member.term in cured])
    staying = Block(in_header=True, members=[member for member in block.members if member.term not in cured])
    if going.members:
        yield _finding(top, going, HEADERS.fix(top.study, trials.without_headers))
    if staying.members:
        yield _finding(top, staying, exclusion(top.study, top.named(staying.terms)))


def _finding(top: TopTerms, block: Block, fix: Fix) -> Finding:
    where = " in the headers" if block.in_header else ""
    return finding(
        "boilerplate",
        terms=top.named(block.terms),
        documents=len(block.documents),
        example=" ⏎ ".join(block.lines[:MOST_LINES]),
        place=top.study.places[min(block.members[0].documents)],
        detail=f"these top terms come mostly from {counted(len(block.lines), 'repeated line')}{where}",
        fix=fix,
    )
