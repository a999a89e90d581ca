"""The library's messages and settings, in the words of the command line and the width of its terminal."""

import re
import shutil
import sys
from typing import TextIO

from textgain._utils.results import printable, wrapped
from textgain._utils.wording import Message, Options, for_shell

UNLIKE_FLAGS = {
    "k": "-k",
    "n_jobs": "--jobs",
    "n_groups": "--groups",
    "direction": "--search",
    "no_binary": "--counts",
    "column": "--explain",
}
# The name before a sum, or a label in a margin. A line that goes on does so beneath what follows that.
MARGIN = re.compile(r"\S{0,10} +(?== )|  \w+  +| +")
# A quoted value, or a whole command. A message with one stays in one line, as a break would be pasted with it.
TO_PASTE = re.compile(r"--[\w-]+ \$?'|`[^`]{40}")


def worded(message: str) -> str:
    """A message with each option that it mentions as one would type it."""

    def word(options: Options, call: str) -> str:
        return " ".join(item for name, value in options.items() for item in command_words(name, value))

    return Message(message).worded(word)


def flag_of(name: str) -> str:
    return UNLIKE_FLAGS.get(name) or "--" + name.replace("_", "-")


def command_words(name: str, value: object) -> list[str]:
    """An option with its value, as words that are safe to paste."""
    if isinstance(value, bool) or value is ...:
        return [flag_of(name if value else f"no_{name}")]
    if name == "exclude" and isinstance(value, list):  # the terms themselves, where the command's own is a file
        name = "exclude_term"
    if isinstance(value, dict):
        value = [f"{key}={item}" for key, item in value.items()]
    values = value if isinstance(value, list | tuple) else [value]
    return [word for item in values for word in (flag_of(name), for_shell(item))]


def terminal_width(stream: TextIO) -> int | None:
    return max(shutil.get_terminal_size().columns, 20) if stream.isatty() else None


def folded(text: str, stream: TextIO) -> str:
    """Printable lines, wrapped if they go to a terminal."""
    width, lines = terminal_width(stream), []
    if width is None:
        return text
    for line in text.split("\n"):
        lines += wrapped(line, width, indent=margin.end() if (margin := MARGIN.match(line)) else 4)
    return "\n".join(lines)


def say(*notes: str) -> None:
    for note in notes:
        text = printable(worded(note))
        print(text if TO_PASTE.search(text) else folded(text, sys.stderr), file=sys.stderr, flush=True)
