import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { loopscope, root } from "./harness";

const manual = ["transformations", "polyhedral-model"]
  .map((page) => readFileSync(join(root, `docs/${page}.md`), "utf8"))
  .join("\n");
const transcripts = [...manual.matchAll(/```console\n\$ loopscope (.*)\n([^`]*)```/g)].map((match) =>
  match.slice(1),
);

/** Block names differ between versions of clang. */
const withoutBlocks = (text) => text.replace(/(?<=Scop: ).*/, "").trimEnd();

test("the manual has its examples", () => {
  expect(transcripts.length).toBeGreaterThanOrEqual(7);
});

test.each(transcripts)("the manual shows what `%s` prints", { timeout: 60_000 }, (command, shown) => {
  const args = command.match(/'[^']*'|\S+/g).map((word) => word.replaceAll("'", ""));
  const { status, stdout } = loopscope(args);
  expect(withoutBlocks(stdout)).toBe(withoutBlocks(shown));
  expect(status).toBe(Number(/ illegal$/m.test(shown)));
});

test("the JSON has the reversed dependence and its witness", { timeout: 60_000 }, () => {
  const { stdout } = loopscope([
    "check",
    "examples/fusion.c",
    "--transform",
    "fuse(slopes#1,slopes#2)",
    "--output-format",
    "json",
  ]);
  expect(JSON.parse(stdout)).toMatchObject({
    legality: "illegal",
    file: "examples/fusion.c",
    line: 3,
    dependence: {
      kind: "flow",
      array: "y",
      witness: { values: { n: "2" }, source: ["1"], sink: ["0"], element: "y[1]" },
    },
  });
});

test("a line with no loop is an error that lists the loops", { timeout: 60_000 }, () => {
  const { status, stdout, stderr } = loopscope([
    "check",
    "examples/stencil.c",
    "--transform",
    "interchange(3,9)",
  ]);
  expect([status, stdout]).toEqual([2, ""]);
  expect(stderr).toMatch(/no loop starts on line 9\n.*\n {2}sweep#1 \(line 3:3\)\n {4}sweep#2 \(line 4:5\)/);
});

test.each([
  [["shift(5,1)", "fuse(3,5)"], 0, "rewritten: shift(5,1), then fuse(3,5)"],
  [["fuse(3,5)"], 1, "this reverses the flow dependence on y"],
  [["fuse(3,9)"], 2, "no loop starts on line 9"],
])("optimize --transform %s", (steps, status, message) => {
  const run = loopscope(["optimize", "examples/fusion.c", ...steps.flatMap((step) => ["--transform", step])]);
  expect([run.status, run.stderr]).toEqual([status, expect.stringContaining(message)]);
  expect(run.stdout.startsWith("diff --git") || run.stdout.startsWith("---")).toBe(status === 0);
});
