"""The values that authors published for their public prediction tables."""

import json

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import metrics
from metrics.core.intervals import Z95


@pytest.fixture
def published(shared):
    """A file's path, and a check of our value against the one published under a name."""
    answers = json.loads((shared / "published" / "answers.json").read_text())

    def open_file(name):
        values = {each["what"]: each for each in answers[name]["values"]}

        def expected(what, part=slice(None)):
            value = values[what]["published"]
            value = value[part] if isinstance(value, list) else value
            return approx(value, abs=values[what]["tolerance"])

        return shared / "published" / name, expected

    return open_file


def values(model):
    return {key: each["value"] for key, each in model["metrics"].items()}


def plain_interval(auc):
    """pROC publishes DeLong's interval on the plain scale."""
    return [auc["value"] - Z95 * auc["se"], auc["value"] + Z95 * auc["se"]]


ASAH = ("--truth", "outcome", "--positive", "Poor")


@pytest.mark.parametrize("score", ["wfns", "s100b", "ndka"])
def test_delong_matches_proc(published, report, score):
    path, expected = published("aSAH.csv")
    auc = report(path, *ASAH, "--score", score)["models"][0]["metrics"]["roc_auc"]
    assert auc["value"] == expected(f"auc {score}")
    assert auc["se"] ** 2 == expected(f"delong variance {score}")
    assert plain_interval(auc) == expected(f"delong 95% CI {score}")


@pytest.mark.parametrize(
    ("first", "second"), [("wfns", "s100b"), ("wfns", "ndka"), ("ndka", "s100b")]
)
def test_paired_delong_matches_proc(published, report, first, second):
    path, expected = published("aSAH.csv")
    found = report(path, *ASAH, "--score", second, "--score", first)["comparisons"][0]["roc_auc"]
    z = found["difference"] / ((found["high"] - found["low"]) / (2 * Z95))
    what = f"paired delong {first} vs {second}: [z, p, diff CI low, diff CI high]"
    assert [z, found["p"], found["low"], found["high"]] == expected(what)


def test_a_group_and_youden_match_proc(published, report):
    path, expected = published("aSAH.csv")
    female = report(path, *ASAH, "--score", "ndka", "--by", "gender")["models"][0]["groups"][0]
    low, high = plain_interval(auc := female["metrics"]["roc_auc"])
    assert [low, auc["value"], high] == expected("gender=Female: [CI low, auc, CI high] ndka")
    best = values(report(path, *ASAH, "--score", "s100b", "--goal", "youden")["models"][0])
    what = "best Youden s100b: [threshold, specificity, sensitivity]"
    assert [best["specificity"], best["recall"]] == expected(what, slice(1, None))


def test_two_classes_match_yardstick(published, report):
    path, expected = published("two_class_example.csv")
    found = values(report(path, "--positive", "Class1")["models"][0])
    names = {
        "roc_auc": "auc",
        "brier": "brier",
        "average_precision": "average-precision binary",
        "log_loss": "mn_log_loss binary",
        "kappa": "kap binary",
        "mcc": "mcc binary",
        "precision": "precision binary",
        "recall": "recall binary",
        "f1": "f_meas binary",
    }
    assert {key: found[key] for key in names} == {
        key: expected(what) for key, what in names.items()
    }


def test_many_classes_match_yardstick_with_no_options(published, report):
    path, expected = published("hpc_cv.csv")
    found = values(report(path)["models"][0])
    names = {
        "average_precision": "macro average precision",
        "log_loss": "mn_log_loss multiclass",
        "accuracy": "accuracy multiclass",
        "kappa": "kap multiclass",
        "mcc": "mcc multiclass",
    }
    for ours, theirs in {"precision": "precision", "recall": "recall", "f1": "f_meas"}.items():
        names |= {f"{ours}_{kind}": f"{theirs} {kind}" for kind in ("macro", "micro", "weighted")}
    assert {key: found[key] for key in names} == {
        key: expected(what) for key, what in names.items()
    }
    assert found["brier"] / 2 == expected("multiclass brier")  # yardstick halves it


def test_hand_and_till_matches_yardstick(published, report):
    path, expected = published("hpc_cv.csv")
    folds = report(path, "--by", "Resample")["models"][0]["groups"]
    assert [values(fold)["roc_auc_ovo"] for fold in folds] == expected(
        "Hand-Till AUC per fold 1..10"
    )
    late = pd.read_csv(path).query("Resample >= 'Fold06'")
    pooled = metrics.evaluate(late["obs"], late[["VF", "F", "M", "L"]]).models[0].metrics
    assert pooled["roc_auc_ovo"].value == expected("Hand-Till AUC, Fold06..Fold10 pooled")


def test_the_decision_curve_matches_dcurves(published, report):
    path, expected = published("df_binary.csv")
    model = report(path, "--truth", "cancer", "--score", "famhistory", "--calibration")["models"][0]
    curve = model["calibration"]["decision_curve"]
    assert curve["threshold"] == approx(np.arange(1, 100) / 100)
    for ours, theirs in {"model": "famhistory", "all": "all"}.items():
        assert curve[ours] == expected(
            f"net benefit {theirs}, thresholds 0,0.01..0.99", slice(1, None)
        )


def test_best_accuracy_matches_fawcett(published, report):
    path, expected = published("fawcett_2006.csv")
    model = report(path, "--goal", "accuracy")["models"][0]
    found = values(model)
    ours = [found["accuracy"], model["threshold"], 1 - found["specificity"], found["recall"]]
    assert ours == expected("best accuracy: [accuracy, threshold, FPR, TPR]")
