"""A saved analysis restores everything, and a bad one gets a message that names the cause."""

import json
from dataclasses import replace
from functools import reduce
from operator import getitem
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, softmax

from metrics.analysis import analyse
from metrics.analysis.request import (
    CompareOptions,
    GoalOptions,
    Group,
    Includes,
    Overridable,
    Request,
    Scope,
    Words,
)
from metrics.core.objective import Limits
from metrics.reading.dataset import Source, load
from metrics.samples import SAMPLES
from metrics.saved.format import parse_saved, to_bytes
from metrics.saved.restore import restored
from metrics.saved.save import saved_from
from metrics.views.findings import applicable
from metrics.views.report import html_report

FORMATS = Path(__file__).parents[1] / "saved_formats"


def predictions(seed=0, rows=2_000):
    rng = np.random.default_rng(seed)
    is_fraud = rng.random(rows) < 0.2
    return pd.DataFrame(
        {
            "label": np.where(is_fraud, "fraud", "legit"),
            "old_score": expit(is_fraud + rng.normal(size=rows) - 2).round(5),
            "new_score": expit(2 * is_fraud + rng.normal(size=rows) - 2).round(5),
            "amount": rng.integers(1, 500, rows),
            "shop": rng.choice(["a", "b"], rows),
        }
    )


@pytest.fixture
def csv(write):
    return lambda table, name="data.csv": write(table.to_csv(index=False), name)


@pytest.fixture
def saved(report, csv, tmp_path):
    report(csv(predictions()), "--min-recall", 0.8, "--save", path := tmp_path / "saved.json")
    return path


def without_notes(found):
    return {key: value for key, value in found.items() if key != "notes"}


@pytest.mark.parametrize("key", SAMPLES)
def test_every_example_comes_back_the_same(report, tmp_path, key):
    options = {
        "fraud": ["--cost-fn", "amount", "--cost-fp", "$5", "--by", "region", "--calibration"],
        "digits": ["--positive", "8", "--goal", "f1"],
        "patients": ["--min-recall", "0.8", "--real-rate", "0.05"],
    }.get(key, [])
    path, kept = SAMPLES[key].path, tmp_path / "saved.json"
    first = report(path, *options, "--save", kept)
    content = kept.read_bytes()
    assert without_notes(report(path, "--using", kept, "--save", kept)) == without_notes(first)
    assert len(content) < (15_000 if "labels" in first else 5_000)
    part = "labels" if "labels" in first else "decision"
    assert json.loads(kept.read_bytes())[part] == json.loads(content)[part]


def test_all_that_was_set_on_the_page_survives():
    table = load([Source("data.csv", predictions().to_csv(index=False).encode())])
    scope, group = Scope("new_score"), Group("shop", "b")
    request = Request(
        model="new_score",
        group=group,
        threshold=Overridable()
        .set(scope, 0.31)
        .set(Scope("old_score"), 0.2)
        .set(replace(scope, group=group), 0.4),
        pin=Overridable().set(scope, 0.5),
        goal=GoalOptions(
            "cost", limits=Limits(min_recall=0.7), max_share=0.4, costs=(("fn", "amount"),)
        ),
        by=("shop",),
        compare=CompareOptions("recall", 120, ("old_score", "new_score")),
        real_rate=Overridable().set("fraud", 0.01),
        words=Words(
            "Überweisung", Overridable().set("fraud", "=evil"), scale=5_000, remarks="a\nb"
        ),
        includes=Includes(choice=False, groups=True),
    )
    analysis = analyse(table, request)
    content = to_bytes(saved_from(analysis))
    again = restored(parse_saved(content, ""), table)
    assert again == replace(request, reading=analysis.dataset.roles)
    assert "Überweisung".encode() in content
    assert html_report(analyse(table, again)).count("Findings") == 1
    assert applicable(analyse(table, again)) == applicable(analysis)


def three_classes():
    rng = np.random.default_rng(1)
    truth = rng.integers(0, 3, 300)
    logits = (rng.normal(size=(300, 3)) + 2 * np.eye(3)[truth]).round(3)
    names = np.array(["a", "b", "c"])
    return pd.DataFrame(
        {"label": names[truth], **{f"logit_{n}": logits[:, i] for i, n in enumerate(names)}}
    )


