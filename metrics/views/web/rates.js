/** Metrics from four counts, while the slider moves. Tests hold these equal to `core/confusion.py`. */

/**
 * Effective sample size over the number of cases, for each rate; see `core/effective_size.py`.
 * @typedef {Record<string, number>} EffectiveSizes
 */
/** @typedef {{tn: number, fp: number, fn: number, tp: number, sizeRatio?: EffectiveSizes | null}} Counts */
/** @typedef {{value: number | null, low?: number, high?: number, why?: string}} Estimate */

const Z95 = 1.959963984540054;
const TIE = 1e-14;
const NOTHING_FLAGGED = "nothing is flagged";
const NO_POSITIVES = "there are no positive cases";
const NO_NEGATIVES = "there are no negative cases";

/**
 * A share with Wilson's interval, which is left out where the effective sample size is 0.
 * @param {number} hits @param {number} cases @param {string} [why] @param {number} [sizeRatio] @returns {Estimate}
 */
export function proportion(hits, cases, why = "there are no cases", sizeRatio = 1) {
  if (cases === 0) return { value: null, why };
  const value = hits / cases;
  if (sizeRatio === 0) return { value };
  const pull = Z95 ** 2 / (cases * sizeRatio);
  const centre = (value + pull / 2) / (1 + pull);
  const half = Math.sqrt(pull * value * (1 - value) + pull ** 2 / 4) / (1 + pull);
  return { value, low: value > 0 ? centre - half : 0, high: value < 1 ? centre + half : 1 };
}

/** @param {Counts} counts @returns {Record<string, Estimate>} */
export function rates({ tn, fp, fn, tp, sizeRatio }) {
  const cases = tn + fp + fn + tp;
  return {
    precision: proportion(tp, tp + fp, NOTHING_FLAGGED, sizeRatio?.precision),
    recall: proportion(tp, tp + fn, NO_POSITIVES, sizeRatio?.recall),
    specificity: proportion(tn, tn + fp, NO_NEGATIVES, sizeRatio?.specificity),
    npv: proportion(tn, tn + fn, "everything is flagged", sizeRatio?.npv),
    f1: f1(tp, fp + fn, sizeRatio?.f1),
    accuracy: proportion(tp + tn, cases, undefined, sizeRatio?.accuracy),
    error_rate: proportion(fp + fn, cases, undefined, sizeRatio?.accuracy),
    flagged: proportion(tp + fp, cases, undefined, sizeRatio?.flagged),
    ...ofBothClasses(tn, fp, fn, tp, sizeRatio),
  };
}

/** @param {number} tp @param {number} mistakes @param {number} [sizeRatio] @returns {Estimate} */
function f1(tp, mistakes, sizeRatio) {
  const overlap = proportion(tp, tp + mistakes, `${NO_POSITIVES} and ${NOTHING_FLAGGED}`, sizeRatio);
  if (overlap.value == null) return overlap;
  const value = (2 * tp) / (2 * tp + mistakes);
  /** @param {number} share */
  const toF1 = (share) => (2 * share) / (1 + share);
  return overlap.low == null ? { value } : { value, low: toF1(overlap.low), high: toF1(overlap.high) };
}

/**
 * What follows from recall, specificity and the rate of positives, which vary independently.
 * @param {number} tn
 * @param {number} fp
 * @param {number} fn
 * @param {number} tp
 * @param {EffectiveSizes | null} [sizeRatio]
 * @returns {Record<string, Estimate>}
 */
function ofBothClasses(tn, fp, fn, tp, sizeRatio) {
  const [positives, negatives] = [tp + fn, tn + fp];
  const { mcc, kappa } = agreement(tn, fp, fn, tp);
  if (!positives || !negatives) {
    /** @type {Estimate} */
    const none = { value: null, why: positives ? NO_NEGATIVES : NO_POSITIVES };
    /** @type {Estimate} */
    const balanced = { value: null, why: "it needs cases of at least two classes" };
    return { balanced_accuracy: balanced, mcc, kappa, lr_positive: none, lr_negative: none };
  }
  const together = (sizeRatio?.stretch || 1) ** 2;
  const [ofPositive, ofNegative] = [sizeRatio?.recall, sizeRatio?.specificity].map((each) => (each ?? 1) / together);
  const [caught, missed] = [tp, fn].map((hits) => correctedWilson(hits, positives, ofPositive));
  const [cleared, alarmed] = [tn, fp].map((hits) => correctedWilson(hits, negatives, ofNegative));
  const rate = proportion(positives, positives + negatives, undefined, sizeRatio?.positive_rate);
  return {
    balanced_accuracy: mover({ value: meanOf(caught.value, alarmed.value) }, meanOf, [caught, alarmed], 0),
    mcc: mover(mcc, mccOf, [caught, alarmed, rate]),
    kappa: mover(kappa, kappaOf, [caught, alarmed, rate]),
    lr_positive: moverRatio(caught, alarmed, "there are no false alarms"),
    lr_negative: moverRatio(missed, cleared, "every negative case is flagged"),
  };
}

