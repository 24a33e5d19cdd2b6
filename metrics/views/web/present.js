/** The presenting view: the blocks alone, filling the window, in type that reads from afar. */

import { h } from "./dom.js";

/** @import { Host } from "./chart.js" */

/** @param {Host} host */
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
