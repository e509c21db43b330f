import { Polynomial } from "@x/base";
import { closedForm, type IrRegion } from "@x/dependence/ir";
import { type Interval, typeRange, type Variable } from "@x/domain";
import { type Local, type Loop, phisOf } from "@x/ir";
import { END_OF_VECTOR } from "./containers";
import { localOfPhi, type Root, rootOfLocal } from "./path";

/** scale · root = value, for something that the source can name. */
export interface Equation {
  readonly root: Root;
  readonly value: Polynomial;
  readonly range: Interval;
  /** 1 by default. */
  readonly scale?: bigint;
  /** The variable of `value` to solve for, if it must be this one. */
  readonly unknown?: string;
}

function equationOf(local: Local, value: Polynomial): Equation[] {
  const { type, artificial, inlined, inMemory, whole } = local;
  if (artificial || inlined || inMemory || (whole && !type)) return [];
  const isInteger = type?.kind === "integer";
  const range = typeRange(
    isInteger ? 8 * (type.bytes ?? 8) : 64,
    isInteger && !type.signed ? "unsigned" : "signed",
  );
  return [{ root: rootOfLocal(local), value, range }];
}

/** Integers first, and short ones before long ones, so that each has as few unknowns left as can be. */
function inSolvingOrder(equations: Equation[]): Equation[] {
  const isPointer = ({ root }: Equation): number => Number(root.type?.kind === "pointer");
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
    const value = before && prepared.valueOnEntry(local, loop);
    if (before === undefined || (value?.kind !== "argument" && value?.kind !== "instruction")) return [];
    if (local.variable && !prepared.isVisible(local.variable, loop)) return [];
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

/** A vector's end lies `size()` elements past its `data()`. */
export function vectorSizes(
  { terms, domains, accesses }: IrRegion,
  loop: Loop,
  rootOf: (variable: Variable) => Root | undefined,
  printCode: (value: Polynomial) => string | undefined,
): Equation[] {
  const loaded = terms.support([
    domains.continues(loop),
    ...accesses.flatMap(({ base, domain }) => [base, domain.condition]),
  ]);
  return loaded.flatMap((end) => {
    const root = end.definition.kind === "apply" ? rootOf(end) : undefined;
    const width =
      root?.type?.kind === "pointer" && END_OF_VECTOR.test(root.text) ? root.type.pointee.bytes : undefined;
    const start =
      width && loaded.find((other) => rootOf(other)?.text === root!.text.replace(END_OF_VECTOR, "$1data()"));
    if (!start) return [];
    const size = {
      isSize: true,
      text: root!.text.replace(END_OF_VECTOR, "$1size()"),
      type: undefined,
      isObject: false,
    };
    const value = Polynomial.variable(end.name).minus(Polynomial.variable(start.name));
    const inCode = (): string | undefined => {
      const bytes = printCode(value);
      return bytes && `((${bytes}) / ${width})`;
    };
    return [
      {
        root: rootOf(start)!.inCode === undefined ? size : { ...size, inCode },
        value,
        scale: BigInt(width),
        unknown: end.name,
        range: { min: 0n, max: (1n << 58n) / BigInt(width) },
      },
    ];
  });
}
