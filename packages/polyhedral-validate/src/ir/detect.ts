import { delinearizeAccesses, type MemoryInstruction } from "@x/delinearize/ir";
import type { FunctionFacts } from "@x/dependence/ir";
import type { Access } from "@x/effects";
import { type Block, formatOperand, type Instruction, type Loop, outermostPosition, terminator } from "@x/ir";
import { print } from "@x/scev";
import { ScalarEvolution } from "@x/scev/ir";
import type { Invalid } from "../affine/validate";
import { Regions, type SeseRegion } from "./regions";
import { type Inexpressible, IrValidator } from "./validator";

/** Why a region has no static control. */
export interface Rejection {
  readonly kind: "control" | "bound" | "call" | "instruction" | "base" | "subscript";
  readonly message: string;
  readonly instruction: Instruction;
  /** In the source if there is debug information, and otherwise in the IR file, where the column is 0. */
  readonly line: number;
  readonly column: number;
}

/** The static control parts of a function. */
export interface Detection {
  /** The largest regions that have static control and a loop. */
  readonly scops: readonly SeseRegion[];
  /** For each loop outside them, the first obstacle in the smallest region that holds it. */
  readonly rejections: ReadonlyMap<Loop, Rejection>;
}

function reject(kind: Rejection["kind"], message: string, instruction: Instruction): Rejection {
  const known =
    instruction.position ?? instruction.block.instructions.find(({ position }) => position?.line)?.position;
  const { line, column } =
    known === undefined ? { line: instruction.irLine, column: 0 } : outermostPosition(known);
  return { kind, message, instruction, line, column };
}

function explain({ culprit, reason }: Invalid | Inexpressible): string {
  if (culprit === undefined) return reason;
  return `${culprit.kind === "unknown" ? "the value " : ""}${print(culprit)} ${reason}`;
}

/** Tests regions of one function for static control. */
export class Detector {
  readonly #evolution: ScalarEvolution;
  readonly #regions: Regions;
  readonly #inherent = new Map<Block, Rejection | undefined>();

  constructor(readonly facts: FunctionFacts) {
    this.#evolution = new ScalarEvolution(facts.prepared);
    this.#regions = new Regions(facts.prepared);
  }

  /** Takes the largest region from each entry in turn. */
  detect(): Detection {
    const { facts } = this;
    const scops: SeseRegion[] = [];
    const covered = new Set<Block>();
    for (const entry of facts.prepared.loops.loops.length === 0 ? [] : facts.blocksOf(undefined)) {
      const scop = covered.has(entry) || this.#isIdle(entry) ? undefined : this.#largestFrom(entry);
      if (scop === undefined) continue;
      scops.push(scop);
      for (const block of scop.blocks) covered.add(block);
    }
    const outside = facts.prepared.loops.loops.filter(({ header }) => !covered.has(header));
    return { scops, rejections: new Map(outside.map((loop) => [loop, this.around(loop) as Rejection])) };
  }

  /** The smallest region that starts with the loop, if it has static control. */
  around(loop: Loop): SeseRegion | Rejection {
    const [region] = this.#regions.from(loop.header);
    if (region !== undefined) return this.check(region) ?? region;
    const inherent = loop.blocks.map((block) => this.#obstacleIn(block)).find(Boolean);
    const message =
      loop.exits.length === 0
        ? "the loop has no exit"
        : "the loop's exits don't meet again before other code joins them";
    return inherent ?? reject("control", message, terminator(loop.exiting.at(-1) ?? loop.header));
  }

  /** The first reason why the region has no static control. */
  check(region: SeseRegion): Rejection | undefined {
    const { facts } = this;
    const validator = new IrValidator(facts, this.#evolution, region.blocks);
    const blocks = facts.blocksOf(undefined).filter((block) => region.blocks.has(block));
    for (const block of blocks) {
      const rejection = this.#obstacleIn(block) ?? this.#checkBranch(region, validator, block);
      if (rejection !== undefined) return rejection;
    }
    const accesses = blocks.flatMap((block) =>
      facts.effectsIn(block).flatMap(([, effect]) => effect.accesses),
    );
    const baseOf = ({ pointer, instruction }: Access) =>
      this.#evolution.addressOf(pointer, instruction.block).base;
    for (const base of new Set(accesses.map(baseOf))) {
      const rejection = this.#checkArray(
        region,
        validator,
        accesses.filter((access) => baseOf(access) === base),
      );
      if (rejection !== undefined) return rejection;
    }
    return undefined;
  }

  /** Whether the block only computes values, so that a region gains nothing by starting or ending with it. */
  #isIdle(block: Block): boolean {
    const isHeader = this.facts.prepared.loops.loopOf(block)?.header === block;
    const writes = this.facts
      .effectsIn(block)
      .some(([, { accesses }]) => accesses.some(({ kind }) => kind === "write"));
    return !isHeader && !writes && block.successors.length < 2;
  }

