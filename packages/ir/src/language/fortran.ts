import type { ExpressionSyntax } from "@x/base";
import type { DesignatorStep, Language } from "./language";

/** The members by which `@x/llvm` describes the bounds in a descriptor, such as `size:1`. */
const BOUND = /^(size|lbound):(\d+)$/;

function designator(root: string, steps: readonly DesignatorStep[]): string {
  let text = root;
  let subscripts: string[] = [];
  const closed = (): string => (subscripts.length === 0 ? text : `${text}(${subscripts.join(", ")})`);
  for (const step of steps) {
    if ("subscript" in step) {
      subscripts.unshift(step.subscript);
      continue;
    }
    const [, inquiry, dimension] = BOUND.exec(step.member) ?? [];
    text = inquiry
      ? `${inquiry}(${closed()}, ${dimension})`
      : text
        ? `${closed()}%${step.member}`
        : step.member;
    subscripts = [];
  }
  return closed();
}

function convert(operand: string, kind = "8"): string {
  if (/^-?\d+$/.test(operand)) return `${operand}_${kind}`;
  return /^int\([\w%]+, \d+\)$/.test(operand) && operand.endsWith(` ${kind})`)
    ? operand
    : `int(${operand}, ${kind})`;
}

/** A type is its kind. Operators take any mixture of kinds, but the arguments of an intrinsic must have one. */
const SYNTAX: ExpressionSyntax = {
  and: ".and.",
  or: ".or.",
  unequal: "/=",
  hasModularArithmetic: false,
  truth: (value) => `.${value}.`,
  convert,
  literal(value, kind) {
    const own = value >> 63n !== 0n ? "16" : (kind ?? (value >> 31n !== 0n ? "8" : undefined));
    return { text: own === undefined ? `${value}` : `${value}_${own}`, hasType: kind !== undefined };
  },
  choice: (condition, a, b, { forReading, type }) =>
    `merge(${[a, b].map((each) => (forReading ? each : convert(each, type))).join(", ")}, ${condition})`,
  extreme: (which, a, b, kind) => `${which}(${convert(a, kind)}, ${convert(b, kind)})`,
  divide(which, [a, b], { mayBeZero, forReading, type }) {
    // Both arms of a `merge` are evaluated.
    const divisor = mayBeZero ? SYNTAX.choice(`${b} /= 0`, b, "1", { forReading, type }) : b;
    const operands = forReading ? [a, b] : [convert(a, type), convert(divisor, type)];
    const text =
      which === "quotient"
        ? `${a} / ${divisor.startsWith("-") ? `(${divisor})` : divisor}`
        : `mod(${operands.join(", ")})`;
    if (mayBeZero)
      return { text: SYNTAX.choice(`${b} /= 0`, text, "0", { forReading, type }), isOperand: true };
    return { text, isOperand: which === "remainder" };
  },
};

/** What the functions of flang's library do. */
const CALLS: readonly (readonly [RegExp, string])[] = [
  [/^_FortranAio/, "does input or output, which must stay in order"],
  [/^exit$/, "stops the program"],
  [
    /^_FortranA(Allocatable|Pointer)(Allocate|Deallocate|SetBounds|Init|ApplyMold)/,
    "allocates or deallocates in a way that is not modelled",
  ],
  [/^_FortranAAssign/, "may allocate its left side anew, or assigns a derived type"],
  [/^_FortranAPointerAssociate/, "associates a pointer in a way that is not modelled"],
  [/^_FortranA(Random|Rand|Irand)/, "draws random numbers, which must stay in order"],
  [/^_FortranA/, "calls an intrinsic procedure whose effects are not modelled"],
];

/** Fortran, as `@x/llvm` reads it from flang's IR. There, only the user's loops have metadata. */
export const FORTRAN: Language = {
  name: "fortran",
  rules: {
    isTemporary: (name) => name.startsWith("temporary."),
    isMadeUp: ({ metadata }) => metadata === undefined,
    isMessage: (symbol) =>
      /^_FortranAio(BeginExternal\w*Output|BeginFlush|Output|End|Enable|SetAdvance)/.test(symbol),
    hasScopeWideNames: true,
    declaresAtBirth: true,
    hasDescriptors: true,
  },
  names: {
    designator,
    anySubscript: ":",
    sectionsEndWith: "last",
    // `solve_` is external, and `_QMgridPsolve` is in a module.
    ofSymbol: (symbol) =>
      symbol.startsWith("_Q")
        ? (symbol.match(/(?<=[MFP])[^A-Z]+/g)?.join("::") ?? symbol)
        : symbol.replace(/_$/, ""),
    describeCall: (symbol) => CALLS.find(([pattern]) => pattern.test(symbol))?.[1],
  },
  checks: {
    syntax: SYNTAX,
    wideTypes: ({ pointerBits }) => [
      { name: "8", bits: 64 },
      ...(pointerBits === 64 ? [{ name: "16", bits: 128 }] : []),
    ],
    hasAddresses: false,
    shortCircuits: false,
    operand: (text, isBoolean) =>
      isBoolean ? `merge(1, 0, ${text})` : text.replace(/^((size|lbound)\(.*, \d+)\)$/, "$1, kind=8)"),
  },
  directives: {
    sentinel: "!$omp",
    comment: "!",
    canonical: (line, file) =>
      (/\.(f|for|ftn|f77|fpp)$/i.test(file) ? line.replace(/^[c*]/i, "!") : line).toLowerCase(),
    mayOpenFunction: () => false,
  },
};
