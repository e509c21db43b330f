// From a function with marker calls to one function that holds everything that its threads do. A team becomes a loop
// over the thread number, so that what differs between two threads is what differs between two iterations.

import { entryOf } from "@x/base";
import {
  type Block,
  calledFunction,
  type GlobalVariable,
  type Instruction,
  type IrFunction,
  isCall,
  terminator,
  type Value,
} from "@x/ir";
import { type Directive, MARKERS } from "../directives/directive";
import type { Unit } from "../unit";
import { replaceOperands, variablesIn } from "./addresses";
import { type Construct, chainOf, enclosing, isWithin } from "./constructs";
import { markAllocated } from "./copies";
import { DirectiveLowering } from "./directive";
import { closePaths } from "./endings";
import { type Extent, findExtents } from "./extents";
import { calleeName, Frame } from "./frame";
import { Layers } from "./layers";
import { lowerLibraryCall, lowerSpecialAccess } from "./library";
import { firstReadAfter } from "./lost-values";
import { Cursor, LoweredProgram, renameIncoming } from "./program";
import { findBases } from "./restrict";

/** The most instructions that are inlined into one function, and the longest chain of calls. */
const MAX_GROWTH = 60_000;
const MAX_DEPTH = 40;

/** How to lower a function. */
export interface Plan {
  /** Puts the whole body in a team, for the sake of one of its directives. */
  readonly around?: { readonly level: "serial" | "assumed"; readonly directive: Directive };
  /** Functions that are inlined outside the teams too. */
  readonly through?: ReadonlySet<IrFunction>;
}

class Lowering {
  readonly program: LoweredProgram;
  readonly #stack: IrFunction[] = [];
  readonly #threadPrivate = new Map<Construct, Map<GlobalVariable, Instruction>>();
  #growth = 0;

  constructor(
    readonly unit: Unit,
    root: IrFunction,
    readonly plan: Plan,
  ) {
    const program = new LoweredProgram(root, unit);
    this.program = program;
    const start = program.block("start", undefined);
    const position = root
      .body()!
      .blocks.flatMap((block) => block.instructions)
      .findLast((each) => each.position)?.position;
    const cursor = new Cursor(program, start, position);
    if (unit.decidesTeamSize(root)) {
      program.defaultSize = program.variable("threads", program.layout.int(32), undefined);
      cursor.store(
        program.defaultSize,
        cursor.call({ kind: "choice" }, [], { type: program.layout.int(32) }),
      );
    }
    const layers = plan.around && new Layers(cursor, plan.around.directive, undefined);
    layers?.team(plan.around!.level);
    this.#expand(cursor, root, root.arguments, layers?.current, false);
    layers?.close();
    cursor.add({
      op: "ret",
      operands: root.signature.result.kind === "void" ? [] : [{ kind: "undef", type: root.signature.result }],
    });
    new Cursor(program, program.blocks[0]!, undefined).jump(start);
  }

