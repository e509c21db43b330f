import type { Context } from "../context";
import {
  type Constant,
  type Expr,
  type Loop,
  loopContains,
  reading,
  UNBOUNDED,
  type Unknown,
} from "../expression";
import { ExprNode } from "./node";

type Compound = Exclude<Expr, Constant | Unknown>["kind"];

const NONE: readonly never[] = [];

/** LLVM's order of operands, so that both print alike. */
const RANK: Record<Expr["kind"], number> = {
  constant: 0,
  trunc: 1,
  zext: 2,
  sext: 3,
  add: 4,
  mul: 5,
  udiv: 6,
  recurrence: 7,
  umax: 8,
  smax: 9,
  umin: 10,
  smin: 11,
  umin_seq: 12,
  ptrtoint: 13,
  unknown: 14,
};

/** Outer loops first, then in order of creation. */
export function compareLoops(a: Loop, b: Loop): number {
  return a.depth - b.depth || a.id - b.id;
}

/** A total order by structure. Equal operands are identical, so only one path down is followed. */
function compare(left: Expr, right: Expr): number {
  let a = left;
  let b = right;
  while (a !== b) {
    if (a.kind !== b.kind) return RANK[a.kind] - RANK[b.kind];
    if (a.width !== b.width) return a.width < b.width ? -1 : 1;
    if (a.kind === "constant") return a.value < (b as Constant).value ? -1 : 1;
    if (a.kind === "unknown" && b.kind === "unknown") {
      return a.name === b.name ? a.id - b.id : a.name < b.name ? -1 : 1;
    }
    if (a.kind === "recurrence" && b.kind === "recurrence" && a.loop !== b.loop) {
      return compareLoops(b.loop, a.loop);
    }
    if (a.operands.length !== b.operands.length) return a.operands.length - b.operands.length;
    let index = 0;
    while (a.operands[index] === b.operands[index]) index++;
    a = a.operands[index]!;
    b = b.operands[index]!;
  }
  return 0;
}

/** Sorts in place. For the usual two or three operands, starting the built-in sort costs more than this. */
export function sortOperands(operands: Expr[]): Expr[] {
  if (operands.length > 8) return operands.sort(compare);
  for (let next = 1; next < operands.length; next++) {
    const operand = operands[next]!;
    let at = next;
    for (; at > 0 && compare(operands[at - 1]!, operand) > 0; at--) operands[at] = operands[at - 1]!;
    operands[at] = operand;
  }
  return operands;
}

function mergeLoops(known: readonly Loop[], more: readonly Loop[]): readonly Loop[] {
  if (known.length === 0) return more;
  if (more.length === 0 || (more.length === 1 && more[0] === known[0])) return known;
  let merged = known;
  for (const loop of more) {
    if (merged.some((other) => loopContains(loop, other))) continue;
    merged = [...merged.filter((other) => !loopContains(other, loop)), loop];
  }
  return merged;
}

function hasOperands({ operands }: ExprNode, wanted: readonly Expr[]): boolean {
  if (operands.length !== wanted.length) return false;
  for (let index = 0; index < wanted.length; index++) if (operands[index] !== wanted[index]) return false;
  return true;
}

/** Hash-consing. It folds nothing: callers pass canonical operands. */
export class Table {
  /** By width, with 0 for the unbounded one, and then by each spelling of the bits that was asked for. */
  readonly #constants: (Map<bigint, Constant> | undefined)[] = [];
  readonly #unknowns = new Map<string, ExprNode>();
  readonly #compounds = new Map<number, ExprNode>();
  #nextId = 0;

  constructor(readonly context: Context) {}

  constant(bits: bigint, width: number): Constant {
    const index = width === UNBOUNDED ? 0 : width;
    this.#constants[index] ??= new Map();
    const ofWidth = this.#constants[index];
    const known = ofWidth.get(bits);
    if (known !== undefined) return known;
    const value = reading(bits, width, "signed");
    const constant = value === bits ? this.#newConstant(value, width) : this.constant(value, width);
    ofWidth.set(bits, constant);
    return constant;
  }

  #newConstant(value: bigint, width: number): Constant {
    const node = new ExprNode(this.context, this.#nextId++, "constant", width, false, NONE, 1, NONE);
    node.value = value;
    return node as Constant;
  }

  unknown(name: string, width: number, isPointer: boolean, loop: Loop | undefined): Unknown {
    const latest = this.#unknowns.get(name);
    for (let node = latest; node !== undefined; node = node.sibling) {
      if (node.width === width && node.isPointer === isPointer && node.variesIn[0] === loop)
        return node as Unknown;
    }
    const variesIn = loop === undefined ? NONE : [loop];
    const node = new ExprNode(this.context, this.#nextId++, "unknown", width, isPointer, NONE, 1, variesIn);
    node.name = name;
    node.sibling = latest;
    this.#unknowns.set(name, node);
    return node as Unknown;
  }

  compound(kind: Compound, operands: readonly Expr[], width = operands[0]!.width, loop?: Loop): Expr {
    let hash = loop === undefined ? 0 : loop.id + 1;
    for (let index = 0; index < operands.length; index++) {
      hash = (Math.imul(hash + 1, 0x2c9277b5) + operands[index]!.id + (hash >>> 15)) & 0x3fffffff;
    }
    const latest = this.#compounds.get(hash);
    for (let node = latest; node !== undefined; node = node.sibling) {
      if (node.kind === kind && node.width === width && node.loop === loop && hasOperands(node, operands))
        return node as Expr;
    }

    let size = 1;
    let isPointer = false;
    let variesIn: readonly Loop[] = loop === undefined ? NONE : [loop];
    for (let index = 0; index < operands.length; index++) {
      const operand = operands[index]!;
      size += operand.size;
      isPointer ||= operand.isPointer && kind !== "ptrtoint";
      variesIn = mergeLoops(variesIn, operand.variesIn);
    }
    const node = new ExprNode(this.context, this.#nextId++, kind, width, isPointer, operands, size, variesIn);
    node.loop = loop;
    node.sibling = latest;
    this.#compounds.set(hash, node);
    return node as Expr;
  }
}
