"""Top terms that owe their place to repeated lines, not to what the documents say; and fixes for those."""

from collections.abc import Collection, Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc
import regex

from textgain._utils import arrays
from textgain._utils.arrays import Csc, Csr, Ints, Mask, Strings
from textgain._utils.wording import counted
from textgain.analysis.findings import Cleaning, Finding, Fix, TopTerms, finding
from textgain.tokenize.cleaning import strip_headers
from textgain.tokenize.words import has_han

CURED = 0.75  # of its class's documents that a term must leave; with half of them it often stays a top term
OTHER_TEXT = 0.25  # of what a pattern drops, the most that may be foreign to the repeated lines
SAMPLE = 60  # documents on which a term is tried: enough to tell that share from a half
SEARCHED_START = 200  # characters of a line; Arrow refuses a huge pattern
HEADERS = Cleaning(strip=("headers",))


SAME_DOCUMENTS = 0.7  # lines whose documents overlap this much are one block, such as a signature
MOST_LINES = 4
MOST_MENTIONS = 3  # other lines that count in one document, so that a few long ones cannot outweigh the rest
LEAST_REPEATS, LEAST_REPEATS_IF_SMALL, SMALL_CORPUS = 5, 3, 500
# What starts a line and counts as a line of its own. A field's name repeats even where its value does not, and
# a quoted author repeats even where the message's identifier before the name does not.
FIELD_NAME = r"[ \t　]*(?:【[^【】\n]{1,20}】|[\pL][\pL\d-]{1,30}(?:: |：))"
MESSAGE_ID = r"[^\n<]{0,30}<[^\s<>@]+@[^\s<>]+>,?"
LINE_START = f"^(?:{FIELD_NAME}|{MESSAGE_ID})"
LINE_EDGES = " \t\r\u3000>|:"


DISTINCTIVE = 20  # a line of this many letters is safe to match anywhere
WORD = regex.compile(r"[\pL\pM\pN]+")
BETWEEN_WORDS = regex.compile(r"[^\pL\pM\pN]+")
HARMLESS = (" ", "@", "-", "/", ":", ": ")


class Trials:
    """Fixes for repeated lines, tried on the documents before they are suggested."""

    def __init__(self, top: TopTerms) -> None:
        self.top, self.study = top, top.study
        self.texts = arrays.strings(self.study.cleaned_texts)
        self._lots = arrays.random_marks(len(self.texts))

    @cached_property
    def without_headers(self) -> dict[int, str]:
        return HEADERS.applied(self.study, range(len(self.texts)))

    def cured(self, terms: list[int], rewritten: dict[int, str]) -> list[int]:
        """The top terms, among these, that leave their class once some documents get these texts."""
        if self.study.counts.from_tokens:  # which are never cleaned
            return []
        samples = {term: self._sample(term) for term in terms}
        tried = np.unique(np.concatenate(list(samples.values()))).tolist()
        lost = self.top.lost_in({at: rewritten[at] for at in tried if at in rewritten})
        return [term for term, sample in samples.items() if lost[:, [term]][sample].sum() > CURED * len(sample)]

    def _sample(self, term: int) -> Ints:
        """Some of the documents that support a term. All terms draw by the same lots, so that they share documents."""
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
        return self.top.exclusion(terms)

    def _documents_with(self, lines: Iterable[str]) -> list[int]:
        """The documents in which the lines' patterns could match. One quick search spares the rest a slow one."""
        words_in_order = (".+".join(WORD.findall(line[:SEARCHED_START])) for line in lines)
        return np.flatnonzero(arrays.matches(self.texts, "|".join(words_in_order))).tolist()

    def _drops_little_else(self, lines: Iterable[str], rewritten: dict[int, str]) -> bool:
        """Whether dropping the lines takes little other text with them.

        A field's name, for one, repeats, but its pattern takes the differing text after it too.
        """
        own_words = {word for line in lines for word in WORD.findall(line)}
        dropped: list[str] = []
        for at, text in rewritten.items():
            for line in set(self.study.cleaned_texts[at].splitlines()) - set(text.splitlines()):
                dropped += WORD.findall(line)
        foreign = [word for word in dropped if word not in own_words]
        return sum(map(len, foreign)) <= OTHER_TEXT * sum(map(len, dropped))


