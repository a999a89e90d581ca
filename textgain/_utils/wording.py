"""The parts that messages are made of. The command's messages name options, and the library's name parameters."""

import shlex
from collections.abc import Collection, Iterable
from contextvars import ContextVar

IS_COMMAND = ContextVar("is_command", default=False)
UNLIKE_OPTIONS = {"k": "-k", "n_jobs": "--jobs", "n_groups": "--groups", "direction": "--search"}


def option(name: str = "", /, **values: object) -> str:
    """An option by its name, or some options with their values, as this user would write them.

    `option("min_df")` is `--min-df` or `min_df`. `option(header=False, text=[2, 3])` is
    `--no-header --text 2 --text 3` or `header=False, text=[2, 3]`.
    """
    if not IS_COMMAND.get():
        return name or ", ".join(f"{key}={value!r}" for key, value in values.items())
    return flag_of(name) if name else " ".join(word for pair in values.items() for word in command_words(*pair))


def flag_of(name: str) -> str:
    return UNLIKE_OPTIONS.get(name) or "--" + name.replace("_", "-")


def command_words(name: str, value: object) -> list[str]:
    """An option with its value, as words that are safe to paste."""
    if isinstance(value, bool):
        return [flag_of(name if value else f"no_{name}")]
    values = value if isinstance(value, list | tuple) else [value]
    return [word for item in values for word in (flag_of(name), for_shell(item))]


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
    return [f"{', '.join(map(option, names))} had no effect: {reason}"] if names else []


def listed(items: Iterable[object], most: int = 8) -> str:
    """Name items in a message that stays one readable line."""
    names = [name if len(name) <= 40 else name[:39] + "…" for name in map(str, items)]
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest


def counted(number: int, noun: str) -> str:
    plural = noun + ("es" if noun.endswith("s") else "s")
    return f"{number:,} {noun if number == 1 else plural}"
