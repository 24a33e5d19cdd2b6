"""The query that reduces the rows to cells, and the fingerprint of the rows that it saw."""

import hashlib
from collections.abc import Mapping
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
from ..encode.weights import HEAVIEST
from .binning import Binning
from .engine import Engine, plain

_EMPTY = 3.0  # the kind of a cell whose weights or costs are missing

_SUMMING_ERROR = 1e-11  # engines add in any order


@dataclass(frozen=True)
class Plan:
    keys: tuple[str, ...]  # the columns whose values the cells keep apart
    score: str | None = None
    binning: Binning | None = None
    count: str | None = None
    weight: str | None = None
    costs: tuple[str, ...] = ()
    edges: Mapping[str, tuple[float, ...]] = field(default_factory=dict)  # of keys in ranges


@dataclass(frozen=True, eq=False)
class Cells:
    """`numbers` has these, where the plan calls for them.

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


def count_cells(engine: Engine, plan: Plan) -> Cells:
    keys = {f"key{at}": _key(engine, plan, name) for at, name in enumerate(plan.keys)}
    labels = list(keys)
    by_case: dict[str, nw.Expr] = {}
    by_mass: dict[str, nw.Expr] = {}
    ends: dict[str, nw.Expr] = {}
    frame, count, weight = engine.frame, None, None
    if plan.count:
        given = engine.number(plan.count)
        is_whole = given.is_finite() & (given >= 0.0) & (given == given.clip(0.0, 1e18).floor())
        count, keys["count_kind"] = _where(is_whole, given, 1.0), _where(is_whole, 0.0, 1.0)
        ends["least_count"] = given
    if plan.weight:
        given = engine.number(plan.weight)
        weight = _where(given.is_finite() & (given > 0.0) & (given <= HEAVIEST), given, 1.0)
        keys["weight_kind"] = _where(weight == given, 0.0, _where(given == 0.0, 1.0, _gap(given)))
        by_case |= {"weight": given, "weight2": weight * weight}
    for at, name in enumerate(plan.costs):
        cost = engine.number(name)
        keys[f"cost{at}_kind"] = _gap(cost)
        by_mass |= {f"cost{at}": cost, f"cost{at}_2": cost * cost}
    if plan.score and plan.binning:
        score, scale = nw.col("score"), plan.binning.scale
        frame = frame.with_columns(score=engine.number(plan.score))
        frame = frame.with_columns(**scale.logs(score))
        frame = frame.with_columns(place=nw.col("up") - nw.col("down"))
        keys = {"bin": plan.binning.key(score, nw.col("place")), **keys}
        by_mass["score"], ends["low"] = score, score
        if scale.top:
            by_mass |= {"score2": score * score, "up": nw.col("up"), "down": nw.col("down")}

    summed = {name: _product(value, count) for name, value in by_case.items()}
    summed |= {name: _product(value, count, weight) for name, value in by_mass.items()}
    if count is not None:
        summed["cases"] = count
    if weight is not None:
        summed["mass"] = _product(weight, count)
    rows = frame.select(**keys, **{f"sum_{name}": value for name, value in summed.items()}, **ends)
    totals = [nw.len().alias("n"), *(nw.col(f"sum_{name}").sum() for name in summed)]
    totals += [nw.col(name).min() for name in ends]
    totals += [nw.col("low").max().alias("high")] * ("low" in ends)
    grouped = list(keys)
    found = engine.run(rows.group_by(grouped).agg(*totals))
    if found.num_rows == 0:
        raise InputError(f"{quoted(engine.name)} gave no rows to count. It is read more than once.")

    # Engines give their cells in any order, and results must not depend on it.
    known = plain(engine.name, found.select(grouped))
    order = pc.sort_indices(known, [(name, "ascending") for name in grouped]).to_numpy()

    def column(name: str) -> NDArray[Any]:
        return np.asarray(found[name].cast(pa.float64()).to_numpy()[order])

    numbers = {"rows": column("n")}
    numbers["cases"] = cases = numbers["rows"] if count is None else column("sum_cases")
    mass = cases if weight is None else column("sum_mass")
    with np.errstate(divide="ignore", invalid="ignore"):
        numbers |= {name: column(f"sum_{name}") / cases for name in by_case}
        numbers |= {name: column(f"sum_{name}") / mass for name in by_mass}
    for at in range(len(plan.costs)):  # Polars sums no values to 0
        numbers[f"cost{at}"][column(f"cost{at}_kind") == _EMPTY] = np.nan
    if plan.weight:
        numbers["weight"][column("weight_kind") == _EMPTY] = np.nan
    if plan.count:
        numbers["cases"] = np.where(column("count_kind") == 0, cases, column("least_count"))
    if plan.score:
        own = engine.precision(plan.score)
        numbers |= {"low": column("low").astype(own), "high": column("high").astype(own)}
    return Cells(known.select(labels).take(order).rename_columns(list(plan.keys)), numbers)


def _gap(number: nw.Expr) -> nw.Expr:
    return _where(~number.is_nan(), 2.0, _EMPTY)


def _where(holds: nw.Expr, then: nw.Expr | float, otherwise: nw.Expr | float) -> nw.Expr:
    """A condition on a missing value does not hold."""
    return nw.when(holds).then(then).otherwise(otherwise)


def _product(*factors: nw.Expr | None) -> nw.Expr:
    return reduce(lambda a, b: a * b, (each for each in factors if each is not None))


def _key(engine: Engine, plan: Plan, name: str) -> nw.Expr:
    if name not in plan.edges:
        return key_of(engine, name)
    # Each value becomes the lower edge of its range.
    number, found = engine.number(name), nw.lit(-1.7e308)
    for edge in plan.edges[name]:
        found = _where(number >= edge, edge, found)
    return nw.when(~number.is_nan()).then(found)


def key_of(engine: Engine, name: str) -> nw.Expr:
    """No group is finer than a day."""
    column = engine.column(name)
    return column.dt.date() if pa.types.is_timestamp(engine.sample[name].type) else column


class State(NamedTuple):
    keys: tuple[str, ...]
    exact: str  # the rows of each truth, answer and part, with their least and greatest score
    sums: Floats  # of their weights and scores
    sizes: Floats  # the same, without their signs

    @staticmethod
    def of(cells: Cells, keys: tuple[str, ...], plan: Plan) -> "State":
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
        found = table.group_by(names, use_threads=False).aggregate([*exact, *summed])
        found = found.sort_by([(name, "ascending") for name in names])
        masses, moments, sizes = (found[f"{name}_sum"].to_numpy() for name, _ in summed)
        known = found.select([*names, *map("_".join, exact)]).to_pylist()
        return State(keys, repr(known), np.append(masses, moments), np.append(masses, sizes))

    def matches(self, other: "State") -> bool:
        if self.exact != other.exact:
            return False
        return not (np.abs(self.sums - other.sums) > _SUMMING_ERROR * np.abs(self.sizes)).any()

    @property
    def sha256(self) -> str:
        sums = " ".join(f"{each:.9g}" for each in self.sums)
        return hashlib.sha256(f"{self.exact} {sums}".encode()).hexdigest()


def _finite(values: Floats) -> Floats:
    """Adding 0 makes one zero of the two."""
    known = np.nan_to_num(values.astype(np.float64), posinf=0, neginf=0)
    return np.asarray(known.clip(-1e200, 1e200) + 0)
