import {
  type CastOp,
  Flag,
  type FloatOp,
  type FloatPredicate,
  type IntegerOp,
  type IntPredicate,
  type Type,
} from "@x/ir";
import { isDigit, isLetter, type Scanner } from "./scanner";
import { scalarOf } from "./type-parts";

/** Maps each word to itself, so that what is stored is the program's own string and compares by address. */
function table<Word extends string>(words: readonly Word[]): ReadonlyMap<string, Word> {
  return new Map(words.map((word) => [word, word]));
}

export const integerOps = table<IntegerOp>([
  "add",
  "sub",
  "mul",
  "sdiv",
  "udiv",
  "srem",
  "urem",
  "shl",
  "lshr",
  "ashr",
  "and",
  "or",
  "xor",
]);
export const floatOps = table<FloatOp>(["fadd", "fsub", "fmul", "fdiv", "frem"]);
export const castOps = table<CastOp>([
  "trunc",
  "zext",
  "sext",
  "fptrunc",
  "fpext",
  "fptoui",
  "fptosi",
  "uitofp",
  "sitofp",
  "ptrtoint",
  "inttoptr",
  "bitcast",
  "addrspacecast",
]);
export const intPredicates = table<IntPredicate>([
  "eq",
  "ne",
  "slt",
  "sle",
  "sgt",
  "sge",
  "ult",
  "ule",
  "ugt",
  "uge",
]);
export const floatPredicates = table<FloatPredicate>([
  "false",
  "oeq",
  "ogt",
  "oge",
  "olt",
  "ole",
  "one",
  "ord",
  "ueq",
  "ugt",
  "uge",
  "ult",
  "ule",
  "une",
  "uno",
  "true",
]);

/** Opcodes that we don't model, but that only compute a value. */
export const pureOpaqueOps: ReadonlySet<string> = new Set([
  "extractelement",
  "insertelement",
  "shufflevector",
  "ptrtoaddr",
]);

/** Opcodes that we don't model, and that end a block. */
export const opaqueTerminators: ReadonlySet<string> = new Set([
  "resume",
  "indirectbr",
  "callbr",
  "catchswitch",
  "catchret",
  "cleanupret",
]);

const fastMath = Flag.reassoc | Flag.nnan | Flag.ninf | Flag.nsz | Flag.arcp | Flag.contract | Flag.afn;
const flagBits = new Map([
  ...Object.entries(Flag),
  ["inbounds", Flag.inbounds | Flag.nusw],
  ["fast", fastMath],
]);

export function readFlags(scanner: Scanner): number {
  let flags = 0;
  while (isLetter(scanner.peek()) && !isDigit(scanner.text.charCodeAt(scanner.at + 1))) {
    const word = scanner.peekWord();
    const bits = flagBits.get(word);
    if (bits === undefined) break;
    scanner.at += word.length;
    flags |= bits;
  }
  return flags;
}

export function isValidCast(op: CastOp, source: Type, result: Type): boolean {
  if (op === "bitcast")
    return (
      source.storeSize === result.storeSize &&
      (source.kind === "pointer"
        ? scalarOf(result) === source
        : result.kind !== "pointer" || scalarOf(source) === result)
    );
  const from = scalarOf(source);
  const to = scalarOf(result);
  if (!("bits" in from && "bits" in to) || (from === source) !== (to === result)) return false;
  const converts = (a: Type["kind"], b: Type["kind"]) => from.kind === a && to.kind === b;
  switch (op) {
    case "trunc":
      return converts("int", "int") && from.bits > to.bits;
    case "zext":
    case "sext":
      return converts("int", "int") && from.bits < to.bits;
    case "fptrunc":
    case "fpext":
      return converts("float", "float");
    case "fptoui":
    case "fptosi":
      return converts("float", "int");
    case "uitofp":
    case "sitofp":
      return converts("int", "float");
    case "ptrtoint":
      return converts("pointer", "int");
    case "inttoptr":
      return converts("int", "pointer");
    case "addrspacecast":
      return converts("pointer", "pointer");
  }
}
