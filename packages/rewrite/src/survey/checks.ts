// A loop's run-time checks as plain data: conditions on sizes, and ranges of arrays that must not overlap.

import { ceilDiv, entryOf, floorDiv, gcd, Polynomial } from "@x/base";
import type { IrAccess } from "@x/dependence/ir";
import { conjuncts, type Formula, type Notation } from "@x/domain";
import type { DebugType } from "@x/ir";
import type { ByteRange, Check, Holder, Separation } from "@x/loop-analysis";
import { type Code, type CodeWriter, grouped } from "./code";

/** The part of an array that a loop uses. */
export interface ArrayRange {
  /** The array, for a reader. */
  readonly name: string;
  readonly isWritten: boolean;
  /** The arguments of `loopscope_range`. */
  readonly code: Code;
}

/** Two ranges, by their indices, that must not overlap. */
export interface RangePair {
  readonly ranges: readonly [number, number];
  /** They may also start at the same address, as when a function works in place. */
  readonly mayCoincide: boolean;
}

/** All that must be tested before a loop. */
export interface RunTimeChecks {
  /** In order. Each may rely on those before it, and the ranges on them all. */
  readonly conditions: readonly Code[];
  readonly ranges: readonly ArrayRange[];
  readonly pairs: readonly RangePair[];
}

/** Undefined if a check can't be written. */
export function surveyChecks(writer: CodeWriter, checks: readonly Check[]): RunTimeChecks | undefined {
  const separations = [...new Set(checks.flatMap(({ separation }) => separation ?? []))];
  const sides = new Map<string, ByteRange<IrAccess>[]>();
  for (const range of separations.flatMap(({ ranges }) => ranges))
    entryOf(sides, `${range.base}`, () => []).push(range);
  const written = new Map([...sides].map(([base, ranges]) => [base, writeRange(writer, ranges)]));
  const rangesOf = ({ ranges }: Separation<IrAccess>) => ranges.map(({ base }) => written.get(`${base}`));
  const isNamed = (separation: Separation<IrAccess> | undefined) =>
    separation !== undefined && !rangesOf(separation).includes(undefined);
  const used = [...new Set(separations.filter(isNamed).flatMap(rangesOf))] as WrittenRange[];
  const conditions = [
    ...checks
      .filter(({ separation }) => !isNamed(separation))
      .map(({ onEntry }) => writer.collect(() => writer.condition(onEntry.formula))),
    ...used.flatMap((range) => range.conditions),
  ];
  if (conditions.includes(undefined)) return undefined;
  const places = new Map(used.map((range, at) => [range, at]));
  const pairs = separations.filter(isNamed).map((separation): RangePair => {
    const [a, b] = rangesOf(separation) as [WrittenRange, WrittenRange];
    // Only then do equal starts show that the bases are equal.
    const startAlike = a.start !== undefined && a.start === b.start;
    return { ranges: [places.get(a)!, places.get(b)!], mayCoincide: separation.mayCoincide && startAlike };
  });
  return {
    conditions: [...new Map((conditions as Code[]).map((code) => [code.text, code])).values()],
    ranges: used.map(({ range }) => range),
    pairs,
  };
}

interface WrittenRange {
  readonly range: ArrayRange;
  readonly conditions: readonly Code[];
  /** The bytes from the base to its start, if that is one polynomial. */
  readonly start: string | undefined;
}

