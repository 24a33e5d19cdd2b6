/** Every metric with its meaning, its interval and the two dumb models beside it. */

import { card, downloadButton, h, saveCsv, scrolling, setText } from "./dom.js";
import { decimal, percent } from "./format.js";
import { rates } from "./rates.js";

/** @import { Host } from "./chart.js" */
/** @import { MetricRow } from "./models.js" */
/** @import { Estimate } from "./rates.js" */

/** @param {Host} host @param {MetricRow[]} rows @param {string} majority The largest class. */
export function metricTable({ state }, rows, majority) {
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
