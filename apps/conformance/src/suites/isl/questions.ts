import type { Budget } from "@x/base";
import { IntegerSet, Relation } from "@x/presburger";

/** An operation, by its name in the driver, and its operands as text. */
export interface Question {
  readonly operation: string;
  readonly first: string;
  readonly second: string;
}

const fromNothing = (set: IntegerSet): Relation => Relation.between(IntegerSet.parse("{ [] }"), set);

export const OPERATIONS: Record<string, (a: Relation, b: Relation, budget: Budget) => Relation> = {
  read: (a, _, budget) => a.withoutQuantifiers(budget),
  union: (a, b, budget) => a.union(b).coalesce(budget),
  intersect: (a, b, budget) => a.gist(b, budget).intersect(b, budget),
  subtract: (a, b, budget) => a.subtract(b, budget),
  compose: (a, b, budget) => a.andThen(b, budget),
  order: (a, b, budget) => a.compareImages("<", b, budget),
  inverse: (a, _, budget) => a.inverse(budget),
  lexmin: (a, _, budget) => a.lexmin(budget),
  lexmax: (a, _, budget) => a.lexmax(budget),
  domain: (a, _, budget) => fromNothing(a.domain(budget).withoutQuantifiers(budget)),
  range: (a, _, budget) => fromNothing(a.range(budget)),
  deltas: (a, _, budget) => fromNothing(a.deltas(budget)),
};

/** Spellings whose meaning only isl can settle. */
const SPELLINGS = [
  "j = 2i mod 3",
  "j = 2 * i mod 3",
  "j = -i % 3",
  "j = 5 - 2i mod 3",
  "j = i/2",
  "j = i // 2",
  "j = [i/3]",
  "j = ceild(i, 3) + floord(i, 2)",
  "j = floor(i/2 + n/3)",
  "0, n <= i, j < 9",
  "i > 0 implies j > 0",
  "not i > 0 and j > 0",
  "i > 0 or j > 0 and n > 0",
  "exists k : i = 2k and j = 3k or i = 5k",
];

/** Relations with two unbounded parameters, drawn with a seeded Lehmer generator. */
export function questions(countPerOperation: number): Question[] {
  let state = 20_260_101;
  const pick = <T>(...options: T[]): T => {
    state = (state * 48_271) % 2_147_483_647;
    return options[state % options.length]!;
  };
  const term = (): string =>
    `${pick("", "", "", "", "2", "3")}${pick("i", "j", "k", "l", "k", "l", "n", "m")}`;
  const sum = (): string => pick(term(), `${term()} ${pick("+", "-")} ${pick(term(), "1", "2", "7")}`);
  const comparison = (): string => `${sum()} ${pick("<", "<=", ">=", ">=", "=")} ${sum()}`;
  const condition = (): string =>
    pick(
      comparison(),
      comparison(),
      comparison(),
      `(${comparison()} or ${comparison()})`,
      `(${sum()}) mod ${pick(2, 3, 4)} ${pick("= 0", "= 1", "!= 0")}`,
      `floor((${sum()})/${pick(2, 4, 32)}) ${pick("=", "<")} ${sum()}`,
      `${term()} <= ${pick("min", "max")}(${sum()}, ${sum()})`,
      `exists (e : ${sum()} <= ${pick(2, 3, 5)}e <= ${sum()})`,
    );
  const relation = (): string =>
    `[n, m] -> { S[i, j] -> S[k, l] : 0 <= k < n and 0 <= l <= ${pick("m", "i", "k")} and ${condition()} and ${condition()} }`;
  return [
    ...SPELLINGS.map((text) => ({
      operation: "read",
      first: `[n] -> { [i] -> [j] : ${text} }`,
      second: "{ }",
    })),
    ...Object.keys(OPERATIONS).flatMap((operation) =>
      Array.from({ length: countPerOperation }, () => ({ operation, first: relation(), second: relation() })),
    ),
  ];
}
