import { abs, entryOf, type Polynomial } from "@x/base";
import type { IrAccess, LoopModel } from "@x/dependence/ir";
import type { DebugType } from "@x/ir";
import type * as Analysis from "@x/loop-analysis";
import { isBitFields } from "@x/loop-analysis/internal";
import { describeFact, printArray, type WrittenFact, writeFact } from "./facts";
import { AccessNames } from "./names/accesses";
import { printCheck } from "./names/checks";
import { Names } from "./names/names";
import { nameOfLocal } from "./names/path";
import { printSection } from "./names/sections";
import type { Dependence, Induction, Reduction, Requirement, Site, Suggestion } from "./report";
import { describeSuggestion } from "./suggestions";
import { describeWitness } from "./witness";

/** Whether a variable's type is one that the program defines, as the field of a report that says so. */
function userTypeOf(type: DebugType | undefined): Pick<Reduction, "userType"> {
  if (type?.kind === "struct") return { userType: "class" };
  return type?.kind === "integer" && type.enumerated ? { userType: "enum" } : {};
}

/** Says what was found about one loop in the source's names. */
export class Describer {
  readonly model: LoopModel;
  readonly places: Analysis.Places;
  /** Names for a reader. */
  readonly inBody: Names;
  /** Names that are valid just before the loop. */
  readonly atEntry: Names;
  readonly accesses: AccessNames;
  readonly #requirements = new Map<Analysis.Requirement, Requirement | undefined>();

  constructor(
    readonly context: Analysis.LoopContext,
    readonly isGranted: (fact: WrittenFact) => boolean = () => false,
  ) {
    this.model = context.model;
    this.places = context.places;
    this.inBody = new Names(context.inBody);
    this.atEntry = new Names(context.atEntry);
    this.accesses = new AccessNames(this.inBody);
  }

  /** A value as C that is safe to evaluate just before the loop. */
  integer(value: Polynomial): string | undefined {
    if (value.degree === 0 && abs(value.constantTerm) < 1n << 31n) return `${value.constantTerm}`;
    return this.context.checks.isFixedOnEntry(value) ? this.atEntry.printExact(value) : undefined;
  }

  /** A trip count, for a person to read. */
  count(count: Polynomial): string | undefined {
    if (count.degree === 0) return `${count}`;
    const { terms } = this.model.region;
    const { values } = this.inBody;
    if (values.holdersIn(values.rewrite(count)).some(isBitFields)) return undefined;
    // Rounding towards zero, as a reader expects of `/`, differs only below zero, where the maximum hides it.
    const truncate = terms.rewriter(({ definition }, rewrite): Polynomial | undefined => {
      if (definition.kind !== "max" || !definition.operands[1].isZero) return undefined;
      const [value] = definition.operands;
      const inner =
        value.monomials.length === 1 && value.content === 1n
          ? terms.get(value.variables()[0]!).definition
          : undefined;
      if (inner?.kind !== "floor" || value.monomials[0]!.coefficient < 0n || value.degree > 1)
        return undefined;
      return terms.extreme("max", terms.quotient(rewrite(inner.operands[0]), inner.operands[1]), 0n);
    });
    for (const names of [this.atEntry, this.inBody]) {
      const text = names.print(truncate(names.values.rewrite(count)));
      if (text !== undefined) return text;
    }
    return undefined;
  }

  site(access: IrAccess): Site {
    return { ...this.places.at(access.instruction), text: this.accesses.text(access) };
  }

  scalarName({ local, value }: Analysis.ScalarStorage): string {
    if (local !== undefined) return nameOfLocal(local);
    if (value?.kind === "instruction" && this.places.position !== undefined)
      return `the value on line ${this.places.at(value).line}`;
    return `%${value !== undefined && "name" in value ? value.name : ""}`;
  }

  dependence(dependence: Analysis.Dependence<unknown>, remedy: Requirement | undefined): Dependence {
    const scalar = dependence.through === "scalar" ? this.scalarName(dependence.scalar) : null;
    const touched = dependence.through === "memory" ? this.accesses.element(dependence.source) : scalar;
    return {
      kind: dependence.kind,
      ...(dependence.through === "memory"
        ? this.#ends(dependence.source, dependence.sink)
        : {
            array: scalar,
            source: { ...dependence.source, ...(scalar !== null && { text: scalar }) },
            sink: { ...dependence.sink, ...(scalar !== null && { text: scalar }) },
          }),
      vectors: dependence.vectors.map((vector) => vector.map(String)),
      witness:
        dependence.witness === undefined ? null : describeWitness(dependence.witness, this.accesses, touched),
      ...(remedy && { remedy }),
    };
  }

  /** Undefined if C has no way to write it, as for a private member of a type that has no name. */
  requirement(requirement: Analysis.Requirement): Requirement | undefined {
    return entryOf(this.#requirements, requirement, () => this.#describeRequirement(requirement));
  }

  induction({ local, step, liveAfter, miscount, accumulates }: Analysis.Induction): Induction {
    return {
      variable: local.name,
      step: (step && this.integer(step)) ?? null,
      liveAfter,
      ...userTypeOf(local.type),
      ...(miscount && { miscount }),
      ...(accumulates && { accumulates: "+" }),
    };
  }

  suggestion(suggestion: Analysis.Suggestion): Suggestion[] {
    const message = describeSuggestion(suggestion, this);
    return message === undefined ? [] : [{ kind: suggestion.kind, message }];
  }

  #ends(source: IrAccess, sink: IrAccess): Pick<Dependence, "array" | "overlaps" | "source" | "sink"> {
    const [array, other] = [this.accesses.array(source), this.accesses.array(sink)];
    return {
      array,
      ...(source.base.equals(sink.base) || array === other ? {} : { overlaps: other }),
      source: this.site(source),
      sink: this.site(sink),
    };
  }

  #describeRequirement(requirement: Analysis.Requirement): Requirement | undefined {
    if (requirement.kind === "check") {
      const expression = printCheck(this.atEntry, requirement.onEntry);
      const apart = requirement.separation?.ranges
        .toSorted((a, b) => Number(isWritten(b)) - Number(isWritten(a)))
        .map(({ accesses }) => this.accesses.array(accesses[0]!)) as [string, string] | undefined;
      return expression === undefined ? undefined : { kind: "check", expression, ...(apart && { apart }) };
    }
    if (requirement.kind === "fact") {
      const written = writeFact(requirement, this.inBody);
      return written && describeFact(written, this.isGranted(written), this.inBody.values.language);
    }
    const { storage } = requirement;
    const variable =
      storage.kind === "scalar"
        ? this.scalarName(storage)
        : storage.kind === "scattered"
          ? printArray(storage.array, this.inBody)
          : printSection(this.model, this.atEntry, storage.section);
    if (variable === undefined) return undefined;
    const memory = storage.kind === "memory" && {
      memory: { bytes: storage.section.bytes?.toString() ?? null },
    };
    if (requirement.kind === "private")
      return { kind: "private", variable, last: requirement.last, ...memory };
    const { operator, reorders, type, places, keeps, speculates } = requirement;
    return {
      kind: "reduction",
      operator,
      variable,
      reorders,
      ...memory,
      ...userTypeOf(type),
      ...(places && { places: places.map(nameOfLocal) }),
      ...(keeps && { keeps }),
      ...(speculates && { speculates }),
      ...(storage.kind === "scattered" && { atomic: true }),
    };
  }
}

function isWritten({ accesses }: Analysis.ByteRange): boolean {
  return accesses.some(({ kind }) => kind === "write");
}
