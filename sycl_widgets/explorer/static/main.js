// Puts the explorer together. Each view of a model has its own cursor, folds and open pane.

import { comparePane } from "./compare.js";
import { detailsPane } from "./details.js";
import { h, switcher } from "./dom.js";
import { showEnded, watchKernel } from "./life.js";
import { measurePane } from "./measure.js";
import { shareKeys } from "./notebook_keys.js";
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

function render({ model, el }) {
  const tree = new Tree();
  const root = h("div", "sw-explorer");
  const [life, removal] = [new AbortController(), new AbortController()];
  const ask = connect(model, life, (waiting) => root.classList.toggle("sw-waiting", waiting));
  const context = { model, tree, ask, life, removal: removal.signal };
  const empty = h("pre", "sw-empty");

  follow(model, ["_listing"], () => {
    const { rows, message } = model.get("_listing");
    const longestId = rows.reduce((most, { id }) => Math.max(most, id?.length ?? 0), 0);
    root.style.setProperty("--sw-id-letters", longestId);
    empty.textContent = message ?? "";
    tree.draw(rows);
  });

  const selection = trackSelection(context);
  const search = selectorBox(context, selection);
  const details = detailsPane(context);
  const panes = paneBar(context, {
    Details: details,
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
  shareKeys(root);
  life.signal.addEventListener("abort", () => showEnded(root));
  const stopWatching = watchKernel(model, el, life);
  const timer = setTimeout(() => ask("shown", {}, true).then(details.remember), WARM_UP_DELAY_MS);
  return () => {
    clearTimeout(timer);
    stopWatching();
    removal.abort();
    life.abort();
  };
}

export default { render };
