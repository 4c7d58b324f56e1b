// The box that takes any selector. Python parses it; this only shows the answer.

import { button, h, problem, textBox } from "./dom.js";
import { latestOnly, store } from "./requests.js";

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

  function tickMatches() {
    store(model, "group", matches.map(({ row }) => row.id));
  }

  function show({ ids = [], summary, error }) {
    matches = tree.mark("match", ids, (row, bears) => row.classList.toggle("sw-match", bears));
    tree.unfoldTo(matches);
    if (matches.length) tree.scrollTo(matches[0]);
    input.setAttribute("aria-invalid", Boolean(error));
    verdict.replaceChildren();
    if (error) verdict.append(problem(error));
    if (summary) verdict.append(h("span", "", {}, summary));
    if (matches.length > 1) verdict.append(button("sw-link", { onclick: tickMatches }, "Tick them"));
  }

  tree.addEventListener("draw", () => input.value && refresh());
  return { element: h("div", "sw-search", {}, input), verdict };
}
