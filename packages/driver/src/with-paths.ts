/** A report, or any part of one, with each `file` replaced. The parts in which none changes are shared. */
export function withPaths<T>(value: T, pathOf: (file: string) => string): T {
  if (typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) {
    const items = value.map((item) => withPaths(item, pathOf));
    return items.every((item, at) => item === value[at]) ? value : (items as T);
  }
  let result = value;
  for (const key in value) {
    const old = value[key];
    const isFile = typeof old === "string" && key === "file" && "line" in value;
    const part = isFile ? pathOf(old) : typeof old === "object" ? withPaths(old, pathOf) : old;
    if (part === old) continue;
    if (result === value) result = { ...value };
    (result as Record<string, unknown>)[key] = part;
  }
  return result;
}
