import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { fencedBlocks } from "../src/examples";
import { root } from "../src/workspace";
import { blocksIn, pages, textOf } from "./pages";
import { isInstalled, LOOPSCOPE, scratchClone, shell } from "./shell";

/** The other programs that a command needs. One with a path was built by an earlier command. */
function programsOf({ command }) {
  const [program] = LOOPSCOPE.test(command) || command.startsWith("./") ? [] : command.split(" ");
  if (LOOPSCOPE.test(command) && /\.f90\b/.test(command)) return "flang-22";
  return program === "cmake" ? ["cmake", "make", "cc"] : (program ?? []);
}

/** On macOS, `gcc` is a clang without it. */
const hasOpenMp = () => shell("gcc -fopenmp -E -x c /dev/null").status === 0;

/** The commands of a block, each with its output if the block shows that. */
function stepsOf({ language, code }) {
  const text = code.replace(/\\\n\s*/g, "");
  if (language === "console") {
    return [...text.matchAll(/^\$ (.*)\n((?:(?!\$ ).*\n)*)/gm)].map(([, command, output]) => ({
      command,
      output,
    }));
  }
  // npm's scripts and installations are too slow to run here, and one of them is this test.
  const isRun = (line) => LOOPSCOPE.test(line) || !/^(npm |$)/.test(line);
  return language === "sh"
    ? text
        .split("\n")
        .filter(isRun)
        .map((command) => ({ command }))
    : [];
}

/** In a transcript, `…` stands for any text. */
function patternOf(output) {
  const parts = output
    .trimEnd()
    .split("…")
    .map((part) => part.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  return new RegExp(`^${parts.join(".*")}$`, "s");
}

const sessions = pages
  .map((page) => ({ page, blocks: fencedBlocks(textOf(page)).map(stepsOf) }))
  .filter(({ blocks }) => blocks.flat().some(({ command }) => LOOPSCOPE.test(command)));

test.for(sessions)("the commands of $page work, in order and in one folder", ({ blocks }, { skip }) => {
  const folder = scratchClone();
  for (const steps of blocks) {
    const missing = steps.flatMap(programsOf).find((program) => !isInstalled(program));
    skip(missing !== undefined, `the rest needs ${missing}`);
    for (const { command, output } of steps) {
      skip(/^gcc .*-fopenmp/.test(command) && !hasOpenMp(), "the rest needs OpenMP");
      const { status, stdout, stderr } = shell(command, folder);
      const claimed = /# exits with (\d)/.exec(command)?.[1];
      if (output === undefined || claimed) expect(status, `${command}\n${stderr}`).toBe(Number(claimed ?? 0));
      if (output !== undefined) expect((stdout + stderr).trimEnd(), command).toMatch(patternOf(output));
      else if (LOOPSCOPE.test(command) && !/ (>|--output) /.test(command)) {
        // The standard output of `optimize` is a patch or nothing, and its answer is on standard error.
        expect(/ optimize /.test(command) ? stderr : stdout, command).not.toBe("");
      }
    }
  }
});

test.for(blocksIn("yaml"))("the workflow in %s is valid", ([, workflow], { skip }) => {
  skip(!isInstalled("actionlint"), "needs actionlint");
  const folder = scratchClone();
  writeFileSync(join(folder, "workflow.yml"), workflow);
  expect(shell("actionlint workflow.yml", folder)).toMatchObject({ status: 0, stdout: "" });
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
    skip(!isInstalled("npm"), "needs npm");
    const vector = folder === "examples" ? "x.mtx" : "../x.mtx";
    const { stdout, stderr } = shell(
      `npm -s start -- sparse 's = x(i)' --input x=${vector}`,
      join(root, folder),
    );
    expect(stdout, stderr).toBe("111\n");
  },
);
