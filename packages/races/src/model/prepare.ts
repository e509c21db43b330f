// A variable that threads share, and that one of them writes, must stay in memory, where its accesses can be seen.
// Every other is better promoted. Which are which shows only once pointers are promoted, so this starts with all that
// might be, and lets go of them round by round.

import { FunctionEffects } from "@x/effects";
import {
  type Body,
  callsIn,
  type Instruction,
  type IrFunction,
  lifetimeMarker,
  numberBody,
  type Prepared,
  type Value,
} from "@x/ir";
import { type Construct, type Copy, chainOf, enclosing, isTask, isWithin } from "../lower/constructs";
import { Cursor, type LoweredProgram } from "../lower/program";
import type { Knowledge } from "./knowledge";
import { RegionTree } from "./tree";

const MAX_ROUNDS = 6;

/** Slots that clang uses to steer control, each within one statement. */
const STEERING = /^(cleanup\.|exn\.slot|ehselector|saved_stack)/;

/** A lowered function, ready for analysis. */
export interface PreparedProgram {
  readonly program: LoweredProgram;
  readonly prepared: Prepared;
  readonly tree: RegionTree;
  /** The instructions that use each copy's first value. */
  readonly firstUses: ReadonlyMap<
    Copy,
    { readonly marker: Instruction; readonly users: readonly Instruction[] }
  >;
}

/** The constructs that let several threads, tasks or lanes reach a variable of `owner` from `construct`. */
function sharersOf(construct: Construct | undefined, owner: Construct | undefined): Construct[] {
  return chainOf(construct).filter((each) => {
    if (isWithin(owner, each)) return false;
    if (each.kind === "iteration") return each.spawns !== undefined && owner !== each.parent;
    return each.kind === "task" || (each.kind === "team" && each.level !== "serial");
  });
}

class Pinning {
  readonly #body: Body;
  readonly #fn: IrFunction;
  readonly #entry: readonly Instruction[];

  constructor(
    readonly program: LoweredProgram,
    readonly knowledge: Knowledge,
  ) {
    const { root, blocks } = program;
    const { module, signature, attributes, resultAttributes, name, type, linkage, irLine } = root;
    this.#fn = {
      ...{ kind: "function", module, signature, attributes, resultAttributes, name, type, linkage, irLine },
      arguments: root.arguments,
      interposable: false,
      defined: true,
      subprogram: () => root.subprogram(),
      mayHaveLoops: () => true,
      calls: (skips) => callsIn(this.#body, skips),
      body: () => this.#body,
    };
    this.#body = { function: this.#fn, blocks, valueCount: 0 };
    this.#entry = blocks[0]!.instructions;
    numberBody(this.#body);
  }

  run(): [Prepared, RegionTree] {
    let pinned = this.#candidates();
    for (let round = 1; ; round++) {
      const prepared = this.#prepare(pinned);
      const tree = new RegionTree(prepared.body, this.program.marks);
      const needed =
        pinned.length === 0 || round === MAX_ROUNDS ? pinned : this.#needed(pinned, prepared, tree);
      if (needed.length === pinned.length) return [prepared, tree];
      pinned = needed;
    }
  }

  #prepare(pinned: readonly Instruction[]): Prepared {
    const { program } = this;
    const entry = program.blocks[0]!;
    entry.instructions = this.#entry.slice(0, -1);
    const cursor = new Cursor(program, entry, undefined);
    for (const variable of pinned) cursor.call({ kind: "opaque" }, [variable]);
    entry.instructions.push(this.#entry.at(-1)!);
    numberBody(this.#body);
    return this.knowledge.prepare(this.#fn, program.root);
  }

  /** Those that a shared construct may write, by name or because their address is taken. */
  #candidates(): Instruction[] {
    const { program } = this;
    const tree = new RegionTree(this.#body, program.marks);
    const uses = new Uses(program);
    const leaked = new Set<Value>();
    const variableOf = (value: Value): Value =>
      value.kind === "instruction" && (value.op === "getelementptr" || value.op === "bitcast")
        ? variableOf(value.operands[0])
        : value;
    for (const { instructions } of this.#body.blocks) {
      for (const instruction of instructions) {
        const { op, operands } = instruction;
        if (op === "getelementptr" || op === "bitcast" || lifetimeMarker(instruction)) continue;
        operands.forEach((operand, at) => {
          const variable = variableOf(operand);
          if (variable.kind !== "instruction" || variable.op !== "alloca") return;
          // A parameter gets its argument before anything can share it.
          const isArgument = operands[1]?.kind === "argument" && program.sources.has(instruction);
          if (at === 0) uses.add(variable, tree.constructOf(instruction), op === "store" && !isArgument);
          else leaked.add(variable);
        });
      }
    }
    const owners = new Map<Construct | undefined, boolean>();
    const canBeShared = (owner: Construct | undefined) => {
      if (!owners.has(owner))
        owners.set(
          owner,
          tree.constructs.some((each) => isWithin(each, owner) && sharersOf(each, owner).length > 0),
        );
      return owners.get(owner)!;
    };
    const originals = new Set(program.copies.map(({ original }) => original));
    const mayBeReached = (variable: Instruction) =>
      originals.has(variable) || canBeShared(program.owners.get(variable));
    return this.#entry.filter(
      (variable) =>
        variable.op === "alloca" &&
        !STEERING.test(variable.name) &&
        (uses.needsMemory(variable) || (leaked.has(variable) && mayBeReached(variable))),
    );
  }

  #needed(pinned: readonly Instruction[], prepared: Prepared, tree: RegionTree): Instruction[] {
    const effects = new FunctionEffects(prepared.body, this.knowledge.summaries);
    const loopOf = (construct: Construct) => prepared.loops.loopOf(tree.enterOf(construct).block);
    const isOneThread = (construct: Construct) =>
      construct.kind === "masked"
        ? construct.directive.operands.length === 0
        : construct.kind === "section" && loopOf(construct) === loopOf(enclosing(construct, "team")!);
    const uses = new Uses(this.program, isOneThread);
    const escaping = new Set<Instruction | undefined>();
    for (const { instructions } of prepared.body.blocks) {
      for (const instruction of instructions) {
        if (instruction.op === "alloca" && effects.escapes(effects.objectsOf(instruction)[0]!))
          escaping.add(prepared.original(instruction));
        const construct = tree.constructOf(instruction);
        if (construct === undefined) continue;
        const { accesses, obstacle } = effects.effectOf(instruction);
        // A call whose effects are unknown may write what it is given, even if it doesn't keep that.
        const given =
          obstacle === undefined ? [] : instruction.operands.filter(({ type }) => type.kind === "pointer");
        for (const { pointer, kind } of [
          ...accesses,
          ...given.map((each) => ({ pointer: each, kind: "write" })),
        ]) {
          for (const { value } of effects.objectsOf(pointer)) {
            const variable = value.kind === "instruction" ? prepared.original(value) : undefined;
            if (variable !== undefined) uses.add(variable, construct, kind === "write");
          }
        }
      }
    }
    return pinned.filter((variable) => escaping.has(variable) || uses.needsMemory(variable));
  }
}

/** The constructs in which each variable is read or written. */
class Uses {
  readonly #uses = new Map<Value, Map<Construct | undefined, boolean>>();

