import type { Local, Module } from "@x/ir";
import { readable } from "@x/ir";
import { type Instance, type TransformedLoops, transformLoops } from "@x/loop-analysis";
import { nameOf } from "@x/loop-analysis/internal";
import type { Moment } from "@x/polyhedral-validate";
import { nameOfVariable } from "@x/polyhedral-validate/ir";
import type { AnalyzeOptions } from "../analyze";
import { Describer } from "../describer";
import { describeOrder, describeVerdict } from "./findings";
import type { LegalityReport } from "./report";

/** Transformations that fit their loops. */
export interface TransformationPlan {
  check(): LegalityReport;
  /**
   * When an instance runs in the new order. Undefined if it is outside the transformed loops, or the order is not known.
   * @param parameters By their names in the source.
   */
  timeOf(instance: Instance, parameters?: Readonly<Record<string, bigint>>): Moment | undefined;
}

function namesOf(locals: readonly Local[]): string[] {
  return [...new Set(locals.map(({ name }) => readable(name)))];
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
  return describePlan(transformLoops(module, transformations, options));
}

/** Gives a plan the source's names. */
export function describePlan(plan: TransformedLoops): TransformationPlan {
  const { subject, first, texts: transformations } = plan;
  const describer = subject && new Describer(subject.context);
  return {
    check() {
      const { answer, maxWidth, ...scalars } = plan.check();
      const { file, line, column } = first.heading;
      return {
        version: 1,
        function: nameOf(first.facts.prepared.body.function),
        file,
        line,
        column,
        transformations,
        ...("verdict" in answer ? describeVerdict(answer) : describeOrder(answer, describer)),
        private: namesOf(scalars.private),
        recomputed: namesOf(scalars.recomputed),
        ...(maxWidth !== undefined && { maxWidth: `${maxWidth}` }),
      };
    },
    timeOf(instance, parameters = {}) {
      const given = new Map(Object.entries(parameters));
      const values = new Map<string, bigint>();
      for (const variable of subject?.parameters ?? []) {
        const value =
          given.get(describer!.inBody.nameOf(variable) ?? "") ??
          given.get(nameOfVariable(subject!.program, variable) ?? "");
        if (value !== undefined) values.set(variable.name, value);
      }
      return plan.timeOf(instance, values);
    },
  };
}

/**
 * Whether the transformations are legal. Throws as {@link planTransformations} does.
 * @example
 * ```ts
 * import { findCompiler } from "@x/clang/node";
 * import { readModule } from "@x/llvm";
 * import { checkTransformations } from "@x/loop-report";
 *
 * const text = "void scan(int n, int *a) { for (int i = 1; i < n; i++) a[i] += a[i - 1]; }";
 * const module = readModule((await findCompiler().compile({ file: "scan.c", text })).ir);
 * console.log(checkTransformations(module, ["reverse(scan#1)"]).legality); // → illegal
 * ```
 */
export function checkTransformations(
  module: Module,
  transformations: readonly string[],
  options: AnalyzeOptions = {},
): LegalityReport {
  return planTransformations(module, transformations, options).check();
}
