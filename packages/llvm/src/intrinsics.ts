import type { Type, Value } from "@x/ir";
import { scalarOf } from "./opcodes";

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

/** False if a call of a well-known intrinsic has the wrong shape. */
export function fitsIntrinsic(name: string, result: Type, args: readonly Value[]): boolean {
  const kinds = signatures.find(([pattern]) => pattern.test(name))?.[1];
  return (
    !kinds ||
    kinds.test([result, ...args.map((arg) => arg.type)].map((type) => scalarOf(type).kind[0]).join(""))
  );
}
