// The strip that draws slices as shares of their parent's compute units.

import { h } from "./dom.js";

const MOST_SLICES_TOLD_APART = 24;

/** `spans` are [start, length] pairs, as fractions of the whole. Too many become one striped run. */
export function strip(spans, labels = []) {
  const dense = spans.length > MOST_SLICES_TOLD_APART;
  const drawn = dense ? [[0, spans.at(-1)[0] + spans.at(-1)[1]]] : spans;
  const slices = drawn.map(([start, length], index) => {
    const slice = h("span", "", {}, dense ? null : labels[index]);
    slice.style.left = `${100 * start}%`;
    slice.style.width = `${100 * length}%`;
    return slice;
  });
  return h("span", dense ? "sw-strip sw-dense" : "sw-strip", { "aria-hidden": true }, ...slices);
}
