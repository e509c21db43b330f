import { isNameCode, PERCENT } from "./scanner";

/**
 * Whether the text of a body may branch to a label that is not further down. Every cycle has such a branch.
 * Only the words `label` and the colons are looked at; whatever is unusual counts as a branch back.
 */
export function mayBranchBack(body: string): boolean {
  const defined = new Set<string>();
  const awaited = new Set<string>();
  let colon = body.indexOf(":");
  const passLabelsBefore = (offset: number) => {
    for (; colon >= 0 && colon < offset; colon = body.indexOf(":", colon + 1)) {
      let start = colon;
      while (start > 0 && isNameCode(body.charCodeAt(start - 1))) start--;
      const name = body.slice(start, colon);
      defined.add(name);
      awaited.delete(name);
    }
  };
  // "b" is the rarest letter of "label", and so the quickest to search for.
  for (let at = body.indexOf("bel"); at >= 0; at = body.indexOf("bel", at + 3)) {
    if (!body.startsWith("la", at - 2) || isNameCode(body.charCodeAt(at + 3))) continue;
    passLabelsBefore(at);
    let start = at + 3;
    while (body.charCodeAt(start) <= 32) start++;
    if (body.charCodeAt(start++) !== PERCENT) continue;
    let end = start;
    while (isNameCode(body.charCodeAt(end))) end++;
    const name = body.slice(start, end);
    if (name === "" || defined.has(name)) return true;
    awaited.add(name);
  }
  passLabelsBefore(body.length);
  return awaited.size > 0;
}
