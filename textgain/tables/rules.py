"""The four split rules: how each splits a column, and how it picks among the columns."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from textgain.scoring.measures import first_least, rounded
from textgain.tables.splits import Split, Splitter
from textgain.tables.targets import Target


@dataclass(frozen=True)
class Rule:
    title: str
    split: Callable[[Splitter, bool], Split | None]  # of the column, and whether numbers are cut by MDL
    measure: Callable[[Target], str]
    above_mean_gain: bool = False

    def pick(self, splits: Mapping[int, Split | None], target: Target) -> int | None:
        """The best column that splits the rows at all. In a tie, the first."""
        real = {at: split.scores for at, split in splits.items() if split and split.size > 1}
        if real and self.above_mean_gain:
            mean = rounded(np.mean([scores[target.lead] for scores in real.values()]))
            real = {at: scores for at, scores in real.items() if rounded(scores[target.lead]) >= mean}
        measure = self.measure(target)
        losses = [scores["log_p"] if measure == target.statistic else -scores[measure] for scores in real.values()]
        return list(real)[first_least(np.array(losses))] if real else None


RULES = {
    "id3": Rule("ID3", Splitter.by_value, lambda target: target.lead),
    "c45": Rule("C4.5", Splitter.by_value, lambda _: "gain_ratio", above_mean_gain=True),
    "cart": Rule("CART", lambda splitter, _: splitter.in_two(), lambda target: target.two_way),
    "chaid": Rule("CHAID", lambda splitter, _: splitter.by_significance(), lambda target: target.statistic),
}
