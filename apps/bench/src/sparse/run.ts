import { InputError } from "@x/base";
import { printCompileTimes, printReadTimes, printScaling } from "./cost-tables";
import { printQuotients, timeKernels } from "./kernel-tables";
import { Loopscope } from "./loopscope";
import { listInputs } from "./matrices";
import { printNativeTable } from "./native-table";
import { type NativePeer, startNativePeer, startScipy } from "./peer-process";
import type { Contender, KernelName } from "./problem";

export interface SparseOptions {
  readonly matrices?: string;
  readonly matrix?: readonly string[];
  readonly kernel: readonly KernelName[];
  readonly peer: readonly (NativePeer | "scipy" | "mathjs")[];
  readonly threads: readonly string[];
  readonly table: readonly ("native" | "kernels" | "threads" | "compile" | "scaling" | "reader")[];
  readonly rounds: number;
}

export async function benchSparse({
  matrices,
  matrix,
  kernel,
  peer,
  table,
  threads: threadCounts,
  rounds,
}: SparseOptions): Promise<void> {
  const inputs = listInputs(matrices).filter(({ name }) => matrix?.includes(name) ?? true);
  const unknown = matrix?.find((wanted) => !inputs.some(({ name }) => name === wanted));
  if (unknown !== undefined) throw new InputError({ message: `there is no matrix called ${unknown}` });

  if (table.includes("native")) {
    const libraries = peer.filter((name) => name !== "scipy" && name !== "mathjs");
    await printNativeTable(libraries, inputs, kernel, threadCounts.map(Number), rounds);
  }

  const contenders: Contender[] = [];
  const enter = <Peer extends Contender>(name: string, contender: Peer | undefined) => {
    if (contender === undefined) console.error(`${name} was not found, so it is left out`);
    else contenders.push(contender);
    return contender;
  };
  try {
    const [compares, threads] = [table.includes("kernels"), table.includes("threads")];
    contenders.push(new Loopscope(1));
    const eigen =
      peer.includes("eigen") && (compares || table.includes("reader"))
        ? enter("Eigen", startNativePeer("eigen"))
        : undefined;
    if (compares && peer.includes("scipy")) enter("SciPy", startScipy());
    if (compares && peer.includes("mathjs")) enter("mathjs", (await import("./mathjs")).mathjs);
    const [ours, baseline, ...others] = contenders.map(({ name }) => name) as [string, ...string[]];
    const parallel = threads ? enter("threads", new Loopscope(2)) : undefined;

    const timings = compares || threads ? await timeKernels(contenders, inputs, kernel, rounds) : [];
    if (compares && baseline !== undefined) {
      printQuotients(`One thread's time as a multiple of ${baseline}'s:`, timings, [ours, baseline], {
        "**Geometric mean**": [ours, baseline],
        ...Object.fromEntries(others.map((name) => [`${name}, geometric mean`, [name, baseline] as const])),
      });
    }
    if (parallel !== undefined)
      printQuotients("Speed-up of two threads over one:", timings, [ours, parallel.name], {});
    if (table.includes("compile")) await printCompileTimes(kernel, rounds);
    if (table.includes("scaling")) await printScaling(kernel, rounds);
    if (table.includes("reader")) await printReadTimes(inputs, eigen, rounds);
  } finally {
    for (const contender of contenders) contender.close();
  }
}
