/**
 * Counts as natural frequencies, in sentences with no jargon.
 *
 * `words.positive` completes "18 of them are …", and may be a noun, a plural, an adjective or a phrase.
 * So it stands only after a plural "are".
 */

import { capitalised, counted, form, oneIn, percent, whole } from "./format.js";
import { rates } from "./rates.js";

/** @import { Outcomes } from "./threshold_state.js" */
/** @import { Words } from "./models.js" */
/** @import { Counts, Estimate } from "./rates.js" */

/** @typedef {Counts & Partial<Outcomes>} Tally With or without a review band. */

const NEGLIGIBLE_GAIN = 0.02;
const FALSE_ALARM = ["false alarm", "false alarms"];
/** @param {Tally} counts */
const total = ({ tn, rn = 0, fp, fn, rp = 0, tp }) => tn + rn + fp + fn + rp + tp;

/**
 * Whole numbers out of `scale`. Each class is rounded first and then split, so that they add up.
 * @param {Tally} real
 * @param {number} scale
 * @returns {Outcomes}
 */
export function scaled(real, scale) {
  const { rp = 0, rn = 0 } = real;
  const positives = Math.round(((real.tp + rp + real.fn) * scale) / total(real));
  /** @param {number} flagged @param {number} reviewed @param {number} cleared @param {number} all */
  const split = (flagged, reviewed, cleared, all) => {
    const [upper, lower] = [flagged, flagged + reviewed].map((part) =>
      part ? Math.round((part / (flagged + reviewed + cleared)) * all) : 0,
    );
    return [upper, lower - upper, all - lower];
  };
  const [tp, reviewedPositives, fn] = split(real.tp, rp, real.fn, positives);
  const [fp, reviewedNegatives, tn] = split(real.fp, rn, real.tn, scale - positives);
  return { tp, rp: reviewedPositives, fn, fp, rn: reviewedNegatives, tn };
}

/**
 * A rounded number. Where there really are some, it never reads as none.
 * @param {number} rounded
 * @param {number} real
 */
export const some = (rounded, real) => (rounded ? whole(rounded) : real ? "hardly any" : "none");

/**
 * The opening of Explain: "Of 1,000 cases, 18 are fraud. The model flags 47. …"
 * @param {Outcomes} real
 * @param {Words} words
 * @returns {string[]} Four sentences, of which the last two may be empty.
 */
export function headline(real, words) {
  const shown = scaled(real, words.scale);
  return [
    population(shown, real, words),
    decisions(shown, real, words),
    amongFlags(shown, real, words),
    misses(shown, real, words),
  ];
}

/** @param {Outcomes} shown @param {Outcomes} real @param {Words} words */
function population({ tp, rp, fn }, real, words) {
  const [count, really] = [tp + rp + fn, real.tp + (real.rp ?? 0) + real.fn];
  const start = `Of ${counted(words.scale, words.case)},`;
  if (count === 1) return `${start} those that are ${words.positive} number just 1.`;
  const rarity = count === 0 && really ? `: ${oneIn(really, total(real)).text}` : "";
  return `${start} ${some(count, really)} are ${words.positive}${rarity}.`;
}

/** @param {Outcomes} shown @param {Outcomes} real @param {Words} words */
function decisions({ tp, fp, rp, rn, fn, tn }, real, words) {
  const [reviewed, flagged] = [(real.rp ?? 0) + (real.rn ?? 0), real.tp + real.fp];
  const action = flagged && words.action ? ` to ${words.action}` : "";
  const flags = `flags ${flagged === total(real) ? "every one" : some(tp + fp, flagged)}${action}`;
  if (!reviewed) return `The model ${flags}.`;
  const clears = `clears ${some(fn + tn, real.fn + real.tn)}`;
  return `The model ${clears}, leaves ${some(rp + rn, reviewed)} for a person, and ${flags}.`;
}

/** @param {Outcomes} shown @param {Outcomes} real @param {Words} words */
function amongFlags({ tp, fp }, real, words) {
  if (tp + fp === 0) return "";
  if (tp + fp === 1 && !(real.tp && real.fp)) return tp ? "It is right about that one." : "That one is a false alarm.";
  if (tp + fp === 1) return `It is right about ${percent(real.tp / (real.tp + real.fp), 0)} of its flags.`;
  if (tp === 0) return `${real.tp ? "Nearly all" : "All"} of those are false alarms.`;
  if (fp === 0) return `${real.fp ? "Nearly all" : "All"} of those are ${words.positive}.`;
  const alarms = `${whole(fp)} ${form(fp, ["is a false alarm", "are false alarms"])}`;
  return tp === 1
    ? `It is right about 1 of those, and ${alarms}.`
    : `${whole(tp)} of those are ${words.positive} and ${alarms}.`;
}

/** @param {Outcomes} shown @param {Outcomes} real @param {Words} words */
function misses({ rp, fn }, real, words) {
  if (real.tp + (real.rp ?? 0) + real.fn === 0) return "";
  const missed = fn ? counted(fn, words.positiveCase) : `${real.fn ? "hardly any" : "no"} ${words.positiveCase[1]}`;
  return rp ? `The person can catch ${whole(rp)} more, and the model misses ${missed}.` : `It misses ${missed}.`;
}

/**
 * What moving from a pinned threshold buys and costs.
 * @param {Counts} before
 * @param {Counts} after
 * @param {Words} words
 */
