import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { InputError } from "@x/base";
import { compile } from "@x/sparsify";
import * as native from "@x/sparsify-native";
import { isDense, type Tensor } from "@x/tensor";
import { readTensor, writeTensor } from "@x/tensor/node";
import { type Batch, batchOf, geometricMean, interleave, median } from "../measure";
import { findPython, type PeerProcess, peerPath, startScipy } from "../sparse/peer-process";
import { Fingerprint } from "../sparse/problem";
import { figure, printTable, ratio } from "../table";
import { algorithms } from "./algorithms";
import { type Conversion, type Operands, operandsOf, operations, type Statement } from "./operations";

export interface OperationOptions {
  readonly operation?: readonly string[];
  readonly rows: readonly string[];
  readonly through: readonly ("library" | "command" | "examples")[];
  readonly rounds: number;
}

/** One size of operands, in memory and as files. */
interface Setting {
  readonly size: number;
  readonly operands: Operands;
  readonly folder: string;
  readonly scipy: PeerProcess;
  readonly rounds: number;
}

/** Milliseconds for SciPy, WebAssembly and the native back end. */
type Times = readonly number[];

const command = fileURLToPath(new URL("../../../cli/dist/loopscope.js", import.meta.url));

const fileOf = (folder: string, name: string, { format }: Tensor) =>
  join(folder, `${name}.${isDense(format) ? "npy" : "npz"}`);

function check(name: string, result: Tensor, expected: Fingerprint): void {
  if (!expected.agreesWith(Fingerprint.of(result)))
    throw new Error(`Loopscope and SciPy disagree on ${name}`);
}

/** Each timed call compiles its text, as a program that keeps no kernel would, and gets a result of its own. */
async function throughLibrary(
  name: string,
  operation: Statement | Conversion,
  { size, operands, scipy, rounds }: Setting,
): Promise<Times> {
  const { fingerprint, batch } = (await scipy.select(name))!;
  if ("convert" in operation) {
    check(name, operation.result(operation.convert(operands)), fingerprint);
    const [theirs, ours] = await interleave([batch, batchOf(() => operation.convert(operands))], rounds);
    return [theirs!, ours!, ours!];
  }
  const { source, formats } = operation;
  const inputs = Object.fromEntries(
    compile(source).inputs.map((input) => [input.name, operands[input.name as "A"]]),
  );
  const options = { shape: operation.shape?.(size) };
  const runs = [compile, native.compile].map(
    (compiler) => () => compiler(source, formats && { formats }).run(inputs, options),
  );
  for (const run of runs) check(name, run(), fingerprint);
  return interleave([batch, ...runs.map(batchOf)], rounds);
}

/** Whole processes, from `.npz` and `.npy` files to another. */
async function throughCommand(
  name: string,
  { source, formats = {}, shape }: Statement,
  setting: Setting,
): Promise<Times> {
  const { size, operands, folder, scipy, rounds } = setting;
  const kernel = compile(source, { formats });
  const inputs = Object.fromEntries(kernel.inputs.map((input) => [input.name, operands[input.name as "A"]]));
  const output = join(folder, isDense(kernel.specialize(inputs).outputFormat) ? "result.npy" : "result.npz");
  const flags = [
    ...Object.entries(inputs).map(([input, tensor]) => `--input=${input}=${fileOf(folder, input, tensor)}`),
    ...Object.entries(formats).map(([tensor, format]) => `--format=${tensor}=${format}`),
    ...(shape === undefined ? [] : [`--shape=${kernel.output.name}=${shape(size).join("x")}`]),
  ];
  const timed = (program: string, args: readonly string[]) => batchOf(() => execFileSync(program, args));
  const batches: Batch[] = [
    timed(findPython()!, ["-B", peerPath("scipy_operations.py"), folder, name, join(folder, "theirs")]),
    ...["wasm", "native"].map((backend) =>
      timed(process.execPath, [
        command,
        "sparse",
        source,
        ...flags,
        `--backend=${backend}`,
        `--output=${output}`,
      ]),
    ),
  ];
  // This run also builds the native kernel.
  await batches[2]!(0);
  check(name, readTensor(output), (await scipy.select(name))!.fingerprint);
  const samples = batches.map((): number[] => []);
  for (let round = 0; round < rounds; round++)
    for (const [at, batch] of batches.entries()) samples[at]!.push(await batch(0));
  return samples.map(median);
}

