import type { Dependence, LoopReport, Requirement } from "@x/loop-report";
import type { Code } from "./source/code";
import { isName, wordsOf } from "./source/tokens";
import { isRedeclared } from "./source/variables";

/** The variables that a requirement names, without members and names that are qualified. */
function namesIn(requirement: Requirement): string[] {
  return wordsOf(requirement.kind === "check" ? requirement.expression : requirement.variable).filter(
    (word, at, words) => isName(word) && !/^(\.|->|::)$/.test(words[at - 1] ?? ""),
  );
}

/** Whether a report offers any requirement, in its verdict or for one dependence. */
export function hasRequirements({ requires, dependences }: LoopReport): boolean {
  return requires.length > 0 || dependences.some(({ remedy }) => remedy !== undefined);
}

/**
 * The report without the requirements that would be wrong as C at the token `start`. The analysis cannot know these:
 * debug information has no trace of some declarations that hide a variable.
 */
export function withoutHiddenNames(code: Code, start: number, loop: LoopReport): LoopReport {
  const remedies = loop.dependences.flatMap(({ remedy }) => remedy ?? []);
  const names = new Set([...loop.requires, ...remedies].flatMap(namesIn));
  const hidden = [...names].filter((name) => isRedeclared(code, start, name));
  if (hidden.length === 0) return loop;
  const dependences = loop.dependences.flatMap((dependence): Dependence | Dependence[] => {
    const { remedy, ...rest } = dependence;
    if (remedy === undefined || !namesIn(remedy).some((name) => hidden.includes(name))) return dependence;
    return rest.witness === null ? [] : rest;
  });
  const reasons = hidden.map((variable) => ({
    kind: "dependence" as const,
    message: `rename the inner ${variable}: a requirement needs the variable that it hides`,
    variable,
    line: loop.line,
    column: loop.column,
  }));
  const isShown = dependences.some(({ remedy }) => remedy === undefined);
  return {
    ...loop,
    verdict: isShown ? "carried" : "unknown",
    requires: [],
    reasons: [...loop.reasons, ...reasons],
    dependences,
  };
}
