"""Charts, as PNG or SVG."""

import io
import math
import warnings
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

from textgain._utils.errors import InputError
from textgain._utils.files import PathLike, replacing, suffix_of
from textgain._utils.results import Results, Row, printable
from textgain._utils.wording import listed, option
from textgain.corpus.labels import ClassName
from textgain.evaluation.evaluate import Evaluation
from textgain.keywords.table import as_written
from textgain.trimming.keywords import USUAL_RATE
from textgain.vocabulary import Vocabulary

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

PLOT_SUFFIXES = (".png", ".svg")
MOST_BARS, MOST_PANELS, MOST_EACH = 30, 24, 50
PANELS_ACROSS = 4
MOST_TICKS = 6
KEYWORD_COLUMNS = {"class", "term", "in_class", "share_out", "ratio", "ratio_low", "ratio_high", "q_value"}
# Tried in turn for each character, after Matplotlib's own font.
WIDER_FONTS = (
    *(
        "Noto Sans CJK SC",
        "Noto Sans CJK JP",
        "Source Han Sans SC",
        "PingFang SC",
        "Hiragino Sans GB",
        "Microsoft YaHei",
    ),
    *("SimHei", "WenQuanYi Zen Hei", "WenQuanYi Micro Hei", "Malgun Gothic", "Arial Unicode MS", "Leelawadee UI"),
    *("Noto Sans Thai", "Noto Sans Lao", "Noto Sans Khmer", "Noto Sans Myanmar", "Noto Sans Devanagari", "Nirmala UI"),
    *("Noto Emoji", "Segoe UI Emoji", "Symbola"),
)


class Chart:
    """A chart that a notebook shows in place."""

    def __init__(self, draw: Callable[["Figure"], None]) -> None:
        self._draw = draw

    def save(self, path: PathLike) -> None:
        """Write it as .png or .svg."""
        form = suffix_of(path, PLOT_SUFFIXES)[1:]
        if (image := _rendered(self._draw, form)) is None:
            _find_new_fonts()
            image = _rendered(self._draw, form)
        if image is None:
            raise InputError(
                f"{path}: no installed font has all the characters to draw; write .svg, or install the Noto fonts"
            )
        with replacing(path) as scratch, open(scratch, "wb") as file:
            file.write(image)

    def _repr_svg_(self) -> str:
        return (_rendered(self._draw, "svg") or b"").decode()

    def _repr_png_(self) -> bytes | None:
        return _rendered(self._draw, "png")

    def __repr__(self) -> str:
        return "<chart: a notebook shows it, and .save(path) writes it>"


def plot(result: Vocabulary | Results | list[Row], path: PathLike | None = None) -> Chart | None:
    """Draw a result as a chart.

    Parameters
    ----------
    result : Vocabulary or Results
        A vocabulary, or what `class_keywords` or `evaluate` returns.
    path : path-like, default=None
        A .png or .svg file to write.

    Returns
    -------
    chart : Chart or None
        Without a path, the chart, which a notebook shows.
    """
    where = "" if path is None else f"{path}: "
    if isinstance(result, Vocabulary):
        chart = Chart(partial(_vocabulary, result))
    elif isinstance(result, Evaluation):
        chart = Chart(partial(_evaluation, result))
    elif isinstance(result, list) and all(map(_is_keyword, result)):
        if not result:
            raise InputError(f"{where}there are no keywords to draw; try {option(min_df=1)}")
        chart = Chart(partial(_keywords, result))
    else:
        raise InputError(
            f"{where}cannot draw this {type(result).__name__}; give a Vocabulary, such as a selector's vocabulary_,"
            " a table of class keywords or an evaluation"
        )
    if path is None:
        return chart
    chart.save(path)
    return None


def _is_keyword(row: object) -> bool:
    return isinstance(row, dict) and row.keys() >= KEYWORD_COLUMNS


