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
GERMAN = """
ab aber alle allem allen aller alles als also am an andere anderen ans auch auf aufs aus außer bei beim bereits bin bis
bisher bist da dabei dafür daher damit dann daran darauf darin darüber das dass davon dazu dem den denen denn der deren
des dessen dich die dies diese diesem diesen dieser dieses dir doch dort du durch ein eine einem einen einer eines er es
etwa etwas euch euer für gewesen hab habe haben hat hatte hatten hätte hätten hier hinter ich ihm ihn ihnen ihr
ihre ihrem ihren ihrer ihres im in ins ist ja je jede jedem jeden jeder jedes jedoch jetzt kann können könne könnte
könnten konnte konnten man mein meine meinem meinen meiner mich mir mit muss müssen müsse musste nach neben noch nun ob
oder schon sei seien sein seine seinem seinen seiner seines seit sich sie sind so soll sollen sollte sollten sondern
sowie um und uns unser unsere unter über vom von vor war waren was wäre während wegen weil welche welchen welcher wenn
wer werde werden wie wieder will wir wird wo wollen worden wurde wurden würde würden zu zum zur zwar zwischen
"""
FRENCH = """
à a ai ainsi alors après as au aussi aux avaient avais avait avant avec avez avoir avons ayant c' ça car ce ceci cela
celle celles celui ces cet cette ceux chaque chez comme d' dans de depuis des donc dont du elle elles en encore entre es
est et étaient étais était étant été êtes être eu eux il ils j' je jusqu' l' la laquelle le lequel les leur leurs lors
lorsqu' lorsque lui m' ma mais me même mes moi mon nos notre nous on ont ou où par parce pendant peut pour puis puisqu'
qu' quand que quel quelle qui quoi s' sa se sera serait ses si soit sommes son sont sous suis sur t' ta te tes toi ton
tous tout toute toutes tu un une vers vos votre vous y
"""
SPANISH = """
a al algo ante aquí así aunque cada como con cual cuando de del desde donde durante e el él ella ellas ellos en entre
era eran eres es esa esas ese eso esos esta está estaba están estar estas este esto estos estoy fue fueron ha había han
has hasta hay he hemos hacia la las le les lo los me mi mí mis nos nosotros nuestra nuestro o os otra otras otro otros
para pero por porque pues que qué quien se sea según ser será si sido sobre somos son soy su sus también te ti toda
todas todo todos tras tu tú tus u un una unas uno unos usted y ya yo tengo tiene tienen
"""
PORTUGUESE = """
a à ainda ao aos após aquela aquele aqui as às assim até cada com como da das de dela dele deles depois desde dessa
desse desta deste do dos durante e é ela elas ele eles em entre era eram essa essas esse esses esta está estão estar
estas estava este estes estou eu foi foram há isso isto já lhe mas me meu meus minha minhas na nas nessa nesse nesta
neste no nos nós nossa nosso num numa o onde os ou outra outro outros para pela pelas pelo pelos pois por porque pra
qual quando que quem são se seja sendo ser será seu seus sido sobre sou sua suas também te tem têm tenho ter teu tinha
toda todas todo todos tua um uma umas uns você vocês
"""
ITALIAN = """
a abbiamo ad agli ai al all' alla alle allo anche ancora avere aveva c' che chi ci ciò coi col come con così cui d' da
dagli dai dal dall' dalla dalle dallo degli dei del dell' della delle dello di dopo dove durante e è ed era erano
essere fra gli già ha hai hanno ho i il in io l' la le lei li lo loro lui ma me mentre mi mia mie miei mio ne negli
nei nel nell' nella nelle nello noi nostra nostro o ogni per perché però poi quale quando quel quell' quella quelle
quelli quello quest' questa queste questi questo quindi sarà se si sia siamo sono stata su sua sue sugli
sui sul sull' sulla sulle suo suoi te ti tra tu tua tuo tutta tutte tutti tutto un un' una uno vi voi
"""
DUTCH = """
aan al alle alles als ben bent bij daar dan dat de deze die dit doch door dus een elke en er geweest haar had hadden
heb hebben hebt heeft hem hen het hier hij hoe hun ik in is je jij jou jouw jullie kan kon kunnen maar me men met mij
mijn moet moeten na naar nog nu of om omdat onder ons onze ook op over sinds te tegen tijdens toch toen tot tussen u uit
uw van vanaf voor waar want waren was wat we welke werd werden wie wij wil worden wordt zal ze zelf zich zij zijn zo
zoals zou zouden zullen 's 't m'n z'n
"""
RUSSIAN = """
а бы будет будут был была были было быть в вам вас ваш ведь весь во вот все всё всего всех вы где для до его ее её ей
ему если есть еще ещё же за здесь и из или им их к как ко когда которая которого которое которой которые который которых
кто ли либо между меня мне мой моя мы на над нам нас наш него нее неё ней нем нём них но ну о об один он она они оно от
перед по под после потом потому при про с сам свое своего своей свои своих свой свою себе себя со та так также такой там
те тебе тебя тем то тогда того тоже той том тот тут ты у уже чем через что чтобы эта эти этих это этого этой этом этот
эту я
"""
LISTS = {
    "english": ENGLISH,
    "chinese": CHINESE,
    "german": GERMAN,
    "french": FRENCH,
    "spanish": SPANISH,
    "portuguese": PORTUGUESE,
    "italian": ITALIAN,
    "dutch": DUTCH,
    "russian": RUSSIAN,
}
BUILT_IN = {language: frozenset(words.split()) for language, words in LISTS.items()}
KNOWN_TO_PHRASES = ("english", "chinese")  # whose function words end no phrase, with stop words or without

NEGATIONS = frozenset(["not", "no", "never", "nor", "cannot", "without", *"不没沒别別未无無非", "没有", "沒有", "不是"])
# The negations and intensifiers of a language whose list is in use. Elsewhere they may be other words, as sin is.
LEADING_WORDS = {
    "german": "nicht kein keine keinem keinen keiner keines nie ohne weder nur sehr ganz",
    "french": "ne n'a n'ai n'est n'ont n'était n'y pas non ni jamais aucun aucune sans très trop",
    "spanish": "ni nunca ningún ninguna sin tampoco muy tan más",
    "portuguese": "não nem nunca nenhum nenhuma sem muito tão mais",
    "italian": "non né mai nessun nessuna senza molto troppo più",
    "dutch": "niet geen nooit noch zonder zeer heel erg",
    "russian": "не ни нет без никогда очень слишком более",
}
# They lean on the next word, as negations do.
INTENSIFIERS = frozenset(
    ["very", "quite", *"很太挺最更较較蛮蠻", "非常", "特别", "特別", "比较", "比較", "有点", "有點"]
)
CLITICS = frozenset(["s", "ll", "re", "ve"])  # what is left of 's and its kin in text that is spaced before them


GAP = ""  # stands where a word was dropped, so that no n-gram spans the place

Run = tuple[str, ...]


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
    leading: frozenset[str]  # the words that may start a phrase, but not end one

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
        listed = set(entries)
        languages = [language for language, own in BUILT_IN.items() if own <= listed]
        # A built-in list spells out the contractions that it means.
        is_built_in = listed == {word for language in languages for word in BUILT_IN[language]}
        leading = NEGATIONS.union(INTENSIFIERS, *(LEADING_WORDS.get(language, "").split() for language in languages))
        return StopList(frozenset(words), frozenset(runs), tuple(idle), elisions, not is_built_in, leading)

    def may_only_lead(self, folded: str) -> bool:
        return folded in self.leading or folded.endswith("n't")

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
