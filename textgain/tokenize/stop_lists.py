"""A stop list as a tokenizer reads it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from textgain.tokenize.function_words import BUILT_IN

GAP = ""  # stands where a word was dropped, so that no n-gram spans the place

Run = tuple[str, ...]


@dataclass(frozen=True)
class StopList:
    """An entry that is cut into several words, such as `e-mail` or `best regards`, drops them only side by side."""

    words: frozenset[str]
    runs: frozenset[Run]
    idle: tuple[str, ...]  # entries that can never match
    elisions: frozenset[str]  # the entries that end in an apostrophe, such as l', without it
    matches_parts: bool  # whether `c` and `est` also stand for c'est

    @staticmethod
    def of(entries: Sequence[str], fold: Callable[[str], str], cut: Callable[[str], list[str]]) -> "StopList":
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
        elisions = frozenset(word.removesuffix("'") for word in words if word.endswith("'"))
        # The built-in list spells out the contractions that it means.
        is_built_in = set(entries) - BUILT_IN["chinese"] == BUILT_IN["english"]
        return StopList(frozenset(words), frozenset(runs), tuple(idle), elisions, matches_parts=not is_built_in)

    def holds(self, folded: str) -> bool:
        """Whether the word is listed, or else each of its parts between apostrophes."""
        if folded in self.words:
            return True
        return "'" in folded and self.matches_parts and self.words.issuperset(folded.split("'"))

    def without_elisions(self, word: str, fold: Callable[[str], str]) -> str:
        """With `l'` in the list, l'orage becomes orage."""
        while "'" in word:
            elided, rest = word.split("'", 1)
            if not rest or fold(elided) not in self.elisions:
                break
            word = rest
        return word

    def without_runs(self, words: list[str], fold: Callable[[str], str]) -> list[str]:
        """With a gap for each word of a listed run."""
        folded, kept = tuple(map(fold, words)), list(words)
        for size in set(map(len, self.runs)):
            for start in range(len(words) - size + 1):
                if folded[start : start + size] in self.runs:
                    kept[start : start + size] = [GAP] * size
        return kept
