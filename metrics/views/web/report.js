/** Starts a saved report: the same blocks as on the page, with no server behind it. */

import { BlockView } from "./block_view.js";
import { h } from "./dom.js";

/** A notebook keeps a copy with each explorer, so there it comes compressed. */
async function unpackedPlotly() {
  const packed = atob(document.getElementById("plotly").textContent);
  const bytes = Uint8Array.from(packed, (letter) => letter.charCodeAt(0));
  const source = await new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).text();
  document.head.append(h("script", {}, source));
  return window.Plotly;
}

const view = new BlockView(document.getElementById("blocks"), Promise.resolve(window.Plotly ?? unpackedPlotly()));
view.show(JSON.parse(document.getElementById("scene").textContent));

matchMedia("(prefers-color-scheme: dark)").onchange = () => view.redraw();

// The frame in a notebook asks once it listens, and then follows this height.
window.onmessage = ({ source }) => {
  if (source !== parent) return;
  const tellHeight = () => parent.postMessage({ cutlineHeight: document.body.offsetHeight }, "*");
  new ResizeObserver(tellHeight).observe(document.body);
};

// Charts are drawn to a size, so the page takes its printed width just before it is printed.
let closed = /** @type {HTMLDetailsElement[]} */ ([]);
window.onbeforeprint = () => {
  closed = [...document.querySelectorAll("details")].filter((fold) => !fold.open);
  for (const fold of closed) fold.open = true;
  document.documentElement.classList.add("is-paper");
  view.redraw();
};
window.onafterprint = () => {
  for (const fold of closed) fold.open = false;
  document.documentElement.classList.remove("is-paper");
  view.redraw();
};
