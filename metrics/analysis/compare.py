"""Comparing models at a matched operating point, with paired tests."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from ..core import thresholds
from ..core.arrays import Amounts, Ints
from ..core.comparison import Comparison, best_first, between, compare, rows_only_right
from ..core.messages import InputError
from ..core.predictions import predicted
from .analysis import KEPT, Analysis
from .request import MatchOn


class ModelComparison:
    """The models of one analysis against each other. Cheap to build: results are cached."""

    def __init__(self, analysis: Analysis) -> None:
        self.analysis, self.request = analysis, analysis.request
        self.predictions = analysis.predictions

    @property
    def can_be_matched(self) -> bool:
        """Whether every model has a threshold to move."""
        rows = self.predictions
        has_scores = all(model.scores is not None for model in rows.models)
        return rows.is_binary and has_scores and min(rows.class_sizes) > 0

    def target(self, terms: thresholds.Terms) -> float:
        """How many each model flags, or catches."""
        most = self.predictions.class_sizes[1] if terms == "recall" else self.predictions.total
        wanted = self.request.compare.target or self._usual_target(terms)
        return type(most)(min(wanted, most))  # a weight's sum, or a whole number

    def targets(self, terms: thresholds.Terms) -> Amounts:
        """The values of `target` that a slider runs through."""
        rows, including = self.predictions, [self._usual_target(terms), self.target(terms)]
        return thresholds.targets(terms, rows.class_sizes[1], rows.total, including)

    @property
    def _leading(self) -> list[Analysis]:
        """The models whose threshold the user set, and which the others are matched to.

        That is the one set last. One threshold for all counts for the models whose scale it is on.
        """
        models, request = self.analysis.of_each_model, self.request
        by_scope = {each.scope: each for each in models}
        if own := [by_scope[scope] for scope in request.threshold.keys if scope in by_scope]:
            return own[-1:]
        if (for_all := request.threshold.default) is None:
            return []
        chances = [each for each in models if each.model.kind == "probability"]
        if chances and 0 <= for_all <= 1:
            return chances
        return [each for each in models if each.result.confusion.sum(0).all()][:1] or models

    def _usual_target(self, terms: thresholds.Terms) -> float:
        """What the threshold that was set flags or catches; else the models' average."""
        models = self._leading or self.analysis.of_each_model
        return thresholds.average_target(terms, [each.result.counts for each in models])

    @property
    def terms(self) -> MatchOn:
        """What is matched: as asked, unless one threshold would stand for different scales."""
        request, models = self.request, self.predictions.models
        if not self.can_be_matched:
            return "as-set"
        is_one_scale = all(model.kind == "probability" for model in models)
        is_unfair = request.threshold.default is not None and not is_one_scale
        asked = request.compare.match_on
        return "workload" if asked == "as-set" and is_unfair else asked

    def matched(self, terms: thresholds.Terms, targets: Amounts) -> dict[str, thresholds.Matched]:
        rows = self.predictions
        return self.analysis.remember(
            "matched",
            (terms, targets.tobytes()),
            lambda: {
                m.name: thresholds.matched(rows.sweep(m), terms, targets) for m in rows.models
            },
        )

    @property
    def operating_points(self) -> tuple[float | None, ...]:
        """The threshold at which each model's mistakes are counted."""
        terms, models = self.terms, self.analysis.of_each_model
        if terms == "as-set":
            return tuple(each.threshold for each in models)
        if terms == "own":
            return tuple(each.choice.chosen.threshold for each in models)
        target = np.array([self.target(terms)])
        return tuple(each.threshold[0] for each in self.matched(terms, target).values())

    @property
    def comparisons(self) -> list[Comparison]:
        """Every pair of models. Raises `InputError` where they are compared by an unmet goal."""
        rows, operating_points, costs = self.predictions, self.operating_points, None
        with suppress(InputError):  # `choice` reports it
            costs = self.analysis.costs if rows.is_binary else None
        inputs = operating_points, costs and self.request.goal and self.request.goal.costs
        found = rows.remember(
            "comparisons", inputs, lambda: compare(rows, operating_points, costs), KEPT
        )
        is_set = bool(
            self.request.compare.target or self.terms in ("as-set", "own") or self._leading
        )
        return [replace(each, is_chosen=is_set) for each in found]

    @property
    def pair(self) -> tuple[str, str]:
        """A model, and the one that it is judged against: unless chosen, the best two."""
        names = [self.predictions.models[at].name for at in best_first(self.analysis.results)]
        pair = self.request.compare.pair
        return pair if pair and len({*pair} & {*names}) == 2 else (names[0], names[1])

    @property
    def comparison(self) -> Comparison:
        """The test of the selected pair. Where the goal is unmet, it is at equal workload."""
        try:
            found = self.comparisons
        except InputError:
            options = replace(self.request.compare, match_on="workload", target=None)
            request = replace(self.request, compare=options)
            found = ModelComparison(Analysis(self.analysis.dataset, request)).comparisons
        return between(found, *reversed(self.pair))

    def rows_only_right(self, right: str, wrong: str) -> Ints:
        """Where two models disagree, at the thresholds at which they are compared."""
        models = zip(self.predictions.models, self.operating_points, strict=True)
        answers = {m.name: predicted(m, at) for m, at in models if m.name in (right, wrong)}
        return rows_only_right(self.predictions, answers[right], answers[wrong])
