"""Whole commands that we suggest. Each is safe to paste, and writes over nothing."""

import os
from collections.abc import Sequence
from contextlib import suppress
from itertools import chain, count

from textgain._utils.errors import InputError
from textgain._utils.settings import settings_of
from textgain._utils.wording import for_shell
from textgain.analysis.fixes import Remedy
from textgain.cli.options import Options
from textgain.cli.selecting import Excluding
from textgain.cli.wording import command_words
from textgain.corpus.options import ReadOptions
from textgain.tokenize import Tokenizer
from textgain.tokenize.word_lists import read_list
from textgain.trimming.selection import GroupOptions, JudgingOptions, MethodOptions
from textgain.trimming.trimmer import TrimOptions


def select_command(paths: Sequence[str], options: Options) -> str:
    """The `select` that reads, cuts and chooses as these options say."""
    owners: list[type] = [GroupOptions, MethodOptions, TrimOptions, ReadOptions, Tokenizer, Excluding]
    if options.get("k") == "auto":
        owners.append(JudgingOptions)
    known = [name for owner in owners for name in settings_of(owner)]
    words = [for_shell(os.path.join(".", path) if path.startswith("-") and path != "-" else path) for path in paths]
    for name in filter(options.__contains__, known):
        value = options[name]
        if name == "label_file" and isinstance(value, tuple):
            value = value[: len(paths)]  # the others belong to --test
        words += command_words(name, value)
    suffix = ".zip" if "n_groups" in options else ".json"  # groups hold every term, which is much for JSON
    return " ".join(["textgain select", *words, "-o", _unused_name("vocab", suffix)])


def remedy_command(paths: Sequence[str], options: Options, remedy: Remedy, written: str | None = None) -> str:
    """The `select` that removes every flagged term. It holds the list, unless the file just `written` does."""
    others = {name: value for name, value in options.items() if name not in ("exclude", "exclude_term")}
    if written and _lists_all(written, remedy.exclude):
        return select_command(paths, {**others, "exclude": written})
    return select_command(paths, {**others, "exclude_term": remedy.exclude})


def _lists_all(path: str, entries: list[str]) -> bool:
    with suppress(InputError):
        return set(read_list(path, "exclude")) == set(entries)
    return False


def _unused_name(stem: str, suffix: str) -> str:
    names = chain([stem + suffix], (f"{stem}-{number}{suffix}" for number in count(2)))
    return next(name for name in names if not os.path.lexists(name))
