import { Random } from "@x/testing";
import { expect, test } from "vitest";
import { Context, evaluate, exitCount, Facts, parse, print } from "../src/index";
import { holds, PREDICATES, points, randomTree, SCALE, world } from "./support/trees";

const context = new Context();
const loop = context.loop("%l");
const options = { width: 8, loops: [loop] };
const comparison = (text) => {
  const [left, predicate, right] = text.split(/ (eq|ne|[su][lg][te]) /);
  return [predicate, parse(context, left, options).expr, parse(context, right, options).expr];
};
const given = (premises) =>
  premises.reduce((facts, text) => facts.assuming(...comparison(text)), Facts.from());

test.each([
  [[], "(1 + %x) sgt %x", undefined],
  [["%x slt %n"], "(1 + %x) sgt %x", true],
  [["%x sle %n"], "(1 + %x) sgt %x", undefined],
  [["%a slt %b", "%b sle %c"], "%c sle %a", false],
  [["%n sgt 0", "%i ult %n"], "%i slt 127", true],
  [["%n ne 0"], "(-1 + %n) ult %n", true],
  [["(-1 + %x) ult 10"], "%x sgt 0", true],
  [["(-1 + %x) ult 10"], "%x slt 10", undefined],
  [[], "(%a smin %b) sle (%a smax %c)", true],
  [[], "(1 + (2 * %x)) ne 0", true],
  [[], "(4 * (%x /u 4)) ule %x", true],
])("given %j, %s is %s", (premises, question, answer) => {
  expect(given(premises).decide(...comparison(question))).toBe(answer);
});

test("a loop's count bounds its recurrences", () => {
  const { expr } = parse(context, "{3,+,2}<%l>", options);
  const upTo = (count) => Facts.from().assumingMaxCount(loop, context.constant(count, 8));
  expect([upTo(62n).range(expr, "signed"), upTo(62n).sign(expr)]).toEqual([
    { min: 3n, max: 127n },
    "positive",
  ]);
  expect([upTo(63n).cannotWrap(expr, "signed"), upTo(63n).cannotWrap(expr, "unsigned")]).toEqual([
    false,
    true,
  ]);
});

test.each([
  ["{0,+,1}<%l> slt %n", {}, "(0 smax %n)"],
  ["{0,+,1}<%l> sle %n", {}, undefined],
  ["{0,+,1}<%l> sle %n", { onlyExit: true, mustProgress: true }, "(1 + (-1 smax %n))"],
  ["{%n,+,-1}<%l> ne 0", {}, "%n"],
  ["{%n,+,3}<%l> ne 0", {}, "(85 * %n)"],
  ["{%n,+,2}<%l> ne 0", {}, undefined],
  ["{1,+,2}<%l> ne 0", {}, undefined],
  ["{0,+,3}<%l> ult 255", {}, "85"],
  ["{0,+,1,+,2}<%l> slt 100", {}, "10"],
  ["{-36,+,1,+,1}<%l> ne 0", {}, "8"],
])("a loop that goes on while %s, with %j, takes %s backedges", (text, guarantees, count) => {
  const { exact } = exitCount(loop, comparison(text), Facts.from(), guarantees);
  expect(exact && print(exact.expression)).toBe(count);
});

