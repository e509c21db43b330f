import type { Outline, SymbolExtent } from "./outline";
import { AT, isNameCode, QUOTE, Scanner } from "./scanner";
import type { Source } from "./source";

/**
 * For each global name, the symbols in whose text it may occur, in the file's order. A symbol's text runs up to the
 * next symbol, and an `@` in a string or a comment counts too.
 */
export function findMentions(source: Source, outline: Outline): Map<string, SymbolExtent[]> {
  const { text } = source;
  const extents = [...outline.symbols.values()];
  const mentions = new Map<string, SymbolExtent[]>();
  const scanner = new Scanner(source, 0);
  const lastQuote = text.lastIndexOf('"');
  let owner = -1;
  for (let at = text.indexOf("@"); at >= 0; at = text.indexOf("@", at + 1)) {
    while (owner + 1 < extents.length && extents[owner + 1]!.start <= at) owner++;
    const code = text.charCodeAt(at + 1);
    if (owner < 0 || !(code === QUOTE ? at + 1 < lastQuote : isNameCode(code))) continue;
    scanner.at = at;
    const name = scanner.name(AT);
    const extent = extents[owner]!;
    if (name === extent.name) continue;
    const known = mentions.get(name);
    if (!known) mentions.set(name, [extent]);
    else if (known.at(-1) !== extent) known.push(extent);
  }
  return mentions;
}
