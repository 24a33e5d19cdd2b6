"""The thresholds at which models are compared, and the paired tests that follow from them."""

from ..analysis import Analysis
from ..core.errors import InputError, how_many
from ..core.matching import Terms
from ..rivalry import Rivalry
from . import comparison
from .blocks import Block, Row, Text
from .goals import aim_text


def blocks(analysis: Analysis) -> list[Block]:
    footing, pair = Rivalry(analysis).terms, Rivalry(analysis).comparison
    shown, words = list[Block](), ""
    if footing != "as-set":
        try:
            shown, words = _own_best(analysis) if footing == "own" else _equal(analysis, footing)
        except InputError:
            advice = "The goal on the Decide page cannot be met by every model. Relax it there."
            return [Text(advice, "bad"), comparison.paired_tests(pair, None)]
    tests = [comparison.paired_tests(pair, words), comparison.disagreements(pair)]
    return [*shown, Row(tests, (2, 1))]


def _equal(analysis: Analysis, terms: Terms) -> tuple[list[Block], str]:
    rivalry = Rivalry(analysis)
    target, targets = rivalry.target(terms), rivalry.targets(terms)
    slider = comparison.matched_slider(
        analysis.predictions, terms, targets.tolist(), rivalry.matched(terms, targets), target
    )
    doing = "catching" if terms == "recall" else "flagging up to"
    return [slider], f"each {doing} {how_many(target)}"


def _own_best(analysis: Analysis) -> tuple[list[Block], str]:
    chosen = {each.model.name: each.choice.chosen for each in analysis.of_each_model}
    title = f"Each at its {aim_text(analysis.rule)}: the goal on the Decide page"
    return [comparison.operating_points(title, chosen)], "each at its own best"
