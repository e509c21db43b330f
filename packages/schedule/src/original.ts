import { Polynomial } from "@x/base";
import { checkModel, demand, demandList } from "./checks";
import type { Model } from "./model";
import { affine } from "./quasi-affine";
import { band, type Filter, LEAF, type ScheduleTree, sequence } from "./tree";

/** A statement's name, or a loop. A loop inside d others runs through iterator number d of each statement in it. */
export type Nest = string | { readonly body: readonly Nest[]; readonly descending?: boolean };

/** The order in which the nests are written. Perfectly nested loops share a band, which may not be permutable. */
export function originalOrder(model: Model, nests: readonly Nest[]): ScheduleTree {
  checkModel(model);
  const unplaced = new Set(model.statements.keys());
  const ofList = (list: readonly Nest[], depth: number, field: string): Filter => {
    demandList(list, field);
    const filters = list.map((nest, k) => ofNest(nest, depth, `${field}[${k}]`));
    return { statements: filters.flatMap(({ statements }) => statements), child: sequence(filters) };
  };
  const ofNest = (nest: Nest, depth: number, field: string): Filter => {
    if (typeof nest === "string") {
      demand(unplaced.delete(nest), field, `is ${nest}, which is no statement or has a place already`);
      const { length } = model.statements.get(nest)!.iterators;
      demand(length === depth, field, `puts ${nest} in ${depth} loops, but it has ${length} iterators`);
      return { statements: [nest], child: LEAF };
    }
    const { statements, child } = ofList(nest?.body, depth + 1, `${field}.body`);
    const values = statements.map((name) => {
      const iterator = Polynomial.variable(model.statements.get(name)!.iterators[depth]!);
      return [name, affine(nest.descending ? iterator.negated() : iterator)];
    });
    const member = { values: Object.fromEntries(values), scale: nest.descending ? -1n : 1n };
    return {
      statements,
      child: child.kind === "band" ? band([member, ...child.members], child.child) : band([member], child),
    };
  };
  const { child } = ofList(nests, 0, "nests");
  demand(unplaced.size === 0, "nests", `leave out ${[...unplaced].join(", ")}`);
  return child;
}
