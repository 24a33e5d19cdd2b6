"""`metrics.report` and `metrics.check` against their commands, on files and on frames."""

import inspect
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from sklearn.metrics import roc_auc_score

import metrics
from metrics import cli
from metrics.core.option_names import as_flag

KINDS = [pd.DataFrame, pl.from_pandas, pa.Table.from_pandas]


def test_the_keywords_are_the_commands_options():
    def keywords(function):
        return set(inspect.signature(function).parameters) - {"source"}

    def options(command):
        return {each.name for each in command.params} - {"files", "as_json"}

    assert keywords(metrics.report) == options(cli.report)
    assert keywords(metrics.check) == options(cli.check)


def test_evaluating_loads_no_view_and_no_slow_library():
    script = (
        "import sys, numpy, metrics; repr(metrics.evaluate(numpy.array([0, 1]), numpy.array([0.2, 0.7])));"
        "print({'click', 'jinja2', 'pandas', 'metrics.views'} & set(sys.modules))"
    )
    assert (
        subprocess.check_output(
            [sys.executable, "-c", script], cwd=Path(__file__).parents[2], text=True
        ).strip()
        == "set()"
    )


@pytest.mark.parametrize("kind", [None, *KINDS])
def test_it_gives_what_the_command_gives(kind, frame, path, report):
    source = kind(frame.astype({"shop": "category"})) if kind else path
    result = metrics.report(
        source,
        truth="y",
        score="p",
        positive=1,
        cost_fn=10,
        cost_fp=0.5,
        by="shop",
        calibration=True,
    )
    flags = "--truth y --score p --positive 1 --cost-fn 10 --cost-fp 0.5 --by shop --calibration"
    assert result.to_dict(as_flag) == report(path, *flags.split())
    assert isinstance(result, metrics.Evaluation)


def test_mistakes_are_told_in_the_functions_own_keywords(frame):
    with pytest.raises(
        TypeError,
        match=r"report\(\) got an unexpected keyword 'treshold'. Did you mean 'threshold'",
    ):
        metrics.report(frame, treshold=0.2)
    with pytest.raises(
        TypeError, match=r"check\(\) got an unexpected keyword 'y_true'. Did you mean 'truth'"
    ):
        metrics.check(frame, against="a.json", y_true="y")
    for options, message in [
        ({"truth": "z"}, "no column 'z' for truth="),
        ({"truth": frame["y"]}, "truth= must be one name"),
        ({"goal": "best"}, "goal= must be"),
        ({"threshold": "high"}, "threshold= must be a number"),
    ]:
        with pytest.raises(metrics.InputError, match=message):
            metrics.report(frame, **options)
    with pytest.raises(metrics.InputError, match="use evaluate"):
        metrics.report(frame["y"])
    with pytest.raises(metrics.InputError, match="no rows"):
        metrics.report(frame[:0])
    with pytest.raises(metrics.InputError, match="cannot be opened"):
        metrics.report("absent.csv")
    guessed = metrics.report(frame.rename(columns={"y": "zork"}))
    assert any("truth=" in note.text for note in guessed.notes)
    assert "y_true" not in json.dumps(guessed.to_dict()) + guessed._repr_html_()


def test_odd_columns_read_as_in_a_file(frame):
    odd = pd.DataFrame(
        {
            0: frame["y"].astype("Int64").mask(frame.index == 0),
            1: frame["p"].astype("Float64"),
            "age": [20, "89+", None] * 200,
            "band": pd.cut(frame.index, [-1, 299, 599]),
            "things": [object(), {"a": 1}, [1]] * 200,
            "huge": [10**30] * 600,
        }
    ).set_axis(pd.date_range("2024-01-01", periods=600, name="day"))
    result = metrics.report(odd, truth=0, score=1, by=["age", "band", "day"])
    assert result.rows_left_out == 1
    assert result.models[0].metrics["roc_auc"].value == pytest.approx(
        roc_auc_score(frame["y"][1:], frame["p"][1:])
    )
    sizes = {(group.column, group.value): group.rows for group in result.findings[0].groups}
    assert (sizes["age", "89+"], sizes["band", "(299, 599]"]) == (200, 300)
    assert sum(size for (column, _), size in sizes.items() if column == "day") == 599


