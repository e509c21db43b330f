import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { loopscope, project, root } from "./harness";

const COUNTED = (name) => readFileSync(join(root, "packages/hotspots/test/counted", name), "utf8");
const RACY =
  "void scan(int n, int *a) {\n#pragma omp parallel for\n  for (int i = 1; i < n; i++) a[i] += a[i - 1];\n}\n";
const HEAVY = `void mystery(int);
void heavy(int n, double *a) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) a[(long)i * n + j] = 2 * a[(long)i * n + j] + 1;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n / 2; j++) mystery(j);
}`;

test("a project's report leads with its races, then its loops by their work, then what blocks them", () => {
  const { stdout } = loopscope(["analyze", "."], { cwd: project({ "heavy.c": HEAVY, "racy.c": RACY }) });
  expect(stdout).toMatch(/^Fix the race at racy.c:\d/);
  expect(stdout).toMatch(
    /\nRaces\n {2}racy.c:.*\n\nLoops with the most work\n.*% {2}heavy.c:[35] .*\nWhat blocks the most work\n[^\n]*mystery/s,
  );
  expect(stdout).toMatch(/heavy.c:3 {2}for i {3}parallel {3}in heavy\n +→ make it parallel with --diff\n/);
  expect(stdout).toMatch(/5 loops: .*\n$/);
});

test.each([
  ["another machine", "/build/demo/counted.c"],
  ["Windows", "C:\\work\\src\\counted.c"],
  ["a relative path", "src/counted.c"],
])("a profile from %s decides the order", (_where, path) => {
  const cwd = project({
    "src/counted.c": COUNTED("counted.c"),
    "p.info": COUNTED("gcov.info").replace("/build/demo/counted.c", path),
  });
  const first = (...args) =>
    /most work\n *\d+% {2}(\S+)/.exec(
      loopscope(["analyze", "src", "--summary", ...args], { cwd }).stdout,
    )?.[1];
  expect([first(), first("--profile", "p.info")]).toEqual(["src/counted.c:8", "src/counted.c:17"]);
});

test("a profile keeps the patch to the loops that matter", () => {
  const cwd = project({ "counted.c": COUNTED("counted.c"), "p.info": COUNTED("llvm-cov.info") });
  const diff = (...args) =>
    loopscope(["analyze", "counted.c", "--diff", "--min-work", "0", ...args], { cwd });
  const rarely = /^\+ *#pragma omp.*\n.*for \(int i = 0; i < n;/m;
  expect(diff().stdout).toMatch(rarely);
  const { stdout, stderr } = diff("--profile", "p.info");
  expect(stdout).not.toMatch(rarely);
  expect(stdout).toMatch(/^\+ *#pragma omp.*\n.*i < rows;/m);
  expect(stderr).toContain("counted.c:8: skipped: it has under 0.1% of the work in the profile");
});

test("a profile of other files is an error", () => {
  const cwd = project({ "heavy.c": HEAVY, "p.info": COUNTED("gcov.info") });
  const { status, stderr } = loopscope(["analyze", "heavy.c", "--profile", "p.info"], { cwd });
  expect([status, stderr]).toEqual([2, expect.stringContaining("p.info: has counts for none of the files")]);
});
