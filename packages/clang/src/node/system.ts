import { execFile, spawnSync } from "node:child_process";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import type { Compiler } from "../compiler";
import { createCompiler, type Invocation, type Output } from "../driver";

/** The longest string that V8 can hold is just above this. */
const MAX_OUTPUT_BYTES = 500 * 2 ** 20;

/** The clang that `program` runs, or `undefined` if it is missing or something else. */
export function systemCompiler(program: string): Compiler | undefined {
  const { stdout } = spawnSync(program, ["--version"], { encoding: "utf8" });
  const [, apple, major] = /(Apple )?clang version (\d+)/.exec(stdout ?? "") ?? [];
  if (major === undefined) return undefined;
  // Apple's numbers run ahead of LLVM's and then behind. All that are supported take LLVM 14's flags.
  const version = apple === undefined ? Number(major) : Math.min(Number(major), 14);
  return createCompiler({ name: program, version, run: (invocation) => runWithHeaders(program, invocation) });
}

async function runWithHeaders(program: string, invocation: Invocation): Promise<Output> {
  const headers = Object.entries(invocation.headers);
  if (headers.length === 0) return run(program, invocation);
  const folder = await mkdtemp(join(tmpdir(), "loopscope-"));
  try {
    for (const [name, text] of headers) await writeFile(join(folder, name), text);
    return await run(program, { ...invocation, args: [`-isystem${folder}`, ...invocation.args] });
  } finally {
    await rm(folder, { recursive: true });
  }
}

function run(program: string, { args, file, text, directory }: Invocation): Promise<Output> {
  const input = text === undefined ? [file] : [`-iquote${dirname(file)}`, "-"];
  return new Promise((resolve) => {
    const options = { cwd: directory, maxBuffer: MAX_OUTPUT_BYTES };
    const child = execFile(program, [...args, ...input], options, (error, stdout, stderr) =>
      resolve({ ok: error === null, stdout, stderr: stderr || (error?.message ?? "") }),
    );
    // clang closes its input early when it rejects a flag, and reports that itself.
    child.stdin?.on("error", () => {});
    child.stdin?.end(
      text === undefined ? "" : `#line 1 ${JSON.stringify(file)}\n${text.replace(/^\uFEFF/, "")}`,
    );
  });
}
