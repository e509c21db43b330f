import type { Undecided } from "@x/base";
import { declaredSizes } from "@x/delinearize/ir";
import type { FunctionFacts } from "@x/dependence/ir";
import type { Variable } from "@x/domain";
import type { Value } from "@x/ir";
import { buildModel } from "../model/build";
import type { Model } from "../model/model";
import type { ProgramAccess } from "./cells";
import { enclose } from "./enclose";
import { type IrProgram, programOfLoop } from "./program";
import type { SeseRegion } from "./regions";

/** A region's model, and the program that its accesses and parameters are in terms of. */
export interface ScopModel extends Model<ProgramAccess> {
  readonly program: IrProgram;
}

/** A value's variable. A load is named after what it loads: a global, or the member that clang names its address by. */
function nameOfValue(facts: FunctionFacts, value: Value): string | undefined {
  const local = facts.prepared.localOf(value);
  if (local !== undefined && !local.artificial) return local.name;
  if (value.kind === "instruction" && value.op === "load" && /^\d*$/.test(value.name))
    return nameOfValue(facts, value.operands[0]);
  return "name" in value ? value.name : undefined;
}

/** The name of a variable of a program that stands for an IR value. */
export function nameOfVariable({ region }: IrProgram, variable: Variable): string | undefined {
  const origin = region.domains.symbols.originOf(variable);
  return origin === undefined || origin.kind === "branch"
    ? undefined
    : nameOfValue(region.facts, origin.value);
}

/** Precondition: the region has static control. */
export function modelScop(plain: FunctionFacts, { entry, blocks }: SeseRegion): ScopModel | Undecided {
  const { facts, root } = enclose(plain, entry, blocks);
  const program = programOfLoop(facts, root);
  const { domains, prover, terms } = program.region;
  const outer = (variable: Variable): string | undefined =>
    variable.definition.kind === "counter"
      ? `${domains.symbols.loopOf(variable.scope!).header.name}.iteration`
      : undefined;
  const model = buildModel(program, {
    prover,
    nameOf: (variable) => outer(variable) ?? nameOfVariable(program, variable),
    arrayName: ({ cell, base, origin }) =>
      cell === undefined
        ? ((origin && nameOfValue(facts, origin)) ?? terms.get(base.variables()[0]!).name)
        : (cell.local?.name ?? (cell.phis[0] ?? cell.writes[0]!.instruction).name.replace(/^\d*$/, "value")),
    declaredSizes: ({ effect }, elementSize) =>
      effect === undefined ? [] : declaredSizes(effect.pointer, elementSize),
    continues: (scope) => domains.continues(domains.symbols.loopOf(scope)),
  });
  return model.kind === "model" ? { ...model, program } : model;
}
