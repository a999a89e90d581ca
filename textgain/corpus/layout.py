"""Which columns hold the text and the label."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from textgain._utils.errors import InputError
from textgain._utils.wording import listed, option
from textgain.corpus.names import LABEL_NAMES, TEXT_NAMES, column_position, name_key
from textgain.corpus.options import ReadOptions
from textgain.corpus.sheet import NOT_RECORDS, Sheet

IDENTIFIER_NAME = re.compile(r"(^|[\W_])(?i:id|index)$|[a-z]I[dD]$|编号|編號|序号|序號")
FEW_ROWS = 20


class Layout(NamedTuple):
    """Positions of columns. Several texts are joined, and several labels are each a column of 0 and 1."""

    text: list[int]
    label: list[int]


class Columns(NamedTuple):
    """A layout by name, to find again in another file."""

    text: tuple[str, ...] = ()
    label: tuple[str, ...] = ()


def named_layout(names: Sequence[str], options: ReadOptions, place: str, known: Layout | None = None) -> Layout:
    """What the options decide, then what is `known`, then the usual names. Either list may stay empty."""
    known = known or Layout([], [])
    text = [column_position(wanted, names, option("text"), place) for wanted in options.text_columns]
    label = [column_position(wanted, names, option("label"), place) for wanted in options.label_columns]
    if len({*text, *label}) < len(text) + len(label):
        raise InputError(
            f"{place}: {option('text')} and {option('label')} name the same column twice; give each column once"
        )
    text = text or [at for at in known.text if at not in label]
    label = label or [at for at in known.label if at not in text]

    def usual(tiers: Sequence[set[str]], role: str) -> list[int]:
        for tier in tiers:
            found = [at for at, name in enumerate(names) if name_key(name) in tier and at not in (*text, *label)]
            if len(found) > 1:
                cause = f"{listed(names[at] for at in found)} could each be the {role}"
                raise InputError(f"{place}: {cause}; add {option(role)} with a name or a number")
            if found:
                return found
        return []

    text = text or usual(TEXT_NAMES, "text")
    return Layout(text, label or usual(LABEL_NAMES, "label"))


def find_layout(sheet: Sheet, options: ReadOptions, labelled: bool, earlier: Columns) -> Layout:
    """Choose the columns, or say what to add. The choice goes into the sheet's notes."""
    layout = named_layout(sheet.names, options, sheet.name, _known_layout(sheet, earlier))
    _check_records(sheet, layout)
    layout = _by_values(sheet, layout, options, labelled)
    if not layout.text or (labelled and not layout.label):
        raise _no_layout(sheet, layout, options, labelled)
    if not sheet.has_names and options.header is None and not _first_row_recurs(sheet, layout, options):
        raise InputError(
            f"{sheet.name}: cannot tell whether the first row is a header; the columns are {_shown(sheet)}; add"
            f" {option(header=True)} or {option(header=False)}"
        )
    _check_overflow(sheet, layout, options)
    sheet.notes += _described(sheet, layout, earlier, options)
    return layout


def _known_layout(sheet: Sheet, earlier: Columns) -> Layout:
    """What the file declares, and the columns of an earlier file that this one has too."""
    positions = {name_key(name): at for at, name in enumerate(sheet.names)}
    text, label = ([positions[key] for key in map(name_key, names) if key in positions] for names in earlier)
    if sheet.label is not None:
        return Layout(text, [sheet.label])
    return Layout(text, label if len(label) == len(earlier.label) else [])


def _check_records(sheet: Sheet, layout: Layout) -> None:
    firsts = [cells[0] for cells in sheet.sample]
    has_plain_text = layout.text and isinstance(firsts[layout.text[0]], str)
    if len(sheet.sample[0]) == 1 and not has_plain_text and any(isinstance(cell, list | dict) for cell in firsts):
        raise InputError(f"{sheet.name}: {NOT_RECORDS}")


def _by_values(sheet: Sheet, layout: Layout, options: ReadOptions, labelled: bool) -> Layout:
    """Fill in what the names left open, where only one column can be meant."""
    text, label = layout.text or _declared_text(sheet, layout), layout.label
    free = [at for at in _candidates(sheet) if at not in (*text, *label)]
    if text:
        if not label and len(free) == 1 and _is_label(sheet, free[0], options, labelled):
            label = free
    elif len(free) == 1:
        if not all(str(cell).isdigit() for cell in sheet.sample[free[0]]):
            text = free
    elif len(free) == 2 and (not label or label[0] in sheet.added):
        repeating, varied = sorted(free, key=lambda at: _distinct_cells(sheet, at))
        if 2 * _distinct_cells(sheet, repeating) <= _distinct_cells(sheet, varied):
            text, label = [varied], label or [repeating]
    return Layout(text, label)


def _declared_text(sheet: Sheet, layout: Layout) -> list[int]:
    """The column that the file declares to be text, if there is only one."""
    declared = [at for at, name in enumerate(sheet.names) if sheet.types.get(name) == "text" and at not in layout.label]
    return declared if len(declared) == 1 else []


def _is_label(sheet: Sheet, at: int, options: ReadOptions, labelled: bool) -> bool:
    """Of the only column beside the text. A label recurs, and an identifier does not."""
    distinct, rows = _distinct_cells(sheet, at), len(sheet.sample[0])
    if 2 * distinct <= rows or sheet.types.get(sheet.names[at]) == "categorical":
        return True
    # Less will do where a label is needed. A user who names the text knows the two columns.
    recurs_in_few_rows = distinct < rows < FEW_ROWS
    return labelled and (bool(options.text_columns) or recurs_in_few_rows or at in sheet.added)


