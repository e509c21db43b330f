import { entryOf } from "@x/base";
import type { Command, Tree } from "@yowasp/clang";
import { split } from "shlex";
import type { Compiler } from "../compiler";
import { parseDiagnostics } from "../diagnostics";
import { createCompiler, type Invocation, type Output, PREAMBLE } from "../driver";
import { parentOf, resolve } from "../paths";
import { LIBRARY_FLAGS, TARGET_HEADERS } from "./headers";
import { type FileReader, Mounts } from "./mounts";

/** How to set up the WebAssembly clang. */
export interface WasmOptions {
  /** Called while its 100 MB (27 MB compressed) load, which happens at the first compilation. */
  readonly onProgress?: (loadedBytes: number, totalBytes: number) => void;
  /** The files that it can see, by absolute path. */
  readonly readFile?: FileReader;
  /** For a compilation that names none. By default `/`. */
  readonly directory?: string;
  /** Searched last, for libraries' headers. */
  readonly libraryFolders?: readonly string[];
  /** For flags that name none. By default `x86_64-pc-linux-gnu`. */
  readonly target?: string;
}

/** What earlier runs found out. */
interface Memory {
  /** The driver's answers, by its arguments: starting it costs as much as compiling a small file. */
  readonly plans: Map<string, Output>;
  /** For each source, the headers that were mounted only after clang missed them, with their folders. */
  readonly lateHeaders: Map<string, Map<string, string>>;
}

/** One start of the front end, with the files of an invocation mounted. */
interface Run extends Invocation {
  /** What to compile in place of the invocation's file. */
  readonly input?: string;
  /** More files, in the root folder. */
  readonly files?: Tree;
  /** Takes standard output, if that is no text. */
  readonly onBytes?: (bytes: Uint8Array) => void;
}

const OWN_HEADERS = "/.include";
const HOST = "/.host";
const PRECOMPILED = "loopscope-preamble.pch";
const LIBC = "/usr/include/wasm32-wasip1";

/** clang 22, compiled to WebAssembly, with a C and a C++ library. Nothing is loaded until it compiles. */
export function createWasmCompiler(options: WasmOptions = {}): Compiler {
  let loading: Promise<Command> | undefined;
  const memory: Memory = { plans: new Map(), lateHeaders: new Map() };
  return createCompiler({
    name: "wasm",
    version: 22,
    identity: JSON.stringify(["wasm", options.target, options.libraryFolders]),
    read(file, directory = ".") {
      const path = resolve(resolve(options.directory ?? "/", directory), file);
      return { path, content: options.readFile?.(path) };
    },
    async run(invocation) {
      loading ??= load(options).catch((error: unknown) => {
        loading = undefined;
        throw error;
      });
      return runWithPreamble(await loading, invocation, options, memory);
    },
  });
}

async function load({ onProgress }: WasmOptions): Promise<Command> {
  const { runLLVM } = await import("@yowasp/clang");
  await runLLVM(undefined, undefined, {
    fetchProgress: ({ doneLength, totalLength }) => onProgress?.(doneLength, totalLength),
  });
  return runLLVM;
}

/** The precompiled header comes through standard output, since the run time copies a whole file for each write to it. */
async function runWithPreamble(
  llvm: Command,
  invocation: Invocation,
  options: WasmOptions,
  memory: Memory,
): Promise<Output> {
  const { preamble } = invocation;
  if (preamble === undefined) return runWithFiles(llvm, invocation, options, memory);
  const path = `${OWN_HEADERS}/${PREAMBLE}`;
  const headers = { ...invocation.headers, [PREAMBLE]: preamble.text };
  const reading = (flag: string, file: string): Run => ({
    ...invocation,
    headers,
    args: [...invocation.args, "-Xclang", flag, "-Xclang", file],
  });
  if (preamble.args === undefined) return runWithFiles(llvm, reading("-include", PREAMBLE), options, memory);
  const pieces: Uint8Array[] = [];
  const building = {
    ...invocation,
    headers,
    args: [...preamble.args, "-o", "-"],
    input: path,
    onBytes: (bytes: Uint8Array) => pieces.push(bytes.slice()),
  };
  const built = await runWithFiles(llvm, building, options, memory);
  if (!built.ok) return built;
  const precompiled = new Uint8Array(await new Blob(pieces as BlobPart[]).arrayBuffer());
  return runWithFiles(
    llvm,
    { ...reading("-include-pch", `/${PRECOMPILED}`), files: { [PRECOMPILED]: precompiled } },
    options,
    memory,
  );
}

