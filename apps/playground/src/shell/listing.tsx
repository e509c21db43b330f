import type { StreamParser } from "@codemirror/language";
import { EditorState } from "@codemirror/state";
import { EditorView, lineNumbers } from "@codemirror/view";
import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { highlighting } from "./syntax";

interface ListingProps {
  readonly label: string;
  readonly text: string;
  readonly parser: StreamParser<unknown>;
  /** The place in the text that starts at the top. */
  readonly start?: number;
}

/** Generated code, to read. */
export function Listing({ label, text, parser, start = 0 }: ListingProps): JSX.Element {
  const host = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const view = new EditorView({
      parent: host.current!,
      doc: text,
      extensions: [
        lineNumbers(),
        highlighting(parser),
        EditorState.readOnly.of(true),
        EditorView.contentAttributes.of({ "aria-label": label, inputmode: "none" }),
      ],
    });
    // CodeMirror's own scrolling would move the page too.
    view.requestMeasure({
      read: () => view.lineBlockAt(Math.min(start, view.state.doc.length)).top,
      write: (top) => view.scrollDOM.scrollTo({ top }),
    });
    return () => view.destroy();
  }, [label, text, parser, start]);
  return <div ref={host} class="editor" />;
}
