/** The system's C compiler. */
import { spawnSync } from "node:child_process";
import { InputError } from "@x/base";

export interface Toolchain {
  readonly command: readonly string[];
  /** The compiler's predefined macros for this processor, which name its version and the instructions that it may use. */
  readonly identity: string;
}

/** The generated code fuses the multiply-adds that may be fused. */
const flags = [
  "-std=c11",
  "-O2",
  "-fPIC",
  "-shared",
  "-ffp-contract=off",
  "-fno-math-errno",
  "-fno-trapping-math",
  "-w",
];

function run([program, ...args]: readonly string[], input: string) {
  return spawnSync(program!, args, { input, encoding: "utf8", maxBuffer: 1 << 26 });
}

function probe(compiler: string): Toolchain | undefined {
  for (const target of [["-march=native"], ["-mcpu=native"], []]) {
    const command = [...compiler.trim().split(/\s+/), ...target];
    const { error, status, stdout } = run([...command, "-dM", "-E", "-x", "c", "-"], "");
    if (error !== undefined) return undefined;
    if (status !== 0 || !stdout.includes("__STDC")) continue;
    const width = stdout.includes("__AVX512F__") ? ["-mprefer-vector-width=512"] : [];
    return { command: [...command, ...width, ...flags], identity: stdout };
  }
  return undefined;
}

const found = new Map<string | undefined, Toolchain | undefined>();

/** The compiler that `CC` names or, without that, the first of `cc`, `gcc` and `clang` that works. */
export function findToolchain(): Toolchain | undefined {
  const named = process.env.CC || undefined;
  if (!found.has(named)) {
    const candidates = named === undefined ? ["cc", "gcc", "clang"] : [named];
    found.set(
      named,
      candidates.reduce<Toolchain | undefined>((toolchain, name) => toolchain ?? probe(name), undefined),
    );
  }
  return found.get(named);
}

/** The native back end can't be used on this machine. WebAssembly still can. */
export class NativeUnavailable extends InputError {}

export function requireToolchain(): Toolchain {
  const toolchain = findToolchain();
  if (toolchain !== undefined) return toolchain;
  throw new NativeUnavailable({
    message: `the native back end needs a C compiler, and ${process.env.CC ? `CC=${process.env.CC} doesn't work as one` : "none was found"}`,
    help: "Install GCC or clang, name a compiler in CC, or use the WebAssembly back end.",
  });
}

/** Builds a shared library. Gives the compiler's complaints if it fails. */
export function buildLibrary(command: readonly string[], source: string, path: string): string | undefined {
  const { status, stderr, error } = run([...command, "-x", "c", "-", "-o", path, "-lm"], source);
  return status === 0 ? undefined : (error?.message ?? stderr);
}
