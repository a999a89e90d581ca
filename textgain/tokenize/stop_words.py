"""Stop lists. The built-in ones hold function words only; negations carry meaning, so they are kept apart."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

ENGLISH = """
a about above after again all also am an and any are as at be because been before being below between both
but by can could did do does doing down during each for from had has have having he he'd he'll he's her here
hers herself him himself his how i i'd i'll i'm i've if in into is it it's its itself me might must my myself
of off on once onto or other our ours ourselves out over own shall she she'd she'll she's should so some such
than that that's the their theirs them themselves then there there's these they they'd they'll they're
they've this those through to under until up upon us was we we'd we'll we're we've were what what's when where
whether which while who whom whose why will with would you you'd you'll you're you've your yours yourself
yourselves
"""
CHINESE = """
的 地 得 之 了 着 过 吗 呢 吧 啊 呀 啦 哦 嘛 哇 呗 么 哈 嗯 哟 喽 而已 的话 等 等等 我 你 您
他 她 它 咱 俺 们 我们 你们 他们 她们 它们 咱们 自己 其 此 该 各 每 某 另 这 那 这个 那个 这些
那些 这样 那样 这么 那么 这里 那里 这儿 那儿 这种 那种 这是 那是 其他 其它 其中 一个 一些 一种 一下
个 些 什么 谁 哪 哪个 哪些 哪里 怎么 怎样 如何 为什么 是 有 就是 还是 都是 也是 会 要 能 可 将 所
在 从 向 往 对 对于 关于 于 以 为 为了 把 被 给 让 跟 与 同 由 由于 按 按照 根据 通过 随着 至
到 自 当 比 和 及 以及 或 或者 而 而且 并 并且 但 但是 可是 然而 不过 却 则 因 因为 所以 因此
于是 如果 若 虽然 尽管 即使 无论 只要 既 既然 然后 从而 即 也 都 就 还 又 再 才 已 已经 曾 曾经
正在 上 下 中 里 内 时 之后 之前 之间 以后 以前
過 嗎 唄 麼 喲 嘍 的話 們 我們 你們 他們 她們 它們 咱們 該 這 這個 那個 這些 這樣 那樣 這麼 那麼
這裏 那裏 這兒 那兒 這種 那種 這是 一個 一種 個 什麼 誰 哪個 哪裏 怎麼 怎樣 爲什麼 還是 會 將 從 對
對於 關於 於 爲 爲了 給 讓 與 由於 根據 通過 隨着 當 並 並且 不過 卻 則 因爲 於是 雖然 儘管 無論
然後 從而 還 已經 曾經 裏 內 時 之後 之間 以後 著 這裡 那裡 哪裡 為什麼 為 為了 隨著 因為 裡 妳
"""
BUILT_IN = {"english": frozenset(ENGLISH.split()), "chinese": frozenset(CHINESE.split())}

NEGATIONS = frozenset(["not", "no", "never", "nor", "cannot", "without", *"不没沒别別未无無非", "没有", "沒有", "不是"])


# They lean on the next word, as negations do.
INTENSIFIERS = frozenset(
    ["very", "quite", *"很太挺最更较較蛮蠻", "非常", "特别", "特別", "比较", "比較", "有点", "有點"]
)
CLITICS = frozenset(["s", "ll", "re", "ve"])  # what is left of 's and its kin in text that is spaced before them


GAP = ""  # stands where a word was dropped, so that no n-gram spans the place

Run = tuple[str, ...]


def may_only_lead(word: str) -> bool:
    """Whether it may start a phrase, but not end one."""
    return word in NEGATIONS or word in INTENSIFIERS or word.endswith("n't")


@dataclass(frozen=True)
class StopList:
    """A stop list as a tokenizer reads it.

    An entry that is cut into several words, such as `e-mail` or `best regards`, drops them only side by side.
    """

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
        """Take the listed elisions off a word: with `l'` in the list, l'orage becomes orage."""
        while "'" in word:
            elided, rest = word.split("'", 1)
            if not rest or fold(elided) not in self.elisions:
                break
            word = rest
        return word

    def without_runs(self, words: list[str], fold: Callable[[str], str]) -> list[str]:
        """The words, with a gap for each word of a listed run."""
        folded, kept = tuple(map(fold, words)), list(words)
        for size in set(map(len, self.runs)):
            for start in range(len(words) - size + 1):
                if folded[start : start + size] in self.runs:
                    kept[start : start + size] = [GAP] * size
        return kept
