import {
  type Body,
  type Call,
  calledFunction,
  type Instruction,
  type InstructionOf,
  type IrFunction,
  isCall,
  promoteLocals,
  terminator,
  usersOf,
  type Value,
} from "@x/ir";
import { escapes } from "./escape";
import { allocates } from "./library";
import { Objects, pointerSources } from "./objects";

/** Keeps the JavaScript stack short. */
const MAX_WRAPPERS = 200;

/** Tells the calls that return new memory: those of `malloc` and its kind, and of functions that wrap them. */
export class Allocators {
  readonly #wraps = new Map<IrFunction, boolean>();
  #depth = 0;

  /** @param keeps Whether a call may store or return its argument of this index. */
  constructor(readonly keeps: (call: InstructionOf<Call>, index: number, isUsed: boolean) => boolean) {}

  /** Whether the result is null, or points into an object to which no other pointer leads. */
  returnsNew(call: InstructionOf<Call>): boolean {
    if (allocates(call)) return true;
    const callee = calledFunction(call);
    if (!callee?.defined || callee.interposable || call.type.kind !== "pointer") return false;
    let wraps = this.#wraps.get(callee);
    if (wraps === undefined) {
      if (this.#depth === MAX_WRAPPERS) return false;
      this.#wraps.set(callee, false);
      this.#depth++;
      try {
        wraps = this.#mayWrap(callee.body()!) && this.#keepsNoCopy(promoteLocals(callee).body);
      } finally {
        this.#depth--;
      }
      this.#wraps.set(callee, wraps);
    }
    return wraps;
  }

  /** Most functions are ruled out here, before the cost of promotion: a local stands for all that is stored in it. */
  #mayWrap(body: Body): boolean {
    const origins = new Set(resultsOf(body));
    const calls: InstructionOf<Call>[] = [];
    for (const value of origins) {
      const sources = pointerSources(value) ?? storedInLocal(body, value);
      if (sources !== undefined) for (const source of sources) origins.add(source);
      else if (isCall(value)) calls.push(value);
      else if (value.kind !== "null" && value.kind !== "undef") return false;
    }
    return calls.length > 0 && calls.every((call) => this.returnsNew(call));
  }

  /** Whether all that the function returns is new, and leaves it in no other way. */
  #keepsNoCopy(body: Body): boolean {
    const objects = new Objects(body.function, this);
    const users = usersOf(body);
    const isKept = (allocation: Instruction): boolean =>
      escapes(
        allocation,
        (value) => users(value).filter(({ op }) => op !== "ret"),
        (call, index) => this.keeps(call, index, users(call).length > 0),
      );
    return resultsOf(body)
      .flatMap((result) => (result.kind === "null" ? [] : objects.of(result)))
      .every(({ kind, value }) => kind === "allocation" && !isKept(value as Instruction));
  }
}

function resultsOf({ blocks }: Body): Value[] {
  return blocks.map(terminator).flatMap(({ op, operands }) => (op === "ret" ? operands : []));
}

function storedInLocal({ blocks }: Body, load: Value): Value[] | undefined {
  const slot = load.kind === "instruction" && load.op === "load" ? load.operands[0] : undefined;
  if (slot?.kind !== "instruction" || slot.op !== "alloca") return undefined;
  return blocks
    .flatMap(({ instructions }) =>
      instructions.filter(({ op, operands }) => op === "store" && operands[0] === slot),
    )
    .map(({ operands }) => operands[1]!);
}
