// Questions to the Python side. An answer is a plain object, with `error` set on a refusal.

// An idle kernel answers sooner than this, so what is shown for a wait does not flicker.
export const PATIENCE_MS = 300;
const ENDED = { error: "Python has ended." };

/**
 * `onWait` hears whether any question is unanswered, as during a cell that blocks the kernel.
 * Each one ends: with its answer, or with `life`.
 */
export function connect(model, life, onWait) {
  // Every view of a model hears every answer, those meant for other browser tabs too.
  const view = Math.random().toString(36).slice(2);
  const waiting = new Map();
  let count = 0;

  function settle(ticket, answer) {
    waiting.get(ticket)?.resolve(answer);
    waiting.delete(ticket);
    onWait([...waiting.values()].some(({ quiet }) => !quiet));
  }

  function send(message) {
    // A kernel that is done with a question and has not answered it does not know this widget.
    const endIfUnanswered = () => waiting.has(message.ticket) && life.abort();
    const status = ({ content }) => content.execution_state === "idle" && setTimeout(endIfUnanswered, 1000);
    try {
      model.send(message, { iopub: { status } });
    } catch {
      life.abort();
    }
  }

  model.on("msg:custom", ({ ticket, answer }) => settle(ticket, answer));
  life.signal.addEventListener("abort", () => [...waiting.keys()].forEach((ticket) => settle(ticket, ENDED)));

  return (request, parameters = {}, quiet = false) =>
    new Promise((resolve) => {
      if (life.signal.aborted) return resolve(ENDED);
      const ticket = `${view}-${count++}`;
      waiting.set(ticket, { resolve, quiet });
      if (!quiet) onWait(true);
      send({ ticket, request, parameters });
    });
}

/**
 * Like `ask`, for typing: one question is under way at a time, and only the newest is shown.
 * If that takes long, `showWait` replaces the last answer, which is about something else by then.
 */
export function latestOnly(ask, request, show, showWait) {
  let next = null;
  let busy = false;
  let timer;
  return async (parameters) => {
    next = parameters;
    clearTimeout(timer);
    timer = setTimeout(showWait, PATIENCE_MS);
    if (busy) return;
    busy = true;
    let asked, answer;
    while (asked !== next) answer = await ask(request, (asked = next));
    busy = false;
    clearTimeout(timer);
    show(answer, asked);
  };
}

export function store(model, name, value) {
  model.set(name, value);
  model.save_changes();
}

/** Calls `draw` now, and again whenever one of the model's `names` changes. */
export function follow(model, names, draw) {
  for (const name of names) model.on(`change:${name}`, draw);
  draw();
}
