import type { Doubt } from "@x/dependence";
import type { IrAccess, IrRegion } from "@x/dependence/ir";
import type { AccessNames } from "./names/accesses";
import type { Places } from "./places";
import type { Reason } from "./report";

/** Whether an address rests on a value that no witness can choose. */
function isObscure(region: IrRegion, { base, offset }: IrAccess): boolean {
  return region.terms
    .support([base, offset])
    .some((variable) => region.domains.symbols.originOf(variable) !== undefined && !region.isInput(variable));
}

/** The access at which a doubt is reported. */
function culpritOf(region: IrRegion, { source, sink, cause }: Doubt<IrAccess>): IrAccess {
  if (cause === "uncertain") return source.isUncertain || !sink.isUncertain ? source : sink;
  if (cause === "subscript") return isObscure(region, source) || !isObscure(region, sink) ? source : sink;
  return source.kind === "write" || sink.kind !== "write" ? source : sink;
}

/** Says why two accesses could be shown neither to meet nor to stay apart. */
export function describeDoubt(doubt: Doubt<IrAccess>, names: AccessNames, places: Places): Reason {
  const { source, sink, cause } = doubt;
  const [first, other] = [names.array(source), names.array(sink)];
  if (cause === "alias" && (source.origin === undefined || sink.origin === undefined)) {
    const [call, written] = source.origin === undefined ? [source, other] : [sink, first];
    const message = `${names.array(call)} may include ${written}, which the loop writes`;
    return { kind: "call", message, ...places.at(call.instruction) };
  }
  const culprit = culpritOf(names.names.region, doubt);
  const reason = {
    kind: cause === "uncertain" ? "call" : cause === "undecided" ? "dependence" : cause,
    message: messageOf(doubt, culprit, names),
    ...places.at(culprit.instruction),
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
        ? `the pointer ${first} changes, and its targets may overlap`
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
