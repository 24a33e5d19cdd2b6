"""Verdicts, the hypothesis tests behind them, and Holm's correction for making many.

A verdict is shown to be fine, shown to be bad, or cannot tell. Failing to find a fault is not a
pass, so it joins a significance test to an equivalence test (doi:10.1177/1948550617697177), and
each is about a difference that matters.
"""

import math
from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

import numpy as np

from .arrays import Floats, Ints, ratio

Verdict = Literal["fine", "bad", "cannot-tell"]

LEVEL = 0.05


class Tolerance(NamedTuple):
    """How much harm a verdict overlooks, on the harm's own scale."""

    negligible: float  # no harm up to this is bad, however certain a large file makes it
    acceptable: float  # it is fine only once a harm of this size is ruled out

    def judge(self, harm: float, at_most: float, *, is_significant: bool) -> Verdict:
        """The verdict on an estimated `harm`, which the data allow to be `at_most` so large.

        >>> within = Tolerance(negligible=1, acceptable=5)
        >>> within.judge(3, 4, is_significant=True), within.judge(0.5, 0.6, is_significant=True)
        ('bad', 'fine')
        >>> within.judge(0, 9, is_significant=False)
        'cannot-tell'
        """
        if is_significant and harm > self.negligible:
            return "bad"
        return "fine" if at_most < self.acceptable else "cannot-tell"


def combined(verdicts: Iterable[Verdict]) -> Verdict:
    """One verdict for many: bad if any is, and fine only if there are some and all are fine.

    >>> combined(["fine", "cannot-tell"]), combined(["cannot-tell", "bad"]), combined([])
    ('cannot-tell', 'bad', 'cannot-tell')
    """
    distinct = set(verdicts)
    return "bad" if "bad" in distinct else "fine" if distinct == {"fine"} else "cannot-tell"


def holm(p_values: Sequence[float]) -> list[float]:
    """The p-values adjusted by Holm's step-down method.

    >>> holm([0.01, 0.04, 0.03])
    [0.03, 0.06, 0.06]
    """
    order = np.argsort(p_values, kind="stable")
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(np.take(p_values, order) * np.arange(len(order), 0, -1))
    return [min(p, 1.0) for p in adjusted.tolist()]


def normal_p(difference: float, se: float, freedom: float | None = None) -> float:
    """The two-sided p-value of a z test or, with degrees of freedom, a t test."""
    if not se:
        return float(difference == 0)
    if freedom is None:
        return math.erfc(abs(difference) / se / math.sqrt(2))
    from scipy.special import stdtr  # slow to import

    return 2 * float(stdtr(max(freedom, 1), -abs(difference) / se))


def critical_value(p: float, freedom: float | None = None) -> float:
    """The z with this two-sided p-value: the inverse of `normal_p`."""
    from scipy.special import ndtri, stdtrit  # slow to import

    return -float(ndtri(p / 2) if freedom is None else stdtrit(max(freedom, 1), p / 2))


def mid_p_at_least(hits: float, misses: float, share: float) -> float:
    """The binomial chance of more hits; as many counts half. The counts may be fractional."""
    from scipy.special import betainc  # slow to import

    as_many = betainc(hits, misses + 1, share) if hits else 1
    return float(as_many + (betainc(hits + 1, misses, share) if misses else 0)) / 2


def mcnemar_mid_p(only_first: float, only_second: float) -> float:
    """The two-sided mid-p McNemar test of discordant counts (doi:10.1186/1471-2288-13-91)."""
    fewer, more = sorted((only_first, only_second))
    return 1.0 if fewer == more else min(2 * mid_p_at_least(more, fewer, 0.5), 1.0)


def fisher_mid_p(hits: Ints, cases: Ints, all_hits: Ints, all_cases: Ints) -> Floats:
    """The one-sided mid-p Fisher test: whether `cases` hold more than their share of the hits."""
    from scipy.stats import hypergeom, norm  # slow to import

    share = all_hits / all_cases
    variance = cases * share * (1 - share) * (1 - cases / all_cases)
    p = np.array(norm.sf(ratio(hits - cases * share, np.sqrt(variance))))
    # Past this variance the normal tail is right to three digits, and the exact one is slow.
    exact = variance <= 10_000
    drawn = hypergeom(all_cases[exact], all_hits[exact], cases[exact])
    p[exact] = drawn.sf(hits[exact]) + drawn.pmf(hits[exact]) / 2
    return p
