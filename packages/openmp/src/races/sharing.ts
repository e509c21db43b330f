import type { Directive } from "../source/directive";
import { isName, spell, splitAt } from "../source/tokens";

/** How a directive treats a variable. */
export type Sharing =
  | { readonly kind: "shared" | "private" | "firstprivate" | "lastprivate" }
  | { readonly kind: "linear"; readonly step: string }
  | { readonly kind: "reduction"; readonly operator: string; readonly item: string };

/** What a directive's clauses say about each variable. */
export function sharingUnder({ clauses }: Directive): (variable: string) => Sharing {
  const listed = new Map<string, Sharing>();
  let byDefault: Sharing = { kind: "shared" };
  for (const { name, words } of clauses) {
    const parts = splitAt(words, ":");
    const items = (list: readonly string[]) => splitAt(list, ",").filter((item) => isName(item[0]));
    if (name === "default" && (words[0] === "private" || words[0] === "firstprivate"))
      byDefault = { kind: words[0] };
    else if (name === "shared" || name === "private" || name === "firstprivate" || name === "lastprivate") {
      for (const [variable] of items(parts.at(-1)!)) {
        if (listed.get(variable!)?.kind !== "lastprivate") listed.set(variable!, { kind: name });
      }
    } else if (name === "linear") {
      const list = parts[0]![1] === "(" ? parts[0]!.slice(2, -1) : parts[0]!;
      for (const [variable] of items(list))
        listed.set(variable!, { kind: name, step: spell(parts[1] ?? ["1"]) });
    } else if (name === "reduction") {
      const operator = parts[0]!.at(-1) === "-" ? "+" : (parts[0]!.at(-1) ?? "");
      for (const item of items(parts[1] ?? []))
        listed.set(item[0]!, { kind: name, operator, item: item.join("") });
    }
  }
  return (variable) => listed.get(variable) ?? byDefault;
}
