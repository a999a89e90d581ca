"""The one error that bad input raises, and the checks that many options share."""

from collections.abc import Collection, Iterable
from numbers import Integral
from typing import Any


class InputError(ValueError):
    """Bad input or options. The message is one line: the place, the cause and the way out."""


def check_choice(name: str, value: Any, choices: Collection[Any]) -> None:
    if value not in tuple(choices):
        raise InputError(f"{name} must be one of {', '.join(map(str, choices))}; got {value!r}")


def check_whole(name: str, value: Any, least: int = 1, most: int | None = None) -> None:
    whole = isinstance(value, Integral) and not isinstance(value, bool)
    if not whole or value < least or (most is not None and value > most):
        bounds = f"of at least {least}" if most is None else f"from {least} to {most}"
        raise InputError(f"{name} must be a whole number {bounds}; got {value!r}")


def listed(items: Iterable[Any], most: int = 8) -> str:
    """Name items in a message that stays one readable line."""
    names = [name if len(name) <= 40 else name[:39] + "…" for name in map(str, items)]
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if len(names) > most else "")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 'es' if noun.endswith('s') else 's'}"
