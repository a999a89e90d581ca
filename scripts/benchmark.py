"""Time textgain beside its peers, in one run, and print Markdown tables.

    python scripts/benchmark.py CORPORA [GROUP ...]

CORPORA is the folder of real corpora that docs/benchmarks.md describes.
"""

import argparse
import importlib
import tempfile
from pathlib import Path

from benchmarks.harness import Corpora, machine

GROUPS = (
    "library",
    "command",
    "files",
    "formats",
    "tables",
    "methods",
    "phrases",
    "keywords",
    "subwords",
    "analysis",
    "growth",
    "scale",  # last, as Dask changes the allocator's settings for every later process
)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("groups", nargs="*", metavar="GROUP", help=f"any of {', '.join(GROUPS)}; all by default")
    arguments = parser.parse_args()
    if unknown := set(arguments.groups) - set(GROUPS):
        parser.error(f"unknown group {min(unknown)}")
    print(machine())
    for group in arguments.groups or GROUPS:
        module = importlib.import_module(f"benchmarks.{group}")
        print(f"\n### {module.__doc__}\n\n| Job | textgain | Peer | Result | Target |\n|---|--:|--:|--:|---|")
        with tempfile.TemporaryDirectory() as scratch:
            module.run(Corpora(arguments.corpora.resolve()), Path(scratch))


if __name__ == "__main__":
    main()