class Suspect(NamedTuple):
    """A top term, and the repeated lines that bring it to its class."""

    term: int
    lines: list[str]  # first the chief one, which brings it to the most documents
    documents: set[int]  # that hold any of them
    chief_documents: set[int]
    in_header: bool


Block = list[Suspect]  # whose chief lines come together, as in a signature; or all those of the headers


def boilerplate_findings(top: TopTerms, originals: Mask) -> Iterator[Finding]:
    """Find the top terms that come mostly from repeated lines.

    `originals` marks the first copy of each text: a duplicate document makes no line a repeated one.
    """
    trials = Trials(top)
    for block in sorted(_blocks(_suspects(top, trials.texts, originals)), key=len, reverse=True):
        terms = [member.term for member in block]
        if not block[0].in_header:
            yield _finding(top, block, trials.fix_for_lines(_chief_lines(block), terms))
            continue
        # Some terms go with the headers. Others would stay, as a name does that replies quote.
        cured = trials.cured(terms, trials.without_headers)
        if going := [member for member in block if member.term in cured]:
            yield _finding(top, going, HEADERS.fix(top.study, trials.without_headers))
        if staying := [member for member in block if member.term not in cured]:
            yield _finding(top, staying, top.exclusion([member.term for member in staying]))


def _suspects(top: TopTerms, texts: Strings, originals: Mask) -> Iterator[Suspect]:
    """The terms that stand in repeated lines in most of their documents, and at least as often as in other lines.

    So a name stays a suspect though replies mention it, and a subject that people discuss is none.
    """
    lines, holders = _lines(texts)
    repeated = np.flatnonzero(_is_repeated(holders, originals))
    if not len(repeated):
        return
    line_terms = top.found_in(lines)
    repeated_holders, repeated_terms = holders.tocsc()[:, repeated], line_terms[repeated]

    # Documents × terms: how many lines hold the term, in the documents that support it.
    in_all, in_repeated = (holders @ line_terms) * top.support, (repeated_holders @ repeated_terms) * top.support
    in_others = (in_all - in_repeated).minimum(MOST_MENTIONS)
    flagged = np.flatnonzero(top.mostly(in_repeated > 0) & (in_repeated.sum(0) >= in_others.sum(0)))
    # Repeated lines × terms: to how many documents of its class the line brings the term.
    brought = ((repeated_holders.T @ top.support) * repeated_terms).tocsc()
    behind = {term: _most_first(brought[:, [term]].toarray().ravel()) for term in flagged.tolist()}
    if top.study.tokenizer.longest_term > 1:
        across_lines = (top.support - (in_all > 0)).tocsc()
        run_into = _lines_run_into(top, across_lines, repeated_holders, [lines[at] for at in repeated])
        behind |= {term: [line] for term, line in run_into}
    for term, own in sorted(behind.items()):
        documents, chief = (set(repeated_holders[:, some].indices.tolist()) for some in (own, own[:1]))
        in_header = lines[repeated[own[0]]] not in strip_headers(top.study.cleaned_texts[min(chief)])
        yield Suspect(term, [lines[at] for at in repeated[own]], documents, chief, in_header)


def _most_first(amounts: Ints, above: float = 0) -> list[int]:
    """The positions of the amounts that are above a bound."""
    found = np.flatnonzero(amounts > above)
    return found[np.argsort(-amounts[found], kind="stable")].tolist()


def _lines_run_into(top: TopTerms, across_lines: Csc, holders: Csc, lines: list[str]) -> Iterator[tuple[int, int]]:
    """For each term that mostly spans a line break, a repeated line that comes with it and holds one of its words."""
    for term in np.flatnonzero(top.mostly(across_lines)).tolist():
        together = holders.T @ across_lines[:, [term]].toarray().ravel()
        for line in _most_first(together, above=top.support[:, [term]].sum() / 2):
            if any(_is_part(word, top.terms[term]) for word in top.study.tokenizer(lines[line])):
                yield term, line
                break


