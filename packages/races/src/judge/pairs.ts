// Asks of each two accesses of a team whether they can overlap in time and in memory. Accesses that differ only by a
// constant offset form a family, and two families are first asked about as wholes.

import { entryOf, groupBy, type Polynomial } from "@x/base";

import type { IrAccess } from "@x/dependence/ir";
import { all, any, atLeast, FALSE, type Formula, keyOf, less, type Variable } from "@x/domain";
import { tagsForbidRead } from "@x/effects";
import { clauseOf } from "../directives/directive";
import { enclosing } from "../lower/constructs";
import type { Site, Team } from "../model/team";
import type { Finding } from "../result";
import type { HandMadeOrder } from "./by-hand";
import type { Concurrency } from "./concurrency";
import { explainRace } from "./explain";
import { type Family, familiesOf } from "./families";
import { numbering } from "./ids";
import { Instance, type Overlap } from "./instances";
import { Ledger } from "./ledger";
import { mayBeLocal } from "./locality";
import { Question } from "./question";
import { Remedies } from "./remedies";
import { onDifferentThreads, sharesOf } from "./schedules";
import { Unifier } from "./uniform";
import type { WitnessFinder } from "./witness";

/** How many of one array's open pairs in two constructs are tried for a witness. */
const MAX_ATTEMPTS = 16;
const STEPS_WITH_FACTS = 2000;

/** Judges the pairs of accesses of one outermost team. */
export class PairJudge {
  readonly #ledger: Ledger;
  readonly #overlaps = new Map<string, readonly Overlap[]>();
  readonly #answers = new Map<Overlap, Map<string, boolean>>();
  readonly #idOf = numbering();
  readonly #unifier: Unifier;
  readonly #remedies: Remedies;

  /** @param witnesses Undefined where the model is incomplete, so that no race may be claimed. */
  constructor(
    readonly model: Team,
    readonly concurrency: Concurrency,
    readonly byHand: HandMadeOrder,
    readonly witnesses: WitnessFinder | undefined,
  ) {
    this.#ledger = new Ledger(model);
    this.#unifier = new Unifier(model, concurrency);
    this.#remedies = new Remedies(model, concurrency);
  }

  run(): Finding[] {
    const groups = groupBy(
      familiesOf(this.model),
      ({ hull: { access } }) =>
        `${access?.base} ${access?.part} ${access?.aliasClass} ${this.#idOf(access?.origin)}`,
    );
    groups.forEach((ours, index) => {
      for (const theirs of groups.slice(index)) {
        if (!this.#mayAlias(ours[0]!.hull, theirs[0]!.hull)) continue;
        ours.forEach((a, at) => {
          for (const b of ours === theirs ? theirs.slice(at) : theirs)
            if (a.hull.writes || b.hull.writes) this.#judgeFamilies(a, b);
        });
      }
    });
    return this.#ledger.findings;
  }

  #mayAlias({ access: a, copy, birth }: Site, { access: b, copy: other, birth: theirs }: Site): boolean {
    const { effects } = this.model.facts;
    if (a === undefined || b === undefined) {
      const origin = (a ?? b)?.origin;
      return origin === undefined || effects.aliasAnyRead(origin).kind === "may";
    }
    if (a.origin?.kind === "null" || b.origin?.kind === "null") return false;
    // A pointer that was there when the team started leads to nothing that the team makes.
    const { terms, loop } = this.model.region;
    const isOlder = (access: IrAccess) =>
      access.origin !== undefined && !terms.variesIn((access.direct ?? access).base, loop!);
    if ((birth === undefined) !== (theirs === undefined) && isOlder(birth === undefined ? a : b))
      return false;
    // By name, each thread reaches a copy of its own.
    const isOwn = ({ origin, instruction }: IrAccess) =>
      origin?.kind === "global" &&
      instruction.op === "call" &&
      this.model.source.program.rules.isThreadPrivate(origin);
    if ((copy?.kind === "threadprivate" && copy === other) || (isOwn(a) && isOwn(b))) return false;
    return this.model.hypotheses.view.nest.mayAlias(a, b);
  }

