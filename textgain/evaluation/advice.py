"""How many terms to recommend, and what that costs against all of them."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from textgain._utils import limits
from textgain._utils.wording import Caution, option
from textgain.counts import TermCounts
from textgain.counts.dataset import Dataset
from textgain.evaluation.classifiers import described
from textgain.evaluation.folds import make_folds
from textgain.evaluation.validation import ALL_TERMS, EVERY_TERM, Verdict, validate
from textgain.trimming.selection import COUNT_METHODS, Classifier, Selection

SEARCH_SIZES = (10, 20, 50, 100, 200, 500, 1000, 2000, 5000)  # a search through more terms would take minutes
SIZES = (*SEARCH_SIZES, 10_000, 20_000, 50_000, 200_000, EVERY_TERM)
STANDARD_ERRORS = 2
MANY_EMPTY = 0.05  # of the documents
MOST_CLASSES = 500  # for a dense model by default


class Judge(NamedTuple):
    classifier: Classifier
    notes: list[str]


def judge_of(selection: Selection, counts: TermCounts) -> Judge:
    if selection.classifier is not None:
        return Judge(selection.classifier, [])
    classes = len(counts.classes)
    fits = counts.multilabel or classes * max(len(counts), counts.documents) <= limits.MAX_MODEL_CELLS
    if classes <= MOST_CLASSES and fits:
        return Judge("svm", [])
    way_out = f"; {option(classifier='svm')} is stronger, and slow" if fits else ""
    return Judge("nb", [f"with so many classes naive Bayes judges{way_out}"])


def usual_sizes(method: str) -> Sequence[int]:
    return SIZES if method in COUNT_METHODS else SEARCH_SIZES


def recommend(verdicts: Sequence[Verdict], all_terms: Verdict, tolerance: float) -> Verdict:
    """The fewest terms within the tolerance of the best; if possible, of all terms too, even after a margin of error.

    Without that margin, the smallest of many sizes is often the one that was lucky. Where copies matter, a size must
    be as good on texts never seen, unless nothing can be learned about those.
    """
    views: list[Callable[[Verdict], Verdict]] = [lambda verdict: verdict]
    if all_terms.unseen and all_terms.unseen.guesses.beat_chance():
        views.append(lambda verdict: verdict.unseen or verdict)

    def shortfall(verdict: Verdict) -> float:
        """How far a verdict lies below the best, in the view where that is most."""
        return max(max(view(other).macro_f1 for other in verdicts) - view(verdict).macro_f1 for view in views)

    def is_safe(verdict: Verdict) -> bool:
        return all(_loss_at_worst(view(verdict), view(all_terms)) <= tolerance + 1e-12 for view in views)

    allowed = max(tolerance, min(map(shortfall, verdicts))) + 1e-12
    good = [verdict for verdict in verdicts if shortfall(verdict) <= allowed]
    safe = list(filter(is_safe, good)) or list(filter(is_safe, verdicts)) or good
    return min(safe, key=lambda verdict: (verdict.k, -verdict.macro_f1))


def mean_macro_f1(verdict: Verdict) -> float:
    """Macro-F1; or where copies matter, its mean with that on texts never seen."""
    return (verdict.macro_f1 + (verdict.unseen or verdict).macro_f1) / 2


def pays(richer: Verdict, plainer: Verdict, tolerance: float) -> bool:
    """Whether a costlier recipe is worth it. Trimming the plainer one may lose the tolerance too, so half will do."""
    return mean_macro_f1(richer) > mean_macro_f1(plainer) + tolerance / 2 and richer.guesses.beat_chance()


def _loss_at_worst(verdict: Verdict, all_terms: Verdict) -> float:
    margin = STANDARD_ERRORS * verdict.guesses.error_of_difference(all_terms.guesses)
    return all_terms.macro_f1 - verdict.macro_f1 + margin


def cost_of(verdict: Verdict, all_terms: Verdict) -> str:
    gap = round(verdict.macro_f1, 3) - round(all_terms.macro_f1, 3)
    relation = "level with" if abs(gap) < 1e-9 else f"{abs(gap):.3f} {'above' if gap > 0 else 'below'}"
    cost = f"macro-F1 {verdict.macro_f1:.3f}, {relation} the {all_terms.macro_f1:.3f} of all {all_terms.k:,} terms"
    cost += " without pairs and subwords" if verdict.is_enriched else ""
    if verdict.unseen and all_terms.unseen:
        cost += f" (on texts never seen, {verdict.unseen.macro_f1:.3f} against {all_terms.unseen.macro_f1:.3f})"
    return cost


def doubts_about(verdict: Verdict, all_terms: Verdict, selection: Selection) -> list[str]:
    notes = []
    if not verdict.guesses.beat_chance():
        notes.append("nothing beats chance: its accuracy is hardly above that of blind guessing")
    elif verdict.unseen and not verdict.unseen.guesses.beat_chance():
        notes.append("it knows only the texts that it has seen: on others it is hardly above blind guessing")
    if verdict.empty >= MANY_EMPTY:
        notes.append(f"{verdict.empty:.0%} of the documents hold no kept term, and come out empty")
    filters = selection.trimmer.filters()
    if verdict.macro_f1 < all_terms.macro_f1 - selection.tolerance:
        cause = f"the loss may come from {', '.join(map(option, filters))}; the baseline has no such filter"
        notes.append(cause if filters else "nothing that was tried is within the tolerance, so try more terms")
    return list(map(Caution, notes))


def automatic_size(data: Dataset, selection: Selection) -> tuple[int, list[str]]:
    folds, judge = make_folds(data, selection.folds), judge_of(selection, data.counts)
    plan = {selection.method: usual_sizes(selection.method), ALL_TERMS: [EVERY_TERM]}
    *verdicts, all_terms = validate(data, folds, selection, judge.classifier, plan)
    chosen = recommend(verdicts, all_terms, selection.tolerance)
    reason = (
        f"{option(k='auto')} chose {chosen.k:,}: {cost_of(chosen, all_terms)},"
        f" by {described(judge.classifier)} in {folds.description}"
    )
    return max(chosen.k, 1), [reason, *doubts_about(chosen, all_terms, selection), *folds.notes, *judge.notes]
