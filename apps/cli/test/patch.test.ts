import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { applyPatch, parsePatch } from "diff";
import { expect, test } from "vitest";
import { isInstalled, loopscope, project, root } from "./harness";

test("a patch keeps a file's bytes and line ends, splits a shared line, and changes nothing itself", () => {
  const lines = (...texts) => Buffer.from(texts.join("\r\n"), "latin1");
  const sum = "\tdouble s = 0; for (int i = 0; i < n; i++) s += a[i];";
  const before = lines(
    "/* caf\xe9 */",
    "double f(int n, double *a) {",
    "\tif (n > 1) for (int i = 0; i < n; i++) a[i] = i;",
    sum,
    "\treturn s; }",
  );
  const cwd = project({ "a b.c": before });
  const { bytes, stderr, status } = loopscope(["analyze", "a b.c", "--diff", "--min-work", "0"], { cwd });
  expect(readFileSync(join(cwd, "a b.c"))).toEqual(before);
  expect(Buffer.from(applyPatch(before.toString("latin1"), bytes.toString("latin1")), "latin1")).toEqual(
    lines(
      "/* caf\xe9 */",
      "double f(int n, double *a) {",
      "\tif (n > 1)",
      "\t#pragma omp parallel for",
      "\tfor (int i = 0; i < n; i++) a[i] = i;",
      sum,
      "\treturn s; }",
    ),
  );
  expect(stderr).toMatch(/a b.c:4: skipped: .*--reorder-floats/);
  expect(status).toBe(0);
  if (isInstalled("git"))
    expect(spawnSync("git", ["apply", "--check"], { cwd, input: bytes }).status).toBe(0);
});

/** What a program prints on two threads, or `undefined` if it doesn't build. */
function outputOf(input, ...flags) {
  const program = join(project({}), "program");
  if (spawnSync("gcc", ["-O1", ...flags, "-xc", "-", "-lm", "-o", program], { input }).status !== 0)
    return undefined;
  return spawnSync(program, { env: { OMP_NUM_THREADS: "2", OMP_WAIT_POLICY: "passive" }, encoding: "utf8" })
    .stdout;
}

test("the examples print the same with their patch, on two threads", ({ skip }) => {
  skip(outputOf("int main(void) {}", "-fopenmp") === undefined, "needs gcc with OpenMP");
  const files = ["heat", "image", "nbody"].map((name) => `examples/${name}.c`);
  const patches = parsePatch(
    loopscope(["analyze", ...files, "--diff", "--reorder-floats", "--min-work", "0"]).stdout,
  );
  expect(patches.map(({ newFileName }) => newFileName)).toEqual(files.map((file) => `b/${file}`));
  files.forEach((file, at) => {
    const source = readFileSync(join(root, file), "utf8");
    const patched = applyPatch(source, patches[at]);
    const serial = outputOf(source);
    expect(patched.match(/#pragma omp/g).length).toBeGreaterThanOrEqual(3);
    expect(serial).toMatch(/\d/);
    expect(outputOf(patched, "-fopenmp")).toBe(serial);
  });
});

test("a template in a header is left alone if an instance is unseen, or can't run in parallel", () => {
  const cwd = join(root, "apps/cli/test/header-template");
  const run = (...args) => loopscope(["analyze", ...args, "--diff", "--min-work", "0"], { cwd });
  expect(run("a.cpp")).toMatchObject({ stdout: "", stderr: expect.stringContaining("other instances") });
  expect(run("a.cpp", "b.cpp", "--whole-program")).toMatchObject({
    stdout: "",
    stderr: expect.stringContaining("instances disagree"),
  });
  expect(run("a.cpp", "--whole-program").stdout).toContain("+  #pragma omp parallel for");
});

test.skipIf(!isInstalled("patch"))(
  "`patch -p1` takes a path with a space, and `errno` in another file counts",
  () => {
    const cwd = project({
      "my src/roots.c":
        "double sqrt(double);\nvoid roots(double *a, int *b) {\n  for (int i = 0; i < 99999; i++) a[i] = sqrt(a[i]);\n  for (int i = 0; i < 999999; i++) b[i] = i;\n}\n",
      "main.c":
        "void perror(const char *), roots(double *, int *);\nvoid f(double *a, int *b) { roots(a, b); perror(0); }\n",
    });
    const { bytes, stderr } = loopscope(["analyze", ".", "--diff"], { cwd });
    expect(stderr).toMatch(/roots.c:3: skipped: .*errno/);
    expect(spawnSync("patch", ["-p1"], { cwd, input: bytes }).status).toBe(0);
    expect(readFileSync(join(cwd, "my src/roots.c"), "utf8")).toMatch(
      /sqrt\(a\[i\]\);\n {2}#pragma omp parallel for\n/,
    );
  },
);

test("a loop needs more data where its neighbours in a time step stay serial or go crosswise", () => {
  const leastPointsBeside = (neighbour) => {
    const cwd = project({
      "steps.c": `static void relax(int n, double (*restrict u)[1000], double (*restrict v)[1000]) {
  for (int i = 1; i < n; i++) for (int j = 0; j < 1000; j++) v[i][j] = u[i - 1][j] + u[i + 1][j];
}
void run(int steps, int n, double (*restrict u)[1000], double (*restrict v)[1000]) {
  for (int t = 0; t < steps; t++) {
    relax(n, u, v);
    ${neighbour}
  }
}`,
    });
    return 1000 * Number(/ >= (\d+)/.exec(loopscope(["analyze", "steps.c", "--diff"], { cwd }).stdout)[1]);
  };
  const rows = "for (int i = 1; i < n; i++) for (int j = 0; j < 1000; j++)";
  const columns = "for (int j = 0; j < 1000; j++) for (int i = 1; i < n; i++)";
  // Two arrays of doubles make 16 MB from about a million points on.
  expect(leastPointsBeside(`${rows} u[i][j] = v[i][j];`)).toBeLessThan(500_000);
  expect(leastPointsBeside(`${rows} u[i][j] = u[i - 1][j] + v[i][j];`)).toBeGreaterThan(900_000);
  expect(leastPointsBeside(`${columns} u[i][j] = u[i - 1][j] + v[i][j];`)).toBeGreaterThan(900_000);
});

test("a narrow counter gets threads only for counts at which the loop ends", () => {
  const cwd = project({
    "narrow.c": "void f(int n, float *a) {\n  for (unsigned char k = 0; k < n; k += 2) a[k] += 1;\n}\n",
  });
  const { stdout, stderr } = loopscope(["analyze", "narrow.c", "--diff", "--min-work", "0"], { cwd });
  expect(stderr).toMatch(/1 loop made parallel/);
  expect(stdout).toMatch(/if \(.* <= 128\)/);
  expect(loopscope(["analyze", "narrow.c", "--diff"], { cwd }).stderr).toMatch(/too little work/);
});
