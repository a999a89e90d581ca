"""The one error that bad input raises, and the checks that many options share."""

import shlex
from collections.abc import Collection, Iterable
from numbers import Integral
from typing import Any


class InputError(ValueError):
    """Bad input or options. The message is one line: the place, the cause and the way out."""


def check_choice(name: str, value: Any, choices: Collection[Any]) -> None:
    if value not in tuple(choices):
        raise InputError(f"{name} must be one of {', '.join(map(str, choices))}; got {value!r}")


def check_names(given: Iterable[str], known: Collection[str]) -> None:
    for name in given:
        if name not in known:
            raise InputError(f"there is no option {name!r} here; the options are {listed(known, 40)}")


def check_flag(name: str, value: Any) -> None:
    check_choice(name, value, (True, False))


def check_whole(name: str, value: Any, least: int = 1, most: int | None = None) -> None:
    whole = isinstance(value, Integral) and not isinstance(value, bool)
    if not whole or value < least or (most is not None and value > most):
        bounds = f"of at least {least}" if most is None else f"from {least} to {most}"
        raise InputError(f"{name} must be a whole number {bounds}; got {value!r}")


def listed(items: Iterable[Any], most: int = 8) -> str:
    """Name items in a message that stays one readable line."""
    names = [name if len(name) <= 40 else name[:39] + "…" for name in map(str, items)]
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if len(names) > most else "")


def no_effect(options: Collection[str], reason: str) -> list[str]:
    """The note about options that were given in vain, if there are any."""
    names = ", ".join("--" + name.replace("_", "-") for name in options)
    return [f"{names} had no effect: {reason}"] if options else []


def for_shell(word: object) -> str:
    """A value in a command that we suggest. It stays text when pasted, and needs no character that is not printable."""
    text = str(word)
    if text.isprintable():
        return shlex.quote(text)
    spelled = (
        c if c.isalnum() else "".join(f"\\x{byte:02x}" for byte in c.encode(errors="surrogateescape")) for c in text
    )
    return f"$'{''.join(spelled)}'"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 'es' if noun.endswith('s') else 's'}"
