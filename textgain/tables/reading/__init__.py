"""Reading: from a file or a data frame to typed columns and a target, and which columns may explain that target."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from textgain._utils import arrays, limits
from textgain._utils.errors import InputError
from textgain._utils.parallel import column_map
from textgain._utils.wording import Caution, counted, largest_classes, listed, option
from textgain.corpus.inputs import one_column
from textgain.corpus.options import ColumnName, as_list
from textgain.corpus.records import LABEL_NAMES, name_key
from textgain.tables.options import TableOptions, TargetLike
from textgain.tables.reading.column_types import CellParser, Schema
from textgain.tables.reading.sources import TableLike, column_of, is_pandas, load_table, named_columns
from textgain.tables.reading.table import Column, Table, count_distinct, is_identifier, whole
from textgain.tables.reading.targets import Classes, Quantity, Target

Wanted = ColumnName | Column | None  # the target: a column of the table, its values, or the last column

FEW_CLASSES, MOST_CODES = 20, 64
MOST_IN_DOUBT = 100  # different whole numbers, which may be classes or amounts
FEW_VALUES = 10
SMALL_SET, ROWS_A_VALUE = 20, 5  # such as the months: so many values are few too, if they have so many rows each
LEAST_CHANCE = 0.03  # of the target's impurity
FOOTER_ROWS, FEWEST_SUMMED = 3, 5  # where totals are looked for, and the rows that must stand above them


@dataclass
class TrainingTable:
    """The columns that may explain a target, and that target."""

    columns: list[Column]
    identifiers: list[bool]  # for each column, whether it is set apart
    target: Target
    mdl: bool
    notes: list[str]
    schema: Schema
    all_names: list[str]  # with the target and the columns that are left out, as the user numbers them

    @property
    def usable(self) -> list[int]:
        return [at for at, identifier in enumerate(self.identifiers) if not identifier]

    @property
    def usable_columns(self) -> dict[int, Column]:
        return {at: self.columns[at] for at in self.usable}


def read_training_table(
    data: TableLike, target: TargetLike, options: TableOptions, can_skip: bool = True
) -> TrainingTable:
    """Read a table and its target. `can_skip` says whether the caller takes `skip_unlabelled`, to advise it."""
    from_file = isinstance(data, str | os.PathLike)
    wanted, options = _by_position(data, target, options)
    table, schema = _read_rows(data, wanted, options)
    position, answers = _find_target(table, wanted, options)
    if options.skip_footer is None:
        _check_totals(table, has_target=position is not None)
    if target is None and answers.numeric and is_identifier(answers):
        raise InputError(
            f"{table.name}: the last column, {answers.name}, numbers the rows; name the {option('target')}"
        )
    features = _features(table, position, from_file)
    if answers.missing.any():
        way_out = "fill it in, or " + (f"add {option(skip_unlabelled=True)}" if can_skip else "leave out such rows")
        raise InputError(
            f"{table.place(int(answers.missing.argmax()))}: the target {answers.name} is missing; {way_out}"
        )
    is_declared = position is not None and table.fields[position].kind == "numeric"
    goal = _target(answers, table, options.target_type, from_file, is_declared)
    if options.numeric == "mdl" and isinstance(goal, Quantity):
        way_out = f"add {option(target_type='classes')}"
        raise InputError(f"{option(numeric='mdl')} needs classes, and {answers.name} is numeric; {way_out}")

    columns, identifiers = [table.columns[at] for at in features], _set_apart(table, features, goal)
    kind = "a number" if isinstance(goal, Quantity) else counted(len(goal.names), "class")
    summary = f"{counted(table.rows, 'row')}, {counted(len(columns), 'column')}; target {answers.name}, read as {kind}"
    if answers.numeric and options.target_type is None:
        summary += f" ({option('target_type')} changes that)"
    apart = [column for column, is_apart in zip(columns, identifiers, strict=True) if is_apart]
    sizes = [] if isinstance(goal, Quantity) else [f"classes: {largest_classes(goal.summary()['counts'])}"]
    notes = [summary, *sizes, *table.notes, *_apart_notes(apart)]
    return TrainingTable(columns, identifiers, goal, options.numeric == "mdl", notes, schema, table.names)


def _by_position(data: TableLike, target: TargetLike, options: TableOptions) -> tuple[Wanted, TableOptions]:
    """Turn the numbers that a data frame has for names into positions, in the target and the options alike."""
    titles = [title for title, _ in named_columns(data)] if is_pandas(data) or isinstance(data, Mapping) else []
    numbered = {str(title): at for at, title in enumerate(titles, 1) if isinstance(title, int | np.integer)}

    def placed(names: object) -> list[ColumnName]:
        return [numbered.get(str(name), name) for name in as_list(names)]

    drop, categorical, keep_numeric = map(placed, (options.drop, options.categorical, options.keep_numeric))
    options = replace(options, drop=drop, categorical=categorical, keep_numeric=keep_numeric)
    if numbered:
        options = replace(options, where={str(placed(name)[0]): own for name, own in options.conditions.items()})
    if isinstance(target, str | int | np.integer):
        return placed(target)[0], options
    return None if target is None else _column_of_values(target), options


def _read_rows(data: TableLike, wanted: Wanted, options: TableOptions) -> tuple[Table, Schema]:
    table = load_table(data, replace(options, known_columns=(wanted,) if isinstance(wanted, str) else ()))
    if options.skip_unlabelled and table.is_text and not isinstance(wanted, Column):
        # Such rows go first, since a note below the table must have no say in the types.
        answers = table.columns[table.target_position(wanted)]
        is_empty = arrays.is_blank(answers.categories)[answers.values]
        if is_empty.any() and not is_empty.all():
            table.skip(is_empty)
            table.columns = [column.without_unused_categories() for column in table.columns]
    schema = CellParser(table, options).parse()
    if options.dedupe:
        if isinstance(wanted, Column):
            raise InputError("dedupe compares whole rows, so the target must be a column of the table")
        table.drop_duplicates()
    if not table.rows:
        raise InputError(f"{table.name}: the table is empty; it needs rows of data")
    return table, schema


def _find_target(table: Table, wanted: Wanted, options: TableOptions) -> tuple[int | None, Column]:
    """Find the target's position, if it is in the table, and its values. Skip the rows without one, if asked to."""
    if isinstance(wanted, Column):
        position, answers = None, wanted
    else:
        position = table.target_position(wanted)
        answers = table.columns[position]
    if len(answers.values) != table.rows:
        raise InputError(f"the table has {table.rows:,} rows, but the target has {len(answers.values):,} values")
    if position in table.dropped:
        raise _unfit(table, f"{option('drop')} names the target, {answers.name}")
    if options.skip_unlabelled and answers.missing.any():
        if answers.missing.all():
            raise _unfit(table, f"the target {answers.name} is missing in every row")
        table.skip(answers.missing)
        answers = answers.take(np.flatnonzero(~answers.missing))
    if table.skipped_rows:
        table.notes.append(f"{counted(table.skipped_rows, 'row')} without a target skipped")
    return position, answers


