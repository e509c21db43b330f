import type { Code } from "./code";
import { isAssignment, isName, type Span } from "./tokens";

/** Whether a span assigns to the variable itself, or takes its address. */
export function mayAssign(code: Code, span: Span, name: string): boolean {
  return mentions(code, span, name).some(
    (at) =>
      (isAssignment(code.word(at + 1)) &&
        (code.word(at - 1) !== "*" ||
          (code.word(at + 1).length === 2 && /^(\+\+|--)$/.test(code.word(at + 1))))) ||
      (!/^(\[|->)$/.test(code.word(at + 1)) &&
        (/^(\+\+|--)$/.test(code.word(at - 1)) || isAddressTaken(code, at))),
  );
}

/** The indices at which a span names a variable, and not a member of that name. */
export function mentions(code: Code, { start, end }: Span, name: string): number[] {
  const found: number[] = [];
  for (let at = start; at < end; at++) {
    if (code.word(at) === name && code.word(at - 1) !== "." && code.word(at - 1) !== "->") found.push(at);
  }
  return found;
}

/** A mention with all its subscripts and members. */
export function accessAt(code: Code, start: number): Span {
  let end = start + 1;
  for (let word = code.word(end); /^(\[|\.|->)$/.test(word); word = code.word(end)) {
    end = word === "[" ? code.partner(end) + 1 : end + 2;
  }
  return { start, end };
}

/**
 * Whether a loop reaches a variable only by writing its name. A clause redirects just those uses to the thread's
 * copy: a pointer, a reference or a called function would still get the original.
 */
export function isReachedOnlyByName(code: Code, loop: Span, name: string, isAggregate: boolean): boolean {
  if (mentions(code, loop, name).length === 0) return false;
  const definition = code.definitionAround(loop.start) ?? { start: 0, end: loop.end };
  const before = { start: definition.start, end: loop.start };
  const declaration = declarationOf(code, loop.start, name);
  const isLocal = declaration !== undefined && declaration >= definition.start;
  if (!isLocal && code.reachableFrom(loop).some((callee) => mentions(code, callee, name).length > 0))
    return false;
  const hasLambda = code.words(before).some((word, at, words) => word === "[" && words[at + 1] === "&");
  if (hasLambda && code.calls(loop).length > 0) return false;
  return !mentions(code, before, name).some((at) => {
    const isBoundToReference = code.word(at - 1) === "=" && code.word(at - 3) === "&";
    const decays = isAggregate && accessAt(code, at).end === at + 1 && code.word(at - 1) !== "*";
    return isBoundToReference || ((isAddressTaken(code, at) || decays) && isStored(code, at));
  });
}

/** Whether the name that is visible at `at` is an array itself, as opposed to a pointer or a parameter. */
export function isArrayObject(code: Code, at: number, name: string): boolean {
  const declaration = declarationOf(code, at, name);
  if (declaration === undefined || code.word(declaration + 1) !== "[" || code.word(declaration - 1) === "*")
    return false;
  return code.word(statementStart(code, declaration) - 1) !== "(";
}

/** Whether so many subscripts stay within one block of memory, as opposed to following pointers to rows. */
export function isContiguous(code: Code, at: number, name: string, subscripts: number): boolean {
  if (subscripts <= 1) return true;
  const declaration = declarationOf(code, at, name);
  if (declaration === undefined) return false;
  const isPointerToRows =
    code.word(declaration + 1) === ")" && code.word(code.partner(declaration + 1) + 2) !== "*";
  let dimensions = Number(isPointerToRows);
  for (let next = declaration + 1 + dimensions; code.word(next) === "["; next = code.partner(next) + 1)
    dimensions++;
  return dimensions >= subscripts;
}

/**
 * Whether a declaration of the function that leaves no trace in debug information may have taken the name from a
 * variable at `at`: an enumerator, a type, a function, an `extern`, a `using`, or a `static` that is folded or unused.
 */
export function isRedeclared(code: Code, at: number, name: string): boolean {
  const definition = code.definitionAround(at) ?? { start: at, end: at };
  const uses = mentions(code, definition, name);
  return uses.some((use) => {
    if (use >= at) return false;
    const first = statementStart(code, use);
    const isEnumerator =
      /^[{,]$/.test(code.word(use - 1)) &&
      code.word(first - 1) === "{" &&
      code.words({ start: statementStart(code, first - 1), end: first }).includes("enum");
    const start = isEnumerator ? statementStart(code, first - 1) : first;
    if (start <= definition.start || !isOpenAt(code, start, at)) return false;
    const head = code.words({ start, end: use });
    const outer = declarationOf(code, start, name) ?? -1;
    if (isEnumerator || head[0] === "using") return true;
    if (!isDeclarator(code, use) && !(head[0] === "typedef" && code.word(use + 1) === ";")) return false;
    // An `extern` is the global itself, unless it hides a local.
    if (head.includes("extern") && code.word(use + 1) !== "(") return outer >= definition.start;
    if (head.includes("typedef")) return true;
    if (outer < 0) return false;
    const isFolded =
      /^[={]$/.test(code.word(use + 1)) &&
      head.at(-1) !== "*" &&
      head.some((word) => /^const(expr)?$/.test(word));
    const isUnused = !uses.some((other) => other > use);
    return head.includes("static") ? isFolded || isUnused : isPrototype(code, use);
  });
}

/** Whether the block that holds `from` has not ended at `at`. */
function isOpenAt(code: Code, from: number, at: number): boolean {
  for (let next = from; next < at; next++) {
    if (code.word(next) === "}") return false;
    if (code.word(next) === "{") next = code.partner(next);
  }
  return true;
}

/** As in `int name(void)`, and not in C++'s `Vector name(n)`. */
function isPrototype(code: Code, at: number): boolean {
  return (
    code.word(at + 1) === "(" &&
    /^(\)|void|const|struct|(un)?signed|char|short|int|long|float|double)$/.test(code.word(at + 2))
  );
}

/** Whether the last that the code before `at` does with a variable is to assign it a number, in the same block. */
export function startsAsNumber(code: Code, at: number, name: string): boolean {
  const last = mentions(code, { start: code.definitionAround(at)?.start ?? at, end: at }, name).at(-1);
  if (last === undefined) return false;
  const rest = code.words({ start: last + 1, end: at });
  const isStraight =
    !rest.some((word) => /^([{}]|for|while|do|else)$/.test(word)) &&
    code.word(last - 1) !== ")" &&
    code.word(last - 1) !== "else";
  return isStraight && /^= (- )?\.?\d\S* [;,]/.test(rest.join(" "));
}

/** The names that `auto [a, b]` declares before `end`, in its function. */
export function structuredBindings(code: Code, end: number): string[] {
  return mentions(code, { start: code.definitionAround(end)?.start ?? end, end }, "auto").flatMap((at) => {
    const open = at + (code.word(at + 1).startsWith("&") ? 2 : 1);
    return code.word(open) === "[" ? code.words({ start: open, end: code.partner(open) }).filter(isName) : [];
  });
}

/** Where the name that is visible at `from` is declared: its last mention in a declarator of an open scope. */
function declarationOf(code: Code, from: number, name: string): number | undefined {
  const ownStart = code.definitionAround(from)?.start ?? 0;
  for (let at = from - 1; at >= 0; at--) {
    const word = code.word(at);
    if (word === "}" || word === "]" || (word === ")" && at < ownStart)) at = Math.min(at, code.partner(at));
    else if (word === name && isDeclarator(code, at)) return at;
  }
  return undefined;
}

function isDeclarator(code: Code, at: number): boolean {
  let before = at - 1;
  while (/^(\*|&|const|restrict|__restrict(__)?)$/.test(code.word(before))) before--;
  if (code.word(before) === "(" && code.word(before + 1) === "*" && code.word(at + 1) === ")") {
    return (
      code.word(at + 2) === "[" &&
      isName(code.word(before - 1)) &&
      !/^(return|else|sizeof)$/.test(code.word(before - 1))
    );
  }
  // As in `struct { … } name`.
  if (
    code.word(before) === "}" &&
    [1, 2].some((back) => /^(struct|union|enum)$/.test(code.word(code.partner(before) - back)))
  )
    return true;
  const start = statementStart(code, at);
  const startsWithType =
    isName(code.word(start)) &&
    !/^(return|else|do|case|goto)$/.test(code.word(start)) &&
    /^([*&<]|::|\w+)$/.test(code.word(start + 1));
  const followsType = (isName(code.word(before)) || /^(,|>)$/.test(code.word(before))) && before >= start;
  return startsWithType && followsType && !isStored(code, at);
}

/** The start of the statement, or of the parenthesised list, that holds `from`. */
function statementStart(code: Code, from: number): number {
  let at = from - 1;
  for (; at >= 0 && !/^([;{(]$|#)/.test(code.word(at)); at--) {
    const isInitializer = code.word(at) === "}" && code.word(at + 1) === ",";
    if (code.word(at) === "}" && !isInitializer) break;
    if (/^[)\]}]$/.test(code.word(at))) at = Math.min(at, code.partner(at));
  }
  return at + 1;
}

/** Whether `from` is on the right of an `=`. */
function isStored(code: Code, from: number): boolean {
  for (let at = from - 1; at >= 0 && !/^([;}]$|#)/.test(code.word(at)); at--) {
    if (code.word(at) === "=") return true;
    if (
      code.word(at) === "," &&
      /^[\w*]/.test(code.word(statementStart(code, at))) &&
      !/^[({]$/.test(code.word(statementStart(code, at) - 1))
    )
      return false;
    if (code.word(at) === "{" && code.word(at - 1) !== "=") return false;
    if (/^[)\]]$/.test(code.word(at))) at = Math.min(at, code.partner(at));
  }
  return false;
}

function isAddressTaken(code: Code, at: number): boolean {
  return code.word(at - 1) === "&" && !/^[\w\]]/.test(code.word(at - 2));
}
