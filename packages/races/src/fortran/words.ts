// Fortran's spelling of directives (OpenMP 5.2, section 3.1). Letter case never matters, and blanks don't in fixed form
// or between the words of a name. So a directive is read without any blanks, and given to the one parser in C's words.

import type { Statement } from "@x/flang";
import { type ItemSyntax, type ParsedDirective, parseDirective } from "../directives/parse";
import { type Token, tokenize } from "../directives/tokens";

const COMBINABLE =
  /^(target|teams|parallel|master|masked|sections|do|simd|distribute|taskloop|loop|workshare)/;
const OTHER_NAME =
  /^(target(?:enter|exit)?data|targetupdate|task(?:wait|group|yield)|task(?!loop)|section(?!s)|single|critical|atomic|ordered|scope|barrier|flush|threadprivate|declare|requires|allocate(?=\()|cancellation|cancel)/;
/** The clauses that need no parentheses, and so may run into the next. */
const BARE_CLAUSE =
  /^(nowait|ordered|untied|mergeable|nogroup|read|write|update|capture|compare|weak|seq_cst|acq_rel|acquire|release|relaxed|threads|simd(?!len))(?=[a-z])/;

const LEAVES: Readonly<Record<string, string>> = {
  do: "for",
  // Its statements are divided as if one thread ran them in order.
  workshare: "single",
  targetdata: "target data",
  targetenterdata: "target enter data",
  targetexitdata: "target exit data",
  targetupdate: "target update",
};

/** The operators of reductions, as C writes them. On truth values, `.neqv.` is `ieor`. */
const OPERATORS: Readonly<Record<string, string>> = {
  ".and.": "&&",
  ".or.": "||",
  ".neqv.": "^",
  iand: "&",
  ior: "|",
  ieor: "^",
};

/** A section such as `a(1:n)` is an expression of the language, with an address and a size. */
const ITEMS: ItemSyntax = { bracket: "(", firstElement: (item) => [...item], count: () => "1" };

/** A directive, cut into its name and its clauses. */
export interface Words {
  readonly isEnd: boolean;
  /** Such as `["parallel", "for"]`. */
  readonly leaves: readonly string[];
  /** Without blanks, in the letter case that macros need. */
  readonly clauses: string;
}

export function wordsOf({ text }: Pick<Statement, "text">): Words {
  const squeezed = text.replace(/\s+/g, "");
  const isEnd = /^end/i.test(squeezed);
  let rest = squeezed.slice(isEnd ? 3 : 0).toLowerCase();
  const names: string[] = [];
  const take = (pattern: RegExp): boolean => {
    const name = pattern.exec(rest)?.[0];
    if (name !== undefined) names.push(name);
    rest = rest.slice(name?.length ?? 0);
    return name !== undefined;
  };
  if (!take(OTHER_NAME)) while (names.at(-1) !== "simd" && take(COMBINABLE));
  if (names.length === 0)
    take(new RegExp(`^${/^[a-z]*/i.exec(text.replace(/^end\s*/i, ""))![0].toLowerCase()}`));
  const clauses = squeezed.slice(squeezed.length - rest.length);
  return { isEnd, leaves: names.map((name) => LEAVES[name] ?? name), clauses };
}

/** Puts a blank after each clause. */
function separate(clauses: string): string {
  let [result, depth] = ["", 0];
  for (let at = 0; at < clauses.length; at++) {
    const bare =
      depth === 0 && /(^|[ ,])$/.test(result) ? BARE_CLAUSE.exec(clauses.slice(at))?.[0] : undefined;
    const character = clauses[at]!;
    depth += character === "(" ? 1 : character === ")" ? -1 : 0;
    result += bare === undefined ? character : bare;
    at += (bare?.length ?? 1) - 1;
    if (bare !== undefined || (depth === 0 && character === ")")) result += " ";
  }
  return result;
}

/**
 * @param membersOf Gives the variables of a common block.
 * @param counters Gives the variables of the first `depth` loops after the directive.
 */
export function parseWords(
  { leaves, clauses }: Pick<Words, "leaves" | "clauses">,
  membersOf: (block: string) => readonly string[],
  counters: (depth: number) => readonly string[],
): ParsedDirective {
  const lower = clauses.toLowerCase();
  const text = separate(lower)
    .replace(/(?<=[(,:])\/([\w$]+)\/(?=[,)])/g, (_, block: string) => membersOf(block).join())
    .replace(/(?<=reduction\((?:\w+,)?)[.\w]+(?=:)/g, (operator) => OPERATORS[operator] ?? operator);
  const tokensOf = (depth: number): Token[] => counters(depth).map((name) => ({ text: name, start: -1 }));
  const parsed = parseDirective(tokenize(`${leaves.join(" ")} ${text}`), tokensOf, ITEMS);
  const operands = parsed.operands.map((operand) => {
    const at = operand.kind === "value" || operand.kind === "truth" ? lower.indexOf(operand.text) : -1;
    return at < 0 ? operand : { ...operand, text: clauses.slice(at, at + operand.text.length) };
  });
  return { ...parsed, operands };
}
