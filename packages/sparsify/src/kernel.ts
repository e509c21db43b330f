import { InputError } from "@x/base";
import { checkTensor, type Format, parseFormat, type Tensor, valueTypes } from "@x/tensor";
import { parseSemiring } from "./algebra/semiring";
import type { CompileOptions, EmitKind, Kernel, RunOptions } from "./api";
import { Compiler, lowering } from "./compiler";
import { type LoopLattice, latticesOf, showLattices } from "./diagrams";
import { lowerPlan } from "./lower/program";
import { type Operand, parseStatement } from "./notation/statement";
import type { Plan } from "./plan/planner";
import { printC } from "./print/c";
import { printJavaScript } from "./print/javascript";
import { printWat } from "./print/wat";
import { type Inputs, naming } from "./runtime/binding";
import { Engine } from "./runtime/engine";

type Script = (inputs: Record<string, Tensor>, shape: readonly number[]) => Tensor;

class CompiledKernel extends Compiler implements Kernel {
  private engine: Engine | undefined;
  private readonly scripts = new Map<Plan, Script>();

  get source(): string {
    return this.settings.statement.source;
  }

  get inputs(): readonly Operand[] {
    return this.settings.statement.inputs;
  }

  get output(): Operand {
    const { tensor, subscripts } = this.settings.statement.left;
    return { name: tensor, order: subscripts.length };
  }

  get outputFormat(): Format {
    return this.plan(this.signature()).stages.at(-1)!.target.format;
  }

  specialize(inputs: Inputs): Kernel {
    return new CompiledKernel({ ...this.settings, seen: this.observe(inputs) });
  }

  emit(kind: EmitKind): string {
    const signature = this.signature();
    switch (kind) {
      case "lattice":
        return showLattices(this.lattices());
      case "c":
        return printC(this.exported(signature, "c"));
      case "js":
        return printJavaScript(this.exported(signature, "js"));
      case "wat":
        return printWat(lowerPlan(this.plan(signature), lowering.wasm)).text;
    }
  }

  lattices(): readonly LoopLattice[] {
    return latticesOf(this.plan(this.signature()));
  }

  run(inputs: Inputs, { shape, backend = "wasm" }: RunOptions = {}): Tensor {
    if (backend === "js") return this.runScript(inputs, shape);
    this.engine ??= new Engine();
    const result = this.engine.run(this, inputs, { shape });
    try {
      return result.copy();
    } finally {
      result.free();
    }
  }

  private runScript(inputs: Inputs, wanted: readonly number[] | undefined): Tensor {
    const { signature, tensors, shape } = this.bind(inputs, wanted);
    for (const tensor of tensors.values()) checkTensor(tensor);
    const plan = this.plan(signature);
    if (!this.scripts.has(plan)) {
      this.scripts.set(
        plan,
        new Function(`${printJavaScript(this.exported(signature, "js"))}return kernel;`)(),
      );
    }
    try {
      return this.scripts.get(plan)!(Object.fromEntries(tensors), shape);
    } catch (error) {
      if (!(error instanceof RangeError)) throw error;
      const reason = plan.densifier === undefined ? "" : `: ${plan.densifier}`;
      throw new InputError({
        message: `the result ${this.output.name} doesn't fit in JavaScript's arrays${reason}`,
      });
    }
  }
}

/**
 * Compiles a statement in index notation, such as `y(i) = A(i,j) * x(j)`. Throws an `InputError` that points
 * at the column of a mistake. Code is made when it is first needed, once for each set of formats and types.
 */
export function compile(source: string, options: CompileOptions = {}): Kernel {
  const statement = parseStatement(source);
  const { left, inputs } = statement;
  const { type, semiring, regroup = true } = options;
  if (type !== undefined && !valueTypes.includes(type)) {
    throw new InputError({ message: `unknown type '${type}'`, help: `Use one of ${valueTypes.join(", ")}.` });
  }
  const orders = new Map([
    [left.tensor, left.subscripts.length],
    ...inputs.map(({ name, order }) => [name, order] as const),
  ]);
  const formats = Object.entries(options.formats ?? {}).map(([name, format]): [string, Format] => {
    const order = orders.get(name);
    if (order === undefined)
      throw new InputError({ message: `a format is given for ${name}, which is not in the expression` });
    return [name, naming(name, () => parseFormat(format, order))];
  });
  const parsed = semiring === undefined ? undefined : parseSemiring(semiring);
  return new CompiledKernel({
    statement,
    formats: new Map(formats),
    type,
    semiring: parsed,
    regroup,
    seen: new Map(),
  });
}
