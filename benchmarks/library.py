"""The Python API beside scikit-learn and rapidstats."""

import tracemalloc
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import rapidstats.metrics
from sklearn import metrics as sk

import metrics

from .measure import Result, agree, timed, two_classes

ROWS = 10_000_000


def ours(truth: np.ndarray, scores: np.ndarray) -> list[float]:
    model = metrics.evaluate(truth, scores).to_dict()["models"][0]
    keys = ("roc_auc", "average_precision", "log_loss", "brier")
    return [*(model["metrics"][key]["value"] for key in keys), *np.ravel(model["confusion"])]


def scikit_learn(truth: np.ndarray, scores: np.ndarray) -> list[float]:
    truth = truth == "fraud" if truth.dtype.kind in "UO" else truth
    functions = (sk.roc_auc_score, sk.average_precision_score, sk.log_loss, sk.brier_score_loss)
    matrix = sk.confusion_matrix(truth, scores >= 0.5)
    return [*(function(truth, scores) for function in functions), *matrix.ravel()]


def rapid(truth: np.ndarray, scores: np.ndarray) -> list[float]:
    truth = truth == "fraud" if truth.dtype.kind in "UO" else truth
    return [
        rapidstats.metrics.roc_auc(truth, scores),
        rapidstats.metrics.average_precision(truth, scores),
    ]


def headline() -> Iterator[Result]:
    truth, scores = two_classes(ROWS)
    kinds = {
        "10% positive": lambda: (truth, scores),
        "balanced": lambda: two_classes(ROWS, 0.5),
        "heavy ties": lambda: (truth, scores.round(2).clip(0.01, 0.99)),
        "float32": lambda: (truth, scores.astype(np.float32)),
        "text labels": lambda: (np.array(["legit", "fraud"], object)[truth], scores),
    }
    for kind, make in kinds.items():
        columns = make()
        seconds, found = timed(partial(ours, *columns), 5)
        for name, peer, target in (("scikit-learn", scikit_learn, 30), ("rapidstats", rapid, 5)):
            theirs, expected = timed(partial(peer, *columns), 1 if name == "scikit-learn" else 2)
            agree(found[: len(expected)], expected, 1e-5)
            yield Result(
                f"`evaluate`, 10M rows, {kind}, against {name}",
                seconds,
                theirs,
                "s",
                target if kind == "10% positive" else 1,
            )
        if kind == "10% positive":
            yield Result(
                "The same, against one `np.sort`",
                seconds,
                timed(lambda: np.sort(scores), 5)[0],
                "s",
                at_most=2,
            )


def designs() -> Iterator[Result]:
    truth, scores = two_classes(ROWS)
    rng = np.random.default_rng(1)
    weight, subject = rng.gamma(2, size=ROWS), rng.integers(0, ROWS // 5, ROWS)
    seconds, found = timed(lambda: metrics.evaluate(truth, scores, sample_weight=weight))
    peers = rapidstats.metrics.roc_auc, rapidstats.metrics.average_precision
    theirs, expected = timed(lambda: [peer(truth, scores, weight) for peer in peers], 2)
    agree(
        [found.models[0].metrics[key].value for key in ("roc_auc", "average_precision")],
        expected,
        1e-6,
    )
    yield Result("`evaluate`, 10M weighted rows, against rapidstats", seconds, theirs, "s", 3)
    yield Result(
        "`evaluate`, 10M rows of 2M subjects, against one `np.sort`",
        timed(lambda: metrics.evaluate(truth, scores, subject=subject))[0],
        timed(lambda: np.sort(scores), 5)[0],
        "s",
        at_most=20,
    )


def scaling() -> Iterator[Result]:
    measured = []
    for rows in (ROWS, ROWS // 10):
        work = partial(ours, *two_classes(rows))
        seconds, _ = timed(work, 7)
        tracemalloc.start()
        work()
        measured.append((seconds, tracemalloc.get_traced_memory()[1] / 1e6))
        tracemalloc.stop()
    yield Result("10M rows against 1M: time", measured[0][0], measured[1][0], "s", at_most=15)
    yield Result("10M rows against 1M: memory", measured[0][1], measured[1][1], "MB", at_most=11)


def many_classes() -> Iterator[Result]:
    rng = np.random.default_rng(0)
    truth = np.arange(50_000) % 1_000
    scores = rng.normal(size=(50_000, 1_000))
    scores[np.arange(50_000), truth] += 3
    scores = np.exp(scores, out=scores)
    scores /= scores.sum(1, keepdims=True)

    def theirs() -> dict[str, Any]:
        labels = scores.argmax(1)
        sk.confusion_matrix(truth, labels)
        return {
            "f1_macro": sk.precision_recall_fscore_support(truth, labels, average="macro")[2],
            "roc_auc": sk.roc_auc_score(truth, scores, multi_class="ovr"),
            "average_precision": sk.average_precision_score(truth, scores),
            "log_loss": sk.log_loss(truth, scores),
            "top_5_accuracy": sk.top_k_accuracy_score(truth, scores, k=5),
        }

    seconds, found = timed(
        lambda: metrics.evaluate(truth, scores).to_dict()["models"][0]["metrics"]
    )
    their_seconds, expected = timed(theirs, 1)
    agree([found[key]["value"] for key in expected], list(expected.values()))
    yield Result(
        "50,000 rows by 1,000 classes, against scikit-learn", seconds, their_seconds, "s", 5
    )


def analyses() -> Iterator[Result]:
    truth, scores = two_classes(1_000_000)
    rng = np.random.default_rng(1)
    other, amount, region = (
        (scores + rng.random(len(truth))) / 2,
        rng.lognormal(3, 1, len(truth)),
        rng.integers(0, 50, len(truth)),
    )

    curve_seconds, (fpr, tpr, _) = timed(lambda: sk.roc_curve(truth, scores))
    rules: dict[str, dict[str, Any]] = {
        "Youden's index": {"goal": "youden"},
        "a cost column": {"cost_fn": amount, "cost_fp": 5, "max_flagged": 50_000},
    }
    for name, objective in rules.items():
        seconds, choice = timed(partial(metrics.choose_threshold, truth, scores, **objective))
        if "goal" in objective:
            agree(choice.value, (tpr - fpr).max())
        yield Result(
            f"Choosing by {name} with its estimate, 1M rows, against `roc_curve`",
            seconds,
            curve_seconds,
            "s",
            at_most=3,
        )

    seconds, pairs = timed(lambda: metrics.compare(truth, {"a": scores, "b": other}))
    their_seconds, aucs = timed(lambda: [sk.roc_auc_score(truth, each) for each in (scores, other)])
    agree(pairs[0].differences["roc_auc"].difference, aucs[1] - aucs[0])
    yield Result(
        "All paired tests, DeLong's included, 1M rows, against two AUCs",
        seconds,
        their_seconds,
        "s",
        1,
    )

    seconds, groups = timed(lambda: metrics.by_group(truth, scores, by={"region": region}), 7)
    agree(
        groups[7].result.metrics["roc_auc"].value,
        sk.roc_auc_score(truth[region == 7], scores[region == 7]),
    )
    yield Result(
        "50 groups, 1M rows, against no groups",
        seconds,
        timed(partial(ours, truth, scores), 7)[0],
        "s",
        at_most=5,
    )
