"""Any column as groups of rows: categories, ranges of numbers, or periods of time."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...core.arrays import Floats, Ints, gather, tally_codes
from ...core.groups import FEWEST_IN_GROUP, Grouping, others_name
from ...core.messages import FileChangedError, InputError, Question, quoted
from ...core.sampling import Sampling
from ...core.sweep import SortedScores
from ...core.thresholds import shortest_between
from ..dataset import Dataset
from ..options import Decimal
from ..table.columns import Column
from ..table.labels import MISSING_WORDS, class_name, natural_order
from ..table.names import Name
from ..table.numerals import numbers_among
from .periods import (
    DATE,
    MOST_NAMED,
    STRAY,
    DateOrder,
    are_few,
    implied_bounds,
    numbers_as_dates,
    periods,
)

MOST_GROUPS = 50  # past this, values with too few cases to test are pooled
MOST_TESTED = 30_000
RANGES = 5
MISSING_NAME = "(missing)"


class _Distinct(NamedTuple):
    """A column's distinct values, but for the blank ones."""

    text: pa.Array
    sizes: Ints  # cases


class _GroupCodes(NamedTuple):
    """The group of each distinct value."""

    codes: Ints  # for each distinct value, an index into `names`, or STRAY
    names: list[str]
    pooled: tuple[str, int] | None = None


def read_grouping(dataset: Dataset, column: str, dates: DateOrder | None = None) -> Grouping:
    """Group the dataset's rows by one of its columns."""
    values, count = dataset.column(column, "by"), dataset.predictions.sampling.count
    return grouping(column, values, count, dates, dataset.roles.decimal)


def scannable(
    dataset: Dataset, dates: Callable[[str], DateOrder | None], skipped: list[str]
) -> Iterator[Grouping]:
    """A grouping by each other column. Ids, and columns that make none, go into `skipped`."""
    for column in dataset.other_columns:
        sampled = dataset.sampled(column, "by")
        if column == dataset.design.split:
            continue
        if column == dataset.design.subject or not _may_make_groups(sampled):
            skipped.append(column)
            continue
        try:
            groups = read_grouping(dataset, column, dates(column))
        except FileChangedError:  # no fault of the column, and no ground for an all clear
            raise
        except InputError:
            skipped.append(column)
        else:
            yield groups


