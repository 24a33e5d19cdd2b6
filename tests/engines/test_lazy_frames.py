"""DuckDB and Polars against the same rows in memory, NumPy and scikit-learn."""

import subprocess
import sys
from dataclasses import replace

import duckdb
import numpy as np
import pandas as pd
import pytest
from pytest import approx
from sklearn.metrics import brier_score_loss, log_loss, roc_auc_score

import metrics
from metrics.analysis import analyse
from metrics.analysis.request import Group
from metrics.core.curves import model_stops
from metrics.core.messages import FileChangedError
from metrics.core.thresholds import matched
from metrics.reading.engines import engine_table
from tests import reference

SCORES = {
    "plain": lambda p: p,
    "tiny": lambda p: p**40 * 1e-30,
    "saturated": lambda p: 1 / (1 + (1 / p - 1) ** 25),
    "raw": lambda p: np.log(p / (1 - p)) * 1e6,
    "all above one": lambda p: 300 + 500 * p,
    "narrow": lambda p: 0.5 + (p - 0.3) * 1e-9,
    "float32": lambda p: p.astype(np.float32),
    "percent": lambda p: p * 100,
    "rounded": lambda p: p.round(2),
    "a heavy tie": lambda p: p.where(np.arange(len(p)) % 3 > 0, 0.3),
}
NAMED = {"truth": "y_true", "score": "y_score", "positive": "fraud"}


def matrix(rows, threshold, weight=None):
    scores = rows["y_score"].to_numpy()
    cells = 2 * (rows["y_true"] == "fraud") + (scores >= scores.dtype.type(threshold))
    return np.bincount(cells, weight, 4).reshape(2, 2).tolist()


def differing(ours, theirs, tolerance):
    def is_same(a, b):
        return a == (approx(b, rel=tolerance) if isinstance(b, float) else b)

    return {k: (ours.get(k), b) for k, b in theirs.items() if not is_same(ours.get(k), b)}


def values(result):
    found = result.to_dict()
    for model in found["models"]:
        for each in (model, *model.get("groups", [])):
            each.pop("auc_bound", None)
    found["notes"] = [n["code"] for n in found["notes"] if n["code"] != "counted-in-engine"]
    return reference.numbers(found)


@pytest.mark.parametrize("kind", SCORES)
def test_every_kind_of_score(lazy, rows, kind):
    rows["y_score"] = SCORES[kind](rows["y_score"])
    ours, theirs = (metrics.report(each, **NAMED).models[0] for each in (lazy(rows), rows))
    auc = roc_auc_score(rows["y_true"] == "fraud", rows["y_score"])
    assert abs(ours.metrics["roc_auc"].value - auc) <= ours.auc_bound + 1e-14 <= 1e-6
    assert (ours.kind, ours.confusion.tolist()) == (theirs.kind, theirs.confusion.tolist())
    for key in ("log_loss", "brier") * (theirs.kind == "probability"):
        assert ours.metrics[key].value == approx(theirs.metrics[key].value, rel=1e-11)


@pytest.mark.parametrize("kind", sorted({*SCORES} - {"percent"}))
def test_every_threshold_offered_holds_for_the_rows(lazy, rows, coarse, kind):
    rows["y_score"] = SCORES[kind](rows["y_score"])
    result = metrics.report(lazy(rows), **NAMED, min_recall=0.8)
    analysis, choice = result._analysis, result.findings[0].choice
    stops = model_stops(analysis.predictions, analysis.model)
    found = [matrix(rows, at) for at in stops.threshold]
    assert [(fp, tp) for (_, fp), (_, tp) in found] == [*zip(stops.fp, stops.tp, strict=True)]
    assert stops.scores is None or analysis.result.auc_bound == 0
    for outcome in (choice.chosen, choice.safe):
        assert np.ravel(matrix(rows, outcome.threshold)).tolist() == [*outcome.counts]
    equal = matched(analysis.predictions.sweep(analysis.model), "workload", np.array([1, 700]))
    assert [matrix(rows, at)[1][1] for at in equal.threshold] == equal.tp.tolist()
    usual = metrics.report(lazy(rows), **NAMED).models[0]
    assert usual.confusion.tolist() == matrix(rows, usual.threshold)


