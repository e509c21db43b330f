import { abs, floorDiv, Polynomial } from "@x/base";
import type { IrAccess } from "@x/dependence/ir";
import type { DebugType, Instruction, Local, Prepared, Type } from "@x/ir";
import { GUESSED } from "./globals";

/** Where a base pointer comes from. */
export interface Root {
  readonly text: string;
  readonly type: DebugType | undefined;
  /** Whether the base is the address of `text`, as for an array, rather than its value. */
  readonly isObject: boolean;
  /** The variable had this value once, but no longer has it at the loop. */
  readonly isStale?: boolean;
  /** A `size_t` that is known to fit a signed type. */
  readonly isSize?: boolean;
}

/** A subscript or a member's name. */
export type Step = Polynomial | string;

/** The way from a base to an element. */
export interface Path {
  readonly root: string;
  /** Whether a member that comes first is reached with `->`. */
  readonly isPointer: boolean;
  readonly steps: readonly Step[];
  readonly type: DebugType | undefined;
}

/** What is accessed: its size if that is constant, and for a load or store the kind of its IR type. */
export interface Element {
  readonly bytes: bigint | undefined;
  readonly kind?: Type["kind"];
  /** Leaves no negative constant in an inner subscript: `a[i - 1][j + 9]` for `a[i][j - 1]`. */
  readonly roundsDown?: boolean;
}

/** The element that a value of this type fills. */
export function elementOf({ storeSize, kind }: Type): Element {
  return {
    bytes: storeSize,
    kind: kind === "int" || kind === "float" || kind === "pointer" ? kind : undefined,
  };
}

/** The element of an access. */
export function elementAt({ instruction, bytes }: IrAccess): Element {
  const value =
    instruction.op === "load"
      ? instruction
      : instruction.op === "store"
        ? instruction.operands[1]
        : undefined;
  return value === undefined ? { bytes: bytes?.constant } : elementOf(value.type);
}

/** Whether a source type is of the element's kind. It tells the members of a union apart, and exposes a pun. */
function holds(type: DebugType, element: Element): boolean {
  if (type.kind === "array") return holds(type.element, element);
  return type.kind === (element.kind === "int" ? "integer" : element.kind);
}

/** In a lambda, `this` is the object that holds the captures. The source names those, and not it. */
export function isClosure({ text, type }: Root): boolean {
  return text === "this" && type?.kind === "pointer" && type.pointee.name === "";
}

/** offset = index · stride + rest. A negative constant of up to stride / share stays with a varying rest, as in `a[i][j - 1]`. */
function split(
  offset: Polynomial,
  stride: Polynomial,
  share: bigint | undefined,
): { index: Polynomial; rest: Polynomial } {
  const constant = offset.constantTerm;
  const { quotient, remainder } = offset.minus(constant).dividedBy(stride);
  const size = stride.constant;
  if (size === undefined) return { index: quotient, rest: remainder.plus(constant) };
  const isRising = remainder.monomials.some(({ coefficient }) => coefficient > 0n);
  const whole = floorDiv(constant + (isRising && share !== undefined ? size / share : 0n), size);
  return { index: quotient.plus(whole), rest: remainder.plus(constant - whole * size) };
}

/**
 * The subscripts and members that lead to an offset. Without types, the base is taken as an array of such elements.
 * @param variableStrides The byte strides of the dimensions whose length is a variable, outermost first.
 */
