import { InputError } from "@x/base";
import {
  type Format,
  formatName,
  isDense,
  parseFormat,
  type Scalar,
  storedCount,
  type Tensor,
  type ValueType,
} from "@x/tensor";
import assemble from "watr/compile";
import { Arithmetic } from "./algebra/arithmetic";
import type { ParsedSemiring } from "./algebra/semiring";
import type { TensorKind } from "./algebra/sparsity";
import { constant } from "./code/expressions";
import type { Constant, Expr, Purpose } from "./code/ir";
import type { Program } from "./code/program";
import type { LoweringOptions } from "./lower/context";
import { lowerPlan } from "./lower/program";
import type { Statement } from "./notation/statement";
import { type Plan, planStatement } from "./plan/planner";
import { isSplittable, type Measures, workOf } from "./plan/work";
import { printWat } from "./print/wat";
import { checkShapes, conform, type Inputs, inputNamed, isTensor, widestType } from "./runtime/binding";
import { arraysOfTensor } from "./runtime/resident";

export interface Settings {
  readonly statement: Statement;
  /** The formats that the caller chose, the output's among them. */
  readonly formats: ReadonlyMap<string, Format>;
  readonly type: ValueType | undefined;
  readonly semiring: ParsedSemiring | undefined;
  readonly regroup: boolean;
  /** What is assumed of inputs that are not at hand. */
  readonly seen: ReadonlyMap<string, { readonly format: Format; readonly type: ValueType } | Scalar>;
}

/** All that picks a plan for a statement. */
export interface Signature {
  readonly inputs: ReadonlyMap<string, TensorKind>;
  readonly type: ValueType;
  readonly hypersparse: boolean;
  readonly regroup: boolean;
  readonly pad: boolean;
}

/** Inputs that are converted and checked. */
export interface Bound {
  readonly signature: Signature;
  readonly tensors: ReadonlyMap<string, Tensor>;
  readonly shape: readonly number[];
  /** The most work in any stage that threads could share, in steps of a sparse loop. */
  readonly work: number;
}

export interface Executable {
  readonly program: Program;
  readonly bytes: Uint8Array;
  readonly module: WebAssembly.Module;
  readonly slots: number;
  readonly purposes: readonly Purpose[];
}

export const lowering = {
  wasm: { word: "i64", entryLimit: 2 ** 29, exactSizes: false, threaded: false },
  js: { word: "i32", entryLimit: 2 ** 31, exactSizes: false, threaded: false },
  c: { word: "i64", entryLimit: 2 ** 40, exactSizes: false, threaded: false },
} satisfies Record<string, LoweringOptions>;

/** A dimension is hypersparse if it is at least this long, and this many times longer than all the inputs. */
const hypersparse = { size: 2 ** 16, ratio: 16 };

function keyOf({ inputs, type, hypersparse, regroup, pad }: Signature): string {
  return [
    type,
    hypersparse,
    regroup,
    pad,
    ...[...inputs.values()].map((kind) => `${formatName(kind.format)} ${kind.type}`),
  ].join(";");
}

function cached<T>(cache: Map<string, T>, key: string, make: () => T): T {
  if (!cache.has(key)) cache.set(key, make());
  return cache.get(key)!;
}

function sharedWork(
  { stages, sparsity }: Plan,
  tensors: Bound["tensors"],
  sizes: ReadonlyMap<string, Expr>,
): number {
  const counts = new Map([...tensors].map(([name, tensor]) => [name, storedCount(tensor)]));
  const measures: Measures = {
    // A temporary is taken to be as large as the largest input.
    entries: (name) => constant("f64", counts.get(name) ?? Math.max(0, ...counts.values())),
    size: (index) => sizes.get(index) ?? constant("f64", 1),
  };
  const works = stages.filter(isSplittable).map((stage) => workOf(stage, sparsity, measures) as Constant);
  return Math.max(0, ...works.map(({ value }) => Number(value)));
}

/** Plans and compiles one statement, once for each signature that it meets. */
export class Compiler {
  private readonly plans = new Map<string, Plan>();
  private readonly executables = new Map<string, Executable>();

  constructor(readonly settings: Settings) {}

