import { commonLoops, countersOf, type Doubt, directionVectors, haveOneBase, second } from "@x/dependence";
import { intersect, rewriteDomain, type Valuation } from "@x/domain";
import type { Judge, Remedy, Reversal, Ruling } from "@x/polyhedral-validate";
import type { IrProgram, IrStatement, ProgramAccess } from "@x/polyhedral-validate/ir";
import type { Describer } from "../describer";
import { distinct } from "../findings";
import { readable } from "../names/containers";
import type { Dependence, Reason, Requirement, Witness } from "../report";
import type { LegalityReport } from "./report";
import { clashingScalars } from "./scalars";

/** What is found about some transformations. */
export type LegalityFindings = Pick<
  LegalityReport,
  "legality" | "requires" | "dependence" | "dependences" | "reasons"
>;

/** Findings for what is not analysed. */
export function undecided(...reasons: Reason[]): LegalityFindings {
  return { legality: "unknown", requires: [], dependence: null, dependences: [], reasons };
}

/** Says a ruling in the source's names. */
export class RulingWriter {
  constructor(
    readonly program: IrProgram,
    readonly describer: Describer,
  ) {}

  /** Undefined if the values are no real input. */
  witness({ source, sink }: Reversal<ProgramAccess>, values: Valuation): Witness | undefined {
    const { witnesses } = this.describer;
    if (source.cell === undefined) return witnesses.ofMemory(source, sink, values);
    const both = intersect(source.domain, rewriteDomain(sink.domain, second(this.program)));
    const element = source.role === "control" ? null : this.#name(source);
    return witnesses.ofPairs(source.instruction.block, sink.instruction.block, both, values, element);
  }

  write(ruling: Ruling<ProgramAccess>, judge: Judge<ProgramAccess>): LegalityFindings {
    const { describer } = this;
    const { timetable, violation } = ruling;
    if ("kind" in timetable)
      return undecided({ kind: "exit", message: timetable.reason, ...describer.places.start });
    if (violation !== undefined) {
      const dependence = this.#dependence(violation);
      return { legality: "illegal", requires: [], dependence, dependences: [dependence], reasons: [] };
    }
    const checks = ruling.checks.map((condition) => describer.checks.write(condition));
    const reasons = distinct([
      ...ruling.obstacles.flatMap((statement) => this.#obstacles(statement as IrStatement)),
      ...ruling.doubts.map((doubt) => this.#doubt(doubt)),
    ]);
    if (checks.includes(undefined))
      reasons.push({
        kind: "dependence",
        message: "the run-time check cannot be written in the source's names",
        ...describer.places.start,
      });
    if (reasons.length > 0) return undecided(...reasons);

    const groups = new Map<string, { remedy: Requirement; reversals: Reversal<ProgramAccess>[] }>();
    for (const reversal of ruling.remedied) {
      const remedy = this.#requirement(reversal.source, reversal.remedy!);
      const key = JSON.stringify(remedy);
      groups.set(key, { remedy, reversals: [...(groups.get(key)?.reversals ?? []), reversal] });
    }
    const copies = [
      ...ruling.expanded.map((access) => this.#name(access)),
      ...clashingScalars(this.program, timetable.fusions),
    ];
    const requires = distinct<Requirement>([
      ...checks.map((expression) => ({ kind: "check" as const, expression: expression! })),
      ...[...groups.values()].map(({ remedy }) => remedy).filter(({ kind }) => kind !== "check"),
      ...copies.map((variable) => ({ kind: "private" as const, variable, last: false })),
    ]);
    const dependences = [...groups.values()].flatMap(({ remedy, reversals }) => {
      const example = judge.example(reversals);
      return example === undefined ? [] : [{ ...this.#dependence(example), remedy }];
    });
    return {
      legality: requires.length > 0 ? "conditional" : "legal",
      requires,
      dependence: null,
      dependences,
      reasons,
    };
  }

  #name(access: ProgramAccess): string {
    const { cell, temporary } = access;
    if (cell === undefined)
      return temporary?.name === undefined ? this.describer.accesses.array(access) : readable(temporary.name);
    if (cell.local !== undefined) return readable(cell.local.name);
    const value = cell.phis[0] ?? cell.writes[0]!.instruction;
    return this.describer.places.position === undefined
      ? `%${value.name}`
      : `the value on line ${this.describer.places.at(value).line}`;
  }

  #requirement(access: ProgramAccess, remedy: Remedy): Requirement {
    if (remedy.kind === "check")
      return { kind: "check", expression: this.describer.checks.write(remedy.condition)! };
    if (remedy.kind === "private") return { kind: "private", variable: this.#name(access), last: true };
    const variable =
      (access.cell === undefined ? this.describer.accesses.text(access) : undefined) ?? this.#name(access);
    return { kind: "reduction", operator: remedy.operator, variable, reorders: remedy.reorders };
  }

  /** Precondition: it has a realistic witness. */
  #dependence(reversal: Reversal<ProgramAccess>): Dependence {
    const { program, describer } = this;
    const { source, sink, pairs, kind } = reversal;
    const counters = commonLoops(program, source, sink).map((loop) => countersOf(program, loop));
    const vectors = haveOneBase(program, source, sink)
      ? directionVectors(program.region.prover, pairs, counters).vectors
      : [counters.map(() => "*" as const)];
    if (source.cell === undefined)
      return describer.memory({ ...reversal, vectors, remedy: undefined }) as Dependence;
    const array = source.role === "control" ? null : this.#name(source);
    const site = ({ instruction }: ProgramAccess) => ({
      ...describer.places.at(instruction),
      text: array ?? undefined,
    });
    return {
      kind: array === null ? "control" : kind === "anti" || kind === "output" ? kind : "scalar",
      array,
      source: site(source),
      sink: site(sink),
      vectors: describer.vectors(vectors, source, sink),
      witness: this.witness(reversal, reversal.witness!)!,
    };
  }

  #doubt(doubt: Doubt<ProgramAccess>): Reason {
    const { source } = doubt;
    if (source.cell === undefined) return this.describer.doubt(doubt);
    const place = this.describer.places.at(source.instruction);
    if (source.role === "control")
      return { kind: "exit", message: "this exit depends on a value that the loop may change", ...place };
    const variable = this.#name(source);
    return { kind: "scalar", message: `the uses of ${variable} may change their order`, variable, ...place };
  }

  #obstacles({ instructions }: IrStatement): Reason[] {
    return instructions.flatMap((instruction): Reason[] => {
      const obstacle = this.program.region.facts.effects.obstacleOf(instruction);
      return obstacle === undefined ? [] : [{ ...obstacle, ...this.describer.places.at(instruction) }];
    });
  }
}
