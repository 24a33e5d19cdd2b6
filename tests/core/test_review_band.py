"""The review band, against brute force."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import metrics
from metrics.analysis import analyse
from metrics.analysis.from_options import request_from
from metrics.reading.dataset import Source, load


def narrowest(truth, scores, mass, limits):
    """The least that any pair of thresholds within the limits sends to review."""
    cuts = [*np.unique(scores), np.inf]
    tp, fp = ([mass[(scores >= cut) & (truth == side)].sum() for cut in cuts] for side in (1, 0))
    tp, fp = np.array(tp), np.array(fp)
    flagged = tp + fp
    may_clear = tp >= limits["min_recall"] * tp[0]
    may_flag = fp <= limits.get("max_fpr", 1) * fp[0]
    if "min_precision" in limits:
        may_flag &= (flagged > 0) & (tp >= limits["min_precision"] * flagged)
    if not may_flag.any():
        return None
    pairs = [(low, high) for low in np.flatnonzero(may_clear) for high in np.flatnonzero(may_flag)]
    return min(flagged[low] - flagged[high] for low, high in pairs if low <= high) / flagged[0]


@pytest.mark.parametrize("seed", range(120))
def test_the_band_is_the_narrowest_within_the_limits(seed, monkeypatch):
    monkeypatch.setattr("metrics.core.review_band._SPREAD", 3)  # as in a large file
    rng = np.random.default_rng(seed)
    truth = np.append([0, 1], rng.random(int(rng.integers(5, 120))) < 0.35).astype(int)
    scores = expit(rng.uniform(0, 3) * truth + rng.normal(size=len(truth))).round(
        rng.choice([1, 2, 6])
    )
    masses = {
        "count": rng.integers(1, 9, len(truth)),
        "sample_weight": rng.integers(1, 64, len(truth)) / 16,
    }
    given = dict([list(masses.items())[seed % 3]]) if seed % 3 < 2 else {}
    mass = next(iter(given.values()), np.ones(len(truth)))
    limits = {"min_recall": rng.choice([0.5, 0.8125, 0.9375, 1])} | [
        {"min_precision": 0.75}, {"max_fpr": 0.125}, {"min_precision": 0.625, "max_fpr": 0.25}, {"max_fpr": 0}
    ][seed // 3 % 4]  # fmt: skip
    expected = narrowest(truth, scores, mass, limits)
    if expected is None:
        with pytest.raises(metrics.InputError, match="No threshold meets the limits"):
            metrics.choose_threshold(truth, scores, goal="triage", **given, **limits)
        return
    choice = metrics.choose_threshold(truth, scores, goal="triage", **given, **limits)
    low, high = choice.lower.threshold, choice.chosen.threshold
    reviewed = mass[(scores >= low) & (scores < high)].sum() / mass.sum()
    assert choice.value == pytest.approx(expected) == reviewed
    assert (low == high) == (expected == 0)
    assert choice.verdict != "bad"


@pytest.fixture
def rows():
    rng = np.random.default_rng(0)
    truth = (rng.random(3_000) < 0.3).astype(int)
    return pd.DataFrame(
        {"y_true": truth, "y_score": expit(2 * truth + rng.normal(size=3_000) - 1.5).round(3)}
    )


def test_the_json_and_the_decisions_have_three_outcomes(report, write, rows):
    path = write(rows.to_csv(index=False))
    found = report(path, "--threshold", 0.6, "--clear-below", 0.2)["models"][0]["triage"]
    band = pd.cut(
        rows.y_score, [0, 0.2, 0.6, 2], right=False, labels=["cleared", "reviewed", "flagged"]
    )
    counts = pd.crosstab(rows.y_true, band)
    assert (found["clear_below"], found["flag_from"], found["counts"]) == (
        0.2,
        0.6,
        counts.to_numpy().tolist(),
    )
    assert found["share_reviewed"]["value"] == (band == "reviewed").mean()
    shares = counts.div(counts.sum(axis=1), axis=0)
    for name, ratio in found["likelihood_ratios"].items():
        assert ratio["low"] < ratio["value"] == pytest.approx(shares[name][1] / shares[name][0])

    analysis = analyse(
        load([Source("a.csv", path)]), request_from({"threshold": 0.6, "clear_below": 0.2})
    )
    decided = analysis.decisions().to_pandas()
    assert decided.decision.tolist() == band.tolist()
    assert decided.flagged.tolist() == (band == "flagged").tolist()


def test_what_is_said_and_refused(cutline, write, rows):
    path, goal = write(rows.to_csv(index=False)), ["--goal", "triage", "--min-recall"]
    assert "No review is needed" in cutline("report", path, *goal, 0.5, "--max-fpr", 0.3).stdout
    assert "Clear scores under" in cutline("report", path, *goal, 0.99, "--max-fpr", 0.01).stdout
    assert "--min-precision" in cutline("report", path, *goal, 0.9).stderr
    assert "at or above it" in cutline("report", path, "--clear-below", 0.7).stderr


def test_check_keeps_the_band_and_counts_review_as_not_missed(
    cutline, report, write, rows, tmp_path
):
    saved, limits = tmp_path / "saved.json", ["--min-recall", 0.97, "--min-precision", 0.9]
    first = report(
        write(rows[:1_500].to_csv(index=False)), "--goal", "triage", *limits, "--save", saved
    )

    def check(new):
        found = json.loads(
            cutline("check", write(new.to_csv(index=False)), "--against", saved, "--json").stdout
        )
        assert found["clear_below"] == first["models"][0]["triage"]["clear_below"]
        return [each["name"] for each in found["checks"] if not each["passed"]]

    new = rows[1_500:]
    assert check(new) == []
    assert check(
        new.assign(y_score=new.y_score.where(new.y_true == 1, new.y_score.clip(lower=0.3)))
    ) == ["share_reviewed"]
    assert "min_recall" in check(
        new.assign(y_score=new.y_score.where(new.y_score > 0.5, new.y_score / 3))
    )
