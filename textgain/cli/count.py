import click

from textgain._utils.wording import counted
from textgain.cli import inputs, printing
from textgain.cli import options as shared
from textgain.sources import write_count_file


@click.command("count", cls=shared.Command)
@shared.corpus
@shared.output("The file to write, such as part1.counts.", required=True)
@shared.scheduler
@inputs.reading
@inputs.tokenizing
def command(corpus: tuple[str, ...], output: str, scheduler: str | None = None, **options: object) -> None:
    """`select` and `keywords` take such files in place of a corpus.

    \b
    Examples:
      textgain count corpora/english -o english.counts
      textgain select english.counts more.counts -k 100
    """
    shared.checked_output(output, None, corpus, options)
    with inputs.opened(corpus, scheduler, options) as source:
        written = write_count_file(source, inputs.tokenizer_of(source, options), output)
    printing.summarize(written.last_shard, f"{counted(written.terms, 'term')} in {output}", notes=source.notes)
