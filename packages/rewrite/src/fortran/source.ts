import {
  type DoConstruct,
  type FortranScope,
  findDoConstructs,
  findProgramUnits,
  type ProgramUnit,
  readStatements,
  type SourceForm,
  type Statement,
  splitLines,
} from "@x/flang";
import type { SourceFile } from "@x/source";

/** A Fortran file as it is written, with flang's table of its symbols. */
export class FortranText {
  readonly lines: readonly string[];
  readonly statements: readonly Statement[];
  readonly loops: readonly DoConstruct[];
  readonly units: readonly ProgramUnit[];

  constructor(
    readonly file: SourceFile,
    readonly form: SourceForm,
    readonly scopes: readonly FortranScope[],
  ) {
    this.lines = splitLines(file.text);
    this.statements = readStatements(file.text, form);
    this.loops = findDoConstructs(this.statements);
    this.units = findProgramUnits(this.statements);
  }

  /** A unit's scope, and then those of its hosts. Empty if flang has none of that name. */
  scopesOf({ kind, name, parent }: ProgramUnit): FortranScope[] {
    const hosts = parent === undefined ? [] : this.scopesOf(parent);
    const own = (parent === undefined ? this.scopes : (hosts[0]?.children ?? [])).filter((scope) =>
      kind === "program" ? scope.kind === "program" : scope.kind !== "type" && scope.name === name,
    );
    return own.length === 1 ? [own[0]!, ...hosts] : [];
  }

  /** Where a line starts in the file's text. */
  startOf(line: number): number {
    return this.file.indexAt(line, 1) ?? this.file.text.length;
  }
}

/** The names in some code. Those of components and of keyword arguments are among them. */
export function namesIn(code: string): string[] {
  return code.toLowerCase().match(/(?<![\w$])[a-z][\w$]*/g) ?? [];
}
