import { abs, floorDiv, Polynomial } from "@x/base";
import type { IrAccess, Subscript } from "@x/dependence/ir";
import type { DebugMember, DebugType, Type } from "@x/ir";
import { GUESSED } from "./globals";
import type { AccessPath, Holder, MemberStep, RecordType } from "./holder";

/** What is accessed: its size if that is constant, and for a load or store the kind of its IR type. */
export interface Element {
  readonly bytes: bigint | undefined;
  readonly kind?: "int" | "float" | "pointer";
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

/** offset = index · stride + rest. A negative constant of up to stride / share stays with a varying rest, as in `a[i][j - 1]`. */
function split(
  offset: Polynomial,
  stride: Polynomial,
  share: bigint | undefined,
  isRow: boolean,
): { index: Polynomial; rest: Polynomial } {
  const constant = offset.constantTerm;
  const size = stride.constant;
  // A variable that is in both subscripts, as in `b[i][i]`, has a coefficient near a multiple of the stride.
  const diagonal = Polynomial.sum(
    offset.monomials.flatMap(({ coefficient, factors }) => {
      const rows = size !== undefined && factors.length > 0 ? floorDiv(coefficient + size / 2n, size) : 0n;
      return rows !== 0n && isRow && 4n * abs(coefficient - rows * size!) < size!
        ? [{ coefficient: rows, factors }]
        : [];
    }),
  );
  const parts = offset.minus(constant).minus(diagonal.times(stride)).dividedBy(stride);
  const [quotient, remainder] = [parts.quotient.plus(diagonal), parts.remainder];
  if (size === undefined) return { index: quotient, rest: remainder.plus(constant) };
  const isRising = remainder.monomials.some(({ coefficient }) => coefficient > 0n);
  const whole = floorDiv(constant + (isRising && share !== undefined ? size / share : 0n), size);
  return { index: quotient.plus(whole), rest: remainder.plus(constant - whole * size) };
}

/** Whether a struct ends in a flexible array, and so is never an element of an array itself. */
function isOpenEnded(type: DebugType): boolean {
  const last = type.kind === "struct" ? type.members.at(-1) : undefined;
  return last?.type.kind === "array" && last.sizeBits === 0;
}

/** The bit-fields that an integer access covers, as one member. Compilers load and store them together. */
function bitFieldsAt(
  { members }: RecordType,
  offset: Polynomial,
  { bytes, kind }: Element,
): DebugMember | undefined {
  if (offset.degree > 0 || kind !== "int" || bytes === undefined) return undefined;
  const [offsetBits, sizeBits] = [8 * Number(offset.constantTerm), 8 * Number(bytes)];
  const fields = members.filter(
    (each) => each.offsetBits < offsetBits + sizeBits && offsetBits < each.offsetBits + each.sizeBits,
  );
  if (fields.length === 0 || !fields.every(({ isBitField }) => isBitField)) return undefined;
  const name = fields.length === 1 ? fields[0]!.name : `{${fields[0]!.name}..${fields.at(-1)!.name}}`;
  const type: DebugType = { kind: "integer", name: "", bytes: Number(bytes), signed: false, boolean: false };
  return { ...fields[0]!, name, offsetBits, sizeBits, type };
}

/** The member that an offset falls in, or for one that varies the array that it most likely indexes. */
function memberAt(
  { members }: RecordType,
  offset: Polynomial,
  element: Element,
  isIndexed: boolean,
): DebugMember | undefined {
  const distance = ({ offsetBits }: DebugMember): bigint => abs(offset.constantTerm - BigInt(offsetBits / 8));
  const sized = members.filter(
    ({ isBitField, sizeBits, type }) =>
      !isBitField && (sizeBits > 0 || type.kind !== "struct" || type.members.length > 0),
  );
  const holders = sized.filter(({ offsetBits }) => offsetBits / 8 <= offset.constantTerm);
  const candidates =
    offset.degree === 0 && !isIndexed
      ? holders
      : (holders.at(-1)?.type.kind === "array" ? holders : sized).filter(
          ({ type }) => type.kind === "array" || type.kind === "struct",
        );
  return candidates.toSorted(
    (a, b) =>
      Number(distance(a) - distance(b)) ||
      Number(holds(b.type, element)) - Number(holds(a.type, element)) ||
      (b.type.bytes ?? 0) - (a.type.bytes ?? 0),
  )[0];
}

/**
 * The subscripts and members that lead to an offset. Without types, the base is taken as an array of such elements.
 * @param variableStrides The byte strides of the dimensions whose length is a variable, outermost first.
 * @param guide For Fortran, the subscripts of an address in the same object, with one for each stride.
 */
export function findPath(
  root: Holder,
  offset: Polynomial,
  element: Element,
  variableStrides: readonly Polynomial[],
  guide: readonly Subscript[] = [],
): AccessPath {
  const { bytes } = element;
  const pointer = !root.isObject && root.type?.kind === "pointer" ? root.type : undefined;
  const steps: (Polynomial | MemberStep)[] = [];
  const strides = [...variableStrides];
  let type = root.isObject ? root.type : pointer?.pointee;
  const unmatched = [...guide];
  let rest = guide.reduce(
    (left, { index, stride }) => left.minus(index.times(stride)),
    offset,
  ); /** The object whose member comes next, and the unnamed members on the way to that. */
  let lookup: { object: RecordType; way: DebugMember[] } | undefined;
  const index = (row: DebugType, array?: DebugType & { kind: "array" }): boolean => {
    const [next] = unmatched;
    const isGuided =
      next !== undefined &&
      (!row.bytes || next.dimension.kind === "described" || next.stride.equals(BigInt(row.bytes)));
    const own = isGuided ? unmatched.shift() : undefined;
    const stride = own?.stride ?? (row.bytes ? Polynomial.of(BigInt(row.bytes)) : strides.shift());
    const isFortran = array !== undefined && "lower" in array;
    const lower = isFortran ? (own?.lower ?? array.lower) : 0n;
    if (lower === undefined || (isFortran && stride === undefined)) return false;
    if (stride === undefined && (row.kind !== "array" || rest.degree > 1)) return false;
    const parts =
      stride === undefined || isOpenEnded(row)
        ? { index: Polynomial.of(0n), rest }
        : split(
            rest,
            stride,
            element.roundsDown ? undefined : row.kind === "array" ? 3n : 64n,
            row.kind === "array",
          );
    steps.push(parts.index.plus(own?.index ?? 0n).plus(lower));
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
    // Fortran has no name for a column.
    const isInArray = type.kind === "array" && "lower" in type && steps.at(-1) instanceof Polynomial;
    if (
      rest.isZero &&
      unmatched.length === 0 &&
      !isInArray &&
      (bytes === undefined || (bytes > 8n && bytes >= (type.bytes ?? bytes + 1n)))
    )
      break;
    if (type.kind === "array") {
      fits = index(type.element, type);
      type = type.element;
      continue;
    }
    const member = bitFieldsAt(type, rest, element) ?? memberAt(type, rest, element, unmatched.length > 0);
    fits = member !== undefined;
    if (member === undefined) break;
    lookup ??= { object: type, way: [] };
    lookup.way.push(member);
    if (member.name !== "") {
      steps.push(lookup);
      lookup = undefined;
    }
    rest = rest.minus(BigInt(member.offsetBits / 8));
    type = member.type;
  }
  if (
    fits &&
    rest.isZero &&
    unmatched.length === 0 &&
    (element.kind === undefined ||
      type?.kind === "other" ||
      type?.kind === "struct" ||
      type?.bytes === 1 ||
      holds(type!, element))
  ) {
    const isArrow =
      pointer !== undefined &&
      !pointer.reference &&
      steps[1] !== undefined &&
      "way" in steps[1] &&
      (steps[0] as Polynomial).isZero;
    return { root, isPointer: isArrow, cast: undefined, steps: steps.slice(isArrow ? 1 : 0), type };
  }
  const { quotient, remainder } = offset.dividedBy(bytes || 1n);
  const isUntyped = (root.type === undefined || pointer?.pointee.name === GUESSED) && remainder.isZero;
  const { kind } = element;
  const isWhole = kind !== undefined && bytes !== undefined && remainder.isZero;
  const cast = isUntyped ? undefined : isWhole ? { kind, bytes } : { kind: "int" as const, bytes: 1n };
  return { root, isPointer: false, cast, steps: [isUntyped || isWhole ? quotient : offset], type: undefined };
}