def _is_part(word: str, term: str) -> bool:
    return word in term if has_han(term) else word in term.split(" ")


def _lines(texts: Strings) -> tuple[list[str], Csr]:
    """The distinct lines that hold a letter, without their quotation marks; and documents × lines."""
    whole = pc.split_pattern(texts, "\n")
    # Line by line, the pattern is tried at the start alone, which is much quicker.
    split = pc.split_pattern(pc.replace_substring_regex(whole.flatten(), LINE_START, "\\0\n"), "\n")
    lines, ids = arrays.encode(pc.utf8_trim(split.flatten(), LINE_EDGES))
    worded = np.flatnonzero(arrays.matches(lines, r"[\pL\pN]"))
    document_starts = arrays.to_numpy(split.offsets)[arrays.to_numpy(whole.offsets)]
    holders = arrays.sequences(ids.copy(), document_starts, len(lines))[:, worded]
    holders.sum_duplicates()
    holders.data[:] = 1
    return arrays.to_list(arrays.take(lines, worded)), holders


def _is_repeated(holders: Csr, originals: Mask) -> Mask:
    # A document of one line says that line; it does not carry it along.
    has_several_lines = np.diff(holders.indptr) > 1
    repeats = holders.T @ (originals & has_several_lines)
    return repeats >= (LEAST_REPEATS if len(originals) >= SMALL_CORPUS else LEAST_REPEATS_IF_SMALL)


def _blocks(suspects: Iterator[Suspect]) -> list[Block]:
    blocks: list[Block] = []
    for suspect in suspects:
        if block := next((block for block in blocks if _belongs(suspect, block)), None):
            block.append(suspect)
        else:
            blocks.append([suspect])
    return blocks


def _belongs(suspect: Suspect, block: Block) -> bool:
    if suspect.in_header or block[0].in_header:
        return suspect.in_header and block[0].in_header
    held, own = {at for member in block for at in member.chief_documents}, suspect.chief_documents
    return len(held & own) >= SAME_DOCUMENTS * max(len(held), len(own))


def _chief_lines(block: Block) -> list[str]:
    return list(dict.fromkeys(member.lines[0] for member in block))


def _finding(top: TopTerms, block: Block, fix: Fix) -> Finding:
    where = ", chiefly in the headers" if block[0].in_header else ""
    lines = list(dict.fromkeys([*_chief_lines(block), *(line for member in block for line in member.lines)]))
    return finding(
        "boilerplate",
        terms=top.named([member.term for member in block]),
        documents=len({at for member in block for at in member.documents}),
        example=" ⏎ ".join(lines[:MOST_LINES]),
        place=top.study.places[min(block[0].chief_documents)],
        detail=f"these top terms come mostly from {counted(len(lines), 'repeated line')}{where}",
        fix=fix,
    )


def line_pattern(line: str) -> str:
    """A pattern for `drop_lines` that matches a line, also where it is quoted or follows a field's name.

    It can be pasted: no shell, TSV, CSV or JSON reads or changes any of its marks.
    """
    body = BETWEEN_WORDS.sub(_inert, line)
    if sum(map(str.isalnum, line)) >= DISTINCTIVE:
        return body
    if line.endswith(("】", "：")):
        return "^[[:space:]]*" + regex.sub(r"[^\pL\pM\pN【】：]", ".", line)
    return f"(^|[>|:：】])[[:space:]]*{body}[[:space:]]*($|[>|:])"


def _inert(found: regex.Match[str]) -> str:
    marks = found[0]
    if marks in HARMLESS and found.start():  # at the start, a dash would pass for an option
        return marks
    if len(marks) <= 2 and "\r" not in marks:
        return "".join(mark if mark == " " else "." for mark in marks)
    return "[^[:alnum:]]+"
