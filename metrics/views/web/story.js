/** The plain summary: sentences and dots that follow one slider, and two questions answered. */

import { bars } from "./bars.js";
import { h, setText, steady } from "./dom.js";
import { dots } from "./dots.js";
import { whole } from "./format.js";
import { againstGuessing, atSuggestion, change, headline, howSure } from "./sentences.js";
import { slider } from "./slider.js";
import { nearest } from "./threshold_state.js";

/** @import { Bar } from "./bars.js" */
/** @import { Host } from "./chart.js" */
/** @import { ThresholdState, OperatingPoint, Outcomes } from "./threshold_state.js" */
/** @import { Child } from "./dom.js" */
/** @import { SuggestionModel, Words } from "./models.js" */

const NO_SLIDER = "The file holds the model's answers but no scores, so there is nothing to slide.";

/** @param {ThresholdState} state @param {string} testId @param {HTMLElement} [mark] On the track. @param {...Child} more */
export function plainSlider(state, testId, mark, ...more) {
  const range = slider(state, { label: "From flag fewer to flag more", testId, isReversed: true });
  const track = h("div.cl-track", {}, mark, range);
  const [fewer, further] = [h("span", {}, "Flag fewer"), h("span", {}, "Flag more")];
  return h("div.cl-slider-row.cl-plain-slider", {}, fewer, track, further, more);
}

/** @param {Host} host @param {{words: Words}} model @param {OperatingPoint | null} pin */
export function story(host, { words }, pin) {
  const { state } = host;
  let pinned = pin;
  const sentences = h("h2.cl-story-text", { "data-testid": "story" });
  const trade = h("span", { "data-testid": "trade" });
  const mark = h("i.cl-pin", { "data-testid": "pin-mark", title: "The pinned setting" });
  const back = h("button.cl-link", { type: "button", onclick: () => state.adopt(pinned) }, "Back to the pin");
  /** @param {Outcomes} outcomes */
  const told = (outcomes) => {
    // A new line keeps "flags 47." apart from "9 of those".
    const said = headline(outcomes, words);
    return `${said.slice(0, 2).join(" ")} \n${said.slice(2).join(" ").trim()}`;
  };
  const pinButton = h("button.cl-button", { type: "button" });
  pinButton.onclick = () => {
    pinned = pinned ? null : state.point;
    state.commit();
    host.send?.("pin", pinned?.threshold ?? null);
    tell();
  };
  const picture = dots(host, words);
  const tools = h("div.cl-tools", {}, presentButton(host), picture.button);
  const head = h("div.cl-story-head", {}, steady(sentences, state.someOutcomes.map(told)), tools);
  const footing = words.footing && h("p.cl-detail", { "data-testid": "footing" }, words.footing);
  const controls = state.stops
    ? [plainSlider(state, "explain-slider", mark, pinButton), h("p.cl-trade", {}, trade, " ", back)]
    : h("p.cl-detail", {}, NO_SLIDER);
  const questions = h("div.cl-row", {}, guessing(host, words), sureness(host, words));
  const summary = h("section.cl-card.cl-story", {}, head, footing, picture.element, controls);
  const root = h("div.cl-stack", {}, summary, questions);
  function tell() {
    setText(sentences, told(state.outcomes));
    mark.hidden = !pinned;
    back.hidden = !pinned || (pinned.tp === state.point.tp && pinned.fp === state.point.fp);
    if (pinned) {
      const { position, threshold } = state.stops;
      mark.style.setProperty("--cl-at", String(1 - position[nearest(threshold, pinned.threshold)] / position.at(-1)));
    }
    setText(trade, pinned ? change(state.countsOf(pinned), state.counts, words) : "");
    setText(pinButton, pinned ? "Unpin" : "Pin to compare");
  }
  state.watch(root, tell);
  return root;
}

/**
 * @param {ThresholdState} state
 * @param {string} asked
 * @param {ReturnType<typeof bars>} picture
 * @param {() => {text: string, detail: string, bars: Bar[]}} answer
 */
function question(state, asked, picture, answer) {
  const [text, detail] = [h("h3.cl-headline"), h("p.cl-detail")];
  state.watch(text, () => {
    const found = answer();
    setText(text, found.text);
    setText(detail, found.detail);
    picture.show(found.bars);
  });
  return h("section.cl-card.cl-answer.cl-asked", {}, h("p.cl-question", {}, asked), text, picture.element, detail);
}

/** @param {Host} host @param {Words} words */
function guessing(host, words) {
  const { state } = host;
  const picture = bars(host, 3, `Caught, per ${whole(words.scale)} ${words.case[1]}`);
  return question(state, "Is it better than doing nothing, or guessing?", picture, () => {
    const found = againstGuessing(state.counts, words);
    return {
      ...found,
      bars: found.bars.map((bar, index) => ({
        ...bar,
        to: bar.value / (found.most || 1),
        tone: index ? "negative" : "right",
      })),
    };
  });
}

/** @param {Host} host @param {Words} words */
function sureness(host, words) {
  const { state } = host;
  return question(state, "How sure are we?", bars(host, 2, "The likely range, on a scale from 0% to 100%"), () => {
    const found = howSure(state.counts, words, state.low?.counts);
    return {
      ...found,
      bars: found.ranges.map(({ label, text, low = 0, high = 0 }) => ({ label, text, from: low, to: high })),
    };
  });
}

/**
 * Says whether a suggested threshold is the one on show, and offers to make it so.
 * @param {Host} host @param {SuggestionModel} model
 */
export function suggestion({ state }, { upper, lower, words }) {
  const status = h("p.cl-detail");
  const band = lower?.threshold < upper.threshold ? lower : null;
  const onclick = () => {
    state.adopt(upper);
    if (band || state.low) state.adoptBand(band);
  };
  const button = h("button.cl-button", { type: "button", onclick }, "Move the slider there");
  /** @param {ThresholdState | null} end @param {OperatingPoint | null} point */
  const isAt = (end, point) => end?.point.tp === point?.tp && end?.point.fp === point?.fp;
  state.watch(status, () => {
    button.hidden = isAt(state, upper) && isAt(state.low, band);
    const text = button.hidden
      ? "This is the setting shown above."
      : "This is only a suggestion: the slider above is set elsewhere.";
    setText(status, text);
  });
  const effect = h("p.cl-lead", { "data-testid": "advice" }, atSuggestion(state.outcomesOf(upper, band), words));
  return h("div.cl-stack", {}, effect, h("div.cl-tools", {}, button, status));
}

/**
 * Opens the presenting view: the blocks alone, filling the window, in type that reads from afar.
 * @param {Host} host
 */
export function presentButton({ root }) {
  const exit = h("button.cl-button.cl-exit", { type: "button" }, "Stop presenting");
  exit.onclick = () => root.hidePopover();
  const onclick = () => {
    root.popover = "auto";
    root.ontoggle = ({ target, newState }) => {
      if (target !== root || newState === "open") return;
      root.removeAttribute("popover");
      exit.remove();
    };
    root.prepend(exit);
    root.showPopover();
  };
  return h("button.cl-button.cl-present", { type: "button", onclick }, "Present");
}
