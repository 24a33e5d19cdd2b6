"""What the names of columns, and of a split's parts, say about their role."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from ...core.study_design import PartKind


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


TRUTH = _words(
    "true truth actual actuals gold golden gt groundtruth obs observed reference references real "
    "expected ytrue ytest solution truelabel actuallabel trueclass actualclass aktual réel "
    "réelle reelle 真实标签 真实类别 真实值 实际标签 实际类别 正解ラベル 실제 истинный истинная "
    "gerçek gercek"
)
# These name the truth unless something better does; some tools use them for the prediction.
OUTCOME = _words(
    "label labels target targets class classes y outcome response category diagnosis lbl classe"
)
PEOPLE = _words("human manual expert annotator")
TASK = OUTCOME | _words("task endpoint assay")
EITHER_WAY = _words("label labels class category response")
MAYBE_FEATURE = _words("class category response diagnosis")
PREDICTED = _words(
    "pred preds predict predicted prediction predictions hat yhat ypred estimate estimated guess "
    "output outputs scored decision classified inferred fitted oof predlabel predclass "
    "predictedlabel predictedclass submission prediccion predicción predicho predicao predição "
    "prédiction prediksi vorhersage prédite predite prédit predit 预测标签 预测类别 预测结果 预测值"
)
PROBABILITY = _words(
    "prob probs proba probas probability probabilities confidence confidences conf likelihood "
    "posterior propensity softmax sigmoid phat yprob yproba predprob distribution "
    "probabilidad probabilidade probabilité probabilitas wahrscheinlichkeit confianza confiance "
    "概率 预测概率 置信度 预测置信度"
)
LOGIT = _words("logit logits logodds margin logprob logprobs")
# Features carry these too: credit_score, p_value, risk_level.
SCORE = _words("score scores yscore p pr risk") | PROBABILITY | LOGIT
# So do EstimatedSalary, power_output and profit_margin.
MAYBE_OUTPUT = _words("estimate estimated output outputs decision margin distribution")
CONFIDENCE = _words("confidence conf max top winning confianza confiance 置信度 预测置信度")
MODEL = _words(
    "model algorithm algo classifier clf learner estimator baseline ensemble champion challenger "
    "lr logreg logistic glm glmnet lasso ridge rf forest tree dt xgb xgboost lgb lgbm lightgbm "
    "catboost gbm gbdt adaboost svm svc knn nb bayes lda qda nn mlp cnn rnn lstm bert resnet gpt "
    "boost boosting trees bagging stacking neural perceptron gru transformer roberta distilbert "
    "densenet efficientnet mobilenet vgg inception xception"
)
MODEL_COLUMN = _words("model algorithm algo classifier clf learner estimator")
MAYBE_MODEL_COLUMN = MODEL_COLUMN | _words(
    "method config wflow workflow run experiment system arch architecture backbone version"
)
ID = _words(
    "id ids uuid guid key index idx row rowid rownames inst instance unnamed filename fname "
    "filepath path"
)
SUBJECT = _words(
    "subject subj patient mrn pid participant person individual user username uid customer client "
    "member account speaker author writer student donor animal household family"
)
# Without a number in their values, these hold kinds: algebra, cat, ransomware, savings.
MAYBE_KIND = _words("subject animal family account name device")
MAYBE_ID = _words("file image img sample case name record device") | SUBJECT
ROW_COUNTER = _words("index idx unnamed level 0 row")
FOLD = _words("fold folds iteration iter repeat repetition rep resample split seed cv trial")
SPLIT = _words("split splits subset partition fold")
ONE_FOLD = _words("fold folds kfold cv resample split bootstrap")
# Passes of a model over the same cases. Only the first kind cannot also be a way to split them.
EPOCH = _words("epoch epochs checkpoint ckpt")
PASS = EPOCH | _words("step round seed")
COUNT = _words("count counts cnt n freq frequency cases rows")
WEIGHT = _words("weight weights wt wts wgt w")
SAMPLING = _words(
    "sample sampling case instance row obs observation survey svy design population pop importance "
    "ipw iptw ipcw"
)
SAMPLING_WEIGHT = _words("sampleweight sampleweights samplingweight pweight ipw iptw ipcw")
BODY = _words("height bmi waist length")
REPEAT = _words("repeat repetition rep iteration iter seed trial")
BOOKKEEPING = COUNT | WEIGHT | FOLD
# When, or from where, a case was looked at again.
OCCASION = FOLD | _words(
    "visit session recording take view side eye ear hand leg time timepoint day week month year "
    "date period wave phase slice frame segment window image scan sample replicate"
)
# Columns about a prediction that are not one.
ABOUT = _words(
    "correct incorrect error errors wrong match hit loss date time timestamp threshold cutoff "
    "rank std var entropy version lower upper bucket decile percentile"
)
AGREEMENT = _words("correct match matched matches agree agrees agreement equal equals same")
PRIOR = _words("prior prevalence")
CUTOFF = _words("threshold cutoff")
DECISION = PREDICTED | _words("flag flagged alert classification result verdict")
PERCENT = _words("percent percentage pct")
_FILLER = _words(
    "of for the is ground test val valid validation value values raw function name text str "
    "indexed encoded csv tsv txt json jsonl gz parquet xlsx"
)
_ROLE = TRUTH | OUTCOME | PREDICTED | SCORE
_KNOWN = _ROLE | ID | COUNT | WEIGHT | MODEL_COLUMN | FOLD
_ALSO_LABELS = (("true",), ("real",))

_PLACEHOLDER = re.compile(r"column \d+")
_REPEAT_MARK = re.compile(r" \(column \d+\)$")


@dataclass(frozen=True)
class Name:
    """A column's name, split into lower-case words that can be looked up in the vocabularies.

    >>> Name.of("rfPredProb").stem, Name.of("y_true").stem, Name.of("P (churn=yes)").stem
    (('rf',), (), ('churn', 'yes'))
    """

    text: str
    words: tuple[str, ...]
    stem: tuple[str, ...]  # the words that name no role

    @staticmethod
    @lru_cache(maxsize=20_000)
    def of(text: str) -> "Name":
        bare = _REPEAT_MARK.sub("", text[:200])
        spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})", " ", bare)
        spaced = re.sub(r"(?<=[a-z]) Net(?![a-z])", "net", spaced)  # ResNet is one word
        spaced = re.sub(r"(?i)(?<![a-z])top[ _-]?(?=\d)", "pred ", spaced)  # top1, top_2_prob
        spaced = re.sub(r"(?i)most[ _-]?likely", "pred", spaced)
        spaced = re.sub(r"(?<=\d)p(?=\d)", ".", spaced)  # pred_0p5
        words = tuple(re.findall(r"[^\W\d_]+|\d+", spaced.casefold()))
        return Name(text, words, tuple(w for w in words if w not in _ROLE and w not in _FILLER))

    def has(self, vocabulary: frozenset[str]) -> bool:
        """Whether any of its words is in the vocabulary."""
        return not vocabulary.isdisjoint(self.words)

    def is_only(self, vocabulary: frozenset[str]) -> bool:
        """Whether it has one of these words, and none that narrows it down."""
        return self.has(vocabulary) and vocabulary.issuperset(self.stem)

    @property
    def is_output(self) -> bool:
        """Whether it names a prediction or a score."""
        return self.has(PREDICTED) or self.has(SCORE)

    @property
    def has_role(self) -> bool:
        """Whether it names a truth, a prediction or a score."""
        return self.has(_ROLE)

    @property
    def says_id(self) -> bool:
        """Whether it plainly names an id, as body_mass_index does not. See `Column.is_id`."""
        last = self.words[-1] if self.words else ""
        is_marked = last in ("id", "uuid", "guid", "key") or self.words[:1] == ("id",)
        is_run_together = len(last) > 5 and last.endswith("id")
        is_bare = self.has(ID | MAYBE_ID) and self.is_only(ID | MAYBE_ID | {"0", "no", "number"})
        return not self.has_role and (is_marked or is_run_together or is_bare)

    @property
    def is_familiar(self) -> bool:
        """Whether it is made of words that headers use and data rarely does."""
        return len(self.text) > 1 and self.is_only(_KNOWN) and self.words not in _ALSO_LABELS

    @property
    def is_placeholder(self) -> bool:
        """Whether `unique_names` made it up for a column that had no name."""
        return _PLACEHOLDER.fullmatch(self.text) is not None


def unique_names(cells: list[str]) -> list[str]:
    """Column names from header cells, with blank and repeated ones told apart by number.

    >>> unique_names(["", " y ", "y"])
    ['column 1', 'y', 'y (column 3)']
    """
    names: dict[str, None] = {}
    for number, cell in enumerate(cells, 1):
        name = " ".join(cell.split()) or f"column {number}"
        while name in names:
            name = f"{name} (column {number})"
        names[name] = None
    return list(names)


# The parts of a split

_KINDS: dict[PartKind, str] = {
    "training": "train|training|trn|tr|fit|insample|derivation|development",
    "validation": "va|val|valid|validation|validate|dev|tune|tuning|cal|calib|calibration",
    "test": "te|tst|test(ing)?|holdout|heldout|eval(uation)?|oo[ts]|outof(time|sample)|external",
}
_AROUND = "set|data|dataset|split|part|sample|rows|cohort|internal|external|public|private"
_PATTERNS = {
    kind: re.compile(rf"({_AROUND})?({words})({_AROUND}|(?<=\w{{4}})[a-d])?\d*")
    for kind, words in _KINDS.items()
}
_CAMEL_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
FILE_SUFFIX = re.compile(
    r"(?i)\.(csv|tsv|tab|psv|txt|dat|jsonl?|ndjson|parquet|pq|xls[xmb]?|ods|np[yz])(\.gz)?$"
)


class PartInName(NamedTuple):
    """The word in a name that stands for a part of a split."""

    word: str
    rest: str  # the name without it


def kind_of_part(value: str) -> PartKind | None:
    """The part of a split that a whole value stands for, if any.

    >>> [kind_of_part(each) for each in ("Train", "hold-out", "val_set", "test 2", "train station")]
    ['training', 'test', 'validation', 'test', None]
    """
    bare = re.sub(r"[\W_]+", "", value[:40].casefold())
    return next((kind for kind, pattern in _PATTERNS.items() if pattern.fullmatch(bare)), None)


def part_in_name(name: str, passed_over: Collection[str] = ()) -> PartInName | None:
    """The split's part in a column's or a file's name, if its words name just one kind.

    >>> part_in_name("preds_val_rf"), part_in_name("isHoldOut"), part_in_name("train_test")
    (PartInName(word='val', rest='preds_rf'), PartInName(word='holdout', rest='is'), None)
    """
    words = [
        w for w in _CAMEL_WORD.finditer(name) if len(w[0]) > 2 and w[0].lower() not in passed_over
    ]
    spans = [word.span() for word in words] + [(a.start(), b.end()) for a, b in pairwise(words)]
    kinds = {span: kind for span in spans if (kind := kind_of_part(name[slice(*span)]))}
    if len(set(kinds.values())) != 1:
        return None
    start, end = next(iter(kinds))
    rest = name[:start].rstrip(" _-./") + name[end:]
    return PartInName(re.sub(r"[\W_]+", "", name[start:end].lower()), rest.strip(" _-./"))


def kind_in_name(name: str) -> PartKind | None:
    """The kind of part that some word in a name stands for."""
    part = part_in_name(name)
    return kind_of_part(part.word) if part else None


def parts_in_file_names(names: Sequence[str]) -> list[PartInName | None]:
    """The part that each file is named for, passing over words that all the names share.

    >>> [part.word for part in parts_in_file_names(["eval_dev.csv", "test/eval.csv.gz"])]
    ['dev', 'test']
    """
    stems = [FILE_SUFFIX.sub("", name) for name in names]
    common = set.intersection(
        *({word.lower() for word in _CAMEL_WORD.findall(stem)} for stem in stems)
    )
    return [part_in_name(stem, common) for stem in stems]


def are_parts(values: Iterable[str]) -> bool:
    """Whether values name the parts of a split.

    Train, bus and car do not; nor do control and test, or dev, test and prod.
    """
    kinds = [kind_of_part(value) for value in values]
    known = set(kinds) - {None}
    is_mostly = "training" in known and 2 * kinds.count(None) < len(kinds)
    return len(known) > 1 and (None not in kinds or is_mostly)
