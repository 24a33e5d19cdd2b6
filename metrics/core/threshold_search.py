"""Find the threshold that maximises an objective within its limits, and how far to trust it."""

import math
from collections.abc import Callable, Iterable

import numpy as np
from numpy.typing import ArrayLike

from .arrays import Floats, Mask
from .intervals import Z95
from .messages import InputError
from .objective import Limits, Objective
from .option_names import option
from .sweep import Steps, Sweep
from .threshold_grid import GridCounts, ThresholdGrid
from .thresholds import flagging_from, shortest_between

FOLDS = 5
SEED = 0
MOST_CANDIDATES = 50_000
NEGATIVE_CANDIDATES = 400

_LIMIT_NAMES = {
    "min_recall": "recall",
    "min_precision": "precision",
    "max_fpr": "false-positive rate",
    "max_flagged": "number flagged",
}


def candidate_scores(sweep: Sweep, objective: Objective) -> Floats:
    """Descending scores, from infinity, among which is the best of all thresholds.

    Lowering a threshold past negatives alone helps no goal and no limit, unless flagging them pays,
    so the positives' scores are enough. Where those are very many they are searched a run at a
    time, and only each run's winners and an even spread are kept. Some negatives' scores, thickest
    at the top, mark how far a threshold can go between the positives and be about as good.
    """
    costs, positives = objective.costs, sweep.positives
    ends = np.array([sweep.highest, np.inf])
    if np.any(costs.fp < costs.tn):
        return np.unique(np.concatenate([sweep.negatives.values, positives.values, ends]))[::-1]
    negatives, step = sweep.negatives, sweep.sampling.step
    one = negatives.all_squares / negatives.cases
    flagged = (np.geomspace(one, negatives.cases, NEGATIVE_CANDIDATES) / step).round() * step
    ends = np.append(ends, negatives.at_ranks(negatives.cases - flagged))
    every = positives.values if costs.has_column else positives.distinct(MOST_CANDIDATES)
    if every is not None:
        return np.union1d(every, ends)[::-1]

    def winners(steps: Steps) -> Floats:
        tp, fp = steps.tp[::-1], steps.fp[::-1]
        extra = np.asarray(tp * (costs.tp - costs.fn) + fp * (costs.fp - costs.tn), np.float64)
        tally = GridCounts(tp, fp, extra, positives.cases, sweep.negatives.cases)
        gaps = shortfalls(objective.limits, tally, sweep.cases)
        nearest = [
            *_nearest_within_others(gaps).values(),
            *(int(gap.argmin()) for gap in gaps.values()),
        ]
        return steps.score[::-1][[best_candidate(objective, tally, sweep.cases), *nearest]]

    spread = positives.at_ranks(
        np.linspace(0, positives.cases - sweep.sampling.step, MOST_CANDIDATES)
    )
    return np.unique(np.concatenate([*sweep.map_steps(winners), spread, ends]))[::-1]


def best_candidate(objective: Objective, tally: GridCounts, cases: float) -> int:
    """The index of the best candidate within the limits, or else of the nearest to them.

    Among equals it is the one that flags the fewest.
    """
    values, gaps = goal_values(objective, tally), shortfalls(objective.limits, tally, cases)
    if gaps:
        is_allowed = allowed(gaps.values(), len(values))
        if not is_allowed.any():
            return int(np.argmin(sum(np.maximum(gap, 0) for gap in gaps.values())))
        values = np.where(is_allowed, values, -np.inf)
    best = values.max()
    equals = np.flatnonzero(values >= best - 4e-16 * max(abs(best), objective.goal == "youden"))
    # At the same precision, catching more is better.
    return int(equals[np.argmax(tally.tp[equals])] if objective.goal == "precision" else equals[0])


def check_possible(limits: Limits, tally: GridCounts, cases: float) -> None:
    """Raise an `InputError` that names the nearest possible limits, if no candidate is allowed."""
    gaps = shortfalls(limits, tally, cases)
    size = len(tally.tp)
    if allowed(gaps.values(), size).any():
        return
    relaxable = _nearest_within_others(gaps)
    nearest = []
    for name, at in (relaxable or {name: int(gap.argmin()) for name, gap in gaps.items()}).items():
        limit, gap = limits.given()[name], float(gaps[name][at])
        # Rounded the safe way, so that the figure works as a limit.
        if name == "max_flagged":
            usable = math.ceil(tally.tp[at] + tally.fp[at])
            shown, typed = f"{usable:,}", str(usable)
        else:
            is_floor = name.startswith("min")
            points = round((limit - gap if is_floor else limit + gap) * 1e4, 6)
            usable = math.floor(points) if is_floor else math.ceil(points)
            shown, typed = f"{usable / 100:g}%", f"{usable / 1e4:g}"
        extreme = "highest" if name.startswith("min") else "lowest"
        nearest.append(f"the {extreme} {_LIMIT_NAMES[name]} is {shown} ({option(name, typed)})")
    within = "Within the other limits" if relaxable and len(gaps) > 1 else "At any threshold"
    raise InputError(
        f"No threshold meets the limits. {within}, {'; '.join(nearest)}. "
        "Relax a limit to the nearest that is possible."
    )


