/** The cases as dots. "Caught" lies where the frames "really positive" and "flagged" overlap. */

import { downloadMenu, h, save } from "./dom.js";
import { shortened, whole } from "./format.js";
import { scaled, some } from "./sentences.js";

/** @import { Host } from "./chart.js" */
/** @import { Outcomes } from "./threshold_state.js" */
/** @import { Words } from "./models.js" */

/**
 * Solid dots are real positives, rings are not; orange is a mistake.
 * @type {{key: keyof Outcomes, name: string, short?: string, one?: string, colour: string, isRing?: boolean}[]}
 */
const GROUPS = [
  { key: "fn", name: "missed", colour: "--cl-wrong" },
  { key: "rp", name: "for review", short: "review", colour: "--cl-review" },
  { key: "tp", name: "caught", colour: "--cl-right" },
  { key: "fp", name: "false alarms", one: "false alarm", colour: "--cl-wrong", isRing: true },
  { key: "rn", name: "for review", short: "review", colour: "--cl-review", isRing: true },
  { key: "tn", name: "correctly cleared", short: "cleared", colour: "--cl-negative", isRing: true },
];
const MOST_DOTS = 1200;
const UNITS = Array.from({ length: 45 }, (_, step) => [1, 2, 5][step % 3] * 10 ** Math.floor(step / 3));

/** @param {SVGElement} element @param {Record<string, string | number>} attributes */
function setAttributes(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
}

/** @param {string} tag @param {Record<string, string | number>} attributes @param {string} [text] */
function svg(tag, attributes, text) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  setAttributes(element, attributes);
  if (text != null) element.textContent = text;
  return element;
}

/**
 * How many cases a dot stands for: enough to fit the scale, but never so many that the positives vanish.
 * @param {number} scale
 * @param {number} positives
 */
function casesPerDot(scale, positives) {
  /** @param {number} unit */
  const hidesPositives = (unit) => positives > 0 && positives / unit < 8;
  return UNITS.find((unit, step) => scale / unit <= MOST_DOTS || hidesPositives(UNITS[step + 1])) ?? UNITS.at(-1);
}

/**
 * @param {Outcomes} real
 * @param {boolean} hasBand
 * @param {Words} words
 * @param {number} width
 * @param {number} height
 * @param {number} em
 */
function picture(real, hasBand, words, width, height, em) {
  const groups = GROUPS.filter(({ colour }) => hasBand || colour !== "--cl-review");
  const [last, caught] = [groups.length - 1, groups.findIndex(({ key }) => key === "tp")];
  const counts = scaled(real, words.scale);
  const unit = casesPerDot(words.scale, counts.tp + counts.rp + counts.fn);
  const isNarrow = width < 9 * groups.length * em;
  const narrowest = Math.min((isNarrow ? 5 : 7.4) * em, (width - 4) / groups.length);
  // Text is sized for the widest of system fonts, which a report uses.
  const pad = (isNarrow ? 0.35 : 0.8) * em;
  const text = isNarrow ? Math.min(0.72 * em, (narrowest - 1.5 * pad) / 6.1) : em;
  const [top, bottom] = [5.1 * em, height - 2.3 * em];
  // The pitch allows for the widest arrangement, so that dots keep their size as the slider moves.
  const room = width - last * narrowest - 2 * pad - 4;
  const dotCount = Math.min(words.scale / unit, MOST_DOTS);
  let rows = Math.ceil((bottom - top) / (1.7 * em));
  while (rows < 200 && (Math.ceil(dotCount / rows) + 1) * ((bottom - top) / rows) > room) rows += 1;
  const pitch = (bottom - top) / rows;

  /** @type {SVGElement[]} */
  const parts = [];
  const edges = [2];
  groups.forEach(({ key, name, one, short, colour, isRing }, index) => {
    const left = edges[index];
    const wanted = Math.round(counts[key] / unit);
    const free = width - 2 - left - (last - index) * narrowest - 2 * pad;
    const drawn = Math.min(wanted, Math.max(Math.floor(free / pitch), 1) * rows);
    edges.push(left + Math.max(narrowest, Math.ceil(drawn / rows) * pitch + 2 * pad));
    // A small group fills its rows first, and reads as a cluster instead of a thin column.
    const columns = Math.max(Math.ceil(drawn / rows), Math.min(Math.floor((narrowest - 2 * pad) / pitch), 5), 1);
    const isSpeck = wanted === 0 && real[key] > 0;
    // A tiled pattern, because a thousand separate dots cannot be painted every frame.
    const [x, count, id] = [left + pad, isSpeck ? 1 : drawn, `cl-dot-${key}`];
    /** @param {string} variable @param {number} size */
    const circle = (variable, size) =>
      svg("circle", { cx: pitch / 2, cy: pitch / 2, r: (pitch * size) / 2, style: `fill: var(${variable})` });
    const pattern = svg("pattern", { id, x, y: top, width: pitch, height: pitch, patternUnits: "userSpaceOnUse" });
    pattern.append(circle(colour, isSpeck ? 0.35 : 0.8));
    if (isRing && !isSpeck) pattern.append(circle("--cl-surface", key === "fp" ? 0.38 : 0.56));
    const fullRows = Math.floor(count / columns);
    /** @param {number} row @param {number} across @param {number} down */
    const tiles = (row, across, down) =>
      svg("rect", { x, y: top + row * pitch, width: across * pitch, height: down * pitch, fill: `url(#${id})` });
    parts.push(pattern, tiles(0, columns, fullRows), tiles(fullRows, count % columns, 1));
    const label = counts[key] === 1 && one ? one : (isNarrow && short) || name;
    const number = counts[key] ? whole(counts[key]) : real[key] ? "<1" : "0";
    const right = index === last ? width : edges[index + 1];
    const size = Math.min(1.35 * text, (right - left - 1.5 * pad) / (0.64 * number.length));
    parts.push(
      svg("text", { x: left + pad, y: top - 1.55 * em, "font-size": size, "font-weight": 680 }, number),
      svg("text", { x: left + pad, y: top - 0.45 * em, "font-size": text }, label),
    );
    if (drawn < wanted) {
      const corner = { x: index === last ? right : right - pad, y: bottom + 0.9 * em };
      parts.push(svg("text", { ...corner, "text-anchor": "end", "font-size": 0.75 * text }, "not all drawn"));
    }
  });

  /**
   * @param {number} from
   * @param {number} to
   * @param {number} y
   * @param {number} tall
   * @param {string} colour
   * @param {string} dash
   */
  const frame = (from, to, y, tall, colour, dash) =>
    svg("rect", {
      x: edges[from],
      y,
      width: edges[to] - edges[from],
      height: tall,
      rx: 0.7 * em,
      fill: "none",
      "stroke-width": 2,
      "stroke-dasharray": dash,
      style: `stroke: var(${colour})`,
    });
  /** @param {number} x @param {number} y @param {string} colour @param {string} content */
  const caption = (x, y, colour, content) =>
    svg("text", { x, y, "font-size": text, "font-weight": 650, style: `fill: var(${colour})` }, content);
  const positives = some(counts.tp + counts.rp + counts.fn, real.tp + real.rp + real.fn);
  const letters = Math.floor((edges[caught + 1] - 2 * pad) / (0.54 * text)) - `Really : ${positives}`.length;
  // A name that is shortened would lose its closing quote.
  const name = words.positive.length > letters ? words.positive.replace(/^“|”$/g, "") : words.positive;
  const really = `Really ${shortened(name, Math.max(letters, 10))}: ${positives}`;
  const flagged = `Flagged: ${some(counts.tp + counts.fp, real.tp + real.fp)}`;
  const perDot = unit === 1 ? `one ${shortened(words.case[0], 14)}` : `${whole(unit)} ${shortened(words.case[1], 14)}`;
  const key = { x: width, y: 1.1 * em, "text-anchor": "end", "font-size": 0.85 * text, style: "fill: var(--cl-muted)" };
  parts.push(
    frame(0, caught + 1, 2, bottom + 0.35 * em, "--cl-positive", "none"),
    frame(caught, caught + 2, 2 * em, height - 2 * em - 2, "--cl-ink", "7 5"),
    caption(edges[0] + pad, 1.45 * em, "--cl-positive", really),
    caption(edges[caught] + pad, height - 0.6 * em, "--cl-ink", flagged),
    svg("text", key, `Each dot is ${perDot}`),
  );
  return parts;
}

