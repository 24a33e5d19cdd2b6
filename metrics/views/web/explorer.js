/** The two-class explorer, the same on the page and in a saved report. */

import { againstThreshold, distributions, precisionRecallCurve, rocCurve } from "./curves.js";
import { card, downloadButton, h, saveCsv, scrolling, setText, steady } from "./dom.js";
import { decimal, form, oneIn, percent, whole } from "./format.js";
import { matrix } from "./matrix.js";
import { rates } from "./rates.js";
import { scale, slider, typedThreshold } from "./slider.js";

/** @import { Host } from "./chart.js" */
/** @import { ThresholdState, Outcomes } from "./threshold_state.js" */
/** @import { ExplorerDetailModel, ExplorerModel, MetricRow } from "./models.js" */
/** @import { Counts, Estimate } from "./rates.js" */

const FLAGGED = { key: "flagged", name: "Share flagged", format: percent };
const READINGS = [
  { key: "f1", name: "F1", format: decimal },
  { key: "accuracy", name: "Accuracy", format: percent },
  FLAGGED,
];
const BAND_READINGS = [
  { key: "cleared", name: "Share cleared", format: percent },
  { key: "reviewed", name: "Share reviewed", format: percent },
  FLAGGED,
];

/** @param {Counts} counts @param {string[]} positiveCase Singular and plural. @param {boolean} [isWeighted] */
export function summary({ tp, fp, fn }, positiveCase, isWeighted) {
  const [positives, alerts] = [tp + fn, tp + fp];
  let catches = `Catches ${whole(tp)} of ${whole(positives)} ${form(positives, positiveCase)}`;
  if (isWeighted) catches = `Catches ${percent(tp / (positives || 1), 0)} of ${positiveCase[1]}`;
  if (positives === 0) catches = `There are no ${positiveCase[1]} to catch`;
  if (alerts === 0) return `${catches}; nothing is flagged.`;
  if (alerts === 1 && !isWeighted) return `${catches}; the only alert is ${tp ? "real" : "false"}.`;
  if (tp === 0 || fp === 0) return `${catches}; every alert is ${tp ? "real" : "false"}.`;
  const { text, part } = alerts <= 20 && !isWeighted ? { text: `${tp} of ${alerts}`, part: tp } : oneIn(tp, alerts);
  return `${catches}; ${text} alerts ${form(part, ["is", "are"])} real.`;
}

/** @param {Host} host @param {ExplorerModel} model */
export function explorer(host, model) {
  const { state } = host;
  const { auc, classes, shortClasses } = model;
  const sentence = h("h2.cl-headline", { "data-testid": "summary" });
  /** @param {Outcomes} outcomes */
  const tell = (outcomes) =>
    state.low
      ? bandSummary(outcomes, model.positiveCase, state)
      : summary(outcomes, model.positiveCase, state.isWeighted);
  const control = h(
    "section.cl-card.cl-control",
    {},
    steady(sentence, state.someOutcomes.map(tell)),
    state.stops ? controls(state, model) : h("p.cl-detail", {}, model.whyNoSlider),
  );
  const hero = h(
    "div.cl-hero",
    {},
    matrix(host, classes, shortClasses),
    hasCurves(state, auc) ? rocCurve(host, auc, model.folds) : noCurve(auc),
    readings(state, model),
  );
  state.watch(sentence, () => setText(sentence, tell(state.outcomes)));
  return part(state, control, hero);
}

/** @param {Host} host @param {ExplorerDetailModel} model */
export function explorerDetail(host, { auc, classes, shortClasses, majority, rows, histogram }) {
  const { state } = host;
  const charts = state.stops && [
    hasCurves(state, auc) && precisionRecallCurve(host),
    distributions(host, histogram, classes, shortClasses),
    againstThreshold(host, [histogram.edges[0], histogram.edges.at(-1)]),
  ];
  return part(state, charts && h("div.cl-row", {}, charts), metricTable(host, rows, shortClasses[majority]));
}

/** @param {ThresholdState} state @param {Estimate} auc */
function hasCurves(state, auc) {
  return state.stops && auc.value != null;
}

/** @param {ThresholdState} state @param {HTMLElement[]} content */
function part(state, ...content) {
  const root = h("div.cl-explorer", {}, content);
  root.classList.toggle("has-band", Boolean(state.low));
  state.watch(root, () => root.classList.toggle("is-waiting", Boolean(state.isWaiting || state.low?.isWaiting)));
  return root;
}

/** @param {ThresholdState} state @param {ExplorerModel} model */
function controls(state, { tunedOn }) {
  const { box, message } = typedThreshold(state, "threshold");
  const lower = state.low && typedThreshold(state.low, "clear-below");
  const { bestF1 } = state.stops;
  const clears = "A case is cleared when its score is under this";
  const flags = "A case is flagged when its score is at least this";
  const boxes = [
    lower && h("label", { title: clears }, "Clear below", lower.box),
    h("label", { title: flags }, lower ? "Flag from" : "Threshold", box),
  ];
  const range = slider(state, { label: "Threshold slider", testId: "threshold-slider" });
  const track = h("div.cl-track", {}, range, scale(state));
  const title = `Set the threshold with the highest F1 on the ${tunedOn}`;
  const best = h("button.cl-button", { type: "button", title, onclick: () => state.choose(bestF1) }, "Best F1");
  const row = h("div.cl-slider-row", {}, boxes, track, bestF1 != null && !lower && best, bandButton(state));
  return [row, message, lower?.message];
}

