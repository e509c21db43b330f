// Keeps the serial version of a loop as fast as it was.
//
// For `reduction`, `lastprivate` and `linear`, clang passes the threads a variable's address. From then on any pointer that is
// loaded from memory may lead to the variable, so the serial loop stores it in each iteration and is not vectorised.
// The threads therefore get another variable of the same name.

import { declare, descendants, initializerOf, type Node, unwrap } from "@x/source";
import { Refusal, unlessRefused } from "../refusal";
import { block } from "../text/lines";
import type { Draft } from "./draft";
import type { Site } from "./site";

/** Whether some expressions use a pointer that comes from memory, directly or through the first values of locals. */
function usesLoadedPointer(expressions: readonly Node[]): boolean {
  const nodes = new Set(expressions);
  for (const node of nodes) {
    if (/^CXX(Operator|Member)CallExpr$/.test(node.kind) && node.details.valueCategory === "lvalue")
      return true;
    if (node.details.castKind !== "LValueToRValue" || node.type!.kind !== "pointer") continue;
    const { kind, declaration } = unwrap(node);
    if (kind !== "DeclRefExpr" || declaration!.storage !== "automatic") return true;
    const first = declaration!.kind === "VarDecl" ? initializerOf(declaration!.nodes[0]!) : undefined;
    for (const each of first ? descendants(first) : []) nodes.add(each);
  }
  return false;
}

/** What wraps a loop's directive and its statement, so that no clause names a variable of the serial version. */
export function shadowing(
  site: Site,
  draft: Draft,
  clauses: readonly string[],
): (parallel: readonly string[]) => readonly string[] {
  const namesIn = (pattern: RegExp): string[] =>
    clauses.flatMap((clause) => pattern.exec(clause)?.[1]?.trim().split(", ") ?? []);
  const reduced = namesIn(/^reduction\([^:]+:([\w$, ]+)\)/);
  const copiedIn = [...reduced, ...namesIn(/^(?:firstprivate|linear)\(([\w$, ]+)/)];
  // A compiler can keep a sum in a register for the length of a loop, if it knows where the loop's pointers lead.
  const names = [
    ...(usesLoadedPointer(site.nodes) ? reduced : []),
    ...namesIn(/^(?:lastprivate|linear)\(([\w$, ]+)/),
  ];
  const words = new Set(
    [...draft.before, ...draft.regionClauses, ...draft.inRegion].join(" ").split(/[^\w$]+/),
  );
  const declared = site.nodes.filter(({ kind }) => kind === "VarDecl").map(({ name }) => name);
  const copies = names.flatMap((name) => {
    const { storage, type } = site.unit.lookup(name, site.loop) ?? {};
    const isPlain =
      storage === "automatic" && /^(integer|floating|pointer)$/.test(type!.kind) && !type!.isVolatile;
    const typeName =
      isPlain && !declared.includes(name) ? unlessRefused(() => site.typeName(type!)) : undefined;
    return typeName === undefined || typeName instanceof Refusal
      ? []
      : [
          {
            name,
            typeName,
            copy: site.fresh.take(`${name}_copy`),
            isRead: copiedIn.includes(name) || words.has(name),
          },
        ];
  });
  // Without its memory the loop doesn't run, and sets no copy.
  if (copies.length === 0 || draft.heapCopies.length > 0) return (parallel) => parallel;
  const shadowed = (parallel: readonly string[]): string[] => [
    ...copies.map(
      ({ name, typeName, copy, isRead }) => `${declare(typeName, copy)}${isRead ? ` = ${name}` : ""};`,
    ),
    ...block(
      "",
      [
        "/* Threads work on a copy, so that the serial loops can keep their own in a register. */",
        ...copies.map(
          ({ name, typeName, copy, isRead }) => `${declare(typeName, name)}${isRead ? ` = ${copy}` : ""};`,
        ),
        ...parallel,
        ...copies.map(({ name, copy }) => `${copy} = ${name};`),
      ],
      site.style,
    ),
    ...copies.map(({ name, copy }) => `${name} = ${copy};`),
  ];
  // In C89, no declaration follows a statement.
  return site.isC89 && draft.before.length > 0
    ? (parallel) => block("", shadowed(parallel), site.style)
    : shadowed;
}
