// Indents C++ by its open brackets. The grammar loses its way in code that is half typed.

const NO_CODE = /\/\/.*|\/\*[^]*?\*\/|"(\\.|[^"\\\n])*"|'(\\.|[^'\\\n])'|^[ \t]*(#|%%).*/gm;
const TAKES_A_BODY = /^\s*(\}\s*)?(else|(else\s+)?(if|for|while)\b.*\))\s*$/;

/** For CodeMirror's `indentService`: the column for the line at `position`. */
export function indentation(context, position) {
  const line = context.lineAt(position);
  const code = context.state.sliceDoc(0, line.from).replace(NO_CODE, (text) => text.replace(/./g, " "));
  const lines = code.split("\n").filter((text) => text.trim());
  const open = [];
  let statement = 0; // the column at which the current one began
  for (const text of lines) {
    if (!open.length || open.at(-1).isBlock) statement = context.countColumn(text, text.search(/\S/));
    for (const { 0: bracket, index } of text.matchAll(/[{}()[\]]/g)) {
      if ("})]".includes(bracket)) open.pop();
      else {
        const isBlock = bracket === "{" || !text.slice(index + 1).trim();
        const inside = isBlock ? statement + context.unit : context.countColumn(text, index + 1);
        open.push({ isBlock, inside, outside: statement });
      }
    }
  }
  const { inside = 0, outside = 0 } = open.at(-1) ?? {};
  if (/^\s*[})\]]/.test(line.text)) return outside;
  const isBody = TAKES_A_BODY.test(lines.at(-1) ?? "") && open.at(-1)?.isBlock && !/^\s*\{/.test(line.text);
  return isBody ? statement + context.unit : inside;
}