@pytest.mark.parametrize(
    ("table", "options", "score", "by_hand"),
    [
        (predictions()[["label", "new_score"]], [], "new_score", lambda t: t.new_score),
        (predictions().eval("risk = -100 * new_score"), ["--score", "risk", "--reverse", "--score-kind", "logits"], "-risk", lambda t: -t.risk),
        (predictions().eval("p_legit = 1 - new_score")[["label", "p_legit"]], ["--positive", "fraud"], "1 - p_legit", lambda t: (1 - t.p_legit).round(9)),
        (predictions().eval("probability = 100 * new_score")[["label", "probability"]], [], "probability / 100", lambda t: t.probability / 100),
        (three_classes(), ["--positive", "b"], "softmax(logit_a, logit_b, logit_c)[1]", lambda t: softmax(t.iloc[:, 1:], axis=1)[:, 1]),
    ],
)  # fmt: skip
def test_the_decision_is_in_the_files_own_terms(
    report, csv, tmp_path, table, options, score, by_hand
):
    found = report(csv(table), *options, "--goal", "f1", "--save", path := tmp_path / "s.json")
    decision = json.loads(path.read_bytes())["decision"]
    assert (decision["score"], decision["flag_when"]) == (score, ">=")
    flags, is_positive = (
        by_hand(table) >= decision["threshold"],
        table.label == decision["positive"],
    )
    assert found["models"][0]["confusion"] == pd.crosstab(is_positive, flags).to_numpy().tolist()


def test_other_data_keeps_the_threshold_and_says_so(report, csv, saved):
    threshold, new = json.loads(saved.read_bytes())["decision"]["threshold"], predictions(1)
    for table in (new, new[["old_score", "label"]]):
        found = report(csv(table, "new.csv"), "--using", saved)
        model = found["models"][0]
        assert (model["name"], model["threshold"]) == ("old_score", threshold)
        assert model["choice"]["threshold"] != threshold
        assert "other-data" in [note["code"] for note in found["notes"]]


def test_options_override_it(report, csv, saved):
    data = csv(predictions())
    assert report(data, "--using", saved, "--threshold", 0)["models"][1]["threshold"] == 0
    again = report(data, "--using", saved, "--max-fpr", 0.7, "--min-recall", 0.6)["models"][0]
    assert again["choice"]["limits"] == {"min_recall": 0.6, "max_fpr": 0.7}
    assert again["threshold"] == again["choice"]["threshold"]
    renamed = csv(predictions().rename(columns={"old_score": "p"}), "renamed.csv")
    kept = json.loads(saved.read_bytes())["decision"]["threshold"]
    assert report(renamed, "--using", saved, "--score", "p")["models"][0]["threshold"] == kept


def test_models_in_files_of_their_own_keep_their_places(report, csv, tmp_path):
    def files(seed, *names):
        table = predictions(seed)
        pairs = zip(("old_score", "new_score"), names, strict=True)
        return [csv(table[["label", c]].rename(columns={c: "p"}), name) for c, name in pairs]

    report(*files(0, "a.csv", "b.csv"), "--goal", "f1", "--save", path := tmp_path / "s.json")
    threshold = json.loads(path.read_bytes())["decision"]["threshold"]
    for new in (files(1, "c.csv", "d.csv"), files(1, "c.csv", "d.csv")[:1]):
        assert report(*new, "--using", path)["models"][0]["threshold"] == threshold


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda text: text[:300], "is damaged"),
        (lambda text: "[" * 100_000, "is not a saved analysis"),
        (lambda text: text.replace('"format": 2', '"format": 2, "x": ' + "[" * 100_000), "is damaged"),
        (lambda text: text.replace('"format": 2', '"format": 7'), "newer Cutline, in format 7"),
        (lambda text: text.replace('"format": 2', '"format": true'), "no version number"),
        (lambda text: text.replace("min_recall", "min_recal"), "unknown key, 'request.aim.limits.min_recal'"),
        (lambda text: text.replace('"data"', '"path": "/etc/passwd", "data"'), "unknown key, 'path'"),
        (lambda text: text.replace('"min_recall": 0.8', '"min_recall": 80'), "a share from 0 to 1"),
        (lambda text: text.replace('"min_recall": 0.8', '"min_recall": NaN'), "NaN is not a finite"),
        (lambda text: text.replace('"min_recall": 0.8', '"min_recall": "high"'), "request.aim.limits.min_recall"),
        (lambda text: text.replace('"positive": "fraud"', '"positive": "legit"', 1), "flags 'legit' by 'old_score', but"),
        (lambda text: '"positive": "legit"'.join(text.rsplit('"positive": "fraud"', 1)), "its request flags 'legit'"),
        (lambda text: text.replace('"score": "old_score"', '"score": "1 - old_score"'), "by '1 - old_score', but"),
        (lambda text: text.replace('"total": 2000', '"total": 0'), "no possible number of cases"),
        (lambda text: text.replace('"total": 2000', '"total": 1e308'), "no possible number of cases"),
        (lambda text: text.replace('"recall": {', '"recal": {'), "lack `recall`"),
        (lambda text: text.replace('">="', '">"'), "decision.flag_when"),
        (lambda text: text.replace('"label"', '"outcome"'), "reads its truth from 'outcome'"),
        (lambda text: text.replace('"old_score"', '"older"'), "reads its score from 'older'"),
    ],
)  # fmt: skip
def test_a_bad_file_gets_its_cause(cutline, csv, saved, change, cause):
    saved.write_text(change(saved.read_text("utf-8")), "utf-8")
    for command in (("report", "--using"), ("check", "--against")):
        result = cutline(command[0], csv(predictions()), command[1], saved)
        assert (result.exit_code, result.stdout) == (2, "")
        assert cause in result.stderr


