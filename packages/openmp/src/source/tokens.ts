import type { SourceLine } from "@x/base";

/** A token of C or C++. A preprocessor line is one token. */
export interface Token {
  readonly text: string;
  readonly file: string;
  readonly line: number;
}

/** The tokens from `start` up to, but without, `end`. */
export interface Span {
  readonly start: number;
  readonly end: number;
}

const COMMENT = String.raw`\/\/(?:\\\n|.)*|\/\*[^]*?(?:\*\/|$(?![^]))`;
const TOKEN = new RegExp(
  [
    String.raw`\n|${COMMENT}`,
    String.raw`#(?:\\\n|\/\*[^]*?\*\/|.)*`,
    String.raw`(?:u8|[uUL])?R"([^\s()\\]{0,16})\([^]*?\)\1"`,
    String.raw`"(?:[^"\\\n]|\\[^])*"|'(?:[^'\\\n]|\\[^])*'`,
    String.raw`\.?\d(?:[eEpP][+-]|'\w|[\w.])*|[\w$\u0080-\ufefe]+`,
    String.raw`<<=|>>=|<=>|->|\+\+|--|<<|>>|&&|\|\||::|[-+*/%&|^<>=!]=|\S`,
  ].join("|"),
  "g",
);

export function tokenize(lines: readonly SourceLine[]): Token[] {
  const tokens: Token[] = [];
  let index = 0;
  for (const [text] of lines
    .map((line) => line.text)
    .join("\n")
    .matchAll(TOKEN)) {
    const { file, line } = lines[index]!;
    if (text !== "\n" && !/^\/[/*]/.test(text)) tokens.push({ text, file, line });
    for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) index++;
  }
  return tokens;
}

/** The tokens of a fragment, such as an expression. */
export function wordsOf(text: string): string[] {
  return tokenize(linesOf("", text.replaceAll("\\\n", " "))).map((token) => token.text);
}

export function linesOf(file: string, text: string): SourceLine[] {
  return text.split(/\r\n|\r|\n/).map((line, index) => ({ file, line: index + 1, text: line }));
}

export function isName(word: string | undefined): word is string {
  return word !== undefined && /^[A-Za-z_$\u0080-\uffff][\w$\u0080-\uffff]*$/.test(word);
}

export function isAssignment(word: string | undefined): boolean {
  return word !== undefined && /^(\+\+|--|(?:[-+*/%&|^]|<<|>>)?=)$/.test(word);
}

/** Cuts at each `separator` that is outside all brackets. */
export function splitAt(words: readonly string[], separator: string): string[][] {
  const parts: string[][] = [[]];
  let depth = 0;
  for (const word of words) {
    if (depth === 0 && word === separator) parts.push([]);
    else parts.at(-1)!.push(word);
    depth += nesting(word);
  }
  return parts;
}

/** The words that are outside all brackets. */
export function outermost(words: readonly string[]): string[] {
  let depth = 0;
  return words.filter((word) => {
    depth += nesting(word);
    return depth === 0 && nesting(word) === 0;
  });
}

export function nesting(word: string): number {
  if (word === "(" || word === "[" || word === "{") return 1;
  return word === ")" || word === "]" || word === "}" ? -1 : 0;
}

/** C text for some tokens, spaced as people write it. */
export function spell(words: readonly string[]): string {
  const joins = (before: string, word: string, at: number): boolean =>
    /^([([.!~]|->|::)$/.test(before) ||
    /^([)\].,[]|->|::)$/.test(word) ||
    (word === "(" && isName(before)) ||
    (before === "-" && at === 1 && word !== "-" && word !== "--");
  return words.map((word, at) => (at === 0 || joins(words[at - 1]!, word, at) ? word : ` ${word}`)).join("");
}

/** The variable that an element, a member or a section starts from. */
export function rootOf(variable: string): string {
  return wordsOf(variable).find(isName) ?? variable;
}
