"""The query in the docs, run by DuckDB and PostgreSQL: its counts are those of the rows."""

import re
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import pytest
from pytest import approx

import metrics
from metrics.core.curves import model_stops
from metrics.samples import SAMPLES
from tests import reference
from tests.engines import postgres

QUERY = re.search(
    r"```sql\n(.*?)```", (Path(__file__).parents[2] / "docs/large-data.md").read_text("utf-8"), re.S
)[1]


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    fraud = pd.read_csv(SAMPLES["fraud"].path)
    rows = pd.DataFrame(
        {
            "y_true": fraud["actual"],
            "y_score": fraud["new_model_score"].round(3),
            "old_score": fraud["old_model_score"].round(2),
            "region": fraud["region"],
            "amount": fraud["amount"].round(-2),
        }
    )
    folder = tmp_path_factory.mktemp("counts")
    rows.to_parquet(folder / "rows.parquet")
    database = duckdb.connect()
    database.register("predictions", rows)
    database.sql(QUERY).write_csv(str(folder / "counts.csv"))
    database.sql(QUERY.replace("region", "region, amount, old_score")).write_parquet(
        str(folder / "wide.parquet")
    )
    return folder


def same(report, rows, counts, *options):
    assert reference.numbers(report(counts, "--count", "n", *options)) == approx(
        reference.numbers(report(rows, *options))
    )


@pytest.mark.parametrize(
    "options",
    [
        [],
        ["--goal", "f1", "--min-recall", 0.5, "--max-flagged", 3_000],
        ["--min-precision", 0.4],
        ["--calibration"],
        ["--by", "region", "--threshold", 0.1],
    ],
)
def test_the_query_as_written(report, files, options):
    same(report, files / "rows.parquet", files / "counts.csv", "--score", "y_score", *options)


def test_with_a_cost_column_ranges_and_a_second_model(report, files):
    options = [
        "--score",
        "y_score",
        "--score",
        "old_score",
        "--cost-fn",
        "amount",
        "--cost-fp",
        5,
        "--by",
        "amount",
    ]
    same(report, files / "rows.parquet", files / "wide.parquet", *options)


def in_duckdb(rows, counts):
    database = duckdb.connect()
    database.register("predictions", rows)
    database.sql(QUERY).write_csv(str(counts))


def in_postgres(rows, counts):
    with postgres.server() as psql:
        psql("CREATE TABLE predictions (y_true int, y_score double precision, region text)")
        psql("COPY predictions FROM STDIN CSV", rows.to_csv(index=False, header=False))
        counts.write_text(psql(f"COPY ({QUERY}) TO STDOUT CSV HEADER"))


@pytest.mark.parametrize("run", [in_duckdb, in_postgres])
def test_no_case_crosses_a_threshold(run, tmp_path):
    rng = np.random.default_rng(0)
    truth = rng.random(40_000) < 0.3
    scores = 1 / (1 + np.exp(7 - rng.normal(size=len(truth)) - 1.5 * truth))
    # On a threshold and just under it, where multiplying alone rounds the wrong way.
    short = np.arange(1, 3_001) / 1e6
    scores[:6_000], scores[-1] = [*short, *np.nextafter(short, 0)], np.nan
    rows = pd.DataFrame({"y_true": truth.astype(int), "y_score": scores, "region": "north"})
    run(rows, counts := tmp_path / "counts.csv")

    result = metrics.report(counts, count="n", min_recall=0.8)
    analysis, choice = result._analysis, result.findings[0].choice
    stops = model_stops(analysis.predictions, analysis.model).threshold
    thresholds = [*stops, *short, choice.chosen.threshold, choice.safe.threshold]
    sweep = analysis.predictions.sweep(analysis.model)
    for side, own in ((sweep.positives, scores[truth]), (sweep.negatives, scores[~truth])):
        assert side.at_least(thresholds).tolist() == [(own >= at).sum() for at in thresholds]
    assert (result.rows, result.rows_left_out) == (39_999, 1)
