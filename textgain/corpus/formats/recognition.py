"""The format of a file whose name does not tell it. In doubt, a line is one text: that reading loses nothing."""

import re

from textgain._utils.errors import InputError
from textgain._utils.wording import option
from textgain.corpus.formats.delimited import SAMPLE_ROWS, find_delimiter
from textgain.corpus.formats.lines import PREFIX
from textgain.corpus.header import MOST_TITLE_ROWS
from textgain.corpus.names import TEXT_NAMES, has_usual_names, name_key
from textgain.corpus.streams import Stream

TABLE = "tsv"  # whose reader finds any delimiter
REGULAR_SHARE = 0.75  # of the rows, which have one same number of cells
LONGEST_NAME = 2  # words


def marked_format(stream: Stream) -> str | None:
    """The format that the first characters prove."""
    start = stream.start.data.lstrip()
    if re.match(rb'\[\s*[{\]]|\{\s*"', start):
        return "json"
    if re.match(rb"[^\r\n]*" + PREFIX.encode(), start):
        return "fasttext"
    return "arff" if re.match(rb"(?i)(?:\s|%[^\r\n]*+)*+@relation\s", start) else None


def corpus_format(stream: Stream, needs_label: bool) -> str:
    """A table needs evidence: an option for tables, a header, or a column of labels."""
    options = stream.options
    if any(mark is not None for mark in (options.delimiter, options.quote_char, options.escape_char, options.quotes)):
        return TABLE
    if marked := marked_format(stream):
        return marked
    if options.text_columns or options.label_columns:
        return TABLE
    lines = re.findall(r"[^\r\n]+", stream.start.data.decode(errors="replace"))[:SAMPLE_ROWS] or [""]
    delimiter, regular_share = find_delimiter(stream, "\t")
    rows = [line.split(delimiter) for line in lines]
    is_regular = regular_share >= REGULAR_SHARE
    has_header = any(len(row) > 1 and _names_columns(row) for row in rows[: MOST_TITLE_ROWS + 1])
    if has_header and (is_regular or needs_label):
        return TABLE
    if options.header is None and _names_columns(re.split(r"[\t;|,]", lines[0])):
        raise InputError(
            f"{stream.name}, line 1: {lines[0]!r} may be a header or a document; add {option(input_format='csv')} if"
            f" this is a table, or {option(input_format='lines')} if each line is one text"
        )
    if not is_regular or options.label_from or options.label_files:
        return "lines"
    # A label is at one end of its line and recurs. Prose also repeats "Yes, …", but has a blank after the comma.
    cut = [row for row in rows if len(row) > 1]
    has_labels = any(2 * len({row[at] for row in cut}) <= len(cut) for at in (0, 1, -1))
    is_prose = delimiter != "\t" and all(row[1].startswith(" ") and row[-1].startswith(" ") for row in cut)
    if needs_label:
        return TABLE if has_labels or not is_prose else "lines"
    return TABLE if has_labels and not is_prose else "lines"


def _names_columns(cells: list[str]) -> bool:
    """Whether one is a usual name for the text, and the others are usual names too, or at least no prose."""
    keys = list(map(name_key, cells))
    has_text = any(key in names for names in TEXT_NAMES for key in keys)
    is_prose = any(len(cell.split()) > LONGEST_NAME or cell.startswith(" ") for cell in cells)
    return has_text and (not is_prose or has_usual_names(cells))