@pytest.mark.parametrize("kind", ["plain", "float32", "percent", "saturated"])
@pytest.mark.parametrize("reverse", [False, True])
def test_given_thresholds_and_losses_are_exact_in_wide_bins(lazy, rows, coarse, kind, reverse):
    rows["y_score"] = SCORES[kind](rows["y_score"])
    options = NAMED | {"threshold": 0.7123, "clear_below": 0.2345, "reverse": reverse}
    ours, theirs = (values(metrics.report(each, **options)) for each in (lazy(rows), rows))
    exact = [k for k in theirs if "confusion" in k or "triage" in k or "/notes" in k]
    exact += ["/models/0/metrics/log_loss/value", "/models/0/metrics/brier/value"]
    tolerance = 1e-4 if reverse else 1e-11  # 1 - p is rounded in memory
    assert differing(ours, {key: theirs[key] for key in exact}, tolerance) == {}


def test_only_counts_leave_the_engine(lazy, rows, coarse, fetched):
    model = metrics.report(lazy(rows), positive="fraud").models[0]
    truth, scores = rows["y_true"] == "fraud", rows["y_score"]
    assert fetched[0] == 2_000
    assert [length < 500 for length in fetched[1:]] == [True]
    assert model.metrics["log_loss"].value == approx(log_loss(truth, scores), rel=1e-12)
    assert model.metrics["brier"].value == approx(brier_score_loss(truth, scores), rel=1e-12)
    assert 0 < abs(model.metrics["roc_auc"].value - roc_auc_score(truth, scores)) < model.auc_bound


@pytest.mark.parametrize("order", ["y_true", "y_score"])
def test_bins_are_refined_where_the_first_rows_mislead(lazy, rows, order):
    rows = pd.concat([rows] * 2).sort_values(order)
    rows["y_score"] = 0.6 + (rows["y_score"] + np.arange(len(rows)) * 1e-9) * 1e-4
    rows.iloc[:2_000, 1] = 0.01
    model = metrics.report(lazy(rows), **NAMED).models[0]
    auc = roc_auc_score(rows["y_true"] == "fraud", rows["y_score"])
    assert abs(model.metrics["roc_auc"].value - auc) <= model.auc_bound + 1e-14 <= 1e-6


@pytest.mark.parametrize(
    "options",
    [
        {"by": ["region", "amount", "day"], "calibration": True},
        {"goal": "f1", "max_flagged": 900, "by": "region", "real_rate": 0.05},
        {"goal": "triage", "min_recall": 0.9, "min_precision": 0.6},
        {"count": "n", "weight": "survey", "threshold": 0.3},
        {"predicted": "answer"},
        {"predicted": "answer", "no_score": True, "by": "region"},
        {"ignore_label": "ok", "explain": True},
    ],
)
def test_tied_scores_give_just_what_memory_gives(lazy, rows, options):
    rng = np.random.default_rng(1)
    rows["y_score"] = rows["y_score"].round(2).mask(rng.random(len(rows)) < 0.01)
    rows["y_true"] = rows["y_true"].mask(rng.random(len(rows)) < 0.01)
    if "count" in options:
        rows["n"], rows["survey"] = rng.integers(0, 5, len(rows)), rng.exponential(size=len(rows))
        rows.loc[:20, "survey"] = 0
    if "predicted" in options:
        rows["answer"] = np.where(rows["y_score"] >= 0.37, "fraud", "ok")
    ours, theirs = (
        metrics.report(each, positive="fraud", **options) for each in (lazy(rows), rows)
    )
    assert values(ours).keys() == values(theirs).keys()
    assert differing(values(ours), values(theirs), 1e-7) == {}


