import { closedForm } from "@x/dependence/ir";
import type { Scope } from "@x/domain";
import {
  type Block,
  type Instruction,
  type Local,
  type Loop,
  outermostPosition,
  phisOf,
  type ScalarUse,
  type SourcePosition,
  type Value,
} from "@x/ir";
import type { IrProgram } from "@x/polyhedral-validate/ir";

// SSA form hides which values share a variable. These functions say what that means for the source.

function usersOwn(locals: readonly (Local | undefined)[]): Local[] {
  const own = locals
    .filter((local) => local !== undefined)
    .filter(({ artificial, inlined }) => !artificial && !inlined);
  return [...new Set(own)];
}

/** Variables declared outside these loops that each iteration writes first, and that are dead afterwards. */
export function scratchScalars({ region }: IrProgram, loops: readonly Loop[]): Local[] {
  const uses = loops.flatMap((loop) => region.facts.prepared.scalarsOf(loop));
  return usersOwn(
    uses
      .filter((use) => use.written && !use.declaredInside && !use.readBeforeWritten && !use.liveAfter)
      .map(({ local }) => local),
  );
}

/**
 * Variables that these loops may store back unchanged, as in `s = c ? x : s`. The program has no write for that, which
 * is harmless in any sequential order, but loses an update when iterations run at once.
 */
export function storedBack({ region, flow }: IrProgram, loops: readonly Loop[]): Local[] {
  const isStoredBack = (use: ScalarUse): boolean => {
    const phis = flow.cells.flatMap((cell): Value[] => (cell.local === use.local ? cell.phis : []));
    return use.readBeforeWritten && use.accesses("write").some(({ value }) => phis.includes(value!));
  };
  const uses = loops.flatMap((loop) => region.facts.prepared.scalarsOf(loop));
  return usersOwn(uses.filter(isStoredBack).map(({ local }) => local));
}

/** The counters of these loops that later code reads. In a new order they end with other values. */
export function liveCounters({ region, loops }: IrProgram, reordered: readonly Loop[]): Local[] {
  const counters = reordered.flatMap((loop) => {
    const { variable } = loops.find(({ scope }) => scope === region.domains.symbols.scopeOf(loop)) ?? {};
    return region.facts.prepared
      .scalarsOf(loop)
      .filter(({ local, liveAfter }) => liveAfter && local.name === variable);
  });
  return usersOwn(counters.map(({ local }) => local));
}

/** Inductions other than the loops' own variables. */
export function secondaryInductions({ region, loops }: IrProgram): Local[] {
  const { domains, terms, facts } = region;
  const inductions = loops.flatMap(({ scope }) => {
    const loop = domains.symbols.loopOf(scope);
    return phisOf(loop.header).filter((phi) => {
      const form = closedForm(domains, loop, phi);
      return form !== undefined && terms.variesIn(form, scope);
    });
  });
  const locals = inductions.map((phi) => facts.prepared.localOf(phi));
  return usersOwn(locals.filter((local) => !loops.some(({ variable }) => variable === local?.name)));
}

function isAfter(a: SourcePosition | undefined, b: SourcePosition | undefined): boolean {
  if (a === undefined || b === undefined) return true;
  const [here, there] = [outermostPosition(a), outermostPosition(b)];
  return (here.line - there.line || here.column - there.column) > 0;
}

/**
 * Assignments such as `t = 0` or `t = 2 * i` compute nothing that depends on data. The program has no statement for
 * one, or has it where its value joins another. This finds those for which that is not where the source has them.
 */
