"""The one rule behind every verdict: shown to be fine, shown to be bad, or cannot tell.

Failing to find a fault is not a pass. So a verdict joins a significance test to an equivalence
test (doi:10.1177/1948550617697177), and each is about a difference that matters.
"""

from collections.abc import Iterable
from typing import Literal, NamedTuple

Verdict = Literal["fine", "bad", "cannot-tell"]


class Tolerance(NamedTuple):
    """How much harm a verdict overlooks, on the harm's own scale."""

    negligible: float  # no harm up to this is bad, however certain a large file makes it
    acceptable: float  # it is fine only once a harm of this size is ruled out

    def judge(self, harm: float, at_most: float, *, is_significant: bool) -> Verdict:
        """`harm` is the estimate, and `at_most` the largest that the data allow.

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
    """Fine only if there is something to judge, and all of it is fine.

    >>> combined(["fine", "cannot-tell"]), combined(["cannot-tell", "bad"]), combined([])
    ('cannot-tell', 'bad', 'cannot-tell')
    """
    found = set(verdicts)
    return "bad" if "bad" in found else "fine" if found == {"fine"} else "cannot-tell"
