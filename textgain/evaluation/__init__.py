"""How well a selection serves a classifier, by cross-validation; and the advice that follows."""
