// A read whose subscripts are clamped, mirrored or wrapped around at an array's edges.

import { Polynomial } from "@x/base";
import { decline } from "../../refusal";
import { type Access, type Counter, mentions } from "../nest";
import type { Polyhedra } from "../polyhedra";
import type { Case } from "./cases";
import type { Inputs, MemoryUse } from "./inputs";
import { indicesOf, type Place } from "./places";
import { domainOf, type Scope } from "./scope";

/** One use for each case. The first moves with the most counters, and is the statement's; the others only add to the array's extent. */
export function usesByCases(
  plain: Access,
  cases: readonly Case<Place>[],
  scope: Scope,
  inputs: Inputs,
  polyhedra: Polyhedra,
): MemoryUse[] {
  const countersOf = (forms: readonly Polynomial[]): Set<string> =>
    new Set(forms.flatMap((form) => form.variables()).filter((name) => inputs.counters.has(name)));
  const possible = cases.filter(({ when }) => polyhedra.admits([...domainOf(scope), ...when]));
  const isWide = (when: readonly Polynomial[]): boolean => {
    const inside = [...domainOf(scope), ...when];
    const own = countersOf(when);
    const further = (name: string) => (own.has(name) ? Polynomial.variable(name).plus(1n) : undefined);
    return polyhedra.admits([...inside, ...inside.map((form) => form.substitute(further))]);
  };
  // Mirrored cases run backwards, and those that wrap around are one element wide.
  const rankOf = ({ when, value }: Case<Place>): number =>
    Number(isWide(when)) / 1000 +
    countersOf(indicesOf(value)).size +
    countersOf(indicesOf(value).map((form) => form.filter(({ coefficient }) => coefficient > 0n))).size / 100;
  const ranks = possible.map(rankOf);
  const main = possible[ranks.indexOf(Math.max(...ranks))];
  const all = countersOf(possible.flatMap(({ when, value }) => [...when, ...indicesOf(value)]));
  const isOneArray = cases.every(
    ({ value }) => inputs.keys.ofArray(value) === inputs.keys.ofArray(cases[0]!.value),
  );
  if (main === undefined || !isOneArray || countersOf(indicesOf(main.value)).size < all.size)
    decline(`the subscripts of ${plain.array.name} are not affine`);
  const keepsStep = (counter: Counter): boolean => {
    const own = main.when.filter((form) => mentions(form, counter));
    const stepOf = (place: Place): string =>
      indicesOf(place)
        .map((index) => index.linearIn(counter.name)?.slope)
        .join();
    const isAlike = ({ when, value }: Case<Place>): boolean =>
      stepOf(value) === stepOf(main.value) &&
      when.every((form) => !mentions(form, counter) || own.some((each) => each.equals(form)));
    return possible.every(
      (each) => isAlike(each) || !polyhedra.admits([...domainOf(scope), ...own, ...each.when]),
    );
  };
  return [main, ...possible.filter((other) => other !== main)].map(({ when, value }) => ({
    access: { ...plain, regularIf: main.when, keepsStep },
    place: value,
    scope: { ...scope, conditions: [...scope.conditions, ...when], control: "data" },
  }));
}
