import { Polynomial } from "@x/base";
import type { IrAccess } from "@x/dependence/ir";
import { inIteration, isInside, mapForms, TRUE } from "@x/domain";
import type { LoopContext } from "../context";
import { tripCount } from "../trip-count";
import { elementAt } from "../variables/access-path";
import { isSubscript } from "../variables/holder";
import type { Section } from "../variables/sections";
import type { IndexArray } from "./index-arrays";

/** The loop's loads of the entries that conflicts have mentioned. Undefined if another part of the function loads one. */
export function loadsOf(
  { model: { region, nest } }: LoopContext,
  { entries }: IndexArray,
): IrAccess[] | undefined {
  const { symbols } = region.domains;
  const loads = [...entries]
    .filter(({ variable }) => symbols.isFirstApplication(variable))
    .map(({ load }) => nest.accesses.find(({ instruction }) => instruction === load));
  return loads.length > 0 && loads.every((load) => load !== undefined) ? loads : undefined;
}

/** Whether each iteration makes the load, at an address that moves by a constant. */
function isSteady({ model: { region, nest } }: LoopContext, load: IrAccess): boolean {
  const { terms, loop } = nest;
  const line = load.offset.linearIn(loop.counter);
  if (line?.slope.constant === undefined || terms.variesIn(line.rest, loop)) return false;
  if (load.isInExitTest || load.hasLooseDomain) return false;
  const atStart = terms.rewriter(({ definition, scope }) =>
    definition.kind === "counter" && scope !== loop && isInside(scope, loop) ? 0n : undefined,
  );
  return region.prover.proves(mapForms(load.domain.condition, atStart), nest.body);
}

/**
 * A section that holds all the elements that the loop uses, and that is safe to read before the loop if that runs at
 * all: the loop is sure to load its first element and its last.
 */
export function findScan(context: LoopContext, array: IndexArray): Section | undefined {
  const { model, atEntry, checks } = context;
  const { terms, loop } = model.nest;
  const loads = loadsOf(context, array);
  const count = tripCount(model.region, context.loop);
  if (count === undefined || !loads?.every((load) => isSteady(context, load))) return undefined;
  const { base, offset } = loads[0]!;
  const gaps = loads.map((load) => load.offset.minus(offset).constant);
  const path = atEntry.path(base, offset, elementAt(loads[0]!));
  if (path === undefined || !gaps.every((gap) => gap !== undefined)) return undefined;
  const moving = path.steps.filter(isSubscript).filter((step) => terms.variesIn(step, loop));
  const step = moving.length === 1 ? moving[0]!.linearIn(loop.counter)?.slope.constant : undefined;
  if (!step) return undefined;
  const stride = offset.linearIn(loop.counter)!.slope.constantTerm / step;
  if (gaps.some((gap) => gap % stride !== 0n)) return undefined;
  const shifts = gaps.map((gap) => gap / stride).sort((a, b) => Number(a - b));
  const last = model.region.prover.simplifier(model.nest.body)(count).minus(1n);
  const [low, high] = (step > 0n ? [Polynomial.of(0n), last] : [last, Polynomial.of(0n)]).map((iteration) =>
    inIteration(terms, loop, iteration)(moving[0]!),
  ) as [Polynomial, Polynomial];
  const start = low.plus(shifts[0]!);
  const length = high.plus(shifts.at(-1)! + 1n).minus(start);
  const steps = path.steps.map((each) => (each === moving[0] ? start : each));
  const lengths = path.steps
    .filter(isSubscript)
    .map((each) => (each === moving[0] ? length : Polynomial.of(1n)));
  const body = model.nest.body.condition;
  const isLoadable = (value: Polynomial): boolean => {
    const guard = atEntry.gives(value) ? checks.loads.guardFor(atEntry.rewrite(value)) : undefined;
    return (
      guard === TRUE || (guard !== undefined && model.region.prover.proves(guard, checks.loads.atStart(body)))
    );
  };
  if (![base, length, ...steps.filter(isSubscript)].every(isLoadable)) return undefined;
  return { root: path.root, path: { ...path, steps }, lengths, bytes: undefined, type: path.type };
}
