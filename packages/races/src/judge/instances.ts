import type { Polynomial } from "@x/base";
import type { IrAccess } from "@x/dependence/ir";
import { all, any, equal, type Formula, mapForms, not, type Rewrite, TRUE } from "@x/domain";
import type { Loop } from "@x/ir";
import type { Construct } from "../lower/constructs";
import type { Site, Team } from "../model/team";

/** One execution of a site. In a question about two, the second has the primed variables. */
export class Instance {
  readonly of: Rewrite;

  constructor(
    readonly team: Team,
    readonly site: Site,
    readonly isSecond: boolean,
  ) {
    this.of = isSecond ? team.region.terms.secondIteration(team.region.loop) : (value) => value;
  }

  holds(formula: Formula): Formula {
    return mapForms(formula, this.of);
  }

  counter(loop: Loop): Polynomial {
    return this.of(this.team.counterOf(loop));
  }

  /** An integer that a construct around it was given. */
  value(construct: Construct, name: string): Polynomial | undefined {
    const value = this.team.valueOf(construct, name);
    return value && this.of(value);
  }
}

/** Two bounds on when something happens: it does only if `may` holds, and it can if `must` does. */
export interface Bounds {
  readonly may: Formula;
  readonly must: Formula;
}

export const ALWAYS: Bounds = { may: TRUE, must: TRUE };

export function exactly(formula: Formula): Bounds {
  return { may: formula, must: formula };
}

export function both(...parts: readonly Bounds[]): Bounds {
  return { may: all(...parts.map(({ may }) => may)), must: all(...parts.map(({ must }) => must)) };
}

/** One way in which two instances can run at the same time. */
export interface Overlap extends Bounds {
  readonly kind: "threads" | "tasks" | "lanes";
  /** The team, or the iteration of the SIMD loop. */
  readonly construct: Construct;
  /** The loops in which the two are at one iteration of one thread, and so see the same values. */
  readonly shared: readonly Loop[];
  /** The loops in which they are at the same iteration on different threads. */
  readonly inStep: readonly Loop[];
}

export function differ(a: Polynomial, b: Polynomial): Formula {
  return not(equal(a, b));
}

export function atSameIteration(a: Instance, b: Instance, loops: readonly Loop[]): Formula {
  return all(...loops.map((loop) => equal(a.counter(loop), b.counter(loop))));
}

export function commonLoops({ site: a }: Instance, { site: b }: Instance): Loop[] {
  return a.loops.filter((loop, depth) => loop === b.loops[depth]);
}

/** When two locks, or two items of `depend` clauses, are not the same storage. */
export function areApart(
  a: Instance,
  ours: IrAccess | undefined,
  b: Instance,
  theirs: IrAccess | undefined,
): Bounds {
  const { team } = a;
  if (ours?.origin === undefined || theirs?.origin === undefined) return { may: TRUE, must: any() };
  if (
    ours.origin !== theirs.origin &&
    team.facts.effects.alias(ours.origin, theirs.origin).kind === "disjoint"
  )
    return ALWAYS;
  const births = ours.origin === theirs.origin ? team.loopsTo(team.birthOf(ours.origin)) : [];
  const may = any(
    differ(a.of(ours.base.plus(ours.offset)), b.of(theirs.base.plus(theirs.offset))),
    not(atSameIteration(a, b, births)),
  );
  return { may, must: a.of(ours.base).equals(b.of(theirs.base)) ? may : any() };
}
