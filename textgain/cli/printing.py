"""Results go to stdout; summaries, progress and warnings go to stderr."""

import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import TextIO

from textgain._utils.files import is_closed_pipe
from textgain._utils.results import ROWS_SHOWN, Results, Row, fitted, printable, wrapped, write_table
from textgain._utils.wording import counted, largest_classes
from textgain.cli.wording import worded
from textgain.counts import TermCounts
from textgain.output.plots import plot
from textgain.trimming.keywords import small_classes_note
from textgain.vocabulary import Vocabulary

# The name before a sum, or a label in a margin. A line that goes on does so beneath what follows that.
MARGIN = re.compile(r"\S{0,10} +(?== )|  \w+  +| +")


def terminal_width(stream: TextIO) -> int | None:
    if not stream.isatty():
        return None
    width = os.environ.get("COLUMNS", "")
    with suppress(OSError):
        width = width or str(os.get_terminal_size(stream.fileno()).columns)
    return max(int(width), 20) if width.isdecimal() and int(width) else 80


def folded(text: str, stream: TextIO) -> str:
    """Printable lines, wrapped if they go to a terminal."""
    width, lines = terminal_width(stream), []
    if width is None:
        return text
    for line in text.split("\n"):
        lines += wrapped(line, width, indent=margin.end() if (margin := MARGIN.match(line)) else 4)
    return "\n".join(lines)


def say(*notes: str) -> None:
    for note in notes:
        print(folded(printable(worded(note)), sys.stderr), file=sys.stderr, flush=True)


def suggest(command: str) -> None:
    """Print a command in one line, however long, so that it can be pasted."""
    print("  " + printable(command), file=sys.stderr, flush=True)


@contextmanager
def until_the_pipe_closes() -> Iterator[None]:
    """A reader that stops early, as `head` does, is no error."""
    try:
        yield
        sys.stdout.flush()
    except OSError as error:
        if not is_closed_pipe(error):
            raise
        os._exit(0)


def emit(text: str) -> None:
    with until_the_pipe_closes():
        print(text)


def show(
    table: Results,
    form: str | None,
    top: Results | None = None,
    spare: Sequence[str] = (),
    prose: str = "",
    heading: str = "",
) -> None:
    """Print a table. Unless the user asked for a format, a terminal gets the `top` rows, fitted to its width.

    The `spare` columns are the first to go, and the column `heading` stands above its rows. `prose` stands in for a
    table that people would not read.
    """
    width = None if form else terminal_width(sys.stdout)
    if prose and (width or form == "table"):
        emit(prose)
    elif width:
        top = Results(table[:ROWS_SHOWN], table.columns) if top is None else top
        shown = fitted(Results(top, [name for name in top.columns if name != heading]), width, spare)
        emit(_under_headings(shown, [row[heading] for row in top]) if heading else shown.to_text())
        hidden = [counted(len(table) - len(top), "more row")] if len(top) < len(table) else []
        if names := [name for name in top.columns if name not in (*shown.columns, heading)]:
            hidden.append(f"no room for {', '.join(names)}")
        if hidden:
            say(f"… {', and '.join(hidden)}; add --format table, or redirect, to get them all")
    elif form == "table":
        emit(table.to_text())
    else:
        with until_the_pipe_closes():
            write_table(table, sys.stdout, form or "tsv")


def _under_headings(table: Results, headings: Iterable[object]) -> str:
    """A fitted table with each row's heading above it, where that changes. A wrapped row has its first cell once."""
    names, *texts = table.to_text().split("\n")
    lines, waiting, last = [names], map(str, headings), None
    for row, text in zip(table, texts, strict=True):
        if row[table.columns[0]] is not None and (heading := next(waiting)) != last:
            lines += ["", folded(printable(heading), sys.stdout)]
            last = heading
        lines.append(text)
    return "\n".join(lines)


def show_explanation(table: Results, form: str | None, text_of: Callable[[Row, int | None], str]) -> None:
    """Print the rows as prose, even to a pipe, unless the user asked for data."""
    if form is None:
        emit(folded("\n\n\n".join(text_of(row, terminal_width(sys.stdout)) for row in table), sys.stdout))
    else:
        show(table, form, prose=str(table))


def summarize(counts: TermCounts, *parts: str, notes: Iterable[str] = ()) -> None:
    sizes = [counted(counts.documents, "document"), counted(len(counts.classes), "class")]
    classes = largest_classes(dict(zip(counts.classes, counts.class_sizes.tolist(), strict=True)))
    say(", ".join([*sizes, *parts]), f"classes: {classes}", *notes, *small_classes_note(counts))


def summarize_selection(vocabulary: Vocabulary, notes: Iterable[str], output: str | None = None) -> None:
    kept = f"{len(vocabulary):,} kept"
    kept += "" if vocabulary.groups is None else f" as {counted(len(vocabulary.column_names), 'group')}"
    kept += f" in {output}" if output else ""
    summarize(
        vocabulary.counts, counted(vocabulary.terms_seen, "term") + " seen", kept, notes=[*notes, *vocabulary.notes]
    )


def draw(result: Vocabulary | Results, path: str | None) -> None:
    if path:
        plot(result, path)
