import { groupBy, max, min, Polynomial } from "@x/base";
import type { Site, Team } from "../model/team";
import { numbering } from "./ids";

/** Accesses of one stretch of a block, to one object, that differ only in a constant offset. */
export interface Family {
  readonly members: readonly Site[];
  /** Covers them all. */
  readonly hull: Site;
  /** Equal for families that nothing in the region tree tells apart. */
  readonly stretch: string;
}

/** Groups a team's sites, so that most pairs can be dismissed together. */
export function familiesOf(model: Team): Family[] {
  const idOf = numbering();
  const markers = groupBy(
    model.markers.filter(({ mark }) => !/^(opaque|result|choice)$/.test(mark.kind)),
    ({ call }) => `${call.block.id}`,
  );
  const inBlock = new Map(markers.map((own) => [own[0]!.call.block, own]));
  const stretchOf = ({ instruction: { block, id }, birth, copy }: Site) =>
    `${block.id} ${inBlock.get(block)?.filter(({ call }) => call.id < id).length} ${birth?.id} ${idOf(copy)}`;
  const keyOfSite = (site: Site) => {
    const { access, isAtomic, writes, instruction } = site;
    const isSingle =
      access?.bytes?.degree !== 0 ||
      model.source.program.clauseAccesses.has(model.source.prepared.original(instruction)!);
    if (isSingle) return `#${idOf(site)}`;
    const { base, offset, rows, coordinates, aliasClass, domain, isUncertain, isAssumedStable } = access;
    return [
      stretchOf(site),
      base,
      access.part,
      offset.minus(offset.constantTerm),
      rows,
      coordinates?.offset === offset && [coordinates.indices, coordinates.strides],
      aliasClass,
      idOf(domain),
      writes,
      isAtomic,
      isUncertain,
      isAssumedStable,
    ].join("|");
  };
  return groupBy(model.sites, keyOfSite).map((sites) => {
    const first = sites[0]!;
    const isClause = model.source.program.clauseAccesses.has(
      model.source.prepared.original(first.instruction)!,
    );
    const stretch = isClause ? `#${idOf(first)}` : stretchOf(first);
    if (sites.length === 1) return { members: sites, hull: first, stretch };
    const start = sites.map(({ access }) => access!.offset.constantTerm).reduce(min);
    const end = sites
      .map(({ access }) => access!.offset.constantTerm + access!.bytes!.constantTerm)
      .reduce(max);
    const { offset: own, coordinates } = first.access!;
    const shift = start - own.constantTerm;
    const offset = own.plus(shift);
    const access = {
      ...first.access!,
      offset,
      coordinates:
        coordinates?.offset === own
          ? { ...coordinates, offset, inner: coordinates.inner.plus(shift) }
          : undefined,
      bytes: Polynomial.of(end - start),
    };
    return { members: sites, hull: { ...first, access }, stretch };
  });
}
