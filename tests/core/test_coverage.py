"""A quick, seeded part of `make bench-coverage`, on the settings that are hardest to get right."""

import numpy as np
import pytest

from tests.simulation import trials
from tests.simulation.designs import (
    DESIGNS,
    MANY_CLASS_DESIGNS,
    MULTILABEL_DESIGNS,
    UNEVEN_DESIGNS,
    Design,
    ManyClasses,
)

FEW_POSITIVES = [
    Design(units=500, rate=0.02, auc=0.99, shape="skewed"),
    Design(units=1_000, rate=0.02, auc=0.9),
    Design(units=20, rate=0.5, auc=0.9, shape="tied"),
]


def under(found, floor):
    return {claim: share for claim, share in found.items() if share < floor}


@pytest.mark.parametrize("design", FEW_POSITIVES, ids=lambda design: design.shape)
def test_claims_hold_with_few_positives(design):
    """The floors leave room for the luck of so few runs."""
    assert under(trials.shares(design, 200, trials.intervals, trials.differences), 0.88) == {}
    assert under(trials.shares(design, 60, trials.best_thresholds), 0.85) == {}


def test_intervals_are_not_needlessly_wide():
    found = trials.shares(Design(units=500, rate=0.2), 600, trials.intervals)
    assert min(found.values()) >= 0.92
    assert max(found.values()) <= 0.985


def test_equally_good_models_seldom_get_a_verdict():
    design = Design(units=1_000, rate=0.02, auc=0.75, shape="skewed")
    assert trials.shares(design, 400, trials.false_verdicts)["false verdict"] <= 0.06


@pytest.mark.parametrize(
    "design",
    [
        DESIGNS["200 subjects, 1 to 9 rows each"],
        DESIGNS["One negative in 20 kept"],
        MANY_CLASS_DESIGNS["200 subjects"],
        ManyClasses(units=200, shares=(0.65, 0.3, 0.05), shift=1.5),
    ],
)
def test_intervals_cover_with_subjects_weights_and_many_classes(design):
    found = trials.shares(design, 100, trials.intervals)
    assert under(found, 0.87) == {}
    assert 0.92 <= np.mean(list(found.values())) <= 0.985


@pytest.mark.parametrize("name", ["200 subjects, 1 to 9 rows each", "One negative in 20 kept"])
def test_false_claims_are_rare_with_subjects_and_weights(name):
    found = trials.shares(
        DESIGNS[name], 50, trials.false_verdicts, trials.false_findings, trials.safe_thresholds
    )
    assert np.mean(list(found.values())) <= 0.07


@pytest.mark.parametrize("name", [*UNEVEN_DESIGNS][3:])
def test_claims_hold_where_a_few_weights_or_subjects_decide(name):
    found = trials.shares(UNEVEN_DESIGNS[name], 100, trials.intervals, trials.safe_thresholds)
    broken = {claim: found.pop(claim) for claim in [*found] if claim.endswith("broken")}
    assert (under(found, 0.86), max(broken.values()) <= 0.08) == ({}, True)


def test_the_means_over_rare_labels_are_covered_but_not_always():
    found = trials.shares(MULTILABEL_DESIGNS["12 labels, some rare"], 80, trials.label_intervals)
    assert under(found, 0.87) == {}
    assert found["roc_auc_macro"] < 1
