import { c } from "@codemirror/legacy-modes/mode/clike";
import { javascript } from "@codemirror/legacy-modes/mode/javascript";
import { wast } from "@codemirror/legacy-modes/mode/wast";
import { EditorState } from "@codemirror/state";
import { EditorView, lineNumbers } from "@codemirror/view";
import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { Card, CopyButton, Segments } from "../shell/parts";
import { highlighting } from "../shell/syntax";
import type { Codes } from "../workers/kernel";
import { download } from "./files";

const PARSERS = { c, js: javascript, wat: wast };

/** Generated code, to read. */
function Code({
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

interface KernelProps {
  readonly codes: Codes;
  /** Of the result, once the kernel has run. */
  readonly type: string | undefined;
  readonly language: keyof Codes;
  readonly isStale: boolean;
  onLanguage(language: keyof Codes): void;
}

/** The kernel, to read, copy or download. */
export function KernelCard({ codes, type, language, isStale, onLanguage }: KernelProps): JSX.Element {
  const tools = (
    <>
      <Segments
        label="Language of the code"
        options={[
          ["c", "C"],
          ["js", "JavaScript"],
          ["wat", "WAT"],
        ]}
        value={language}
        onChange={onLanguage}
      />
      <CopyButton label="Copy" text={() => codes[language]} />
      <button type="button" onClick={() => download(new Blob([codes[language]]), `kernel.${language}`)}>
        Download .{language}
      </button>
    </>
  );
  return (
    <Card
      name="code"
      title={type === undefined ? "Kernel" : `Kernel, ${type}`}
      tools={tools}
      isStale={isStale}
    >
      <Code text={codes[language]} language={language} />
    </Card>
  );
}