def likely_group_column(dataset: Dataset) -> str | None:
    """The first other column with a handful of values in its first rows, or else a measurement."""
    if not (sampled := [dataset.sampled(name, "by") for name in dataset.columns_to_try]):
        return None
    first = np.arange(min(len(dataset.predictions.truth), 2_000))
    rows = dataset.rows(dataset.predictions.positions(first))
    candidates = [
        column
        for column in sampled
        if not (pa.types.is_nested(rows[column.name].type) or column.is_id)
        if column.name != dataset.design.subject
    ]
    sizes = {column.name: len(rows[column.name].unique()) for column in candidates}
    few = [name for name, size in sizes.items() if 1 < size <= min(12, rows.num_rows // 4)]
    measured = [
        column.name for column in candidates if column.is_numeric and sizes[column.name] >= 100
    ]
    for name in sorted([*few, *measured], key=lambda name: name == dataset.design.split):
        with suppress(InputError):
            if dataset.study.pooled:  # a column that varies within a subject is refused
                dataset.column(name, "by")
            return name
    return None


def grouping(
    column: str,
    values: pa.ChunkedArray,
    count: Ints | None,
    dates: DateOrder | None = None,
    decimal: Decimal | None = None,
) -> Grouping:
    """Group values by period if they are dates, by range if measurements, else by category."""
    if pa.types.is_nested(values.type):
        raise InputError(
            f"Column {quoted(column)} holds lists, which make no groups. Pick another."
        )
    if pa.types.is_dictionary(values.type):
        values = values.cast(values.type.value_type)
    if pa.types.is_timestamp(values.type):
        values = values.cast(pa.date32())
    encoded = pc.dictionary_encode(values, null_encoding="encode").combine_chunks()
    codes = encoded.indices.to_numpy()
    text = pc.utf8_trim_whitespace(encoded.dictionary.cast(pa.string()).fill_null(""))
    is_known = pc.invert(pc.is_in(pc.utf8_lower(text), pa.array(["", *MISSING_WORDS])))
    at = np.flatnonzero(is_known.to_numpy(False))
    sizes = tally_codes(codes, count, len(text))
    known = _Distinct(text.filter(is_known), sizes[at])

    by_time = _periods(column, known, dates)
    ordered = by_time or _measured(column, known, encoded.dictionary.filter(is_known), decimal)
    if ordered is None:
        return _nonempty_groups(column, codes, sizes, _categories(text, sizes))
    places, names, pooled = _with_strays(ordered, known.text)
    lookup = np.full(len(text), len(names))
    lookup[at] = places
    placed = _GroupCodes(lookup, [*names, MISSING_NAME], pooled)
    return _nonempty_groups(column, codes, sizes, placed, is_trend=by_time is not None)


def in_ranges(column: str, numbers: Floats, edges: Sequence[float]) -> Grouping:
    """Group numbers by these edges, each of which begins a range."""
    codes = np.where(np.isnan(numbers), len(edges) + 1, np.searchsorted(edges, numbers, "right"))
    places = _GroupCodes(np.arange(len(edges) + 2), [*_range_names(edges), MISSING_NAME])
    return _nonempty_groups(column, codes, tally_codes(codes, None, len(places.names)), places)


def range_edges(numbers: Floats, sizes: Ints) -> list[float]:
    """Round edges near the quintiles of these numbers, which occur `sizes` times each."""
    ordered = SortedScores.of(numbers, ~np.isnan(numbers), Sampling(sizes))

    def at(share: float) -> float:
        return float(ordered.at_ranks(np.array([int(share * (ordered.cases - 1))]))[0])

    windows = [(at(step / RANGES - 0.02), at(step / RANGES + 0.02)) for step in range(1, RANGES)]
    edges = sorted({shortest_between(low, high) for low, high in windows if np.isfinite(high)})
    if not edges or edges == [at(0)]:  # nearly all are the lowest value: set the others apart
        higher = ordered.values[ordered.values > at(0)]
        edges = [float(higher[0])] if len(higher) else [at(0)]
    return edges


def _may_make_groups(column: Column) -> bool:
    """Whether a column is neither ids nor free text, by a sample: those may be gigabytes."""
    if column.lists is not None:
        return False
    is_varied = column.is_id and 2 * len(column.labels.names) > len(column.values)
    if not (is_varied or column.is_prose):
        return True
    text = numbers_as_dates(column.name, pa.array(column.labels.names, pa.string()))
    return bool(pc.mean(pc.match_substring_regex(text, DATE)).as_py() > 0.5)


def _periods(column: str, known: _Distinct, order: DateOrder | None) -> _GroupCodes | None:
    matches = pc.extract_regex(numbers_as_dates(column, known.text), DATE)
    is_date = matches.is_valid().to_numpy(False)
    if not is_date.any() or not are_few(~is_date, known.sizes):
        return None
    days = matches.drop_null().field("date").dictionary_encode()
    day_of = days.indices.to_numpy()
    sizes = tally_codes(day_of, known.sizes[is_date], len(days.dictionary))
    period, names = periods(column, days.dictionary.to_pylist(), sizes, order)
    codes = np.full(len(is_date), STRAY)
    codes[is_date] = period[day_of]
    return _GroupCodes(codes, names)


def _measured(
    column: str, known: _Distinct, saved: pa.Array, decimal: Decimal | None
) -> _GroupCodes | None:
    """Ranges, if the column is a measurement. `saved` has the known values in their own type."""
    if not _could_be_measurement(known) or _is_code(column, known):
        return None
    is_number = pa.types.is_integer(saved.type) or pa.types.is_floating(saved.type)
    try:
        numbers = saved.to_numpy(False) if is_number else numbers_among(known.text, column, decimal)
    except Question:  # which mark is the decimal one
        return None
    return _ranges(known, numbers.astype(np.float64))


def _with_strays(groups: _GroupCodes, text: pa.Array) -> _GroupCodes:
    """Give each value that fits no period or range a group of its own, or one for all if many."""
    codes, names, _ = groups
    strays = np.flatnonzero(codes == STRAY)
    if len(strays) > MOST_NAMED:
        codes[strays] = len(names)
        pooled = others_name(len(strays)), len(strays)
        return _GroupCodes(codes, [*names, pooled[0]], pooled)
    cells = text.take(strays).to_pylist()
    names = list(dict.fromkeys([*names, *natural_order(cells)]))
    codes[strays] = [names.index(cell) for cell in cells]
    return _GroupCodes(codes, names)


def _could_be_measurement(known: _Distinct) -> bool:
    """A few values, or well-filled whole numbers, are codes. So are those with leading zeros."""
    distinct, cases = known.text, int(known.sizes.sum())
    if len(distinct) <= 12 or pc.any(pc.match_substring_regex(distinct, r"^0\d")).as_py():
        return False
    are_whole = pc.all(pc.match_substring_regex(distinct, r"^-?\d+(\.0)?$")).as_py()
    return not (are_whole and len(distinct) <= MOST_GROUPS and cases >= 50 * len(distinct))


def _is_code(column: str, known: _Distinct) -> bool:
    """Whether the numbers are identifiers that recur and have no order, as in store_id."""
    return Name.of(column).says_id and 2 * len(known.text) < known.sizes.sum()


def _categories(text: pa.Array, sizes: Ints) -> _GroupCodes:
    """A group for each value, with the rarest pooled once there are more than MOST_GROUPS."""
    # Far more than are kept are named, so that spellings of one name are counted together.
    order = pc.sort_indices(
        pa.table([-sizes, text], ["size", "text"]), [("size", "ascending"), ("text", "ascending")]
    )
    named = order.to_numpy()[: max(100 * MOST_GROUPS, np.count_nonzero(sizes >= FEWEST_IN_GROUP))]
    names = [class_name(each) or MISSING_NAME for each in text.take(named).to_pylist()]
    totals: dict[str, int] = {}
    for name, size in zip(names, sizes[named].tolist(), strict=True):
        totals[name] = totals.get(name, 0) + size
    present = sorted(totals.keys() - {MISSING_NAME}, key=lambda name: (-totals[name], name))
    testable = min(sum(totals[name] >= FEWEST_IN_GROUP for name in present), MOST_TESTED)
    most = max(MOST_GROUPS - 1, testable)
    kept = present if len(present) <= most + 1 else present[:most]
    others = len(present) - len(kept) + len(text) - len(named)
    groups = [*natural_order(kept), others_name(others), MISSING_NAME]
    place = {name: index for index, name in enumerate(groups)}
    lookup = np.full(len(text), len(kept))
    lookup[named] = [place.get(name, len(kept)) for name in names]
    lookup[pc.equal(text, "").to_numpy(False)] = len(kept) + 1
    return _GroupCodes(lookup, groups, (others_name(others), others))


def _ranges(known: _Distinct, numbers: Floats) -> _GroupCodes | None:
    """Quantile bins with round edges. "89+" joins a range that holds all that it may mean."""
    is_number = ~np.isnan(numbers)
    if not is_number.all():
        numeric = _Distinct(known.text.filter(is_number), known.sizes[is_number])
        if not (are_few(~is_number, known.sizes) and _could_be_measurement(numeric)):
            return None
    edges = range_edges(numbers, known.sizes)
    codes = np.searchsorted(edges, numbers, "right")
    bounds = np.reshape([*map(implied_bounds, known.text.filter(~is_number).to_pylist())], (-1, 2))
    lowest, highest = np.searchsorted(edges, bounds.T, "right")
    codes[~is_number] = np.where(lowest == highest, lowest, STRAY)
    return _GroupCodes(codes, _range_names(edges))


def _range_names(edges: Sequence[float]) -> list[str]:
    written = [f"{edge:,.15g}" for edge in edges]
    between = [f"{low} to under {high}" for low, high in pairwise(written)]
    return [f"under {written[0]}", *between, f"{written[-1]} and over"]


def _nonempty_groups(
    column: str, codes: Ints, sizes: Ints, places: _GroupCodes, *, is_trend: bool = False
) -> Grouping:
    """The `Grouping` of the groups that have cases.

    `codes` says which distinct value each row has, and `sizes` how many cases each of those.
    """
    names = places.names
    is_used = np.bincount(places.codes, sizes, len(names)) > 0
    renumbered: Ints = (np.cumsum(is_used) - 1).astype(np.int8 if len(names) < 128 else np.int16)
    used = tuple(name for name, occurs in zip(names, is_used, strict=True) if occurs)
    return Grouping(column, gather(renumbered[places.codes], codes), used, is_trend, places.pooled)