function untrackedWrites({ region, flow, statements }: IrProgram, use: ScalarUse): { isMoved: boolean }[] {
  const cells = flow.cells.filter(({ local }) => local === use.local);
  const writes = cells.flatMap((cell) => cell.writes);
  const computed = new Set<Value | undefined>([
    ...cells.flatMap(({ phis }) => phis),
    ...writes.flatMap(({ instruction, edge }) => (edge === undefined ? instruction : [])),
  ]);
  const copies = use.accesses("write").filter(({ value }) => !computed.has(value));
  const work = statements.flatMap(({ instructions }) => instructions).filter(({ op }) => op !== "br");
  const { facts } = region;
  return copies.flatMap((copy) => {
    const joins = writes.filter(({ edge }) => edge !== undefined && edge.value === copy.value);
    const overtakes = (other: Instruction): boolean =>
      isAfter(other.position, copy.position) &&
      facts.prepared.dominators.dominates(copy.block, other.block) &&
      joins.some(({ instruction }) => facts.orderOf(other) < facts.orderOf(instruction));
    const isMoved = work.some(overtakes);
    const isAlone = copies.every((other) => other === copy || other.value !== copy.value);
    return joins.length > 0 && isAlone && !isMoved ? [] : [{ isMoved }];
  });
}

/** Variables with an assignment that a split of these loops may part from its uses, so that it must be repeated. */
export function derivedScalars(program: IrProgram, split: readonly Loop[]): Local[] {
  const { region, loops } = program;
  const uses = split
    .flatMap((loop) => region.facts.prepared.scalarsOf(loop))
    .filter((use) => !loops.some(({ variable }) => variable === use.local.name));
  return usersOwn(uses.filter((use) => untrackedWrites(program, use).length > 0).map(({ local }) => local));
}

/** Whether the program may have an assignment to a variable in another part of a split than the source has. */
export function isMisplaced(program: IrProgram, split: readonly Loop[], local: Local | undefined): boolean {
  return split
    .flatMap((loop) => program.region.facts.prepared.scalarsOf(loop))
    .some((use) => use.local === local && untrackedWrites(program, use).some(({ isMoved }) => isMoved));
}

/** Variables that the statements between fused loops assign. Those statements move in front of the first loop. */
function assignedBetween({ region }: IrProgram, fused: readonly Loop[], first: Loop): Local[] {
  const order = region.facts.blocksOf(region.irLoop);
  const places = fused.map(({ header }) => order.indexOf(header));
  const blocks = order
    .slice(order.indexOf(first.header), Math.max(...places))
    .filter((block) => !fused.some((loop) => loop.contains(block)));
  if (blocks[0] === undefined) return [];
  const stretch = {
    ...first,
    header: blocks[0],
    blocks,
    exits: [],
    contains: (block: Block) => blocks.includes(block),
  };
  return region.facts.prepared.scalarsOf(stretch).flatMap(({ local, written }) => (written ? [local] : []));
}

/** Variables that a fusion would use for two things at once, so that one of them needs another name. */
export function clashingScalars(program: IrProgram, fusions: readonly (readonly Scope[])[]): Local[] {
  const { region, flow, loops } = program;
  const cellOf = ({ phi }: ScalarUse) =>
    flow.cells.find(({ phis }) => phi !== undefined && phis.includes(phi));
  const isInduction = (use: ScalarUse): boolean => use.phi !== undefined && cellOf(use) === undefined;
  const clash = (ours: ScalarUse, theirs: ScalarUse): boolean =>
    ours.local === theirs.local &&
    (ours.written || theirs.written) &&
    (ours.readBeforeWritten || theirs.readBeforeWritten) &&
    !(isInduction(ours) && isInduction(theirs)) &&
    (cellOf(ours) === undefined || cellOf(ours) !== cellOf(theirs));
  return usersOwn(
    fusions.flatMap((scopes) => {
      const fused = scopes.map((scope) => region.domains.symbols.loopOf(scope));
      const uses = fused.map((loop) => region.facts.prepared.scalarsOf(loop));
      return fused.flatMap((loop, index) => {
        const later = uses.slice(index + 1).flat();
        const assigned = assignedBetween(program, fused, loop).filter(
          ({ name }) => !loops.some(({ variable }) => variable === name),
        );
        return uses[index]!.filter(
          (use) => assigned.includes(use.local) || later.some((other) => clash(use, other)),
        ).map(({ local }) => local);
      });
    }),
  );
}
