// The tree: its rows, which of them are folded away, and the cursor that the panes follow.

import { h } from "./dom.js";
import { columnHeads, fillRow, outlineRow } from "./row.js";

// More than fit in the tree at once. Later rows are filled in as they come near.
const ROWS_FILLED_AT_ONCE = 32;

export class Tree extends EventTarget {
  element = h("div", "sw-tree", { role: "tree", "aria-label": "SYCL devices" });
  scroller = h("div", "sw-scroller", {}, columnHeads(), this.element);
  /** In drawing order, each `{ key, row, element, parent }`. */
  items = [];
  cursor = null;
  #byKey = new Map();
  #byElement = new Map();
  #folded = new Set();
  #marked = new Map();
  #nearView = new IntersectionObserver(
    (entries) => {
      const near = entries.filter((entry) => entry.isIntersecting);
      near.map(({ target }) => this.#byElement.get(target)).filter(Boolean).forEach(fillRow);
    },
    { root: this.scroller, rootMargin: "100% 0px" },
  );

  draw(rows) {
    const hadFocus = this.element.contains(document.activeElement);
    const ancestors = [];
    this.items = rows.map((row) => {
      const key = row.id ?? `platform ${row.name} ${row.position}`;
      const item = { key, row, element: outlineRow(row), parent: ancestors[row.depth - 1] };
      return (ancestors[row.depth] = item);
    });
    this.#byKey = new Map(this.items.map((item) => [item.key, item]));
    this.#byElement = new Map(this.items.map((item) => [item.element, item]));
    this.#marked.clear();
    this.#nearView.disconnect();
    this.items.slice(0, ROWS_FILLED_AT_ONCE).forEach(fillRow);
    this.items.slice(ROWS_FILLED_AT_ONCE).forEach(({ element }) => this.#nearView.observe(element));
    this.#applyFolds();
    this.element.replaceChildren(...this.items.map((item) => item.element));
    this.scroller.hidden = rows.length === 0;
    const firstDevice = this.items.find((item) => item.row.type === "device");
    this.moveTo(this.find(this.cursor?.key) ?? firstDevice, hadFocus);
    this.dispatchEvent(new Event("draw"));
  }

  find(key) {
    return this.#byKey.get(key);
  }

  itemAt(target) {
    return this.#byElement.get(target.closest(".sw-row"));
  }

  get visible() {
    return this.items.filter((item) => !item.element.hidden);
  }

  /** The device that the cursor is on or under. */
  get device() {
    let item = this.cursor;
    if (item?.row.type === "platform") item = this.items[this.items.indexOf(item) + 1];
    if (item?.row.type === "partition") item = item.parent;
    return item?.row;
  }

  moveTo(item, focus = true) {
    const before = this.device?.id;
    this.cursor?.element.setAttribute("tabindex", -1);
    this.cursor = item;
    if (!item) return;
    this.unfoldTo([item]);
    item.element.setAttribute("tabindex", 0);
    if (focus) item.element.focus();
    if (this.device?.id !== before) this.dispatchEvent(new Event("move"));
  }

  /** Scrolls the tree alone; `scrollIntoView` would move the notebook too. */
  scrollTo({ element }) {
    const { scrollTop, clientHeight } = this.scroller;
    const top = element.offsetTop;
    if (top - element.offsetHeight < scrollTop || top + element.offsetHeight > scrollTop + clientHeight) {
      this.scroller.scrollTop = top - clientHeight / 2;
    }
  }

  isFolded(item) {
    return item.row.unopened || this.#folded.has(item.key);
  }

  toggleFold(item) {
    const device = item.row.type === "partition" ? item.parent : item;
    if (item.row.unopened) this.dispatchEvent(new CustomEvent("open", { detail: device.row.id }));
    else if (!this.#folded.delete(item.key)) this.#folded.add(item.key);
    this.#applyFolds();
  }

  unfoldTo(items) {
    const hidden = items.filter((item) => item.element.hidden);
    for (const item of hidden) {
      for (let above = item.parent; above; above = above.parent) this.#folded.delete(above.key);
    }
    if (hidden.length) this.#applyFolds();
  }

  /** Makes `ids` the rows that bear `mark`, calling `paint(element, bears)` on old and new. */
  mark(mark, ids, paint) {
    const items = ids.map((id) => this.find(id)).filter(Boolean);
    for (const { element } of this.#marked.get(mark) ?? []) paint(element, false);
    items.forEach(fillRow);
    for (const { element } of items) paint(element, true);
    this.#marked.set(mark, items);
    return items;
  }

  #applyFolds() {
    for (const item of this.items) {
      const { row, element, parent } = item;
      element.hidden = Boolean(parent) && (parent.element.hidden || this.isFolded(parent));
      if (row.branches) element.setAttribute("aria-expanded", !this.isFolded(item));
    }
  }
}
