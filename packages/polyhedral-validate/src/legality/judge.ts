import { groupBy } from "@x/base";
import type { DependenceKind, Doubt, RunTimeCheck, Update } from "@x/dependence";
import { Spans } from "@x/dependence";
import {
  CheckFinder,
  collisions,
  countersOf,
  dependenceKind,
  factsOfPair,
  findWitness,
  haveOneBase,
  isBetweenUpdates,
  loopsBetween,
  obscureVariables,
  second,
} from "@x/dependence/internal";
import {
  all,
  conjuncts,
  type Domain,
  equal,
  FALSE,
  type Formula,
  intersect,
  type Prover,
  rewriteDomain,
  type Valuation,
} from "@x/domain";
import { loopsAround, type Program, type Statement, type StatementAccess, variableOf } from "../program";
import type { Timetable } from "../transform/timetable";
import { LongRuns } from "./long-runs";
import { reversal, sameData } from "./reversal";

/** What makes a reversal harmless. `private`: each iteration has its own scalar, and the last one's is kept. */
export type Remedy = RunTimeCheck | ({ readonly kind: "reduction" } & Update) | { readonly kind: "private" };

/** A dependence whose sink would no longer be sure to run after its source. */
export interface Reversal<A extends StatementAccess = StatementAccess> {
  readonly kind: DependenceKind;
  readonly source: A;
  readonly sink: A;
  /** The pairs of instances that conflict and are reversed. */
  readonly pairs: Domain;
  readonly witness?: Valuation;
  readonly remedy?: Remedy;
}

/** What stands against a new order. It is legal if all of this is empty. */
export interface Judgement<A extends StatementAccess = StatementAccess> {
  /** One that has no remedy and was shown to occur. Nothing else is looked for then. */
  readonly violation?: Reversal<A>;
  /** Those with a remedy. */
  readonly remedied: readonly Reversal<A>[];
  /** Conditions that together stand for all the checks among the remedies. */
  readonly checks: readonly Formula[];
  /** An access to each temporary that is now needed after its iteration has ended. */
  readonly expanded: readonly A[];
  readonly doubts: readonly Doubt<A>[];
  /** Opaque statements that would be moved. */
  readonly obstacles: readonly Statement<A>[];
}

/** Rejects a witness that no real input gives. */
export type Realism<A extends StatementAccess> = (reversal: Reversal<A>, witness: Valuation) => boolean;

/** Of the reversals between two arrays, this many are tried for a witness. */
const MAX_EXAMPLES = 8;

function arraysOf({ source, sink }: Pick<Reversal, "source" | "sink">): string {
  return [`${source.base}`, `${sink.base}`].sort().join();
}

/** Judges new orders of one program. A new order is legal iff it keeps every pair of conflicting instances in order. */
export class Judge<A extends StatementAccess> {
  readonly #feasible: LongRuns;
  readonly #spans: Spans;

  constructor(
    readonly program: Program<A>,
    readonly prover: Prover,
    readonly isRealistic: Realism<A> = () => true,
  ) {
    this.#feasible = new LongRuns(program, prover);
    this.#spans = new Spans(program, prover);
  }

