/** A guided tour of the ideas, one a step, on the audience's own data. */

import { bars } from "./bars.js";
import { Chart, plotlyText, shareAxis } from "./chart.js";
import { curve, precisionOf } from "./curves.js";
import { h, setText } from "./dom.js";
import { capitalised, decimal, percent, whole } from "./format.js";
import { rates } from "./rates.js";
import { scaled, some } from "./sentences.js";
import { plainSlider } from "./story.js";

/** @import { Host } from "./chart.js" */
/** @import { ThresholdState } from "./threshold_state.js" */
/** @import { TourModel } from "./models.js" */
/** @import { Estimate } from "./rates.js" */

/**
 * Builds a picture, and a function that updates it and gives the text.
 * @typedef {(host: Host, model: TourModel) => {element: HTMLElement, tell: () => string[]}} Step
 */

/** @param {Host} host @param {TourModel} model */
export function tour(host, model) {
  const all = steps(host, model);
  const [place, title, picture] = [h("p.cl-question"), h("h2.cl-headline"), h("div.cl-tour-picture")];
  const paragraphs = [h("p.cl-lead"), h("p.cl-lead")];
  const back = h("button.cl-button", { type: "button", onclick: () => open(host.memory.tourStep - 1) }, "Back");
  const next = h("button.cl-button", { type: "button", onclick: () => open(host.memory.tourStep + 1) }, "Next");
  const words = h("div.cl-stack", {}, h("div", {}, place, title), paragraphs, h("div.cl-tools", {}, back, next));
  const slider = host.state.stops && plainSlider(host.state, "tour-slider");
  const root = h("section.cl-card.cl-answer", { "data-testid": "tour" }, h("div.cl-tour", {}, words, picture), slider);
  /** @type {() => string[]} */
  let tell = () => [];
  const update = () => {
    for (const [index, text] of tell().entries()) setText(paragraphs[index], capitalised(text));
  };
  /** @param {number} step */
  function open(step) {
    host.memory.tourStep = step;
    const built = all[step].build(host, model);
    picture.replaceChildren(built.element);
    tell = built.tell;
    setText(place, `A short tour: step ${step + 1} of ${all.length}`);
    setText(title, all[step].title);
    [back.disabled, next.disabled] = [step === 0, step === all.length - 1];
    update();
  }
  open(Math.min(host.memory.tourStep ?? 0, all.length - 1));
  host.state.watch(root, update);
  return root;
}

/** @param {Host} host @param {TourModel} model */
function steps({ state }, { auc, logLoss }) {
  const all = [
    { title: "Accuracy can mislead", build: accuracyMisleads },
    { title: "There are two kinds of mistake", build: twoMistakes },
    { title: "Precision and recall", build: precisionAndRecall },
  ];
  if (state.stops && auc.value != null) {
    all.push({ title: "The trade-off", build: tradeOff }, { title: "The ROC curve", build: roc });
  }
  if (logLoss) all.push({ title: "Confident mistakes cost the most", build: confidentMistakes });
  return all;
}

/** @param {Estimate} estimate */
const rough = ({ value }) => percent(value, 0);
/** @param {ThresholdState} state */
const positiveRate = ({ positives, negatives }) => positives / (positives + negatives);
/** @param {Chart} chart */
const framed = (chart) => h("div.cl-tour-chart", {}, chart.button, chart.element);

/** @type {Step} */
function accuracyMisleads(host) {
  const { element, show } = bars(host, 2, "Share of answers that are right");
  const rate = positiveRate(host.state);
  const [lazy, label, habit] =
    rate > 0.5 ? [rate, "Flag everything", "flags everything"] : [1 - rate, "Flag nothing", "never flags anything"];
  const contrast = `But a “model” that ${habit} is right ${percent(lazy)} of the time, and is useless.`;
  const tell = () => {
    const { value } = rates(host.state.counts).accuracy;
    show([
      { label: "This model", to: value, text: percent(value) },
      { label, to: lazy, text: percent(lazy), tone: "negative" },
    ]);
    return [
      `This model is right ${percent(value)} of the time. ${contrast}`,
      "So one number is not enough. We have to look at which mistakes are made.",
    ];
  };
  return { element, tell };
}

