import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from metrics.reading.engines import binning, counting, engine

ROWS = 6_000


@pytest.fixture(params=["duckdb", "polars"])
def lazy(request):
    """A pandas table as a lazy frame."""

    def made(rows):
        table = pa.Table.from_pandas(rows, preserve_index=False)
        is_polars = request.param == "polars"
        return pl.from_arrow(table).lazy() if is_polars else duckdb.connect().from_arrow(table)

    return made


@pytest.fixture
def rows():
    rng = np.random.default_rng(0)
    truth = rng.random(ROWS) < 0.3
    return pd.DataFrame(
        {
            "y_true": np.where(truth, "fraud", "ok"),
            "y_score": 1 / (1 + np.exp(1.5 - rng.normal(size=ROWS) - 1.5 * truth)),
            "region": rng.choice(["north", "south", None], ROWS),
            "amount": rng.lognormal(4, 1, ROWS),
            "day": pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.random(ROWS) * 200, "D"),
        }
    )


@pytest.fixture
def coarse(monkeypatch):
    """Bins with many rows in each, as a billion rows would fill them."""
    monkeypatch.setattr(binning, "_TARGET_BOUND", 3e-3)
    monkeypatch.setattr(binning, "_STEPS_A_UNIT", 5)
    monkeypatch.setattr(binning, "AUC_BOUND", 1)
    monkeypatch.setattr(counting, "AUC_BOUND", 1)


@pytest.fixture
def fetched(monkeypatch):
    """The length of each table that an engine gave."""
    lengths, collected = [], engine._collected

    def watched(name, query):
        lengths.append(len(found := collected(name, query)))
        return found

    monkeypatch.setattr(engine, "_collected", watched)
    return lengths
