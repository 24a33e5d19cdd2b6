"""Simulated test sets, with true values that owe nothing to Cutline.

Every score comes from a normal draw. Models share part of it, and so do a subject's rows.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit, log_ndtr, logit, ndtr, ndtri, softmax
from scipy.stats import qmc
from sklearn import metrics as sk

from metrics import evaluate
from metrics.core.objective import Costs
from metrics.core.predictions import Model, Predictions
from metrics.core.sampling import Sampling

COST_SPREAD = 1.5  # of the logarithm of what a miss costs
GRADES = np.array([-0.4, 0.15, 0.5, 0.85])  # where tied scores step, as shares of the shift
NODES = np.linspace(-6.5, 6.5, 26_001)  # for quadrature over the draw


@dataclass(frozen=True, kw_only=True)
class Sample:
    """How the rows are collected."""

    units: int  # subjects, or cases before any are dropped
    rows: tuple[int, int] = (1, 1)  # the fewest and most of a subject
    shared: float = 0.0  # the part of the spread that a subject's rows have in common
    keep_one_in: int = 1  # of the first class
    weight_spread: float = 0.0  # of weights that have nothing to do with the case
    size_spread: float = 0.0  # of the logarithm of a subject's rows, which go with its scores

    def collect(self, random, shares, columns=()):
        """The truth, each row's subject, the sampling, and a draw for each of three models."""
        while True:
            label = random.choice(len(shares), self.units, p=shares)
            label = label[(label > 0) | (random.random(self.units) < 1 / self.keep_one_in)]
            if np.bincount(label, minlength=len(shares)).min() >= 2:
                break
        repeats = random.integers(*self.rows, len(label), endpoint=True)
        level = random.normal(size=(len(label), *columns))
        if spread := self.size_spread:
            repeats = random.poisson(repeats * np.exp(spread * level - spread**2 / 2))
            level -= spread  # so that the draw of a row, not of a subject, is standard normal
        subject = np.repeat(np.arange(len(label)), repeats)

        def noise(common=None):
            common = random.normal(size=level.shape) if common is None else common
            own = random.normal(size=(len(subject), *columns))
            return self.shared**0.5 * common[subject] + (1 - self.shared) ** 0.5 * own

        truth, both = label[subject].astype(np.int8), noise(level)
        weight = np.where(truth, 1.0, self.keep_one_in)
        weight *= random.lognormal(0, self.weight_spread, len(truth))
        sampling = Sampling.of(None, None if (weight == 1).all() else weight, subject)
        return truth, subject, sampling, [0.8 * both + 0.6 * noise() for _ in range(3)]


@dataclass(frozen=True, kw_only=True)
class Design(Sample):
    """Two classes, and calibrated scores that are "normal", "skewed" (exponential) or "tied"."""

    rate: float
    auc: float = 0.85
    shape: str = "normal"
    cut: float | None = None  # the threshold, where that is not the best one for the costs
    audit_one_in: int = 1  # of the cases that the first model does not flag

    @property
    def threshold(self):
        return self.cut or self.rate

    @cached_property
    def weaker(self):
        return replace(self, auc=float(ndtr(0.8 * ndtri(self.auc))))

    @cached_property
    def shift(self):
        def excess(shift):
            negatives, positives = self._grade_shares(shift)
            return positives @ (negatives.cumsum() - negatives / 2) - self.auc

        return brentq(excess, 0.1, 6) if self.shape == "tied" else 2**0.5 * ndtri(self.auc)

    @staticmethod
    def _grade_shares(shift):
        return [np.diff(ndtr(GRADES * shift - at), prepend=0, append=1) for at in (0, shift)]

    def chance(self, truth, draw):
        margin = draw + self.shift * truth
        if self.shape == "skewed":
            scale = self.auc / (1 - self.auc)
            waited = -log_ndtr(-draw) * np.where(truth, scale, 1)
            evidence = waited * (1 - 1 / scale) - np.log(scale)
        elif self.shape == "tied":
            negatives, positives = self._grade_shares(self.shift)
            evidence = np.log(positives / negatives)[np.searchsorted(GRADES * self.shift, margin)]
        else:
            evidence = self.shift * margin - self.shift**2 / 2
        return expit(logit(self.rate) + evidence)

    def draw(self, random):
        """A model, an equally good one and a weaker one; and each row's subject."""
        truth, subject, sampling, draws = self.collect(random, [1 - self.rate, self.rate])
        models = tuple(
            Model(name, "probability", design.chance(truth, each))
            for name, design, each in zip("abc", (self, self, self.weaker), draws, strict=True)
        )
        rows = Predictions(truth, ("0", "1"), models, sampling)
        if self.audit_one_in == 1:
            return rows, subject
        weight = np.where(models[0].scores >= self.threshold, 1.0, self.audit_one_in)
        kept = np.flatnonzero(random.random(len(truth)) < 1 / weight)
        return replace(rows.take(kept), sampling=Sampling.of(weight=weight[kept])), subject[kept]

    def costs(self, random, rows):
        """A miss has a heavy-tailed cost, whose mean makes the two classes weigh the same."""
        spread = random.lognormal(-(COST_SPREAD**2) / 2, COST_SPREAD, rows)
        return Costs(fp=1, fn=spread * (1 - self.rate) / self.rate)

    @cached_property
    def population(self):
        """Truths, scores and weights."""
        truth, draw = np.repeat([0, 1], len(NODES)), np.tile(NODES, 2)
        weight = np.exp(-(draw**2) / 2) * np.where(truth, self.rate, 1 - self.rate)
        return truth, self.chance(truth, draw), weight / weight.sum()

    def rates_at(self, threshold):
        truth, chance, weight = self.population
        tn, fp, fn, tp = np.bincount(2 * truth + (chance >= threshold), weight, 4)
        return {
            "recall": tp / (tp + fn),
            "specificity": tn / (tn + fp),
            "precision": tp / (tp + fp) if tp + fp else 1,
            "npv": tn / (tn + fn) if tn + fn else 1,
            "f1": 2 * tp / (2 * tp + fp + fn),
            "cost": fp + fn * (1 - self.rate) / self.rate,  # of one case
        }

    @cached_property
    def best_for_f1(self):
        """Of calibrated scores, the best threshold is half the best F1."""
        truth, chance, weight = self.population
        precision, recall, _ = sk.precision_recall_curve(truth, chance, sample_weight=weight)
        return np.max(precision * recall / (precision + recall))

    @cached_property
    def true_values(self):
        truth, chance, weight = self.population
        answers, given = chance >= self.threshold, {"sample_weight": weight}
        ratios = sk.class_likelihood_ratios(truth, answers, **given)
        return (
            self.rates_at(self.threshold)
            | dict(zip(("lr_positive", "lr_negative"), ratios, strict=True))
            | _common_values(truth, answers, chance, **given)
            | {
                "roc_auc": sk.roc_auc_score(truth, chance, **given),
                "average_precision": sk.average_precision_score(truth, chance, **given),
            }
        )


