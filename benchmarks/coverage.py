"""`make bench-coverage`: how often intervals cover and verdicts are false, as Markdown tables."""

import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from typing import Any

import numpy as np

from tests.simulation import check_trials, designs, trials

RUNS = int(sys.argv[1]) if sys.argv[1:] else 400
CLAIMS = (trials.intervals, trials.differences, trials.false_verdicts)
FINDINGS = (trials.best_thresholds, trials.false_findings, trials.safe_thresholds)

Trial = Callable[[], dict[str, float]]


def cell(shares: Sequence[float]) -> str:
    """The mean over the settings and, where there are several, their range."""
    mean = f"{100 * np.mean(shares):.1f}"
    return mean if len(shares) == 1 else f"{mean} ({100 * min(shares):.0f}–{100 * max(shares):.0f})"


def show(title: str, runs: int, header: Iterable[str], rows: Iterable[Iterable[str]]) -> None:
    names = list(header)
    print(
        f"## {title}\n\n{runs:,} runs a setting.\n\n| {' | '.join(names)} |\n|{'---|' * len(names)}"
    )
    print(*(f"| {' | '.join(row)} |" for row in rows), "", sep="\n", flush=True)


def table(title: str, columns: Mapping[str, Sequence[Any]], runs: int, *checks: Callable) -> None:
    with ProcessPoolExecutor(2) as pool:
        jobs = [
            [pool.submit(trials.shares, d, runs, *checks, seed=(at, i)) for i, d in enumerate(each)]
            for at, each in enumerate(columns.values())
        ]
    found = [[job.result() for job in column] for column in jobs]
    rows = (
        [claim, *(cell([each[claim] for each in column if claim in each]) for column in found)]
        for claim in found[0][0]
    )
    show(title, runs, ["Percent", *columns], rows)


def each_alone(named: Mapping[str, Any]) -> dict[str, list[Any]]:
    return {name: [design] for name, design in named.items()}


def checks(runs: int) -> None:
    unchanged, fallen, settings = check_trials.unchanged, check_trials.fallen, dict[str, Trial]()
    for name, objective in check_trials.RULES.items():
        for before, after in ((100, 100), (100, 2_000), (500, 500)):
            setting = f"Unchanged, tuned for {name}: {before:,} positives, then {after:,}"
            settings[setting] = partial(unchanged, objective, before, after, runs)
    best_f1 = check_trials.RULES["best F1"]
    settings["Unchanged, tuned for best F1: 30 positives"] = partial(
        unchanged, best_f1, 30, 30, runs
    )
    settings["Unchanged, with positives down from 20% to 15%"] = partial(
        unchanged, best_f1, 2_000, 1_500, runs, new_rate=0.15
    )
    for name, design in designs.UNEVEN_DESIGNS.items():
        settings[f"Unchanged: {name.lower()}"] = partial(check_trials.unchanged_in, design, runs)
    settings |= {
        "Recall from 80% to 70%: 500 positives": partial(fallen, 0.7, 500, runs),
        "Recall from 80% to 60%: 30 positives": partial(fallen, 0.6, 30, runs),
        "The same, with the AUC unchanged": partial(fallen, 0.6, 30, runs, of_all_scores=True),
    }
    with ProcessPoolExecutor(2) as pool:
        jobs = {name: pool.submit(trial) for name, trial in settings.items()}
    rows = ([name, *(cell([x]) for x in job.result().values())] for name, job in jobs.items())
    show("Checking new predictions", runs, ["Percent", "Pass", "Cannot tell", "Fail"], rows)


def main() -> None:
    table(
        "Two classes, independent cases",
        {f"{count} positives": designs.independent(count) for count in (10, 20, 100)},
        RUNS,
        *CLAIMS,
        trials.best_thresholds,
    )
    for title, named in (
        ("Two classes, subjects and weights", designs.DESIGNS),
        ("Two classes, where a few weights or subjects decide", designs.UNEVEN_DESIGNS),
    ):
        table(title, each_alone(named), 2 * RUNS, *CLAIMS, *FINDINGS)
    table(
        "Many classes",
        {f"{count} in the rarest class": designs.many_classes(count) for count in (10, 100)}
        | each_alone(designs.MANY_CLASS_DESIGNS),
        RUNS,
        *CLAIMS,
    )
    table("Multilabel", each_alone(designs.MULTILABEL_DESIGNS), 2 * RUNS, trials.label_intervals)
    table("Calibration", designs.CALIBRATION_DESIGNS, RUNS, trials.calibration_claims)
    checks(2 * RUNS)


if __name__ == "__main__":
    main()
