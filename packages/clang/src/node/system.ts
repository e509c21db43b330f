import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync, statSync } from "node:fs";
import { mkdir, mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { delimiter, dirname, join, resolve } from "node:path";
import { text as textOf } from "node:stream/consumers";
import type { Compiler } from "../compiler";
import { createCompiler, type Invocation, type Output, PREAMBLE } from "../driver";
import { pipePrefix } from "../front-end";

/** The longest string that V8 can hold is just above this. */
const MAX_OUTPUT_BYTES = 500 * 2 ** 20;

/** The variables by which the environment changes what clang does. */
const ENVIRONMENT = [
  "CPATH",
  "C_INCLUDE_PATH",
  "CPLUS_INCLUDE_PATH",
  "INCLUDE",
  "SDKROOT",
  "CCC_OVERRIDE_OPTIONS",
];

/** The clang that `program` runs, or `undefined` if it is missing or something else. */
export function systemCompiler(program: string): Compiler | undefined {
  // Unlike --version, -v also names the GCC installation whose headers clang uses.
  const { stderr: description } = spawnSync(program, ["-v"], { encoding: "utf8" });
  const [, apple, major] = /(Apple )?clang version (\d+)/.exec(description ?? "") ?? [];
  if (major === undefined) return undefined;
  // Apple's numbers run ahead of LLVM's and then behind. All that are supported take LLVM 14's flags.
  const version = apple === undefined ? Number(major) : Math.min(Number(major), 14);
  const identity = JSON.stringify([
    description,
    stampOf(program),
    ENVIRONMENT.map((name) => process.env[name]),
  ]);
  return createCompiler({
    name: program,
    version,
    identity,
    read: (file, directory = ".") => {
      const path = resolve(directory, file);
      return { path, content: existsSync(path) ? readFileSync(path) : undefined };
    },
    run: (invocation) => runWithFiles(program, invocation),
  });
}

/** The size and time of a program's file, which change when it is rebuilt. */
function stampOf(program: string): number[] {
  const file = (process.env.PATH ?? "")
    .split(delimiter)
    .flatMap((folder) => [resolve(folder, program), resolve(folder, `${program}.exe`)])
    .find(existsSync);
  return file === undefined ? [] : [statSync(file).size, statSync(file).mtimeMs];
}

/** Runs clang with our headers and the buffers in a temporary folder. A VFS overlay gives the buffers their paths. */
async function runWithFiles(program: string, invocation: Invocation): Promise<Output> {
  const { file, text, preamble, directory = "." } = invocation;
  const path = resolve(directory, file);
  // The driver looks for its input on the real disk, so a file that isn't there comes through standard input.
  const isOnDisk = statSync(path, { throwIfNoEntry: false })?.isFile() === true;
  const buffers = { ...invocation.buffers, ...(text !== undefined && isOnDisk && { [path]: text }) };
  const folder = await mkdtemp(join(tmpdir(), "loopscope-"));
  try {
    await mkdir(join(folder, "include"));
    for (const [name, header] of Object.entries(invocation.headers))
      await writeFile(join(folder, "include", name), header);
    const roots = await Promise.all(
      Object.entries(buffers).map(async ([name, content], index) => {
        await writeFile(join(folder, String(index)), content);
        return { type: "file", name, "external-contents": join(folder, String(index)) };
      }),
    );
    const search = [`-isystem${join(folder, "include")}`];
    if (roots.length > 0) {
      const overlay = join(folder, "overlay.json");
      await writeFile(overlay, JSON.stringify({ version: 0, "use-external-names": false, roots }));
      search.push("-ivfsoverlay", overlay);
    }
    const args = [...search, ...invocation.args];
    if (preamble !== undefined) {
      const [header, precompiled] = [join(folder, "include", PREAMBLE), join(folder, "preamble.pch")];
      await writeFile(header, preamble.text);
      if (preamble.args === undefined) args.push("-include", PREAMBLE);
      else {
        const built = await run(
          program,
          [...search, ...preamble.args, header, "-o", precompiled],
          "",
          invocation,
        );
        if (!built.ok) return built;
        args.push("-include-pch", precompiled);
      }
    }
    const piped = isOnDisk ? undefined : (text ?? invocation.buffers[path]);
    const input =
      piped === undefined
        ? ""
        : `${pipePrefix(file)}${Buffer.from(piped)
            .toString()
            .replace(/^\uFEFF/, "")}`;
    args.push(...(piped === undefined ? [file] : [`-iquote${dirname(file)}`, "-"]));
    const { ok, stdout, stderr } = await run(program, args, input, invocation);
    // The same source must give the same output each time.
    const stable = (output: string) => output.replaceAll(folder, "/.loopscope");
    return { ok, stdout: stable(stdout), stderr: stable(stderr) };
  } finally {
    await rm(folder, { recursive: true });
  }
}

async function run(
  program: string,
  args: readonly string[],
  input: string,
  { directory: cwd, onOutput, signal }: Invocation,
): Promise<Output> {
  const child = spawn(program, args, { cwd, signal });
  // clang closes its input early when it rejects a flag, and reports that itself.
  child.stdin.on("error", () => {}).end(input);
  const ending = once(child, "close").then(
    ([status, killer]) => (status === 0 ? undefined : `it ended with ${killer ?? `status ${status}`}`),
    String,
  );
  const errors = textOf(child.stderr);
  let stdout = "";
  try {
    for await (const piece of child.stdout.setEncoding("utf8")) {
      if (onOutput !== undefined) onOutput(piece);
      else if (stdout.length < MAX_OUTPUT_BYTES) stdout += piece;
      else
        return {
          ok: false,
          stdout: "",
          stderr: `error: clang's output passes ${MAX_OUTPUT_BYTES / 2 ** 20} MB`,
        };
    }
    const failure = await ending;
    return { ok: failure === undefined, stdout, stderr: (await errors) || (failure ?? "") };
  } finally {
    child.kill();
  }
}
