import { namer } from "../conversion";
import type { Part, Union } from "../union";
import { PieceWriter } from "./print-piece";
import { KEYWORDS } from "./tokens";

/** The nearest name that isl accepts. */
function identifier(name: string): string {
  const word = name.replace(/\W(?!'*$)|[^\w']/g, "_");
  return /^[A-Za-z_]/.test(word) && !KEYWORDS.includes(word.toLowerCase()) ? word : `_${word}`;
}

/** How these names are spelt in isl's notation. They stay distinct, and one that isl accepts keeps its spelling. */
export function identifiers(names: readonly string[]): string[] {
  const fresh = namer(names.filter((name) => identifier(name) === name));
  return names.map((name) => (identifier(name) === name ? name : fresh(identifier(name))));
}

/** One entry for each way of writing the tuples, with the conditions of its pieces joined by `or`. */
function printPart(
  { tuples, pieces }: Part,
  parameters: readonly string[],
  tupleName: (name: string) => string,
): string[] {
  const entries = new Map<string, string[]>();
  for (const piece of pieces) {
    const fresh = namer(parameters);
    const names = [
      ...parameters,
      ...tuples.flatMap(({ dimensions }) => dimensions.map((name) => fresh(identifier(name)))),
    ];
    const writer = new PieceWriter(piece, names, parameters.length, fresh);
    let next = parameters.length;
    const coordinate = (): string => {
      const value = writer.values.get(next++);
      return value === undefined ? names[next - 1]! : writer.form(value);
    };
    const head = tuples
      .map(({ name, dimensions }) => `${tupleName(name)}[${dimensions.map(coordinate).join(", ")}]`)
      .join(" -> ");
    entries.set(head, [...(entries.get(head) ?? []), writer.condition()]);
  }
  return [...entries].map(([head, all]) => {
    const conditions = [...new Set(all)];
    if (conditions.includes("")) return head || ":";
    const cases = conditions.map((text) =>
      conditions.length > 1 && text.includes(" and ") ? `(${text})` : text,
    );
    return `${head} : ${cases.join(" or ")}`.trimStart();
  });
}

export function print(union: Union): string {
  const parameters = identifiers(union.parameters);
  const named = [...new Set(union.parts.flatMap(({ tuples }) => tuples.map(({ name }) => name)))].filter(
    Boolean,
  );
  const spelt = identifiers(named);
  const entries = union.parts.flatMap((part) =>
    printPart(part, parameters, (name) => spelt[named.indexOf(name)] ?? ""),
  );
  const body = entries.length === 0 ? "{ }" : `{ ${entries.join("; ")} }`;
  return parameters.length === 0 ? body : `[${parameters.join(", ")}] -> ${body}`;
}
