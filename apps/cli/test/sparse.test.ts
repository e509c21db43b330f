import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import { hasCompiler } from "@x/sparsify-native";
import { afterAll, expect, test } from "vitest";
import { loopscope } from "./harness";

const folder = mkdtempSync(join(tmpdir(), "sparse-"));
const coordinate = "%%MatrixMarket matrix coordinate real general\n";
const array = "%%MatrixMarket matrix array real general\n";
const files = {
  "a.mtx": `${coordinate}2 3 3\n1 1 1\n1 3 2\n2 2 3\n`,
  "x.mtx": `${array}3 1\n1\n2\n3\n`,
  "row.mtx": `${coordinate}1 3 1\n1 3 10\n`,
  "short.tns": "1 5\n",
  "cube.tns": "1 1 2 4\n2 2 1 5\n",
  "z.mtx": "%%MatrixMarket matrix coordinate complex general\n1 1 1\n1 1 0 2\n",
  "big.tns": "1 9007199254740993\n",
  "edges.mtx": `${coordinate}1 1 2\n1 1 4\n1 1 3\n`,
  "p.tns": "1 2\n2 0\n",
  "x.mtx.gz": gzipSync(`${array}3 1\n1\n2\n3\n`),
  "cut.mtx": `${coordinate}2 2 2\n1 1 1\n`,
};
for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
afterAll(() => rmSync(folder, { recursive: true }));

function sparse(expression, flags) {
  const { status, stdout, stderr } = loopscope(["sparse", expression, ...flags.split(" ")], { cwd: folder });
  return { status, stdout, stderr };
}

const spmv = "y(i) = A(i,j) * x(j)";

test.each([
  [spmv, "--input A=a.mtx --input x=x.mtx.gz --backend wasm --output -", `${array}2 1\n7\n6\n`],
  ["s = A(i,j)", "--input A=edges.mtx --semiring min-plus", "3\n"],
  ["s = A(r,j) + r", "--input A=a.mtx --input r=1", "4\n"],
  ["y(i) = x(p(i))", "--input x=x.mtx --input p=p.tns --type f32", `${array}2 1\n3\n1\n`],
  [spmv, "--input A=a.mtx --input x=x.mtx --format y=dense", `${array}2 1\n7\n6\n`],
  [spmv, "--input A=a.mtx --input x=row.mtx --format A=csc --format y=s", `${coordinate}2 1 1\n1 1 20\n`],
  [spmv, "--input A=a.mtx --input x=short.tns --shape x=3 --format y=d --threads 2", `${array}2 1\n5\n0\n`],
  [
    "B(j,i) = alpha * A(i,j)",
    "--input A=a.mtx --input alpha=-.5 --format B=csr",
    `${coordinate}3 2 3\n1 1 -0.5\n2 2 -1.5\n3 1 -1\n`,
  ],
  ["s = A(i,j) * A(i,j)", "--input A=a.mtx", "14\n"],
  ["x(i) += r(i)", "--input x=x.mtx --input r=row.mtx", `${array}3 1\n1\n2\n13\n`],
  ["T(k,j,i) = S(i,j,k)", "--input S=cube.tns --format T=csf", "1 2 2 5\n2 1 1 4\n"],
  ["y(i) = x(i+1)", "--input x=x.mtx --shape y=2", `${array}2 1\n2\n3\n`],
  ["w(i) = z(i) * z(i)", "--input z=z.mtx", `${coordinate.replace("real", "complex")}1 1 1\n1 1 -4 0\n`],
  ["s = b(i) + 1", "--input b=big.tns --type i64", "9007199254740994\n"],
  [
    spmv,
    "--input A=a.mtx --input x=row.mtx --semiring min-plus --format y=s",
    `${coordinate}% absent entries: inf\n2 1 1\n1 1 12\n`,
  ],
])("%s with %s", (expression, flags, expected) => {
  expect(sparse(expression, flags)).toEqual({ status: 0, stdout: expected, stderr: "" });
});

test.each(["csr", "dense", "sd"])(
  "under a semiring, an entry that %s doesn't get from the file stays absent",
  (format) => {
    const flags = `--input A=a.mtx --input x=x.mtx --semiring min-plus --format A=${format} --format y=d`;
    expect(sparse(spmv, flags).stdout).toBe(`${array}2 1\n2\n5\n`);
  },
);

test("--output writes the result and --time reports the median", () => {
  const { stdout, stderr } = sparse(spmv, "--input A=a.mtx --input x=x.mtx --output y.tns --time 3");
  expect([stdout, readFileSync(join(folder, "y.tns"), "utf8")]).toEqual(["", "1 7\n2 6\n"]);
  expect(stderr).toMatch(/^kernel: \d+\.\d+ ms\n$/);
});

