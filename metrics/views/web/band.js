/** The review band: what it does in a sentence, and the control that adds or removes it. */

import { h } from "./dom.js";
import { form, percent } from "./format.js";

/** @import { ThresholdState, Outcomes } from "./threshold_state.js" */

/** @param {Outcomes} outcomes @param {string[]} positiveCase Singular and plural. @param {ThresholdState} state */
export function bandSummary({ tn, rn, fp, fn, rp, tp }, positiveCase, state) {
  const reviewed = (rn + rp) / (state.negatives + state.positives);
  const positives = tp + rp + fn;
  const missed = state.isWeighted
    ? `${percent(fn / (positives || 1), 0)} of ${positiveCase[1]}`
    : `${state.howMany(fn)} of ${state.howMany(positives)} ${form(positives, positiveCase)}`;
  const alarms = `${state.howMany(fp)} ${form(fp, ["false alarm", "false alarms"])}`;
  if (tn + fn + tp + fp === 0) return "Nothing is decided automatically: every case goes to a person.";
  const decides = `Decides ${percent(1 - reviewed)} automatically, with ${alarms}, and misses ${missed}`;
  return `${decides}; ${percent(reviewed)} go to a person.`;
}

/**
 * How many times as likely a positive is to land in each band as a negative.
 * @param {ThresholdState} state
 * @returns {(number | null)[]}
 */
export function likelihoodRatios(state) {
  const { tn, rn, fp, fn, rp, tp } = state.outcomes;
  /** @param {number} positives @param {number} negatives */
  const ratio = (positives, negatives) =>
    negatives && state.positives ? positives / state.positives / (negatives / state.negatives) : null;
  return [ratio(fn, tn), ratio(rp, rn), ratio(tp, fp)];
}

/** @param {ThresholdState} state */
export function bandButton(state) {
  const onclick = () => state.toggleBand();
  const caption = state.low ? "Remove the band" : "Add a review band";
  return h("button.cl-button", { type: "button", "data-testid": "band", onclick }, caption);
}
