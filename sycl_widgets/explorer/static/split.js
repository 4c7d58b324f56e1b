// The split pane: the ways that a device offers, a preview of the slices, and refusals.

import { h, hint, problem, switcher, textBox, waitHint } from "./dom.js";
import { deviceHeading } from "./panes.js";
import { latestOnly } from "./requests.js";
import { strip } from "./strip.js";

function splitForm({ ask, tree }, device, offers) {
  const outcome = h("div", "sw-preview", { role: "status", "data-kind": device.kind });
  const field = h("label", "sw-field");
  const submit = h("button", "sw-button sw-primary", { type: "submit" }, "Split");
  const ways = switcher("Split by", offers.map((each) => [each, each.label]), choose);
  let offer, input;

  const request = () => ({ selector: device.id, way: offer.way, amount: input.value });
  const preview = latestOnly(ask, "preview", show, () => outcome.replaceChildren(waitHint()));

  function show({ error, spans, labels, summary }) {
    submit.disabled = Boolean(error);
    outcome.replaceChildren(...(error ? [problem(error)] : [strip(spans, labels), hint(summary)]));
  }

  function choose(chosen) {
    offer = chosen;
    ways.press(offer);
    input = offer.choices
      ? h("select", "sw-input", {}, ...offer.choices.map((name) => h("option", "", {}, name)))
      : textBox(offer.prompt, { value: offer.example });
    input.addEventListener("input", () => preview(request()));
    field.replaceChildren(offer.prompt, input);
    preview(request());
  }

  async function onsubmit(event) {
    event.preventDefault();
    const { error, first } = await ask("split", request());
    if (error) outcome.replaceChildren(problem(error));
    else if (tree.find(first)) {
      tree.unfoldTo([tree.find(first)]);
      tree.scrollTo(tree.find(first));
    }
  }

  choose(offers[0]);
  return h("form", "", { onsubmit }, h("div", "sw-line", {}, ways.element, field, submit), outcome);
}

export function splitPane(context) {
  const element = h("div");
  const load = latestOnly(context.ask, "offers", show, () => element.replaceChildren(waitHint()));

  function show({ error, device, offers }) {
    if (error) return element.replaceChildren(problem(error));
    const body = offers.length ? splitForm(context, device, offers) : hint("It offers no splits.");
    element.replaceChildren(h("div", "sw-line", {}, deviceHeading(device)), body);
  }

  return { element, refresh: () => load({ selector: context.tree.device.id }) };
}
