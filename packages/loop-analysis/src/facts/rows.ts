// Tables of row pointers. If the rows are separate storage, `g[z][y][x]` is a true array of three dimensions: two
// accesses meet only if all their subscripts do. This gives the accesses that form.

import { entryOf, groupBy, type Polynomial } from "@x/base";
import type { Nest } from "@x/dependence";
import { collisions, factsOfPair, haveOneBase } from "@x/dependence/internal";
import type { IrAccess } from "@x/dependence/ir";
import type { LoopContext } from "../context";
import { elementOf } from "../variables/access-path";
import { type AccessPath, isSubscript } from "../variables/holder";
import { areInOneColumn, type Entry, entryIn, strideOf, variableOf } from "./tables";

/** The way to an access's base from a pointer that the loop doesn't change. */
interface Chain {
  readonly root: Polynomial;
  /** The loaded pointers, outermost first. */
  readonly slots: readonly Entry[];
}

/** A table whose rows must be separate for the view to be right. */
export interface RowTable {
  readonly root: Polynomial;
  /** The ways to the pointers at its first level. */
  readonly paths: readonly AccessPath[];
  readonly accesses: readonly IrAccess[];
  /** Two accesses that may meet if they are not. */
  readonly example: readonly [IrAccess, IrAccess];
}

/** A loop's accesses, with those that go through tables seen from the tables' roots. */
export interface RowView {
  readonly nest: Nest<IrAccess>;
  /** The tables for which that is assumed, and not proved. */
  readonly assumed: readonly RowTable[];
  /** Whether the program proves it of some table. */
  readonly usesProgram: boolean;
}

class RowFinder {
  readonly #chains = new Map<string, Chain | undefined>();
  readonly #paths = new Map<Entry["variable"], AccessPath | undefined>();
  readonly nest: Nest<IrAccess>;

  constructor(readonly context: LoopContext) {
    this.nest = context.model.nest;
  }

  /** Undefined for a base that changes in some other way. */
  chainOf(base: Polynomial): Chain | undefined {
    return entryOf(this.#chains, `${base}`, () => {
      const { region } = this.context.model;
      const slot = this.#slotOf(base);
      const varies = region.terms.variesIn(base, this.nest.loop);
      if (slot === undefined || (!varies && !this.#isSubscripted(slot) && !this.#isPassed(slot)))
        return varies ? undefined : { root: base, slots: [] };
      const above = this.chainOf(slot.base);
      return above && { root: above.root, slots: [...above.slots, slot] };
    });
  }

  pathOf({ variable, base, offset, load }: Entry): AccessPath | undefined {
    return entryOf(this.#paths, variable, () =>
      this.context.inBody.path(base, offset, elementOf(load.type), () => true),
    );
  }

  /** A member that points to a struct is a link, as in a list or a graph. What it leads to is mostly shared. */
  isLink(slot: Entry): boolean {
    const path = this.pathOf(slot);
    const pointee = path?.type?.kind === "pointer" ? path.type.pointee : undefined;
    const last = path?.steps.at(-1);
    return (
      pointee?.kind === "struct" &&
      last !== undefined &&
      !isSubscript(last) &&
      !/^(_M_|__)/.test(last.way.at(-1)!.name)
    );
  }

  /** Two of a table's accesses that their own addresses don't keep apart, those to rows first. */
  exampleIn(accesses: readonly IrAccess[]): readonly [IrAccess, IrAccess] | undefined {
    const { nest } = this;
    const depthOf = ({ base }: IrAccess): number => this.chainOf(base)!.slots.length;
    const deepestFirst = accesses.toSorted((a, b) => depthOf(b) - depthOf(a));
    for (const write of deepestFirst.filter(({ kind }) => kind === "write")) {
      const other = [write, ...deepestFirst].find(
        (each) => !haveOneBase(nest, write, each) && nest.mayAlias(write, each),
      );
      if (other !== undefined) return nest.forbids?.(write, other) ? [other, write] : [write, other];
    }
    return undefined;
  }

  /** Whether a load that the model takes for stable may be overwritten through the table, even within an iteration. */
  mayOverwriteStableLoad(viewed: readonly IrAccess[]): boolean {
    const { region } = this.context.model;
    const overwrites = (write: IrAccess, load: IrAccess): boolean =>
      write.rows?.length === load.rows?.length &&
      region.threatens(write.direct ?? write, load.direct ?? load) &&
      !region.prover.given(...factsOfPair(region, write, load)).excludes(collisions(region, write, load));
    return viewed.some((load) => load.isAssumedStable && viewed.some((write) => overwrites(write, load)));
  }

  /** Whether the program shows that the rows are apart from the tables. */
  areLevelsApart(viewed: readonly IrAccess[]): boolean {
    const models = groupBy(viewed, ({ aliasClass, kind }) => `${aliasClass} ${kind}`).map(
      ([model]) => model!,
    );
    const mayMeet = (a: IrAccess, b: IrAccess): boolean =>
      a.kind === "write" &&
      a.rows?.length !== b.rows?.length &&
      this.nest.mayAlias(a.direct ?? a, b.direct ?? b);
    return !models.some((a) => models.some((b) => mayMeet(a, b)));
  }

  #slotOf(base: Polynomial): Entry | undefined {
    const { region } = this.context.model;
    const variable = variableOf(region, base);
    return variable && entryIn(region, variable);
  }

