import { splitAt, wordsOf } from "../source/tokens";

/** A reduction's variable as OpenMP spells it: a name, or a section of a named array. */
export function listItemFor(variable: string): string | undefined {
  const words = wordsOf(variable);
  if (words.length === 1) return variable;
  if (words.length === 2 && words[0] === "*") return `${words[1]}[0:1]`;
  if (!/^[^\s[\].>*(]+(\[[^[\]]+\])+$/.test(variable)) return undefined;
  const lastSubscript = words.slice(words.lastIndexOf("[") + 1, -1);
  return splitAt(lastSubscript, ":").length > 1 ? variable : `${variable.slice(0, -1)}:1]`;
}
