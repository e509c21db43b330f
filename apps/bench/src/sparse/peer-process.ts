import { type ChildProcessByStdio, spawn, spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, renameSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import type { Readable, Writable } from "node:stream";
import { fileURLToPath } from "node:url";
import { toCsr } from "@x/tensor";
import type { Batch } from "../measure";
import { type Contender, Fingerprint, type KernelName, type Prepared, type Problem } from "./problem";

const inApp = (path: string) => fileURLToPath(new URL(`../../${path}`, import.meta.url));

/** A path for something that is slow to make and can be kept between runs. */
export function cachePath(name: string): string {
  const folder = inApp("node_modules/.cache");
  mkdirSync(folder, { recursive: true });
  return join(folder, name);
}

/**
 * A peer in a process of its own, which times itself. It answers each command with a line of numbers:
 * - `matrix NAME ROWS COLUMNS ENTRIES`, then the bytes of the three CSR arrays, stores an operand;
 * - `select KERNEL` runs a kernel once and answers with the fingerprint of the result;
 * - `read PATH` selects the reading of a Matrix Market file (Eigen only);
 * - `time MILLISECONDS` repeats what is selected, and answers with the median time.
 */
export class PeerProcess implements Contender {
  private readonly child: ChildProcessByStdio<Writable, Readable, null>;
  private readonly answers: AsyncIterator<string>;
  private loaded: Problem | undefined;
  private readonly batch: Batch = async (budget) => (await this.ask(`time ${budget}`))[0]!;

  constructor(
    readonly name: string,
    program: string,
    args: readonly string[],
  ) {
    const env = { ...process.env, OMP_NUM_THREADS: "1", OPENBLAS_NUM_THREADS: "1" };
    this.child = spawn(program, args, { stdio: ["pipe", "pipe", "inherit"], env });
    this.answers = createInterface(this.child.stdout)[Symbol.asyncIterator]();
  }

  async prepare(kernel: KernelName, problem: Problem): Promise<Prepared> {
    if (this.loaded !== problem) {
      for (const name of ["A", "S", "R"] as const) {
        const { shape, indptr, indices, data } = toCsr(problem[name]);
        await this.ask(`matrix ${name} ${shape.join(" ")} ${data.length}`, indptr, indices, data);
      }
      this.loaded = problem;
    }
    return { fingerprint: new Fingerprint(...(await this.ask(`select ${kernel}`))), batch: this.batch };
  }

  async prepareReading(path: string): Promise<Batch> {
    await this.ask(`read ${path}`);
    return this.batch;
  }

  close(): void {
    this.child.stdin.end();
  }

  private async ask(command: string, ...arrays: ArrayBufferView[]): Promise<number[]> {
    this.child.stdin.write(`${command}\n`);
    for (const { buffer, byteOffset, byteLength } of arrays)
      this.child.stdin.write(new Uint8Array(buffer, byteOffset, byteLength));
    const answer = await this.answers.next();
    if (answer.done) throw new Error(`${this.name} stopped on '${command}'`);
    return answer.value.split(" ").map(Number);
  }
}

/** Builds the Eigen peer, unless the same source was built in the same way before. */
export function startEigen(): PeerProcess | undefined {
  const compiler = process.env.CXX ?? "g++";
  const source = inApp("peers/eigen.cpp");
  const flags = [
    "-O3",
    "-march=native",
    "-DNDEBUG",
    "-std=c++17",
    `-I${process.env.EIGEN_INCLUDE ?? "/usr/include/eigen3"}`,
  ];
  const key = createHash("sha256")
    .update([compiler, ...flags, readFileSync(source, "utf8")].join("\n"))
    .digest("hex");
  const program = cachePath(`eigen-${key.slice(0, 12)}`);
  if (!existsSync(program)) {
    console.error("building the Eigen peer");
    const partial = `${program}.${process.pid}`;
    if (
      spawnSync(compiler, [...flags, source, "-o", partial], { stdio: ["ignore", "ignore", "inherit"] })
        .status !== 0
    )
      return undefined;
    renameSync(partial, program);
  }
  return new PeerProcess("Eigen", program, []);
}

export function startScipy(): PeerProcess | undefined {
  const python = ["python3", "/usr/bin/python3"].find(
    (program) => spawnSync(program, ["-c", "import scipy"]).status === 0,
  );
  return python === undefined ? undefined : new PeerProcess("SciPy", python, [inApp("peers/scipy_peer.py")]);
}
