import { FunctionFacts } from "@x/dependence/ir";
import type { Summaries } from "@x/effects";
import { type Block, type Loop, type LoopForest, type Prepared, reversePostOrder } from "@x/ir";

/** A function in which some blocks count as the body of a loop that runs once. */
export interface Enclosure {
  readonly facts: FunctionFacts;
  /** That loop. */
  readonly root: Loop;
  /** The counterpart of one of the function's own loops. */
  copyOf(loop: Loop): Loop;
}

/** The enclosing loop may share its header with the first loop in it, which a function's own loops never do. */
class EnclosedFacts extends FunctionFacts {
  #order: readonly Block[] | undefined;

  constructor(
    prepared: Prepared,
    readonly plain: FunctionFacts,
    summaries: Summaries | undefined,
  ) {
    super(prepared, summaries);
  }

  override blocksOf(loop: Loop | undefined): readonly Block[] {
    this.#order ??= this.plain.blocksOf(undefined);
    return loop === undefined ? this.#order : this.#order.filter((block) => loop.contains(block));
  }
}

type Editable = { -readonly [Key in keyof Loop]: Loop[Key] };

function encloseForest(
  prepared: Prepared,
  entry: Block,
  blocks: ReadonlySet<Block>,
): [LoopForest, Map<Loop | undefined, Loop>] {
  const forest = prepared.loops;
  const isInside = (loop: Loop): boolean => loop.blocks.every((block) => blocks.has(block));
  const first = forest.loops.find(isInside);
  const ordered = reversePostOrder(prepared.body).filter((block) => blocks.has(block));
  const exits = ordered.flatMap((from) =>
    from.successors.filter((to) => !blocks.has(to)).map((to) => ({ from, to })),
  );
  const copies = new Map<Loop | undefined, Editable>();
  const link = (loop: Editable): void => {
    loop.depth = (loop.parent?.depth ?? 0) + 1;
    loop.containsLoop = (inner) =>
      inner === loop || (inner.parent !== undefined && loop.containsLoop(inner.parent));
    if (loop.parent !== undefined) (loop.parent.children as Loop[]).push(loop);
  };
  const copy = (loop: Loop, parent: Loop | undefined): void => {
    copies.set(loop, {
      ...loop,
      parent,
      children: [],
      depth: 0,
      contains: (block) => loop.contains(block),
      containsLoop: () => false,
    });
    link(copies.get(loop)!);
  };
  for (const loop of forest.loops.filter((each) => !isInside(each))) copy(loop, copies.get(loop.parent));
  let around = forest.loopOf(entry);
  while (around !== undefined && isInside(around)) around = around.parent;
  const root: Editable = {
    id: forest.loops.length,
    header: entry,
    parent: copies.get(around),
    children: [],
    depth: 0,
    blocks: ordered,
    latches: [],
    preheader: first?.header === entry ? first.preheader : undefined,
    exits,
    exiting: [...new Set(exits.map(({ from }) => from))],
    metadata: undefined,
    position: first?.position,
    mustProgress: false,
    madeUp: false,
    inlined: true,
    hasIrreducible: forest.irreducible.some((cycle) => cycle.blocks.some((block) => blocks.has(block))),
    contains: (block) => blocks.has(block),
    containsLoop: () => false,
  };
  link(root);
  for (const loop of forest.loops.filter(isInside))
    copy(loop, loop.parent === around ? root : copies.get(loop.parent));
  const preorder = (loop: Loop): Loop[] => [loop, ...loop.children.flatMap(preorder)];
  const roots = [...copies.values(), root].filter(({ parent }) => parent === undefined);
  const loopOf = (block: Block): Loop | undefined => {
    const loop = forest.loopOf(block);
    return loop === around && blocks.has(block) ? root : loop && copies.get(loop);
  };
  const enclosed = { loops: roots.flatMap(preorder), roots, loopOf, irreducible: forest.irreducible };
  return [enclosed, new Map([...copies, [undefined, root]])];
}

/**
 * Lets everything that works on one run of a loop work on a sequence of loops: loads that it doesn't change, checks
 * that are valid just before it, witnesses.
 *
 * Precondition: `entry` dominates the blocks, and they hold all or none of each loop that doesn't hold them all.
 */
export function enclose(
  plain: FunctionFacts,
  entry: Block,
  blocks: ReadonlySet<Block>,
  summaries?: Summaries,
): Enclosure {
  const { prepared } = plain;
  const [loops, copies] = encloseForest(prepared, entry, blocks);
  const view: Prepared = {
    body: prepared.body,
    dominators: prepared.dominators,
    loops,
    users: (value) => prepared.users(value),
    original: (instruction) => prepared.original(instruction),
    originalBlock: (block) => prepared.originalBlock(block),
    inlinedInto: (blocks) => prepared.inlinedInto(blocks),
    localOf: (value) => prepared.localOf(value),
    scalarsOf: (loop) => prepared.scalarsOf(loop),
    valueOnEntry: (local, loop) => prepared.valueOnEntry(local, loop),
    isVisible: (variable, loop) => prepared.isVisible(variable, loop),
    localHolding: (value, loop) => prepared.localHolding(value, loop),
    lifetimeLoop(alloca) {
      const loop = prepared.lifetimeLoop(alloca);
      return loop && copies.get(loop);
    },
  };
  return {
    facts: new EnclosedFacts(view, plain, summaries),
    root: copies.get(undefined)!,
    copyOf: (loop) => copies.get(loop)!,
  };
}

/** The smallest stretch of the function that holds these loops: one of its own loops, or else a sequence. */
export function spanOf(facts: FunctionFacts, loops: readonly Loop[], summaries?: Summaries): Enclosure {
  const { dominators, loops: forest } = facts.prepared;
  const own = (root: Loop): Enclosure => ({ facts, root, copyOf: (loop) => loop });
  let parent: Loop | undefined = loops[0];
  while (parent !== undefined && !loops.every((loop) => parent!.containsLoop(loop))) parent = parent.parent;
  if (parent !== undefined && loops.includes(parent)) return own(parent);
  const siblings = parent?.children ?? forest.roots;
  const members = siblings.filter((sibling) => loops.some((loop) => sibling.containsLoop(loop)));
  let entry = members[0]!.header;
  while (!members.every(({ header }) => dominators.dominates(entry, header)))
    entry = dominators.parent(entry)!;
  entry = siblings.find((sibling) => sibling.contains(entry))?.header ?? entry;
  if (entry === parent?.header) return own(parent);
  const first = siblings.filter(({ header }) => header === entry);
  const blocks = new Set([entry, ...[...first, ...members].flatMap((member) => member.blocks)]);
  for (const block of blocks) {
    for (const from of block === entry ? [] : block.predecessors)
      if (dominators.contains(from)) blocks.add(from);
  }
  return enclose(facts, entry, blocks, summaries);
}
