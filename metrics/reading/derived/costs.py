"""Costs as the user gives them: each a number or the name of a column."""

import re
import unicodedata
from collections.abc import Mapping

import numpy as np

from ...core.arrays import Mask
from ...core.messages import InputError, quoted
from ...core.objective import OUTCOMES, Cost, Costs
from ...core.option_names import option
from ..dataset import Dataset

_GROUPED = {
    ",": re.compile(r"[-+]?[1-9]\d{0,2}(,\d{2,3})*,\d{3}(\.\d*)?"),
    ".": re.compile(r"[-+]?[1-9]\d{0,2}((\.\d{3})+,\d+|(\.\d{3}){2,})"),
}


def read_costs(dataset: Dataset, given: Mapping[str, str | None], is_positive: Mask) -> Costs:
    """Read each outcome's cost, which `given` holds under "tn", "fp", "fn" or "tp"."""
    return Costs(
        **{name: _cost(dataset, text, name, is_positive) for name, text in given.items() if text}
    )


def typed_amount(text: str) -> float | None:
    """Parse an amount of money as people type it, or return None.

    >>> [typed_amount(each) for each in ("5,000", "$50", "-€1.234,5", "0,5", "2 500 kr", "1e3")]
    [5000.0, 50.0, -1234.5, 0.5, None, 1000.0]
    """
    bare = "".join(c for c in text if unicodedata.category(c) not in ("Sc", "Zs") and c not in "'’")
    bare = bare.replace("−", "-")
    for mark, grouped in _GROUPED.items():
        bare = bare.replace(mark, "") if grouped.fullmatch(bare) else bare
    try:
        return float(bare.replace(",", "."))
    except ValueError:
        return None


def _cost(dataset: Dataset, text: str, outcome: str, is_positive: Mask) -> Cost:
    name = f"cost_{outcome}"
    if text not in dataset.other_columns:
        if (number := typed_amount(text)) is not None:
            return number
        if re.match(r"\W*\d", text):
            raise InputError(
                f"The cost of {OUTCOMES[outcome]}, {quoted(text)}, is neither a number nor a "
                f"column. Write it as 1500 or 1,500.50 ({option(name)})."
            )
    values = dataset.numbers(text, name).astype(np.float64, copy=False)
    is_blank = np.isnan(values)
    if not is_blank.any():
        return values
    # Only a positive can be missed or caught, so a loss may well be blank on the other rows.
    if (is_lacking := is_blank & (is_positive == (outcome in ("fn", "tp")))).any():
        raise InputError(
            f"The cost in column {quoted(text)}, {dataset.where(int(is_lacking.argmax()))}, is "
            "missing. Fill it in; write 0 where there is none."
        )
    return np.where(is_blank, 0, values)
