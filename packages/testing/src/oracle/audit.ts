import type { Binding, IrFunction, Loop, Memory, TracedAccess } from "@x/ir";
import { evaluate, type Scope, sizeOf, UndefinedEvaluation } from "../checks/evaluate";
import { InvalidExpression, parseExpression } from "../checks/parse";
import type { LoopClaim, SiteClaim } from "./claims";
import { distancesOf } from "./conflicts";
import { type FactTest, testOfFact } from "./facts";
import { describeInput, type Input, sampleInputs } from "./inputs";
import { isCarried, type Observation, type ObservedRun, TraceOracle } from "./observe";
import { isLoopOf, replayWitness } from "./replay";
import { describeConflict, type Grant, grant, violation } from "./requirements";
import { declarationsOf, scopeIn, visibleBefore } from "./scopes";
import { type Accumulator, splitDifference } from "./split";

/** On how many inputs reductions are also run with a copy for each iteration. */
const SPLIT_CALLS = 4;

/** Something in a report that a run contradicts. */
export interface Fault {
  readonly kind: "unsound" | "witness" | "check" | "vector" | "trip count";
  readonly message: string;
}

/** How one loop's report stood up to the interpreter. */
export interface LoopAudit {
  readonly claim: LoopClaim;
  /** At most one of each kind. */
  readonly faults: Fault[];
  /** A conflict that some input showed, if any did. */
  conflict: string | undefined;
  /** Runs of the loop within calls that were defined. */
  runs: number;
  /** How many of those passed its checks and facts, and how many failed them. */
  readonly checks: { held: number; failed: number; heldWhenOrdinary: boolean };
  readonly witnesses: { confirmed: number; skipping: number; undefined: number; open: number };
}

/** The audits of a function's loops, and how many of the sampled calls had defined behaviour. */
export interface FunctionAudit {
  readonly loops: readonly LoopAudit[];
  readonly calls: number;
  readonly definedCalls: number;
}

/** Whether the verdict is the one that running the loop gives: parallel exactly if no input showed a conflict. */
export function agrees({ claim, faults, conflict, witnesses }: LoopAudit): boolean {
  if (claim.verdict === "unknown" || faults.length > 0) return false;
  return (
    claim.verdict === "parallel" || conflict !== undefined || witnesses.confirmed + witnesses.skipping > 0
  );
}

/** What a report says about one run of a loop, evaluated just before it. */
interface Expectation {
  readonly audit: LoopAudit;
  readonly faults: Fault[];
  readonly holds: boolean;
  readonly facts: readonly FactTest[];
  readonly grants: readonly Grant[];
  readonly trips: bigint | undefined;
}

/** What to call the function with. */
export interface AuditOptions {
  /** The inputs themselves, or how many to sample. */
  readonly inputs?: number | readonly Input[];
  readonly seed?: number;
  /** The most instructions in one call. */
  readonly steps?: number;
}

/** Checks verdicts, checks, vectors and trip counts on sampled inputs, and replays every witness. */
export function auditFunction(
  fn: IrFunction,
  claims: readonly LoopClaim[],
  { inputs = 12, seed = 1, steps = 30_000 }: AuditOptions = {},
): FunctionAudit {
  const oracle = new TraceOracle(fn);
  const declarations = declarationsOf(fn);
  const visible = new Map<Loop, Map<string, Binding>>();
  const loops = claims.map(
    (claim): LoopAudit => ({
      claim,
      faults: [],
      conflict: undefined,
      runs: 0,
      checks: { held: 0, failed: 0, heldWhenOrdinary: false },
      witnesses: { confirmed: 0, skipping: 0, undefined: 0, open: 0 },
    }),
  );
  const samples = typeof inputs === "number" ? sampleInputs(fn, inputs, seed) : inputs;
  let definedCalls = 0;
  for (const input of samples) {
    const expectations = new Map<ObservedRun, Expectation>();
    const observation = oracle.observe(input, {
      steps,
      onEntry: (observed, activation, memory) => {
        const { loop } = observed.run;
        const audit = loops.find(({ claim }) => isLoopOf(claim, loop));
        if (!visible.has(loop)) visible.set(loop, visibleBefore(loop, declarations));
        const scope = (exact: boolean) => scopeIn(activation, memory, visible.get(loop)!, exact);
        if (audit) expectations.set(observed, expect(audit, scope(false), scope(true), memory));
      },
    });
    if (observation.outcome.kind !== "returned") continue;
    definedCalls++;
    const untrue = new Set<LoopAudit>();
    for (const [observed, expectation] of expectations) {
      const areFactsTrue = expectation.facts.every((isTrue) => isTrue(observed, observation));
      if (!areFactsTrue) untrue.add(expectation.audit);
      compare(observed, { ...expectation, holds: expectation.holds && areFactsTrue }, observation, input);
    }
    for (const audit of definedCalls <= SPLIT_CALLS && !input.call ? loops : []) {
      if (!audit.claim.requires.some(({ kind }) => kind === "reduction") || untrue.has(audit)) continue;
      const difference = splitDifference(fn, input, steps, ({ loop }, activation, memory) => {
        const scope =
          isLoopOf(audit.claim, loop) && scopeIn(activation, memory, visibleBefore(loop, declarations));
        return scope ? expect(audit, scope, scope, memory).grants.flatMap(accumulatorOf) : [];
      });
      if (difference) report(audit, "unsound", `${difference}, with ${describeInput(input)}`);
    }
  }
  for (const audit of loops) replayAll(oracle, audit);
  return { loops, calls: samples.length, definedCalls };
}