/** @type {Step} */
function twoMistakes(host, { words }) {
  const [cases, positives] = [words.case[1], words.positiveCase[1]];
  const { element, show } = bars(host, 2, `Mistakes per ${whole(words.scale)} ${cases}`);
  const tell = () => {
    const real = host.state.outcomes;
    const { fn, fp } = scaled(real, words.scale);
    const most = Math.max(fn, fp, 1);
    show([
      { label: "Missed", to: fn / most, text: some(fn, real.fn), tone: "wrong" },
      { label: "False alarms", to: fp / most, text: some(fp, real.fp), tone: "wrong" },
    ]);
    return [
      `When ${positives} ${host.state.low ? "are cleared" : "go unflagged"}, those are misses. When other ${cases} are flagged, those are false alarms.`,
      "They rarely cost the same. Which is worse is your decision, and the model cannot make it.",
    ];
  };
  return { element, tell };
}

/** @type {Step} */
function precisionAndRecall(host, { words }) {
  const { element, show } = bars(host, 2, "Higher is better for both");
  const [cases, positives] = [words.case[1], words.positiveCase[1]];
  const ofRecall = `Recall asks: of all ${positives}, how many do we catch?`;
  const ofPrecision = `Precision asks: of all the ${cases} that we flag, how many really are ${words.positive}?`;
  const tell = () => {
    const { precision, recall } = rates(host.state.counts);
    show([
      { label: "Recall", to: recall.value ?? 0, text: rough(recall) },
      { label: "Precision", to: precision.value ?? 0, text: rough(precision) },
    ]);
    const withReview = host.state.low && !recall.why && rough(rates(host.state.low.counts).recall);
    return [
      `${ofRecall} Here, ${recall.why ?? rough(recall)}${withReview ? `, or ${withReview} with the review` : ""}.`,
      `${ofPrecision} Here, ${precision.why ?? rough(precision)}.`,
    ];
  };
  return { element, tell };
}

/** @type {Step} */
function tradeOff(host) {
  const { state } = host;
  const rate = positiveRate(state);
  const chart = curve(host, {
    title: "The trade-off",
    toXY: (point) => [point.tp / state.positives, precisionOf(point)],
    hover: "Catches %{x:.0%}<br>%{y:.0%} of flags are real",
    guide: { x: [0, 1], y: [rate, rate] },
    layout: { xaxis: shareAxis("Share caught (recall)"), yaxis: shareAxis("Flags that are real (precision)") },
  });
  const idea =
    "Flag more and you catch more, but more of the flags are usually false. " +
    "The slider chooses a point on this line; only a better model moves the line.";
  const tell = () => {
    const { precision, recall } = rates(state.counts);
    if (precision.value == null) return [idea, "Here nothing is flagged."];
    return [idea, `Here it catches ${rough(recall)}, and ${rough(precision)} of its flags are real.`];
  };
  return { element: framed(chart), tell };
}

/** @type {Step} */
function roc(host, { words, auc }) {
  const { state } = host;
  const chart = curve(host, {
    title: "ROC curve",
    toXY: ({ tp, fp }) => [fp / state.negatives, tp / state.positives],
    hover: "Catches %{y:.0%}<br>Wrongly flags %{x:.0%}",
    trace: { fill: "tozeroy", fillcolor: "var(--cl-right-wash)" },
    guide: { x: [0, 1], y: [0, 1] },
    layout: {
      xaxis: shareAxis(`Other ${plotlyText(words.case[1])} wrongly flagged`),
      yaxis: shareAxis("Share caught"),
    },
  });
  const idea =
    "Slide from fewer to more, and the dot traces this curve: up for each catch, right for each false alarm. " +
    "Guessing would follow the dashed line.";
  const area =
    `The shaded area, the AUC, is ${decimal(auc.value)}. ` +
    `Take one of the ${words.positiveCase[1]} and one of the others, at random: ` +
    `the model ranks them the right way round ${rough(auc)} of the time.`;
  return { element: framed(chart), tell: () => [idea, area] };
}

/** @type {Step} */
function confidentMistakes(host, { logLoss }) {
  const chart = new Chart(host, {
    title: "Log loss",
    description: "The penalty against the chance given to the truth.",
    figure: () => structuredClone(logLoss.figure),
  });
  return { element: framed(chart), tell: () => logLoss.text };
}
