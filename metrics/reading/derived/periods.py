"""Dates as people write them, the periods that they fall in, and stray cells among them."""

import math
import re
from datetime import datetime
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...core.arrays import Floats, Ints, Mask
from ...core.messages import InputError, Question, quoted
from ...core.sampling import Sampling
from ...core.sweep import SortedScores

STRAY = -1  # in place of a period or a range
MOST_NAMED = 5
_MOST_SHARE = 0.05
_NUMBER = r"(-?\d+(?:\.\d+)?)"
_OR_MORE = r"(?:\+|plus|(?:or|and|&) (?:older|over|more|above|up))"
_OR_LESS = r"(?:or|and|&) (?:younger|under|less|below)"
_FROM = re.compile(rf"(?:>=?|≥|over|above) ?{_NUMBER}|{_NUMBER} ?{_OR_MORE}")
_UP_TO = re.compile(rf"(<|under|below) ?{_NUMBER}|(?:<=|≤) ?{_NUMBER}|{_NUMBER} {_OR_LESS}")

DateOrder = Literal["day-first", "month-first"]

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_FORMS = (
    r"\d{4}[-/.]\d{1,2}[-/.]\d{1,2}",
    r"\d{4}-(?:0[1-9]|1[0-2])",
    r"\d{1,2}[-/.]\d{1,2}[-/.](?:\d{4}|\d{2})",
    rf"\d{{1,2}}\.?[ -]{_MONTH},?[ -](?:\d{{4}}|\d{{2}})",
    rf"{_MONTH} (?:\d{{1,2}},? )?\d{{4}}",
)
# The time of day and its zone are dropped: a date means the day as it was written.
DATE = rf"(?i)^(?P<date>{'|'.join(_FORMS)})(?:,?[ T]\d{{1,2}}:\d\d.*)?$"
_NUMERIC = re.compile(r"(\d{1,2})[-/.](\d{1,2})[-/.]\d+")
_DATE_NAME = re.compile(r"(?i:(?<![a-z])(date|day|datetime|timestamp))(?![a-z])|[a-z]Date(?![a-z])")
_COMPACT = r"^((?:19|20)\d\d)(0[1-9]|1[0-2])([0-3]\d)$"
_TIME_NAME = re.compile(r"(?i:time|unix|epoch|created|updated|(?<![a-z])(ts|dt)(?![a-z])|_at$)")
_EXCEL_1970 = 25_569
# Unix times: from 1973 to 2100 where the name speaks of time, and else from 2004 to 2036.
_NAMED_SECONDS, _UNNAMED_SECONDS = (1e8, 4.1e9), (1.1e9, 2.1e9)

# The longest span in days for each period, and how one is named.
_PERIODS = (
    (31, "D", "%Y-%m-%d"),
    (140, "W", "Week of %Y-%m-%d"),
    (3 * 366, "M", "%b %Y"),
    (10 * 366, "Q", "%Y Q%q"),
    (np.inf, "Y", "%Y"),
)


def periods(
    column: str, dates: list[str], sizes: Ints, order: DateOrder | None
) -> tuple[Ints, list[str]]:
    """Each date's period or STRAY, and the periods' names in order of time."""
    import pandas as pd  # slow to import

    is_day_first = _is_day_first(column, dates, order)
    days = np.array([_parse_date(date, is_day_first) for date in dates], "datetime64[D]")
    is_stray = np.isnat(days)
    for date in (dates[at] for at in np.flatnonzero(is_stray)):
        # 0000-00-00 stands for no date, but one in the other order puts all the rest in doubt.
        if _parse_date(date, not is_day_first) or not are_few(is_stray, sizes):
            raise InputError(
                f"Column {quoted(column)} holds {quoted(date)}, which is not a date in the order "
                "that the others have. Correct it, or write the dates as 2025-12-31."
            )
    is_stray[~is_stray] = _are_outliers(days[~is_stray].astype(np.float64), sizes[~is_stray])
    usual = days[~is_stray]
    span = np.ptp(usual).astype(int)
    frequency, name = next((f, n) for longest, f, n in _PERIODS if span <= longest)
    codes = np.full(len(dates), STRAY)
    index = pd.DatetimeIndex(usual.astype("datetime64[s]"))
    codes[~is_stray], distinct = index.to_period(frequency).factorize(sort=True)
    named = [
        (period.start_time if frequency == "W" else period).strftime(name) for period in distinct
    ]
    return codes, named


