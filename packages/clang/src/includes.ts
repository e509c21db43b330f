const INCLUDE =
  /(?:#\s*(?:include|include_next|import|embed)|__has_(?:include(?:_next)?|embed)\s*\()\s*["<]([^">\n]+)[">]/g;

/** The names that a source may include or ask for, under any condition. Those that a macro gives are not among them. */
export function includedNames(source: string | Uint8Array): string[] {
  const text = typeof source === "string" ? source : new TextDecoder().decode(source);
  return Array.from(text.matchAll(INCLUDE), ([, name]) => name!);
}
