"""`make bench-spark`: local PySpark against its own evaluator and the rows in memory. Needs Java."""

import os
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from pyspark.ml.evaluation import BinaryClassificationEvaluator
from pyspark.sql import SparkSession

import metrics
from tests.engines.test_counts import QUERY

from .measure import Result, agree, timed, two_classes

ROWS = int(float(sys.argv[1])) if sys.argv[1:] else 5_000_000
OPTIONS = {"truth": "y_true", "score": "y_score", "threshold": 0.3123}

os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
with tempfile.TemporaryDirectory() as folder:
    truth, scores = two_classes(ROWS)
    rows = pd.DataFrame({"y_true": truth, "y_score": scores, "region": np.arange(ROWS) % 4})
    file, counts = Path(folder, "rows.parquet"), Path(folder, "counts")
    rows.to_parquet(file, row_group_size=ROWS // 8)
    spark = (
        SparkSession.builder.master("local[2]")
        .config("spark.ui.enabled", "false")
        .config("spark.ui.showConsoleProgress", "false")
        .config("spark.driver.memory", "4g")
        .getOrCreate()
    )
    frame = spark.read.parquet(str(file))
    evaluator = BinaryClassificationEvaluator(rawPredictionCol="y_score", labelCol="y_true")
    # The best of several runs, so both are warm.
    ours, result = timed(lambda: metrics.report(frame, **OPTIONS), 5)
    theirs, _ = timed(lambda: evaluator.evaluate(frame), 2)
    groups = metrics.report(frame, **OPTIONS, by="region").findings[0].groups
    frame.createOrReplaceTempView("predictions")
    spark.sql(QUERY).write.parquet(str(counts))
    spark.stop()
    by_sql = metrics.report(counts, **OPTIONS, count="n").models[0]

expected = metrics.report(rows, **OPTIONS, by="region")
model, exact = result.models[0], expected.models[0]
agree([model.confusion, by_sql.confusion], [exact.confusion] * 2, 0)
agree(*([g.result.confusion for g in each] for each in (groups, expected.findings[0].groups)), 0)
agree(*([each.metrics[key].value for key in ("log_loss", "brier")] for each in (model, exact)))
moved = abs(model.metrics["roc_auc"].value - exact.metrics["roc_auc"].value)
assert moved <= model.auc_bound + 1e-14 <= 1e-6
work = f"`metrics.report`, {ROWS:,} rows in Spark, against its evaluator"
print(Result(work, ours, theirs, "s", at_least=10))
print(f"The AUC moved by {moved:.1e}; the stated bound is {model.auc_bound:.1e}.")
