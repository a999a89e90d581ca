"""The one error that bad input raises, and the checks that many values share."""

from collections.abc import Collection, Iterable
from numbers import Integral

from textgain._utils.wording import Message, listed, option


class InputError(ValueError):
    """Bad input or options. The message is one line: the place, the cause and the way out."""

    def __init__(self, message: str) -> None:
        self.message = Message(message)
        super().__init__(str(self.message))


def bad_value(name: str, wanted: str, value: object) -> InputError:
    return InputError(f"{option(name)} must be {wanted}; got {value!r}")


def check_choice(name: str, value: object, choices: Collection[object]) -> None:
    if getattr(value, "ndim", 0) or value not in tuple(choices):
        are_words = all(any(map(str.isalnum, str(choice))) for choice in choices)
        names = map(str if are_words else repr, choices)  # a bare mark would be lost among the commas
        raise bad_value(name, f"one of {', '.join(names)}", value)


def check_names(given: Iterable[str], known: Collection[str]) -> None:
    for name in given:
        if name not in known:
            parameters = [other for other in known if other not in ("self", "cls")]
            raise InputError(f"there is no parameter {name!r} here; the parameters are {listed(parameters, 40)}")


def check_flag(name: str, value: object) -> None:
    check_choice(name, value, (True, False))


def check_whole(name: str, value: object, least: int = 1, most: int | None = None) -> None:
    is_whole = isinstance(value, Integral) and not isinstance(value, bool)
    if not is_whole or not least <= value <= (value if most is None else most):  # type: ignore[operator]
        bounds = f"of at least {least}" if most is None else f"from {least} to {most}"
        raise bad_value(name, f"a whole number {bounds}", value)
