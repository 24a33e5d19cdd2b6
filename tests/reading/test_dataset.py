"""What the page relies on."""

import gzip
import hashlib
import subprocess
import sys
from dataclasses import fields, replace

import numpy as np
import pandas as pd
import pytest

from metrics.analysis.options import ReadKeywords, options_of
from metrics.core.messages import InputError
from metrics.reading.dataset import (
    ReadOptions,
    Source,
    columns,
    guess_roles,
    interpret,
    load,
    preview,
)
from metrics.reading.derived.groupings import scannable

TEXT = b"Title\nid,y,score,amount\n007,1,0.80,12.5\n008,,0.5,1\n\n009,0,0.20,\n010,0,0.6,x\n"


def test_rows_and_columns_are_as_saved():
    dataset = interpret(load([Source("p.csv", TEXT)]), ReadOptions())
    assert dataset.summary == [("Truth", "y"), ("Score", "score")]
    assert dataset.other_columns == ["id", "amount"]
    assert dataset.column("id", "by").to_pylist() == ["007", "009", "010"]
    rows = dataset.rows(dataset.predictions.positions(np.array([1, 0])))
    assert rows.select(["id", "score"]).to_pydict() == {
        "id": ["009", "007"],
        "score": ["0.20", "0.80"],
    }
    assert (dataset.rows().num_rows, dataset.where(1)) == (4, "row 6")
    with pytest.raises(InputError, match="'x' in row 7"):
        dataset.numbers("amount", "cost_fn")
    with pytest.raises(InputError, match="no column 'cost' for cost_fn="):
        dataset.numbers("cost", "cost_fn")


@pytest.mark.parametrize("writer", ["to_csv", "to_parquet"])
def test_a_long_file_sorted_by_class(tmp_path, writer):
    random = np.random.default_rng(0)
    y = np.arange(200_000) >= 199_990
    frame = pd.DataFrame({"row": np.arange(len(y)), "y": y, "score": random.random(len(y))})
    options = {"row_group_size": 30_000} if writer == "to_parquet" else {}
    getattr(frame, writer)(tmp_path / "p", index=False, **options)
    shares = []
    table = load([Source("p", tmp_path / "p")])
    dataset = interpret(table, ReadOptions(), lambda doing, share: shares.append(share))
    np.testing.assert_array_equal(dataset.predictions.truth, y)
    np.testing.assert_array_equal(dataset.predictions.models[0].scores, frame.score)
    wanted = random.integers(len(y), size=50)
    assert list(map(int, dataset.rows(wanted)["row"].to_pylist())) == wanted.tolist()
    assert 1 in shares


def test_hashes_are_of_the_file_as_saved(write):
    content = gzip.compress(TEXT)
    for given in (content, write(content)):
        (file,) = load([Source("p.csv.gz", given)]).files
        assert (file.name, file.sha256) == ("p.csv.gz", hashlib.sha256(content).hexdigest())


def test_the_picker_works_while_a_question_is_open():
    table = load([Source("a.csv", b"y\n1\n0\n1\n"), Source("b.csv", b"score\n.9\n.2\n")])
    with pytest.raises(InputError, match="row by row"):
        interpret(table, ReadOptions())
    assert columns(table, ReadOptions()) == ["y", "score"]
    assert preview(table, ReadOptions(), 1).to_pylist() == [{"y": "1", "score": ".9"}]
    roles, reasons = guess_roles(table, ReadOptions())
    assert (roles.truth, roles.score, reasons[0].why) == ("y", ("score",), "Its name says so.")
    assert guess_roles(table, ReadOptions(truth="absent"))[0].truth == "absent"


def test_answers_and_alternatives():
    sources = [
        Source("gold.csv", b"a,b\n1,1\n0,0\n0,1\n"),
        Source("net.csv", b"a,b\n1,0\n0,0\n0,1\n"),
    ]
    table = load(sources)
    first = interpret(table, ReadOptions().answered("label", "a"))
    assert first.alternatives == {"label": ("a", "b")}
    second = interpret(table, first.roles.answered("label", "b"))
    assert (first.predictions.truth.tolist(), second.predictions.truth.tolist()) == (
        [1, 0, 0],
        [1, 0, 1],
    )


def test_a_role_can_be_changed_on_the_settled_ones():
    table = load([Source("p.csv", b"y,pred,score,x\n1,1,.9,.1\n0,0,.2,.3\n0,1,.6,.2\n")])
    roles = interpret(table, ReadOptions()).roles
    (model,) = interpret(table, replace(roles, score=("x",))).predictions.models
    assert model.scores.tolist() == [0.1, 0.3, 0.2]
    assert interpret(table, replace(roles, score=())).predictions.models[0].kind == "label"


def test_stacked_models_list_one_row_for_each_case():
    text = b"model,id,y,score\na,1,1,.9\na,2,0,.2\nb,2,0,.3\nb,1,1,.7\n"
    dataset = interpret(load([Source("p.csv", text)]), ReadOptions())
    assert dataset.rows().to_pylist()[0] == {
        "id": "1",
        "y": "1",
        "a: score": ".9",
        "b: score": ".7",
    }
    assert dataset.other_columns == ["id"]


def test_the_read_options_are_those_of_the_table():
    declared = options_of(ReadKeywords).keys() - {"no_score", "no_predicted"}
    assert {each.name for each in fields(ReadOptions)} == declared


def test_a_plain_file_needs_no_slow_import(write, pytestconfig):
    script = (
        "import sys, pathlib; from metrics.reading.dataset import *;"
        "interpret(load([Source('p', pathlib.Path(sys.argv[1]))]), ReadOptions());"
        "print({'pandas', 'scipy'} & set(sys.modules))"
    )
    path = write("id,actual,score\na,fraud,.9\nb,legit,.2\nc,legit,\n")
    command = [sys.executable, "-c", script, path]
    assert subprocess.check_output(command, text=True, cwd=pytestconfig.rootpath) == "set()\n"


def test_the_scan_passes_over_ids_but_not_measurements(save, two):
    ids = dict.fromkeys(["", "userId", "source_index"], two.shuffle) | {
        "user_key": two.shuffle % 40
    }
    real = {"body_mass_index": 20 + two.feature, "prepaid": two.flag, "region_id": two.shuffle % 4}
    path = save(ids | real | {"y_true": two.y, "y_score": two.p})
    dataset = interpret(load([Source(path.name, path)]), ReadOptions())
    assert [each.column for each in scannable(dataset, {}.get, [])] == list(real)