@dataclass(frozen=True, kw_only=True)
class ManyClasses(Sample):
    """Calibrated scores from one normal draw for each class, that of the true one shifted."""

    shares: tuple[float, ...]
    shift: float = 2.0
    threshold = None

    @cached_property
    def weaker(self):
        return replace(self, shift=0.8 * self.shift)

    def chance(self, truth, draw):
        margins = draw + self.shift * np.eye(len(self.shares))[truth]
        return softmax(self.shift * margins + np.log(self.shares), axis=1)

    def draw(self, random):
        truth, subject, sampling, draws = self.collect(random, self.shares, [len(self.shares)])
        chances = [
            d.chance(truth, x) for d, x in zip((self, self, self.weaker), draws, strict=True)
        ]
        models = tuple(
            Model(name, "probability", each, each.argmax(1))
            for name, each in zip("abc", chances, strict=True)
        )
        classes = tuple(map(str, range(len(self.shares))))
        return Predictions(truth, classes, models, sampling), subject

    @cached_property
    def true_values(self):
        """From a quasi-random sample, which is as exact as a random one many times its size."""
        classes, each = len(self.shares), 2**16 // 2 ** (len(self.shares) // 4)
        draws = qmc.MultivariateNormalQMC(np.zeros(classes), rng=0).random(each)
        truth = np.repeat(np.arange(classes), each)
        chance = self.chance(truth, np.tile(draws, (classes, 1)))
        answers, given = chance.argmax(1), {"sample_weight": np.take(self.shares, truth)}
        found = _common_values(truth, answers, chance, **given) | {
            "roc_auc": sk.roc_auc_score(truth, chance, multi_class="ovr", **given),
            "roc_auc_ovo": sk.roc_auc_score(truth, chance, multi_class="ovo"),
            "average_precision": sk.average_precision_score(truth, chance, **given),
            "top_2_accuracy": sk.top_k_accuracy_score(truth, chance, **given),
        }
        for average in ("macro", "weighted"):
            values = sk.precision_recall_fscore_support(truth, answers, average=average, **given)
            found |= {
                f"{n}_{average}": values[i] for i, n in enumerate(("precision", "recall", "f1"))
            }
        return found


