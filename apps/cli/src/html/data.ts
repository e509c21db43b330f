// What the page of the HTML report shows. Everything is worded already, and loops and files are named by index.
import type { Verdict } from "@x/loop-report";
import type { Part } from "../output/excerpt";
import type { Stage } from "../summary/next-step";

export interface PageData {
  readonly title: string;
  readonly headline: { readonly text: string; readonly isPatch: boolean; readonly loop: number | undefined };
  readonly isMeasured: boolean;
  readonly stages: readonly { readonly stage: Stage; readonly label: string; readonly share: number }[];
  readonly races: readonly {
    readonly place: string;
    readonly message: string;
    /** The source line. */
    readonly code: string;
    readonly loop: number | undefined;
  }[];
  readonly hot: readonly number[];
  readonly blockers: readonly {
    readonly text: string;
    readonly share: number;
    readonly loops: readonly number[];
  }[];
  /** The most work first. */
  readonly loops: readonly PageLoop[];
  readonly files: readonly PageFile[];
  readonly errors: readonly string[];
  /** What `analyze --diff` prints, in base64 because it keeps the bytes of any encoding. */
  readonly patch: string;
}

export interface PageFile {
  readonly name: string;
  readonly text: string | undefined;
}

export interface PageLoop {
  readonly file: number;
  readonly line: number;
  readonly endLine: number;
  /** Such as `for i`. */
  readonly title: string;
  readonly owner: string;
  readonly verdict: Verdict;
  readonly hasRace: boolean;
  readonly tripCount: string | null;
  readonly share: number;
  readonly inclusive: number;
  readonly stage: Stage;
  readonly step: string;
  readonly explanation: readonly Part[];
  /** The lines of the patch that change it, each with its `+`, `-` or space. */
  readonly hunk: readonly string[];
}