def test_a_split_is_found_though_the_first_rows_are_of_one_part(lazy, rows, coarse):
    rows["stage"] = np.repeat(["test", "valid", "train"], [2_500, 2_000, 1_500])
    rows.loc[:9, "y_score"] = np.nan
    result = metrics.report(lazy(rows), positive="fraud", goal="f1", by=["stage", "region"])
    at, tested = result.models[0].threshold, rows[10:2_500]
    assert (result.design.reported_on, result.design.tuned_on) == ("test", "valid")
    assert (result.rows, result.rows_left_out) == (2_490, 10)
    assert result.models[0].confusion.tolist() == matrix(tested, at)
    groups = {each.value: each.result.confusion.tolist() for each in result.findings[0].groups}
    assert groups["valid"] == matrix(rows[2_500:4_500], at)
    assert groups["north"] == matrix(tested[tested["region"] == "north"], at)


def test_weights_keep_their_intervals_and_costs_their_sums(lazy, rows, coarse):
    rows["sample_weight"] = np.random.default_rng(2).lognormal(0, 1.2, len(rows))
    options = {"positive": "fraud", "cost_fn": "amount", "cost_fp": 20}
    result = metrics.report(lazy(rows), **options)
    chosen, ours = result.findings[0].choice.chosen, result.models[0]
    theirs = metrics.report(rows, positive="fraud", threshold=chosen.threshold).models[0]
    for key in ("precision", "recall", "accuracy"):
        assert ours.metrics[key].to_dict() == approx(theirs.metrics[key].to_dict(), rel=1e-9)
    missed = matrix(rows, chosen.threshold, rows["sample_weight"] * rows["amount"])[1][0]
    alarms = matrix(rows, chosen.threshold, rows["sample_weight"])[0][1]
    assert (result.rows, chosen.cost) == (len(rows), approx(missed + 20 * alarms, rel=1e-10))


def test_a_threshold_typed_later_is_counted_in_all_rows_and_in_a_group(
    lazy, rows, coarse, monkeypatch
):
    monkeypatch.setattr(engine_table, "MOST_CELLS", 200)
    first = metrics.report(lazy(rows), positive="fraud")._analysis
    request = first.request.at_threshold(first.scope, 0.31234)
    assert analyse(first.dataset, request).result.confusion.tolist() == matrix(rows, 0.31234)
    north = analyse(first.dataset, replace(request, group=Group("region", "north"))).in_group
    own = rows[rows["region"] == "north"]
    assert north.result.confusion.tolist() == matrix(own, 0.31234)
    again = analyse(first.dataset, north.request.at_threshold(north.scope, 0.4321)).in_group
    assert again.result.confusion.tolist() == matrix(own, 0.4321)


def test_saving_checking_and_showing(lazy, rows, coarse, tmp_path):
    saved, page = tmp_path / "model.json", tmp_path / "report.html"
    result = metrics.report(
        lazy(rows), **NAMED, min_recall=0.7, by="region", save=saved, output=page
    )
    assert "DuckDB counted" in page.read_text("utf-8") or "Polars counted" in page.read_text(
        "utf-8"
    )
    assert "<iframe" in result.show().html
    again = metrics.report(lazy(rows), using=saved)
    assert "other-data" not in [note.code for note in again.notes]
    worse = rows.assign(y_score=rows["y_score"] * 0.7)
    assert metrics.check(lazy(rows), against=saved).passed
    ours, theirs = (metrics.check(each, against=saved).to_dict() for each in (lazy(worse), worse))
    assert (ours["verdict"], ours["checks"][0]) == ("fail", theirs["checks"][0])


def test_a_source_that_changes_is_not_mixed_in(rows, coarse):
    database = duckdb.connect()
    database.from_df(rows).create("cases")
    first = metrics.report(database.table("cases"), positive="fraud")._analysis
    database.execute("UPDATE cases SET y_score = y_score * 1.001 WHERE rowid = 5")
    with pytest.raises(FileChangedError):
        first.groups("region")
    assert first.result.confusion.tolist() == matrix(rows, 0.5)


