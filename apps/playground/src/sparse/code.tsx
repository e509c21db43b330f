import { c } from "@codemirror/legacy-modes/mode/clike";
import { javascript } from "@codemirror/legacy-modes/mode/javascript";
import { wast } from "@codemirror/legacy-modes/mode/wast";
import type { JSX } from "preact";
import { download } from "../shell/download";
import { Listing } from "../shell/listing";
import { Card, CopyButton, Segments } from "../shell/parts";
import type { Codes } from "../workers/kernel";

const PARSERS = { c, js: javascript, wat: wast };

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
      <Listing label="Generated code" text={codes[language]} parser={PARSERS[language]} />
    </Card>
  );
}
