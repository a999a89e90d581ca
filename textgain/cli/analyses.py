"""The commands that judge a selection, and the `select` commands that they suggest."""

import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from itertools import chain, count, filterfalse

import click

from textgain._utils.errors import InputError
from textgain._utils.results import TABLE_SUFFIXES, Row, printable, save_table, save_terms
from textgain._utils.settings import built_from, settings_of
from textgain._utils.wording import counted, for_shell, listed
from textgain.analysis.audit import audit_study
from textgain.analysis.explain import explain_queries
from textgain.analysis.report import report_data, save_report
from textgain.analysis.study import Study
from textgain.cli import inputs, printing
from textgain.cli import options as shared
from textgain.cli.inputs import Excluding
from textgain.cli.options import Options
from textgain.cli.wording import command_words, folded, say, worded
from textgain.corpus.options import ReadOptions, as_list
from textgain.counts.strata import Strata
from textgain.evaluation.evaluate import Grid, evaluate_sources
from textgain.output.explanation import explanation_text
from textgain.output.plots import PLOT_SUFFIXES
from textgain.sources import as_source
from textgain.tokenize import Tokenizer
from textgain.tokenize.word_lists import read_list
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
@inputs.excluding
@inputs.reading
@inputs.tokenizing
def evaluate(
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
      textgain evaluate train.csv --test test.csv --methods ig,compact
    """
    inputs.checked_output(plot, PLOT_SUFFIXES, corpus + test, options)
    if not all(map(str.isdecimal, _items(sizes))):
        raise click.BadParameter("give whole numbers, as in 50,100,500.", param_hint="-k")
    grid = Grid.of(_items(methods) or None, list(map(int, _items(sizes))) or None)
    source, held_out = inputs.with_test(corpus, test, options, labelled=True)
    result = evaluate_sources(source, held_out, inputs.selection_of(source, options), grid)
    printing.draw(result, plot)
    is_read_by_people = form is None and sys.stdout.isatty()
    if not is_read_by_people:
        printing.show(result, form)
    say(*result.remarks, *inputs.reading_notes(source, held_out))
    left_out = ["n_groups", *result.lifted_filters, *(["exclude_term"] if "exclude" in result.lifted_filters else [])]
    single_terms = {name: value for name, value in options.items() if name not in left_out}
    if result.groups and result.groups is not result.recommended:
        say(result.groups_advice)
        printing.suggest(select_command(corpus, dict(options) | result.groups_choice))
    say(result.advice)
    printing.suggest(select_command(corpus, single_terms | result.choice))
    if is_read_by_people:
        say("")
        printing.show(result, form, top=result.for_people())


def _items(lists: tuple[str, ...]) -> list[str]:
    return ",".join(lists).replace(",", " ").split()


@click.command("explain", cls=shared.Command)
@click.argument("words", nargs=-1, required=True, metavar="CORPUS TERM...")
@shared.form
@inputs.comparing
@inputs.selecting
def explain(words: tuple[str, ...], form: str | None = None, **options: object) -> None:
    """\b
    Examples:
      textgain explain corpora/english oven the -k 20
      textgain explain corpora/chinese 比赛 --format json
    """
    if len(words) < 2:
        raise click.UsageError("Give a corpus, and then the terms to explain.")
    paths, terms = _paths_and_terms(words)
    source = as_source(inputs.open_corpus(paths, options))
    study = Study(source, inputs.selection_of(source, options), built_from(Strata, options))
    explanations = explain_queries(study, terms)
    for row in explanations:
        row["reason"] = worded(row["reason"])
    printing.show_explanation(explanations, form, explanation_text)
    folders = filter(os.path.isdir, terms[:-1])
    hints = [f"{word} was taken as a term; for the folder, write {word}{os.sep}" for word in folders]
    printing.summarize_selection(study.vocabulary, [*source.notes, *study.keyword_finder.cautions, *hints])


def _paths_and_terms(words: tuple[str, ...]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """A later word is a path only if it exists and is spelled like one: `test` may be a term and a folder."""
    count = 1
    while count < len(words) - 1 and os.path.exists(words[count]) and set(words[count]) & {".", os.sep}:
        count += 1
    return words[:count], words[count:]


@click.command("audit", cls=shared.Command)
@shared.corpus
@shared.test
@shared.output("Write the flagged terms as .txt, for --exclude; or the findings as .json, .csv or .tsv.")
@shared.form
@inputs.selecting
def audit(
    corpus: tuple[str, ...],
    test: tuple[str, ...] = (),
    output: str | None = None,
    form: str | None = None,
    **options: object,
) -> None:
    """Nothing is deleted. It ends with the select command that removes every flagged term.

    \b
    Examples:
      textgain audit 20news/train --encoding latin-1 -o flagged.txt
      textgain audit train.csv --test test.csv
    """
    output = inputs.checked_output(inputs.file_unless_dash(output), (".txt", *TABLE_SUFFIXES), corpus + test, options)
    source, held_out = inputs.with_test(corpus, test, options, labelled=False)
    study = Study(source, inputs.selection_of(source, options))
    findings = audit_study(study, held_out)
    for row in findings:
        row["fix"] = worded(row["fix"])
    if output and output.lower().endswith(".txt"):
        save_terms(findings.terms, output)
    elif output:
        save_table(findings, output)
    printing.show(findings, form, prose="\n\n".join(map(_paragraph, findings)) or "Nothing to flag.")
    flagged = counted(len(findings.terms), "flagged term") + (f" in {output}" if output else "")
    notes = [*inputs.reading_notes(source, held_out), *findings.notes]
    printing.summarize(study.counts, counted(len(findings), "finding"), flagged, notes=notes)
    if findings.remedy:
        say(*findings.remedy.advice)
        printing.suggest(select_command(corpus, _excluding(options, findings.remedy.terms, output)))


def _paragraph(row: Row) -> str:
    heading = f"{row['kind']}, {counted(row['documents'], 'document')}: {row['detail']}"
    parts = {"terms": listed(row["terms"], 20), "example": row["example"], "place": row["place"]}
    lines = map(printable, [heading, *(f"  {name:9}{text}" for name, text in parts.items() if text)])
    fix = f"\n  fix      {printable(row['fix'])}" if row["fix"] else ""  # in one line, to be pasted
    return folded("\n".join(lines), sys.stdout) + fix


@click.command("report", cls=shared.Command)
@shared.corpus
@shared.output("The page to write, as .html.", required=True)
@shared.test
@inputs.comparing
@inputs.selecting
def report(corpus: tuple[str, ...], output: str, test: tuple[str, ...] = (), **options: object) -> None:
    """The page works offline.

    \b
    Example:
      textgain report corpora/english -k 50 -o report.html
    """
    inputs.checked_output(output, (".html", ".htm"), corpus + test, options)
    source, held_out = inputs.with_test(corpus, test, options, labelled=False)
    study = Study(source, inputs.selection_of(source, options), built_from(Strata, options))
    findings = audit_study(study, held_out)
    remedy = findings.remedy
    advice = [*map(worded, remedy.advice), _report_command(corpus, output, remedy.terms)] if remedy else []
    save_report(report_data(study, findings, advice, worded), output)
    notes = [*inputs.reading_notes(source, held_out), *study.keyword_finder.cautions]
    printing.summarize_selection(study.vocabulary, notes, output)


def select_command(paths: Sequence[str], options: Options) -> str:
    """The `select` that reads, cuts and chooses as these options say."""
    owners: list[type] = [GroupOptions, MethodOptions, TrimOptions, ReadOptions, Tokenizer, Excluding]
    if options.get("k") == "auto":
        owners.append(JudgingOptions)
    known = {name: options[name] for owner in owners for name in settings_of(owner) if name in options}
    if isinstance(label_files := known.get("label_file"), tuple):
        known["label_file"] = label_files[: len(paths)]  # the others belong to --test
    return _command("select", paths, known, "vocab.zip" if "n_groups" in options else "vocab.json")  # groups are large


def _report_command(paths: Sequence[str], output: str, flagged: list[str]) -> str:
    """The running `report`, with all that the user typed, for a second page without the flagged terms."""
    typed = shared.typed_options(click.get_current_context())
    options = {name: value for name, value in typed.items() if name not in ("corpus", "output")}
    return _command("report", paths, _excluding(options, flagged), "-clean".join(os.path.splitext(output)))


def _command(name: str, paths: Sequence[str], options: Options, output: str) -> str:
    """A command that is safe to paste, and writes over nothing."""
    words = [for_shell(os.path.join(".", path) if path.startswith("-") and path != "-" else path) for path in paths]
    words += (word for option, value in options.items() for word in command_words(option, value))
    stem, suffix = os.path.splitext(output)
    outputs = chain([output], (f"{stem}-{number}{suffix}" for number in count(2)))
    return " ".join(["textgain", name, *words, "-o", for_shell(next(filterfalse(os.path.lexists, outputs)))])


def _excluding(options: Options, terms: list[str], written: str | None = None) -> Options:
    """The options, with these terms excluded too: by the file just `written` if it lists them, or one by one."""
    name, added = ("exclude", [written]) if written and _lists_all(written, terms) else ("exclude_term", terms)
    return {**options, name: (*as_list(options.get(name, ())), *added)}


def _lists_all(path: str, entries: list[str]) -> bool:
    with suppress(InputError):
        return set(read_list(path, "exclude")) == set(entries)
    return False
