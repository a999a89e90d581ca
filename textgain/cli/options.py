"""Options from the library's settings, and a command that lists them under the manual's headings."""

import inspect
from collections.abc import Callable, Collection, Mapping
from typing import Any

import click
from click.core import ParameterSource

from textgain._utils.parallel import threads
from textgain._utils.results import wrapped
from textgain._utils.settings import Flag, Kind, Setting, SeveralLists, Threading, settings_of
from textgain.cli.wording import flag_of

Options = Mapping[str, object]  # only those that the user typed: the library holds the defaults
Decorator = Callable[[Callable[..., None]], Callable[..., None]]

OWN_HEADING = "Options"
WORD_LISTS = ("stop_words", "user_words", "include", "exclude")
COMMONEST = ("k", "method", "text", "label", "phrases", "stop_words", "target", "drop")
SELDOM = ("--scheduler", "--jobs", "--help-all", "--help")  # of those under the command's own heading


class Option(click.Option):
    def __init__(self, *arguments: Any, heading: str = OWN_HEADING, **attributes: Any) -> None:
        super().__init__(*arguments, **attributes)
        self.heading = heading


class Command(click.Command):
    """A command whose function gets only the options that were typed, and whose docstring holds the examples."""

    def __init__(self, *arguments: Any, **attributes: Any) -> None:
        super().__init__(*arguments, **attributes)
        self.details = inspect.cleandoc(self.help or "")
        text = "Describe every option, and exit."
        self.params.append(
            click.Option(["--help-all"], is_flag=True, is_eager=True, expose_value=False, callback=_help_all, help=text)
        )

    def invoke(self, ctx: click.Context) -> None:
        typed = typed_options(ctx)
        typed |= {name: SeveralLists(typed[name]) for name in (*WORD_LISTS, "within") if name in typed}
        with threads(typed.pop("n_jobs", None)):
            ctx.invoke(self.callback or print, **typed)

    def format_help_text(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        formatter.write_paragraph()
        with formatter.indentation():
            formatter.write_text(f"{self.help}\n\n{self.details}")

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """Describe the command's own options and the commonest, and only name the others; or describe them all."""
        described: dict[str, list[tuple[str, str]]] = {OWN_HEADING: []}
        named: dict[str, list[str]] = {}
        for parameter in self.get_params(ctx):
            if isinstance(parameter, click.Option) and (record := parameter.get_help_record(ctx)):
                heading = getattr(parameter, "heading", OWN_HEADING)
                if ctx.meta.get("help_all"):
                    described.setdefault(heading, []).append(record)
                elif parameter.name in COMMONEST or (heading == OWN_HEADING and parameter.opts[-1] not in SELDOM):
                    described[OWN_HEADING].append(record)
                else:
                    named.setdefault("General" if heading == OWN_HEADING else heading, []).append(parameter.opts[-1])
        for heading, records in described.items():
            with formatter.section(heading):
                formatter.write_dl(records, col_max=22)
        if named:
            with formatter.section("More options, which --help-all describes"):
                for heading, flags in named.items():  # Click would break a name at its hyphen
                    lines = wrapped(f"  {heading}: {' '.join(flags)}", formatter.width, indent=4)
                    formatter.write("\n".join(lines) + "\n")


def _help_all(ctx: click.Context, _: click.Parameter, is_given: bool) -> None:
    if is_given:
        ctx.meta["help_all"] = True
        click.echo(ctx.get_help())
        ctx.exit()


def typed_options(ctx: click.Context) -> dict[str, Any]:
    return {
        name: ctx.params[name] for name in ctx.params if ctx.get_parameter_source(name) is ParameterSource.COMMANDLINE
    }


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
    settings = [
        declared for owner in owners for declared in settings_of(owner).values() if declared.name not in without
    ]
    wanted = [declared for declared in settings if not only or declared.name in only]
    return together(
        *(_option(declared, heading) for declared in wanted if declared.kind.metavar or isinstance(declared.kind, Flag))
    )


def _option(declared: Setting, heading: str) -> Decorator:
    flag, text = flag_of(declared.name), declared.described()
    if isinstance(declared.kind, Flag):
        flags = flag if declared.default is False else f"{flag}/{flag_of(f'no_{declared.name}')}"
        return click.option(flags, declared.name, cls=Option, heading=heading, is_flag=True, default=None, help=text)
    if declared.default and "default" not in text:
        text += f"  [default: {declared.default}]"
    return click.option(
        flag,
        declared.name,
        cls=Option,
        heading=heading,
        type=KindType(declared.kind),
        metavar=declared.kind.metavar,
        multiple=declared.kind.repeats,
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
    metavar="NAME",
    help="table, tsv, csv or json.  [default: table in a terminal, else tsv]",
)
jobs = from_settings(OWN_HEADING, Threading)
scheduler = click.option(
    "--scheduler", metavar="ADDRESS", help="Count on this Dask cluster, whose workers see the same paths."
)
