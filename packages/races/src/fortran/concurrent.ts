// `do concurrent` claims that its iterations may run in any order (Fortran 2023, 11.1.7.5). That is what OpenMP's
// `simd order(concurrent)` claims, and its locality specifiers are that directive's clauses.

import { isAssignment, namesIn, type Statement, skeletonOf } from "@x/flang";
import { closing, spell, split, tokenize } from "../directives/tokens";

/** A `do concurrent` statement, in OpenMP's words. */
export interface Concurrent {
  readonly clauses: string;
  /** The statement without the specifiers that have become clauses. */
  readonly header: string;
  /** Its indices, and the variables that flang itself makes anew in each iteration. */
  readonly own: readonly string[];
}

export function readConcurrent({ text }: Statement): Concurrent {
  const tokens = tokenize(text);
  const open = tokens.findIndex((token) => token.text === "(");
  const close = closing(tokens, open);
  const controls = split(tokens.slice(open + 1, close), ",").filter((part) => split(part, ":").length > 1);
  const own = controls.map(
    (part) =>
      part[
        part.findLastIndex((token, at) => token.text === "=" && split(part.slice(0, at), ":").length === 1) -
          1
      ]!.text,
  );
  let [clauses, header] = [`order(concurrent)collapse(${own.length})`, spell(tokens.slice(0, close + 1))];
  for (let at = close + 1; at < tokens.length; at = closing(tokens, at + 1) + 1) {
    const name = tokens[at]!.text.toLowerCase();
    const list = spell(tokens.slice(at + 2, closing(tokens, at + 1))).replace(/\s+/g, "");
    if (name === "local_init") {
      header += ` local_init(${list})`;
      own.push(...list.split(","));
    } else if (name !== "default")
      clauses += `${{ local: "private", reduce: "reduction" }[name] ?? name}(${list})`;
  }
  return { clauses, header, own: own.map((name) => name.toLowerCase()) };
}

/** Whether some statements assign a variable before they mention it in any other way. Then each iteration may have its own. */
export function isAssignedFirst(name: string, statements: readonly Statement[]): boolean {
  const first = statements.find((statement) => namesIn(statement.text).includes(name));
  if (first === undefined || namesIn(first.text).filter((each) => each === name).length > 1) return false;
  const skeleton = skeletonOf(first.compact);
  return skeleton.startsWith(isAssignment(first) ? `${name}=` : `if()${name}=`);
}
