import { existsSync, statSync } from "node:fs";
import { compile, Engine } from "@x/sparsify";
import { readTensor, writeTensor } from "@x/tensor/node";
import { batchOf, interleave } from "../measure";
import { figure, printTable, ratio } from "../table";
import { Loopscope } from "./loopscope";
import { type Input, laplacian } from "./matrices";
import { cachePath, type PeerProcess } from "./peer-process";
import { type KernelName, kernels, problemOf } from "./problem";

const warmUpCompilations = 20;

/** From the text of an expression to its first result on a tiny matrix, so that lazy compilation counts too. */
export async function printCompileTimes(names: readonly KernelName[], rounds: number): Promise<void> {
  const problem = problemOf(laplacian(2));
  const engine = new Engine();
  let serial = 0;
  const batches = names.map((name) => {
    const { expression, formats, inputs } = kernels[name];
    const operands = inputs(problem);
    return batchOf(() => {
      // A new name for the output defeats any cache of kernels.
      const [old, fresh] = [expression[0]!, `out${serial++}`];
      const { [old]: format, ...others }: Record<string, string> = formats;
      const kernel = compile(fresh + expression.slice(1), { formats: { ...others, [fresh]: format! } });
      engine.run(kernel, operands).free();
    });
  });
  // The usual warm-up holds too few compilations for V8 to optimise the compiler itself.
  for (let count = 0; count < warmUpCompilations; count++) for (const batch of batches) await batch(0);
  const times = await interleave(batches, rounds);
  engine.dispose();
  printTable(
    `Milliseconds to compile a kernel, after ${warmUpCompilations} compilations of each:`,
    names.map((name) => kernels[name].title),
    [times.map(figure)],
  );
}

/** Laplacians keep the work for each entry the same as they grow. */
export async function printScaling(names: readonly KernelName[], rounds: number): Promise<void> {
  const problems = [316, 1000].map((side) => problemOf(laplacian(side)));
  const [small, large] = [new Loopscope(1), new Loopscope(1)];
  const [time, memory] = [["Time"], ["Memory"]];
  for (const name of names) {
    const prepared = [await small.prepare(name, problems[0]!), await large.prepare(name, problems[1]!)];
    const [before, after] = await interleave(
      prepared.map(({ batch }) => batch),
      rounds,
    );
    time.push((after! / before!).toFixed(1));
    memory.push((large.bytesInUse / small.bytesInUse).toFixed(1));
  }
  small.close();
  large.close();
  printTable(
    "Growth from a Laplacian with 10⁵ rows to one with 10⁶:",
    ["", ...names.map((name) => kernels[name].title)],
    [time, memory],
  );
}

export async function printReadTimes(
  inputs: readonly Input[],
  eigen: PeerProcess | undefined,
  rounds: number,
): Promise<void> {
  const rows: string[][] = [];
  for (const input of inputs) {
    const path = input.path ?? cachePath(`${input.name}.mtx`);
    if (!existsSync(path)) writeTensor(path, input.load());
    if (readTensor(path).type !== "f64") continue;
    const rival = eigen === undefined ? [] : [await eigen.prepareReading(path)];
    const [ours, theirs] = (await interleave([batchOf(() => readTensor(path)), ...rival], rounds)) as [
      number,
      number?,
    ];
    rows.push([
      input.name,
      (statSync(path).size / 1e6).toFixed(1),
      figure(ours),
      figure(theirs),
      ratio(theirs && ours / theirs),
    ]);
  }
  printTable(
    "Reading Matrix Market, beside Eigen's `loadMarket`:",
    ["Matrix", "File (MB)", "Time (ms)", "Eigen (ms)", "Ratio"],
    rows,
  );
}
