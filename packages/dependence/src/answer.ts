import { max, Polynomial } from "@x/base";
import {
  all,
  type Formula,
  mapForms,
  type Notation,
  printCondition,
  type Rewrite,
  type Valuation,
} from "@x/domain";
import type { TestStep } from "./classical/types";
import { second } from "./exact/conflict";
import type { Vector } from "./exact/vectors";
import { judgeMemory, type MemoryJudgement } from "./judge";
import type { DependenceKind, Nest } from "./nest";
import { type AccessRecord, type AskedAccess, type AskedLoop, AskedNests, type Question } from "./question";
import { checkQuestion } from "./question-schema";
import { proverFor } from "./relate";

/** Values on which a dependence occurs. */
export interface NestWitness {
  readonly parameters: Readonly<Record<string, bigint>>;
  /** The loop variables at each end. */
  readonly source: Readonly<Record<string, bigint>>;
  readonly sink: Readonly<Record<string, bigint>>;
  /** The subscripts, in the source's array, of an element that both touch. */
  readonly element: readonly bigint[];
  /** For two arrays: how many elements past the source's array the sink's starts. */
  readonly shift?: bigint;
}

/** A dependence that a loop carries. */
export interface CarriedDependence {
  readonly kind: DependenceKind;
  readonly source: AccessRecord;
  readonly sink: AccessRecord;
  /** In iterations, over all common loops, outermost first. */
  readonly vectors: readonly Vector[];
  readonly witness: NestWitness | undefined;
  /** What the classical tests found, before the exact tier. */
  readonly steps: readonly TestStep[];
}

/** Whether one loop's iterations may run in any order. */
export interface Answer {
  readonly loop: string;
  readonly verdict: "parallel" | "conditional" | "carried" | "unknown";
  /** For `conditional`: a condition on parameters, outer loop variables and the arrays' addresses. */
  readonly check: string | undefined;
  /** For `conditional`: arrays of which each iteration needs its own copy. */
  readonly private: readonly string[];
  readonly dependences: readonly CarriedDependence[];
  readonly reasons: readonly string[];
}

/** The first verdict that applies to what was found. */
export function verdictOf(
  dependences: readonly { readonly remedy?: unknown }[],
  hasDoubts: boolean,
): Answer["verdict"] {
  if (dependences.some(({ remedy }) => remedy === undefined)) return "carried";
  return hasDoubts ? "unknown" : dependences.length > 0 ? "conditional" : "parallel";
}

/** Writes conditions with the variables of the outer loops in place of their iteration numbers. */
function conditionPrinter(
  asked: AskedNests,
  loop: AskedLoop,
): (condition: Formula | Polynomial) => string | undefined {
  const { terms } = asked;
  const names = new Map([...asked.parameters, ...asked.arrays].map(([name, symbol]) => [`${symbol}`, name]));
  const counters = new Map<string, Polynomial>();
  const rewrite: Rewrite = terms.rewriter(({ name }) => counters.get(name));
  for (const { record, scope, value } of asked.around(loop.parent)) {
    const line = value.linearIn(scope.counter);
    if (line === undefined || line.slope.isZero) continue;
    const variable = terms.symbol(record.name);
    names.set(`${variable}`, record.name);
    const travelled = variable.minus(rewrite(line.rest));
    counters.set(
      scope.counter,
      line.slope.equals(-1n) ? travelled.negated() : terms.quotient(travelled, rewrite(line.slope)),
    );
  }
  const notation: Notation = {
    spell: ({ name }) => (names.has(name) ? { text: names.get(name)! } : undefined),
    wideTypes: [{ name: "long", bits: 64 }],
  };
  return (subject) =>
    printCondition(
      terms,
      mapForms(subject instanceof Polynomial ? { kind: "zero", form: subject } : subject, rewrite),
      notation,
    );
}

/** A witness in the names of the question. */
export function witnessOf(
  asked: AskedNests,
  nest: Nest<AskedAccess>,
  { source, sink }: { readonly source: AskedAccess; readonly sink: AskedAccess },
  values: Valuation,
): NestWitness {
  const rename = second(nest);
  const variables = (access: AskedAccess, rewrite: Rewrite): Record<string, bigint> => {
    const loops = asked.around(asked.loops.find(({ scope }) => scope === access.scope));
    return Object.fromEntries(loops.map(({ record, value }) => [record.name, values.of(rewrite(value))]));
  };
  const shift = values.of(sink.base.minus(source.base));
  const shared = max(values.of(source.offset), values.of(rename(sink.offset)) + shift);
  return {
    parameters: Object.fromEntries([...asked.parameters].map(([name, symbol]) => [name, values.of(symbol)])),
    source: variables(source, (value) => value),
    sink: variables(sink, rename),
    element:
      source.record.subscripts.length === 0 ? [] : [...source.rows!.map((row) => values.of(row)), shared],
    ...(source.base.equals(sink.base) ? {} : { shift }),
  };
}

function answerFor(asked: AskedNests, loop: AskedLoop, steps: number | undefined): Answer {
  const print = conditionPrinter(asked, loop);
  const nest: Nest<AskedAccess> = {
    ...asked.nestOf(loop),
    canState: (subject) => print(subject) !== undefined,
  };
  const { dependences, doubts, checks }: MemoryJudgement<AskedAccess> = judgeMemory(nest, {
    prover: proverFor(nest, steps),
  });
  const verdict = verdictOf(dependences, doubts.length > 0);
  const copies = dependences.filter(({ remedy }) => verdict === "conditional" && remedy?.kind === "private");
  return {
    loop: loop.record.name,
    verdict,
    check: verdict === "conditional" && checks.length > 0 ? print(all(...checks)) : undefined,
    private: [...new Set(copies.map(({ source }) => source.record.array))],
    dependences: dependences.map((dependence) => ({
      kind: dependence.kind,
      source: dependence.source.record,
      sink: dependence.sink.record,
      vectors: dependence.vectors.map((vector) => [...asked.around(loop.parent).map(() => 0n), ...vector]),
      witness: dependence.witness && witnessOf(asked, nest, dependence, dependence.witness),
      steps: dependence.classical?.()?.steps ?? [],
    })),
    reasons: doubts.map(
      ({ source, sink, detail }) =>
        `${source.record.array} and ${sink.record.array}: ${detail ?? "they may overlap"}`,
    ),
  };
}

/**
 * For each loop of a nest given as plain records: the dependences that it carries, their vectors and witnesses,
 * and the condition under which it has none. Throws `InputError` if the question is malformed.
 * @param steps The solver's budget for each loop.
 * @example
 * ```ts
 * import { analyzeNest } from "@x/dependence";
 *
 * // for (i = 0; i < n; i++) a[i + 4] = a[i];
 * const [loop] = analyzeNest({
 *   loops: [{ name: "i", to: "n" }],
 *   accesses: [
 *     { kind: "read", array: "a", subscripts: ["i"] },
 *     { kind: "write", array: "a", subscripts: ["i + 4"] },
 *   ],
 * });
 * console.log(loop?.verdict, `${loop?.dependences[0]?.vectors}`); // → carried 4
 * ```
 */
export function analyzeNest(question: Question, steps?: number): Answer[] {
  checkQuestion(question);
  const asked = new AskedNests(question);
  return asked.loops.map((loop) => answerFor(asked, loop, steps));
}
