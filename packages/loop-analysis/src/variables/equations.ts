import type { Polynomial } from "@x/base";
import { closedForm, type IrRegion } from "@x/dependence/ir";
import { type Interval, typeRange, type Variable } from "@x/domain";
import { type Local, type Loop, phisOf } from "@x/ir";
import { type Holder, holderOfLocal, identityOf, localOfPhi } from "./holder";

/** scale · holder = value. */
export interface Equation {
  readonly holder: Holder;
  readonly value: Polynomial;
  readonly range: Interval;
  /** 1 by default. */
  readonly scale?: bigint;
  /** The variable of `value` to solve for, if it must be this one. */
  readonly unknown?: string;
}

/** Whether it is a promoted variable that the user's function declares, or a member of one. */
function isUsersScalar({ type, artificial, inlined, inMemory, whole }: Local): boolean {
  return !(artificial || inlined || inMemory || (whole && !type));
}

function equationOf(local: Local, value: Polynomial): Equation[] {
  if (!isUsersScalar(local)) return [];
  const { type } = local;
  const isInteger = type?.kind === "integer";
  const range = typeRange(
    isInteger ? 8 * (type.bytes ?? 8) : 64,
    isInteger && !type.signed ? "unsigned" : "signed",
  );
  return [{ holder: holderOfLocal(local), value, range }];
}

/** Integers first, and short ones before long ones, so that each has as few unknowns left as can be. */
function inSolvingOrder(equations: Equation[]): Equation[] {
  const isPointer = ({ holder }: Equation): number => Number(holder.type?.kind === "pointer");
  return equations.sort(
    (a, b) => isPointer(a) - isPointer(b) || a.value.monomials.length - b.value.monomials.length,
  );
}

/** What the locals that the nest uses hold just before the loop. With `onlyFixed`, just those that it doesn't change. */
export function heldOnEntry(
  { domains, facts: { prepared } }: IrRegion,
  loop: Loop,
  onlyFixed: boolean,
): Equation[] {
  const locals = new Set<Local>();
  for (let around: Loop | undefined = loop; around !== undefined; around = around.parent) {
    for (const { local } of prepared.scalarsOf(around)) locals.add(local);
  }
  for (const { local, phi } of prepared.scalarsOf(loop)) if (onlyFixed && phi) locals.delete(local);
  const before = loop.preheader;
  const equations = [...locals].flatMap((local) => {
    // This comes first, since finding the value of another loop's own variable walks through the whole nest.
    if (!isUsersScalar(local) || (local.variable && !prepared.isVisible(local.variable, loop))) return [];
    const value = before && prepared.valueOnEntry(local, loop);
    if (before === undefined || (value?.kind !== "argument" && value?.kind !== "instruction")) return [];
    if (value.type.kind === "pointer") return equationOf(local, domains.values.anyValue(value, before));
    const signedness = local.type?.kind === "integer" && !local.type.signed ? "unsigned" : "signed";
    return value.type.kind === "int"
      ? equationOf(local, domains.values.integer(value, signedness, before))
      : [];
  });
  return inSolvingOrder(equations);
}

/** The induction variables of the loop and of those inside it, outermost first. */
export function inductionsWithin({ domains, facts: { prepared } }: IrRegion, loop: Loop): Equation[] {
  return prepared.loops.loops
    .filter((inner) => loop.containsLoop(inner))
    .flatMap((inner) =>
      inSolvingOrder(
        phisOf(inner.header).flatMap((phi) => {
          const [local, form] = [localOfPhi(prepared, phi), closedForm(domains, inner, phi)];
          return local === undefined || form === undefined ? [] : equationOf(local, form);
        }),
      ),
    );
}

/** The members at the end and at the start of a `std::vector`'s elements, in libstdc++ and in libc++. */
const VECTOR_ENDS = [
  ["._M_impl._M_finish", "._M_impl._M_start"],
  [".__end_", ".__begin_"],
] as const;

/** If the holder is the end of a vector, the identity of that vector's start. */
export function startOfVector(holder: Holder): string | undefined {
  if (holder.type?.kind !== "pointer") return undefined;
  const identity = identityOf(holder);
  const members = VECTOR_ENDS.find(([end]) => identity.endsWith(end));
  return members && identity.slice(0, -members[0].length) + members[1];
}

/** A vector's end lies `size()` elements past its `data()`. */
export function vectorSizes(
  { terms, domains, accesses }: IrRegion,
  loop: Loop,
  holderOf: (variable: Variable) => Holder | undefined,
): Equation[] {
  const loaded = terms.support([
    domains.continues(loop),
    ...accesses.flatMap(({ base, domain }) => [base, domain.condition]),
  ]);
  return loaded.flatMap((last): Equation[] => {
    const end = last.definition.kind === "apply" ? holderOf(last) : undefined;
    const wanted = end && startOfVector(end);
    const width = end?.type?.kind === "pointer" ? end.type.pointee.bytes : undefined;
    if (wanted === undefined || !width) return [];
    const first = loaded.find((other) => holderOf(other) && identityOf(holderOf(other)!) === wanted);
    if (first === undefined) return [];
    const bytes = last.self.minus(first.self);
    return [
      {
        holder: { kind: "size", start: holderOf(first)!, end: end!, bytes, type: undefined, isObject: false },
        value: bytes,
        scale: BigInt(width),
        unknown: last.name,
        range: { min: 0n, max: (1n << 58n) / BigInt(width) },
      },
    ];
  });
}
