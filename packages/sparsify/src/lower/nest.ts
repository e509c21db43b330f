import { foldRegion } from "../algebra/sparsity";
import { named } from "../algebra/value";
import type { Block } from "../code/block";
import { all, index, isConstant, TRUE } from "../code/expressions";
import type { Expr } from "../code/ir";
import { accessesOf, mapChildren, show, type Term } from "../notation/term";
import { Loop } from "./coiterate";
import type { Context, Scope, Sink, Window } from "./context";
import { cursorOf, descend, isIteratedBy, locate, replaceOperands } from "./cursors";
import { Evaluator } from "./evaluate";
import { LoopLattices } from "./lattices";
import { bandWindow } from "./subscripts";

export interface NestSpec {
  readonly loops: readonly string[];
  readonly sink: Sink;
  /** The sink wants the term's fill too, at the coordinates outside its region. */
  readonly visitsAll: boolean;
}

/** Where a nest is emitted: the enclosing coordinates, and how many copies of it merge loops make. */
export interface Site {
  readonly scope: Scope;
  readonly copies: number;
}

/**
 * Emits loops that give the sink the value of the term at each coordinate. Every subexpression is evaluated
 * in the outermost loop that knows its indices.
 *
 * Returns how many of the loops, from the first on, are sure to visit every coordinate, plus one if every
 * value reaches the sink.
 */
export function lowerNest(context: Context, outer: Block, root: Term, spec: NestSpec, site: Site): number {
  const { sparsity } = context;
  const { loops, sink, visitsAll } = spec;
  let complete = loops.length + 1;
  const skipsAt = (depth: number) => {
    complete = Math.min(complete, depth);
  };

  /** Runs the rest only where the flags hold without which the term is absent. */
  const guard = (block: Block, term: Term, depth: number, rest: (block: Block, term: Term) => void) => {
    const flags = visitsAll ? [] : requiredFlags(context, term);
    if (flags.length > 0) skipsAt(depth);
    block.if(all(flags), (inner) => rest(inner, flags.length === 0 ? term : assuming(term, flags)));
  };

  const deliver = (block: Block, term: Term, here: Site) => {
    const { value, present } = new Evaluator(context, block, here, lowerNest).evaluate(term);
    const needed = sink.needsPresence && !visitsAll ? present : TRUE;
    if (!isConstant(needed, 1)) skipsAt(loops.length);
    block.if(needed, (inner) =>
      sink.put(inner, here.scope, value.length === 1 ? value : named(inner, "value", value)),
    );
  };

  const loop = (block: Block, whole: Term, depth: number, here: Site, piece?: Window) => {
    const name = loops[depth]!;
    let [term, window] = [whole, piece];
    // A band outside which the term is absent only narrows the loop.
    for (const leaf of visitsAll ? [] : requiredLeaves(context, whole)) {
      if (leaf.kind !== "access" || leaf.band === undefined || !isIteratedBy(context, leaf, name, here.scope))
        continue;
      window = bandWindow(
        context,
        block,
        leaf,
        name,
        here.scope,
        window ?? { low: index(0), high: context.size(name) },
      );
      term = replaceOperands(term, [descend(context, block, leaf, { position: index(0), present: TRUE })]);
      skipsAt(depth);
    }
    const lattices = new LoopLattices(context, term, name, here.scope, visitsAll, here.copies);
    const isLast = depth === loops.length - 1;
    context.observe(lattices);
    if (!lattices.countsAll) skipsAt(depth);
    const emitter = new Loop(lattices, block, window, sink.tally !== undefined);
    if (isLast && sink.tally !== undefined) return sink.tally(block, emitter.iterations);
    const copies = here.copies * lattices.cases;
    emitter.emit(
      (body, rest, coordinate) => {
        const scope = new Map(here.scope).set(name, coordinate);
        const followed =
          isLast &&
          sink.follows !== undefined &&
          accessesOf(rest).find((part) => show(part) === sink.follows);
        if (followed) scope.set(sink.follows!, cursorOf(followed).position);
        enter(body, rest, depth + 1, { scope, copies });
      },
      isLast ? sink.freedom : undefined,
    );
  };

  const work = (block: Block, term: Term, depth: number, here: Site) => {
    if (!visitsAll && sparsity.support(term).region.kind === "none") return skipsAt(depth);
    guard(block, locate(context, block, term, here.scope), depth, (located, rest) => {
      if (depth === loops.length) return deliver(located, rest, here);
      guard(
        located,
        new Evaluator(context, located, here, lowerNest).hoist(rest),
        depth,
        (inner, remaining) => {
          if (depth > 0 || sink.split === undefined) loop(inner, remaining, depth, here);
          else sink.split(inner, (piece, window) => loop(piece, remaining, depth, here, window));
        },
      );
    });
  };

  const enter = (block: Block, term: Term, depth: number, here: Site): void => {
    if (sink.around === undefined) work(block, term, depth, here);
    else sink.around(block, depth, here.scope, (inner) => work(inner, term, depth, here));
  };

  enter(outer, root, 0, site);
  return complete;
}

function flagOf(leaf: Term): Expr {
  if (leaf.kind === "known") return leaf.present;
  return leaf.kind === "access" ? cursorOf(leaf).present : TRUE;
}

/** What `of` gives for the leaves without which the term is absent. */
function required<T>({ sparsity }: Context, term: Term, of: (leaf: Term) => T): T[] {
  const items = foldRegion<T[]>(sparsity.support(term).region, {
    all: [],
    none: [],
    leaf: (leaf) => [of(leaf)],
    and: (left, right) => [...left, ...right],
    or: (left, right) => left.filter((item) => right.includes(item)),
  });
  return [...new Set(items)];
}

const requiredLeaves = (context: Context, term: Term): Term[] => required(context, term, (leaf) => leaf);

function requiredFlags(context: Context, term: Term): Expr[] {
  return required(context, term, flagOf).filter((flag) => flag.kind !== "constant");
}

function assuming(term: Term, flags: readonly Expr[]): Term {
  if (!flags.includes(flagOf(term))) return mapChildren(term, (child) => assuming(child, flags));
  if (term.kind === "access") return { ...term, cursor: { ...cursorOf(term), present: TRUE } };
  return term.kind === "known" ? { ...term, present: TRUE } : term;
}
