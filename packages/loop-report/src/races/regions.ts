import { entryOf, groupBy } from "@x/base";
import type { Module } from "@x/ir";
import { nameOf } from "@x/loop-analysis/internal";
import {
  type Directive,
  type Finding,
  findRaces,
  type MarkedFortran,
  type MarkedUnit,
  type RaceOptions,
} from "@x/races";
import type { WrittenFact } from "../facts";
import { type GrantOptions, Grants } from "../grants";
import type { Position } from "../report";
import { FindingWriter, type Worded } from "./findings";
import type { DirectiveCheck, RaceFinding, RaceReport, RaceStatus } from "./report";

/** How to check a unit, and what its user grants. `readSource` also gives findings their columns and their edits. */
export interface RaceReportOptions extends RaceOptions, GrantOptions {
  /** List only what has a race, and without its requirements, which take long to word in a large function. */
  readonly onlyRaces?: boolean;
}

const STATUS_OF: Readonly<Record<RaceFinding["kind"], RaceStatus>> = {
  clause: "race",
  conflict: "race",
  unknown: "unknown",
  note: "unproved",
  performance: "safe",
  remark: "safe",
};

const KINDS = Object.keys(STATUS_OF);

function distinctBy<T>(items: readonly T[], keyOf: (item: T) => string): T[] {
  return groupBy(items, keyOf).map(([first]) => first!);
}

/** A position has its file only where that is not the directive's. */
function relativeTo<T extends Position>(own: string, { file, ...rest }: T): T {
  return (file === own ? rest : { file, ...rest }) as T;
}

function checkOf({ text, line, file }: Directive, worded: readonly Worded[]): DirectiveCheck {
  const sorted = worded
    .map(({ finding }) => finding)
    .sort((a, b) => KINDS.indexOf(a.kind) - KINDS.indexOf(b.kind));
  // Once a variable is known to race, or its clause to be wrong, a doubt about it adds nothing.
  const faulty = new Set(
    sorted.flatMap(({ kind, variable }) => (STATUS_OF[kind] === "race" ? (variable ?? []) : [])),
  );
  const findings = distinctBy(sorted, ({ line, message, clause }) => clause ?? `${line} ${message}`)
    .filter(({ kind, variable }) => STATUS_OF[kind] === "race" || !faulty.has(variable!))
    .map(({ accesses, fix, ...finding }) => ({
      ...relativeTo(file, finding),
      ...(accesses && { accesses: accesses.map((each) => relativeTo(file, each)) }),
      ...(fix && { fix: { ...fix, edits: fix.edits.map((each) => relativeTo(file, each)) } }),
    }));
  const requires = distinctBy(
    worded.flatMap(({ requirement }) => requirement ?? []),
    (each) => JSON.stringify(each),
  );
  return { text, line, status: STATUS_OF[findings[0]?.kind ?? "remark"], findings, requires };
}

function unchecked(directive: Directive, message: string): DirectiveCheck {
  const { file, line, column } = directive;
  return checkOf(directive, [{ finding: { kind: "unknown", file, line, column, message } }]);
}

/**
 * Checks the OpenMP constructs of a translation unit. Files are named as in the debug information.
 * @param module The IR of the marked text, or why there is none.
 */
export function reportRaces(
  marked: MarkedUnit | MarkedFortran,
  module: Module | string,
  options: RaceReportOptions = {},
): RaceReport {
  const files = new Map<string, readonly string[] | undefined>();
  const lineAt = (file: string, line: number) =>
    entryOf(files, file, () => options.readSource?.(file)?.split(/\r\n|\r|\n/))?.[line - 1];
  const grants = new Grants(options);
  const isGranted = (fact: WrittenFact, { constructs }: Finding) =>
    constructs.every((innermost) => {
      for (let each: typeof innermost | undefined = innermost; each !== undefined; each = each.parent) {
        const { directive, position } = each;
        if (
          grants.isGrantedAt(
            fact,
            { ...(directive.loop ?? directive), column: 1 },
            position?.scope.subprogram,
          )
        )
          return true;
      }
      return false;
    });
  const writer = new FindingWriter(marked, lineAt, isGranted);
  const analysis = typeof module === "string" ? undefined : findRaces(module, marked, options);
  const check = (directive: Directive): DirectiveCheck => {
    const findings = analysis?.findings
      .get(directive)
      ?.filter(({ kind }) => !options.onlyRaces || kind !== "requirement");
    if (findings !== undefined)
      return checkOf(
        directive,
        findings.map((finding) => writer.write(finding)),
      );
    return unchecked(
      directive,
      typeof module === "string"
        ? module
        : "no code is compiled for it: it is dead, or in a template that is not used",
    );
  };
  const placeOf = ({ file, line, column }: Required<Position>) => writer.locate(file, line, column);
  const functions = new Map(analysis?.regions.map((region) => [region.directive, nameOf(region.function)]));
  const isListed = (directive: Directive) =>
    functions.has(directive) || (!analysis?.findings.has(directive) && options.only === undefined);
  const regions = marked.directives.filter(isListed).map((directive) => ({
    ...placeOf(directive),
    ...(functions.has(directive) && { function: functions.get(directive) }),
    ...check(directive),
  }));
  const loops = marked.directives.flatMap((directive) =>
    directive.loop === undefined ? [] : { ...placeOf(directive.loop), directive: check(directive) },
  );
  const isWanted = ({ status }: DirectiveCheck) => !options.onlyRaces || status === "race";
  return { regions: regions.filter(isWanted), loops: loops.filter(({ directive }) => isWanted(directive)) };
}
