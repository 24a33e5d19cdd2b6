"""How often Cutline's claims hold on the simulated test sets of `designs.py`."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from metrics.core import threshold_search
from metrics.core.calibration import calibration
from metrics.core.comparison import compare
from metrics.core.evaluation import evaluate_model
from metrics.core.groups import Grouping, scan_groups
from metrics.core.objective import Limits, Objective
from metrics.core.safe_thresholds import safe_threshold
from metrics.core.threshold_grid import ThresholdGrid

FLOORS = {"recall": 0.8, "precision": 0.5, "specificity": 0.9}


def shares(design, runs, *checks, seed=0):
    """For each claim, the share of runs in which it was so."""
    random, found = np.random.default_rng(seed), defaultdict(list)
    for _ in range(runs):
        rows, subject = design.draw(random)
        for check in checks:
            for claim, is_so in check(design, rows, subject, random):
                found[claim].append(is_so)
    return {claim: float(np.mean(each)) for claim, each in found.items()}


def _covers(found, truth):
    return found.low is not None and found.low <= truth <= found.high


def _compared(design, rows, other, random):
    """The first model against another."""
    pair = replace(rows, models=(rows.models[0], rows.models[other]))
    costs = design.costs(random, len(rows.truth)) if rows.is_binary else None
    return compare(pair, [design.threshold] * 2, costs)[0]


def intervals(design, rows, subject, random):
    """A value without an interval counts as a miss. An undefined one does not count."""
    found = evaluate_model(rows, rows.models[0], design.threshold).metrics
    for key, truth in design.true_values.items():
        if key in found and found[key].value is not None:
            yield key, _covers(found[key], truth)


def label_intervals(design, result, subject, random):
    found = result.overall[0].metrics
    for key, truth in design.true_values.items():
        if found[key].value is not None:
            yield key, _covers(found[key], truth)


def differences(design, rows, subject, random):
    for key, found in _compared(design, rows, 2, random).differences.items():
        truth = design.weaker.true_values[key] - design.true_values[key]
        yield f"{key} difference", _covers(found, truth * (rows.total if key == "cost" else 1))


def false_verdicts(design, rows, subject, random):
    pair = _compared(design, rows, 1, random)
    yield "false verdict", pair.verdict != "no-clear-difference"
    for key in pair.differences:
        yield f"false difference in {key}", key in pair.better_at + pair.worse_at


def false_findings(design, rows, subject, random):
    model = rows.models[0]
    sites = Grouping("site", random.integers(0, 5, subject[-1] + 1)[subject], tuple("vwxyz"))
    yield "false weak spot", bool(scan_groups(rows, model, design.threshold, [sites]).spots)
    yield "false miscalibration", calibration(rows, model).verdict == "miscalibrated"


def calibration_claims(design, rows, subject, random):
    model = rows.models[0]
    true = calibration(rows, model)
    doubled = calibration(rows, replace(model, scores=2 * model.scores / (1 + model.scores)))
    yield "true scores: yes", true.verdict == "calibrated"
    yield "true scores: no", true.verdict == "miscalibrated"
    yield "doubled odds: yes", doubled.verdict == "calibrated"
    yield "doubled odds: no", doubled.verdict == "miscalibrated"
    for key, truth in (("slope", 1), ("intercept", 0), ("observed_to_expected", 1)):
        if (found := getattr(true, key)).value is not None:
            yield f"{key} covered", _covers(found, truth)


def safe_thresholds(design, rows, subject, random):
    """Each is the boldest that is offered."""
    model = rows.models[0]
    for name, floor in FLOORS.items():
        limits = (
            Limits(max_fpr=1 - floor) if name == "specificity" else Limits(**{f"min_{name}": floor})
        )
        safe = safe_threshold(rows.sweep(model), limits, 1.0 if name == "recall" else 0.0)
        yield f"safe {name} broken", safe is not None and design.rates_at(safe)[name] < floor


def best_thresholds(design, rows, subject, random):
    """Whether "about as good" holds the best threshold, or one that flags the same cases."""
    model = rows.models[0]
    sweep = rows.sweep(model)
    for objective, best in (
        (Objective("cost", costs=design.costs(random, len(rows.truth))), design.rate),
        (Objective("f1"), design.best_for_f1),
    ):
        grid = ThresholdGrid.at(
            rows, model, objective.costs, threshold_search.candidate_scores(sweep, objective)
        )
        whole = grid.tally()
        chosen = threshold_search.best_candidate(objective, whole, rows.total)
        low, high = threshold_search.close_thresholds(objective, sweep, grid, whole, chosen)
        most, flagged, fewest = sweep.flagged([low, best, high])
        yield f"best threshold by {objective.goal}", fewest <= flagged <= most
