import { readFileSync } from "node:fs";
import { isAbsolute, sep } from "node:path";
import { readSource } from "@x/driver/node";
import { type AdvisedFunction, type Decision, type SelectOptions, selectPragmas } from "@x/openmp";
import { createTwoFilesPatch, FILE_HEADERS_ONLY } from "diff";
import { printNote } from "../output/errors";
import { plural } from "../output/numbers";
import type { AnalyzeOptions } from "./options";

type Insertion = Extract<Decision, { kind: "insert" }>;

/** A unified diff that adds the pragmas. What it leaves out is explained on standard error. */
export function patchFor(
  functions: readonly AdvisedFunction[],
  wants: SelectOptions["wants"],
  options: AnalyzeOptions,
  tell = printNote,
): Buffer {
  const decisions = selectPragmas(functions, {
    wants,
    reorder: options.reorderFloats,
    minimumWork: options.minWork,
  });
  const byFile = new Map<string, Insertion[]>();
  for (const decision of decisions) {
    const { file, line } = decision.loop;
    if (decision.kind === "skip") {
      const hint = decision.reason.includes("floating-point") ? " (--reorder-floats allows that)" : "";
      tell({ file, line, message: `skipped: ${decision.reason}${hint}` });
    } else if (readSource(file) === undefined) tell({ file, line, message: "skipped: it is not in a file" });
    else byFile.set(file, [...(byFile.get(file) ?? []), decision]);
  }
  for (const file of [...byFile.keys()].filter(isAbsolute)) {
    tell({ file, message: "outside the working directory: apply its part with `patch -d / -p1`" });
  }
  const count = [...byFile.values()].flat().length;
  tell({
    message: `${plural(count, "pragma")} in ${plural(byFile.size, "file")}, ${plural(decisions.length - count, "loop")} skipped`,
  });
  return Buffer.from([...byFile].map(([file, insertions]) => diffOf(file, insertions)).join(""), "latin1");
}

/** Works on one character for each byte, which is how columns count, and keeps any encoding as it is. */
function diffOf(file: string, insertions: readonly Insertion[]): string {
  const before = readFileSync(file, "latin1");
  const lines = before.split(/(?<=\n|\r(?!\n))/);
  const newline = /\r\n?|\n/.exec(before)?.[0] ?? "\n";
  for (const { loop, lines: added } of insertions.toSorted((a, b) => b.loop.column - a.loop.column)) {
    const text = lines[loop.line - 1]!;
    const head = text.slice(0, loop.column - 1);
    const indent = /^[ \t]*/.exec(text)![0];
    const inserted = added.map((line) => indent + Buffer.from(line).toString("latin1") + newline).join("");
    const opening = head === indent ? "" : head.replace(/[ \t]+$/, "") + newline;
    lines[loop.line - 1] = opening + inserted + indent + text.slice(loop.column - 1);
  }
  const name = file.split(sep).join("/").replace(/^\//, "");
  const options = { context: 3, headerOptions: FILE_HEADERS_ONLY };
  // Without the tab of a header, `patch` ends a name at its first space.
  const header = name.includes(" ") ? "" : undefined;
  return createTwoFilesPatch(`a/${name}`, `b/${name}`, before, lines.join(""), header, header, options);
}
