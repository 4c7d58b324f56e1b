// Reads which lines of C++ a cell's errors and warnings quote. Compilers and faults quote alike:
//
//     cell:3:8: error: use of undeclared identifier 'y'
//         3 | x[i] = y;
//           |        ^

const COLOUR = /\x1b\[[\d;]*[mK]/g;
const SUMMARY = /\b(\w+Error( in .*?)?|error|warning|note): /;
const QUOTE = /^ *(\d+) \| (.*\S.*)$/;
const CARET = /^ *\| (.*?)\^/;

function textOf({ output_type, name, text, traceback }) {
  if (output_type === "error") return traceback.join("\n");
  return name === "stderr" ? [text].flat().join("") : "";
}

/** Each `{ number, text, column, message, severity }`. A column counts from 0, and may be missing. */
export function quotesIn(outputs) {
  const lines = outputs.map(textOf).join("\n").replace(COLOUR, "").split("\n");
  let summary = ""; // a race has one of these, and then a heading for each of its two lines
  let heading = "";
  return lines.flatMap((line, index) => {
    const [, number, text] = QUOTE.exec(line) ?? [];
    if (!number) {
      if (SUMMARY.test(line)) heading = summary = line;
      else if (!CARET.test(line)) heading = `${summary}\n${line}`.trim();
      return [];
    }
    if (/\bnote: /.test(heading)) return [];
    const [next = "", afterNext = ""] = lines.slice(index + 1, index + 3);
    const column = CARET.exec(next)?.[1].length;
    const hint = column === undefined ? next : afterNext;
    const message = heading.replace(/^.*?:\d+(:\d+)?: (?=(fatal )?error|warning)/, "");
    return {
      number: Number(number),
      text,
      column,
      message: hint.startsWith("hint: ") ? `${message}\n${hint}` : message,
      severity: message.startsWith("warning: ") ? "warning" : "error",
    };
  });
}
