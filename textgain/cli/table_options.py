import click

from textgain.cli.options import Option, from_settings, jobs, together
from textgain.corpus.options import FileOptions
from textgain.tables.options import ColumnOptions

options = together(
    click.option(
        "--target",
        cls=Option,
        heading="Tables",
        metavar="COLUMN",
        help="A name or a 1-based number.  [default: the last column]",
    ),
    from_settings("Tables", ColumnOptions),
    from_settings("Reading", FileOptions),
    jobs,
)
