"""Where the rows of delimited text end, and which of its quotes enclose a cell.

Arrow parses the cells, but it takes any quote at the start of a cell on trust, and numbers no lines. So the
marks of a chunk are checked here first, all at once.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from textgain._utils import limits
from textgain._utils.arrays import Bytes, Ints, Mask
from textgain.corpus.streams import CR, LF, Chunk

SPACE = ord(" ")
MOST_PADDING = 100  # blanks between a delimiter and a quote


@dataclass(frozen=True)
class Dialect:
    delimiter: str
    quote: str | None = '"'
    escape: str | None = None


class RowBounds:
    """The whole rows at the start of a chunk.

    A cell is quoted if a quote starts it, and the next quote that is not doubled ends it. Any other quote that
    starts a cell is a *stray*. In `a,"x,y"⏎b,"z⏎c,5" disk⏎` the first two quotes enclose a cell, the third is a
    stray, and the fourth is text.

    Attributes
    ----------
    starts, ends : where each row starts, and where it ends, past its line break.
    strays : the positions of the stray quotes.
    padding : the positions of the blanks between a delimiter and an opening quote.
    """

    def __init__(self, chunk: Chunk, dialect: Dialect) -> None:
        self.chunk, self.dialect = chunk, dialect
        self._marks = without_escaped(chunk.array, dialect.escape)
        nowhere: Ints = np.zeros(0, np.intp)
        self._opens = self._closes = self.strays = self.padding = nowhere
        undecided_from = self._find_quoted_cells() if dialect.quote else len(chunk.data)
        ends = chunk.line_ends
        is_break = self._marks[ends - 1] == chunk.array[ends - 1]
        last_opened = np.searchsorted(self._opens, ends)
        is_quoted = np.append(-1, self._closes)[last_opened] >= ends
        ends = ends[(is_break & ~is_quoted) | (ends == len(chunk.data)) & chunk.is_last]
        self.ends = ends[ends <= undecided_from]
        self.starts = np.append(0, self.ends)[:-1]
        self.strays = self.strays[self.strays < self.size]

    @property
    def size(self) -> int:
        return int(self.ends[-1]) if len(self.ends) else 0

    @cached_property
    def widths(self) -> Ints:
        """The number of cells in each row."""
        delimiters = np.flatnonzero(self._marks == ord(self.dialect.delimiter))  # in quoted cells too
        enclosed = np.searchsorted(delimiters, self._closes) - np.searchsorted(delimiters, self._opens)
        enclosed_before = np.append(0, np.cumsum(enclosed))[np.searchsorted(self._closes, self.ends)]
        return np.diff(np.searchsorted(delimiters, self.ends) - enclosed_before, prepend=0) + 1

    @cached_property
    def text_ends(self) -> Ints:
        """Where each row ends, before its line break."""
        ends = self.ends - (self._marks[self.ends - 1] == LF)
        return ends - ((ends > self.starts) & (self._marks[ends - 1] == CR))

    @property
    def filled(self) -> Ints:
        """The rows that are not blank lines."""
        return np.flatnonzero(self.text_ends > self.starts)

    def _find_quoted_cells(self) -> int:
        """Pair the quotes, and give the position from which more of the file is needed to tell."""
        quotes = np.flatnonzero(self._marks == ord(self.dialect.quote or '"'))
        is_apart = np.diff(quotes, prepend=-2, append=len(self._marks) + 1) > 1
        run_starts, run_ends = quotes[is_apart[:-1]], quotes[is_apart[1:]] + 1
        before, starts_cell = self._neighbours(run_starts - 1, step=-1)
        _, ends_cell = self._neighbours(run_ends, step=0 if self.dialect.delimiter == "\t" else 1)

        # Quotes in pairs are text, or a whole cell. Only a run of odd length opens a cell or closes one.
        is_odd = (run_ends - run_starts) % 2 == 1
        odd = np.flatnonzero(is_odd)
        could_open = starts_cell[odd[:-1]] & ends_cell[odd[1:]]
        pairs = np.flatnonzero(every_other(could_open))  # a run that closes one cell cannot open the next
        self._opens, self._closes = run_starts[odd[pairs]], run_ends[odd[pairs + 1]] - 1

        steps = np.zeros(len(run_starts), np.int8)
        steps[odd[pairs]], steps[odd[pairs + 1]] = 1, -1
        is_enclosed = np.cumsum(steps) - steps > 0
        is_opening = ~is_odd & ends_cell
        is_opening[odd[pairs]] = True
        is_stray = starts_cell & ~is_enclosed & ~is_opening
        self.strays = run_starts[is_stray]
        is_padded = starts_cell & ~is_enclosed & is_opening & (before + 1 < run_starts)
        self.padding = _ranges(before[is_padded] + 1, run_starts[is_padded])

        may_close_later = len(odd) and is_stray[odd[-1]] and not self.chunk.is_last
        gives_up = self.dialect.delimiter == "\t" and len(self._marks) > limits.MAX_DOCUMENT
        return int(run_starts[odd[-1]]) if may_close_later and not gives_up else len(self._marks)

    def _neighbours(self, positions: Ints, step: int) -> tuple[Ints, Mask]:
        """Move positions by `step` past any blanks, and tell whether a cell's border stands there."""
        positions, found = positions.copy(), self._bytes_at(positions)
        moving = np.flatnonzero(found == SPACE)
        for _ in range(MOST_PADDING if step and self.dialect.delimiter != " " else 0):
            if not len(moving):
                break
            positions[moving] += step
            found[moving] = self._bytes_at(positions[moving])
            moving = moving[found[moving] == SPACE]
        return positions, (found == ord(self.dialect.delimiter)) | (found == LF) | (found == CR)

    def _bytes_at(self, positions: Ints) -> Bytes:
        """Look up bytes. Outside the chunk there are line breaks."""
        is_inside = (positions >= 0) & (positions < len(self._marks))
        return np.where(is_inside, self._marks.take(positions, mode="clip"), LF)


def without_escaped(data: Bytes, escape: str | None) -> Bytes:
    """Put a letter in place of each byte that follows an escape character."""
    if escape is None:
        return data
    marks = data.copy()
    marks[escaped_positions(data, escape)] = ord("x")
    return marks


def escaped_positions(data: Bytes, escape: str) -> Ints:
    escapes = np.flatnonzero(data[:-1] == ord(escape))
    is_itself_escaped = every_other(np.diff(escapes, prepend=-2) == 1)
    return escapes[~is_itself_escaped] + 1


def every_other(flags: Mask) -> Mask:
    """Keep the first, third, fifth, … of each run of true flags."""
    positions = np.arange(len(flags))
    last_false = np.maximum.accumulate(np.where(flags, -1, positions))
    return (positions - last_false) % 2 == 1


def _ranges(starts: Ints, ends: Ints) -> Ints:
    lengths = ends - starts
    return np.repeat(ends - np.cumsum(lengths), lengths) + np.arange(lengths.sum())
