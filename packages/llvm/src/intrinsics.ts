import type { Type, Value } from "@x/ir";
import { scalarOf } from "./type-parts";

/**
 * The signatures of the intrinsics whose operands analyses take apart. Each is matched against the first
 * letters of the kinds of the result and the arguments: void, int, float, pointer, struct.
 */
const signatures: readonly [name: RegExp, kinds: RegExp][] = [
  [/^llvm\.lifetime\./, /^vi?p$/],
  [/^llvm\.mem(cpy|move)\./, /^vppii+$/],
  [/^llvm\.memset\./, /^vpiii+$/],
  [/^llvm\.([su](min|max)|[su](add|sub)\.sat|abs|expect\.i\d+)\b/, /^iii$/],
  [/^llvm\.[su](add|sub|mul)\.with\.overflow\./, /^sii$/],
  [/^llvm\.assume$/, /^vi$/],
  [/^llvm\.(fma|fmuladd)\./, /^ffff$/],
];

/** Checks the calls of well-known intrinsics. */
export class IntrinsicChecker {
  /** For each callee, the result and the arguments of its last call that fitted. */
  private readonly fitted = new Map<Value, readonly Type[]>();

  /** False if the call has the wrong shape. `operands` start with the callee. */
  fits(result: Type, operands: readonly Value[]): boolean {
    const callee = operands[0]!;
    if (callee.kind !== "function" || !callee.name.startsWith("llvm.")) return true;
    const types = operands.map(({ type }, k) => (k === 0 ? result : type));
    const known = this.fitted.get(callee);
    if (known?.length === types.length && known.every((type, k) => type === types[k])) return true;
    const kinds = signatures.find(([pattern]) => pattern.test(callee.name))?.[1];
    if (kinds && !kinds.test(types.map((type) => scalarOf(type).kind[0]).join(""))) return false;
    this.fitted.set(callee, types);
    return true;
  }
}