def _distinct_cells(sheet: Sheet, at: int) -> int:
    return len(set(map(str, sheet.sample[at])))


def _candidates(sheet: Sheet) -> list[int]:
    """The columns that a guess may take: not an index, with a name or without."""
    return [
        at
        for at, name in enumerate(sheet.names)
        if (name or (at == 0 and len(sheet.names) < 3)) and at not in sheet.ignored and not IDENTIFIER_NAME.search(name)
    ]


def _no_layout(sheet: Sheet, layout: Layout, options: ReadOptions, labelled: bool) -> InputError:
    if len(sheet.names) == 1:
        return InputError(f"{sheet.name}: each {sheet.unit} holds one text, and no label; {_label_advice(sheet)}")
    wanted = ["text"] * (not layout.text) + ["label"] * (labelled and not layout.label)
    way_out = f"add {' and '.join(map(option, wanted))} with a name or a number"
    flags = [sheet.names[at] for at in _candidates(sheet) if set(map(str, sheet.sample[at])) <= {"0", "1"}]
    if layout.text and len(flags) > 1:
        way_out = f"if each column of 0 and 1 is a label, add {option(label=flags)}; or else {way_out}"
    elif layout.text:
        way_out += f"; if each file is one class, name them all and add {option(label_from='path')}"
    elif not labelled and sheet.delimiter and not sheet.has_names:
        way_out += f", or {option(input_format='lines')} if each line is one text"
    cause = f"cannot tell which column is the {' and which the '.join(wanted)}"
    return InputError(f"{sheet.name}: {cause}; the columns are {_shown(sheet)}; {way_out}")


def _label_advice(sheet: Sheet) -> str:
    ways = (
        f"{option(label_from='path')} if each file that you name is one class, or {option('label_file')} with a file of"
        " one label a line"
    )
    lines = [line for line in sheet.sample[0] if isinstance(line, str) and line.strip()]
    for pattern in (r"(?P<label>\w+):\S+ (?P<text>.*)", r"(?P<label>\S+)\s+(?P<text>.*)"):
        found = [re.fullmatch(pattern, line) for line in lines]
        if all(found) and 10 * len({match["label"] for match in found if match}) <= len(lines) + FEW_ROWS:
            return f"if each line starts with its label, add {option(line_pattern=pattern)}; or else add {ways}"
    return f"add {ways}, or {option('line_pattern')} or {option('delimiter')} if the label is in the line"


def _first_row_recurs(sheet: Sheet, layout: Layout, options: ReadOptions) -> bool:
    """Whether its label comes again, which a column's name would not."""
    stored = [at for at in range(len(sheet.names)) if at not in sheet.added]
    first_row = [sheet.sample[at][0] for at in stored]
    if first_row == list(map(str, stored)):  # as pandas names columns
        return False
    rows = zip(*(sheet.sample[at] for at in stored), strict=True)
    others = [row for row in rows if list(row) != first_row]

    def names(cell: str) -> set[str]:
        return set(map(name_key, options.split_label(cell))) - {""}

    columns = [at for at in layout.label if at in stored] or stored
    return any(names(first_row[at]) & names(row[at]) for at in columns for row in others)


def _check_overflow(sheet: Sheet, layout: Layout, options: ReadOptions) -> None:
    """Cells without a name, right after the text, are the rest of a text whose delimiters were not quoted."""
    overflow = overflow_columns(sheet, layout, options)
    if any(cell.strip() for at in overflow for cell in sheet.sample[at]):
        raise overflowing(sheet.name, layout, overflow)


def overflow_columns(sheet: Sheet, layout: Layout, options: ReadOptions) -> list[int]:
    after = range(layout.text[-1] + 1, len(sheet.names) - len(sheet.added))
    return [] if options.text_columns or any(sheet.names[at] for at in after) else list(after)


def overflowing(place: str, layout: Layout, overflow: list[int]) -> InputError:
    numbers = [at + 1 for at in (layout.text[-1], *overflow)]
    alone, joined = option(text=numbers[0]), option(text=numbers)
    return InputError(
        f"{place}: cells without a column name follow the text, and may be part of it; add {joined} to join them,"
        f" or {alone} to leave them out"
    )


def _described(sheet: Sheet, layout: Layout, earlier: Columns, options: ReadOptions) -> list[str]:
    taken = [f"text from column {listed(sheet.names[at] or at + 1 for at in layout.text)}"]
    if layout.label:
        names = listed(sheet.names[at] or at + 1 for at in layout.label)
        taken.append(f"label from {'the' if sheet.label in sheet.added else 'column'} {names}")
    notes = [", ".join(taken)] + ["no header"] * (not sheet.has_names)
    lacking = [name for name in earlier.text if name_key(name) not in map(name_key, sheet.names)]
    if 0 < len(lacking) < len(earlier.text) and not options.text_columns:
        notes.append(f"no column {listed(lacking)}, which was part of the text before")
    return notes


def _shown(sheet: Sheet) -> str:
    if sheet.has_names:
        return listed(filter(None, sheet.names), 20)
    firsts = [cells[0] for cells in sheet.sample]
    return listed((f"{name} ({cell[:20]})" for name, cell in zip(sheet.names, firsts, strict=True) if name), 20)