function accumulatorOf({ requirement, places }: Grant): Accumulator[] {
  const isSmall =
    places.every(({ repeats }) => !repeats) &&
    places.reduce((bytes, { type }) => bytes + sizeOf(type), 0n) <= 4096n;
  return requirement.kind === "reduction" && requirement.keeps === undefined && isSmall
    ? [{ operator: requirement.operator, cells: places }]
    : [];
}

function report({ faults }: LoopAudit, kind: Fault["kind"], message: string): void {
  if (!faults.some((fault) => fault.kind === kind)) faults.push({ kind, message });
}

function expect(audit: LoopAudit, scope: Scope, exact: Scope, memory: Memory): Expectation {
  const { claim } = audit;
  const faults: Fault[] = [];
  const attempt = <T>(text: string, work: () => T, blame: boolean): T | undefined => {
    try {
      return work();
    } catch (error) {
      if (!(error instanceof InvalidExpression || error instanceof UndefinedEvaluation)) throw error;
      if (blame) faults.push({ kind: "check", message: `${text}: ${error.message}` });
      return undefined;
    }
  };
  const holds = claim.requires.every(
    (entry) =>
      entry.kind !== "check" ||
      attempt(entry.expression, () => evaluate(parseExpression(entry.expression), scope).value, true),
  );
  const listed = claim.private.map((variable) => ({ kind: "private", variable, last: false }) as const);
  const wanted = holds && /parallel|conditional/.test(claim.verdict) ? [...claim.requires, ...listed] : [];
  const grants = wanted.flatMap((entry) =>
    entry.kind === "check" || entry.kind === "fact"
      ? []
      : (attempt(entry.variable, () => grant(entry, scope, memory), true) ?? []),
  );
  const facts = wanted.flatMap((entry) =>
    entry.kind === "fact"
      ? (attempt(entry.fact, () => testOfFact(entry.fact, scope, memory), true) ?? [])
      : [],
  );
  const { tripCount } = claim;
  // A trip count may mention values that have no name in the source.
  const trips =
    tripCount === null
      ? undefined
      : attempt(tripCount, () => evaluate(parseExpression(tripCount), exact).value, false);
  return { audit, faults, holds: holds && faults.length === 0, facts, grants, trips };
}

function compare(
  observed: ObservedRun,
  expectation: Expectation,
  observation: Observation,
  input: Input,
): void {
  const { audit, holds, grants, trips } = expectation;
  const { claim, checks } = audit;
  const fault = (kind: Fault["kind"], message: string) =>
    report(audit, kind, `${message}, with ${describeInput(input)}`);
  audit.runs++;
  checks[holds ? "held" : "failed"]++;
  checks.heldWhenOrdinary ||= holds && !input.pointers?.length && observed.trips! >= 2;
  for (const { kind, message } of expectation.faults) fault(kind, message);
  if (trips !== undefined && trips !== BigInt(observed.trips!)) {
    fault("trip count", `${claim.tripCount} is ${trips}, but the body ran ${observed.trips} times`);
  }
  if (isCarried(observed) && !audit.conflict) {
    const conflict = observed.conflicts.find(({ regular }) => !regular);
    audit.conflict = `${conflict ? describeConflict(conflict) : "control"}, with ${describeInput(input)}`;
  }
  const wrong =
    holds && /parallel|conditional/.test(claim.verdict) && violation(observed, grants, observation);
  if (wrong) fault("unsound", wrong);

  const isAt = ({ instruction: { position } }: TracedAccess, site: SiteClaim) =>
    position?.line === site.line && position.column === site.column;
  // Where rows are said to be separate, so are they for the vectors of the other dependences.
  const restsOnRows = claim.dependences.some(
    ({ remedy }) => remedy?.kind === "fact" && remedy.fact.startsWith("rows"),
  );
  const mayShareRows = input.sharedRows || (input.pointers?.length ?? 0) > 0;
  for (const conflict of claim.dependences.length > 0 && !(restsOnRows && mayShareRows)
    ? observed.conflicts
    : []) {
    const vectors = claim.dependences
      .filter(
        ({ kind, source, sink }) =>
          kind === conflict.kind && isAt(conflict.source, source) && isAt(conflict.sink, sink),
      )
      .flatMap((dependence) => dependence.vectors);
    const distances = vectors.length > 0 ? distancesOf(conflict, observation.number) : undefined;
    if (
      distances &&
      !vectors.some((vector) => vector.every((entry, level) => admits(entry, distances[level]!)))
    ) {
      fault("vector", `no vector of ${JSON.stringify(vectors)} covers ${describeConflict(conflict)}`);
    }
  }
}

function admits(entry: string, distance: number): boolean {
  return (
    entry === "*" ||
    entry === String(distance) ||
    entry.includes(distance > 0 ? "<" : distance < 0 ? ">" : "=")
  );
}

function replayAll(oracle: TraceOracle, audit: LoopAudit): void {
  for (const dependence of audit.claim.dependences) {
    const { witness, kind, array } = dependence;
    if (!witness) continue;
    const replay = replayWitness(oracle, audit.claim, dependence, witness);
    if (replay.kind === "refuted")
      report(audit, "witness", `${kind} on ${array}: ${replay.reason}: ${JSON.stringify(witness)}`);
    else audit.witnesses[replay.kind]++;
  }
}
