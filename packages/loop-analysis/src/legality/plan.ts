import { InputError } from "@x/base";
import type { Local, Module } from "@x/ir";
import {
  type Moment,
  Plan,
  parseTransformation,
  scheduledStatements,
  type Transformation,
} from "@x/polyhedral-validate";
import type { ProgramAccess } from "@x/polyhedral-validate/ir";
import { analyzeLoop } from "../analyze";
import { Findings } from "../findings";
import type { ModuleOptions } from "../functions";
import type { LoopAnalysis, Reason } from "../result";
import { type LocatedLoop, LoopIndex } from "./locate";
import { type OrderAnalysis, RulingFindings, storageOfLocal, undecided } from "./ruling";
import {
  derivedScalars,
  isMisplaced,
  liveCounters,
  scratchScalars,
  secondaryInductions,
  storedBack,
} from "./scalars";
import { findParameter, type Subject, subjectOf } from "./subject";

/** One iteration of a loop's body. */
export interface Instance {
  /** The innermost loop's id. */
  readonly loop: string;
  /** Counted from 0, for that loop and all those around it, outermost first. */
  readonly iterations: readonly bigint[];
  /** Chooses the statement. By default it is the first directly in the loop. */
  readonly line?: number;
  /** Chooses it by its name instead, such as `S12_2`. */
  readonly statement?: string;
}

/** Whether some transformations may be made. */
export interface LegalityAnalysis {
  /** For `parallel` alone it is the loop's own verdict, which also knows when each thread can have a copy of an array. */
  readonly answer: OrderAnalysis | LoopAnalysis;
  /** Scratch scalars, declared outside a loop whose iterations now overlap. Each iteration needs its own. */
  readonly private: readonly Local[];
  /** Variables that must be computed anew where they are used. */
  readonly recomputed: readonly Local[];
  /** For a `vectorize` without a width: the largest that is safe. */
  readonly maxWidth?: bigint | "unlimited";
}

/** Those after which a counter may end with another value, if only because its loop is not entered. */
const RENUMBERING: ReadonlySet<Transformation["kind"]> = new Set([
  "reverse",
  "skew",
  "shift",
  "interchange",
  "permute",
  "tile",
  "fuse",
  "schedule",
]);
const OVERLAPPING: ReadonlySet<Transformation["kind"]> = new Set(["parallel", "vectorize", "unroll-and-jam"]);

