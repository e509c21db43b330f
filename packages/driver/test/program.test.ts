import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { findSystemCompiler } from "@x/clang/node";
import { analyze, Driver, factsOf } from "@x/driver/node";
import { describe, expect, onTestFinished, test } from "vitest";

const FILES = {
  "clear.c": "void clear(int n, int *a) { for (int i = 0; i < n; i++) a[i] = 0; }\n",
  "kernel.c":
    "int twice(int);\nvoid kernel(int *a, int *b) { for (int i = 0; i < 99; i++) a[i] = twice(b[i + 1]); }\n",
  "main.c": "void kernel(int *, int *);\nint x[100], y[100];\nint main(void) { kernel(x, y); }\n",
  "twice.c": "int twice(int x) { return 2 * x; }\n",
};

function workspace() {
  const root = mkdtempSync(join(tmpdir(), "loopscope program "));
  onTestFinished(() => rmSync(root, { recursive: true }));
  const write = (name, text) => writeFileSync(join(root, name), text);
  for (const [name, text] of Object.entries(FILES)) write(name, text);
  const open = async () => {
    // Nothing is cached for a file that is as new as the run.
    await setTimeout(3);
    const driver = new Driver({ jobs: 1, cache: { build: "1", folder: join(root, "cache") } });
    return driver.open(Object.keys(FILES).map((name) => join(root, name)));
  };
  return { write, open };
}

const kernelOf = ({ functions }) => functions.find(({ name }) => name === "kernel").loops[0];

describe.runIf(findSystemCompiler())("a whole program", () => {
  test("has known callers only if it is said to be whole, and every file can be read", async () => {
    const { write, open } = workspace();
    expect(kernelOf(await analyze(await open())).verdict).toBe("conditional");
    const whole = kernelOf(await analyze(await open(), { wholeProgram: true }));
    expect(whole).toMatchObject({ verdict: "parallel", restsOnCallers: true });
    write("clear.c", "void clear(");
    const broken = await analyze(await open(), { wholeProgram: true });
    expect(kernelOf(broken).verdict).toBe("conditional");
    expect(broken.notes.map(({ message }) => message).join()).toMatch(/not taken for a whole program/);
  }, 60_000);

  const COLUMNS = "int t[9][2]; EACH { t[i][0] = i; t[i][1] = i + 1; }";
  const ROWS = "int *t[9], b[80]; EACH t[i] = b + 8 * i;";
  test.each([
    ["one column", `${COLUMNS} EACH x[t[i][0]] = i;`, "parallel"],
    ["two columns", `${COLUMNS} EACH { x[t[i][0]] = i; x[t[i][1]] = i; }`, "conditional"],
    [
      "a column exchanged with another",
      `${COLUMNS} EACH if (i & 1) { int u = t[i][0]; t[i][0] = t[i][1]; t[i][1] = u; } EACH x[t[i][0]] = i;`,
      "conditional",
    ],
    ["accesses within a row", `${ROWS} EACH { t[i][0] = 1; t[i][7] = 2; }`, "parallel"],
    ["a second access past the row", `${ROWS} EACH { t[i][0] = 1; t[i][8] = 2; }`, "conditional"],
  ])(
    "proves of a table no more than it shows: %s",
    async (_name, statements, verdict) => {
      const { write, open } = workspace();
      const body = statements.replaceAll("EACH", "\nfor (int i = 0; i < 9; i++)");
      write("main.c", `int x[100];\nint main(void) { ${body} }\n`);
      const { functions } = await analyze(await open(), { wholeProgram: true });
      expect(functions.find(({ name }) => name === "main").loops.at(-1).verdict).toBe(verdict);
    },
    60_000,
  );

  test("is analysed again only where an edit can matter", async () => {
    const { write, open } = workspace();
    const analysedAgain = async () => {
      const project = await open();
      const { facts } = await factsOf(project, { wholeProgram: true });
      const results = await project.run("analyze", (unit) => ({ facts: facts.get(unit) }));
      return results.filter(({ isFromCache }) => !isFromCache).map(({ unit }) => basename(unit.name));
    };
    expect(await analysedAgain()).toEqual(Object.keys(FILES));
    write("twice.c", "int twice(int x) { return x + x; }\n");
    expect(await analysedAgain()).toEqual(["twice.c"]);
    write("twice.c", "int twice(int x) { static int calls; return calls++; }\n");
    expect(await analysedAgain()).toEqual(["kernel.c", "twice.c"]);
    write("main.c", FILES["main.c"].replace("(x, y)", "(x, x)"));
    expect(await analysedAgain()).toEqual(["kernel.c", "main.c"]);
  }, 60_000);
});
