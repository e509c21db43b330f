import { type Declaration, type Node, type Type, textOf } from "@x/source";
import { bytesOf } from "../machine";
import type { ElementType } from "../nest";
import type { Host } from "./host";

/** Where new declarations will stand. */
interface Setting {
  readonly host: Host;
  readonly nest: Node;
}

/**
 * How to write an arithmetic type in a new declaration. It keeps the user's typedef or macro, so that the patch follows
 * a later change to it.
 * @param declared Something whose declaration has the type in it.
 */
export function typeName(
  type: Type,
  declared: Declaration | undefined,
  { host: { unit }, nest }: Setting,
): string {
  const name = type.spelled.replace(/^const /, "");
  if (
    /^(std::)?(size|ptrdiff|u?int\d+)_t$/.test(name) ||
    unit.lookup(name, nest)?.type?.unqualified === type.unqualified
  )
    return name;
  const range = declared?.nodes[0]?.range;
  const words = range === undefined ? [] : (textOf(range).match(/\w+/g) ?? []);
  const isBoolean = type.kind === "boolean" && unit.language === "c";
  return (
    words.find((word) => unit.macroAt(word, nest)?.body === type.unqualified) ??
    (isBoolean ? "_Bool" : type.unqualified)
  );
}

export function elementType(type: Type, declared: Declaration | undefined, setting: Setting): ElementType {
  return {
    text: typeName(type, declared, setting),
    bytes: bytesOf(type, setting.host.machine),
    isFloating: type.kind === "floating",
  };
}
