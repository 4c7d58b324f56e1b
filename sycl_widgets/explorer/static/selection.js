// Which rows are active, pending and ticked, and the clicks that change that.

import { h, problem } from "./dom.js";
import { PATIENCE_MS, follow, store } from "./requests.js";

/**
 * A busy kernel reads a click only after its queued cells, so the page keeps it meanwhile, in
 * `selector`. Each explorer has its own copy of this module, and all of one notebook share this.
 */
function unreadClick(model) {
  return ((model.widget_manager ?? model)[Symbol.for("sycl_widgets.click")] ??= new EventTarget());
}

export function trackSelection({ model, ask, tree, life, removal }) {
  const notice = h("p", "sw-notice", { role: "status" });
  const refusal = h("div", "sw-refusal");
  const click = unreadClick(model);
  let noticeTimer;

  function label(text) {
    return (row, bears) => {
      row.classList.toggle(`sw-${text}`, bears);
      const state = ["active", "pending"].find((name) => row.classList.contains(`sw-${name}`));
      row.querySelector(".sw-state").textContent = state ?? "";
      row.setAttribute("aria-selected", state === "active");
    };
  }

  function paint() {
    const lives = !life.signal.aborted;
    const pending = lives && (click.selector ?? model.get("_pending"));
    tree.mark("active", lives ? [model.get("value")] : [], label("active"));
    tree.mark("pending", [pending], label("pending"));
    tree.mark("ticked", model.get("group"), (row, bears) => {
      row.querySelector(".sw-tick").checked = bears;
    });

    const when = click.selector ? "after the cells that are running or queued" : "when this cell ends";
    const tell = () => (notice.textContent = pending ? `${pending} is pending: it applies ${when}.` : "");
    clearTimeout(noticeTimer);
    if (pending) noticeTimer = setTimeout(tell, PATIENCE_MS);
    else tell();
  }

  function goToActive() {
    const item = tree.find(model.get("value"));
    refusal.replaceChildren();
    if (!item || tree.element.contains(document.activeElement)) return;
    tree.moveTo(item, false);
    requestAnimationFrame(() => tree.scrollTo(item));
  }

  function setUnread(selector, answer) {
    Object.assign(click, { selector, answer }).dispatchEvent(new Event("change"));
  }

  /** Resolves to the reason for a refusal, if there is one. */
  async function request(selector, shownAs = selector) {
    refusal.replaceChildren();
    const answer = ask("select", { selector });
    setUnread(shownAs, answer);
    const { error } = await answer;
    if (click.answer === answer) setUnread(null, null);
    return error;
  }

  follow(model, ["value", "_pending", "group"], paint);
  follow(model, ["value"], goToActive);
  tree.addEventListener("draw", paint);
  click.addEventListener("change", paint, { signal: removal });
  life.signal.addEventListener("abort", paint);

  return {
    element: h("div", "", {}, notice, refusal),
    request,
    forgetRefusal: () => refusal.replaceChildren(),
    async select(id) {
      const { unusable } = tree.find(id).row;
      const error = unusable ? `${id} cannot run kernels: ${unusable}.` : await request(id);
      if (error && !life.signal.aborted) refusal.replaceChildren(problem(error));
    },
    tick(id) {
      const ticked = model.get("group");
      store(model, "group", ticked.includes(id) ? ticked.filter((each) => each !== id) : [...ticked, id]);
    },
  };
}
