"""Trees: one grower for ID3, C4.5, CART and CHAID, and the way of new rows through a tree. There is no pruning."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from textgain._utils import arrays, limits
from textgain._utils.arrays import Floats, Ints
from textgain._utils.errors import InputError
from textgain._utils.settings import Choice, Number, Whole, built_from, check_settings, setting
from textgain._utils.wording import Message, no_effect, option
from textgain.corpus.labels import ClassName, fold
from textgain.tables.options import TableOptions
from textgain.tables.ranking.grouping import in_steps
from textgain.tables.ranking.splits import ALPHA, RULES, Split, find_splits
from textgain.tables.reading import TrainingTable
from textgain.tables.reading.column_types import CellParser, Schema
from textgain.tables.reading.notation import MISSING
from textgain.tables.reading.sources import TableLike, load_table
from textgain.tables.reading.table import Column, Values
from textgain.tables.reading.targets import Summary
from textgain.tables.trees import drawing


class AnyCaseChoice(Choice):
    def parse(self, text: str) -> str:
        return text.lower()


@dataclass(frozen=True, kw_only=True)
class TreeOptions:
    """How to grow a tree."""

    algorithm: str = setting("c45", AnyCaseChoice(RULES), "The rule that picks each split.")
    max_depth: int | None = setting(None, Whole(0, limits.MAX_DEPTH), "The most splits above a leaf.")
    min_leaf: int = setting(1, Whole(), "The fewest rows in a leaf.")
    alpha: float = setting(
        ALPHA,
        Number("above 0 and at most 1", lambda alpha: 0 < alpha <= 1),
        "The largest adjusted p-value at which CHAID splits.",
    )

    def __post_init__(self) -> None:
        check_settings(self)


@dataclass
class Node:
    """Some rows of a tree's table, and their split unless they make a leaf."""

    rows: int
    summary: Summary
    column: int = -1
    split: Split | None = None
    children: list[int] = field(default_factory=list)  # positions in the tree's list of nodes
    short_cuts: list[float] | None = None  # the split's cuts as people see them


@dataclass
class Tree:
    """A grown tree."""

    nodes: list[Node]  # the root first
    columns: list[Column]  # those that it was grown on, without their rows
    algorithm: str
    measure: str  # by which the splits were picked
    notes: list[str]
    schema: Schema = field(default_factory=Schema)

    @property
    def class_names(self) -> list[ClassName]:
        """The classes, in order. A regression tree has none."""
        return list(self.nodes[0].summary.get("counts", ()))

    def class_shares(self, at: int) -> Floats:
        node = self.nodes[at]
        return np.array([node.summary["counts"].get(name, 0) for name in self.class_names]) / node.rows

    def nodes_reached(self, table: TableLike, told: Mapping[str, object]) -> Ints:
        """Find each row's leaf, or else the node that has not seen the row's value.

        Cells are read as when the tree was grown, except where the options in `told` say otherwise.
        """
        remembered = {"missing": self.schema.missing, "label_case": self.schema.label_case}
        options = built_from(TableOptions, remembered | {name: own for name, own in told.items() if own is not None})
        used = {node.column: self.columns[node.column] for node in self.nodes if node.split}
        categorical = [column.name for column in used.values() if not column.numeric]
        numeric = [column.name for column in used.values() if column.numeric]
        # A category's name shows a header, and a dotted name opens a nested field.
        known = (*categorical[:1], *(name for name in [*numeric, *categorical] if "." in name))
        # Letter case is settled against the tree's own categories, and not among the new rows.
        reading = replace(options, label_case="keep", known_columns=tuple(filter(None, known)))
        given = load_table(table, reading, categorical)
        CellParser(given, reading, replace(self.schema, numeric=numeric)).parse()
        values = {at: _coded_like(column, given.columns, options.label_case == "fold") for at, column in used.items()}
        reached = np.zeros(given.rows, np.intp)
        waiting: list[tuple[int, Ints]] = [(0, np.arange(len(reached)))]
        while waiting:
            at, rows = waiting.pop()
            reached[rows] = at
            node = self.nodes[at]
            if node.split and len(rows):
                waiting += zip(node.children, node.split.divide(rows, values[node.column]), strict=True)
        return reached

    def described(self, at: int = 0) -> drawing.Described:
        """Describe a node and all below it, as nested JSON values."""
        node = self.nodes[at]
        described: drawing.Described = {"rows": node.rows, **node.summary}
        if node.split:
            column, scores = self.columns[node.column], node.split.scores
            described |= {"column": column.name, "measure": self.measure, "score": scores[self.measure]}
            if self.algorithm == "chaid":
                described["p_value"] = scores["p_value"]
            branches = zip(drawing.branches(node.split, column, node.short_cuts), node.children, strict=True)
            described["children"] = [branch | self.described(child) for branch, child in branches]
        return described


