import { max, min } from "@x/base";
import {
  type Argument,
  calledFunction,
  constantOffset,
  type GlobalVariable,
  type IrFunction,
  promoteLocals,
  type Value,
} from "@x/ir";
import { Allocators } from "./allocators";
import { callEffect, calleeName, keepsArgument } from "./calls";
import type { Access } from "./effect";
import { ErrnoUsers, isErrno } from "./errno";
import { FunctionEffects } from "./function-effects";
import type { KnowledgeSource } from "./knowledge";

/** The bytes from `start` up to `end`, counted from a pointer. */
export interface ByteRange {
  readonly start: bigint;
  readonly end: bigint;
}

/** Memory that a function may touch: part of a global, or of what an argument points to. */
export interface Touch {
  readonly target: Argument | GlobalVariable;
  readonly kind: "read" | "write";
  /** Undefined for anywhere in the object. */
  readonly range: ByteRange | undefined;
}

/** What any call of a function may do, as its callers see it. */
export type Summary =
  | {
      readonly kind: "known";
      readonly touches: readonly Touch[];
      readonly readsAnything: boolean;
      readonly setsErrno: boolean;
      /** It may return new memory. */
      readonly allocates: boolean;
      /** It surely returns, without unwinding. */
      readonly returns: boolean;
      /** For each argument, whether it may be stored or returned. */
      readonly keeps: readonly boolean[];
    }
  | {
      readonly kind: "unknown";
      /** The function itself, or one that it leads to. */
      readonly culprit: IrFunction;
      /** What the culprit does, such as "writes through a pointer that it loads". */
      readonly fault: string;
    };

/** Keeps the JavaScript stack short. */
const MAX_CALL_DEPTH = 200;

/** What is known of one module's functions and globals. Each summary is computed when it is first needed. */
export class Summaries {
  /** Which functions use `errno`. @internal */
  readonly errno: ErrnoUsers = new ErrnoUsers();
  /** Which calls return new memory. @internal */
  readonly allocators: Allocators = new Allocators((call, index, isUsed) =>
    keepsArgument(call, index, isUsed, this),
  );
  /** Which globals keep their initial values. @internal */
  readonly fixed: Map<GlobalVariable, boolean> = new Map();
  readonly #known = new Map<IrFunction, Summary>();
  #depth = 0;

  /** @param program What other functions and files show. It comes before the summaries that are worked out here. */
  constructor(readonly program?: KnowledgeSource) {}

  /** Precondition: `fn` is defined. */
  of(fn: IrFunction): Summary {
    let summary = this.#known.get(fn);
    if (summary) return summary;
    if (this.#depth === MAX_CALL_DEPTH) return unknown(fn, `is over ${MAX_CALL_DEPTH} calls deep`);
    // Only a function on a cycle with `fn` can see this entry, and it is recursive too.
    this.#known.set(fn, unknown(fn, "is recursive"));
    this.#depth++;
    try {
      summary = this.#firstUnknownCall(fn) ?? this.#summarise(fn);
    } finally {
      this.#depth--;
      this.#known.delete(fn);
    }
    this.#known.set(fn, summary);
    return summary;
  }

  /** Most large functions end here, before they and most of their callees are read. */
  #firstUnknownCall(fn: IrFunction): Summary | undefined {
    for (const isDefined of [false, true]) {
      for (const call of fn.calls(({ defined }) => defined !== isDefined)) {
        const callee = calledFunction(call);
        if (callee?.defined && !isDefined) continue;
        if (callee && isErrno(callee)) return unknown(fn, "uses errno");
        if (!callEffect(call, this).obstacle) continue;
        const inner = callee && this.#known.get(callee);
        if (inner?.kind === "unknown") return inner;
        return unknown(fn, callee ? `calls ${calleeName(call)}` : "makes an indirect call");
      }
    }
    return undefined;
  }

  #summarise(fn: IrFunction): Summary {
    const { body, loops } = promoteLocals(fn);
    const effects = new FunctionEffects(body, this);
    const touches = { read: new Map<Value, Touch>(), write: new Map<Value, Touch>() };
    let returns = loops.irreducible.length === 0 && loops.loops.every((loop) => loop.mustProgress);
    let [readsAnything, setsErrno, allocates] = [false, false, false];
    for (const instruction of body.blocks.flatMap((block) => block.instructions)) {
      const effect = effects.effectOf(instruction);
      if (effect.obstacle) {
        const volatile = effect.obstacle.kind === "volatile";
        return unknown(
          fn,
          volatile ? "has a volatile or atomic access" : "has an instruction with unknown effects",
        );
      }
      returns &&= effect.returns;
      readsAnything ||= effect.readsAnything;
      allocates ||= effect.allocates === true;
      setsErrno ||= "setsErrno" in effect && effect.setsErrno === true;
      for (const access of effect.accesses) {
        for (const { kind, value, constant } of effects.objectsOf(access.pointer)) {
          if (kind === "local" || kind === "locale" || (constant && access.kind === "read")) continue;
          if (value.kind === "argument" || value.kind === "global")
            include(touches[access.kind], value, access);
          else if (access.kind === "read") readsAnything = true;
          else return unknown(fn, "writes through a pointer that it loads or computes");
        }
      }
    }
    const keeps = fn.arguments.map(
      (argument) => argument.type.kind === "pointer" && effects.escapes(effects.objectsOf(argument)[0]!),
    );
    const all = [...touches.read.values(), ...touches.write.values()];
    return { kind: "known", touches: all, readsAnything, setsErrno, allocates, returns, keeps };
  }
}

function unknown(culprit: IrFunction, fault: string): Summary {
  return { kind: "unknown", culprit, fault };
}

/** Widens what is known to be touched of `target` until it holds `access`. */
function include(touches: Map<Value, Touch>, target: Touch["target"], access: Access): void {
  const own = rangeFrom(target, access);
  const before = touches.has(target) ? touches.get(target)!.range : own;
  const range = own && before && { start: min(own.start, before.start), end: max(own.end, before.end) };
  touches.set(target, { target, kind: access.kind, range });
}

function rangeFrom(target: Value, { pointer, offset, size }: Access): ByteRange | undefined {
  let start = offset;
  while (pointer !== target) {
    if (!("op" in pointer) || pointer.op !== "getelementptr" || pointer.type.kind !== "pointer")
      return undefined;
    const step = constantOffset(pointer);
    if (step === undefined) return undefined;
    start = BigInt.asIntN(pointer.type.indexBits, start + step);
    pointer = pointer.operands[0];
  }
  return size.kind === "constant" ? { start, end: start + size.bytes } : undefined;
}