  /** Puts a call's work at the cursor, and moves the cursor past it. Returns its value. */
  #expand(
    cursor: Cursor,
    fn: IrFunction,
    args: readonly Value[],
    context: Construct | undefined,
    isHidden: boolean,
  ): Value {
    const { program } = this;
    const frame = new Frame(program, fn, args, context, isHidden ? cursor.position : undefined);
    const caller = this.#stack.length > 1 ? this.#stack.at(-1) : undefined;
    this.#stack.push(fn);
    if (this.#stack.length > 1)
      for (const [access, basis] of findBases(frame)) program.bases.set(access, basis);
    this.#lowerDirectives(frame);
    cursor.jump(frame.blocks[0]!);
    const exit = program.block("return", context, caller);
    const results: [Value, Block][] = [];
    for (const block of frame.ordered()) {
      const last = this.#lowerCalls(block);
      const { op, operands, position } = terminator(last);
      if (op !== "ret") continue;
      last.instructions.pop();
      new Cursor(program, last, position).jump(exit);
      if (operands[0] !== undefined) results.push([operands[0], last]);
    }
    this.#stack.pop();
    cursor.block = exit;
    const type = fn.signature.result;
    const result: Value =
      results.length < 2
        ? (results[0]?.[0] ?? { kind: "undef", type })
        : cursor.add(
            {
              op: "phi",
              operands: results.map(([value]) => value),
              incoming: results.map(([, from]) => from),
            },
            type,
          );
    for (const local of frame.perCall) cursor.lifetime("end", local);
    return result;
  }

  #lowerDirectives(frame: Frame): void {
    const { program, unit } = this;
    const extents = findExtents(frame, unit.directives);
    closePaths(frame, extents, unit);
    const [firstCopy, firstBlock] = [program.copies.length, program.blocks.length];
    const lowered = new Map<Extent, DirectiveLowering>();
    for (const extent of extents) {
      if (extent.isPart) lowered.get(extent.parent!)?.lowerPart(extent);
      else lowered.set(extent, new DirectiveLowering(frame, extent));
    }
    frame.blocks.push(...program.blocks.slice(firstBlock));
    for (const block of extents.length > 0 ? frame.blocks : [])
      block.instructions = block.instructions.filter((each) => !isScaffolding(calleeName(each)));
    for (const copy of program.copies.slice(firstCopy)) {
      const { after } = [...lowered.values()].find(({ node }) => node === copy.directive)!;
      if (copy.written !== undefined && copy.last === undefined && copy.kind !== "reduction")
        copy.readAfter = firstReadAfter(program, frame.blocks, after, copy.original);
    }
    for (const block of frame.guarded) {
      const construct = program.owners.get(block);
      if (enclosing(construct, "team") !== undefined && !unit.isSystem(frame.fn))
        program.gaps.push({ construct: construct!, what: "handler", name: "" });
    }
    this.#settleOwners(frame);
    for (const block of unit.hasThreadPrivate ? frame.blocks : []) this.#useThreadPrivate(block);
  }

  /** A temporary belongs to the innermost construct that holds all its uses. */
  #settleOwners({ locals, homes, blocks, context }: Frame): void {
    const { owners } = this.program;
    const users = new Map<Value, Construct | undefined>();
    for (const block of blocks) {
      const own = owners.get(block);
      for (const variable of block.instructions.flatMap(({ operands }) => operands.flatMap(variablesIn))) {
        const known = users.has(variable) ? users.get(variable) : own;
        users.set(variable, known === own ? own : chainOf(known).find((each) => isWithin(own, each)));
      }
    }
    for (const local of locals) {
      const home = homes.get(local);
      owners.set(local, home === undefined ? (users.get(local) ?? context) : owners.get(home));
    }
  }

  /** By name, each thread reaches its own copy, of which nothing is known when the team starts. */
  #useThreadPrivate(block: Block): void {
    const { program } = this;
    const team = chainOf(program.owners.get(block)).findLast(({ kind }) => kind === "team");
    if (team === undefined) return;
    const slots = entryOf(this.#threadPrivate, team, () => new Map<GlobalVariable, Instruction>());
    replaceOperands([block], (original) => {
      if (original.kind !== "global" || !this.unit.isThreadPrivate(original)) return undefined;
      return entryOf(slots, original, () => {
        const variable = original.variable();
        // A common block has no name of its own.
        const name =
          variable?.name === "" ? `/${original.name.slice(0, -1)}/` : (variable?.name ?? original.name);
        const slot = program.variable(name, original.valueType, team, original.association);
        const own = { name, original, slot, directive: team, isImplicit: true, isUnsigned: false };
        program.copies.push({ ...own, kind: "threadprivate" });
        const first = (program.identities.get(team)!.number as Instruction).block.successors[0]!;
        const cursor = new Cursor(program, first, team.position);
        cursor.call({ kind: "final", copy: program.copies.at(-1)! }, [slot], { access: "write" });
        first.instructions.unshift(first.instructions.pop()!);
        if (variable !== undefined)
          first.bindings.push({ kind: "address", variable, value: slot, position: team.position });
        return slot;
      });
    });
  }

  /** Replaces a block's calls by what they do. Returns the block that then has its terminator. */
  #lowerCalls(block: Block): Block {
    const { program } = this;
    const { instructions, successors } = block;
    const context = program.owners.get(block);
    const cursor = new Cursor(program, block, undefined);
    block.instructions = [];
    for (const instruction of instructions) {
      cursor.position = instruction.position;
      const value = this.#lower(cursor, instruction, context);
      if (value === undefined) {
        instruction.block = cursor.block;
        cursor.block.instructions.push(instruction);
      } else if (value !== instruction) program.replacements.set(instruction, value);
    }
    cursor.block.successors = successors;
    if (cursor.block !== block) for (const next of successors) renameIncoming(next, block, cursor.block);
    return cursor.block;
  }

  #lower(cursor: Cursor, instruction: Instruction, context: Construct | undefined): Value | undefined {
    const { program, unit } = this;
    const isInTeam = enclosing(context, "team") !== undefined;
    if (!isCall(instruction)) return isInTeam ? lowerSpecialAccess(cursor, instruction) : undefined;
    if (program.marks.has(instruction.operands[0])) return undefined;
    const name = calleeName(instruction);
    const args = instruction.operands.slice(1);
    if (name === MARKERS.allocated) return markAllocated(cursor, args, context);
    if (!isInTeam && program.defaultSize !== undefined) {
      if (name === "omp_get_max_threads") return cursor.load(program.defaultSize, instruction.type);
      if (name === "omp_set_num_threads") return cursor.store(program.defaultSize, args[0]!);
    }
    const known = isInTeam ? lowerLibraryCall(cursor, instruction, context!) : undefined;
    if (known !== undefined) return known;
    const callee = calledFunction(instruction);
    const isSetUp = name?.includes(MARKERS.setUp) === true;
    if (callee === undefined || !callee.defined) return isSetUp ? instruction : undefined;
    if (isInTeam && unit.keepsToItself(callee)) {
      program.refused.add(callee);
      return cursor.call({ kind: "recursion" }, [], { type: instruction.type });
    }
    if (!isInTeam && !this.plan.through?.has(callee)) return undefined;
    // Preparation inlines these itself, and first simplifies them, which turns `std::max` into a choice of values.
    if (!isSetUp && unit.isSmallHelper(callee)) return undefined;
    if (!this.#canInline(callee)) {
      program.refused.add(callee);
      return undefined;
    }
    this.#growth += callee.body()!.valueCount;
    const layers = isSetUp ? new Layers(cursor, context!.directive, context) : undefined;
    layers?.enter(layers.create("set-up"));
    const isHidden = cursor.position?.inlinedAt !== undefined || unit.isDetail(callee);
    const value = this.#expand(cursor, callee, args, layers?.current ?? context, isHidden);
    layers?.close();
    return value;
  }

  #canInline(callee: IrFunction): boolean {
    return (
      !callee.interposable &&
      !callee.signature.variadic &&
      !callee.attributes.flags.has("returns_twice") &&
      !this.#stack.includes(callee) &&
      this.#stack.length < MAX_DEPTH &&
      this.#growth + callee.body()!.valueCount < MAX_GROWTH
    );
  }
}

