import click

from textgain.analysis.evaluate import Grid, evaluate_sources
from textgain.cli import inputs, printing, selecting
from textgain.cli import options as shared
from textgain.cli.suggestions import select_command
from textgain.trimming.selection import GroupOptions, JudgingOptions, MethodOptions
from textgain.trimming.trimmer import TrimOptions


@click.command("evaluate", cls=shared.Command)
@shared.corpus
@shared.test
@click.option(
    "--method", "--methods", "methods", multiple=True, metavar="LIST", help="[default: ig,chi2,round-robin,groups]"
)
@click.option("-k", "sizes", multiple=True, metavar="LIST", help="[default: 10,20,50 and so on, to all terms]")
@shared.plot
@shared.form
@shared.from_settings("Evaluating", JudgingOptions)
@shared.from_settings("Selecting", GroupOptions, MethodOptions, TrimOptions, without=["method", "k"])
@selecting.excluding
@inputs.reading
@inputs.tokenizing
def command(
    corpus: tuple[str, ...],
    test: tuple[str, ...] = (),
    methods: tuple[str, ...] = (),
    sizes: tuple[str, ...] = (),
    plot: str | None = None,
    form: str | None = None,
    **options: object,
) -> None:
    """\b
    Examples:
      textgain evaluate corpora/english -k 5,20,100 --plot curves.png
      textgain evaluate 20news/train --test 20news/test --encoding latin-1 --methods ig,compact
    """
    shared.checked_output(plot, printing.PLOT_SUFFIXES, corpus + test, options)
    if not all(map(str.isdecimal, _items(sizes))):
        raise click.BadParameter("give whole numbers, as in 50,100,500.", param_hint="-k")
    grid = Grid.of(_items(methods) or None, list(map(int, _items(sizes))) or None)
    source, held_out = inputs.with_test(corpus, test, options, labelled=True)
    result = evaluate_sources(source, held_out, selecting.selection_of(source, options), grid)
    printing.draw(result, plot)
    printing.show(result, form, top=result)
    printing.say(*result.remarks, *inputs.reading_notes(source, held_out))
    left_out = ["n_groups", *result.lifted_filters, *(["exclude_term"] if "exclude" in result.lifted_filters else [])]
    single_terms = {name: value for name, value in options.items() if name not in left_out}
    if result.groups and result.groups is not result.recommended:
        printing.say(result.groups_advice)
        printing.say("  " + select_command(corpus, {"n_groups": result.groups["k"]} | dict(options)))
    printing.say(result.advice)
    printing.say("  " + select_command(corpus, single_terms | result.choice))


def _items(lists: tuple[str, ...]) -> list[str]:
    return ",".join(lists).replace(",", " ").split()
