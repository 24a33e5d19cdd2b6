/** The explorer's charts. Each is drawn once; only its marker follows the slider. */

import { along, Chart, place, plotlyText, shareAxis } from "./chart.js";
import { card, h } from "./dom.js";
import { decimal } from "./format.js";
import { nearest } from "./threshold_state.js";

/** @import { Figure, Host } from "./chart.js" */
/** @import { ThresholdState, Flagged } from "./threshold_state.js" */
/** @import { CsvRows } from "./dom.js" */
/** @import { Histogram } from "./models.js" */
/** @import { Estimate } from "./rates.js" */

/**
 * @typedef {object} CurveOptions
 * @property {string} title
 * @property {string} [description] For screen readers. The title, unless given.
 * @property {(point: Flagged) => (number | null)[]} toXY
 * @property {string} hover
 * @property {object} [trace] Overrides the line's settings.
 * @property {{x: number[], y: number[]}} guide
 * @property {Figure["layout"]} layout
 * @property {() => CsvRows} [rows]
 */

const ACCENT = "var(--cl-right)";
const GUIDE = { color: "var(--cl-muted)", width: 1.2, dash: "dash" };
const NOTE = { showarrow: false, font: { size: 12 } };

/** @param {ThresholdState} state @param {Flagged} point */
const recallOf = (state, { tp }) => (state.positives ? tp / state.positives : null);
/** @param {Flagged} point @returns {number | null} */
export const precisionOf = ({ tp, fp }) => (tp + fp ? tp / (tp + fp) : null);
/** @template T @param {ThresholdState} state @param {(point: Flagged) => T} read */
const eachStop = ({ stops }, read) => stops.tp.map((tp, index) => read({ tp, fp: stops.fp[index] }));

/**
 * The threshold, and the lower end of any review band.
 * @param {ThresholdState} state
 */
const endsOf = (state) => [
  { end: state, name: state.low ? "Flag from" : "Threshold", style: "", color: "var(--cl-ink)" },
  ...(state.low ? [{ end: state.low, name: "Clear below", style: ".is-lower", color: "var(--cl-review)" }] : []),
];

/** @param {ThresholdState} state @returns {CsvRows} Under the names that Python's `curve()` gives. */
function stopRows(state) {
  const rows = eachStop(state, (point) => {
    const { tp, fp, fn, tn } = state.countsOf(point);
    return [tp, fp, fn, tn, recallOf(state, point), precisionOf(point), state.negatives ? fp / state.negatives : null];
  });
  const header = ["threshold", "tp", "fp", "fn", "tn", "recall", "precision", "false_positive_rate"];
  return [header, ...rows.map((row, index) => [state.stops.threshold[index], ...row])];
}

/**
 * Pressing on the plot, or dragging across it with a mouse, moves to the stop that `stopAt` picks.
 * @param {Chart} chart
 * @param {ThresholdState} state
 * @param {(x: number, y: number, box: DOMRect) => number} stopAt
 */
function steerable(chart, state, stopAt) {
  /** @param {PointerEvent} event */
  const steer = (event) => {
    const box = chart.layer.getBoundingClientRect();
    const [x, y] = [(event.clientX - box.left) / box.width, (box.bottom - event.clientY) / box.height];
    if (Math.min(x, y) > -0.03 && Math.max(x, y) < 1.03) state.moveTo(stopAt(x, y, box));
  };
  const { element } = chart;
  element.classList.add("is-steerable");
  element.onpointerdown = (event) => {
    if (event.pointerType === "mouse" && event.button === 0) element.setPointerCapture(event.pointerId);
    else event.preventDefault(); // or a touch would also reach Plotly as a mouse
  };
  element.onpointermove = (event) => {
    if (event.pointerType === "mouse" && element.hasPointerCapture(event.pointerId)) steer(event);
  };
  element.onpointerup = (event) => {
    if (event.button !== 0) return;
    steer(event);
    state.commit();
  };
}

/**
 * A curve through the stops, with a marker on the present one.
 * @param {Host} host
 * @param {CurveOptions} options
 */
