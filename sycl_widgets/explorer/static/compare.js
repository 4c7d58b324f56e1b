// The compare pane: the ticked devices' properties side by side.

import { h, hint, problem, waitHint } from "./dom.js";
import { deviceHeading } from "./panes.js";
import { latestOnly } from "./requests.js";

function drawTable(devices, facts) {
  const columns = devices.map((device) => h("th", "", { scope: "col" }, deviceHeading(device)));
  const rows = facts.map(({ label, texts, differs }) => {
    const cells = texts.map((text) => h("td", "", {}, text));
    return h("tr", differs ? "sw-differs" : "", {}, h("th", "", { scope: "row" }, label), ...cells);
  });
  const head = h("tr", "", {}, h("th", "", { scope: "col" }, "Property"), ...columns);
  return h("table", "sw-table", {}, h("thead", "", {}, head), h("tbody", "", {}, ...rows));
}

export function comparePane({ model, ask }) {
  const element = h("div");
  const count = h("span", "sw-hint");
  const onlyDiffering = h("input", "", { type: "checkbox", checked: "", onchange: draw });
  const scroller = h("div", "sw-scroll", { tabindex: 0, role: "group", "aria-label": "Comparison" });
  const toggle = h("label", "sw-field", {}, onlyDiffering, "Only differences");
  const tools = h("div", "sw-line", {}, h("div", "", {}, count), toggle);
  let comparison;

  function draw() {
    const { devices, facts } = comparison;
    const differing = facts.filter((fact) => fact.differs);
    count.textContent = `${differing.length} of ${facts.length} properties differ.`;
    scroller.replaceChildren(drawTable(devices, onlyDiffering.checked ? differing : facts));
  }

  function show(answer) {
    comparison = answer;
    if (answer.error) return element.replaceChildren(problem(answer.error));
    if (answer.devices.length < 2) {
      return element.replaceChildren(hint("Tick two or more devices to see them side by side."));
    }
    draw();
    element.replaceChildren(tools, scroller);
  }

  const load = latestOnly(ask, "compare", show, () => element.replaceChildren(waitHint()));
  return { element, refresh: () => load({ ids: model.get("group") }) };
}
