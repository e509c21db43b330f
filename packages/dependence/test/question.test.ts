import { InputError } from "@x/base";
import fc from "fast-check";
import { expect, test } from "vitest";
import { analyzeNest } from "../src";

const square = [
  { name: "i", to: "m" },
  { name: "j", to: "n" },
];
const line = [{ name: "k", to: "n" }];
const copy = (read, write) => [
  { kind: "read", array: "a", subscripts: [read].flat() },
  { kind: "write", array: "a", subscripts: [write].flat() },
];

test.each([
  ["flattened rows", square, copy("i * n + j", "i * n + j"), [], "parallel", undefined],
  ["padded rows", square, copy("i * ld + j", "i * ld + j"), ["ld >= 0"], "conditional", "ld >= n"],
  ["a stride that may be zero", line, copy("k * s", "k * s"), [], "conditional", "s != 0"],
  ["a stride that is not", line, copy("k * s", "k * s"), ["s < 0"], "parallel", undefined],
  ["a bound on the count is no check", line, copy("k", "k + 8"), [], "carried", undefined],
  ["unless it is a fact", line, copy("k", "k + 8"), ["n <= 8"], "parallel", undefined],
  [
    "true rows never run into each other",
    square,
    copy(["i", "j + 100"], ["i", "j"]),
    [],
    "parallel",
    undefined,
  ],
  ["an unbounded counter", [{ name: "k", to: 300 }], copy("k", "k"), [], "parallel", undefined],
  [
    "a subscript that wraps",
    [{ name: "k", to: 257 }],
    [{ kind: "write", array: "a", subscripts: ["k"], type: { width: 8 } }],
    [],
    "carried",
    undefined,
  ],
  [
    "one that just doesn't",
    [{ name: "k", to: 256 }],
    [{ kind: "write", array: "a", subscripts: ["k"], type: { width: 8 } }],
    [],
    "parallel",
    undefined,
  ],
  [
    "a wide access",
    line,
    [{ kind: "write", array: "a", subscripts: ["3 * k"], length: 4 }],
    [],
    "carried",
    undefined,
  ],
])("the outer loop of %s", (_name, loops, accesses, facts, verdict, check) => {
  expect(analyzeNest({ loops, accesses, facts })[0]).toMatchObject({ verdict, check });
});

test("a carried loop comes with its vector, its witness and the classical working", () => {
  const [outer] = analyzeNest({
    loops: [
      { name: "i", from: 1, to: "n" },
      { name: "j", to: "n" },
    ],
    accesses: copy(["i - 1", "j + 1"], ["i", "j"]),
  });
  expect(outer.dependences).toMatchObject([
    {
      kind: "flow",
      vectors: [[1n, -1n]],
      witness: { parameters: { n: 3n }, source: { i: 1n, j: 1n }, sink: { i: 2n, j: 0n }, element: [1n, 1n] },
    },
  ]);
  expect(outer.dependences[0].steps.map(({ test }) => test)).toContain("strong SIV");
});

test("arrays that may overlap get a check, and scratch storage a copy", () => {
  const accesses = [
    { kind: "read", array: "b", subscripts: ["k"] },
    { kind: "write", array: "a", subscripts: ["k"] },
  ];
  expect(analyzeNest({ loops: line, accesses, mayAlias: () => true })[0].check).toBe(
    "b + n <= a || a + n <= b || a == b",
  );
  const scratch = [
    { kind: "write", array: "t", subscripts: ["j"] },
    { kind: "read", array: "t", subscripts: ["j"] },
  ];
  expect(analyzeNest({ loops: square, accesses: scratch })[0]).toMatchObject({
    verdict: "conditional",
    private: ["t"],
  });
});

test.each([
  [
    { loops: line, accesses: [{ kind: "read", array: "a", subscripts: ["k"], loop: "x" }] },
    "no earlier loop is named x",
  ],
  [
    {
      loops: [
        { name: "i", to: "j" },
        { name: "j", to: 4 },
      ],
      accesses: [],
    },
    "j is used outside its loop",
  ],
  [{ loops: line, accesses: copy("k", ["k", "k"]) }, "a is used with different numbers of subscripts"],
])("a malformed question is refused", (question, message) => {
  expect(() => analyzeNest(question)).toThrow(new InputError({ message }));
});

