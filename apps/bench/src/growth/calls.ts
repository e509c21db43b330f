// Each library's main call, on an input of any size. A case builds its input, and gives the work to time.
import { Budget, Polynomial } from "@x/base";
import { recoverShape } from "@x/delinearize";
import { analyzeNest, type Question } from "@x/dependence";
import { findDoConstructs, readStatements } from "@x/flang";
import { parseLcov } from "@x/hotspots";
import { readModule } from "@x/llvm";
import { binary, compressed, dense, type Expression, optimizedLattice, tensor } from "@x/merger";
import { checkNest, dependencesOf, modelNest } from "@x/polyhedral-validate";
import { IntegerSet } from "@x/presburger";
import { Context, print } from "@x/scev";
import { computeSchedule, createModel, generateLoops } from "@x/schedule";
import { compile } from "@x/sparsify";
import { convert, fromCoo, parseMatrixMarket, printMatrixMarket, type Tensor } from "@x/tensor";
import { manyFunctions, times } from "../analysis/inputs";

export interface Call {
  /** The middle of three sizes, each ten times the one before. */
  readonly size: number;
  /** The work says `unknown` if it gave up, so that a quick refusal isn't taken for speed. */
  prepare(size: number): () => unknown;
}

/** A chain of stencils in one nest of depth 2, each of which reads the array of the one before. */
function stencilChain(statements: number): Question {
  return {
    loops: [
      { name: "i", from: 1, to: "n" },
      { name: "j", from: 1, to: "m" },
    ],
    accesses: times(statements, (k) => [
      { kind: "read" as const, array: `a${k}`, subscripts: ["i - 1", `j - ${k % 3}`] },
      { kind: "write" as const, array: `a${k + 1}`, subscripts: ["i", "j"] },
    ]).flat(),
  };
}

/** Ten entries in a row on average, in no order. */
export function scatteredMatrix(entries: number): Tensor {
  const size = entries / 10;
  const scattered = (step: number) =>
    Int32Array.from({ length: entries }, (_, k) => ((k * step) % 1_000_000_007) % size);
  const values = Float64Array.from({ length: entries }, (_, k) => 1 / (1 + (k % 97)));
  return fromCoo(
    { shape: [size, size], coordinates: [scattered(48_271_003), scattered(69_621_007)], values },
    { format: "csr" },
  );
}

export const CALLS: Readonly<Record<string, Call>> = {
  "`scev`: terms in a sum of recurrences": {
    size: 100,
    prepare: (size) => () => {
      const context = new Context();
      const loop = context.loop("%i");
      const terms = times(size, (k) =>
        context.recurrence([context.unknown(`%a${k}`, 64), context.unknown(`%b${k}`, 64)], loop),
      );
      return print(terms.reduce((sum, term) => context.add(sum, term)));
    },
  },
  "`delinearize`: accesses to one array": {
    size: 1000,
    prepare(size) {
      const [i, j, k, n, m] = [..."ijknm"].map((name) => Polynomial.variable(name));
      const offsets = times(size, (at) =>
        i!
          .plus(BigInt(at))
          .times(n!)
          .plus(j!)
          .times(m!)
          .plus(k!)
          .plus(BigInt(at % 5))
          .times(8n),
      );
      return () => recoverShape(offsets, 8n, (name) => "ijk".includes(name));
    },
  },
  "`dependence`: statements in a nest": {
    size: 30,
    prepare: (size) => () => analyzeNest(stencilChain(size))[0]!.verdict,
  },
  "`polyhedral-validate`: statements, tiled": {
    size: 30,
    prepare: (size) => () => checkNest(stencilChain(size), ["tile(i, j, 32)"]).legality,
  },
  "`polyhedral-validate`: statements, modelled": {
    size: 30,
    prepare: (size) => () => {
      const model = modelNest(stencilChain(size));
      return (model.kind === "model" ? dependencesOf(model) : model).kind;
    },
  },
  "`presburger`: pieces subtracted and coalesced": {
    size: 30,
    prepare(size) {
      const boxes = times(size, (k) => `[i, j] : ${3 * k} <= i <= ${3 * k + 4} and ${k % 7} <= j < n`);
      const [all, some] = [`[i, j] : 0 <= i <= ${4 * size} and 0 <= j < n`, boxes.join("; ")];
      return () =>
        IntegerSet.parse(`[n] -> { ${all} }`)
          .subtract(IntegerSet.parse(`[n] -> { ${some} }`))
          .coalesce();
    },
  },
  "`schedule`: statements, to loops": {
    size: 10,
    prepare: (size) => () => {
      const budget = new Budget(1e9);
      const statements = times(size, (k) => ({
        name: `S${k}`,
        iterators: ["i", "j"],
        domain: `[n] -> { S${k}[i, j] : 0 <= i, j < n }`,
      }));
      const flows = times(size - 1, (k) => `S${k}[i, j] -> S${k + 1}[i, j + ${k % 2}]`);
      const model = createModel({ statements, dependences: `{ ${flows.join("; ")} }` }, budget);
      if (model.kind === "unknown") return model.kind;
      const tree = computeSchedule(model, {}, budget);
      return (tree.kind === "unknown" ? tree : generateLoops(model, tree, {}, budget)).kind;
    },
  },
  "`merger`: dense terms beside a sparse one": {
    size: 100,
    prepare(size) {
      const sum = times(size, (k): Expression => tensor(`d${k}`, [dense("i")])).reduce(
        (left, right) => binary("add", left, right),
        tensor("a", [compressed("i")]),
      );
      return () => optimizedLattice(sum, "i");
    },
  },
  "`llvm`: functions, each read": {
    size: 2000,
    prepare(size) {
      const text = manyFunctions(size);
      return () => readModule(text).functions.map((fn) => fn.body());
    },
  },
  "`flang`: loops in a file": {
    size: 5000,
    prepare(size) {
      const text = times(size, (k) => `do i = 1, n ! loop ${k}\n  a(i) = a(i) + &\n    ${k}\nend do\n`).join(
        "",
      );
      return () => findDoConstructs(readStatements(text, { isFixed: false }));
    },
  },
  "`hotspots`: lines of a profile": {
    size: 100_000,
    prepare(size) {
      const lines = times(1000, (line) => `DA:${line + 1},${line * 31}\n`).join("");
      const text = times(size / 1000, (k) => `SF:/project/file${k}.c\n${lines}end_of_record\n`).join("");
      return () => parseLcov(text, "counts.info");
    },
  },
  "`tensor`: entries, written and read as CSC": {
    size: 200_000,
    prepare(size) {
      const matrix = scatteredMatrix(size);
      return () => convert(parseMatrixMarket([...printMatrixMarket(matrix)].join("")), "csc");
    },
  },
  "`sparsify`: entries, in a sum with the transpose": {
    size: 200_000,
    prepare(size) {
      const A = scatteredMatrix(size);
      return () => compile("C(i,j) = A(i,j) + A(j,i)").run({ A });
    },
  },
  "`sparsify`: operands in a sum": {
    size: 10,
    prepare(size) {
      const names = times(size, (k) => `A${k}`);
      const inputs = Object.fromEntries(names.map((name) => [name, scatteredMatrix(1000)]));
      return () => compile(`C(i,j) = ${names.map((name) => `${name}(i,j)`).join(" + ")}`).run(inputs);
    },
  },
};
