"""Columns that would score well only because they tell the rows apart."""

import re

import numpy as np

from textgain.tables.columns import Column, Values
from textgain.tables.numbers import whole
from textgain.tables.targets import Target

NEARLY_ALL = 0.9
FEWEST_ROWS = 5  # below this, any column looks like an identifier
FEW_VALUES = 10
SMALL_SET, ROWS_A_VALUE = 20, 5  # such as the months: so many values are few too, if they have so many rows each
LEAST_CHANCE = 0.03  # of the target's impurity
SHUFFLED_ROWS = 30
LONGEST_RUN = 400  # of years or ages, one a row
NUMBER_NAME = re.compile(r"^$|(^|[\W_])(?i:id)$|[a-z]I[dD]$|[编編序][号號]")


def is_identifier(column: Column) -> bool:
    """Whether nearly every row has a category of its own, or the numbers count the rows."""
    rows = len(column.values)
    if rows < FEWEST_ROWS:
        return False
    if column.numeric:
        return _numbers_the_rows(column)
    # A data frame can list categories that no row has.
    return len(column.categories) >= NEARLY_ALL * rows and _distinct(column.values) >= NEARLY_ALL * rows


def has_too_many_values(column: Column, target: Target) -> bool:
    """Whether chance alone would give the column half of its gain or more, and that is no trifle.

    With V values dealt blindly to N rows, a column removes (V − 1) / (N − 1) of the target's Gini impurity or
    variance on average, whatever the sizes of the parts.
    """
    rows = len(column.values)
    if column.numeric or len(column.categories) < max(FEW_VALUES, LEAST_CHANCE * rows):
        return False
    values = _distinct(column.values)
    by_chance = (values - 1) / max(rows - 1, 1)
    is_small_set = values <= FEW_VALUES or values <= min(SMALL_SET, rows / ROWS_A_VALUE)
    if is_small_set or by_chance < LEAST_CHANCE:
        return False
    removed = target.scores_of_parts(column.values, len(column.categories) + 1)[target.two_way]
    whole_impurity = target.loss(target.sums(np.zeros(rows, np.intp), 1), target.two_way)[0] / rows
    return bool(removed <= 2 * by_chance * whole_impurity)


def _numbers_the_rows(column: Column) -> bool:
    if not whole(np.nan_to_num(column.values[:100], posinf=0)):  # spares most columns a full pass
        return False
    rows, numbers = len(column.values), column.values[np.isfinite(column.values)]
    if len(numbers) < NEARLY_ALL * rows or not whole(numbers):
        return False
    span = np.ptp(numbers) + 1
    is_run = NEARLY_ALL * (span - 1) < rows <= span / NEARLY_ALL
    is_in_order = (np.diff(numbers) >= 0).mean() >= 0.8
    # Years and ages also come as runs, but not from 0 or 1, nor by the hundreds.
    counts_rows = is_run and (numbers.min() in (0, 1) or rows > LONGEST_RUN) and (is_in_order or rows >= SHUFFLED_ROWS)
    is_named = NUMBER_NAME.search(column.name) is not None
    return bool(counts_rows or is_named) and _distinct(numbers) >= (1 + NEARLY_ALL) / 2 * len(numbers)


def _distinct(values: Values) -> int:
    return 1 + int(np.count_nonzero(np.diff(np.sort(values))))
