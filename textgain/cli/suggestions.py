"""Whole commands that we suggest. Each is safe to paste, and writes over nothing."""

import os
from collections.abc import Sequence
from itertools import chain, count

from textgain._utils.settings import settings_of
from textgain._utils.wording import command_words, for_shell
from textgain.cli.options import Options
from textgain.corpus.options import ReadOptions
from textgain.tokenize import Tokenizer
from textgain.trimming.selection import GroupOptions, MethodOptions
from textgain.trimming.trimmer import TrimOptions


def select_command(paths: Sequence[str], options: Options) -> str:
    """The `select` that reads, cuts and chooses as these options say."""
    known = [
        name
        for owner in (GroupOptions, MethodOptions, TrimOptions, ReadOptions, Tokenizer)
        for name in settings_of(owner)
    ]
    words = [for_shell(os.path.join(".", path) if path.startswith("-") and path != "-" else path) for path in paths]
    for name in filter(options.__contains__, known):
        value = options[name]
        if name == "label_file" and isinstance(value, tuple):
            value = value[: len(paths)]  # the others belong to --test
        words += command_words(name, value)
    return " ".join(["textgain select", *words, "-o", _unused_name()])


def _unused_name() -> str:
    names = chain(["vocab.json"], (f"vocab-{number}.json" for number in count(2)))
    return next(name for name in names if not os.path.lexists(name))
