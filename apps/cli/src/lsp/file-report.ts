import { resolve } from "node:path";
import type { Diagnostic } from "@x/base";
import type { Unit } from "@x/driver";
import { type Analysis, mergeInstances, type Project } from "@x/driver/node";
import type { Position as SourcePosition } from "@x/loop-report";
import type { AdvisedFunction, AdvisedLoop } from "@x/rewrite";
import type { Position, Range } from "vscode-languageserver";
import { type Entry, entriesOf } from "../output/entries";
import { type FoundRace, racesUnder } from "../output/races";
import { SourceLines } from "../output/source-lines";

/** The results for one version of an open file, with the editor's way of counting lines and columns. */
export class FileReport {
  readonly functions: readonly AdvisedFunction[];
  /** The loops of the file itself, in its order. */
  readonly entries: readonly Entry[];
  /** Those at a place in the file, or under a directive in it. */
  readonly races: readonly FoundRace[];
  readonly errors: readonly Diagnostic[];
  readonly sources: SourceLines;

  constructor(
    readonly project: Project,
    readonly units: readonly Unit[],
    readonly analysis: Analysis,
  ) {
    this.functions = analysis.functions ?? [];
    this.entries = entriesOf(mergeInstances(this.functions)).filter(({ loop }) => this.isOwn(loop.file));
    const ofLoops = this.entries.flatMap(({ loop: { file, directive } }) =>
      directive ? { ...directive, file } : [],
    );
    this.races = racesUnder([...ofLoops, ...analysis.regions]).filter(
      ({ finding, directive }) => this.isOwn(finding.file) || this.isOwn(directive.file),
    );
    this.errors = analysis.errors;
    this.sources = new SourceLines((file) => project.read(file));
  }

  isOwn(file: string | undefined): boolean {
    return file !== undefined && this.units.some(({ name }) => resolve(name) === resolve(file));
  }

  /** Columns count bytes from 1 in a report, and UTF-16 units from 0 in the protocol. */
  positionOf(file: string, at: SourcePosition): Position {
    return { line: Math.max(at.line - 1, 0), character: this.sources.at(at.file ?? file, at)?.index ?? 0 };
  }

  /** The access, call or keyword at a place; its whole line if the column is not known. */
  rangeOf(file: string, at: SourcePosition): Range {
    const line = Math.max(at.line - 1, 0);
    const { start, end } = this.sources.extentAt(at.file ?? file, at);
    return { start: { line, character: start }, end: { line, character: end } };
  }

  /** The end of the line on which a loop starts. */
  lineEndOf(loop: AdvisedLoop): Position {
    return { line: loop.line - 1, character: this.sources.at(loop.file, loop)?.text.length ?? 0 };
  }

  /** The loops whose statement has a line, outermost first. */
  loopsAround(line: number): Entry[] {
    return this.entries.filter(({ loop }) => loop.line - 1 <= line && line < (loop.end?.line ?? loop.line));
  }
}
