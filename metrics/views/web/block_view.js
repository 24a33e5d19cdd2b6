/** Shows the blocks that Python describes (`views/blocks.py`), on the page or in a saved report. */

import { Chart } from "./chart.js";
import { confidence } from "./confidence.js";
import { card, h } from "./dom.js";
import { explorer, explorerDetail } from "./explorer.js";
import { counted } from "./format.js";
import { heatmap } from "./heatmap.js";
import { matched } from "./matched.js";
import { presentButton, story, suggestion } from "./story.js";
import { table } from "./table.js";
import { ThresholdState } from "./threshold_state.js";
import { tour } from "./tour.js";

/** @import { Host, Plotly, Send } from "./chart.js" */
/** @import { AnswerBlock, Block, FactsBlock, FigureBlock, FoldBlock, NotesBlock, Scene } from "./models.js" */

/**
 * Python's name for a view is all that ties it to its model.
 * @type {Record<string, (host: Host, model: any, initial: any) => HTMLElement>}
 */
const LIVE = { confidence, explorer, explorerDetail, heatmap, matched, presentButton, story, suggestion, tour };

/** @param {Host} host @param {NotesBlock} block */
function notes(host, { texts, shown, actions }) {
  /** @param {string[]} action */
  const link = ([event, caption]) =>
    h("button.cl-link", { type: "button", onclick: () => host.send(event, true) }, caption);
  const all = texts.map((text, index) => h("p", {}, text, " ", host.send && actions[index] && link(actions[index])));
  const rest = all.splice(shown);
  const more =
    rest.length > 0 && h("details", {}, h("summary", {}, counted(rest.length, ["more note", "more notes"])), rest);
  return h("div.cl-note.cl-notes", { hidden: all.length === 0, "data-testid": "notes" }, h("div", {}, all), more);
}

/** @param {AnswerBlock} block @param {HTMLElement[]} support */
function answer({ question, text, details }, support) {
  const asked = question && h("p.cl-question", {}, question);
  const paragraphs = details.map((detail) => h("p.cl-detail", {}, detail));
  return h("section.cl-card.cl-answer", {}, asked, h("h2.cl-headline", {}, text), paragraphs, support);
}

/** @param {FactsBlock["facts"][number]} fact */
function fact({ label, text, sub }) {
  return h("div", {}, h("dt", {}, label), h("dd", {}, text, sub && h("small", {}, sub)));
}

/** @param {Host} host @param {FigureBlock} block */
function figureCard(host, { title, caption, figure, height }) {
  const chart = new Chart(host, { title, description: caption || title, figure: () => structuredClone(figure) });
  chart.element.style.height = `${height}px`;
  return card(title, [chart.button], caption && h("p.cl-detail", {}, caption), chart.element);
}

export class BlockView {
  /** @type {{json: string, element: HTMLElement}[]} */
  #shown = [];
  /** @type {Block[]} */
  #blocks = [];
  #table = "";
  #ink = "";
  /** @type {Set<string>} */
  #openFolds = new Set();

  /** @param {HTMLElement} root @param {Promise<Plotly>} plotly @param {Send} [send] */
  constructor(root, plotly, send) {
    this.root = root;
    /** @type {Host} */
    this.host = { root, plotly, send, charts: new Set(), memory: {} };
    root.classList.add("cl", "cl-stack");
  }

  /**
   * Only blocks that changed are rebuilt.
   * @param {Scene} scene
   * @param {boolean} [isCurrent] False if the user has acted since it was made.
   */
  show({ blocks, table: thresholdTable, state: upper, lower }, isCurrent = true) {
    const { host } = this;
    const signature = JSON.stringify(thresholdTable);
    if (signature !== this.#table) {
      host.state = thresholdTable && new ThresholdState(thresholdTable, upper, host.send);
      host.state?.receiveBand(lower);
      if (host.state) host.state.onBand = () => this.#rebuild();
      this.#clearFrom(0);
    } else if (isCurrent && host.state) {
      host.state.receive(upper);
      if (host.state.receiveBand(lower)) this.#clearFrom(0);
    }
    this.#table = signature;
    this.#draw(blocks);
  }

  /** Every live part takes another shape with a review band. */
  #rebuild() {
    const focused = document.activeElement?.getAttribute("data-testid");
    for (const each of this.#shown) if (each.json.includes('"type":"Live"')) each.json = "";
    this.#draw(this.#blocks);
    const successor = focused && this.root.querySelector(`[data-testid="${focused}"]`);
    if (successor instanceof HTMLElement) successor.focus({ preventScroll: true });
  }

  /** @param {Block[]} blocks */
  #draw(blocks) {
    this.#blocks = blocks;
    blocks.forEach((block, index) => {
      const [json, old] = [JSON.stringify({ ...block, initial: null }), this.#shown[index]];
      if (old?.json === json) return;
      const element = this.#build(block);
      if (old) old.element.replaceWith(element);
      else this.root.append(element);
      this.#shown[index] = { json, element };
    });
    this.#clearFrom(blocks.length);

    const ink = getComputedStyle(this.root).color;
    if (this.#ink && ink !== this.#ink) this.redraw();
    this.#ink = ink;
  }

  /** After a change of theme or paper. */
  redraw() {
    for (const chart of this.host.charts) chart.draw();
  }

  destroy() {
    for (const chart of this.host.charts) chart.destroy();
  }

  /** @param {number} index */
  #clearFrom(index) {
    for (const { element } of this.#shown.splice(index)) element.remove();
    for (const chart of this.host.charts) if (!chart.element.isConnected) chart.destroy();
    this.host.state?.prune();
  }

  /** @param {Block} block @returns {HTMLElement} */
  #build(block) {
    const { host } = this;
    const inner = "blocks" in block ? block.blocks.map((each) => this.#build(each)) : [];
    switch (block.type) {
      case "Answer":
        return answer(block, inner);
      case "Text":
        return h(block.tone ? `p.cl-note.is-${block.tone}` : "p.cl-detail", {}, block.text);
      case "Notes":
        return notes(host, block);
      case "Heading":
        return h("h2.cl-heading", {}, block.text);
      case "Facts":
        return h("dl.cl-facts", {}, block.facts.map(fact));
      case "Table":
        return table(host, block);
      case "Figure":
        return figureCard(host, block);
      case "Row": {
        const widths = block.widths.map((width) => `${width}fr`).join(" ");
        return h("div.cl-row", { style: widths ? `--cl-widths: ${widths}` : null }, inner);
      }
      case "Fold":
        return this.#fold(block, inner);
      case "Live":
        return LIVE[block.view](host, block.model, block.initial);
    }
  }

  /** @param {FoldBlock} block @param {HTMLElement[]} content */
  #fold({ title }, content) {
    const open = this.#openFolds.has(title);
    const fold = h("details.cl-fold", { open }, h("summary", {}, title), h("div.cl-stack", {}, content));
    fold.ontoggle = () => this.#openFolds[fold.open ? "add" : "delete"](title);
    return fold;
  }
}
