import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import AdmZip from "adm-zip";
import { afterAll, describe, expect, test } from "vitest";
import * as t from "../src/index";
import { readTensor, writeTensor } from "../src/node/index";
import { replaceFile } from "../src/node/replace";

const folder = mkdtempSync(join(tmpdir(), "tensor-files-"));
const inFolder = (name) => join(folder, name);
afterAll(() => rmSync(folder, { recursive: true }));

const elements = [1, 0, -2, 0, 0, 3, 0, 0, 0, 0, 0, 0];
const dense = (tensor) => [tensor.shape, [...t.toDense(tensor)]];

test.each(["mtx", "tns", "npz", "npy", "mtx.gz", "TNS.GZ", "npy.gz"])(
  "a .%s file keeps the shape, the values and the fill",
  (extension) => {
    for (const format of ["csr", "csc", "coo", "dense"]) {
      for (const [type, fill] of [
        ["f64"],
        ["f64", Infinity],
        ["f32", -Infinity],
        ["i32", Infinity],
        ["i64", Infinity],
        ["complex"],
      ]) {
        const tensor = t.fromCoo(
          {
            shape: [4, 3],
            coordinates: [
              [0, 0, 1],
              [0, 1, 0],
            ],
            values: [5, 0, -2],
          },
          { format, type, fill },
        );
        writeTensor(inFolder(`a.${extension}`), tensor);
        expect(dense(readTensor(inFolder(`a.${extension}`), { type })), `${format} ${type} ${fill}`).toEqual(
          dense(tensor),
        );
      }
    }
  },
);

test.each([
  ["a matrix", "# extended FROSTT format\n2 2\n3 4\n1 1 5\n2 2 6\n", {}, [3, 4], 2],
  ["a vector", "1 1\n9\n2 5\n", {}, [9], 1],
  ["a tensor, with CRLF and a comment", "3 1\r\n% sizes\r\n2 3 4\r\n1 1 1 5\r\n", {}, [2, 3, 4], 1],
  ["an empty matrix", "2 0\n3 4\n", { order: 2 }, [3, 4], 0],
  ["nothing, in a vector that looks like one", "2 2\n3 4\n", {}, [3], 2],
  ["nothing, in a longer one", "2 2\n3 4\n5 1\n", {}, [5], 3],
])("MLIR's header gives the shape of %s", (_name, text, options, shape, count) => {
  for (const source of [text, [...Buffer.from(text)].map((byte) => Uint8Array.of(byte))]) {
    const tensor = t.parseFrostt(source, options);
    expect([tensor.shape, t.storedCount(tensor)]).toEqual([shape, count]);
  }
});

test.each([
  ["2 3\n3 4\n1 1 5\n", {}, "announces 3 entries, but the file has 1"],
  ["2 1\n3 4\n4 1 5\n", {}, "'4' is out of range"],
  ["2 1\n3 4\n1 1 5\n", { shape: [4, 4] }, "the file is 3x4"],
])("a header that doesn't fit is refused: %j", (text, options, message) => {
  expect(() => t.parseFrostt(text, options)).toThrow(message);
});

describe("integer duplicates that sum to 2^53 + 1", () => {
  const market = (field) =>
    `%%MatrixMarket matrix coordinate ${field} general\n1 1 2\n1 1 9007199254740992\n1 1 1\n`;
  const coo = (values) => ({
    shape: [1, 1],
    coordinates: [
      [0, 0],
      [0, 0],
    ],
    values,
  });
  test.each([
    (options) => t.parseMatrixMarket(market("integer"), options),
    (options) => t.parseFrostt("1 9007199254740992\n1 1\n", options),
    (options) => t.fromCoo(coo([2n ** 53n, 1n]), { type: "f64", ...options }),
    (options) => t.fromCoo(coo([2 ** 53, 1]), options),
  ])("are refused in f64 and exact in i64 (%#)", (build) => {
    expect(() => build({})).toThrow("add up to 9007199254740993");
    expect(build({ type: "i64" }).values[0]).toBe(2n ** 53n + 1n);
  });

  test("are rounded if they were given as reals", () => {
    const rounded = [
      t.parseMatrixMarket(market("real")),
      t.parseFrostt("1 9007199254740992.0\n1 1\n"),
      t.fromCoo(coo(Float64Array.of(2 ** 53, 1))),
    ];
    expect(rounded.map(({ values }) => values[0])).toEqual([2 ** 53, 2 ** 53, 2 ** 53]);
  });
});

test.each([
  ["min", 1],
  ["max", 9],
  ["first", 4],
  ["last", 1],
  [(a, b) => 10 * a + b, 491],
])("duplicates combine by %s, in short and long rows", (combine, expected) => {
  for (const others of [0, 100]) {
    const columns = [0, ...Array.from({ length: others }, (_, at) => others - at), 0, 0];
    const values = [4, ...new Array(others).fill(7), 9, 1];
    for (const format of ["csr", "coo"])
      expect(
        t.fromCoo(
          { shape: [1, 101], coordinates: [columns.map(() => 0), columns], values },
          { combine, format },
        ).values[0],
      ).toBe(expected);
  }
});

test("indices may be 64-bit", () => {
  const [indptr, indices] = [BigInt64Array.of(0n, 1n), BigInt64Array.of(2n)];
  expect([...t.toDense(t.fromCsr({ shape: [1, 3], indptr, indices, data: [5] }))]).toEqual([0, 0, 5]);
  expect(() => t.fromCoo({ shape: [3], coordinates: [BigInt64Array.of(2n ** 32n)], values: [5] })).toThrow(
    "coordinate 4294967296",
  );
});

