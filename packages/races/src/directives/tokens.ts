/** A token, and where it starts in the text. */
export interface Token {
  readonly text: string;
  readonly start: number;
}

const TOKEN =
  /(?:u8|[uUL])?R"([^\s()\\]*)\([\s\S]*?\)\1"|"(?:[^"\\\n]|\\.)*"|\.?\d(?:[eEpP][+-]|'?[\w.])*|'(?:[^'\\\n]|\\.)*'|[\w$\u0080-\uffff]+|::|->|&&|\|\||[=!<>]=|\S/g;

export function tokenize(text: string): Token[] {
  return Array.from(text.matchAll(TOKEN), (match) => ({ text: match[0], start: match.index }));
}

export function isName(word: string | undefined): boolean {
  return word !== undefined && /^[A-Za-z_$\u0080-\uffff][\w$\u0080-\uffff]*$/.test(word);
}

/** +1 for an opening bracket of any kind, and −1 for a closing one. */
export function nesting({ text }: Token): number {
  return text.length !== 1 ? 0 : "([{".includes(text) ? 1 : ")]}".includes(text) ? -1 : 0;
}

/** The index of the bracket that closes the one at `open`, or of the last token. */
export function closing(tokens: readonly Token[], open: number): number {
  let depth = 0;
  for (let at = open; at < tokens.length; at++) {
    depth += nesting(tokens[at]!);
    if (depth === 0) return at;
  }
  return tokens.length - 1;
}

/** Cuts at each separator that is outside all brackets, and is not the colon of a `?:`. */
export function split(tokens: readonly Token[], separator: "," | ":"): Token[][] {
  const parts: Token[][] = [[]];
  let depth = 0;
  let questions = 0;
  for (const token of tokens) {
    depth += nesting(token);
    if (depth === 0 && token.text === "?") questions++;
    const endsQuestion = depth === 0 && token.text === ":" && questions > 0;
    if (endsQuestion) questions--;
    if (depth === 0 && token.text === separator && !endsQuestion) parts.push([]);
    else parts.at(-1)!.push(token);
  }
  return parts;
}

/** The tokens as text, with one space wherever they had any. */
export function spell(tokens: readonly Token[]): string {
  return tokens
    .map(({ text, start }, at) => {
      const before = tokens[at - 1];
      return before !== undefined && before.start + before.text.length !== start ? ` ${text}` : text;
    })
    .join("");
}
