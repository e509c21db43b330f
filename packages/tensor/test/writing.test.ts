import {
  chmodSync,
  lstatSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { afterEach, beforeEach, describe, expect, test } from "vitest";
import * as t from "../src";
import { readTensor, writeTensor } from "../src/node";

const text = (pieces) => [...pieces].join("");
const unsigned = (value) => value + 0;
const scalars = {
  f64: fc.double().map(unsigned),
  f32: fc.float().map(unsigned),
  i32: fc.integer(),
  i64: fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n),
  complex: fc.record({ re: fc.double().map(unsigned), im: fc.double().map(unsigned) }),
};

test.each(t.valueTypes)("%s values survive both kinds of file", (type) => {
  fc.assert(
    fc.property(
      fc.array(scalars[type], { minLength: 6, maxLength: 6 }),
      fc.constantFrom("dense", "dd:1,0", "csc", "coo"),
      (values, format) => {
        const tensor = t.fromDense([2, 3], values, { format, type });
        expect(t.parseMatrixMarket(text(t.printMatrixMarket(tensor)), { format, type })).toEqual(tensor);
        expect(t.parseFrostt(text(t.printFrostt(tensor)), { format, type, shape: [2, 3] })).toEqual(tensor);
      },
    ),
    { seed: 6, numRuns: 200 },
  );
});

test("a vector is a column, and a scalar is one number", () => {
  expect(text(t.printMatrixMarket(t.fromDense([3], [0, 0.1, 0], { format: "s", type: "f32" })))).toBe(
    "%%MatrixMarket matrix coordinate real general\n3 1 1\n2 1 0.1\n",
  );
  expect(text(t.printFrostt(t.scalar(2.5)))).toBe("2.5\n");
});

describe("on disk", () => {
  let folder: string;
  beforeEach(() => {
    folder = mkdtempSync(join(tmpdir(), "tensor-"));
  });
  afterEach(() => rmSync(folder, { recursive: true }));

  test("a long file is read in pieces, with progress", () => {
    const tensor = t.fromDense(
      [100_000, 1],
      Float64Array.from({ length: 100_000 }, (_, at) => 1 / (at + 3)),
    );
    const path = join(folder, "long.MTX");
    writeTensor(path, tensor);
    const shares = [];
    const { values } = readTensor(path, { onProgress: (done, total) => shares.push(done / total) });
    expect(values.every((value, at) => value === tensor.values[at])).toBe(true);
    expect(shares.length).toBeGreaterThan(1);
    expect(shares.at(-1)).toBe(1);
  });

  test("a failed write leaves the old file, and nothing else", () => {
    const path = join(folder, "old.mtx");
    writeFileSync(path, "old");
    expect(() => writeTensor(path, t.zeros([2, 2, 2]))).toThrow(
      "old.mtx: Matrix Market cannot hold a tensor of order 3",
    );
    expect([readFileSync(path, "utf8"), readdirSync(folder)]).toEqual(["old", ["old.mtx"]]);
  });

  test("replacing a file keeps its permissions and links to it", () => {
    const [path, link] = [join(folder, "private.tns"), join(folder, "link.tns")];
    writeFileSync(path, "old");
    chmodSync(path, 0o600);
    symlinkSync(path, link);
    writeTensor(link, t.scalar(1));
    expect([
      readFileSync(path, "utf8"),
      statSync(path).mode & 0o777,
      lstatSync(link).isSymbolicLink(),
    ]).toEqual(["1\n", 0o600, true]);
  });

  test("paths that cannot be used are diagnostics", () => {
    expect(() => readTensor(join(folder, "none.mtx"))).toThrow(
      "none.mtx: cannot read the file: no such file",
    );
    expect(() => writeTensor(join(folder, "none", "a.tns"), t.scalar(1))).toThrow("cannot write the file");
    expect(() => readTensor("a.csv")).toThrow("a.csv: cannot tell the kind of file");
  });
});
