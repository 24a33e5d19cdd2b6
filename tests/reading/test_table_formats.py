import json
import shutil
import sys

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from deltalake import DeltaTable, write_deltalake

from metrics.reading.dataset import ReadOptions, Source, interpret, load


@pytest.fixture
def data(two):
    return pa.table({"y_true": two.y, "y_score": two.p, "site": ["a b/%", None, "c"] * 40})


@pytest.fixture
def delta(tmp_path, data, two):
    """Overwritten once, so that half of its files are dead."""
    folder = tmp_path / "my lake" / "scores"
    write_deltalake(folder, data.set_column(1, "y_score", [two.feature]), partition_by=["site"])
    write_deltalake(folder, data, partition_by=["site"], mode="overwrite")
    return folder


def rows_of(path):
    return interpret(load([Source(path.name, path)]), ReadOptions()).rows()


def commit(delta, *actions):
    (delta / "_delta_log" / f"{2:020}.json").write_text("\n".join(map(json.dumps, actions)))


def logged(delta, version, kind):
    lines = (delta / "_delta_log" / f"{version:020}.json").read_text().splitlines()
    return next(action[kind] for action in map(json.loads, lines) if kind in action)


def needing(feature):
    return {
        "protocol": {
            "minReaderVersion": 3,
            "minWriterVersion": 7,
            "readerFeatures": [feature],
            "writerFeatures": [feature],
        }
    }


def test_only_live_rows_are_read(read, delta, two, data):
    found = read(delta)
    assert (found.rows, found.results) == (120, [two.expected])
    assert rows_of(delta).sort_by("y_score").to_pylist() == data.sort_by("y_score").to_pylist()


def test_a_subfolder_gives_its_live_rows(delta, two, tmp_path):
    (tmp_path / "link").symlink_to(delta / "site=c")
    for path in (delta / "site=c", tmp_path / "link"):
        assert rows_of(path)["y_score"].to_pylist() == two.p[2::3].tolist()


def test_a_dead_file_is_refused(refusal, delta):
    dead = next(
        f for f in (delta / "site=c").iterdir() if str(f) not in DeltaTable(delta).file_uris()
    )
    assert "no part of its latest version" in refusal(dead)


def test_a_deletion_is_a_change(delta):
    table = load([Source("scores", delta)])
    assert not table.has_changed
    DeltaTable(delta).delete("site = 'c'")
    assert table.has_changed
    assert len(rows_of(delta)) == 80


def test_a_column_added_later_is_empty_in_older_rows(delta, data):
    more = data[:3].append_column("note", [["x"] * 3])
    write_deltalake(delta, more, mode="append", schema_mode="merge")
    assert rows_of(delta)["note"].null_count == 120


def test_deletion_vectors_are_refused_only_where_used(read, refusal, delta, two):
    commit(delta, needing("deletionVectors"))
    assert read(delta).results == [two.expected]
    file = logged(delta, 1, "add")
    vector = {
        "storageType": "u",
        "pathOrInlineDv": "ab^-aqEH.-t@S}K{vb[*k^",
        "offset": 4,
        "sizeInBytes": 40,
        "cardinality": 6,
    }
    removal = {"path": file["path"], "dataChange": True}
    commit(
        delta,
        needing("deletionVectors"),
        {"remove": removal},
        {"add": file | {"deletionVector": vector}},
    )
    assert "with deletion vectors" in refusal(delta)


def test_an_unknown_feature_is_refused(refusal, delta):
    commit(delta, needing("fromTheFuture"))
    assert "is a Delta table with" in refusal(delta)


def test_column_mapping_is_refused(refusal, tmp_path, data):
    write_deltalake(tmp_path, data, configuration={"delta.columnMapping.mode": "name"})
    assert "column mapping" in refusal(tmp_path)


def test_files_outside_the_folder_are_refused(refusal, delta, data, tmp_path):
    pq.write_table(data, tmp_path / "other.parquet")
    commit(
        delta, {"add": logged(delta, 1, "add") | {"path": (tmp_path / "other.parquet").as_uri()}}
    )
    assert "outside its folder" in refusal(delta)


def test_without_the_library(refusal, delta, monkeypatch):
    monkeypatch.setitem(sys.modules, "deltalake", None)
    assert "cutline[delta]" in refusal(delta)


def test_zipped_or_further_down(refusal, delta, tmp_path):
    assert "Delta table ('scores')" in refusal(delta.parent)
    assert "Unzip it" in refusal(shutil.make_archive(tmp_path / "p", "zip", delta))


@pytest.mark.parametrize(
    ("kind", "record"),
    [
        ("Iceberg", "metadata/v1.metadata.json"),
        ("Iceberg", "metadata/00001-9c12d441.gz.metadata.json"),
        ("Hudi", ".hoodie/hoodie.properties"),
    ],
)
def test_other_table_formats_are_refused_by_name(refusal, tmp_path, data, kind, record):
    root = tmp_path / "lake" / "t"
    part = root / "data" / "0.parquet"
    for file in (part, root / record):
        file.parent.mkdir(parents=True)
        file.touch()
    pq.write_table(data, part)
    for path in (
        root,
        root.parent,
        part.parent,
        part,
        shutil.make_archive(tmp_path / "p", "zip", root),
    ):
        assert f"{kind} table" in refusal(path)


def test_a_folder_called_metadata_is_no_table_format(read, tmp_path, data, two):
    (tmp_path / "metadata").mkdir()
    (tmp_path / "metadata" / "run.metadata.json").write_text("{}")
    pq.write_table(data, tmp_path / "p.parquet")
    assert read(tmp_path).results == [two.expected]
