import gzip
import io
import json
import pickle

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from metrics.core.messages import InputError
from metrics.reading.dataset import ReadOptions, Source, columns, interpret, load
from metrics.reading.formats import limits


@pytest.fixture
def frame(two):
    return pd.DataFrame({"id": two.ids, "y_true": two.y, "y_score": two.p})


def workbook(**sheets):
    content = io.BytesIO()
    with pd.ExcelWriter(content) as writer:
        for name, frame in sheets.items():
            frame.to_excel(writer, sheet_name=name, index=False, startrow=2, startcol=1)
    return content.getvalue()


WRITERS = {
    "p.CSV": lambda f: f.to_csv(),
    "p.tsv": lambda f: f.to_csv(sep="\t", index=False),
    "p.txt": lambda f: f.to_string(index=False, float_format=repr),
    "p.csv.gz": lambda f: gzip.compress(f.to_csv().encode()),
    "p.parquet": lambda f: f.to_parquet(row_group_size=50),
    "categories.parquet": lambda f: f.astype({"y_true": "category"}).to_parquet(),
    "p.xlsx": lambda f: workbook(data=f),
    "p.jsonl": lambda f: f.to_json(orient="records", lines=True),
    "lists.json": lambda f: json.dumps(f.to_dict("list")),
    "wrapped.json": lambda f: json.dumps({"run": 3, "rows": f.to_dict("records")}),
    **{
        f"{orient}.json": lambda f, orient=orient: f.to_json(orient=orient)
        for orient in ("records", "columns", "index", "split", "table")
    },
}


@pytest.mark.parametrize("name", WRITERS)
def test_formats(read, write, two, frame, name):
    assert read(write(WRITERS[name](frame), name)).results == [two.expected]


def test_spark_folder_with_vectors_and_partitions(read, tmp_path, two):
    for model, p in (("new", two.p), ("old", two.q)):
        vectors = pa.StructArray.from_arrays(
            [
                pa.array([1] * len(p), pa.int8()),
                pa.nulls(len(p), pa.int32()),
                pa.nulls(len(p), pa.list_(pa.int32())),
                pa.array(np.c_[1 - p, p].tolist()),
            ],
            ["type", "size", "indices", "values"],
        )
        table = pa.table({"label": two.y * 1.0, "probability": vectors})
        folder = tmp_path / "out" / f"model={model}"
        folder.mkdir(parents=True)
        pq.write_table(table[:70], folder / "part-00000.snappy.parquet")
        pq.write_table(table[70:], folder / "part-00001.snappy.parquet")
        (folder / ".part-00000.snappy.parquet.crc").write_bytes(b"crc")
    (tmp_path / "out" / "_SUCCESS").touch()
    assert read(tmp_path / "out").models == {"new": two.expected, "old": two.q_expected}


def test_nested_json_and_pipeline_output(read, write, three):
    def records(scores):
        rows = zip(three.names[three.y], three.p.tolist(), strict=True)
        return json.dumps(
            [{"gold": y, "output": scores(zip(three.names, p, strict=True))} for y, p in rows]
        )

    as_object = records(dict)
    as_pipeline = records(lambda pairs: [{"label": k, "score": v} for k, v in pairs])
    for text in (as_object, as_pipeline):
        assert read(write(text, "p.json")).results == [three.expected]


def test_sheets(read, refusal, write, two, frame):
    about = pd.DataFrame({"about": ["Run 7", "Exported in May"]})
    assert read(write(workbook(about=about, data=frame), "a.xlsx")).results == [two.expected]
    path = write(workbook(new=frame, old=frame.assign(y_score=two.q)), "b.xlsx")
    assert "--sheet ('new' or 'old')" in refusal(path)
    assert read(path, "--sheet", "old").results == [two.q_expected]
    assert "no sheet 'older'" in refusal(path, "--sheet", "older")


def test_a_sheet_names_its_own_row(refusal, write, frame):
    frame = frame.astype(object)
    frame.loc[1, "y_score"] = "high"
    assert "'high' in row 5" in refusal(write(workbook(data=frame), "p.xlsx"))


def test_float32_stays_float32(read, write):
    content = pd.DataFrame({"y": [1, 0], "score": np.float32([0.7, 0.1])}).to_parquet()
    dataset = interpret(load([Source("p.parquet", content)]), ReadOptions())
    assert dataset.predictions.models[0].scores.dtype == np.float32
    assert read(write(content, "p.parquet"), "--threshold", 0.7).results == [(1, 1)]


@pytest.mark.parametrize(
    ("content", "name", "cause"),
    [
        (b"", "p.csv", "is empty"),
        (b"y_true,y_score\n", "p.csv", "no rows"),
        (b"[]", "p.json", "no rows"),
        (np.random.default_rng(0).bytes(5000), "p.csv", "binary file"),
        (pickle.dumps([1, 0]), "p.pkl", "pickle"),
        (b"id,y_true,y_score\na,1,0.9\nb,0,0.2\nc,1", "p.csv", "middle of row 4"),
        (b'y,score,note\n1,0.9,a\n0,0.2,"b\n1,0.4,c\n', "p.csv", "quote opens in row 3"),
        (b"y,score\n1,0.9\n0,0.2\n1,0,4\n0,0.1\n", "p.csv", "row 4 has 3 values"),
        (b'{"y": 1, "score": 0.9}\n{"y": 0, "sco', "p.jsonl", "line 2"),
        (b'{"y": [1, 0, 1], "score": [0.9, 0.2]}', "p.json", "differ in length"),
        (b"[" * 100_000, "p.json", "nested"),
        (b'[{"a":' * 40 + b"1" + b"}]" * 40, "p.json", "nested"),
        (b"c," * 5000 + b"c\n" + b"1," * 5000 + b"1\n", "p.csv", "5,000 columns"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_unreadable_files_name_the_cause(refusal, write, content, name, cause):
    assert cause in refusal(write(content, name))


@pytest.mark.parametrize("name", ["p.csv.gz", "p.parquet", "p.xlsx"])
def test_truncated_files(frame, name):
    with pytest.raises(InputError, match="damaged or cut off"):
        load([Source(name, WRITERS[name](frame)[:-40])])


def test_size_limit_is_for_uploads_and_decompression(monkeypatch, write, frame):
    monkeypatch.setattr(limits, "MAX_BYTES", 10_000)
    text = b"y,score\n" + b"1,0.9\n0,0.2\n" * 1000
    with pytest.raises(InputError, match="over 1 GB,"):
        load([Source("p.csv", text)])
    for name, content in (("p.csv.gz", gzip.compress(text)), ("p.xlsx", workbook(data=frame))):
        with pytest.raises(InputError, match="over 1 GB once decompressed"):
            load([Source(name, write(content, name))])
    assert columns(load([Source("p.csv", write(text))]), ReadOptions()) == ["y", "score"]


@pytest.mark.parametrize("name", WRITERS)
def test_damaged_bytes_give_a_result_or_a_message(frame, name):
    content = WRITERS[name](frame[:30])
    content = content.encode() if isinstance(content, str) else content
    random = np.random.default_rng(3)
    for _ in range(8):
        damaged = np.frombuffer(content, np.uint8).copy()
        damaged[random.integers(len(damaged), size=3)] = random.integers(256, size=3)
        try:
            found = interpret(load([Source(name, damaged.tobytes())]), ReadOptions()).predictions
        except InputError as error:
            message = str(error)
            assert message.endswith(".")
        else:
            assert 0 < found.cases <= 31
