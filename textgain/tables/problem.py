"""A table's columns, set against its target."""

import os
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np

from textgain._utils import arrays, limits
from textgain._utils.errors import InputError, check_choice
from textgain._utils.parallel import thread_map
from textgain._utils.wording import counted, listed
from textgain.corpus.names import LABEL_NAMES, column_position, name_key
from textgain.tables.columns import Column
from textgain.tables.identifiers import has_too_many_values, is_identifier
from textgain.tables.numbers import whole
from textgain.tables.reading import column_of, load_table
from textgain.tables.table import Table, TableOptions
from textgain.tables.targets import Classes, Quantity, Target

FEW_CLASSES, MOST_CODES = 20, 64


@dataclass
class Problem:
    columns: list[Column]  # without the target
    identifiers: list[bool]
    target: Target
    mdl: bool
    notes: list[str]

    @property
    def usable(self) -> list[int]:
        return [at for at, identifier in enumerate(self.identifiers) if not identifier]


def pose(data: Any, target: Any = None, *, target_type: Any = None, numeric: str = "best", **reading: Any) -> Problem:
    """`target` is a column's name or 1-based number, the values themselves, or None for the last column."""
    check_choice("numeric", numeric, ("best", "mdl"))
    if target_type is not None:
        check_choice("target_type", target_type, ("classes", "numeric"))
    options: Any = TableOptions.of(**reading)
    if isinstance(target, Integral):  # a data frame may have numbers for names
        titles = list(data.columns) if hasattr(data, "iloc") and hasattr(data, "columns") else []
        target = titles.index(target) + 1 if target in titles else int(target)
    elif len(getattr(target, "shape", ())) > 1:
        if target.shape[1:] != (1,):
            raise InputError(f"the target must be one column, not {target.shape[1]}")
        target = np.asarray(target).ravel()
    table = load_table(data, options, target)
    if options.dedupe:
        if not (target is None or isinstance(target, str | int)):
            raise InputError("dedupe compares whole rows, so the target must be a column of the table")
        table.drop_duplicates()
    if not table.columns or not len(table.columns[0].values):
        raise InputError(f"{table.name}: the table is empty; it needs rows of data")
    rows, position, names = len(table.columns[0].values), None, [column.name for column in table.columns]
    if target is None or isinstance(target, str | int):
        position = _usual_target(table) if target is None else column_position(target, names, "--target", table.name)
        answers = table.columns[position]
    elif len((answers := column_of(str(getattr(target, "name", None) or "y"), target)).values) != rows:
        raise InputError(f"the table has {rows:,} rows, but the target has {len(answers.values):,} values")
    if options.skip_unlabelled and answers.missing.any():
        kept = np.flatnonzero(~answers.missing)
        if not len(kept):
            raise InputError(f"{table.name}: the target {answers.name} is missing in every row; give another --target")
        table.notes.append(f"{counted(rows - len(kept), 'row')} without a target skipped")
        table.keep(kept)
        answers, rows = answers.take(kept), len(kept)
    features = [at for at in range(len(table.columns)) if at != position and at not in table.ignored | table.dropped]
    if position in table.dropped:
        raise InputError(f"{table.name}: --drop names the target, {answers.name}; give another --target")
    if target is None and answers.numeric and is_identifier(answers):
        raise InputError(f"{table.name}: the last column, {answers.name}, numbers the rows; name the --target")
    if ignored := [names[at] for at in sorted(table.ignored) if at != position]:
        table.notes.append(f"left out, as the file marks them as an index or as no feature: {listed(ignored)}")
    if not features and table.dropped:
        raise InputError(f"{table.name}: --drop leaves no column but the target; drop fewer")
    if not features:
        raise InputError(f"{table.name}: there is only one column; if the cells are not cut apart, add --delimiter")
    goal = _target(answers, table, target_type, from_file=isinstance(data, str | os.PathLike))
    if numeric == "mdl" and isinstance(goal, Quantity):
        raise InputError(f"--numeric mdl needs classes, and {answers.name} is numeric; add --target-type classes")

    meant = table.categorical | {
        column_position(name, names, "--keep-numeric", table.name) for name in options.keep_numeric
    }
    if text := [names[at] for at in sorted(meant - table.categorical) if not table.columns[at].numeric]:
        raise InputError(f"{table.name}: --keep-numeric names {text[0]}, which is no number; use --categorical for it")

    def is_set_apart(at: int) -> bool:
        column = table.columns[at]
        return at not in meant and (is_identifier(column) or has_too_many_values(column, goal))

    identifiers = list(thread_map(is_set_apart, features))
    kind = "a number" if isinstance(goal, Quantity) else counted(len(goal.names), "class")
    notes = [f"{counted(rows, 'row')}, {counted(len(features), 'column')}; target {answers.name}, read as {kind}"]
    notes[0] += " (--target-type changes that)" if answers.numeric and target_type is None else ""
    problem = Problem([table.columns[at] for at in features], identifiers, goal, numeric == "mdl", notes + table.notes)
    if names := [
        column.name or "the column with no name"
        for column, flag in zip(problem.columns, identifiers, strict=True)
        if flag
    ]:
        problem.notes.append(
            "set apart as identifiers, or as having too many values for the rows, unless --categorical or"
            f" --keep-numeric names them: {listed(names)}"
        )
    return problem


