// Building elements. Strings become text nodes, so nothing a driver says is ever read as markup.

export function h(tag, className, attributes = {}, ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value != null) element.setAttribute(name, value);
  }
  element.append(...children.filter((child) => child != null));
  return element;
}

export function button(className, attributes, ...children) {
  return h("button", className, { type: "button", ...attributes }, ...children);
}

export function textBox(label, attributes) {
  const plain = { type: "text", spellcheck: false, autocomplete: "off", autocapitalize: "off" };
  return h("input", "sw-input", { ...plain, "aria-label": label, ...attributes });
}

export function hint(text) {
  return h("p", "sw-hint", {}, text);
}

export function waitHint() {
  return hint("Waiting for Python, which answers after the cells that are running or queued.");
}

export function problem(text) {
  return h("pre", "sw-problem", { role: "alert" }, text);
}

/** Joined buttons of which one is pressed. `choices` maps each value to its label. */
export function switcher(label, choices, choose) {
  const buttons = new Map(
    [...choices].map(([value, text]) => [value, button("", { onclick: () => choose(value) }, text)]),
  );
  return {
    element: h("div", "sw-switcher", { role: "group", "aria-label": label }, ...buttons.values()),
    press(chosen) {
      for (const [value, each] of buttons) each.setAttribute("aria-pressed", value === chosen);
    },
  };
}