async function timeExamples({ size, operands, scipy, rounds }: Setting): Promise<string[][]> {
  const rows: string[][] = [];
  for (const [name, run] of Object.entries(algorithms)) {
    const { fingerprint, batch } = (await scipy.select(name))!;
    check(name, run(operands), fingerprint);
    const [theirs, ours] = await interleave([batch, batchOf(() => run(operands))], rounds);
    rows.push([name, size.toLocaleString("en-US"), figure(theirs), ratio(ours! / theirs!)]);
  }
  return rows;
}

function printRatios(caption: string, sizes: readonly number[], rows: ReadonlyMap<string, Times[]>): void {
  const all = [...rows.values()].flat();
  const mean = (times: readonly Times[], rival: number) =>
    ratio(geometricMean(times.map((each) => each[rival]! / each[0]!)));
  const worst = Math.max(...all.filter(([scipy]) => scipy! > 1).map(([scipy, , ours]) => ours! / scipy!));
  printTable(
    `${caption} Geometric means: ${mean(all, 1)} with WebAssembly, ${mean(all, 2)} natively. The worst native ratio where SciPy takes over 1 ms: ${ratio(worst)}.`,
    [
      "Operation",
      ...sizes.flatMap((size) => [
        `SciPy, ${size.toLocaleString("en-US")} rows (ms)`,
        "WebAssembly",
        "Native",
      ]),
    ],
    [
      ...[...rows].map(([name, times]) => [
        name,
        ...times.flatMap(([scipy, ...ours]) => [figure(scipy), ...ours.map((time) => ratio(time / scipy!))]),
      ]),
      [
        "**Geometric mean**",
        ...sizes.flatMap((_, at) => [
          "",
          ...[1, 2].map((rival) =>
            mean(
              [...rows.values()].map((times) => times[at]!),
              rival,
            ),
          ),
        ]),
      ],
    ],
  );
}

export async function benchOperations({
  operation: wanted,
  rows,
  through,
  rounds,
}: OperationOptions): Promise<void> {
  const names = wanted ?? Object.keys(operations);
  const unknown = names.find((name) => !Object.hasOwn(operations, name));
  if (unknown !== undefined) throw new InputError({ message: `there is no operation called ${unknown}` });
  const sizes = rows.map(Number);
  const tables = { library: new Map<string, Times[]>(), command: new Map<string, Times[]>() };
  const routes = through.filter((route) => route !== "examples");
  const examples: string[][] = [];
  for (const size of sizes) {
    const folder = mkdtempSync(join(tmpdir(), "loopscope-bench-"));
    const scipy = startScipy("scipy_operations.py", folder);
    try {
      if (scipy === undefined) throw new InputError({ message: "this benchmark needs Python with SciPy" });
      const setting = { size, operands: operandsOf(size), folder, scipy, rounds };
      for (const [name, tensor] of Object.entries(setting.operands))
        writeTensor(fileOf(folder, name, tensor), tensor);
      if (through.includes("examples")) examples.push(...(await timeExamples(setting)));
      for (const route of routes) {
        for (const name of names) {
          const given = operations[name]!;
          const operation = typeof given === "string" ? { source: given } : given;
          if (route === "command" && "convert" in operation) continue;
          const times = await (route === "library"
            ? throughLibrary(name, operation, setting)
            : throughCommand(name, operation as Statement, setting));
          tables[route].set(name, [...(tables[route].get(name) ?? []), times]);
        }
      }
    } finally {
      scipy?.close();
      rmSync(folder, { recursive: true });
    }
  }
  for (const route of routes)
    printRatios(`Time through the ${route}, as a multiple of SciPy's.`, sizes, tables[route]);
  if (examples.length > 0)
    printTable(
      "The examples, natively, as a multiple of SciPy's time:",
      ["Example", "Rows", "SciPy (ms)", "Native"],
      examples,
    );
}
