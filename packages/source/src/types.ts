// The dump gives a type as text, and removes only the typedefs around its outermost part.

import { entryOf } from "@x/base";
import type { RawType } from "./dump";

/** What a type is, once typedefs are removed. A `record` is a struct, a union or a class, or a name that stays unknown. */
export type TypeKind =
  | "void"
  | "boolean"
  | "integer"
  | "floating"
  | "complex"
  | "enum"
  | "pointer"
  | "reference"
  | "array"
  | "function"
  | "record"
  | "other";

/** A type of C or C++. */
export interface Type {
  readonly kind: TypeKind;
  /** As the user named it, such as `const real *`. */
  readonly spelled: string;
  /** Without typedefs, such as `const double *`. Those in template arguments and parameters may remain. */
  readonly canonical: string;
  /** `canonical` without its own qualifiers, which for `const double *const` is `const double *`. */
  readonly unqualified: string;
  readonly isConst: boolean;
  readonly isVolatile: boolean;
  readonly isRestrict: boolean;
  /** Whether it is an integer type that is unsigned on every target, as plain `char` isn't. */
  readonly isUnsigned: boolean;
  /** What it points to, refers to or is an array of. */
  readonly element?: Type;
  /** What stands between an array's brackets: a number, the expression of a variable length, or nothing. */
  readonly length?: string;
}

const QUALIFIERS = /\b(?:const|volatile|(?:__)?restrict|_Nonnull|_Nullable)\b\s*/g;
const KINDS: readonly [RegExp, TypeKind][] = [
  [/^void$/, "void"],
  [/^(_Bool|bool)$/, "boolean"],
  [/^((un)?signed )?(char|short|int|long|long long|__int128)$|^(wchar|char(8|16|32))_t$/, "integer"],
  [/^(float|double|long double)$/, "floating"],
  [/^_Complex /, "complex"],
  [/^enum /, "enum"],
  [
    /^<|__attribute__|^_Atomic|^(unsigned )?_BitInt|^(_Float|__float|__fp|__bf|type-parameter-|auto$)/,
    "other",
  ],
];

/** A declaration of `name` with a type that is given as text: `double (*)[3]` and `p` give `double (*p)[3]`. */
export function declare(type: string, name: string): string {
  const at = placeOfName(type);
  const before = type.slice(0, at).trimEnd();
  return `${before}${/[*&(]$/.test(before) ? "" : " "}${name}${type.slice(at)}`;
}