def numbers_as_dates(column: str, values: pa.Array) -> pa.Array:
    """Rewrite Unix times as dates and, in a column named as one, 20250131 and Excel's 45688."""
    is_date = _DATE_NAME.search(column) is not None
    is_named = is_date or _TIME_NAME.search(column) is not None
    if is_date:
        values = pc.replace_substring_regex(values, _COMPACT, r"\1-\2-\3")
    elif np.isnan(_unix_days(_numbers(values[:1_000]), is_named=is_named)).all():
        return values  # which spares a long column of other things
    numbers = _numbers(values)
    days = _unix_days(numbers, is_named=is_named)
    if is_date:
        days = np.where((numbers >= 20_000) & (numbers < 70_000), numbers - _EXCEL_1970, days)
    is_day = ~np.isnan(days)
    whole = pa.array(np.floor(np.where(is_day, days, 0)).astype(np.int32))
    written = whole.cast(pa.date32()).cast(values.type)
    return pc.if_else(is_day, written, values)


def are_few(is_stray: Mask, sizes: Ints) -> bool:
    """Whether the stray values hold few of the cases, or are a few words among many values."""
    strays = int(is_stray.sum())
    is_rare = sizes[is_stray].sum() <= _MOST_SHARE * sizes.sum()
    return bool(is_rare or (strays <= MOST_NAMED and len(sizes) >= 5 * strays))


def implied_bounds(cell: str) -> tuple[float, float]:
    """The least and the greatest number that a cell may stand for.

    >>> implied_bounds("89+"), implied_bounds("<= 0.5"), implied_bounds("unknown")
    ((89.0, inf), (-inf, 0.5), (-inf, inf))
    """
    if bound := _FROM.fullmatch(cell.lower()):
        return float(bound[1] or bound[2]), math.inf
    if bound := _UP_TO.fullmatch(cell.lower()):
        high = float(bound[2] or bound[3] or bound[4])
        return -math.inf, float(np.nextafter(high, -math.inf)) if bound[1] else high
    return -math.inf, math.inf


def _is_day_first(column: str, dates: list[str], order: DateOrder | None) -> bool:
    """Whether the day comes before the month: as stated, or as the dates show. Else asks."""
    if order is not None:
        return order == "day-first"
    parts = [(date, int(m[1]), int(m[2])) for date in dates if (m := _NUMERIC.fullmatch(date))]
    parts = [part for part in parts if min(part[1:]) <= 12]  # 99/99/9999 tells nothing
    if any(max(first, second) > 12 for _, first, second in parts):
        return any(first > 12 for _, first, _ in parts)
    if ambiguous := next((date for date, first, second in parts if first != second), None):
        raise Question(
            f"In column {quoted(column)}, does {quoted(ambiguous)} have day or month first?",
            "dates",
            ("day-first", "month-first"),
        )
    return False


def _parse_date(date: str, is_day_first: bool) -> datetime | None:
    import pandas as pd

    try:
        if _NUMERIC.fullmatch(date):
            year = "%Y" if date[-4:].isdigit() else "%y"
            layout = f"%d/%m/{year}" if is_day_first else f"%m/%d/{year}"
            return datetime.strptime(re.sub("[-.]", "/", date), layout)
        parsed: datetime = pd.Timestamp(date).to_pydatetime()
    except ValueError:
        return None
    return parsed


def _are_outliers(days: Floats, sizes: Ints) -> Mask:
    """Which dates lie far from the rest. A few 9999-12-31 would turn every month into a year."""
    ordered = SortedScores.of(days, np.ones(len(days), bool), Sampling(sizes))
    few = ordered.cases // 20
    first, last = ordered.at_ranks(np.array([few, ordered.cases - 1 - few]))
    margin = max(3 * (last - first), 5 * 366)
    is_far: Mask = (days < first - margin) | (days > last + margin)
    return is_far


def _numbers(values: pa.Array) -> Floats:
    is_number = pc.match_substring_regex(values, r"^\d+(\.\d*)?([eE]\+?\d\d?)?$")
    numbers: Floats = pc.if_else(is_number, values, "nan").cast(pa.float64()).to_numpy(False)
    return numbers


def _unix_days(numbers: Floats, *, is_named: bool) -> Floats:
    """Days since 1970, or NaN. The size of the numbers tells their unit, from seconds to ns."""
    first, last = _NAMED_SECONDS if is_named else _UNNAMED_SECONDS
    units = (numbers / 1000**power for power in range(4))
    seconds = max(units, key=lambda each: np.count_nonzero((each >= first) & (each < last)))
    is_time = (seconds >= first) & (seconds < last)
    days = np.where(is_time, seconds / 86_400, np.nan)
    # Serial numbers of this size lie closer together, and amounts farther apart.
    is_plain = is_time.sum() > 12 and 1 < np.ptp(days[is_time]) < 15 * 366
    return days if is_named or is_plain else np.full(len(days), np.nan)
