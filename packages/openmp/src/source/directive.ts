import { nesting, splitAt, wordsOf } from "./tokens";

/** A clause: `reduction(+: a, b)` has the name `reduction`, and the words between its parentheses. */
export interface Clause {
  readonly name: string;
  readonly words: readonly string[];
}

/** An OpenMP directive. */
export interface Directive {
  /** Such as `parallel for simd`. */
  readonly name: string;
  readonly clauses: readonly Clause[];
}

/** The words that continue a combined construct's name. */
const COMBINED =
  /^(parallel|for|simd|sections|teams|distribute|loop|taskloop|master|masked|data|enter|exit|update)$/;

/** Reads a `#pragma omp` line. Any other line gives `undefined`. */
export function parseDirective(line: string): Directive | undefined {
  const text = /^\s*#\s*pragma\s+omp\b(.*)$/s.exec(line)?.[1];
  if (text === undefined) return undefined;
  const items: { name: string; words: string[] }[] = [];
  let depth = 0;
  for (const word of wordsOf(text)) {
    const outer = depth;
    depth += nesting(word);
    if (outer > 0 && depth > 0) items.at(-1)?.words.push(word);
    else if (outer === 0 && depth === 0 && word !== ",") items.push({ name: word, words: [] });
  }
  let length = 1;
  while (COMBINED.test(items[length]?.name ?? "")) length++;
  const name = items
    .slice(0, length)
    .map((item) => item.name)
    .join(" ");
  // A directive's own argument, as in threadprivate(x), counts as a clause of that name.
  return { name, clauses: items.filter((item, at) => at >= length || item.words.length > 0) };
}

export function clauseOf(directive: Directive, name: string): Clause | undefined {
  return directive.clauses.find((clause) => clause.name === name);
}

/** A clause's last argument, if it is an integer. */
export function integerIn(clause: Clause | undefined): number | undefined {
  const argument = splitAt(clause?.words ?? [], ",")
    .at(-1)!
    .join("");
  const digits = /^\(*(\d+)[uUlL]*\)*$/.exec(argument)?.[1];
  return digits === undefined ? undefined : Number(digits);
}

/** Whether it applies to the statement after it. */
export function hasBlock({ name, clauses }: Directive): boolean {
  if (name === "ordered") return !clauses.some((clause) => /^(depend|doacross)$/.test(clause.name));
  return !/^(barrier|flush|taskwait|taskyield|threadprivate|declare|begin|end|requires|cancel|scan|allocate|target (enter|exit|update))/.test(
    name,
  );
}

/** Whether it applies to the loop after it. */
export function isLoopDirective(directive: Directive): boolean {
  return hasBlock(directive) && /\b(for|simd|distribute|taskloop|loop)\b/.test(directive.name);
}

/** Whether its loop can be checked for races on its own. */
export function isModelled({ name }: Directive): boolean {
  return name === "parallel for" || name === "parallel for simd" || name === "simd";
}