def held_out(
    grid: ThresholdGrid, whole: GridCounts, pick: Callable[[GridCounts], int]
) -> GridCounts:
    """Cross-validate `pick`: choose on four fifths of the cases, count on the rest, and pool.

    The result has one candidate. Small files are dealt several times, to steady it.
    """
    strata = len(grid.negatives.cases) + len(grid.positives.cases)
    repeats = int(np.clip(min(40_000 // len(whole.tp), 1_000_000 // strata), 1, 20))
    rng = np.random.default_rng(SEED)
    tp, fp, cost = 0, 0, 0.0
    for _ in range(repeats):
        for fold in grid.folds(FOLDS, rng):
            at = pick(whole - fold)
            tp, fp, cost = tp + fold.tp.item(at), fp + fold.fp.item(at), cost + fold.extra_cost[at]
    pooled = np.array([tp]), np.array([fp]), np.array([cost / repeats])
    return GridCounts(*pooled, whole.positives * repeats, whole.negatives * repeats)


def close_thresholds(
    objective: Objective, sweep: Sweep, grid: ThresholdGrid, whole: GridCounts, best: int
) -> tuple[float, float]:
    """The lowest and highest threshold that is about as good.

    The ends of a rough range need few digits, so each gives up a few candidates for them. A share
    of the range's width would not do: scores crowd together near 0.
    """
    first, last = about_as_good(objective, grid, whole, best)
    slack = (last - first) // 50

    def shortest(lower: int, higher: int) -> float:
        low, high = (flagging_from(sweep, float(grid.scores[at])) for at in (lower, higher))
        return shortest_between(math.nextafter(low, -math.inf), high) if low < high else low

    return shortest(last, max(last - slack, best)), shortest(min(first + slack, best), first)


def about_as_good(
    objective: Objective, grid: ThresholdGrid, whole: GridCounts, best: int
) -> tuple[int, int]:
    """The first and last allowed candidate that a paired 95% test cannot tell from the best.

    Near the best, every goal is a sum over the flagged cases. Two candidates differ by the cases
    between them, which gives the difference and its standard error.
    """
    value = float(goal_values(objective, whole)[best])
    if objective.goal == "cost":
        gain = -whole.extra_cost
        variances = grid.variances_from(best, grid.negatives.extra_cost, grid.positives.extra_cost)
    else:
        catch, alarm = {
            "recall": (1, 0),
            "accuracy": (1, -1),
            "youden": (1 / whole.positives, -1 / whole.negatives),
            "precision": (1 - value, -value),
            "f1": (1 + objective.beta**2 - value, -value),
        }[objective.goal]
        gain = np.asarray(catch * whole.tp + alarm * whole.fp, np.float64)
        variances = grid.variances_from(best, alarm, catch)
    is_close = gain[best] - gain <= Z95 * np.sqrt(variances)
    gaps = shortfalls(objective.limits, whole, whole.positives + whole.negatives)
    is_close &= allowed(gaps.values(), len(gain))
    is_close[0] &= objective.goal != "precision"
    is_close[best] = True
    close = np.flatnonzero(is_close)
    return int(close[0]), int(close[-1])


def goal_values(objective: Objective, tally: GridCounts) -> Floats:
    """The goal at each candidate, higher being better; -1 for a precision that is undefined."""
    tp, fp = tally.tp, tally.fp
    match objective.goal:
        case "cost":
            return -tally.extra_cost
        case "recall":
            return _share(tp, tally.positives)
        case "precision":
            return np.where(tp + fp > 0, _share(tp, tp + fp), -1)
        case "youden":
            return _share(tp, tally.positives) - _share(fp, tally.negatives)
        case "accuracy":
            return _share(tp - fp + tally.negatives, tally.positives + tally.negatives)
        case "f1" | "triage":
            weight = objective.beta**2
            return _share((1 + weight) * tp, tp + fp + weight * tally.positives)


def is_allowed(limits: Limits, tally: GridCounts, cases: float) -> Mask:
    """Which candidates meet every limit."""
    return allowed(shortfalls(limits, tally, cases).values(), len(tally.tp))


def shortfalls(limits: Limits, tally: GridCounts, cases: float) -> dict[str, Floats]:
    """How far each candidate is from each limit, as a share; 0 or less where it is met.

    `cases` is the size of the whole file, to which a limit on the number flagged refers.
    """
    tp, fp = tally.tp, tally.fp
    gaps = {}
    if limits.min_recall is not None:
        gaps["min_recall"] = limits.min_recall - _share(tp, tally.positives)
    if limits.min_precision is not None:
        gaps["min_precision"] = np.where(  # flagging nothing has no precision
            tp + fp > 0, limits.min_precision - _share(tp, tp + fp), limits.min_precision or 1
        )
    if limits.max_fpr is not None:
        gaps["max_fpr"] = _share(fp, tally.negatives) - limits.max_fpr
    if (most := limits.share_flagged(cases)) is not None:
        gaps["max_flagged"] = _share(tp + fp, tally.positives + tally.negatives) - most
    return gaps


def allowed(gaps: Iterable[Floats], size: int) -> Mask:
    """Which of `size` candidates have no shortfall."""
    return np.asarray(np.logical_and.reduce([np.ones(size, bool), *(gap <= 0 for gap in gaps)]))


def _nearest_within_others(gaps: dict[str, Floats]) -> dict[str, int]:
    """For each limit, the candidate nearest to it among those that meet all the others."""
    nearest = {}
    for name, gap in gaps.items():
        candidates = allowed((other for key, other in gaps.items() if key != name), len(gap))
        if candidates.any():
            nearest[name] = int(np.argmin(np.where(candidates, gap, np.inf)))
    return nearest


def _share(part: ArrayLike, whole: ArrayLike) -> Floats:
    """0 where the whole is 0."""
    return np.asarray(np.divide(part, np.maximum(whole, 1e-300)))
