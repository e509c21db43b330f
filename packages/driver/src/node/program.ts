import type { Diagnostic } from "@x/base";
import { type FileFacts, type FileSummary, NO_FACTS, symbolsMentionedBy } from "@x/program";
import type { Unit } from "../unit";
import type { Project } from "./project";

/** How the units of a project belong together. */
export interface ProgramSettings {
  /** Nothing outside these units calls into them. */
  readonly wholeProgram?: boolean;
}

/** What is true across the units of a project. */
export interface ProgramFacts {
  /** For each unit, the part that it uses. */
  readonly facts: ReadonlyMap<Unit, FileFacts>;
  /** Whether some unit has a directive that may bind to a region in another. */
  readonly hasOrphanedDirectives: boolean;
  /** Only for a whole program: of the functions that each unit defines, those that other units mention. */
  readonly usedElsewhere?: ReadonlyMap<Unit, readonly string[]>;
  readonly notes: readonly Diagnostic[];
}

/** Summarises each unit and combines the summaries. A unit that fails gets no facts, and the next job reports why. */
export async function factsOf(
  project: Project,
  { wholeProgram = false }: ProgramSettings = {},
): Promise<ProgramFacts> {
  const results = await project.run("summarize", () => null, { keepCompiled: true });
  const summaries = results.flatMap(({ output }) => output ?? []);
  const isComplete = summaries.length === results.length && project.errors.length === 0;
  const combined = await project.combine({ summaries, wholeProgram: wholeProgram && isComplete });
  const unknown = isComplete ? {} : { observed: NO_FACTS.observed, isIncomplete: NO_FACTS.isIncomplete };
  let next = 0;
  return {
    facts: new Map(
      results.map(({ unit, output }) => [
        unit,
        output === undefined ? NO_FACTS : { ...combined[next++]!, ...unknown },
      ]),
    ),
    hasOrphanedDirectives: summaries.some((summary) => summary.hasOrphanedDirectives),
    usedElsewhere:
      wholeProgram && isComplete
        ? sharedFunctions(
            results.map(({ unit }) => unit),
            summaries,
          )
        : undefined,
    notes:
      wholeProgram && !isComplete
        ? [{ message: "these files are not taken for a whole program, because some could not be read" }]
        : [],
  };
}

function sharedFunctions(units: readonly Unit[], summaries: readonly FileSummary[]): Map<Unit, string[]> {
  const users = new Map<string, number>();
  const mentioned = summaries.map(symbolsMentionedBy);
  for (const symbols of mentioned)
    for (const symbol of symbols) users.set(symbol, (users.get(symbol) ?? 0) + 1);
  return new Map(
    units.map((unit, at) => {
      const names = summaries[at]!.functions.filter(({ linkage }) => linkage !== "local").map(
        ({ name }) => name,
      );
      return [unit, names.filter((name) => (users.get(name) ?? 0) > Number(mentioned[at]!.has(name)))];
    }),
  );
}
