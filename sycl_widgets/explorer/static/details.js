// The details pane: everything known about the device under the cursor, searchable.

import { button, h, hint, problem, textBox, waitHint } from "./dom.js";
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

function fromRow(row) {
  const facts = [
    { key: "max_compute_units", label: "Max compute units", text: String(row.units) },
    { key: "global_mem_size", label: "Global memory size", text: row.memory },
  ];
  return { device: row, sections: [{ title: "Device", facts }] };
}

export function detailsPane({ ask, tree }) {
  const heading = h("div");
  const list = h("div");
  const search = textBox("Search properties", { placeholder: "Search properties", oninput: draw });
  const waiting = h("div");
  // What does not change of each device, for when the kernel is too busy to be asked.
  const known = new Map();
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

  function remember({ devices = [] }) {
    for (const answer of devices) known.set(answer.device.id, answer);
  }

  function show(answer) {
    waiting.replaceChildren();
    heading.replaceChildren(answer.device ? deviceHeading(answer.device) : "");
    sections = [answer.usage ?? [], answer.sections ?? []].flat();
    if (answer.error) list.replaceChildren(problem(answer.error));
    else draw();
    if (answer.usage) known.set(answer.device.id, { ...answer, usage: null });
  }

  function showKnown() {
    show(known.get(tree.device.id) ?? fromRow(tree.device));
    waiting.replaceChildren(waitHint());
  }

  const load = latestOnly(ask, "details", show, showKnown);
  const refresh = () => load({ selector: tree.device.id });
  const tools = [h("div", "sw-search", {}, search), button("sw-button", { onclick: refresh }, "Refresh")];
  const scroller = h("div", "sw-scroll", { tabindex: 0, role: "group", "aria-label": "Properties" }, list);
  const element = h("div", "", {}, h("div", "sw-line", {}, heading, ...tools), waiting, scroller);
  return { element, refresh, remember };
}
