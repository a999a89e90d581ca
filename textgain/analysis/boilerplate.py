"""Top terms that owe their place to repeated lines or to markup, not to what the documents say."""

import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow.compute as pc
import regex
from scipy import sparse

from textgain._utils import arrays
from textgain._utils.arrays import Mask, Sparse, sequences
from textgain._utils.results import Row
from textgain._utils.wording import counted
from textgain.analysis.findings import finding
from textgain.analysis.passages import PassageFinder
from textgain.analysis.study import Study
from textgain.tokenize import Tokenizer
from textgain.tokenize.cleaning import strip_headers

TOP_TERMS = 200
SAME_DOCUMENTS = 0.7  # lines whose documents overlap this much are one block, such as a signature
MOST_LINES = 4
# A field's name repeats even where its value does not, so it counts as a line of its own.
FIELD_NAME = r"(?m)^([ \t　]*(?:【[^【】\n]{1,20}】|[\pL][\pL\d-]{1,30}(?:: |：)))"
LINE_EDGES = " \t\r\u3000>|:"
DISTINCTIVE = 20  # a line of this many letters is safe to match anywhere
MARKUP = {"html": r"<[a-zA-Z/!]|&#?\w+;", "urls": r"://|www\."}


class TopTerms:
    """The best of the vocabulary and each class's keywords, with the documents that make them so."""

    def __init__(self, study: Study) -> None:
        self.study = study
        owners = {row["term"]: row["class"] for row in study.vocabulary.table()[:TOP_TERMS]}
        for row in study.keywords:
            owners.setdefault(row["term"], row["class"])
        self.terms = [term for term, owner in owners.items() if owner is not None]
        position = {name: at for at, name in enumerate(study.counts.classes)}
        in_class = study.data.membership.matrix.tocsc()[:, [position[owners[term]] for term in self.terms]]
        self.support = (study.data.presence[:, study.rows(self.terms)] * in_class).tocsc()  # documents × terms

    def matrix(self, texts: Sequence[str], tokenizer: Tokenizer) -> Sparse:
        """Which of some texts hold which top terms, under another tokenizer."""
        counts = replace(self.study.counts.of_terms(self.terms), from_tokens=False)
        vocabulary = replace(self.study.vocabulary, counts=counts, tokenizer=tokenizer)
        return sparse.csr_array(vocabulary.transform(texts))

    def mostly(self, lost: Sparse) -> Mask:
        """The terms that would lose most of their own class's documents with these presences."""
        return 2 * (self.support * lost).sum(0) > self.support.sum(0)


@dataclass
class Block:
    """Repeated lines that come together, such as a signature; or all those of the headers."""

    documents: set[int]
    in_header: bool
    lines: dict[str, int] = field(default_factory=dict)  # each with a document that holds it
    terms: list[str] = field(default_factory=list)

    def takes(self, documents: set[int], in_header: bool) -> bool:
        if in_header or self.in_header:
            return in_header and self.in_header
        return len(self.documents & documents) >= SAME_DOCUMENTS * max(len(self.documents), len(documents))

    def fix(self) -> str:
        if self.in_header:
            return "--strip headers"
        return " ".join(f"--drop-lines {shlex.quote(_line_pattern(line))}" for line in self.lines)


def _line_pattern(line: str) -> str:
    """Without quotes, backslashes or anything else that a shell, TSV, CSV or JSON would read or change."""

    def inert(found: regex.Match[str]) -> str:
        marks = found[0]
        if marks in (" ", "@", "-", "/", ":", ": ") and found.start():
            return marks
        if len(marks) <= 2 and "\r" not in marks:
            return "".join(mark if mark == " " else "." for mark in marks)
        return "[^[:alnum:]]+"

    body = regex.sub(r"[^\pL\pM\pN]+", inert, line)
    if sum(map(str.isalnum, line)) >= DISTINCTIVE:
        return body
    if line.endswith(("】", "：")):
        return "^[[:space:]]*" + "".join(c if c.isalnum() or c in "【】：" else "." for c in line)
    return f"(^|[>|:：】])[[:space:]]*{body}[[:space:]]*($|[>|:])"


