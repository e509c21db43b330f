// A device has only the part of an array that a `map` names.

import type { Polynomial } from "@x/base";
import { factsOf } from "@x/dependence/internal";
import type { IrAccess } from "@x/dependence/ir";
import { all, any, atLeast, FALSE, type Formula, less, mapForms, not, TRUE } from "@x/domain";
import type { Instruction } from "@x/ir";
import { cornersOf } from "../model/bounds";
import type { Site, Team } from "../model/team";

/** The bytes that a `map` item names, from the start of its base. */
interface Section {
  readonly base: Polynomial;
  readonly start: Polynomial;
  readonly bytes: Polynomial;
}

/** @param call The marker of the item. */
export function sectionOf(team: Team, call: Instruction): Section | undefined {
  const [target, other] = team.region.domains.values.targets(call.operands[1]!, call.block);
  if (target === undefined || other !== undefined) return undefined;
  const [size, count] = call.operands.slice(2, 4).map((each) => team.sizeOf(each, call.block));
  return { base: target.base, start: target.offset, bytes: size!.times(count!) };
}

function whenInside({ base, offset, bytes, extent }: IrAccess, section: Section | undefined): Formula {
  if (section === undefined || !base.equals(section.base)) return FALSE;
  const end = section.start.plus(section.bytes);
  return any(
    bytes === undefined
      ? FALSE
      : any(atLeast(0n, bytes), all(atLeast(offset, section.start), atLeast(end, offset.plus(bytes)))),
    extent === undefined ? FALSE : all(atLeast(0n, section.start), atLeast(end, extent)),
  );
}

/** Whether an access stays in the sections that these markers name. */
export function staysInside(team: Team, access: IrAccess, markers: readonly Instruction[]): boolean {
  const inside = any(...markers.map((call) => whenInside(access, sectionOf(team, call))));
  const defined = markers.flatMap((call) =>
    call.operands.slice(1, 4).flatMap((each) => team.region.domains.definedness(each, call.block)),
  );
  const prover = team.region.prover.given(...factsOf(access), ...defined);
  return prover.proves(mapForms(inside, prover.simplifier(access.domain)), access.domain);
}

/**
 * The instances of an access, such as those in the last iteration, that leave all the sections whatever the inputs.
 * An empty section moves nothing, and only finds what is on the device already.
 */
export function whenOutside(
  team: Team,
  access: IrAccess,
  { loops }: Site,
  markers: readonly Instruction[],
): Formula[] {
  const sections = markers.map((call) => sectionOf(team, call));
  const isComparable = sections.every((each) => each?.base.equals(access.base));
  if (!isComparable || access.isUncertain || access.bytes === undefined) return [];
  const inside = any(...sections.map((each) => whenInside(access, each)));
  const isMapped = all(...sections.map((each) => less(0n, each!.bytes)));
  return [TRUE, ...cornersOf(team.region, access.offset, loops)]
    .filter((corner) => team.region.prover.excludes(access.domain, corner, inside))
    .map((corner) => all(corner, isMapped, not(inside), access.domain.condition));
}
