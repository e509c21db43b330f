import { abs, max } from "@x/base";
import {
  all,
  atLeast,
  between,
  boundsOver,
  type Domain,
  equal,
  FALSE,
  type Formula,
  intersect,
  isInside,
  mapForms,
  not,
  type Prover,
  type Solution,
  TRUE,
  Valuation,
  type Variable,
} from "@x/domain";
import { type Access, commonCoordinates, loopsBetween, type Region } from "../nest";
import {
  atSecond,
  countersOf,
  factsOf,
  factsOfPair,
  haveOneBase,
  inDeclaredBounds,
  second,
} from "./conflict";

/** Where a witness puts the first access's base, far enough from null for other pointers to lie before it. */
const ANCHOR = 1n << 20n;

/** No run gets further than this, so a later iteration shows nothing. */
const MAX_ITERATION = 1n << 48n;

/** A witness past this iteration is looked for again, with few steps, before each of the early ones in turn. */
const LATE = 1024n;
const EARLY = [4n, 256n];
const STEPS_FOR_A_PREFERENCE = 4000;

/** Bounds on the inputs of a witness, which are tried in turn while it has much larger ones. */
const SMALL = [2n, 8n, 128n];

/** Inputs beyond this may make other subscripts overflow. */
const LARGE = 1n << 15n;
/** How often a search starts again because its run was undefined, and in how large a loop that is looked for. */
const MAX_LEMMAS = 6;
const MAX_ACCESSES_VERIFIED = 48;

const UNDEFINED: Solution = {
  kind: "unknown",
  reason: "every run that was found to make them meet is undefined",
};

/** Row lengths at which a 32-bit product wraps soon. A search through small values never gets there. */
const WRAPPING_SIZES = [(1n << 16n) + 1n, 1n << 31n];

/** The variables that decide whether two accesses meet, but that no input is known to control. */
export function obscureVariables(region: Region, a: Access, b: Access): Variable[] {
  const rename = second(region);
  const [ours, theirs] = (haveOneBase(region, a, b) && commonCoordinates(a, b)) || [];
  const gaps = ours
    ? [
        ours.inner.minus(rename(theirs!.inner)),
        ...ours.indices.map((index, k) => index.minus(rename(theirs!.indices[k]!))),
      ]
    : [a.base.plus(a.offset).minus(rename(b.base.plus(b.offset)))];
  const sizes = [a.bytes, b.bytes].filter((bytes) => bytes !== undefined);
  return region.terms
    .support([...gaps, ...sizes, ...(a.rows ?? []), ...(b.rows ?? [])])
    .filter((variable) => region.isInput?.(variable) === false);
}

/** That an access is where a reader expects it: after its base, and within its declared rows. */
function isNatural(access: Access): Formula {
  const offsets = access.coordinates
    ? [...access.coordinates.indices, access.coordinates.inner]
    : [access.offset];
  return all(...offsets.map((each) => atLeast(each, 0n)), inDeclaredBounds(access));
}

/** That both are, and that their bases lie whole elements apart. */
function areNatural(region: Region, a: Access, b: Access): Formula {
  const element = max(max(a.bytes?.constant ?? 1n, b.bytes?.constant ?? 1n), 1n);
  const wholeElementsApart = equal(region.terms.modulo(a.base.minus(second(region)(b.base)), element), 0n);
  return all(isNatural(a), atSecond(region, isNatural(b)), wholeElementsApart);
}

