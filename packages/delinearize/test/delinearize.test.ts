import { Context, evaluate, Facts, parse, print, UNBOUNDED } from "@x/scev";
import { Random } from "@x/testing";
import { expect, test } from "vitest";
import { delinearize } from "../src/index";

const context = new Context();
const outer = context.loop("%i");
const inner = context.loop("%j", outer);
const read = (text, width = UNBOUNDED) => parse(context, text, { loops: [outer, inner], width }).expr;
const brackets = (list) => list.map((expr) => `[${print(expr)}]`).join("");
const upTo = (last) => Facts.from().assumingMaxCount(inner, read(last));

function describe(offsets, facts, options, bytes) {
  const shape = delinearize(
    offsets.map((text) => ({ offset: read(text), facts, bytes })),
    8n,
    options,
  );
  if (shape.kind === "flat") return ["flat"];
  const { kind, conditions = [] } = shape.inBounds;
  return [
    brackets(shape.sizes),
    ...shape.subscripts.map(brackets),
    kind,
    ...conditions.map(({ nonNegative }) => print(nonNegative)),
  ];
}

const ROWS = "{{0,+,(8 * %m)}<%i>,+,8}<%j>";
const IJ = "[{0,+,1}<%i>][{0,+,1}<%j>]";

test.each([
  ["whole rows", [ROWS], "(-1 + %m)", ["[%m]", IJ, "proved"]],
  ["one column too many", [ROWS], "%m", ["[%m]", IJ, "unproved", "-1"]],
  ["padded rows", [ROWS], "(-1 + %n)", ["[%m]", IJ, "conditional", "((-1 * %n) + %m)"]],
  [
    "a column-major walk",
    ["{{0,+,8}<%i>,+,(8 * %m)}<%j>"],
    "9",
    ["[%m]", "[{0,+,1}<%j>][{0,+,1}<%i>]", "conditional", "{(-1 + %m),+,-1}<%i>"],
  ],
  ["rows of n + 1", ["{{0,+,(8 + (8 * %n))}<%i>,+,8}<%j>"], "%n", ["[(1 + %n)]", IJ, "proved"]],
  [
    "two accesses",
    [ROWS, `(8 + (8 * %m) + ${ROWS})`],
    "(-2 + %m)",
    ["[%m]", IJ, "[{1,+,1}<%i>][{1,+,1}<%j>]", "proved"],
  ],
  [
    "every second row",
    ["{{0,+,(16 * %m)}<%i>,+,8}<%j>"],
    "(-1 + %m)",
    ["[%m]", "[{0,+,2}<%i>][{0,+,1}<%j>]", "proved"],
  ],
  ["rows of 2m", ["{{0,+,(16 * %m)}<%i>,+,8}<%j>"], "(-1 + (2 * %m))", ["[(2 * %m)]", IJ, "proved"]],
  [
    "the end of a row",
    ["{{776,+,800}<%i>,+,8}<%j>"],
    "2",
    ["[100]", "[{0,+,1}<%i>][{97,+,1}<%j>]", "proved"],
  ],
  [
    "a member of a struct",
    ["{{8,+,(24 * %m)}<%i>,+,24}<%j>"],
    "(-1 + %m)",
    ["[%m][3]", `${IJ}[1]`, "proved"],
  ],
  ["one row", ["{(8 * %m * %p),+,8}<%j>"], "(-1 + %m)", ["[%m]", "[%p][{0,+,1}<%j>]", "proved"]],
  ["a vector", ["{0,+,8}<%j>"], "9", ["flat"]],
])("%s", (_name, offsets, last, expected) => {
  expect(describe(offsets, upTo(last))).toEqual(expected);
});

test("a wide access must end in its row", () => {
  expect(describe([ROWS], upTo("(-2 + %m)"), {}, 16n).at(-1)).toBe("proved");
  expect(describe([ROWS], upTo("(-1 + %m)"), {}, 16n).at(-2)).toBe("unproved");
});