/** @param {Host} host @param {Words} words */
export function dots(host, words) {
  const overlap = `those caught lie inside both "really ${words.positive}" and "flagged"`;
  const drawing = svg("svg", { role: "img", "aria-label": `The same ${words.case[1]} as dots: ${overlap}.` });
  const element = h("div.cl-dots", { "data-testid": "dots" }, drawing);
  /** @type {[width: number, height: number, em: number] | null} */
  let size = null;
  const paint = () =>
    size && drawing.replaceChildren(...picture(host.state.outcomes, Boolean(host.state.low), words, ...size));
  const draw = () => {
    size = element.clientWidth
      ? [element.clientWidth, element.clientHeight, parseFloat(getComputedStyle(element).fontSize)]
      : null;
    if (size) drawing.setAttribute("viewBox", `0 0 ${size[0]} ${size[1]}`);
    paint();
  };
  const observer = new ResizeObserver(draw);
  observer.observe(element);
  const destroy = () => {
    observer.disconnect();
    host.charts.delete(chart);
  };
  const chart = { element, draw, destroy };
  host.charts.add(chart);
  host.state.watch(element, paint);
  const formats = { PNG: () => download(drawing, size, "png"), SVG: () => download(drawing, size, "svg") };
  return { element, button: downloadMenu("Cases as dots", formats) };
}

/**
 * An image has no theme, so the colours are written into a copy.
 * @param {SVGElement} drawing
 * @param {number[]} size
 * @param {"png" | "svg"} format
 */
async function download(drawing, size, format) {
  const copy = /** @type {SVGElement} */ (drawing.cloneNode(true));
  const [originals, copies] = [drawing, copy].map((each) => each.querySelectorAll("text, [style]"));
  originals.forEach((part, index) => {
    const { fill, stroke, fontFamily } = getComputedStyle(part);
    copies[index].setAttribute("style", `fill: ${fill}; stroke: ${stroke}; font-family: ${fontFamily}`);
  });
  const [width, height] = size.map((length) => length + 40);
  const fill = getComputedStyle(drawing.closest(".cl-card")).backgroundColor;
  copy.prepend(svg("rect", { x: -20, y: -20, width, height, fill }));
  setAttributes(copy, { width, height, viewBox: `-20 -20 ${width} ${height}` });
  const url = `data:image/svg+xml,${encodeURIComponent(new XMLSerializer().serializeToString(copy))}`;
  save(format === "svg" ? url : await asPng(url, 2 * width, 2 * height), "cases as dots", format);
}

/** @param {string} src @param {number} width @param {number} height @returns {Promise<string>} */
async function asPng(src, width, height) {
  const [image, canvas] = [h("img", { src }), h("canvas", { width, height })];
  await image.decode();
  canvas.getContext("2d").drawImage(image, 0, 0, width, height);
  return canvas.toDataURL("image/png");
}
