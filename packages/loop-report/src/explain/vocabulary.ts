import { Polynomial } from "@x/base";
import { loopsBetween } from "@x/dependence/internal";
import type { IrAccess } from "@x/dependence/ir";
import type { Loop } from "@x/ir";
import type { NamedNest } from "./nest";

/** A loop's variable, or failing that its line. */
export function loopName(nest: NamedNest, loop: Loop): string {
  const written = nest.loops.get(loop);
  return written?.variable ?? `line${written?.line ?? loop.position?.line ?? loop.header.irLine}`;
}

/** Names for the solver's variables. A counter takes its loop's variable's name only if it has that value. */
export function vocabulary(
  nest: NamedNest,
  accesses: readonly IrAccess[],
): { rename(text: string): string; counters: string[] } {
  const { terms, domains } = nest.region;
  const names = new Map<string, string>();
  for (const variable of terms.support(
    accesses.flatMap(({ offset, domain }) => [offset, domain.condition]),
  )) {
    const text = nest.describer.inBody.print(
      nest.describer.inBody.values.asWritten(Polynomial.variable(variable.name)),
    );
    if (text !== undefined) names.set(variable.name, /^[%\w.]+$/.test(text) ? text : `(${text})`);
  }
  const counted: [string, Polynomial][] = [];
  for (const scope of new Set(accesses.flatMap((access) => loopsBetween(undefined, access.scope)))) {
    const loop = domains.symbols.loopOf(scope);
    const [name, form] = [loopName(nest, loop), nest.loops.get(loop)?.form];
    const isSame = form?.equals(Polynomial.variable(scope.counter)) === true;
    names.set(scope.counter, isSame ? name : `#${name}`);
    if (form !== undefined && !isSame) counted.push([name, nest.describer.inBody.values.asWritten(form)]);
  }
  const escaped = [...names.keys()]
    .sort((a, b) => b.length - a.length)
    .map((name) => name.replace(/\W/g, "\\$&"));
  const pattern = new RegExp(`(?<![\\w#])(?:${escaped.join("|")})(?![\\w#])`, "g");
  const rename = (text: string): string => text.replace(pattern, (name) => names.get(name) ?? name);
  return { rename, counters: [...new Set(counted.map(([name, form]) => `${name} = ${rename(`${form}`)}`))] };
}
