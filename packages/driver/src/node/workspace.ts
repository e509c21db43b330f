import { existsSync, realpathSync, statSync } from "node:fs";
import { dirname, extname, parse, resolve } from "node:path";
import { type Diagnostic, groupsByKey } from "@x/base";
import { languageOf } from "@x/clang";
import type { Buffers, Unit } from "../unit";
import { type Discovery, discover, findDatabase, kindOf, withModules } from "./discover";
import { displayPath, withAbsolutePaths } from "./files";

/** How to compile the files that an editor opens. */
export interface WorkspaceOptions {
  /** By default the nearest one above each file. */
  readonly database?: string;
  /** Added to the database's. */
  readonly flags?: readonly string[];
}

/** A file's place in its build. */
export interface FileUnits {
  /** The ways in which the file is compiled: at least one, unless there are errors. */
  readonly own: readonly Unit[];
  /** The build's other units. */
  readonly others: readonly Unit[];
  /** What is wrong with the database, if that keeps the file's flags from being known. */
  readonly errors: readonly Diagnostic[];
}

interface Database extends Discovery {
  readonly changedAt: number | undefined;
  readonly byRealPath: ReadonlyMap<string, readonly Unit[]>;
}

/** Finds the compile database and flags for a file. A database is read again only when it has changed. */
export class Workspace {
  private readonly databases = new Map<string, Database>();

  constructor(private readonly options: WorkspaceOptions = {}) {}

  /** A header, or a file that is not in the build yet, gets the flags of the unit that is nearest to it. */
  async unitsOf(file: string, buffers: Buffers = {}): Promise<FileUnits> {
    const found = await this.find(file);
    const others = found.others.filter(({ kind }) => kind === "fortran");
    return { ...found, own: withModules(found.own, { others, buffers: withAbsolutePaths(buffers) }) };
  }

  private async find(file: string): Promise<FileUnits> {
    const path = resolve(file);
    const kind = kindOf(path) === "fortran" ? "fortran" : "source";
    const alone: Unit = { kind, name: displayPath(path), file: path, flags: this.options.flags };
    const location = this.options.database ?? databaseAbove(dirname(path));
    if (location === undefined) return { own: [alone], others: [], errors: [] };
    const { units, errors, byRealPath } = await this.read(location);
    const own = byRealPath.get(realPathOf(path));
    if (own !== undefined) return { own, others: units.filter((unit) => !own.includes(unit)), errors: [] };
    // Its entry may be one of those that can't be read, and other flags could give wrong verdicts.
    if (errors.length > 0 && (units.length === 0 || !isHeader(path))) return { own: [], others: [], errors };
    const alike = units.filter((unit) => unit.kind === kind);
    const { directory, flags, language } = alike.length > 0 ? nearestTo(path, alike) : alone;
    const ownLanguage = extname(path) === ".h" ? language : languageOf(path);
    return { own: [{ ...alone, directory, flags, language: ownLanguage }], others: units, errors: [] };
  }

  private async read(location: string): Promise<Database> {
    const changedAt = statSync(location, { throwIfNoEntry: false })?.ctimeMs;
    const known = this.databases.get(location);
    if (known !== undefined && known.changedAt === changedAt) return known;
    const discovery = await discover([location], this.options.flags ?? [], {});
    const database = {
      ...discovery,
      changedAt,
      byRealPath: groupsByKey(discovery.units, ({ name }) => realPathOf(name)),
    };
    this.databases.set(location, database);
    return database;
  }
}

function databaseAbove(folder: string): string | undefined {
  return findDatabase(folder) ?? (dirname(folder) === folder ? undefined : databaseAbove(dirname(folder)));
}

function realPathOf(file: string): string {
  return existsSync(file) ? realpathSync(file) : resolve(file);
}

function isHeader(path: string): boolean {
  return /\.h[^.\\/]*$/i.test(path);
}

/** The unit of the same name, else the one whose path starts most like this one. */
function nearestTo(path: string, units: readonly Unit[]): Unit {
  const likeness = ({ name }: Unit) => {
    const other = resolve(name);
    const common = [...path].findIndex((character, at) => character !== other[at]);
    return common + (parse(other).name === parse(path).name ? path.length : 0);
  };
  return units.reduce((best, unit) => (likeness(unit) > likeness(best) ? unit : best));
}
