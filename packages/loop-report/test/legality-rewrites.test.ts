import { Interpreter, Memory } from "@x/ir";
import { compileC, Random } from "@x/testing";
import { expect, test } from "vitest";
import { checkTransformations } from "../src";

/** Random C with scalars and branches is rewritten as text. Where that is called legal, both versions must agree. */

const TRIALS = Number(process.env.TRIALS ?? 60);
const FIRST = Number(process.env.SEED ?? 0);
const SIDE = 8;

function statement(random, depth = 0) {
  const index = (name) => `${random.pick([name, name, name, name, "2"])} + ${random.pick([1, 1, 1, 0, 2])}`;
  const element = () => `${random.pick(["a", "b", "c"])}[${index("i")}][${index("j")}]`;
  const term = () => (random.chance(0.6) ? element() : random.pick(["s", "t", "t", "j", "7"]));
  const value = () => (random.chance(0.5) ? term() : `3 * ${term()} + ${term()}`);
  const condition = () => random.pick([`${term()} & 1`, `${element()} & 1`, "j > 1", "i == j"]);
  const choices = [
    () => `${element()} = ${value()};`,
    () => `${element()} = ${value()};`,
    () => `${element()} += ${value()};`,
    () => `t = ${value()};`,
    () => `t = ${condition()} ? ${term()} : ${term()};`,
    () => `s ${random.pick(["=", "+=", "^="])} ${value()};`,
    () => `if (${condition()}) { ${statement(random, 1)} }`,
    () => `if (${condition()}) { ${statement(random, 1)} } else { ${statement(random, 1)} }`,
  ];
  return random.pick(depth === 0 ? choices : choices.slice(0, -2))();
}

const up = (name, ...body) => [`for (int ${name} = 0; ${name} < n; ${name}++) {`, ...body, "}"];
const down = (name, ...body) => [`for (int ${name} = n - 1; ${name} >= 0; ${name}--) {`, ...body, "}"];

/** `@k` in a transformation is the number of the line that `lines[k]` is on. */
function rewrite(random) {
  const [first, second] = [0, 1].map(() =>
    Array.from({ length: random.between(1, 2) }, () => statement(random)),
  );
  const both = [...first, ...second];
  const between = random.chance(0.3) ? [random.pick(["s = 1;", "t = s;", "t = a[1][1];"])] : [];
  const nest = up("i", ...up("j", ...both));
  const split = up("i", ...up("j", ...first), ...up("j", ...second));
  return random.pick([
    ["interchange(#1,#2)", nest, up("j", ...up("i", ...both))],
    [
      "fuse(#2,#3)",
      up("i", ...up("j", ...first), "if (s & 1) return t;", ...up("j", ...second)),
      up(
        "i",
        "int stop = s & 1;",
        ...up("j", ...first, "if (!stop) {", ...second, "}"),
        "if (stop) return t;",
      ),
    ],
    ["reverse(#1)", nest, down("i", ...up("j", ...both))],
    ["reverse(#2)", nest, up("i", ...down("j", ...both))],
    [`distribute(#2,@${2 + first.length})`, nest, split],
    ["distribute(#1,#3)", split, [...up("i", ...up("j", ...first)), ...up("i", ...up("j", ...second))]],
    [
      "fuse(#2,#3)",
      up("i", ...up("j", ...first), ...between, ...up("j", ...second)),
      up("i", ...between, ...up("j", ...both)),
    ],
    [
      "fuse(#1,#3)",
      [...up("i", ...up("j", ...first)), ...between, ...up("i", ...up("j", ...second))],
      [...between, ...split],
    ],
  ]);
}

/** Distributions that part a constant assignment from its use. Random trials seldom get that far. */
const PARTED = [
  [
    ["a[i][j] = 1;", "t = 7;"],
    ["b[i][j] = t;", "t = c[i][j];", "c[i][j] = 2 * t;"],
  ],
  [
    ["a[i][j] = 1;", "t = 7;"],
    ["b[i][j] = 2;", "if (c[i][j] & 1) t = c[i][j];", "c[i][j] = 2 * t;"],
  ],
].map(([first, second]) => [
  `distribute(#2,@${2 + first.length})`,
  up("i", ...up("j", ...first, ...second)),
  up("i", ...up("j", ...first), ...up("j", ...second)),
]);

