import { closedForm } from "@x/dependence/ir";
import type { Scope } from "@x/domain";
import { type Block, type Local, type Loop, phisOf, type ScalarUse } from "@x/ir";
import type { IrProgram } from "@x/polyhedral-validate/ir";
import { readable } from "../names/path";

/** SSA form hides which values share a variable. These functions say what that means for the source. */

function namesOf(locals: readonly (Local | undefined)[]): string[] {
  const own = locals
    .filter((local) => local !== undefined)
    .filter(({ artificial, inlined }) => !artificial && !inlined);
  return [...new Set(own.map(({ name }) => readable(name)))];
}

/** Variables declared outside these loops that each iteration writes first, and that are dead afterwards. */
export function scratchScalars({ region }: IrProgram, loops: readonly Loop[]): string[] {
  const uses = loops.flatMap((loop) => region.facts.prepared.scalarsOf(loop));
  return namesOf(
    uses
      .filter((use) => use.written && !use.declaredInside && !use.readBeforeWritten && !use.liveAfter)
      .map(({ local }) => local),
  );
}

/** Inductions other than the loops' own variables. */
export function secondaryInductions({ region, loops }: IrProgram): string[] {
  const { domains, terms, facts } = region;
  const inductions = loops.flatMap(({ scope }) => {
    const loop = domains.symbols.loopOf(scope);
    return phisOf(loop.header).filter((phi) => {
      const form = closedForm(domains, loop, phi);
      return form !== undefined && terms.variesIn(form, scope);
    });
  });
  const locals = inductions.map((phi) => facts.prepared.localOf(phi));
  return namesOf(locals.filter((local) => !loops.some(({ variable }) => variable === local?.name)));
}

/** Variables that these loops assign from loop variables and invariants alone, which every part of a split may need. */
export function derivedScalars({ region, flow, loops }: IrProgram, split: readonly Loop[]): string[] {
  const uses = split
    .flatMap((loop) => region.facts.prepared.scalarsOf(loop))
    .filter(({ written }) => written);
  return namesOf(
    uses
      .map(({ local }) => local)
      .filter(
        (local) =>
          !flow.cells.some((cell) => cell.local === local) &&
          !loops.some(({ variable }) => variable === local.name),
      ),
  );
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
export function clashingScalars(program: IrProgram, fusions: readonly (readonly Scope[])[]): string[] {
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
  return namesOf(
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
