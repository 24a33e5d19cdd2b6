import csv
import datetime
import io
import subprocess
import sys
from decimal import Decimal
from uuid import UUID

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from metrics.core.messages import InputError
from metrics.reading.dataset import ReadOptions, Source, interpret, load, preview
from metrics.reading.derived.decisions import with_decisions
from metrics.reading.derived.groupings import likely_group_column, read_grouping
from metrics.reading.formats import limits, parquet
from metrics.views.cases import rows_table, safe_csv

IDS = ["00000000-0000-4000-8000-0000000000ff", "ffffffff-0000-4000-8000-000000000001"]
# Two values of each type, and how a reader would write them.
TYPES = {
    "uuid": (pa.array([UUID(each).bytes for each in IDS], pa.uuid()), IDS),
    "json": (pa.array(['{"a": 1}', '{"a": 2}'], pa.json_()), ['{"a": 1}', '{"a": 2}']),
    "period": (pa.array(pd.Series(pd.period_range("2024Q1", periods=2, freq="Q"))), ["2024Q1", "2024Q2"]),
    "interval": (pa.array(pd.Series(pd.interval_range(0, 20, 2))), ["(0, 10]", "(10, 20]"]),
    "bool8": (pa.array([0, 7], pa.int8()).cast(pa.bool8()), ["false", "true"]),
    "opaque": (pa.array(["a", "b"]).cast(pa.opaque(pa.string(), "code", "vendor")), ["a", "b"]),
    "bytes": (pa.array([b"cat", b"\xff\0"]), ["cat", "ff00"]),
    "half": (pa.array(np.float16([0.1, 0.7])), ["0.1", "0.7"]),
    "decimal": (pa.array([Decimal("1.5"), Decimal("2.5")], pa.decimal32(2, 1)), ["1.5", "2.5"]),
    "time": (pa.array([datetime.time(1), datetime.time(2)], pa.time32("ms")), ["01:00:00.000", "02:00:00.000"]),
    "tensor": (pa.FixedShapeTensorArray.from_numpy_ndarray(np.array([[3, 4], [5, 6]])), ["[3, 4]", "[5, 6]"]),
}  # fmt: skip


def saved(columns, **options):
    file = io.BytesIO()
    pq.write_table(pa.table(columns), file, **options)
    return file.getvalue()


def dataset_of(content):
    return interpret(load([Source("p.parquet", content)]), ReadOptions())


@pytest.mark.parametrize("kind", TYPES)
def test_a_column_of_any_type_is_listed_grouped_and_downloaded(two, kind):
    values, texts = TYPES[kind]
    extra = values.take(pa.array([0, 1, None] * 40))
    dataset = dataset_of(saved({"y_true": two.y, "y_score": two.p, "extra": extra}))
    listed = rows_table("", dataset.rows(np.array([2, 1, 0])))
    assert [row[-1].text for row in listed.rows] == ["", *texts[::-1]]
    download = safe_csv(with_decisions(dataset, 0, None, 0.5)).decode("utf-8-sig")
    assert [row["extra"] for row in csv.DictReader(io.StringIO(download))] == [*texts, ""] * 40
    if kind != "tensor":
        assert np.bincount(read_grouping(dataset, "extra").codes).tolist() == [40, 40, 40]
        assert likely_group_column(dataset) == "extra"


def test_pandas_types_read_alike_before_pandas_is_imported(write):
    path = write(saved({kind: TYPES[kind][0] for kind in ("interval", "period")}), "p.parquet")
    script = (
        "import sys; from metrics.reading.dataset import *\n"
        "print(preview(load([Source('p', sys.stdin.buffer)]), ReadOptions()).to_pydict())"
    )
    done = subprocess.run(
        [sys.executable, "-c", script], input=path.read_bytes(), capture_output=True, check=True
    )
    assert done.stdout.decode().strip() == str(
        {kind: TYPES[kind][1] for kind in ("interval", "period")}
    )


def test_extension_columns_in_use(read, write, two, three):
    tensor = pa.FixedShapeTensorArray.from_numpy_ndarray(three.p)
    as_json = pa.array([str(row) for row in three.p.tolist()], pa.json_())
    for scores in (tensor, as_json):
        assert read(write(saved({"label": three.y, "probs": scores}), "a.parquet")).results == [
            three.expected
        ]
    ids = [UUID(int=number * 977) for number in range(120)]
    flags = pa.array(two.y, pa.int8()).cast(pa.bool8())
    truth = write(
        saved({"id": pa.array([each.bytes for each in ids], pa.uuid()), "y_true": flags}),
        "t.parquet",
    )
    scores = write(
        pd.DataFrame({"id": ids, "y_score": two.p}).iloc[two.shuffle].to_csv(index=False)
    )
    assert read(truth, scores).results == [two.expected]