const coefficient = fc.constantFrom("0", "1", "1", "-1", "2", "3", "p");
const subscript = fc
  .tuple(coefficient, coefficient, fc.constantFrom("0", "1", "-2", "5", "p", "n"))
  .map(([a, b, c]) => `${a} * i + ${b} * j + ${c}`);
const nests = fc.record({
  inner: fc.constantFrom(
    { from: "0", to: "n" },
    { from: "0", to: "i" },
    { from: "i", to: "n", step: 2 },
    { from: "3", to: "0", step: -1 },
  ),
  read: subscript,
  write: subscript,
  guard: fc.constantFrom("1 > 0", "i != j", "i % 2 == 0", "j < p"),
});
const compile = (text) => new Function("i", "j", "n", "p", `return ${text}`);

/** Every pair of instances in different iterations of `i` that touch one element, one of them writing. */
function conflicts({ inner, read, write, guard }, n, p) {
  const [from, to, reads, writes, runs] = [inner.from, inner.to, read, write, guard].map(compile);
  const step = inner.step ?? 1;
  const touches = [];
  for (let i = 0; i < n; i++) {
    for (let j = from(i, 0, n, p), number = 0; (to(i, 0, n, p) - j) * step > 0; j += step, number++) {
      touches.push({ i, j, number, kind: "read", element: reads(i, j, n, p) });
      if (runs(i, j, n, p)) touches.push({ i, j, number, kind: "write", element: writes(i, j, n, p) });
    }
  }
  return touches.flatMap((a) =>
    touches
      .filter((b) => a.i < b.i && a.element === b.element && [a.kind, b.kind].includes("write"))
      .map((b) => [a, b]),
  );
}

test("verdicts, vectors, witnesses and checks agree with enumeration", () => {
  const verdicts = { parallel: 0, conditional: 0, carried: 0, unknown: 0 };
  const fits = (entry, distance) =>
    typeof entry === "bigint"
      ? Number(entry) === distance
      : entry === "*" || (entry === "<" ? distance > 0 : distance < 0);
  fc.assert(
    fc.property(nests, (nest) => {
      const [read, write] = copy(nest.read, nest.write);
      const [answer] = analyzeNest({
        loops: [
          { name: "i", to: "n" },
          { name: "j", ...nest.inner },
        ],
        accesses: [read, { ...write, guard: nest.guard }],
      });
      verdicts[answer.verdict]++;
      for (const [n, p] of [2, 4, 7].flatMap((size) =>
        [-8, -1, 0, 1, 3, 8].map((stride) => [size, stride]),
      )) {
        const found = conflicts(nest, n, p);
        const isFree =
          answer.verdict === "parallel" ||
          (answer.private.length === 0 && answer.check !== undefined && compile(answer.check)(0, 0, n, p));
        if (isFree) expect(found).toEqual([]);
        for (const [a, b] of answer.verdict === "carried" && answer.reasons.length === 0 ? found : []) {
          const listed = answer.dependences
            .filter(({ source, sink }) => source.kind === a.kind && sink.kind === b.kind)
            .flatMap(({ vectors }) => vectors);
          expect(
            listed.some(([outer, inner]) => fits(outer, b.i - a.i) && fits(inner, b.number - a.number)),
          ).toBe(true);
        }
      }
      for (const { witness } of answer.dependences.filter((dependence) => dependence.witness !== undefined)) {
        const pairs = conflicts(nest, Number(witness.parameters.n), Number(witness.parameters.p ?? 0));
        const expected = [
          witness.source.i,
          witness.source.j,
          witness.sink.i,
          witness.sink.j,
          witness.element[0],
        ].join();
        expect(pairs.map(([a, b]) => [a.i, a.j, b.i, b.j, a.element].join())).toContain(expected);
      }
    }),
    { seed: 5, numRuns: 80 },
  );
  expect(Math.min(verdicts.parallel, verdicts.conditional, verdicts.carried)).toBeGreaterThan(2);
  expect(verdicts.unknown).toBeLessThan(3);
});

test("a guard that confines one access to the first iteration does not confine the other", () => {
  const [{ dependences }] = analyzeNest({
    loops: [{ name: "j", to: "n", step: 4 }],
    accesses: [
      { kind: "write", array: "a", subscripts: ["j"] },
      { kind: "write", array: "a", subscripts: [4], guard: "j <= 0" },
    ],
  });
  expect(dependences).toMatchObject([{ kind: "output", witness: { source: { j: 0n }, sink: { j: 4n } } }]);
});
