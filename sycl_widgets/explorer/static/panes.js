// The row of buttons under the tree, and the one pane of theirs that is open.

import { button, h } from "./dom.js";
import { follow, store } from "./requests.js";

/** `panes` maps each title to `{ element, refresh }`. A closed pane asks Python for nothing. */
export function paneBar({ model, tree }, panes) {
  const body = h("div", "sw-pane", { role: "group" });
  const buttons = Object.keys(panes).map((title) =>
    button("sw-tab", { onclick: () => open(title === opened ? null : title) }, title),
  );
  const untick = button("sw-link", { onclick: () => store(model, "group", []) });
  let opened = null;

  function refresh() {
    if (opened && tree.device) panes[opened].refresh();
  }

  function open(title) {
    opened = title;
    for (const each of buttons) each.setAttribute("aria-expanded", each.textContent === title);
    body.hidden = !title;
    if (!title) return;
    body.setAttribute("aria-label", title);
    body.replaceChildren(panes[title].element);
    refresh();
  }

  open(null);
  tree.addEventListener("move", refresh);
  follow(model, ["group"], () => {
    const { length } = model.get("group");
    untick.hidden = length === 0;
    untick.textContent = `Clear ${length} ticked`;
    refresh();
  });
  const wait = h("span", "sw-wait sw-hint", {}, "Waiting for Python…");
  const tabs = h("div", "sw-tabs", {}, ...buttons, wait, untick);
  return { element: h("div", "sw-panes", {}, tabs, body), open };
}

/** The heading of a pane about one device. */
export function deviceHeading({ kind, name, id }) {
  return h(
    "div",
    "sw-heading",
    { "data-kind": kind },
    h("span", "sw-kind", {}, kind),
    h("strong", "", {}, name),
    h("code", "", {}, id),
  );
}
