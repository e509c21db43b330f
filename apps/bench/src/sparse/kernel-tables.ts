import { storedCount } from "@x/tensor";
import { geometricMean, interleave } from "../measure";
import { figure, printTable, ratio } from "../table";
import type { Input } from "./matrices";
import { type Contender, type KernelName, kernels, problemOf } from "./problem";

/** The median milliseconds of each contender that took part in one case. */
export interface Timing {
  readonly kernel: KernelName;
  readonly matrix: string;
  readonly entries: number;
  readonly times: ReadonlyMap<string, number>;
}

/** Times every kernel on every real-valued input. Throws if a result differs from the first contender's. */
export async function timeKernels(
  contenders: readonly Contender[],
  inputs: readonly Input[],
  names: readonly KernelName[],
  rounds: number,
): Promise<Timing[]> {
  const timings: Timing[] = [];
  for (const input of inputs) {
    const matrix = input.load();
    if (matrix.type !== "f64") continue;
    const problem = problemOf(matrix);
    for (const kernel of names) {
      const entrants = [];
      for (const contender of contenders) {
        const prepared = await contender.prepare(kernel, problem);
        if (prepared !== undefined) entrants.push({ name: contender.name, ...prepared });
      }
      const first = entrants[0]!;
      const dissenter = entrants.find(({ fingerprint }) => !first.fingerprint.agreesWith(fingerprint));
      if (dissenter !== undefined)
        throw new Error(`${first.name} and ${dissenter.name} disagree on ${kernel} of ${input.name}`);
      const medians = await interleave(
        entrants.map(({ batch }) => batch),
        rounds,
      );
      const times = new Map(entrants.map(({ name }, at) => [name, medians[at]!]));
      console.error(
        `${kernel} ${input.name}: ${[...times].map(([name, time]) => `${name} ${figure(time)} ms`).join(", ")}`,
      );
      timings.push({ kernel, matrix: input.name, entries: storedCount(matrix), times });
    }
  }
  return timings;
}

type Quotient = readonly [numerator: string, denominator: string];

function quotient({ times }: Timing, [numerator, denominator]: Quotient): number {
  return (times.get(numerator) ?? Number.NaN) / (times.get(denominator) ?? Number.NaN);
}

const kernelsOf = (timings: readonly Timing[]) => [...new Set(timings.map(({ kernel }) => kernel))];

function meanRow(label: string, timings: readonly Timing[], of: Quotient): string[] {
  const means = kernelsOf(timings).map((name) =>
    geometricMean(
      timings
        .filter(({ kernel }) => kernel === name)
        .map((timing) => quotient(timing, of))
        .filter(Number.isFinite),
    ),
  );
  return [label, "", ...means.map(ratio)];
}

/** A row for each matrix and a column for each kernel, then geometric means. */
export function printQuotients(
  caption: string,
  timings: readonly Timing[],
  of: Quotient,
  means: Readonly<Record<string, Quotient>>,
): void {
  const rows = [...new Set(timings.map(({ matrix }) => matrix))].map((name) => {
    const own = timings.filter(({ matrix }) => matrix === name);
    return [
      name,
      own[0]!.entries.toLocaleString("en-US"),
      ...own.map((timing) => ratio(quotient(timing, of))),
    ];
  });
  const header = ["Matrix", "Entries", ...kernelsOf(timings).map((name) => kernels[name].title)];
  printTable(caption, header, [
    ...rows,
    ...Object.entries(means).map(([label, each]) => meanRow(label, timings, each)),
  ]);
}
