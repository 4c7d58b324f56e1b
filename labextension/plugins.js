// The extension's plug-ins. Each can be turned off by its id.

import { cppCells } from "./cpp_cells.js";
import { DeviceButton } from "./device_button.js";
import { EditorExtensionRegistry, IEditorExtensionRegistry, IEditorLanguageRegistry, NotebookActions } from "./shared.js";
import { underlineOutputsOf, underlines } from "./underlines.js";

const href = new URL("style.css", import.meta.url);
document.head.append(Object.assign(document.createElement("link"), { rel: "stylesheet", href }));

function addToCodeCells(editors, name, extension) {
  const factory = ({ model }) =>
    model.type === "code" ? EditorExtensionRegistry.createImmutableExtension(extension) : null;
  editors.addExtension({ name, factory });
}

export default [
  {
    id: "sycl_widgets:cpp-cells",
    description: "Edits the cells under SYCL's magics as C++.",
    requires: [IEditorExtensionRegistry, IEditorLanguageRegistry],
    activate(_, editors, languages) {
      addToCodeCells(editors, "sycl-cpp-cells", cppCells(languages));
    },
  },
  {
    id: "sycl_widgets:underlines",
    description: "Underlines the C++ lines that compile errors and faults quote.",
    requires: [IEditorExtensionRegistry],
    activate(_, editors) {
      addToCodeCells(editors, "sycl-underlines", underlines);
      NotebookActions.executed.connect((_, { notebook, cell }) => underlineOutputsOf(cell, notebook));
    },
  },
  {
    id: "sycl_widgets:device-button",
    description: "Shows the active device in a notebook's toolbar.",
    activate(app) {
      app.docRegistry.addWidgetExtension("Notebook", { createNew: (panel) => new DeviceButton(panel) });
    },
  },
].map((plugin) => ({ ...plugin, autoStart: true }));
