// The box that takes any selector. Python parses it; this only shows the answer.

import { button, h, problem, textBox } from "./dom.js";
import { latestOnly, store } from "./requests.js";

// Most selectors are wrong while half typed, so an error waits for a pause.
const ERROR_DELAY_MS = 400;

export function selectorBox({ model, ask, tree }, select) {
  const verdict = h("div", "sw-verdict", { role: "status" });
  const match = latestOnly(ask, "match", show);
  const refresh = () => match({ selector: input.value });
  const input = textBox("Selector", {
    placeholder: "Try a selector: gpu, opencl:0, cpu/parts=2/0",
    oninput: refresh,
    onkeydown({ key }) {
      if (key === "Enter" && input.value.trim()) select(input.value);
      if (key === "ArrowDown") tree.moveTo(matches[0] ?? tree.cursor);
      if (key === "Escape") {
        input.value = "";
        refresh();
      }
    },
  });
  let matches = [];
  let errorTimer;

  function tickMatches() {
    store(model, "group", matches.map(({ row }) => row.id));
  }

  function showError(error) {
    input.setAttribute("aria-invalid", true);
    verdict.replaceChildren(problem(error));
  }

  function show({ ids = [], summary, error }) {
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
    if (matches.length > 1) verdict.append(button("sw-link", { onclick: tickMatches }, "Tick them"));
  }

  tree.addEventListener("draw", () => input.value && refresh());
  return { element: h("div", "sw-search", {}, input), verdict };
}
