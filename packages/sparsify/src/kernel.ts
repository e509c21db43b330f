import { InputError } from "@x/base";
import { type Format, parseFormat, type Tensor, valueTypes } from "@x/tensor";
import { checkChoice, checkField, checkOptions } from "@x/tensor/internal";
import { parseSemiring } from "./algebra/semiring";
import type { CompileOptions, EmitKind, Inputs, Kernel, RunOptions } from "./api";
import { Compiler, type Settings } from "./compiler";
import { type LoopLattice, latticesOf, showLattices } from "./diagrams";
import { lowering } from "./lower/context";
import { lowerPlan } from "./lower/program";
import { type Operand, parseScript, subscriptsOf } from "./notation/script";
import { type SizeOptions, type Sizes, sizesOf } from "./notation/shapes";
import { plainIndex } from "./notation/subscript";
import { printC } from "./print/c";
import { printJavaScript } from "./print/javascript";
import { printWat } from "./print/wat";
import { Binder, type Bound } from "./runtime/binding";
import { byName, runOnce } from "./runtime/call";
import { checkOperand, kindOf, naming, trusted } from "./runtime/operands";
import { type DeviceSource, scriptDevice, wasmDevice } from "./runtime/shared-device";

const runOptions = ["shape", "backend"];
const backends = ["wasm", "js"];

export class CompiledKernel extends Compiler implements Kernel {
  private readonly binder = new Binder(this);
  private readonly inputNames: ReadonlySet<string>;

  /** `withScalars` gives the same kernel with more of its subscripts' names as scalars. */
  constructor(
    settings: Settings,
    private readonly device: DeviceSource,
    private readonly withScalars: (names: readonly string[]) => CompiledKernel,
  ) {
    super(settings);
    this.inputNames = new Set(settings.script.inputs.map(({ name }) => name));
  }

  get source(): string {
    return this.settings.script.source;
  }

  get inputs(): readonly Operand[] {
    return this.settings.script.inputs;
  }

  get outputs(): readonly Operand[] {
    return this.settings.script.outputs;
  }

  get output(): Operand {
    return this.outputs.at(-1)!;
  }

  get outputFormat(): Format {
    return this.plan(this.signature()).outputs.at(-1)!.format;
  }

  specialize(inputs: Inputs): Kernel {
    const { settings, device, withScalars } = this.reading(inputs);
    const seen = new Map(this.settings.seen);
    for (const { name, order } of settings.script.inputs)
      if (Object.hasOwn(inputs, name) && inputs[name] !== undefined)
        seen.set(name, kindOf(checkOperand(name, inputs[name]), order));
    return new CompiledKernel({ ...settings, seen }, device, withScalars);
  }

  sizes(shapes: Readonly<Record<string, readonly number[]>>, options: SizeOptions = {}): Sizes {
    checkOptions(options, ["shape", "scalars", "defaultSize"]);
    for (const [name, shape] of Object.entries(shapes))
      checkField(Array.isArray(shape), name, "an array of sizes", shape);
    return sizesOf(
      this.reading({ ...shapes, ...options.scalars }).settings.script,
      new Map(Object.entries(shapes)),
      options,
    );
  }

  emit(kind: EmitKind): string {
    checkChoice("kind", kind ?? null, ["lattice", "c", "js", "wat"]);
    const signature = this.signature();
    switch (kind) {
      case "lattice":
        return showLattices(this.lattices());
      case "c":
        return printC(this.exported(signature, "c")).text;
      case "js":
        return printJavaScript(this.exported(signature, "js"));
      case "wat":
        return printWat(lowerPlan(this.plan(signature), lowering.wasm)).text;
    }
  }

  lattices(): readonly LoopLattice[] {
    return latticesOf(this.plan(this.signature()));
  }

  run(inputs: Inputs, options: RunOptions = {}): Tensor {
    const { results } = this.launch(inputs, options);
    for (let at = 0; at < results.length - 1; at++) results[at]!.free();
    return trusted(results.at(-1)!.take());
  }

  runAll(inputs: Inputs, options: RunOptions = {}): Record<string, Tensor> {
    const { bound, results } = this.launch(inputs, options);
    return byName(
      bound,
      results.map((result) => trusted(result.take())),
    );
  }

  bind(inputs: Inputs, shape: readonly number[] | undefined): Bound {
    return this.reading(inputs).binder.bind(inputs, shape);
  }

  private launch(inputs: Inputs, options: RunOptions) {
    checkOptions(options, runOptions);
    const { shape, backend } = options;
    checkChoice("backend", backend, backends);
    const bound = this.bind(inputs, shape);
    const device = (backend === undefined ? this.device : backend === "js" ? scriptDevice : wasmDevice)();
    return {
      bound,
      results: runOnce(
        { device, threads: device.threads, handsOver: true },
        bound,
        inputs,
        backend === undefined,
      ),
    };
  }