  /** Stops at the first violation that it can show. */
  judge(timetable: Timetable): Judgement<A> {
    const { program, prover } = this;
    const expanded = this.#expanded(timetable);
    const finder = new CheckFinder(program, prover, this.#feasible);
    const [remedied, doubts]: [Reversal<A>[], Doubt<A>[]] = [[], []];
    const refuted = (violation: Reversal<A>): Judgement<A> => ({
      violation,
      remedied: [],
      checks: [],
      expanded: [],
      doubts: [],
      obstacles: [],
    });
    const aliased: Reversal<A>[] = [];
    for (const found of this.#reversals(timetable)) {
      if (prover.budget.exhausted) {
        doubts.push({
          ...found,
          cause: "budget",
          detail: `reached the limit of ${prover.budget.limit} solver steps`,
        });
        break;
      }
      if (!haveOneBase(program, found.source, found.sink)) {
        aliased.push(found);
        continue;
      }
      const remedy = this.#remedy(found, finder, expanded.length === 0);
      const shown = remedy === undefined ? this.#show(found) : undefined;
      if (remedy !== undefined) remedied.push({ ...found, remedy });
      else if (shown !== undefined && "cause" in shown) doubts.push(shown);
      else if (shown !== undefined) return refuted(shown);
    }
    const checks = this.#combine(remedied);
    const failed =
      checks === undefined
        ? groupBy(
            remedied.filter(({ remedy }) => remedy!.kind === "check"),
            arraysOf,
          )
        : [];
    for (const group of groupBy([...aliased, ...this.#threatsToBounds()], arraysOf)) {
      const remedy = this.#apart(group);
      if (remedy === undefined) failed.push(group);
      else {
        remedied.push(...group.map((found) => ({ ...found, remedy })));
        checks?.push(remedy.condition);
      }
    }
    for (const group of failed) {
      const violation = this.example(group);
      if (violation !== undefined) return refuted({ ...violation, remedy: undefined });
      doubts.push({
        ...group[0]!,
        cause: haveOneBase(program, group[0]!.source, group[0]!.sink) ? "undecided" : "alias",
      });
    }
    return { remedied, checks: checks ?? [], expanded, doubts, obstacles: this.#obstacles(timetable) };
  }

  /** The first of these that can be shown to occur, with its witness. */
  example(reversals: readonly Reversal<A>[]): Reversal<A> | undefined {
    for (const found of reversals.slice(0, MAX_EXAMPLES)) {
      const shown = this.#show(found);
      if (shown !== undefined && !("cause" in shown)) return shown;
    }
    return undefined;
  }

  /** Those that were not proved impossible. Flow dependences come first, because they explain best. */
  *#reversals(timetable: Timetable): Generator<Reversal<A>> {
    const { program, prover } = this;
    const steps = program.statements.flatMap((statement) =>
      statement.accesses.map((access) => ({ statement, order: access.order, access })),
    );
    const [reads, writes] = ["read", "write"].map((kind) =>
      steps.filter(({ access }) => access.kind === kind),
    );
    for (const [sources, sinks] of [
      [writes, reads],
      [reads, writes],
      [writes, writes],
    ]) {
      for (const a of sources!) {
        for (const b of sinks!) {
          const [source, sink] = [a.access, b.access];
          const kind = dependenceKind(source, sink);
          if (!program.mayAlias(source, sink) || program.forbids?.(source, sink)) continue;
          if (source.role === "control" && kind !== "flow") continue;
          const reversed = reversal(program, timetable, a, b);
          if (reversed === FALSE) continue;
          const meeting = collisions(program, source, sink);
          const pairs = intersect(meeting, sameData(program, [meeting.condition, reversed]), reversed);
          if (!prover.given(...factsOfPair(program, source, sink)).excludes(pairs))
            yield { kind, source, sink, pairs };
        }
      }
    }
  }

  /** Bounds and subscripts were read on the assumption that no write changes them, whatever the order. */
  #threatsToBounds(): Reversal<A>[] {
    const { program } = this;
    return program.accesses
      .filter(({ isAssumedStable }) => isAssumedStable)
      .flatMap((sink) =>
        program.accesses
          .filter((source) => source.kind === "write" && !source.base.equals(sink.base))
          .filter((source) => program.mayAlias(source, sink) && !program.forbids?.(source, sink))
          .map((source) => ({ kind: "flow" as const, source, sink, pairs: intersect(FALSE) })),
      );
  }

  /** @param areUpdatesWhole No temporary can carry a running value from its read to a distant write. */
  #remedy(found: Reversal<A>, finder: CheckFinder, areUpdatesWhole: boolean): Remedy | undefined {
    const { program, prover } = this;
    const { source, sink, pairs } = found;
    const { privateIn } = source;
    if (privateIn !== undefined && privateIn === sink.privateIn) {
      const oneIteration = loopsBetween(program.loop, privateIn).map((loop) =>
        equal(...countersOf(program, loop)),
      );
      if (prover.excludes(pairs, ...oneIteration)) return { kind: "private" };
    }
    if (areUpdatesWhole && isBetweenUpdates(found) && source.offset.equals(sink.offset)) {
      const check =
        source.role === undefined && source.offset.degree > 1
          ? finder.checkFor({ source, sink, pairs })
          : undefined;
      return check ?? { kind: "reduction", ...source.update! };
    }
    const check = source.role === undefined ? finder.checkFor({ source, sink, pairs }) : undefined;
    return (
      check ??
      (areUpdatesWhole && isBetweenUpdates(found) ? { kind: "reduction", ...source.update! } : undefined)
    );
  }

  /** Undefined if only executions with undefined behaviour have it. */
  #show(found: Reversal<A>): Reversal<A> | Doubt<A> | undefined {
    const { program, prover } = this;
    const { source, sink, pairs } = found;
    if (pairs.condition === FALSE) return undefined;
    if ([source, sink].some(({ isUncertain, bytes }) => isUncertain || bytes === undefined))
      return { source, sink, cause: "uncertain" };
    const variables = [source, sink].flatMap(({ scope }) => loopsAround(program, scope!).map(variableOf));
    const hasObscureLoop = program.terms
      .support(variables)
      .some((variable) => program.isInput?.(variable) === false);
    if (obscureVariables(program, source, sink).length > 0) return { source, sink, cause: "subscript" };
    if (hasObscureLoop)
      return { source, sink, cause: "undecided", detail: "a loop starts at a value that depends on data" };
    const point = findWitness(prover, program, source, sink, pairs);
    if (point.kind === "none") return undefined;
    if (point.kind === "unknown")
      return { source, sink, cause: point.outOfSteps ? "budget" : "undecided", detail: point.reason };
    return this.isRealistic(found, point.values)
      ? { ...found, witness: point.values }
      : { source, sink, cause: "undecided", detail: "no input was found on which they meet" };
  }

