// What an edit costs: in the editor, and in a second run of the command.
import { spawn, spawnSync } from "node:child_process";
import {
  appendFileSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { createProtocolConnection } from "vscode-languageserver-protocol/node";
import { median } from "../measure";
import { figure, printTable, ratio } from "../table";
import { builtCommand, inScratchFolder } from "./process";

const KERNELS = fileURLToPath(new URL("../../kernels/", import.meta.url));
const FILE_COUNT = 60;
const LINE_COUNT = 300;

export async function benchEditing(files: readonly string[], rounds: number): Promise<void> {
  const kernels = readdirSync(KERNELS)
    .filter((name) => name.endsWith(".c"))
    .map((name) => readFileSync(KERNELS + name, "utf8"));
  inScratchFolder((folder) => benchCache(folder, kernels, rounds));

  let joined = "";
  for (const kernel of kernels) if (lineCount(joined) < LINE_COUNT) joined += kernel;
  const inputs = [
    { name: "Kernels, joined", path: join(KERNELS, "joined.c"), text: joined },
    ...files.map((name) => ({ name, path: resolve(name), text: readFileSync(name, "utf8") })),
  ];
  const rows: string[][] = [];
  for (const { name, path, text } of inputs) {
    const { hints, times } = await timeEdits(path, text, rounds);
    const [opening, ...edits] = times;
    rows.push([
      name,
      String(lineCount(text)),
      String(hints),
      ...[opening, median(edits), Math.max(...edits)].map(figure),
    ]);
  }
  printTable(
    "From a change sent to `loopscope lsp` to its inlay hints:",
    ["File", "Lines", "Loops", "Opening (ms)", "An edit (ms)", "Slowest edit (ms)"],
    rows,
  );
}

function lineCount(text: string): number {
  return text.split("\n").length - 1;
}

/** The time to the first hints, then to those after each edit. Every edit gives a new text, and moves every loop. */
async function timeEdits(
  path: string,
  text: string,
  rounds: number,
): Promise<{ hints: number; times: number[] }> {
  const cache = mkdtempSync(join(tmpdir(), "loopscope-bench-"));
  const server = spawn(process.execPath, [builtCommand(), "lsp"], {
    cwd: dirname(path),
    env: { ...process.env, LOOPSCOPE_CACHE: cache },
    stdio: ["pipe", "pipe", "inherit"],
  });
  const connection = createProtocolConnection(server.stdout, server.stdin);
  connection.listen();
  await connection.sendRequest("initialize", { processId: null, rootUri: null, capabilities: {} });
  const uri = pathToFileURL(path).href;
  const range = { start: { line: 0, character: 0 }, end: { line: 1e6, character: 0 } };
  const times: number[] = [];
  let hints: unknown[] = [];
  for (let version = 0; version <= rounds; version++) {
    const start = performance.now();
    const edited = "\n".repeat(version) + text;
    await (version === 0
      ? connection.sendNotification("textDocument/didOpen", {
          textDocument: { uri, version, languageId: "c", text },
        })
      : connection.sendNotification("textDocument/didChange", {
          textDocument: { uri, version },
          contentChanges: [{ text: edited }],
        }));
    hints = await connection.sendRequest("textDocument/inlayHint", { textDocument: { uri }, range });
    times.push(performance.now() - start);
  }
  await connection.sendRequest("shutdown");
  await connection.sendNotification("exit");
  rmSync(cache, { recursive: true });
  return { hints: hints.length, times };
}

function benchCache(folder: string, kernels: readonly string[], rounds: number): void {
  const fileAt = (index: number) => join(folder, "src", `${index}.c`);
  mkdirSync(join(folder, "src"));
  for (let index = 0; index < FILE_COUNT; index++)
    writeFileSync(fileAt(index), kernels[index % kernels.length]!);
  const run = (...args: string[]) => {
    const start = performance.now();
    const { stdout, stderr, status } = spawnSync(
      process.execPath,
      [builtCommand(), "analyze", "src", ...args, "--", `-I${KERNELS}`],
      {
        cwd: folder,
        env: { ...process.env, LOOPSCOPE_CACHE: join(folder, "cache") },
        encoding: "utf8",
        maxBuffer: 2 ** 28,
      },
    );
    if (status !== 0) throw new Error(stderr);
    return { stdout, time: performance.now() - start };
  };
  const first = run();
  const again = Array.from({ length: rounds }, (_, round) => {
    appendFileSync(
      fileAt((7 * round) % FILE_COUNT),
      `void added${round}(int n, int *a) { while (n--) a[n] = ${round}; }\n`,
    );
    return run();
  });
  const edited = median(again.map(({ time }) => time));
  const isSame = again.at(-1)!.stdout === run("--no-cache").stdout;
  printTable(
    `Whole-process time of \`analyze\` on ${FILE_COUNT} files:`,
    ["First run (ms)", "After an edit to one (ms)", "Ratio", "Same as with --no-cache"],
    [[figure(first.time), figure(edited), ratio(edited / first.time), isSame ? "yes" : "no"]],
  );
}
