import { all, between, type Notation, printCondition, type Spelling } from "@x/domain";
import type { EntryCondition } from "@x/loop-analysis";
import type { Names } from "./names";

/** A condition as code that is safe to evaluate just before the loop. `names` are those of the `entry` viewpoint. */
export function printCheck(
  { notation, values, region: { terms } }: Names,
  { formula, narrowed }: EntryCondition,
): string | undefined {
  if (narrowed === undefined) return printCondition(terms, formula, notation);
  const { variables, limit } = narrowed;
  const { syntax } = values;
  const widened = ({ text, code = text }: Spelling) => syntax.convert(code, notation.wideTypes[0]!.name);
  const withinLimit: Notation = {
    ...notation,
    spell: (variable) =>
      variables.includes(variable)
        ? { text: widened(notation.spell(variable)!), range: { min: -limit, max: limit } }
        : notation.spell(variable),
  };
  const bounded = all(
    ...variables.map(({ self, range }) => between(range.min! < 0n ? -limit : self, self, limit)),
  );
  const parts = [printCondition(terms, bounded, notation), printCondition(terms, formula, withinLimit)];
  return parts.includes(undefined) ? undefined : `${parts[0]} ${syntax.and} (${parts[1]})`;
}