/** Where a declarator's name would stand. */
function placeOfName(type: string): number {
  let nesting = 0;
  for (let at = 0; at < type.length; at++) {
    const character = type[at]!;
    if (nesting > 0) nesting += Number("<(".includes(character)) - Number(">)".includes(character));
    else if (character === "<") nesting++;
    else if (character === "[" || character === ")") return at;
    else if (character === "(") {
      const isPartOfName =
        /^\((unnamed|anonymous|lambda)\b/.test(type.slice(at)) ||
        /(decltype|typeof(_unqual)? ?|__attribute__|_Atomic|_BitInt)$/.test(type.slice(0, at));
      if (isPartOfName) nesting++;
      else if (!/^\(([\w:]+::)?[*&]/.test(type.slice(at))) return at;
    }
  }
  return type.length;
}

type Layer =
  | { readonly kind: "pointer" | "reference"; readonly inner: string; readonly mark: string }
  | { readonly kind: "array"; readonly inner: string; readonly mark: string }
  | { readonly kind: "function" | "named" };

/** The outermost derivation of a type. `mark` is its text, such as `*const` or `[3]`. */
function outermostLayer(type: string): Layer {
  const at = placeOfName(type);
  const [before, after] = [type.slice(0, at).trimEnd(), type.slice(at)];
  if (after.startsWith("(")) return { kind: "function" };
  if (after.startsWith("[")) {
    let end = 1;
    for (let depth = 1; depth > 0 && end < after.length; end++) {
      depth += Number(after[end] === "[") - Number(after[end] === "]");
    }
    return { kind: "array", inner: unparenthesize(before, after.slice(end)), mark: after.slice(0, end) };
  }
  const mark = /(&&?|\*)[\w\s]*$/.exec(before);
  if (mark === null || before.endsWith("::", mark.index)) return { kind: "named" };
  const inner = unparenthesize(before.slice(0, mark.index).trimEnd(), after);
  return { kind: mark[1] === "*" ? "pointer" : "reference", inner, mark: mark[0] };
}

function unparenthesize(before: string, after: string): string {
  return before.endsWith("(") && after.startsWith(")")
    ? before.slice(0, -1).trimEnd() + after.slice(1)
    : before + after;
}

/** Turns the dump's types into {@link Type}s. It learns what typedefs mean from all the types that it is shown. */
export class TypeTable {
  /** `null` for a name that means different types in different scopes. */
  readonly #meanings = new Map<string, string | null>();
  readonly #enums = new Set<string>();
  readonly #types = new Map<string, Type>();

  learn(name: string, meaning: string): void {
    if (name === meaning || /[*&[(]|\b(const|volatile)\b/.test(name)) return;
    const known = this.#meanings.get(name);
    this.#meanings.set(name, known === undefined || known === meaning ? meaning : null);
  }

  learnFrom({ qualType, desugaredQualType }: RawType): void {
    if (desugaredQualType === undefined) return;
    const isConst = qualType.startsWith("const ") && /^const [^*[]*$/.test(desugaredQualType);
    const skipped = isConst ? "const ".length : 0;
    this.learn(qualType.slice(skipped), desugaredQualType.slice(skipped));
  }

  learnEnum(name: string): void {
    this.#enums.add(name);
  }

  typeOf({ qualType, desugaredQualType = qualType }: RawType): Type {
    return entryOf(this.#types, `${qualType}\n${desugaredQualType}`, () =>
      this.#parse(qualType, desugaredQualType, 0),
    );
  }

  #parse(spelled: string, text: string, depth: number): Type {
    const layer = outermostLayer(text);
    if ("inner" in layer) {
      const element = this.#parse(layer.inner, layer.inner, depth);
      const needsParentheses = layer.kind !== "array" && /^(array|function)$/.test(element.kind);
      const derive = (mark: string) =>
        declare(element.canonical, needsParentheses ? `(${mark})` : mark).replace(" [", "[");
      return {
        kind: layer.kind,
        spelled,
        canonical: derive(layer.mark),
        unqualified: derive(layer.kind === "array" ? layer.mark : layer.mark.replace(/[\w\s]+/, "")),
        ...qualifiersIn(layer.kind === "array" ? element.canonical.replace(/.*\*/, "") : layer.mark),
        isUnsigned: false,
        element,
        ...(layer.kind === "array" && { length: layer.mark.slice(1, -1) }),
      };
    }
    const [, qualifiers = "", name = ""] = /^((?:(?:const|volatile|(?:__)?restrict) )*)(.*)$/s.exec(text)!;
    const meaning = layer.kind === "named" && depth < 16 ? this.#meanings.get(name) : undefined;
    if (typeof meaning === "string") return this.#parse(spelled, qualify(meaning, qualifiers), depth + 1);
    const known = layer.kind === "function" ? "function" : KINDS.find(([pattern]) => pattern.test(name))?.[1];
    const kind = known ?? (this.#enums.has(name.replace(/.*::/, "")) ? "enum" : "record");
    const isUnsigned = kind === "integer" && /^(unsigned|char\d)/.test(name);
    return { kind, spelled, canonical: text, unqualified: name, ...qualifiersIn(qualifiers), isUnsigned };
  }
}

function qualify(type: string, qualifiers: string): string {
  if (qualifiers === "") return type;
  return outermostLayer(type).kind === "pointer" ? declare(type, qualifiers.trim()) : qualifiers + type;
}

function qualifiersIn(text: string): Pick<Type, "isConst" | "isVolatile" | "isRestrict"> {
  const words = (text.match(QUALIFIERS) ?? []).join();
  return {
    isConst: words.includes("const"),
    isVolatile: words.includes("volatile"),
    isRestrict: words.includes("restrict"),
  };
}
