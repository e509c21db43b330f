import { badField, Polynomial } from "@x/base";
import type { AccessRecord, DependenceKind, NestWitness, Question } from "@x/dependence";
import { type AskedAccess, proverFor, witnessOf } from "@x/dependence/internal";
import { all, type Formula, type Notation, printCondition } from "@x/domain";
import type { Reversal } from "./legality/judge";
import { type Legality, Plan } from "./legality/plan";
import { type AskedProgram, programOf } from "./records";
import { checkTransformations } from "./transform/schema";
import { parseTransformation, type Transformation } from "./transform/syntax";

/** A dependence that the new order would not keep, and values on which it occurs. */
export interface ReversedDependence {
  readonly kind: DependenceKind;
  readonly source: AccessRecord;
  readonly sink: AccessRecord;
  readonly witness: NestWitness;
}

/** Whether a nest may be transformed. */
export interface NestLegality {
  readonly legality: Legality;
  /** For `conditional`: a condition on the parameters and the arrays' addresses. */
  readonly check?: string;
  /** For `illegal`, and for `conditional` what goes wrong without the check. */
  readonly dependence?: ReversedDependence;
  /** For `unknown`. */
  readonly reasons: readonly string[];
  /** For a `vectorize` without a width: the largest that is safe. */
  readonly maxWidth?: bigint | "unlimited";
}

function describe(
  program: AskedProgram,
  { kind, source, sink, witness }: Reversal<AskedAccess>,
): ReversedDependence {
  const example = witnessOf(program.asked, program, { source, sink }, witness!);
  // The first loop only stands for the whole program.
  const own = (variables: NestWitness["source"]) => Object.fromEntries(Object.entries(variables).slice(1));
  const values = { ...example, source: own(example.source), sink: own(example.sink) };
  return { kind, source: source.record, sink: sink.record, witness: values };
}

/**
 * Whether transformations, applied in order, keep every dependence of a nest given as plain records. Its statements
 * are `S0`, `S1`, …, and each ends with a write. Throws `InputError` if a transformation is malformed or doesn't fit.
 * @param steps The solver's budget.
 * @example
 * ```ts
 * import { checkNest } from "@x/polyhedral-validate";
 *
 * // for (i = 4; i < n; i++) a[i] = a[i - 4];
 * const nest = {
 *   loops: [{ name: "i", from: 4, to: "n" }],
 *   accesses: [
 *     { kind: "read", array: "a", subscripts: ["i - 4"] },
 *     { kind: "write", array: "a", subscripts: ["i"] },
 *   ],
 * } as const;
 * console.log(checkNest(nest, ["vectorize(i, 4)"]).legality); // → legal
 * console.log(checkNest(nest, ["vectorize(i, 8)"]).legality); // → illegal
 * ```
 */
export function checkNest(
  question: Question,
  transformations: readonly (string | Transformation)[],
  steps?: number,
): NestLegality {
  if (!Array.isArray(transformations)) throw badField("transformations", "a list", transformations);
  const parsed = transformations.map((step) => (typeof step === "string" ? parseTransformation(step) : step));
  checkTransformations(parsed);
  const program = programOf(question);
  const { asked, terms } = program;
  const names = new Map([...asked.parameters, ...asked.arrays].map(([name, symbol]) => [`${symbol}`, name]));
  const notation: Notation = {
    spell: ({ name }) => (names.has(name) ? { text: names.get(name)! } : undefined),
    wideTypes: [{ name: "long", bits: 64 }],
  };
  const print = (subject: Formula | Polynomial): string | undefined =>
    printCondition(
      terms,
      subject instanceof Polynomial ? { kind: "zero", form: subject } : subject,
      notation,
    );
  const plan = new Plan<AskedAccess>(
    { ...program, canState: (subject) => print(subject) !== undefined },
    parsed,
    { prover: proverFor(program, steps), parameter: (name) => asked.parameters.get(name) },
  );
  const { legality, violation, remedied, checks, doubts, maxWidth } = plan.rule();
  const shown = legality === "conditional" ? plan.judge.example(remedied) : violation;
  return {
    legality,
    ...(legality === "conditional" && { check: print(all(...checks)) }),
    ...(shown && { dependence: describe(program, shown) }),
    reasons: doubts.map(
      ({ source, sink, detail }) =>
        `${source.record.array} and ${sink.record.array}: ${detail ?? "they may overlap"}`,
    ),
    ...(maxWidth !== undefined && { maxWidth }),
  };
}
