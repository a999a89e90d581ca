"""CSV and TSV."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from copy import copy
from itertools import chain, islice, tee

from textgain import limits
from textgain.corpus.options import ReadOptions
from textgain.corpus.sheet import MOST_TITLE_ROWS, Cells, Row, Sheet
from textgain.corpus.streams import lines_of
from textgain.errors import InputError

DELIMITERS = "\t;|,"  # in a tie, the one that is rarest in prose wins
DELIMITER_LINE = re.compile(r'"?sep=(.)"?(?=[\r\n])')  # a hint for Excel
TSV_CELL = re.compile(r'"((?:[^"]|"")*+)"(?:\t|$)|([^\t]*+)(?:\t|$)')
SAMPLE_ROWS = 200
SHORT_CELL = 60

csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_DOCUMENT))


def read_csv(name: str, chunks: Iterator[str], options: ReadOptions, usual: str = ",") -> Sheet:
    start = next(chunks)
    hint = DELIMITER_LINE.match(start)
    delimiter = options.delimiter or (hint[1] if hint else find_delimiter(start, usual))
    lines = lines_of(chain([start[hint.end() if hint else 0 :]], chunks), name)
    # The short cells of the first rows, labels among them, each with its column.
    rows = islice(csv.reader(io.StringIO(start, newline=""), delimiter=delimiter), SAMPLE_ROWS)
    seen = {(at, cell) for cells in rows for at, cell in enumerate(cells) if 0 < len(cell) <= SHORT_CELL}
    return Sheet(name, "line", _rows(name, lines, delimiter, options.quotes, seen))


def read_tsv(name: str, chunks: Iterator[str], options: ReadOptions) -> Sheet:
    return read_csv(name, chunks, options, usual="\t")


def find_delimiter(start: str, usual: str, least: float = 0.5) -> str:
    """The delimiter that cuts the most rows into one same number of cells, if it does so for `least` of them."""

    def agreement(delimiter: str) -> tuple[float, bool, bool]:
        quoting = [csv.QUOTE_MINIMAL, csv.QUOTE_NONE] if delimiter == "\t" else [csv.QUOTE_MINIMAL]
        shares = [0.0]
        for mode in quoting:
            rows = csv.reader(io.StringIO(start, newline=""), delimiter=delimiter, quoting=mode)  # type: ignore[arg-type]
            widths = [len(cells) for cells in islice(filter(None, rows), SAMPLE_ROWS)]
            common = Counter(width for width in widths if width > 1).most_common(1)
            if common and common[0][0] in widths[: MOST_TITLE_ROWS + 1]:
                shares.append(common[0][1] / len(widths))
        return max(shares), delimiter == "\t", delimiter == usual

    scores = {delimiter: agreement(delimiter) for delimiter in DELIMITERS if delimiter in start}
    best = max(scores, key=scores.__getitem__, default=usual)
    return best if scores and scores[best][0] >= least else usual


def _rows(
    name: str, lines: Iterator[str], delimiter: str, quotes: bool | None, seen: set[tuple[int, str]]
) -> Iterator[Row]:
    quoting = csv.QUOTE_NONE if quotes is False else csv.QUOTE_MINIMAL
    done = 0
    # `behind` holds the lines of the row in hand, for a second look.
    ahead, behind = tee(lines)
    while True:
        reader = csv.reader(ahead, delimiter=delimiter, quoting=quoting, strict=True, skipinitialspace=delimiter != " ")  # type: ignore[arg-type]
        skipped = done
        try:
            for cells in reader:
                first, done = done + 1, skipped + reader.line_num
                if first == done:
                    line = next(behind)
                else:
                    own = list(islice(behind, done - first + 1))
                    if quotes is None and _look_like_rows(own, len(cells), delimiter, seen):
                        raise InputError(
                            f"{name}, line {first}: a quoted cell runs to line {done}, but each of its lines looks"
                            " like a whole row; add --quotes if it is one cell, or --no-quotes if they are rows"
                        )
                # A blank row is nothing, but "" alone is an empty cell of a table with one column.
                if cells and (cells[0].strip() or "".join(cells).strip() or (first == done and line.strip() == '""')):
                    yield first, cells
            return
        except csv.Error as error:
            if "field limit" in str(error) and delimiter != "\t":
                raise limits.too_large(f"{name}, line {done + 1}") from None
            if delimiter != "\t":
                raise InputError(
                    f"{name}, line {done + 1}: a quote opens a cell and is not closed before a delimiter;"
                    " double the quotes inside cells, or add --no-quotes"
                ) from None
        # In TSV a cell is quoted only where its closing quote stands before a tab or a line end.
        done += 1
        yield done, _tsv_cells(next(behind).rstrip("\r\n"))
        ahead = copy(behind)


def _tsv_cells(line: str) -> Cells:
    cells = []
    for match in TSV_CELL.finditer(line):
        cells.append(match[2] if match[1] is None else match[1].replace('""', '"'))
        if not match[0].endswith("\t"):
            break
    return cells


def _look_like_rows(lines: list[str], width: int, delimiter: str, seen: set[tuple[int, str]]) -> bool:
    """Whether two stray quotes may have swallowed the rows between them."""
    if width < 2 or any(line.count(delimiter) < width - 1 and line.strip("\r\n") for line in lines):
        return False
    rows = [line.rstrip("\r\n").split(delimiter) for line in lines if line.strip("\r\n")]
    if delimiter == "\t" and max(map(len, rows)) == width:
        return True
    # Prose has commas too, so the lines must also repeat a value, such as a label, of the rows around.
    cells = [{*enumerate(row), (width - 1, row[-1])} for row in rows]
    return all(own & (seen | cells[at - 1]) for at, own in enumerate(cells))
