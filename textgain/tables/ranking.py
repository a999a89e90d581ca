"""Rank a table's columns, or search for a subset of them."""

from collections.abc import Iterable
from functools import partial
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
from textgain.tables.frames import TableLike
from textgain.tables.options import ColumnOptions, TableOptions, TableParameters, TargetLike
from textgain.tables.problem import Problem, read_problem
from textgain.tables.rules import RULES
from textgain.tables.significance import allowing_for_the_search
from textgain.tables.splits import Split, Splitter
from textgain.tables.targets import Quantity
from textgain.trimming.search import SEARCHES, Step, search


@takes(ColumnOptions, FileOptions)
def rank_columns(
    table: TableLike, target: TargetLike = None, *, sort: str | None = None, **options: Unpack[TableParameters]
) -> Results:
    """Every split criterion for every column, best first, with identifier columns last.

    Parameters
    ----------
    table : a path, a pandas, Polars or Arrow table, or a dict of columns.
    target : a column's name or 1-based number, or the values themselves; the last column by default.
    sort : the measure to rank by; gain, or variance_reduction for a numeric target, by default.

    >>> [(row["column"], round(row["gain"], 3)) for row in rank_columns("corpora/weather.tsv")[:2]]
    [('Outlook', 0.247), ('Humidity', 0.152)]
    """
    problem = read_problem(table, target, built_from(TableOptions, options))
    goal, measure = problem.target, sort_key(problem, sort, "sort")

    found = column_map(partial(_splits_by_rule, problem), range(len(problem.columns)), len(goal.values))
    picks = {}
    for name, rule in RULES.items():
        splits = {at: found[at][name] for at in problem.usable if name in found[at]}
        best = rule.pick(splits, goal)
        picks[rule.title] = best if best is not None and splits[best].scores[goal.lead] else None

    def row(rank: int, at: int) -> Row:
        column, split, identifier = problem.columns[at], found[at]["id3"], problem.identifiers[at]
        cuts = [] if split.cuts is None else split.cuts.tolist()
        return {
            "rank": None if identifier else rank,
            "column": column.name,
            "type": "identifier" if identifier else "numeric" if column.numeric else "categorical",
            **{name: split.scores[name] for name in goal.measures},
            "cut": cuts if len(cuts) > 1 else next(iter(cuts), None),
            "missing": int(np.count_nonzero(column.missing)),
            "picked_by": [title for title, best in picks.items() if best == at],
        }

    order = ordered(problem, [splits["id3"] for splits in found], measure)
    rows = [row(rank, at) for rank, at in enumerate(order, 1)]
    chosen = ", ".join(f"{title} {'none' if at is None else problem.columns[at].name}" for title, at in picks.items())
    return Results(rows, list(rows[0]), [*problem.notes, f"first split: {chosen}"])


@takes(ColumnOptions, FileOptions)
def search_columns(
    table: TableLike,
    target: TargetLike = None,
    *,
    direction: str = "forward",
    k: int | None = None,
    **options: Unpack[TableParameters],
) -> Results:
    """Search for the subset of at most k columns with the best joint gain. A row is a step.

    The last row's `subset` is the result.

    Parameters
    ----------
    table, target : as in `rank_columns`.
    direction : "forward", "backward" or "bidirectional".
    k : the most columns in the subset; by default, as many as add gain.

    >>> search_columns("corpora/weather.tsv")[-1]["subset"]
    ['Outlook', 'Humidity', 'Windy']
    """
    check_choice("direction", direction, SEARCHES)
    problem = read_problem(table, target, built_from(TableOptions, options))
    evaluator = JointGain(problem, own_splits(problem))
    chosen, steps = evaluator.search(direction, k)
    names, measure = [problem.columns[at].name for at in evaluator.columns], problem.target.lead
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
    return Results(rows, list(rows[0]), [*problem.notes, result])


def _splits_by_rule(problem: Problem, at: int) -> dict[str, Split]:
    """Under each rule that can split the column. ID3's split is the one that the ranking shows."""
    if problem.identifiers[at]:
        return {"id3": own_split(problem, at)}
    column = problem.columns[at]
    splitter = Splitter(column, problem.target)
    by_value = allowing_for_the_search(splitter.by_value(problem.mdl), column, problem.target)
    splits = {"id3": by_value, "c45": by_value, "cart": splitter.in_two(), "chaid": splitter.by_significance()}
    return {name: split for name, split in splits.items() if split}


def sort_key(problem: Problem, name: str | None, parameter: str) -> str:
    measure = problem.target.lead if name is None else str(name).lower().replace("-", "_")
    check_choice(parameter, measure, problem.target.measures)
    return measure


def own_split(problem: Problem, at: int) -> Split:
    column, target = problem.columns[at], problem.target
    if not problem.identifiers[at]:
        split = Splitter(column, target, measures=[target.lead]).by_value(problem.mdl)
        return allowing_for_the_search(split, column, target)
    column = column.as_categories()
    bins = np.arange(len(column.categories) + 1)
    return Split(None, bins, bins, target.scores_of_parts(column.values, len(bins)))


def own_splits(problem: Problem) -> list[Split]:
    return column_map(partial(own_split, problem), range(len(problem.columns)), len(problem.target.values))


def ordered(problem: Problem, splits: list[Split], measure: str) -> list[int]:
    """The columns, best first and identifiers last. Ties keep the table's order."""
    losses = [split.scores["log_p"] if measure == "p_value" else -split.scores[measure] for split in splits]
    return np.lexsort((rounded(np.maximum(losses, -1e300)), np.array(problem.identifiers))).tolist()


class JointGain:
    """Evaluates a subset of the usable columns by the gain of the partition that they make together."""

    def __init__(self, problem: Problem, splits: list[Split]) -> None:
        self.target = problem.target
        self.columns = ordered(problem, splits, self.target.lead)[: len(problem.usable)]
        self.size = len(self.columns)
        self.parts = [splits[at].route(problem.columns[at].values) for at in self.columns]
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
