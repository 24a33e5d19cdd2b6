/** Says whether a suggested threshold is the one on show, and offers to make it so. */

import { h, setText } from "./dom.js";
import { atSuggestion } from "./sentences.js";

/** @import { Host } from "./chart.js" */
/** @import { ThresholdState, OperatingPoint } from "./threshold_state.js" */
/** @import { SuggestionModel } from "./models.js" */

/** @param {Host} host @param {SuggestionModel} model */
export function suggestion({ state }, { upper, lower, words }) {
  const status = h("p.cl-detail");
  const band = lower?.threshold < upper.threshold ? lower : null;
  const onclick = () => {
    state.adopt(upper);
    if (band || state.low) state.adoptBand(band);
  };
  const button = h("button.cl-button", { type: "button", onclick }, "Move the slider there");
  /** @param {ThresholdState | null} end @param {OperatingPoint | null} point */
  const isAt = (end, point) => end?.point.tp === point?.tp && end?.point.fp === point?.fp;
  state.watch(status, () => {
    button.hidden = isAt(state, upper) && isAt(state.low, band);
    const text = button.hidden
      ? "This is the setting shown above."
      : "This is only a suggestion: the slider above is set elsewhere.";
    setText(status, text);
  });
  const effect = h("p.cl-lead", { "data-testid": "advice" }, atSuggestion(state.outcomesOf(upper, band), words));
  return h("div.cl-stack", {}, effect, h("div.cl-tools", {}, button, status));
}
