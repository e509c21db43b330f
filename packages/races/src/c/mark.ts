// Turns the directives of preprocessed C or C++ into calls. The compiler then looks up the names in their clauses,
// evaluates their expressions and finds where their statements end, in every instance of a template.

import {
  type Directive,
  type Directives,
  MARKERS,
  type Operand,
  type Place,
  type ThreadPrivate,
} from "../directives/directive";
import { parseDirective } from "../directives/parse";
import { closing, isName, nesting, spell, split, type Token, tokenize } from "../directives/tokens";
import { PreprocessedText } from "./preprocessed";

/** A translation unit with calls in place of its directives. */
export interface MarkedUnit extends Directives {
  /** To be compiled as text that is already preprocessed. */
  readonly text: string;
  /** The column in a line of the user's file that corresponds to a place in `text`. */
  columnIn(written: string, place: Place): number;
}

const DECLARATIONS = `int ${MARKERS.directive}(int) __attribute__((nothrow)), ${MARKERS.part}(int) __attribute__((nothrow));
void ${MARKERS.value}(int, int, long long) __attribute__((nothrow));
void ${MARKERS.item}(int, int, const volatile void *, long long) __attribute__((nothrow));
void *${MARKERS.original}(int, int) __attribute__((nothrow));
`;

/** A variable-length array fits no template, and so takes the overloads that do nothing. */
const CONSTRUCTORS = `struct __loopscope_tag {};
inline void *operator new(__typeof__(sizeof 0), void *place, __loopscope_tag) { return place; }
template <class T> struct __loopscope_box { T object; };
template <bool> struct __loopscope_unless {};
template <> struct __loopscope_unless<false> { typedef int type; };
template <class T> struct __loopscope_made : __loopscope_unless<__is_trivially_constructible(T)> {};
template <class T> struct __loopscope_copied : __loopscope_unless<__is_trivially_copyable(T)> {};
template <class T> void ${MARKERS.setUp}(T *copy, int, typename __loopscope_made<T>::type * = 0) {
  ::new ((void *)copy, __loopscope_tag()) __loopscope_box<T>;
}
template <class T> void ${MARKERS.setUp}(T *copy, void *from, int, typename __loopscope_copied<T>::type * = 0) {
  ::new ((void *)copy, __loopscope_tag()) __loopscope_box<T>(*(__loopscope_box<T> *)from);
}
void ${MARKERS.setUp}(const volatile void *, ...) __attribute__((nothrow));
`;

interface Edit {
  readonly start: number;
  readonly end: number;
  readonly text: string;
}

/** A directive as it is written: its own words, and the tokens of the program that it takes up. */
interface Written {
  readonly words: readonly Token[][];
  readonly last: number;
  readonly isAttribute: boolean;
}

class Marker {
  readonly directives: Directive[] = [];
  readonly threadPrivate: ThreadPrivate[] = [];
  readonly edits: Edit[] = [];
  /** The first tokens of the `section` directives that their `sections` has dealt with. */
  readonly #sections = new Set<number>();

  constructor(
    readonly source: PreprocessedText,
    readonly isCxx: boolean,
  ) {}

  run(): void {
    const { tokens } = this.source;
    let depth = 0;
    for (let at = 0; at < tokens.length; at++) {
      const token = tokens[at]!;
      const written = this.#writtenAt(at);
      if (written === undefined) {
        depth += nesting(token);
        // A clause needs the variable's address.
        if (token.text === "register" && depth > 0 && !this.isCxx) this.#replace(at, at, "        ");
        continue;
      }
      if (!this.#sections.has(at))
        this.#replace(
          at,
          written.last,
          written.words.map((words) => this.#mark(words, at, written, depth)).join(""),
        );
      at = written.last;
    }
  }

  /** A pragma is one token. An attribute is `[[omp::directive(...)]]` or `[[omp::sequence(directive(...), ...)]]`. */
  #writtenAt(at: number): Written | undefined {
    const { tokens } = this.source;
    const { text } = tokens[at]!;
    if (text.startsWith("#")) return { words: [tokenize(text).slice(3)], last: at, isAttribute: false };
    if (text !== "[" || tokens[at + 1]?.text !== "[") return undefined;
    const last = closing(tokens, at);
    const inner = tokens.slice(at + 2, last - 1);
    if (!inner.some(({ text }) => text === "omp")) return undefined;
    const words = inner.flatMap(({ text }, open) =>
      text === "directive" && inner[open + 1]?.text === "("
        ? [inner.slice(open + 2, closing(inner, open + 1))]
        : [],
    );
    return words.length === 0 ? undefined : { words, last, isAttribute: true };
  }

