// Which rows are active, pending and ticked, and the clicks that change that.

import { h, problem } from "./dom.js";
import { follow, store } from "./requests.js";

export function trackSelection({ model, ask, tree }) {
  const element = h("div", "sw-refusal");
  // A busy kernel may not read a click until its cell ends, so it is pending here at once.
  let unanswered = null;

  function label(text) {
    return (row, bears) => {
      row.classList.toggle(`sw-${text}`, bears);
      const state = ["active", "pending"].find((name) => row.classList.contains(`sw-${name}`));
      row.querySelector(".sw-state").textContent = state ?? "";
      row.setAttribute("aria-selected", state === "active");
    };
  }

  function paint() {
    tree.mark("active", [model.get("value")], label("active"));
    tree.mark("pending", [unanswered?.id ?? model.get("_pending")], label("pending"));
    tree.mark("ticked", model.get("group"), (row, bears) => {
      row.querySelector(".sw-tick").checked = bears;
    });
  }

  function goToActive() {
    const item = tree.find(model.get("value"));
    element.replaceChildren();
    if (!item || tree.element.contains(document.activeElement)) return;
    tree.moveTo(item, false);
    requestAnimationFrame(() => tree.scrollTo(item));
  }

  follow(model, ["value", "_pending", "group"], paint);
  follow(model, ["value"], goToActive);
  tree.addEventListener("draw", paint);

  return {
    element,
    async select(id) {
      const click = (unanswered = { id });
      element.replaceChildren();
      paint();
      const { error } = await ask("select", { selector: id });
      if (unanswered === click) unanswered = null;
      if (error) element.replaceChildren(problem(error));
      paint();
    },
    tick(id) {
      const ticked = model.get("group");
      store(model, "group", ticked.includes(id) ? ticked.filter((each) => each !== id) : [...ticked, id]);
    },
  };
}
