import { Relation } from "@x/presburger";
import { CLASSIC_OUTLINES, Random, randomOutline } from "@x/testing";
import { expect, test } from "vitest";
import * as S from "../src";
import { ample, isBefore, label, nodesOf, problemOf, timesOf, trace } from "./run";

const FIRST_SEED = Number(process.env.SCHEDULE_SEED ?? 0);
const SEEDS = Number(process.env.SCHEDULE_SEEDS ?? 60);
const SIZES = [
  { n: 5n, m: 3n },
  { n: 2n, m: 4n },
  { n: 0n, m: 1n },
  { n: 1n, m: -1n },
];

/** Checks that the loops follow the tree, and that the flags and the verdict on legality agree with all pairs. */
function audit({ model, statements, dependences }, tree, context) {
  const loops = S.generateLoops(model, tree, {}, ample());
  const isLegal = S.findViolation(model, tree, ample()) === undefined;
  let isBroken = false;
  for (const parameters of SIZES) {
    const times = timesOf(statements, tree, parameters);
    const ran = trace(loops, parameters);
    const where = `${context}\n${S.printTree(model, tree)}\n${S.printLoops(loops)}`;
    expect(ran.toSorted(), where).toEqual([...times.keys()].sort());
    expect(
      ran.filter((each, k) => k > 0 && isBefore(times.get(each), times.get(ran[k - 1]))),
      where,
    ).toEqual([]);
    const pairs = dependences.pairs(parameters).map((pair) => pair.map(label));
    isBroken ||= pairs.some(([from, to]) => !isBefore(times.get(from), times.get(to)));
    if (!isLegal) continue;
    const places = new Map(trace(loops, parameters, true).map((each, k) => [each, k]));
    expect(
      pairs.filter(([from, to]) => places.get(from) >= places.get(to)),
      where,
    ).toEqual([]);
  }
  expect(isLegal && isBroken, context).toBe(false);
  return { isLegal, isBroken, loops };
}

/** Only changes that the flags say are legal. */
function tiled(tree, random) {
  return S.mapBands(tree, (node) => {
    const inner = { ...node, child: tiled(node.child, random) };
    if (!node.permutable) return inner;
    const sizes = node.members.map(() => random.pick([0n, 2n, 3n]));
    const tiles = S.tile(inner, sizes, {
      separateFull: random.chance(0.5),
      count: random.pick(["tiles", "elements"]),
    });
    if (tiles.members.length > 1 && random.chance(0.5)) return S.wavefront(tiles);
    return tiles.members[0].coincident && random.chance(0.3) ? S.sink(tiles, 0) : tiles;
  });
}

function scrambled(tree, random) {
  return S.mapBands(tree, (node) => {
    const last = node.members.length - 1;
    const members = node.members.map((member) => ({
      ...member,
      loops: random.pick([undefined, "atomic", "separate"]),
    }));
    const inner = {
      ...node,
      members,
      child: { kind: "mark", name: "m", child: scrambled(node.child, random) },
    };
    const statement = random.pick(Object.keys(members[0].values));
    return random.pick([
      () => inner,
      () => S.reverse(inner, random.between(0, last)),
      () => S.permute(inner, [...members.keys()].reverse()),
      () => S.shift(inner, random.between(0, last), { [statement]: random.pick([1n, -2n]) }),
      () => (last > 0 ? S.skew(inner, last, 0, random.pick([1n, -1n, 2n])) : S.LEAF),
      () => (last > 0 ? S.skew(S.skew(inner, 0, last, 2n), last, 0, 1n) : S.tile(inner, [2n])),
    ])();
  });
}

test.each(Object.entries(CLASSIC_OUTLINES))(
  "%s is scheduled, tiled and scanned in a legal order",
  (name, outline) => {
    const problem = problemOf(outline);
    const tree = S.computeSchedule(problem.model, {}, ample());
    const changed = S.distributeInnermost(problem.model, tiled(tree, new Random(1)), ample());
    expect(audit(problem, changed, name).isLegal).toBe(true);
  },
);

test("random nests run each instance once, in the order of random trees", { timeout: 3_600_000 }, () => {
  const seen = { legal: 0, broken: 0, parallel: 0, strided: 0, full: 0 };
  for (let seed = FIRST_SEED; seed < FIRST_SEED + SEEDS; seed++) {
    const random = new Random(seed);
    const outline = randomOutline(seed);
    const context = `seed ${seed}\n${outline}`;
    const problem = problemOf(outline);
    const { model, original } = problem;
    const found = S.computeSchedule(model, { fusion: random.pick(["max", "smart", "none"]) }, ample());
    expect(found.reason, context).toBeUndefined();
    const start = random.chance(0.75) ? found : S.annotate(model, original, ample());
    const safe = tiled(start, random);
    const legal = audit(
      problem,
      random.chance(0.5) ? safe : S.distributeInnermost(model, safe, ample()),
      context,
    );
    expect(legal.isLegal, context).toBe(true);
    const wild = audit(problem, S.annotate(model, scrambled(start, random), ample()), context);
    seen.legal += wild.isLegal;
    seen.broken += wild.isBroken;
    const nodes = nodesOf(legal.loops);
    seen.parallel += nodes.some(({ parallel }) => parallel);
    seen.strided += nodes.some(({ step, member }) => step > (member?.scale ?? 1n));
    seen.full += nodes.some(({ otherwise }) => otherwise);
  }
  for (const [name, count] of Object.entries(seen)) expect(count, name).toBeGreaterThanOrEqual(SEEDS / 30);
});

test("the flat schedule gives the tree's times", () => {
  for (let seed = 0; seed < 10; seed++) {
    const { model, statements } = problemOf(randomOutline(seed));
    const tree = tiled(S.computeSchedule(model, {}, ample()), new Random(seed));
    const flat = Relation.parse(S.flatSchedule(model, tree));
    const times = timesOf(statements, tree, SIZES[0]);
    const pairs = statements.flatMap(({ domain }) => flat.intersectDomain(domain).pairs(SIZES[0]));
    expect(pairs.length).toBe(times.size);
    for (const [instance, { coordinates }] of pairs) {
      const time = times.get(label(instance));
      expect(coordinates).toEqual(coordinates.map((_, k) => time[k] ?? 0n));
    }
  }
});