test.each([
  ["unknown option 'formats'", () => t.fromDense([1], [1], { formats: "s" })],
  ["'type' must be one of", () => t.fromDense([1], [1], { type: "double" })],
  ["'shape' must be an array", () => t.fromDense(1, [1])],
  ["'values[1]' must be a number", () => t.fromDense([2], [1, "2"])],
  ["'coordinates' must be", () => t.fromCoo({ shape: [1], coords: [[0]], values: [1] })],
  ["'indptr' must be an array", () => t.fromCsr({ shape: [1, 1], indices: [0], data: [1] })],
  ["'combine' must be one of", () => t.parseFrostt("1 1", { combine: "add" })],
  ["'source' must be", () => t.parseMatrixMarket(5)],
  ["'format' must be", () => t.toDense({ shape: [1], format: "dense" })],
])("%s", (message, run) => expect(run).toThrow(message));

test("damaged archives, and those that expand too far, are refused", () => {
  const read = (name, bytes, options) => () => {
    writeFileSync(inFolder(name), bytes);
    readTensor(inFolder(name), options);
  };
  writeTensor(inFolder("whole.npz"), t.fromDense([4, 3], elements, { format: "csr" }));
  const [zip, npy] = [
    readFileSync(inFolder("whole.npz")),
    Buffer.concat(t.printNpy(t.fromDense([12], elements))),
  ];
  const flipped = Buffer.from(zip);
  flipped[170] ^= 1;
  expect(read("cut.tns.gz", gzipSync("1 1\n2 2\n").subarray(0, -4))).toThrow("gzip data is damaged");
  expect(read("cut.npz", zip.subarray(0, -30))).toThrow("zip data is damaged");
  expect(read("flipped.npz", flipped)).toThrow("zip data is damaged");
  expect(read("cut.npy", npy.subarray(0, -1))).toThrow("announces 96 bytes of data, but there are 95");
  expect(read("long.tns.gz", gzipSync("\n".repeat(2 ** 21)), { memoryLimit: 2 ** 20 })).toThrow(
    "expands past the limit of 1 MiB",
  );
  expect(read("long.npz", zip, { memoryLimit: 100 })).toThrow("expands past the limit");
});

test("a binary file is read as what it is, whatever its extension says", () => {
  const tensor = t.fromDense([4, 3], elements, { format: "csr" });
  for (const [kind, name] of [
    ["npy", "npy.npz"],
    ["npz", "npz.npy"],
    ["npy", "npy.mtx"],
  ]) {
    writeTensor(inFolder(`real.${kind}`), tensor);
    writeFileSync(inFolder(name), readFileSync(inFolder(`real.${kind}`)));
    expect(dense(readTensor(inFolder(name)))).toEqual([[4, 3], elements]);
  }
  expect(() => readTensor(inFolder("bcsstk13.tar.gz"))).toThrow("Unpack it");
});

test("an archive may be packed again from a folder, as macOS does it", () => {
  writeTensor(inFolder("flat.npz"), t.fromDense([4, 3], elements, { format: "csr" }));
  const packed = new AdmZip();
  for (const member of new AdmZip(inFolder("flat.npz")).getEntries()) {
    packed.addFile(`matrix/${member.name}`, member.getData());
    packed.addFile(`__MACOSX/matrix/._${member.name}`, Buffer.from("attributes"));
  }
  packed.writeZip(inFolder("folder.npz"));
  expect(dense(readTensor(inFolder("folder.npz")))).toEqual([[4, 3], elements]);
});

test("while a file's content is made, its folder holds no temporary file", () => {
  const own = mkdtempSync(inFolder("spool-"));
  function* pieces() {
    yield "a";
    expect(readdirSync(own)).toEqual([]);
    yield "b";
  }
  replaceFile(join(own, "out"), pieces(), (step) => step());
  expect([readdirSync(own), readFileSync(join(own, "out"), "utf8")]).toEqual([["out"], "ab"]);
});

const python = ["python3", "/usr/bin/python3"].find(
  (program) => spawnSync(program, ["-c", "import scipy"]).status === 0,
);

test.skipIf(python === undefined)("files go to SciPy and back", () => {
  const ours = ["csr", "csc", "dcsr", "dense"];
  for (const format of ours)
    writeTensor(inFolder(`${format}.npz`), t.fromDense([4, 3], elements, { format }));
  for (const name of ["ours.npy", "ours.mtx.gz"])
    writeTensor(inFolder(name), t.fromDense([4, 3], elements, { format: "csr" }));
  const script = `
import numpy as np, scipy.io, scipy.sparse as sp
D = np.array(${JSON.stringify(elements)}).reshape(4, 3)
for name in ${JSON.stringify(ours)}: assert (sp.load_npz(name + ".npz").toarray() == D).all()
assert (np.load("ours.npy") == D).all() and (scipy.io.mmread("ours.mtx.gz").toarray() == D).all()
for name in "csr", "csc", "coo", "dia": sp.save_npz(f"theirs-{name}.npz", sp.csr_matrix(D).asformat(name))
sp.save_npz("theirs-bsr.npz", sp.bsr_matrix(D.astype("f4"), blocksize=(2, 3)), compressed=False)
for name, dtype in enumerate(["i1", ">i2", "<i8", "f2", ">f8", "c8"]): np.save(f"theirs-{name}.npy", D.astype(dtype))
np.save("theirs-fortran.npy", np.asfortranarray(D))
np.savez_compressed("theirs-one.npz", D)`;
  execFileSync(python, ["-c", script], { cwd: folder });
  const theirs = readdirSync(folder).filter((name) => name.startsWith("theirs-"));
  expect(theirs.length).toBe(13);
  for (const name of theirs)
    expect(dense(readTensor(inFolder(name), { type: "f64" })), name).toEqual([[4, 3], elements]);
});