  /** @param isOneThread Whether all runs of a construct in one team are by one thread. */
  constructor(
    readonly program: LoweredProgram,
    readonly isOneThread: (construct: Construct) => boolean = () => false,
  ) {}

  add(variable: Value, construct: Construct | undefined, writes: boolean): void {
    const uses = this.#uses.get(variable) ?? new Map<Construct | undefined, boolean>();
    this.#uses.set(variable, uses.set(construct, writes || uses.get(construct) === true));
  }

  /** Whether all that a team does to a variable is inside one construct that one thread runs. */
  #staysWithOneThread(
    team: Construct,
    use: Construct,
    uses: readonly (readonly [Construct | undefined, boolean])[],
  ): boolean {
    const holdsAll = (part: Construct) =>
      uses.every(([other]) => !isWithin(other, team) || isWithin(other, part));
    return chainOf(use).some(
      (part) => enclosing(part, "team") === team && this.isOneThread(part) && holdsAll(part),
    );
  }

  needsMemory(variable: Instruction): boolean {
    const { owners, copies } = this.program;
    const owner = owners.get(variable);
    const uses = [...(this.#uses.get(variable) ?? [])];
    const isWrittenInTeam = uses.some(
      ([construct, writes]) => writes && enclosing(construct, "team") !== undefined,
    );
    return uses.some(([construct, writes]) => {
      if (construct === undefined) return false;
      const sharers = sharersOf(construct, owner).filter(
        (each) => !this.#staysWithOneThread(each, construct, uses),
      );
      if ((writes && sharers.length > 0) || (isWrittenInTeam && sharers.some(isTask))) return true;
      return copies.some(
        (copy) => copy.original === variable && isInBodyOf(construct, copy, owners.get(copy.slot)),
      );
    });
  }
}

/** Whether code in a construct is the user's own, in the scope of a copy. The code of the clauses is not. */
export function isInBodyOf(
  construct: Construct | undefined,
  copy: Copy,
  owner: Construct | undefined,
): boolean {
  const chain = chainOf(construct);
  const isOwnPart = ({ kind, parent }: Construct) =>
    (kind === "iteration" || kind === "section") && parent === owner;
  if (copy.kind === "threadprivate") return chain.includes(owner!);
  if (owner?.kind === "loop" || owner?.directive.leaves.at(-1) === "sections")
    return chain.some(isOwnPart) && owner.kind !== "directive";
  return owner?.kind === "team" && chain.includes(owner) && chain.every(({ kind }) => kind !== "set-up");
}

/** Promotes what can be. The first value of a copy, where it is known, takes the place of its marker. */
export function prepareProgram(program: LoweredProgram, knowledge: Knowledge): PreparedProgram {
  const [prepared, tree] = new Pinning(program, knowledge).run();
  const markers = new Map<Value, Instruction[]>(tree.markersOf("initial").map(({ call }) => [call, []]));
  const firstValue = (value: Value): Value =>
    markers.has(value) && value.kind === "instruction" && value.operands[1]!.kind !== "unknown"
      ? firstValue(value.operands[1]!)
      : value;
  const instructions = prepared.body.blocks.flatMap((block) => block.instructions);
  for (const user of instructions)
    for (const operand of new Set(user.operands)) markers.get(operand)?.push(user);
  for (const { operands } of instructions)
    for (let at = 0; at < operands.length; at++) operands[at] = firstValue(operands[at]!);
  for (const block of prepared.body.blocks)
    block.instructions = block.instructions.filter((each) => firstValue(each) === each);
  const firstUses = new Map(
    tree
      .markersOf("initial")
      .map(({ call, mark }) => [mark.copy, { marker: call, users: markers.get(call)! }]),
  );
  return { program, prepared, tree, firstUses };
}
