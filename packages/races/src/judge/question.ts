import type { Polynomial } from "@x/base";
import { factsOfPair, sharesByte } from "@x/dependence/internal";
import type { IrAccess } from "@x/dependence/ir";
import {
  all,
  type Domain,
  type Formula,
  intersect,
  mapForms,
  type Rewrite,
  rewriteDomain,
  TRUE,
} from "@x/domain";
import type { Team } from "../model/team";
import { atSameIteration, type Instance, type Overlap } from "./instances";
import type { Unifier } from "./uniform";

/** Can these two instances, overlapping in this way, touch the same byte? What they share has one name in it. */
export class Question {
  readonly model: Team;
  readonly accesses: readonly [IrAccess, IrAccess];
  readonly unify: Rewrite;
  /** Whether their offsets decide. */
  readonly haveOneBase: boolean;
  /** Whether each base is the same for all threads. */
  readonly haveCommonBases: boolean;
  /** Both run. */
  readonly domain: Domain;
  /** They share a byte of one object. */
  readonly meets: Formula;
  /** The variables for loads that both threads see one value of. */
  readonly settled: ReadonlySet<string>;

  constructor(
    readonly a: Instance,
    readonly b: Instance,
    readonly overlap: Overlap,
    unifier: Unifier,
  ) {
    const model = a.team;
    const [ours, theirs] = [a.site.access!, b.site.access!];
    this.model = model;
    this.accesses = [ours, theirs];
    const isOneObject = ours.origin !== undefined && ours.origin === theirs.origin && ours.rows === undefined;
    const isOwnName = isOneObject && model.facts.effects.objectsOf(ours.origin!)[0]!.value === ours.origin;
    const sameObject = isOwnName ? atSameIteration(a, b, model.loopsTo(a.site.birth)) : TRUE;
    const domain = intersect(ours.domain, rewriteDomain(theirs.domain, b.of));
    const meets = sharesByte(model.region, ours, theirs);
    const bases: Polynomial[] = [ours.base, b.of(ours.base), theirs.base, b.of(theirs.base)];
    const { rewrite, settled } = unifier.unify(a, b, overlap, [
      domain.condition,
      meets,
      overlap.may,
      overlap.must,
      ...bases,
    ]);
    const [x, otherX, y, otherY] = bases.map(rewrite) as [Polynomial, Polynomial, Polynomial, Polynomial];
    this.unify = rewrite;
    this.settled = settled;
    this.haveOneBase = x.equals(otherY);
    this.haveCommonBases =
      (x.equals(otherX) || unifier.isSettled(ours.base, a, overlap)) &&
      (y.equals(otherY) || unifier.isSettled(theirs.base, b, overlap));
    this.domain = rewriteDomain(domain, rewrite);
    this.meets = this.of(all(meets, sameObject));
  }

  of(formula: Formula): Formula {
    return mapForms(formula, this.unify);
  }

  /** The pairs of instances that may race. The helpers of `@x/dependence` still use both names of a shared counter. */
  get pairs(): Domain {
    const { a, b, overlap } = this;
    return intersect(
      this.meets,
      this.domain,
      this.of(overlap.may),
      atSameIteration(a, b, [...overlap.shared, ...overlap.inStep]),
    );
  }

  /** What holds of the two in a defined execution. */
  get facts(): Formula[] {
    return factsOfPair(this.model.region, ...this.accesses).map((fact) => this.of(fact));
  }
}
