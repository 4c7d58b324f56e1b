// The libraries that the page shares with its extensions.

async function load(name) {
  const versions = Object.values(window._JUPYTERLAB.sycl_widgets.packages[name]);
  const factory = await (versions.find(({ loaded }) => loaded) ?? versions[0]).get();
  return factory();
}

export const { Language, indentService } = await load("@codemirror/language");
export const { Compartment, EditorState, Prec, StateEffect, StateField } = await load("@codemirror/state");
export const { Decoration, EditorView, ViewPlugin } = await load("@codemirror/view");
export const { EditorExtensionRegistry, IEditorExtensionRegistry, IEditorLanguageRegistry } =
  await load("@jupyterlab/codemirror");
export const { NotebookActions } = await load("@jupyterlab/notebook");
export const { KernelMessage } = await load("@jupyterlab/services");
export const { Parser } = await load("@lezer/common");
export const { Widget } = await load("@lumino/widgets");