def _usual_target(table: Table) -> int:
    last = max(set(range(len(table.columns))) - table.ignored - table.dropped, default=0)
    return last if table.target is None else table.target


def _are_classes(whole_numbers: Column) -> bool:
    """They recur; and they are few, or called a label, or codes from 0 or 1 of which none is rare."""
    sizes, values = np.bincount(whole_numbers.values), arrays.to_numpy(whole_numbers.categories)
    if len(values) > max(len(whole_numbers.values) / 2, 2):
        return False
    is_called_label = name_key(whole_numbers.name) in LABEL_NAMES[0] and len(values) <= limits.MAX_TABLE_CLASSES
    are_codes = values[0] in (0, 1) and values[-1] - values[0] == len(values) - 1 and len(values) <= MOST_CODES
    return len(values) <= FEW_CLASSES or is_called_label or bool(are_codes and sizes.min() >= max(sizes.mean() / 4, 2))


def _target(column: Column, table: Table, kind: str | None, from_file: bool) -> Target:
    if column.missing.any():
        place = table.place(int(column.missing.argmax()))
        raise InputError(f"{place}: the target {column.name} is missing; fill it in, or add --skip-unlabelled")
    if kind is None and column.numeric and column.name not in table.declared_numeric and whole(column.values):
        classes = column.as_categories()
        column = classes if _are_classes(classes) else column
    if kind == "numeric" and not column.numeric:
        raise InputError(f"{table.name}: the target {column.name} does not hold numbers; leave out --target-type")
    if column.numeric and kind != "classes":
        if not np.abs(column.values).max() < 1e150 or np.ptp(column.values) == 0:
            raise InputError(f"{table.name}: the target {column.name} is constant or infinite; give another --target")
        return Quantity(column.values)
    column = column.as_categories()
    used = np.bincount(column.values) > 0
    if not used.all() or len(used) < len(column.categories):
        column = Column(
            column.name, (np.cumsum(used) - 1)[column.values], arrays.take(column.categories, np.flatnonzero(used))
        )
    names = column.categories.to_pylist()
    if len(names) < 2:
        raise InputError(
            f"{table.name}: the target {column.name} has only one class ({names[0]}); give another --target"
        )
    if len(names) > limits.MAX_TABLE_CLASSES or (from_file and kind is None and is_identifier(column)):
        raise InputError(
            f"{table.name}: the target {column.name} has {len(names):,} classes in {len(column.values):,} rows, like an"
            f" identifier (the limit is {limits.MAX_TABLE_CLASSES:,}); give another --target"
        )
    return Classes(column.values.astype(np.min_scalar_type(len(names))), names)
