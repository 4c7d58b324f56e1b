// The lines that repeat the selection, since a click leaves no trace in the notebook's source.

import { button, h } from "./dom.js";
import { follow } from "./requests.js";

const COPIED_MS = 1500;

async function copy(code) {
  if (navigator.clipboard) return navigator.clipboard.writeText(code.textContent);
  // Pages served over plain HTTP, as on many clusters, have no clipboard object.
  getSelection().selectAllChildren(code);
  document.execCommand("copy");
}

function copyable({ label, text, absent }) {
  const term = h("div", "sw-term", {}, label);
  if (!text) return h("div", "", {}, term, h("div", "sw-value sw-absent", {}, absent));
  const code = h("code", "", {}, text);
  const copier = button("sw-icon sw-icon-copy", {
    title: "Copy",
    "aria-label": `Copy ${text}`,
    async onclick() {
      await copy(code);
      copier.classList.add("sw-copied");
      setTimeout(() => copier.classList.remove("sw-copied"), COPIED_MS);
    },
  });
  return h("div", "", {}, term, h("div", "sw-value", {}, code, copier));
}

export function recipeBar({ model }) {
  const element = h("div", "sw-recipe");
  follow(model, ["_recipe"], () => element.replaceChildren(...model.get("_recipe").map(copyable)));
  return element;
}
