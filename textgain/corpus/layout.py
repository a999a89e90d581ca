"""The second step of reading: which columns hold the text and the label, and which rows are asked for."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from functools import reduce
from typing import NamedTuple, cast

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textgain._utils import arrays
from textgain._utils.arrays import Ints, Strings
from textgain._utils.errors import InputError
from textgain._utils.wording import counted, listed, option
from textgain.corpus.batch import Batch, Document, Texts, as_texts
from textgain.corpus.header import NUMBER, numbered
from textgain.corpus.labels import Label, Labels, is_nested, label_of_cell, python_values, spelling_of
from textgain.corpus.options import ReadOptions
from textgain.corpus.records import (
    LABEL_NAMES,
    NOT_RECORDS,
    TEXT_NAMES,
    UNREADABLE,
    Records,
    Rows,
    column_position,
    is_identifier_name,
    name_key,
)
from textgain.corpus.streams import WHOLE, Share

FEW_ROWS = 20
OWN_COLUMNS = ("document", "label")  # which every corpus has, whatever its files hold
FLAGS = {"1": True, "1.0": True, "true": True, "yes": True, "0": False, "0.0": False, "false": False, "no": False}


class Layout(NamedTuple):
    """The positions of the text's and the label's columns. Several texts are joined, and so are several labels."""

    text: list[int]
    label: list[int]


class Columns(NamedTuple):
    """A layout by name, to find again in another file."""

    text: tuple[str, ...] = ()
    label: tuple[str, ...] = ()


@dataclass
class RowFilter:
    """Applies the option `where`, and counts the rows on the way."""

    conditions: dict[str, list[str]]
    kept: int = 0
    left_out: int = 0
    seen: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))  # some values of each column

    def positions(self, names: Sequence[str], place: str) -> list[int]:
        return [column_position(name, names, option("where"), place) for name in self.conditions]

    def matching(self, columns: Sequence[Strings]) -> Ints:
        """Find the rows that meet every condition, from the columns at `positions`."""
        matches = np.ones(len(columns[0]), bool)
        for (name, values), column in zip(self.conditions.items(), columns, strict=True):
            distinct, codes = arrays.encode(column)
            distinct = pc.utf8_normalize(pc.utf8_trim_whitespace(distinct), "NFC")
            matches &= (arrays.find(distinct, arrays.strings(values)) >= 0)[codes]
            self.seen[name].update(arrays.to_list(distinct[: 0 if self.kept else FEW_ROWS]))
        self.kept, self.left_out = self.kept + int(matches.sum()), self.left_out + int((~matches).sum())
        return np.flatnonzero(matches)

    def add(self, other: "RowFilter") -> None:
        self.kept, self.left_out = self.kept + other.kept, self.left_out + other.left_out
        for name, values in other.seen.items():
            self.seen[name] |= values

    def conclude(self, place: str) -> list[str]:
        """Give the note on the rows left out, or raise if those are all."""
        if self.left_out and not self.kept:
            seen = "; ".join(f"{name} holds {listed(map(repr, sorted(own)), 20)}" for name, own in self.seen.items())
            given = [f"{name}={value}" for name, values in self.conditions.items() for value in values]
            if any(cell.startswith("[") for cells in self.seen.values() for cell in cells):
                seen += f"; a list matches only as a whole, but {option('classes')} picks among a label's items"
            raise InputError(f"{place}: no row matches {option(where=given)}; {seen}")
        return [f"{counted(self.left_out, 'row')} left out by {option('where')}"] if self.left_out else []


def pick(records: Records, wanted: Collection[int] | None, where: RowFilter, share: Share = WHOLE) -> Iterator[Rows]:
    """Read these columns, or all for None, of the rows that the filter keeps."""
    tested = where.positions(records.names, records.name)
    for rows in records.read(None if wanted is None else {*wanted, *tested}, share):
        yield rows.take(where.matching([records.strings(rows, at) for at in tested])) if tested else rows


def documents(
    records: Records, layout: Layout, options: ReadOptions, where: RowFilter, share: Share
) -> Iterator[Batch]:
    """Make a document of each row that the filter keeps."""
    flags = flag_columns(records, layout, options)
    # Cells without a name, right after the text, are the rest of a text whose delimiters were not quoted.
    after = [at for at, own in enumerate(records.fields) if at > layout.text[-1] and not own.is_added]
    overflow = [] if options.text_columns or any(records.fields[at].name for at in after) else after
    kept = _kept_columns(records, options)
    for rows in filter(len, pick(records, {*layout.text, *layout.label, *overflow, *kept.values()}, where, share)):
        if len(lines := rows.lines[rows.are_filled(overflow)]):
            numbers = [at + 1 for at in (layout.text[-1], *overflow)]
            raise InputError(
                f"{records.place(lines[0])}: cells without a column name follow the text, and may be part of it; add"
                f" {option(text=numbers)} to join them, or {option(text=numbers[0])} to leave them out"
            )
        texts, labels = _texts(records, rows, layout.text), _labels(records, rows, layout.label, flags, options)
        # JSON's types may change from line to line, so its cells go as they are spelled.
        cells = {
            name: rows.column(at) if records.unit == "row" else records.strings(rows, at) for name, at in kept.items()
        }
        yield from Batch(texts, labels, records.place(), rows.lines, cells).divided(at_least=2)


def _kept_columns(records: Records, options: ReadOptions) -> dict[str, int]:
    """The position of each column to keep, by its name. An export can make up those of `OWN_COLUMNS`."""
    lacking = set(OWN_COLUMNS) - set(map(name_key, records.names))
    wanted = [str(name) for name in options.keep if name not in lacking]
    kept: dict[str, int] = {}
    for at in (column_position(name, records.names, option("keep"), records.name) for name in wanted):
        if (name := records.names[at] or str(at + 1)) in kept:
            raise InputError(f"{records.name}: {option('keep')} names two columns called {name!r}; give one of them")
        kept[name] = at
    return kept | {str(at + 1): at for at in _strata_columns(records, options)}


def _strata_columns(records: Records, options: ReadOptions) -> list[int]:
    return [column_position(name, records.names, option("within"), records.name) for name in options.within]


def named_layout(names: Sequence[str], options: ReadOptions, place: str, known: Layout | None = None) -> Layout:
    """Choose columns by the options, then by what is `known`, then by the usual names. Either list may stay empty."""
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
                cause = f"the columns {listed(f'{at + 1} ({names[at]})' for at in found)} could each be the {role}"
                raise InputError(f"{place}: {cause}; add {option(role)} with a name or a number")
            if found:
                return found
        return []

    text = text or usual(TEXT_NAMES, "text")
    return Layout(text, label or usual(LABEL_NAMES, "label"))


def find_layout(records: Records, options: ReadOptions, labelled: bool, earlier: Columns) -> Layout:
    """Choose the columns, or say what to add. The choice goes into the records' notes."""
    names = records.names
    positions = {name_key(name): at for at, name in enumerate(names)}
    text, label = ([positions[key] for key in map(name_key, own) if key in positions] for own in earlier)
    declared = [at for at, own in enumerate(records.fields) if own.role == "label"]
    known = Layout(text, declared[-1:] or (label if len(label) == len(earlier.label) else []))
    layout = named_layout(names, options, records.name, known)
    nested = [at for at, own in enumerate(records.fields) if own.kind == "nested"]
    if nested and sum(map(len, records.head)) == 1 and set(layout.text) <= set(nested):
        raise InputError(f"{records.name}: {NOT_RECORDS}")
    layout = _by_values(records, layout, options, labelled)
    if not layout.text or (labelled and not layout.label):
        raise _no_layout(records, layout, labelled)
    records.notes.extend(_described(records, layout))
    lacking = [name for name in earlier.text if name_key(name) not in positions]
    if text and lacking and not options.text_columns:
        records.notes.append(f"no column {listed(lacking)}, which was part of the text before")
    return layout