def _column_of_values(target: object) -> Column:
    if not hasattr(target, "__iter__"):
        if not hasattr(target, "__array__"):
            raise InputError(f"the target must be a column's name or number, or a value for each row; got {target!r}")
        target = np.asarray(target)
    target = one_column(target, "the target")
    return column_of(str(getattr(target, "name", None) or "y"), target)


def _check_totals(table: Table, has_target: bool) -> None:
    """Refuse a row near the end in which a number is the sum of those above it, and dwarfs them."""
    start = max(table.rows - FOOTER_ROWS, FEWEST_SUMMED)
    for column in (table.columns[at] for at in table.remaining if table.columns[at].numeric):
        values = column.values
        # The first rows rule out most columns without a full pass.
        for row in start + np.flatnonzero(np.abs(values[start:]) > 2 * np.fmax.reduce(np.abs(values[:start][:100]))):
            above, total = values[:row][np.isfinite(values[:row])], values[row]
            if abs(total) > 2 * np.abs(above).max(initial=0) and np.isclose(above.sum(), total, 1e-4, 0):
                fault = f"{table.place(int(row))}: this looks like a row of totals, as it sums up {column.name}"
                if has_target:
                    ways_out = f"{option(skip_footer=int(table.rows - row))}, or {option(skip_footer=0)} to keep it"
                    raise InputError(f"{fault}; add {ways_out}")
                table.notes.append(Caution(f"{fault}; leave it out of the table and the target"))
                return


def _unfit(table: Table, fault: str) -> InputError:
    return InputError(f"{table.name}: {fault}; give another {option('target')}")


def _target(column: Column, table: Table, target_type: str | None, from_file: bool, is_declared: bool) -> Target:
    """Take a column as classes or as a number, if it can be a target at all."""
    subject, has_numbers = f"the target {column.name}", column.numeric and not column.is_date
    if target_type == "numeric" and not has_numbers:
        raise InputError(f"{table.name}: {subject} does not hold numbers; leave out {option('target_type')}")
    has_fractions = has_numbers and not whole(column.values)
    if has_numbers and target_type != "classes":
        is_amount = target_type == "numeric" or has_fractions or is_declared
        if is_amount or not _are_classes(column.as_categories()):
            if not np.abs(column.values).max() < 1e150 or np.ptp(column.values) == 0:
                raise _unfit(table, f"{subject} is constant or infinite")
            return Quantity(column.values)
    column = column.as_categories().without_unused_categories()
    names, most = column.categories.to_pylist(), limits.MAX_TABLE_CLASSES
    if len(names) < 2:
        raise _unfit(table, f"{subject} has only one class ({names[0]})")
    if has_fractions and len(names) > FEW_CLASSES and is_identifier(column):
        raise InputError(
            f"{table.name}: {subject} is continuous, and has no classes; give {option(target_type='numeric')}"
        )
    if len(names) > most or (from_file and target_type is None and is_identifier(column)):
        sizes = f"{len(names):,} classes in {table.rows:,} rows"
        raise _unfit(table, f"{subject} has {sizes}, like an identifier (the limit is {most:,})")
    return Classes(column.values.astype(np.min_scalar_type(len(names))), names)