@pytest.mark.parametrize("name", ["id", None])
def test_frames_are_joined_by_their_index(frame, name):
    frame = frame.rename_axis(name)
    scores = frame[["p"]].sample(frac=1, random_state=1)
    source = {"truth": frame[["y"]], "old": scores, "new": scores[::-1] ** 2}
    if name is None:
        with pytest.raises(metrics.Question, match="combine="):
            metrics.report(source)
    result = metrics.report(source, combine=None if name else "id")
    assert [model.name for model in result.models] == ["old", "new"]
    for model in result.models:
        assert model.metrics["roc_auc"].value == pytest.approx(
            roc_auc_score(frame["y"], frame["p"])
        )


@pytest.mark.parametrize("how", ["pandas", "polars", "series"])
def test_a_frame_that_is_edited_later_changes_nothing(frame, tmp_path, how):
    def run(data):
        return metrics.evaluate(data["y"], data["p"]) if how == "series" else metrics.report(data)

    def saved(result):
        result.save(tmp_path / "a.json")
        return (tmp_path / "a.json").read_text()

    own = pl.from_pandas(frame.copy()) if how == "polars" else frame.copy()
    before, result = saved(run(pl.from_pandas(frame) if how == "polars" else frame)), run(own)
    (own if how == "polars" else own.loc)[7, "p"] = 0.123
    assert saved(result) == before
    assert json.loads(saved(run(own)))["data"] != json.loads(before)["data"]


def test_saving_and_using(frame, path, tmp_path):
    saved, page = tmp_path / "a.json", tmp_path / "a.html"
    first = metrics.report(frame, min_recall=0.9, save=saved, output=page, title="Mine")
    again = metrics.report(frame.copy(), using=saved)
    assert again.models[0].threshold == first.models[0].threshold != 0.5
    assert "other-data" not in [note.code for note in again.notes]
    assert "<h1>Mine</h1>" in page.read_text("utf-8")

    content, result = path.read_bytes(), metrics.report(path, using=saved)
    for attempt, message in [
        (lambda: metrics.report(path, save=path), "overwrite the predictions.*save="),
        (lambda: result.save(path), "overwrite the predictions.*path="),
        (lambda: result.save_html(saved), "overwrite the saved analysis"),
    ]:
        with pytest.raises(metrics.InputError, match=message):
            attempt()
    assert path.read_bytes() == content
    with pytest.raises(FileNotFoundError, match=r"b\.json"):
        result.save(tmp_path / "absent" / "b.json")


@pytest.mark.parametrize("unwrap", [lambda column: column, np.asarray, list])
def test_new_predictions_are_checked_against_saved_arrays(frame, write, tmp_path, cutline, unwrap):
    saved = tmp_path / "a.json"
    metrics.evaluate(unwrap(frame["y"]), unwrap(frame["p"]), threshold=0.4).save(saved)
    for new, verdict in [
        (frame, "pass"),
        (frame.assign(p=frame["p"] / 2), "fail"),
        (frame[:25], "too-few"),
    ]:
        printed = cutline("check", write(new.to_csv(index=False)), "--against", saved, "--json")
        result = metrics.check(new, against=saved)
        assert result.to_dict(as_flag) == json.loads(printed.stdout)
        assert (result.verdict, result.to_dict()["threshold"]) == (verdict, 0.4)
        assert bool(result) == result.passed == (verdict == "pass")


def test_saved_series_are_found_by_name_and_weights_are_not_dropped(frame, tmp_path):
    saved, frame = (
        tmp_path / "a.json",
        frame.assign(score=1 - frame["p"], w=np.arange(600) % 3 + 1.5),
    )
    metrics.evaluate(frame["y"], frame["p"], sample_weight=frame["w"].to_numpy()).save(saved)
    with pytest.raises(metrics.InputError, match=r"'sample_weight'.*weight="):
        metrics.check(frame, against=saved)
    assert metrics.check(frame, against=saved, weight="w").passed


def test_many_classes_saved_from_arrays_can_be_checked(frame, tmp_path):
    truth = np.arange(600) % 3
    scores = np.eye(3)[truth] * 0.3 + 0.7 * np.random.default_rng(0).dirichlet([1, 1, 1], 600)
    new, result = (
        pd.DataFrame(scores).add_prefix("p_").assign(y=truth),
        metrics.evaluate(truth, scores),
    )
    for positive in (None, 2):
        result.save(tmp_path / "a.json", positive=positive)
        checked = metrics.check(new, against=tmp_path / "a.json")
        assert checked.passed
        assert all(check.new == check.reference for check in checked.checks)