def flag_columns(records: Records, layout: Layout, options: ReadOptions) -> list[int]:
    """Find which of several label columns say by 0 or 1 whether a row has their class. The others hold class names."""
    if len(layout.label) < 2 or options.label_type:
        return []
    samples = {at: list(filter(None, map(name_key, records.sample(at)))) for at in layout.label}
    flags = [at for at, cells in samples.items() if 2 * sum(map(_is_like_a_flag, cells)) > len(cells)]
    # Beside flags, a column in which nothing recurs is no column of classes: it is empty, or a mistake.
    return [at for at, cells in samples.items() if at in flags or (flags and len(set(cells)) == len(cells))]


def _is_like_a_flag(cell: str) -> bool:
    return cell in FLAGS or bool(NUMBER.fullmatch(cell))


def _by_values(records: Records, layout: Layout, options: ReadOptions, labelled: bool) -> Layout:
    """Fill in what the names left open, where only one column can be meant. A label recurs, and a text does not."""
    fields, (text, label) = records.fields, layout
    declared = [at for at, own in enumerate(fields) if own.kind == "text" and at not in label]
    text = text or (declared if len(declared) == 1 else [])
    free = [at for at in _candidates(records) if at not in (*text, *label, *_strata_columns(records, options))]
    if (text and label) or not 0 < len(free) <= 2:
        return Layout(text, label)
    rows, distinct = sum(map(len, records.head)), {at: len(set(records.sample(at))) for at in free}
    repeating, varied = min(free, key=distinct.__getitem__), max(free, key=distinct.__getitem__)
    if len(free) == 2:
        is_open = not text and all(fields[at].is_added for at in label)
        is_clear = 2 * distinct[repeating] <= distinct[varied]
        return Layout([varied], label or [repeating]) if is_open and is_clear else Layout(text, label)
    if not text:
        return Layout([] if all(map(str.isdigit, records.sample(varied))) else free, label)
    recurs = 2 * distinct[repeating] <= rows or fields[repeating].kind == "categorical"
    # Less will do where a label is needed. A user who names the text knows the two columns.
    may_recur = options.text_columns or distinct[repeating] < rows < FEW_ROWS or fields[repeating].is_added
    return Layout(text, free if recurs or (labelled and may_recur) else [])