/** What makes pointers real: they are aligned, not null, and a run through one stays in the object that it meets. */
function placement(prover: Prover, region: Region, a: Access, b: Access): Formula {
  const { terms, loop } = region;
  const rename = second(region);
  const aligned = ({ base, offset, align }: Access, name: typeof rename): Formula =>
    equal(terms.modulo(name(base.plus(offset)), align ?? 1n), 0n);
  if (haveOneBase(region, a, b)) {
    if (commonCoordinates(a, b) !== undefined) return TRUE;
    const gap = a.offset.minus(rename(b.offset));
    const common = [a.align ?? 1n, b.align ?? 1n].reduce((x, y) => (x < y ? x : y));
    return equal(terms.modulo(gap, common), 0n);
  }
  const confined = (object: Access, visitor: Access): Formula => {
    if (object.extent === undefined || loop === undefined || terms.variesIn(visitor.base, loop)) return TRUE;
    const bounds = boundsOver(prover, visitor.offset, visitor.domain, loop);
    if (bounds === undefined) return TRUE;
    const start = visitor.base.minus(object.base);
    return all(
      atLeast(start, 0n),
      atLeast(start.plus(bounds.low), 0n),
      atLeast(object.extent - 1n, start.plus(bounds.high)),
    );
  };
  // The pointer must suit its other accesses too.
  const suitsAll = ({ base }: Access, name: typeof rename): Formula => {
    const strictest = region.accesses
      .filter((other) => other.base.equals(base) && other.offset.content % (other.align ?? 1n) === 0n)
      .reduce((most, { align = 1n }) => max(most, align), 1n);
    return equal(terms.modulo(name(base), strictest), 0n);
  };
  return all(
    equal(a.base, ANCHOR),
    suitsAll(b, rename),
    aligned(a, (value) => value),
    aligned(b, rename),
    confined(a, b),
    confined(b, a),
  );
}

/**
 * A defined execution in which the two accesses conflict. `none` is a proof that only undefined ones do.
 * Precondition: the pair has no {@link obscureVariables}.
 * @param known What this gave for other accesses with the same conflict. It is kept if it suits these too.
 */
export function findWitness(
  prover: Prover,
  region: Region,
  a: Access,
  b: Access,
  conflict: Domain,
  known?: Valuation,
): Solution {
  const facts = factsOfPair(region, a, b);
  const real = { condition: placement(prover, region, a, b), prefixes: region.entry.prefixes };
  if (
    known !== undefined &&
    facts.concat(real.condition, areNatural(region, a, b)).every((part) => known.satisfies(part))
  )
    return { kind: "solution", values: new Valuation(region.terms, known.given) };
  const informed = prover.given(...facts);
  const lemmas: Formula[] = [];
  while (lemmas.length <= MAX_LEMMAS) {
    const found = smallest(informed.given(...lemmas), region, a, b, intersect(conflict, real));
    if (found.kind === "none") {
      const isProof = lemmas.length === 0 && (real.condition === TRUE || informed.excludes(conflict));
      return isProof ? found : UNDEFINED;
    }
    const lemma = found.kind === "solution" ? undefinedElsewhere(prover, region, found.values) : undefined;
    if (lemma === undefined) return found;
    lemmas.push(lemma);
  }
  return UNDEFINED;
}

