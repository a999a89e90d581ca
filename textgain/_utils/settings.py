"""An option's name, default, check and help, in one place: a field of a dataclass.

    ngrams: int = setting(1, Whole(1, 8), "Terms of one to N words.")

The command builds `--ngrams N` from that field. A library function lists it in the TypedDict of its `**options`, which
is what editors and type checkers read, and `@takes` adds its help to the docstring.
"""

import inspect
import math
import os
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field, fields
from functools import cache, wraps
from inspect import Parameter
from numbers import Integral, Real
from typing import NamedTuple, ParamSpec, TypedDict, TypeVar, cast, get_args

from textgain._utils.errors import InputError, bad_value, check_choice, check_flag, check_names, check_whole
from textgain._utils.parallel import threads

Value = TypeVar("Value")
Settings = TypeVar("Settings")
Parameters = ParamSpec("Parameters")


class Kind:
    """The values that a setting takes. This base class takes any, and the command has no option for it."""

    metavar: str | None = None
    repeats = False  # whether the command takes the option several times
    type_name = "object"  # for docstrings

    def check(self, name: str, value: object) -> None:
        """Raise InputError for a bad value."""

    def parse(self, text: str) -> object:
        """The value that a word of the command line stands for. Raises ValueError."""
        return text


class Function(Kind):
    type_name = "callable"

    def check(self, name: str, value: object) -> None:
        if not callable(value):
            raise bad_value(name, "a function", value)


class Flag(Kind):
    """True or false. If the default is None, the command has both `--name` and `--no-name`."""

    type_name = "bool"

    def check(self, name: str, value: object) -> None:
        check_flag(name, value)


@dataclass
class Whole(Kind):
    least: int = 1
    most: int | None = None
    metavar: str = "N"
    type_name = "int"

    def check(self, name: str, value: object) -> None:
        check_whole(name, value, self.least, self.most)

    def parse(self, text: str) -> int | str:
        return int(text)


@dataclass
class WholeOrAuto(Whole):
    metavar: str = "N|auto"
    type_name = "int or 'auto'"

    def check(self, name: str, value: object) -> None:
        if not (isinstance(value, str) and value == "auto"):
            super().check(name, value)

    def parse(self, text: str) -> int | str:
        return "auto" if text.lower() == "auto" else int(text)


@dataclass
class Number(Kind):
    wanted: str = "a number"
    allows: Callable[[float], bool] = math.isfinite
    metavar: str = "X"
    type_name = "float"

    def check(self, name: str, value: object) -> None:
        if not isinstance(value, Real) or isinstance(value, bool) or not self.allows(float(value)):
            raise bad_value(name, self.wanted, value)

    def parse(self, text: str) -> float:
        return float(text)


@dataclass
class Choice(Kind):
    names: Collection[str]

    def __post_init__(self) -> None:
        self.metavar = "|".join(self.names) if len(self.names) <= 4 else "NAME"
        self.type_name = "{" + ", ".join(map(repr, self.names)) + "}"

    def check(self, name: str, value: object) -> None:
        check_choice(name, value, self.names)


@dataclass
class Amount(Kind):
    """A whole number is a count, and a float is a share. The command also takes 10%."""

    words: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        self.metavar = "|".join(["N", "N%", *self.words])
        self.type_name = " or ".join(["int", "float", *map(repr, self.words)])

    def check(self, name: str, value: object) -> None:
        is_count = isinstance(value, Integral) and not isinstance(value, bool) and int(value) >= 1
        is_share = isinstance(value, Real) and not isinstance(value, Integral) and 0 < float(value) <= 1
        if not (is_count or is_share or (isinstance(value, str) and value in self.words)):
            wanted = ", or ".join(["a whole number of at least 1", "a share above 0 and up to 1.0", *self.words])
            raise bad_value(name, wanted, value)

    def parse(self, text: str) -> int | float | str:
        if text.isalpha():
            return text.lower()
        if text.endswith("%"):
            return float(text[:-1] + "e-2")
        return float(text) if "." in text else int(text)


@dataclass
class Text(Kind):
    """A string, or a value of the other `types`. With `repeats`, also a collection of those."""

    metavar: str
    repeats: bool = False
    types: tuple[type, ...] = (str,)

    def __post_init__(self) -> None:
        self.type_name = "str or list" if self.repeats else "str"

    def check(self, name: str, value: object) -> None:
        is_several = self.repeats and isinstance(value, Collection) and not isinstance(value, self.types)
        if not all(isinstance(item, self.types) for item in (value if is_several else [value])):  # type: ignore[attr-defined]
            one = "a string or a number" if Integral in self.types else "a string"
            raise bad_value(name, f"{one}, or a list of them" if self.repeats else one, value)


COLUMNS = Text("COLUMN", repeats=True, types=(str, Integral))  # each by its name, or its number from 1
WORD_LIST = Text("FILE", repeats=True, types=(str, os.PathLike, Iterable))