def markup_findings(top: TopTerms) -> Iterator[Row]:
    study = top.study
    texts = arrays.strings(study.texts)
    for name, pattern in MARKUP.items():
        marked = np.flatnonzero(arrays.to_numpy(pc.match_substring_regex(texts, pattern)))
        if name in study.tokenizer.strip or not len(marked):
            continue
        stripped = replace(study.tokenizer, strip=(*study.tokenizer.strip, name))
        spread = sequences(marked, np.arange(len(marked) + 1), len(study.texts)).T
        before = top.support.tocsr()[marked]
        lost = (spread @ (before - before * top.matrix([study.texts[at] for at in marked], stripped))).tocsc()
        if len(flagged := np.flatnonzero(top.mostly(lost))):
            terms, at = [top.terms[term] for term in flagged], int(lost[:, flagged[:1]].nonzero()[0].min())
            example = "".join(PassageFinder(study.tokenizer).find(terms[0], study.texts[at]))
            detail = f"these top terms come mostly from {'HTML tags or entities' if name == 'html' else 'addresses'}"
            documents = np.count_nonzero(lost[:, flagged].sum(1))
            yield finding("markup", documents, example, study.places[at], detail, f"--strip {name}", terms)


def boilerplate_findings(top: TopTerms, originals: Mask) -> Iterator[Row]:
    """`originals` marks the first copy of each text: a duplicate document makes no line a repeated one."""
    study = top.study
    lines, holders = _lines([study.tokenizer.clean(text) for text in study.texts])
    # A document of one line says that line; it does not carry it along.
    repeats = (originals & (np.diff(holders.indptr) > 1)) @ holders
    is_repeated = repeats >= (5 if len(study.texts) >= 500 else 3)
    if not is_repeated.any():
        return
    line_terms = top.matrix(lines, replace(study.tokenizer, strip=(), drop_lines=()))
    repeated, single = np.flatnonzero(is_repeated), np.flatnonzero(~is_repeated)
    holders = holders.tocsc()
    in_repeated = (holders[:, repeated] @ line_terms[repeated] > 0).astype(int)
    lost = in_repeated - in_repeated * (holders[:, single] @ line_terms[single] > 0)
    flagged = np.flatnonzero(top.mostly(lost))
    # Each flagged term is put down to the line that brings it to the most documents of its class.
    blame = ((holders[:, repeated].T @ top.support[:, flagged]) * line_terms[repeated][:, flagged]).tocsc()
    blocks: list[Block] = []
    for term, line in zip(flagged, repeated[blame.argmax(0).ravel()] if len(flagged) else (), strict=True):
        documents = set(holders[:, [line]].indices.tolist())
        in_header = lines[line] not in strip_headers(study.texts[min(documents)])
        if (block := next((block for block in blocks if block.takes(documents, in_header)), None)) is None:
            blocks.append(block := Block(documents, in_header))
        block.documents |= documents
        block.lines.setdefault(lines[line], min(documents))
        block.terms.append(top.terms[term])
    for block in sorted(blocks, key=lambda block: -len(block.terms)):
        shown = list(block.lines)[:MOST_LINES]
        detail = f"these top terms come mostly from {counted(len(block.lines), 'repeated line')}"
        detail += " in the headers" * block.in_header
        place = study.places[block.lines[shown[0]]]
        yield finding("boilerplate", len(block.documents), " ⏎ ".join(shown), place, detail, block.fix(), block.terms)


def _lines(texts: list[str]) -> tuple[list[str], Sparse]:
    """The distinct lines that hold a letter, without their quotation marks; and documents × lines."""
    split = pc.split_pattern(pc.replace_substring_regex(arrays.strings(texts), FIELD_NAME, "\\1\n"), "\n")
    lines, ids = arrays.encode(pc.utf8_trim(split.flatten(), LINE_EDGES))
    worded = np.flatnonzero(arrays.to_numpy(pc.match_substring_regex(lines, r"[\pL\pN]")))
    holders = sequences(ids.copy(), arrays.to_numpy(split.offsets).copy(), len(lines))[:, worded]
    holders.sum_duplicates()
    holders.data[:] = 1
    return arrays.take(lines, worded).to_pylist(), holders
