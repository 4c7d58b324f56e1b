// The measure pane: starts the short kernels, shows their progress and draws the bars.

import { button, h, problem } from "./dom.js";
import { follow } from "./requests.js";
import { strip } from "./strip.js";

function drawChart({ title, note, bars }, kinds) {
  const longest = Math.max(...bars.map(({ value }) => value));
  const lines = bars.map(({ label, value, text }) =>
    h(
      "div",
      "sw-bar",
      { "data-kind": kinds[label] },
      h("code", "", { title: label }, label),
      strip([[0, value / longest]]),
      h("span", "", {}, text),
    ),
  );
  const caption = h("div", "sw-caption", {}, title, h("span", "sw-note", {}, note));
  return h("div", "sw-chart", { role: "group", "aria-label": title }, caption, ...lines);
}

export function measurePane({ model, ask, tree, life }) {
  const targets = () => (model.get("group").length ? model.get("group") : [tree.device.id]);
  const running = () => model.get("_measured").running && !life.signal.aborted;
  const start = button("sw-button sw-primary", {
    onclick: () => (running() ? ask("stop_measuring") : ask("measure", { ids: targets() })),
  });
  const progress = h("progress", "", { max: 1, "aria-label": "Measuring" });
  const status = h("span", "sw-hint", { role: "status" });
  const results = h("div");

  function refresh() {
    if (!tree.device) return;
    const { step, done = 0, kinds, charts = [], failures = [] } = model.get("_measured");
    const ids = targets();
    const subject = ids.length > 1 ? `${ids.length} ticked devices` : ids[0];
    start.textContent = running() ? "Stop" : `Measure ${subject}`;
    progress.hidden = !running();
    progress.value = done;
    status.textContent = running() ? step : "Runs three short kernels on each device, one device at a time.";
    results.replaceChildren(...charts.map((chart) => drawChart(chart, kinds)), ...failures.map(problem));
  }

  follow(model, ["_measured"], refresh);
  life.signal.addEventListener("abort", refresh);
  const element = h("div", "", {}, h("div", "sw-line", {}, start, progress, status), results);
  return { element, refresh };
}
