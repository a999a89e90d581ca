"""The terms that the audit examines."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy import sparse

from textgain._utils.arrays import Csc, Csr, Ints, Mask
from textgain.analysis.study import Study

TOP_TERMS = 200


class TopTerms:
    """The best of the vocabulary and each class's keywords. Here a term's number is its position in `terms`."""

    def __init__(self, study: Study) -> None:
        self.study = study
        owners = {row["term"]: row["class"] for row in study.vocabulary.table()[:TOP_TERMS]}
        for row in study.keywords:
            owners.setdefault(row["term"], row["class"])
        self.terms: list[str] = [term for term, owner in owners.items() if owner is not None]
        position = {name: at for at, name in enumerate(study.counts.classes)}
        in_class = study.data.membership.matrix.tocsc()[:, [position[owners[term]] for term in self.terms]]
        # Documents × terms: those of the term's own class that hold it, and so make it a top term.
        self.support: Csc = (study.data.presence[:, study.rows(self.terms)] * in_class).tocsc()
        self._vocabulary = replace(
            study.vocabulary,
            groups=None,
            counts=replace(study.counts.of_terms(self.terms), from_tokens=False),
            tokenizer=replace(study.tokenizer, strip=(), drop_lines=()),
        )

    def named(self, numbers: Ints | Sequence[int]) -> list[str]:
        return [self.terms[number] for number in numbers]

    def found_in(self, texts: list[str]) -> Csr:
        """Texts × terms, for texts that are cleaned already."""
        return sparse.csr_array(self._vocabulary.transform(texts))

    def lost_in(self, rewritten: dict[int, str]) -> Csr:
        """Documents × terms: the support that is lost if some documents get these cleaned texts."""
        documents = np.array(list(rewritten), int)
        before = self.support.tocsr()[documents]
        lost = (before - before * self.found_in(list(rewritten.values()))).tocoo()
        return sparse.csr_array((lost.data, (documents[lost.row], lost.col)), shape=self.support.shape)

    def mostly(self, lost: "Csr | Csc") -> Mask:
        """The terms that would lose most of their support with these presences."""
        return 2 * (self.support * lost).sum(0) > self.support.sum(0)
