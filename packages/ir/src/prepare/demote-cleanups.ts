import { plainLoad, plainStore } from "../builder";
import { intConstant } from "../create";
import type { Phi } from "../model/operations";
import type { Block, Instruction, InstructionOf, Value } from "../model/values";
import { phisOf, terminator, usersOfPhis } from "../queries";
import { filled } from "../tables";
import type { Draft } from "./draft";
import { Variable } from "./locals";

type Users = ReturnType<typeof usersOfPhis>;

/**
 * In IR that arrives promoted, `cleanup.dest.slot` is a web of phis. This puts it back in memory, along with the
 * other phis of the cleanup blocks, so that those blocks can be threaded like clang's own.
 */
export function demoteCleanups(draft: Draft): void {
  decideConstantSwitches(draft);
  const web = new Map<Block, InstructionOf<Phi>>();
  for (const block of draft.body.blocks) {
    for (const phi of block.instructions) {
      if (phi.op !== "phi") break;
      if (phi.name.startsWith("cleanup.dest.slot")) web.set(block, phi);
    }
  }
  if (web.size === 0) return;
  const users = usersOfPhis(draft.body);
  if (!fitsOneSlot(draft, web, users)) return;

  const demotion = new Demotion(draft, users);
  const slot = demotion.addSlot([...web.values()][0]!, "cleanup.dest.slot");
  for (const [block, number] of web) {
    for (const phi of phisOf(block)) {
      if (phi !== number) demotion.demote(phi);
    }
    number.operands.forEach((value, k) => {
      if (value.kind === "int") demotion.store(slot, value, number.incoming[k]!);
    });
    for (const user of users(number)) {
      if (user.op === "switch") user.operands[0] = demotion.load(slot, number, user);
    }
  }
  demotion.finish([...web.keys()]);
}

/** A cleanup that is entered in one way only was left with a switch on a constant. */
function decideConstantSwitches(draft: Draft): void {
  let changed = false;
  for (const block of draft.body.blocks) {
    const last = terminator(block);
    if (last.op !== "switch" || last.operands[0].kind !== "int") continue;
    if (![block, ...block.successors].some(({ name }) => /^(cleanup|unreachable)/.test(name))) continue;
    draft.decide(block, block.successors[last.cases.indexOf(last.operands[0].value) + 1]!, undefined);
    changed = true;
  }
  if (changed) draft.refresh();
}

/**
 * One slot can stand for the whole web if each constant comes from a block that goes nowhere else, and if each phi
 * is used, by a switch or the next phi, only where it is the latest on every path.
 */
function fitsOneSlot(draft: Draft, web: ReadonlyMap<Block, InstructionOf<Phi>>, users: Users): boolean {
  const latest = filled<Value | undefined>(draft.body.blocks.length, undefined);
  for (const block of draft.body.blocks) {
    const { predecessors } = block;
    let common = predecessors[0] && latest[predecessors[0].id];
    for (let k = 1; common && k < predecessors.length; k++)
      if (latest[predecessors[k]!.id] !== common) common = undefined;
    latest[block.id] = web.get(block) ?? common;
  }
  const arrives = (value: Value, from: Block) =>
    value.kind === "int" ? from.successors.length === 1 : value.kind === "undef" || value === latest[from.id];
  const phis = [...web.values()];
  return phis.every(
    (phi) =>
      phi.type === phis[0]!.type &&
      phi.incoming.every((from) => from.id < phi.block.id && terminator(from).type.kind === "void") &&
      phi.operands.every((value, k) => arrives(value, phi.incoming[k]!)) &&
      users(phi).every((user) =>
        user.op === "switch" ? latest[user.block.id] === phi : web.get(user.block) === user,
      ),
  );
}

/** Collects the loads and stores that replace phis, and adds them to their blocks at the end. */
class Demotion {
  private readonly allocas: Instruction[] = [];
  private readonly before = new Map<Instruction, Instruction[]>();
  private readonly slots = new Map<InstructionOf<Phi>, Instruction>();

  constructor(
    private readonly draft: Draft,
    private readonly users: Users,
  ) {}

  addSlot(phi: Instruction, name: string): Instruction {
    const { draft } = this;
    const { layout } = draft.body.function.module;
    const count = intConstant(layout.int(32), 1);
    const slot = draft.derive(
      phi,
      { op: "alloca", operands: [count], allocated: phi.type, align: phi.type.align },
      layout.pointer(),
      name,
    );
    slot.block = draft.body.blocks[0]!;
    draft.locals[slot.id] = new Variable(name, undefined, undefined, true, false);
    this.allocas.push(slot);
    return slot;
  }

  /** The phi's block heads no cycle, so no store on an edge into it can come between it and a use. */
  demote(phi: InstructionOf<Phi>): void {
    const slot = this.addSlot(phi, phi.name);
    this.slots.set(phi, slot);
    for (const user of this.users(phi)) {
      const { operands } = user;
      for (let k = 0; k < operands.length; k++) {
        if (operands[k] === phi)
          operands[k] = this.load(slot, phi, user.op === "phi" ? terminator(user.incoming[k]!) : user);
      }
    }
  }

  load(slot: Instruction, phi: Instruction, next: Instruction): Instruction {
    return this.insert(
      this.draft.derive(next, plainLoad(phi.type, slot, phi.type.align), phi.type, phi.name),
      next,
    );
  }

  store(slot: Instruction, value: Value, block: Block): void {
    const last = terminator(block);
    this.insert(this.draft.derive(last, plainStore(slot, value, value.type.align), last.type), last);
  }

  private insert(instruction: Instruction, next: Instruction): Instruction {
    if (!this.before.get(next)?.push(instruction)) this.before.set(next, [instruction]);
    return instruction;
  }

  finish(cleanups: readonly Block[]): void {
    for (const [phi, slot] of this.slots) {
      phi.operands.forEach((value, k) => {
        this.store(slot, value, phi.incoming[k]!);
      });
    }
    for (const block of cleanups) block.instructions = block.instructions.filter(({ op }) => op !== "phi");
    for (const [next, instructions] of this.before) instructions.push(next);
    this.draft.rewrite(this.before);
    const entry = this.draft.body.blocks[0]!;
    entry.instructions = [...this.allocas, ...entry.instructions];
  }
}
