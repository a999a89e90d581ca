"""Lets the pickles of earlier releases load, although the classes that they name have moved.

A pickle names each class by its module. A module that is gone is made up when a pickle asks for it. One that is still
there, but has lost a class, says `__getattr__ = moved_from(__name__)`.
"""

import sys
from collections.abc import Callable
from importlib.machinery import ModuleSpec
from pkgutil import resolve_name
from types import ModuleType
from typing import Any

# For each old module, where its names are now.
MOVED = {
    # 0.1.0
    "textgain.estimators": {
        "chi_square": "textgain:chi_square",
        "information_gain": "textgain:information_gain",
    },
    "textgain.tally": {"Tally": "textgain.counts.tally:Tally"},
    "textgain.methods": {"Selection": "textgain.trimming.selection:Selection"},
    # 0.1.0 and 0.2.0
    "textgain.tables.columns": {"Column": "textgain.tables.reading.table:Column"},
    "textgain.tables.nodes": {"Node": "textgain.tables.trees:Node", "Tree": "textgain.tables.trees:Tree"},
    "textgain.tables.precedent": {"CellReading": "types:SimpleNamespace"},
    "textgain.tables.selector": {"ColumnSelector": "textgain:ColumnSelector"},
    "textgain.tables.splits": {"Split": "textgain.tables.ranking.splits:Split"},
    "textgain.tables.tree": {"DecisionTree": "textgain:DecisionTree", "Node": "textgain.tables.trees:Node"},
}


def moved_from(module: str) -> Callable[[str], object]:
    def find(name: str) -> object:
        if name not in MOVED[module]:
            raise AttributeError(f"module {module!r} has no attribute {name!r}")
        return resolve_name(MOVED[module][name])

    return find


class OldModules:
    """An import hook, which is asked last, and so only for the modules that do not exist."""

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        return ModuleSpec(name, self) if name in MOVED else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        vars(module)["__getattr__"] = moved_from(module.__name__)


def install() -> None:
    sys.meta_path.append(OldModules())


def selector_state(state: dict[str, Any]) -> dict[str, Any]:
    """The state of a `KeywordSelector` of any release, as it is today. 0.1.0 had no `state_`."""
    vocabulary, keywords = state.pop("vocabulary_", None), state.pop("keywords_", None)
    if "_increments" in state:
        tally, selection = state.pop("_increments")
        counts = resolve_name("textgain.sources.saved_counts:RunningCounts")(tally)
        state["state_"] = resolve_name("textgain.estimators:Increments")(counts, selection)
    elif vocabulary is not None:
        state["state_"] = resolve_name("textgain.estimators:Fitted")(vocabulary, keywords)
    return state


def tree_state(state: dict[str, Any]) -> dict[str, Any]:
    """The state of a `DecisionTree` of any release, as it is today. 0.1.0 kept the nodes among the parameters."""
    parts = {name: state.pop(name) for name in ("nodes", "columns", "measure", "notes") if name in state}
    if parts.get("nodes"):
        state["tree_"] = resolve_name("textgain.tables.trees:Tree")(algorithm=state["algorithm"], **parts)
        state["_has_names"] = any(column.name not in (f"x{at}", str(at)) for at, column in enumerate(parts["columns"]))
    if "tree_" in state and (old := vars(state["tree_"]).pop("reading", None)):  # 0.2.0
        schema = resolve_name("textgain.tables.reading.column_types:Schema")
        state["tree_"].schema = schema(old.missing, old.label_case, old.column_marks, old.decimal)
    return state