def _numbers_in(item, path=()):
    if isinstance(item, dict | list):
        pairs = item.items() if isinstance(item, dict) else enumerate(item)
        return [found for key, each in pairs for found in _numbers_in(each, (*path, key))]
    return [path] if isinstance(item, int | float) else []


@pytest.mark.parametrize("odd", [0, -1, 1, 1e308, 1e-308, None])
def test_no_edited_number_gives_a_traceback(cutline, report, csv, tmp_path, odd):
    data, path = csv(predictions(rows=300)), tmp_path / "saved.json"
    report(data, "--max-flagged", 80, "--cost-fn", "amount", "--cost-fp", 9, "--save", path)
    content = path.read_bytes()
    for *parents, last in _numbers_in(json.loads(content)):
        edited = json.loads(content)
        reduce(getitem, parents, edited)[last] = odd
        path.write_text(json.dumps(edited))
        result = cutline("check", data, "--against", path)
        assert isinstance(result.exception, SystemExit | None), (parents, last)


def test_the_decision_says_how_subjects_are_pooled(report, csv, tmp_path):
    table = predictions()[["label", "new_score"]].sort_values("label")
    table["patient_id"] = table.label + (np.arange(len(table)) // 3).astype(str)
    report(csv(table), "--per-subject", "max", "--save", path := tmp_path / "s.json")
    content = json.loads(path.read_bytes())
    expected = {
        "score": "max(new_score) over the rows of each patient_id",
        "subject": "patient_id",
        "per_subject": "max",
    }
    assert expected.items() <= content["decision"].items()
    older = {k: v for k, v in content["decision"].items() if k not in expected}
    content |= {"format": 1, "decision": older | {"score": "new_score"}}
    assert expected.items() <= vars(parse_saved(json.dumps(content).encode(), "").decision).items()


def test_saving_never_overwrites_the_data_and_a_report_never_the_analysis(cutline, csv, saved):
    data, before = csv(predictions()), saved.read_bytes()
    assert "would overwrite the predictions" in cutline("report", data, "--save", data).stderr
    for option in ("--using", "--save"):
        refusal = cutline("report", data, option, saved, "-o", saved).stderr
        assert "would overwrite the saved analysis" in refusal
    assert saved.read_bytes() == before
    assert "holds no rows" in cutline("serve", "--using", saved).stderr


@pytest.mark.parametrize("path", sorted(FORMATS.glob("*.json")), ids=lambda path: path.stem)
def test_every_released_format_opens_whole(cutline, path):
    """These files are never made again. Each is of the example in its name."""
    content, data = json.loads(path.read_bytes()), SAMPLES[path.stem.partition("-")[2]].path
    table = load([Source(data.name, data)])
    saved = parse_saved(path.read_bytes(), path.name)
    again = json.loads(to_bytes(saved_from(analyse(table, restored(saved, table)), saved.page)))
    assert again["request"] == content["request"]
    for old, new in zip(
        *(each.get("labels", {"": each}).values() for each in (content, again)), strict=True
    ):
        assert new["decision"] == old["decision"]
        for key, estimate in old["reference"]["metrics"].items():
            assert new["reference"]["metrics"][key]["value"] == pytest.approx(estimate["value"])
    assert cutline("check", data, "--against", path).exit_code == 0
