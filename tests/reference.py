"""Slow, obvious versions of the statistics, and random problems to try them on."""

import numpy as np


def random_problem(seed, most=120):
    """The truth, the scores and the generator. Each class occurs twice or more; a third tie heavily."""
    rng = np.random.default_rng(seed)
    rows = int(rng.integers(8, most))
    truth = (rng.random(rows) < rng.uniform(0.1, 0.9)).astype(int)
    truth[:4] = 0, 0, 1, 1
    scores = 1 / (1 + np.exp(-(rng.normal(size=rows) + rng.uniform(0, 2) * truth - 0.7)))
    return truth, scores.round(1) if seed % 3 == 0 else scores, rng


def random_multiclass(seed):
    rng = np.random.default_rng(seed)
    classes, rows = int(rng.integers(3, 8)), int(rng.integers(30, 150))
    truth = rng.integers(0, classes, rows)
    truth[: 2 * classes] = np.tile(np.arange(classes), 2)
    weights = np.exp(rng.normal(size=(rows, classes)) + 1.2 * np.eye(classes)[truth])
    weights = np.ceil(weights) if seed % 3 == 0 else weights
    return truth, weights / weights.sum(1, keepdims=True), rng


def counts(truth, scores, threshold):
    """[[tn, fp], [fn, tp]], one case at a time."""
    matrix = [[0, 0], [0, 0]]
    for actual, score in zip(truth, scores, strict=True):
        matrix[int(actual)][int(score >= threshold)] += 1
    return matrix


def placements(truth, scores):
    """DeLong's components, from every positive-negative pair."""
    gaps = scores[truth == 1][:, None] - scores[truth == 0][None, :]
    wins = (gaps > 0) + 0.5 * (gaps == 0)
    return wins.mean(1), wins.mean(0)


def delong_variance(of_positives, of_negatives):
    return sum(each.var(ddof=1) / len(each) for each in (of_positives, of_negatives))


def numbers(data, path=""):
    """Every value in nested JSON, by its path, for `pytest.approx`."""
    if isinstance(data, dict | list):
        items = data.items() if isinstance(data, dict) else enumerate(data)
        return {k: v for key, item in items for k, v in numbers(item, f"{path}/{key}").items()}
    return {path: data}