def test_a_joined_relation_keeps_its_columns_apart(rows):
    database, rows = duckdb.connect(), rows.reset_index()
    truths, scores = (database.from_df(rows[["index", name]]) for name in ("y_true", "y_score"))
    result = metrics.report(truths.join(scores, "index"), **NAMED)
    assert result.models[0].confusion.tolist() == matrix(rows, 0.5)


def test_column_names_stay_text(lazy, rows):
    names = {"y_true": 'a.b"; DROP TABLE x; --', "y_score": "^.*$", "region": "`c` d"}
    truth, score, by = names.values()
    options = {"truth": truth, "score": score, "by": by, "positive": "fraud"}
    result = metrics.report(lazy(rows.rename(columns=names)), **options)
    assert result.models[0].confusion.tolist() == matrix(rows, 0.5)
    assert len(result.findings[0].groups) == 3


def test_many_classes_by_their_labels_and_one_of_stacked_models(lazy):
    rng = np.random.default_rng(3)
    rows = pd.DataFrame({name: rng.choice([*"abc"], 5_000) for name in ("y_true", "y_pred")})
    rows["model"] = np.repeat(["old", "new"], 2_500)
    with pytest.raises(metrics.Question, match="cannot be paired"):
        metrics.report(lazy(rows))
    found = metrics.report(lazy(rows), model="new").models[0].confusion
    assert found.tolist() == pd.crosstab(rows["y_true"][2_500:], rows["y_pred"]).values.tolist()


@pytest.mark.parametrize(
    "ids", [np.arange(6_000) % 3_000, [f"P{i // 3_000}" for i in range(6_000)]]
)
def test_a_repeating_id_is_asked_about_even_if_the_first_rows_hide_it(lazy, rows, ids):
    assert metrics.report(lazy(rows.assign(patient_id=range(6_000))), **NAMED).rows == 6_000
    with pytest.raises(metrics.Question, match="patient_id") as asked:
        metrics.report(lazy(rows.assign(patient_id=ids)), **NAMED)
    assert (asked.value.option, [*asked.value.answers]) == ("subject", ["none"])
    assert metrics.report(lazy(rows.assign(patient_id=ids)), **NAMED, subject="none").rows == 6_000


@pytest.mark.parametrize(
    ("columns", "options", "why"),
    [
        ({"old_score": lambda r: r["y_score"] ** 2}, {"score": ["y_score", "old_score"]}, "one model at a time"),
        ({}, {"subject": "region"}, "subjects in .region. needs the rows"),
        ({"y_score": lambda r: r["y_score"].astype(str)}, {}, "needs one number a row"),
        ({"y_score": lambda r: r["y_score"].where(r.index < 5_999, np.inf)}, {}, "is infinite"),
        ({"w": lambda r: np.where(r.index < 5_999, 2, -1)}, {"weight": "w"}, "is -1. A weight"),
        ({"w": lambda r: np.where(r.index < 5_999, 2, np.nan)}, {"weight": "w"}, "is missing"),
        ({"n": lambda r: np.where(r.index < 5_999, 2, 0.5)}, {"count": "n"}, "is 0.5. A count"),
        ({"amount": lambda r: r["amount"].where(r.index < 5_900)}, {"cost_fn": "amount"}, "missing"),
        ({}, {"cost_fn": "amuont"}, "There is no column"),
        ({"y_true": lambda r: r.index % 3, "p0": 0.2, "p1": 0.3, "p2": 0.5}, {"score": ["p0", "p1", "p2"], "positive": None}, "each class"),
    ],
)  # fmt: skip
def test_what_cannot_be_counted_says_why(lazy, rows, columns, options, why):
    with pytest.raises(metrics.InputError, match=why):
        metrics.report(lazy(rows.assign(**columns)), **{"positive": "fraud"} | options)


def test_importing_loads_no_engine():
    code = (
        "import sys, metrics.saved.loading; sys.exit(bool({'narwhals', 'duckdb'} & {*sys.modules}))"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