async function runWithFiles(
  llvm: Command,
  invocation: Run,
  options: WasmOptions,
  memory: Memory,
): Promise<Output> {
  const { readFile, libraryFolders = [], target = "x86_64-pc-linux-gnu" } = options;
  const directory = resolve(options.directory ?? "/", invocation.directory ?? ".");
  // The host's processor and C library are out of reach.
  const userArgs = invocation.args.filter(
    (arg) => !/^(-m\w+=native|-(I|isystem)\/usr\/include\/?|--sysroot=.*|-isysroot.*)$/.test(arg),
  );
  const valuesOf = (flag: RegExp) => userArgs.flatMap((arg) => (flag.test(arg) ? arg.replace(flag, "") : []));
  const searchPath = valuesOf(/^-(I|isystem|iquote|idirafter)/).map((folder) => resolve(directory, folder));
  const onHost = (path: string) => (path.startsWith(HOST) ? path.slice(HOST.length) : path);
  const buffers = new Map(
    Object.entries(invocation.buffers).map(([path, text]) => [resolve("/", path), text]),
  );
  const mounts = new Mounts((path) => buffers.get(onHost(path)) ?? readFile?.(onHost(path)), searchPath);
  mounts.add(resolve(directory, invocation.file), invocation.text);
  for (const name of valuesOf(/^-(include|imacros)/)) mounts.include(name, directory);
  for (const [name, text] of Object.entries({ ...TARGET_HEADERS, ...invocation.headers })) {
    mounts.add(`${OWN_HEADERS}/${name}`, text);
  }
  const hostFolders = libraryFolders.map((folder) => HOST + folder);
  const isCxx = userArgs[userArgs.indexOf("-x") + 1]!.startsWith("c++");
  const systemFolders = [...(isCxx ? [`${LIBC}/c++/v1`, "/usr/include/c++/v1"] : []), OWN_HEADERS, LIBC];
  const args = [
    `--target=${target}`,
    ...LIBRARY_FLAGS,
    ...userArgs,
    "-nostdlibinc",
    ...systemFolders.map((folder) => `-isystem${folder}`),
    ...hostFolders.map((folder) => `-idirafter${folder}`),
  ];
  // The driver can neither start the front end nor see through the overlay: it only plans a run on standard input.
  const key = JSON.stringify(args);
  const plan = memory.plans.get(key) ?? (await capture(llvm, ["clang", "-###", ...args, "-"], {}));
  if (plan.ok) memory.plans.set(key, plan);
  const command = /^ ".*"-cc1".*$/m.exec(plan.stderr)?.[0];
  if (!plan.ok || command === undefined) return { ...plan, ok: false };
  const frontEnd = [
    ...split(command)
      .slice(0, -1)
      .filter((word, at) => at > 0 || word !== ""),
    ...[
      "-ivfsoverlay",
      "/.mounted/overlay.json",
      `-working-directory=${directory}`,
      invocation.input ?? invocation.file,
    ],
  ];
  // Output that was handed on can't be taken back, so what the file's compilation had to look for is mounted at once.
  const lateHeaders = entryOf(memory.lateHeaders, resolve(directory, invocation.file), () => new Map());
  if (invocation.onOutput !== undefined)
    for (const [name, folder] of lateHeaders) mounts.include(name, folder);
  for (;;) {
    const output = await capture(
      llvm,
      frontEnd,
      { ...mounts.tree(directory), ...invocation.files },
      invocation,
    );
    // What remains is named by a macro, or belongs to a library on the host.
    const missing = parseDiagnostics(output.stderr).find(({ message }) =>
      message.endsWith("' file not found"),
    );
    if (missing?.file === undefined) {
      const files = mounts.paths().map(onHost);
      return { ...output, inputs: { files, searchPath: [...searchPath, ...libraryFolders] } };
    }
    const name = missing.message.slice(1, missing.message.lastIndexOf("'"));
    const folders = [parentOf(resolve(directory, missing.file)), ...hostFolders];
    const folder = folders.find((each) => mounts.include(name, each));
    if (folder === undefined) return output;
    lateHeaders.set(name, folder);
  }
}

async function capture(
  llvm: Command,
  args: string[],
  files: Tree,
  { onOutput, onBytes }: Partial<Pick<Run, "onOutput" | "onBytes">> = {},
): Promise<Output> {
  const stdout = textSink(onOutput);
  const write = onBytes ? (bytes: Uint8Array | null) => void (bytes && onBytes(bytes)) : stdout.write;
  const stderr = textSink();
  let ok = true;
  try {
    await llvm(args, files, { stdout: write, stderr: stderr.write, decodeASCII: false });
  } catch (error) {
    ok = false;
    // Anything but an exit status is a crash, such as running out of stack.
    if (!(error instanceof Error && "code" in error)) return { ok, stdout: "", stderr: String(error) };
  }
  return { ok, stdout: stdout.text(), stderr: stderr.text() };
}

function textSink(onPiece?: (piece: string) => void): {
  write(bytes: Uint8Array | null): void;
  text(): string;
} {
  const decoder = new TextDecoder();
  let text = "";
  return {
    write: (bytes) => {
      if (bytes === null) return;
      const piece = decoder.decode(bytes, { stream: true });
      if (onPiece === undefined) text += piece;
      else onPiece(piece);
    },
    text: () => text,
  };
}
