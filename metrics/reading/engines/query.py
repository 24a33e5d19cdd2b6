"""The query that reduces the rows to cells, and the fingerprint of the rows that it saw."""

import hashlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import reduce
from typing import Any, NamedTuple

import narwhals as nw
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ...core.arrays import Floats, Ints
from ...core.messages import InputError, quoted
from ..encode.design_columns import MAX_WEIGHT
from .binning import Binning
from .engine import Engine, Query, with_plain_types

_EMPTY = 3.0  # the kind of a cell whose weights or costs are missing

_SUMMING_ERROR = 1e-11  # engines add in any order


@dataclass(frozen=True)
class Plan:
    """What to group the rows by, and which columns to sum."""

    keys: tuple[str, ...]  # the columns whose values the cells keep apart
    score: str | None = None
    binning: Binning | None = None
    count: str | None = None
    weight: str | None = None
    costs: tuple[str, ...] = ()
    edges: Mapping[str, tuple[float, ...]] = field(default_factory=dict)  # of keys in ranges


@dataclass(frozen=True, eq=False)
class Cells:
    """The result of a GROUP BY: each cell's keys, and its `numbers` that the plan calls for.

    rows, cases: how many. Faulty counts have cells to themselves, with one of them for `cases`.
    low, high: the least and greatest score, in its own precision.
    score, score2: the means of the score and its square. up, down: those of `Scale.logs`.
    weight, weight2, cost0, cost0_2, …: the same of the weight, and of each cost.
    """

    keys: pa.Table
    numbers: Mapping[str, Floats]

    def __getitem__(self, name: str) -> Floats:
        return self.numbers[name]

    def take(self, rows: Ints) -> "Cells":
        return Cells(self.keys.take(rows), {name: x[rows] for name, x in self.numbers.items()})


class SourceFingerprint(NamedTuple):
    """A fingerprint of the rows that a query saw, to tell whether the source has changed."""

    keys: tuple[str, ...]
    exact: str  # the rows of each truth, answer and part, with their least and greatest score
    sums: Floats  # of their weights and scores
    sizes: Floats  # the same, without their signs

    @staticmethod
    def of(cells: Cells, keys: tuple[str, ...], plan: Plan) -> "SourceFingerprint":
        cases = np.nan_to_num(cells["cases"])
        mass = cases * _finite(cells["weight"]) if plan.weight else cases
        moment = mass * _finite(cells["score"]) if plan.score else mass
        low, high = (_finite(cells[end]) if plan.score else cases * 0 for end in ("low", "high"))
        numbers = [cells["rows"], low, high, mass, moment, np.abs(moment)]
        names = [f"key{at}" for at in range(len(keys))]
        table = pa.table(
            [*cells.keys.select(keys).columns, *numbers],
            [*names, "rows", "low", "high", "mass", "moment", "size"],
        )
        exact = [("rows", "sum"), ("low", "min"), ("high", "max")]
        summed = [(name, "sum") for name in ("mass", "moment", "size")]
        totals = table.group_by(names, use_threads=False).aggregate([*exact, *summed])
        totals = totals.sort_by([(name, "ascending") for name in names])
        masses, moments, sizes = (totals[f"{name}_sum"].to_numpy() for name, _ in summed)
        known = totals.select([*names, *map("_".join, exact)]).to_pylist()
        return SourceFingerprint(
            keys, repr(known), np.append(masses, moments), np.append(masses, sizes)
        )

    def matches(self, other: "SourceFingerprint") -> bool:
        """Whether the two agree, but for the rounding of their sums."""
        if self.exact != other.exact:
            return False
        return not (np.abs(self.sums - other.sums) > _SUMMING_ERROR * np.abs(self.sizes)).any()

    @property
    def sha256(self) -> str:
        sums = " ".join(f"{each:.9g}" for each in self.sums)
        return hashlib.sha256(f"{self.exact} {sums}".encode()).hexdigest()


def count_cells(engine: Engine, plan: Plan) -> Cells:
    """Run the plan's GROUP BY in the engine, and return its cells in a fixed order."""
    query = _Aggregation(engine, plan)
    result = engine.run(query.grouped())
    if result.num_rows == 0:
        raise InputError(f"{quoted(engine.name)} gave no rows to count. It is read more than once.")
    # Engines give their cells in any order, and results must not depend on it.
    keys = with_plain_types(engine.name, result.select(list(query.keys)))
    order = pc.sort_indices(keys, [(name, "ascending") for name in query.keys]).to_numpy()

    def column(name: str) -> NDArray[Any]:
        return np.asarray(result[name].cast(pa.float64()).to_numpy()[order])

    keys = keys.select([f"key{at}" for at in range(len(plan.keys))]).take(order)
    return Cells(keys.rename_columns(list(plan.keys)), query.numbers(column))


def key_of(engine: Engine, name: str) -> nw.Expr:
    """The expression that groups by a column. A timestamp is grouped by its day."""
    column = engine.column(name)
    return column.dt.date() if pa.types.is_timestamp(engine.sample[name].type) else column