class SeveralLists(tuple[str, ...]):
    """The files or names that an option was given by repeating it. Any other collection holds the values themselves."""


class Setting(NamedTuple):
    name: str
    default: object
    kind: Kind
    help: str

    def described(self) -> str:
        """The setting's help, with the choices if the option's metavar has no room for them."""
        has_many_choices = isinstance(self.kind, Choice) and self.kind.metavar == "NAME"
        return f"{self.help} One of {', '.join(self.kind.names)}." if has_many_choices else self.help  # type: ignore[attr-defined]


def setting(default: Value, kind: Kind, help: str, *, positional: bool = False) -> Value:
    """A field of a dataclass, which is an option of the command and a parameter of the library."""
    return field(default=default, kw_only=not positional, metadata={"kind": kind, "help": help})


def settings_of(owner: object) -> Mapping[str, Setting]:
    """The settings of a dataclass, or of an instance of one, in the order in which they are declared."""
    return _declared(owner if isinstance(owner, type) else type(owner))


@cache  # every fit checks its settings
def _declared(owner: type) -> Mapping[str, Setting]:
    declared = (own for own in fields(owner) if "kind" in own.metadata)
    return {own.name: Setting(own.name, own.default, **own.metadata) for own in declared}


def check_settings(instance: object) -> None:
    for declared in settings_of(instance).values():
        value = getattr(instance, declared.name)
        if value is not declared.default and not (value is None and declared.default == ()):
            declared.kind.check(declared.name, value)


def changed_settings(instance: object) -> list[str]:
    """The names of the settings that are not at their default."""
    return [name for name, declared in settings_of(instance).items() if getattr(instance, name) != declared.default]


def built_from(owner: type[Settings], given: Mapping[str, object], **others: object) -> Settings:
    """The dataclass, from those of the given values that are its settings."""
    return owner(**{name: given[name] for name in settings_of(owner) if name in given}, **others)


def parameter_docs(settings: Iterable[Setting]) -> str:
    return "\n".join(
        f"{declared.name} : {declared.kind.type_name}, default={declared.default!r}\n    {declared.described()}"
        for declared in settings
    )


def documented(*owners: type) -> Callable[[type[Settings]], type[Settings]]:
    """Describe a class's parameters where its docstring says {parameters}, from its settings or those of `owners`."""

    def decorate(described: type[Settings]) -> type[Settings]:
        known = {name: declared for owner in owners or [described] for name, declared in settings_of(owner).items()}
        parameters = inspect.signature(described).parameters.items()
        docs = parameter_docs(
            known[name]._replace(default=declared.default) for name, declared in parameters if name in known
        )
        described.__doc__ = (inspect.getdoc(described) or "").replace("{parameters}", docs)
        return described

    return decorate


@dataclass(eq=False, repr=False)
class Threading:
    n_jobs: int | None = setting(None, Whole(least=-(2**16)), "Threads: every core by default, or -2 for all but one.")


class ThreadParameters(TypedDict, total=False):
    n_jobs: int | None
    jobs: int | None


def takes(*owners: type) -> Callable[[Callable[Parameters, Value]], Callable[Parameters, Value]]:
    """Hold a public function to its signature, whose `**options` unpacks a TypedDict of these dataclasses' settings.

    Any other name is refused, `help` shows each option, and the function runs on `n_jobs` threads.
    """
    settings = {name: declared for owner in (*owners, Threading) for name, declared in settings_of(owner).items()}
    settings["jobs"] = settings["n_jobs"]._replace(name="jobs", help="Another name for n_jobs.")

    def decorate(function: Callable[Parameters, Value]) -> Callable[Parameters, Value]:
        signature = inspect.signature(function)
        *parameters, unpacked = signature.parameters.values()
        types = get_args(unpacked.annotation)[0].__annotations__
        for name, annotation in types.items():
            parameters.append(
                Parameter(name, Parameter.KEYWORD_ONLY, default=settings[name].default, annotation=annotation)
            )
        names = [parameter.name for parameter in parameters]

        @wraps(function)
        def checked(*arguments: Parameters.args, **options: Parameters.kwargs) -> Value:
            check_names(options, names)
            n_jobs, jobs = options.pop("n_jobs", None), options.pop("jobs", None)
            if None not in (n_jobs, jobs):
                raise InputError("jobs is another name for n_jobs; give one of them")
            with threads(cast(int | None, jobs if n_jobs is None else n_jobs)):
                return function(*arguments, **options)

        checked.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
        text, heading, examples = (inspect.getdoc(function) or "").partition("\n\nExamples\n")
        docs = parameter_docs(map(settings.__getitem__, types))
        checked.__doc__ = f"{text}\n\nOther Parameters\n----------------\n{docs}{heading}{examples}"
        return checked

    return decorate
