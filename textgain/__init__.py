"""Pick the words that tell classes of text apart."""

import lazy_loader

from textgain import _migration

__version__ = "0.3.0"

# The public names stand in __init__.pyi. Each loads on first use, so that the command need not import scikit-learn.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

_migration.install()
