"""Summaries of a large confusion matrix: weak classes and the most common confusions."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from .arrays import Amounts
from .intervals import wilson_bounds

TOO_FEW_CASES = 20  # below this, a recall's interval can be more than 40 points wide
RARELY_FOUND = 0.2


@dataclass(frozen=True)
class Confusion:
    """One off-diagonal cell: the cases of one class that were taken for another."""

    actual: int
    predicted: int
    cases: float
    share: float  # of the actual class


@dataclass(frozen=True, eq=False)
class FoldedMatrix:
    """Some classes' counts. Any others are summed into one last row and column."""

    shown: list[int]
    counts: Amounts
    right_among_rest: float


def most_common(confusion: Amounts, most: int) -> list[Confusion]:
    """The largest off-diagonal cells, the largest first."""
    actual, answered = np.nonzero(confusion)
    actual, answered = actual[actual != answered], answered[actual != answered]
    cases = confusion[actual, answered]
    shares = cases / confusion.sum(1)[actual]
    return [
        Confusion(int(actual[at]), int(answered[at]), cases.item(at), float(shares[at]))
        for at in np.lexsort((-shares, -cases))[:most]
    ]


def worst_first(confusion: Amounts) -> list[int]:
    """Classes that occur, by the top of their recall's interval: one missed case proves little."""
    sizes, hits = confusion.sum(1).tolist(), confusion.diagonal().tolist()
    occurring = [index for index, size in enumerate(sizes) if size]
    return sorted(occurring, key=lambda i: wilson_bounds(hits[i] / sizes[i], sizes[i])[::-1])


def rarely_found(confusion: Amounts) -> list[int]:
    """The classes with 5 cases or more and a recall of at most `RARELY_FOUND`, worst first."""
    sizes, hits = confusion.sum(1), confusion.diagonal()
    return [
        i for i in worst_first(confusion) if sizes[i] >= 5 and hits[i] <= RARELY_FOUND * sizes[i]
    ]


def with_partners(confusion: Amounts, wanted: Sequence[int], most: int) -> list[int]:
    """The wanted classes, then those that they are most often confused with."""
    chosen = list(wanted[:most])
    traffic = confusion[chosen].sum(0) + confusion[:, chosen].sum(1)
    traffic[chosen] = 0
    partners = np.argsort(-traffic, kind="stable")[: most - len(chosen)]
    return chosen + [int(index) for index in partners if traffic[index]]


def folded(confusion: Amounts, shown: list[int]) -> FoldedMatrix:
    """The matrix of the `shown` classes, with all others summed into one."""
    inner = confusion[np.ix_(shown, shown)]
    if len(shown) == len(confusion):
        return FoldedMatrix(shown, inner, 0)
    counts = np.pad(inner, (0, 1))
    counts[:-1, -1] = confusion[shown].sum(1) - inner.sum(1)
    counts[-1, :-1] = confusion[:, shown].sum(0) - inner.sum(0)
    counts[-1, -1] = confusion.sum() - counts.sum()
    return FoldedMatrix(shown, counts, (confusion.trace() - inner.trace()).item())


def confused_side_by_side(confusion: Amounts) -> list[int]:
    """An order in which classes that are taken for each other are neighbours."""
    from scipy.cluster.hierarchy import leaves_list, linkage  # slow to import

    if len(confusion) < 3:
        return list(range(len(confusion)))
    shares = confusion / np.maximum(confusion.sum(1, keepdims=True), 1e-300)
    distance = (2 - shares - shares.T)[np.triu_indices(len(confusion), 1)]
    return [int(i) for i in leaves_list(linkage(distance, "average", optimal_ordering=True))]
