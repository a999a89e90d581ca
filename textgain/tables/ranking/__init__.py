"""Ranking: score each of a table's columns against the target, or search for the best subset of them."""

from collections.abc import Iterable
from typing import Unpack

import numpy as np

from textgain._utils import arrays
from textgain._utils.arrays import Floats, Ints, random_marks
from textgain._utils.errors import check_choice, check_whole
from textgain._utils.parallel import column_map
from textgain._utils.results import Results, Row
from textgain._utils.settings import built_from, takes
from textgain.corpus.options import FileOptions
from textgain.scoring.measures import rounded
from textgain.tables.options import ColumnOptions, TableOptions, TableParameters, TargetLike
from textgain.tables.ranking.splits import RULES, Candidates, Split, Splitter, allowing_for_the_search, find_splits
from textgain.tables.reading import TrainingTable, read_training_table
from textgain.tables.reading.sources import TableLike
from textgain.tables.reading.table import Column, iso_dates
from textgain.tables.reading.targets import Quantity
from textgain.trimming.search import SEARCHES, Step, search


@takes(ColumnOptions, FileOptions)
def rank_columns(
    table: TableLike, target: TargetLike = None, *, sort: str | None = None, **options: Unpack[TableParameters]
) -> Results:
    """Rank a table's columns by how well each explains the target.

    Parameters
    ----------
    table : path, data frame, dict of columns or 2-D array
        A file in any format, or a pandas, Polars or Arrow table.
    target : str, int or array-like, default=None
        A column's name or 1-based number, or the values themselves. By default, the last column.
    sort : str, default=None
        The measure to rank by. By default "gain", or "variance_reduction" for a numeric target.

    Returns
    -------
    Results
        A row for each column, best first and identifiers last: its `rank`, `column` and `type`, every measure, its
        `cut`, its number of `missing` cells, and under `picked_by` the algorithms that would split on it first.

    Examples
    --------
    >>> [(row["column"], round(row["gain"], 3)) for row in rank_columns("corpora/weather.tsv")[:2]]
    [('Outlook', 0.247), ('Humidity', 0.152)]
    """
    dataset = read_training_table(table, target, built_from(TableOptions, options))
    goal, measure = dataset.target, sort_key(dataset, sort, "sort")

    ways = list(dict.fromkeys(rule.split for rule in RULES.values()))
    found = dict(zip(ways, find_splits(dataset.usable_columns, goal, ways, dataset.mdl), strict=True))
    splits = _shown_splits(dataset, found[Splitter.by_value])
    picks = {rule.title: rule.pick(found[rule.split], goal)[0] for rule in RULES.values()}

    def row(rank: int, at: int) -> Row:
        column, split, identifier = dataset.columns[at], splits[at], dataset.identifiers[at]
        return {
            "rank": None if identifier else rank,
            "column": column.name,
            "type": "identifier" if identifier else column.kind,
            **{name: split.scores[name] for name in goal.measures},
            "cut": cut_of(split, column),
            "missing": int(np.count_nonzero(column.missing)),
            "picked_by": [title for title, best in picks.items() if best == at],
        }

    rows = [row(rank, at) for rank, at in enumerate(ordered(dataset, splits, measure), 1)]
    chosen = ", ".join(f"{title} {'none' if at is None else dataset.columns[at].name}" for title, at in picks.items())
    return Results(rows, list(rows[0]), [*dataset.notes, f"first split: {chosen}"])


@takes(ColumnOptions, FileOptions)
def search_columns(
    table: TableLike,
    target: TargetLike = None,
    *,
    direction: str = "forward",
    k: int | None = None,
    **options: Unpack[TableParameters],
) -> Results:
    """Search for the subset of columns that explains the target best together.

    Parameters
    ----------
    table : path, data frame, dict of columns or 2-D array
        A file in any format, or a pandas, Polars or Arrow table.
    target : str, int or array-like, default=None
        A column's name or 1-based number, or the values themselves. By default, the last column.
    direction : {"forward", "backward", "bidirectional"}, default="forward"
        Whether to add columns, to drop them, or to do both in turn.
    k : int, default=None
        The most columns in the subset. By default, as many as add gain.

    Returns
    -------
    Results
        A row for each step, with the joint gain after it. The last row's `subset` is the result.

    Examples
    --------
    >>> search_columns("corpora/weather.tsv")[-1]["subset"]
    ['Outlook', 'Humidity', 'Windy']
    """
    check_choice("direction", direction, SEARCHES)
    dataset = read_training_table(table, target, built_from(TableOptions, options))
    evaluator = JointGain(dataset, ranked_splits(dataset))
    chosen, steps = evaluator.search(direction, k)
    names, measure = [dataset.columns[at].name for at in evaluator.columns], dataset.target.lead
    is_backward = direction == "backward"
    subset = list(range(evaluator.size)) if is_backward else []

    def row(number: int, action: str, column: str | None) -> Row:
        state: Row = {measure: evaluator.gain(subset), "subset": [names[at] for at in subset]}
        return {"step": number, "action": action, "column": column, **state}

    rows = [row(0, "start", None)] if is_backward or not steps else []
    for number, step in enumerate(steps, 1):
        if step.added:
            subset.append(step.feature)
        elif is_backward:  # a bidirectional search drops only columns that it has not added
            subset.remove(step.feature)
        rows.append(row(number, "add" if step.added else "drop", names[step.feature]))
    result = f"chosen: {', '.join(names[at] for at in chosen) or 'none, as no column adds gain'}"
    return Results(rows, list(rows[0]), [*dataset.notes, result])