/**
 * Wilson's interval with up to half a case of correction, since it is too sure of a count of one or two.
 * @param {number} hits
 * @param {number} cases
 * @param {number} sizeRatio
 * @returns {Estimate}
 */
function correctedWilson(hits, cases, sizeRatio) {
  if (!sizeRatio) return { value: hits / cases };
  /** @param {number} count */
  const least = (count) => proportion(count - Math.min(count / 2, 0.5, 1 / Math.sqrt(count)), cases * sizeRatio).low;
  return { value: hits / cases, low: least(hits * sizeRatio), high: 1 - least((cases - hits) * sizeRatio) };
}

/** @param {number} caught @param {number} alarmed */
function meanOf(caught, alarmed) {
  return (caught + 1 - alarmed) / 2;
}

/** @param {number} caught @param {number} alarmed @param {number} rate */
function mccOf(caught, alarmed, rate) {
  const flagged = rate * caught + (1 - rate) * alarmed;
  const spread = flagged * (1 - flagged);
  return spread > 0 ? (caught - alarmed) * Math.sqrt(Math.max(rate * (1 - rate), 0) / spread) : 0;
}

/** @param {number} caught @param {number} alarmed @param {number} rate */
function kappaOf(caught, alarmed, rate) {
  const flagged = rate * caught + (1 - rate) * alarmed;
  const room = rate * (1 - flagged) + flagged * (1 - rate);
  return room > 0 ? (2 * (caught - alarmed) * rate * (1 - rate)) / room : 0;
}

/**
 * The MOVER interval of a formula, with the shares moved to their bounds one at a time, and all together.
 * @param {Estimate} estimate
 * @param {(...shares: number[]) => number} formula
 * @param {Estimate[]} shares
 * @returns {Estimate}
 */
function mover(estimate, formula, shares, least = -1) {
  if (estimate.value == null || shares.some((share) => share.low == null)) return estimate;
  const values = shares.map((share) => share.value);
  const centre = formula(...values);
  /** @param {1 | -1} sign */
  const halfWidth = (sign) => {
    const moves = shares.map(({ low, value, high }, at) =>
      [low, high]
        .map((end) => ({ end, move: sign * (formula(...values.with(at, end)) - centre) }))
        .reduce((best, each) => (each.move > best.move + TIE ? each : best), { end: value, move: 0 }),
    );
    const whole = Math.hypot(...moves.map(({ move }) => move));
    const moved = moves.map(({ end, move }, at) => values[at] + ((end - values[at]) * move) / (whole || 1));
    return Math.max(sign * (formula(...moved) - centre), whole);
  };
  return {
    value: estimate.value,
    low: Math.max(estimate.value - halfWidth(-1), least),
    high: Math.min(estimate.value + halfWidth(1), 1),
  };
}

/**
 * MOVER for a ratio. Each end solves a quadratic, here in units of the bottom rate.
 * @param {Estimate} top
 * @param {Estimate} bottom
 * @param {string} why
 * @returns {Estimate}
 */
function moverRatio(top, bottom, why) {
  if (!bottom.value) return { value: null, why };
  const value = top.value / bottom.value;
  if (top.low == null || !bottom.low) return { value };
  const [down, up] = [top.low, top.high].map((end) => (end - top.value) / bottom.value);
  const [least, most] = [bottom.low, bottom.high].map((end) => end / bottom.value);
  /** @param {number} move @param {number} end */
  const farRoot = (move, end) => value + Math.sqrt(Math.max((value * (end - 1)) ** 2 + move ** 2 * end * (2 - end), 0));
  const low = value ? (value ** 2 - down ** 2) / farRoot(down, most) : 0;
  return { value, low: Math.max(low, 0), high: farRoot(up, least) / (least * (2 - least)) };
}

/**
 * @param {number} tn
 * @param {number} fp
 * @param {number} fn
 * @param {number} tp
 * @returns {{mcc: Estimate, kappa: Estimate}}
 */
function agreement(tn, fp, fn, tp) {
  const excess = tp * tn - fp * fn;
  const actual = (tp + fn) * (tn + fp);
  const predicted = (tp + fp) * (tn + fn);
  const room = (tp + fp) * (fp + tn) + (tp + fn) * (fn + tn);
  const why = actual === 0 ? "only one class occurs" : "only one class is predicted";
  return {
    mcc: actual * predicted === 0 ? { value: null, why } : { value: excess / Math.sqrt(actual * predicted) },
    kappa: room === 0 ? { value: null, why: "only one class occurs and is predicted" } : { value: (2 * excess) / room },
  };
}
