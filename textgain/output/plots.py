"""Charts, as PNG or SVG."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from textgain.errors import InputError
from textgain.files import PathLike, replacing, suffix_of

SUFFIXES = (".png", ".svg")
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


def plot_evaluation(evaluation: Any, path: PathLike) -> None:
    """Macro-F1 and accuracy against k, with the baselines as level lines."""
    with _figure(path, 11, 4.5) as figure:
        for axes, measure, title in zip(
            figure.subplots(1, 2), ("macro_f1", "accuracy"), ("Macro-F1", "Accuracy"), strict=True
        ):
            for method in dict.fromkeys(row["method"] for row in evaluation[:-2]):
                rows = [row for row in evaluation[:-2] if row["method"] == method and row["k"]]
                spreads = [row["spread"] or 0 for row in rows] if measure == "macro_f1" else None
                axes.errorbar(
                    [row["k"] for row in rows], [row[measure] for row in rows], spreads, marker="o", ms=4, label=method
                )
            for row, style in zip(evaluation[-2:], ("--", ":"), strict=True):
                axes.axhline(row[measure], color="0.4", linestyle=style, label=row["method"])
            best = evaluation.recommended
            axes.plot(best["k"], best[measure], "ko", ms=12, fillstyle="none", label="recommended")
            axes.set(xscale="log", xlabel="Terms kept (k)", title=title)
            axes.xaxis.set_major_formatter("{x:,.0f}")
            axes.xaxis.set_minor_formatter("")
            axes.set_xticks(sorted({row["k"] for row in evaluation if row["method"] == best["method"]}))
        figure.legend(*axes.get_legend_handles_labels(), loc="outside right center", frameon=False)


@contextmanager
def _figure(path: PathLike, width: float, height: float) -> Iterator[Any]:
    import matplotlib
    from matplotlib import font_manager
    from matplotlib.figure import Figure

    form = suffix_of(path, SUFFIXES)[1:]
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
        figure = Figure(figsize=(width, height), layout="constrained")
        yield figure
        with replacing(path) as scratch:
            try:
                figure.savefig(scratch, format=form, dpi=130)
            except UserWarning:
                raise InputError(
                    f"{path}: no installed font has all the characters to draw; write .svg, or install the Noto fonts"
                ) from None
