import { type ChildProcessByStdio, spawn, spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, renameSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import type { Readable, Writable } from "node:stream";
import { setTimeout } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { once } from "@x/base";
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
 * - `select KERNEL` runs a kernel once and answers with the fingerprint of the result, or `none` if it lacks the kernel;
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
    threads = 1,
  ) {
    const env = {
      ...process.env,
      ...{ OMP_NUM_THREADS: `${threads}`, MKL_NUM_THREADS: `${threads}`, OPENBLAS_NUM_THREADS: "1" },
      // Two of OpenMP's threads on one core would wait milliseconds for each other.
      ...(threads > 1 && { OMP_PROC_BIND: "true" }),
      // Idle threads must not spin through the next rival's turn. The peers get huge pages, as our engine does.
      ...{ KMP_BLOCKTIME: "2", GLIBC_TUNABLES: "glibc.malloc.hugetlb=1" },
    };
    this.child = spawn(program, args, { stdio: ["pipe", "pipe", "inherit"], env });
    this.answers = createInterface(this.child.stdout)[Symbol.asyncIterator]();
  }

  async prepare(kernel: KernelName, problem: Problem): Promise<Prepared | undefined> {
    if (this.loaded !== problem) {
      for (const name of ["A", "S", "R"] as const) {
        const { shape, indptr, indices, data } = toCsr(problem[name]);
        await this.ask(`matrix ${name} ${shape.join(" ")} ${data.length}`, indptr, indices, data);
      }
      this.loaded = problem;
    }
    return this.select(kernel);
  }

  async select(name: string): Promise<Prepared | undefined> {
    const sums = await this.ask(`select ${name}`);
    return sums.length < 2 ? undefined : { fingerprint: new Fingerprint(...sums), batch: this.batch };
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

/** MKL and GraphBLAS are looked for under this prefix, such as a conda environment, and then in the system. */
const prefix = process.env.PEERS_PREFIX ?? process.env.CONDA_PREFIX ?? "/usr";
const prefixFlags = [`-I${prefix}/include`, `-L${prefix}/lib`, `-Wl,-rpath,${prefix}/lib`];

const nativePeers = {
  eigen: { name: "Eigen", flags: [`-I${process.env.EIGEN_INCLUDE ?? "/usr/include/eigen3"}`] },
  mkl: {
    name: "MKL",
    flags: [...prefixFlags, "-Wl,--no-as-needed", "-lmkl_intel_lp64", "-lmkl_gnu_thread", "-lmkl_core"],
  },
  graphblas: { name: "GraphBLAS", flags: [...prefixFlags, "-lgraphblas"] },
};

export type NativePeer = keyof typeof nativePeers;

/** Builds a peer, unless the same source was built in the same way before. */
export function startNativePeer(peer: NativePeer, threads = 1): PeerProcess | undefined {
  const { name, flags } = nativePeers[peer];
  const source = inApp(`peers/${peer}.cpp`);
  const [compiler, ...args] = [
    process.env.CXX ?? "g++",
    "-O3",
    "-march=native",
    "-fopenmp",
    "-DNDEBUG",
    "-std=c++17",
    source,
    ...flags,
  ];
  const texts = [source, inApp("peers/server.hpp")].map((path) => readFileSync(path, "utf8"));
  const key = createHash("sha256")
    .update([compiler, ...args, ...texts].join("\n"))
    .digest("hex");
  const program = cachePath(`${peer}-${key.slice(0, 12)}`);
  if (!existsSync(program)) {
    console.error(`building the ${name} peer`);
    const partial = `${program}.${process.pid}`;
    if (
      spawnSync(compiler, [...args, "-o", partial], { stdio: ["ignore", "ignore", "inherit"] }).status !== 0
    )
      return undefined;
    renameSync(partial, program);
  }
  return new PeerProcess(name, program, [], threads);
}

export const findPython = once(() =>
  ["python3", "/usr/bin/python3"].find((program) => spawnSync(program, ["-c", "import scipy"]).status === 0),
);

export const peerPath = (name: string): string => inApp(`peers/${name}`);

export function startScipy(script = "scipy_peer.py", ...args: string[]): PeerProcess | undefined {
  const python = findPython();
  return python === undefined
    ? undefined
    : new PeerProcess("SciPy", python, ["-B", peerPath(script), ...args]);
}

/** OpenMP's threads spin for about so many milliseconds after a kernel, which would slow the next rival. */
const spinning = 8;

export function withPause(batch: Batch): Batch {
  return (budget) => setTimeout(spinning).then(() => batch(budget));
}
