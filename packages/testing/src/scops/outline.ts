// Polyhedral problems from outlines, in which indentation nests:
//
//   for i 0 n          i from 0 up to n − 1; `down` goes through the same values backwards
//     if i mod 2 = 0   any condition in isl's notation
//       a[i] = b[i] s[]    a write, and the reads

import { IntegerSet, Relation } from "@x/presburger";

type Outline = string | { readonly body: Outline[]; readonly descending: boolean };

/** Statements named S0, S1, …, over the parameters n and m. */
export interface Scop {
  readonly statements: { name: string; iterators: string[]; domain: IntegerSet }[];
  /** The loops as written. */
  readonly nests: Outline[];
  /** Every ordered pair of instances that touch one element, with one of them writing. */
  readonly dependences: Relation;
}

interface Place {
  readonly indent: number;
  readonly iterators: string[];
  readonly conditions: string[];
  readonly time: string[];
  readonly body: Outline[];
}

const LONGEST_TIME = 9;

export function scopOf(outline: string): Scop {
  const nests: Outline[] = [];
  const statements: Scop["statements"] = [];
  const [writes, reads, times]: [string[], string[], string[]] = [[], [], []];
  const places: Place[] = [{ indent: -1, iterators: [], conditions: ["true"], time: [], body: nests }];
  for (const [row, line] of outline.split("\n").entries()) {
    const indent = line.search(/\S/);
    if (indent < 0) continue;
    while (places.at(-1)!.indent >= indent) places.pop();
    const place = places.at(-1)!;
    const { iterators, conditions, time, body } = place;
    const [first, ...words] = line.trim().split(" ");
    if (first === "if")
      places.push({ ...place, indent, conditions: [...conditions, `(${words.join(" ")})`] });
    else if (first === "for" || first === "down") {
      const [iterator, lower, upper] = words;
      const loop = { body: [], descending: first === "down" };
      body.push(loop);
      places.push({
        indent,
        iterators: [...iterators, iterator!],
        conditions: [...conditions, `${lower} <= ${iterator} < ${upper}`],
        time: [...time, `${row}`, `${loop.descending ? "-" : ""}${iterator}`],
        body: loop.body,
      });
    } else {
      const name = `S${statements.length}`;
      const [tuple, where] = [`${name}[${iterators}]`, conditions.join(" and ")];
      body.push(name);
      statements.push({ name, iterators, domain: IntegerSet.parse(`[n, m] -> { ${tuple} : ${where} }`) });
      writes.push(`${tuple} -> ${first} : ${where}`);
      reads.push(...words.slice(1).map((element) => `${tuple} -> ${element} : ${where}`));
      times.push(`${tuple} -> [${Array.from({ length: LONGEST_TIME }, (_, k) => [...time, row][k] ?? 0)}]`);
    }
  }
  const relation = (entries: string[]): Relation => Relation.parse(`[n, m] -> { ${entries.join("; ")} }`);
  const [written, read, order] = [relation(writes), relation(reads), relation(times)];
  const conflicts = written.andThen(written.union(read).inverse()).union(read.andThen(written.inverse()));
  return { statements, nests, dependences: conflicts.intersect(order.compareImages("<", order)) };
}
