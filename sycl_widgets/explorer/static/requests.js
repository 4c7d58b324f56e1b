// Questions to the Python side. An answer is a plain object, with `error` set on a refusal.

/** `onWait` hears whether any question is unanswered, as during a cell that blocks the kernel. */
export function connect(model, onWait) {
  // Every view of a model hears every answer, those meant for other browser tabs too.
  const view = Math.random().toString(36).slice(2);
  const waiting = new Map();
  let count = 0;

  model.on("msg:custom", ({ ticket, answer }) => {
    waiting.get(ticket)?.(answer);
    waiting.delete(ticket);
    onWait(waiting.size > 0);
  });

  return (request, parameters = {}) =>
    new Promise((resolve) => {
      const ticket = `${view}-${count++}`;
      waiting.set(ticket, resolve);
      onWait(true);
      model.send({ ticket, request, parameters });
    });
}

/** Like `ask`, for typing: one question is under way at a time, and only the newest is shown. */
export function latestOnly(ask, request, show) {
  let next = null;
  let busy = false;
  return async (parameters) => {
    next = parameters;
    if (busy) return;
    busy = true;
    let asked, answer;
    while (asked !== next) answer = await ask(request, (asked = next));
    busy = false;
    show(answer);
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
