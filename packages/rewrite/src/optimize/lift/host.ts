import type { Declaration, Node, TranslationUnit, Type } from "@x/source";
import type { Machine } from "../machine";

/** How a loop uses a local variable that is only ever reached by its name. */
export interface LocalUse {
  /** Each iteration assigns it before reading it, and nothing reads it after the loop. */
  readonly isPrivate: boolean;
  readonly isLiveAfter: boolean;
}

/** What the lifter needs beside the syntax tree of a nest. The IR answers the questions about behaviour. */
export interface Host {
  readonly unit: TranslationUnit;
  readonly machine: Machine;
  /** Where names are looked up. */
  readonly nest: Node;
  /** Undefined if the loop doesn't use it, or if a pointer may reach it too. */
  useOf(variable: Declaration, loop: Node): LocalUse | undefined;
  /** Whether a call in the nest's own text touches no memory, and neither does anything that it calls. */
  isPure(call: Node): boolean;
  /** A type without its qualifiers, by a name that is in scope at the nest. */
  typeName(type: Type): string;
  /** A name like this one that means nothing in the nest yet. */
  freshName(wanted: string): string;
}
