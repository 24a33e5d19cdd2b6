"""Peak memory beside a large Parquet column that is not in use."""

import json
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from sklearn.metrics import roc_auc_score

from tests.browser.driver import CUTLINE

from .measure import Result, agree, two_classes, whole_process

MOST_MEGABYTES = 400

# What the page does with an upload: roles, first rows, a column to group by, and listed cases.
UPLOAD = """
import sys, pathlib, numpy
from metrics.reading.dataset import ReadOptions, Source, interpret, load, preview
from metrics.reading.extras.groupings import likely_group_column
from metrics.views.cases import rows_table
table = load([Source("upload.parquet", pathlib.Path(sys.argv[1]).read_bytes())])
rows_table("", preview(table, ReadOptions()))
dataset = interpret(table, ReadOptions())
rows = dataset.predictions.cases
rows_table("", dataset.rows(numpy.arange(0, rows, rows // 200)))
print(likely_group_column(dataset))
"""


def embeddings(rows: int) -> pa.Array:
    values = np.random.default_rng(0).random(rows * 768, np.float32)
    return pa.FixedSizeListArray.from_arrays(values, 768)


def texts(rows: int) -> pa.Array:
    return pa.array(f"{row:07} " + "lorem ipsum " * 83 for row in range(rows))


def one_text(rows: int) -> pa.Array:
    return pa.DictionaryArray.from_arrays(np.zeros(rows, np.int32), ["lorem ipsum " * 4000])


def parquet_memory() -> Iterator[Result]:
    for title, rows, unused in (
        ("200,000 rows, an unused 768-float column", 200_000, embeddings),
        ("1M rows, an unused 1 kB text", 1_000_000, texts),
        ("100,000 rows repeating one 48 kB text", 100_000, one_text),
    ):
        truth, scores = two_classes(rows)
        scores = scores.round(2)
        region = np.array(["north", "south"])[np.arange(rows) % 2]
        columns = {"y_true": truth, "y_score": scores, "extra": unused(rows), "region": region}
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder, "predictions.parquet")
            pq.write_table(pa.table(columns), file, store_schema=False)
            size = file.stat().st_size / 1e6
            _, by_path, text = whole_process([*CUTLINE, "report", file, "--json"])
            _, uploaded, group = whole_process([sys.executable, "-c", UPLOAD, file])
        auc = json.loads(text)["models"][0]["metrics"]["roc_auc"]["value"]
        agree(auc, roc_auc_score(truth, scores))
        assert group.strip() == "region"
        yield Result(f"Parquet, {title}: by path", by_path, MOST_MEGABYTES, "MB", at_most=1)
        work = f"The same uploaded, beyond its own {size:,.1f} MB"
        yield Result(work, uploaded - size, MOST_MEGABYTES, "MB", at_most=1)
