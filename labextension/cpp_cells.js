// Switches a cell's editor to C++ while one of our C++ magics heads it.

import { indentation } from "./indenting.js";
import { Compartment, Decoration, EditorState, EditorView, Prec, ViewPlugin } from "./shared.js";
import { Language, Parser, indentService } from "./shared.js";

// As in the kernel, comments and magics that pass their body on may stand above ours.
const HEAD = /^(?:(?:[ \t]*(?:(?:#|\/\/).*)?|%%(?:sycl_select|time|capture)\b.*)\n)*%%sycl(?:_kernel|_header)?\b.*/;
const LONGEST_HEAD = 10_000;

/** Where the magic's line ends, or 0 if the text is no C++ cell. */
export function headLength(text) {
  return HEAD.exec(text)?.[0].length ?? 0;
}

const headOf = (state) => headLength(state.sliceDoc(0, LONGEST_HEAD));

/** C++, to which the head of the cell is blank. */
function belowHead(cpp) {
  class BodyParser extends Parser {
    createParse(input, fragments, ranges) {
      const text = input.read(0, input.length);
      return cpp.parser.startParse(text.replace(HEAD, (head) => head.replace(/./g, " ")), fragments, ranges);
    }
  }
  const magic = Decoration.mark({ class: "sw-magic-line" });
  // Commenting out the whole cell must leave it valid Python.
  const commentsInHead = (state, at) => (at <= headOf(state) ? [{ commentTokens: { line: "#" } }] : []);
  return [
    EditorState.languageData.of(commentsInHead),
    new Language(cpp.data, new BodyParser(), [], cpp.name),
    indentService.of(indentation),
    EditorView.decorations.compute(["doc"], (state) =>
      headOf(state) ? Decoration.set(magic.range(0, headOf(state))) : Decoration.none,
    ),
  ];
}

/** An editor extension. JupyterLab's own C++ grammar is fetched when the first such cell shows. */
export function cppCells(languages) {
  const slot = new Compartment();
  const python = [];
  let cpp;

  async function follow(view) {
    if (headOf(view.state)) {
      cpp ??= languages.getLanguage("text/x-c++src").then(({ support }) => belowHead(support.language));
    }
    const loaded = await cpp;
    const wanted = headOf(view.state) ? loaded : python;
    if (wanted && slot.get(view.state) !== wanted) view.dispatch({ effects: slot.reconfigure(wanted) });
  }

  return [
    Prec.highest(slot.of(python)),
    ViewPlugin.define((view) => {
      follow(view);
      return { update: ({ docChanged }) => docChanged && follow(view) };
    }),
  ];
}
