/** One slider that moves every model to the same workload, or the same recall. */

import { h, scrolling, setText } from "./dom.js";
import { form, howMany, percent } from "./format.js";
import { fillTrack } from "./slider.js";
import { nearest } from "./threshold_state.js";

/** @import { Host } from "./chart.js" */
/** @import { MatchedModel } from "./models.js" */

/** @param {Host} host @param {MatchedModel} model @param {number} start */
export function matched(host, { terms, targets, positives, cases, isWeighted, models }, start) {
  const isWorkload = terms === "workload";
  const sentence = h("p.cl-lead", { "data-testid": "matched-sentence" });
  const rows = models.map(() => ({
    bar: h("i"),
    cells: Array.from({ length: 5 }, (_, column) => h(column ? "td" : "td.is-strong")),
  }));
  /** @param {number} count */
  const some = (count, hedge = "≈") => howMany(count, isWeighted, hedge);
  let timer = 0;
  const range = h("input.cl-range", {
    type: "range",
    min: 0,
    max: targets.length - 1,
    "data-testid": "matched-slider",
    "aria-label": isWorkload ? "Cases flagged" : "Cases caught",
    oninput: () => show(),
    onchange() {
      clearTimeout(timer);
      timer = setTimeout(() => host.send?.("target", targets[range.valueAsNumber]), 150);
    },
  });
  range.value = String(nearest(targets, start));

  function show() {
    const at = Number(range.value);
    const target = targets[at];
    const about = some(target, "about ");
    const text = isWorkload
      ? `Each model may flag ${about} ${form(target, ["case", "cases"])}, ${percent(target / cases)} of all.`
      : `Each model must catch ${about} of ${some(positives, "")}, a recall of ${percent(target / positives)}.`;
    setText(sentence, text);
    range.setAttribute("aria-valuetext", text);
    fillTrack(range);
    const mostAlarms = Math.max(...models.map(({ fp }) => fp[at])) || 1;
    models.forEach(({ threshold, tp, fp }, index) => {
      const [first, second] = isWorkload ? [tp[at], fp[at]] : [fp[at], tp[at]];
      const flagged = first + second;
      const precision = percent(flagged ? tp[at] / flagged : null);
      const texts = [some(first), some(second), some(flagged), precision, String(threshold[at])];
      const { bar, cells } = rows[index];
      for (const [column, cell] of cells.entries()) setText(cell, texts[column]);
      const width = (100 * first) / (isWorkload ? positives : mostAlarms);
      bar.style.cssText = `width: ${width}%; background: var(--cl-${isWorkload ? "right" : "wrong"})`;
    });
  }
  show();
  const [first, second] = isWorkload ? ["Caught", "False alarms"] : ["False alarms", "Caught"];
  const columns = ["Model", first, second, "Flagged", "Precision", "Threshold"];
  const headings = columns.map((name, column) => h("th", { scope: "col", colspan: column === 1 && 2 }, name));
  const lines = rows.map(({ bar, cells }, index) => {
    const name = h("th", { scope: "row" }, models[index].name);
    return h("tr", {}, name, h("td.cl-bar-cell", {}, h("div.cl-meter", {}, bar)), cells);
  });
  const head = h("thead", {}, h("tr", {}, headings));
  const table = h("table.cl-table.cl-matched", { "data-testid": "matched" }, head, h("tbody", {}, lines));
  return h("section.cl-card", {}, sentence, range, scrolling("Models on equal terms", table));
}
