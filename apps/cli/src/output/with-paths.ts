/** A copy of a report, or of any part of one, with each `file` replaced. */
export function withPaths<T>(value: T, pathOf: (file: string) => string): T {
  if (typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) return value.map((item) => withPaths(item, pathOf)) as T;
  const copy: Record<string, unknown> = { ...(value as object) };
  for (const key in copy) copy[key] = withPaths(copy[key], pathOf);
  if (typeof copy.file === "string" && "line" in copy) copy.file = pathOf(copy.file);
  return copy as T;
}
