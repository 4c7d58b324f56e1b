// Keeps keys from the notebook, in which a letter deletes a cell, but for those that belong to it.

export function shareKeys(root) {
  // Notebook 7 takes keys before they can be stopped, unless the focused element has this mark.
  root.addEventListener("focusin", ({ target }) => target.setAttribute("data-lm-suppress-shortcuts", true));

  function leave() {
    document.activeElement.blur();
    root.closest(".jp-Cell")?.focus({ preventScroll: true });
  }

  function passOn(event) {
    event.stopPropagation();
    const outside = root.closest(".jp-Cell") ?? root.parentElement;
    return !outside.dispatchEvent(new KeyboardEvent("keydown", event));
  }

  function beforeTheExplorer(event) {
    const command = event.ctrlKey || event.metaKey;
    if (event.key === "Enter" && (command || event.shiftKey || event.altKey)) {
      leave();
      passOn(event);
      event.preventDefault();
    } else if (command && event.key === "s" && passOn(event)) event.preventDefault();
  }

  root.addEventListener("keydown", beforeTheExplorer, { capture: true });
  root.addEventListener("keydown", (event) => {
    event.stopPropagation();
    if (event.key === "Escape" && !event.defaultPrevented) leave();
  });
}
