import { spawnSync } from "node:child_process";
import { OPT, runPeer } from "../../peers";

/** What a printer writes. Undefined if it fails, or is cut off: LLVM writes shared expressions out as trees. */
function printed(ir: string, ...flags: string[]): string | undefined {
  const run = spawnSync(OPT, ["-disable-output", ...flags], {
    input: ir,
    encoding: "utf8",
    maxBuffer: 1 << 24,
    timeout: 60_000,
  });
  return run.status === 0 ? run.stderr : undefined;
}

/** A function's name as the printers quote it, and what they say about it. */
function byFunction(output: string): Map<string, string> {
  const parts = output.split(/^Printing analysis '.*' for function '(.*)':$/m).slice(1);
  return new Map(parts.flatMap((part, index) => (index % 2 === 0 ? [[part, parts[index + 1]!]] : [])));
}

/** For each function and loop header, the text of LLVM's exact count. Undefined if LLVM rejects the file. */
export function llvmCounts(ir: string): Map<string, Map<string, string>> | undefined {
  const output = printed(ir, "-scalar-evolution-classify-expressions=0", "-passes=print<scalar-evolution>");
  if (output === undefined) return undefined;
  const counts = (text: string): Map<string, string> =>
    new Map(
      [...text.matchAll(/^Loop (.+?): (?:<multiple exits> )?backedge-taken count is (.*)$/gm)].map(
        ([, loop, count]) => [loop!, count!],
      ),
    );
  return new Map([...byFunction(output)].map(([name, text]) => [name, counts(text)]));
}

/** One access in the text of a delinearization printer. */
export interface PrintedAccess {
  readonly instruction: string;
  readonly dimensions: number;
}

export function readShapes(output: string): Map<string, PrintedAccess[]> {
  const accesses = (text: string): PrintedAccess[] =>
    text
      .split(/^Inst: +/m)
      .slice(1)
      .map((entry) => ({
        instruction: entry.split("\n")[0]!,
        dimensions: (/^ArrayDecl.*/m.exec(entry)?.[0].split("[").length ?? 1) - 1,
      }));
  return new Map([...byFunction(output)].map(([name, text]) => [name, accesses(text)]));
}

export function llvmShapes(ir: string): Map<string, PrintedAccess[]> {
  return readShapes(printed(ir, "-passes=print<delinearization>") ?? "");
}

/** A single-file C library as the peers' figures have it: unoptimised, after `mem2reg` and `loop-simplify`. */
export function compileLibrary(header: string, defines: readonly string[]): string | undefined {
  const flags = "-x c -O1 -Xclang -disable-llvm-passes -fno-discard-value-names -S -emit-llvm -o -".split(
    " ",
  );
  const compiled = runPeer("clang-22", [...flags, ...defines, header]);
  return compiled.ok
    ? runPeer(OPT, ["-S", "-passes=mem2reg,loop-simplify"], compiled.stdout).stdout
    : undefined;
}
