/** A Plotly chart in the page's colours, with a layer on top for what moves every frame. */

import { downloadMenu, h, save, saveCsv } from "./dom.js";

/** @import { ThresholdState } from "./threshold_state.js" */
/** @import { CsvRows } from "./dom.js" */
/** @import { HeatmapSettings } from "./heatmap.js" */

/** @typedef {{data: object[], layout: Record<string, any>}} Figure Colours may be "var(--cl-…)". */
/** @typedef {(name: string, value: unknown) => void} Send Tells Python of an event. */
/** @typedef {{x: string, y: string}} ClickedPoint */

/**
 * @typedef {object} Plotly The part of it that is used.
 * @property {(plot: HTMLElement, data: object[], layout: object, config: object) => Promise<unknown>} react
 * @property {(figure: Figure, options: object) => Promise<string>} toImage
 * @property {(plot: HTMLElement) => void} purge
 */

/**
 * @typedef {object} Plot What Plotly adds to an element that it has drawn in.
 * @property {(name: string) => void} removeAllListeners
 * @property {(name: string, listener: (event: {points: ClickedPoint[]}) => void) => void} on
 */

/**
 * @typedef {object} Host What the blocks of one BlockView share.
 * @property {HTMLElement} root
 * @property {Promise<Plotly>} plotly
 * @property {Set<Pick<Chart, "element" | "destroy"> & {draw: () => void}>} charts
 * @property {{heatmap?: HeatmapSettings, tourStep?: number}} memory Outlasts the rebuilding of a block.
 * @property {Send} [send] Absent in a report.
 * @property {ThresholdState | null} [state]
 */

export const MARGIN = { l: 56, r: 14, t: 10, b: 46 };
const CONFIG = { displayModeBar: false, showSendToCloud: false, doubleClick: false, showTips: false };
const INK = "var(--cl-ink)";
const MUTED = "var(--cl-muted)";
const DATA_KEYS = ["x", "y", "z", "text", "customdata"];

/**
 * Plotly reads some HTML in its text.
 * @param {string} text
 */
export const plotlyText = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

/**
 * For a layout's `meta`: what to show when the pointer rests on a shortened label.
 * @param {string[]} short
 * @param {string[]} names
 */
export const wholeNames = (short, names) =>
  Object.fromEntries(short.map((name, at) => [plotlyText(name), name !== names[at] && names[at]]));

/** @param {string} title @param {object} [more] */
export const shareAxis = (title, more) => ({
  title: { text: title },
  range: [-0.015, 1.015],
  tickformat: ".0%",
  dtick: 0.25,
  ...more,
});

export class Chart {
  /** @type {Map<string, string>} */
  #colours = new Map();
  #drawnSize = "";
  /** @type {((point: ClickedPoint) => void) | undefined} */
  onPoint;
  /** @type {Plotly | undefined} Once it has loaded. */
  #plotly;

  /**
   * @param {Host} host
   * @param {object} options
   * @param {string} options.title
   * @param {string} options.description For screen readers.
   * @param {() => Figure} options.figure
   * @param {(figure: Figure) => Figure} [options.still] Adds what the top layer shows, for a saved image.
   * @param {() => CsvRows} [options.rows] Its points under a header, to download as CSV.
   */
  constructor(host, { title, description, figure, still = (same) => same, rows }) {
    this.host = host;
    this.title = title;
    this.figure = figure;
    this.still = still;
    this.plot = h("div.cl-plot", { role: "img", "aria-label": description });
    this.layer = h("div.cl-layer");
    this.element = h("div.cl-chart", {}, this.plot, this.layer);
    const images = { PNG: () => this.download("png"), SVG: () => this.download("svg") };
    this.button = downloadMenu(title, rows ? { ...images, CSV: () => saveCsv(title, rows()) } : images);
    this.observer = new ResizeObserver(() => this.#size() !== this.#drawnSize && this.draw());
    this.observer.observe(this.element);
    host.charts.add(this);
  }

  /**
   * Fix the plot area, so that the top layer lies exactly on it at any size.
   * @param {typeof MARGIN} margin
   */
  withLayer(margin = MARGIN) {
    this.margin = margin;
    this.layer.style.inset = `${margin.t}px ${margin.r}px ${margin.b}px ${margin.l}px`;
    return this;
  }

  /** @param {string} variable "var(--cl-…)" @returns {string} The colour in the present theme. */
  colour(variable) {
    if (!this.#colours.has(variable)) {
      this.layer.style.outlineColor = variable;
      this.#colours.set(variable, getComputedStyle(this.layer).outlineColor);
    }
    return this.#colours.get(variable);
  }

  async draw() {
    this.#plotly ??= await this.host.plotly;
    if (!this.element.clientWidth) return;
    this.#drawnSize = this.#size();
    this.#colours.clear();
    const { data, layout } = this.#themed(this.figure());
    const size = { width: this.element.clientWidth, height: this.element.clientHeight };
    await this.#plotly.react(this.plot, data, { ...layout, ...size }, CONFIG);
    this.#addWholeNames(layout.meta ?? {});
    const plot = /** @type {HTMLDivElement & Plot} */ (this.plot);
    plot.removeAllListeners("plotly_click");
    plot.on("plotly_click", ({ points }) => this.onPoint?.(points[0]));
  }

  /** @param {ReturnType<typeof wholeNames>} names */
  #addWholeNames(names) {
    for (const label of this.plot.querySelectorAll("text")) {
      const short = label.dataset.unformatted;
      const whole = short != null && Object.hasOwn(names, short) && names[short];
      if (!whole || label.parentNode.querySelector("title")) continue;
      label.style.pointerEvents = "all";
      const tooltip = document.createElementNS(label.namespaceURI, "title");
      tooltip.textContent = whole;
      label.parentNode.prepend(tooltip);
    }
  }

