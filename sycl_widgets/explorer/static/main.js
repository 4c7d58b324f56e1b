// Puts the explorer together. Each view of a model has its own cursor, folds and open pane.

import { comparePane } from "./compare.js";
import { detailsPane } from "./details.js";
import { h, switcher } from "./dom.js";
import { measurePane } from "./measure.js";
import { paneBar } from "./panes.js";
import { recipeBar } from "./recipe.js";
import { connect, follow, store } from "./requests.js";
import { trackSelection } from "./selection.js";
import { selectorBox } from "./selector_box.js";
import { splitPane } from "./split.js";
import { Tree } from "./tree.js";
import { listenToTree } from "./tree_input.js";

// Starting the compilers takes a core, which drawing the tree needs first.
const WARM_UP_DELAY_MS = 400;

// Notebook 7 takes keys before they can be stopped, unless the focused element itself has this mark.
function markFocused({ target }) {
  target.setAttribute("data-lm-suppress-shortcuts", true);
}

function keepFromNotebook(event) {
  event.stopPropagation();
  if ((event.ctrlKey || event.metaKey) && event.key === "s") {
    // Saving is the one shortcut to pass on, from just outside the explorer.
    const heard = !event.currentTarget.parentElement.dispatchEvent(new KeyboardEvent("keydown", event));
    if (heard) event.preventDefault();
  }
}

function render({ model, el }) {
  const tree = new Tree();
  const root = h("div", "sw-explorer", { onfocusin: markFocused, onkeydown: keepFromNotebook });
  const ask = connect(model, (waiting) => root.classList.toggle("sw-waiting", waiting));
  const context = { model, tree, ask };
  const empty = h("pre", "sw-empty");

  follow(model, ["_listing"], () => {
    const { rows, message } = model.get("_listing");
    const longestId = rows.reduce((most, { id }) => Math.max(most, id?.length ?? 0), 0);
    root.style.setProperty("--sw-id-letters", longestId);
    empty.textContent = message ?? "";
    tree.draw(rows);
  });

  const selection = trackSelection(context);
  const search = selectorBox(context, selection.select);
  const panes = paneBar(context, {
    Details: detailsPane(context),
    Split: splitPane(context),
    Compare: comparePane(context),
    Measure: measurePane(context),
  });
  const layouts = [[false, "Tree"], [true, "Flat"]];
  const layout = switcher("Layout", layouts, (flat) => store(model, "flat", flat));
  follow(model, ["flat"], () => layout.press(model.get("flat")));
  listenToTree(tree, {
    select: selection.select,
    tick: selection.tick,
    split: () => panes.open("Split"),
    details: () => panes.open("Details"),
  });

  tree.addEventListener("open", ({ detail }) => ask("split", { selector: detail }));

  root.append(
    h("div", "sw-toolbar", {}, search.element, layout.element),
    search.verdict,
    tree.scroller,
    empty,
    selection.element,
    recipeBar(context),
    panes.element,
  );
  el.classList.add("sw-host");
  el.append(root);
  const timer = setTimeout(() => model.send({ request: "shown", parameters: {} }), WARM_UP_DELAY_MS);
  return () => clearTimeout(timer);
}

export default { render };
