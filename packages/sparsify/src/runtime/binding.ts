/** Matches a caller's tensors with a kernel. What follows from formats, types and shapes is worked out once. */
import { sameFormat, storedCount, type Tensor } from "@x/tensor";
import { checkField } from "@x/tensor/internal";
import type { Inputs } from "../api";
import type { Compiler, Signature } from "../compiler";
import { offsetScalars } from "../notation/script";
import { type Sizes, sizesOf } from "../notation/shapes";
import { type Estimate, estimateRun } from "./estimate";
import { checkOperand, conform, type Given, isTensor, kindOf } from "./operands";

/** Inputs that are converted and checked. */
export interface Bound {
  readonly compiler: Compiler;
  readonly signature: Signature;
  /** In the order of the script's inputs. */
  readonly tensors: readonly Tensor[];
  /** In the order of its outputs. */
  readonly shapes: readonly (readonly number[])[];
  estimate(): Estimate;
}

/** What follows from the formats and types of the inputs. */
interface Layout {
  readonly traits: readonly unknown[];
  readonly signature: Signature;
  readonly hypersparse: Signature;
  /** Which inputs the kernel takes as they are. */
  readonly isReady: readonly boolean[];
}

/** What follows from their shapes. */
interface Geometry {
  readonly traits: readonly unknown[];
  readonly sizes: Sizes;
  readonly shapes: Bound["shapes"];
  readonly longest: number;
}

/** A dimension is hypersparse if it is at least this long, and this many times longer than all the inputs. */
const hypersparse = { size: 2 ** 16, ratio: 16 };

/** The last few answers to a question, found by comparing a short list of what they depend on. */
class Recent<T extends { readonly traits: readonly unknown[] }> {
  private readonly items: T[] = [];

  get(traits: readonly unknown[], make: () => T): T {
    for (const item of this.items) if (isSame(item.traits, traits)) return item;
    const item = make();
    if (this.items.unshift(item) > 8) this.items.pop();
    return item;
  }
}

function isSame(a: readonly unknown[], b: readonly unknown[]): boolean {
  if (a.length !== b.length) return false;
  for (let at = 0; at < a.length; at++) if (a[at] !== b[at]) return false;
  return true;
}

function arrayLengths({ levels, values }: Tensor): number {
  let total = values.length;
  for (const level of levels)
    if (level.kind !== "dense")
      total += level.coordinates.length + ("positions" in level ? level.positions.length : 0);
  return total;
}

export class Binder {
  private readonly layouts = new Recent<Layout>();
  private readonly geometries = new Recent<Geometry>();
  private readonly estimates = new Recent<{ traits: readonly unknown[]; estimate: Estimate }>();
  /** The numbers of the inputs that are scalars in subscripts. */
  private readonly offsets: readonly number[];

  constructor(private readonly compiler: Compiler) {
    const { inputs, statements } = compiler.settings.script;
    const names = statements.flatMap(offsetScalars);
    this.offsets = inputs.flatMap(({ name }, at) => (names.includes(name) ? [at] : []));
  }

  bind(inputs: Inputs, wantedShape: readonly number[] | undefined): Bound {
    const { compiler } = this;
    const operands = compiler.settings.script.inputs;
    checkField(
      wantedShape === undefined || Array.isArray(wantedShape),
      "shape",
      "an array of sizes",
      wantedShape,
    );
    const given = operands.map(({ name }) =>
      checkOperand(name, Object.hasOwn(inputs, name) ? inputs[name] : undefined),
    );
    const layout = this.layoutOf(given);
    const tensors = operands.map(({ name, order, isSubscript }, at) => {
      if (layout.isReady[at]) return given[at] as Tensor;
      const kind = layout.signature.inputs.get(name)!;
      return conform(name, order, given[at]!, kind, isSubscript ? undefined : compiler.zero(kind.type));
    });
    const geometry = this.geometryOf(tensors, wantedShape);
    const isHypersparse =
      geometry.longest > hypersparse.size &&
      geometry.longest >
        hypersparse.ratio * tensors.reduce((total, tensor) => total + arrayLengths(tensor), 0);
    const signature = isHypersparse ? layout.hypersparse : layout.signature;
    const estimate = () => {
      const traits = [signature, geometry, ...tensors.map(storedCount)];
      return this.estimates.get(traits, () => ({
        traits,
        estimate: estimateRun(compiler.plan(signature), tensors, geometry.sizes),
      })).estimate;
    };
    return { compiler, signature, tensors, shapes: geometry.shapes, estimate };
  }

  private layoutOf(given: readonly Given[]): Layout {
    const traits: unknown[] = [];
    for (const input of given) {
      if (!isTensor(input)) {
        traits.push(typeof input);
        continue;
      }
      const { levels, order } = input.format;
      traits.push(input.type, input.fill);
      for (let level = 0; level < levels.length; level++) traits.push(levels[level], order[level]);
    }
    return this.layouts.get(traits, () => {
      const operands = this.compiler.settings.script.inputs;
      const seen = new Map(operands.map(({ name, order }, at) => [name, kindOf(given[at]!, order)]));
      const signature = { ...this.compiler.signature(seen), pad: true };
      const isReady = operands.map(({ name }, at) => {
        const [input, { format, type }] = [given[at]!, signature.inputs.get(name)!];
        return isTensor(input) && input.type === type && sameFormat(input.format, format);
      });
      return { traits, signature, hypersparse: { ...signature, hypersparse: true }, isReady };
    });
  }

  private geometryOf(tensors: readonly Tensor[], shape: readonly number[] | undefined): Geometry {
    const traits: unknown[] = [];
    for (const tensor of tensors) for (const size of tensor.shape) traits.push(size);
    for (const at of this.offsets) traits.push(tensors[at]!.values[0]);
    if (shape !== undefined) traits.push("shape", ...shape);
    return this.geometries.get(traits, () => {
      const { script } = this.compiler.settings;
      const scalars = Object.fromEntries(
        this.offsets.map((at) => [script.inputs[at]!.name, Number(tensors[at]!.values[0])]),
      );
      const sizes = sizesOf(
        script,
        new Map(script.inputs.map(({ name }, at) => [name, tensors[at]!.shape])),
        { shape, scalars },
      );
      return {
        traits,
        sizes,
        shapes: script.outputs.map(({ name }) => sizes.results.get(name)!),
        longest: Math.max(0, ...sizes.indices.flatMap((ofStatement) => [...ofStatement.values()])),
      };
    });
  }
}
