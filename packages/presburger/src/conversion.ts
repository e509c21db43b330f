import type { Budget } from "@x/base";
import { type Constraint, Names } from "./constraints";
import { extent } from "./pieces/divisions";
import { simplifyAll } from "./pieces/simplify";
import { counting, type Tuple, type Union, unionOf } from "./union";

/** A conjunction over parameters, the dimensions of its tuples and its existentials, whose names all differ. */
export interface Piece {
  /** None for a condition on parameters, one for a set, and domain and range for a relation. */
  readonly tuples: readonly Tuple[];
  readonly existentials: readonly string[];
  readonly constraints: readonly Constraint[];
}

/** Returns names that differ from those taken and from each other, by adding primes. */
export function namer(taken: Iterable<string>): (name: string) => string {
  const used = new Set(taken);
  return (name) => {
    let fresh = name;
    while (used.has(fresh)) fresh += "'";
    used.add(fresh);
    return fresh;
  };
}

/** Any variable that is neither a dimension nor an existential is a parameter. */
export function fromPiece({ tuples, existentials, constraints }: Piece, budget: Budget): Union {
  const dimensions = tuples.flatMap((tuple) => tuple.dimensions);
  const bound = [...dimensions, ...existentials];
  const repeated = bound.find((name, k) => bound.indexOf(name) < k);
  if (repeated !== undefined) throw new RangeError(`${repeated} names two variables`);
  const mentioned = new Set(constraints.flatMap(({ form }) => form.variables()));
  const parameters = [...mentioned].filter((name) => !bound.includes(name)).sort();
  const system = new Names([...parameters, ...bound]).system(constraints);
  return unionOf(parameters, [
    { tuples, pieces: simplifyAll([system], parameters.length + dimensions.length, budget) },
  ]);
}

export function toPieces({ parameters, parts }: Union): Piece[] {
  return parts.flatMap((part) =>
    part.pieces.map((piece) => {
      const fresh = namer(parameters);
      const tuples = part.tuples.map(({ name, dimensions }) => ({ name, dimensions: dimensions.map(fresh) }));
      const visible = [...parameters, ...tuples.flatMap(({ dimensions }) => dimensions)];
      const existentials = counting(0, extent(piece, visible.length) - visible.length).map((k) =>
        fresh(`e${k}`),
      );
      return {
        tuples,
        existentials,
        constraints: new Names([...visible, ...existentials]).constraints(piece),
      };
    }),
  );
}
