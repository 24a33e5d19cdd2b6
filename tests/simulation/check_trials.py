"""How often `cutline check` passes and fails simulated predictions."""

from collections import Counter

import numpy as np
from scipy.stats import norm

from metrics.core.check import run_checks
from metrics.core.choice import choose
from metrics.core.evaluation import evaluate_model
from metrics.core.objective import Costs, Limits, Objective
from metrics.core.predictions import Model, Predictions, predicted
from metrics.core.reference import Reference, cost_of_mistakes, standardized

RULES = {
    "best F1": Objective("f1"),
    "least cost": Objective("cost", costs=Costs(fn=10.0, fp=1.0)),
    "recall of 80%": Objective("precision", Limits(min_recall=0.8)),
    "precision of 50%": Objective("recall", Limits(min_precision=0.5)),
}
AT_80 = 1.5 - norm.ppf(0.8)  # the threshold with a recall of 80%


def draw(rng, positives, negatives, shift=1.5):
    truth = np.repeat(np.int8([1, 0]), [positives, negatives])
    return truth, rng.normal(size=len(truth)) + shift * truth


def rows(rng, positives, shift=1.5, rate=0.2, offset=0.0):
    truth, scores = draw(rng, positives, round(positives * (1 - rate) / rate), shift)
    return Predictions(truth, ("0", "1"), (Model("m", "raw", scores + offset),))


def verdict(before, after, threshold, objective=RULES["best F1"]):
    costs = objective.costs if objective.costs.are_given else None

    def summary(side):
        result = evaluate_model(side, side.models[0], threshold)
        cost = costs and cost_of_mistakes(side, predicted(side.models[0], threshold), costs)
        return Reference.of(side, result, result, cost=cost)

    reference, new = summary(before), summary(after)
    shares = reference.former_shares(new)
    found = None if shares is None else standardized(after, after.models[0], new, shares, costs)
    return run_checks(reference, new, objective.limits, standardized=found).verdict


def _shares(runs, trial):
    rng = np.random.default_rng(0)
    found = Counter(trial(rng) for _ in range(runs))
    return {name: found[name] / runs for name in ("pass", "too-few", "fail")}


def unchanged(objective, positives, new_positives, runs, new_rate=0.2):
    """Fresh data from the same model, at a threshold tuned on the reference."""

    def trial(rng):
        reference = rows(rng, positives)
        at = choose(reference, reference.models[0], objective).chosen.threshold
        return verdict(reference, rows(rng, new_positives, rate=new_rate), at, objective)

    return _shares(runs, trial)


def unchanged_in(design, runs):
    return _shares(
        runs, lambda rng: verdict(design.draw(rng)[0], design.draw(rng)[0], design.threshold)
    )


def fallen(recall, positives, runs, *, of_all_scores=False):
    """From a recall of 80%: only the positives score lower or, which the AUC cannot show, all do."""
    fall = norm.ppf(0.8) - norm.ppf(recall)
    changed = {"offset": -fall} if of_all_scores else {"shift": 1.5 - fall}
    return _shares(
        runs, lambda rng: verdict(rows(rng, positives), rows(rng, positives, **changed), AT_80)
    )
