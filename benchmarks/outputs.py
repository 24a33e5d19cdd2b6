"""Large outputs: many classes by many groups, and the file with decisions."""

import io
import json
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
from sklearn import metrics as sk

from metrics.analysis import analyse
from metrics.analysis.request import Request
from metrics.reading.dataset import Source, load
from metrics.views.cases import safe_csv
from tests.browser.driver import CUTLINE

from .measure import Result, agree, timed, two_classes, whole_process


def classes_by_groups() -> Iterator[Result]:
    rng, rows, classes = np.random.default_rng(0), 50_000, 2_000
    truth, region = np.arange(rows) % classes, rng.integers(0, 50, rows)
    answer = np.where(rng.random(rows) < 0.7, truth, rng.integers(0, classes, rows))
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "predictions.csv")
        pyarrow.csv.write_csv(pa.table({"y_true": truth, "y_pred": answer, "region": region}), file)
        for flags in ([], ["--json"]):
            seconds, peak, text = whole_process([*CUTLINE, "report", file, "--by=region", *flags])
            work = " ".join(["50,000 rows, 2,000 classes, 50 groups", *flags])
            yield Result(f"{work} ({seconds:.1f} s): peak memory", peak, 500, "MB", at_most=1)
    group, own = (
        json.loads(text)["models"][0]["groups"][7],
        (truth[region == 7], answer[region == 7]),
    )
    agree(group["metrics"]["f1_macro"]["value"], sk.f1_score(*own, average="macro"))
    cells, cases = np.unique(own, axis=1, return_counts=True)
    agree(group["confusion_cells"], np.column_stack([*cells, cases]))


def decisions_file() -> Iterator[Result]:
    rng, rows = np.random.default_rng(0), 300_000
    truth, scores = two_classes(rows)
    words = np.array(["north", "south, far", "a longer remark", "=1+1"])
    columns = {"y_true": truth, "y_score": scores}
    columns |= {f"x{at}": rng.normal(size=rows).round(4) for at in range(40)}
    columns |= {f"note{at}": rng.choice(words, rows, p=[0.4, 0.3, 0.29, 0.01]) for at in range(10)}
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "predictions.csv")
        pyarrow.csv.write_csv(pa.table(columns), file)
        decisions = analyse(load([Source(file.name, file)]), Request()).decisions()
    seconds, content = timed(lambda: safe_csv(decisions))
    plain = timed(lambda: pyarrow.csv.write_csv(decisions, io.BytesIO()))[0]
    found = pd.read_csv(io.BytesIO(content))
    agree(found["flagged"], scores >= 0.5)
    agree(found["x0"], columns["x0"])
    assert (found["note0"] == np.where(columns["note0"] == "=1+1", "'=1+1", columns["note0"])).all()
    work = "The decisions file, 300,000 rows by 52 columns, against a plain write"
    yield Result(work, seconds, plain, "s", at_most=2)
