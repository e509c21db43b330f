import type { IrRegion } from "@x/dependence/ir";
import { all, any, atLeast, equal, type Formula, not, TRUE, type Valuation, type Variable } from "@x/domain";
import { incomingValue, type Value } from "@x/ir";
import { startOfVector } from "../variables/equations";
import { identityOf } from "../variables/holder";
import type { SourceValues } from "../variables/source-values";
import type { Trace } from "./forced";
import type { Instance } from "./instances";
import type { Leaf } from "./leaves";

/** An address at which an object can lie. */
const FIRST_PAGE = 4096n;

function pointerOf({ domains }: IrRegion, variable: Variable): Value | undefined {
  const origin = domains.symbols.originOf(variable);
  return origin?.kind === "value" ? origin.value : undefined;
}

/** Whether two of the pointers lead to different objects, so that no caller decides their distance. */
export function joinsObjects(region: IrRegion, tie: readonly Variable[]): boolean {
  const pointers = tie.flatMap((variable) => pointerOf(region, variable) ?? []);
  const areApart = (p: Value, q: Value): boolean => {
    const alias = region.facts.effects.alias(p, q);
    return alias.kind === "disjoint" && alias.reason !== "restrict" && alias.reason !== "constant memory";
  };
  return pointers.some((p, k) => pointers.slice(0, k).some((q) => areApart(p, q)));
}

/** What a point breaks by making one of these null: it is a variable's address, or the loop reads or writes through it. */
export function mustNotBeNull(region: IrRegion, pointers: readonly Variable[], point: Valuation): Formula[] {
  const rules: Formula[] = [];
  for (const pointer of pointers) {
    if (point.value(pointer.name) !== 0n) continue;
    const value = pointerOf(region, pointer);
    const isObject = value?.kind === "global" || (value?.kind === "instruction" && value.op === "alloca");
    const use = region.accesses.find(
      ({ base, domain, isUncertain }) =>
        !isUncertain && base.equals(pointer.self) && point.satisfies(domain.condition),
    );
    if (!isObject && use === undefined) continue;
    rules.push(any(atLeast(pointer.self, FIRST_PAGE), not(isObject ? all() : use!.domain.condition)));
  }
  return rules;
}

/** If the leaf is a loop's pointer in the first iteration, that it is still the one among `others` that it starts as. */
export function startAmong(
  { region, origin }: Leaf,
  others: readonly Variable[],
  instance: Instance,
  point: Valuation,
): Trace | undefined {
  const phi = origin.kind === "value" && origin.value.kind === "instruction" ? origin.value : undefined;
  const loop = phi && region.facts.prepared.loops.loopOf(phi.block);
  if (phi?.op !== "phi" || loop?.header !== phi.block || loop.preheader === undefined) return undefined;
  const { terms, domains } = region;
  const counter = instance.rename(terms.get(domains.symbols.scopeOf(loop).counter).self);
  if (point.of(counter) !== 0n) return undefined;
  const value = instance.rename(domains.values.anyValue(incomingValue(phi, loop.preheader), loop.preheader));
  return others.some(({ self }) => self.equals(value))
    ? { value, counters: new Map([[counter, 0n]]), premises: [] }
    : undefined;
}

/** What a point breaks by putting two pointers of one type a part of an element apart, or a vector's end before its start. */
export function misplacements(
  values: SourceValues,
  ties: readonly (readonly Variable[])[],
  point: Valuation,
): Formula[] {
  const { terms } = values.region;
  return ties.flatMap((tie) => {
    const [a, b] = tie.length === 2 ? tie.map((pointer) => values.holderOf(pointer)) : [];
    if (a?.type?.kind !== "pointer" || b?.type?.kind !== "pointer") return [];
    const size = a.type.pointee.bytes;
    if (!size || size !== b.type.pointee.bytes) return [];
    const gap = tie[0]!.self.minus(tie[1]!.self);
    const rules = [
      equal(terms.modulo(gap, BigInt(size)), 0n),
      startOfVector(a) === identityOf(b) ? atLeast(gap, 0n) : TRUE,
      startOfVector(b) === identityOf(a) ? atLeast(0n, gap) : TRUE,
    ];
    return rules.every((rule) => point.satisfies(rule)) ? [] : rules;
  });
}