  #mark(words: readonly Token[], at: number, { last, isAttribute }: Written, depth: number): string {
    const { source } = this;
    const place = source.placeOf(source.tokens[at]!);
    const parsed = parseDirective(words, (count) => this.#counters(last, count));
    if (parsed.association === "declaration") {
      const names = parsed.leaves[0] === "threadprivate" ? split(words.slice(2, -1), ",") : [];
      for (const name of names)
        this.threadPrivate.push({ ...place, name: name.at(-1)!.text, isNested: depth > 0 });
      return "";
    }
    const id = this.directives.length;
    const loops = parsed.association === "loop" ? this.#loops(last, parsed.collapse) : [];
    const directive: Directive = {
      ...parsed,
      ...place,
      id,
      text: isAttribute ? `[[omp::directive(${spell(words)})]]` : `#pragma omp ${spell(words)}`,
      loop: loops[0] === undefined ? undefined : source.placeOf(source.tokens[loops[0]]!),
    };
    this.directives.push(directive);
    const part = ` if (${MARKERS.part}(${id})) ; else `;
    if (loops.length > 0) this.#append(closing(source.tokens, loops.at(-1)! + 1), part);
    if (parsed.leaves.at(-1) === "sections") this.#markSections(last + 1, part);
    const calls = [
      ...parsed.operands.map((operand) => this.#pass(id, operand)),
      `${MARKERS.directive}(${id})`,
    ];
    return parsed.association === "none"
      ? `${calls.join(", ")}${isAttribute ? "" : ";"}`
      : `if (${calls.join(", ")}) ; else ${this.#constructors(directive)}`;
  }

  #addressOf({ text }: Operand): string {
    return this.isCxx ? `__builtin_addressof(${text})` : `&(${text})`;
  }

  #pass(id: number, operand: Operand): string {
    const { index, kind, text } = operand;
    if (kind === "value" || kind === "truth")
      return `${MARKERS.value}(${id}, ${index}, ${kind === "truth" ? "!!" : "(long long)"}(${text}))`;
    const bytes = kind === "variable" ? `sizeof (${text})` : "0";
    return `${MARKERS.item}(${id}, ${index}, (const volatile void *)${this.#addressOf(operand)}, ${bytes})`;
  }

  #constructors({ id, clauses }: Directive): string {
    const listed = (...names: string[]) =>
      clauses.flatMap(({ name, items }) => (names.includes(name) ? items : []));
    const copied = listed("firstprivate");
    const made = listed("private", "lastprivate").filter(
      ({ text }) => !copied.some((item) => item.text === text),
    );
    const calls = [
      ...made.map((item) => `${MARKERS.setUp}(${this.#addressOf(item)}, 0)`),
      ...copied.map(
        (item) => `${MARKERS.setUp}(${this.#addressOf(item)}, ${MARKERS.original}(${id}, ${item.index}), 0)`,
      ),
    ];
    return this.isCxx && calls.length > 0 ? `switch (${calls.join(", ")}, 0) default: ` : "";
  }

  /** The next `count` loops, of which each is the first inside the one before. */
  #loops(after: number, count: number): number[] {
    const { tokens } = this.source;
    const found: number[] = [];
    for (let at = after + 1; at < tokens.length && found.length < count; at++) {
      if (tokens[at]!.text !== "for") continue;
      found.push(at);
      at = closing(tokens, at + 1);
    }
    return found;
  }

  #counters(after: number, count: number): Token[] {
    const { tokens } = this.source;
    return this.#loops(after, count).flatMap((at) =>
      isName(tokens[at + 2]?.text) && tokens[at + 3]?.text === "=" ? tokens[at + 2]! : [],
    );
  }

  /** Gives each section a block of its own. The first needs no directive, and each may have several statements. */
  #markSections(open: number, part: string): void {
    const { tokens } = this.source;
    if (tokens[open]?.text !== "{") return;
    const close = closing(tokens, open);
    this.#append(open, `${part}{`);
    for (let at = open + 1; at < close; at++) {
      const written = this.#writtenAt(at);
      if (written?.words[0]?.[0]?.text === "section") {
        this.#sections.add(at);
        this.#replace(at, written.last, at === open + 1 ? "" : `}${part}{`);
      }
      if (nesting(tokens[at]!) > 0) at = closing(tokens, at);
    }
    this.edits.push({ start: tokens[close]!.start, end: tokens[close]!.start, text: "}" });
  }

  #append(at: number, text: string): void {
    const { start, text: token } = this.source.tokens[at]!;
    this.edits.push({ start: start + token.length, end: start + token.length, text });
  }

  /** Keeps the line ends, so that no line changes its number. */
  #replace(first: number, last: number, text: string): void {
    const { tokens, text: all } = this.source;
    const [start, end] = [tokens[first]!.start, tokens[last]!.start + tokens[last]!.text.length];
    this.edits.push({ start, end, text: text + all.slice(start, end).replace(/[^\n]/g, "") });
  }
}

/** Whether preprocessed text may hold a directive. */
export function mayHaveDirectives(text: string): boolean {
  return /pragma\s+omp\b|\bomp\s*::\s*(directive|sequence)\b|\busing\s+omp\s*:/.test(text);
}

/** Marks the directives in what `clang -E -fopenmp` printed, in which `_Pragma` and macros are already expanded. */
export function markDirectives(preprocessed: string, language: "c" | "c++"): MarkedUnit {
  const isCxx = language === "c++";
  const marker = new Marker(new PreprocessedText(preprocessed), isCxx);
  marker.run();
  let text = isCxx ? `extern "C" {\n${DECLARATIONS}}\n${CONSTRUCTORS}` : DECLARATIONS;
  text = `# 1 "<markers>" 3\n${text}`;
  let done = 0;
  for (const edit of marker.edits.sort((a, b) => a.start - b.start || a.end - b.end)) {
    text += preprocessed.slice(done, edit.start) + edit.text;
    done = edit.end;
  }
  text += preprocessed.slice(done);
  let marked: PreprocessedText | undefined;
  const { directives, threadPrivate } = marker;
  return {
    text,
    directives,
    threadPrivate,
    hasConstructors: isCxx,
    columnIn(written, place) {
      marked ??= new PreprocessedText(text);
      return marked.columnIn(written, place);
    },
  };
}
