"""Pick the words that tell classes of text apart."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from textgain.analysis.audit import audit as audit
    from textgain.analysis.evaluate import evaluate as evaluate
    from textgain.analysis.explain import explain as explain
    from textgain.analysis.report import report as report
    from textgain.corpus import read_corpus as read_corpus
    from textgain.counting import count_terms as count_terms
    from textgain.counting import load_counts as load_counts
    from textgain.counting import save_counts as save_counts
    from textgain.counts import TermCounts as TermCounts
    from textgain.errors import InputError as InputError
    from textgain.estimators import KeywordSelector as KeywordSelector
    from textgain.estimators import chi_square as chi_square
    from textgain.estimators import information_gain as information_gain
    from textgain.information import conditional_entropy as conditional_entropy
    from textgain.information import entropy as entropy
    from textgain.information import gini as gini
    from textgain.output.exports import export as export
    from textgain.output.plots import plot as plot
    from textgain.results import Results as Results
    from textgain.scoring import class_probabilities as class_probabilities
    from textgain.scoring import term_entropies as term_entropies
    from textgain.selection import class_keywords as class_keywords
    from textgain.tables.ranking import rank_columns as rank_columns
    from textgain.tables.ranking import search_columns as search_columns
    from textgain.tables.selector import ColumnSelector as ColumnSelector
    from textgain.tables.tree import DecisionTree as DecisionTree
    from textgain.tokenize import Tokenizer as Tokenizer
    from textgain.vocabulary import Vocabulary as Vocabulary

__version__ = "0.1.0"

# Names load on first use, so that the command does not pay a second to import scikit-learn.
_MODULES = {
    "ColumnSelector": "tables.selector",
    "DecisionTree": "tables.tree",
    "InputError": "errors",
    "KeywordSelector": "estimators",
    "Results": "results",
    "TermCounts": "counts",
    "Tokenizer": "tokenize",
    "Vocabulary": "vocabulary",
    "audit": "analysis.audit",
    "chi_square": "estimators",
    "class_keywords": "selection",
    "class_probabilities": "scoring",
    "conditional_entropy": "information",
    "count_terms": "counting",
    "entropy": "information",
    "evaluate": "analysis.evaluate",
    "explain": "analysis.explain",
    "export": "output.exports",
    "gini": "information",
    "information_gain": "estimators",
    "load_counts": "counting",
    "plot": "output.plots",
    "rank_columns": "tables.ranking",
    "read_corpus": "corpus",
    "report": "analysis.report",
    "save_counts": "counting",
    "search_columns": "tables.ranking",
    "term_entropies": "scoring",
}
__all__ = list(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'textgain' has no attribute {name!r}")
    return getattr(import_module(f"textgain.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
