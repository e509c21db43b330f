import type { Context } from "../context";
import { type Constant, type Expr, type Loop, loopContains, reading, type Unknown } from "../expression";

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
export function compare(left: Expr, right: Expr): number {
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

function mergeLoops(known: readonly Loop[], more: readonly Loop[]): readonly Loop[] {
  if (known.length === 0) return more;
  let merged = known;
  for (const loop of more) {
    if (merged.some((other) => loopContains(loop, other))) continue;
    merged = [...merged.filter((other) => !loopContains(other, loop)), loop];
  }
  return merged;
}

/** Hash-consing. It folds nothing: callers pass canonical operands. */
export class Table {
  readonly #constants = new Map<number, Map<bigint, Constant>>();
  readonly #unknowns = new Map<string, Unknown>();
  readonly #compounds = new Map<number, Expr[]>();
  #nextId = 0;

  constructor(readonly context: Context) {}

  constant(bits: bigint, width: number): Constant {
    let ofWidth = this.#constants.get(width);
    if (ofWidth === undefined) {
      ofWidth = new Map();
      this.#constants.set(width, ofWidth);
    }
    const value = reading(bits, width, "signed");
    let node = ofWidth.get(value);
    if (node === undefined) {
      node = this.#create("constant", width, false, NONE, 1, NONE, value) as Constant;
      ofWidth.set(value, node);
    }
    return node;
  }

  unknown(name: string, width: number, isPointer: boolean, loop: Loop | undefined): Unknown {
    const key = `${name} ${width} ${isPointer} ${loop?.id}`;
    let node = this.#unknowns.get(key);
    if (node === undefined) {
      const variesIn = loop === undefined ? NONE : [loop];
      node = this.#create("unknown", width, isPointer, NONE, 1, variesIn, undefined, name) as Unknown;
      this.#unknowns.set(key, node);
    }
    return node;
  }

  compound(kind: Compound, operands: readonly Expr[], width = operands[0]!.width, loop?: Loop): Expr {
    let hash = RANK[kind] + 16 * (width | 0) + 4096 * (loop?.id ?? 0);
    for (const { id } of operands) hash = (Math.imul(hash, 0x2c9277b5) + id + (hash >>> 15)) & 0x3fffffff;
    const bucket = this.#compounds.get(hash);
    const found = bucket?.find(
      (node) =>
        node.kind === kind &&
        node.width === width &&
        (node.kind !== "recurrence" || node.loop === loop) &&
        node.operands.length === operands.length &&
        node.operands.every((operand, index) => operand === operands[index]),
    );
    if (found !== undefined) return found;

    let size = 1;
    let variesIn: readonly Loop[] = loop === undefined ? NONE : [loop];
    for (const operand of operands) {
      size += operand.size;
      variesIn = mergeLoops(variesIn, operand.variesIn);
    }
    const isPointer = kind !== "ptrtoint" && operands.some((operand) => operand.isPointer);
    const node = this.#create(kind, width, isPointer, operands, size, variesIn, undefined, undefined, loop);
    if (bucket === undefined) this.#compounds.set(hash, [node]);
    else bucket.push(node);
    return node;
  }

  /** Every node has the same fields, which keeps property reads monomorphic. */
  #create(
    kind: Expr["kind"],
    width: number,
    isPointer: boolean,
    operands: readonly Expr[],
    size: number,
    variesIn: readonly Loop[],
    value?: bigint,
    name?: string,
    loop?: Loop,
  ): Expr {
    const id = this.#nextId++;
    const { context } = this;
    return { kind, id, width, isPointer, operands, size, variesIn, value, name, loop, context } as Expr;
  }
}
