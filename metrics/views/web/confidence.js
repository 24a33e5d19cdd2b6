/** "Answer only when at least this sure". Here the positives are the model's right answers. */

import { shareAxis } from "./chart.js";
import { curve, precisionOf } from "./curves.js";
import { card, h, setText } from "./dom.js";
import { percent } from "./format.js";
import { scale, slider, typedThreshold } from "./slider.js";

/** @import { Host } from "./chart.js" */
/** @import { Flagged } from "./threshold_state.js" */

/** @param {Host} host */
export function confidence(host) {
  const { state } = host;
  const cases = state.positives + state.negatives;
  /** @param {Flagged} point */
  const toXY = ({ tp, fp }) => [(tp + fp) / cases, precisionOf({ tp, fp })];
  /** @param {number} count */
  const some = (count) => state.howMany(count, "≈");
  const overall = state.positives / cases;
  const lowest = Math.min(...state.stops.tp.map((tp, index) => toXY({ tp, fp: state.stops.fp[index] })[1] ?? 1));
  const floor = Math.max(Math.floor(lowest * 10 - 0.2) / 10, -0.015);
  const chart = curve(host, {
    title: "Answer only when sure",
    description: "Accuracy against the share of cases answered.",
    toXY,
    hover: "Answers %{x:.1%}<br>Accuracy %{y:.1%}",
    guide: { x: [0, 1], y: [overall, overall] },
    layout: {
      xaxis: shareAxis("Share of cases answered"),
      yaxis: shareAxis("Accuracy on those", { range: [floor, 1 + 0.02 * (1 - floor)], dtick: null }),
    },
  });
  chart.element.style.height = "240px";
  const answered = h("strong", { "data-testid": "answered" });
  const accuracy = h("strong", { "data-testid": "answered-accuracy" });
  const rest = h("p.cl-detail");
  const ending = h("span", {}, ", and is right in ", accuracy, " of those");
  const { box, message } = typedThreshold(state, "confidence");
  state.watch(answered, () => {
    const [share, right] = toXY(state.point);
    setText(answered, percent(share));
    setText(accuracy, percent(right));
    const { tp, fp, fn, tn } = state.counts;
    setText(rest, `${some(tp)} right, ${some(fp)} wrong, ${some(fn + tn)} left for a person.`);
    ending.hidden = right == null;
  });
  const range = slider(state, { label: "Confidence slider", testId: "confidence-slider" });
  const track = h("div.cl-track", {}, range, scale(state));
  const controls = h("div.cl-slider-row", {}, h("label", {}, "At least this sure", box), track);
  const lead = h("p.cl-lead", {}, "Answers ", answered, " of cases", ending, ".");
  return card(chart.title, [chart.button], controls, message, lead, rest, chart.element);
}
