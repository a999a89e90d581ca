"""A stop list as a tokenizer reads it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

GAP = ""  # stands where a word was dropped, so that no n-gram spans the place

Run = tuple[str, ...]


@dataclass(frozen=True)
class StopList:
    """An entry that is cut into several words, such as `e-mail` or `best regards`, drops them only side by side."""

    words: frozenset[str]
    runs: frozenset[Run]
    idle: tuple[str, ...]  # entries that can never match

    @staticmethod
    def of(entries: Iterable[str], fold: Callable[[str], str], cut: Callable[[str], list[str]]) -> "StopList":
        words, runs, idle = set(), set(), []
        for entry in entries:
            words.add(fold(entry))  # a ready token may be the whole entry
            parts = tuple(map(fold, cut(entry)))
            if entry.startswith("#") and parts and not parts[0].startswith("#"):
                idle.append(entry)  # a hashtag or a comment, neither of which means the bare word
            elif len(parts) > 1:
                runs.add(parts)
            else:
                words.update(parts)
        return StopList(frozenset(words), frozenset(runs), tuple(idle))

    def without_runs(self, words: list[str], fold: Callable[[str], str]) -> list[str]:
        """With a gap for each word of a listed run."""
        folded, kept = tuple(map(fold, words)), list(words)
        for size in set(map(len, self.runs)):
            for start in range(len(words) - size + 1):
                if folded[start : start + size] in self.runs:
                    kept[start : start + size] = [GAP] * size
        return kept
