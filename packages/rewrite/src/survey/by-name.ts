// A clause redirects only the uses of a variable's name within the loop. This finds out whether the loop has any other
// way to the variable, in the function as clang wrote it: there each variable is in memory, and each use of its name is
// a use of that address.

import { entryOf, once } from "@x/base";
import type { IrAccess } from "@x/dependence/ir";
import {
  type Argument,
  type Body,
  calledFunction,
  type DebugVariable,
  findLoops,
  type GlobalVariable,
  type Instruction,
  isCall,
  type Loop,
  lifetimeMarker,
  type Prepared,
  usersOf,
  type Value,
} from "@x/ir";

type Pointer = Argument | Instruction;

/** Where a pointer gets to, in one body. */
interface Flow {
  /** The instructions that use it, a pointer derived from it, or a local that holds one. */
  readonly users: Set<Instruction>;
  /** It is stored where it can't be followed, or becomes an integer. */
  isLost: boolean;
  isReturned: boolean;
}

const DERIVES = /^(getelementptr|bitcast|addrspacecast|phi|select|extractvalue|insertvalue)$/;

function mentions(value: Value, global: GlobalVariable): boolean {
  return (
    value === global || (value.kind === "expression" && value.operands.some((each) => mentions(each, global)))
  );
}

/** Answers for the loops of one function. */
export class NameUses {
  readonly #body: Body;
  readonly #users = new Map<Body, ReturnType<typeof usersOf>>();
  readonly #arguments = new Map<Argument, Flow>();

  constructor(private readonly prepared: Prepared) {
    this.#body = prepared.body.function.body()!;
  }

