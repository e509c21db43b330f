// OpenMP's canonical loop form (OpenMP 5.0, section 2.9.1), in the spellings that both GCC and clang accept.

import {
  type Declaration,
  descendants,
  initializerOf,
  type Node,
  partsOf,
  type Type,
  unwrap,
} from "@x/source";
import { asWritten, isAssignment, operandsOf, variablesIn } from "./site";

/** `for (…; counter < bound; counter += step)`, or one of its relatives. */
export interface CanonicalHeader {
  readonly counter: Declaration;
  readonly rises: boolean;
  /** With the counter on its left. */
  readonly relation: string;
  readonly bound: Node;
  /** Undefined for `++` and `--`. */
  readonly step: Node | undefined;
  /** Undefined unless the first clause is `counter = first`, or declares just the counter so. */
  readonly first: Node | undefined;
  readonly declares: boolean;
}

const MIRRORED: Readonly<Record<string, string>> = { "<": ">", "<=": ">=", ">": "<", ">=": "<=", "!=": "!=" };

/** The iterators of `std::vector` and `std::span`, in libstdc++ and in libc++. */
const RANDOM_ACCESS = /^(__gnu_cxx::__normal_iterator|std::(__\w+::)?__wrap_iter)</;

/** Whether OpenMP can count with a variable of this type. */
export function isCounterType(type: Type | undefined): boolean {
  if (type?.kind === "pointer")
    return !/^(void|function)$/.test(type.element!.kind) && !type.isRestrict && !/\[\D/.test(type.canonical);
  return type?.kind === "integer"
    ? !/char|short|128/.test(type.canonical)
    : RANDOM_ACCESS.test(type?.unqualified ?? "");
}

/** Undefined unless the loop's test and increment have the canonical form. */
export function readHeader(loop: Node): CanonicalHeader | undefined {
  const { init, condition, increment } = partsOf(loop);
  if (
    loop.kind !== "ForStmt" ||
    condition === undefined ||
    increment === undefined ||
    loop.children[1]!.kind !== "Absent"
  )
    return undefined;
  const advance = readIncrement(asWritten(increment));
  const test = asWritten(condition);
  if (
    advance === undefined ||
    !isCounterType(advance.counter.type) ||
    MIRRORED[test.operator ?? ""] === undefined
  )
    return undefined;
  const { counter, rises, step } = advance;
  const operands = operandsOf(test);
  const side = operands.findIndex((operand) => variableIn(operand) === counter);
  const bound = operands[1 - side];
  if (side < 0 || bound === undefined) return undefined;
  const relation = side === 0 ? test.operator! : MIRRORED[test.operator!]!;
  const approaches = relation === "!=" ? step === undefined : relation.startsWith("<") === rises;
  const limits = step === undefined ? [bound] : [bound, step];
  const isInvariant = (limit: Node) =>
    !variablesIn(limit).includes(counter) && !descendants(limit).some(isAssignment);
  const isStepWhole = step === undefined || /^(integer|enum)$/.test(asWritten(step).type!.kind);
  if (!approaches || !isStepWhole || !limits.every(isInvariant) || !suits(bound, counter.type!))
    return undefined;
  return { counter, rises, relation, bound, step, ...readFirst(init, counter) };
}

function variableIn(expression: Node | undefined): Declaration | undefined {
  const node = expression && asWritten(expression);
  return node?.kind === "DeclRefExpr" ? node.declaration : undefined;
}

/** A bound of another kind is converted to the counter's type, and a distance is rounded down to whole elements. */
function suits(bound: Node, counter: Type): boolean {
  const { type, kind } = unwrap(bound);
  if (counter.kind === "integer")
    return /^(integer|enum)$/.test(type!.kind) && !type!.canonical.includes("128");
  if (counter.kind !== "pointer") return RANDOM_ACCESS.test(type!.unqualified);
  return type!.element?.unqualified === counter.element!.unqualified && !kind.endsWith("CastExpr");
}

function readIncrement(node: Node): Pick<CanonicalHeader, "counter" | "rises" | "step"> | undefined {
  const [target, value] = operandsOf(node);
  const counter = variableIn(target);
  if (counter?.storage !== "automatic") return undefined;
  if (node.operator === "++" || node.operator === "--")
    return { counter, rises: node.operator === "++", step: undefined };
  if (node.operator === "+=" || node.operator === "-=")
    return { counter, rises: node.operator === "+=", step: value };
  const sum = node.operator === "=" && node.kind === "BinaryOperator" ? asWritten(value!) : undefined;
  if (sum?.kind !== "BinaryOperator" || (sum.operator !== "+" && sum.operator !== "-")) return undefined;
  const [left, right] = sum.children;
  if (variableIn(left) === counter) return { counter, rises: sum.operator === "+", step: right };
  return sum.operator === "+" && variableIn(right) === counter
    ? { counter, rises: true, step: left }
    : undefined;
}

function readFirst(
  init: Node | undefined,
  counter: Declaration,
): Pick<CanonicalHeader, "first" | "declares"> {
  const node = init && asWritten(init);
  if (node?.kind !== "DeclStmt") {
    const assigns = node?.operator === "=" && variableIn(operandsOf(node)[0]) === counter;
    return { first: assigns ? operandsOf(node)[1] : undefined, declares: false };
  }
  const [only, ...others] = node.children;
  const first =
    others.length === 0 && only!.declaration === counter && only!.details.init === "c"
      ? initializerOf(only!)
      : undefined;
  return {
    first: first && asWritten(first).kind !== "InitListExpr" ? first : undefined,
    declares: node.children.some(({ declaration }) => declaration === counter),
  };
}