/** A member of the set that a reader would have chosen: early, and if it can be, natural. */
function smallest(prover: Prover, region: Region, a: Access, b: Access, pairs: Domain): Solution {
  const counters = [
    ...loopsBetween(undefined, a.scope).map((loop) => countersOf(region, loop)[0]),
    ...loopsBetween(undefined, b.scope).map((loop) => countersOf(region, loop)[1]),
  ];
  const upTo = (limit: bigint): Formula => all(...counters.map((counter) => atLeast(limit, counter)));
  const latestIn = (values: Valuation): bigint => counters.reduce((most, k) => max(most, values.of(k)), 0n);
  const natural = areNatural(region, a, b);
  const glance = (...preferences: Formula[]): Valuation | undefined => {
    const found = prover.limitedTo(STEPS_FOR_A_PREFERENCE).find(pairs, ...preferences);
    return found.kind === "solution" ? found.values : undefined;
  };

  const inputs = region.terms
    .support([pairs.condition])
    .filter(
      ({ definition }) =>
        definition.kind === "symbol" || (definition.kind === "apply" && !definition.operator.compute),
    )
    .filter((variable) => variable.range.max !== undefined && region.isPointer?.(variable) === false);
  /** The same or a better point, with the first of the bounds on its inputs that is possible. */
  const shrunk = (values: Valuation, ...kept: Formula[]): Valuation => {
    const largest = inputs.reduce((most, { name }) => max(most, abs(values.value(name))), 0n);
    for (const bound of SMALL.filter((each) => 2n * each < largest)) {
      const smaller = glance(...kept, ...inputs.map(({ self }) => between(-bound, self, bound)));
      if (smaller !== undefined) return smaller;
    }
    return values;
  };

  // Two pointers can nearly always be placed so that the first iterations meet.
  const ideal = haveOneBase(region, a, b) ? undefined : glance(natural, upTo(1n));
  if (ideal !== undefined) return { kind: "solution", values: shrunk(ideal, natural, upTo(1n)) };
  const found = anyMember(prover, region, a, b, pairs);
  if (found.kind !== "solution") return found;
  let { values } = found;
  for (const limit of latestIn(values) > LATE ? EARLY : [])
    values = (latestIn(values) > limit ? glance(upTo(limit)) : undefined) ?? values;
  if (latestIn(values) > MAX_ITERATION) {
    const early = prover.find(pairs, upTo(MAX_ITERATION));
    return early.kind === "solution"
      ? early
      : { kind: "unknown", reason: "they were found to meet only after more iterations than can run" };
  }
  if (!values.satisfies(natural)) values = glance(natural, upTo(latestIn(values) + 16n)) ?? values;
  const kept = [values.satisfies(natural) ? natural : TRUE, upTo(latestIn(values))];
  return { kind: "solution", values: shrunk(values, ...kept) };
}

function anyMember(prover: Prover, { terms }: Region, a: Access, b: Access, pairs: Domain): Solution {
  const found = prover.find(pairs);
  if (found.kind !== "unknown" || found.outOfSteps) return found;
  const sizes = terms
    .support([a.offset, b.offset])
    .filter(({ definition, scope }) => definition.kind === "symbol" && scope === undefined);
  for (const size of sizes.length === 0 ? [] : WRAPPING_SIZES) {
    const pinned = prover.find(pairs, ...sizes.map(({ self }) => equal(self, size)));
    if (pinned.kind === "solution") return pinned;
  }
  return found;
}

/**
 * Looks for an instance that makes the run undefined on these inputs, as by leaving its array.
 * @returns That this instance is defined, for the next search to obey.
 */
function undefinedElsewhere(prover: Prover, region: Region, inputs: Valuation): Formula | undefined {
  const { terms, loop } = region;
  const isFixed = ({ scope }: Variable): boolean => scope === undefined || !isInside(scope, loop);
  let isLarge = false;
  for (const [name, value] of inputs.given) {
    const variable = abs(value) > LARGE && value !== ANCHOR ? terms.get(name) : undefined;
    isLarge ||= variable?.range.max !== undefined && region.isPointer?.(variable) !== true;
  }
  const pinned = terms.rewriter((variable) => (isFixed(variable) ? inputs.value(variable.name) : undefined));
  for (const access of region.accesses.length > MAX_ACCESSES_VERIFIED ? [] : region.accesses) {
    const { domain, extent, hasLooseDomain } = access;
    if ((extent === undefined && !isLarge) || hasLooseDomain || domain.prefixes.length > 0) continue;
    const fails = all(domain.condition, not(all(...factsOf(access))));
    const variables = terms.support([fails], (variable) => !isFixed(variable));
    if (
      variables.some(
        (variable) =>
          !isFixed(variable) &&
          (variable.definition.kind === "symbol" || variable.definition.kind === "apply"),
      )
    )
      continue;
    const here = mapForms(fails, pinned);
    if (here === FALSE) continue;
    const found = prover.withoutFacts().sample(here);
    if (found.kind !== "solution") continue;
    const instance = terms.rewriter((variable) =>
      variable.definition.kind === "counter" && !isFixed(variable)
        ? found.values.value(variable.name)
        : undefined,
    );
    return not(mapForms(fails, instance));
  }
  return undefined;
}
