"""The command line. Each command parses, calls the library and prints; numeric libraries load only then."""

import gc
import os
import signal
import sys
from typing import Any, NoReturn

import click

from textgain import __version__
from textgain.cli import audit, columns, count, evaluate, explain, keywords, report, select, transform, tree
from textgain.errors import InputError
from textgain.files import is_closed_pipe
from textgain.results import printable


@click.group(
    commands=[
        module.command
        for module in (select, keywords, explain, transform, evaluate, audit, report, count, columns, tree)
    ],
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
    if sys.stdout is None:
        _fail("standard output is closed; redirect it to a file or to /dev/null", 1)
    stream: Any = sys.stdout
    stream.reconfigure(encoding=stream.encoding if stream.isatty() else "utf-8", errors="backslashreplace")
    try:
        textgain.main(prog_name="textgain", standalone_mode=False)
        sys.stdout.flush()
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        sys.exit(2)
    except click.UsageError as error:
        _fail(f"{error.format_message()} See `{error.ctx.command_path if error.ctx else 'textgain'} --help`.", 2)
    except InputError as error:
        _fail(str(error), 1)
    except (click.Abort, KeyboardInterrupt):
        _fail("interrupted", 130)
    except MemoryError:
        _fail("out of memory; lower --ngrams or --jobs, or use less text", 1)
    except OSError as error:
        if is_closed_pipe(error):
            os._exit(0)
        _fail(f"{error.filename or 'cannot write the output'}: {error.strerror or error}", 1)
    gc.freeze()  # spares the exit a last collection
    sys.exit(0)


def _fail(message: str, status: int) -> NoReturn:
    print(printable(f"textgain: {message}"), file=sys.stderr, flush=True)
    os._exit(status)  # without waiting for batches that threads are still counting