@dataclass(frozen=True, kw_only=True)
class Multilabel:
    """Ever rarer labels with calibrated scores, so that the rarest are seldom flagged at 0.5."""

    cases: int
    rates: tuple[float, ...]
    shift: float = 2.0
    shared: float = 0.3  # the part of the spread that a case's labels have in common
    per_subject: int = 1
    weight_spread: float = 0.0

    @cached_property
    def labels(self):
        return [
            Design(units=1, rate=r, auc=float(ndtr(self.shift / 2**0.5)), cut=0.5)
            for r in self.rates
        ]

    def draw(self, random):
        """The result of `evaluate`, and nothing for the subjects."""

        def noise():
            common = random.normal(size=(self.cases // self.per_subject, 1))
            own = random.normal(size=(self.cases, len(self.rates)))
            return (
                self.shared**0.5 * common.repeat(self.per_subject, 0)
                + (1 - self.shared) ** 0.5 * own
            )

        truth, draws = noise() < ndtri(self.rates), noise()
        scores = [d.chance(y, x) for d, y, x in zip(self.labels, truth.T, draws.T, strict=True)]
        weight = random.lognormal(0, self.weight_spread, self.cases)
        subject = np.arange(self.cases) // self.per_subject
        return evaluate(truth, np.transpose(scores), sample_weight=weight, subject=subject), None

    @cached_property
    def true_values(self):
        keys = ("precision", "recall", "f1", "roc_auc", "average_precision")
        each = [label.true_values for label in self.labels]
        found = {f"{key}_macro": np.mean([own[key] for own in each]) for key in keys}
        caught = np.dot(self.rates, [own["recall"] for own in each])
        flagged = sum(
            r * own["recall"] / own["precision"] for r, own in zip(self.rates, each, strict=True)
        )
        return found | {
            "precision_micro": caught / flagged,
            "recall_micro": caught / sum(self.rates),
            "f1_micro": 2 * caught / (flagged + sum(self.rates)),
        }


def _common_values(truth, answers, chance, **given):
    return {
        "accuracy": sk.accuracy_score(truth, answers, **given),
        "error_rate": sk.zero_one_loss(truth, answers, **given),
        "balanced_accuracy": sk.balanced_accuracy_score(truth, answers, **given),
        "mcc": sk.matthews_corrcoef(truth, answers, **given),
        "kappa": sk.cohen_kappa_score(truth, answers, **given),
        "log_loss": sk.log_loss(truth, chance, **given),
        "brier": sk.brier_score_loss(truth, chance, **given),
    }


def independent(positives):
    """With so many positives on average."""
    return [
        Design(units=round(positives / rate), rate=rate, auc=auc, shape=shape)
        for shape in ("normal", "skewed", "tied")
        for auc in (0.75, 0.9, 0.99)
        for rate in (0.02, 0.5)
    ]


def many_classes(rarest):
    return [
        ManyClasses(units=round(rarest / min(shares)), shares=shares, shift=shift)
        for shares in ((0.65, 0.3, 0.05), (0.1,) * 10)
        for shift in (1.5, 3.0)
    ]


DESIGNS = {
    "200 subjects, 1 to 9 rows each": Design(units=200, rate=0.35, rows=(1, 9), shared=0.6),
    "200 subjects, 5 repeats of each": Design(units=200, rate=0.35, rows=(5, 5), shared=0.95),
    "200 subjects whose rows differ freely": Design(units=200, rate=0.35, rows=(2, 6)),
    "40 subjects, 3 to 15 rows each": Design(units=40, rate=0.4, rows=(3, 15), shared=0.6),
    "One negative in 20 kept": Design(units=20_000, rate=0.02, auc=0.94, keep_one_in=20),
    "Uneven weights": Design(units=1_000, rate=0.3, weight_spread=0.7),
    "Subjects, one negative in 5 kept": Design(
        units=1_000, rate=0.1, auc=0.92, rows=(1, 5), shared=0.6, keep_one_in=5
    ),
}
UNEVEN_DESIGNS = {
    **{
        f"Audit of 1 in {k}": Design(units=20_000, rate=0.01, auc=0.974, cut=0.1, audit_one_in=k)
        for k in (5, 20, 50, 100)
    },
    "Very uneven weights": Design(units=1_000, rate=0.3, weight_spread=2),
    "40 subjects, more rows at higher risk": Design(
        units=40, rate=0.4, rows=(12, 12), shared=0.6, size_spread=0.8
    ),
}
CALIBRATION_DESIGNS = {
    "50 cases": [Design(units=50, rate=0.4)],
    "300 cases": [Design(units=300, rate=0.4)],
    "400 positives": [
        Design(units=round(400 / rate), rate=rate, auc=auc)
        for auc in (0.75, 0.85, 0.95)
        for rate in (0.05, 0.5)
    ],
    "400 positives, AUC 0.99": [Design(units=800, rate=0.5, auc=0.99)],
    "8,000 positives": [Design(units=20_000, rate=0.4)],
}
MANY_CLASS_DESIGNS = {
    "200 subjects": ManyClasses(units=200, shares=(0.4, 0.3, 0.2, 0.1), rows=(1, 9), shared=0.6),
    "Largest class cut to 1 in 10": ManyClasses(
        units=3_000, shares=(0.9, 0.06, 0.04), keep_one_in=10
    ),
}
RARE_LABELS = tuple(np.geomspace(0.2, 0.004, 12))
MULTILABEL_DESIGNS = {
    "12 labels, some rare": Multilabel(cases=2_000, rates=RARE_LABELS),
    "The same on 500 cases": Multilabel(cases=500, rates=RARE_LABELS),
    "4 common labels that go together": Multilabel(
        cases=400, rates=(0.4, 0.3, 0.2, 0.2), shared=0.8
    ),
    "Weights and subjects": Multilabel(
        cases=1_500, rates=RARE_LABELS[:8], per_subject=5, weight_spread=0.7
    ),
}