  /** Precondition: all are between the same two bases. */
  #apart(group: readonly Reversal<A>[]): RunTimeCheck | undefined {
    const involved = [...new Set(group.flatMap(({ source, sink }) => [source, sink]))];
    const these = involved.filter(({ base }) => base.equals(involved[0]!.base));
    const those = involved.filter((access) => !these.includes(access));
    const condition = those.length === 0 ? undefined : this.#spans.apart(these, those);
    return condition === undefined || this.program.canState?.(condition) === false
      ? undefined
      : { kind: "check", condition };
  }

  /** The conjuncts of the checks, less those that the others imply. Undefined if together they stop the loops. */
  #combine(remedied: readonly Reversal<A>[]): Formula[] | undefined {
    const checked = remedied.flatMap(({ remedy, source, sink }) =>
      remedy?.kind === "check" ? [{ ...remedy, source, sink }] : [],
    );
    const parts = conjuncts(all(...checked.map(({ condition }) => condition)));
    const strict = checked.filter(({ isDeclared }) => !isDeclared);
    const leavesRoom = ({ source, sink, isDeclared }: (typeof checked)[number]): boolean =>
      this.prover.admits(
        this.#feasible.ordinaryRun(source, sink, isDeclared ? 2n : this.#feasible.longest),
        ...(isDeclared ? parts : strict.map(({ condition }) => condition)),
      );
    if (parts.length > 1 && !checked.slice(0, MAX_EXAMPLES).every(leavesRoom)) return undefined;
    return parts.reduce(
      (kept, part) => {
        const others = kept.filter((other) => other !== part);
        return this.prover.proves(part, all(...others)) ? others : kept;
      },
      [...parts],
    );
  }

  #expanded(timetable: Timetable): A[] {
    const uses = this.program.statements.flatMap((statement) =>
      statement.accesses.flatMap((access) => (access.temporary === undefined ? [] : [{ statement, access }])),
    );
    return groupBy(uses, ({ access }) => `${access.base}`).flatMap((group) => {
      const statements = [...new Set(group.map(({ statement }) => statement))];
      const { access } = group[0]!;
      return timetable.keepsTogether(statements, access.temporary!.home) ? [] : [access];
    });
  }

  #obstacles(timetable: Timetable): Statement<A>[] {
    const { program, prover } = this;
    const swaps = (a: Statement, b: Statement): boolean =>
      !prover.excludes(
        a.domain,
        rewriteDomain(b.domain, second(program)),
        // Within a vector, all of one lane's call may follow the start of the next lane's.
        reversal(
          program,
          timetable,
          { statement: a, order: a === b ? a.order + 1 : a.order },
          { statement: b, order: b.order },
        ),
      );
    return program.statements.filter(
      (opaque) =>
        opaque.isOpaque && program.statements.some((other) => swaps(opaque, other) || swaps(other, opaque)),
    );
  }
}
