"""The command line. Each command parses, calls the library and prints."""

import gc
import os
import signal
import sys
import warnings
from collections import UserDict
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from io import TextIOWrapper
from typing import NoReturn

import click

from textgain import __version__
from textgain._utils.errors import InputError
from textgain._utils.files import is_closed_pipe
from textgain._utils.wording import InputWarning
from textgain.cli.wording import say, worded

# Each command's module, which is imported only when the command runs; and its summary.
COMMANDS = {
    "select": ("vocabularies", "Choose the vocabulary that best tells the classes apart."),
    "keywords": ("vocabularies", "List each class's own keywords."),
    "transform": ("vocabularies", "Apply a vocabulary to any corpus, labelled or not."),
    "evaluate": ("analyses", "Measure accuracy against vocabulary size, and recommend one."),
    "explain": ("analyses", "Show the arithmetic behind a term's score, and why it is in or out."),
    "audit": ("analyses", "Flag boilerplate, markup, duplicates, leaks and uneven classes."),
    "report": ("analyses", "Write one HTML page with the ranking, keywords, charts and audit."),
    "count": ("vocabularies", "Save a corpus's counts, to select from them later."),
    "columns": ("tables", "Rank a table's columns, or search for a subset."),
    "tree": ("tables", "Grow a decision tree, or a regression tree."),
}


class LazyCommands(UserDict[str, click.Command]):
    def __getitem__(self, name: str) -> click.Command:
        module, summary = COMMANDS[name]
        command: click.Command = getattr(import_module(f"textgain.cli.{module}"), name)
        command.help = summary
        return command


class Commands(click.Group):
    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, summary) for name, (_, summary) in COMMANDS.items()])

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt:  # click would print first, and Ctrl-C may have closed that pipe as well
            raise click.Abort from None


@click.group(
    cls=Commands,
    commands=LazyCommands(dict.fromkeys(COMMANDS, click.Command(None))),
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(__version__, prog_name="textgain", message="%(prog)s %(version)s")
def textgain() -> None:
    """Pick the words that tell classes of text apart.

    \b
    Examples:
      textgain select corpora/english -k 100 -o vocab.json
      textgain keywords corpora/chinese
    """


def main() -> NoReturn:
    # Start-up makes many objects and no garbage, and idle BLAS threads would spin on the cores.
    gc.set_threshold(200_000)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")  # one pool for Arrow and NumPy: a quarter less memory
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that scratch files are removed
    if sys.stderr is None:
        sys.stderr = open(os.devnull, "w")  # noqa: SIM115
    if isinstance(stream := sys.stdout, TextIOWrapper):
        stream.reconfigure(encoding=stream.encoding if stream.isatty() else "utf-8", errors="backslashreplace")
    if status := run(sys.argv[1:]):
        os._exit(status)  # without waiting for batches that threads are still counting
    gc.freeze()  # spares the exit a last collection
    sys.exit(0)


def run(arguments: Sequence[str]) -> int:
    """Run one command line, and return its exit status."""
    if sys.stdout is None:
        return _fail("standard output is closed; redirect it to a file or to /dev/null", 1)
    try:
        with warnings.catch_warnings(action="always", category=InputWarning):
            warnings.showwarning = lambda warning, *_, **__: _show(warning)
            textgain.main(arguments, prog_name="textgain", standalone_mode=False)
        sys.stdout.flush()
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        return 2
    except click.UsageError as error:
        command = error.ctx.command_path if error.ctx else "textgain"
        return _fail(f"{error.format_message()} See `{command} --help`.", 2)
    except InputError as error:
        return _fail(worded(error.message), 1)
    except (click.Abort, KeyboardInterrupt):
        return _fail("interrupted", 130)
    except MemoryError:
        return _fail("out of memory; lower --ngrams or --jobs, or use less text", 1)
    except OSError as error:
        if is_closed_pipe(error):  # a reader that stops early, as `head` does, is no error
            os._exit(0)
        return _fail(f"{error.filename or 'cannot write the output'}: {error.strerror or error}", 1)
    return 0


def _show(warning: Warning | str) -> None:
    say(f"warning: {worded(warning.args[0]) if isinstance(warning, InputWarning) else warning}")


def _fail(message: str, status: int) -> int:
    with suppress(OSError):
        say(f"textgain: {message}")
    return status
