import { chmodSync, lstatSync, readFileSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { writePatch } from "@x/driver/node";
import { SourceFile } from "@x/source";
import { applyPatch } from "diff";
import { expect, test } from "vitest";
import { loopscope, project } from "./harness";

const SOURCE = `void product(int n, const float *a, const float *b, float *c) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      float sum = 0; // Row times column.
      for (int k = 0; k < n; k++) sum += a[i * n + k] * b[k * n + j];
      c[i * n + j] = sum;
    }
}

void scale(int n, float *restrict x, float *restrict y) {
  for (int i = 0; i < n; i++) x[i] = 2 * y[i];
}
`;

test("--write makes the change that the patch shows, through a link, and keeps the mode and the line ends", () => {
  const source = SOURCE.replaceAll("\n", "\r\n");
  const cwd = project({ "real.c": source });
  chmodSync(join(cwd, "real.c"), 0o640);
  symlinkSync("real.c", join(cwd, "k.c"));
  const shown = loopscope(["optimize", "k.c"], { cwd });
  expect(shown.stderr).toMatch(
    /real\.c:2: rewritten: .*\n.*real\.c:11: made parallel where it stands\n.*1 nest rewritten and 1 loop/,
  );
  expect(readFileSync(join(cwd, "real.c"), "utf8")).toBe(source);

  expect(loopscope(["optimize", "k.c", "--write"], { cwd })).toMatchObject({ status: 0, stdout: "" });
  const written = readFileSync(join(cwd, "real.c"), "utf8");
  expect(written).toBe(applyPatch(source, shown.stdout));
  expect(written).not.toMatch(/[^\r]\n/);
  expect(written.match(/Row times column/g)).toHaveLength(2);
  expect(statSync(join(cwd, "real.c")).mode & 0o777).toBe(0o640);
  expect(lstatSync(join(cwd, "k.c")).isSymbolicLink()).toBe(true);
});

test("no file is written if one has changed meanwhile", async () => {
  const cwd = project({ "a.c": "old", "b.c": "old" });
  const files = ["a.c", "b.c"].map((name) => new SourceFile(join(cwd, name), "old"));
  const hunks = files.map(({ path }) => ({
    file: path,
    line: 1,
    loops: 1,
    pointerBits: 64,
    edit: { start: 0, end: 3, text: "new" },
  }));
  writeFileSync(files[1].path, "edited");
  expect(await writePatch({ files, hunks })).toEqual([
    { file: files[1].path, message: expect.stringMatching(/has changed/) },
  ]);
  expect(files.map(({ path }) => readFileSync(path, "utf8"))).toEqual(["old", "edited"]);
});

test("the tile follows the target's vectors, and --serial uses no threads", () => {
  const cwd = project({ "k.c": SOURCE });
  const run = (...flags) =>
    JSON.parse(
      loopscope(
        [
          "optimize",
          "k.c",
          "--serial",
          "--output-format",
          "json",
          "--",
          "--target=x86_64-linux-gnu",
          ...flags,
        ],
        { cwd },
      ).stdout,
    );
  const [plain, wide] = [run(), run("-mavx2")];
  expect(plain.nests).toMatchObject([
    { line: 2, function: "product", status: "rewritten", message: expect.stringContaining("6 x 8 ") },
  ]);
  expect(wide.nests[0].message).toContain("6 x 16 ");
  expect(wide.parallel).toEqual([]);
  expect(wide.diff).not.toContain("omp parallel");
});

test("--function and --at choose the nests", () => {
  const cwd = project({ "k.c": SOURCE });
  expect(loopscope(["optimize", "k.c", "--function", "scale"], { cwd }).stderr).toMatch(
    /0 nests rewritten and 1 loop/,
  );
  expect(loopscope(["optimize", "k.c", "--at", "k.c:5"], { cwd }).stderr).toMatch(
    /1 nest rewritten and 0 loops/,
  );
  expect(loopscope(["optimize", "k.c", "--function", "none", "--write"], { cwd })).toMatchObject({
    status: 2,
    stdout: "",
  });
});