  #overlapsOf(a: Site, b: Site, key: string, ignoresOrder: boolean): readonly Overlap[] {
    const order = ignoresOrder ? "any" : Math.sign(a.order - b.order);
    return entryOf(this.#overlaps, `${key} ${order} ${a === b}`, () =>
      this.concurrency.overlaps(
        new Instance(this.model, a, false),
        new Instance(this.model, b, true),
        ignoresOrder,
      ),
    );
  }

  #ask(a: Site, b: Site, overlap: Overlap): Question {
    return new Question(
      new Instance(this.model, a, false),
      new Instance(this.model, b, true),
      overlap,
      this.#unifier,
    );
  }

  #judgeFamilies(ours: Family, theirs: Family): void {
    const [a, b] = [ours.hull, theirs.hull];
    if (a.isAtomic && b.isAtomic) return;
    const key = `${ours.stretch}/${theirs.stretch}`;
    // A hull stands for members in either order, and so must not pass for the same site.
    const isSingle = ours.members.length + theirs.members.length === 2;
    const overlaps = this.#overlapsOf(a, isSingle ? b : { ...b }, key, !isSingle);
    if (a.access !== undefined && b.access !== undefined) this.#noteAssumptions(ours, theirs, overlaps);
    if (overlaps.length === 0 || this.#ledger.standingOf(a, b).hasRace) return;
    if (a.access?.origin === undefined || b.access?.origin === undefined) {
      const { prover } = this.model.region;
      const domainOf = ({ instruction }: Site) =>
        this.model.region.domains.domainOf(instruction.block, this.model.loop).condition;
      const bothRun = all(domainOf(a), new Instance(this.model, b, true).holds(domainOf(b)));
      if (
        this.#ledger.standingOf(a, b).doubt === undefined &&
        overlaps.some(({ may }) => !prover.excludes(bothRun, may))
      )
        this.#ledger.doubt(a, b, "call");
      return;
    }
    if (this.model.region.prover.budget.exhausted) {
      if (this.#ledger.standingOf(a, b).doubt === undefined)
        this.#ledger.doubt(ours.members[0]!, theirs.members[0]!, "budget");
      return;
    }
    if (!isSingle && overlaps.every((overlap) => this.#isEmpty(this.#ask(a, b, overlap)))) return;
    const tried = new Set<string>();
    ours.members.forEach((x, at) => {
      for (const y of ours === theirs ? theirs.members.slice(at) : theirs.members) {
        const gap = `${x.access!.offset.constantTerm - y.access!.offset.constantTerm} ${x.access!.bytes} ${y.access!.bytes} ${Math.sign(x.order - y.order)}`;
        if (tried.has(gap)) continue;
        tried.add(gap);
        for (const overlap of this.#overlapsOf(x, y, key, false)) this.#judge(x, y, overlap);
      }
    });
  }

  #isEmpty(question: Question): boolean {
    const { meets, overlap, accesses } = question;
    if (meets === FALSE) return true;
    const key = `${this.#idOf(accesses[0].domain)} ${this.#idOf(accesses[1].domain)} ${keyOf(meets)}`;
    return entryOf(
      entryOf(this.#answers, overlap, () => new Map()),
      key,
      () => {
        const { prover } = this.model.region;
        const { pairs } = question;
        if (prover.excludes(pairs)) return true;
        const lemmas = this.#quotientLemmas(pairs.condition);
        return lemmas.length > 0 && prover.excludes(pairs, ...lemmas);
      },
    );
  }

  /** Division by a positive number is monotonic, which is why `t * n / threads` divides the work. */
  #quotientLemmas(formula: Formula): Formula[] {
    const quotients = this.model.region.terms
      .support([formula])
      .filter(({ definition }) => definition.kind === "quotient");
    const operandsOf = ({ definition }: Variable) =>
      ("operands" in definition ? definition.operands : []) as readonly [Polynomial, Polynomial];
    return quotients.slice(0, 8).flatMap((x, _, some) =>
      some.flatMap((y) => {
        const [[top, divisor], [other, theirs]] = [operandsOf(x), operandsOf(y)];
        return x === y || !divisor.equals(theirs)
          ? []
          : any(less(divisor, 1n), less(other, top), atLeast(y.self, x.self));
      }),
    );
  }

  #judge(a: Site, b: Site, overlap: Overlap): void {
    const { model } = this;
    const { prover } = model.region;
    const standing = this.#ledger.standingOf(a, b);
    if (standing.hasRace || standing.attempts >= MAX_ATTEMPTS) return;
    const question = this.#ask(a, b, overlap);
    if (this.#isEmpty(question) || this.#isRuledOutByTypes(question)) return;
    const { facts, pairs, haveOneBase } = question;
    if (
      haveOneBase &&
      facts.length > 0 &&
      prover
        .given(...facts)
        .limitedTo(STEPS_WITH_FACTS)
        .excludes(pairs)
    )
      return;
    if (haveOneBase && this.#remedies.refutes(question)) return;
    if (
      !haveOneBase &&
      question.haveCommonBases &&
      !question.accesses[0].base.equals(question.accesses[1].base)
    ) {
      this.#ledger.requireDistinct(a, b);
      return;
    }
    if (mayBeLocal(question)) {
      this.#ledger.doubt(a, b, "locality");
      return;
    }
    const mayBeOrdered = this.byHand.mayOrder(a, b);
    const isRace = (usesInputs: boolean): boolean => {
      const witness = mayBeOrdered ? undefined : this.witnesses?.find(question, usesInputs);
      if (witness !== undefined) this.#ledger.race(a, b, explainRace(question, witness, this.concurrency));
      return standing.hasRace;
    };
    if (isRace(false)) return;
    if (haveOneBase) {
      if (this.#needsStaticSchedule(question)) return;
      const remedies = this.#remedies.checks(question) ?? this.#remedies.facts(question);
      for (const requirement of remedies ?? [])
        this.#ledger.require(
          a,
          b,
          requirement,
          requirement.kind === "check"
            ? keyOf(requirement.condition)
            : `${requirement.fact} ${this.#idOf(requirement)}`,
        );
      if (remedies !== undefined || isRace(true)) return;
    }
    standing.attempts++;
    const isIndexed = model.region.terms
      .support([question.meets])
      .some(({ definition }) => definition.kind === "apply" || definition.kind === "symbol");
    const isOpaque = question.accesses.some(({ isUncertain }) => isUncertain) || isIndexed;
    this.#ledger.doubt(
      a,
      b,
      prover.budget.exhausted
        ? "budget"
        : !haveOneBase
          ? "alias"
          : mayBeOrdered
            ? "by-hand"
            : isOpaque
              ? "subscript"
              : "undecided",
    );
  }

  /** Every thread reads such a place again and again, so a write of another type there would soon be read. */
  #isRuledOutByTypes({ accesses, haveOneBase, model }: Question): boolean {
    const [write, read] = accesses[0].kind === "write" ? accesses : [accesses[1], accesses[0]];
    const isFixed = !model.region.terms.variesIn(read.base.plus(read.offset), model.region.loop!);
    return !haveOneBase && read.kind === "read" && isFixed && tagsForbidRead(write, read);
  }

  /** Every common implementation runs a loop without a schedule as `schedule(static)`, but none need. */
  #needsStaticSchedule(question: Question): boolean {
    const { a, b, overlap } = question;
    const loops = [a, b]
      .flatMap((each) => sharesOf(each, overlap.construct))
      .filter(({ kind, directive }) => kind === "iteration" && !clauseOf(directive, "schedule"));
    if (overlap.kind !== "threads" || loops.length === 0) return false;
    const isStatic = question.of(onDifferentThreads(a, b, overlap.construct, true));
    const isElsewhere = enclosing(a.site.construct, "iteration") !== enclosing(b.site.construct, "iteration");
    const isEnough = this.model.region.prover.excludes(question.pairs, isStatic);
    const checks = isEnough
      ? []
      : isElsewhere && loops.length > 1
        ? this.#remedies.checks(question, isStatic)
        : undefined;
    // The checks may do without the schedule.
    if (
      checks === undefined ||
      (!isEnough &&
        this.model.region.prover.excludes(question.pairs, ...checks.map(({ condition }) => condition)))
    )
      return false;
    for (const check of checks) this.#ledger.require(a.site, b.site, check, keyOf(check.condition));
    for (const { directive } of loops)
      this.#ledger.require(a.site, b.site, { kind: "schedule" }, `schedule ${directive.id}`, {
        kind: "static-schedule",
        directive,
      });
    return true;
  }

  /** The model takes some loads to be unchanged, and the rows of some tables to be separate. */
  #noteAssumptions(ours: Family, theirs: Family, overlaps: readonly Overlap[]): void {
    const { region, hypotheses, root, constructs } = this.model;
    const [write, other] = ours.hull.writes
      ? [ours.members[0]!, theirs.members[0]!]
      : [theirs.members[0]!, ours.members[0]!];
    const [written, read] = [write.access!, other.access!];
    if (
      root.level === "serial" &&
      constructs.every(({ kind, spawns }) => spawns === undefined && kind !== "task") &&
      constructs.filter(({ kind }) => kind === "team").length === 1
    )
      return;
    if (
      read.isAssumedStable &&
      !written.base.equals(read.base) &&
      region.threatens(written.direct ?? written, read.direct ?? read)
    ) {
      const areFixed = [written, read].every(({ base }) => !region.terms.variesIn(base, region.loop!));
      if (areFixed) this.#ledger.requireDistinct(write, other);
      else this.#ledger.doubt(write, other, "alias");
    }
    const table =
      overlaps.length === 0
        ? undefined
        : hypotheses.view.assumed.find(({ root }) => root.equals(written.base));
    if (table !== undefined)
      this.#ledger.require(write, other, hypotheses.factOfTable(table), `rows ${table.root}`);
  }
}
