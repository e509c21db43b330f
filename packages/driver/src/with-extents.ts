import type { Position } from "@x/loop-report";
import type { TranslationUnit } from "@x/source";

/** A position that may say how far its access reaches. */
export interface MarkedPosition extends Position {
  /** Columns of the position's line. `to` is null if the access runs on. */
  readonly extent?: { readonly from: number; readonly to: number | null };
}

/**
 * A report, or any part of one, in which each position that stands for an access has that access's `extent`.
 * @param file Of the positions that name none.
 */
export function withExtents<T>(value: T, source: TranslationUnit | undefined, file = ""): T {
  if (source === undefined || typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) return value.map((item) => withExtents(item, source, file)) as T;
  const { file: own = file, line, column } = value as { file?: string; line?: number; column?: number };
  const parts = Object.entries(value).map(([key, part]) => [key, withExtents(part, source, own)]);
  const range = line && column ? source.accessAt({ file: own, line, column }) : undefined;
  if (range === undefined) return Object.fromEntries(parts) as T;
  // An access that takes several lines is cut to the position's.
  const [start, end] = [range.start, range.end].map((index) => range.file.positionAt(index));
  const extent = {
    from: start!.line === line ? start!.column : 1,
    to: end!.line === line ? end!.column : null,
  };
  return { ...Object.fromEntries(parts), ...(end!.line >= line! && { extent }) } as T;
}