  /** What is not affine stays so in a larger region, so the search stops at the first that fails. */
  #largestFrom(entry: Block): SeseRegion | undefined {
    let best: SeseRegion | undefined;
    for (const region of this.#regions.from(entry)) {
      const added = [...region.blocks].filter((block) => !best?.blocks.has(block));
      if (added.some((block) => this.#obstacleIn(block))) break;
      if (region.loops.length === 0 || added.every((block) => this.#isIdle(block))) continue;
      if (this.check(region) !== undefined) break;
      best = region;
    }
    return best;
  }

  /** What no region can hold. */
  #obstacleIn(block: Block): Rejection | undefined {
    if (!this.#inherent.has(block)) this.#inherent.set(block, this.#findObstacle(block));
    return this.#inherent.get(block);
  }

  #findObstacle(block: Block): Rejection | undefined {
    const end = terminator(block);
    if (this.facts.prepared.loops.irreducible.some(({ blocks }) => blocks.includes(block)))
      return reject("control", "this cycle can be entered at more than one place", end);
    const alloca = block.instructions.find(({ op }) => op === "alloca");
    if (alloca !== undefined) return reject("instruction", "memory is allocated on the stack here", alloca);
    for (const [instruction, { readsAnything }] of this.facts.effectsIn(block)) {
      const obstacle = this.facts.effects.obstacleOf(instruction);
      if (obstacle !== undefined)
        return reject(obstacle.kind === "call" ? "call" : "instruction", obstacle.message, instruction);
      if (readsAnything) return reject("call", "this call may read any memory", instruction);
    }
    return end.op === "br" || end.op === "switch"
      ? undefined
      : reject("control", `control leaves by ${end.op}`, end);
  }

  /** A condition that is not affine may choose among statements, but it must not decide whether a loop runs or ends. */
  #checkBranch(region: SeseRegion, validator: IrValidator, block: Block): Rejection | undefined {
    const { loops } = this.facts.prepared;
    const loop = loops.loopOf(block);
    const end = terminator(block);
    const left = region.loops.filter(
      (each) => each.contains(block) && block.successors.some((next) => !each.contains(next)),
    );
    if (left.length > 1) return reject("control", "this branch leaves more than one loop", end);
    const result = validator.branch(block);
    if (result.kind !== "invalid") return undefined;
    const join = this.#regions.postDominators.parent(block);
    const reached = new Set(block.successors);
    for (const next of reached) {
      const isHeader = loops.loopOf(next)?.header === next;
      if (next === join && loops.loopOf(next) === loop) continue;
      if (loop?.contains(next) === false)
        return reject("bound", `the loop's exit is not affine: ${explain(result)}`, end);
      if (next === join) continue;
      if (isHeader)
        return reject("control", `a loop depends on a condition that is not affine: ${explain(result)}`, end);
      for (const further of next.successors) reached.add(further);
    }
    return undefined;
  }

  /** Precondition: the accesses have one base. */
  #checkArray(
    region: SeseRegion,
    validator: IrValidator,
    accesses: readonly Access[],
  ): Rejection | undefined {
    const evolution = this.#evolution;
    let flaw: Rejection | undefined;
    for (const { pointer, instruction, size } of accesses) {
      const { base, offset } = evolution.addressOf(pointer, instruction.block);
      const array = formatOperand(evolution.valueOf(base));
      const start = validator.expression(base, instruction.block);
      if (start.kind === "invalid" || start.kind === "induction")
        return reject(
          "base",
          start.kind === "invalid"
            ? `the base pointer is not fixed: ${explain(start)}`
            : `the pointer ${array} is made from an integer that changes`,
          instruction,
        );
      const length = size.kind === "value" ? validator.value(size.bytes, instruction.block) : undefined;
      if (size.kind === "unbounded" || length?.kind === "invalid")
        return reject("subscript", `it is not known which bytes of ${array} this call touches`, instruction);
      const subscript = validator.expression(offset, instruction.block);
      if (subscript.kind === "invalid")
        flaw ??= reject(
          "subscript",
          `a subscript of ${array} is not affine: ${explain(subscript)}`,
          instruction,
        );
    }
    return flaw === undefined || this.#hasAffineShape(region, validator, accesses) ? undefined : flaw;
  }

  #hasAffineShape(region: SeseRegion, validator: IrValidator, accesses: readonly Access[]): boolean {
    const instructions = accesses.map(({ instruction }) => instruction);
    if (!instructions.every((each): each is MemoryInstruction => each.op === "load" || each.op === "store"))
      return false;
    const shape = delinearizeAccesses(this.#evolution, instructions, region.loops[0]);
    if (shape.kind !== "shape") return false;
    return instructions.every(
      ({ block }, index) =>
        shape.subscripts[index]!.every(
          (subscript) => validator.expression(subscript, block).kind !== "invalid",
        ) &&
        shape.sizes.every((size) =>
          ["integer", "parameter"].includes(validator.expression(size, block).kind),
        ),
    );
  }
}

/** The largest single-entry, single-exit regions whose loop bounds and subscripts are affine. */
export function detectScops(facts: FunctionFacts): Detection {
  return new Detector(facts).detect();
}
