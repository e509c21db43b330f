import type { Polynomial } from "@x/base";
import type { DesignatorStep, Language, Local } from "@x/ir";
import type { AccessPath, Holder } from "@x/loop-analysis";
import { isClosure, isSubscript, type RecordType } from "@x/loop-analysis/internal";

import { nameOfMember } from "./members";

/** An access path with its root and members in words. */
export interface Path {
  readonly root: string;
  /** Whether a member that comes first is reached with `->`. */
  readonly isPointer: boolean;
  /** Subscripts, and the names of members. */
  readonly steps: readonly (Polynomial | string)[];
  /** The members among the steps that the function cannot name. */
  readonly hidden: readonly string[];
  readonly language: Language;
}

/** Where names are written. */
export interface Surroundings {
  readonly language: Language;
  /** The class of which the function is a method. */
  readonly self: RecordType | undefined;
}

/** Writes a subscript. Undefined if it cannot. */
export type SubscriptWriter = (index: Polynomial) => string | undefined;

/** The member that marks the end of a `std::vector`, in libstdc++ and in libc++. */
const END_OF_VECTOR = /(\.|->)(_M_impl\._M_finish|__end_)$/;

/** A local's name. A piece that has none, such as half a complex number, goes by its variable's. */
export function nameOfLocal({ name, spelling, whole, type }: Local): string {
  if (whole === undefined) return name;
  const isDescriptor = whole.type?.kind === "struct" && whole.type.descriptor !== undefined;
  return type === undefined || isDescriptor ? whole.name : spelling!;
}

/** A local as an operand. One that has only a number keeps the IR's spelling. */
export function spellLocal({ name, spelling }: Local): string {
  return /^\d/.test(name) ? `%${name}` : (spelling ?? name);
}

/** A holder as the source writes it. Undefined if a subscript cannot be written. */
export function printHolder(
  holder: Holder,
  around: Surroundings,
  subscript: SubscriptWriter,
): string | undefined {
  switch (holder.kind) {
    case "local":
      return spellLocal(holder.local);
    case "global":
      return holder.identifier;
    case "value":
      return `%${holder.value.name}`;
    case "size":
      return printHolder(holder.end, around, subscript)?.replace(END_OF_VECTOR, "$1size()");
    case "element": {
      const path = namePath(holder.path, around, subscript);
      return path && printPath(path, subscript);
    }
  }
}

const SCALARS: Readonly<Record<string, string>> = {
  int1: "char",
  int2: "short",
  int4: "int",
  int8: "long long",
  float4: "float",
  float8: "double",
};

/** A C type of this kind and size, as it stands before a `*`. */
function castTo({ kind, bytes }: NonNullable<AccessPath["cast"]>): string {
  return kind === "pointer"
    ? "void *"
    : `${SCALARS[`${kind}${bytes}`] ?? (kind === "float" ? "long double" : "__int128")} `;
}

/** `subscript` writes those within the root, such as the `k` of `rows[k]`. */
export function namePath(
  path: AccessPath,
  around: Surroundings,
  subscript: SubscriptWriter,
): Path | undefined {
  const { language, self } = around;
  const root = printHolder(path.root, around, subscript);
  if (root === undefined) return undefined;
  const hidden: string[] = [];
  const steps = path.steps.map((step) => {
    if (isSubscript(step)) return step;
    const { text, isHidden } = nameOfMember(step.object, step.way, self);
    if (isHidden) hidden.push(text);
    return text;
  });
  if (path.cast !== undefined && !language.checks.hasAddresses)
    return { root: root ? `${root}(…)` : "a common block", isPointer: false, steps: [], hidden, language };
  if (path.cast !== undefined) {
    const cast = `((${castTo(path.cast)}*)${path.root.isObject ? "&" : ""}${root})`;
    return { root: cast, isPointer: false, steps, hidden, language };
  }
  if (!path.isPointer || !isClosure(path.root))
    return { root, isPointer: path.isPointer, steps, hidden, language };
  const [capture, ...rest] = steps;
  return {
    root: `${capture}`.replace(/^__this$/, "this"),
    isPointer: false,
    steps: rest,
    hidden: hidden.filter((name) => name !== capture),
    language,
  };
}

/** The path as the source writes it. Undefined if a subscript cannot be written. */
export function printPath(
  { root, isPointer, steps, language }: Path,
  subscript: SubscriptWriter,
): string | undefined {
  const parts = steps.map((step): DesignatorStep | undefined => {
    if (typeof step === "string") return { member: step };
    const text = subscript(step);
    return text === undefined ? undefined : { subscript: text };
  });
  return parts.every((part) => part !== undefined)
    ? language.names.designator(root, parts, isPointer)
    : undefined;
}

/** The path without its last subscripts. */
export function arrayOf(path: Path): Path {
  return {
    ...path,
    root: path.root.replace(/^\(\([\w ]+\*+\)&?(.*)\)$/, "$1").replace(/\.data\(\)$|\(…\)$/, ""),
    steps: path.steps.slice(0, path.steps.findLastIndex((step) => typeof step === "string") + 1),
  };
}
