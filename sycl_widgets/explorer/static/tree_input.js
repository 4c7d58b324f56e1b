// Mouse and keyboard on the tree, after the WAI-ARIA tree pattern.

const TYPING_PAUSE_MS = 700;
const PAGE_ROWS = 10;

/** `actions` has `select`, `tick`, `split` and `details`, each of which takes a device's id. */
export function listenToTree(tree, actions) {
  let typed = "";
  let typedAt = 0;

  function activate(item) {
    if (item.row.type === "device") actions.select(item.row.id);
    else tree.toggleFold(item);
  }

  function step(rows) {
    const { visible } = tree;
    const index = visible.indexOf(tree.cursor) + rows;
    tree.moveTo(visible[Math.max(0, Math.min(index, visible.length - 1))]);
  }

  function typeAhead({ key, timeStamp }) {
    typed = (timeStamp - typedAt < TYPING_PAUSE_MS ? typed : "") + key.toLowerCase();
    typedAt = timeStamp;
    const { visible } = tree;
    const start = visible.indexOf(tree.cursor) + (typed.length === 1 ? 1 : 0);
    const found = [...visible.slice(start), ...visible.slice(0, start)].find(({ row }) =>
      [row.name, row.id, row.kind].some((text) => text?.toLowerCase().startsWith(typed)),
    );
    if (found) tree.moveTo(found);
  }

  const keys = {
    ArrowDown: () => step(1),
    ArrowUp: () => step(-1),
    PageDown: () => step(PAGE_ROWS),
    PageUp: () => step(-PAGE_ROWS),
    End: () => step(Infinity),
    Home: () => step(-Infinity),
    ArrowRight(item) {
      if (tree.isFolded(item)) tree.toggleFold(item);
      else if (item.row.branches) step(1);
    },
    ArrowLeft(item) {
      if (item.row.branches && !tree.isFolded(item)) tree.toggleFold(item);
      else if (item.parent) tree.moveTo(item.parent);
    },
    Enter: activate,
    " ": ({ row }) => row.type === "device" && actions.tick(row.id),
  };

  tree.element.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.key in keys) keys[event.key](tree.cursor);
    else if (event.key.length === 1) typeAhead(event);
    else return;
    event.preventDefault();
  });

  tree.element.addEventListener("click", ({ target }) => {
    const item = tree.itemAt(target);
    if (!item) return;
    tree.moveTo(item);
    const { action } = target.dataset;
    if (action === "fold") tree.toggleFold(item);
    else if (action) actions[action](item.row.id);
    else activate(item);
  });
}