  /** The kernel that reads all of these inputs: this one, unless some give values to names in subscripts. */
  private reading(inputs: Inputs): CompiledKernel {
    checkField(
      typeof inputs === "object" && inputs !== null,
      "inputs",
      "a record of tensors by name",
      inputs,
    );
    let others: string[] | undefined;
    for (const name in inputs)
      if (!this.inputNames.has(name) && inputs[name] !== undefined) others = [...(others ?? []), name];
    if (others === undefined) return this;
    const { statements } = this.settings.script;
    const isSummed = (name: string) =>
      statements.some((statement) =>
        subscriptsOf(statement).some(({ coefficients }) => coefficients.has(name)),
      ) &&
      !statements.some(({ left }) => left.subscripts.some((subscript) => plainIndex(subscript) === name));
    const stray = others.find((name) => !isSummed(name));
    if (stray === undefined) return this.withScalars(others);
    throw new InputError({
      message: `a value is given for ${stray}, which is not an input of the expression`,
      help: `It reads ${[...this.inputNames].join(", ") || "no tensor"}.`,
    });
  }
}

function checkCompileOptions(options: CompileOptions): void {
  checkOptions(options, ["formats", "type", "semiring", "regroup", "scalars", "outputs"]);
  const { formats = {}, type, regroup } = options;
  if (type !== undefined && !valueTypes.includes(type)) {
    throw new InputError({ message: `unknown type '${type}'`, help: `Use one of ${valueTypes.join(", ")}.` });
  }
  checkField(
    typeof formats === "object" && formats !== null,
    "formats",
    "a record of formats by tensor name",
    formats,
  );
  checkChoice("regroup", regroup, [true, false]);
  for (const field of ["scalars", "outputs"] as const) {
    const names = options[field] ?? [];
    checkField(
      Array.isArray(names) && names.every((name) => typeof name === "string"),
      field,
      "an array of names",
      names,
    );
  }
}

/** So many kernels are remembered by their text and options. */
const keptKernels = 256;

/** A `compile` whose kernels run on a device, unless they are told otherwise. */
export function compilerFor(device: DeviceSource): (source: string, options?: CompileOptions) => Kernel {
  const kernels = new Map<string, CompiledKernel>();

  function build(source: string, options: CompileOptions): CompiledKernel {
    const { type, semiring, regroup, scalars = [], outputs = [] } = options;
    const script = parseScript(source, scalars, outputs);
    const formats = Object.entries(options.formats ?? {}).map(([name, given]): [string, Format] => {
      const order = script.orders.get(name);
      if (order === undefined)
        throw new InputError({ message: `a format is given for ${name}, which is not in the expression` });
      const format = naming(name, () => parseFormat(given, order));
      if (
        script.subscriptTensors.has(name) &&
        format.levels.some((kind, level) => kind !== "dense" || format.order[level] !== level)
      )
        throw new InputError({ message: `${name} is in a subscript, so its format must be dense` });
      return [name, format];
    });
    const settings = {
      script,
      formats: new Map(formats),
      type,
      semiring: semiring === undefined ? undefined : parseSemiring(semiring),
      regroup,
      seen: new Map(),
    };
    const own = structuredClone(options);
    return new CompiledKernel(settings, device, (names) =>
      remembered(source, { ...own, scalars: [...(own.scalars ?? []), ...names] }),
    );
  }

  function remembered(source: string, options?: CompileOptions): CompiledKernel {
    checkField(typeof source === "string", "source", "a string", source);
    if (options !== undefined) checkCompileOptions(options);
    // JSON has no infinity, which is the zero of some semirings.
    const zero = typeof options?.semiring === "object" ? options.semiring?.zero : "";
    const key = options === undefined ? source : `${source}\0${zero}${JSON.stringify(options)}`;
    let kernel = kernels.get(key);
    if (kernel === undefined) {
      kernel = build(source, options ?? {});
      if (kernels.size === keptKernels) kernels.delete(kernels.keys().next().value!);
      kernels.set(key, kernel);
    }
    return kernel;
  }

  return remembered;
}

const compileEmbedded = /* @__PURE__ */ compilerFor(wasmDevice);

/**
 * Compiles statements in index notation, such as `y(i) = A(i,j) * x(j)`. Throws an `InputError` that points
 * at the column of a mistake. Code is made when it is first needed, once for each set of formats and types, and
 * the same text with the same options gives the same kernel.
 * @example
 * ```ts
 * import { compile } from "@x/sparsify";
 * import { fromDense, toDense } from "@x/tensor";
 *
 * const A = fromDense([2, 2], [1, 0, 2, 3], { format: "csr" });
 * console.log(toDense(compile("y(i) = A(i,j) * x(j)").run({ A, x: [1, 10] })).join(" ")); // → 1 32
 * ```
 */
export function compile(source: string, options?: CompileOptions): Kernel {
  return compileEmbedded(source, options);
}
