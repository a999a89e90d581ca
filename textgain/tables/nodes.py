"""A grown tree, and the way of new rows through it."""

import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textgain._utils import arrays
from textgain._utils.arrays import Floats, Ints
from textgain._utils.errors import InputError
from textgain._utils.settings import built_from
from textgain.corpus.labels import ClassName
from textgain.corpus.spellings import fold
from textgain.tables import drawing
from textgain.tables.columns import Column, Values
from textgain.tables.frames import TableLike
from textgain.tables.markers import MISSING
from textgain.tables.options import TableOptions
from textgain.tables.precedent import CellReading, Precedent
from textgain.tables.reading import load_table
from textgain.tables.splits import Split
from textgain.tables.targets import Summary


@dataclass
class Node:
    rows: int
    summary: Summary
    column: int = -1
    split: Split | None = None
    children: list[int] = field(default_factory=list)  # positions in the tree's list of nodes


@dataclass
class Tree:
    nodes: list[Node]  # the root first
    columns: list[Column]  # those that it was grown on, without their rows
    algorithm: str
    measure: str  # by which the splits were picked
    notes: list[str]
    reading: CellReading = field(default_factory=CellReading)

    @property
    def class_names(self) -> list[ClassName]:
        """In order. A regression tree has none."""
        return list(self.nodes[0].summary.get("counts", ()))

    def class_shares(self, at: int) -> Floats:
        node = self.nodes[at]
        return np.array([node.summary["counts"].get(name, 0) for name in self.class_names]) / node.rows

    def nodes_reached(self, table: TableLike, told: Mapping[str, object]) -> Ints:
        """For each row, its leaf, or else the node that has not seen the row's value.

        Cells are read as when the tree was grown, except where the options in `told` say otherwise.
        """
        remembered = {"missing": self.reading.missing, "label_case": self.reading.label_case}
        options = built_from(TableOptions, remembered | {name: own for name, own in told.items() if own is not None})
        used = {node.column: self.columns[node.column] for node in self.nodes if node.split}
        categorical = [column.name for column in used.values() if not column.numeric]
        numeric = [column.name for column in used.values() if column.numeric]
        known_name = categorical[0] if categorical else None
        precedent = Precedent(numeric, categorical, self.reading)
        # Letter case is settled against the tree's own categories, and not among the new rows.
        given = load_table(table, replace(options, label_case="keep"), known_name, precedent).columns
        if isinstance(table, np.ndarray | list) and len(given) != len(self.columns):
            raise InputError(f"the array has {len(given)} columns, but the tree was grown on {len(self.columns)}")
        values = {at: _coded_like(column, given, options.label_case == "fold") for at, column in used.items()}
        reached = np.zeros(len(given[0].values), np.intp)
        waiting: list[tuple[int, Ints]] = [(0, np.arange(len(reached)))]
        while waiting:
            at, rows = waiting.pop()
            reached[rows] = at
            node = self.nodes[at]
            if node.split and len(rows):
                waiting += zip(node.children, node.split.divide(rows, values[node.column]), strict=True)
        return reached

    def described(self, at: int = 0) -> drawing.Described:
        """A node and all below it, as nested JSON values."""
        node = self.nodes[at]
        described: drawing.Described = {"rows": node.rows, **node.summary}
        if node.split:
            column, scores = self.columns[node.column], node.split.scores
            described |= {"column": column.name, "measure": self.measure, "score": scores[self.measure]}
            if self.algorithm == "chaid":
                described["p_value"] = scores["p_value"]
            branches = zip(drawing.branches(node.split, column), node.children, strict=True)
            described["children"] = [branch | self.described(child) for branch, child in branches]
        return described


def _coded_like(trained: Column, given: list[Column], folds_case: bool) -> Values:
    """A new column's values, coded as the tree knows them. An unseen category gets a code of its own."""
    column = next((column for column in given if column.name == trained.name), None)
    if column is None:
        raise InputError(f"the table lacks the column {trained.name!r}, which the tree splits on")
    if trained.numeric:
        if not column.numeric and len(column.categories):
            raise InputError(f"the column {trained.name!r} must hold numbers, as it did when the tree was grown")
        return column.values if column.numeric else np.full(len(column.values), np.nan)
    new, known = column.categories, trained.categories
    if new.type != known.type:  # as text, the True of a data frame meets the true or True of a file
        has_flags = pa.bool_() in (new.type, known.type)
        new, known = (
            pc.utf8_lower(text) if has_flags else text
            for text in (new.cast("large_string"), known.cast("large_string"))
        )
    codes = arrays.find(new, known)
    if new.type in (pa.string(), pa.large_string()) and (codes < 0).any():
        codes = np.where(codes < 0, _codes_as_in_a_file(new.to_pylist(), known.to_pylist(), folds_case), codes)
    return np.append(np.where(codes < 0, len(known) + 1, codes), [len(known)])[column.values]


def _codes_as_in_a_file(new: list[str], known: list[str], folds_case: bool) -> Ints:
    """A file's cells are trimmed, and its ? is missing, where a data frame's are not. A tree may meet either."""

    def key(cell: str) -> str:
        cell = unicodedata.normalize("NFC", cell.strip())
        return fold(cell) if folds_case else cell

    code_of = dict.fromkeys(map(key, MISSING), len(known)) | {key(cell): code for code, cell in enumerate(known)}
    return np.array([code_of.get(key(cell), -1) for cell in new], int)
