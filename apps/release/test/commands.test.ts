import { spawnSync } from "node:child_process";
import { cpSync, mkdtempSync, readFileSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { root } from "../src/workspace";
import { blocksIn, pages, textOf } from "./pages";

const LOOPSCOPE = /^(loopscope|npm start -s --) /;
const { FORCE_COLOR: _, ...inherited } = process.env;
const env = {
  ...inherited,
  NO_COLOR: "1",
  NODE: process.execPath,
  CLI: join(root, "apps/cli/dist/loopscope.js"),
};

function shell(command, cwd = root) {
  return spawnSync(command.replace(LOOPSCOPE, '"$NODE" "$CLI" '), {
    shell: true,
    cwd,
    env,
    encoding: "utf8",
  });
}

/** A folder with a copy of `examples/`, in which commands may write. */
function scratchClone() {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "loopscope-manual-")));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const filter = (path) => basename(path) !== "node_modules";
  cpSync(join(root, "examples"), join(folder, "examples"), { recursive: true, filter });
  return folder;
}

/** The other programs that a command needs. */
function programsOf(command) {
  const [program] = LOOPSCOPE.test(command) ? [] : command.split(" ");
  return program === "cmake" ? ["cmake", "make", "cc"] : (program ?? []);
}

const unfolded = (code) => code.replace(/\\\n\s*/g, "");

/** The blocks that run `loopscope`. The scripts of npm are too slow to run here, and one of them is this test. */
const scripts = blocksIn("sh")
  .map(([page, code]) => ({
    page,
    commands: unfolded(code)
      .split("\n")
      .filter((line) => LOOPSCOPE.test(line) || !/^(npm |$)/.test(line)),
  }))
  .filter(({ commands }) => commands.some((command) => LOOPSCOPE.test(command)));

test.for(scripts)("$page runs $commands.0", ({ commands }, { skip }) => {
  const missing = commands.flatMap(programsOf).find((program) => shell(`command -v ${program}`).status !== 0);
  skip(missing !== undefined, `needs ${missing}`);
  const folder = scratchClone();
  for (const command of commands) {
    const { status, stdout, stderr } = shell(command, folder);
    expect(status, `${command}\n${stderr}`).toBe(Number(/# exits with (\d)/.exec(command)?.[1] ?? 0));
    // The standard output of `optimize` is a patch or nothing, and its answer is on standard error.
    const answer = / optimize /.test(command) ? stderr : stdout;
    if (LOOPSCOPE.test(command) && !/ (>|--output) /.test(command)) expect(answer, command).not.toBe("");
  }
});

const transcripts = blocksIn("console").flatMap(([, code]) =>
  [...unfolded(code).matchAll(/^\$ (.*)\n((?:(?!\$ ).*\n)*)/gm)].map((match) => match.slice(1)),
);

test.each(transcripts)("`%s` prints what the manual shows", (command, output) => {
  expect(shell(command, scratchClone()).stdout.trimEnd()).toBe(output.trimEnd());
});

const everything = pages.map(textOf).join("\n");
const optionsIn = (text) => text.match(/--[a-z][a-z-]*/g) ?? [];

test("the manual has every option, and its tables have no others", () => {
  const real = ["analyze", "optimize", "print", "check", "sparse", "lsp"].flatMap((command) =>
    optionsIn(
      shell(`loopscope ${command} --help`)
        .stdout.match(/^ {2}(-\w, )?--\S+/gm)
        .join(" "),
    ),
  );
  const tabulated = optionsIn(everything.match(/^\| `-[^ |]*[^|]*\|/gm).join(" "));
  expect(real.filter((option) => !optionsIn(everything).includes(option))).toEqual([]);
  expect(tabulated.filter((option) => !real.includes(option))).toEqual([]);
});

test("every script that a page runs with npm exists", () => {
  const { scripts: defined } = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
  const named = [...everything.matchAll(/npm run (?:-s )?([\w:-]+)/g)].map(([, name]) => name);
  expect(named).toContain("site");
  expect(named.filter((name) => !Object.hasOwn(defined, name))).toEqual([]);
});

test.for(["examples", "examples/sparse"])(
  "`npm start` reads paths from %s when typed there",
  (folder, { skip }) => {
    skip(shell("command -v npm").status !== 0, "needs npm");
    const vector = folder === "examples" ? "x.mtx" : "../x.mtx";
    const { stdout, stderr } = shell(
      `npm -s start -- sparse 's = x(i)' --input x=${vector}`,
      join(root, folder),
    );
    expect(stdout, stderr).toBe("111\n");
  },
);