def grow(dataset: TrainingTable, options: TreeOptions) -> tuple[Tree, list[str]]:
    """Grow a tree. Also give the notes about it, of which the tree keeps plain copies that any format can store."""
    nodes: list[Node] = []
    waiting = defaultdict[int, list[tuple[Node, Ints, int]]](list)  # nodes with their rows and depth, by their size

    def add(rows: Ints, depth: int) -> int:
        target = dataset.target.take(rows)
        nodes.append(Node(len(rows), target.summary()))
        if depth != options.max_depth and len(rows) >= 2 * options.min_leaf and np.ptp(target.values):
            waiting[len(rows)].append((nodes[-1], rows, depth))
        return len(nodes) - 1

    add(np.arange(len(dataset.target.values)), 0)
    while waiting:
        # A node is smaller than its parent, so the largest that wait are all the nodes of their size.
        alike = waiting.pop(max(waiting))
        found = _best_splits(dataset, np.array([rows for _, rows, _ in alike]), options)
        for (node, rows, depth), best in zip(alike, found, strict=True):
            if best is None:
                continue
            if depth == limits.MAX_DEPTH:
                way_out = f"add {option('max_depth')} or {option('min_leaf')}"
                raise InputError(f"the tree grows past {depth} levels; {way_out}")
            node.column, node.split = best
            column = dataset.columns[node.column]
            if node.split.cuts is not None and not column.is_date:
                node.short_cuts = drawing.short_cuts(node.split.cuts, column.values.take(rows))
            node.children = [add(part, depth + 1) for part in node.split.divide(rows, column.values)]
    columns = [replace(column, values=column.values[:0].copy()) for column in dataset.columns]
    measure, notes = RULES[options.algorithm].measure(dataset.target), _notes(dataset, options, nodes)
    plain_notes = [str(Message(note)) for note in notes]
    return Tree(nodes, columns, options.algorithm, measure, plain_notes, dataset.schema), notes


def _best_splits(dataset: TrainingTable, rows: Ints, options: TreeOptions) -> Iterator[tuple[int, Split] | None]:
    """For each line of rows, find the best column's position and its split, or None if they make a leaf."""
    rule, target, min_leaf = RULES[options.algorithm], dataset.target, options.min_leaf
    for some in in_steps(rows, rows.shape[1] * target.width):
        (found,) = find_splits(dataset.usable_columns, target, [rule.split], dataset.mdl, some, min_leaf)
        for node, at in enumerate(rule.pick(found, target, options.alpha)):
            yield None if at is None else (at, found.split(at, node))


def _notes(dataset: TrainingTable, options: TreeOptions, nodes: list[Node]) -> list[str]:
    notes, is_chaid = list(dataset.notes), options.algorithm == "chaid"
    if options.alpha != TreeOptions.alpha and not is_chaid:
        notes += no_effect(["alpha"], "it is for chaid")
    if dataset.mdl and options.algorithm in ("cart", "chaid"):
        notes += no_effect(["numeric"], f"{options.algorithm} cuts numbers by its own rule")
    if len(nodes) == 1 and options.max_depth != 0:
        insignificant = f"no split is significant at {option(alpha=options.alpha)}"
        notes.append(insignificant if is_chaid else "no one split gains anything")
    return notes


def _coded_like(trained: Column, given: list[Column], folds_case: bool) -> Values:
    """Code a new column's values as the tree knows them. An unseen category gets a code of its own."""
    column = next((column for column in given if column.name == trained.name), None)
    if column is None:
        raise InputError(f"the table lacks the column {trained.name!r}, which the tree splits on")
    if trained.numeric:
        if column.kind != trained.kind and not column.missing.all():
            held = "dates" if trained.is_date else "numbers"
            raise InputError(f"the column {trained.name!r} must hold {held}, as it did when the tree was grown")
        return column.values if column.numeric else np.full(len(column.values), np.nan)

    def key(cell: str) -> str:
        """Give what stays of a cell whatever the format. Files trim their cells, and each spells true its own way."""
        cell = unicodedata.normalize("NFC", cell.strip())
        return fold(cell) if folds_case or cell.lower() in ("true", "false") else cell

    new, known = column.categories.cast("large_string"), trained.categories.cast("large_string")
    codes = arrays.find(new, known)
    if (codes < 0).any():
        code_of = dict.fromkeys(map(key, MISSING), len(known)) | {
            key(cell): at for at, cell in enumerate(known.to_pylist())
        }
        codes = np.where(codes < 0, [code_of.get(key(cell), len(known) + 1) for cell in new.to_pylist()], codes)
    return np.append(codes, [len(known)])[column.values]