const source = [];
const trials = Array.from({ length: TRIALS + PARTED.length }, (_, offset) => {
  const seed = FIRST + offset;
  const random = new Random(seed);
  const [text, before, after] = PARTED[offset - TRIALS] ?? rewrite(random);
  const result = random.pick(["0", "0", "s", "t", "s + 3 * t"]);
  const step = text
    .replaceAll("#", `before${seed}#`)
    .replace(/@(\d+)/, (_, line) => source.length + 2 + Number(line));
  const arrays = ["a", "b", "c"].map((name) => `unsigned ${name}[restrict][${SIDE}]`);
  for (const [name, lines] of Object.entries({ before, after }))
    source.push(
      `unsigned ${name}${seed}(int n, unsigned s, unsigned t, ${arrays}) {`,
      ...lines,
      `return ${result}; }`,
    );
  return { seed, step, text: [...before, `return ${result}`].join("\n") };
});
const module = await compileC(source.join("\n"));

function run(name, n, salt) {
  const fn = module.functions.find((each) => each.name === name);
  const word = fn.signature.result;
  const memory = new Memory(({ object, offset }) =>
    BigInt((Math.imul(Number(offset) + object.name.charCodeAt(0), 40_503 + 2 * salt) >> 5) & 0xffff),
  );
  const arrays = ["a", "b", "c"].map((array) => memory.buffer(array));
  const { kind, value } = new Interpreter().run(fn, [n, 11n, 6n, ...arrays], { memory });
  expect(kind).toBe("returned");
  const cells = arrays.flatMap((array) =>
    Array.from({ length: SIDE * SIDE }, (_, at) => memory.load({ ...array, offset: BigInt(4 * at) }, word)),
  );
  return `${value} ${cells}`;
}

function check({ seed, step }) {
  try {
    return checkTransformations(module, [step], { only: ({ name }) => name === `before${seed}` });
  } catch (error) {
    if (!/cannot be split|only one part|distribute it first/.test(error.message)) throw error;
    return { legality: "refused" };
  }
}

test("a rewrite that is called legal computes the same", { timeout: 600_000 }, () => {
  const counts = { legal: 0, conditional: 0, illegal: 0, unknown: 0, refused: 0, shown: 0, compared: 0 };
  for (const trial of trials) {
    const { legality, recomputed, requires } = check(trial);
    counts[legality]++;
    const differs = () =>
      [4n, 3n].some((n, salt) => run(`before${trial.seed}`, n, salt) !== run(`after${trial.seed}`, n, salt));
    // Integer reductions give the same result in any order, and both sizes fit the declared rows.
    const isMet = ({ kind, expression }) => kind === "reduction" || /^n <= [4-9]$/.test(expression);
    const isAsWritten = recomputed?.length === 0 && requires.every(isMet);
    counts.compared += Number(isAsWritten && ["legal", "conditional"].includes(legality));
    if (legality === "illegal") counts.shown += Number(differs());
    else if (isAsWritten && legality !== "unknown")
      expect.soft(differs(), `${trial.step} is ${legality}\n${trial.text}`).toBe(false);
  }
  if (process.env.TRIALS) console.log(counts);
  expect(counts.compared).toBeGreaterThan(TRIALS / 10);
  expect(counts.shown).toBeGreaterThan(counts.illegal * 0.6);
  expect(counts.unknown).toBeLessThanOrEqual(TRIALS / 50);
});

test.each(trials.slice(TRIALS))(
  "an assignment that a distribution parts from its use is listed: $seed",
  (trial) => {
    expect(run(`before${trial.seed}`, 4n, 0)).not.toBe(run(`after${trial.seed}`, 4n, 0));
    expect(check(trial).recomputed).toEqual(["t"]);
  },
);

test("a fusion with a loop that does nothing is not legal for want of statements", async () => {
  const idle = await compileC(`int f(int n, int s, int *a) {
    for (int j = 0; j < n; j++) s += a[j];
    if (s & 1) return 1;
    for (int j = 0; j < n; j++) {}
    return 0;
  }`);
  expect(checkTransformations(idle, ["fuse(2,4)"]).legality).toBe("unknown");
});

test("a value that is stored back is a write when iterations run at once", async () => {
  const kept = await compileC(`int f(int n, int s, int *a) {
    for (int i = 0; i < n; i++) s = i == 3 ? a[i] : s;
    return s;
  }`);
  const legalityOf = (...steps) => checkTransformations(kept, steps).legality;
  expect([legalityOf("reverse(2)"), legalityOf("reverse(2)", "parallel(2)")]).toEqual(["legal", "unknown"]);
});
