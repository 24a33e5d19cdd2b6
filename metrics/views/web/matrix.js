/** The live two-class confusion matrix. */

import { Chart, plotlyText, wholeNames } from "./chart.js";
import { card, h, setText, switcher } from "./dom.js";
import { decimal, percent } from "./format.js";

/** @import { Host } from "./chart.js" */
/** @import { Outcomes, ThresholdState } from "./threshold_state.js" */

/** @typedef {keyof typeof SHADINGS} Shading */

/**
 * In reading order: actual classes are rows, and the negative class comes first.
 * @type {{key: keyof Outcomes, name: string, term: string, tone: string}[]}
 */
const CELLS = [
  { key: "tn", name: "Correctly cleared", term: "True negative (TN)", tone: "right" },
  { key: "rn", name: "Reviewed", term: "A negative that goes to a person", tone: "review" },
  { key: "fp", name: "False alarm", term: "False positive (FP), a type I error", tone: "wrong" },
  { key: "fn", name: "Missed", term: "False negative (FN), a type II error", tone: "wrong" },
  { key: "rp", name: "Reviewed", term: "A positive that goes to a person", tone: "review" },
  { key: "tp", name: "Caught", term: "True positive (TP)", tone: "right" },
];
export const SHADINGS = { actual: "% of actual", predicted: "% of predicted", count: "Counts" };
// The palest and the deepest tint. The deepest still carries text in the ordinary ink.
const TINT = [0.07, 0.6];

/**
 * Wrong cells below 0, right cells above it.
 * @param {Chart} chart
 * @param {string} [above]
 */
export function rightWrongScale(chart, above = "right") {
  const [palest, deepest] = TINT;
  /** @param {string} variable @param {number} alpha */
  const tint = (variable, alpha) => chart.colour(variable).replace(/^rgb\((.*)\)$/, `rgba($1, ${alpha})`);
  const [wrong, right] = ["var(--cl-wrong)", `var(--cl-${above})`];
  return [
    [0, tint(wrong, deepest)],
    [0.5, tint(wrong, palest)],
    [0.5, tint(right, palest)],
    [1, tint(right, deepest)],
  ];
}

