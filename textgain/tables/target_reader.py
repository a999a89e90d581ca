"""Whether a column is classes or a number, and whether it can be a target at all."""

import numpy as np

from textgain._utils import arrays, limits
from textgain._utils.errors import InputError
from textgain._utils.wording import option
from textgain.corpus.names import LABEL_NAMES, name_key
from textgain.tables.columns import Column
from textgain.tables.identifiers import is_identifier
from textgain.tables.numbers import whole
from textgain.tables.table import Table
from textgain.tables.targets import Classes, Quantity, Target

FEW_CLASSES, MOST_CODES = 20, 64


def read_target(column: Column, table: Table, target_type: str | None, from_file: bool, can_skip: bool) -> Target:
    def unfit(fault: str) -> InputError:
        return InputError(f"{table.name}: the target {column.name} {fault}; give another {option('target')}")

    if column.missing.any():
        place = table.place(int(column.missing.argmax()))
        way_out = "fill it in, or " + (f"add {option(skip_unlabelled=True)}" if can_skip else "leave out such rows")
        raise InputError(f"{place}: the target {column.name} is missing; {way_out}")
    if target_type is None and column.numeric and column.name not in table.declared_numeric and whole(column.values):
        classes = column.as_categories()
        column = classes if _are_classes(classes) else column
    if target_type == "numeric" and not column.numeric:
        way_out = f"leave out {option('target_type')}"
        raise InputError(f"{table.name}: the target {column.name} does not hold numbers; {way_out}")
    if column.numeric and target_type != "classes":
        if not np.abs(column.values).max() < 1e150 or np.ptp(column.values) == 0:
            raise unfit("is constant or infinite")
        return Quantity(column.values)
    column = column.as_categories().without_unused_categories()
    names, most = column.categories.to_pylist(), limits.MAX_TABLE_CLASSES
    if len(names) < 2:
        raise unfit(f"has only one class ({names[0]})")
    if len(names) > most or (from_file and target_type is None and is_identifier(column)):
        rows = len(column.values)
        raise unfit(f"has {len(names):,} classes in {rows:,} rows, like an identifier (the limit is {most:,})")
    return Classes(column.values.astype(np.min_scalar_type(len(names))), names)


def _are_classes(whole_numbers: Column) -> bool:
    """They recur; and they are few, or called a label, or codes from 0 or 1 of which none is rare."""
    sizes, values = np.bincount(whole_numbers.values), arrays.to_numpy(whole_numbers.categories)
    if len(values) > max(len(whole_numbers.values) / 2, 2):
        return False
    is_called_label = name_key(whole_numbers.name) in LABEL_NAMES[0] and len(values) <= limits.MAX_TABLE_CLASSES
    are_codes = values[0] in (0, 1) and values[-1] - values[0] == len(values) - 1 and len(values) <= MOST_CODES
    return len(values) <= FEW_CLASSES or is_called_label or bool(are_codes and sizes.min() >= max(sizes.mean() / 4, 2))