export function change(before, after, words) {
  const [was, now] = [scaled(before, words.scale), scaled(after, words.scale)];
  /** @param {"tp" | "fp"} key @param {string[]} forms */
  const moved = (key, forms) => {
    const [rounded, real] = [Math.abs(now[key] - was[key]), after[key] - before[key]];
    if (real === 0) return null;
    return `${rounded ? whole(rounded) : "slightly"} ${real > 0 ? "more" : "fewer"} ${form(rounded, forms)}`;
  };
  const [caught, alarms] = [moved("tp", words.positiveCase), moved("fp", FALSE_ALARM)];
  if (!caught && !alarms) return "Pinned. Move the slider to see what a change buys and costs.";
  if (!caught) return `It catches the same ${words.positiveCase[1]}, with ${alarms}.`;
  return `It catches ${caught}, with ${alarms ?? "the same false alarms"}.`;
}

/**
 * What a suggested setting would do, on the story's scale.
 * @param {Outcomes} real
 * @param {Words} words
 */
export function atSuggestion(real, words) {
  const { tp, rp, fn, fp, rn } = scaled(real, words.scale);
  const alarms = fp ? counted(fp, FALSE_ALARM) : `${real.fp ? "hardly any" : "no"} false alarms`;
  const review = real.rp + real.rn ? `, leaves ${some(rp + rn, real.rp + real.rn)} for a person` : "";
  const effect = `catches ${some(tp, real.tp)}${review} and misses ${some(fn, real.fn)}`;
  return capitalised(`in ${counted(words.scale, words.case)}, that ${effect}, with ${alarms}.`);
}

/**
 * Against flagging nothing, and against flagging as many at random.
 * @param {Counts} real
 * @param {Words} words
 */
export function againstGuessing(real, words) {
  const { tp, fp, fn } = scaled(real, words.scale);
  const rate = (real.tp + real.fn) / total(real);
  const { precision, recall } = rates(real);
  const byChance = (tp + fp) * rate;
  const bars = [
    { label: "This model", value: tp, text: some(tp, real.tp) },
    {
      label: "Guessing",
      value: byChance,
      text: some(Math.floor(byChance) && Math.round(byChance), (real.tp + real.fp) * rate),
    },
    { label: "Doing nothing", value: 0, text: "none" },
  ];
  /** @param {string} text @param {string} detail */
  const result = (text, detail) => ({ text, detail, bars, most: tp + fn });
  if (rate === 0 || rate === 1) {
    return result("These data cannot tell.", `They need both ${words.positiveCase[1]} and others.`);
  }
  if (precision.value == null) return result("No: here it does nothing.", "It flags nothing, so it catches nothing.");
  const text =
    real.fn + real.tn === 0 ? "No: flagging everything needs no model." : verdict(precision, recall, rate, words.yes);
  const mistakes =
    real.fp > real.tp ? " Its false alarms outnumber its catches, though, so it pays only if a miss is worse." : "";
  return result(text, `Guessing means flagging just as many ${words.case[1]}, at random.${mistakes}`);
}

/**
 * Three outcomes, as in `core/significance.py`: shown to beat guessing by enough to matter, shown not to, or neither.
 * @param {Estimate} precision @param {Estimate} recall @param {number} rate The precision of guessing.
 * @param {string} yes
 */
function verdict(precision, recall, rate, yes) {
  const needed = rate + NEGLIGIBLE_GAIN * Math.min(rate, 1 - rate);
  if (precision.high < rate) return "No: guessing would catch more.";
  if (precision.high < needed) return "No: guessing would catch about as many.";
  if (precision.low == null || precision.low <= needed) return "Cannot tell: guessing could do as well.";
  if (recall.value < 0.1) return `Barely: it beats guessing, but catches only ${percent(recall.value, 0)}.`;
  const times = precision.value / rate;
  if (times < 2) return `${yes}: it catches more than guessing would.`;
  const shown = times < 10 ? Number(times.toFixed(1)) : whole(Math.round(times));
  return `${yes}: it catches ${shown} times as many as guessing.`;
}

/** @param {Counts} real @param {Words} words @param {Counts} [kept] At the lower end of a review band. */
export function howSure(real, words, kept) {
  const [{ precision }, { recall }] = [rates(real), rates(kept ?? real)];
  /** @param {Estimate} estimate */
  const range = ({ low, high }) => {
    const [from, to] = [percent(low, 0), percent(high, 0)];
    return from === to ? `about ${from}` : `${from} to ${to}`;
  };
  const positives = real.tp + real.fn;
  const ranges = [
    { label: kept ? "Share not cleared" : "Share caught", ...recall },
    { label: "Flags that are real", ...precision },
  ].map((each) => ({ ...each, text: each.low == null ? "unknown" : range(each) }));
  if (!positives) return { text: "We cannot say.", detail: `The test holds no ${words.positiveCase[1]}.`, ranges };
  if (recall.low == null) return { text: "We cannot say.", detail: `The test holds only ${words.tested}.`, ranges };
  const basis = `That holds, 19 times in 20, for new ${words.case[1]} like these. The test had ${words.tested}`;
  const proviso = kept ? " The person is taken to make no mistakes." : "";
  return {
    text: `Expect ${kept ? "it and the person" : "it"} to catch ${range(recall)} of ${words.positiveCase[1]}.`,
    detail: `${basis}${recall.high - recall.low > 0.25 ? ", which is too few to be precise" : ""}.${proviso}`,
    ranges,
  };
}
