"""One grower for ID3, C4.5, CART and CHAID. There is no pruning, and there are no ensembles."""

from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textgain._utils import arrays, limits
from textgain._utils.arrays import Ints
from textgain._utils.errors import InputError, check_choice, check_whole
from textgain._utils.parallel import thread_map
from textgain._utils.wording import no_effect
from textgain.tables import drawing
from textgain.tables.columns import Column
from textgain.tables.problem import Problem, pose
from textgain.tables.reading import load_table
from textgain.tables.rules import RULES
from textgain.tables.splits import Split, Splitter
from textgain.tables.table import TableOptions

ALPHA = 0.05
THREADED_ROWS = 20_000


@dataclass
class Node:
    rows: int
    summary: dict[str, Any]  # the prediction, and any class counts
    column: int = -1
    split: Split | None = None
    children: list[int] = field(default_factory=list)  # positions in the tree's list of nodes


class DecisionTree:
    """A decision tree, or a regression tree if the target is numeric.

    algorithm : "id3", "c45", "cart" or "chaid".
    max_depth, min_leaf : the most splits above a leaf, and the fewest rows in one.
    alpha : CHAID splits only where the adjusted p-value is at most this.

    >>> tree = DecisionTree("id3").fit("corpora/weather.tsv")
    >>> tree.predict({"Outlook": ["sunny", "fog"], "Humidity": ["high"] * 2, "Windy": ["true"] * 2}).tolist()
    ['no', 'yes']
    """

    def __init__(
        self, algorithm: str = "c45", *, max_depth: Any = None, min_leaf: int = 1, alpha: float = ALPHA
    ) -> None:
        check_choice("algorithm", algorithm, RULES)
        check_whole("min_leaf", min_leaf)
        if max_depth is not None:
            check_whole("max_depth", max_depth, 0, limits.MAX_DEPTH)
        if not 0 < alpha <= 1:
            raise InputError(f"alpha must be above 0 and at most 1; got {alpha}")
        self.algorithm, self.max_depth, self.min_leaf, self.alpha = algorithm, max_depth, min_leaf, alpha
        self.nodes: list[Node] = []

    def fit(self, table: Any, target: Any = None, **options: Any) -> Self:
        """Grow the tree. The arguments are as in `rank_columns`."""
        problem = pose(table, target, **options)
        self.columns = [replace(column, values=column.values[:0].copy()) for column in problem.columns]
        self.measure, self.notes = RULES[self.algorithm].measure(problem.target), problem.notes
        self.notes += no_effect(["alpha"] * (self.alpha != ALPHA and self.algorithm != "chaid"), "it is for chaid")
        if problem.mdl and self.algorithm in ("cart", "chaid"):
            self.notes += no_effect(["numeric"], f"{self.algorithm} cuts numbers by its own rule")
        self.nodes = []
        waiting: list[tuple[Node | None, Ints, int]] = [(None, np.arange(len(problem.target.values)), 0)]
        while waiting:
            parent, rows, depth = waiting.pop()
            if parent:
                parent.children.append(len(self.nodes))
            self.nodes.append(node := Node(len(rows), problem.target.take(rows).summary()))
            if depth != self.max_depth:
                self._choose(node, problem, rows)
            if node.split:
                if depth == limits.MAX_DEPTH:
                    raise InputError(f"the tree grows past {depth} levels; add --max-depth or --min-leaf")
                parts = _divide(rows, node.split.route(problem.columns[node.column].values[rows]), node.split.size)
                waiting += [(node, part, depth + 1) for part in reversed(parts)]
        if len(self.nodes) == 1 and self.max_depth != 0:
            chaid = self.algorithm == "chaid"
            self.notes.append(
                f"no split is significant at --alpha {self.alpha}" if chaid else "no one split gains anything"
            )
        return self

    def predict(self, table: Any, **reading: Any) -> Any:
        """A prediction a row. A value that a node has not seen gets that node's own prediction."""
        used = {node.column: self.columns[node.column] for node in self._grown() if node.split}
        named = [column.name for column in used.values() if not column.numeric]
        numeric = [column.name for column in used.values() if column.numeric]
        options = TableOptions.of(categorical=named, **reading)
        given = load_table(table, options, next(iter(named), None), numeric).columns
        if isinstance(table, np.ndarray | list) and len(given) != len(self.columns):
            raise InputError(f"the array has {len(given)} columns, but the tree was grown on {len(self.columns)}")
        values = {at: _like(column, given) for at, column in used.items()}
        reached = np.zeros(len(given[0].values), np.intp)
        waiting = [(0, np.arange(len(reached)))]
        while waiting:
            at, rows = waiting.pop()
            reached[rows], node = at, self.nodes[at]
            if node.split and len(rows):
                parts = _divide(rows, node.split.route(values[node.column][rows]), node.split.size)
                waiting += zip(node.children, parts, strict=True)
        return np.array([node.summary["prediction"] for node in self.nodes])[reached]

    def to_dict(self, at: int = 0) -> dict[str, Any]:
        """The tree as nested JSON values."""
        node = self._grown()[at]
        described = {"rows": node.rows, **node.summary}
        if node.split:
            column, scores = self.columns[node.column], node.split.scores
            described |= {"column": column.name, "measure": self.measure, "score": scores[self.measure]}
            described |= {"p_value": scores["p_value"]} if self.algorithm == "chaid" else {}
            branches = zip(drawing.branches(node.split, column), node.children, strict=True)
            described["children"] = [branch | self.to_dict(child) for branch, child in branches]
        return described

    def to_text(self) -> str:
        return drawing.as_text(self.to_dict())

    def to_dot(self) -> str:
        """The tree in Graphviz's language."""
        return drawing.as_dot(self.to_dict())

    def __repr__(self) -> str:
        return self.to_text() if self.nodes else f"DecisionTree({self.algorithm!r})"

    def _grown(self) -> list[Node]:
        if not self.nodes:
            raise InputError("the tree is not grown yet; call fit first")
        return self.nodes

    def _choose(self, node: Node, problem: Problem, rows: Ints) -> None:
        rule, target = RULES[self.algorithm], problem.target.take(rows)
        if len(rows) < 2 * self.min_leaf or np.ptp(target.values) == 0:
            return
        wanted = (target.two_way if self.algorithm == "cart" else target.lead,)

        def candidate(at: int) -> Split | None:
            split = rule.split(Splitter(problem.columns[at].take(rows), target, self.min_leaf, wanted), problem.mdl)
            return split if split and split.scores["smallest"] >= self.min_leaf else None

        found = (thread_map if len(rows) > THREADED_ROWS else map)(candidate, problem.usable)
        splits = dict(zip(problem.usable, found, strict=True))
        best = rule.pick(splits, target)
        if best is None or (split := splits[best]) is None:
            return
        # CART goes on through a split that gains nothing, since the next may: as in exclusive or.
        gains = split.scores[target.lead] > 0 or self.algorithm == "cart"
        if gains and (self.algorithm != "chaid" or split.scores["p_value"] <= self.alpha):
            node.column, node.split = best, split


def _divide(rows: Ints, branches: Ints, size: int) -> list[Ints]:
    """The rows of each branch, leaving out those of branch −1."""
    ends = np.cumsum(np.bincount(branches + 1, minlength=size + 1))
    return np.split(rows[np.argsort(branches, kind="stable")], ends[:-1])[1:]


def _like(trained: Column, given: list[Column]) -> Ints:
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
        fold = pa.bool_() in (new.type, known.type)
        new, known = (
            pc.utf8_lower(text) if fold else text for text in (new.cast("large_string"), known.cast("large_string"))
        )
    codes = arrays.find(new, known)
    return np.append(np.where(codes < 0, len(known) + 1, codes), [len(known)])[column.values]
