import { geometricMean } from "../measure";
import { printTable, ratio } from "../table";
import { timeKernels } from "./kernel-tables";
import { Loopscope } from "./loopscope";
import type { Input } from "./matrices";
import { type NativePeer, startNativePeer, withPause } from "./peer-process";
import { type Contender, type KernelName, kernels } from "./problem";

function withPauses(contender: Contender): Contender {
  return {
    name: contender.name,
    close: () => contender.close(),
    async prepare(kernel, problem) {
      const prepared = await contender.prepare(kernel, problem);
      return (
        prepared && {
          ...prepared,
          batch: withPause(prepared.batch),
        }
      );
    },
  };
}

/** The native back end beside the fastest of the native libraries, on the same threads. */
export async function printNativeTable(
  peers: readonly NativePeer[],
  inputs: readonly Input[],
  names: readonly KernelName[],
  threadCounts: readonly number[],
  rounds: number,
): Promise<void> {
  const rows: { label: string[]; cells: { ratio: number; fastest: string }[] }[] = [];
  for (const threads of threadCounts) {
    const rivals = peers.flatMap((peer) => {
      const started = startNativePeer(peer, threads);
      if (started === undefined) console.error(`${peer} was not found, so it is left out`);
      return started ?? [];
    });
    if (rivals.length === 0) return;
    const contenders = [new Loopscope(threads, "native"), ...rivals].map((one) =>
      threads > 1 ? withPauses(one) : one,
    );
    try {
      for (const input of inputs) {
        const cells = (await timeKernels(contenders, [input], names, rounds)).map(({ times }) => {
          const [[, ours], ...others] = [...times] as [[string, number], ...[string, number][]];
          const [fastest, time] = others.sort(([, a], [, b]) => a - b)[0] ?? ["none", Number.NaN];
          return { ratio: ours / time, fastest };
        });
        if (cells.length > 0) rows.push({ label: [input.name, String(threads)], cells });
      }
    } finally {
      for (const contender of contenders) contender.close();
    }
  }
  const means = names.map((_, at) => geometricMean(rows.map(({ cells }) => cells[at]!.ratio)));
  printTable(
    `Native time as a multiple of the fastest library's. The geometric mean of all is ${ratio(geometricMean(means))}.`,
    ["Matrix", "Threads", ...names.map((name) => kernels[name].title)],
    [
      ...rows.map(({ label, cells }) => [
        ...label,
        ...cells.map((cell) => `${ratio(cell.ratio)} ${cell.fastest}`),
      ]),
      ["**Geometric mean**", "", ...means.map(ratio)],
    ],
  );
}
