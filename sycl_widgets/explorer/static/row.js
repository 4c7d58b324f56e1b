// One row of the tree. Rows have no listeners: the tree reads `data-action` from a click's target.

import { button, h } from "./dom.js";
import { strip } from "./strip.js";

function rowButton(action, label) {
  const attributes = { tabindex: -1, title: label, "aria-label": label, "data-action": action };
  return button(`sw-icon sw-icon-${action}`, attributes);
}

function tickBox(id) {
  const label = { "aria-label": `Tick ${id}`, "data-action": "tick" };
  return h("input", "sw-tick", { type: "checkbox", tabindex: -1, ...label });
}

function spokenName(row) {
  const facts = row.type === "device" ? [`${row.units} compute units`, row.memory] : [];
  return [row.kind, row.name, row.id, ...facts, row.note, row.unusable].filter(Boolean).join(", ");
}

/** All that a screen reader or a search of the page needs. `fillRow` draws the rest. */
export function outlineRow(row) {
  const attributes = {
    role: "treeitem",
    tabindex: -1,
    "aria-label": spokenName(row),
    "aria-level": row.depth + 1,
    "aria-posinset": row.position + 1,
    "aria-setsize": row.siblings,
    "aria-selected": row.type === "device" ? false : null,
    "data-id": row.id,
  };
  return h("div", `sw-row sw-${row.type}`, attributes, row.id);
}

export function fillRow({ element, row }) {
  if (element.firstElementChild) return;
  const isDevice = row.type === "device";
  element.style.setProperty("--sw-depth", row.depth);
  element.replaceChildren(
    h(
      "span",
      "sw-title",
      {},
      h("span", "sw-twisty", { "data-action": row.branches ? "fold" : null }),
      isDevice ? h("span", "sw-kind", {}, row.kind) : null,
      h("span", "sw-name", { title: row.name }, row.name),
      row.note ? h("span", "sw-note", { title: row.note }, row.note) : null,
      isDevice ? h("span", "sw-state") : null,
    ),
  );
  if (row.type === "platform") return;

  element.dataset.kind = row.kind;
  element.append(
    h("code", "sw-id", { title: row.id }, row.id),
    strip(row.spans),
    h("span", "sw-units", {}, row.units ?? 0),
    h("span", "sw-memory", {}, row.memory),
  );
  if (isDevice) {
    const split = row.splittable ? rowButton("split", `Split ${row.id}`) : null;
    element.prepend(tickBox(row.id));
    element.append(h("span", "sw-actions", {}, split, rowButton("details", `Details of ${row.id}`)));
  }
  if (row.unusable) {
    element.dataset.unusable = "";
    element.append(h("span", "sw-reason", {}, `Cannot run kernels: ${row.unusable}`));
  }
}

export function columnHeads() {
  return h(
    "div",
    "sw-row sw-head",
    { "aria-hidden": true },
    h("span", "sw-title", {}, "Device"),
    h("span", "sw-id", {}, "Id"),
    h("span", "sw-units", {}, "Compute units"),
    h("span", "sw-memory", {}, "Memory"),
  );
}