def _are_classes(whole_numbers: Column) -> bool:
    """Tell whether whole numbers recur, and are few, or called a label, or codes from 0 or 1 of which none is rare."""
    sizes, values = np.bincount(whole_numbers.values), arrays.to_numpy(whole_numbers.categories)
    if len(values) > max(len(whole_numbers.values) / 2, 2):
        return False
    is_called_label = name_key(whole_numbers.name) in LABEL_NAMES[0] and len(values) <= limits.MAX_TABLE_CLASSES
    are_codes = values[0] in (0, 1) and values[-1] - values[0] == len(values) - 1 and len(values) <= MOST_CODES
    return len(values) <= FEW_CLASSES or is_called_label or bool(are_codes and sizes.min() >= max(sizes.mean() / 4, 2))


def may_be_classes(target: Quantity) -> bool:
    """Tell whether numbers that were taken as amounts could as well be classes: whole, recurring, and few or codes."""
    values, different = target.values, count_distinct(target.values)
    # Both bounds lie well past those of `_are_classes`, so that a few rows more or less cannot cross both.
    are_few_or_codes = different <= MOST_IN_DOUBT or (values.min() == 0 and values.max() == different - 1)
    return whole(values) and different <= 2 / 3 * len(values) and are_few_or_codes


def _features(table: Table, target: int | None, from_file: bool) -> list[int]:
    features = [at for at in table.remaining if at != target]
    if ignored := [own.name for at, own in enumerate(table.fields) if own.role == "ignored" and at != target]:
        table.notes.append(f"left out, as the file marks them as an index or as no feature: {listed(ignored)}")
    if not features and table.dropped:
        raise InputError(f"{table.name}: {option('drop')} leaves no column but the target; drop fewer")
    if not features:
        way_out = (
            f"if the cells are not cut apart, add {option('delimiter')}" if from_file else "give one beside the target"
        )
        raise InputError(f"{table.name}: there is only one column; {way_out}")
    return features


def _set_apart(table: Table, features: list[int], target: Target) -> list[bool]:
    """Mark the columns that would score well only because they tell the rows apart, unless the user names them."""
    for at in sorted(table.kept_numeric - table.categorical):
        if not table.columns[at].numeric:
            raise InputError(
                f"{table.name}: {option('keep_numeric')} names {table.names[at]}, which is no number;"
                f" use {option('categorical')} for it"
            )
    named = table.categorical | table.kept_numeric

    def is_set_apart(at: int) -> bool:
        column = table.columns[at]
        return at not in named and (is_identifier(column) or _has_too_many_values(column, target))

    return column_map(is_set_apart, features, len(target.values))


def _has_too_many_values(column: Column, target: Target) -> bool:
    """Tell whether chance alone would give the column half of its gain or more, and that is no trifle.

    With V values dealt blindly to N rows, a column removes (V − 1) / (N − 1) of the target's Gini impurity or
    variance on average, whatever the sizes of the parts.
    """
    rows = len(column.values)
    if column.numeric or len(column.categories) < max(FEW_VALUES, LEAST_CHANCE * rows):
        return False
    values = count_distinct(column.values)
    by_chance = (values - 1) / max(rows - 1, 1)
    is_small_set = values <= FEW_VALUES or values <= min(SMALL_SET, rows / ROWS_A_VALUE)
    if is_small_set or by_chance < LEAST_CHANCE:
        return False
    removed = target.scores_of_parts(column.values, len(column.categories) + 1)[target.two_way]
    whole_impurity = target.loss(target.sums(np.zeros((1, rows), np.intp), 1), target.two_way).item() / rows
    return bool(removed <= 2 * by_chance * whole_impurity)


def _apart_notes(columns: list[Column]) -> list[str]:
    def names(numeric: bool) -> str:
        return listed(column.name or "the column with no name" for column in columns if column.numeric == numeric)

    notes = []
    if texts := names(numeric=False):
        reason = "as identifiers, or as having too many values for the rows"
        notes.append(f"set apart {reason}, unless {option('categorical')} names them: {texts}")
    if numbers := names(numeric=True):
        notes.append(f"set apart as identifiers, unless {option('keep_numeric')} names them: {numbers}")
    return list(map(Caution, notes))
