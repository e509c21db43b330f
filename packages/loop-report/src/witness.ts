import type { DebugType } from "@x/ir";
import { readablePlacement } from "@x/ir";
import type * as Analysis from "@x/loop-analysis";
import { isBitFields } from "@x/loop-analysis/internal";
import { type AccessNames, calleeOf } from "./names/accesses";
import { printPath } from "./names/path";
import type { Assumption, Witness } from "./report";

/** A base moved by some bytes, in C. */
function shifted(
  text: string,
  { type, isObject }: Analysis.Holder,
  target: DebugType | undefined,
  bytes: bigint,
): string {
  const address = isObject && type?.kind !== "array" ? `&${text}` : text;
  if (bytes === 0n) return address;
  const element =
    type?.kind === "array"
      ? type.element
      : isObject
        ? type
        : type?.kind === "pointer"
          ? type.pointee
          : undefined;
  const size = BigInt(element?.bytes ?? 0);
  const isWhole =
    size > 0n &&
    bytes % size === 0n &&
    (target?.kind !== "pointer" || target.pointee.bytes === element?.bytes);
  const amount = isWhole ? bytes / size : bytes;
  return `${isWhole ? address : `(char *)${address}`} ${amount < 0n ? `- ${-amount}` : `+ ${amount}`}`;
}

function printIterations(iterations: readonly Analysis.Iteration[]): string {
  return iterations
    .map(({ number, counter }) =>
      counter === undefined ? `#${number}` : `${counter.local.name} = ${counter.value}`,
    )
    .join(", ");
}

function printAssumption(
  assumption: Analysis.Assumption,
  accesses: AccessNames,
  scalar: string | null,
): string {
  const { names } = accesses;
  switch (assumption.kind) {
    case "value": {
      const callee = calleeOf(assumption.subject);
      const unnamed = callee === undefined ? "this value" : `the result of ${callee}`;
      return `${(assumption.holder && names.text(assumption.holder)) ?? unnamed} can be ${assumption.value}`;
    }
    case "branch":
      return "the branch on this value can go the way that is needed";
    case "address":
      return `the address of ${names.text(assumption.holder)} passes the tests on it`;
    case "no-exit":
      return "no earlier iteration leaves this loop";
    case "overrun":
      return `the inputs may take a subscript of ${accesses.array(assumption.access)} past its declared length`;
    case "not-reassigned":
      return `${scalar} is not assigned again before it is read`;
  }
}

/** @param scalar What both iterations touch, for a witness that has no element: a scalar, or an object without a name. */
export function describeWitness(
  witness: Analysis.Witness,
  accesses: AccessNames,
  scalar: string | null,
): Witness {
  const { names } = accesses;
  const text = (holder: Analysis.Holder): string => names.text(holder)!;
  const assumes: Assumption[] = [];
  for (const assumption of witness.assumes) {
    const own = { ...assumption.position, text: printAssumption(assumption, accesses, scalar) };
    const isRepeat = assumes.some((other) => other.line === own.line && other.text === own.text);
    if (!isRepeat || assumption.kind === "no-exit") assumes.push(own);
  }
  const { element } = witness;
  // A key of `values` can be assigned to. The word around some bit-fields cannot, and is only in `memory`.
  const values = witness.values.filter(({ holder }) => !isBitFields(holder));
  return {
    values: Object.fromEntries(values.map(({ holder, value }) => [text(holder), `${value}`])),
    source: witness.source.map(({ number }) => `${number}`),
    sink: witness.sink.map(({ number }) => `${number}`),
    sourceIteration: printIterations(witness.source),
    sinkIteration: printIterations(witness.sink),
    element: element === undefined ? scalar : printPath(names.named(element)!, names.print)!,
    pointers: witness.pointers.map(({ pointer, base, bytes }) => ({
      text: readablePlacement(`${text(pointer)} = ${shifted(text(base), base, pointer.type, bytes)}`),
      pointer: text(pointer),
      base: text(base),
      bytes: `${bytes}`,
    })),
    memory: witness.memory.map(({ element, base, offset, bytes, value }) => ({
      element: text(element),
      base: text(base),
      offset: `${offset}`,
      bytes,
      value: value?.toString(),
    })),
    assumes,
  };
}
