"""How many independent cases a group, and the rest, are worth when their errors are compared."""

import numpy as np

from .arrays import Floats, Ints, Mask, sums_by
from .estimate import Z95, z95
from .sampling import Sampling, kish, with_unseen


def effective_sizes(
    codes: Ints, groups: int, is_wrong: Mask, sampling: Sampling, unseen_weight: float
) -> tuple[Floats, Floats]:
    """Of each group, and of all rows outside it. The rows are those at risk of this error.

    How far a subject's errors go together is estimated once, from all the rows: a small group
    could not tell, and would by chance look surer than it is.
    """
    rows = len(codes)
    mass = np.ones(rows) if sampling.mass is None else sampling.mass.astype(np.float64)
    squares = mass if sampling.weight is None else mass * sampling.weight
    inside, own_squares = sums_by(codes, mass, groups), sums_by(codes, squares, groups)
    outside, other_squares = mass.sum() - inside, squares.sum() - own_squares
    rate = (mass @ is_wrong) / mass.sum() if rows else 0
    if not rows or sampling.is_too_small:
        return np.zeros(groups), np.zeros(groups)
    if not 0 < rate < 1:  # nothing shows how errors would fall, so take them to go together
        is_wrong, rate = np.ones(rows, np.bool_), 0.5
    residuals, spread = is_wrong - rate, rate * (1 - rate)
    alone = float(squares @ residuals**2) / spread
    within, across, between = own_squares, other_squares, 0 * own_squares
    together, caution = 0.0, 1.0
    if sampling.subject is not None:
        totals = sampling.by_unit(np.ones(rows))
        pairs = float(totals @ totals - squares.sum())
        excess = float((sampling.by_unit(residuals) ** 2).sum()) / spread - alone
        together = min(max(excess / pairs, 0), 1) if pairs > 0 else 0
        cells, cell = np.unique(sampling.subject * np.int64(groups) + codes, return_inverse=True)
        shares, group = sums_by(cell, mass, len(cells)), cells % groups
        within = sums_by(group, shares**2, groups)
        between = sums_by(group, shares * totals[cells // groups], groups) - within
        across = totals @ totals - 2 * between - within
        caution = (Z95 / z95(sampling, kish(totals))) ** 2

    heavy = max(alone / squares.sum(), 1)  # above 1 where the errors fall on the heavier cases
    # A class with few heavy cases may lack one by luck, and so may each of its groups.
    padded_mass, padded_squares = with_unseen(mass.sum(), squares.sum(), unseen_weight)
    caution *= min(padded_mass**2 / padded_squares / (mass.sum() ** 2 / squares.sum()), 1)
    with np.errstate(divide="ignore", invalid="ignore"):
        of_group = (heavy * own_squares + together * (within - own_squares)) / inside**2
        of_rest = (heavy * other_squares + together * (across - other_squares)) / outside**2
        # A subject with rows on both sides takes its own level out of the difference.
        of_gap = of_group + of_rest - 2 * together * between / (inside * outside)
        scale = caution * (of_group + of_rest) / np.maximum(of_gap, (of_group + of_rest) / 4)
        return np.nan_to_num(scale / of_group, posinf=0), np.nan_to_num(scale / of_rest, posinf=0)