  /** The format and type of each given input, or the value of a plain scalar, and what was seen of the others. */
  observe(inputs: Inputs): Settings["seen"] {
    const seen = new Map(this.settings.seen);
    for (const { name, order } of this.settings.statement.inputs) {
      const input = inputNamed(inputs, name);
      if (input === undefined) continue;
      if (!isTensor(input)) seen.set(name, input);
      else {
        const reshaped = parseFormat(order === 0 || isDense(input.format) ? "dense" : "csf", order);
        seen.set(name, { format: input.shape.length === order ? input.format : reshaped, type: input.type });
      }
    }
    return seen;
  }

  signature(seen = this.settings.seen): Signature {
    const { statement, formats, regroup, type: fixed } = this.settings;
    const isKind = (input: TensorKind | Scalar | undefined): input is TensorKind =>
      typeof input === "object" && "format" in input;
    const all = [...seen.values()];
    const type =
      fixed ??
      widestType(
        all.filter(isKind).map((kind) => kind.type),
        all.filter((input): input is Scalar => !isKind(input)),
      );
    const inputs = statement.inputs.map(({ name, order }): [string, TensorKind] => {
      const input = seen.get(name);
      const own = isKind(input) ? input.format : undefined;
      const format = formats.get(name) ?? own ?? parseFormat("dense", order);
      const isComplex = isKind(input) ? input.type === "complex" : typeof input === "object";
      return [name, { format, type: type === "complex" && fixed === undefined && !isComplex ? "f64" : type }];
    });
    return { inputs: new Map(inputs), type, hypersparse: false, regroup, pad: false };
  }

  /** Those of the statement's inputs that are given, in the formats and types of a signature. */
  conformed(inputs: Inputs, signature: Signature): Map<string, Tensor> {
    const { statement, semiring } = this.settings;
    const zero = semiring && (new Arithmetic(signature.type, semiring).zero[0] as Constant).value;
    return new Map(
      statement.inputs.flatMap(({ name, order }): [string, Tensor][] => {
        const input = inputNamed(inputs, name);
        return input === undefined
          ? []
          : [[name, conform(name, order, input, signature.inputs.get(name)!, zero)]];
      }),
    );
  }

  bind(inputs: Inputs, wantedShape: readonly number[] | undefined): Bound {
    const { statement } = this.settings;
    const missing = statement.inputs.find(({ name }) => inputNamed(inputs, name) === undefined);
    if (missing !== undefined) throw new InputError({ message: `no value was given for ${missing.name}` });
    const signature = this.signature(this.observe(inputs));
    const tensors = this.conformed(inputs, signature);
    const { shape, indices, sizes } = checkShapes(statement, tensors, wantedShape);
    const stored = [...tensors.values()]
      .flatMap(arraysOfTensor)
      .reduce((total, array) => total + array.length, 0);
    const isHypersparse = Math.max(...sizes) > Math.max(hypersparse.size, hypersparse.ratio * stored);
    // NaN times an empty sum is NaN, but the sum of no such products is 0.
    const regroup = signature.regroup && !sizes.includes(0);
    const chosen = { ...signature, hypersparse: isHypersparse, regroup, pad: true };
    return { signature: chosen, tensors, shape, work: sharedWork(this.plan(chosen), tensors, indices) };
  }

  plan(signature: Signature): Plan {
    const { statement, formats, semiring, type } = this.settings;
    const outputFormat = formats.get(statement.left.tensor);
    return cached(this.plans, keyOf(signature), () =>
      planStatement({ ...signature, statement, semiring, outputFormat, typeIsFixed: type !== undefined }),
    );
  }

  /** The program to print in a language that runs without an engine. */
  exported(signature: Signature, language: "c" | "js"): Program {
    const plan = this.plan({ ...signature, pad: false });
    if (!plan.regrouped || !plan.sparsity.arithmetic.isFloat) return lowerPlan(plan, lowering[language]);
    const fallback = this.exported({ ...signature, regroup: false }, language);
    return lowerPlan(plan, lowering[language], { fallback });
  }

  executable(signature: Signature, threaded: boolean, exactSizes: boolean): Executable {
    return cached(this.executables, `${keyOf(signature)} ${threaded} ${exactSizes}`, () => {
      const program = lowerPlan(this.plan(signature), { ...lowering.wasm, threaded, exactSizes });
      const { text, slots, purposes } = printWat(program);
      const bytes: Uint8Array<ArrayBuffer> = assemble(text);
      return { program, bytes, module: new WebAssembly.Module(bytes), slots, purposes };
    });
  }
}
