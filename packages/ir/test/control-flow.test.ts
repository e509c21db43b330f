import { expect, test } from "vitest";
import {
  DataLayout,
  dominatorTree,
  FunctionBuilder,
  findLoops,
  postDominatorTree,
  reversePostOrder,
} from "../src";

const layout = new DataLayout();

/** A body whose block k has the successors `edges[k]`. */
function graph(edges) {
  const builder = new FunctionBuilder("f", { layout, parameters: [{ name: "x", type: layout.int(32) }] });
  const blocks = edges.map((_, k) => (k === 0 ? builder.current : builder.block(`b${k}`)));
  edges.forEach((targets, k) => {
    builder.current = blocks[k];
    const cases = targets.slice(1).map((_, index) => BigInt(index));
    if (targets.length === 0) builder.return();
    else builder.emit({ op: "switch", operands: [builder.arguments[0]], cases, loop: undefined });
    blocks[k].successors = targets.map((target) => blocks[target]);
  });
  return builder.finish().body();
}

function randomGraphs(count) {
  let state = 1;
  const below = (bound) => {
    state = (state * 48271) % 2147483647;
    return state % bound;
  };
  return Array.from({ length: count }, () => {
    const size = 2 + below(11);
    const degree = () => [0, 1, 1, 2, 2, 2, 3][below(7)];
    return graph(
      Array.from({ length: size }, () => Array.from({ length: degree() }, () => 1 + below(size - 1))),
    );
  });
}

function reach(from, isOpen = () => true) {
  const reached = new Set(from.filter(isOpen));
  for (const block of reached) for (const next of block.successors.filter(isOpen)) reached.add(next);
  return reached;
}

const ids = (blocks) => [...blocks].map(({ id }) => id).sort((a, b) => a - b);
const bodies = randomGraphs(1500);

test("a dominates b iff b cannot be reached without a", () => {
  for (const body of bodies) {
    const tree = dominatorTree(body);
    const reachable = reach([body.blocks[0]]);
    expect(ids(reversePostOrder(body))).toEqual(ids(reachable));
    for (const a of reachable) {
      const without = reach([body.blocks[0]], (block) => block !== a);
      const dominated = [...reachable].filter((b) => !without.has(b));
      const subtree = [a];
      for (const block of subtree) subtree.push(...tree.children(block));
      expect([ids(body.blocks.filter((b) => tree.dominates(a, b))), ids(subtree)]).toEqual([
        ids(dominated),
        ids(dominated),
      ]);
    }
  }
});

test("a post-dominates b iff no exit can be reached from b without a", () => {
  const hasExit = (blocks) => [...blocks].some((block) => block.successors.length === 0);
  const ending = bodies.filter((body) =>
    [...reach([body.blocks[0]])].every((block) => hasExit(reach([block]))),
  );
  expect(ending.length).toBeGreaterThan(500);
  for (const body of ending) {
    const tree = postDominatorTree(body);
    const reachable = [...reach([body.blocks[0]])];
    for (const a of reachable) {
      const expected = reachable.filter((b) => !hasExit(reach([b], (block) => block !== a)));
      expect(ids(body.blocks.filter((b) => tree.dominates(a, b)))).toEqual(ids(expected));
    }
  }
});

test("a block that may spin forever is not post-dominated by the return", () => {
  const body = graph([[1, 2], [1], []]);
  expect(postDominatorTree(body).dominates(body.blocks[2], body.blocks[0])).toBe(false);
});

test("loops match their definition, and every other cycle is reported as irreducible", () => {
  const seen = { nested: 0, irreducible: 0, inside: 0 };
  for (const body of bodies) {
    const tree = dominatorTree(body);
    const forest = findLoops(body);
    const onCycle = (block) => tree.contains(block) && reach(block.successors).has(block);
    const reported = new Set([...forest.loops, ...forest.irreducible].flatMap(({ blocks }) => blocks));
    expect(ids(reported)).toEqual(ids(body.blocks.filter(onCycle)));
    for (const loop of forest.loops) {
      const under = (block) => tree.dominates(loop.header, block);
      const members = body.blocks.filter((block) => reach([block], under).has(loop.header));
      const exits = members.flatMap((from) =>
        [...new Set(from.successors)].filter((to) => !members.includes(to)),
      );
      expect([ids(loop.blocks), ids(body.blocks.filter((block) => loop.contains(block)))]).toEqual([
        ids(members),
        ids(members),
      ]);
      expect(ids(loop.exits.map(({ to }) => to))).toEqual(ids(exits));
      // Without the headers, only an irreducible cycle can be left.
      const isInner = (block) => loop.contains(block) && forest.loopOf(block).header !== block;
      if (members.some((block) => reach(block.successors, isInner).has(block)))
        expect(loop.hasIrreducible).toBe(true);
      if (forest.irreducible.length === 0) expect(loop.hasIrreducible).toBe(false);
      seen.nested += Number(loop.depth > 1);
      seen.inside += Number(loop.hasIrreducible);
    }
    for (const cycle of forest.irreducible) expect(cycle.entries.length).toBeGreaterThan(1);
    seen.irreducible += forest.irreducible.length;
  }
  expect(Math.min(...Object.values(seen))).toBeGreaterThan(20);
});

test.each([
  [256, false],
  [257, true],
])("a nest of depth %i is refused: %s", (depth, refused) => {
  const heads = Array.from({ length: depth + 1 }, (_, k) => [k + 1]);
  const tails = Array.from({ length: depth }, (_, k) => [depth - k, depth + k + 2]);
  const find = () => findLoops(graph([...heads, ...tails, []])).loops.at(-1).depth;
  if (refused) expect(find).toThrow("nested deeper than the limit of 256");
  else expect(find()).toBe(depth);
});