export function curve(host, { title, description = title, toXY, hover, trace, guide, layout, rows }) {
  const { state } = host;
  const points = eachStop(state, toXY);
  const line = {
    x: points.map(([x]) => x),
    y: points.map(([, y]) => y),
    customdata: state.stops.threshold.map(String),
    mode: "lines",
    line: { color: ACCENT, width: 2.5 },
    hovertemplate: `Threshold %{customdata}<br>${hover}<extra></extra>`,
    ...trace,
  };
  const chart = new Chart(host, {
    title,
    description,
    rows,
    figure: () => ({ data: [line, { ...guide, mode: "lines", line: GUIDE, hoverinfo: "skip" }], layout }),
    still({ data }) {
      const dots = endsOf(state).map(({ end, name, color }) => {
        const [x, y] = toXY(end.point);
        const text = [`  ${name} ${end.threshold}`];
        return {
          x: [x],
          y: [y],
          mode: "markers+text",
          text,
          textposition: "bottom right",
          marker: { size: 13, color },
        };
      });
      return { data: [...data, ...dots], layout };
    },
  }).withLayer();
  /** @param {(number | null)[]} xy */
  const onPlot = ([x, y]) => [along(x, layout.xaxis.range), along(y, layout.yaxis.range)];
  for (const { end, style } of endsOf(state)) {
    const marker = chart.layer.appendChild(h(`div.cl-marker${style}`));
    state.watch(marker, () => {
      const [x, y] = onPlot(toXY(end.point));
      place(marker, x, y);
    });
  }
  steerable(chart, state, (x, y, { width, height }) => {
    const distances = points
      .map(onPlot)
      .map(([px, py]) => (py == null ? Infinity : Math.hypot((px - x) * width, (py - y) * height)));
    return distances.indexOf(distances.reduce((a, b) => Math.min(a, b)));
  });
  return chart;
}

/** @param {Host} host @param {Estimate} auc @param {string} folds Its mean and spread over them. */
export function rocCurve(host, auc, folds) {
  const { state } = host;
  const chart = curve(host, {
    title: "ROC curve",
    rows: () => stopRows(state),
    description: `ROC curve. The area under it is ${decimal(auc.value)}.`,
    toXY: (point) => [point.fp / state.negatives, recallOf(state, point)],
    hover: "Catches %{y:.1%}<br>False alarm rate %{x:.1%}",
    trace: { fill: "tozeroy", fillcolor: "var(--cl-right-wash)" },
    guide: { x: [0, 1], y: [0, 1] },
    layout: {
      xaxis: shareAxis("False alarm rate (false positive rate)"),
      yaxis: shareAxis("Share caught (recall)"),
      annotations: [{ ...NOTE, x: 0.6, y: 0.6, xanchor: "left", yanchor: "top", text: "Random guessing" }],
    },
  });
  const interval = auc.low == null ? "" : `${decimal(auc.low)} to ${decimal(auc.high)}`;
  const withMarker = chart.still;
  chart.still = (figure) => {
    const { data, layout } = withMarker(figure);
    const font = { size: 26, color: "var(--cl-ink)" };
    const written = { ...NOTE, x: 0.8, y: 0.15, text: `<b>AUC ${decimal(auc.value)}</b>`, font };
    const bounds = interval ? [{ ...NOTE, x: 0.8, y: 0.07, text: `95% interval ${interval}` }] : [];
    return { data, layout: { ...layout, annotations: [...layout.annotations, written, ...bounds] } };
  };
  chart.layer.append(
    h(
      "div.cl-auc",
      {},
      h("div", {}, "AUC ", h("strong", { "data-testid": "roc-auc" }, decimal(auc.value))),
      h("span", {}, interval ? `shaded area; 95%: ${interval}` : "the shaded area"),
      folds && h("span", { "data-testid": "folds" }, folds),
    ),
  );
  return card("ROC curve", [h("span.cl-hint", {}, "Click it to set the threshold"), chart.button], chart.element);
}

/** @param {Host} host */
export function precisionRecallCurve(host) {
  const { state } = host;
  const rate = state.positives / (state.positives + state.negatives);
  const yanchor = rate > 0.5 ? "top" : "bottom";
  const chart = curve(host, {
    title: "Precision against recall",
    rows: () => stopRows(state),
    description: "Precision-recall curve.",
    toXY: (point) => [recallOf(state, point), precisionOf(point)],
    hover: "Recall %{x:.1%}<br>Precision %{y:.1%}",
    // Steps, so that the area under the line is the average precision.
    trace: { line: { color: ACCENT, width: 2.5, shape: "hv" } },
    guide: { x: [0, 1], y: [rate, rate] },
    layout: {
      xaxis: shareAxis("Recall"),
      yaxis: shareAxis("Precision"),
      annotations: [{ ...NOTE, x: 0.02, y: rate, xanchor: "left", yanchor, text: "Random guessing" }],
    },
  });
  return card(chart.title, [chart.button], chart.element);
}