def _vocabulary(vocabulary: Vocabulary, figure: "Figure") -> None:
    """The first terms as bars, coloured by the class that they point to, and score against rank."""
    rows, method = vocabulary.table()[:MOST_BARS], vocabulary.selection["method"]
    figure.set_size_inches(12, max(0.24 * len(rows) + 1, 4))
    bars, curve = figure.subplots(1, 2, width_ratios=[3, 2])
    colours = {name: f"C{at}" for at, name in enumerate(dict.fromkeys(row["class"] for row in rows))}
    drawn = bars.barh(range(len(rows)), [row["score"] for row in rows], color=[colours[row["class"]] for row in rows])
    _name_rows(bars, rows, len(rows))
    bars.bar_label(drawn, [_label(row["class"]) for row in rows], padding=3, fontsize=8, color="0.35")
    bars.margins(x=0.25)
    bars.set(title=f"The first {len(rows)} terms, and the classes that they point to", xlabel=f"Score ({method})")
    curve.plot(range(1, len(vocabulary) + 1), vocabulary.scores)
    curve.axvline(len(vocabulary), color="C3", linestyle="--")
    title = f"The cut: {len(vocabulary):,} of {vocabulary.terms_seen:,} terms"
    curve.set(xscale="log", xlabel="Rank", ylabel=f"Score ({method})", title=title)
    curve.xaxis.set_major_formatter("{x:,.0f}")
    curve.xaxis.set_minor_formatter("")


def _keywords(table: list[Row], figure: "Figure") -> None:
    """Each keyword's ratio with its interval. An arrow stands for a ratio that is known only to be at least so much."""
    by_class: dict[ClassName, list[Row]] = {}
    for row in table:
        by_class.setdefault(row["class"], []).append(row)
    # With too many classes to read, those whose first keyword has the most documents are drawn.
    drawn = set(sorted(by_class, key=lambda name: -by_class[name][0]["in_class"])[:MOST_PANELS])
    panels = {name: rows[:MOST_EACH] for name, rows in by_class.items() if name in drawn}
    shown = [row for rows in panels.values() for row in rows]
    across, longest = min(len(panels), PANELS_ACROSS), max(map(len, panels.values()))
    down = math.ceil(len(panels) / across)
    title = f"Keywords of {len(panels)} of the {len(by_class)} classes" if len(panels) < len(by_class) else "Keywords"
    title += f", the first {MOST_EACH} of each" * any(len(rows) > MOST_EACH for rows in by_class.values())
    key = ["Times as common in the class as elsewhere, with a 95% interval"]
    key += ["▶ at least so much: it is nowhere else"] * any(not row["share_out"] for row in shown)
    key += ["pale: chance could explain it"] * any(map(_is_doubtful, shown))
    figure.set_size_inches(max(4.2 * across, 6), (0.22 * longest + 0.8) * down + 1)
    figure.suptitle(title)
    figure.supxlabel("\n".join(key), fontsize=10)
    least = min(1, *(row["ratio_low"] for row in shown))
    most = max(2, *(row["ratio_high" if row["share_out"] else "ratio_low"] for row in shown))
    for at, (name, rows) in enumerate(panels.items()):
        axes = figure.add_subplot(down, across, at + 1, xscale="log", xlim=(least / 1.3, most * 1.3))
        _intervals(axes, rows, f"C{at}")
        _name_rows(axes, rows, longest)
        axes.set_title(_label(name), fontsize=10)


def _intervals(axes: "Axes", rows: list[Row], colour: str) -> None:
    for at, row in enumerate(rows):
        alpha = 0.3 if _is_doubtful(row) else 1
        if row["share_out"]:
            ends = [row["ratio_low"], row["ratio"], row["ratio_high"]]
            axes.plot(ends, [at] * 3, "o-", markevery=[1], ms=5, color=colour, alpha=alpha)
        else:
            axes.plot(row["ratio_low"], at, ">", color=colour, alpha=alpha)
    axes.axvline(1, color="0.5", linewidth=0.8)
    axes.grid(axis="y", color="0.93")
    axes.xaxis.set_major_formatter("{x:,g}×")
    axes.xaxis.set_minor_formatter("")
    if axes.get_xlim()[1] < 200:
        axes.set_xticks([tick for tick in (1, 2, 5, 10, 20, 50, 100) if tick < axes.get_xlim()[1]])