test("declared sizes are preferred", () => {
  const diagonal = ["{0,+,808}<%j>"];
  expect(describe(diagonal, upTo("99"), { sizes: [read("100")] })).toEqual([
    "[100]",
    "[{0,+,1}<%j>][{0,+,1}<%j>]",
    "proved",
  ]);
});

test("an offset that may wrap is not exact", () => {
  const { expr, facts } = parse(context, "{{0,+,%m}<nsw><%i>,+,1}<nsw><%j>", { loops: [outer, inner] });
  const [flagged, bare] = [facts, undefined].map((known) =>
    delinearize([{ offset: expr, facts: known }], 1n),
  );
  expect([brackets(bare.subscripts[0]), bare.exact, flagged.exact]).toEqual([IJ, false, true]);
});

test("subscripts give the offset and are in bounds whenever the conditions hold", () => {
  const seen = { proved: 0, conditional: 0, unproved: 0, points: 0, narrow: 0 };
  for (let seed = 0; seed < 240; seed++) {
    const random = new Random(seed);
    const size = () => random.pick(["%m", "%n", "(1 + %m)", "(2 * %n)", "5", "3"]);
    const subscript = () =>
      `(${random.pick([-1, 0, 0, 0, 1, 2])} + ${random.pick(["{0,+,1}<%i>", "{0,+,1}<%j>", "{0,+,1}<%j>", "{%m,+,-1}<%j>", "0"])})`;
    const isPlain = seed % 4 === 0;
    const sizes = Array.from({ length: isPlain ? 1 : random.between(1, 2) }, size);
    const isNarrow = random.chance(0.3);
    const offset = () => {
      const [first, last] = isPlain ? ["{0,+,1}<%i>", `{${random.between(0, 2)},+,1}<%j>`] : [subscript()];
      const flat = sizes.reduce((row, each) => `((${row} * ${each}) + ${last ?? subscript()})`, first);
      return context.scale(isNarrow ? context.zeroExtend(read(flat, 5), UNBOUNDED) : read(flat), 4n);
    };
    const lasts = [
      random.pick(["2", "(-1 + %n)"]),
      random.pick(["1", "%n", `(-3 + ${sizes.at(-1)})`, sizes.at(-1)]),
    ].map((text) => (isNarrow ? context.zeroExtend(read(text, 5), UNBOUNDED) : read(text)));
    const facts = Facts.from().assumingMaxCount(outer, lasts[0]).assumingMaxCount(inner, lasts[1]);
    const accesses = Array.from({ length: random.between(1, 2) }, () => ({ offset: offset(), facts }));
    const shape = delinearize(accesses, 4n);
    if (shape.kind === "flat") continue;
    seen[shape.inBounds.kind]++;
    for (let code = 0; code < 6 ** 4; code += random.between(1, 9)) {
      const [m, n, i, j] = [...code.toString(6).padStart(4, "0")].map(BigInt);
      const values = { "%m": m, "%n": n, "%i": i, "%j": j };
      const at = (expr) =>
        evaluate(expr, { unknown: ({ name }) => values[name], iteration: ({ name }) => values[name] });
      if (i > at(lasts[0]) || j > at(lasts[1])) continue;
      if (shape.inBounds.conditions?.some(({ nonNegative }) => at(nonNegative) < 0n)) continue;
      seen[isNarrow ? "narrow" : "points"]++;
      for (const [index, subscripts] of shape.subscripts.entries()) {
        const [first, ...rest] = subscripts.map(at);
        const element = rest.reduce((row, each, dimension) => row * at(shape.sizes[dimension]) + each, first);
        const isInside = rest.every((each, dimension) => each >= 0n && each < at(shape.sizes[dimension]));
        if (element * shape.elementSize !== at(accesses[index].offset) || !isInside)
          expect.fail(`seed ${seed}`);
      }
    }
  }
  for (const [name, count] of Object.entries(seen)) expect(count, name).toBeGreaterThan(10);
});