/**
 * A chart along the score, with a line at the threshold.
 * @param {Host} host
 * @param {Figure & {title: string, description: string, range: number[], legend: string[][]}} options
 */
function alongScore(host, { title, description, range, legend, data, layout }) {
  const { state } = host;
  const chart = new Chart(host, {
    title,
    description,
    figure: () => ({ data, layout: { ...layout, xaxis: { ...layout.xaxis, range } } }),
    still(figure) {
      const upright = { type: "line", yref: "paper", y0: 0, y1: 1 };
      const shapes = endsOf(state).map(({ end: { threshold: x }, color }) => ({
        ...upright,
        x0: x,
        x1: x,
        line: { color },
      }));
      return { data, layout: { ...figure.layout, showlegend: true, shapes } };
    },
  }).withLayer();
  for (const { end, style } of endsOf(state)) {
    const rule = chart.layer.appendChild(h(`div.cl-rule${style}`));
    state.watch(rule, () => place(rule, along(end.threshold, range), 1));
  }
  steerable(chart, state, (x) => nearest(state.stops.threshold, range[0] + x * (range[1] - range[0])));
  const keys = legend.map(([name, style]) => h("span", {}, h("i", { style }), name));
  return card(title, [chart.button], h("div.cl-legend", {}, keys), chart.element);
}

/** @param {Host} host @param {Histogram} bins @param {string[]} classes @param {string[]} short */
export function distributions(host, { edges, negatives, positives }, classes, short) {
  const { state } = host;
  const middles = negatives.map((_, index) => (edges[index] + edges[index + 1]) / 2);
  // Each class is scaled to its own tallest bar, so the rare one is as visible as the common one.
  /** @param {number[]} counts @param {string} name @param {1 | -1} sign @param {string} color */
  const bars = (counts, name, sign, color) => ({
    type: "bar",
    name: plotlyText(name),
    x: middles,
    y: counts.map((count) => count && sign * Math.max(count / Math.max(...counts), 0.012)),
    customdata: counts.map((count) => `${state.howMany(count, "≈")} ${plotlyText(name)}`),
    marker: { color },
    hovertemplate: "%{customdata}<extra></extra>",
  });
  const tallest = [negatives, [0], positives].map((counts) => Math.max(...counts));
  const ticktext = tallest.map((count) => count.toLocaleString("en-US", { notation: "compact" }));
  return alongScore(host, {
    title: "Scores of each class",
    description: `Histograms of the scores of ${classes[1]}, upwards, and ${classes[0]}, downwards.`,
    range: [edges[0], edges.at(-1)],
    legend: [
      [`${short[1]}, up (${state.howMany(state.positives, "≈")})`, "border-top: 10px solid var(--cl-positive)"],
      [`${short[0]}, down (${state.howMany(state.negatives, "≈")})`, "border-top: 10px solid var(--cl-negative)"],
    ],
    data: [bars(positives, classes[1], 1, "var(--cl-positive)"), bars(negatives, classes[0], -1, "var(--cl-negative)")],
    layout: {
      barmode: "overlay",
      bargap: 0.08,
      xaxis: { title: { text: "Score (flagged right of the line)" } },
      yaxis: { title: { text: "Cases (two scales)" }, range: [-1.05, 1.05], tickvals: [-1, 0, 1], ticktext },
    },
  });
}

/** @param {Host} host @param {number[]} range */
export function againstThreshold(host, range) {
  const { state } = host;
  /** @type {[name: string, read: (point: Flagged) => number | null, color: string, dash: string, border: string][]} */
  const lines = [
    ["Precision", precisionOf, "var(--cl-series-2)", "dash", "dashed"],
    ["Recall", (point) => recallOf(state, point), ACCENT, "dot", "dotted"],
    ["F1", ({ tp, fp }) => (2 * tp) / (tp + fp + state.positives), "var(--cl-ink)", "solid", "solid"],
  ];
  return alongScore(host, {
    title: "At every threshold",
    description: "Precision, recall and F1 against the threshold.",
    range,
    legend: lines.map(([name, , color, , border]) => [name, `border-top: 3px ${border} ${color}`]),
    data: lines.map(([name, read, color, dash]) => ({
      name,
      x: state.stops.threshold,
      y: eachStop(state, read),
      mode: "lines",
      line: { color, dash, width: 2, shape: state.stops.scores ? "vh" : "linear" },
      hovertemplate: "%{y:.1%}",
    })),
    layout: { hovermode: "x unified", xaxis: { title: { text: "Threshold" } }, yaxis: shareAxis("") },
  });
}
