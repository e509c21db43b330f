import { closedForm } from "@x/dependence/ir";
import type { Scope } from "@x/domain";
import { type Local, type Loop, phisOf, type ScalarUse } from "@x/ir";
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

/** Variables that two fused loops use for different things, so that one of the two needs another name. */
export function clashingScalars(
  { region, flow }: IrProgram,
  fusions: readonly (readonly Scope[])[],
): string[] {
  const { domains, facts } = region;
  const { prepared } = facts;
  const clashes = (first: Loop, ours: ScalarUse, second: Loop, theirs: ScalarUse): boolean => {
    const isInduction = (loop: Loop, { phi }: ScalarUse): boolean =>
      phi !== undefined && closedForm(domains, loop, phi) !== undefined;
    if (!ours.readBeforeWritten && !theirs.readBeforeWritten) return false;
    if (isInduction(first, ours) && isInduction(second, theirs)) return false;
    const holds = ({ phi }: ScalarUse) =>
      flow.cells.find(({ phis }) => phi !== undefined && phis.includes(phi));
    if (holds(ours) !== undefined && holds(ours) === holds(theirs)) return false;
    const { local } = ours;
    return (
      ours.written ||
      theirs.written ||
      prepared.valueOnEntry(local, first) !== prepared.valueOnEntry(local, second)
    );
  };
  return namesOf(
    fusions.flatMap((scopes) => {
      const uses = scopes
        .map((scope) => domains.symbols.loopOf(scope))
        .flatMap((loop) => prepared.scalarsOf(loop).map((use) => ({ loop, use })));
      return uses
        .filter((a, index) =>
          uses
            .slice(index + 1)
            .some((b) => a.use.local === b.use.local && clashes(a.loop, a.use, b.loop, b.use)),
        )
        .map(({ use }) => use.local);
    }),
  );
}
