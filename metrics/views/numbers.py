"""Number formats. `web/format.js` has the same ones for text made in the browser."""

from collections.abc import Callable, Sequence
from decimal import ROUND_HALF_UP, Decimal

import numpy as np

from ..core.intervals import Estimate
from ..core.messages import counted
from ..core.registry import BY_KEY

Format = Callable[[float | None], str]


def percent(share: float | None, digits: int = 1) -> str:
    """
    >>> percent(0.5), percent(0.99996), percent(0.00004), percent(None)
    ('50.0%', '99.996%', '0.004%', 'undefined')
    """
    return "undefined" if share is None else f"{_rounded(share * 100, digits, 100)}%"


def rough_percent(share: float | None) -> str:
    return percent(share, 0)


def exact_percent(share: float) -> str:
    """A share as a percentage, with the digits that were typed.

    >>> exact_percent(0.07), exact_percent(0.00125)
    ('7%', '0.125%')
    """
    return f"{round(share * 100, 8):g}%"


def out_of(part: float, whole: float, forms: Sequence[str] = ()) -> str:
    """A part of a whole in words. Sums of weights may be on any scale, so they become a share.

    >>> out_of(3, 4, ["case", "cases"]), out_of(0.3, 0.4, ["case", "cases"]), out_of(3, 4)
    ('3 of 4 cases', '75% of cases', '3 of 4')
    """
    if isinstance(whole, float) and whole:
        return " of ".join([rough_percent(part / whole), *forms[1:]])
    return f"{int(part):,} of {counted(whole, *forms) if forms else f'{int(whole):,}'}"


def in_words(rounded: int, real: float) -> str:
    return f"{rounded:,}" if rounded else "hardly any" if real else "none"


def decimal(value: float | None) -> str:
    return "undefined" if value is None else _rounded(value, 3 if abs(value) < 10 else 1, 1)


def amount(value: float | None) -> str:
    """Money or any other cost.

    >>> amount(144728.4), amount(-12.5), amount(3), amount(0.0042)
    ('144,728', '-12.50', '3', '0.0042')
    """
    if value is None:
        return "undefined"
    if abs(value) >= 1000 or float(value).is_integer():
        return f"{round(value):,}"
    return f"{value:.2f}" if abs(value) >= 0.1 else f"{value:.2g}"


def rough_amount(value: float) -> str:
    """An estimate, without the digits that it cannot know.

    >>> rough_amount(1797933.2), rough_amount(898.97), rough_amount(0.0042)
    ('1,800,000', '899', '0.0042')
    """
    return amount(float(f"{value:.3g}"))


def threshold_text(threshold: float) -> str:
    """A threshold with every digit that matters, and no more.

    >>> threshold_text(3.0), threshold_text(0.00005), threshold_text(1e-12)
    ('3', '0.00005', '1e-12')
    """
    if threshold and not 1e-6 <= abs(threshold) < 1e16:
        return repr(float(threshold))
    return np.format_float_positional(threshold, trim="-")


def p_value(p: float | None) -> str:
    return "undefined" if p is None else "under 0.001" if p < 0.001 else f"{p:.3f}"


def format_of(key: str) -> Format:
    return decimal if key in BY_KEY and not BY_KEY[key].is_share else percent


def interval(estimate: Estimate, show: Format) -> str:
    if estimate.low is None or estimate.high is None:
        return ""
    return f"{show(estimate.low)} to {show(estimate.high)}"


def _rounded(value: float, digits: int, full: int) -> str:
    """The value, with digits added until one that is not 0 or `full` no longer reads as such."""
    for shown in range(digits, 13):
        near = Decimal(value).quantize(Decimal(1).scaleb(-shown), ROUND_HALF_UP)
        if abs(near) not in (0, full) or abs(value) in (0, full):
            break
    return f"{near:f}"