/** @param {Estimate} auc */
function noCurve({ why }) {
  const value = h("span", { "data-testid": "roc-auc" }, "undefined");
  return card("ROC curve", [], h("p.cl-empty", {}, "The AUC is ", value, `, and there is no curve: ${why}.`));
}

/** @param {ThresholdState} state @param {ExplorerModel} model */
function readings(state, { positiveCase, majority, shortClasses }) {
  const positives = positiveCase[1].length > 14 ? "real cases" : positiveCase[1];
  const large = [
    { key: "precision", name: "Precision", meaning: "of alerts are real" },
    { key: "recall", name: "Recall", meaning: `of ${positives} are ${state.low ? "not cleared" : "caught"}` },
  ].map((each) => ({ ...each, value: h("strong", { "data-testid": each.key }), words: h("span"), bar: h("i") }));
  const small = (state.low ? BAND_READINGS : READINGS).map((each) => ({
    ...each,
    value: h("dd", { "data-testid": each.key }),
  }));
  const largest = Math.max(state.negatives, state.positives);
  const baseline = percent(largest / (state.negatives + state.positives));
  const caution = `Accuracy is no better than always answering “${shortClasses[majority]}” (${baseline}).`;
  const warning = h("p.cl-caution");
  const meters = large.map(({ name, value, words, bar }) =>
    h("div.cl-reading", {}, h("h3", {}, name), value, words, h("div.cl-meter", {}, bar)),
  );
  const terms = small.map(({ name, value }) => h("div", {}, h("dt", {}, name), value));
  const list = h("dl", {}, terms);
  const element = h("section.cl-card.cl-readings", { "aria-label": "At this threshold" }, meters, list, warning);
  state.watch(element, () => {
    const live = rates(state.counts);
    if (state.low) {
      const { recall, flagged: kept } = rates(state.low.counts);
      Object.assign(live, {
        recall,
        cleared: { value: 1 - kept.value },
        reviewed: { value: kept.value - live.flagged.value },
      });
    }
    for (const { key, meaning, value, words, bar } of large) {
      setText(value, percent(live[key].value));
      setText(words, live[key].why ?? meaning);
      bar.style.transform = `scaleX(${live[key].value ?? 0})`;
    }
    for (const { key, format, value } of small) setText(value, format(live[key].value));
    const isUseless = !state.low && state.negatives && state.positives && state.counts.tp + state.counts.tn <= largest;
    setText(warning, isUseless ? caution : "");
  });
  return element;
}

/** @param {Outcomes} outcomes @param {string[]} positiveCase Singular and plural. @param {ThresholdState} state */
function bandSummary({ tn, rn, fp, fn, rp, tp }, positiveCase, state) {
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

/** @param {ThresholdState} state */
function bandButton(state) {
  const onclick = () => state.toggleBand();
  const caption = state.low ? "Remove the band" : "Add a review band";
  return h("button.cl-button", { type: "button", "data-testid": "band", onclick }, caption);
}

/**
 * Every metric with its meaning, its interval and the two baselines beside it.
 * @param {Host} host @param {MetricRow[]} rows @param {string} majority The largest class.
 */
function metricTable({ state }, rows, majority) {
  const headings = ["Metric", "This model", "95% interval", `Always “${majority}”`, "Random guessing"];
  const current = () => {
    const live = rates(state.counts);
    return rows.map((row) => row.fixed ?? live[row.key]);
  };
  /** @param {MetricRow} row */
  const formatOf = (row) => (row.isShare ? percent : decimal);
  /** @param {MetricRow} row @param {Estimate} estimate */
  const baseline = (row, estimate) => h("td.is-quiet", { title: estimate.why }, formatOf(row)(estimate.value));
  const cells = rows.map(() => [h("td.is-strong"), h("td.is-quiet")]);
  const columns = headings.map((heading) => h("th", { scope: "col" }, heading));
  const lines = rows.map((row, index) => {
    const name = h("th", { scope: "row" }, row.name, h("small.is-inline", {}, row.meaning));
    return h("tr", {}, name, cells[index], baseline(row, row.majority), baseline(row, row.random));
  });
  const table = h("table.cl-table.is-fixed", {}, h("thead", {}, h("tr", {}, columns)), h("tbody", {}, lines));
  state.watch(table, () => {
    current().forEach(({ value, low, high, why }, index) => {
      const format = formatOf(rows[index]);
      setText(cells[index][0], format(value));
      setText(cells[index][1], why ?? (low == null ? "" : `${format(low)} to ${format(high)}`));
    });
  });
  const download = downloadButton("Download the metrics as CSV", () => {
    const values = current().map(({ value, low, high }, index) => {
      const { key, majority, random, fixed } = rows[index];
      return [key, value, low, high, majority.value, random.value, fixed ? null : state.threshold];
    });
    saveCsv("metrics", [["metric", "value", "low", "high", "majority", "random", "threshold"], ...values]);
  });
  const beside = state.low ? "Counting only what is flagged, and beside" : "Beside";
  const hint = h("span.cl-hint", {}, `${beside} two models that never look at the case`);
  return card("All metrics", [hint, download], scrolling("All metrics", table));
}
