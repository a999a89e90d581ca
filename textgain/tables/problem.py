"""A table's columns, set against its target."""

import os
from dataclasses import dataclass
from functools import partial

import numpy as np

from textgain._utils.errors import InputError
from textgain._utils.parallel import column_map
from textgain._utils.wording import counted, listed, option
from textgain.corpus.options import as_list
from textgain.tables.columns import Column
from textgain.tables.frames import TableLike, column_of, is_pandas, named_columns
from textgain.tables.identifiers import has_too_many_values, is_identifier
from textgain.tables.options import TableOptions, TargetLike
from textgain.tables.precedent import CellReading
from textgain.tables.reading import load_table
from textgain.tables.table import Table
from textgain.tables.target_reader import read_target
from textgain.tables.targets import Quantity, Target


@dataclass
class Problem:
    columns: list[Column]  # without the target
    identifiers: list[bool]  # for each column, whether it is set apart
    target: Target
    mdl: bool
    notes: list[str]
    reading: CellReading

    @property
    def usable(self) -> list[int]:
        return [at for at, identifier in enumerate(self.identifiers) if not identifier]


def read_problem(data: TableLike, target: TargetLike, options: TableOptions, can_skip: bool = True) -> Problem:
    """`can_skip` is whether the caller takes `skip_unlabelled`, so that an error may advise it."""
    from_file = isinstance(data, str | os.PathLike)
    wanted = _name_or_column(target, data)
    skips_by = None
    if options.skip_unlabelled and not isinstance(wanted, Column):
        skips_by = partial(Table.target_position, wanted=wanted)
    table = load_table(data, options, wanted if isinstance(wanted, str) else None, skips_by=skips_by)
    if options.dedupe:
        if isinstance(wanted, Column):
            raise InputError("dedupe compares whole rows, so the target must be a column of the table")
        table.drop_duplicates()
    if not table.rows:
        raise InputError(f"{table.name}: the table is empty; it needs rows of data")

    position, answers = _find_target(table, wanted)
    if options.skip_unlabelled and answers.missing.any():
        answers = _skip_unlabelled(table, answers)
    if table.skipped_rows:
        table.notes.append(f"{counted(table.skipped_rows, 'row')} without a target skipped")
    if target is None and answers.numeric and is_identifier(answers):
        way_out = f"name the {option('target')}"
        raise InputError(f"{table.name}: the last column, {answers.name}, numbers the rows; {way_out}")
    features = _features(table, position, from_file)
    goal = read_target(answers, table, options.target_type, from_file, can_skip)
    if options.numeric == "mdl" and isinstance(goal, Quantity):
        way_out = f"add {option(target_type='classes')}"
        raise InputError(f"{option(numeric='mdl')} needs classes, and {answers.name} is numeric; {way_out}")

    columns = [table.columns[at] for at in features]
    identifiers = _set_apart(table, features, goal, options)
    kind = "a number" if isinstance(goal, Quantity) else counted(len(goal.names), "class")
    summary = f"{counted(table.rows, 'row')}, {counted(len(columns), 'column')}; target {answers.name}, read as {kind}"
    if answers.numeric and options.target_type is None:
        summary += f" ({option('target_type')} changes that)"
    apart = [column for column, is_apart in zip(columns, identifiers, strict=True) if is_apart]
    notes = [summary, *table.notes, *_apart_notes(apart)]
    reading = CellReading(
        missing=options.missing_markers,
        label_case=options.label_case,
        decimal=options.decimal,
        column_marks=table.decimal_marks,
    )
    return Problem(columns, identifiers, goal, options.numeric == "mdl", notes, reading)


def _name_or_column(target: TargetLike, data: TableLike) -> str | int | Column | None:
    if target is None or isinstance(target, str):
        return target
    if isinstance(target, int | np.integer):  # a data frame may have numbers for names
        titles = [title for title, _ in named_columns(data)] if is_pandas(data) else []
        return titles.index(target) + 1 if target in titles else int(target)
    if not hasattr(target, "__iter__") and not hasattr(target, "__array__"):
        raise InputError(f"the target must be a column's name or number, or a value for each row; got {target!r}")
    shape: tuple[int, ...] = getattr(target, "shape", ())
    if len(shape) > 1:
        if shape[1:] != (1,):
            raise InputError(f"the target must be one column, not {shape[1]}")
        target = np.asarray(target).ravel()
    return column_of(str(getattr(target, "name", None) or "y"), target)


def _find_target(table: Table, wanted: str | int | Column | None) -> tuple[int | None, Column]:
    """Its position, if it is in the table, and its values."""
    if isinstance(wanted, Column):
        if len(wanted.values) != table.rows:
            raise InputError(f"the table has {table.rows:,} rows, but the target has {len(wanted.values):,} values")
        return None, wanted
    position = table.target_position(wanted)
    answers = table.columns[position]
    if position in table.dropped:
        way_out = f"give another {option('target')}"
        raise InputError(f"{table.name}: {option('drop')} names the target, {answers.name}; {way_out}")
    return position, answers


def _skip_unlabelled(table: Table, answers: Column) -> Column:
    if answers.missing.all():
        way_out = f"give another {option('target')}"
        raise InputError(f"{table.name}: the target {answers.name} is missing in every row; {way_out}")
    table.skip(answers.missing)
    return answers.take(np.flatnonzero(~answers.missing))


def _features(table: Table, target: int | None, from_file: bool) -> list[int]:
    features = [at for at in table.remaining if at != target]
    if ignored := [table.names[at] for at in sorted(table.ignored) if at != target]:
        table.notes.append(f"left out, as the file marks them as an index or as no feature: {listed(ignored)}")
    if not features and table.dropped:
        raise InputError(f"{table.name}: {option('drop')} leaves no column but the target; drop fewer")
    if not features:
        way_out = (
            f"if the cells are not cut apart, add {option('delimiter')}" if from_file else "give one beside the target"
        )
        raise InputError(f"{table.name}: there is only one column; {way_out}")
    return features


def _set_apart(table: Table, features: list[int], target: Target, options: TableOptions) -> list[bool]:
    """A column that the user has named never is."""
    kept_numeric = {table.position(name, "keep_numeric") for name in as_list(options.keep_numeric)}
    for at in sorted(kept_numeric - table.categorical):
        if not table.columns[at].numeric:
            raise InputError(
                f"{table.name}: {option('keep_numeric')} names {table.names[at]}, which is no number;"
                f" use {option('categorical')} for it"
            )
    named = table.categorical | kept_numeric

    def is_set_apart(at: int) -> bool:
        column = table.columns[at]
        return at not in named and (is_identifier(column) or has_too_many_values(column, target))

    return column_map(is_set_apart, features, len(target.values))


def _apart_notes(columns: list[Column]) -> list[str]:
    def names(numeric: bool) -> str:
        return listed(column.name or "the column with no name" for column in columns if column.numeric == numeric)

    notes = []
    if texts := names(numeric=False):
        reason = "as identifiers, or as having too many values for the rows"
        notes.append(f"set apart {reason}, unless {option('categorical')} names them: {texts}")
    if numbers := names(numeric=True):
        notes.append(f"set apart as identifiers, unless {option('keep_numeric')} names them: {numbers}")
    return notes
