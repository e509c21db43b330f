import { groupBy } from "@x/base";
import type { Doubt, ReductionOperator } from "@x/dependence";
import { commonLoops, countersOf, directionVectors, haveOneBase, second } from "@x/dependence/internal";
import { intersect, keyOf, rewriteDomain, type Valuation } from "@x/domain";
import type { Local } from "@x/ir";
import type { Judge, Legality, Remedy, Reversal, Ruling } from "@x/polyhedral-validate";
import type { IrProgram, IrStatement, ProgramAccess } from "@x/polyhedral-validate/ir";
import type { Findings } from "../findings";
import type { Check, Dependence, Reason, ScalarStorage } from "../result";
import type { Witness } from "../witness/types";
import { clashingScalars } from "./scalars";

/** What a transformation needs. Storage is given by one of the accesses to it, or as a scalar. */
export type TransformationRequirement =
  | Check
  | { readonly kind: "private"; readonly last: boolean; readonly storage: ProgramAccess | ScalarStorage }
  | {
      readonly kind: "reduction";
      readonly operator: ReductionOperator;
      readonly reorders: boolean;
      readonly storage: ProgramAccess | ScalarStorage;
    };

/** Whether a new order keeps every dependence. */
export interface OrderAnalysis {
  readonly legality: Legality;
  readonly requires: readonly TransformationRequirement[];
  /** For `illegal` the one that is reversed, and for `conditional` what goes wrong without each requirement. */
  readonly dependences: readonly Dependence<TransformationRequirement>[];
  readonly reasons: readonly Reason[];
}

/** The answer for what is not decided. */
export function undecided(...reasons: Reason[]): OrderAnalysis {
  return { legality: "unknown", requires: [], dependences: [], reasons };
}

/** A local as storage. */
export function storageOfLocal(local: Local): ScalarStorage {
  return { kind: "scalar", local, value: undefined };
}

function scalarOf({ cell }: ProgramAccess): ScalarStorage | undefined {
  return cell && { kind: "scalar", local: cell.local, value: cell.phis[0] ?? cell.writes[0]?.instruction };
}

/** Equal for reversals that one requirement removes. */
function keyOfRemedy({ source: { base, offset }, remedy }: Reversal<ProgramAccess>): string {
  if (remedy!.kind === "check") return keyOf(remedy!.condition);
  return remedy!.kind === "private" ? `${base}` : `${base} ${offset} ${remedy!.operator}`;
}

/** Completes a ruling with witnesses that are real inputs, and with requirements. */
export class RulingFindings {
  constructor(
    readonly program: IrProgram,
    readonly findings: Findings,
  ) {}

  /** Undefined if the values are no real input. */
  witness({ source, sink }: Reversal<ProgramAccess>, values: Valuation): Witness | undefined {
    const { witnesses } = this.findings;
    if (source.cell === undefined) return witnesses.ofMemory(source, sink, values);
    const both = intersect(source.domain, rewriteDomain(sink.domain, second(this.program)));
    return witnesses.ofPairs(source.instruction.block, sink.instruction.block, both, values);
  }

  complete(ruling: Ruling<ProgramAccess>, judge: Judge<ProgramAccess>): OrderAnalysis {
    const { requirements, context } = this.findings;
    const position = context.places.start;
    const { timetable, violation } = ruling;
    if ("kind" in timetable) return undecided({ cause: "order", detail: timetable.reason, position });
    if (violation !== undefined)
      return { legality: "illegal", requires: [], dependences: [this.#dependence(violation)], reasons: [] };
    const checks = ruling.checks.map((condition) => requirements.check(condition));
    const reasons = [
      ...ruling.obstacles.flatMap((statement) => this.#obstacles(statement as IrStatement)),
      ...ruling.doubts.map((doubt) => this.#doubt(doubt)),
    ];
    if (checks.includes(undefined)) reasons.push({ cause: "unavailable", position });
    if (reasons.length > 0) return undecided(...reasons);

    const groups = groupBy(ruling.remedied, keyOfRemedy).map((reversals) => ({
      reversals,
      remedy: this.#requirement(reversals[0]!.source, reversals[0]!.remedy!),
    }));
    const copies = [
      ...ruling.expanded.map((access) => scalarOf(access) ?? access),
      ...clashingScalars(this.program, timetable.fusions).map(storageOfLocal),
    ];
    const requires: TransformationRequirement[] = [
      ...(checks as Check[]),
      ...groups.flatMap(({ remedy }) => (remedy === undefined || remedy.kind === "check" ? [] : [remedy])),
      ...copies.map((storage) => ({ kind: "private" as const, storage, last: false })),
    ];
    const dependences = groups.flatMap(({ remedy, reversals }) => {
      const example = remedy && judge.example(reversals);
      return example === undefined ? [] : [{ ...this.#dependence(example), remedy }];
    });
    return { legality: requires.length > 0 ? "conditional" : "legal", requires, dependences, reasons };
  }

  #requirement(access: ProgramAccess, remedy: Remedy): TransformationRequirement | undefined {
    if (remedy.kind === "check") return this.findings.requirements.check(remedy.condition);
    const storage = scalarOf(access) ?? access;
    if (remedy.kind === "private") return { kind: "private", storage, last: true };
    return { kind: "reduction", operator: remedy.operator, storage, reorders: remedy.reorders };
  }

  /** Precondition: it has a realistic witness. */
  #dependence(reversal: Reversal<ProgramAccess>): Dependence<never> {
    const { program, findings } = this;
    const { source, sink, pairs, kind } = reversal;
    const counters = commonLoops(program, source, sink).map((loop) => countersOf(program, loop));
    const vectors = haveOneBase(program, source, sink)
      ? directionVectors(program.region.prover, pairs, counters).vectors
      : [counters.map(() => "*" as const)];
    const scalar = scalarOf(source);
    if (scalar === undefined)
      return findings.memory({ ...reversal, vectors, remedy: undefined }) as Dependence<never>;
    const { places } = findings.context;
    const common = {
      source: places.at(source.instruction),
      sink: places.at(sink.instruction),
      vectors: findings.vectors(vectors, source, sink),
      witness: this.witness(reversal, reversal.witness!),
      remedy: undefined,
    };
    if (source.role === "control") return { through: "control", kind: "control", ...common };
    return {
      through: "scalar",
      kind: kind === "anti" || kind === "output" ? kind : "scalar",
      scalar,
      ...common,
    };
  }

  #doubt(doubt: Doubt<ProgramAccess>): Reason {
    const scalar = scalarOf(doubt.source);
    if (scalar === undefined) return this.findings.doubt(doubt);
    const position = this.findings.context.places.at(doubt.source.instruction);
    return doubt.source.role === "control"
      ? { cause: "exit", position }
      : { cause: "scalar-order", scalar, position };
  }

  #obstacles({ instructions }: IrStatement): Reason[] {
    return instructions.flatMap((instruction): Reason[] => {
      const obstacle = this.program.region.facts.effects.obstacleOf(instruction);
      const position = this.findings.context.places.at(instruction);
      return obstacle === undefined
        ? []
        : [{ cause: "obstacle", obstacle: { ...obstacle, instruction }, position }];
    });
  }
}
