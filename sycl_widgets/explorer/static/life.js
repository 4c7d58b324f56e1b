// Notices that the kernel behind a tree has ended, and makes the tree look it.

import { h } from "./dom.js";

// ipywidgets notices only the first of these.
const FINAL_STATES = ["restarting", "autorestarting", "starting", "terminating", "dead"];

/** Aborts `life` when the kernel ends. Returns a function that stops watching. */
export function watchKernel(model, el, life) {
  const end = () => life.abort();
  const onStatus = (_, status) => FINAL_STATES.includes(status) && end();
  const onLink = () => el.classList.contains("jupyter-widgets-disconnected") && end();
  // Only JupyterLab and Notebook 7 show their kernel. Elsewhere the next request tells.
  const kernel = model.widget_manager?.kernel;
  kernel?.statusChanged?.connect(onStatus);
  kernel?.disposed?.connect(end);
  model.on("comm_live_update", onLink);
  onLink();
  return () => {
    kernel?.statusChanged?.disconnect(onStatus);
    kernel?.disposed?.disconnect(end);
  };
}

export function showEnded(root) {
  root.classList.add("sw-ended");
  for (const part of root.children) part.inert = true;
  const text = "This tree is dead: Python has been restarted or stopped. Run the cell again.";
  root.prepend(h("p", "sw-notice", { role: "status" }, text));
}
