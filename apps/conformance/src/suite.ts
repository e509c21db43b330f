/** Where the public data is. A suite that needs a folder that wasn't given is skipped. */
export interface Folders {
  /** Holds `llvm-tests/`, `matrices/` and `polybench-loops.tsv`. */
  readonly corpus: string;
  /** A checkout of PolyBench/C 4.2.1. */
  readonly polybench?: string;
  /** A checkout of DataRaceBench. */
  readonly dataracebench?: string;
}

export type Outcome =
  | { readonly kind: "passed" }
  | { readonly kind: "failed"; readonly reason: string }
  | { readonly kind: "skipped"; readonly reason: string };

/** One comparison with a peer or a public suite. It prints its own table and differences. */
export interface Suite {
  readonly name: string;
  run(folders: Folders): Promise<Outcome>;
}

/** Passes if every requirement holds, and otherwise names those that don't. */
export function requireAll(requirements: Readonly<Record<string, boolean>>): Outcome {
  const missed = Object.keys(requirements).filter((name) => !requirements[name]);
  return missed.length === 0
    ? { kind: "passed" }
    : { kind: "failed", reason: `not met: ${missed.join("; ")}` };
}