  /** @param {"png" | "svg"} format */
  async download(format) {
    const { data, layout } = this.#themed(this.still(this.figure()));
    const { t, r, l, b } = layout.margin;
    const margin = { ...layout.margin, t: t + 60, r: r + 16, l: l + 12, b: b + 12 };
    const font = { size: 20, color: this.colour(INK) };
    const title = { text: plotlyText(this.title), x: 0.02, y: 0.97, yanchor: "top", font };
    const slide = { ...layout, margin, title, paper_bgcolor: this.colour("var(--cl-surface)") };
    const height = Math.max(520, this.element.clientHeight);
    const size = { format, width: 800, height, scale: format === "png" ? 2 : 1 };
    save(await (await this.host.plotly).toImage({ data, layout: slide }, size), this.title, format);
  }

  destroy() {
    this.observer.disconnect();
    this.#plotly?.purge(this.plot);
    this.host.charts.delete(this);
  }

  #size() {
    return `${this.element.clientWidth}x${this.element.clientHeight}`;
  }

  /** @param {Figure} figure @returns {Figure} */
  #themed({ data, layout }) {
    /** @param {{title?: object}} own */
    const axis = (own = {}) => ({
      fixedrange: true,
      zeroline: false,
      gridcolor: "var(--cl-grid)",
      automargin: !this.margin,
      ...own,
      title: { standoff: 8, font: { size: 13 }, ...own.title },
    });
    const full = {
      paper_bgcolor: "rgba(0,0,0,0)",
      plot_bgcolor: "rgba(0,0,0,0)",
      dragmode: false,
      showlegend: false,
      hovermode: "closest",
      font: { family: getComputedStyle(this.element).fontFamily, size: 13, color: MUTED },
      hoverlabel: { bgcolor: "var(--cl-surface)", bordercolor: "var(--cl-border)", font: { color: INK } },
      legend: { orientation: "h", x: 0, y: 1.02, yanchor: "bottom", font: { color: INK } },
      margin: this.margin ? { ...this.margin, autoexpand: false } : MARGIN,
      ...layout,
      xaxis: axis(layout.xaxis),
      yaxis: axis(layout.yaxis),
    };
    return /** @type {Figure} */ (this.#resolved({ data, layout: full }, ""));
  }

  /**
   * Only settings named after colours are looked at, so a class called "var(--x)" is left alone.
   * @param {unknown} value
   * @param {string} key
   * @returns {unknown}
   */
  #resolved(value, key) {
    if (typeof value === "string") return /color/.test(key) && value.startsWith("var(") ? this.colour(value) : value;
    if (Array.isArray(value)) return DATA_KEYS.includes(key) ? value : value.map((item) => this.#resolved(item, key));
    if (value === null || typeof value !== "object") return value;
    return Object.fromEntries(Object.entries(value).map(([name, item]) => [name, this.#resolved(item, name)]));
  }
}

/**
 * Put a marker at shares of the plot area, counted from the bottom left.
 * @param {HTMLElement} marker
 * @param {number | null} x
 * @param {number | null} y
 */
export function place(marker, x, y) {
  marker.hidden = x == null || y == null;
  marker.style.transform = `translate(${(x ?? 0) * 100}cqw, ${(1 - (y ?? 0)) * 100}cqh)`;
}

/** @param {number | null} value @param {number[]} range @returns {number | null} */
export const along = (value, [low, high]) =>
  value == null ? null : Math.min(Math.max((value - low) / (high - low), 0), 1);
