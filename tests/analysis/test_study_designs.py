"""Splits, weights and subjects through files, the command and Python, against scikit-learn."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, softmax
from sklearn import metrics as sk

import metrics
from metrics.samples import SAMPLES


@pytest.fixture(scope="module")
def scans():
    random = np.random.default_rng(13)
    patient = np.repeat(np.arange(300), 3)
    split = np.array(["train", "valid", "test"])[patient // 100]
    y = (random.random(300) < 0.35).astype(int)[patient]
    margin = np.where(split == "train", 4, 1.4) * (y - 0.5) + random.normal(size=300)[patient]
    columns = {
        "patient_id": patient + 1_000,
        "split": split,
        "sample_weight": np.where(y, 1, 6) * random.uniform(0.5, 1.5, 900),
        "y": y,
        "score": expit(margin + 0.5 * random.normal(size=900)),
    }
    return pd.DataFrame(columns).round(6)


@pytest.fixture
def run(report, write):
    return lambda rows, *options: report(write(rows.to_csv(index=False)), *options)


def expected(rows, weight, threshold=0.5):
    cut = {
        "precision": sk.precision_score,
        "recall": sk.recall_score,
        "f1": sk.f1_score,
        "accuracy": sk.accuracy_score,
    }
    ranked = {
        "roc_auc": sk.roc_auc_score,
        "average_precision": sk.average_precision_score,
        "log_loss": sk.log_loss,
    }
    return {
        key: score(
            rows.y, rows.score >= threshold if key in cut else rows.score, sample_weight=weight
        )
        for key, score in (cut | ranked).items()
    }


def check(model, wanted):
    assert {key: model["metrics"][key]["value"] for key in wanted} == pytest.approx(wanted)


def with_intervals(found):
    estimates = found["models"][0]["metrics"]
    return {(key, end): at for key, each in estimates.items() for end, at in each.items()}


def test_results_are_for_the_weighted_test_rows(run, scans):
    found, test = run(scans), scans[scans.split == "test"]
    check(found["models"][0], expected(test, test.sample_weight))
    confusion = sk.confusion_matrix(test.y, test.score >= 0.5, sample_weight=test.sample_weight)
    assert np.array(found["models"][0]["confusion"]) == pytest.approx(confusion)
    design = {"split": "split", "reported_on": "test", "tuned_on": "valid"}
    design |= {"weight": "sample_weight", "subject": "patient_id", "subjects": 100}
    assert (found["rows"], design.items() <= found["design"].items()) == (300, True)
    assert "training-gap" in [note["code"] for note in found["notes"]]


@pytest.mark.parametrize("how", [None, "mean", "max"])
def test_files_and_arrays_agree(run, scans, how):
    design = {"sample_weight": scans.sample_weight, "subject": scans.patient_id}
    arrays = metrics.evaluate(scans.y, scans.score, split=scans.split, per_subject=how, **design)
    found = run(scans, *(["--per-subject", how] if how else []))
    for key in ("rows", "design", "models"):
        assert arrays.to_dict()[key] == found[key]


def test_none_treats_every_row_alike(run, scans):
    found = run(scans, "--split", "none", "--weight", "none", "--subject", "none")
    check(found["models"][0], expected(scans, None))
    assert found == run(scans[["y", "score"]])


def test_weights_of_one_and_a_subject_for_each_row_change_nothing(scans):
    ones = {"sample_weight": np.ones(900), "subject": np.arange(900)}
    found, plain = (metrics.evaluate(scans.y, scans.score, **each).to_dict() for each in (ones, {}))
    assert found["models"] == plain["models"]


@pytest.mark.parametrize("factor", [1e-4, 7, 1e6])
@pytest.mark.parametrize("subject", ["patient_id", "none"])
def test_scaling_the_weights_changes_no_rate_or_interval(run, scans, factor, subject):
    scaled = scans.assign(sample_weight=scans.sample_weight * factor)
    found, usual = (with_intervals(run(rows, "--subject", subject)) for rows in (scaled, scans))
    assert found == pytest.approx(usual)


def test_copies_of_a_subjects_rows_narrow_no_interval(run, scans):
    once = scans.drop_duplicates("patient_id")[["patient_id", "y", "score"]]

    def width(rows, *options):
        auc = run(rows, *options)["models"][0]["metrics"]["roc_auc"]
        return auc["high"] - auc["low"]

    copies = pd.concat([once] * 4)
    assert width(copies) == pytest.approx(width(once), rel=0.1)
    assert width(copies, "--subject", "none") == pytest.approx(width(once) / 2, rel=0.1)


def test_a_threshold_is_chosen_on_validation_and_confirmed_on_test(run, scans):
    valid, test = (scans[scans.split == part] for part in ("valid", "test"))
    best = max(
        sk.f1_score(valid.y, valid.score >= at, sample_weight=valid.sample_weight)
        for at in valid.score[valid.y == 1]
    )
    model = run(scans, "--goal", "f1")["models"][0]
    choice, at = model["choice"], model["threshold"]
    assert choice["value"] == pytest.approx(best)
    assert expected(valid, valid.sample_weight, at)["f1"] == pytest.approx(best)
    check(model, on_test := expected(test, test.sample_weight, at))
    assert choice["held_out"] == pytest.approx(on_test["f1"])
    design = {"sample_weight": scans.sample_weight, "subject": scans.patient_id}
    arrays = metrics.choose_threshold(scans.y, scans.score, goal="f1", split=scans.split, **design)
    assert arrays.chosen.threshold == at


def test_another_part_can_be_reported_on(run, scans):
    found, train = run(scans, "--report-on", "train"), scans[scans.split == "train"]
    check(found["models"][0], expected(train, train.sample_weight))
    assert "training-rows" in [note["code"] for note in found["notes"]]


def test_grouping_by_the_split_shows_every_part(run, scans):
    groups = run(scans, "--by", "split")["models"][0]["groups"]
    assert {group["value"]: group["metrics"]["roc_auc"]["value"] for group in groups} == {
        part: pytest.approx(sk.roc_auc_score(rows.y, rows.score, sample_weight=rows.sample_weight))
        for part, rows in scans.groupby("split")
    }


def test_folds_stay_pooled_with_their_mean_and_spread(run, scans):
    rows = scans.drop(columns="split").assign(fold=scans.patient_id % 5)
    aucs = [expected(own, own.sample_weight)["roc_auc"] for _, own in rows.groupby("fold")]
    model = run(rows)["models"][0]
    check(model, expected(rows, rows.sample_weight))
    folds = model["folds"]
    assert (folds["mean"], folds["sd"]) == pytest.approx((np.mean(aucs), np.std(aucs, ddof=1)))


def test_a_real_rate_reweighs_the_classes(run, scans):
    test = scans[scans.split == "test"]
    within_class = test.sample_weight / test.groupby("y").sample_weight.transform("sum")
    found = run(scans, "--real-rate", 0.02)
    check(found["models"][0], expected(test, within_class * np.where(test.y, 0.02, 0.98)))
    assert found["rows"] == 300


def test_many_classes(run, scans):
    random = np.random.default_rng(14)
    y = scans.patient_id.to_numpy() % 3
    p = softmax(random.normal(size=(900, 3)) + np.eye(3)[y], axis=1)
    rows = scans.drop(columns="score").assign(y=y, **{f"p_{k}": p[:, k] for k in range(3)})
    y, p, weight = y[600:], p[600:], {"sample_weight": scans.sample_weight[600:]}
    wanted = {
        "accuracy": sk.accuracy_score(y, p.argmax(1), **weight),
        "f1_macro": sk.f1_score(y, p.argmax(1), average="macro", **weight),
        "roc_auc": sk.roc_auc_score(y, p, multi_class="ovr", **weight),
        "log_loss": sk.log_loss(y, p, **weight),
    }
    check(run(rows)["models"][0], wanted)


def test_a_faulty_weight_is_named_in_pythons_words():
    with pytest.raises(metrics.InputError, match=r"row 2, is -1\..*\(sample_weight=\)"):
        metrics.evaluate([0, 1, 1], [0.2, 0.4, 0.9], sample_weight=[1, -1, 1])


def test_the_example_with_patients(report):
    path = SAMPLES["patients"].path
    found, test = report(path), pd.read_csv(path).query("split == 'test'")
    check(
        found["models"][0],
        {"roc_auc": sk.roc_auc_score(test.actual == "abnormal", test.p_abnormal)},
    )
    assert found["design"]["subjects"] == test.patient_id.nunique()
    assert [note["code"] for note in found["notes"]] == ["training-gap"]


def test_rows_in_no_known_part_are_named(report, write):
    parts = ["train", "valid", "test"] * 20 + ["tset", "", ""]
    rows = "".join(f"{at % 2},0.{at % 7 + at % 2},{part}\n" for at, part in enumerate(parts))
    found = report(write(f"y_true,y_score,stage\n{rows}"))
    (text,) = [note["text"] for note in found["notes"] if note["code"] == "part-unknown"]
    assert found["rows"] == 20
    assert text.startswith("Not used: 3 rows whose 'stage' is 'tset' or empty")


@pytest.mark.parametrize(
    "wrap", [pd.Categorical, pd.DataFrame, lambda x: pd.cut((x == "test") * 1, 2)]
)
def test_a_split_may_be_any_column_of_labels(scans, wrap):
    split = wrap(scans["split"].to_numpy())
    found = metrics.evaluate(scans["y"], scans["y"] * 0.5, split=split, report_on="all")
    assert (found.rows, found.design.split) == (900, "split")