/** One range that covers several of one base. */
function writeRange(writer: CodeWriter, parts: readonly ByteRange<IrAccess>[]): WrittenRange | undefined {
  const { atEntry, checks, model } = writer.context;
  const { terms } = model.region;
  const { base } = parts[0]!;
  const edges = (side: "starts" | "ends") =>
    outermostEdges(
      parts.flatMap((part) => part[side]),
      side,
    );
  const [starts, ends] = [edges("starts"), edges("ends")];
  const addresses = [...starts, ...ends].map((edge) => atEntry.rewrite(base.plus(edge)));
  const pointer = addresses[0]!.variables().find((name) => isAddress(atEntry.holderOf(terms.get(name))));
  if (pointer === undefined) return undefined;
  const holder = atEntry.holderOf(terms.get(pointer))!;
  const offsets = addresses.map((address) => address.minus(Polynomial.variable(pointer)));
  const guards = addresses.map((address) => writer.loadGuards(address));
  const provisos = [...new Set(parts.flatMap(({ provided }) => conjuncts(provided)))].map(
    (each) => checks.guarded(each)?.formula,
  );
  if (guards.includes(undefined) || provisos.includes(undefined)) return undefined;

  const accesses = [...new Set(parts.flatMap((part) => part.accesses))];
  const unit = unitOf(holder, offsets);
  const indices = offsets.map((offset, at) => {
    const constant = (at < starts.length ? floorDiv : ceilDiv)(offset.constantTerm, unit.bytes);
    return offset.minus(offset.constantTerm).dividedBy(unit.bytes).quotient.plus(constant);
  });
  const [firsts, lasts] = [indices.slice(0, starts.length), indices.slice(starts.length)];
  let bounds: readonly string[] = [];
  const code = writer.collect(() => {
    const array = writer.address(holder);
    if (unit.type !== undefined) writer.needsType(unit.type);
    const exactly = (notation?: Notation) => {
      const [first, end] = [
        extreme(writer, "min", firsts, notation),
        extreme(writer, "max", lasts, notation),
      ];
      return first && end && `${first}, ${end}`;
    };
    // What is really accessed is less than 2⁶⁴ bytes long, so its ends can be computed modulo that.
    const modular = () => {
      const texts = indices.map(
        (index) => writer.integer(index) ?? writer.sumIn("unsigned long long", index),
      );
      const isTight = indices.length === 2 && accesses.every((access) => isUnconditional(writer, access));
      return isTight && !texts.includes(undefined) ? texts.join(", ") : undefined;
    };
    const narrowed = () => {
      const found = writer.narrowing(indices, exactly);
      bounds = found?.bounds ?? [];
      return found?.result;
    };
    const span = exactly() ?? modular() ?? narrowed();
    if (array === undefined || span === undefined) return undefined;
    const size =
      unit.type === undefined ? unit.bytes : `sizeof ${"*".repeat(unit.depth)}${array}`.replace("*&", "");
    return `${array}, ${span}, ${size}`;
  });
  const conditions = ([...guards.flat(), ...provisos] as Formula[]).map((each) =>
    writer.collect(() => writer.condition(each)),
  );
  const name = writer.collect(() => writer.holder(holder))?.text;
  if (code === undefined || name === undefined || conditions.includes(undefined)) return undefined;
  const isWhole = starts.length === 1 && offsets[0]!.constantTerm % unit.bytes === 0n;
  return {
    range: {
      name: name.replace(/(\.|->)(data|get)\(\)$/, ""),
      isWritten: accesses.some(({ kind }) => kind === "write"),
      code,
    },
    conditions: [...(conditions as Code[]), ...bounds.map((text) => ({ ...code, text }))],
    start: isWhole ? `${starts[0]}` : undefined,
  };
}

function isAddress(holder: Holder | undefined): boolean {
  return holder !== undefined && (holder.isObject || holder.type?.kind === "pointer");
}

/** Of edges that differ only in a constant, the outermost. */
function outermostEdges(edges: readonly Polynomial[], side: "starts" | "ends"): Polynomial[] {
  const kept = new Map<string, Polynomial>();
  for (const edge of edges) {
    const key = `${edge.minus(edge.constantTerm)}`;
    const other = kept.get(key);
    if (other === undefined || other.constantTerm < edge.constantTerm === (side === "ends"))
      kept.set(key, edge);
  }
  return [...kept.values()];
}

function extreme(
  writer: CodeWriter,
  which: "min" | "max",
  values: readonly Polynomial[],
  notation?: Notation,
): string | undefined {
  const texts = values.map((value) => writer.integer(value, notation));
  if (texts.includes(undefined)) return undefined;
  if (texts.length === 1) return texts[0];
  const { terms } = writer.context.model.region;
  // A lone operand keeps its own type, and an unsigned one would spoil the comparison.
  const mayBeHuge = values.some(
    (value) => value.monomials.length === 1 && (terms.rangeOf(value).max ?? 0n) === 2n ** 64n - 1n,
  );
  if (mayBeHuge && notation === undefined) return undefined;
  const operands = texts.map((text) =>
    /^-?\d+$|\(long long\)|LL/.test(text!) ? text! : `(long long)${grouped(text!)}`,
  );
  return operands.reduce((a, b) => `loopscope_${which}(${a}, ${b})`);
}

/** The largest element, `depth` dereferences from the pointer, in which the offsets' variables count. Else a number of bytes. */
function unitOf(
  { type, isObject }: Holder,
  offsets: readonly Polynomial[],
): { bytes: bigint; depth: number; type?: DebugType } {
  const stride = offsets.reduce(
    (divisor, offset) => gcd(divisor, offset.minus(offset.constantTerm).content),
    0n,
  );
  let element = isObject
    ? type?.kind === "array"
      ? type.element
      : type
    : type?.kind === "pointer"
      ? type.pointee
      : undefined;
  let depth = 1;
  for (; element?.kind === "array"; depth++) element = element.element;
  const bytes = BigInt(element?.bytes ?? 0);
  const isWithinOne = stride === 0n && offsets.every(({ constantTerm }) => constantTerm <= bytes);
  const fits =
    bytes > 0n &&
    stride % bytes === 0n &&
    (element!.kind !== "struct" || stride > 0n || !isWithinOne || bytes <= 256n);
  if (fits) return { bytes, depth, type: element };
  return { bytes: offsets.reduce((divisor, offset) => gcd(divisor, offset.content), 16n), depth };
}

/** Whether no branch decides if an access is made, besides the tests of the loops around it. */
export function isUnconditional({ context }: CodeWriter, { instruction, isUncertain }: IrAccess): boolean {
  const { dominators, loops } = context.model.region.facts.prepared;
  let { block } = instruction;
  for (let loop = loops.loopOf(block); loop !== context.loop.parent; loop = loop!.parent) {
    if (!loop!.latches.every((latch) => dominators.dominates(block, latch))) return false;
    block = loop!.header;
  }
  return isUncertain !== true;
}