function isScaffolding(name: string | undefined): boolean {
  return [MARKERS.value, MARKERS.item, MARKERS.original, MARKERS.copy, MARKERS.edge].some(
    (each) => each === name,
  );
}

/** Lowers a function's directives, and those of the functions that it calls inside its teams. */
export function lower(unit: Unit, root: IrFunction, plan: Plan): LoweredProgram {
  const { program } = new Lowering(unit, root, plan);
  const reached = new Set([program.blocks[0]!]);
  for (const block of reached) for (const next of block.successors) reached.add(next);
  const kept = program.blocks.filter((block) => reached.has(block));
  program.blocks.splice(0, Infinity, ...kept);
  for (const block of kept) {
    for (const instruction of block.instructions) {
      const { operands } = instruction;
      for (let at = operands.length - 1; at >= 0; at--) {
        if (program.replacements.has(operands[at]!)) operands[at] = program.resolve(operands[at]!);
        if (instruction.op !== "phi") continue;
        const from = instruction.incoming[at]!;
        if (reached.has(from) && from.successors.includes(block)) continue;
        instruction.incoming.splice(at, 1);
        operands.splice(at, 1);
      }
    }
    block.bindings = block.bindings.map((binding) => ({ ...binding, value: program.resolve(binding.value) }));
  }
  return program;
}