def _candidates(records: Records) -> list[int]:
    """List the columns that a guess may take: no identifier, unless it is the unnamed first of two."""
    names = [records.names[0] or "first", *records.names[1:]] if len(records.fields) < 3 else records.names
    usable = [at for at, own in enumerate(records.fields) if own.role != "ignored" and own.kind not in UNREADABLE]
    return [at for at in usable if not is_identifier_name(names[at])]


def _no_layout(records: Records, layout: Layout, labelled: bool) -> InputError:
    names = records.names
    if len(names) == 1:
        return InputError(f"{records.name}: each {records.unit} holds one text, and no label; {_label_advice(records)}")
    wanted = ["text"] * (not layout.text) + ["label"] * (labelled and not layout.label)
    way_out = f"add {' and '.join(map(option, wanted))} with a name or a number"
    flags = [names[at] for at in _candidates(records) if set(records.sample(at)) <= {"0", "1"}]
    if layout.text and len(flags) > 1:
        way_out = f"if each column of 0 and 1 is a label, add {option(label=flags)}; or else {way_out}"
    elif layout.text:
        way_out += f"; if each file is one class, name them all and add {option(label_from='path')}"
    elif not labelled and records.delimiter and not records.has_header:
        way_out += f", or {option(input_format='lines')} if each line is one text"
    shown = listed(filter(None, names), 20)
    if not records.has_header:
        shown = numbered([records.sample(at)[0] for at, name in enumerate(names) if name.isdigit()])
    cause = f"cannot tell which column is the {' and which the '.join(wanted)}"
    return InputError(f"{records.name}: {cause}; the columns are {shown}; {way_out}")


def _label_advice(records: Records) -> str:
    ways = (
        f"{option(label_from='path')} if each file that you name is one class, or {option('label_file')} with a file of"
        " one label a line"
    )
    lines = list(filter(str.strip, records.sample(0)))
    for pattern in (r"(?P<label>\w+):\S+ (?P<text>.*)", r"(?P<label>\S+)\s+(?P<text>.*)"):
        found = [re.fullmatch(pattern, line) for line in lines]
        if all(found) and 10 * len({match["label"] for match in found if match}) <= len(lines) + FEW_ROWS:
            return f"if each line starts with its label, add {option(line_pattern=pattern)}; or else add {ways}"
    return f"add {ways}, or {option('line_pattern')} or {option('delimiter')} if the label is in the line"


def _described(records: Records, layout: Layout) -> list[str]:
    text, label = (listed(records.fields[at].name or at + 1 for at in own) for own in layout)
    taken = f"text from column {text}"
    if label:
        own = records.fields[layout.label[0]]
        taken += f", label from {'the' if own.is_added and own.role else 'column'} {label}"
    return [taken] if records.has_header else [taken, "no header"]


def _texts(records: Records, rows: Rows, positions: list[int]) -> Texts:
    if not any(is_nested(rows.column(at)) for at in positions):
        first, *others = (records.strings(rows, at) for at in positions)
        return pc.binary_join_element_wise(first, *others, arrays.string("\n")) if others else first

    def document(line: int, *cells: object) -> Document:
        parts = [cell for cell in cells if cell]
        is_tokens = len(parts) == 1 and isinstance(parts[0], list)
        parts = parts[0] if len(parts) == 1 and isinstance(parts[0], list) else parts
        if (kinds := set(map(type, parts))) & {list, dict}:
            raise InputError(
                f"{records.place(line)}: the text is a nested value; give {option('text')} another column, or a field"
                " of this one after a dot"
            )
        words = cast(list[str], parts) if kinds == {str} else list(map(spelling_of, parts))
        return words if is_tokens else "\n".join(words)

    return as_texts(list(map(document, rows.lines.tolist(), *(python_values(rows.column(at)) for at in positions))))


def _labels(records: Records, rows: Rows, positions: list[int], flags: list[int], options: ReadOptions) -> Labels:
    """Join the labels of some columns. A row has none if all its class names are missing, or any of its flags."""

    def read(at: int) -> Labels:
        def label(cell: object, row: int) -> Label:
            place = records.place(rows.lines[row])
            if at in flags:
                return _flag(spelling_of(cell), records.fields[at].name, place)
            found = label_of_cell(cell, options.label_separator, place)
            return () if found is None and len(positions) > 1 else found

        column: pa.Array = rows.column(at) if is_nested(rows.column(at)) else records.strings(rows, at)
        return Labels.of_arrow(column).cleaned(label)

    labels = reduce(Labels.joined, map(read, positions)) if positions else Labels.repeated(None, len(rows))
    return labels.map(lambda label: label or None) if len(positions) > 1 and not flags else labels


def _flag(cell: str, name: str, place: str) -> Label:
    key = name_key(cell)
    if key and key not in FLAGS:
        raise InputError(
            f"{place}: column {name} holds {cell!r}, where 0 or 1 was expected; correct it, or add"
            f" {option(label_type='classes')} if every {option('label')} column holds the classes themselves"
        )
    return None if not key else name if FLAGS[key] else ()