def test_views_at_any_depth():
    view = pa.string_view()
    columns = {
        "a": pa.array(["x"], view),
        "b": pa.array([["x"]], pa.list_(view)),
        "c": pa.array([{"d": "x"}], pa.struct({"d": view})),
        "e": pa.array([b"x"], pa.binary_view()),
    }
    found = preview(load([Source("p", saved(columns))]), ReadOptions())
    assert found.to_pylist() == [{"a": "x", "b": ["x"], "c.d": "x", "e": "x"}]


@pytest.mark.parametrize("kind", ["parquet", "csv"])
def test_hives_default_partition_is_missing(tmp_path, two, kind):
    frame = pd.DataFrame({"y_true": two.y, "y_score": two.p})
    for value, part in (("__HIVE_DEFAULT_PARTITION__", frame[:20]), ("north", frame[20:])):
        (tmp_path / f"region={value}").mkdir()
        getattr(part, f"to_{kind}")(tmp_path / f"region={value}" / f"part-0.{kind}", index=False)
    dataset = dataset_of(tmp_path)
    assert dataset.rows(np.array([20, 0, 20]))["region"].to_pylist() == ["north", None, "north"]
    assert read_grouping(dataset, "region").names == ("north", "(missing)")


def test_numbers_stack_on_text(read, write, save, two):
    top = write(saved({"y_true": two.y[:60], "y_score": two.p[:60]}), "a.parquet")
    bottom = save({"y_true": two.y[60:], "y_score": two.p[60:]})
    assert read(top, bottom, "--combine", "stack").results == [two.expected]


LONG = "lorem ipsum " * 1000
WIDE = {
    "floats": ([[0.5] * 1500] * 600, {}),
    "one text": ([LONG] * 600, {}),
    "one text, late": (["a"] * 100 + [LONG] * 500, {}),
    "texts": ([f"{n}{LONG}" for n in range(600)], {"use_dictionary": False}),
    "shared starts": (
        [LONG] * 600,
        {"use_dictionary": False, "column_encoding": {"extra": "DELTA_BYTE_ARRAY"}},
    ),
    "listed text": ([[{"a": 1, "b": LONG}]] * 600, {}),
    "json": (pa.array([f'"{LONG}"'] * 600, pa.json_()), {}),
}


@pytest.mark.parametrize("kind", WIDE)
def test_batches_are_bounded_in_bytes(monkeypatch, kind):
    monkeypatch.setattr(parquet, "_BATCH_BYTES", 200_000)
    values, options = WIDE[kind]
    grid = load([Source("p", saved({"n": range(600), "extra": values}, **options))]).grid(
        ReadOptions()
    )
    assert max(batch.nbytes for batch in grid.batches(["extra"])) < 300_000
    assert len(list(grid.batches(["n"]))) == 1
    assert grid.read(grid.columns, np.array([599, 3, 300]))["n"].to_pylist() == [599, 3, 300]


def test_the_sample_shortens_prose_but_not_scores():
    scores = str([0.123456789] * 200)
    content = saved({"text": [f"{LONG}{n % 3}" for n in range(60)], "probs": [scores] * 60})
    grid = load([Source("p", content)]).grid(ReadOptions())
    sample = grid.sample()
    assert sample["text"].nbytes < 60 * 1100
    assert len(sample["text"].unique()) == 3
    assert sample["probs"][0].as_py() == scores
    assert grid.column("text")[0].as_py() == f"{LONG}0"


def test_an_upload_cannot_unpack_without_bound(monkeypatch, two):
    monkeypatch.setattr(limits, "MAX_BYTES", 500_000)
    monkeypatch.setattr(parquet, "_PROJECTED_BYTES", 10_000)
    dataset = dataset_of(saved({"y_true": two.y, "y_score": two.p, "note": [LONG] * 120}))
    assert len(dataset.rows(np.arange(10))) == 10
    with pytest.raises(InputError, match="over 1 GB in the rows and columns asked for"):
        dataset.rows()


def test_a_damaged_page_gives_the_plain_message(two):
    content = bytearray(saved({"y_true": two.y, "y_score": two.p}))
    at = pq.read_metadata(io.BytesIO(content)).row_group(0).column(1).data_page_offset
    content[at : at + 12] = b"\xff" * 12
    table = load([Source("p.parquet", bytes(content))])  # the footer is sound
    with pytest.raises(InputError, match="damaged or cut off"):
        interpret(table, ReadOptions())


def test_damaged_text_gives_the_plain_message(two):
    content = saved(
        {"y_true": np.array(["cat", "dog"])[two.y], "y_score": two.p}, compression="none"
    )
    with pytest.raises(InputError, match="damaged or cut off"):
        dataset_of(content.replace(b"cat", b"c\xfft", 1))


@pytest.mark.parametrize(
    "rule", ["table.names.Name.has", "table.labels.Labels.of", "table.grid.JoinedGrid.read"]
)
def test_a_bug_in_a_rule_comes_out_as_itself(monkeypatch, two, rule):
    table = load([Source("t", saved({"y_true": two.y})), Source("s", saved({"y_score": two.p}))])
    monkeypatch.setattr(f"metrics.reading.{rule}", lambda *_, **__: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        interpret(table, ReadOptions())
