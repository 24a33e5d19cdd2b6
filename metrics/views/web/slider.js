/** The threshold slider, and the box in which a threshold can be typed. */

import { h, setText } from "./dom.js";
import { nearest } from "./threshold_state.js";

/** @import { ThresholdState } from "./threshold_state.js" */

/**
 * @typedef {object} SliderOptions
 * @property {string} label
 * @property {string} testId
 * @property {boolean} [isReversed] More is flagged to the right.
 */

/** @type {Record<string, number>} */
const ARROWS = { ArrowRight: 1, ArrowUp: 1, ArrowLeft: -1, ArrowDown: -1 };

/** @param {HTMLInputElement} range */
const filledShare = (range) => Number(range.value) / (Number(range.max) || 1);

/** @param {HTMLInputElement} range Colour its track up to the thumb. */
export function fillTrack(range) {
  range.style.setProperty("--cl-filled", String(filledShare(range)));
}

/**
 * With a review band it has a second handle.
 * @param {ThresholdState} state
 * @param {SliderOptions} options
 */
export function slider(state, options) {
  const upper = handle(state, options);
  if (!state.low) return upper;
  const testId = options.testId === "threshold-slider" ? "clear-below-slider" : `${options.testId}-lower`;
  const lower = handle(state.low, { ...options, label: "Where review begins", testId, doing: "not cleared" });
  const band = h("i");
  state.watch(band, () => {
    const [from, to] = [lower, upper].map(filledShare).sort((a, b) => a - b);
    band.style.clipPath = `inset(0 calc(${100 * (1 - to)}% + 11px) 0 calc(${100 * from}% + 11px))`;
  });
  return h("div.cl-handles", {}, upper, h("div.cl-band", {}, band), lower);
}

/** @param {ThresholdState} state @param {SliderOptions & {doing?: string}} options */
function handle(state, { label, testId, isReversed = false, doing = "flagged" }) {
  const { position } = state.stops;
  const end = position.at(-1);
  /** @param {number} place */
  const oriented = (place) => (isReversed ? end - place : place);
  /** @type {number | null} */
  let ownStop = null;
  const release = () => {
    state.isHeld = false;
    state.commit();
  };
  const range = h("input.cl-range", {
    type: "range",
    min: 0,
    max: end,
    step: 1,
    "aria-label": label,
    "data-testid": testId,
    oninput() {
      ownStop = nearest(position, oriented(Number(range.value)));
      state.moveTo(ownStop);
      ownStop = null;
    },
    onpointerdown: () => {
      state.isHeld = true;
    },
    onpointerup: release,
    onpointercancel: release,
    onblur: release,
    onkeydown(event) {
      if (!(event.key in ARROWS)) return;
      event.preventDefault();
      state.step(ARROWS[event.key] * (isReversed ? -1 : 1));
    },
  });
  state.watch(range, () => {
    const isOwnMove = ownStop != null && state.stops.threshold[ownStop] === state.threshold;
    if (!isOwnMove) range.value = String(oriented(position[state.index]));
    fillTrack(range);
    range.setAttribute(
      "aria-valuetext",
      `${state.threshold}: ${state.howMany(state.point.tp + state.point.fp)} ${doing}`,
    );
  });
  return range;
}

/**
 * The slider's scale is uneven, so a few thresholds are written under it.
 * @param {ThresholdState} state
 */
export function scale({ stops: { position, threshold } }) {
  const end = position.at(-1);
  /** @param {number} share */
  const simplestNear = (share) => {
    /** @param {number} index */
    const distance = (index) => Math.abs(position[index] / end - share);
    const close = [...position.keys()].filter((index) => distance(index) < 0.035);
    /** @param {number} index */
    const length = (index) => String(threshold[index]).replace(/^-?[0.]*|\./g, "").length;
    return close.sort((a, b) => length(a) - length(b) || distance(a) - distance(b))[0];
  };
  const isShort = position.length <= 12;
  const marks = isShort ? [...position.keys()] : [0, 0.2, 0.4, 0.6, 0.8, 1].map(simplestNear);
  const labels = marks
    .filter((index) => index != null && String(threshold[index]).length < 9)
    .map((index) => {
      const text = isShort && index === position.length - 1 ? "none" : String(threshold[index]);
      return h("span", { style: `left: ${(100 * position[index]) / end}%` }, text);
    });
  return h("div.cl-scale", { "aria-hidden": "true" }, labels);
}

/** @param {ThresholdState} state @param {string} testId @returns {{box: HTMLElement, message: HTMLElement}} */
export function typedThreshold(state, testId) {
  const message = h("p.cl-message", { role: "status" });
  const box = h("input.cl-threshold", {
    type: "text",
    autocomplete: "off",
    spellcheck: "false",
    "data-testid": testId,
    onchange() {
      // A comma is a decimal mark, except where it could also separate thousands.
      const text = box.value.trim().replace("−", "-");
      const threshold = /^-?[1-9]\d{0,2},\d{3}$/.test(text) || !text ? NaN : Number(text.replace(",", "."));
      if (!Number.isFinite(threshold)) {
        box.value = String(state.threshold);
        setText(message, "Type a plain number, such as 0.25.");
      } else if (!state.choose(threshold)) {
        setText(
          message,
          `This report holds no counts for ${threshold}, so the nearest threshold that it does hold is shown.`,
        );
      }
    },
  });
  state.watch(box, () => {
    if (!state.isWaiting) box.value = String(state.threshold);
    box.classList.toggle("is-long", box.value.length > 9);
    setText(message, "");
  });
  return { box, message };
}
