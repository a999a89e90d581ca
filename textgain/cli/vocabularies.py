"""The commands that count, choose terms and apply them."""

import sys

import click

from textgain import pipeline
from textgain._utils.results import TABLE_SUFFIXES, fitted, save_table
from textgain._utils.settings import built_from
from textgain._utils.wording import counted
from textgain.cli import inputs, printing
from textgain.cli import options as shared
from textgain.cli.wording import say, terminal_width
from textgain.counts.strata import Strata
from textgain.keywords import KeywordFinder
from textgain.output.exports import STANDARD_OUTPUT, Exporter, write_export
from textgain.output.plots import PLOT_SUFFIXES
from textgain.sources import as_source
from textgain.sources.saved_counts import write_count_file
from textgain.trimming.keywords import KeywordTrimmer
from textgain.vocabulary import Vocabulary
from textgain.vocabulary.vocabulary import SUFFIXES


@click.command("select", cls=shared.Command)
@shared.corpus
@shared.output("Write .json or a compact .zip, to apply later; or .txt, .csv or .tsv.")
@shared.plot
@shared.form
@shared.scheduler
@inputs.selecting
def select(
    corpus: tuple[str, ...],
    output: str | None = None,
    plot: str | None = None,
    form: str | None = None,
    scheduler: str | None = None,
    **options: object,
) -> None:
    """\b
    Examples:
      textgain select corpora/english -k 100 -o vocab.json
      textgain select corpora/english --groups 6 -o groups.zip
      textgain select 20news/train --encoding latin-1 --ngrams 2 -k 5%
    """
    output = inputs.checked_output(inputs.file_unless_dash(output), SUFFIXES, corpus, options)
    inputs.checked_output(plot, PLOT_SUFFIXES, corpus, options)
    with inputs.opened(corpus, scheduler, options) as source:
        vocabulary = pipeline.select(source, inputs.selection_of(source, options)).vocabulary
    printing.draw(vocabulary, plot)
    if output:
        vocabulary.save(output)
    if form or not output:
        width = None if form else terminal_width(sys.stdout)
        groups = "" if vocabulary.groups is None else fitted(vocabulary.group_table(), width).to_text()
        printing.show(vocabulary.table(), form, prose=groups)
    printing.summarize_selection(vocabulary, source.notes, output)


@click.command("keywords", cls=shared.Command)
@shared.corpus
@shared.output("Write .csv, .tsv or .json.")
@shared.plot
@shared.form
@shared.scheduler
@inputs.comparing
@shared.from_settings("Selecting", KeywordTrimmer, without=["include"])
@inputs.excluding
@inputs.reading
@inputs.tokenizing
def keywords(
    corpus: tuple[str, ...],
    output: str | None = None,
    plot: str | None = None,
    form: str | None = None,
    scheduler: str | None = None,
    **options: object,
) -> None:
    """\b
    Examples:
      textgain keywords corpora/chinese -k 10 --stop-words chinese
      textgain keywords reviews.csv --phrases --min-words 2 --fdr 0.05
      textgain keywords reviews.csv --within product --within-length
    """
    output = inputs.checked_output(inputs.file_unless_dash(output), TABLE_SUFFIXES, corpus, options)
    inputs.checked_output(plot, PLOT_SUFFIXES, corpus, options)
    trimmer = built_from(KeywordTrimmer, inputs.with_excluded_terms(options))
    with inputs.opened(corpus, scheduler, options) as source:
        finder = KeywordFinder.of(source, inputs.tokenizer_of(source, options), trimmer, built_from(Strata, options))
        table, terms_seen = finder.table(), finder.totals.terms_seen()
    printing.draw(table, plot)
    if output:
        save_table(table, output)
    if form or not output:
        printing.show(table, form, top=table.for_people(), heading="class")
    notes = [*source.notes, *table.notes]
    printing.summarize(
        finder.counts, counted(terms_seen, "term") + " seen", counted(len(table), "keyword") + " kept", notes=notes
    )


@click.command("count", cls=shared.Command)
@shared.corpus
@shared.output("The file to write, such as part1.counts.", required=True)
@shared.scheduler
@inputs.reading
@inputs.tokenizing
def count(corpus: tuple[str, ...], output: str, scheduler: str | None = None, **options: object) -> None:
    """`select` and `keywords` take such files in place of a corpus.

    \b
    Examples:
      textgain count corpora/english -o english.counts
      textgain select english.counts more.counts -k 100
    """
    inputs.checked_output(output, None, corpus, options)
    with inputs.opened(corpus, scheduler, options) as source:
        shard, terms = write_count_file(source, inputs.tokenizer_of(source, options), output)
    printing.summarize(shard, f"{counted(terms, 'term')} in {output}", notes=source.notes)


@click.command("transform", cls=shared.Command)
@click.argument("vocabulary_file", metavar="VOCABULARY")
@shared.corpus
@shared.output(".npz, .svm, .arff, .parquet, .csv, .jsonl, .txt (fastText), a new folder, or -.", required=True)
@click.option("--output-format", metavar="NAME", help="Any of those suffixes.  [default: by the name; txt for -]")
@click.option("--keep", multiple=True, metavar="COLUMN", help="Carry a column into .parquet or .csv. Repeatable.")
@click.option("--counts", is_flag=True, help="Write how often each term occurs, not 0 and 1.")
@click.option("--tfidf", is_flag=True, help="Write TF-IDF values, which linear models do best on.")
@inputs.reading
def transform(
    vocabulary_file: str,
    corpus: tuple[str, ...],
    output: str,
    output_format: str | None = None,
    keep: tuple[str, ...] = (),
    counts: bool = False,
    tfidf: bool = False,
    **options: object,
) -> None:
    """\b
    Examples:
      textgain transform vocab.json corpora/english --tfidf -o matrix.npz
      textgain transform groups.zip new.csv --keep id -o groups.parquet
      textgain transform vocab.json new.csv -o trimmed.jsonl
    """
    if counts and tfidf:
        raise click.UsageError("Give --counts or --tfidf, not both.")
    vocabulary, documents = Vocabulary.load(vocabulary_file), inputs.open_corpus(corpus, options, labelled=False)
    exporter = Exporter(vocabulary, as_source(documents), vocabulary.values_for(not counts, tfidf), keep)
    write_export(exporter, output, output_format, other_inputs=[vocabulary_file])
    columns = counted(len(vocabulary.column_names), "term" if vocabulary.groups is None else "group")
    summary = f"{counted(exporter.documents, 'document')} × {columns}"
    summary += "" if output == STANDARD_OUTPUT else f" in {output}"
    say(summary, f"{exporter.empty:,} came out empty", *exporter.source.notes)
