"""What the browser is sent: the explorer's blocks, and the table of stops that makes them live."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..analysis.analysis import Analysis
from ..core.arrays import Floats
from ..core.baselines import baselines
from ..core.curves import MOST_STOPS, Stops, histogram, model_stops
from ..core.evaluation import confusion_matrix, effective_sizes_of, plain
from ..core.predictions import Model, Predictions, answers
from ..core.registry import BY_KEY
from ..core.thresholds import default_threshold, flagging_all
from . import study_design
from .blocks import Block, Live, as_data
from .tables import full_name
from .words import Wording, shortened

NO_SLIDER = (
    "There is no slider, because the file has predicted labels but no score for this class. "
    "Add a column with the model's score or probability to explore thresholds."
)


def explorer(analysis: Analysis) -> Live:
    """The slider, the matrix, the ROC curve, precision and recall."""
    return Live(
        "explorer",
        {
            **_shared(analysis),
            "positiveCase": Wording.of(analysis).positives,
            "folds": study_design.over_folds(analysis.folds),
            "tunedOn": study_design.rows_word(
                analysis, None if analysis.group else analysis.design.tuned_on
            ),
            "whyNoSlider": NO_SLIDER,
        },
    )


def explorer_detail(analysis: Analysis) -> Live:
    """The further curves, and every metric."""
    predictions, model, result = analysis.predictions, analysis.model, analysis.result
    no_model = baselines(predictions.class_sizes)
    rows = [
        {
            "key": key,
            "name": full_name(key),
            "meaning": BY_KEY[key].meaning,
            "isShare": BY_KEY[key].is_share,
            "fixed": estimate if BY_KEY[key].needs_scores else None,
            "majority": no_model["majority"][key],
            "random": no_model["random"][key],
        }
        for key, estimate in result.metrics.items()
    ]
    bins = None
    if model.scores is not None:
        bins = vars(
            predictions.remember("histogram", model, lambda: histogram(predictions.sweep(model)))
        )
    return Live("explorerDetail", {**_shared(analysis), "rows": rows, "histogram": bins})


def scene(blocks: Sequence[Block]) -> dict[str, Any]:
    """Blocks as the JSON data that `web/block_view.js` shows, with no threshold to move."""
    return {"blocks": as_data(list(blocks)), "table": None, "state": None, "lower": None}


def live_scene(
    blocks: Sequence[Block], analysis: Analysis, most: int = MOST_STOPS
) -> dict[str, Any]:
    """A scene with exact counts at up to `most` thresholds, however many rows there are.

    With many classes the threshold is on the model's confidence in its answer.
    """
    predictions, model, threshold = analysis.predictions, analysis.model, analysis.threshold
    if not predictions.is_binary:
        threshold = analysis.set_threshold
        sure = answers(predictions, model)
        if sure is None:
            return scene(blocks)
        predictions, model = sure, sure.models[0]
        threshold = flagging_all(sure.sweep(model)) if threshold is None else threshold
    negatives, positives = predictions.class_sizes
    stops = None if model.scores is None else _stops_data(model_stops(predictions, model, most))
    if stops and analysis.threshold is not None and analysis.design.tuned_on:
        stops["bestF1"] = analysis.best_f1
    is_weighted, low = predictions.sampling.weight is not None, analysis.clear_below
    return scene(blocks) | {
        "table": {
            "negatives": negatives,
            "positives": positives,
            "isWeighted": is_weighted,
            "stops": stops,
        },
        "state": operating_point(predictions, model, threshold),
        "lower": None if low is None else operating_point(predictions, model, low),
    }


def operating_point(
    predictions: Predictions, model: Model, threshold: float | None
) -> dict[str, Any]:
    """A threshold with its counts and effective sizes, as `web/threshold_state.js` holds it."""
    if threshold is None or model.scores is None:
        threshold = default_threshold(predictions, model)
    fp, tp = confusion_matrix(predictions, model, threshold)[:, 1].tolist()
    size_ratio = effective_sizes_of(predictions, model, threshold).overall
    return {"threshold": threshold, "tp": tp, "fp": fp, "sizeRatio": size_ratio}


def _shared(analysis: Analysis) -> dict[str, Any]:
    predictions = analysis.predictions
    return {
        "auc": analysis.result.metrics["roc_auc"],
        "classes": predictions.classes,
        "shortClasses": shortened(predictions.classes, 18),
        "majority": predictions.classes.index(predictions.majority),
    }


def _stops_data(table: Stops) -> dict[str, Any]:
    # Browsers cannot all round to float16, so such scores are looked up as a thinned table is.
    scores = None if table.scores is None or table.scores.dtype == np.float16 else table.scores
    columns = {name: getattr(table, name) for name in ("threshold", "tp", "fp", "position")}
    return {
        **plain(columns),
        "scores": plain(scores),
        "isFloat32": scores is not None and scores.dtype == np.float32,
        "bestF1": table.best_f1,
        "sizeRatio": {rate: _brief(each) for rate, each in (table.size_ratio or {}).items()},
    }


def _brief(values: Floats) -> list[float]:
    """The values to six digits, which is more than any interval shows."""
    return [float(f"{value:.6g}") for value in values.tolist()]
