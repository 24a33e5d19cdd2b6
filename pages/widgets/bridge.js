/** Runs a BlockView inside Streamlit. */

/** @import { Plotly, Send } from "../../metrics/views/web/chart.js" */
/** @import { BlockView } from "../../metrics/views/web/block_view.js" */

/** @typedef {{key: string, scripts: string, scene: string, handled: number}} ComponentData See `component.py`. */
/** @typedef {HTMLElement & {key?: string, view?: Promise<BlockView> | null}} ComponentRoot */

/** @param {string} scripts @returns {Promise<Plotly>} */
function loadPlotly(scripts) {
  window.cutlinePlotly ??= new Promise((resolve, reject) => {
    const onload = () => resolve(window.Plotly);
    const src = `${scripts}plotly.min.js`;
    document.head.append(Object.assign(document.createElement("script"), { src, onload, onerror: reject }));
  });
  return window.cutlinePlotly;
}

/** @param {{data: ComponentData, parentElement: ParentNode}} component */
export default function ({ data, parentElement }) {
  const root = /** @type {ComponentRoot} */ (parentElement.querySelector(".cl-stage"));
  if (root.key !== data.key) {
    root.view?.then((view) => view.destroy());
    root.replaceChildren();
    Object.assign(root, { key: data.key, view: null });
  }
  // A dialog is drawn outside the app's element, and would take the light colours in a dark theme.
  const dialog = /** @type {HTMLElement | null} */ (root.closest("[role=dialog]"));
  dialog?.style.setProperty("color-scheme", getComputedStyle(document.querySelector(".stApp")).colorScheme);
  const scripts = new URL(data.scripts, location.href).href;
  /** @type {Send} */
  const send = (name, value) => window.cutlineOutbox.send(data.key, name, value);
  root.view ??= import(`${scripts}block_view.js`).then(
    ({ BlockView }) => new BlockView(root, loadPlotly(scripts), send),
  );
  root.view.then((view) => {
    if (root.key !== data.key) return;
    // A scene made before the latest event arrived holds a threshold that the user has left behind.
    view.show(JSON.parse(data.scene), data.handled >= (window.cutlineOutbox?.sent ?? 0));
  });
  return () => root.view.then((view) => view.destroy());
}
