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
 * How to write an arithmetic type in a new declaration. It keeps the user's macro, as the host keeps a typedef, so that
 * the patch follows a later change to it.
 * @param declared Something whose declaration has the type in it.
 */
export function typeAsDeclared(
  type: Type,
  declared: Declaration | undefined,
  { host, nest }: Setting,
): string {
  const range = declared?.nodes[0]?.range;
  const words = range === undefined ? [] : (textOf(range).match(/\w+/g) ?? []);
  const isWritten = (word: string): boolean =>
    host.unit.macroAt(word, nest)?.body === type.unqualified ||
    (/^(size|ptrdiff|u?int\d+)_t$/.test(word) && type.spelled.replace(/^const /, "") === word);
  return words.find(isWritten) ?? host.typeName(type);
}

export function elementType(type: Type, declared: Declaration | undefined, setting: Setting): ElementType {
  return {
    text: typeAsDeclared(type, declared, setting),
    bytes: bytesOf(type, setting.host.machine),
    isFloating: type.kind === "floating",
  };
}
