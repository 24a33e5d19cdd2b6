"""A result belongs to the bytes that were read, whatever happens on disk afterwards."""

import gzip
import io
import os
import time
import tracemalloc
from hashlib import sha256

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from metrics.analysis import analyse
from metrics.analysis.request import Request
from metrics.analysis.results import evaluation_of
from metrics.core.messages import FileChangedError
from metrics.reading.dataset import ReadOptions, Source, load

CSV = b"y_true,y_score,region\n1,0.9,north\n0,0.6,north\n1,0.4,south\n0,0.1,south\n"
REGIONS = ["north", "north", "south", "south"]


def parquet(regions=REGIONS):
    columns = {"y_true": [1, 0, 1, 0], "y_score": [0.9, 0.6, 0.4, 0.1], "region": regions}
    pq.write_table(pa.table(columns), content := io.BytesIO(), compression="none")
    return content.getvalue()


def opened(path):
    return load([Source(path.name, path)])


def rewrite(path):
    path.write_bytes(parquet(["east"] * 4))


def rewrite_in_disguise(path):
    """The same size, inode and time of modification, as `cp -p` can leave."""
    before, content = path.stat(), path.read_bytes().replace(b"north", b"NORTH")
    while path.stat().st_ctime_ns == before.st_ctime_ns:  # the clock moves in ticks
        path.write_bytes(content)
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def replace(path):
    rewrite(path.with_name("new"))
    path.with_name("new").replace(path)


def empty(path):
    path.write_bytes(b"")


CHANGES = [rewrite, rewrite_in_disguise, replace, empty, os.remove]


@pytest.mark.parametrize("change", CHANGES)
@pytest.mark.parametrize("in_folder", [False, True])
def test_changed_parquet_is_never_mixed_with_old_results(write, change, in_folder):
    path = write(parquet(), "p.parquet")
    given = path.parent if in_folder else path
    table = opened(given)
    analysis = analyse(table, Request())
    assert not table.has_changed
    change(path)
    assert table.has_changed
    for needs_the_file in (
        lambda: analysis.dataset.rows(np.array([0])),
        lambda: analysis.groups("region"),
        analysis.decisions,
        analysis.scan,
        lambda: table.files[0].sha256,
    ):
        with pytest.raises(FileChangedError, match="has changed since it was opened"):
            needs_the_file()
    assert evaluation_of(analysis).to_dict()["models"][0]["confusion"] == [[1, 1], [1, 1]]


@pytest.mark.parametrize("change", CHANGES)
def test_a_change_in_the_middle_of_a_read_is_caught(write, change, monkeypatch):
    monkeypatch.setattr("metrics.reading.formats.parquet._BATCH_ROWS", 2)
    path = write(parquet(), "p.parquet")
    batches = opened(path).grid(ReadOptions()).batches(["region"])
    assert next(batches)["region"].to_pylist() == REGIONS[:2]
    change(path)
    with pytest.raises(FileChangedError):
        next(batches)


@pytest.mark.parametrize("change", CHANGES)
@pytest.mark.parametrize("in_folder", [False, True])
def test_text_stays_as_it_was_read(write, change, in_folder):
    content = gzip.compress(CSV)
    path = write(content, "part-0.csv.gz")
    table = opened(path.parent if in_folder else path)
    change(path)
    assert table.has_changed
    assert table.files[0].sha256 == sha256(content).hexdigest()
    assert analyse(table, Request()).dataset.rows()["region"].to_pylist() == REGIONS


@pytest.mark.parametrize("content", [CSV, parquet()], ids=["csv", "parquet"])
def test_a_folder_is_the_data_files_that_it_held(write, tmp_path, content):
    for name, each in {"part-1": content, "about.txt": b"run 7", "part-0": content}.items():
        write(each, name)
    table = opened(tmp_path)
    write(b"", "_SUCCESS")
    assert not table.has_changed
    write(content, "part-2")
    assert table.has_changed
    assert table.files[0].sha256 == sha256(b"run 7" + content * 2).hexdigest()
    assert analyse(table, Request()).dataset.rows()["region"].to_pylist() == REGIONS * 2


def test_uploads_and_streams_never_change():
    table = load([Source("a", CSV), Source("b", io.BytesIO(parquet()))])
    assert not table.has_changed
    assert [f.sha256 for f in table.files] == [sha256(c).hexdigest() for c in (CSV, parquet())]


def test_a_relative_path_outlasts_a_change_of_directory(write, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table = opened(write(parquet(), "p.parquet").relative_to(tmp_path))
    monkeypatch.chdir(tmp_path.parent)
    assert not table.has_changed
    assert table.files[0].sha256 == sha256(parquet()).hexdigest()


def test_the_bytes_are_let_go_once_hashed(write):
    content = CSV + b"1,0.5,west\n" * 500_000
    path = write(content)
    tracemalloc.start()
    try:
        table = opened(path)
        assert table.files[0].sha256 == sha256(content).hexdigest()
        for _ in range(200):  # the thread that hashed them ends a moment after it gives the hash
            if tracemalloc.get_traced_memory()[0] >= len(content) / 2:
                time.sleep(0.01)
        assert tracemalloc.get_traced_memory()[0] < len(content) / 2
    finally:
        tracemalloc.stop()
