import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { findSystemCompiler } from "@x/clang/node";
import { describe, expect, test } from "vitest";
import { loopscope, project, root } from "./harness";

// Each file in `loops/` is a kind of loop that real programs have, and starts with its right answer.

const cwd = join(root, "apps/cli/test/loops");

/** The first loop of each function, by the function's name. */
function analyze(args, options = { cwd }) {
  const { stdout, stderr } = loopscope(
    ["analyze", "--output-format", "json", "--no-cache", ...args],
    options,
  );
  const { functions, errors } = JSON.parse(stdout);
  expect(errors, stderr).toEqual([]);
  return Object.fromEntries(functions.map(({ name, loops }) => [name, loops[0]]));
}

const kinds = ({ requires }) => [...new Set(requires.map(({ kind, fact }) => fact ?? kind))];
const code = ({ pragma, rewrite }) => pragma ?? rewrite;
const PLAIN = { verdict: "parallel", pragma: expect.stringMatching(/^#pragma omp parallel for/) };

describe("the cases that need no headers", () => {
  const files = readdirSync(cwd).filter(
    (file) => !/^(msvc|tiny)/.test(file) && !readFileSync(join(cwd, file), "utf8").includes("#include"),
  );
  const loops = analyze([...files, "--", "-std=c99"]);

  test.each(["sweep", "product", "noise", "lookup"])("%s is parallel", (name) => {
    expect(loops[name].verdict).toBe("parallel");
  });

  test.each([
    ["scale", ["check"], /parallel for/],
    ["copy", ["check"], /parallel for/],
    ["reset", ["check"], /parallel for/],
    ["init", ["check", "private"], /private\(.*pair/],
    ["smooth", ["check", "private"], /private\(line/],
    ["damp", ["range(fill, 0, 32)"], /fill\[.*parallel for/s],
    ["deposit", ["reduction"], /omp atomic/],
    ["pairs", ["reduction"], /omp (parallel )?for/],
    ["assign", ["unique(ids)"], /^null$/],
    ["clear", ["rows(g)"], /^null$/],
  ])("%s needs %j", (name, needs, text) => {
    expect([loops[name].verdict, kinds(loops[name])]).toEqual(["conditional", needs]);
    expect(`${code(loops[name])}`).toMatch(text);
  });

  test("a verdict says whether it rests on callers", () => {
    expect([loops.product.restsOnCallers, loops.noise.restsOnCallers]).toEqual([true, undefined]);
  });
});

test.skipIf(!findSystemCompiler())("the cases that need the system's headers", () => {
  const loops = analyze(["complex_temporary.c", "error_exit.c", "vector_members.cpp"]);
  const failing = { ...PLAIN, mayFail: true };
  expect(loops).toMatchObject({ f: PLAIN, invert: failing, halve: failing, drift: PLAIN, lengths: PLAIN });
});

test("a target whose debug information has no columns by default gets the same pragma", () => {
  expect(analyze(["msvc_target.c", "--", "--target=x86_64-pc-windows-msvc"]).scale).toMatchObject(PLAIN);
});

test("tiny loops are not patched", () => {
  expect(loopscope(["analyze", "--diff", "tiny_loops.c"], { cwd }).stdout).toBe("");
});

test.skipIf(!findSystemCompiler())(
  "reversing a loop whose counter is read afterwards is not plainly legal",
  () => {
    const { stdout } = loopscope(
      ["check", "reverse_counter.c", "--transform", "reverse(f#1)", "--output-format", "json"],
      { cwd },
    );
    expect(JSON.parse(stdout)).toMatchObject({
      legality: "conditional",
      requires: [{ kind: "private", variable: "i", last: true }],
    });
  },
);

test("facts are granted by kind, and by a comment whose bound is a constant of the source", () => {
  const text = readFileSync(join(cwd, "bucket_count.c"), "utf8");
  const granting = (name, bound) =>
    text.replace("damp", name).replace("  for (int b", `  // loopscope: assume range(fill, 0, ${bound})\n$&`);
  const folder = project({
    "tight.c": granting("tight", "CAP"),
    "loose.c": granting("loose", "2 * CAP"),
    "rows.c": readFileSync(join(cwd, "row_pointers.c")),
  });
  expect(analyze(["tight.c", "loose.c", "rows.c", "--assume", "rows"], { cwd: folder })).toMatchObject({
    tight: { requires: [{ granted: true }], pragma: PLAIN.pragma },
    loose: { requires: [{ granted: false }], pragma: null },
    clear: { requires: [{ granted: true }], pragma: PLAIN.pragma },
  });
});
