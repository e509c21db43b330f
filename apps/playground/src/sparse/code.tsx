import { c } from "@codemirror/legacy-modes/mode/clike";
import { javascript } from "@codemirror/legacy-modes/mode/javascript";
import { wast } from "@codemirror/legacy-modes/mode/wast";
import { EditorState } from "@codemirror/state";
import { EditorView, lineNumbers } from "@codemirror/view";
import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { highlighting } from "../shell/syntax";

const PARSERS = { c, js: javascript, wat: wast };

/** Generated code, to read. */
export function Code({
  text,
  language,
}: {
  readonly text: string;
  readonly language: keyof typeof PARSERS;
}): JSX.Element {
  const host = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const view = new EditorView({
      parent: host.current!,
      doc: text,
      extensions: [
        lineNumbers(),
        highlighting(PARSERS[language]),
        EditorState.readOnly.of(true),
        EditorView.contentAttributes.of({ "aria-label": "Generated code", inputmode: "none" }),
      ],
    });
    return () => view.destroy();
  }, [text, language]);
  return <div ref={host} class="editor" />;
}
