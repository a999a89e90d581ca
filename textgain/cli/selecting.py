"""The options of the commands that choose a vocabulary."""

from dataclasses import dataclass

from textgain._utils.settings import Text, built_from, setting
from textgain.cli import inputs
from textgain.cli.options import Options, from_settings, together
from textgain.sources import Source
from textgain.tokenize.word_lists import read_list
from textgain.trimming.selection import GroupOptions, JudgingOptions, MethodOptions, Selection
from textgain.trimming.trimmer import TrimOptions


@dataclass
class Excluding:
    """Only the command needs this: the library's `exclude` takes the terms themselves."""

    exclude_term: tuple[str, ...] = setting((), Text("TERM", repeats=True), "One more term never to keep. Repeatable.")


excluding = from_settings("Selecting", Excluding)
options = together(
    from_settings("Selecting", TrimOptions, only=["k"]),
    from_settings("Selecting", GroupOptions, MethodOptions, TrimOptions, without=["k"]),
    excluding,
    inputs.reading,
    inputs.tokenizing,
    from_settings("Evaluating, for -k auto", JudgingOptions),
)


def selection_of(source: Source, typed: Options) -> Selection:
    return Selection.of(inputs.tokenizer_of(source, typed), with_excluded_terms(typed))


def with_excluded_terms(typed: Options) -> Options:
    from_file = built_from(TrimOptions, typed).exclude
    return {**typed, "exclude": [*read_list(from_file, "exclude"), *built_from(Excluding, typed).exclude_term]}
