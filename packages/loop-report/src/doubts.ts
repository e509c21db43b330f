import type { Doubt } from "@x/dependence";
import type { IrAccess } from "@x/dependence/ir";
import type { AccessNames } from "./names/accesses";
import type { Position, Reason } from "./report";

/** Says why two accesses could be shown neither to meet nor to stay apart. */
export function describeDoubt(
  doubt: Doubt<IrAccess>,
  culprit: IrAccess,
  position: Position,
  names: AccessNames,
): Reason {
  const { source, sink, cause } = doubt;
  const [first, other] = [names.array(source), names.array(sink)];
  if (cause === "alias" && culprit.origin === undefined) {
    const message = `${names.array(culprit)} may include ${culprit === source ? other : first}, which the loop writes`;
    return { kind: "call", message, ...position };
  }
  const reason = {
    kind: cause === "uncertain" ? "call" : cause === "undecided" ? "dependence" : cause,
    message: messageOf(doubt, culprit, names),
    ...position,
  } as const;
  return first === other ? { ...reason, variable: first } : reason;
}

function messageOf(
  { source, sink, cause, detail }: Doubt<IrAccess>,
  culprit: IrAccess,
  names: AccessNames,
): string {
  switch (cause) {
    case "alias": {
      const [first, other] = [names.array(source), names.array(sink)];
      return first === other
        ? first.includes(" on line ")
          ? `${first} may be the same in two iterations`
          : `the pointer ${first} changes, and its targets may overlap`
        : `${first} and ${other} may overlap`;
    }
    case "subscript":
      return `the address of ${names.text(culprit) ?? names.array(culprit)} depends on data`;
    case "uncertain":
      return `it is not known which bytes of ${names.array(culprit)} this call touches`;
    case "budget":
    case "undecided": {
      const [from, to] = [names.text(source) ?? names.array(source), names.text(sink) ?? names.array(sink)];
      const meeting = from === to ? `${from} in two iterations` : `${from} and ${to}`;
      if (cause === "budget") return `${meeting}: ${detail}`;
      return `${meeting} may be the same element${detail === undefined ? "" : `: ${detail}`}`;
    }
  }
}