class _Aggregation:
    """The expressions of a plan's GROUP BY, and the way back from their sums to means.

    Each "_kind" key sets the rows with a faulty count, weight or cost apart from the sound ones.
    """

    def __init__(self, engine: Engine, plan: Plan) -> None:
        self._engine, self._plan, self._frame = engine, plan, engine.frame
        self.keys = {f"key{at}": _key(engine, plan, name) for at, name in enumerate(plan.keys)}
        self._by_case: dict[str, nw.Expr] = {}  # averaged over the cases
        self._by_mass: dict[str, nw.Expr] = {}  # averaged over the cases, by their weights
        self._minima: dict[str, nw.Expr] = {}
        self._count = self._add_count(engine.number(plan.count)) if plan.count else None
        self._weight = self._add_weight(engine.number(plan.weight)) if plan.weight else None
        for at, cost in enumerate(map(engine.number, plan.costs)):
            self.keys[f"cost{at}_kind"] = _fault_kind(cost)
            self._by_mass |= {f"cost{at}": cost, f"cost{at}_2": cost * cost}
        if plan.score and plan.binning:
            self._add_score(engine.number(plan.score), plan.binning)

    def grouped(self) -> Query:
        count, weight = self._count, self._weight
        sums = {f"sum_{name}": _product(x, count) for name, x in self._by_case.items()}
        sums |= {f"sum_{name}": _product(x, count, weight) for name, x in self._by_mass.items()}
        if count is not None:
            sums["sum_cases"] = count
        if weight is not None:
            sums["sum_mass"] = _product(weight, count)
        totals = [nw.len().alias("n"), *(nw.col(name).sum() for name in sums)]
        totals += [nw.col(name).min() for name in self._minima]
        if "low" in self._minima:
            totals.append(nw.col("low").max().alias("high"))
        rows = self._frame.select(**self.keys, **sums, **self._minima)
        return rows.group_by(list(self.keys)).agg(*totals)

    def numbers(self, column: Callable[[str], NDArray[Any]]) -> dict[str, Floats]:
        """`Cells.numbers`, from the columns of the query's result."""
        plan, numbers = self._plan, {"rows": column("n")}
        numbers["cases"] = cases = column("sum_cases") if plan.count else numbers["rows"]
        mass = column("sum_mass") if plan.weight else cases
        with np.errstate(divide="ignore", invalid="ignore"):
            numbers |= {name: column(f"sum_{name}") / cases for name in self._by_case}
            numbers |= {name: column(f"sum_{name}") / mass for name in self._by_mass}
        for at in range(len(plan.costs)):  # Polars sums no values to 0
            numbers[f"cost{at}"][column(f"cost{at}_kind") == _EMPTY] = np.nan
        if plan.weight:
            numbers["weight"][column("weight_kind") == _EMPTY] = np.nan
        if plan.count:
            numbers["cases"] = np.where(column("count_kind") == 0, cases, column("least_count"))
        if plan.score:
            dtype = self._engine.precision(plan.score)
            numbers |= {"low": column("low").astype(dtype), "high": column("high").astype(dtype)}
        return numbers

    def _add_count(self, given: nw.Expr) -> nw.Expr:
        """Returns the count to sum by, which is 1 in place of a faulty one."""
        is_whole = given.is_finite() & (given >= 0.0) & (given == given.clip(0.0, 1e18).floor())
        self.keys["count_kind"] = _where(is_whole, 0.0, 1.0)
        self._minima["least_count"] = given
        return _where(is_whole, given, 1.0)

    def _add_weight(self, given: nw.Expr) -> nw.Expr:
        """Returns the weight to sum by, which is 1 in place of 0 or a faulty one."""
        weight = _where(given.is_finite() & (given > 0.0) & (given <= MAX_WEIGHT), given, 1.0)
        zero_or_faulty = _where(given == 0.0, 1.0, _fault_kind(given))
        self.keys["weight_kind"] = _where(weight == given, 0.0, zero_or_faulty)
        self._by_case |= {"weight": given, "weight2": weight * weight}
        return weight

    def _add_score(self, given: nw.Expr, binning: Binning) -> None:
        score, up, down = nw.col("score"), nw.col("up"), nw.col("down")
        frame = self._frame.with_columns(score=given).with_columns(**binning.scale.logs(score))
        self._frame = frame.with_columns(place=up - down)
        self.keys = {"bin": binning.key(score, nw.col("place")), **self.keys}
        self._by_mass["score"] = self._minima["low"] = score
        if binning.scale.top:
            self._by_mass |= {"score2": score * score, "up": up, "down": down}


def _fault_kind(number: nw.Expr) -> nw.Expr:
    """A key that sets missing values apart from the others."""
    return _where(~number.is_nan(), 2.0, _EMPTY)


def _where(holds: nw.Expr, then: nw.Expr | float, otherwise: nw.Expr | float) -> nw.Expr:
    """SQL's CASE WHEN, in which a condition on a missing value does not hold."""
    return nw.when(holds).then(then).otherwise(otherwise)


def _product(*factors: nw.Expr | None) -> nw.Expr:
    return reduce(lambda a, b: a * b, (each for each in factors if each is not None))


def _key(engine: Engine, plan: Plan, name: str) -> nw.Expr:
    if name not in plan.edges:
        return key_of(engine, name)
    # Each value becomes the lower edge of its range.
    number, lower_edge = engine.number(name), nw.lit(-1.7e308)
    for edge in plan.edges[name]:
        lower_edge = _where(number >= edge, edge, lower_edge)
    return nw.when(~number.is_nan()).then(lower_edge)


def _finite(values: Floats) -> Floats:
    """Finite values that are safe to sum, with 0 for NaN, infinity and -0.0."""
    known = np.nan_to_num(values.astype(np.float64), posinf=0, neginf=0)
    return np.asarray(known.clip(-1e200, 1e200) + 0)
