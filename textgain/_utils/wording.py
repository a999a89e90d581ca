"""The parts that messages are made of.

A message is the same for whoever asks, and holds the options that it names as data. `option` writes them into any
f-string, between two characters that Unicode keeps for such use. Where the text leaves the library, as an error or a
note, it becomes a `Message`. That reads as Python would have it, `header=False`, and cli/ words it as `--no-header`.
"""

import ast
import re
import shlex
import sys
import warnings
from collections.abc import Callable, Collection, Iterable, Mapping
from itertools import takewhile
from traceback import walk_stack
from typing import Any, Self

Options = dict[str, object]  # `...` stands for the value of an option that is only named
Wording = Callable[[str], str]  # puts a message in the words of the library, or of the command

START, END = "\ufdd0", "\ufdd1"
MENTION = re.compile(f"{START}([^{START}{END}]*){END}")


class Message(str):
    """An error or a note, in the library's words."""

    template: str

    def __new__(cls, text: str) -> Self:
        template = text.template if isinstance(text, Message) else text
        message = super().__new__(cls, _reworded(template, _as_parameters))
        message.template = template
        return message

    def worded(self, word: Callable[[Options, str], str]) -> str:
        """The message, with what `word` makes of each mention: its options, and the call that takes them."""
        return _reworded(self.template, word)


class InputWarning(UserWarning):
    """Something about the input or the options that may make a result other than the user expects."""


class Caution(Message):
    """A note that a user must not miss. Where nothing prints the notes, `warn_of` makes it a warning."""


def as_messages(notes: Iterable[str]) -> list[str]:
    return [note if isinstance(note, Message) else Message(note) for note in notes]


def joined(notes: Iterable[str]) -> str:
    """Several notes as one. Unlike `str.join` or an f-string, this keeps the options of those that are messages."""
    return "; ".join(Message(note).template for note in notes)


def warn_of(notes: Iterable[str]) -> None:
    for note in notes:
        if isinstance(note, Caution):
            warn(note)


def warn(message: str) -> None:
    """Warn at the user's own line: the nearest call from outside this package and those that wrap its estimators."""
    packages = (frame.f_globals.get("__name__", "").partition(".")[0] for frame, _ in walk_stack(sys._getframe()))
    inside = takewhile({"textgain", "sklearn", "joblib", "contextlib"}.__contains__, packages)
    warnings.warn(message, InputWarning, stacklevel=1 + len(list(inside)))


def option(name: str = "", /, **values: object) -> str:
    """Mention an option by its name, or some options with their values, which must be literals."""
    return option_of("", **({name: ...} if name else values))


def option_of(call: str, /, **values: object) -> str:
    """Mention options that belong to another call in the library, though the command takes them itself."""
    return START + repr((call, [(name,) if value is ... else (name, value) for name, value in values.items()])) + END


def _reworded(template: str, word: Callable[[Options, str], str]) -> str:
    def replaced(found: re.Match[str]) -> str:
        try:
            call, pairs = ast.literal_eval(found[1])
            return word({name: value[0] if value else ... for name, *value in pairs}, call)
        except (SyntaxError, ValueError, TypeError, AttributeError):  # users' text that only looks like a mention
            return found[0]

    return MENTION.sub(replaced, template)


def _as_parameters(options: Options, call: str) -> str:
    listing = ", ".join(name if value is ... else f"{name}={value!r}" for name, value in options.items())
    return f"{listing} to {call}" if call else listing


def for_shell(word: object) -> str:
    """A value in a command that we suggest. It stays text when pasted, and needs no character that is not printable."""
    text = str(word)
    if text == "'":
        return '"\'"'
    if text.isprintable():
        return shlex.quote(text)
    escaped = "".join(f"\\x{byte:02x}" for byte in text.encode(errors="surrogateescape"))
    return f"$'{escaped}'"


def no_effect(names: Collection[str], reason: str) -> list[str]:
    """The note about options that were given in vain, if there are any."""
    return [Caution(f"{', '.join(map(option, names))} had no effect: {reason}")] if names else []


def listed(items: Iterable[object], most: int = 8) -> str:
    """Name items in a message that stays one readable line."""
    names = [name if len(name) <= 40 else name[:39] + "…" for name in map(str, items)]
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest


def largest_classes(sizes: Mapping[Any, int], most: int = 5) -> str:
    """The classes with their sizes, largest first."""
    largest = sorted(sizes, key=sizes.__getitem__, reverse=True)[:most]
    rest = f" and {len(sizes) - most:,} more" if len(sizes) > most else ""
    return ", ".join(f"{listed([name])} ({sizes[name]:,})" for name in largest) + rest


def counted(number: int, noun: str) -> str:
    plural = noun + ("es" if noun.endswith("s") else "s")
    return f"{number:,} {noun if number == 1 else plural}"
