import { type Fill, type Format, formatName, isDense, parseFormat, type ValueType } from "@x/tensor";
import { asElement } from "@x/tensor/internal";
import type { ParsedSemiring } from "./algebra/semiring";
import type { TensorKind } from "./algebra/sparsity";
import type { Program } from "./code/program";
import { lowering } from "./lower/context";
import { lowerPlan } from "./lower/program";
import type { Script } from "./notation/script";
import { type Plan, planScript } from "./plan/planner";

/** What is known of an input. A plain number or `bigint` is weak: it takes the type of f32 tensors. */
export interface InputKind extends TensorKind {
  readonly isWeak?: boolean;
}

export interface Settings {
  readonly script: Script;
  /** The formats that the caller chose, those of results among them. */
  readonly formats: ReadonlyMap<string, Format>;
  readonly type: ValueType | undefined;
  readonly semiring: ParsedSemiring | undefined;
  readonly regroup: boolean | undefined;
  /** What is assumed of inputs that are not at hand. */
  readonly seen: ReadonlyMap<string, InputKind>;
}

/** All that picks a plan for a script. */
export interface Signature {
  readonly inputs: ReadonlyMap<string, TensorKind>;
  readonly type: ValueType;
  readonly hypersparse: boolean;
  readonly regroup: boolean;
  readonly pad: boolean;
}

/** The narrowest type that holds those of all the inputs. No value has a say in it. */
function widestType(kinds: readonly InputKind[]): ValueType {
  const types = kinds.map(({ type }) => type);
  const strong = kinds.filter(({ isWeak }) => !isWeak);
  if (types.includes("complex")) return "complex";
  if (strong.length > 0 && strong.every(({ type }) => type === "f32")) return "f32";
  if (types.length === 0 || types.includes("f32") || types.includes("f64")) return "f64";
  return types.includes("i64") ? "i64" : "i32";
}

function keyOf({ inputs, type, hypersparse, regroup, pad }: Signature): string {
  const kinds = [...inputs.values()].map((kind) => `${formatName(kind.format)} ${kind.type} ${kind.fill}`);
  return [type, hypersparse, regroup, pad, ...kinds].join(";");
}

/** Plans one script, once for each signature that it meets. */
export class Compiler {
  private readonly plans = new Map<string, Plan>();
  private readonly plansByIdentity = new WeakMap<Signature, Plan>();

  constructor(readonly settings: Settings) {}

  /** What an absent entry of this type stands for in the kernel, if not 0. */
  zero(type: ValueType): Fill | undefined {
    const { semiring } = this.settings;
    return semiring && asElement(type, semiring.zero);
  }

  signature(seen = this.settings.seen): Signature {
    const { script, formats, regroup = true, type: fixed } = this.settings;
    const type =
      fixed ??
      widestType(
        script.inputs.flatMap(({ name, isSubscript }) => (isSubscript ? [] : (seen.get(name) ?? []))),
      );
    const inputs = script.inputs.map(({ name, order, isSubscript }): [string, TensorKind] => {
      const input = seen.get(name);
      const dense = parseFormat("dense", order);
      if (isSubscript) return [name, { format: dense, type: input?.type ?? "i32" }];
      const format = script.subscriptTensors.has(name)
        ? dense
        : (formats.get(name) ?? input?.format ?? dense);
      const own = type === "complex" && fixed === undefined && input?.type !== "complex" ? "f64" : type;
      const hasFill = input?.fill !== undefined && !isDense(input.format) && !isDense(format);
      const fill = hasFill ? asElement(own, input.fill!) : undefined;
      return [
        name,
        { format, type: own, fill: fill === (this.zero(own) ?? asElement(own, 0)) ? undefined : fill },
      ];
    });
    return { inputs: new Map(inputs), type, hypersparse: false, regroup, pad: false };
  }

  plan(signature: Signature): Plan {
    let plan = this.plansByIdentity.get(signature);
    if (plan !== undefined) return plan;
    const { script, formats, semiring, type, regroup } = this.settings;
    const key = keyOf(signature);
    plan =
      this.plans.get(key) ??
      planScript({
        ...signature,
        script,
        formats,
        semiring,
        typeIsFixed: type !== undefined,
        freesBrackets: regroup === true,
      });
    this.plans.set(key, plan);
    this.plansByIdentity.set(signature, plan);
    return plan;
  }

  /** The program to print in a language that runs without an engine. */
  exported(signature: Signature, language: "c" | "js"): Program {
    const plan = this.plan({ ...signature, pad: false });
    if (!plan.steps.some(({ regrouped, sparsity }) => regrouped && sparsity.arithmetic.isFloat))
      return lowerPlan(plan, lowering[language]);
    const fallback = this.exported({ ...signature, regroup: false }, language);
    return lowerPlan(plan, lowering[language], { fallback });
  }
}
