import type { DebugType, GlobalVariable, Loop, Prepared, Type, Value } from "@x/ir";
import type { Holder } from "./holder";

/** The name of a type that was made up from the IR's. It has the right size, and no known sign. */
export const GUESSED: string = "(guessed)";

/** clang describes no variable that is only declared, so an `extern` has just its IR type. */
function guessType(type: Type): DebugType {
  const base = { name: GUESSED, bytes: Number(type.size) || undefined };
  if (type.kind === "int") return { ...base, kind: "integer", signed: true, boolean: false };
  if (type.kind === "float") return { ...base, kind: "float" };
  if (type.kind === "array")
    return { ...base, kind: "array", element: guessType(type.element), length: Number(type.length) };
  const unknown: DebugType = { kind: "other", name: GUESSED, bytes: undefined };
  return type.kind === "pointer"
    ? { ...base, kind: "pointer", reference: false, pointee: unknown }
    : { ...base, kind: "other" };
}

/** `ns::n` for `_ZN2ns1nE`. Undefined for a mangled name that is more than namespaces and classes. */
function qualifiedName(symbol: string): string | undefined {
  let rest = /^_ZN(.*)E$/.exec(symbol)?.[1] ?? symbol.slice("_Z".length);
  const parts: string[] = [];
  for (let length = /^L?(\d+)/.exec(rest); length !== null; length = /^L?(\d+)/.exec(rest)) {
    parts.push(rest.slice(length[0].length, length[0].length + Number(length[1])));
    rest = rest.slice(length[0].length + Number(length[1]));
  }
  return rest === "" ? parts.filter((part) => !part.startsWith("_GLOBAL__N")).join("::") : undefined;
}

function mentions(value: Value, global: GlobalVariable): boolean {
  return (
    value === global ||
    (value.kind === "expression" && value.operands.some((operand) => mentions(operand, global)))
  );
}

/** A global as a holder. With a loop, only if it is in scope just before the loop. */
export function holderOfGlobal(
  global: GlobalVariable,
  prepared: Prepared,
  loop: Loop | undefined,
): Holder | undefined {
  const declared = global.variable(prepared.body.function);
  const isMangled = global.name.startsWith("_Z") && declared?.scope === undefined;
  const name = isMangled ? qualifiedName(global.name) : (declared?.name ?? global.name);
  const type = declared?.type ?? (prepared.body.function.subprogram() && guessType(global.valueType));
  const foundBy = (identifier: string): Holder => ({
    kind: "global",
    global,
    identifier,
    type,
    isObject: true,
  });
  if (prepared.body.function.module.language.rules.hasScopeWideNames) {
    const isNamed = declared !== undefined && !declared.isOutOfScope;
    return loop === undefined || isNamed ? foundBy(name ?? global.name) : undefined;
  }
  if (loop === undefined) return foundBy(name || declared?.name || global.name);
  if (name === undefined || !/^[\p{L}_][\p{L}\p{N}_:]*$/u.test(name)) return undefined;

  const { blocks } = prepared.body.function.body()!;
  const variables = blocks.flatMap(({ bindings }) => bindings.map(({ variable }) => variable.name));
  const isHidden = declared === undefined ? variables.includes(name) : !prepared.isVisible(declared, loop);
  // One that only an inlined callee uses may be declared further down, or be private to the callee's class.
  const isDeclared =
    (declared !== undefined && !name.includes("::") && declared.line <= (loop.position?.line ?? 0)) ||
    blocks.some(({ instructions }) =>
      instructions.some(({ operands }) => operands.some((operand) => mentions(operand, global))),
    );
  const mayBeMember = variables.includes("this") && declared?.scope === undefined;
  if (isHidden && loop.position !== undefined) return undefined;
  return isDeclared ? foundBy(mayBeMember && !name.includes("::") ? `::${name}` : name) : undefined;
}