  readonly #loops = once(() => findLoops(this.#body));
  readonly #instructions = once(() => this.#body.blocks.flatMap(({ instructions }) => instructions));
  readonly #byLine = once(() => new Map(this.#instructions().map((each) => [each.irLine, each])));
  readonly #addresses = once(
    () =>
      new Map(
        this.#body.blocks.flatMap(({ bindings }) => bindings.map(({ variable, value }) => [variable, value])),
      ),
  );

  /**
   * Whether a loop reaches a variable only through its name, and no pointer to it leaves the loop. For a pointer
   * variable, the same is asked of what it points to.
   * @param accesses The loop's accesses to it, if it is in memory.
   */
  isOnlyNamed(
    variable: DebugVariable | GlobalVariable,
    loop: Loop,
    accesses: readonly IrAccess[] = [],
  ): boolean {
    const header = this.prepared.originalBlock(loop.header)!;
    const original = this.#loops().loopOf(header);
    const uses = this.#usesOf(variable);
    if (original === undefined || uses === undefined) return false;
    const isInside = ({ block }: Instruction) => original.contains(block);
    const type = "linkage" in variable ? variable.valueType : variable.type;
    const followsLoads = accesses.length > 0 && type.kind === "pointer";
    const flowFrom = (side: boolean) =>
      this.#follow(
        this.#body,
        uses.filter((use) => isInside(use.user) === side),
        followsLoads,
      );
    const [inner, outer] = [flowFrom(true), flowFrom(false)];
    return (
      !inner.isLost &&
      !outer.isLost &&
      ![...outer.users].some(isInside) &&
      [...inner.users].every((user) => isInside(user) || user.op !== "load") &&
      accesses.every(({ instruction }) => inner.users.has(this.#byLine().get(instruction.irLine)!))
    );
  }

  /**
   * Whether a loop may write an object that exists before it and has no name, such as an anonymous union or a compound
   * literal. Once that is kept in registers, nothing else tells it from a temporary of one iteration.
   */
  writesUnnamed(loop: Loop): boolean {
    const header = this.prepared.originalBlock(loop.header)!;
    const original = this.#loops().loopOf(header);
    return this.#unnamed().some(
      ({ first, users }) =>
        first < header.id &&
        [...users].some(
          ({ block, op }) => original?.contains(block) && op !== "load" && !DERIVES.test(op) && op !== "icmp",
        ),
    );
  }

  /** The promoted objects without a name: the first block that uses each, and all that does. */
  readonly #unnamed = once(() => {
    const resident = new Set(
      this.prepared.body.blocks.flatMap(({ instructions }) =>
        instructions.flatMap((each) => (each.op === "alloca" ? [this.prepared.original(each)] : [])),
      ),
    );
    const anonymous = new Set(
      [...this.#addresses()].flatMap(([{ name }, address]) => (name === "" ? [address] : [])),
    );
    const objects = this.#instructions().filter(
      (each) =>
        each.op === "alloca" &&
        !resident.has(each) &&
        (anonymous.has(each) || /compoundliteral|^ref\.tmp/.test(each.name)),
    );
    return objects.map((pointer) => {
      const uses = this.#usersIn(this.#body)(pointer).map((user) => ({ user, pointer }));
      return {
        first: Math.min(...uses.map(({ user }) => user.block.id)),
        users: this.#follow(this.#body, uses, false).users,
      };
    });
  });

  #usesOf(variable: DebugVariable | GlobalVariable): { user: Instruction; pointer: Value }[] | undefined {
    if ("linkage" in variable) {
      return this.#instructions().flatMap((user) =>
        user.operands.filter((operand) => mentions(operand, variable)).map((pointer) => ({ user, pointer })),
      );
    }
    const pointer = this.#addresses().get(variable);
    if (pointer?.kind !== "instruction" && pointer?.kind !== "argument") return undefined;
    return this.#usersIn(this.#body)(pointer).map((user) => ({ user, pointer }));
  }

  #usersIn(body: Body): ReturnType<typeof usersOf> {
    return entryOf(this.#users, body, () => usersOf(body));
  }

  /** @param followsLoads Whether pointers that are loaded from the variable count too. Those from a local that holds it always do. */
  #follow(body: Body, uses: readonly { user: Instruction; pointer: Value }[], followsLoads: boolean): Flow {
    const flow: Flow = { users: new Set(), isLost: false, isReturned: false };
    const pending = uses.map((use) => ({ ...use, holds: followsLoads }));
    const seen = new Map<Value, boolean>();
    const reach = (pointer: Pointer, holds: boolean): void => {
      if (seen.get(pointer) === true || seen.get(pointer) === holds) return;
      seen.set(pointer, holds);
      for (const user of this.#usersIn(body)(pointer)) pending.push({ user, pointer, holds });
    };
    for (const { user, pointer, holds } of pending) {
      if (lifetimeMarker(user) !== undefined) continue;
      flow.users.add(user);
      if (DERIVES.test(user.op)) reach(user, holds);
      else if (user.op === "load" && holds && user.type.kind === "pointer") reach(user, false);
      else if (user.op === "ret") flow.isReturned = true;
      else if (user.op === "ptrtoint" || user.op === "opaque") flow.isLost = true;
      else if (user.op === "store" && user.operands[1] === pointer) {
        const slot = localAt(user.operands[0]);
        if (slot === undefined || holds) flow.isLost = true;
        else reach(slot, true);
      } else if (isCall(user)) {
        const inCallee = this.#inCallee(user, pointer);
        // What a callee or a copy does with a local that holds the pointer is not followed.
        flow.isLost ||= inCallee.isLost || holds;
        if (inCallee.isReturned && user.type.kind !== "void") reach(user, holds);
      }
    }
    return flow;
  }

  #inCallee(call: Instruction & { op: "call" | "invoke" }, pointer: Value): Omit<Flow, "users"> {
    const callee = calledFunction(call);
    const body = callee?.body();
    if (body === undefined) return { isLost: false, isReturned: call.type.kind === "pointer" };
    const flows = callee!.arguments
      .filter(({ id }) => call.operands[id + 1] === pointer)
      .map((argument) => {
        if (!this.#arguments.has(argument)) {
          this.#arguments.set(argument, { users: new Set(), isLost: false, isReturned: true });
          const uses = this.#usersIn(body)(argument).map((user) => ({ user, pointer: argument }));
          this.#arguments.set(argument, this.#follow(body, uses, false));
        }
        return this.#arguments.get(argument)!;
      });
    return {
      isLost: flows.some(({ isLost }) => isLost),
      isReturned: flows.some(({ isReturned }) => isReturned),
    };
  }
}

/** The local that an address lies in, if it is taken from that directly. */
function localAt(address: Value): Instruction | undefined {
  if (address.kind !== "instruction") return undefined;
  if (address.op === "getelementptr" || address.op === "bitcast") return localAt(address.operands[0]);
  return address.op === "alloca" ? address : undefined;
}