export function findPath(
  root: Root,
  offset: Polynomial,
  element: Element,
  variableStrides: readonly Polynomial[],
): Path {
  const { bytes } = element;
  const pointer = !root.isObject && root.type?.kind === "pointer" ? root.type : undefined;
  const steps: Step[] = [];
  const strides = [...variableStrides];
  let type = root.isObject ? root.type : pointer?.pointee;
  let rest = offset;
  let hiding: string[] = [];
  const index = (row: DebugType): boolean => {
    const stride = row.bytes ? Polynomial.of(BigInt(row.bytes)) : strides.shift();
    if (stride === undefined && (row.kind !== "array" || rest.degree > 1)) return false;
    const parts =
      stride === undefined
        ? { index: Polynomial.of(0n), rest }
        : split(rest, stride, element.roundsDown ? undefined : row.kind === "array" ? 3n : 64n);
    steps.push(parts.index);
    rest = parts.rest;
    return true;
  };

  let fits = type !== undefined && (pointer === undefined || pointer.reference || index(type));
  while (
    fits &&
    type !== undefined &&
    (type.kind === "array" || type.kind === "struct") &&
    steps.length < 32
  ) {
    if (rest.isZero && (bytes === undefined || (bytes > 8n && bytes >= (type.bytes ?? bytes + 1n)))) break;
    if (type.kind === "array") {
      fits = index(type.element);
      type = type.element;
      continue;
    }
    const distance = (start: number): bigint => abs(rest.constantTerm - BigInt(start / 8));
    const sized = type.members.filter(
      (member) =>
        !member.isBitField &&
        (member.sizeBits > 0 || member.type.kind !== "struct" || member.type.members.length > 0),
    );
    const holders = sized.filter((member) => member.offsetBits / 8 <= rest.constantTerm);
    const candidates =
      rest.degree === 0
        ? holders
        : (holders.at(-1)?.type.kind === "array" ? holders : sized).filter(
            ({ type }) => type.kind === "array" || type.kind === "struct",
          );
    const member = candidates.toSorted(
      (a, b) =>
        Number(distance(a.offsetBits) - distance(b.offsetBits)) ||
        Number(holds(b.type, element)) - Number(holds(a.type, element)) ||
        (b.type.bytes ?? 0) - (a.type.bytes ?? 0),
    )[0];
    // A base class's member may be hidden by one of the same name.
    fits = member !== undefined && !hiding.includes(member.name);
    hiding = member?.isBase ? [...hiding, ...type.members.map(({ name }) => name).filter(Boolean)] : [];
    if (member === undefined) break;
    if (member.name !== "") steps.push(member.name);
    rest = rest.minus(BigInt(member.offsetBits / 8));
    type = member.type;
  }
  if (
    fits &&
    rest.isZero &&
    (element.kind === undefined ||
      type?.kind === "other" ||
      type?.kind === "struct" ||
      type?.bytes === 1 ||
      holds(type!, element))
  ) {
    const isArrow =
      pointer !== undefined &&
      !pointer.reference &&
      typeof steps[1] === "string" &&
      (steps[0] as Polynomial).isZero;
    if (isArrow && isClosure(root))
      return {
        root: `${steps[1]}`.replace(/^__this$/, "this"),
        isPointer: false,
        steps: steps.slice(2),
        type,
      };
    return { root: root.text, isPointer: isArrow, steps: steps.slice(isArrow ? 1 : 0), type };
  }
  const { quotient, remainder } = offset.dividedBy(bytes || 1n);
  const isUntyped = (root.type === undefined || pointer?.pointee.name === GUESSED) && remainder.isZero;
  const address = root.isObject ? `&${root.text}` : root.text;
  return {
    root: isUntyped ? root.text : `((char *)${address})`,
    isPointer: false,
    steps: [isUntyped ? quotient : offset],
    type: undefined,
  };
}

/** The members by which the C++ containers of libstdc++ and libc++ keep their elements, and what their users write. */
const CONTAINER_SPELLINGS: readonly (readonly [RegExp, string])[] = [
  [/(\.|->)(_M_impl\._M_start|_M_dataplus\._M_p|_M_ptr|__begin_|__data_)(?!\w)/g, "$1data()"],
  [/(\.|->)(_M_extent\._M_extent_value|__size_|_M_string_length)(?!\w)/g, "$1size()"],
  [/(\.|->)_M_t\._M_t\._M_head_impl(?!\w)/g, "$1get()"],
  [/\.(_M_elems|__elems_|data\(\))\[/g, "["],
  [/\.(_M_elems|__elems_)(?!\w)/g, ""],
];

/** Writes a member of a standard container as its user would. */
export function readable(text: string): string {
  return CONTAINER_SPELLINGS.reduce(
    (result, [pattern, replacement]) => result.replace(pattern, replacement),
    text,
  );
}

/** The variable of a phi. In IR that has neither debug information nor locals, the phi is its own. */
export function variableOf(prepared: Prepared, phi: Instruction): Local | undefined {
  const local = prepared.localOf(phi);
  if (local !== undefined || prepared.body.function.subprogram() !== undefined) return local;
  const unknown = { variable: undefined, type: undefined, whole: undefined, position: undefined };
  return { ...unknown, name: phi.name, offset: 0, inMemory: false, inlined: false, artificial: false };
}

/** A local's name. A piece that has none, such as half a complex number, goes by its variable's. */
export function nameOfLocal({ name, whole, type }: Local): string {
  return readable(whole !== undefined && type === undefined ? whole.name : name).replace(/^\./, "");
}

/** A local as a root. One that has only a number keeps the IR's spelling. */
export function rootOfLocal({ name, type, inMemory }: Local): Root {
  return { text: /^\d/.test(name) ? `%${name}` : readable(name), type, isObject: inMemory };
}

/** The path in C. Undefined if a subscript cannot be written. */
export function printPath(
  { root, isPointer, steps }: Path,
  subscript: (index: Polynomial, step: number) => string | undefined,
): string | undefined {
  const parts = steps.map((step, position) => {
    if (typeof step === "string") return (isPointer && position === 0 ? "->" : ".") + step;
    const text = subscript(step, position);
    return text && `[${text}]`;
  });
  return parts.includes(undefined) ? undefined : readable(root + parts.join(""));
}

/** The path without its last subscripts. */
export function arrayOf(path: Path): Path {
  return {
    ...path,
    root: path.root.replace(/\.data\(\)$/, ""),
    steps: path.steps.slice(0, path.steps.findLastIndex((step) => typeof step === "string") + 1),
  };
}
