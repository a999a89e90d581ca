"""Options from the library's settings, and a command that lists them under the manual's headings."""

import inspect
import os
from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Any

import click
from click.core import ParameterSource

from textgain._utils.errors import InputError
from textgain._utils.files import check_output, suffix_of
from textgain._utils.parallel import threads
from textgain._utils.settings import Flag, Kind, Setting, SeveralLists, Threading, settings_of
from textgain.cli.wording import flag_of

Options = Mapping[str, object]  # only those that the user typed: the library holds the defaults
Decorator = Callable[[Callable[..., None]], Callable[..., None]]

OWN_HEADING = "Options"
WORD_LISTS = ("stop_words", "user_words", "include", "exclude")
PATH_OPTIONS = ("label_file", *WORD_LISTS)


class Option(click.Option):
    def __init__(self, *arguments: Any, heading: str = OWN_HEADING, **attributes: Any) -> None:
        super().__init__(*arguments, **attributes)
        self.heading = heading


class Command(click.Command):
    """Its function gets only the options that were typed, and its docstring holds the examples."""

    def __init__(self, *arguments: Any, **attributes: Any) -> None:
        super().__init__(*arguments, **attributes)
        self.details = inspect.cleandoc(self.help or "")

    def invoke(self, ctx: click.Context) -> None:
        typed = {
            name: value
            for name, value in ctx.params.items()
            if ctx.get_parameter_source(name) is ParameterSource.COMMANDLINE
        }
        typed |= {name: SeveralLists(typed[name]) for name in WORD_LISTS if name in typed}
        with threads(typed.pop("n_jobs", None)):
            ctx.invoke(self.callback or print, **typed)

    def format_help_text(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        formatter.write_paragraph()
        with formatter.indentation():
            formatter.write_text(f"{self.help}\n\n{self.details}")

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        sections: dict[str, list[tuple[str, str]]] = {OWN_HEADING: []}
        for parameter in self.get_params(ctx):
            if isinstance(parameter, click.Option) and (record := parameter.get_help_record(ctx)):
                sections.setdefault(getattr(parameter, "heading", OWN_HEADING), []).append(record)
        for heading, records in sections.items():
            with formatter.section(heading):
                formatter.write_dl(records)


class KindType(click.ParamType):
    """Turns the typed word into a value. The library checks that value."""

    name = "value"

    def __init__(self, kind: Kind) -> None:
        self.kind = kind

    def convert(self, value: str, param: click.Parameter | None, ctx: click.Context | None) -> object:
        try:
            return self.kind.parse(value)
        except ValueError:
            self.fail(f"{value!r} does not fit {self.kind.metavar}.", param, ctx)


def from_settings(heading: str, *owners: type, without: Collection[str] = (), only: Collection[str] = ()) -> Decorator:
    """An option for each setting of these dataclasses that a command line can express."""
    settings = [own for owner in owners for own in settings_of(owner).values() if own.name not in without]
    wanted = [own for own in settings if not only or own.name in only]
    return together(*(_option(own, heading) for own in wanted if own.kind.metavar or isinstance(own.kind, Flag)))


def _option(own: Setting, heading: str) -> Decorator:
    flag, text = flag_of(own.name), own.described()
    if isinstance(own.kind, Flag):
        flags = flag if own.default is False else f"{flag}/{flag_of(f'no_{own.name}')}"
        return click.option(flags, own.name, cls=Option, heading=heading, is_flag=True, default=None, help=text)
    if own.default and "default" not in text:
        text += f"  [default: {own.default}]"
    return click.option(
        flag,
        own.name,
        cls=Option,
        heading=heading,
        type=KindType(own.kind),
        metavar=own.kind.metavar,
        multiple=own.kind.repeats,
        help=text,
    )


def together(*decorators: Decorator) -> Decorator:
    def apply(function: Callable[..., None]) -> Callable[..., None]:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return apply


def output(text: str, required: bool = False) -> Decorator:
    return click.option("-o", "--output", required=required, metavar="FILE", help=text)


corpus = click.argument("corpus", nargs=-1, required=True)
test = click.option("--test", multiple=True, metavar="CORPUS", help="Held-out documents.")
plot = click.option("--plot", metavar="FILE", help="Draw the result, as .png or .svg.")
form = click.option(
    "--format",
    "form",
    type=click.Choice(["table", "tsv", "csv", "json"], case_sensitive=False),
    help="How to print.  [default: a table in a terminal, else TSV]",
)
jobs = from_settings(OWN_HEADING, Threading)
scheduler = click.option(
    "--scheduler", metavar="ADDRESS", help="Count on this Dask cluster, whose workers see the same paths."
)


def checked_output(
    path: str | None, suffixes: Collection[str] | None, inputs: Iterable[str], options: Options
) -> str | None:
    """Refuse a bad path before any work is done."""
    if path is None:
        return None
    if path == "-":
        raise InputError("this output cannot go to standard output; give the name of a file")
    if suffixes is not None:
        suffix_of(path, suffixes)
    if os.path.isdir(path):
        raise InputError(f"{path} is a folder; give the name of a file")
    lists = [options[name] for name in PATH_OPTIONS if name in options]
    check_output(path, [*inputs, *(str(item) for own in lists for item in (own if isinstance(own, tuple) else [own]))])
    return path


def file_unless_dash(path: str | None) -> str | None:
    """For a result that is printed if no file is given."""
    return None if path == "-" else path