/** Splits `12.tile` into the loop that the user wrote and what transformations have added to its name. */
function splitName(name: string): [written: string, suffix: string] {
  const [, written = name, suffix = ""] = /^(.*#\d+|\d+(?::\d+)?)((?:\.\w+)*)$/s.exec(name) ?? [];
  return [written, suffix];
}

/** Transformations that fit their loops. */
export class TransformedLoops {
  /** With each loop named by its id. */
  readonly steps: readonly Transformation[];
  /** For each step, the loops of the source that it names. */
  readonly #named: readonly (readonly LocatedLoop[])[];
  /** Those of all steps, in source order. */
  readonly named: readonly LocatedLoop[];
  /** The first loop that is transformed. A check is valid just before it. */
  readonly first: LocatedLoop;
  readonly #state: Reason | { subject: Subject; findings: RulingFindings; plan: Plan<ProgramAccess> };

  constructor(
    readonly index: LoopIndex,
    readonly texts: readonly string[],
  ) {
    const parsed = texts.map(parseTransformation);
    this.#named = parsed.map((step) =>
      step.kind === "schedule"
        ? scheduledStatements(step.text).map((statement) => index.nestOf(statement))
        : step.loops.map((name) => index.find(splitName(name)[0])),
    );
    this.steps = parsed.map((step, at) => {
      const loops = step.loops.map(
        (name, position) => this.#named[at]![position]!.heading.id + splitName(name)[1],
      );
      if (step.kind !== "distribute") return { ...step, loops } as Transformation;
      const own = index.loopsOf(this.#named[at]![0]!.facts.prepared.body.function);
      const inner = (place: string) =>
        own.find(
          ({ heading }) => `${heading.line}` === place && heading.parent === this.#named[at]![0]!.heading.id,
        );
      return {
        ...step,
        loops: [loops[0]!],
        before: step.before.map((place) => inner(place)?.heading.id ?? place),
      };
    });
    const named = new Set(this.#named.flat());
    const loops = index.all.filter((loop) => named.has(loop));
    if (loops[0] === undefined) throw index.error("no loop is transformed");
    if (loops.some(({ facts }) => facts !== loops[0]!.facts))
      throw index.error("these loops are not in one function", loops);
    this.named = loops;
    this.first = loops[0];
    const subject = subjectOf(index, loops);
    this.#state = "program" in subject ? this.#plan(subject) : subject;
  }

  /** The model of the loops. Undefined if there is none. */
  get subject(): Subject | undefined {
    return "plan" in this.#state ? this.#state.subject : undefined;
  }

  check(): LegalityAnalysis {
    const state = this.#state;
    if (!("plan" in state)) return { answer: undecided(state), private: [], recomputed: [] };
    const { subject, findings, plan } = state;
    const overlapping = this.#namedBy((kind) => OVERLAPPING.has(kind));
    const split = this.#namedBy((kind) => kind === "distribute");
    const scalars = {
      private: scratchScalars(subject.program, overlapping.map(subject.loopOf)),
      recomputed: [
        ...new Set([
          ...secondaryInductions(subject.program),
          ...derivedScalars(subject.program, split.map(subject.loopOf)),
        ]),
      ],
    };
    if (this.steps.length === 1 && this.steps[0]!.kind === "parallel")
      return { answer: analyzeLoop(this.first.facts, this.first, this.index.options), ...scalars };
    const ruling = plan.rule();
    const answer = this.#withoutLostUpdates(subject, findings.complete(ruling, plan.judge));
    return { answer: this.#withLastCounters(subject, answer), ...scalars, maxWidth: ruling.maxWidth };
  }

  /**
   * When an instance runs in the new order. Undefined if it is outside the transformed loops, or the order is not known.
   * @param parameters By the names of the subject's variables.
   */
  timeOf(
    { loop, iterations, line, statement: name }: Instance,
    parameters: ReadonlyMap<string, bigint>,
  ): Moment | undefined {
    if (!("plan" in this.#state)) return undefined;
    const { subject, plan } = this.#state;
    const { program } = subject;
    const { symbols } = program.region.domains;
    const written = this.index.loopsOf(this.first.facts.prepared.body.function);
    const values = new Map(parameters);
    for (let at = written.find(({ heading }) => heading.id === loop); at?.loop !== undefined; ) {
      const { depth, parent } = at.heading;
      values.set(symbols.scopeOf(subject.loopOf(at)).counter, iterations[depth - 1] ?? 0n);
      at = written.find(({ heading }) => heading.id === parent);
    }
    const scope = program.loops.find(({ name }) => name === loop)?.scope;
    const own = program.statements.filter((statement) => statement.scope === scope);
    const statement =
      name === undefined
        ? (own.find((each) => each.line === line) ?? own[0])
        : program.statements.find((each) => each.name === name);
    return statement && plan.momentOf(statement, values);
  }

  /** A counter that is read after its loop must be given the value with which the original loop ends. */
  #withLastCounters({ program, loopOf }: Subject, answer: OrderAnalysis): OrderAnalysis {
    if (answer.legality !== "legal" && answer.legality !== "conditional") return answer;
    const live = liveCounters(program, this.#namedBy((kind) => RENUMBERING.has(kind)).map(loopOf));
    const copies = live.map((local) => ({
      kind: "private" as const,
      last: true,
      storage: storageOfLocal(local),
    }));
    return copies.length === 0
      ? answer
      : { ...answer, legality: "conditional", requires: [...answer.requires, ...copies] };
  }

  #withoutLostUpdates({ program, loopOf }: Subject, answer: OrderAnalysis): OrderAnalysis {
    if (answer.legality !== "legal" && answer.legality !== "conditional") return answer;
    const covered = answer.requires.flatMap((need) =>
      "storage" in need && "local" in need.storage ? [need.storage.local] : [],
    );
    const lost = storedBack(program, this.#namedBy((kind) => kind === "parallel").map(loopOf)).find(
      (local) => !covered.includes(local),
    );
    if (lost === undefined) return answer;
    return undecided({
      cause: "lost-update",
      scalar: storageOfLocal(lost),
      position: this.first.places.start,
    });
  }

  /** The loops that some kinds of step name. */
  #namedBy(isWanted: (kind: Transformation["kind"]) => boolean): LocatedLoop[] {
    return this.#named.filter((_, at) => isWanted(this.steps[at]!.kind)).flat();
  }

  #plan(subject: Subject): { subject: Subject; findings: RulingFindings; plan: Plan<ProgramAccess> } {
    const { program, context } = subject;
    const findings = new RulingFindings(program, new Findings(context));
    const split = this.#namedBy((kind) => kind === "distribute").map(subject.loopOf);
    const lines = new Map(this.index.all.map(({ heading }) => [heading.id, heading.line]));
    const plan = new Plan<ProgramAccess>({ ...program, canState: context.checks.canState }, this.steps, {
      prover: program.region.prover,
      isRealistic: (reversal, values) =>
        !isMisplaced(program, split, reversal.source.cell?.local) &&
        findings.witness(reversal, values) !== undefined,
      parameter: (name) => findParameter(subject, name),
      label: (name) => (lines.has(name) ? `${name} (line ${lines.get(name)})` : name),
    });
    return { subject, findings, plan };
  }
}

/**
 * Prepares transformations of a module's loops, such as `interchange(12,13)`, which apply in the order given.
 * Throws `InputError`, which lists the loops, if one is malformed or doesn't fit.
 */
export function transformLoops(
  module: Module,
  transformations: readonly string[],
  options: ModuleOptions = {},
): TransformedLoops {
  try {
    return new TransformedLoops(new LoopIndex(module, options), transformations);
  } catch (error) {
    throw error instanceof InputError
      ? new InputError({ ...error.diagnostic, file: error.diagnostic.file ?? options.file })
      : error;
  }
}
