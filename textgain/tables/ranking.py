"""Rank a table's columns, or search for a subset of them."""

from typing import Any

import numpy as np

from textgain._utils import arrays
from textgain._utils.arrays import Floats, Ints, random_marks
from textgain._utils.errors import check_choice, check_whole
from textgain._utils.parallel import thread_map
from textgain._utils.results import Results, Row
from textgain.scoring.measures import rounded
from textgain.tables.problem import Problem, pose
from textgain.tables.rules import RULES
from textgain.tables.significance import allowing_for_the_search
from textgain.tables.splits import Split, Splitter
from textgain.tables.targets import Quantity
from textgain.trimming.search.subset import SEARCHES, Step, search


def rank_columns(table: Any, target: Any = None, *, sort: str | None = None, **options: Any) -> Results:
    """Every split criterion for every column, best first, with identifier columns last.

    table : a path, a pandas, Polars or Arrow table, or a dict of columns.
    target : a column's name or 1-based number, or the values themselves; the last column by default.
    sort : the measure to rank by; gain, or variance_reduction for a numeric target, by default.
    options : numeric ("best" or "mdl"), categorical, keep_numeric, drop, target_type, and how to read a file.

    >>> [(row["column"], round(row["gain"], 3)) for row in rank_columns("corpora/weather.tsv")[:2]]
    [('Outlook', 0.247), ('Humidity', 0.152)]
    """
    problem = pose(table, target, **options)
    goal, measure = problem.target, sort_key(problem, sort)

    def examine(at: int) -> dict[str, Split | None]:
        if problem.identifiers[at]:
            return {"id3": own_split(problem, at)}
        splitter = Splitter(problem.columns[at], goal)
        splits = {name: rule.split(splitter, problem.mdl) for name, rule in RULES.items() if name != "c45"}
        own = allowing_for_the_search(splits["id3"], problem.columns[at], goal)  # type: ignore[arg-type]
        return splits | {"id3": own, "c45": own}

    found: list[Any] = list(thread_map(examine, range(len(problem.columns))))
    picks = {}
    for name, rule in RULES.items():
        best = rule.pick({at: found[at][name] for at in problem.usable}, goal)
        picks[rule.title] = best if best is not None and found[best][name].scores[goal.lead] else None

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


def search_columns(
    table: Any, target: Any = None, *, direction: str = "forward", k: Any = None, **options: Any
) -> Results:
    """Search for the subset of at most k columns with the best joint gain. A row is a step.

    The last row's `subset` is the result. The other arguments are as in `rank_columns`.

    >>> search_columns("corpora/weather.tsv")[-1]["subset"]
    ['Outlook', 'Humidity', 'Windy']
    """
    problem = pose(table, target, **options)
    evaluator = JointGain(problem, own_splits(problem))
    chosen, steps = evaluator.search(direction, k)
    names, measure = [problem.columns[at].name for at in evaluator.columns], problem.target.lead
    subset = list(range(evaluator.size)) if direction == "backward" else []
    rows = []
    for number, step in enumerate([None, *steps]):
        if step and (step.added or direction == "backward"):
            subset = [*subset, step.feature] if step.added else [at for at in subset if at != step.feature]
        if step or direction == "backward" or not steps:
            action = "start" if step is None else "add" if step.added else "drop"
            head = {"step": number, "action": action, "column": step and names[step.feature]}
            rows.append(head | {measure: evaluator.gain(subset), "subset": [names[at] for at in subset]})
    result = f"chosen: {', '.join(names[at] for at in chosen) or 'none, as no column adds gain'}"
    return Results(rows, list(rows[0]), [*problem.notes, result])


def sort_key(problem: Problem, name: str | None) -> str:
    measure = problem.target.lead if name is None else str(name).lower().replace("-", "_")
    check_choice("the measure to sort by", measure, problem.target.measures)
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
    return list(thread_map(lambda at: own_split(problem, at), range(len(problem.columns))))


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
        check_choice("search", direction, SEARCHES)
        if k is not None:
            check_whole("k", k)
        return search(self, direction, k)

    def subset(self, full: bool) -> "ColumnSubset":
        return ColumnSubset(self, set(range(self.size)) if full else set())

    def signatures(self, features: Any) -> Ints:
        start = np.zeros(len(self.target.values), np.uint64)
        return sum((self.marks[at].take(self.parts[at]) for at in features), start)

    def gain_of(self, signatures: Ints) -> float:
        keys, parts = arrays.distinct(signatures)
        return self.target.scores_of_parts(parts, len(keys))[self.target.lead]

    def gain(self, features: Any) -> float:
        return self.gain_of(self.signatures(features))


class ColumnSubset:
    def __init__(self, evaluator: JointGain, members: set[int]) -> None:
        self.evaluator, self.members = evaluator, members
        self.signatures = evaluator.signatures(members)
        self.gain = evaluator.gain_of(self.signatures)

    def changes(self, features: Ints) -> Floats:
        gains = thread_map(lambda feature: self.evaluator.gain_of(self._toggled(feature)), features.tolist())
        return (np.fromiter(gains, float) - self.gain) / self.evaluator.unit

    def toggle(self, feature: int) -> None:
        self.signatures = self._toggled(feature)
        self.members ^= {feature}
        self.gain = self.evaluator.gain_of(self.signatures)

    def _toggled(self, feature: int) -> Ints:
        own = self.evaluator.signatures([feature])
        return self.signatures - own if feature in self.members else self.signatures + own