  /** Whether a fixed slot may be one of those that the loop moves over, as `g->data` is one of `g[i].data`. */
  #isPassed(fixed: Entry): boolean {
    const mayBe = (a: Entry | undefined, b: Entry | undefined): boolean =>
      a !== undefined &&
      b !== undefined &&
      areInOneColumn(a, b, strideOf([a, b])) &&
      (a.base.equals(b.base) || mayBe(this.#slotOf(a.base), this.#slotOf(b.base)));
    const { accesses, terms, loop } = this.nest;
    return accesses.some(({ base }) => terms.variesIn(base, loop) && mayBe(fixed, this.#slotOf(base)));
  }

  #isSubscripted(slot: Entry): boolean {
    if (slot.offset.degree > 0) return true;
    const path = this.context.inBody.hasDebugInfo ? this.pathOf(slot) : undefined;
    return path?.type !== undefined && path.steps.some(isSubscript);
  }
}

function seenFromRoot(access: IrAccess, { root, slots }: Chain, isProved: boolean): IrAccess {
  if (slots.length === 0) return access;
  return {
    ...access,
    direct: access,
    base: root,
    rows: slots.map(({ offset }) => offset),
    isIndirect: true,
    slotBytes: isProved ? slots[0]!.load.type.storeSize : undefined,
    aliasClass: `${access.aliasClass} ${access.base}`,
    extent: undefined,
    isDeadAfter: false,
  };
}

/** Views the tables in which the loop moves from row to row. One that it only reads needs no assumption. */
export function viewRows(context: LoopContext): RowView {
  const { nest, region } = context.model;
  const moves = ({ base }: IrAccess): boolean => region.terms.variesIn(base, nest.loop);
  if (!nest.accesses.some(moves)) return { nest, assumed: [], usesProgram: false };
  const finder = new RowFinder(context);
  const { effects } = region.facts;
  const viewed = new Map<IrAccess, IrAccess>();
  const assumed: RowTable[] = [];
  let usesProgram = false;
  const chained = nest.accesses.filter(
    ({ base, origin }) => origin !== undefined && finder.chainOf(base) !== undefined,
  );
  for (const accesses of groupBy(chained, ({ base }) => `${finder.chainOf(base)!.root}`)) {
    if (!accesses.some(moves)) continue;
    const chains = accesses.map(({ base }) => finder.chainOf(base)!);
    const slots = [...new Set(chains.flatMap((chain) => chain.slots))];
    // A slot's load stands for others too, but what is proved of it covers only the accesses through that very load.
    const origins = accesses.flatMap(({ origin }, index) =>
      chains[index]!.slots.length > 0 ? [origin!] : [],
    );
    const standings = [...slots.map(({ load }) => load), ...origins].map((load) =>
      load.kind === "instruction" && load.op === "load" ? effects.tableFact("rows", load) : undefined,
    );
    const isProved = standings.every((standing) => standing === "proved");
    const own = accesses.map((access, index) => seenFromRoot(access, chains[index]!, isProved));
    const example = finder.exampleIn(accesses);
    if (example !== undefined && finder.mayOverwriteStableLoad(own)) continue;
    if (example !== undefined && !(isProved && finder.areLevelsApart(own))) {
      if (standings.includes("contradicted") || slots.some((slot) => finder.isLink(slot))) continue;
      const paths = chains.flatMap((chain) => chain.slots.slice(0, 1).map((slot) => finder.pathOf(slot)));
      if (!paths.every((path) => path !== undefined)) continue;
      assumed.push({ root: chains[0]!.root, paths, accesses, example });
    }
    usesProgram ||= isProved && example !== undefined;
    for (const [index, access] of accesses.entries()) viewed.set(access, own[index]!);
  }
  const mayAlias = (a: IrAccess, b: IrAccess): boolean =>
    (a.rows?.length === b.rows?.length || !a.base.equals(b.base)) &&
    nest.mayAlias(a.direct ?? a, b.direct ?? b);
  return {
    nest: { ...nest, accesses: nest.accesses.map((access) => viewed.get(access) ?? access), mayAlias },
    assumed,
    usesProgram,
  };
}