test("--time doesn't add the same thing to an output again and again", () => {
  expect(sparse("x(i) += x(i)", "--input x=x.mtx --time 5").stdout).toBe(`${array}3 1\n2\n4\n6\n`);
});

test.each([
  ["lattice", "A(i,j)"],
  ["c", "#include"],
  ["js", "function"],
  ["wat", "(module"],
])("--emit %s needs no input", (kind, mark) => {
  expect(sparse(spmv, `--format A=csr --emit ${kind}`).stdout).toContain(mark);
});

test.each([
  [spmv, "--input A=a.mtx", /no input for x\nAdd --input x=FILE/],
  [spmv, "--input y=x.mtx", /y is the output/],
  [spmv, "--shape B=2x2", /--shape names B/],
  [spmv, "--shape A=2by2", /--shape A=2by2 is not a shape/],
  [spmv, "--input A=a.mtx --input x=2", /x has subscripts/],
  [spmv, "--input A=a.mtx --input x=a.mtx", /--input x=.*a\.mtx: the file holds a tensor of order 2/],
  [spmv, "--input A=a.mtx --input x=short.tns", /short\.tns has no header.*--shape x=/],
  [spmv, "--input A=cut.mtx --input x=x.mtx", /cut\.mtx:3: the file ends/],
  [spmv, "--input A=none.mtx --input x=x.mtx", /none\.mtx: cannot read the file/],
  ["s = b(i)", "--input b=big.tns", /big\.tns:1: f64 cannot hold the integer/],
  ["s = a", "--input a=0.5 --type i32", /--input a=0.5: i32 cannot hold/],
  ["T(i,j,k) = S(i,j,k)", "--input S=cube.tns", /Matrix Market cannot hold T/],
])("%s with %s is refused, and the output stays", (expression, flags, message) => {
  writeFileSync(join(folder, "old.mtx"), "old");
  const { status, stdout, stderr } = sparse(expression, `${flags} --output old.mtx`);
  expect([status, stdout]).toEqual([2, ""]);
  expect(stderr).toMatch(message);
  expect(readFileSync(join(folder, "old.mtx"), "utf8")).toBe("old");
});

test.each(["--input A", "--format A=csr --format A=csc", "--threads 0", "--time 1.5", "--type f16"])(
  "%s is bad usage",
  (flags) => {
    expect(sparse(spmv, flags)).toMatchObject({ status: 2, stderr: expect.stringContaining("is invalid") });
  },
);

const command = fileURLToPath(new URL("../dist/loopscope.js", import.meta.url));

/** Runs a line of bash, in which `sparse` is the command. */
function shell(line, env = {}) {
  const script = `sparse() { "${process.execPath}" "${command}" sparse "$@"; }; ${line}`;
  const { stdout, stderr } = spawnSync("bash", ["-c", script], {
    cwd: folder,
    encoding: "utf8",
    env: { ...process.env, ...env },
  });
  return stdout + stderr;
}

const product = `sparse '${spmv}' --input A=a.mtx --input x=x.mtx`;

test.each([
  ["standard input and a pipe", `sparse '${spmv}' --input A=- --input x=<(cat x.mtx.gz) < a.mtx`],
  [
    "its own output",
    `sparse 'B(i,j) = A(i,j)' --input A=a.mtx | sparse '${spmv}' --input A=- --input x=x.mtx`,
  ],
  [
    "SciPy's and NumPy's files",
    `sparse 'B(i,j) = A(i,j); v(j) = x(j)' --input A=a.mtx --input x=x.mtx --output B=b.npz --output v.npy; sparse '${spmv}' --input A=b.npz --input x=v.npy`,
  ],
  ["a limit on addresses", `ulimit -v 8000000 2>/dev/null; ${product}`],
  ["no compiler", `CC=missing ${product}`],
])("it works with %s", (_name, line) => {
  expect(shell(line)).toBe(`${array}2 1\n7\n6\n`);
});

test("a .tns result with empty last rows reads back whole", () => {
  const line =
    "sparse 'B(i,j) = A(i,j) * (A(i,j) == 1)' --input A=a.mtx --output b.tns; sparse 'C(i,j) = B(i,j)' --input B=b.tns";
  expect(shell(line)).toBe(`${coordinate}2 3 1\n1 1 1\n`);
});

test("the native back end is refused without a compiler", () => {
  expect(shell(`${product} --backend native; echo $?`, { CC: "missing" })).toMatch(
    /^2\n.*needs a C compiler/s,
  );
});

test.skipIf(!hasCompiler())("the native back end gives the same", () => {
  expect(shell(`${product} --backend native --threads 2 --time 2`)).toMatch(
    /^%%[^\n]*\n2 1\n7\n6\nkernel: [\d.]+ ms\n$/,
  );
});
