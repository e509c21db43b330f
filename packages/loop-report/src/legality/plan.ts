import { InputError } from "@x/base";
import type { Module } from "@x/ir";
import {
  type Moment,
  Plan,
  parseTransformation,
  scheduledStatements,
  type Transformation,
} from "@x/polyhedral-validate";
import type { ProgramAccess } from "@x/polyhedral-validate/ir";
import type { AnalyzeOptions } from "../analyze";
import { examineLoop } from "../loop";
import type { Reason } from "../report";
import { type LegalityFindings, RulingWriter, undecided } from "./findings";
import { type LocatedLoop, LoopIndex } from "./locate";
import type { Instance, LegalityReport } from "./report";
import { derivedScalars, isMisplaced, scratchScalars, secondaryInductions, storedBack } from "./scalars";
import { functionOf, type Subject, subjectOf } from "./subject";

/** Transformations that fit their loops. */
export interface TransformationPlan {
  check(): LegalityReport;
  /**
   * When an instance runs in the new order. Undefined if it is outside the transformed loops, or the order is not known.
   * @param parameters By their names in the source.
   */
  timeOf(instance: Instance, parameters?: Readonly<Record<string, bigint>>): Moment | undefined;
}

const LEGALITY = {
  parallel: "legal",
  conditional: "conditional",
  carried: "illegal",
  unknown: "unknown",
} as const;
const OVERLAPPING: ReadonlySet<Transformation["kind"]> = new Set(["parallel", "vectorize", "unroll-and-jam"]);

/** Splits `12.tile` into the loop that the user wrote and what transformations have added to its name. */
function splitName(name: string): [written: string, suffix: string] {
  const [, written = name, suffix = ""] = /^(.*#\d+|\d+(?::\d+)?)((?:\.\w+)*)$/s.exec(name) ?? [];
  return [written, suffix];
}

class SourcePlan implements TransformationPlan {
  readonly #steps: readonly Transformation[];
  /** For each step, the loops of the source that it names. */
  readonly #named: readonly (readonly LocatedLoop[])[];
  readonly #first: LocatedLoop;
  readonly #state: Reason | { subject: Subject; writer: RulingWriter; plan: Plan<ProgramAccess> };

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
    this.#steps = parsed.map((step, at) => {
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
    this.#first = loops[0];
    const subject = subjectOf(index, loops);
    this.#state = "program" in subject ? this.#plan(subject) : subject;
  }

  check(): LegalityReport {
    const state = this.#state;
    const { file, line, column } = this.#first.heading;
    const heading = {
      version: 1 as const,
      function: functionOf(this.#first),
      file,
      line,
      column,
      transformations: this.texts,
    };
    if (!("plan" in state)) return { ...heading, ...undecided(state), private: [], recomputed: [] };
    const { subject, writer, plan } = state;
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
    if (this.#steps.length === 1 && this.#steps[0]!.kind === "parallel")
      return { ...heading, ...this.#verdict(), ...scalars };
    const ruling = plan.rule();
    const width = ruling.maxWidth === undefined ? {} : { maxWidth: `${ruling.maxWidth}` };
    return {
      ...heading,
      ...this.#withoutLostUpdates(subject, writer.write(ruling, plan.judge)),
      ...scalars,
      ...width,
    };
  }

  timeOf(
    { loop, iterations, line }: Instance,
    parameters: Readonly<Record<string, bigint>> = {},
  ): Moment | undefined {
    if (!("plan" in this.#state)) return undefined;
    const { subject, plan } = this.#state;
    const { program } = subject;
    const { symbols } = program.region.domains;
    const written = this.index.loopsOf(this.#first.facts.prepared.body.function);
    const values = new Map<string, bigint>();
    for (let at = written.find(({ heading }) => heading.id === loop); at?.loop !== undefined; ) {
      const { depth, parent } = at.heading;
      values.set(symbols.scopeOf(subject.loopOf(at)).counter, iterations[depth - 1] ?? 0n);
      at = written.find(({ heading }) => heading.id === parent);
    }
    for (const [name, value] of Object.entries(parameters))
      for (const variable of subject.parameters.get(name)?.variables() ?? []) values.set(variable, value);
    const scope = program.loops.find(({ name }) => name === loop)?.scope;
    const own = program.statements.filter((statement) => statement.scope === scope);
    const statement = own.find((each) => each.line === line) ?? own[0];
    return statement && plan.momentOf(statement, values);
  }

  #withoutLostUpdates({ program, loopOf }: Subject, findings: LegalityFindings): LegalityFindings {
    if (findings.legality !== "legal" && findings.legality !== "conditional") return findings;
    const variable = storedBack(program, this.#namedBy((kind) => kind === "parallel").map(loopOf)).find(
      (name) => !findings.requires.some((need) => need.kind !== "check" && need.variable === name),
    );
    if (variable === undefined) return findings;
    const message = `${variable} may be stored by iterations that run at once`;
    return undecided({ kind: "scalar", message, variable, ...this.#first.places.start });
  }

  /** The loops that some kinds of step name. */
  #namedBy(isWanted: (kind: Transformation["kind"]) => boolean): LocatedLoop[] {
    return this.#named.filter((_, at) => isWanted(this.#steps[at]!.kind)).flat();
  }

  #plan(subject: Subject): { subject: Subject; writer: RulingWriter; plan: Plan<ProgramAccess> } {
    const { program, describer, parameters } = subject;
    const writer = new RulingWriter(program, describer);
    const split = this.#namedBy((kind) => kind === "distribute").map(subject.loopOf);
    const lines = new Map(this.index.all.map(({ heading }) => [heading.id, heading.line]));
    const plan = new Plan<ProgramAccess>({ ...program, canState: describer.canState }, this.#steps, {
      prover: program.region.prover,
      isRealistic: (reversal, values) =>
        !isMisplaced(program, split, reversal.source.cell?.local) &&
        writer.witness(reversal, values) !== undefined,
      parameter: (name) => parameters.get(name),
      label: (name) => (lines.has(name) ? `${name} (line ${lines.get(name)})` : name),
    });
    return { subject, writer, plan };
  }

  /** The loop's own verdict, which also knows when each thread can have a copy of an array. */
  #verdict(): LegalityFindings {
    const { facts, loop, places } = this.#first;
    const { verdict, requires, dependences, reasons } = examineLoop(facts, loop!, places, this.index.options);
    const dependence = verdict === "carried" ? dependences.find(({ remedy }) => remedy === undefined)! : null;
    const shown = verdict === "conditional" ? dependences : dependence === null ? [] : [dependence];
    return {
      legality: LEGALITY[verdict],
      requires,
      dependence,
      dependences: shown,
      reasons: verdict === "unknown" ? reasons : [],
    };
  }
}

/**
 * Prepares transformations of a module's loops, such as `interchange(12,13)`, which apply in the order given.
 * Throws `InputError`, which lists the loops, if one is malformed or doesn't fit.
 */
export function planTransformations(
  module: Module,
  transformations: readonly string[],
  options: AnalyzeOptions = {},
): TransformationPlan {
  try {
    return new SourcePlan(new LoopIndex(module, options), transformations);
  } catch (error) {
    throw error instanceof InputError
      ? new InputError({ ...error.diagnostic, file: error.diagnostic.file ?? options.file })
      : error;
  }
}

/** Whether the transformations are legal. Throws as {@link planTransformations} does. */
export function checkTransformations(
  module: Module,
  transformations: readonly string[],
  options: AnalyzeOptions = {},
): LegalityReport {
  return planTransformations(module, transformations, options).check();
}
