import { formatLabel, formatOperand, type Instruction, type Loop as IrLoop, type Value } from "@x/ir";
import { type Expr, isInvariant, type Loop, type Unknown } from "../expression";
import type { Analysis } from "./analysis";
import { blockOf, type Computed, intrinsicOf, isTracked, widthOf } from "./operations";

/** Operations whose result depends on their operands alone. */
const PURE = new Set<string>(
  "add sub mul sdiv udiv srem urem shl lshr ashr and or xor trunc zext sext icmp select getelementptr".split(
    " ",
  ),
);
const PURE_INTRINSICS = new Set(["abs", "smax", "smin", "umax", "umin", "ctpop", "ctlz", "cttz", "vscale"]);

/** The correspondence between IR values and unknowns, and between the two kinds of loop. */
export class Symbols {
  /** By the IR loop's id. */
  readonly #loops: (Loop | undefined)[] = [];
  readonly #irLoops = new Map<Loop, IrLoop>();
  readonly #plain = new Map<Value, Unknown>();
  readonly #names = new Map<Value, string>();
  readonly #uses = new Map<string, number>();
  readonly #values = new Map<Unknown, Value>();
  /** Invariant instructions by what they compute, so that equal ones share an unknown. */
  readonly #invariants = new Map<string, Unknown>();
  readonly #invariantLoads = new Set<Unknown>();

  constructor(private readonly analysis: Analysis) {}

  loopOf(irLoop: IrLoop): Loop {
    let loop = this.#loops[irLoop.id];
    if (loop === undefined) {
      const parent = irLoop.parent && this.loopOf(irLoop.parent);
      loop = this.analysis.context.loop(formatLabel(irLoop.header), parent);
      this.#loops[irLoop.id] = loop;
      this.#irLoops.set(loop, irLoop);
    }
    return loop;
  }

  irLoopOf(loop: Loop): IrLoop | undefined {
    return this.#irLoops.get(loop);
  }

  valueOf(unknown: Unknown): Value | undefined {
    return this.#values.get(unknown);
  }

  /** Such an unknown stands for memory, and its own load may never run. */
  isInvariantMemory(unknown: Unknown): boolean {
    return this.#invariantLoads.has(unknown);
  }

  /** The unknown that changes in every loop around its definition. */
  plain(value: Value): Unknown {
    let unknown = this.#plain.get(value);
    if (unknown === undefined) {
      const block = blockOf(value);
      unknown = this.#unknown(value, block && this.analysis.code.loops.loopOf(block));
      this.#plain.set(value, unknown);
    }
    return unknown;
  }

  /** The unknown that changes only in the loops in which the value can. */
  settled(value: Computed): Unknown {
    const { analysis } = this;
    const home = value.kind === "instruction" ? analysis.code.loops.loopOf(value.block) : undefined;
    if (home === undefined || value.kind !== "instruction") return this.plain(value);
    const inputs = this.#inputsOf(value);
    if (inputs === undefined) return this.plain(value);
    const operands = inputs.map((input) => analysis.use(input, "machine", value.block));

    let outermost: IrLoop | undefined;
    for (let loop: IrLoop | undefined = home; loop !== undefined; loop = loop.parent) {
      const around = this.loopOf(loop);
      if (!operands.every((operand) => isInvariant(operand, around))) break;
      if (value.op === "load" && !analysis.isInvariantLoad!(value, loop)) break;
      outermost = loop;
    }
    if (outermost === undefined) return this.plain(value);
    const key = signature(value, operands, outermost);
    const unknown = this.#invariants.get(key) ?? this.#unknown(value, outermost.parent);
    this.#invariants.set(key, unknown);
    if (value.op === "load") this.#invariantLoads.add(unknown);
    return unknown;
  }

  /** All that the result depends on, if that is known. */
  #inputsOf(value: Instruction): readonly Value[] | undefined {
    if (value.op === "load") {
      return this.analysis.isInvariantLoad === undefined || value.volatile || value.atomic
        ? undefined
        : value.operands;
    }
    const isIntrinsic = PURE_INTRINSICS.has(intrinsicOf(value) ?? "");
    const inputs = isIntrinsic ? value.operands.slice(1) : PURE.has(value.op) ? value.operands : undefined;
    return inputs?.every(isTracked) ? inputs : undefined;
  }

  #unknown(value: Value, loop: IrLoop | undefined): Unknown {
    const unknown = this.analysis.context.unknown(this.#nameOf(value), widthOf(value), {
      pointer: value.type.kind === "pointer",
      loop: loop && this.loopOf(loop),
    });
    this.#values.set(unknown, value);
    return unknown;
  }

  /** Names may repeat in a prepared body, and constants that aren't modelled have none. */
  #nameOf(value: Value): string {
    if (intrinsicOf(value) === "vscale") return "vscale";
    const isAmbiguous = value.kind === "instruction" || value.kind === "argument" || value.kind === "unknown";
    if (!isAmbiguous && value.kind !== "expression") return formatOperand(value);
    let name = this.#names.get(value);
    if (name === undefined) {
      const written = formatOperand(value);
      const earlier = this.#uses.get(written) ?? 0;
      this.#uses.set(written, earlier + 1);
      name = earlier === 0 ? written : `${written}#${earlier}`;
      this.#names.set(value, name);
    }
    return name;
  }
}

function signature(value: Instruction, operands: readonly Expr[], loop: IrLoop): string {
  const detail =
    value.op === "icmp"
      ? value.predicate
      : value.op === "getelementptr"
        ? value.steps.map((step) => (step.kind === "index" ? step.stride : `+${step.offset}`))
        : intrinsicOf(value);
  return `${loop.id} ${value.op} ${value.flags} ${value.type.text} ${detail} ${operands.map(({ id }) => id)}`;
}