/** @param {Host} host @param {string[]} classes @param {string[]} short The same, shortened. */
export function matrix(host, classes, short) {
  const { state } = host;
  const answers = state.low ? ["cleared", "reviewed", "flagged"] : classes;
  const shown = CELLS.filter(({ tone }) => state.low || tone !== "review").map((cell, index) => ({
    ...cell,
    row: Math.floor(index / answers.length),
    column: index % answers.length,
  }));
  /** @type {Shading} */
  let shading = "actual";

  /**
   * The cells that a cell is a share of, and what to call them.
   * @param {number} row
   * @param {number} column
   */
  const baseOf = (row, column) => {
    if (shading === "count") return { cells: shown, among: "all cases" };
    if (shading === "actual") {
      const among = classes[row].length > 12 || state.low ? "this row" : `actual ${classes[row]}`;
      return { cells: shown.filter((cell) => cell.row === row), among };
    }
    const among =
      answers[column].length > 12 ? "this column" : `${state.low ? "those" : "predicted"} ${answers[column]}`;
    return { cells: shown.filter((cell) => cell.column === column), among };
  };
  const readings = () => {
    const { outcomes } = state;
    /** @param {typeof shown} cells */
    const sum = (cells) => cells.reduce((total, { key }) => total + outcomes[key], 0);
    const largest = Math.max(...Object.values(outcomes));
    return shown.map(({ key, row, column }) => {
      const { cells, among } = baseOf(row, column);
      const [count, base] = [outcomes[key], sum(cells)];
      const depth = count / ((shading === "count" ? largest : base) || 1);
      return { count, depth, share: base ? `${percent(count / base)} of ${among}` : "no cases" };
    });
  };

  /** @param {string} text @param {string[]} names */
  const axis = (text, names) => ({
    type: "category",
    title: { text },
    showgrid: false,
    ticks: "",
    tickvals: names.map(plotlyText),
    ticktext: (names === classes ? short : names).map(plotlyText),
    tickfont: { size: 15, color: "var(--cl-ink)" },
  });
  /** @param {(number | null)[]} values */
  const grid = (values) => [values.slice(0, answers.length), values.slice(answers.length)];
  /** @type {Chart} */
  const chart = new Chart(host, {
    title: "Confusion matrix",
    description: "Confusion matrix heatmap. Its counts follow.",
    figure() {
      const cells = readings();
      const common = {
        type: "heatmap",
        x: answers.map(plotlyText),
        y: classes.map(plotlyText),
        customdata: grid(cells.map(({ count }) => count)),
        zmin: -1,
        zmax: 1,
        showscale: false,
        xgap: 4,
        ygap: 4,
        hoverinfo: "skip",
      };
      /** @param {Record<string, number>} signs By tone. @param {ReturnType<typeof rightWrongScale>} colorscale */
      const layer = (signs, colorscale) => {
        const depths = cells.map(({ depth }, at) => {
          const sign = signs[shown[at].tone];
          return sign ? sign * Math.max(depth, 1e-9) : null;
        });
        return { ...common, colorscale, z: grid(depths) };
      };
      const data = [layer({ right: 1, wrong: -1 }, rightWrongScale(chart))];
      if (state.low) data.push(layer({ review: 1 }, rightWrongScale(chart, "review")));
      return {
        data,
        layout: {
          meta: wholeNames(short, classes),
          xaxis: { ...axis(state.low ? "Decision" : "Predicted", answers), side: "top", tickangle: 0 },
          yaxis: { ...axis("Actual", classes), autorange: "reversed", tickangle: -90 },
        },
      };
    },
    still({ data, layout }) {
      const annotations = readings().map(({ count, share }, at) => ({
        xref: "paper",
        yref: "paper",
        x: (shown[at].column + 0.5) / answers.length,
        y: shown[at].row ? 0.25 : 0.75,
        text: `${shown[at].name}<br><b>${state.howMany(count, "≈")}</b><br>${plotlyText(share)}`,
        xanchor: "center",
        yanchor: "middle",
        showarrow: false,
        font: { size: state.low ? 18 : 22, color: "var(--cl-ink)" },
      }));
      return { data, layout: { ...layout, annotations } };
    },
  }).withLayer({ l: 46, r: 0, t: 46, b: 0 });

  const cells = shown.map(({ key, name, term, tone, row, column }) => {
    const parts = { tint: h("span.cl-tint"), count: h("strong", { "data-testid": key }), share: h("span.cl-share") };
    const listCases = () => {
      state.commit();
      host.send?.("cell", [[row], [column]]);
    };
    chart.layer.append(
      h(
        `${host.send ? "button" : "div"}.cl-cell.is-${tone}`,
        { title: host.send ? `${term}. Click to list the cases.` : term, onclick: host.send && listCases },
        parts.tint,
        h(
          "span.cl-unseen",
          {},
          `Actually ${classes[row]}, ${state.low ? "" : "predicted "}${answers[column]}. ${term}.`,
        ),
        h("span.cl-cell-name", {}, state.low && key === "tn" ? "Cleared" : name),
        parts.count,
        parts.share,
      ),
    );
    return parts;
  });
  const ratios = state.low ? answers.map((name) => h("span", { "data-testid": `ratio-${name}` })) : [];
  chart.layer.classList.add("cl-cells");

  // Plotly is too slow to recolour every frame, so the top layer tints the cells until it has caught up.
  let version = 0;
  const moved = () => {
    version += 1;
    chart.element.classList.add("is-moving");
    if (state.low) {
      for (const [at, ratio] of likelihoodRatios(state).entries()) setText(ratios[at], decimal(ratio));
    }
    readings().forEach(({ count, depth, share }, index) => {
      setText(cells[index].count, state.howMany(count, ""));
      cells[index].count.classList.toggle("is-estimate", state.isWeighted && count > 0);
      setText(cells[index].share, share);
      cells[index].tint.style.opacity = String(TINT[0] + (TINT[1] - TINT[0]) * depth);
    });
  };
  const settled = async () => {
    const drawn = version;
    await chart.draw();
    if (drawn === version) chart.element.classList.remove("is-moving");
  };
  state.watch(chart.element, moved, settled);
  requestAnimationFrame(settled);

  const shadings = switcher("Colour the cells by", SHADINGS, shading, (chosen) => {
    shading = chosen;
    moved();
    settled();
  });
  const meaning = "How many times as likely a positive is to land here as a negative";
  const foot = h("div.cl-ratios", { title: meaning }, h("small", {}, "Likelihood ratio"), ratios);
  return card("Confusion matrix", [shadings, chart.button], chart.element, state.low && foot);
}

/**
 * How many times as likely a positive is to land in each band as a negative.
 * @param {ThresholdState} state
 * @returns {(number | null)[]}
 */
function likelihoodRatios(state) {
  const { tn, rn, fp, fn, rp, tp } = state.outcomes;
  /** @param {number} positives @param {number} negatives */
  const ratio = (positives, negatives) =>
    negatives && state.positives ? positives / state.positives / (negatives / state.negatives) : null;
  return [ratio(fn, tn), ratio(rp, rn), ratio(tp, fp)];
}
