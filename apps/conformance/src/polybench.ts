import { readFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { filesBelow } from "./peers";

/** What traced runs show of one kernel loop. */
export interface KnownLoop {
  /** The name of the file, without its folder. */
  readonly file: string;
  readonly function: string;
  readonly line: number;
  /** `parallel`, `reduction`, `private` or `carried`. */
  readonly truth: string;
}

export function readKnownLoops(corpus: string): KnownLoop[] {
  const [, ...rows] = readFileSync(join(corpus, "polybench-loops.tsv"), "utf8").trim().split(/\r?\n/);
  return rows.map((row) => {
    const [file = "", name = "", line, truth = ""] = row.split("\t");
    return { file, function: name, line: Number(line), truth };
  });
}

/** The source of each kernel in a checkout, which has the name of its folder. */
export function kernelFiles(polybench: string): string[] {
  return filesBelow(polybench, ".c").filter((path) => basename(dirname(path)) === basename(path, ".c"));
}
