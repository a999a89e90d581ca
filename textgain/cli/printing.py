"""Results go to stdout; summaries, progress and warnings go to stderr."""

import sys
from collections.abc import Callable, Iterable, Sequence

from textgain._utils.results import ROWS_SHOWN, Results, Row, fitted, printable, write_table
from textgain._utils.wording import counted, largest_classes
from textgain.cli.wording import folded, say, terminal_width
from textgain.counts import TermCounts
from textgain.output.plots import plot
from textgain.trimming.keywords import small_classes_note
from textgain.vocabulary import Vocabulary


def suggest(command: str) -> None:
    """Print a command in one line, however long, so that it can be pasted."""
    print("  " + printable(command), file=sys.stderr, flush=True)


def emit(text: str) -> None:
    print(text, flush=True)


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
        write_table(table, sys.stdout, form or "tsv")
        sys.stdout.flush()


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
    each_once = dict.fromkeys([*notes, *vocabulary.notes])
    summarize(vocabulary.counts, counted(vocabulary.terms_seen, "term") + " seen", kept, notes=each_once)


def draw(result: Vocabulary | Results, path: str | None) -> None:
    if path:
        plot(result, path)
