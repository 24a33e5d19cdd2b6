"""Every option of the commands. `metrics/asking.py` turns them into a request."""

from collections.abc import Callable
from typing import Any, TypeVar, get_args

import click

from ..core.objective import OUTCOMES, Goal
from ..reading.derived.periods import DateOrder
from ..reading.options import Coding, Combine, Decimal, Pooling, ScoreKind, Spelling

Command = TypeVar("Command", bound=Callable[..., Any])

FILE = click.Path(exists=True, allow_dash=True)  # as text, since a `Path` takes ./- for -
SAVED = click.Path(exists=True, dir_okay=False)
OUTPUT = click.Path(dir_okay=False, readable=False, allow_dash=True)


def all_of(*options: Callable[[Any], Any]) -> Callable[[Command], Command]:
    """Several of Click's decorators as one."""

    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


reading_options = all_of(
    click.option("--truth", metavar="COL", help="The column with the true class."),
    click.option(
        "--score", metavar="COL", multiple=True, help="A score column, per model or per class."
    ),
    click.option("--no-score", is_flag=True, help="Judge the predicted labels alone."),
    click.option("--predicted", metavar="COL", multiple=True, help="A column of predicted labels."),
    click.option("--no-predicted", is_flag=True, help="Judge the scores alone."),
    click.option(
        "--positive",
        metavar="LABEL",
        help="The class that a flag stands for; one of many stands against the rest.",
    ),
    click.option(
        "--ignore-label",
        metavar="LABEL",
        multiple=True,
        help="Leave out the rows with this truth; 'none' keeps all.",
    ),
    click.option("--count", metavar="COL", help="Each row stands for this many cases."),
    click.option("--reverse", is_flag=True, help="Lower scores mean the positive class."),
    click.option(
        "--spelling",
        type=click.Choice(get_args(Spelling)),
        help="What to do with labels that differ only in case or a final period.",
    ),
    click.option(
        "--coding",
        type=click.Choice(get_args(Coding)),
        help="How predicted labels in other codes match the truth's classes.",
    ),
    click.option(
        "--classes", metavar="A,B,…", multiple=True, help="The class of each score, in order."
    ),
    click.option(
        "--score-kind",
        type=click.Choice(get_args(ScoreKind)),
        help="The positive class's score, the confidence in the predicted label, or logits.",
    ),
    click.option("--decimal", type=click.Choice(get_args(Decimal)), help="The decimal mark."),
    click.option(
        "--split",
        metavar="COL",
        help="The column of training, validation and test rows; 'none' pools them.",
    ),
    click.option(
        "--report-on", metavar="VALUE", help="The part that the results are for, or 'all'."
    ),
    click.option(
        "--tune-on", metavar="VALUE", help="The part that a threshold is chosen on, or 'none'."
    ),
    click.option("--weight", metavar="COL", help="Sampling weights; 'none' ignores them."),
    click.option(
        "--subject",
        metavar="COL",
        help="Rows with the same value are not independent; 'none' says that all are.",
    ),
    click.option(
        "--per-subject",
        type=click.Choice(get_args(Pooling)),
        help="One case per subject, with its scores pooled this way.",
    ),
    click.option("--encoding", metavar="NAME", help="The encoding of text files, such as cp1251."),
    click.option("--sheet", metavar="NAME", help="The sheet of a workbook."),
    click.option(
        "--label", metavar="NAME", help="One label of a multilabel file, in place of all."
    ),
    click.option("--model-column", metavar="COL", help="The column that names each row's model."),
    click.option("--model", metavar="NAME", multiple=True, help="A model in that column to keep."),
    click.option("--id", metavar="COL", multiple=True, help="A column that identifies a case."),
    click.option(
        "--combine",
        type=click.Choice(get_args(Combine)),
        help="Match several files by id or by position, or stack them as one table.",
    ),
)
view_options = all_of(
    click.option("--using", type=SAVED, help="Start from a saved analysis. Options override it."),
    reading_options,
    click.option("--threshold", type=float, metavar="T", help="Flag scores of at least this."),
    click.option(
        "--clear-below",
        type=float,
        metavar="T",
        help="Scores from this up to the threshold go to review.",
    ),
    click.option(
        "--real-rate",
        type=float,
        metavar="R",
        help="Reweigh the cases so that this share is positive.",
    ),
)
analysis_options = all_of(
    click.option("--explain", is_flag=True, help="Also give every column's role and the reason."),
    click.option(
        "--goal",
        type=click.Choice(get_args(Goal)),
        help="Choose the threshold that is best for this.",
    ),
    click.option(
        "--beta",
        type=float,
        default=1.0,
        metavar="B",
        help="With --goal f1: weigh recall B times as much.",
    ),
    click.option("--min-recall", type=float, metavar="R", help="Catch at least this share."),
    click.option(
        "--min-precision", type=float, metavar="P", help="At least this share of flags are real."
    ),
    click.option(
        "--max-fpr", type=float, metavar="F", help="Flag at most this share of the negatives."
    ),
    click.option(
        "--max-flagged", type=float, metavar="N", help="Flag at most N cases; under 1, that share."
    ),
    *(
        click.option(
            f"--cost-{name}", metavar="X", help=f"The cost of {what}: a number or a column."
        )
        for name, what in OUTCOMES.items()
    ),
    click.option(
        "--calibration", is_flag=True, help="Check whether the scores can be read as chances."
    ),
    click.option(
        "--by", metavar="COL", multiple=True, help="Add results for each group in this column."
    ),
    click.option(
        "--dates", type=click.Choice(get_args(DateOrder)), help="How dates in --by are written."
    ),
)
html_options = all_of(
    click.option(
        "-o",
        "--output",
        type=OUTPUT,
        help="Save the HTML report. - writes it to standard output.",
    ),
    click.option("--title", default="", help="The HTML report's title."),
    click.option("--remarks", default="", help="Your own words, under the title."),
    click.option("--case-name", default="", metavar="WORD", help='What a case is: "transaction".'),
    click.option(
        "--positive-name", default="", metavar="WORD", help='What a positive is: "fraud".'
    ),
    click.option(
        "--action", default="", metavar="WORDS", help='What flagging does: "send for review".'
    ),
    click.option(
        "--per", type=click.IntRange(1, 10**12), metavar="N", help="Tell the story per N cases."
    ),
)
