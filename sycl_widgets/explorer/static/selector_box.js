// The box that takes any selector. Python parses it; this only shows the answer.

import { button, h, problem, textBox } from "./dom.js";
import { latestOnly } from "./requests.js";

// Most selectors are wrong while half typed, so an error waits for a pause.
const ERROR_DELAY_MS = 400;

export function selectorBox({ ask, tree }, selection) {
  const verdict = h("div", "sw-verdict", { role: "status" });
  const match = latestOnly(ask, "match", show, () => input.value && show({ summary: "Waiting for Python…" }));
  const input = textBox("Selector", {
    placeholder: "Try a selector: gpu, opencl:0, cpu/parts=2/0",
    oninput: refresh,
    onkeydown(event) {
      if (event.key === "Enter" && input.value.trim()) enter(input.value);
      if (event.key === "ArrowDown") tree.moveTo(matches[0] ?? tree.cursor);
      if (event.key === "Escape" && input.value) {
        event.preventDefault();
        input.value = "";
        refresh();
      }
    },
  });
  let matches = [];
  let judged = {}; // the last answer, with the `selector` that it is about
  let errorTimer;

  function refresh() {
    selection.forgetRefusal();
    if (!input.value) show({});
    match({ selector: input.value });
  }

  async function enter(selector) {
    const known = judged.selector === selector ? judged : null;
    if (known && !known.best) return known.error && showError(known.error);
    const error = await selection.request(selector, known?.best ?? selector.trim());
    if (error && input.value === selector) showError(error);
  }

  async function tickMatches() {
    const { error } = await ask("tick", { selector: input.value });
    if (error) showError(error);
  }

  function showError(error) {
    input.setAttribute("aria-invalid", true);
    verdict.replaceChildren(problem(error));
  }

  function show(answer, asked) {
    const { ids = [], summary, tickable, error } = (judged = { ...answer, ...asked });
    matches = tree.mark("match", ids, (row, bears) => row.classList.toggle("sw-match", bears));
    tree.unfoldTo(matches);
    if (matches.length) tree.scrollTo(matches[0]);
    clearTimeout(errorTimer);
    if (error) {
      errorTimer = setTimeout(showError, ERROR_DELAY_MS, error);
      return;
    }
    input.setAttribute("aria-invalid", false);
    verdict.replaceChildren();
    if (summary) verdict.append(h("span", "", {}, summary));
    if (tickable) verdict.append(button("sw-link", { onclick: tickMatches }, "Tick them"));
  }

  tree.addEventListener("draw", () => input.value && match({ selector: input.value }));
  return { element: h("div", "sw-search", {}, input), verdict };
}