test("ranges, integers and predicates hold for all values that meet the premises", () => {
  const seen = { true: 0, false: 0, undefined: 0, lifted: 0 };
  for (let seed = 0; seed < 400 * SCALE; seed++) {
    const scene = world(3);
    const random = new Random(seed);
    const tree = (depth) => randomTree(scene, random, depth).expr;
    const premises = Array.from({ length: random.between(0, 3) }, () => [
      random.pick(PREDICATES),
      tree(random.between(0, 1)),
      tree(0),
    ]);
    const bounded = scene.loops.reduce(
      (facts, each) => facts.assumingMaxCount(each, scene.context.constant(2n, 8)),
      Facts.from(),
    );
    const facts = premises.reduce((more, premise) => more.assuming(...premise), bounded);
    const isRelated = premises.length > 0 && random.chance(0.5);
    const expr = isRelated ? scene.context.add(premises[0][1], tree(0)) : tree(2);
    const [predicate, other] = [random.pick(PREDICATES), isRelated ? premises[0][2] : tree(1)];
    const signedness = random.pick(["signed", "unsigned"]);
    const [range, integer, wide] = [
      facts.range(expr, signedness),
      facts.integer(expr, signedness),
      facts.extend(expr, signedness, 5),
    ];
    const [answer, multiple] = [facts.decide(predicate, expr, other), facts.multiple(expr)];
    seen[answer]++;
    seen.lifted += Number(["add", "mul", "recurrence"].includes(integer.kind));
    for (const point of points(scene, [0n, 1n, 2n])) {
      const passes = (relation, left, right) =>
        holds(relation, evaluate(left, point), evaluate(right, point), 3);
      if (!premises.every((premise) => passes(...premise))) continue;
      const [value, bits] = [evaluate(expr, point, signedness), evaluate(expr, point, "unsigned")];
      const claims = {
        range: range.min <= value && value <= range.max,
        integer: evaluate(integer, point) === value,
        extension: evaluate(wide, point, signedness) === value,
        predicate: answer === undefined || answer === passes(predicate, expr, other),
        multiple: multiple === 0n ? bits === 0n : bits % multiple === 0n,
      };
      for (const name in claims) if (!claims[name]) expect.fail(`seed ${seed}: ${name} of ${print(expr)}`);
    }
  }
  for (const [name, count] of Object.entries(seen)) expect(count, name).toBeGreaterThan(20);
});

test("exit counts equal those found by running the test, on all values", () => {
  const seen = { exact: 0, unknown: 0, progress: 0 };
  for (let seed = 0; seed < 500 * SCALE; seed++) {
    const scene = world(3);
    const random = new Random(seed);
    const inner = scene.loops[1];
    const invariant = (bits) => randomTree(scene, random, Number(random.chance(0.2)), bits, []).expr;
    const constant = () => scene.context.constant(BigInt(random.between(-4, 4)), 3);
    const part = () => (random.chance(0.6) ? constant() : invariant(3));
    const chain = scene.context.recurrence(
      [part(), part(), ...(random.chance(0.15) ? [constant()] : [])],
      inner,
    );
    const width = random.pick([3, 3, 4]);
    const sides = [scene.context.extend(chain, random.pick(["signed", "unsigned"]), width), invariant(width)];
    const stay = [random.pick([...PREDICATES, "ne"]), ...(random.chance(0.7) ? sides : sides.reverse())];
    const { exact, symbolicMax, constantMax } = exitCount(inner, stay, Facts.from(), {
      onlyExit: true,
      mustProgress: random.chance(0.5),
    });
    seen[exact === undefined ? "unknown" : exact.needsProgress ? "progress" : "exact"]++;
    for (const point of symbolicMax === undefined ? [] : points(scene, [0n])) {
      const goesOn = (k) =>
        holds(
          stay[0],
          ...stay.slice(1).map((side) => evaluate(side, { ...point, iteration: () => k })),
          width,
        );
      let taken = 0n;
      while (taken <= 16n && goesOn(taken)) taken++;
      if (taken > 16n && symbolicMax.needsProgress) continue;
      const claimed = [symbolicMax.integer, symbolicMax.expression].map((count) =>
        evaluate(count, point, "unsigned"),
      );
      if (constantMax < taken || claimed.some((count) => (exact ? count !== taken : count < taken))) {
        expect.fail(
          `seed ${seed}: ${print(stay[1])} ${stay[0]} ${print(stay[2])} takes ${taken}, not ${claimed}`,
        );
      }
    }
  }
  for (const [name, count] of Object.entries(seen)) expect(count, name).toBeGreaterThan(20);
});
