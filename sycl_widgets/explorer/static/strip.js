// The strip that draws slices as shares of their parent's compute units.

import { h } from "./dom.js";

/** `spans` are [start, length] pairs, as fractions of the whole. */
export function strip(spans, labels = []) {
  const element = h("span", spans.length > 24 ? "sw-strip sw-dense" : "sw-strip");
  element.setAttribute("aria-hidden", true);
  spans.forEach(([start, length], index) => {
    const slice = h("span", "", {}, labels[index]);
    slice.style.left = `${100 * start}%`;
    slice.style.width = `${100 * length}%`;
    element.append(slice);
  });
  return element;
}
