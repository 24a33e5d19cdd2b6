/** A guided tour of the ideas, one a step, on the audience's own data. */

import { h, setText } from "./dom.js";
import { capitalised } from "./format.js";
import { plainSlider } from "./story.js";
import { steps } from "./tour_steps.js";

/** @import { Host } from "./chart.js" */
/** @import { TourModel } from "./models.js" */

/** @param {Host} host @param {TourModel} model */
export function tour(host, model) {
  const all = steps(host, model);
  const [place, title, picture] = [h("p.cl-question"), h("h2.cl-headline"), h("div.cl-tour-picture")];
  const paragraphs = [h("p.cl-lead"), h("p.cl-lead")];
  const back = h("button.cl-button", { type: "button", onclick: () => open(host.memory.tourStep - 1) }, "Back");
  const next = h("button.cl-button", { type: "button", onclick: () => open(host.memory.tourStep + 1) }, "Next");
  const words = h("div.cl-stack", {}, h("div", {}, place, title), paragraphs, h("div.cl-tools", {}, back, next));
  const slider = host.state.stops && plainSlider(host.state, "tour-slider");
  const root = h("section.cl-card.cl-answer", { "data-testid": "tour" }, h("div.cl-tour", {}, words, picture), slider);
  /** @type {() => string[]} */
  let tell = () => [];
  const update = () => {
    for (const [index, text] of tell().entries()) setText(paragraphs[index], capitalised(text));
  };
  /** @param {number} step */
  function open(step) {
    host.memory.tourStep = step;
    const built = all[step].build(host, model);
    picture.replaceChildren(built.element);
    tell = built.tell;
    setText(place, `A short tour: step ${step + 1} of ${all.length}`);
    setText(title, all[step].title);
    [back.disabled, next.disabled] = [step === 0, step === all.length - 1];
    update();
  }
  open(Math.min(host.memory.tourStep ?? 0, all.length - 1));
  host.state.watch(root, update);
  return root;
}
