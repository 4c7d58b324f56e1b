// The details pane: everything known about the device under the cursor, searchable.

import { button, h, hint, problem, textBox } from "./dom.js";
import { deviceHeading } from "./panes.js";
import { latestOnly } from "./requests.js";

function drawFact({ label, text, items }) {
  const value = items ? items.map((item) => h("code", "sw-chip", {}, item)) : [text];
  const cells = [h("span", "sw-term", {}, label), h("span", "sw-value", {}, ...value)];
  return h("div", items ? "sw-fact sw-wide" : "sw-fact", {}, ...cells);
}

/** The fact, or the part of its list, that has all the `words`. */
function narrow(fact, title, words) {
  const has = (text) => {
    const searched = `${title} ${fact.key} ${fact.label} ${text}`.toLowerCase();
    return words.every((word) => searched.includes(word));
  };
  if (!has(fact.text)) return [];
  return [{ ...fact, items: fact.items?.filter(has) }];
}

export function detailsPane({ ask, tree }) {
  const heading = h("div");
  const list = h("div");
  const search = textBox("Search properties", { placeholder: "Search properties", oninput: draw });
  let sections = [];

  function draw() {
    const words = search.value.toLowerCase().split(/\s+/);
    const drawn = sections.flatMap(({ title, facts }) => {
      const found = facts.flatMap((fact) => narrow(fact, title, words));
      if (!found.length) return [];
      return h("div", "sw-section", {}, h("div", "sw-caption", {}, title), ...found.map(drawFact));
    });
    list.replaceChildren(...(drawn.length ? drawn : [hint("No property matches.")]));
  }

  const load = latestOnly(ask, "details", (answer) => {
    heading.replaceChildren(answer.device ? deviceHeading(answer.device) : "");
    sections = answer.sections ?? [];
    if (answer.error) list.replaceChildren(problem(answer.error));
    else draw();
  });
  const refresh = () => load({ selector: tree.device.id });
  const tools = [h("div", "sw-search", {}, search), button("sw-button", { onclick: refresh }, "Refresh")];
  const scroller = h("div", "sw-scroll", { tabindex: 0, role: "group", "aria-label": "Properties" }, list);
  return { element: h("div", "", {}, h("div", "sw-line", {}, heading, ...tools), scroller), refresh };
}
