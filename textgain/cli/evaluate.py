import os
from itertools import chain, count
from typing import Any

import click

from textgain.cli import options as shared
from textgain.errors import for_shell


def comma_list(convert: Any) -> Any:
    def callback(context: click.Context, parameter: click.Parameter, values: tuple[str, ...]) -> list[Any]:
        try:
            return [convert(part) for value in values for part in value.replace(",", " ").split()]
        except ValueError:
            raise click.BadParameter("give whole numbers, as in 50,100,500.") from None

    return callback


@click.command("evaluate")
@shared.corpus
@shared.test
@click.option(
    "--method",
    "--methods",
    "methods",
    multiple=True,
    callback=comma_list(str),
    metavar="LIST",
    help="[default: ig,chi2,round-robin,compact]",
)
@click.option(
    "-k", "sizes", multiple=True, callback=comma_list(int), metavar="LIST", help="[default: 10,20,50,...,2000]"
)
@shared.validating
@shared.plot
@shared.form
@shared.prior
@shared.pool
@shared.trimming()
@shared.include
@shared.tokenizing
@shared.reading
def command(**options: Any) -> None:
    """Measure accuracy against vocabulary size, by method, and recommend one.

    \b
    Examples:
      textgain evaluate corpora/english -k 5,20,100 --plot curves.png
      textgain evaluate 20news/train --test 20news/test --encoding latin-1 --classifier svm
    """
    from textgain.analysis.evaluate import DEFAULT_SIZES, evaluate_batches
    from textgain.cli import inputs, printing

    shared.check_outputs(options, plot=shared.PLOT_SUFFIXES)
    corpus = inputs.open_corpus(options)
    batches = printing.progress(corpus.batches()), inputs.test_batches(options, corpus)
    grid = options["methods"] or None, options["sizes"] or DEFAULT_SIZES
    result = evaluate_batches(*batches, inputs.selection_of(options), *grid, options["jobs"])
    printing.draw(result, options["plot"])
    printing.show(result, options["form"], top=result)
    printing.say("; ".join([*result.notes[:-1], *corpus.notes]))
    printing.say(result.notes[-1])
    printing.say("  " + select_command(options, result.recommended))


def select_command(options: shared.Options, row: dict[str, Any]) -> str:
    """The command that makes the recommended vocabulary, with the options that shaped this evaluation."""
    from textgain.cli import select

    words = [
        "textgain",
        "select",
        *(os.path.join(".", path) if path.startswith("-") and path != "-" else path for path in options["corpus"]),
        "--method",
        row["method"].replace("all-terms", "ig"),
        "-k",
        row["k"],
    ]
    context = click.get_current_context()
    for option in select.command.params:
        typed = context.get_parameter_source(option.name or "") == click.core.ParameterSource.COMMANDLINE
        if (
            typed
            and isinstance(option, click.Option)
            and option.name not in ("form", "plot", "classifier", "folds", "tolerance")
        ):
            value = options[option.name or ""]
            value = value[: len(options["corpus"])] if option.name == "label_file" else value
            if option.is_flag:
                words.append(option.opts[0] if value else option.secondary_opts[0])
            else:
                words += [word for item in (value if option.multiple else [value]) for word in (option.opts[-1], item)]
    names = chain(["vocab.json"], (f"vocab-{number}.json" for number in count(2)))
    return " ".join(map(for_shell, [*words, "-o", next(name for name in names if not os.path.lexists(name))]))
