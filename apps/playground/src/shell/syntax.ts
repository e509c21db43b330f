import { StreamLanguage, type StreamParser, syntaxHighlighting } from "@codemirror/language";
import { simpleMode } from "@codemirror/legacy-modes/mode/simple-mode";
import type { Extension } from "@codemirror/state";
import { classHighlighter } from "@lezer/highlight";

export const llvm: StreamParser<unknown> = simpleMode({
  start: [
    { regex: /;.*/, token: "comment" },
    { regex: /"[^"]*"/, token: "string" },
    { regex: /[%@!#][\w.$-]+|[\w.$-]+:/, token: "variableName" },
    { regex: /(?:i\d+|ptr|void|float|double|label)\b/, token: "typeName" },
    { regex: /-?\d[\w.+]*/, token: "number" },
    { regex: /\w+/, token: "keyword" },
  ],
});

/** Colours for a language, through the classes that the style sheet defines. */
export function highlighting(parser: StreamParser<unknown>): Extension {
  return [StreamLanguage.define(parser), syntaxHighlighting(classHighlighter)];
}
