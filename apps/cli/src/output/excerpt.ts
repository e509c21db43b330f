import type { Position } from "@x/loop-report";
import type { Extent, SourceLines } from "./source-lines";
import { type Colors, harmless } from "./terminal";

/** Something to say about a place in the source. */
export interface Label {
  readonly at: Position;
  readonly text: string;
}

/** A sentence, or a label with the source line around its place, for a page that lays them out itself. */
export interface Part {
  readonly text: string;
  readonly source?: {
    readonly place: string;
    readonly before: string;
    readonly marked: string;
    readonly after: string;
  };
}

interface Underline extends Extent {
  readonly text: string;
}

const MAX_WIDTH = 120;
const TAB = "    ";

/** Writes the lines under a loop's heading, with a gutter for line numbers. */
export class Excerpts {
  readonly lines: string[] = [];
  /** The same as `lines`. */
  readonly parts: Part[] = [];

  constructor(
    private readonly file: string,
    private readonly gutter: number,
    private readonly sources: SourceLines,
    private readonly colors: Colors,
  ) {}

  /** A `= …` line. */
  note(text: string, paint: (text: string) => string = String): void {
    this.parts.push({ text: harmless(text) });
    this.lines.push(`${this.margin("", "=")} ${paint(harmless(text))}`);
  }

  /** Source lines, with each label under its place. Without the source, a label names its line. */
  show(labels: readonly Label[], paint: (text: string) => string): void {
    const groups = new Map<string, Label[]>();
    for (const label of labels.toSorted((a, b) => a.at.line - b.at.line)) {
      const key = `${label.at.file ?? this.file}:${label.at.line}`;
      groups.set(key, [...(groups.get(key) ?? []), label]);
    }
    for (const [place, group] of groups) {
      const { file = this.file, line } = group[0]!.at;
      const source = this.sources.at(file, group[0]!.at)?.text;
      if (source === undefined) {
        for (const { text } of group) this.note(`${place}: ${text}`);
        continue;
      }
      if (file !== this.file) this.lines.push(`${this.margin("", "┌")} ${harmless(file)}`);
      const underlines = group.map(({ at, text }) => {
        const { start, end } = this.sources.extentAt(file, at);
        const [before = "", marked = "", after = ""] = [
          source.slice(Math.max(start - MAX_WIDTH, 0), start).trimStart(),
          source.slice(start, Math.min(end, start + MAX_WIDTH)),
          source.slice(start + MAX_WIDTH < end ? source.length : end, end + MAX_WIDTH),
        ].map(harmless);
        const where = file === this.file ? String(line) : harmless(place);
        this.parts.push({ text: harmless(text), source: { place: where, before, marked, after } });
        const shown = (index: number) => [...source.slice(0, index).replaceAll("\t", TAB)].length;
        return { start: shown(start), end: Math.max(shown(end), shown(start) + 1), text: harmless(text) };
      });
      this.draw(line, [...harmless(source.replaceAll("\t", TAB).trimEnd())], underlines, paint);
    }
  }

  private draw(
    line: number,
    characters: readonly string[],
    underlines: readonly Underline[],
    paint: (text: string) => string,
  ): void {
    // A long line is cut to a window that starts a little before the first underline.
    const left =
      characters.length <= MAX_WIDTH
        ? 0
        : Math.max(Math.min(...underlines.map(({ start }) => start)) - 20, 0);
    const clip = (column: number) => Math.min(column - left, MAX_WIDTH);
    const sorted = underlines
      .map(({ start, end, text }) => ({ start: clip(start), end: clip(end), text }))
      .sort((a, b) => a.start - b.start);
    const visible = characters.slice(left, left + MAX_WIDTH).join("");
    const source = `${left > 0 ? "…" : ""}${visible.slice(Number(left > 0))}${characters.length > left + MAX_WIDTH ? "…" : ""}`;
    const width = Math.max(...sorted.map(({ end }) => end));
    const rule = Array.from({ length: width }, (_, at) =>
      sorted.some(({ start, end }) => start <= at && at < end) ? "─" : " ",
    );
    // The last label follows its underline. The others hang below, as do all that share one underline.
    const last = sorted.at(-1)!;
    const isShared = sorted.at(-2)?.start === last.start;
    const hanging = isShared ? sorted : sorted.slice(0, -1).reverse();
    const rows = [
      rule.join("") + (isShared ? "" : ` ${last.text}`),
      ...hanging.map(
        ({ start, text }, at) =>
          `${" ".repeat(start)}${hanging[at + 1]?.start === start ? "├" : "└"} ${text}`,
      ),
    ];
    this.lines.push(
      `${this.margin(String(line), "│")} ${source}`,
      ...rows.map((row) => `${this.margin("", "│")} ${paint(row)}`),
    );
  }

  private margin(number: string, bar: string): string {
    return this.colors.dim(`${number.padStart(this.gutter + 2)} ${bar}`);
  }
}
