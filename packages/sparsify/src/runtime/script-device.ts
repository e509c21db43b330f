import { InputError } from "@x/base";
import type { Tensor } from "@x/tensor";
import type { Plan } from "../plan/planner";
import { printJavaScript, refusalCause } from "../print/javascript";
import type { Device, Launch } from "./device";
import { arraysOfTensor, mapArrays, PlainResident, type Resident } from "./resident";

type Script = (inputs: Record<string, Tensor>, shape: readonly number[]) => Tensor | Record<string, Tensor>;

const scripts = new WeakMap<Plan, Script>();

let mayEvaluate: boolean | undefined;

/** Runs kernels as JavaScript, on ordinary arrays. */
export class ScriptDevice implements Device {
  readonly threads = 1;
  readonly copiesInputs = false;
  bytesInUse = 0;

  /** A page's content security policy may forbid code from text. */
  static get isAllowed(): boolean {
    try {
      mayEvaluate ??= new Function("return true")() as boolean;
    } catch {
      mayEvaluate = false;
    }
    return mayEvaluate;
  }

  async ready(): Promise<void> {}

  dispose(): void {}

  store(tensor: Tensor): Resident {
    return this.counted(mapArrays(tensor, (array) => array.slice()));
  }

  lend(tensor: Tensor): Resident {
    return new PlainResident(this, tensor);
  }

  run({ bound, signature, handsOver }: Launch, operands: readonly Resident[]): Resident[] {
    const { compiler, shapes } = bound;
    const plan = compiler.plan(signature);
    let script = scripts.get(plan);
    if (script === undefined) {
      script = new Function(
        `${printJavaScript(compiler.exported(signature, "js"))}return kernel;`,
      )() as Script;
      scripts.set(plan, script);
    }
    const inputs = Object.fromEntries(
      plan.problem.script.inputs.map(({ name }, at) => [name, operands[at]!.tensor]),
    );
    try {
      const result = script(inputs, shapes.at(-1)!);
      const tensors = plan.outputs.map(({ name }) =>
        plan.outputs.length === 1 ? (result as Tensor) : (result as Record<string, Tensor>)[name]!,
      );
      return tensors.map((tensor) => (handsOver ? this.lend(tensor) : this.counted(tensor)));
    } catch (error) {
      if (!(error instanceof RangeError)) throw error;
      if (error.cause === refusalCause) throw new InputError({ message: error.message });
      const densifier = plan.steps.find((step) => step.densifier !== undefined)?.densifier;
      const reason = densifier === undefined ? "" : `: ${densifier}`;
      throw new InputError({
        message: `the result ${plan.outputs.at(-1)!.name} doesn't fit in JavaScript's arrays${reason}`,
      });
    }
  }

  private counted(tensor: Tensor): Resident {
    const bytes = arraysOfTensor(tensor).reduce((total, array) => total + array.byteLength, 0);
    this.bytesInUse += bytes;
    return new PlainResident(this, tensor, () => {
      this.bytesInUse -= bytes;
    });
  }
}
