"""The options of the commands that choose a vocabulary."""

from textgain.cli import inputs
from textgain.cli.options import Options, from_settings, together
from textgain.sources import Source
from textgain.trimming.selection import GroupOptions, JudgingOptions, MethodOptions, Selection
from textgain.trimming.trimmer import TrimOptions

options = together(
    from_settings("Selecting", TrimOptions, only=["k"]),
    from_settings("Selecting", GroupOptions, MethodOptions, TrimOptions, without=["k"]),
    inputs.reading,
    inputs.tokenizing,
    from_settings("Evaluating, for -k auto", JudgingOptions),
)


def selection_of(source: Source, typed: Options) -> Selection:
    return Selection.of(inputs.tokenizer_of(source, typed), typed)
