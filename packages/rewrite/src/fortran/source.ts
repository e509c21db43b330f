import {
  type DoConstruct,
  type FortranScope,
  findDoConstructs,
  findProgramUnits,
  namesIn,
  type ProgramUnit,
  readStatements,
  type SourceForm,
  type Statement,
  SymbolTable,
  splitLines,
} from "@x/flang";
import type { SourceFile } from "@x/source";

/** A Fortran file as it is written, with flang's table of its symbols. */
export class FortranText {
  readonly lines: readonly string[];
  readonly statements: readonly Statement[];
  readonly loops: readonly DoConstruct[];
  readonly units: readonly ProgramUnit[];
  readonly names: SymbolTable;

  constructor(
    readonly file: SourceFile,
    readonly form: SourceForm,
    scopes: readonly FortranScope[],
  ) {
    this.names = new SymbolTable(scopes);
    this.lines = splitLines(file.text);
    this.statements = readStatements(file.text, form);
    this.loops = findDoConstructs(this.statements);
    this.units = findProgramUnits(this.statements);
  }

  /** Undefined if flang has none or several of that name, and in a submodule, which patches leave alone. */
  scopeOf(unit: ProgramUnit): FortranScope | undefined {
    const [own, other] = this.names.scopesOf(unit);
    const hasHost = unit.parent === undefined || this.scopeOf(unit.parent) !== undefined;
    return other === undefined && hasHost && unit.kind !== "submodule" ? own : undefined;
  }

  /** Where a line starts in the file's text. */
  startOf(line: number): number {
    return this.file.indexAt(line, 1) ?? this.file.text.length;
  }
}

/** The names in some code, and those of components: to take one of these for a variable only makes a plan more careful. */
export function wordsIn(code: string): string[] {
  return namesIn(code, { components: true });
}