def cut_of(split: Split, column: Column) -> float | str | list[float] | list[str] | None:
    cuts = [] if split.cuts is None else iso_dates(split.cuts) if column.is_date else split.cuts.tolist()
    return cuts if len(cuts) > 1 else next(iter(cuts), None)


def sort_key(dataset: TrainingTable, name: str | None, parameter: str) -> str:
    measure = dataset.target.lead if name is None else str(name).lower().replace("-", "_")
    check_choice(parameter, measure, dataset.target.measures)
    return measure


def _shown_splits(dataset: TrainingTable, by_value: Candidates) -> list[Split]:
    """Give the split of each column that the ranking shows."""

    def shown(at: int) -> Split:
        column, target = dataset.columns[at], dataset.target
        if not dataset.identifiers[at]:
            return allowing_for_the_search(by_value.split(at), column, target)
        column = column.as_categories()
        bins = np.arange(len(column.categories) + 1)
        return Split(None, bins, bins, target.scores_of_parts(column.values, len(bins)))

    return column_map(shown, range(len(dataset.columns)), len(dataset.target.values))


def ranked_splits(dataset: TrainingTable) -> list[Split]:
    (by_value,) = find_splits(dataset.usable_columns, dataset.target, [Splitter.by_value], dataset.mdl)
    return _shown_splits(dataset, by_value)


def ordered(dataset: TrainingTable, splits: list[Split], measure: str) -> list[int]:
    """Order the columns, best first and identifiers last. Ties keep the table's order."""
    losses = [split.scores["log_p"] if measure == "p_value" else -split.scores[measure] for split in splits]
    return np.lexsort((rounded(np.maximum(losses, -1e300)), np.array(dataset.identifiers))).tolist()


class JointGain:
    """Evaluates a subset of the usable columns by the gain of the partition that they make together."""

    def __init__(self, dataset: TrainingTable, splits: list[Split]) -> None:
        self.target = dataset.target
        self.columns = ordered(dataset, splits, self.target.lead)[: len(dataset.usable)]
        self.size = len(self.columns)
        self.parts = [splits[at].route(dataset.columns[at].values) for at in self.columns]
        starts = arrays.offsets_of([splits[at].size for at in self.columns])
        self.marks = np.split(random_marks(int(starts[-1])), starts[1:-1])
        self.unit = float(self.target.values.var()) if isinstance(self.target, Quantity) else 1.0

    def search(self, direction: str, k: int | None) -> tuple[list[int], list[Step]]:
        if k is not None:
            check_whole("k", k)
        return search(self, direction, k)

    def subset(self, full: bool) -> "ColumnSubset":
        return ColumnSubset(self, set(range(self.size)) if full else set())

    def signatures(self, features: Iterable[int]) -> Ints:
        start = np.zeros(len(self.target.values), np.uint64)
        return sum((self.marks[at].take(self.parts[at]) for at in features), start)

    def gain_of(self, signatures: Ints) -> float:
        keys, parts = arrays.distinct(signatures)
        return self.target.scores_of_parts(parts, len(keys))[self.target.lead]

    def gain(self, features: Iterable[int]) -> float:
        return self.gain_of(self.signatures(features))


class ColumnSubset:
    """The columns that a search holds, and their joint gain."""

    def __init__(self, evaluator: JointGain, members: set[int]) -> None:
        self.evaluator, self.members = evaluator, members
        self.signatures = evaluator.signatures(members)
        self.gain = evaluator.gain_of(self.signatures)

    def changes(self, features: Ints) -> Floats:
        def gain(feature: int) -> float:
            return self.evaluator.gain_of(self._toggled(feature))

        gains = column_map(gain, features.tolist(), len(self.signatures))
        return (np.array(gains) - self.gain) / self.evaluator.unit

    def toggle(self, feature: int) -> None:
        self.signatures = self._toggled(feature)
        self.members ^= {feature}
        self.gain = self.evaluator.gain_of(self.signatures)

    def _toggled(self, feature: int) -> Ints:
        own = self.evaluator.signatures([feature])
        return self.signatures - own if feature in self.members else self.signatures + own
