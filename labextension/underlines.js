// Underlines the lines that a cell's outputs quote, in whichever C++ cell holds them.

import { headLength } from "./cpp_cells.js";
import { quotesIn } from "./quotes.js";
import { Decoration, EditorView, StateEffect, StateField } from "./shared.js";

const add = StateEffect.define();
/** Its value tells, from the id of the cell that reported an underline, whether to remove that. */
const remove = StateEffect.define();

/** An editor extension. An underline moves with its line, and goes when that is edited. */
export const underlines = StateField.define({
  create: () => Decoration.none,
  update(marks, { changes, effects, startState }) {
    const isUntouched = (from) => {
      const line = startState.doc.lineAt(from);
      return !changes.touchesRange(line.from, line.to);
    };
    marks = marks.update({ filter: isUntouched }).map(changes);
    for (const effect of effects) {
      if (effect.is(remove)) marks = marks.update({ filter: (_, __, { spec }) => !effect.value(spec.reporter) });
      if (effect.is(add)) marks = marks.update({ add: [effect.value] });
    }
    return marks;
  },
  provide: (field) => EditorView.outerDecorations.from(field),
});

const sourceOf = (cell) => cell.model.sharedModel.getSource();
const bare = (text) => text.replace(/\s/g, "");

/** A long line is quoted in part. */
function holds(source, { number, text }) {
  const line = bare(source.split("\n")[number - 1] ?? "");
  return text.length < 100 ? line === bare(text) : line.includes(bare(text));
}

/** Of cells with the same line: the one that just ran, or else the last to compile that kernel. */
function homeOf(quote, cells, reporter) {
  const holders = cells.filter((cell) => holds(sourceOf(cell), quote));
  if (holders.includes(reporter)) return reporter;
  const kernel = /^[\w ]+: (?:\w+::)*(\w+)/.exec(quote.message)?.[1];
  const named = holders.filter((cell) => sourceOf(cell).split(/\W+/).includes(kernel));
  const runs = (cell) => cell.model.executionCount ?? 0;
  return (named.length ? named : holders).sort((one, other) => runs(other) - runs(one))[0];
}

/** The word at the compiler's caret, or else the whole line. */
function underline(state, quote, reporter) {
  const line = state.doc.line(quote.number);
  const word = quote.column !== undefined && line.text === quote.text && state.wordAt(line.from + quote.column);
  const { from, to } = word || { from: line.from + line.text.search(/\S/), to: line.to };
  const attributes = { title: quote.message };
  return Decoration.mark({ class: `sw-underline sw-${quote.severity}`, attributes, reporter }).range(from, to);
}

/** A cell far down a long notebook gets its editor only when it is scrolled to. */
async function withEditor(cell, act) {
  await cell.ready;
  if (!cell.isDisposed) act(cell.editor.editor);
}

/** Running a cell removes the underlines in it and those that it reported, and adds its new ones. */
export function underlineOutputsOf(reporter, notebook) {
  if (reporter.model?.type !== "code") return;
  const { id, outputs } = reporter.model;
  const cells = notebook.widgets.filter((cell) => cell.model.type === "code" && headLength(sourceOf(cell)));
  for (const cell of cells) {
    withEditor(cell, (view) => view.dispatch({ effects: remove.of((by) => cell === reporter || by === id) }));
  }
  if (!cells.length) return;
  for (const quote of quotesIn(outputs.toJSON())) {
    const home = homeOf(quote, cells, reporter);
    if (!home) continue;
    withEditor(home, (view) => {
      if (holds(view.state.doc.toString(), quote)) view.dispatch({ effects: add.of(underline(view.state, quote, id)) });
    });
  }
}