def _name_rows(axes: "Axes", rows: list[Row], room: int) -> None:
    axes.set_yticks(range(len(rows)), [_label(as_written(row)) for row in rows], fontsize=9)
    axes.set_ylim(room - 0.4, -0.6)


def _is_doubtful(row: Row) -> bool:
    return bool(row["q_value"] > USUAL_RATE)


def _label(name: ClassName) -> str:
    return "" if name is None else printable(listed([name]))


def _evaluation(evaluation: Evaluation, figure: "Figure") -> None:
    """Macro-F1 and accuracy against k, with the baselines as level lines."""
    figure.set_size_inches(11, 4.5)
    for axes, measure, title in zip(
        figure.subplots(1, 2), ("macro_f1", "accuracy"), ("Macro-F1", "Accuracy"), strict=True
    ):
        for method in dict.fromkeys(row["method"] for row in evaluation.curves):
            rows = [row for row in evaluation.curves if row["method"] == method and row["k"]]
            spreads = [row["spread"] or 0 for row in rows] if measure == "macro_f1" else None
            axes.errorbar(
                [row["k"] for row in rows], [row[measure] for row in rows], spreads, marker="o", ms=4, label=method
            )
        for row, style in zip(evaluation.baselines, ("--", ":"), strict=True):
            axes.axhline(row[measure], color="0.4", linestyle=style, label=row["method"])
        if evaluation.groups:
            axes.plot(
                evaluation.groups["k"],
                evaluation.groups[measure],
                "D",
                color="#c2410c",
                label=evaluation.groups["method"],
            )
        best = evaluation.recommended
        axes.plot(best["k"], best[measure], "ko", ms=12, fillstyle="none", label="recommended")
        axes.set(xscale="log", xlabel="Columns (k)", title=title)
        axes.xaxis.set_major_formatter("{x:,.0f}")
        axes.xaxis.set_minor_formatter("")
        sizes = sorted({row["k"] for row in evaluation.curves if row["k"]})
        if 0 < len(sizes) <= MOST_TICKS:
            axes.set_xticks(sizes)
    figure.legend(*axes.get_legend_handles_labels(), loc="outside right center", frameon=False)


def _rendered(draw: Callable[["Figure"], None], form: str) -> bytes | None:
    """The bytes of a chart; or None for a PNG that would show boxes for characters."""
    import matplotlib
    from matplotlib import font_manager
    from matplotlib.figure import Figure

    installed = {font.name for font in font_manager.fontManager.ttflist}
    style: Any = {
        "font.family": ["DejaVu Sans", *(name for name in WIDER_FONTS if name in installed), "sans-serif"],
        "text.parse_math": False,  # a term may hold a dollar sign
        "svg.fonttype": "none",  # text stays text, and the viewer finds the fonts
        "axes.spines.top": False,
        "axes.spines.right": False,
    }
    with matplotlib.rc_context(style), warnings.catch_warnings():
        warnings.filterwarnings("error" if form == "png" else "ignore", "Glyph .* missing")
        figure, image = Figure(layout="constrained"), io.BytesIO()
        draw(figure)
        try:
            figure.savefig(image, format=form, dpi=130)
        except UserWarning:
            return None
    return image.getvalue()


def _find_new_fonts() -> None:
    """Look again, as Matplotlib's cache knows only the fonts that were installed when it first ran."""
    from matplotlib import font_manager

    font_manager.fontManager.ttflist = font_manager.FontManager().ttflist
